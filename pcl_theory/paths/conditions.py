"""Conditions for `first_passage`: functions of one step, ``condition(before, after)``."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pcl_theory.answers import arrays, readout
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.questions import EVERYTHING, Reads
from pcl_theory.answers.state import State
from pcl_theory.answers.unpacking import whole_states
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_count, as_fraction

Condition = Callable[[State, State], object]


class ReadyCondition(ABC):
    """A condition that can also judge many transitions at once."""

    @abstractmethod
    def __call__(self, before: State, after: State) -> object: ...

    @abstractmethod
    def reads(self, model: Model) -> Reads:
        """Return what it reads. Short of everything, it may know of energies only whether they are ωmin."""

    def roles(self, model: Model) -> Mapping[int, Hashable] | None:
        """Return what it tells vertices apart by, as `Question.roles` does."""
        return {}

    def grows_until(self) -> float:
        """Return about the step after which it may be met so often that the layers shrink."""
        return math.inf

    @abstractmethod
    def holds(self, before: StateArrays, after: StateArrays, parents: np.ndarray) -> np.ndarray:
        """Return whether it is met by each of `after`, which follows the state `parents` of `before`."""


@dataclass(frozen=True)
class UserCondition(ReadyCondition):
    """Any function, called with `State`s."""

    function: Condition

    def __call__(self, before: State, after: State) -> object:
        return self.function(before, after)

    def reads(self, model: Model) -> Reads:
        return EVERYTHING

    def roles(self, model: Model) -> None:
        return None

    def grows_until(self) -> float:
        return 0

    def holds(self, before: StateArrays, after: StateArrays, parents: np.ndarray) -> np.ndarray:
        earlier = whole_states(before)
        steps = zip(parents.tolist(), whole_states(after), strict=True)
        return np.array([bool(self.function(earlier[parent], state)) for parent, state in steps])


@dataclass(frozen=True)
class _StopRule(ReadyCondition):
    epsilon: Fraction

    def __call__(self, before: State, after: State) -> bool:
        def change(site: int) -> Fraction:
            old, new = (readout.levels(state.model, site, state.counts[site]) for state in (before, after))
            return sum((abs(a - b) for a, b in zip(old, new, strict=True)), Fraction(0))

        return all(change(site) < self.epsilon for site in after.sites)

    def reads(self, model: Model) -> Reads:
        return Reads(None)

    def grows_until(self) -> float:
        return math.ceil(1 / self.epsilon)  # a visit changes a level by about 1 / the visits so far

    def holds(self, before: StateArrays, after: StateArrays, parents: np.ndarray) -> np.ndarray:
        still = np.ones(len(after), bool)
        for index in after._varying:
            old, new = before._row(index).T, after._row(index).T
            moved = np.flatnonzero(still & (new.sum(axis=0) > old.sum(axis=0)[parents]))
            still[moved] = self._is_small(old[:, parents[moved]], new[:, moved])
        return still

    def _is_small(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Whether the levels of these counts, columns × cases, change by less than ε in sum."""
        top, bottom = self.epsilon.as_integer_ratio()
        if 2 * max(top, bottom) * (len(new) * int(new.max(initial=1))) ** 2 >= 2**63:
            old, new = old.astype(object), new.astype(object)
        old_total, new_total = old.sum(axis=0), new.sum(axis=0)
        return abs(old * new_total - new * old_total).sum(axis=0) * bottom < old_total * new_total * top


@dataclass(frozen=True)
class _Exhaustion(ReadyCondition):
    particle: int

    def __call__(self, before: State, after: State) -> bool:
        return after.exhausted[after.model.check_particle(self.particle)]

    def reads(self, model: Model) -> Reads:
        return Reads(energies=True, particle=model.check_particle(self.particle))

    def holds(self, before: StateArrays, after: StateArrays, parents: np.ndarray) -> np.ndarray:
        return after._exhausted(self.particle)


@dataclass(frozen=True)
class _Capture(ReadyCondition):
    vertex: Hashable
    particle: int | None

    def __call__(self, before: State, after: State) -> bool:
        model, index = after.model, self._index(after.model)
        new = readout.owner(model, after.counts, index)
        return new in self._columns(model) and new != readout.owner(model, before.counts, index)

    def reads(self, model: Model) -> Reads:
        return Reads((self._index(model),))

    def roles(self, model: Model) -> Mapping[int, Hashable]:
        return {self._index(model): "captured"}

    def holds(self, before: StateArrays, after: StateArrays, parents: np.ndarray) -> np.ndarray:
        index, captured = self._index(after.model), np.zeros(len(after), bool)
        for column in self._columns(after.model):
            captured |= arrays.owns(after, index, column) & ~arrays.owns(before, index, column)[parents]
        return captured

    def _index(self, model: Model) -> int:
        if model.index(self.vertex) in model.home_columns:
            raise InputValueError(f"vertex {self.vertex!r} is labelled, so it is never captured")
        return model.index(self.vertex)

    def _columns(self, model: Model) -> list[int]:
        return (
            list(range(model.n_columns))
            if self.particle is None
            else [readout.column_of(model, self.particle)]
        )


def stop_rule(epsilon: Number) -> Condition:
    """Return the condition of Algorithm 1: ``max_i Σ_k |N̄_i^k(t) − N̄_i^k(t − 1)| < ε``.

    Parameters
    ----------
    epsilon : number
        The threshold ε, above 0.

    Returns
    -------
    callable
        A condition for `first_passage`.
    """
    limit = as_fraction(epsilon, "epsilon (ε)")
    if limit <= 0:
        raise InputValueError(f"epsilon (ε) must be greater than 0, not {epsilon}")
    return _StopRule(limit)


def exhaustion(particle: int = 0) -> Condition:
    """Return the condition that a particle is exhausted after the step (eq. 7).

    Parameters
    ----------
    particle : int, default 0
        The particle's number.

    Returns
    -------
    callable
        A condition for `first_passage`.
    """
    return _Exhaustion(as_count(particle, "particle"))


def capture(vertex: Hashable, particle: int | None = None) -> Condition:
    """Return the condition that a vertex gets an owner that it did not have before the step.

    Parameters
    ----------
    vertex : hashable
        An unlabelled vertex.
    particle : int, optional
        The new owner must be this particle, or its team under ``teams="shared"``.

    Returns
    -------
    callable
        A condition for `first_passage`.
    """
    return _Capture(vertex, particle)
