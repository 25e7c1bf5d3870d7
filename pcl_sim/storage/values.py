"""Names and exact numbers as JSON that gives back the same values, with the same types.

A tuple is a list. What JSON lacks is an object with one key, which names the type.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from pcl_theory.problem.errors import InputTypeError, InputValueError


def encoded(value: Any) -> Any:
    """Return a vertex, a class or a number as JSON data.

    >>> encoded((1, "1", Fraction(3, 5)))
    [1, '1', {'fraction': [3, 5]}]
    """
    if isinstance(value, np.number | np.bool_ | np.str_ | np.bytes_):
        value = value.item()
    kind = type(value)
    if value is None or kind in (str, bool):
        return value
    if kind is int:  # Python refuses to read long decimal numbers, and other readers round them
        return value if abs(value) < 2**53 else {"int": hex(value)}
    if kind is float:
        return value if np.isfinite(value) else {"float": repr(value)}
    if isinstance(value, tuple):
        return [encoded(part) for part in value]
    if isinstance(value, Fraction):
        return {"fraction": encoded(value.as_integer_ratio())}
    if kind is frozenset:
        return {"frozenset": [encoded(part) for part in value]}
    if kind is bytes:
        return {"bytes": value.hex()}
    raise InputTypeError(
        f"{value!r}, a {kind.__name__}, cannot be saved without pickle; use strings, numbers or tuples of "
        "them for vertices (see networkx.relabel_nodes), classes and a variant's memory"
    )


def decoded(data: Any) -> Any:
    """Return the value that `encoded` wrote."""
    match data:
        case list():
            return tuple(map(decoded, data))
        case {"fraction": ratio}:
            return Fraction(*decoded(ratio))
        case {"int": digits}:
            return int(digits, 16)
        case {"float": name}:
            return float(name)
        case {"frozenset": parts}:
            return frozenset(decoded(parts))
        case {"bytes": digits}:
            return bytes.fromhex(digits)
        case dict():
            raise InputValueError(f"unknown type of value, {list(data)}")
    return data
