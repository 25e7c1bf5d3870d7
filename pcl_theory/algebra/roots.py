"""The roots of rational polynomials between 0 and 1, and signs there, in exact arithmetic."""

import functools
import itertools
from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq, fmpq_poly, fmpz_poly

from pcl_theory.algebra.polynomials import as_fmpq, as_python_fraction
from pcl_theory.problem.numbers import simplest_between

_PLUS_ONE = fmpz_poly([1, 1])


@functools.total_ordering
class Root:
    """A real algebraic number: the only root of an irreducible polynomial from `low` to `high`.

    The two are equal if it is rational. Otherwise they close in on it as far as a question needs.
    """

    def __init__(self, polynomial: fmpq_poly, low: fmpq, high: fmpq) -> None:
        self.polynomial, self.low, self.high = polynomial, low, high
        self.is_rational = low == high

    @classmethod
    def at(cls, value: Fraction | fmpq | int) -> "Root":
        """Return a rational number."""
        exact = as_fmpq(value)
        return cls(fmpq_poly([-exact.p, exact.q]), exact, exact)

    def nearby(self) -> Fraction:
        """Return the number if it is rational, and else a fraction within 10^−40 of it."""
        while (self.high - self.low) * 10**40 > 1:
            self._narrow()
        return as_python_fraction(self.low)

    def sign(self, polynomial: fmpq_poly) -> int:
        """Return the sign of a polynomial here: −1, 0 or 1."""
        if not self.is_rational:
            if not polynomial % self.polynomial:
                return 0
            while not polynomial(self.low) or _sign_changes(polynomial, self.low, self.high):
                self._narrow()
        value = polynomial(self.low).p
        return (value > 0) - (value < 0)

    def simplest_below(self, other: "Root") -> "Root":
        """Return the fraction with the smallest denominator strictly between this and a larger number."""
        while True:
            simplest = Root.at(simplest_between(*map(as_python_fraction, (self.low, other.high))))
            if self < simplest < other:  # comparing narrows them, so the next try differs
                return simplest
            self._narrow()
            other._narrow()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Root) or self.polynomial != other.polynomial:
            return False
        low, high = max(self.low, other.low), min(self.high, other.high)
        return low <= high and self.polynomial(low) * self.polynomial(high) <= 0

    def __lt__(self, other: "Root") -> bool:
        if self == other:
            return False
        while self.low <= other.high and other.low <= self.high:
            self._narrow()
            other._narrow()
        return self.low < other.low

    def _narrow(self) -> None:
        middle = (self.low + self.high) / 2
        if (self.polynomial(middle) > 0) == (self.polynomial(self.low) > 0):
            self.low = middle
        else:
            self.high = middle


ZERO, ONE = Root.at(0), Root.at(1)


def roots(polynomial: fmpq_poly, low: Root = ZERO, high: Root = ONE) -> list[Root]:
    """Return each root strictly between two numbers, once and in order; none for a constant.

    >>> [float(root.nearby()) for root in roots(fmpq_poly([-1, 0, 2]) * fmpq_poly([-1, 4]) ** 2)]
    [0.25, 0.7071067811865476]
    """
    if not _sign_changes(polynomial, low.low, high.high):
        return []
    found = []
    for whole, _ in polynomial.numer().factor()[1]:
        factor = fmpq_poly(whole)
        if factor.degree() == 1:
            found.append(Root.at(-factor[0] / factor[1]))
        else:
            found += _isolated(factor, low.low, high.high)
    return sorted(root for root in found if low < root < high)


def _isolated(factor: fmpq_poly, low: fmpq, high: fmpq) -> Iterator[Root]:
    """Bisect. An irreducible polynomial has simple roots, and none at a rational point."""
    pending = [(low, high)]
    while pending:
        low, high = pending.pop()
        if (changes := _sign_changes(factor, low, high)) == 1:
            yield Root(factor, low, high)
        elif changes:
            pending += itertools.pairwise([low, (low + high) / 2, high])


def _sign_changes(polynomial: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """Descartes' rule: the number of roots strictly between the two, or an even number more."""
    if (low, high) != (0, 1):
        polynomial = polynomial(fmpq_poly([low, high - low]))
    on_half_line = fmpz_poly(polynomial.numer().coeffs()[::-1])(_PLUS_ONE)
    signs = [coefficient > 0 for coefficient in on_half_line.coeffs() if coefficient]
    return sum(this != following for this, following in itertools.pairwise(signs))
