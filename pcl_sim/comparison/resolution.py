"""The largest distance between two true laws that the data allow. docs/comparison.md has the argument."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import special

from pcl_sim.comparison.sides import Side, mass_below


def resolution(first: Side, second: Side, orderings: Sequence[np.ndarray], alpha: float) -> float:
    """Return a bound on the Kolmogorov distance in every ordering, which fails with probability `alpha`.

    Without orderings it is a bound on the total variation, and so on that distance in any order.
    """
    sides = first, second
    rate = alpha / max(1, len(orderings)) / max(1, sum(not side.known for side in sides))
    bounds = []
    for ordering in orderings:
        cdf = partial(_cdf, ordering=ordering)
        excess = cdf(first.mass - second.mass)
        gaps = np.maximum(excess + first.missing, second.missing - excess)
        bounds.append(np.max(gaps + sum(_reach(side, cdf, rate) for side in sides)))
    if not orderings:
        excess = first.mass - second.mass
        gap = max(excess.clip(min=0).sum() + first.missing, second.missing - excess.clip(max=0).sum())
        # An event has the error of its complement, so at most half of all the values' errors.
        reaches = (_reach(side, np.asarray, rate) for side in sides)
        bounds.append(gap + sum(np.sum(reach) / 2 if np.ndim(reach) else reach for reach in reaches))
    rounding = sum(side.law.rounding / (1 - side.law.rounding) for side in sides)
    return float(np.minimum(1, np.max(bounds) + rounding + (len(first.mass) + 4) * 2.0**-51))


def _cdf(mass: np.ndarray, ordering: np.ndarray) -> np.ndarray:
    """The CDF before the first value too, as what is missing may lie there."""
    return np.insert(mass_below(mass, ordering), 0, 0, axis=-1)


def _reach(side: Side, events: Callable[[np.ndarray], np.ndarray], rate: float) -> np.ndarray | float:
    """How far the true probability of each event may be from this side's, but for a chance of `rate`."""
    if side.known:
        return 0.0
    if side.law.runs:  # Dvoretzky, Kiefer and Wolfowitz, with Massart's constant
        return math.sqrt(math.log(2 / rate) / (2 * side.law.runs))
    size, share = len(side.repeats), events(side.mass).clip(0, 1)
    # Coarse repeats can agree by chance, so their error is at least that of independent draws.
    variance = np.maximum(events(side.estimates).var(axis=0, ddof=1), share * (1 - share) * side.grain)
    unseen = math.log(2 / rate) * side.grain / size  # so much may have escaped all those draws
    return -special.stdtrit(size - 1, rate / 2) * np.sqrt(variance / size) + unseen
