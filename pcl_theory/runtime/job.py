"""The resources of one computation: its budget, its threads, its progress, and a way to stop it."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

from pcl_theory.runtime.budget import Budget
from pcl_theory.runtime.cancelling import first_done, raise_if_cancelled
from pcl_theory.runtime.progress import Progress, report

Task = Callable[[Callable[[], object]], None]
"""It gets a function that waits until every earlier task has finished."""

_PROGRESS_TICKS = 1000


class Job:
    """One computation. Its threads share it, and hear through `check` that they should stop."""

    def __init__(self, budget: Budget, threads: int = 1, progress: Progress | None = None) -> None:
        self.budget, self.threads, self._progress = budget, threads, progress
        self._ticks, self._lock, self._stopped = -1, threading.Lock(), threading.Event()

    def check(self) -> None:
        """End this thread's task if nobody waits for it any more."""
        raise_if_cancelled()
        if self._stopped.is_set():
            raise CancelledError

    def report(self, share: float) -> None:
        """Note that this share of the work is done."""
        self.check()
        if self._progress:
            with self._lock:
                self._ticks = max(self._ticks, int(share * _PROGRESS_TICKS))
                report(self._progress, self._ticks, _PROGRESS_TICKS)

    def run(self, tasks: Iterable[Task], threads: int | None = None) -> None:
        """Run the tasks, several at a time. A failure or Ctrl-C stops them all."""
        threads = threads or self.threads
        if threads == 1:
            for task in tasks:
                task(_no_wait)
            return
        pool = ThreadPoolExecutor(threads)
        running: deque[Future[None]] = deque()
        try:
            for task in tasks:
                running.append(pool.submit(task, running[-1].result if running else _no_wait))
                if len(running) > 4 * threads:
                    first_done([running[2 * threads]])  # one wake-up for several tasks
                    while running and running[0].done():
                        running.popleft().result()
            for future in running:
                first_done([future]).result()
        except BaseException:
            self._stopped.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def _no_wait() -> None:
    return None
