"""Bins of a law of numbers."""

import bisect
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pcl_theory.answers.values import as_limit
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import Number, as_fraction


@dataclass(frozen=True)
class Bins(Sequence[Fraction]):
    """The edges of `size` bins from `low` to `high`, which are equal unless they are `listed`."""

    low: Fraction
    high: Fraction
    size: int
    listed: tuple[Fraction, ...] = ()

    @classmethod
    def between(cls, edges: Iterable[Number]) -> "Bins":
        """Return the bins with these edges."""
        exact = tuple(as_fraction(edge, "the edge of a bin") for edge in edges)
        if len(exact) < 2 or any(left >= right for left, right in itertools.pairwise(exact)):
            raise InputValueError("bins need at least two edges, in increasing order, such as [0, 0.5, 1]")
        return cls(exact[0], exact[-1], len(exact) - 1, exact)

    def holding(self, value: Any) -> tuple[Fraction, ...]:
        """Return the left edge of a value's bin; on an inner edge of both, first that nearer the middle."""
        number = as_limit(value)
        if not self.low <= number <= self.high:
            raise InputValueError(f"the value {value} lies outside the bins, from {self.low} to {self.high}")
        if self.listed:
            place = bisect.bisect_right(self.listed, number) - 1
        else:
            place = (number - self.low) * self.size // (self.high - self.low or 1)
        place = min(place, self.size - 1)
        right = self[place]
        if place == 0 or number != right:
            return (right,)
        left = self[place - 1]
        return (right, left) if 2 * place <= self.size else (left, right)

    def __len__(self) -> int:
        return self.size + 1

    def __getitem__(self, place: Any) -> Any:
        if self.listed or isinstance(place, slice):
            return (self.listed or tuple(self))[place]
        return self.low + (self.high - self.low) * range(len(self))[place] / self.size
