"""What a variant or an event reads and our copy of it does not hold: globals, closures and attributes."""

import dis
import functools
import hashlib
import inspect
import numbers
from collections.abc import Callable, Iterator, Mapping
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.runtime.user_code import closure, instructions, is_library

_Named = tuple[str, Any]
_GROWING = ("append", "extend", "update", "add")


class SharedSettings:
    """The numbers and words among them, as they are when a result is made that will do its work later."""

    def __init__(self, reader: Model | Callable[..., Any]) -> None:
        self._reader, self._values = reader, _read(reader)

    def require_unchanged(self) -> None:
        """Refuse to go on with the result if they have changed."""
        who, remedy = "the event that is given", "give the event its own copy"
        if isinstance(self._reader, Model):
            self._reader.local_rules.forget()
            who, remedy = repr(self._reader.dynamics), "make it an attribute of the instance"
        for name, values in _read(self._reader).items():
            if self._values.get(name, values) != values:
                raise InputValueError(
                    f"{who} reads {name}, which has changed since this result was made; "
                    f"ask your questions before it changes, or {remedy}"
                )


def _members_of_variant(model: Model) -> list[_Named]:
    if not model.local_rules.replaced:
        return []
    variant = model.dynamics
    found = [item for kind in type(variant).__mro__ for item in vars(kind).items() if item[0][:2] != "__"]
    return found + [(name, value) for name, value in vars(variant).items() if callable(value)]


def _read(reader: Model | Callable[..., Any]) -> dict[str, list]:
    """What the user's own code assigns to, such as a counter or a cache, is no setting."""
    found = _members_of_variant(reader) if isinstance(reader, Model) else [("event", reader)]
    settings, met = dict[str, list](), dict[int, Any]()
    named, assigned = {"__call__"}, set[str]()
    holders: list[_Named] = []
    taken = set[tuple[int, str]]()  # a mapping may make a new entry each time that it is asked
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
        members = {(id(holder[1]), each[0]): each for holder in read for each in _members(*holder, named)}
        found = [each for place, each in members.items() if place not in taken]
        taken.update(members)
    return {name: values for name, values in settings.items() if name.rpartition(".")[2] not in assigned}


def _unwrapped(value: Any) -> Any:
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    return value.fget if isinstance(value, property) else value


def _variables(function: FunctionType) -> list[_Named]:
    used = sorted(_names(function.__code__, "LOAD_GLOBAL") & function.__globals__.keys())
    cells = [(name.removeprefix("nonlocal "), value) for name, value in closure(function).items()]
    positional = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
    defaults |= function.__kwdefaults__ or {}
    return [*((name, function.__globals__[name]) for name in used), *cells, *defaults.items()]


def _members(name: str, holder: Any, named: set[Any]) -> Iterator[_Named]:
    """The attributes that the code names, and the entries: of a mapping, those that it names, if any."""
    if isinstance(holder, np.ndarray):
        yield f"{name}[:]", hashlib.sha256(holder.tobytes()).hexdigest()
    elif isinstance(holder, set):
        yield f"{name}[:]", frozenset(filter(_is_plain, holder))
    elif isinstance(holder, MethodType):
        yield from ((f"{name}()", holder.__func__), (name, holder.__self__))
    elif isinstance(holder, functools.partial):
        yield from ((f"{name}.{part}", getattr(holder, part)) for part in ("func", "args", "keywords"))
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
    steps = instructions(code)
    starts = {_start(step) for step in steps if step.opname == "STORE_SUBSCR" or step.argval in _GROWING}
    holders = {step.argval for step in steps if _start(step) in starts and step.opname.startswith("LOAD_")}
    return holders | _names(code, "STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")


def _start(step: dis.Instruction) -> tuple[Any, ...]:
    return step.positions[::2] if step.positions else ()  # the line and the column


@functools.lru_cache(2**10)
def _names(code: CodeType, *operations: str) -> set[Any]:
    return {step.argval for step in instructions(code) if step.opname in operations}


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_plain, value))
    return isinstance(value, numbers.Number | str) and value == value  # NaN would always seem changed
