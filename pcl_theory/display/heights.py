"""Laws as arrays to draw: which values or bins they share, their heights, and how sure those are."""

import heapq
import itertools
import math
import numbers
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from pcl_theory.display.drawing import DEFAULT_BINS, MOST_VALUES, STANDARD_ERRORS
from pcl_theory.display.protocol import Law
from pcl_theory.problem.errors import InputTypeError, InputValueError

Bins: TypeAlias = int | Iterable[Any]
"""A number of equal bins, or the edges of any."""

_CDF_RESOLUTION = 2000
_MOST_TUPLES = 30


@dataclass(frozen=True)
class Heights:
    """Probabilities, with their standard errors (0 if there are none) and the probability that is missing."""

    middle: np.ndarray
    error: np.ndarray
    missing: float

    @property
    def low(self) -> np.ndarray:
        """The lower ends of the error bars."""
        low = self.middle - STANDARD_ERRORS * self.error
        return np.where(low < self.middle / 20, 0, low)  # an end just above 0 would stretch a log axis

    @property
    def high(self) -> np.ndarray:
        """The upper ends of the error bars."""
        return np.minimum(1, self.middle + STANDARD_ERRORS * self.error + self.missing)

    @property
    def certain(self) -> bool:
        """Whether there is nothing to draw around the heights."""
        return not (self.missing or self.error.any())


@dataclass(frozen=True)
class Scale:
    """What the laws on one axis share: their values, or the left edges of their bins."""

    laws: list[Law]
    values: list[Any]
    span: tuple[Any, Any] | None
    edges: Sequence[Any] = ()

    @classmethod
    def of(cls, laws: Sequence[Law], bins: Bins | None, values: Sequence[Any] | None) -> "Scale":
        """Choose the values or bins for some laws; `laws` are then binned alike."""
        every = list(dict.fromkeys(value for law in laws for value in law))
        span = common_span(laws) if all(map(is_quantity, every)) else None
        if bins is None:
            bins = min((law.edges for law in laws if law.edges), key=len, default=None)
        if bins is None and values is None and span and span[0] < span[1] and len(every) > MOST_VALUES:
            bins = DEFAULT_BINS
        if bins is None:
            shown = sorted(every) if span else _likeliest(laws, every)
            return cls(list(laws), shown if values is None else _asked(laws, values), span)
        bins = list(bins) if isinstance(bins, Iterator) else bins
        low, high = span or (0, 1)
        binned = [law.described(span=(low, high if high > low else low + 1)).bins(bins) for law in laws]
        edges = list(binned[0].edges or ())
        for own in filter(None, (law.edges for law in laws)):
            if {edge for edge in edges if own[0] < edge < own[-1]} - set(own):
                raise InputValueError(
                    "these bins would cut those of a binned law; draw the law before binning"
                )
        return cls(
            binned, edges[:-1] if values is None else _asked(binned, values), (edges[0], edges[-1]), edges
        )

    @property
    def named(self) -> bool:
        """Whether the values are names, which stand at 0, 1, 2 and so on."""
        return not all(map(is_quantity, self.values)) or self.span is None

    @property
    def whole(self) -> bool:
        """Whether the values are counts."""
        return not self.edges and all(isinstance(value, numbers.Integral) for value in self.values)

    @property
    def extent(self) -> float:
        """The length of the span."""
        return (float(self.span[1] - self.span[0]) if self.span else 0.0) or 1.0

    @property
    def places(self) -> np.ndarray:
        """Where each value, or the middle of each bin, goes."""
        if self.named:
            return np.arange(len(self.values), dtype=float)
        return np.array(self.values, dtype=float) + (self.widths / 2 if self.edges else 0)

    @property
    def widths(self) -> np.ndarray:
        """How wide the bars of each value may be."""
        if self.edges:
            widths = {left: float(right - left) for left, right in itertools.pairwise(self.edges)}
            return np.array([widths.get(value, 0) for value in self.values])
        if self.named or self.whole:
            return np.full(len(self.values), 0.7)
        gap = np.diff(np.sort(self.places)).min(initial=self.extent)
        return np.full(len(self.values), np.clip(0.8 * gap, self.extent / 120, self.extent / 25))


def require_numbers(answer: Any) -> None:
    """Refuse a law or a result whose probabilities are symbolic."""
    if answer.is_symbolic:
        raise InputTypeError("symbolic probabilities cannot be drawn; solve the model with a number for lam")


def in_order(law: Law, values: Sequence[Any]) -> list[Any]:
    """Return each of some values once, as a law of that quantity lists them."""
    return list(law.reweighted(dict.fromkeys(values, 1), "exact"))


def is_quantity(value: Any) -> bool:
    """Return whether a value has a place on a number line."""
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)


def common_span(laws: Sequence[Law]) -> tuple[Any, Any] | None:
    """Return the range that holds the values and spans of some laws of numbers."""
    ends = [end for law in laws for end in (*(law.span or ()), *law) if is_quantity(end)]
    return (min(ends), max(ends)) if ends else None


def masses(law: Law, values: Sequence[Any]) -> Heights:
    """Return the probability of each value."""
    rows = [[float(each.get(value, 0)) for value in values] for each in (law, *law.repeats)]
    return _heights(law, np.array(rows))


def binned_masses(law: Law, scale: Scale) -> Heights:
    """Return the probability of each bin at its left edge, and of the last at its right edge too."""
    return masses(law, [*scale.values, scale.values[-1]])


def cdf_grid(laws: Sequence[Law]) -> np.ndarray:
    """Return the ends of the span and each value at which a CDF rises visibly, on a linear or log axis."""
    horizons = [law.horizon for law in laws if hasattr(law, "horizon")]
    places = [np.array([*(common_span(laws) or ()), *horizons], dtype=float)]
    for law in filter(None, laws):
        below = np.cumsum(np.array(list(law.values()), dtype=float)).clip(min=1e-300)
        steps = np.floor(_CDF_RESOLUTION * below) + np.floor(50 * np.log10(below))
        places.append(_numbers(law)[np.diff(steps, prepend=-np.inf) > 0])
    grid = np.unique(np.concatenate(places))
    return grid[np.isfinite(grid) & (grid <= min(horizons, default=np.inf))]


def cumulative(law: Law, grid: Any) -> Heights:
    """Return the CDF at each place of a grid."""
    rows = []
    for each in (law, *law.repeats):
        below = np.cumsum([0.0, *map(float, each.values())])
        rows.append(below[np.searchsorted(_numbers(each), grid, side="right")])
    return _heights(law, np.array(rows))


def _numbers(law: Law) -> np.ndarray:
    """The values of a law. The "later" of a first passage is above them all."""
    others = [value for value in law if not isinstance(value, numbers.Real)]
    if others and not hasattr(law, "horizon"):
        raise InputValueError(f"a CDF needs numbers, and this law has values such as {others[0]!r}")
    return np.array([np.inf if value in others else value for value in law], dtype=float)


def _heights(law: Law, rows: np.ndarray) -> Heights:
    """From the law's own row of probabilities, and then one for each repeat."""
    middle, error = rows[0].clip(max=1), np.zeros(rows.shape[1])
    if law.runs:
        error = np.sqrt(middle * (1 - middle) / law.runs)
    elif len(law.repeats) > 1:
        error = law.estimates(rows[1:]).std(axis=0, ddof=1) / math.sqrt(len(law.repeats))
    return Heights(middle, error, float(law.missing))


def _asked(laws: Sequence[Law], values: Sequence[Any]) -> list[Any]:
    """The values as the laws know them: 0.2 for 1/5, "undecided" for None."""
    return [next((law for law in laws if law.meant(asked) in law), laws[0]).meant(asked) for asked in values]


def _likeliest(laws: Sequence[Law], every: list[Any]) -> list[Any]:
    """The values in their order, without the rarest if they are too many to draw."""
    most = _MOST_TUPLES if any(isinstance(value, tuple) for value in every) else MOST_VALUES
    chosen = set(heapq.nlargest(most, every, key=lambda value: max(law.get(value, 0) for law in laws)))
    return in_order(laws[0], [value for value in every if value in chosen])
