"""What a user's function names, and which code is the user's own rather than a library's."""

import dis
import functools
import inspect
import itertools
import site
import sys
import sysconfig
from pathlib import Path
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

OUR_PACKAGES = ("pcl_theory", "pcl_sim")
CACHED_FUNCTION = type(functools.cache(len))
_KEYED = (set, frozenset, dict)
_COLLECTIONS = (*_KEYED, tuple, list, np.ndarray)
# How code makes a set or a dict from the entries of a sequence.
_FILLING = ("BUILD_CONST_KEY_MAP", "SET_UPDATE", "SET_ADD", "MAP_ADD")
_CONVERTING = {"set", "frozenset", "dict"}


@functools.lru_cache(2**8)
def instructions(code: CodeType) -> tuple[dis.Instruction, ...]:
    """Return the instructions of some code, and of the functions and expressions inside it."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            steps += instructions(constant)
    return tuple(steps)


def names_in(function: FunctionType) -> set[str]:
    """Return the globals, built-ins and attributes that a function names."""
    return {step.argval for step in instructions(function.__code__) if step.opcode in dis.hasname}


def named_values(function: FunctionType) -> dict[str, Any]:
    """Return the globals that a function names, the modules that it imports, and its closure's values."""
    scope, steps = function.__globals__, instructions(function.__code__)
    loaded = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    found = {name: scope[name] for name in sorted(loaded & scope.keys())}
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            try:
                module = __import__(step.argval, scope, None, members.argval, level.argval)
            except ImportError:
                continue  # the function will meet that itself, if it gets there
            found[f"import {module.__name__}"] = module
    return found | closure(function)


def closure(function: FunctionType) -> dict[str, Any]:
    """Return the values that a function takes from those around it, as far as they are assigned."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {f"nonlocal {name}": cell.cell_contents for name, cell in cells if cell != CellType()}


def returns_nothing(function: Any) -> bool:
    """Return whether a function can return nothing but None, as one does whose `return` was forgotten."""
    return type(function) is FunctionType and _returned(function.__code__) == {None}


@functools.lru_cache(2**10)
def _returned(code: CodeType) -> set[Any]:
    """The constants that some code returns, and an ellipsis for any other value."""
    found = set()
    for before, step in itertools.pairwise(dis.get_instructions(code)):
        if step.opname == "RETURN_CONST":  # Python 3.12 and 3.13
            found.add(step.argval)
        elif step.opname == "RETURN_VALUE":
            found.add(before.argval if before.opname == "LOAD_CONST" and not step.is_jump_target else ...)
    return found


def has_assertion(function: Any) -> bool:
    """Return whether the user's code that a function can reach asserts."""
    steps = (step for own in own_functions(function) for step in instructions(own.__code__))
    return any(step.opname == "LOAD_ASSERTION_ERROR" or "AssertionError" in step.argrepr for step in steps)


def as_it_is_now(function: Any) -> Any:
    """Return a function whose outer variables keep their values, unless it assigns to one itself."""
    if type(function) is not FunctionType or len(closure(function)) < len(function.__code__.co_freevars):
        return function
    for step in instructions(code := function.__code__):
        if step.opname == "STORE_GLOBAL" or (
            step.opname == "STORE_DEREF" and step.argval in code.co_freevars
        ):
            return function
    cells = tuple(map(CellType, closure(function).values()))
    return _rebuilt(function, code, dict(function.__globals__), cells)


def with_code(function: FunctionType, code: CodeType) -> FunctionType:
    """Return a function with the same variables and other code."""
    return _rebuilt(function, code, function.__globals__, function.__closure__)


def _rebuilt(function: FunctionType, code: CodeType, scope: dict[str, Any], cells: Any) -> FunctionType:
    rebuilt = FunctionType(code, scope, None, function.__defaults__, cells)
    rebuilt.__kwdefaults__ = function.__kwdefaults__
    return rebuilt


def own_functions(root: Any) -> list[FunctionType]:
    """Return the user's functions that calling `root` can reach by name, or else an installed `root`."""
    functions = [value for value in _in_reach(root) if type(value) is FunctionType]
    return list(filter(_is_own_function, functions)) or functions[:1]


def keys_in_reach(root: Any) -> list[Any]:
    """Return the keys of the sets and dicts that calling `root` can reach, and what it may make keys of."""
    values = _in_reach(root)
    steps = [step for own in filter(_is_own_function, values) for step in instructions(own.__code__)]
    values += [step.argval for step in steps if step.opname == "LOAD_CONST"]
    displays = any(step.opname in ("BUILD_SET", "BUILD_MAP") and step.arg for step in steps)
    names = {step.argval for step in steps if step.opcode in dis.hasname}
    converts = displays or names & _CONVERTING or any(step.opname in _FILLING for step in steps)
    keys, met = list(values) if displays else [], {}
    while values:
        value = values.pop()
        if isinstance(value, _COLLECTIONS) and id(value) not in met:
            met[id(value)] = value
            if converts or isinstance(value, _KEYED):
                keys += value.flat if isinstance(value, np.ndarray) else value
            if not isinstance(value, np.ndarray):
                values += value.values() if isinstance(value, dict) else value
    return keys


def _in_reach(root: Any) -> list[Any]:
    met, names, size = {id(root): root}, {"__call__", "__init__"}, 0
    while size < (size := len(met) + len(names)):  # a new name may be a member of what was met before
        for value in list(met.values()):
            names |= names_in(value) if _is_own_function(value) else set()
            met |= {id(part): part for part in _parts(value, names)}
    return list(met.values())


def _parts(value: Any, names: set[str]) -> list[Any]:
    match value:
        case FunctionType() if _is_own_function(value):
            return [value.__defaults__, value.__kwdefaults__, *named_values(value).values()]
        case functools.partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case BuiltinMethodType() if isinstance(value.__self__, _KEYED):
            return [value.__self__]
        case property():
            return [value.fget]
        case tuple() | list() | dict() if not callable(value):
            return list(filter(callable, value.values() if isinstance(value, dict) else value))
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "builtins")
    members = ["__call__"] if is_library(module) and not isinstance(value, SimpleNamespace) else names
    found = [inspect.getattr_static(value, name, None) for name in members]
    return [*found, getattr(value, "__wrapped__", None)]


def _is_own_function(value: Any) -> bool:
    return type(value) is FunctionType and not is_library(value.__globals__.get("__name__"))


def is_library(module: str | None) -> bool:
    """Return whether a module is ours, Python's or installed."""
    if module is None or module == "__main__" or module not in sys.modules:
        return False
    if module.partition(".")[0] in (*OUR_PACKAGES, *sys.builtin_module_names):
        return True
    return _is_installed(getattr(sys.modules[module], "__file__", None) or "")


@functools.cache
def _is_installed(file: str) -> bool:
    folders = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    return any(map(Path(file).is_relative_to, folders))
