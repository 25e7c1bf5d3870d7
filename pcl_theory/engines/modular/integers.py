"""Large integers: common multiples, moduli and the Chinese remainder theorem, by FLINT."""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpz

from pcl_theory.engines.modular.lanes import LARGEST_MODULUS

_SMALL = 64  # up to so many numbers are combined one by one, and more by halves
_LEAST_ROWS_FOR_ARRAYS = 16
_CANDIDATES_AT_ONCE = 2**11
_SMALL_PRIMES = [n for n in range(2**12) if fmpz(n).is_prime()]
_SMALL_PRODUCT = fmpz(math.prod(_SMALL_PRIMES))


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


def small_factors(number: fmpz) -> Iterator[tuple[int, int]]:
    """Yield each small prime that divides a number, in order, with its power, or 255 if that is less."""
    dividing = int(number.gcd(_SMALL_PRODUCT))
    for prime in _SMALL_PRIMES:
        if dividing % prime == 0:
            part = number.gcd(fmpz(prime) ** 255)
            yield prime, round(math.log(int(part), prime))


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

    def combine(self, weighted: np.ndarray) -> list[int | fmpz]:
        """Return, for each row of weighted residues of some x, the integer from 0 to M that is x × scale."""
        product = self.product if self._halves else int(self.product)  # short ones are faster as Python's
        return [total % product for total in self._sums(weighted)]

    def _weights(self, scale: fmpz, others: fmpz) -> list[int]:
        scale, others = scale % self.product, others % self.product
        if self._halves:
            left, right = self._halves
            return left._weights(scale, others * right.product) + right._weights(scale, others * left.product)
        return [int(scale % m) * pow(int(others * (self.product // m) % m), -1, m) % m for m in self._primes]

    def _sums(self, weighted: np.ndarray) -> Sequence[int | fmpz]:
        if self._halves:
            (left, right), half = self._halves, len(self._primes) // 2
            pairs = zip(left._sums(weighted[:, :half]), right._sums(weighted[:, half:]), strict=True)
            return [first * right.product + second * left.product for first, second in pairs]
        product = int(self.product)
        return _dot_products(weighted % np.array(self._primes), [product // m for m in self._primes])


def _dot_products(rows: np.ndarray, factors: Sequence[int]) -> list[int]:
    """The sum of each row's products with up to `_SMALL` long factors; entries are from 0 to 2⁶³.

    It is long multiplication in base 2¹⁶. Before its carry a place is below 2⁴⁰, so floats hold it exactly.
    """
    if len(rows) < _LEAST_ROWS_FOR_ARRAYS:
        return [sum(map(operator.mul, row, factors)) for row in rows.tolist()]
    length = max(factors).bit_length() // 16 + 1
    digits = np.frombuffer(b"".join(factor.to_bytes(2 * length, "little") for factor in factors), "<u2")
    parts = np.ascontiguousarray(rows, "<u8").view("<u2").reshape(len(rows), -1, 4)
    places, table = np.zeros((length + 5, len(rows))), digits.reshape(-1, length).T.astype(float)
    for shift in range(4):
        places[shift : shift + length] += table @ parts[..., shift].T.astype(float)
    # With the rows end to end, every fourth place is a 64-bit word of one integer, and Python carries.
    words = places.T.astype("<u8", order="C").ravel()
    total = sum(int.from_bytes(words[shift::4].tobytes(), "little") << 16 * shift for shift in range(4))
    data, size = total.to_bytes(2 * len(words), "little"), 2 * len(places)
    return [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]
