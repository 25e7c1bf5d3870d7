"""The test for an estimate, whose error is known only from the spread of a few repeats.

The squared gap between the two CDFs, summed over some cuts, is held against the variances of both sides.
The errors at the cuts are strongly correlated, and the test assumes the worst: that they move as one, so
that the sum has only the degrees of freedom of the repeats. The two sides' errors are joined as in
Banerjee's solution of the Behrens–Fisher problem. This is valid as far as the repeats are normal.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from pcl_sim.comparison.fit import bonferroni
from pcl_sim.comparison.sides import ROUNDING, Side, mass_below

_CUT_LEVELS = np.linspace(0.05, 0.95, 19)
_P_VALUES = np.append(np.geomspace(1, 1e-12, 600), np.geomspace(1e-13, 1e-100, 88))


def repeats_p_value(first: Side, second: Side, orderings: Sequence[np.ndarray]) -> float:
    """Return the p-value of two laws being equal, where at least one is an estimate."""
    orderings = orderings or [np.arange(len(first.mass))]
    return bonferroni([_along(first, second, ordering) for ordering in orderings])


def _along(first: Side, second: Side, ordering: np.ndarray) -> float:
    mine, theirs = (mass_below(side.mass, ordering) for side in (first, second))
    pooled = (mine + theirs) / 2
    # The last value is no cut: both CDFs are 1 there. Where it is heavy, the one before it stands in.
    cuts = np.unique(np.searchsorted(pooled, _CUT_LEVELS * pooled[-1]).clip(max=len(pooled) - 2))
    gaps = np.maximum(mine - theirs - second.missing, theirs - mine - first.missing)[cuts]
    if len(pooled) < 2 or gaps.max() < ROUNDING:
        return 1.0
    allowed = sum(_allowance(side, ordering, cuts, pooled[cuts]) for side in (first, second))
    if np.isnan(allowed).any():
        return math.nan
    exceeded = np.searchsorted(allowed, np.sum(gaps.clip(min=0) ** 2))
    return float(_P_VALUES[max(0, exceeded - 1)])


def _allowance(side: Side, ordering: np.ndarray, cuts: np.ndarray, cdf: np.ndarray) -> np.ndarray:
    """The summed squared error that this side exceeds with each probability of `_P_VALUES`."""
    one_draw = np.sum(cdf * (1 - cdf))
    if side.known:
        return np.zeros(len(_P_VALUES))
    if side.law.runs:
        # Bernstein's term covers the cuts that only a few runs fall beyond.
        z = -special.ndtri(_P_VALUES / 2)
        return (z * np.sqrt(one_draw / side.law.runs) + z**2 / (3 * side.law.runs)) ** 2
    size = len(side.repeats)
    spread = mass_below(side.estimates, ordering)[:, cuts].var(axis=0, ddof=1).sum()
    # Coarse repeats can agree by chance, so their error is at least that of independent draws.
    least = one_draw * side.heaviest_draw
    return special.stdtrit(size - 1, _P_VALUES / 2) ** 2 * max(spread, least) / size
