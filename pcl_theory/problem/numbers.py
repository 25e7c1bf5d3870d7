"""What the numbers that users type mean, exactly."""

import functools
import math
import numbers
import operator
import re
import sys
from collections.abc import Callable
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from pcl_theory.problem.errors import InputTypeError, InputValueError

Number = int | float | Fraction | Decimal | str | np.integer | np.floating
"""A number, or its text such as "3/5"."""

Probability: TypeAlias = Any
"""A `Fraction`, a float, or a polynomial where λ is a symbol."""

HASHED: ContextVar[list[Fraction] | None] = ContextVar("hashed", default=None)
"""While a user's function runs, the exact numbers that it has used as keys."""

_LARGEST_DENOMINATOR = 10**6
_TYPED_DIGITS = 12
_GRID_ROUNDING = Fraction(1, 10**14)
_EXPONENT = re.compile(r"[eE][-+]?(\d[\d_]*)")


def as_fraction(value: Any, name: str = "value") -> Fraction:
    """Return the exact number that `value` stands for.

    A float that is whole, or prints with at most 12 significant digits, means what it prints as. Any other
    means the simplest fraction with a denominator up to 10⁶ within a relative 10⁻¹⁴ of it, or else the
    decimal that it prints as. A float32 is read at its own precision.

    >>> as_fraction(0.07), as_fraction(1 / 6), as_fraction(0.1 + 0.2), as_fraction("3/5")
    (Fraction(7, 100), Fraction(1, 6), Fraction(3, 10), Fraction(3, 5))
    """
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if getattr(value, "is_Float", False):  # sympy's, which may have more digits than a float
        value = float(value) if _digits(value) <= 17 else str(value)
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


def as_positive(value: Any, name: str, advice: str = "") -> Fraction:
    """Return the exact number that `value` stands for, which must be above 0."""
    if (exact := as_fraction(value, name)) <= 0:
        raise InputValueError(f"{name} must be greater than 0, not {value}{advice and '; '}{advice}")
    return exact


def as_count(value: Any, name: str, minimum: int = 0) -> int:
    """Return `value` as an int of at least `minimum`, or say why it is not one."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputTypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < minimum:
        raise InputValueError(f"{name} must be at least {minimum}, not {value}")
    return int(value)


@functools.lru_cache(maxsize=2**10, typed=True)
def _float_as_fraction(value: Any) -> Fraction:
    printed, limits = Fraction(str(value)), np.finfo(type(value))
    if printed.denominator == 1 or _digits(value) <= min(_TYPED_DIGITS, limits.precision - 1):
        return printed
    size = abs(Fraction(*value.as_integer_ratio()))
    slack = size * max(_GRID_ROUNDING, 2 * Fraction(float(limits.eps)))
    simplest = simplest_between(size - slack, size + slack)
    if simplest.denominator > _LARGEST_DENOMINATOR:
        return printed
    return simplest if value > 0 else -simplest


def _digits(number: Any) -> int:
    """The significant digits with which a number prints."""
    return len(Decimal(str(number)).as_tuple().digits)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """Return the fraction with the smallest denominator strictly between the two, by continued fractions."""
    whole = math.floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if low == whole:
        return whole + Fraction(1, math.floor(1 / (high - whole)) + 1)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


def needs_reading(value: Any) -> bool:
    """Return whether a value is a finite float, a `Decimal` or a number of sympy's, for `as_fraction`."""
    if isinstance(value, float | np.floating | Decimal):
        return math.isfinite(value)
    return getattr(value, "is_Float", False) is True or getattr(value, "is_Rational", False) is True


class ExactNumber(Fraction):
    """A level, an energy or an accuracy as a user's function gets it: a `Fraction` that reads floats.

    A float that meets it means what `as_fraction` says, and the result of arithmetic does the same.

    >>> level = ExactNumber(3, 5)
    >>> level <= 0.6, abs(level - 0.5) == 0.1, 1 - level, 32**level > 7.9
    (True, True, Fraction(2, 5), True)
    """

    __slots__ = ("_hash",)
    _hash: int
    __array_priority__ = -1  # above NumPy's scalars, which then leave the reading to us; below its arrays

    def __hash__(self) -> int:  # type: ignore[override]
        if (hashed := HASHED.get()) is not None:
            hashed.append(self)
        if not hasattr(self, "_hash"):  # a Fraction's takes microseconds, and states are hashed often
            self._hash = super().__hash__()
        return self._hash

    def __repr__(self) -> str:
        return f"Fraction({self.numerator}, {self.denominator})"

    if sys.version_info < (3, 12):  # from which on a `Fraction` takes a float's formats

        def __format__(self, specification: str) -> str:
            return format(float(self), specification) if specification else str(self)


@functools.lru_cache(maxsize=2**14)
def exact_number(numerator: int, denominator: int) -> ExactNumber:
    """Return a ratio. Equal ones are mostly one object, which tuples and dicts compare far faster."""
    common = math.gcd(numerator, denominator)
    return (
        exact_number(numerator // common, denominator // common)
        if common > 1
        else ExactNumber(numerator, denominator)
    )


def _reading_floats(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(number: Fraction, *operands: Any) -> Any:
        if operands and type(other := operands[0]) not in _RATIOS:
            if isinstance(other, np.integer | np.bool_):
                operands = (int(other),)
            elif needs_reading(other):
                operands = (as_fraction(other),)
        # Fraction's own __rpow__ would hand a subclass back to us.
        result = operation(Fraction(number) if operation is Fraction.__rpow__ else number, *operands)
        return exact_number(*result.as_integer_ratio()) if type(result) is Fraction else result

    return method


def _comparing(name: str) -> Callable[[Fraction, Any], Any]:
    compare, with_others = getattr(operator, name), _reading_floats(getattr(Fraction, f"__{name}__"))

    def method(number: Fraction, other: Any) -> Any:
        if type(other) not in _RATIOS:
            return with_others(number, other)
        # Several times as fast as a Fraction's comparison, which asks the abstract classes of numbers.
        (top, bottom), (other_top, other_bottom) = number.as_integer_ratio(), other.as_integer_ratio()
        return compare(top * other_bottom, other_top * bottom)

    return method


def _in_floats(function: np.ufunc) -> Callable[[Fraction], float]:
    return lambda number: float(function(float(number)))


_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "divmod", "pow")
_RATIOS = (int, ExactNumber, Fraction)
for _name in ("eq", "lt", "le", "gt", "ge"):
    setattr(ExactNumber, f"__{_name}__", _comparing(_name))
for _name in (*_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC), "neg", "pos", "abs", "round"):
    setattr(ExactNumber, f"__{_name}__", _reading_floats(getattr(Fraction, f"__{_name}__")))
# NumPy applies these to an object by calling its method of the same name.
for _name in ("sqrt", "cbrt", "exp", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "tanh"):
    setattr(ExactNumber, _name, _in_floats(getattr(np, _name)))
