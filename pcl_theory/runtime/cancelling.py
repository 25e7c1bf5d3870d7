"""Work on a Dask cluster that stops when its caller does.

Dask lets a cancelled task run to its end. So long work reads the state of its task wherever it reports
progress. That also frees a cluster whose client was killed.
"""

import itertools
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from typing import Any, TypeVar

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.1  # Windows hears no Ctrl-C during a wait without a timeout


def raise_if_cancelled() -> None:
    """Raise `CancelledError` if this thread runs a Dask task whose result nobody wants any more."""
    if "distributed.worker" not in sys.modules:
        return
    from distributed import get_worker

    try:
        worker = get_worker()
    except ValueError:  # this thread runs no task
        return
    task = worker.state.tasks.get(worker.get_current_task())
    if task is None or task.state == "cancelled":
        raise CancelledError


def first_done(futures: Iterable[Future[T]]) -> Future[T]:
    """Wait until one of the futures is done, and return it."""
    futures = list(futures)
    while not (done := wait(futures, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done):
        raise_if_cancelled()
    return done.pop()


def cluster_results(
    client: Any, tasks: Iterable[Callable[[], T]], workers: int, ordered: bool
) -> Iterator[T]:
    """Yield the results of tasks from a Dask client, and cancel the rest when the caller stops.

    joblib's own backend would leave them on the cluster, and wait for ever for one that Dask gave up.
    """
    executor, waiting = client.get_executor(pure=False), iter(tasks)
    running: deque[Future[T]] = deque()
    try:
        while True:
            running.extend(map(executor.submit, itertools.islice(waiting, 4 * workers - len(running))))
            if not running:
                return
            future = first_done([running[0]] if ordered else running)
            running.remove(future)
            yield future.result()
    finally:
        for future in running:
            future.cancel()
