"""Answers as functions of λ: a class's probability, its maximum, its sign, values, and LaTeX.

A *polynomial* is a `sympy.Poly` in λ with rational coefficients, as `solve` gives for a symbolic λ.
"""

import itertools
import math
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, overload

import sympy
from sympy.polys.polyerrors import BasePolynomialError

from pcl_theory.answers.distribution import Distribution
from pcl_theory.display.latex import latex
from pcl_theory.problem.checks import require_model
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_fraction, simplest_between
from pcl_theory.solver.api import solve

__all__ = [
    "Maximum",
    "NegativeValue",
    "assert_nonnegative",
    "class_probability",
    "evaluate",
    "latex",
    "maximise",
    "with_symbol",
]

_PRECISION = sympy.Rational(1, 10**40)


class Maximum(NamedTuple):
    """Where a polynomial is largest on [0, 1].

    Parameters
    ----------
    lam, value : Fraction
        The place, and the polynomial's exact value there.
    exact : bool
        False if the maximiser is irrational; `lam` is then within 10⁻⁴⁰ of it.
    """

    lam: Fraction
    value: Fraction
    exact: bool

    def __repr__(self) -> str:
        if self.exact:
            return f"Maximum(lam={self.lam}, value≈{float(self.value):.6g})"
        return f"Maximum(lam≈{float(self.lam):.6g}, value≈{float(self.value):.6g})"


class NegativeValue(AssertionError):
    """What `assert_nonnegative` raises.

    Parameters
    ----------
    lam : Fraction
        A λ in [0, 1] at which the value is negative.
    value : Fraction
        The value there.
    """

    def __init__(self, lam: Fraction, value: Fraction) -> None:
        super().__init__(lam, value)
        self.lam, self.value = lam, value

    def __str__(self) -> str:
        short = max(abs(self.value.numerator), self.value.denominator) < 10**12
        value = self.value if short else f"about {sympy.Rational(self.value).evalf(6)}"
        return f"the value is {value}, which is negative"


def with_symbol(model: Model) -> Model:
    """Return the model with λ left open, so that `solve` gives polynomials.

    Parameters
    ----------
    model : Model
        If its λ is a symbol already, it is returned as it is.

    Returns
    -------
    Model
        With the symbol ``lambda`` for λ.
    """
    require_model(model)
    return model if model.symbolic else model.replace(lam=sympy.Symbol("lambda"))


def class_probability(
    model: Model, t: int, vertex: Hashable, label: Hashable | None, **options: Any
) -> sympy.Poly:
    """Return the probability that a vertex has a class after `t` steps, as a polynomial in λ.

    Parameters
    ----------
    model : Model
        Its own λ is ignored.
    t : int
        The number of steps.
    vertex : hashable
        The name of the vertex.
    label : hashable or None
        The class; None is undecided.
    **options
        Those of `solve`.

    Returns
    -------
    sympy.Poly
        With rational coefficients.

    Examples
    --------
    >>> import networkx as nx
    >>> class_probability(Model(nx.path_graph(4), {0: "red", 3: "blue"}), 2, 1, "red")
    Poly(1/4*lambda + 1/2, lambda, domain='QQ')
    """
    model = with_symbol(model)
    if label is not None:
        model.team(label)
    return solve(model, t, **options).prediction(vertex).prob(label)


def maximise(polynomial: sympy.Poly) -> Maximum:
    """Return the λ in [0, 1] at which a polynomial is largest; the smallest, if there are several.

    The candidates are 0, 1 and every root of the derivative, which are isolated in exact arithmetic.

    Parameters
    ----------
    polynomial : sympy.Poly
        In λ, with rational coefficients.

    Returns
    -------
    Maximum
        The place and the value.

    Examples
    --------
    >>> lam = sympy.Symbol("lambda")
    >>> maximise(sympy.Poly(lam * (1 - lam) ** 2, lam))
    Maximum(lam=1/3, value≈0.148148)
    """
    _check_polynomial(polynomial)
    places = sorted([(Fraction(0), True), (Fraction(1), True), *unit_roots(polynomial.diff())])
    candidates = [Maximum(lam, evaluate(polynomial, lam), exact) for lam, exact in places]
    # An irrational maximum is undervalued by about the square of the precision; that must not break a tie.
    top = max(candidate.value for candidate in candidates)
    return next(c for c in candidates if top - c.value <= (0 if c.exact else Fraction(1, 10**70)))


def assert_nonnegative(p: Number | sympy.Poly | sympy.Expr) -> None:
    """Assert that a number, or a polynomial at every λ in [0, 1], is at least 0.

    This is a proof: the real roots are isolated in exact arithmetic, and the sign is constant between them.

    Parameters
    ----------
    p : number, sympy.Poly or sympy expression
        With rational coefficients. A ratio of two polynomials is judged wherever it is defined.

    Raises
    ------
    NegativeValue
        An `AssertionError` whose `lam` is a rational λ at which `p` is negative.

    See Also
    --------
    pcl_theory.conjectures.check_claim : Checks such assertions on every small graph.

    Examples
    --------
    >>> lam = sympy.Symbol("lambda")
    >>> assert_nonnegative((3 * lam - 1) ** 2)
    >>> try:
    ...     assert_nonnegative((3 * lam - 1) ** 2 - Fraction(1, 10**30))
    ... except NegativeValue as failure:
    ...     print(failure.lam)
    1/3
    """
    if isinstance(p, bool):
        raise InputTypeError(f"expected a number or a polynomial, not {p}; for a ≥ b, give a - b")
    if isinstance(p, sympy.Basic) and _has_floats(p):
        raise InputTypeError(f"{p} has been rounded to floats; write Fraction(1, 2) for 0.5")
    if not getattr(p, "free_symbols", None):
        value = as_fraction(p.as_expr() if isinstance(p, sympy.Poly) else p, "p")
        if value < 0:
            raise NegativeValue(Fraction(0), value)
        return
    numerator, denominator = _as_ratio(p)
    same_sign = numerator * denominator
    if same_sign.is_zero or _bernstein_signs(same_sign) == {1}:
        return
    for lam in sorted([Fraction(0), Fraction(1), *_between_roots(same_sign)], key=lambda x: x.denominator):
        if evaluate(same_sign, lam) < 0:
            raise NegativeValue(lam, evaluate(numerator, lam) / evaluate(denominator, lam))


@overload
def evaluate(answer: Distribution, lam: Number) -> Distribution: ...
@overload
def evaluate(answer: sympy.Poly, lam: Number) -> Fraction: ...
def evaluate(answer: Distribution | sympy.Poly, lam: Number) -> Distribution | Fraction:
    """Return a polynomial or a symbolic law at a number λ.

    Parameters
    ----------
    answer : sympy.Poly or Distribution
        As `solve` gives for a symbolic λ.
    lam : number or str
        In [0, 1].

    Returns
    -------
    Fraction or Distribution
        The exact value, or the exact law.
    """
    point = as_fraction(lam, "lam (λ)")
    if not 0 <= point <= 1:
        raise InputValueError(f"lam (λ) must lie in [0, 1], not {lam}")
    if isinstance(answer, Distribution):
        if answer.kind != "symbolic":
            raise InputTypeError(f"only a symbolic law depends on λ; this one is {answer.kind}")
        weights = {value: _value(p, point) for value, p in answer.items()}
        return Distribution(weights, span=answer.span, classes=answer.classes, quantity=answer.quantity)
    return _value(answer, point)


def unit_roots(polynomial: sympy.Poly) -> Iterator[tuple[Fraction, bool]]:
    """Yield each root in [0, 1], and whether it is given exactly."""
    for factor, _ in polynomial.factor_list()[1]:
        if factor.degree() == 1:
            root = as_fraction(-factor.nth(0) / factor.nth(1))
            if 0 <= root <= 1:
                yield root, True
        else:
            for (low, high), _ in factor.intervals(inf=0, sup=1, eps=_PRECISION / 2):
                scale = 2 * _PRECISION.q
                yield Fraction(math.floor(as_fraction((low + high) / 2) * scale), scale), False


def may_vanish_inside(polynomial: sympy.Poly) -> bool:
    """Return False if a polynomial other than 0 plainly has no root strictly between 0 and 1."""
    return len(_bernstein_signs(polynomial)) > 1


def _value(polynomial: sympy.Poly, lam: Fraction) -> Fraction:
    _check_polynomial(polynomial)
    # On sympy's own numbers; `Poly.eval` goes through expressions, and is far slower.
    point, value = sympy.QQ(lam.numerator, lam.denominator), sympy.QQ(0)
    for coefficient in polynomial.rep.to_list():
        value = value * point + coefficient
    return Fraction(int(value.numerator), int(value.denominator))


def _bernstein_signs(polynomial: sympy.Poly) -> set[int]:
    """The signs of the coefficients other than 0 in the basis λ^i (1 − λ)^(n − i), which is positive."""
    coefficients = polynomial.rep.to_list()[::-1]
    for end in range(len(coefficients), 1, -1):  # the reversed polynomial, shifted by 1
        coefficients[:end] = itertools.accumulate(coefficients[:end])
    return {1 if coefficient > 0 else -1 for coefficient in coefficients if coefficient}


def _between_roots(polynomial: sympy.Poly) -> list[Fraction]:
    """A simple fraction from each of the open intervals into which the roots cut (0, 1)."""
    simple, lam = polynomial.sqf_part(), polynomial.gen
    inner = simple.quo(simple.gcd(sympy.Poly(lam * (1 - lam), lam)))
    width = sympy.Rational(1, 1000)
    while True:
        isolated = sorted(inner.intervals(inf=0, sup=1, eps=width, sqf=True, fast=True))
        ends = [Fraction(0), *(as_fraction(end) for interval in isolated for end in interval), Fraction(1)]
        gaps = list(zip(ends[::2], ends[1::2], strict=True))
        if all(low < high for low, high in gaps):
            return [simplest_between(low, high) for low, high in gaps]
        width **= 2


def _has_floats(p: sympy.Basic) -> bool:
    return not p.domain.is_Exact if isinstance(p, sympy.Poly) else p.has(sympy.Float)


def _as_ratio(p: sympy.Poly | sympy.Expr) -> tuple[sympy.Poly, sympy.Poly]:
    if isinstance(p, sympy.Poly) and p.is_univariate and p.domain in (sympy.ZZ, sympy.QQ):
        return p, p.one
    expression = p.as_expr() if isinstance(p, sympy.Poly) else p
    if not isinstance(expression, sympy.Expr) or len(p.free_symbols) != 1 or _has_floats(expression):
        raise InputTypeError(
            f"expected a number or a polynomial in λ alone, with exact coefficients, not {p!r}"
        )
    try:
        numerator, denominator = (
            sympy.Poly(part, *p.free_symbols, domain=sympy.QQ) for part in expression.as_numer_denom()
        )
    except BasePolynomialError:
        raise InputTypeError(f"expected a polynomial in λ with rational coefficients, not {p!r}") from None
    return numerator, denominator


def _check_polynomial(polynomial: Any) -> None:
    if not (
        isinstance(polynomial, sympy.Poly)
        and polynomial.is_univariate
        and polynomial.domain in (sympy.ZZ, sympy.QQ)
    ):
        raise InputTypeError(f"expected a sympy.Poly in λ with rational coefficients, not {polynomial!r}")
