"""Rank tests on a table of errors, methods × data sets, with gaps (section IV-C)."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats


class RankTest(NamedTuple):
    """A statistic, and its p-value if all methods are equally good."""

    statistic: float
    p_value: float


def average_ranks(errors: pd.DataFrame) -> pd.Series:
    """Return each method's mean rank over the data sets that it has; 1 is best, and ties share a rank."""
    return errors.rank().mean(axis=1)


def skillings_mack(errors: pd.DataFrame) -> RankTest:
    """Return the Skillings–Mack statistic, which is Friedman's if nothing is missing, with its χ² p-value.

    >>> round(skillings_mack(pd.DataFrame([[1, 1, 1], [2, 2, 2]])).statistic, 6)
    3.0
    """
    ranked = errors.count()
    sums = ((errors.rank() - (ranked + 1) / 2) * np.sqrt(12 / (ranked + 1))).sum(axis=1).to_numpy()
    present = errors.notna().to_numpy(dtype=float)
    together = present @ present.T
    covariance = np.diag(together.sum(axis=1)) - together
    statistic = float(sums @ np.linalg.pinv(covariance, rtol=1e-9, hermitian=True) @ sums)
    return RankTest(statistic, float(stats.chi2.sf(statistic, len(errors) - 1)))


def iman_davenport(ranks: pd.Series, n_sets: int) -> float:
    """Return F_F, the statistic that the paper prints, from average ranks. It assumes no gaps."""
    k = len(ranks)
    friedman = 12 * n_sets / (k * (k + 1)) * ((ranks**2).sum() - k * (k + 1) ** 2 / 4)
    return float((n_sets - 1) * friedman / (n_sets * (k - 1) - friedman))


def critical_difference(n_methods: int, n_sets: int, significance: float) -> float:
    """Return the Bonferroni–Dunn distance beyond which an average rank differs from the control's.

    >>> round(critical_difference(17, 7, significance=0.10), 2)
    7.38
    """
    quantile = stats.norm.isf(significance / (2 * (n_methods - 1)))
    return float(quantile * math.sqrt(n_methods * (n_methods + 1) / (6 * n_sets)))
