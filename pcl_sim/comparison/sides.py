"""Two laws as arrays over the values of either."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcl_theory import Distribution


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
        return self.law._independent(self.repeats)

    @classmethod
    def of(cls, law: Distribution, places: dict[Any, int]) -> "Side":
        """Lay a law out by `places`, the index of each value."""
        thinned = any(repeat.kind == "estimated" or repeat != law.repeats[0] for repeat in law.repeats)
        repeats = np.array([_laid_out(repeat, places) for repeat in law.repeats if thinned])
        return cls(law, _laid_out(law, places), repeats)

    @property
    def known(self) -> bool:
        """Whether the probabilities are free of chance: exact, rounded or bounded."""
        return self.law.kind != "simulated" and not len(self.repeats)

    @property
    def missing(self) -> float:
        """The probability that pruning dropped."""
        return float(self.law.missing)

    @property
    def counts(self) -> np.ndarray:
        """The number of simulated runs with each value."""
        return np.rint(self.mass * self.law.runs).astype(np.int64)


def _laid_out(law: Distribution, places: dict[Any, int]) -> np.ndarray:
    mass = np.zeros(len(places))
    mass[[places[value] for value in law]] = [float(probability) for probability in law.values()]
    return mass


def coordinates(values: Sequence[Any]) -> list[np.ndarray]:
    """Return the ways to order some values: numbers have one, and tuples of numbers one per entry."""
    if all(isinstance(value, numbers.Real) for value in values):
        return [np.array(values, dtype=float)]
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
