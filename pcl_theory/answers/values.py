"""The values of a law: their order, and how they pass to and from a user's function."""

import contextlib
import math
import reprlib
from collections.abc import Callable, Iterator, Mapping, Set
from fractions import Fraction
from typing import Any

import numpy as np

from pcl_theory.answers.unpacking import object_array
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.numbers import as_fraction, exact_number, needs_reading
from pcl_theory.runtime.user_code import returns_nothing

_NEVER_CONVERTED = frozenset({int, bool, str})


def in_order(values: list[Any]) -> list[Any]:
    """Sort values that have an order, with None last; others stay as they came."""
    ordered = values
    if all(type(value) is Fraction for value in values):
        with contextlib.suppress(OverflowError):
            floats = [value.numerator / value.denominator for value in values]  # they compare far faster
            ordered = [values[place] for place in sorted(range(len(values)), key=floats.__getitem__)]
            if len(set(floats)) == len(floats):
                return ordered
    for key in (None, _none_last):
        with contextlib.suppress(TypeError):
            return sorted(ordered, key=key)
    return values


def _none_last(value: Any) -> tuple[bool, Any]:
    return value is None, tuple(map(_none_last, value)) if isinstance(value, tuple) else value


def for_functions(value: Any) -> Any:
    """Return a value as a user's function gets it: its fractions read floats by the model's rule."""
    if type(value) is Fraction:
        return exact_number(*value.as_integer_ratio())
    return _within_tuples(value, for_functions)


def read_floats(value: Any) -> Any:
    """Return a value with the exact number that each float in it stands for; itself if it has none."""
    if type(value) in (int, Fraction):
        return value
    return as_fraction(value) if needs_reading(value) else _within_tuples(value, read_floats)


def _within_tuples(value: Any, convert: Callable[[Any], Any]) -> Any:
    if not isinstance(value, tuple) or _NEVER_CONVERTED.issuperset(map(type, value)):
        return value
    parts = tuple(map(convert, value))
    if all(new is old for new, old in zip(parts, value, strict=True)):
        return value
    return getattr(value, "_make", tuple)(parts)  # a named tuple keeps its names


def as_limit(value: Any) -> Any:
    """Return the exact number that a value stands for, or an infinity."""
    if value in (math.inf, -math.inf):
        return float(value)
    if getattr(value, "is_real", False) and value.is_number and not needs_reading(value):
        value = value.evalf(60)  # an irrational of sympy's
    return value if isinstance(value, Fraction) else as_fraction(value)  # a claim's number stays its own


def is_truth_value(value: Any) -> bool:
    """Return whether a value is True or False: Python's, NumPy's or sympy's."""
    return isinstance(value, bool | np.bool_) or getattr(value, "is_Boolean", False) is True


def as_truth(returned: Any, what: str = "an event") -> bool:
    """Return what a user's function says, unless it is several things, which would always count as true."""
    if returned is True or returned is False:
        return returned
    several = is_array(returned) or isinstance(returned, tuple | Set | Mapping)
    if several or callable(returned):
        advice = "take one entry, or use any() or all()" if several else "call it"
        raise InputTypeError(f"{what} must return True or False, not {reprlib.repr(returned)}; {advice}")
    return bool(returned)


def require_returning(function: Any, what: str = "an event") -> None:
    """Refuse a function that has no `return`, which would always count as false."""
    if returns_nothing(function):
        raise InputTypeError(f"{what} must return True or False, but {function.__name__} returns nothing")


def is_array(asked: Any) -> bool:
    """Return whether several values are asked about. A tuple is one value."""
    return isinstance(asked, list | range | Iterator) or getattr(asked, "ndim", 0) > 0


def for_each(asked: Any, answer: Callable[[Any], Any]) -> Any:
    """Return the answer about a value, or an array with the answer about each of an array of values."""
    if not is_array(asked):
        return answer(asked[()] if isinstance(asked, np.ndarray) else asked)
    answers = [for_each(each, answer) for each in asked]
    if all(isinstance(each, int | float | np.ndarray) for each in answers):
        return np.array(answers)
    return object_array(answers)
