"""A user's `attraction` or `owns` as machine code, through Numba.

The code only saves time, and Python says what a method means. So the code is first held against Python on
many counts, and it answers NaN, which sends the kernel to Python, wherever it raises, finds a bad value, or
has one of the `doubts`.
"""

import dis
import functools
import math
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numba

from pcl_theory.problem.errors import InputError
from pcl_theory.problem.local_rules import LocalRules
from pcl_theory.problem.variants import Variant
from pcl_theory.runtime.checkpoints.fingerprints import fingerprint
from pcl_theory.runtime.user_code import closure, named_values

COMPILED_METHODS = ("attraction", "owns")
_LARGEST_CHECKED = 2**16
_MOST_KEPT = 256
_kept: dict[str, Any] = {}


def compiled_method(rules: LocalRules, name: str, *, warns: bool = False) -> Any:
    """Return a replaced method as a ``numba.cfunc`` of two floats, or else None; if it `warns`, say why."""
    if name not in rules.replaced:
        return None
    try:
        key = fingerprint((rules.variant, name))
    except InputError:  # nothing tells whether its settings have changed, so it is compiled each time
        code = _compiled(rules, name)
    else:
        if len(_kept) > _MOST_KEPT:
            _kept.clear()
        code = _kept[key] = _kept.get(key) or _compiled(rules, name)
    if isinstance(code, str) and warns:
        method = f"{type(rules.variant).__name__}.{name}"
        warnings.warn(f"{method} runs in Python, which is as right but slower: {code}", stacklevel=6)
    return None if isinstance(code, str) else code


def _compiled(rules: LocalRules, name: str) -> Any:
    """The code, or the reason why there is none."""
    # Counts are floats if the method allows, as their powers then cannot overflow unseen.
    for number, largest in ((numba.float64, math.inf), (numba.int64, _LARGEST_CHECKED)):
        try:
            method = _translated(rules.method(name))
            code = _guarded(method, number, largest, name == "owns")
        except Exception as error:  # Numba has no one type for what it cannot compile
            lines = re.sub(r"\x1b\[\d*m| from '.*?'", "", str(error)).splitlines()  # no colours or paths
            causes = [line.strip() for line in lines if line.strip() and not line.startswith("Failed in")]
            cause = causes[:2] if causes and causes[0].endswith(":") else causes[:1]
            reason = f"Numba cannot compile it ({' '.join(cause) or type(error).__name__})"
        else:
            return _disagreement(code.ctypes, getattr(rules, name)) or code
    return reason


def _guarded(method: Any, number: Any, largest: float, is_truth: bool) -> Any:
    least = sys.float_info.min

    def guarded(mine: float, other: float) -> float:
        try:
            value = 1.0 * method(number(mine), number(other))
        except Exception:
            return math.nan
        is_good = (value == 0) | (value == 1) if is_truth else least <= value < math.inf
        return value if is_good & (mine + other <= 2 * largest) else math.nan

    return numba.cfunc("float64(float64, float64)")(guarded)


def _disagreement(code: Callable[[float, float], float], method: Callable[[int, int], Any]) -> str | None:
    """Rounding can tip a comparison, and whole numbers can overflow."""
    is_truth = method.__name__ == "owns"
    pairs = [(mine, other) for mine in range(1, 25) for other in range(25)]
    pairs += [(mine, other) for mine in range(1, 101) for other in (100, 100 - mine)]
    sizes = [2**power - 1 for power in range(7, _LARGEST_CHECKED.bit_length())]
    pairs += [(mine, size) for size in sizes for mine in (1, size // 2 + 1, size - 1, size, size + 1)]
    for mine, other in pairs:
        if (is_truth or mine <= other) and not math.isnan(value := code(mine, other)):
            with suppress(Exception):
                if math.isclose(value, method(mine, other), rel_tol=1e-9):
                    continue
            return f"compiled, it gives {value:g} for the counts {mine} and {other}, which Python does not"
    return None


def _jit(function: Callable[..., Any]) -> Any:
    from pcl_sim.engine.kernel.doubts import DoubtingCompiler  # should Numba change, methods run in Python

    options: Any = {"boundscheck": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(pipeline_class=DoubtingCompiler, **options)(function)


def _translated(value: Any, owner: Any = None) -> Any:
    """Something that a method names, as Numba can take it."""
    match value:
        case MethodType():
            function, settings = _translated(value.__func__, value.__self__), _Settings(value.__self__)
            return _jit(lambda *arguments: function(settings, *arguments))
        case FunctionType():
            return _jit(_with_translated_names(value, owner))
        case Fraction():
            return float(value)
        case list() | tuple() if not hasattr(value, "_fields"):
            return tuple(map(_translated, value))
        case _ if value is Fraction:
            return _jit(lambda numerator, denominator=1: numerator / denominator)
        case _ if isinstance(value, Variant) or (isinstance(value, type) and issubclass(value, Variant)):
            return _Settings(value)
    return value


def _with_translated_names(function: FunctionType, owner: Any) -> FunctionType:
    named = {name: _translated(value) for name, value in named_values(function).items()}
    code, defaults = function.__code__, _translated(function.__defaults__)
    if "nonlocal __class__" in named and owner is not None:
        inherited = _Settings(super(closure(function)["nonlocal __class__"], owner))
        named["super"] = _jit(lambda: inherited)
        code, members = _with_inherited_globals(code)
        named |= {name: getattr(inherited, member) for name, member in members.items()}
    cells = tuple(CellType(named[f"nonlocal {name}"]) for name in code.co_freevars)
    return FunctionType(code, function.__globals__ | named, None, defaults, cells)


def _with_inherited_globals(code: CodeType) -> tuple[CodeType, dict[str, str]]:
    """From Python 3.12 on, ``super().member`` is an instruction that Numba lacks. Load a global instead."""
    steps, data, members = list(dis.get_instructions(code)), bytearray(code.co_code), dict[str, str]()
    # The four that make it: super, the class, self and the member.
    for first, last, following in zip(steps, steps[3:], steps[4:], strict=False):
        if (first.argval, last.opname) == ("super", "LOAD_SUPER_ATTR") and not (last.arg or 0) & 2:
            place, is_call = len(code.co_names) + len(members), ((first.arg or 0) | (last.arg or 0)) & 1
            members[f"inherited {place}"] = last.argval
            data[first.offset + 1], rest = 2 * place + is_call, last.offset - 4
            data[rest : following.offset] = bytes([dis.opmap["NOP"], 0]) * ((following.offset - rest) // 2)
    return code.replace(co_code=bytes(data), co_names=(*code.co_names, *members)), members


class _Settings(ModuleType):
    """Stands for ``self``. Numba reads a module's attributes as constants, when it compiles."""

    def __init__(self, owner: Any) -> None:
        super().__init__("self")
        self.__read = functools.cache(lambda name: _translated(getattr(owner, name)))

    def __getattr__(self, name: str) -> Any:
        return self.__read(name)
