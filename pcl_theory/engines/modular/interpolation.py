"""Polynomials in λ from their values at λ = 0, 1/d, ..., 1, for a degree of at most d."""

import functools
import math
from collections.abc import Sequence

from flint import fmpq_poly, fmpz, fmpz_mat, fmpz_poly


def interpolate(values: Sequence[Sequence[int | fmpz]], denominator: fmpz) -> list[fmpq_poly]:
    """Return polynomials from the numerators of their values, which have one row for each point."""
    degree = len(values) - 1
    coefficients = (fmpz_mat(list(values)).transpose() * _lagrange_basis(degree)).tolist()
    return [fmpq_poly(fmpz_poly(row), denominator * math.factorial(degree)) for row in coefficients]


@functools.lru_cache(maxsize=32)
def _lagrange_basis(degree: int) -> fmpz_mat:
    """Row j has the coefficients of the polynomial that is d! at λ = j/d, and 0 at the other points."""
    factors = [fmpz_poly([-point, degree]) for point in range(degree + 1)]
    if degree == 0:
        return fmpz_mat([[1]])
    whole = math.prod(factors, start=fmpz_poly([1]))
    signs = [(-1) ** (degree - point) * math.comb(degree, point) for point in range(degree + 1)]
    return fmpz_mat([(whole // factor * sign).coeffs() for factor, sign in zip(factors, signs, strict=True)])
