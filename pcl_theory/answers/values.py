"""The values of a law: their order, and which of them a user means."""

import math
import reprlib
import warnings
from collections.abc import Container, Hashable
from decimal import Decimal
from typing import Any

import numpy as np

from pcl_theory.display.tables import UNDECIDED
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_fraction


def in_order(values: list[Any]) -> list[Any]:
    """Sort values that have an order, with None last; others stay as they came."""
    try:
        ordered = sorted(value for value in values if value is not None)
    except TypeError:
        return values
    return [*ordered, None] if None in values else ordered


def meant(asked: Any, values: Container[Any], classes: tuple[Hashable, ...] | None, *, numeric: bool) -> Any:
    """Return the value that a user asks for: 0.2 or "1/5" is the level 1/5, and "undecided" is None."""
    if asked is None or asked in values or asked in (classes or ()):
        return asked
    if isinstance(asked, str) and asked == UNDECIDED:
        return None
    if numeric and isinstance(asked, float | np.floating | str | Decimal):
        asked = _number_if_any(asked)
    if classes is not None and asked not in classes:
        known = reprlib.repr(list(classes))
        warnings.warn(
            f"{asked!r} is not a class of this model, so its probability is 0; the classes are {known}",
            stacklevel=4,
        )
    return asked


def as_limit(value: Any) -> Any:
    """Return the exact number that a value stands for, or an infinity."""
    return value if value in (math.inf, -math.inf) else as_fraction(value)


def at_most(value: Any, limit: Any) -> bool:
    """Return whether value ≤ limit, with a float read as the limit was: in binary, 0.1 is above 1/10."""
    is_float = isinstance(value, float | np.floating) and math.isfinite(value)
    return bool((as_fraction(value) if is_float else value) <= limit)


def _number_if_any(value: Any) -> Any:
    try:
        return as_fraction(value)
    except InputValueError:
        return value
