"""What a variant's methods return, in the chain's own number types, or else what is wrong with it."""

import math
import numbers
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from pcl_theory.chain.equations import MoveLaw, Probability
from pcl_theory.problem.model import Model


class Mistake(Exception):
    """The cause alone. `pcl_theory.chain.dynamics` adds the method, the state and the value."""


def as_move_law(model: Model, weights: object) -> MoveLaw:
    """Return {index of a vertex: weight} as probabilities without zeros."""
    if not isinstance(weights, Mapping):
        raise Mistake("it must return {index of a vertex: weight}")
    size = model.n_vertices
    positive: MoveLaw = {}
    for vertex, given in weights.items():
        if not (isinstance(vertex, int | numbers.Integral) and 0 <= int(vertex) < size):
            raise Mistake(
                f"{vertex!r} is an unknown vertex; keys are indices from 0 to {size - 1}, "
                "as model.index(name) gives"
            )
        weight = _as_number(model, given, "the weight")
        if weight != 0:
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


def as_share(model: Model, given: object) -> Probability:
    """Return a particle's λ."""
    share = _as_number(model, given, "the share")
    if not is_symbolic(share) and share > 1:
        raise Mistake("the share is out of the range [0, 1]")
    return share


def as_energy(model: Model, given: object) -> Fraction:
    """Return an energy as a `Fraction`."""
    energy = _as_exact(given)
    if energy is None:
        raise Mistake(
            f"an energy must be exact, a whole number or a Fraction such as Fraction('0.1'), "
            f"not a {type(given).__name__.lower()}"
        )
    low, high = model.energy_range
    if not low <= energy <= high:
        raise Mistake(f"the energy is out of the range [{low}, {high}]")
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


def _as_number(model: Model, given: Any, what: str) -> Probability:
    """A `Fraction` or a Python float of at least 0, or an expression in the model's λ."""
    if type(given) is Fraction and given.numerator >= 0:  # nearly always
        return given
    if is_symbolic(given):
        if not given.free_symbols <= getattr(model.lam, "free_symbols", set()):
            raise Mistake(f"{what} {given} has a symbol other than the model's lam")
        return given
    number: Fraction | float | None = _as_exact(given)
    if number is None and (isinstance(given, numbers.Real) or getattr(given, "is_real", False)):
        number = float(given)
    if number is None or not number < math.inf:
        raise Mistake(f"{what} {given!r} is not a finite number")
    if number < 0:
        raise Mistake(f"{what} {given} is negative")
    return number


def _as_exact(given: Any) -> Fraction | None:
    if type(given) is Fraction:
        return given
    if isinstance(given, numbers.Rational):
        return Fraction(int(given.numerator), int(given.denominator))
    if isinstance(given, np.bool_):
        return Fraction(int(given))
    if isinstance(given, Decimal) and given.is_finite():
        return Fraction(given)
    return None
