"""How well two laws of one quantity agree, whatever their kinds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Rational
from typing import Any

import numpy as np

from pcl_sim.comparison.fit import KnownLaw, PooledRuns, fit_p_value
from pcl_sim.comparison.repeats import repeats_p_value
from pcl_sim.comparison.resolution import resolution
from pcl_sim.comparison.sides import Side, coordinates, mass_below, row_levels
from pcl_theory import Distribution
from pcl_theory.problem.errors import InputValueError

_UNDERFLOW = 1e-250
_FLOAT_SLACK = 1e-12


@dataclass(frozen=True)
class Agreement:
    """The distances between two laws, and the evidence that they differ.

    Parameters
    ----------
    total_variation, kolmogorov : float
        For a bounded law, the least that its bounds allow. `kolmogorov` is None if the values have no order.
    p_value : float
        Of this pair of laws alone.
    impossible : tuple
        The values that one law has although the other gives them probability exactly 0.
    resolution : float
        The largest Kolmogorov distance between the true laws that the data allow.
    """

    total_variation: float
    kolmogorov: float | None
    p_value: float
    impossible: tuple[Any, ...] = ()
    resolution: float = 1.0


def law_agreement(
    first: Distribution, second: Distribution, alpha: float, *, rows: bool = False
) -> Agreement:
    """Compare two laws. For laws of `rows` of counts, the distances are the largest among their levels."""
    values = list(dict.fromkeys([*first, *second]))
    places = {value: place for place, value in enumerate(values)}
    sides = Side.of(first, places), Side.of(second, places)
    impossible = tuple(values[i] for i in np.flatnonzero(_ruled_out(*sides) | _ruled_out(*sides[::-1])))
    if not values:
        return Agreement(0.0, None, 1.0)
    if rows:
        counts = np.array(values)
        measured = row_levels(counts)
        orderings = [*measured, *counts.T]
        variation = max(_total_variation(*sides, np.unique(x, return_inverse=True)[1]) for x in measured)
    else:
        measured = orderings = coordinates(values)
        variation = _total_variation(*sides, np.arange(len(values)))
    kolmogorov = max((_kolmogorov(*sides, ordering) for ordering in measured), default=None)
    p_value = 0.0 if impossible else _p_value(*sides, values, orderings)
    are_equal = (
        first.kind == second.kind == "exact" and p_value == 1 and not (first.missing or second.missing)
    )
    bound = 0.0 if are_equal else resolution(*sides, measured, alpha)
    if math.isnan(p_value + bound):
        raise InputValueError("the error of an estimate is NaN, so there is no verdict; check its repeats")
    return Agreement(variation, kolmogorov, p_value, impossible, bound)


def _ruled_out(judge: Side, other: Side) -> np.ndarray:
    """Where `other` has mass and `judge` is sure that there is none; a float may only have underflowed."""
    complete = judge.known and not judge.missing
    return complete & (judge.mass == 0) & (other.mass > _UNDERFLOW)


def _p_value(first: Side, second: Side, values: list[Any], orderings: Sequence[np.ndarray]) -> float:
    if len(first.repeats) or len(second.repeats):
        return repeats_p_value(first, second, orderings)
    if first.known and second.known:
        return float(_bounds_meet(first.law, second.law, values))
    if first.known or second.known:
        theory, sample = (first, second) if first.known else (second, first)
        return fit_p_value(KnownLaw(theory.mass, theory.missing), sample.counts, orderings)
    pooled = first.counts + second.counts
    # In the order of the pooled counts, ties must not be broken by which sample saw a value first.
    shuffle = np.random.default_rng(0).permutation(len(values))
    return fit_p_value(PooledRuns(pooled[shuffle]), first.counts[shuffle], [x[shuffle] for x in orderings])


def _bounds_meet(first: Distribution, second: Distribution, values: list[Any]) -> bool:
    """Whether one law can lie within the bounds of both."""
    # An estimate that was never thinned is the same float law in every repeat.
    laws = [(law.repeats or [law])[0] for law in (first, second)]
    # Floats that were given without a bound on their error still have one.
    is_exact = all(isinstance(mass, Rational) for law in laws for mass in (*law.values(), law.missing))
    slack, underflow = (0, 0) if is_exact else (_FLOAT_SLACK, _UNDERFLOW)
    least = []
    for value in values:
        lows, highs = zip(*(law.bounds_on(law.get(value, 0)) for law in laws), strict=True)
        least.append(max(lows))
        if max(lows) - min(highs) > slack * max(lows) + underflow:
            return False
    return sum(least) <= max(1, *(sum(law.values()) for law in laws)) * (1 + slack * len(values))


def _total_variation(first: Side, second: Side, groups: np.ndarray) -> float:
    excess = np.bincount(groups, first.mass - second.mass)
    return float(max(0, excess.clip(min=0).sum() - second.missing, -excess.clip(max=0).sum() - first.missing))


def _kolmogorov(first: Side, second: Side, ordering: np.ndarray) -> float:
    excess = mass_below(first.mass - second.mass, ordering)
    return float(max(0, excess.max() - second.missing, -excess.min() - first.missing))
