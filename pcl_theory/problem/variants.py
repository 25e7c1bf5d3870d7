"""What a `Model` knows of a user's own dynamics. The equations are in `pcl_theory.chain.dynamics`."""

import copy
import dataclasses
import difflib
import functools
import inspect
import pickle
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from pcl_theory.problem.errors import InputValueError


class Variant:
    """A named variant of the model. Two are equal if they have the same class and equal attributes.

    What a ``functools.cached_property`` has stored does not count.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A dataclass keeps an __eq__ that its class has; the one that it would write fails on arrays.
        cls.__eq__ = cls.__eq__  # type: ignore[method-assign]
        # A dataclass would take an inherited method for the default of a setting of that name.
        for name in inspect.get_annotations(cls).keys() - vars(cls).keys():
            if inspect.isfunction(getattr(cls, name, None)):
                setattr(cls, name, dataclasses.field())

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


class SavedVariant(Variant):
    """All that a file keeps of a variant: its repr, and which methods it replaces.

    It equals any variant of that name.
    """

    def __init__(self, name: str, replaced: Iterable[str] = ()) -> None:
        self.name, self.replaced = name, frozenset(replaced)

    def refusal(self) -> InputValueError:
        """Return the error for whatever needs the methods themselves."""
        return InputValueError(
            f"this needs the code of the dynamics {self.name}, which a file does not hold; give it "
            "again with model.replace(dynamics=...)"
        )

    def __eq__(self, other: object) -> bool:
        return repr(other) == self.name if isinstance(other, Variant) else NotImplemented

    def __repr__(self) -> str:
        return self.name


def replaced_methods(variant: Variant | None) -> frozenset[str]:
    """Return the names of our methods that a variant replaces. A setting may have such a name too."""
    if variant is None or isinstance(variant, SavedVariant):
        return variant.replaced if variant else frozenset()
    return frozenset(
        name
        for name, ours in _our_methods(variant).items()
        if callable(theirs := getattr(variant, name)) and getattr(theirs, "__func__", None) is not ours
    )


def own_copy(variant: Variant) -> Variant:
    """Return a copy that later changes to the variant do not reach. Refuse a method that nothing calls."""
    name, ours = type(variant).__name__, _our_methods(variant)
    for method in dir(type(variant)):
        member = inspect.getattr_static(type(variant), method)
        is_method = isinstance(member, classmethod) or (callable(member) and hasattr(type(member), "__get__"))
        if is_method and not (method.startswith("_") or method in ours or method in _attributes(variant)):
            close = difflib.get_close_matches(method, ours, n=1, cutoff=0.8)
            advice = f"did you mean {close[0]}?" if close else f"those are {', '.join(ours)}."
            raise InputValueError(
                f"{name}.{method} replaces none of the methods of Dynamics; {advice} Start the name of a "
                "helper with an underscore"
            )
    for method in () if replaced_methods(variant) else ours:
        if not callable(getattr(variant, method)):
            raise InputValueError(f"{name}.{method} must be a method, not {getattr(variant, method)!r}")
    settings = {}
    for value in _attributes(variant).values():
        settings[id(value)] = value
        with suppress(TypeError):  # a module, a lock or an open file is shared
            settings[id(value)] = copy.deepcopy(value)
    return copy.deepcopy(variant, settings)


def _our_methods(variant: Variant) -> dict[str, Any]:
    """The public methods of `Dynamics`, which is the direct subclass of `Variant`."""
    base = next(kind for kind in type(variant).__mro__ if Variant in kind.__bases__)
    members = vars(base).items()
    return {name: each for name, each in members if inspect.isfunction(each) and not name.startswith("_")}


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
    with suppress(ValueError):  # a list of arrays, a sparse matrix or a table compares entry by entry
        if first == second:
            return True
    # Copies of a graph, or of any object without an equality of its own, are the same setting.
    return (
        type(first) is type(second) and (state := _pickled(first)) is not None and state == _pickled(second)
    )


def _pickled(value: object) -> bytes | None:
    with suppress(pickle.PicklingError, AttributeError, TypeError):
        return pickle.dumps(value)
    return None
