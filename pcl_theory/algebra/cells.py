"""Run a function of λ once for each cell of [0, 1] on which all its comparisons come out alike.

A run takes place at one point, and its `Trace` records each polynomial whose sign it asked for. Between the
nearest roots of those polynomials no sign changes, so the run stands for that whole interval.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, TypeVar

from flint import fmpq_poly

from pcl_theory.algebra.roots import ONE, ZERO, Root, roots

T = TypeVar("T")

_MOST_CELLS = 1000

_RUNNING: ContextVar["Trace | None"] = ContextVar("running", default=None)


class Trace:
    """What one run at λ = `point` relied on. It is meant to stand for that point, or else for an interval."""

    def __init__(self, point: Root, *, is_point: bool = True) -> None:
        self.point, self.is_point = point, is_point
        self.compared: list[fmpq_poly] = []
        self.escapes: list[str] = []
        """What it did with λ that holds at `point` alone, each as the end of a sentence."""
        self.polynomials: list[Any] = []
        """What it asked of whole polynomials rather than of their values, such as derivatives."""
        self.replay: Iterator[Any] = iter(())
        """If given, the answers to those questions."""
        self._finished = False

    @contextmanager
    def running(self) -> Iterator[None]:
        """Mark the run. A number that outlives it is an escape of whichever run uses it later."""
        token = _RUNNING.set(self)
        try:
            yield
        finally:
            _RUNNING.reset(token)
            self._finished = True

    def sign(self, polynomial: fmpq_poly) -> int:
        """Return the sign of a polynomial at the point, and record it."""
        if self.is_live() and polynomial.degree() > 0:
            self.compared.append(polynomial)
        return self.point.sign(polynomial)

    def escape(self, what: str) -> None:
        """Record a use of λ that cannot be followed. At a single fraction it is exact as it is."""
        if self.is_live() and not (self.is_point and self.point.is_rational):
            self.escapes.append(what)

    def whole(self, answer: T) -> T:
        """Record and return an answer about whole polynomials."""
        self.polynomials.append(answer)
        return next(self.replay, answer)

    def is_live(self) -> bool:
        """Return whether the run is still going on, and else tell the one that is."""
        if self._finished and (later := _RUNNING.get()):
            later.escapes.append("keeps a number from an earlier call")
        return not self._finished


def cover() -> Iterator[Trace]:
    """Yield a trace for one run after another, until the runs cover [0, 1]. Finish each before the next."""
    pending, count = deque([(ZERO, ONE), (ZERO, ZERO), (ONE, ONE)]), 0
    while pending:
        low, high = pending.popleft()
        trace = Trace(low) if low is high else Trace(low.simplest_below(high), is_point=False)
        if (count := count + 1) > _MOST_CELLS:
            trace.escapes.append(f"cuts [0, 1] into more than {_MOST_CELLS:,} parts")
            yield trace
            return
        yield trace
        if not trace.is_point:
            cuts = [root for polynomial in trace.compared for root in roots(polynomial, low, high)]
            below = max((cut for cut in cuts if cut <= trace.point), default=low)
            above = min((cut for cut in cuts if cut >= trace.point), default=high)
            trace.is_point = below == above  # the run happened to be at a root
            if below is not low:
                pending += [(low, below), (below, below)]
            if above is not high:
                pending += [(above, high)] if trace.is_point else [(above, high), (above, above)]


def negative_at(polynomial: fmpq_poly) -> Fraction | None:
    """Return a λ in [0, 1] at which a polynomial is negative, if there is one."""
    if polynomial.degree() <= 1 and min(polynomial(0), polynomial(1)) >= 0:  # as most moves of a chain are
        return None
    return next((trace.point.nearby() for trace in cover() if trace.sign(polynomial) < 0), None)
