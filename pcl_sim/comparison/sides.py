"""Two laws as arrays over the values of either."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from pcl_theory import Distribution
from pcl_theory.answers.passage import LATER
from pcl_theory.answers.values import in_order, read_floats
from pcl_theory.display.data import nearest_float

ROUNDING = 1e-9
"""Sums of floats that should be equal differ by less than this."""


@dataclass(frozen=True)
class Side:
    """One law's probabilities at a list of values."""

    law: Distribution
    mass: np.ndarray
    repeats: np.ndarray
    """One row per repeat of an estimate that was thinned; no rows otherwise."""

    @property
    def estimates(self) -> np.ndarray:
        """The `repeats` as independent estimates of `mass`, also if the law is a conditional one."""
        return self.law.estimates(self.repeats)

    @classmethod
    def of(cls, law: Distribution, places: dict[Any, int]) -> "Side":
        """Lay a law out by `places`, the index of each value."""
        thinned = any(repeat.is_sampled or repeat != law.repeats[0] for repeat in law.repeats)
        repeats = np.array([_laid_out(repeat, places) for repeat in law.repeats if thinned])
        return cls(law, _laid_out(law, places), repeats)

    @property
    def known(self) -> bool:
        """Whether the probabilities are free of chance: exact, rounded or bounded."""
        return not self.law.runs and not len(self.repeats)

    @property
    def missing(self) -> float:
        """The probability that pruning dropped."""
        return float(self.law.missing)

    @property
    def heaviest_draw(self) -> float:
        """The most that an estimate's draw weighs: no value has less, and repeats differ by no less."""
        lightest, widest = self.repeats[self.repeats > 0].min(), np.ptp(self.repeats, axis=0).max()
        return min(lightest, widest) if widest > ROUNDING else lightest

    @property
    def grain(self) -> float:
        """The likely weight of a draw: the least by which two repeats differ."""
        steps = np.diff(np.sort(self.repeats, axis=0), axis=0)
        return steps[steps > ROUNDING].min(initial=self.heaviest_draw)

    @property
    def counts(self) -> np.ndarray:
        """The number of simulated runs with each value."""
        return np.rint(self.mass * self.law.runs).astype(np.int64)


def _laid_out(law: Distribution, places: dict[Any, int]) -> np.ndarray:
    mass = np.zeros(len(places))
    mass[[places[value] for value in law]] = [float(probability) for probability in law.values()]
    return mass


def with_same_numbers(*laws: Distribution) -> Sequence[Distribution]:
    """Return the laws with exact values if any has floats, so that 0.6 and 3/5 are one value."""
    if all(read_floats(value) is value for law in laws for value in law):
        return laws

    def exact(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(exact, value))
        # A fraction goes the same way as its float, which may be too long for the rule to recover it.
        return read_floats(nearest_float(value) if isinstance(value, Fraction) else value)

    return [law.map(exact, span=law.span, quantity=law.quantity).described(edges=law.edges) for law in laws]


def coordinates(values: Sequence[Any]) -> list[np.ndarray]:
    """Return the ways to rank some values: numbers have one, and tuples of numbers one per entry."""
    values = [math.inf if isinstance(value, str) and value == LATER else value for value in values]
    if all(isinstance(value, numbers.Real) for value in values):
        ranks = {value: rank for rank, value in enumerate(in_order(list(set(values))))}
        return [np.array([ranks[value] for value in values])]
    if all(isinstance(value, tuple) for value in values) and len(set(map(len, values))) == 1:
        return [ordering for entries in zip(*values, strict=True) for ordering in coordinates(entries)]
    return []


def row_levels(rows: np.ndarray) -> list[np.ndarray]:
    """Return each column's level (eq. 3) in some rows of counts. With two columns, one says it all."""
    levels = list(rows.T / rows.sum(axis=1))
    return levels[:1] if len(levels) == 2 else levels


def mass_below(mass: np.ndarray, ordering: np.ndarray) -> np.ndarray:
    """Return the CDF at each distinct value of `ordering`, along the last axis of `mass`."""
    order = np.argsort(ordering, kind="stable")
    last_of_each = np.append(np.diff(ordering[order]) > 0, True)
    return np.cumsum(mass[..., order], axis=-1)[..., last_of_each]
