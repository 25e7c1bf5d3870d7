"""How well two laws of one quantity agree, whatever their kinds."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Rational
from typing import Any

import numpy as np

from pcl_sim.comparison.fit import KnownLaw, PooledRuns, fit_p_value
from pcl_sim.comparison.repeats import repeats_p_value
from pcl_sim.comparison.sides import Side, coordinates, mass_below, row_levels
from pcl_theory import Distribution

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
    """

    total_variation: float
    kolmogorov: float | None
    p_value: float
    impossible: tuple[Any, ...] = ()


def law_agreement(first: Distribution, second: Distribution, *, rows: bool = False) -> Agreement:
    """Compare two laws. For laws of `rows` of counts, the distances are the largest among their levels."""
    values = list(dict.fromkeys([*first, *second]))
    places = {value: place for place, value in enumerate(values)}
    sides = Side.of(first, places), Side.of(second, places)
    impossible = tuple(values[i] for i in np.flatnonzero(_ruled_out(*sides) | _ruled_out(*sides[::-1])))
    if len(values) <= 1:
        return Agreement(0.0, 0.0 if coordinates(values) else None, 1.0)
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
    return Agreement(variation, kolmogorov, p_value, impossible)


def _ruled_out(judge: Side, other: Side) -> np.ndarray:
    """Where `other` has mass and `judge` is sure that there is none; a float may only have underflowed."""
    complete = judge.known and not judge.missing
    return complete & (judge.mass == 0) & (other.mass > _UNDERFLOW)


def _p_value(first: Side, second: Side, values: list[Any], orderings: Sequence[np.ndarray]) -> float:
    if len(first.repeats) or len(second.repeats):
        return repeats_p_value(first, second, orderings)
    if first.known and second.known:
        return float(all(_bounds_meet(first.law, second.law, value) for value in values))
    if first.known or second.known:
        theory, sample = (first, second) if first.known else (second, first)
        return fit_p_value(KnownLaw(theory.mass, theory.missing), sample.counts, orderings)
    pooled = first.counts + second.counts
    # In the order of the pooled counts, ties must not be broken by which sample saw a value first.
    shuffle = np.random.default_rng(0).permutation(len(values))
    return fit_p_value(PooledRuns(pooled[shuffle]), first.counts[shuffle], [x[shuffle] for x in orderings])


def _bounds_meet(first: Distribution, second: Distribution, value: Any) -> bool:
    # An estimate that was never thinned is the same float law in every repeat.
    laws = [(law.repeats or [law])[0] for law in (first, second)]
    lows, highs = zip(*(law._event_bounds(law.get(value, law._zero)) for law in laws), strict=True)
    # Floats that were given without a bound on their error still have one.
    slack = 0 if all(isinstance(low, Rational) for low in lows) else _FLOAT_SLACK * max(lows) + _UNDERFLOW
    return max(lows) - min(highs) <= slack


def _total_variation(first: Side, second: Side, groups: np.ndarray) -> float:
    excess = np.bincount(groups, first.mass - second.mass)
    return float(max(0, excess.clip(min=0).sum() - second.missing, -excess.clip(max=0).sum() - first.missing))


def _kolmogorov(first: Side, second: Side, ordering: np.ndarray) -> float:
    excess = mass_below(first.mass - second.mass, ordering)
    return float(max(0, excess.max() - second.missing, -excess.min() - first.missing))
