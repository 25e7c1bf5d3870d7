"""Values as other programs want them: floats for pandas and spreadsheets, and plain data for JSON."""

import dataclasses
import math
import sys
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from pcl_theory.display.text import value_text


def nearest_float(number: Fraction | int, role: str = "") -> float:
    """Return the nearest float; for a "low" or "high" bound, the nearest that is still a bound."""
    if not -sys.float_info.max <= number <= sys.float_info.max:
        return math.inf if number > 0 else -math.inf
    nearest = float(number)
    if role == "low" and nearest > number:
        return math.nextafter(nearest, -math.inf)
    if role == "high" and nearest < number:
        return math.nextafter(nearest, math.inf)
    return nearest


def plain(item: Any) -> Any:
    """Return nested data for strict JSON. Fractions become strings such as "3/5", and NaN becomes None.

    >>> plain({1: [Fraction(3, 5), math.nan]})
    {'1': ['3/5', None]}
    """
    if hasattr(item, "to_dict"):
        return item.to_dict()
    if hasattr(item, "tolist"):
        item = item.tolist()
    if isinstance(item, Fraction) or hasattr(item, "as_expr"):
        return value_text(item)
    match item:
        case float() if not math.isfinite(item):
            return None
        case Mapping():
            return {str(key): plain(value) for key, value in item.items()}
        case tuple():  # it may be a vertex's name, and must stay hashable
            return tuple(map(plain, item))
        case list() | range():
            return list(map(plain, item))
    if dataclasses.is_dataclass(item):
        return {field.name: plain(getattr(item, field.name)) for field in dataclasses.fields(item)}
    return item
