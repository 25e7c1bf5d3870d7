"""A Ctrl-C that arrives in a finalizer or in one of LLVM's callbacks, where Python can only ignore it."""

import functools
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

_SECONDS_TO_LEAVE_THE_CALLBACK = 0.02


def repeat_ignored_interrupts() -> None:
    """From now on, send such a Ctrl-C again. Any other ignored exception is reported as before."""
    sys.unraisablehook = functools.partial(_repeat_or_report, sys.unraisablehook)


def _repeat_or_report(report: Callable[[Any], object], ignored: Any) -> None:
    if ignored.exc_type is KeyboardInterrupt and threading.main_thread().is_alive():
        threading.Timer(_SECONDS_TO_LEAVE_THE_CALLBACK, _interrupt).start()
    else:
        report(ignored)


def _interrupt() -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:  # only a signal to the main thread itself ends its wait
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
