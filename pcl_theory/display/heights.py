"""Laws as arrays to draw: which values or bins they share, their heights, and how sure those are."""

import heapq
import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.values import in_order, meant
from pcl_theory.display.drawing import DEFAULT_BINS, MOST_VALUES, STANDARD_ERRORS
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import as_count, as_fraction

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

    laws: list[Distribution]
    values: list[Any]
    span: tuple[Any, Any] | None
    bins: int | None

    @classmethod
    def of(cls, laws: Sequence[Distribution], bins: int | None, values: Sequence[Any] | None) -> "Scale":
        """Choose the values or bins for some laws; `laws` are then binned alike."""
        every = list(dict.fromkeys(value for law in laws for value in law))
        span = common_span(laws) if all(map(is_quantity, every)) else None
        if bins is None and values is None and span and _too_many(every, span):
            bins = DEFAULT_BINS
        if bins is None:
            shown = sorted(every) if span else _likeliest(laws, every)
            return cls(list(laws), shown if values is None else _asked(laws, values), span, None)
        binned = [law.map(lambda value: value, span=span).bins(bins) for law in laws]
        low, high = map(as_fraction, span or (0, 1))
        edges = [low + ((high - low) / bins or 1) * place for place in range(as_count(bins, "bins"))]
        return cls(binned, edges if values is None else _asked(binned, values), span, bins)

    @property
    def named(self) -> bool:
        """Whether the values are names, which stand at 0, 1, 2 and so on."""
        return not all(map(is_quantity, self.values)) or self.span is None

    @property
    def whole(self) -> bool:
        """Whether the values are counts."""
        return self.bins is None and all(isinstance(value, numbers.Integral) for value in self.values)

    @property
    def extent(self) -> float:
        """The length of the span."""
        return (float(self.span[1] - self.span[0]) if self.span else 0.0) or 1.0

    @property
    def places(self) -> np.ndarray:
        """Where each value, or the middle of each bin, goes."""
        if self.named:
            return np.arange(len(self.values), dtype=float)
        return np.array(self.values, dtype=float) + (self.extent / self.bins / 2 if self.bins else 0)

    @property
    def room(self) -> float:
        """How wide the bars of one value may be."""
        if self.bins:
            return self.extent / self.bins
        if self.named or self.whole:
            return 0.7
        gap = np.diff(np.sort(self.places)).min(initial=self.extent)
        return float(np.clip(0.8 * gap, self.extent / 120, self.extent / 25))


def check_drawable(law: object) -> None:
    """Refuse what has no heights."""
    if not isinstance(law, Distribution):
        raise InputTypeError(
            f"expected a Distribution, such as result.domination(vertex), not {type(law).__name__}"
        )
    if law.kind == "symbolic":
        raise InputTypeError("a symbolic law has no heights to draw; solve the model with a number for lam")


def is_quantity(value: Any) -> bool:
    """Return whether a value has a place on a number line."""
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)


def common_span(laws: Sequence[Distribution]) -> tuple[Any, Any] | None:
    """Return the range that holds the values and spans of some laws of numbers."""
    ends = [end for law in laws for end in (*(law.span or ()), *law) if math.isfinite(end)]
    return (min(ends), max(ends)) if ends else None


def masses(law: Distribution, values: Sequence[Any]) -> Heights:
    """Return the probability of each value."""
    rows = [[float(each.get(value, 0)) for value in values] for each in (law, *law.repeats)]
    return _heights(law, np.array(rows))


def cdf_grid(laws: Sequence[Distribution]) -> np.ndarray:
    """Return the ends of the span and each value at which a CDF rises visibly, on a linear or log axis."""
    for law in laws:
        if not law.numeric:
            example = next(value for value in law if not isinstance(value, numbers.Real))
            raise InputValueError(f"a CDF needs numbers, and this law has values such as {example!r}")
    places = [np.array(common_span(laws) or (), dtype=float)]
    for law in filter(None, laws):
        below = np.cumsum(np.array(list(law.values()), dtype=float)).clip(min=1e-300)
        steps = np.floor(_CDF_RESOLUTION * below) + np.floor(50 * np.log10(below))
        places.append(np.array(list(law), dtype=float)[np.diff(steps, prepend=-np.inf) > 0])
    grid = np.unique(np.concatenate(places))
    return grid[np.isfinite(grid)]


def cumulative(law: Distribution, grid: np.ndarray) -> Heights:
    """Return the CDF at each place of a grid."""
    rows = []
    for each in (law, *law.repeats):
        below = np.cumsum([0.0, *map(float, each.values())])
        rows.append(below[np.searchsorted(np.array(list(each), dtype=float), grid, side="right")])
    return _heights(law, np.array(rows))


def _heights(law: Distribution, rows: np.ndarray) -> Heights:
    """From the law's own row of probabilities, and then one for each repeat."""
    middle, error = rows[0].clip(max=1), np.zeros(rows.shape[1])
    if law.runs:
        error = np.sqrt(middle * (1 - middle) / law.runs)
    elif len(law.repeats) > 1:
        error = law._independent(rows[1:]).std(axis=0, ddof=1) / math.sqrt(len(law.repeats))
    return Heights(middle, error, float(law.missing))


def _too_many(values: list[Any], span: tuple[Any, Any]) -> bool:
    return len(values) > MOST_VALUES and span[0] < span[1]


def _asked(laws: Sequence[Distribution], values: Sequence[Any]) -> list[Any]:
    """The values as the laws know them: 0.2 for 1/5, "undecided" for None."""
    known = {value: None for law in laws for value in law}
    numeric = all(law.numeric for law in laws)
    return [meant(value, known, None, numeric=numeric) for value in values]


def _likeliest(laws: Sequence[Distribution], every: list[Any]) -> list[Any]:
    """The values in their order, without the rarest if they are too many to draw."""
    most = _MOST_TUPLES if any(isinstance(value, tuple) for value in every) else MOST_VALUES
    chosen = set(heapq.nlargest(most, every, key=lambda value: max(law.get(value, 0) for law in laws)))
    return in_order([value for value in every if value in chosen])
