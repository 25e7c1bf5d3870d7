"""A digest of a value that is the same in every session, and changes with anything that could matter.

Pickle would not do: it records a function by its name alone, so an edited claim would pass for the old one.
Here the user's functions and classes count with their code, and with every value that the code names.
An installed library counts with its version and the file that defines the name. Code that takes values from
outside the program, as from a file, is refused.
"""

import functools
import hashlib
import inspect
import re
import sys
from collections.abc import Iterator
from copyreg import dispatch_table
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NoReturn

import numpy as np

from pcl_theory.problem.errors import InputTypeError
from pcl_theory.runtime.user_code import (
    CACHED_FUNCTION,
    OUR_PACKAGES,
    closure,
    instructions,
    is_library,
    named_values,
    names_in,
)

_PLAIN = {type(None), type(...), bool, int, float, complex, str, bytes}
# What Python adds to a class, sometimes only once it is used.
_CLASS_BOOKKEEPING = re.compile(
    "__(annotations|dataclass_fields|dict|firstlineno|slotnames|weakref)__|_abc_impl"
)
# Built-in and library names that reach values which are not in the code.
_OUTSIDE = re.compile(
    r"open|input|eval|exec|globals|__import__|import_module|modules|argv|environ|getenv|"
    r"load|loadtxt|loadmat|genfromtxt|fromfile|read(_\w+|lines?)?"
)
_FILE_METHODS = {"open", "read", "readline", "readlines", "read_text", "read_bytes"}
_WRITING = re.compile("'[wax][bt]?'")
_HEAP_TYPE = 1 << 9  # the flag of a class that was made at run time


def fingerprint(value: object) -> str:
    """Return the digest, in hexadecimal.

    >>> fingerprint(lambda x: x < 3) == fingerprint(lambda x: x < 4)
    False
    """
    try:
        return _digest(value, {})
    except RecursionError:
        _refuse("a value that is nested so deeply", "create it inside the function")


def _digest(value: Any, met: dict[int, tuple[str, object]]) -> str:
    """`met` has the digest of each object so far, with the object itself so that its id stays its own."""
    if id(value) in met:
        return met[id(value)][0]
    kind = type(value)
    if kind in _PLAIN or (kind in (tuple, list) and _PLAIN.issuperset(map(type, value))):
        return hashlib.sha256(ascii(value).encode()).hexdigest()
    if kind is np.ndarray and not value.dtype.hasobject:
        return hashlib.sha256(f"{value.dtype.descr} {value.shape}".encode() + value.tobytes()).hexdigest()
    # What a part that refers back to this object gets.
    met[id(value)] = f"cycle to {len(met)}", value
    parts = [_digest(part, met) for part in _parts(value)]
    if kind in (set, frozenset):
        parts.sort()
    met[id(value)] = hashlib.sha256(f"{kind.__name__} {parts}".encode()).hexdigest(), value
    return met[id(value)][0]


def _parts(value: Any) -> list[Any]:
    if type(value) in (tuple, list, set, frozenset):
        return list(value)
    if type(value) in (dict, MappingProxyType):
        return list(value.items())
    match value:
        case ModuleType() if is_library(value.__name__):
            return [_release(value.__name__)]
        case ModuleType():
            return [{name: part for name, part in vars(value).items() if not name.startswith("__")}]
        case _ if callable(value) and _is_library_name(value):
            return [_release(value.__module__), value.__qualname__]
        case CodeType():
            counts = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
            names = value.co_names, value.co_varnames, value.co_freevars
            flags = value.co_flags & ~inspect.CO_NESTED
            return [value.co_code, value.co_exceptiontable, value.co_consts, counts, names, flags]
        case FunctionType():
            named = closure if is_library(value.__globals__.get("__name__")) else _values_from_inside
            return [value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), named(value)]
        case MethodType():
            return [value.__func__, value.__self__]
        case type():
            members = {
                name: part for name, part in vars(value).items() if not _CLASS_BOOKKEEPING.fullmatch(name)
            }
            return [value.__qualname__, type(value), value.__bases__, members]
        case property():
            return [value.fget, value.fset]
        case functools.cached_property():
            return [value.func]
        case _ if type(value) in (staticmethod, classmethod, CACHED_FUNCTION):
            return [value.__wrapped__, {name: part for name, part in vars(value).items() if name[0] != "_"}]
    return _pickled_parts(value)


def _pickled_parts(value: Any) -> list[Any]:
    try:
        reducer = dispatch_table.get(type(value))
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:
        _refuse(repr(value), "create it inside the function")
    parts = (
        [recipe] if isinstance(recipe, str) else [list(p) if isinstance(p, Iterator) else p for p in recipe]
    )
    # The user's own class may leave things out of its pickle.
    return parts if _is_library_name(type(value)) else [*parts, type(value), object.__getstate__(value)]


def _values_from_inside(function: FunctionType) -> dict[str, Any]:
    """What a user's function names, unless that gives it values from outside the program."""
    found, names, steps = named_values(function), names_in(function), instructions(function.__code__)
    loaded = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    foreign = (loaded | names & _FILE_METHODS) - function.__globals__.keys()
    for value in found.values():
        if isinstance(value, ModuleType) and is_library(value.__name__):
            foreign |= names & vars(value).keys()
        elif callable(value) and _is_library_name(value):
            foreign.add(value.__qualname__)
    if any(step.opname == "LOAD_CONST" and _WRITING.fullmatch(step.argrepr) for step in steps):
        foreign.discard("open")  # as for a log
    for name in sorted(filter(_OUTSIDE.fullmatch, foreign)):
        _refuse(f"what {name} gives to {function.__qualname__}", "read it beforehand into a variable")
    return found


def _refuse(what: str, remedy: str) -> NoReturn:
    raise InputTypeError(
        f"a checkpoint cannot tell whether {what} has changed, and your code uses it; {remedy}, or do "
        "without the checkpoint"
    )


def _is_library_name(value: Any) -> bool:
    """Whether a library defines this function or class, rather than making it from the user's parts."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if not (isinstance(name, str) and is_library(module)):
        return False
    if module == "builtins" and isinstance(value, type) and not value.__flags__ & _HEAP_TYPE:
        return True  # the module does not list them all
    found: object = sys.modules[str(module)]
    for part in name.split("."):
        found = getattr(found, part, None)
    return found is value


@functools.cache
def _release(module: str) -> str:
    """A library's module, with its version and a digest of its file: it may be the user's own package."""
    package, file = module.partition(".")[0], getattr(sys.modules[module], "__file__", None)
    if package in (*OUR_PACKAGES, *sys.stdlib_module_names) or file is None:
        return module
    version = vars(sys.modules[package]).get("__version__")
    return f"{module} {version} {hashlib.sha256(Path(file).read_bytes()).hexdigest()}"
