"""Two ways to cut a layer down to n states: with bounds, and without bias.

Each takes the masses, and returns the places of the survivors, their new masses, and the mass dropped.
"""

import functools
from collections.abc import Callable

import numpy as np

Thinned = tuple[np.ndarray, np.ndarray, float]
Thinning = Callable[[np.ndarray, int], Thinned]


def keep_heaviest(masses: np.ndarray, n: int) -> Thinned:
    """Keep the n heaviest states as they are."""
    lightest = np.partition(masses, -n)[-n]
    kept = masses > lightest
    kept[np.flatnonzero(masses == lightest)[: n - kept.sum()]] = True
    return np.flatnonzero(kept), masses[kept], float(masses.sum(where=~kept))


def resample(masses: np.ndarray, n: int, random: np.random.Generator) -> Thinned:
    """Keep at most n states so that every state's expected mass is unchanged.

    As in Fearnhead and Clifford's optimal resampling, the threshold c solves Σ min(1, mass / c) = n;
    heavier states stay as they are, and the others share draws of mass c. States lie in the order of their
    parents and each stratum of mass c gets one draw, so most parents leave one child. The strata draw
    independently: one offset for all would make parents of equal mass all take the same move.
    """
    light, draws = masses.copy(), n
    while (heavy := light > light.sum() / draws).any() and heavy.sum() < draws:
        light[heavy] = 0
        draws -= int(heavy.sum())
    cumulative = np.cumsum(light)
    threshold = cumulative[-1] / draws
    points = (np.arange(draws) + random.random(draws)) * threshold
    drawn = np.searchsorted(cumulative[:-1], points, side="right")
    thinned = masses - light + threshold * np.bincount(drawn, minlength=len(masses))
    kept = np.flatnonzero(thinned)
    return kept, thinned[kept], 0.0


def resampler(seed: list[int]) -> Thinning:
    """Return `resample` with random numbers of its own."""
    return functools.partial(resample, random=np.random.default_rng(seed))
