"""The built-in conditions: functions of one step, ``condition(before, after)``."""

import functools
import math
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pcl_theory.answers import readout
from pcl_theory.answers.conditions import Condition
from pcl_theory.answers.questions import Reads
from pcl_theory.answers.readings import Needs, Pairs
from pcl_theory.answers.state import State
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_count, as_positive


@dataclass(frozen=True, repr=False)
class _StopRule(Condition):
    epsilon: Fraction

    def __call__(self, before: State, after: State) -> bool:
        def change(site: int) -> Fraction:
            old, new = (readout.levels(state.model, site, state.row(site)) for state in (before, after))
            return sum((abs(a - b) for a, b in zip(old, new, strict=True)), Fraction(0))

        return all(change(site) < self.epsilon for site in after.sites)

    def needs(self, model: Model) -> Needs:
        return Needs(Reads(None))

    @property
    def grows_until(self) -> float:  # type: ignore[override]
        return math.ceil(1 / self.epsilon)  # a visit changes a level by about 1 / the visits so far

    def holds(self, pairs: Pairs) -> np.ndarray:
        before, after, parents, _ = pairs
        if known := after.arrival_counts():
            return np.asarray(self._is_small(*known).all(axis=0))
        still = np.ones(len(after), bool)
        changing = {*before.varying, *after.varying}
        if before.usual_counts is not after.usual_counts:  # a count may change in all the runs alike
            rows = enumerate(zip(before.usual_counts, after.usual_counts, strict=True))
            changing.update(index for index, (old, new) in rows if old != new)
        for index in changing:
            old, new = before.row(index).T, after.row(index).T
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

    def __repr__(self) -> str:
        return f"stop_rule('{self.epsilon}')"


@dataclass(frozen=True, repr=False)
class _Exhaustion(Condition):
    particle: int

    def __call__(self, before: State, after: State) -> bool:
        return after.exhausted[after.model.check_particle(self.particle)]

    def needs(self, model: Model) -> Needs:
        return Needs(Reads(energies=True, particle=model.check_particle(self.particle)))

    def holds(self, pairs: Pairs) -> np.ndarray:
        return pairs.after.is_exhausted(self.particle)

    def __repr__(self) -> str:
        return f"exhaustion({self.particle})"


@dataclass(frozen=True, repr=False)
class _Capture(Condition):
    vertex: Hashable
    particle: int | None

    def __call__(self, before: State, after: State) -> bool:
        model, index = after.model, self._index(after.model)
        old, new = before.row(index), after.row(index)
        owns = functools.partial(readout.owns, model, index)
        return any(owns(new, column) and not owns(old, column) for column in self._columns(model))

    def needs(self, model: Model) -> Needs:
        self._columns(model)
        return Needs(Reads((self._index(model),)), {self._index(model): "captured"})

    def holds(self, pairs: Pairs) -> np.ndarray:
        before, after, parents, _ = pairs
        model, index, captured = after.model, self._index(after.model), np.zeros(len(after), bool)
        owns, old, new = (
            functools.partial(readout.owns, model, index),
            before.row(index).T,
            after.row(index).T,
        )
        for column in self._columns(model):
            captured |= owns(new, column) & ~np.broadcast_to(owns(old, column), len(before))[parents]
        return captured

    def _index(self, model: Model) -> int:
        if model.index(self.vertex) in model.home_columns:
            raise InputValueError(f"vertex {self.vertex!r} is labelled, so it is never captured")
        return model.index(self.vertex)

    def _columns(self, model: Model) -> list[int]:
        if self.particle is None:
            return list(range(model.n_columns))
        return [readout.column_of(model, self.particle)]

    def __repr__(self) -> str:
        return f"capture({self.vertex!r}{'' if self.particle is None else f', {self.particle}'})"


def stop_rule(epsilon: Number) -> Condition:
    """Return the condition of Algorithm 1: ``max_i Σ_k |N̄_i^k(t) − N̄_i^k(t − 1)| < ε``.

    Parameters
    ----------
    epsilon : number
        The threshold ε, above 0.

    Returns
    -------
    callable
        A condition for `first_passage` and `count`. It combines with others by ``&``, ``|`` and ``~``.
    """
    return _StopRule(as_positive(epsilon, "epsilon (ε)"))


def exhaustion(particle: int = 0) -> Condition:
    """Return the condition that a particle is exhausted after the step (eq. 7).

    Parameters
    ----------
    particle : int, default 0
        The particle's number.

    Returns
    -------
    callable
        A condition for `first_passage` and `count`. It combines with others by ``&``, ``|`` and ``~``.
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
        A condition for `first_passage` and `count`. It combines with others by ``&``, ``|`` and ``~``.
    """
    return _Capture(vertex, particle)
