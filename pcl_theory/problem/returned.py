"""Calls of a variant's methods: what they return, in our own number types, or else what is wrong with it."""

import math
import numbers
import sys
import traceback
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from pcl_theory.problem.errors import InputError, InputValueError
from pcl_theory.problem.numbers import Probability

if TYPE_CHECKING:
    from pcl_theory.problem.model import Model

FLOAT_IS_INEXACT = "a float cannot give an exact answer; use Fraction, or float arithmetic"
_LONGEST_TEXT = 400


class Mistake(Exception):
    """What is wrong with a value. `checked_call` adds the method, its arguments and the value."""


def checked_call(
    variant: object, method: str, call: Callable[[], Any], convert: Callable[[Any], Any], where: Callable
) -> Any:
    """Return ``convert(call())``, for a call of a variant's method whose arguments `where` describes.

    An exception of the user's own keeps its type, and gets the attribute ``variant_fault``: one line.
    """
    try:
        value = call()
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        fault = f"your dynamics {variant!r} raised {described(error)} for {where()}"
        if isinstance(error, SystemExit):  # it would end a worker, or pass for a verdict
            raise InputValueError(fault) from error
        vars(error).setdefault("variant_fault", fault)
        raise
    try:
        return convert(value)
    except Mistake as mistake:
        raise bad_value(variant, method, value, where(), str(mistake)) from None


def bad_value(variant: object, method: str, value: object, where: str, cause: str) -> InputValueError:
    """Return the error for what a method returned."""
    name = f"{type(variant).__name__}.{method}"
    return InputValueError(f"{name} returned {abridged(value)} for {where}: {cause}")


def described(error: BaseException) -> str:
    """Return an error's text, and the innermost line of the user's that led to it."""
    libraries = ("pcl_theory", "pcl_sim", *sys.stdlib_module_names, "numpy", "scipy", "sympy", "networkx")
    lines = [
        f" ({frame.f_code.co_filename}, line {line}, in {frame.f_code.co_name})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in libraries
    ]
    return f"{type(error).__name__}: {error}{lines[-1] if lines else ''}"


def abridged(value: object) -> str:
    """Return a value's text for a message, without its middle if it is long."""
    try:
        text, half = str(value), _LONGEST_TEXT // 2
    except ValueError:  # Python's limit on the digits of a whole number
        return "a value with thousands of digits"
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]} ... {text[-half:]}"


def as_weight(given: Any, what: str, lam: Any = None) -> Probability:
    """Return a `Fraction` or a Python float of at least 0, or an expression in the symbol `lam`."""
    if _is_plain_fraction(given) and given.numerator >= 0:  # nearly always
        return given
    if is_symbolic(given):
        if not given.free_symbols <= getattr(lam, "free_symbols", set()):
            raise Mistake(f"{what} {given} has a symbol other than the model's lam")
        return given
    number: Fraction | float | None = _as_exact(given)
    if number is None and (isinstance(given, numbers.Real) or getattr(given, "is_real", False)):
        number = float(given)
    if number is None or (isinstance(number, float) and not number < math.inf):
        raise Mistake(f"{what} {given!r} is not a finite number")
    if number < 0:
        raise Mistake(f"{what} {given} is negative")
    return number


def as_move_law(weights: object, model: "Model") -> dict[int, Probability]:
    """Return {index of a vertex: weight} as probabilities without zeros."""
    if not isinstance(weights, Mapping):
        raise Mistake("it must return {index of a vertex: weight}")
    size, positive = model.n_vertices, {}
    for vertex, given in weights.items():
        if not (isinstance(vertex, int | numbers.Integral) and 0 <= int(vertex) < size):
            raise Mistake(
                f"{vertex!r} is an unknown vertex; keys are indices from 0 to {size - 1}, "
                "as model.index(name) gives"
            )
        if (weight := as_weight(given, "the weight", model.lam)) != 0:
            positive[int(vertex)] = weight
    total: Probability = sum(positive.values())
    if is_symbolic(total):
        total = total.as_expr().expand()
    if total == 0:
        raise Mistake("all its weights are zero")
    if total == math.inf:
        raise Mistake("the sum of its weights is too large for a float; scale them down")
    if is_symbolic(total):
        return {vertex: (weight / total).cancel() for vertex, weight in positive.items()}
    return positive if total == 1 else {vertex: weight / total for vertex, weight in positive.items()}


def as_share(given: object, lam: Any) -> Probability:
    """Return a particle's λ."""
    share = as_weight(given, "the share", lam)
    if not is_symbolic(share) and share > 1:
        raise Mistake("the share is out of the range [0, 1]")
    return share


def as_energy(given: object, model: "Model | None" = None) -> Fraction:
    """Return an energy as a `Fraction`, which must be within the range of a `model`."""
    energy = _as_exact(given)
    if energy is None:
        raise Mistake(
            f"an energy must be exact, a whole number or a Fraction such as Fraction('0.1'), "
            f"not a {type(given).__name__.lower()}"
        )
    if model and not model.energy_range[0] <= energy <= model.energy_range[1]:
        raise Mistake("the energy is out of the range [{}, {}]".format(*model.energy_range))
    return energy


def is_symbolic(number: Any) -> bool:
    """Return whether a weight or a share is an expression with a symbol in it."""
    return bool(getattr(number, "free_symbols", False))


def is_inexact(number: Any) -> bool:
    """Return whether a weight or a share is a float, or has one in it."""
    if is_symbolic(number):
        import sympy

        return number.has(sympy.Float)
    return _as_exact(number) is None


def _is_plain_fraction(given: Any) -> bool:
    """One may hold NumPy's integers, which overflow."""
    return type(given) is Fraction and type(given.numerator) is type(given.denominator) is int


def _as_exact(given: Any) -> Fraction | None:
    if _is_plain_fraction(given) or (isinstance(given, Fraction) and type(given) is not Fraction):
        return given  # a subclass may stand for many values
    if isinstance(given, numbers.Rational):
        return Fraction(int(given.numerator), int(given.denominator))
    if isinstance(given, np.bool_):
        return Fraction(int(given))
    if isinstance(given, Decimal) and given.is_finite():
        return Fraction(given)
    return None
