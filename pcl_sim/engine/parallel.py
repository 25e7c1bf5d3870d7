"""Tasks and blocks of runs through joblib, with progress and a way to stop.

Work goes to threads unless ``joblib.parallel_config`` names another backend. What a task needs is bound
into its function: joblib would put a large argument on one Dask worker, and lose it if that worker died.
"""

import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from pcl_sim.engine.arguments import as_runs, check_progress
from pcl_sim.engine.cancelling import supervise
from pcl_sim.engine.plan import Plan
from pcl_sim.engine.records import Records
from pcl_theory.answers.result import Progress
from pcl_theory.problem.checks import check_jobs
from pcl_theory.problem.errors import InputValueError

T = TypeVar("T")

_BLOCK_ENTRIES = 2**17
_BLOCK_MOVES = 2**23
_LEAST_BLOCK_MOVES = 2**16
_WAVE_ENTRIES = 2**24
_BLOCKS_IN_FLIGHT = 32  # per worker


class Monitor:
    """Adds up the progress of tasks, and stops them when its ``with`` block ends.

    Threads share it. Another process gets a copy that does nothing, and its tasks count once they are back.
    """

    def __init__(self, total: int = 0, progress: Progress | None = None) -> None:
        self._total, self._progress, self._done = total, progress, 0
        self._open: dict[int, int] = {}
        self._lock, self._closed = threading.Lock(), False

    def report(self, task: int, done: int) -> None:
        """Note how far a task is, or end it if nobody is waiting any more."""
        with self._lock:
            if self._closed:
                raise CancelledError
            self._done += done - self._open.get(task, 0)
            self._open[task] = done
            if self._progress:
                self._progress(self._done, self._total)

    def finish(self, task: int, done: int) -> None:
        """Note that a task is back."""
        self.report(task, done)
        del self._open[task]

    def __enter__(self) -> "Monitor":
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._closed = True

    def __reduce__(self) -> tuple[Any, ...]:
        return Monitor, ()


def count_workers(n_jobs: int | None) -> int:
    """Return how many tasks run at once. With ``n_jobs=1`` they run in this thread, whatever the backend."""
    check_jobs(n_jobs)
    if n_jobs == 1:
        return 1
    import joblib

    if n_jobs is None:  # with a preference for threads, joblib would forget the configured number
        return max(1, joblib.effective_n_jobs(None))
    with joblib.parallel_config(prefer="threads"):
        return max(1, joblib.effective_n_jobs(n_jobs))


def run_tasks(
    function: Callable[..., T],
    arguments: Sequence[tuple[Any, ...]],
    *,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Generator[tuple[int, T], None, None]:
    """Call a function once for each tuple of arguments, through joblib, and yield results as they finish.

    Closing the generator, or Ctrl-C, stops the tasks on other processes and drops those not yet begun.

    Parameters
    ----------
    function : callable
        For processes or a cluster, it must be picklable.
    arguments : sequence of tuples
        The arguments of each call.
    n_jobs : int, optional
        Threads; -1 is one per core. The default is 1, or what ``joblib.parallel_config`` says.
    progress : callable, optional
        Called with (tasks done, tasks in all).

    Yields
    ------
    tuple
        ``(i, function(*arguments[i]))``.

    Examples
    --------
    >>> dict(run_tasks(pow, [(2, 3), (3, 2)]))
    {0: 8, 1: 9}
    """
    tasks = (partial(_numbered, index, function, given) for index, given in enumerate(arguments))
    with closing(_results(tasks, count_workers(n_jobs), "generator_unordered")) as results:
        for done, result in enumerate(results, 1):
            yield result
            if progress:
                progress(done, len(arguments))


def run_blocks(
    plan: Plan, runs: int, n_jobs: int | None, progress: Progress | None
) -> Generator[Records, None, None]:
    """Yield the records of runs 0 to ``runs - 1``, in order, a block at a time."""
    check_progress(progress)
    runs, workers, steps = as_runs(runs), count_workers(n_jobs), int(plan.times[-1])
    size = _block_size(plan, runs, workers)
    # joblib would run ahead of a slow consumer without limit, so it gets the blocks in waves.
    wave = size * workers * max(2, min(_BLOCKS_IN_FLIGHT, _WAVE_ENTRIES // (size * plan.record_entries)))
    with Monitor(runs * steps, progress) as monitor:
        for start in range(0, runs, wave):
            blocks = [range(at, min(at + size, runs)) for at in range(start, min(start + wave, runs), size)]
            tasks = (partial(plan.run, block, partial(monitor.report, block.start)) for block in blocks)
            with closing(_results(tasks, workers if runs > size else 1, "generator")) as results:
                for block, records in zip(blocks, results, strict=True):
                    monitor.finish(block.start, len(block) * steps)
                    yield records


def _results(tasks: Iterable[Callable[[], T]], workers: int, return_as: str) -> Generator[T, None, None]:
    if workers == 1:
        yield from (task() for task in tasks)
        return
    import joblib

    backend = joblib.parallel.get_active_backend(prefer="threads")[0]
    if not backend.supports_return_generator:
        raise InputValueError(
            f"joblib's {type(backend).__name__} cannot hand back results as they come; for processes use "
            "joblib.parallel_config('loky') in place of 'multiprocessing'"
        )
    supervise(backend)
    parallel = joblib.Parallel(workers, prefer="threads", return_as=return_as, batch_size=1)
    results = parallel(joblib.delayed(_call)(task) for task in tasks)
    try:
        while (result := next(results, None)) is not None:  # `yield from` would close it, with a warning
            yield result
    finally:
        with warnings.catch_warnings(action="ignore"):  # that tasks were dropped: they are meant to be
            results.close()


def _call(task: Callable[[], T]) -> T:
    return task()


def _numbered(index: int, function: Callable[..., T], arguments: tuple[Any, ...]) -> tuple[int, T]:
    return index, function(*arguments)


def _block_size(plan: Plan, runs: int, workers: int) -> int:
    """Enough runs to pay for setting up a block, and few enough to bound memory and share the work."""
    size = min(max(_BLOCK_ENTRIES, plan.n_vertices) // plan.record_entries, _BLOCK_MOVES // plan.moves)
    if workers > 1:
        size = min(size, max(runs // (16 * workers), _LEAST_BLOCK_MOVES // plan.moves))
    return max(1, size)
