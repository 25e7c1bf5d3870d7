"""The forward recursion P(X(t+1)) = Σ P(X(t)) P(X(t+1) | X(t)), as every engine runs it."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np
from flint import fmpq

from pcl_theory.algebra.polynomials import as_python_fraction
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.observers import Observer
from pcl_theory.engines.settings import Settings
from pcl_theory.problem.numbers import Probability
from pcl_theory.runtime.job import Job


class Step(ABC):
    """Every transition of one step. Entry i of the earlier layer has ``starts[i]`` to ``starts[i + 1]``."""

    starts: np.ndarray
    targets: np.ndarray
    """The entry of the later layer that each transition leads to."""

    @abstractmethod
    def probabilities(self, transitions: np.ndarray) -> list[Probability]:
        """Return the probabilities of some transitions."""

    def ratios(self, transitions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return their numerators and denominators, if λ is a number; a quotient is rounded only once."""
        ratios = [Fraction(p).as_integer_ratio() for p in self.probabilities(transitions)]
        numerators, denominators = np.array(ratios, object).reshape(-1, 2).T
        return numerators, denominators

    def sources(self, transitions: np.ndarray) -> np.ndarray:
        """Return the entry that each of some transitions leaves."""
        return np.searchsorted(self.starts, transitions, side="right") - 1


class Route(NamedTuple):
    """The transitions of a step, led into `size` other targets. Those into the target `size` are lost."""

    step: Step
    targets: np.ndarray
    size: int


class Sums(NamedTuple):
    """Probabilities over one denominator: they add and compare many times faster than `Fraction`s."""

    numerators: np.ndarray
    """Python's integers."""
    denominator: int

    def fraction(self, numerator: int) -> Fraction:
        """Return the probability that a numerator stands for."""
        return as_python_fraction(fmpq(numerator, self.denominator))

    @property
    def total(self) -> Fraction:
        """The sum of them all."""
        return self.fraction(self.numerators.sum())

    def by(self, groups: np.ndarray) -> "Sums":
        """Return the sum of each group; `groups` has each probability's."""
        sums = np.zeros(int(groups.max()) + 1, object)
        np.add.at(sums, groups, self.numerators)
        return Sums(sums, self.denominator)


class ForwardPass(ABC):
    """One layer on the way to step `t`, and what is known of the way to it.

    An entry of the layer is a state and its probability. With an `observer` it also has a mark.
    """

    most_states: ClassVar[int]
    """The engine's own limit on a layer."""

    transitions: Step
    """Those of the latest step, if the pass lists them."""

    twins: Sequence[list[int]] = ()
    """The classes of vertices that it may exchange, to merge states."""

    def __init__(self, t: int, job: Job, settings: Settings, observer: Observer | None) -> None:
        self.t, self.job, self.settings, self.observer = t, job, settings, observer
        self.budget = dataclasses.replace(job.budget, max_states=min(job.budget.max_states, self.most_states))
        self.step, self.sizes, self.n_transitions = 0, [1], 0
        self.thinned, self.dropped = False, 0.0
        self.roundings = 0
        """The most roundings that any term of a mass has been through."""
        self.held = 0
        """The bytes in whatever is kept beside the layer."""
        self.forecasts = True
        """Whether a hopeless pass is refused before it fills the budget."""

    def steps(self, last: int | None = None) -> Iterator[int]:
        """Go on to step `last`, or `t`, and yield each step. The caller may then take entries out."""
        refuse_if_hopeless = self._forecast()
        while self.step < (self.t if last is None else last) and self.sizes[-1]:
            self._advance()
            yield self.step
            if self.settings.keep:
                self.thin(self.settings.keep)
            elif self.forecasts and self.sizes[-1] and self.step < self.t:
                refuse_if_hopeless()

    def run(self, last: int | None = None) -> None:
        """Do all the `steps`."""
        for _ in self.steps(last):
            pass

    def thin(self, n: int) -> None:
        """Cut the layer down to at most `n` entries."""
        if self.sizes[-1] > n:
            thinning = self.settings.thinning(self.step)
            survivors, masses, dropped = thinning(np.ascontiguousarray(self.masses), n)
            self.roundings += self.sizes[-1] - len(survivors)
            self.keep_only(survivors, masses)
            self.thinned, self.dropped = True, self.dropped + dropped

    def allow(self, memory: int, states: float = 0) -> None:
        """Raise `BudgetExceeded` unless the next step may take that much beside what is held."""
        self.job.check()
        memory += self.held + self.nbytes + (self.observer.nbytes if self.observer else 0)
        self.budget.check(states, memory, max(min(self.step, self.t - 1), 0), self.t)

    @property
    @abstractmethod
    def states(self) -> StateArrays:
        """The state of each entry. Only the parts that were said to be needed mean anything."""

    @property
    @abstractmethod
    def masses(self) -> np.ndarray:
        """The probability of each entry, as a float. A pass that lists its transitions need not know it."""

    @property
    @abstractmethod
    def marks(self) -> np.ndarray:
        """The observer's mark on each entry."""

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """The memory that the layer takes."""

    @abstractmethod
    def keep_only(self, survivors: np.ndarray, masses: np.ndarray | None = None) -> None:
        """Drop all the other entries. In floats, the survivors may get new `masses`."""

    @abstractmethod
    def want(self, entries: np.ndarray) -> None:
        """Ask, once in a step, for the probabilities of some entries."""

    @abstractmethod
    def wanted(self) -> list[Probability]:
        """Return all that `want` has asked for, in order and in the arithmetic of the settings."""

    @abstractmethod
    def remember(self) -> tuple[np.ndarray, StateArrays]:
        """Add the layer's states to those of earlier calls; return their places among them, and them all."""

    @abstractmethod
    def count_numbers(self, states: StateArrays) -> np.ndarray:
        """Number the count matrices of a layer's states as they first appear, and return each state's."""

    @abstractmethod
    def sums(self, routes: Sequence[Route], job: Job, *, skips_first: bool = False) -> Sums:
        """Return the exact probability of each target of the last of some routes, which start at step 1.

        If it `skips_first`, each transition of step 1 has the factor 1.
        """

    @abstractmethod
    def _advance(self) -> None:
        """Go one step on, by eq. 23."""

    @abstractmethod
    def _forecast(self) -> Callable[[], None]:
        """Return a function that raises `BudgetExceeded` if a later layer would outgrow the budget."""
