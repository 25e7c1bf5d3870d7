"""Between FLINT's numbers and polynomials, in which we compute, and those that users get."""

import copyreg
import numbers
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import fmpq, fmpq_poly

if TYPE_CHECKING:
    import sympy

# A solution holds these, and goes to other processes.
copyreg.pickle(fmpq_poly, lambda polynomial: (fmpq_poly, (polynomial.coeffs(),)))


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    numerator: int
    denominator: int


def as_python_fraction(value: fmpq) -> Fraction:
    """Return the `Fraction` without reducing it again, which takes Python minutes for a million digits."""
    return Fraction(_LowestTerms(int(value.p), int(value.q)))  # type: ignore[call-overload]


def as_fmpq(value: Any) -> fmpq:
    """Return a rational number of any type as FLINT's."""
    return value if isinstance(value, fmpq) else fmpq(int(value.numerator), int(value.denominator))


def lam_symbol() -> "sympy.Symbol":
    """Return the symbol that stands for λ unless a model has its own."""
    import sympy

    return sympy.Symbol("lambda")


def as_sympy(polynomial: fmpq_poly, symbol: "sympy.Symbol") -> "sympy.Poly":
    """Return the polynomial as users get it."""
    import sympy

    coefficients = polynomial.coeffs()[::-1]
    if sympy.QQ.dtype is not fmpq:
        coefficients = [sympy.QQ(int(number.p), int(number.q)) for number in coefficients]
    try:  # ten times as fast as Poly(...), which parses options
        return sympy.Poly.new(sympy.polys.polyclasses.DMP(coefficients, sympy.QQ), symbol)
    except (AttributeError, TypeError):
        return sympy.Poly(coefficients, symbol, domain=sympy.QQ)


def from_sympy(polynomial: "sympy.Poly") -> fmpq_poly:
    """Return a polynomial with rational coefficients as FLINT's."""
    return fmpq_poly([as_fmpq(number) for number in reversed(polynomial.as_list(native=True))])


def as_ratio(expression: Any, symbol: "sympy.Symbol") -> tuple[fmpq_poly, fmpq_poly] | None:
    """Return an expression as the ratio of two polynomials, if their coefficients are rational."""
    import sympy

    parts = [part.as_poly(symbol) for part in sympy.sympify(expression).as_expr().as_numer_denom()]
    if not all(part is not None and part.domain in (sympy.ZZ, sympy.QQ) for part in parts):
        return None
    return from_sympy(parts[0]), from_sympy(parts[1])
