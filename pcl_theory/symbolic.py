"""Answers as functions of λ: a class's probability, the λ that maximises it, values, and LaTeX.

A *polynomial* is a `sympy.Poly` in λ with rational coefficients, as `solve` gives for a symbolic λ.
"""

import math
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import sympy

from pcl_theory.answers.distribution import Distribution
from pcl_theory.display.tables import value_text
from pcl_theory.problem.checks import require_model
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_fraction
from pcl_theory.solver.api import solve

__all__ = ["Maximum", "class_probability", "evaluate", "latex", "maximise", "with_symbol"]

_PRECISION = sympy.Rational(1, 10**40)
_LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "\n": " ",
    }
)


class Maximum(NamedTuple):
    """The λ at which a polynomial is largest, and its exact value there, as `Fraction`s.

    `exact` is False if the maximiser is irrational; `lam` is then within 10⁻⁴⁰ of it.
    """

    lam: Fraction
    value: Fraction
    exact: bool

    def __repr__(self) -> str:
        if self.exact:
            return f"Maximum(lam={self.lam}, value≈{float(self.value):.6g})"
        return f"Maximum(lam≈{float(self.lam):.6g}, value≈{float(self.value):.6g})"


def with_symbol(model: Model) -> Model:
    """Return the model with the symbol ``lambda`` for λ, unless it has a symbol already."""
    require_model(model)
    return model if model.symbolic else model.replace(lam=sympy.Symbol("lambda"))


def class_probability(
    model: Model, t: int, vertex: Hashable, label: Hashable | None, **options: Any
) -> sympy.Poly:
    """Return the probability that a vertex has a class after `t` steps, as a polynomial in λ.

    The model's own λ is ignored. A `label` of None is undecided. `options` are those of `solve`.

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

    >>> lam = sympy.Symbol("lambda")
    >>> maximise(sympy.Poly(lam * (1 - lam) ** 2, lam))
    Maximum(lam=1/3, value≈0.148148)
    """
    _check_polynomial(polynomial)
    places = sorted([(Fraction(0), True), (Fraction(1), True), *_roots(polynomial.diff())])
    candidates = [Maximum(lam, evaluate(polynomial, lam), exact) for lam, exact in places]
    # An irrational maximum is undervalued by about the square of the precision; that must not break a tie.
    top = max(candidate.value for candidate in candidates)
    return next(c for c in candidates if top - c.value <= (0 if c.exact else Fraction(1, 10**70)))


def evaluate(answer: Any, lam: Any) -> Any:
    """Return a polynomial at a number λ as a `Fraction`, or a symbolic law as the exact law there."""
    point = as_fraction(lam, "lam (λ)")
    if not 0 <= point <= 1:
        raise InputValueError(f"lam (λ) must lie in [0, 1], not {lam}")
    if isinstance(answer, Distribution):
        if answer.kind != "symbolic":
            raise InputTypeError(f"only a symbolic law depends on λ; this one is {answer.kind}")
        return Distribution({value: evaluate(p, point) for value, p in answer.items()}, span=answer.span)
    _check_polynomial(answer)
    return as_fraction(answer.eval(sympy.Rational(point)))


def latex(answer: Any) -> str:
    r"""Return a polynomial or a `Fraction` as a LaTeX formula, or an exact or symbolic law as an array.

    >>> print(latex(sympy.Poly((2 + sympy.Symbol("lambda")) / 4)))
    \frac{\lambda}{4} + \frac{1}{2}
    """
    if not isinstance(answer, Distribution):
        return sympy.latex(
            answer.as_expr() if isinstance(answer, sympy.Poly) else sympy.Rational(as_fraction(answer))
        )
    if answer.kind not in ("exact", "symbolic"):
        raise InputTypeError(f"LaTeX is for exact and symbolic laws; this one is {answer.kind}")
    rows = "".join(f"{_latex_value(value)} & {latex(p)} \\\\\n" for value, p in answer.items())
    return (
        f"\\begin{{array}}{{c|l}}\n\\text{{value}} & \\text{{probability}} \\\\ \\hline\n{rows}\\end{{array}}"
    )


def _latex_value(value: Any) -> str:
    if isinstance(value, Fraction):
        return latex(value)
    if isinstance(value, tuple):
        return rf"\left({', '.join(map(_latex_value, value))}\right)"
    return rf"\text{{{value_text(value).translate(_LATEX_ESCAPES)}}}"


def _roots(polynomial: sympy.Poly) -> Iterator[tuple[Fraction, bool]]:
    """Each root in [0, 1], and whether it is given exactly."""
    for factor, _ in polynomial.factor_list()[1]:
        if factor.degree() == 1:
            root = as_fraction(-factor.nth(0) / factor.nth(1))
            if 0 <= root <= 1:
                yield root, True
        else:
            for (low, high), _ in factor.intervals(inf=0, sup=1, eps=_PRECISION / 2):
                scale = 2 * _PRECISION.q
                yield Fraction(math.floor(as_fraction((low + high) / 2) * scale), scale), False


def _check_polynomial(polynomial: Any) -> None:
    if not (
        isinstance(polynomial, sympy.Poly)
        and polynomial.is_univariate
        and polynomial.domain in (sympy.ZZ, sympy.QQ)
    ):
        raise InputTypeError(f"expected a sympy.Poly in λ with rational coefficients, not {polynomial!r}")
