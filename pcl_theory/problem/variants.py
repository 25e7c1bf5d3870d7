"""What a `Model` knows of a user's own dynamics. The equations are in `pcl_theory.chain.dynamics`."""

import functools
import inspect
import pickle
from typing import Any

import numpy as np


class Variant:
    """A named variant of the model. Two are equal if they have the same class and equal attributes.

    What a ``functools.cached_property`` has stored does not count.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A dataclass keeps an __eq__ that its class has; the one that it would write fails on arrays.
        cls.__eq__ = cls.__eq__  # type: ignore[method-assign]

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        mine, theirs = _attributes(self), _attributes(other)
        return mine.keys() == theirs.keys() and all(_same(mine[name], theirs[name]) for name in mine)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        arguments = inspect.signature(type(self)).parameters
        shown = [
            f"{name.lstrip('_')}={value!r}"
            for name, value in _attributes(self).items()
            if not name.startswith("_") or name.lstrip("_") in arguments
        ]
        return f"{type(self).__name__}({', '.join(shown)})"

    def _class_name(self) -> str:
        """What messages call the class."""
        return type(self).__name__


class SavedVariant(Variant):
    """All that a file keeps of a variant: its name, which is its repr. It equals any variant of that name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __eq__(self, other: object) -> bool:
        return repr(other) == self.name if isinstance(other, Variant) else NotImplemented

    def __repr__(self) -> str:
        return self.name


def _attributes(variant: object) -> dict[str, object]:
    state: Any = object.__getstate__(variant)
    in_dictionary, in_slots = state if isinstance(state, tuple) else (state, {})
    return {
        name: value
        for name, value in {**(in_dictionary or {}), **in_slots}.items()
        if not isinstance(getattr(type(variant), name, None), functools.cached_property)
    }


def _same(first: object, second: object) -> bool:
    if first is second:
        return True
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)  # type: ignore[arg-type]
    try:
        return bool(first == second)
    except ValueError:  # a list of arrays, a sparse matrix or a table compares entry by entry
        return pickle.dumps(first) == pickle.dumps(second)
