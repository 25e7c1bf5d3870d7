"""One immutable type for every law, with how it was obtained and how far it can be trusted."""

import math
import numbers
import statistics
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NoReturn, get_args

import numpy as np

from pcl_theory.display import tables
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import as_count, as_fraction

Kind = Literal["exact", "symbolic", "float", "bounded", "estimated", "simulated"]
Weights = Mapping[Any, Any]

_UNDERFLOW = 1e-280  # more than all that a float solution can lose below the smallest float


class Distribution(Mapping[Any, Any]):
    """An immutable mapping from value to probability, without zero entries.

    ============  =============================================  ===========================
    `kind`        probabilities                                  how far to trust them
    ============  =============================================  ===========================
    "exact"       `Fraction`                                     exact
    "symbolic"    `sympy.Poly` in λ                              exact
    "float"       float, within a relative error of `rounding`   ``*_bounds``
    "bounded"     lower bounds; pruning dropped `missing`        ``*_bounds``
    "estimated"   the mean of independent unbiased `repeats`     ``*_error``
    "simulated"   frequencies among `runs`                       ``*_error``
    ============  =============================================  ===========================

    A float probability below 10⁻²⁸⁰ may have underflowed; the bounds allow for that.

    Parameters
    ----------
    weights : mapping
        Probabilities; for a simulated law, the number of runs with each value.
    span : pair of numbers, optional
        The range in which any value must lie, seen or not. Bounds on a pruned mean need it.

    Examples
    --------
    >>> law = Distribution({1: Fraction(1, 4), 3: Fraction(3, 4)})
    >>> law.mean(), law.cdf(2), law.quantile(0.5)
    (Fraction(5, 2), Fraction(1, 4), 3)
    """

    kind: Kind
    missing: Any
    rounding: float
    repeats: tuple["Distribution", ...]
    span: tuple[Any, Any] | None
    runs: int
    _weights: dict[Any, Any]

    def __init__(
        self,
        weights: Weights,
        kind: Kind = "exact",
        *,
        missing: Any = 0,
        rounding: float = 0.0,
        repeats: Sequence["Distribution"] = (),
        span: tuple[Any, Any] | None = None,
    ) -> None:
        if kind not in get_args(Kind):
            raise InputValueError(f"kind must be one of {get_args(Kind)}, not {kind!r}")
        kept = {value: weight for value, weight in weights.items() if weight}
        if kind != "symbolic" and not all(weight > 0 for weight in kept.values()):
            raise InputValueError("probabilities must be numbers of at least 0")
        if kind == "exact" and not all(isinstance(weight, numbers.Rational) for weight in kept.values()):
            raise InputTypeError("exact probabilities must be Fractions; pass kind='float' for floats")
        runs = sum(kept.values()) if kind == "simulated" else 0
        vars(self).update(
            _weights={value: kept[value] for value in _in_order(list(kept))},
            kind=kind,
            missing=missing,
            rounding=rounding,
            repeats=tuple(repeats),
            span=span,
            runs=as_count(runs, "the number of runs"),
        )

    @classmethod
    def from_repeats(cls, repeats: Sequence["Distribution"]) -> "Distribution":
        """Return the mean of independent unbiased estimates."""
        values = dict.fromkeys(value for repeat in repeats for value in repeat)
        mean = {value: statistics.fmean(repeat.get(value, 0.0) for repeat in repeats) for value in values}
        return cls(mean, "estimated", repeats=repeats, span=repeats[0].span)

    def __getitem__(self, value: Any) -> Any:
        return self._weights[value] / self.runs if self.runs else self._weights[value]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Distribution is immutable")

    @cached_property
    def numeric(self) -> bool:
        """Whether every value is a number, so that means and CDFs make sense."""
        return all(isinstance(value, numbers.Real) for value in self)

    def count(self, value: Any) -> int:
        """Return how many simulated runs gave `value`."""
        self._require("count", "simulated")
        return int(self._weights.get(self._value(value), 0))

    def map(
        self, function: Callable[[Any], Hashable], *, span: tuple[Any, Any] | None = None
    ) -> "Distribution":
        """Return the law of ``function(value)``; `span` is the range of the function, if known."""
        weights: dict[Any, Any] = {}
        for value, weight in self._weights.items():
            image = function(value)
            weights[image] = weights[image] + weight if image in weights else weight
        return Distribution(
            weights,
            self.kind,
            missing=self.missing,
            rounding=self._rounding_after(len(self) - len(weights)),
            repeats=[repeat.map(function, span=span) for repeat in self.repeats],
            span=span,
        )

    def bins(self, count: int = 100) -> "Distribution":
        """Return the law of the left edge of the value's bin, among `count` equal bins over `span`.

        A bin holds its left edge, and the last one its right edge too.
        """
        count = as_count(count, "the number of bins", minimum=1)
        self._require_numbers("bins")
        low, high = map(as_fraction, self.span or (min(self), max(self)))
        width = (high - low) / count or Fraction(1)
        return self.map(
            lambda value: low + width * min(count - 1, (as_fraction(value) - low) // width), span=(low, high)
        )

    def prob(self, value: Any) -> Any:
        """Return P(X = value): 0 outside the support, and a lower bound if pruned."""
        return self.get(self._value(value), self._zero)

    def cdf(self, value: Any) -> Any:
        """Return P(X ≤ value); a lower bound if pruned."""
        self._require_numbers("cdf")
        limit = _meaning(value)
        total = sum((weight for x, weight in self._weights.items() if _at_most(x, limit)), self._zero)
        return total / self.runs if self.runs else total

    def mean(self) -> Any:
        """Return E[X]; if pruned, the mean over what was kept."""
        self._require_numbers("mean")
        self._require_mass("mean")
        return self._average(lambda value: value)

    def var(self) -> Any:
        """Return the variance; if pruned, over what was kept."""
        mean = self.mean()
        return self._average(lambda value: (value - mean) ** 2)

    def quantile(self, q: Any) -> Any:
        """Return the smallest value whose CDF is at least `q`; if pruned, among what was kept."""
        if self.kind == "symbolic":
            raise InputTypeError("a quantile depends on λ; solve the model with a number for lam")
        self._require_numbers("quantile")
        self._require_mass("quantile")
        level = as_fraction(q, "q")
        if not 0 <= level <= 1:
            raise InputValueError(f"q must lie in [0, 1], not {q}")
        needed, below = level * Fraction(sum(self._weights.values())), 0
        for value, weight in self._weights.items():
            below += weight
            if below >= needed:
                return value
        return max(self)

    def prob_bounds(self, value: Any) -> tuple[Any, Any]:
        """Return a rigorous (low, high) for P(X = value), allowing for pruning and rounding."""
        return self._event_bounds(self.prob(value))

    def cdf_bounds(self, value: Any) -> tuple[Any, Any]:
        """Return a rigorous (low, high) for P(X ≤ value)."""
        return self._event_bounds(self.cdf(value))

    def mean_bounds(self) -> tuple[Any, Any]:
        """Return a rigorous (low, high) for E[X]; the dropped mass may lie anywhere in `span`."""
        self._require("bounds", "exact", "float", "bounded")
        self._require_numbers("mean")
        if self.missing and self.span is None:
            raise InputTypeError(
                "bounds on a pruned mean need the range of the values; pass span=(low, high)"
            )
        ends = self.span if self.missing and self.span else (0, 0)
        kept = sum(value * probability for value, probability in self.items())
        slack = self._rounding_after(len(self) + 4) * max(map(abs, [*self, *ends])) if self.rounding else 0
        return kept + self.missing * ends[0] - slack, kept + self.missing * ends[1] + slack

    def prob_error(self, value: Any) -> float:
        """Return the standard error of `prob`."""
        return self._event_error(lambda law: law.prob(value))

    def cdf_error(self, value: Any) -> float:
        """Return the standard error of `cdf`."""
        return self._event_error(lambda law: law.cdf(value))

    def mean_error(self) -> float:
        """Return the standard error of `mean`."""
        if self.kind == "simulated":
            return math.sqrt(self.var() / (self.runs - 1)) if self.runs > 1 else math.nan
        return self._repeat_error(Distribution.mean)

    def plot(self, ax: Any = None, **style: Any) -> Any:
        """Draw the law, with its bounds or standard errors, and return the matplotlib axes."""
        from pcl_theory.display.drawing import draw_distribution

        return draw_distribution(self, ax, **style)

    def __repr__(self) -> str:
        return f"Distribution ({tables.describe(self)})\n{tables.aligned(tables.cells(self))}"

    def _repr_html_(self) -> str:
        return tables.html_table(tables.cells(self), tables.describe(self))

    @cached_property
    def _zero(self) -> Any:
        return next(iter(self.values()), Fraction(0)) * 0

    def _value(self, value: Any) -> Any:
        """Read 0.2 or "1/5" as the level 1/5, unless it is a value as it stands."""
        if (
            isinstance(value, float | np.floating | str | Decimal)
            and value not in self._weights
            and self.numeric
        ):
            try:
                return as_fraction(value)
            except ValueError:
                return value
        return value

    def _average(self, function: Callable[[Any], Any]) -> Any:
        total = sum((weight * function(value) for value, weight in self._weights.items()), self._zero)
        return total if self.kind == "symbolic" else total / sum(self._weights.values())

    def _rounding_after(self, operations: int) -> float:
        """The relative error bound once `operations` more roundings have happened."""
        return self.rounding + (1 + self.rounding) * operations * 2.0**-52 if self.rounding else 0.0

    def _event_bounds(self, probability: Any) -> tuple[Any, Any]:
        self._require("bounds", "exact", "float", "bounded")
        high = probability + self.missing
        if not self.rounding:
            return probability, high
        error = self._rounding_after(len(self) + 4)
        return max(0.0, probability * (1 - error) - _UNDERFLOW), min(1.0, high / (1 - error) + _UNDERFLOW)

    def _event_error(self, probability_of: Callable[["Distribution"], Any]) -> float:
        if self.kind == "simulated":
            probability = probability_of(self)
            return math.sqrt(probability * (1 - probability) / self.runs)
        return self._repeat_error(probability_of)

    def _repeat_error(self, statistic: Callable[["Distribution"], Any]) -> float:
        self._require("a standard error", "estimated", "simulated")
        if len(self.repeats) < 2:
            return math.nan
        return statistics.stdev(float(statistic(law)) for law in self.repeats) / math.sqrt(len(self.repeats))

    def _require(self, what: str, *kinds: Kind) -> None:
        if self.kind not in kinds:
            raise InputTypeError(f"only {' or '.join(kinds)} laws have {what}; this one is {self.kind}")

    def _require_mass(self, what: str) -> None:
        if not self:
            raise InputValueError(
                f"this law has no {what}, as all its probability is missing; try a larger keep, or estimate()"
            )

    def _require_numbers(self, what: str) -> None:
        if not self.numeric:
            example = next(value for value in self if not isinstance(value, numbers.Real))
            raise InputTypeError(f"{what} needs numbers, and this law has values such as {example!r}")


def _meaning(value: Any) -> Any:
    """The exact number that a value stands for, or an infinity."""
    return value if value in (math.inf, -math.inf) else as_fraction(value)


def _at_most(value: Any, limit: Any) -> bool:
    """Whether value ≤ limit, with a float read as the limit was: in binary, 0.1 is above 1/10."""
    is_float = isinstance(value, float | np.floating) and math.isfinite(value)
    return bool((as_fraction(value) if is_float else value) <= limit)


def _in_order(values: list[Any]) -> list[Any]:
    """Sort values that have an order, with None last; others stay as they came."""
    try:
        return sorted(value for value in values if value is not None) + [None] * (None in values)
    except TypeError:
        return values
