"""One call of a claim, and the lines at which it failed."""

import itertools
import linecache
import reprlib
import sys
import traceback
from collections.abc import Callable
from fractions import Fraction
from types import FrameType
from typing import Any

import numpy as np
import sympy

from pcl_theory.problem.errors import InputTypeError
from pcl_theory.runtime.budget import BudgetExceeded
from pcl_theory.runtime.user_code import (
    has_assertion,
    instructions,
    named_values,
    names_in,
    own_functions,
    returns_nothing,
)
from pcl_theory.solver.solution import Solution

Claim = Callable[[Solution], bool | np.bool_ | None]
"""It fails by an assertion, or by returning False."""

Outcome = Exception | None
"""None if the claim passed, an `AssertionError` if it failed, and else the error that it raised."""

_Place = tuple[str, int, int]
"""A file, and the first and the last line of a statement."""


# These tell a claim's numbers from the Fractions of a plain solution, or from a symbolic one's polynomials.
_TYPE_TESTS = {"type", "__class__", "hasattr", "dir", "kind", "is_symbolic"}
_NUMBER_MODULES = ("fractions", "numbers", "sympy")
_DROPPED = {(test, "POP_TOP") for test in ("COMPARE_OP", "CONTAINS_OP", "IS_OP", "UNARY_NOT")}


class _ReturnedFalse(AssertionError):
    """Where it did, from the outermost function inwards."""

    def __init__(self, places: list[_Place]) -> None:
        super().__init__("it returned False")
        self.places = places


def outcome_of(claim: Claim, solution: Any, *, explains: bool = False) -> Outcome:
    """Call a claim. If it `explains`, it runs slowly, to find the line that returns False."""
    places: list[_Place] = []

    def note_return(frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and (value is False or value is np.False_):
            places.insert(0, (frame.f_code.co_filename, frame.f_lineno, frame.f_lineno))
        elif frame.f_code is not outcome_of.__code__:
            places.clear()

    explains = explains and sys.getprofile() is None
    try:
        if explains:
            sys.setprofile(note_return)
        verdict = claim(solution)
    except (BudgetExceeded, MemoryError):
        raise
    except Exception as error:
        return error
    finally:
        if explains:
            sys.setprofile(None)
    if not (verdict is None or isinstance(verdict, bool | np.bool_ | sympy.logic.boolalg.BooleanAtom)):
        return TypeError(f"it returned {reprlib.repr(verdict)}, and must assert, or return True or False")
    return None if verdict is None or verdict else _ReturnedFalse(places)


def require_verdict(claim: Claim) -> None:
    """Refuse a claim that works out a truth value and drops it, as it would hold whatever it says."""
    functions = own_functions(claim)
    if has_assertion(claim) or any(name.startswith("assert") for own in functions for name in names_in(own)):
        return  # by a statement, or by a function such as `assert_nonnegative`
    for function in filter(returns_nothing, functions):
        pairs = {
            (step.opname, then.opname) for step, then in itertools.pairwise(instructions(function.__code__))
        }
        if pairs & _DROPPED or (function is claim and names_in(function) & {"all", "any"}):
            raise InputTypeError(f"{function.__name__} cannot fail: it must assert, or return True or False")


def type_test(claim: Claim) -> str | None:
    """Return the name by which a claim's code may ask for a number's type. No number can notice that."""
    for function in own_functions(claim):
        names, values = names_in(function), named_values(function).values()
        if names & _TYPE_TESTS:
            return min(names & _TYPE_TESTS)
        if "isinstance" in names and any(map(_has_number_types, values)):
            return "isinstance"
        constants = (step.argval for step in instructions(function.__code__) if step.opname == "LOAD_CONST")
        if "getattr" in names and any(map(_is_polynomials_own, constants)):
            return "getattr"
    return None


def _is_polynomials_own(name: Any) -> bool:
    return isinstance(name, str) and hasattr(sympy.Poly, name) != hasattr(Fraction, name)


def _has_number_types(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_has_number_types, value))
    module = value.__module__ if isinstance(value, type) else getattr(value, "__name__", "")
    return str(module).startswith(_NUMBER_MODULES)


def failure_text(failure: Exception) -> str:
    """Return the claim's own lines that led to a failure, and then what the failure says."""
    if isinstance(failure, _ReturnedFalse):
        places = failure.places
    else:
        frames = traceback.TracebackException.from_exception(failure, lookup_lines=False).stack[1:]
        places = [(frame.filename, frame.lineno or 0, frame.end_lineno or 0) for frame in frames]
    lines = [_source(*place) for place in places if place[0] == places[0][0]]
    return "\n".join(filter(None, dict.fromkeys([*lines, str(failure)])))


def _source(file: str, first: int, last: int) -> str:
    try:
        text = " ".join(linecache.getline(file, line).strip() for line in range(first, last + 1)).strip()
    except IndexError:  # doctest's lines, for a claim from an earlier test
        text = ""
    return text or f"line {first} of {file}"
