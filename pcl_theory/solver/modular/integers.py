"""Large integers: common multiples, moduli, the Chinese remainder theorem and fractions, by FLINT."""

import functools
import itertools
import math
import numbers
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from pcl_theory.solver.modular.lanes import LARGEST_MODULUS

_SMALL = 64  # up to so many numbers are combined one by one, and more by halves
_CANDIDATES_AT_ONCE = 2**11


def common_multiple(values: Sequence[int]) -> fmpz:
    """Return the least common multiple."""
    if len(values) <= _SMALL:
        return fmpz(math.lcm(*values))
    half = len(values) // 2
    return common_multiple(values[:half]).lcm(common_multiple(values[half:]))


def product(values: Sequence[fmpz]) -> fmpz:
    """Return the product, by halves, which keeps the factors alike in length."""
    if len(values) <= 2:
        return math.prod(values, start=fmpz(1))
    return product(values[: len(values) // 2]) * product(values[len(values) // 2 :])


def primes_coprime_to(number: fmpz) -> Iterator[int]:
    """Yield the primes below `LARGEST_MODULUS` that do not divide a number, the largest first."""
    for block in itertools.count():
        primes, together = _primes(block)
        rest = number % together
        yield from (prime for prime in primes if rest % prime)


@functools.cache
def _primes(block: int) -> tuple[list[int], fmpz]:
    top = LARGEST_MODULUS - 1 - block * _CANDIDATES_AT_ONCE
    primes = [n for n in range(top, top - _CANDIDATES_AT_ONCE, -2) if fmpz(n).is_prime()]
    return primes, fmpz(math.prod(primes))


class Remainders:
    """The remainder theorem for distinct primes m_i with the product M, on a tree of products."""

    def __init__(self, primes: Sequence[int]) -> None:
        self._primes, half = primes, len(primes) // 2
        self._halves = (
            (Remainders(primes[:half]), Remainders(primes[half:])) if len(primes) > _SMALL else None
        )
        self.product: fmpz = (
            self._halves[0].product * self._halves[1].product if self._halves else fmpz(math.prod(primes))
        )

    def weights(self, scale: fmpz) -> list[int]:
        """Return scale / (M / m_i) modulo each m_i: what a residue is multiplied by before `combine`."""
        return self._weights(scale, fmpz(1))

    def combine(self, weighted: np.ndarray) -> list[fmpz]:
        """Return, for each row of weighted residues of some x, the integer from 0 to M that is x × scale."""
        return [total % self.product for total in self._sums(weighted)]

    def _weights(self, scale: fmpz, others: fmpz) -> list[int]:
        scale, others = scale % self.product, others % self.product
        if self._halves:
            left, right = self._halves
            return left._weights(scale, others * right.product) + right._weights(scale, others * left.product)
        return [int(scale % m) * pow(int(others * (self.product // m) % m), -1, m) % m for m in self._primes]

    def _sums(self, weighted: np.ndarray) -> list[fmpz]:
        if self._halves:
            (left, right), half = self._halves, len(self._primes) // 2
            pairs = zip(left._sums(weighted[:, :half]), right._sums(weighted[:, half:]), strict=True)
            return [first * right.product + second * left.product for first, second in pairs]
        units = fmpz_mat([[self.product // m] for m in self._primes])
        return (fmpz_mat(weighted.tolist()) * units).entries()


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    numerator: int
    denominator: int


def as_python_fraction(value: fmpq) -> Fraction:
    """Return the `Fraction` without reducing it again, which takes Python minutes for a million digits."""
    return Fraction(_LowestTerms(int(value.p), int(value.q)))  # type: ignore[call-overload]
