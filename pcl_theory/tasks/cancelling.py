"""Making joblib's Dask backend stop when its caller does.

joblib leaves the tasks of an abandoned call on the cluster, and Dask lets a cancelled task run to its end.
So the caller cancels its tasks, and each task has a thread that interrupts it, as Ctrl-C would, once its
worker knows that nobody wants the result. That also frees a cluster whose client was killed.
"""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import Any

_SECONDS_BETWEEN_LOOKS = 0.05
_UNINTERRUPTIBLE = ("numba", "importlib")  # the worker lives on, and needs its compiler and modules whole


class _Interrupt(BaseException):
    """Like KeyboardInterrupt, which would end the worker itself."""


def supervise(backend: Any) -> None:
    """Make a joblib backend, if it is Dask's, cancel abandoned tasks and report those that were given up."""
    if type(backend).__name__ == "DaskDistributedBackend" and "submit" not in vars(backend):
        backend.submit = partial(_submit, backend.submit)
        backend.abort_everything = partial(_abort, backend, backend.abort_everything)


def _submit(submit: Callable[..., Future], batch: Any, callback: Callable[[Any], None]) -> Future:
    """joblib does not hear of a task that the scheduler gives up, and would wait for it for ever."""

    def report_failure(future: Future) -> None:
        if error := future.exception():
            callback(error)

    batch.items = [(partial(_interruptible, function), *arguments) for function, *arguments in batch.items]
    future = submit(batch, callback)
    future.add_done_callback(report_failure)
    return future


def _abort(backend: Any, abort: Callable[..., None], ensure_ready: bool = True) -> None:
    async def cancel() -> None:  # on the client's loop, so after the submissions that are under way
        abort(ensure_ready)
        futures = list(backend._results)
        backend._results.clear()
        backend._callbacks.clear()
        await backend.client.cancel(futures, asynchronous=True)

    if backend.client.status == "running":
        backend.client.sync(cancel)


def _interruptible(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Call the function on a Dask worker, and interrupt it if its task is cancelled."""
    from distributed import get_worker

    worker, thread = get_worker(), threading.get_ident()
    task = worker.state.tasks[worker.get_current_task()]
    lock, finished = threading.Lock(), threading.Event()

    def watch() -> None:
        while not finished.wait(_SECONDS_BETWEEN_LOOKS):
            with lock:
                if task.state == "cancelled" and not finished.is_set() and _can_be_interrupted(thread):
                    _interrupt(thread)
                    return

    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return function(*arguments, **keywords)
        finally:
            # A late interrupt arrives in this call at the latest, and so never in Dask's own code. Taking it
            # back instead would make Python 3.11 hang under any debugger, profiler or coverage tool.
            with lock:
                finished.set()
    except _Interrupt:
        raise CancelledError from None


def _can_be_interrupted(thread: int) -> bool:
    frames = traceback.walk_stack(sys._current_frames()[thread])
    return not any(frame.f_globals.get("__name__", "").startswith(_UNINTERRUPTIBLE) for frame, _ in frames)


def _interrupt(thread: int) -> None:
    """Raise `_Interrupt` in a thread at its next Python instruction."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Interrupt))
