"""How long work says how far it is."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextvars import ContextVar
from typing import Any

from pcl_theory.runtime.cancelling import raise_if_cancelled

Progress = Callable[[int, int], None]
"""Called during long work with (done, total)."""

_reporting = ContextVar("reporting", default=False)


def report(progress: Progress, done: int, total: int) -> None:
    """Call a progress function, during which `is_reporting` is true in this thread."""
    token = _reporting.set(True)
    try:
        progress(done, total)
    finally:
        _reporting.reset(token)


def is_reporting() -> bool:
    """Return whether this thread is in a progress function, so that some work is waiting for it."""
    return _reporting.get()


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
        raise_if_cancelled()
        with self._lock:
            if self._closed:
                raise CancelledError
            self._done += done - self._open.get(task, 0)
            self._open[task] = done
            if self._progress:
                report(self._progress, self._done, self._total)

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
