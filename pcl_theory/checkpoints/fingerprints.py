"""A digest of a value that is the same in every session, and changes with anything that could matter.

Pickle would not do: it records a function by its name alone, so an edited claim would pass for the old one.
Here the user's functions and classes count with their code, and with every value that the code names.
Installed libraries and this package count by name.
"""

import dis
import functools
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterator
from copyreg import dispatch_table
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from pcl_theory.problem.errors import InputTypeError

_PLAIN = {type(None), type(...), bool, int, float, complex, str, bytes}
# What Python adds to a class, sometimes only once it is used.
_CLASS_BOOKKEEPING = {
    "__annotations__",
    "__dataclass_fields__",
    "__dict__",
    "__firstlineno__",
    "__slotnames__",
    "__weakref__",
    "_abc_impl",
}


def fingerprint(value: object) -> str:
    """Return the digest, in hexadecimal.

    >>> fingerprint(lambda x: x < 3) == fingerprint(lambda x: x < 4)
    False
    """
    return _digest(value, {})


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
        case ModuleType():
            return [value.__name__]
        case _ if callable(value) and _is_library_name(value):
            return [value.__module__, value.__qualname__]
        case CodeType():
            arguments = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
            return [value.co_code, value.co_exceptiontable, value.co_consts, value.co_names, arguments]
        case FunctionType():
            defaults = value.__defaults__, value.__kwdefaults__
            return [value.__code__, defaults, _closure(value), vars(value), list(_named_values(value))]
        case MethodType():
            return [value.__func__, value.__self__]
        case type():
            members = {name: part for name, part in vars(value).items() if name not in _CLASS_BOOKKEEPING}
            return [value.__qualname__, value.__bases__, members]
        case property():
            return [value.fget]
        case functools.cached_property():
            return [value.func]
        case _ if hasattr(value, "__wrapped__"):  # static, class and cached functions
            return [value.__wrapped__]
    return _pickled_parts(value)


def _pickled_parts(value: Any) -> list[Any]:
    try:
        reducer = dispatch_table.get(type(value))
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    except TypeError as error:
        raise InputTypeError(
            f"a checkpoint cannot tell whether {value!r} has changed, and your code uses it; "
            "create it inside the function, or do without the checkpoint"
        ) from error
    if isinstance(recipe, str):
        return [recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _named_values(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """The globals that a user's function names, and what it may take from the user's other modules."""
    if _is_library(function.__globals__.get("__name__")):
        return
    instructions = list(_instructions(function.__code__))
    names = sorted({step.argval for step in instructions if step.opcode in dis.hasname})
    loaded = {step.argval for step in instructions if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    found = [(name, function.__globals__[name]) for name in sorted(loaded & function.__globals__.keys())]
    found += [(module.__name__, module) for module in _imported(function, instructions)]
    found += [(value.__name__, value) for value in _closure(function) if isinstance(value, ModuleType)]
    opened = set()
    for name, value in found:
        yield name, value
        if isinstance(value, ModuleType) and value not in opened and not _is_library(value.__name__):
            opened.add(value)
            found += [(member, vars(value)[member]) for member in names if member in vars(value)]


def _closure(function: FunctionType) -> list[Any]:
    unassigned = CellType()
    return [None if cell == unassigned else cell.cell_contents for cell in function.__closure__ or ()]


def _imported(function: FunctionType, instructions: list[dis.Instruction]) -> Iterator[ModuleType]:
    """The modules that a function imports when it runs."""
    instructions = [step for step in instructions if step.opname != "EXTENDED_ARG"]
    for level, members, step in zip(instructions, instructions[1:], instructions[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            try:
                yield __import__(step.argval, function.__globals__, None, members.argval, level.argval)
            except ImportError:
                continue  # the function will meet that itself, if it gets there


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_library_name(value: Any) -> bool:
    """Whether a library defines this function or class, rather than making it from the user's parts."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if not (isinstance(name, str) and _is_library(module)):
        return False
    if module == "builtins" and isinstance(value, type):  # not all are found there
        return True
    found: object = sys.modules[str(module)]
    for part in name.split("."):
        found = getattr(found, part, None)
    return found is value


def _is_library(module: str | None) -> bool:
    if module is None or module == "__main__" or module not in sys.modules:
        return False
    if module.partition(".")[0] in ("pcl_theory", "pcl_sim", *sys.builtin_module_names):
        return True
    file = getattr(sys.modules[module], "__file__", None)
    return file is not None and any(map(Path(file).is_relative_to, _library_folders()))


@functools.cache
def _library_folders() -> list[str]:
    return [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
