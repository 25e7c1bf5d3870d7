"""What every engine does. `solve`, `estimate`, the paths, `verify` and the kit are written against this."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any, ClassVar, TypeVar

import numpy as np

from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.functions import retried
from pcl_theory.answers.observers import Observer
from pcl_theory.answers.questions import Question, StateCounts
from pcl_theory.answers.readings import WHOLE_STATES, Needs, Pairs
from pcl_theory.answers.state import State
from pcl_theory.engines.forward import ForwardPass
from pcl_theory.engines.settings import Settings
from pcl_theory.problem.numbers import Probability
from pcl_theory.runtime.job import Job

Value = TypeVar("Value", bound=Hashable)

_UNIT_ROUNDOFF = 2.0**-53


class Engine(ABC):
    """The chain from `start`: its exact, symbolic, float or bounded laws, or one repeat of an estimate."""

    compiled: ClassVar[bool]
    """Whether it reaches millions of states, and forgets the parts of them that are not asked for."""

    def __init__(self, start: State, settings: Settings) -> None:
        self.start, self.model, self.settings = start, start.model, settings

    @abstractmethod
    def listing(self, t: int, job: Job, needs: Needs = WHOLE_STATES) -> ForwardPass:
        """Return a pass at step 0 that lists its transitions, each of which is one joint move."""

    @abstractmethod
    def forward(self, t: int, job: Job, observer: Observer | None = None, mark: int = 0) -> ForwardPass:
        """Return a pass at step 0, over whole states or over what an observer needs of them.

        Its one entry has this `mark`. Entries that get the same final mark are merged.
        """

    @abstractmethod
    def laws(self, t: int, asked: Sequence[Question], job: Job) -> list[Distribution]:
        """Return the laws of some functions of the state at step `t`."""

    @abstractmethod
    def sizes(self, t: int, job: Job) -> tuple[int, ...]:
        """Return how many whole states each step up to `t` holds."""

    def answers(self, t: int, asked: Sequence[Question], job: Job) -> list[Any]:
        """Return the answers to any questions."""
        found: dict[Question, Any] = {q: self.follow(q, job) for q in asked if isinstance(q, Observer)}
        if StateCounts() in asked:
            found[StateCounts()] = self.sizes(t, job)
        if rest := [question for question in asked if question not in found]:
            found.update(zip(rest, self.laws(t, rest, job), strict=True))
        return [found[question] for question in asked]

    def follow(self, observer: Observer, job: Job) -> Distribution:
        """Return the law of an observer's value. A run goes no further once its mark is final."""
        first = observer.observe(0, np.zeros(1, np.int64), Pairs.of(self.start, self.start))
        if observer.is_final(0, first).all():
            return self.certain(observer.value(first.item()))
        return retried(self._follow, observer, first.item(), job)

    def _follow(self, observer: Observer, mark: int, job: Job) -> Distribution:
        forward, marks = self.forward(observer.last, job, observer, mark), []
        for step in forward.steps():
            if (final := observer.is_final(step, forward.marks)).any():
                marks += forward.marks[final].tolist()
                forward.want(np.flatnonzero(final))
                forward.keep_only(np.flatnonzero(~final))
        masses = summed(map(observer.value, marks), forward.wanted())
        twins = forward.twins if observer.is_position else ()
        return self.law(masses, forward, len(marks) - len(masses), twins)

    @property
    def one(self) -> Probability:
        """The probability 1."""
        if self.model.symbolic:
            import sympy

            return sympy.Poly(1, self.model.lam, domain=sympy.QQ)
        return Fraction(1) if self.settings.arithmetic == "exact" else 1.0

    def certain(self, value: Hashable) -> Distribution:
        """Return the law of something that is always `value`."""
        return self.law({value: self.one})

    def law(
        self,
        masses: dict[Hashable, Probability],
        forward: ForwardPass | None = None,
        roundings: int = 0,
        twins: Sequence[list[int]] = (),
    ) -> Distribution:
        """Return the law with these masses, which came from a pass by so many more roundings.

        If the values are a particle's vertex, those among `twins` stand for each of their class alike.
        """
        roundings += len(masses) + 2 if twins else 0
        for own in twins:
            if parts := [masses[vertex] for vertex in own if vertex in masses]:
                masses.update(dict.fromkeys(own, sum(parts[1:], parts[0]) * Fraction(1, len(own))))
        settings, kind = self.settings, self.settings.kind(self.model)
        if settings.arithmetic == "exact":
            return Distribution(masses, kind, missing=1 - sum(masses.values()) if settings.keep else 0)
        if forward and forward.thinned and settings.repeat is not None:
            kind = "estimated"
        dropped, earlier = (forward.dropped, forward.roundings) if forward else (0.0, 0)
        error = (earlier + roundings + 1) * _UNIT_ROUNDOFF  # all terms are positive, so errors only add up
        return Distribution(masses, kind, missing=dropped, rounding=error / (1 - error))


def summed(values: Iterable[Value], masses: Iterable[Probability]) -> dict[Value, Probability]:
    """Return the sum of the masses of each value."""
    terms: dict[Value, list[Probability]] = {}
    for value, mass in zip(values, masses, strict=True):
        terms.setdefault(value, []).append(mass)
    return {value: sum(own[1:], own[0]) for value, own in terms.items()}
