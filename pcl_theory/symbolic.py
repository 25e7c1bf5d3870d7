"""Answers as functions of λ: a class's probability, its maximum, its sign, values, and LaTeX.

A *polynomial* is a `sympy.Poly` in λ with rational coefficients, as `solve` gives for a symbolic λ.
"""

from collections.abc import Hashable
from fractions import Fraction
from typing import Any, NamedTuple, overload

import sympy
from flint import fmpq_poly

from pcl_theory.algebra.cells import negative_at
from pcl_theory.algebra.polynomials import as_fmpq, as_python_fraction, as_ratio, from_sympy, lam_symbol
from pcl_theory.algebra.roots import ONE, ZERO, roots
from pcl_theory.algebra.traced import Traced
from pcl_theory.answers.distribution import Distribution
from pcl_theory.display.latex import latex
from pcl_theory.problem.checks import require_model
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_fraction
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

_LARGEST_DEGREE = 1000  # that takes several seconds, and the time grows as its cube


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
    return model if isinstance(model.lam, sympy.Symbol) else model.replace(lam=lam_symbol())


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
        In λ, with rational coefficients and a degree of at most 1,000.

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
    p = _checked(polynomial)
    if p.degree() > _LARGEST_DEGREE:
        raise InputValueError(
            f"maximise takes a degree of at most {_LARGEST_DEGREE:,}, not {p.degree():,}; search in floats"
        )
    places = [ZERO, *roots(p.derivative()), ONE]
    candidates = [Maximum(root.nearby(), _value(p, root.nearby()), root.is_rational) for root in places]
    # An irrational maximum is undervalued by about the square of the precision; that must not break a tie.
    top = max(candidate.value for candidate in candidates)
    return next(c for c in candidates if top - c.value <= (0 if c.exact else Fraction(1, 10**70)))


def assert_nonnegative(p: Number | sympy.Poly | sympy.Expr) -> None:
    """Assert that a number, or a polynomial at every λ in [0, 1], is at least 0.

    This is a proof: the real roots are isolated in exact arithmetic, and the sign is constant between them.
    Inside `check_claim` it means ``assert p >= 0``.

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
    given: Any = p.as_expr() if isinstance(p, sympy.Poly) else p
    if isinstance(given, sympy.Basic) and given.has(sympy.Float):
        raise InputTypeError(f"{p} has been rounded to floats; write Fraction(1, 2) for 0.5")
    if not (symbols := getattr(given, "free_symbols", None)):
        value = given if isinstance(given, Traced) else as_fraction(given, "p")
        if value < 0:
            raise NegativeValue(Fraction(0), value)
        return
    if not (ratio := isinstance(given, sympy.Expr) and as_ratio(given, next(iter(symbols)))):
        raise InputTypeError(f"expected a number, or a polynomial in λ with rational coefficients, not {p!r}")
    top, bottom = ratio
    if (lam := negative_at(top * bottom)) is not None:
        raise NegativeValue(lam, _value(top, lam) / _value(bottom, lam))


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
    if not isinstance(answer, Distribution):
        return _value(_checked(answer), point)
    first = next(iter(answer.values()), None)
    if not (answer.is_symbolic or isinstance(first, Traced)):
        raise InputTypeError(f"only a symbolic law depends on λ; this one is {answer.kind}")
    if isinstance(first, Traced):
        answer = first.trace.whole(answer)
    return answer.reweighted({value: _value(_checked(p), point) for value, p in answer.items()}, "exact")


def _value(polynomial: fmpq_poly, lam: Fraction) -> Fraction:
    return as_python_fraction(polynomial(as_fmpq(lam)))


def _checked(given: Any) -> fmpq_poly:
    """A polynomial, or a number of a claim's that stands for one."""
    p = given.polynomial() if isinstance(given, Traced) else given
    if not (isinstance(p, sympy.Poly) and p.is_univariate and p.domain in (sympy.ZZ, sympy.QQ)):
        raise InputTypeError(f"expected a sympy.Poly in λ with rational coefficients, not {p!r}")
    return from_sympy(p)
