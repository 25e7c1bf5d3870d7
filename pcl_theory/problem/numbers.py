"""What the numbers that users type mean, exactly."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from pcl_theory.problem.errors import InputTypeError, InputValueError

Number = int | float | Fraction | Decimal | str | np.integer | np.floating
"""A number, or its text such as "3/5"."""

Probability: TypeAlias = Any
"""A `Fraction`, a float, or a polynomial where λ is a symbol."""

_LARGEST_DENOMINATOR = 10**6
_EXPONENT = re.compile(r"[eE][-+]?(\d[\d_]*)")


def as_fraction(value: Any, name: str = "value") -> Fraction:
    """Return the exact number that `value` stands for.

    A float means the simplest fraction with a denominator up to 10⁶ that rounds to it at its own
    precision, or else the decimal it prints as.

    >>> as_fraction(0.07), as_fraction(1 / 6), as_fraction("3/5")
    (Fraction(7, 100), Fraction(1, 6), Fraction(3, 5))
    """
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, float | np.floating):
        if not math.isfinite(value):
            raise InputValueError(f"{name} must be a finite number, not {value}")
        return _float_as_fraction(value)
    if isinstance(value, str | Decimal):
        exponent = _EXPONENT.search(str(value))
        if exponent and float(exponent[1].replace("_", "")) > 999:
            raise InputValueError(f"{name} must have an exponent between -999 and 999, not {value}")
        try:
            return Fraction(str(value))
        except (ValueError, ZeroDivisionError):
            raise InputValueError(
                f"{name} must be a finite number such as 0.6 or 3/5, not {value!r}"
            ) from None
    raise InputTypeError(f"{name} must be a number or a string such as '3/5', not {value!r}")


def as_count(value: Any, name: str, minimum: int = 0) -> int:
    """Return `value` as an int of at least `minimum`, or say why it is not one."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputTypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < minimum:
        raise InputValueError(f"{name} must be at least {minimum}, not {value}")
    return int(value)


def _float_as_fraction(value: Any) -> Fraction:
    printed = Fraction(str(value))
    if printed.denominator == 1:
        return printed
    exact, below, above = (
        Fraction(*x.as_integer_ratio())
        for x in (value, np.nextafter(value, -math.inf), np.nextafter(value, math.inf))
    )
    simplest = simplest_between((exact + below) / 2, (exact + above) / 2)
    return simplest if simplest.denominator <= _LARGEST_DENOMINATOR else printed


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """Return the fraction with the smallest denominator strictly between the two, by continued fractions."""
    whole = math.floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if low == whole:
        return whole + Fraction(1, math.floor(1 / (high - whole)) + 1)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))
