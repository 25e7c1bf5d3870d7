"""Tasks and blocks of runs through joblib, with progress and a way to stop.

Work goes to threads unless ``joblib.parallel_config`` names another backend.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from pcl_sim.engine.plan import Plan
from pcl_sim.engine.records import Records
from pcl_theory.problem.checks import check_progress
from pcl_theory.runtime.progress import Monitor, Progress
from pcl_theory.runtime.tasks import count_workers, task_results

T = TypeVar("T")

_BLOCK_ENTRIES = 2**17
_BLOCK_MOVES = 2**23
_LEAST_BLOCK_MOVES = 2**16
_WAVE_ENTRIES = 2**24
_BLOCKS_IN_FLIGHT = 32  # per worker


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
    with closing(task_results(tasks, count_workers(n_jobs), ordered=False)) as results:
        for done, result in enumerate(results, 1):
            yield result
            if progress:
                progress(done, len(arguments))


def run_blocks(
    plan: Plan, runs: int, n_jobs: int | None, progress: Progress | None
) -> Generator[Records, None, None]:
    """Yield the records of runs 0 to ``runs - 1``, in order, a block at a time."""
    check_progress(progress)
    workers, steps = count_workers(n_jobs), int(plan.times[-1])
    size = _block_size(plan, runs, workers)
    # joblib would run ahead of a slow consumer without limit, so it gets the blocks in waves.
    wave = size * workers * max(2, min(_BLOCKS_IN_FLIGHT, _WAVE_ENTRIES // (size * plan.record_entries)))
    with Monitor(runs * steps, progress) as monitor:
        for start in range(0, runs, wave):
            blocks = [range(at, min(at + size, runs)) for at in range(start, min(start + wave, runs), size)]
            tasks = (partial(plan.run, block, partial(monitor.report, block.start)) for block in blocks)
            with closing(task_results(tasks, workers if runs > size else 1, ordered=True)) as results:
                for block, records in zip(blocks, results, strict=True):
                    monitor.finish(block.start, len(block) * steps)
                    yield records


def _numbered(index: int, function: Callable[..., T], arguments: tuple[Any, ...]) -> tuple[int, T]:
    return index, function(*arguments)


def _block_size(plan: Plan, runs: int, workers: int) -> int:
    """Enough runs to pay for setting up a block, and few enough to bound memory and share the work."""
    size = min(max(_BLOCK_ENTRIES, plan.n_vertices) // plan.record_entries, _BLOCK_MOVES // plan.moves)
    if workers > 1:
        size = min(size, max(runs // (16 * workers), _LEAST_BLOCK_MOVES // plan.moves))
    return max(1, size)
