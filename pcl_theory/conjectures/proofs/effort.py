"""How hard z3 tries, and what stops a proof: the time limit, or Ctrl-C.

Work is counted in z3's own resource units, never in seconds, so the machine's load changes no answer.
"""

import math
import signal
import threading
import time
from typing import Any, Self

import z3

from pcl_theory.problem.checks import check_progress
from pcl_theory.problem.errors import InputValueError, option
from pcl_theory.problem.numbers import as_fraction
from pcl_theory.runtime.cancelling import raise_if_cancelled
from pcl_theory.runtime.progress import Progress

_UNITS_PER_ROUND = 1_000_000  # a fraction of a second, after which Ctrl-C is heard
_SECONDS_BETWEEN_REPORTS = 0.1
_LONGEST_TIMEOUT = 2**32 - 1  # in milliseconds


class OutOfTime(BaseException):
    """The time limit has passed. It is no `Exception`, so that a claim's own errors can be told from it."""


class Effort:
    """The clock of one call, for a ``with`` block. `done` of `total` is its progress."""

    def __init__(self, time_limit: float | None, progress: Progress | None, total: int = 1) -> None:
        check_progress(progress)
        self._seconds = math.inf if time_limit is None else float(as_fraction(time_limit, "the time limit"))
        if self._seconds <= 0:
            raise InputValueError(f"{option('time_limit', time_limit)} must be more than 0 seconds")
        self.done, self.total, self._progress, self._reported = 0, total, progress, -math.inf
        self._deadline = time.monotonic() + self._seconds
        self._handler: Any = None
        self._interrupted = False

    def tick(self) -> None:
        """Report progress, and raise if the work should stop."""
        self._deliver_interrupt()
        now = time.monotonic()
        if now > self._deadline:
            raise OutOfTime(f"the time limit of {self._seconds:g} s has passed")
        if now > self._reported + _SECONDS_BETWEEN_REPORTS:
            self._reported = now
            raise_if_cancelled()
            if self._progress:
                self._progress(self.done, self.total)

    def solver(self, first: z3.BoolRef, *others: z3.BoolRef) -> z3.Solver:
        """Return a solver of these formulas. z3's default one would choose its methods by the clock."""
        solver = z3.SimpleSolver(first.ctx)
        timeout = min(1000 * max(self._deadline - time.monotonic(), 0) + 100, _LONGEST_TIMEOUT)
        solver.set(rlimit=_UNITS_PER_ROUND, timeout=int(timeout), ctrl_c=False)
        solver.add(first, *others)
        return solver

    def check(self, solver: z3.Solver, *assumptions: z3.BoolRef, rounds: int = 1) -> z3.CheckSatResult:
        """Return sat, unsat, or unknown if so many rounds do not tell."""
        for _ in range(rounds):
            result = solver.check(*assumptions)
            self.tick()
            if result != z3.unknown:
                break
        return result

    def __enter__(self) -> Self:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and callable(signal.getsignal(signal.SIGINT)):
            self._handler = signal.signal(signal.SIGINT, self._on_interrupt)
        return self

    def __exit__(self, *error: object) -> None:
        if self._handler:
            signal.signal(signal.SIGINT, self._handler)
        self._deliver_interrupt()

    def _on_interrupt(self, number: int, frame: Any) -> None:
        # In z3's destructors and conversions a KeyboardInterrupt would be lost, so it waits for a tick.
        self._interrupted = True
        if frame is None or frame.f_globals.get("__package__") != "z3":
            self._deliver_interrupt()

    def _deliver_interrupt(self) -> None:
        if self._interrupted:
            self._interrupted = False
            self._handler(signal.SIGINT, None)
