"""The arithmetic of rounding bounds and of standard errors, for `Distribution`."""

import numpy as np

UNDERFLOW = 1e-280
"""More than all that a float solution can lose below the smallest float."""


def rounding_after(rounding: float, operations: int) -> float:
    """Return a bound on the relative error once `operations` more roundings have happened.

    A `rounding` of 0 stands for exact arithmetic, and stays 0.
    """
    return rounding + (1 + rounding) * operations * 2.0**-52 if rounding else 0.0


def quotient_rounding(rounding: float, terms: int) -> float:
    """Return a bound on the relative error of one probability divided by a sum of `terms` of them."""
    of_sum = rounding_after(rounding, terms)
    return rounding_after((rounding + of_sum) / (1 - of_sum), 4)


def pseudo_values(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """Return the jackknife's stand-ins for independent estimates of Σ numerators / Σ denominators.

    There is a row for each of at least two repeats, and their spread gives the ratio's standard error.
    With equal denominators they are the single ratios.

    >>> pseudo_values(np.array([0.25, 0.75]), np.ones(2))
    array([0.25, 0.75])
    """
    ratio = numerators.sum(axis=0) / denominators.sum()
    without = (_sums_of_others(numerators).T / _sums_of_others(denominators)).T
    return ratio + (len(denominators) - 1) * (ratio - without)


def _sums_of_others(rows: np.ndarray) -> np.ndarray:
    # Subtracting from the total would cancel to 0 if one repeat had nearly all the weight.
    sums = np.zeros(rows.shape)
    sums[1:] += np.cumsum(rows[:-1], axis=0)
    sums[:-1] += np.cumsum(rows[:0:-1], axis=0)[::-1]
    return sums
