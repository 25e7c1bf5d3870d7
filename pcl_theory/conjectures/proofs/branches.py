"""A function of unknown numbers becomes a formula: it is run once for each outcome of its comparisons.

z3 picks a state that no earlier run covers, and the run notes each condition that it relies on. So a run's
result is right wherever its conditions hold, and what no run covers is left undecided.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NoReturn

import z3

from pcl_theory.conjectures.proofs.effort import Effort
from pcl_theory.conjectures.proofs.encoding import is_true, number

_MOST_DECISIONS = 20_000
_MOST_VALUES = 500
_LARGEST_VALUE = 10**4  # it may be the length of a loop


class Unfollowable(BaseException):
    """A claim does something that no formula stands for. The argument says what, after "it"."""


def refusing(action: str) -> Any:
    """Return a method that ends the run."""

    def refuse(*arguments: Any, **options: Any) -> NoReturn:
        raise Unfollowable(action)

    return refuse


@dataclass
class _Run:
    values: z3.ModelRef
    shared: dict[tuple[int, ...], Any]
    conditions: list[z3.BoolRef] = field(default_factory=list)


class Branches:
    """The runs of one claim, on states that meet the `facts`. `obstacle` is the first thing not followed."""

    def __init__(self, facts: z3.BoolRef, effort: Effort) -> None:
        self.context, self.obstacle = facts.ctx, ""
        self._facts, self._effort = facts, effort
        self._runs: list[_Run] = []
        self._decisions = self._values = 0

    def outcomes(self, function: Callable[[], Any]) -> list[tuple[z3.BoolRef, Any]]:
        """Return each result of the function, with a condition under which it is the result."""
        solver, found, shared = self._effort.solver(self._facts), [], dict[tuple[int, ...], Any]()
        while self._decisions <= _MOST_DECISIONS and self._effort.check(solver) == z3.sat:
            run = _Run(solver.model(), shared)
            self._runs.append(run)
            try:
                results = [function()]
            except (Unfollowable, Exception) as error:  # perhaps in a state that never occurs
                cause = error if isinstance(error, Unfollowable) else f"raises {type(error).__name__}"
                results, self.obstacle = [], self.obstacle or f"it {cause}"
            self._runs.pop()
            condition = z3.And(*run.conditions, self.context)
            found += [(condition, result) for result in results]
            solver.add(z3.Not(condition))
        return found

    def truth(self, function: Callable[[], bool]) -> tuple[z3.BoolRef, z3.BoolRef]:
        """Return where the function is known to be true, and where it is known to be false."""
        outcomes = self.outcomes(function)
        true, false = ([when for when, result in outcomes if result is side] for side in (True, False))
        return z3.Or(*true, self.context), z3.Or(*false, self.context)

    def once(self, work: Callable[[], Any]) -> Any:
        """Return ``work()``, which is done once for all the runs that have come the same way."""
        run = self._runs[-1]
        run.conditions.append(z3.BoolVal(True, self.context))  # so that the next call has another key
        key = tuple(condition.get_id() for condition in run.conditions)
        if key not in run.shared:
            run.shared[key] = work(), list(run.conditions)  # an id is unique while its formula lives
        return run.shared[key][0]

    def decide(self, condition: z3.BoolRef) -> bool:
        """Return whether a condition holds in this run."""
        holds = is_true(self._runs[-1].values, condition)
        self._rely_on(condition if holds else z3.Not(condition))
        return holds

    def choose(self, conditions: Sequence[z3.BoolRef]) -> int:
        """Return the index of a condition that holds in this run. No two may hold in one state."""
        for index, condition in enumerate(conditions):
            if is_true(self._runs[-1].values, condition):
                self._rely_on(condition)
                return index
        self._rely_on(z3.Not(z3.Or(*conditions, self.context)))
        raise Unfollowable("has a part that is not followed")

    def value(self, top: z3.ArithRef, bottom: Any) -> Fraction:
        """Return the value of a ratio in this run. Each other value takes a run of its own."""
        values = self._runs[-1].values
        value = number(values, top) / (bottom if isinstance(bottom, int) else number(values, bottom))
        self._values += 1
        within = self._values <= _MOST_VALUES and abs(value) <= _LARGEST_VALUE
        if not (within and self.decide(top * value.denominator == value.numerator * bottom)):
            raise Unfollowable("takes a number with too many values as a key, an index or a loop's length")
        return value

    def _rely_on(self, condition: z3.BoolRef) -> None:
        self._runs[-1].conditions.append(condition)
        self._decisions += 1
        self._effort.tick()
        if self._decisions > _MOST_DECISIONS:
            raise Unfollowable("branches too often, as a loop over t or over many vertices does")
