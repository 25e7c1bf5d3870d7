"""The arithmetic of rounding bounds and of standard errors, for `Distribution`."""

import math
from collections.abc import Sequence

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


def pseudo_values(numerators: Sequence[float], denominators: Sequence[float]) -> list[float]:
    """Return the jackknife's stand-ins for independent estimates of Σ numerators / Σ denominators.

    Their spread gives the ratio's standard error. With equal denominators they are the single ratios.

    >>> pseudo_values([0.25, 0.75], [1, 1])
    [0.25, 0.75]
    """
    count = len(numerators)
    ratio = math.fsum(numerators) / math.fsum(denominators)
    if count == 1:
        return [ratio]
    without = [_sum_without(numerators, i) / _sum_without(denominators, i) for i in range(count)]
    return [ratio + (count - 1) * (ratio - other) for other in without]


def _sum_without(terms: Sequence[float], skipped: int) -> float:
    # Subtracting from the total would cancel to 0 if one repeat had nearly all the weight.
    return math.fsum([*terms[:skipped], *terms[skipped + 1 :]])
