"""What a variant reads and a model's copy of it does not hold: globals, closures and class attributes."""

import dis
import functools
import inspect
import numbers
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.runtime.user_code import closure, instructions, is_library

_Named = tuple[str, Any]
_GROWING = ("append", "extend", "update")


class SharedSettings:
    """The numbers and words among them, as they are when a result is made that will do its work later."""

    def __init__(self, model: Model) -> None:
        self._model, self._values = model, _read(model)

    def require_unchanged(self) -> None:
        """Refuse to go on with the result if they have changed."""
        self._model.local_rules.forget()
        for name, values in _read(self._model).items():
            if self._values.get(name, values) != values:
                raise InputValueError(
                    f"{self._model.dynamics!r} reads {name}, which has changed since this result was made; "
                    f"ask your questions before it changes, or make it an attribute of the instance"
                )


def _read(model: Model) -> dict[str, list]:
    """What the variant's own code assigns to, such as a counter or a cache, is no setting."""
    if not model.local_rules.replaced:
        return {}
    variant, settings, met = model.dynamics, dict[str, list](), dict[int, Any]()
    named, assigned = set[Any](), set[str]()
    found = [item for kind in type(variant).__mro__ for item in vars(kind).items() if item[0][:2] != "__"]
    found += [(name, value) for name, value in vars(variant).items() if callable(value)]
    holders: list[_Named] = []
    while found:
        for name, value in found:
            value = _unwrapped(value)
            if _is_plain(value):
                settings.setdefault(name, []).append(value)
            elif id(value) not in met:
                met[id(value)] = value
                if not isinstance(value, FunctionType):
                    holders.append((name, value))
                elif not value.__globals__.get("__name__", "").startswith("pcl_theory."):
                    named |= _names(value.__code__, "LOAD_ATTR", "LOAD_METHOD", "LOAD_CONST")
                    assigned |= _assigned(value.__code__)
                    found += _variables(value)
        # Only now is it known which of their members the code names.
        read = (holder for holder in holders if holder[0].rpartition(".")[2] not in assigned)
        members = (member for holder in read for member in _members(*holder, named))
        found = [each for each in members if each[0] not in settings and id(_unwrapped(each[1])) not in met]
    return {name: values for name, values in settings.items() if name.rpartition(".")[2] not in assigned}


def _unwrapped(value: Any) -> Any:
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    return value.fget if isinstance(value, property) else value


def _variables(function: FunctionType) -> list[_Named]:
    used = sorted(_names(function.__code__, "LOAD_GLOBAL") & function.__globals__.keys())
    cells = [(name.removeprefix("nonlocal "), value) for name, value in closure(function).items()]
    return [*((name, function.__globals__[name]) for name in used), *cells]


def _members(name: str, holder: Any, named: set[Any]) -> Iterator[_Named]:
    """The attributes that the code names, and the entries: of a mapping, those that it names, if any."""
    if isinstance(holder, np.ndarray):
        yield f"{name}[:]", hash(holder.tobytes())
    elif isinstance(holder, list | tuple):
        entries = tuple(holder)
        parts: Mapping = {":": entries} if _is_plain(entries) else dict(enumerate(entries))
        yield from ((f"{name}[{place}]", value) for place, value in parts.items())
    elif isinstance(holder, Mapping):
        keys = [key for key in holder if isinstance(key, str) and key in named] or list(holder)
        yield from ((f"{name}[{key!r}]", holder[key]) for key in keys)
    elif not (isinstance(holder, ModuleType) and is_library(holder.__name__)):
        for key in filter(lambda key: isinstance(key, str), named):
            value = inspect.getattr_static(holder, key, None)
            if inspect.ismemberdescriptor(value):  # a slot
                value = getattr(holder, key, None)
            if not (isinstance(own := _unwrapped(value), FunctionType) and is_library(own.__module__)):
                yield f"{name}.{key}", value


@functools.lru_cache(2**10)
def _assigned(code: CodeType) -> set[str]:
    """The names that some code assigns to, and those whose entries it changes."""
    steps = list(instructions(code))
    starts = {_start(step) for step in steps if step.opname == "STORE_SUBSCR" or step.argval in _GROWING}
    holders = {step.argval for step in steps if _start(step) in starts and step.opname.startswith("LOAD_")}
    return holders | _names(code, "STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")


def _start(step: dis.Instruction) -> tuple[Any, ...]:
    return step.positions[::2] if step.positions else ()  # the line and the column


@functools.lru_cache(2**10)
def _names(code: CodeType, *operations: str) -> set[Any]:
    return {step.argval for step in instructions(code) if step.opname in operations}


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    return isinstance(value, numbers.Number | str) and value == value  # NaN would always seem changed
