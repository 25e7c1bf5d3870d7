"""A grid of parameters, as the changes that each of its points makes to a model."""

import dataclasses
import itertools
import math
import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count, as_fraction
from pcl_theory.problem.rules import CHOICES, Rules

Grid: TypeAlias = Mapping[str, Iterable[Any]]
"""The values of each parameter that varies."""

_AXES = ("lam", "delta", "t", "rules", *CHOICES, "labels", "dynamics")
_MOST_POINTS = 10**6
_LARGEST_VALUE = 10**300  # the table has floats, and a plot needs room around them


class GridPoint(NamedTuple):
    """What a point is called in the table's first columns, and what it changes."""

    columns: dict[str, Any]
    changes: dict[str, Any]

    def applied(self, model: Model) -> Model:
        """Return the model at this point."""
        changes = {name: value for name, value in self.changes.items() if name != "t"}
        rules = {rule: changes.pop(rule) for rule in CHOICES if rule in changes}
        return model.replace(**changes, rules=dataclasses.replace(model.rules, **rules))


def grid_points(grid: Grid) -> list[GridPoint]:
    """Return every combination of the axes' values; the last axis changes fastest.

    >>> [point.columns for point in grid_points({"lam": [0, "1/2"], "ties": ["first"]})]
    [{'lam': 0.0, 'ties': 'first'}, {'lam': 0.5, 'ties': 'first'}]
    """
    if not isinstance(grid, Mapping):
        raise InputTypeError(
            f"grid must map parameters to their values, such as {{'lam': [0, 0.5]}}, not {reprlib.repr(grid)}"
        )
    if "rules" in grid and (both := [rule for rule in CHOICES if rule in grid]):
        raise InputValueError(
            f"the grid has both 'rules' and {both[0]!r}; give whole rule sets or single rules"
        )
    entries = {name: _entries(name, values) for name, values in grid.items()}
    if (size := math.prod(map(len, entries.values()))) > _MOST_POINTS:
        raise InputValueError(f"a grid may have {_MOST_POINTS:,} points, not {size:,}; use fewer values")
    axes = [[_point(name, *entry) for entry in entries[name]] for name in grid]
    return [
        GridPoint(_merged(part.columns for part in parts), _merged(part.changes for part in parts))
        for parts in itertools.product(*axes)
    ]


def check_axis(name: str) -> None:
    """Refuse a parameter that a sweep cannot vary."""
    if name not in _AXES:
        raise InputValueError(f"a sweep cannot vary {name!r}; it can vary {', '.join(_AXES)}")


def _entries(name: str, values: Any) -> list[tuple[Any, Any]]:
    """The values of an axis, each with its name or number."""
    check_axis(name)
    several = isinstance(values, Iterable) and not isinstance(values, str)
    named = name in ("labels", "dynamics") and isinstance(values, Mapping)
    if named and name == "labels":  # one label set is a mapping too
        several = all(isinstance(each, Mapping) for each in values.values())
    if not several:
        raise InputTypeError(
            f"the grid needs a list of values for {name!r}, such as [{reprlib.repr(values)}]"
        )
    entries = list(itertools.islice(values.items() if named else enumerate(values), _MOST_POINTS + 1))
    if len(entries) > _MOST_POINTS:
        raise InputValueError(f"a grid may have {_MOST_POINTS:,} points, and {name!r} alone has more values")
    if not entries:
        raise InputValueError(f"the grid has no values for {name!r}")
    if name == "dynamics" and not named:
        variants = [value for _, value in entries]
        entries = list(zip(_distinct_names(variants), variants, strict=True))
    return entries


def _distinct_names(variants: list[Any]) -> list[str]:
    """A repr need not show all that a variant is, so those that share one are numbered by their places."""
    names = ["paper" if variant is None else repr(variant) for variant in variants]
    while shared := {name for name, count in Counter(names).items() if count > 1}:
        names = [f"{name} #{place}" if name in shared else name for place, name in enumerate(names, 1)]
    return names


def _point(name: str, key: Any, value: Any) -> GridPoint:
    if name == "rules":
        if not isinstance(value, Rules):
            raise InputTypeError(f"the values of 'rules' must be Rules, as Rules.all() gives, not {value!r}")
        return GridPoint(dataclasses.asdict(value), dataclasses.asdict(value))
    if name in ("lam", "delta"):
        number = as_fraction(value, name)
        if abs(number) > _LARGEST_VALUE:
            raise InputValueError(f"{name} is too large for the table; the limit is 1e300")
        return GridPoint({name: float(number)}, {name: value})
    if name == "t":
        value = as_count(value, "t")
    return GridPoint({name: key if name in ("labels", "dynamics") else value}, {name: value})


def _merged(parts: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return {name: value for part in parts for name, value in part.items()}
