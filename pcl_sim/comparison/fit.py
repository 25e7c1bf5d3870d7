"""A goodness-of-fit test that is valid for any number of runs, however rare the values.

No step leans on a large-sample limit. Three families of exact tests are joined by Bonferroni's
inequality: one test per value, one per cut of each ordering of the values, and one of all values at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from pcl_sim.comparison.sides import mass_below

_LEAST_EXPECTED = 10
_LARGEST_POOL = 10**7  # beyond it scipy's hypergeometric tails take seconds each, and then hours
_CUT_LEVELS = special.expit(np.linspace(-6, 6, 25))


@dataclass(frozen=True)
class KnownLaw:
    """The runs are drawn from `mass`; the probability `missing` may belong to any value."""

    mass: np.ndarray
    missing: float = 0.0

    def tails(
        self, hits: np.ndarray, runs: np.ndarray, part: np.ndarray, whole: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """P(at most `hits`) and P(at least `hits`) of `runs` in `part` of `whole`, at their largest."""
        least = np.minimum(1, part / (whole + self.missing))
        most = np.minimum(1, (part + self.missing) / (whole + self.missing))
        # Not special.bdtr, which is inexact for many runs and NaN from 2³¹ on.
        at_most = special.betainc(runs - hits, hits + 1, 1 - least)
        at_least = special.betainc(hits, runs - hits + 1, most)
        return np.where(hits < runs, at_most, 1), np.where(hits > 0, at_least, 1)


@dataclass(frozen=True)
class PooledRuns:
    """The runs are a random subset of two samples, whose counts add up to `mass`."""

    mass: np.ndarray

    def tails(
        self, hits: np.ndarray, runs: np.ndarray, part: np.ndarray, whole: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """As in `KnownLaw`, drawing without replacement."""
        from scipy.stats import hypergeom  # slow to import, and only two samples need it

        if self.mass.sum() <= _LARGEST_POOL:
            return hypergeom.cdf(hits, whole, part, runs), hypergeom.sf(hits - 1, whole, part, runs)
        # The count is a sum of independent coins (Vatutin and Mikhailov), so Bennett's inequality bounds it.
        share = part / whole
        variance = (runs * share * (1 - share) * (whole - runs) / np.maximum(whole - 1, 1)).clip(min=1e-100)
        excess = hits - runs * share
        gap = (abs(excess) - 1e-15 * runs).clip(min=0)  # less what rounding may have added
        tail = np.exp(gap - (variance + gap) * np.log1p(gap / variance))
        return np.where(excess < 0, tail, 1), np.where(excess > 0, tail, 1)


Null = KnownLaw | PooledRuns


def fit_p_value(null: Null, counts: np.ndarray, orderings: Sequence[np.ndarray]) -> float:
    """Return a p-value: under `null` it is at most x with probability at most x.

    `null.mass`, `counts` and each ordering have one entry per value. Values without mass may be listed
    only because they were seen, so they never count as tests of their own.
    """
    if not null.mass.any():
        return 1.0
    listed = null.mass > 0
    mass = np.append(null.mass[listed], 0)
    seen = np.append(counts[listed], counts[~listed].sum())
    families = [_least_of(null, seen, counts.sum(), mass), _all_at_once(null, seen, mass)]
    if orderings:
        hits, parts = np.concatenate([_cuts(null.mass, counts, order) for order in orderings], axis=1)
        families.append(_least_of(null, hits.astype(np.int64), counts.sum(), parts))
    if np.isnan(families).any():
        raise FloatingPointError("a test gave NaN for its p-value, so there is no verdict")
    return bonferroni(families)


def bonferroni(p_values: Sequence[float] | np.ndarray) -> float:
    """Return the p-value of the claim that all of several hypotheses hold, however they depend. NaN stays."""
    return float(np.min(len(p_values) * np.asarray(p_values, dtype=float), initial=1.0))


def _two_sided(null: Null, *event: np.ndarray) -> np.ndarray:
    return np.minimum(1, 2 * np.minimum(*null.tails(*event)))


def _least_of(null: Null, hits: np.ndarray, runs: np.ndarray, parts: np.ndarray) -> float:
    whole = null.mass.sum()
    return bonferroni(_two_sided(null, hits, runs, np.minimum(parts, whole), whole))


def _cuts(mass: np.ndarray, counts: np.ndarray, ordering: np.ndarray) -> np.ndarray:
    """The counts and the mass at or below some quantiles of `mass`: a Kolmogorov test with sharp tails."""
    below = mass_below(np.array([counts, mass]), ordering)
    cuts = np.unique(np.searchsorted(below[1], _CUT_LEVELS * below[1, -1]))
    return below[:, cuts[below[1, cuts] < below[1, -1]]]


def _all_at_once(null: Null, counts: np.ndarray, mass: np.ndarray) -> float:
    """Pearson's χ² test, rebuilt from exact parts.

    Given the cells before it, a cell's count is binomial. Its exact p-value is turned into a χ² variable
    with one degree of freedom, or a smaller one, so the sum is at most χ²-distributed.
    """
    order = np.argsort(mass, kind="stable")
    mass, counts = mass[order], counts[order]
    expected = np.cumsum(mass) * (counts.sum() / mass.sum())
    starts = np.unique(expected // _LEAST_EXPECTED, return_index=True)[1]
    parts, hits = np.add.reduceat(mass, starts), np.add.reduceat(counts, starts)
    if len(parts) < 2:
        return 1.0
    wholes, runs = (np.cumsum(cells[::-1])[::-1] for cells in (parts, hits))
    p_values = _two_sided(null, hits[:-1], runs[:-1], parts[:-1], wholes[:-1])
    return float(special.chdtrc(len(p_values), np.sum(special.ndtri(p_values / 2) ** 2)))
