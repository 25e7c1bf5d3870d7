"""Results from whichever backend ``joblib.parallel_config`` names, as they come."""

import warnings
from collections.abc import Callable, Generator, Iterable
from typing import Literal, TypeVar

from pcl_theory.problem.checks import check_jobs
from pcl_theory.problem.errors import InputValueError
from pcl_theory.runtime.cancelling import cluster_results

T = TypeVar("T")
Preference = Literal["threads", "processes"]

_MOST_WORKERS = 1024  # no result depends on their number, and a system refuses to start many more


def count_workers(n_jobs: int | None, prefer: Preference = "threads") -> int:
    """Return how many tasks run at once. With ``n_jobs=1`` they run in this thread, whatever the backend."""
    check_jobs(n_jobs)
    if n_jobs == 1:
        return 1
    import joblib

    if n_jobs is None:  # with a preference, joblib would forget the configured number
        return max(1, joblib.effective_n_jobs(None))
    with joblib.parallel_config(prefer=prefer):
        return max(1, joblib.effective_n_jobs(min(n_jobs, _MOST_WORKERS)))


def task_results(
    tasks: Iterable[Callable[[], T]], workers: int, *, ordered: bool, prefer: Preference = "threads"
) -> Generator[T, None, None]:
    """Yield the result of each task, which must not be None, in order or as they finish.

    Closing the generator, or Ctrl-C, stops the tasks on other processes and drops those not yet begun.
    """
    if workers == 1:
        yield from (task() for task in tasks)
        return
    import joblib

    backend = joblib.parallel.get_active_backend(prefer=prefer)[0]
    if not backend.supports_return_generator:
        raise InputValueError(
            f"joblib's {type(backend).__name__} cannot hand back results as they come; for processes use "
            "'loky' in joblib.parallel_config, in place of 'multiprocessing'"
        )
    if client := getattr(backend, "client", None):
        yield from cluster_results(client, tasks, workers, ordered)
        return
    return_as = "generator" if ordered else "generator_unordered"
    parallel = joblib.Parallel(workers, prefer=prefer, return_as=return_as, batch_size=1)
    results = parallel(joblib.delayed(task)() for task in tasks)
    try:
        while (result := next(results, None)) is not None:  # `yield from` would close it, with a warning
            yield result
    finally:
        with warnings.catch_warnings(action="ignore"):  # that tasks were dropped: they are meant to be
            results.close()
