"""The numbers behind a `Distribution`, with a class for each way to obtain them."""

import dataclasses
import math
import numbers
import statistics
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Literal, NoReturn, Self, TypeAlias

import numpy as np

from pcl_theory.answers.values import in_order
from pcl_theory.display.text import counted
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import ExactNumber, as_count

Kind = Literal["exact", "symbolic", "float", "bounded", "estimated", "simulated"]

Value: TypeAlias = Any
"""What a law is about: a number, a class, a vertex, a tuple of counts, a `State`."""

Scalar: TypeAlias = Any
"""A number in the arithmetic of a law's kind: a `Fraction`, a float, or a `sympy.Poly` in λ."""

Span: TypeAlias = tuple[Scalar, Scalar]
Weights = Mapping[Value, Scalar]

UNDERFLOW = 1e-280
"""More than all that a float solution can lose below the smallest float."""

NEGLIGIBLE = 1e-6
"""The most probability that may be missing from a law that has a mean, a variance and quantiles."""

_NOT_KEPT = "none of the states that were kept is in it, so it is impossible or needs a larger keep"


@dataclass(eq=False)
class Probabilities:
    """A weight for each value, in their order and without zeros. What a kind lacks is refused here."""

    kind: ClassVar[Kind]
    is_symbolic: ClassVar[bool] = False
    is_sampled: ClassVar[bool] = False
    is_pruned: ClassVar[bool] = False

    weights: Weights
    missing: Scalar = 0
    rounding: float = 0.0
    repeats: Sequence["Probabilities"] = ()
    underflow: float = UNDERFLOW  # conditioning magnifies it

    def __post_init__(self) -> None:
        values = [Fraction(*v.as_integer_ratio()) if type(v) is ExactNumber else v for v in self.weights]
        weights = dict(zip(map(id, values), self.weights.values(), strict=True))  # values are slow to hash
        kept = in_order([value for value in values if weights[id(value)]])
        self.weights = {value: weights[id(value)] for value in kept}
        self._check()

    def _check(self) -> None:
        if not all(weight > 0 for weight in self.weights.values()):
            raise InputValueError("probabilities must be numbers of at least 0")

    @property
    def description(self) -> str:
        """How they were obtained, in a few words."""
        return self.kind

    @property
    def runs(self) -> int:
        """The number of simulated runs, or 0."""
        return 0

    @cached_property
    def zero(self) -> Scalar:
        """0 in their arithmetic."""
        return next(iter(self.weights.values()), 0) * Fraction(0)

    @cached_property
    def mass(self) -> Scalar:
        """The sum of the weights."""
        return self.weight(self.weights)

    def weight(self, members: Iterable[Value]) -> Scalar:
        """Return the sum of the weights of some values."""
        return sum((self.weights[value] for value in members if value in self.weights), self.zero)

    def probability(self, weight: Scalar) -> Scalar:
        """Return the probability that a weight stands for."""
        return weight

    def average(self, function: Callable[[Value], Any]) -> Scalar:
        """Return the mean of a function of the value."""
        return self._weighted_sum(function) / self.mass

    def quantile(self, level: Fraction) -> Value:
        """Return the smallest value with at least this share of the mass at or below it."""
        needed, below = level * (Fraction(self.mass) if isinstance(self.mass, float) else self.mass), 0
        for value, weight in self.weights.items():
            below += weight
            if below >= needed:
                return value
        return max(self.weights)

    def mapped(self, images: Callable[[Value], Sequence[Hashable]]) -> Self:
        """Return the probabilities of the images: one for each value, or two that share its weight."""
        weights: dict[Value, Scalar] = {}
        terms = 0
        for value, weight in self.weights.items():
            targets = images(value)
            for image, part in zip(targets, self._halves(weight) if targets[1:] else [weight], strict=True):
                known = weights.get(image)
                weights[image], terms = part if known is None else known + part, terms + 1
        return dataclasses.replace(
            self,
            weights=weights,
            rounding=_rounding_after(self.rounding, terms - len(weights)),
            repeats=[repeat.mapped(images) for repeat in self.repeats],
        )

    def given(self, members: Iterable[Value]) -> "Probabilities":
        """Return the probabilities given that the value is one of these. What is missing may be too."""
        kept = self._within(members, _NOT_KEPT if self.missing else "it has probability 0")
        total = self.weight(kept) + self.missing
        of_total = _rounding_after(self.rounding, len(kept) + 1)
        return dataclasses.replace(
            self,
            weights={value: weight / total for value, weight in kept.items()},
            missing=self.missing and self.missing / total,
            rounding=_rounding_after((self.rounding + of_total) / (1 - of_total), 4),
            underflow=min(1.0, 4 * self.underflow / total) if self.rounding else self.underflow,
        )

    def count(self, members: Iterable[Value]) -> int:
        """Return the number of runs with these values."""
        self._refuse("count", "simulated")

    def bounds(self, probability: Scalar) -> Span:
        """Return rigorous bounds on the event that has this computed probability."""
        self._refuse("bounds", "exact or float or bounded")

    def mean_bounds(self, span: Span | None) -> Span:
        """Return rigorous bounds on the mean, where any value lies in `span`."""
        self._refuse("bounds", "exact or float or bounded")

    def error(self, members: Sequence[Value]) -> float:
        """Return the standard error of the probability of some values."""
        self._refuse("a standard error", "estimated or simulated")

    def mean_error(self) -> float:
        """Return the standard error of the mean."""
        self._refuse("a standard error", "estimated or simulated")

    def estimates(self, sums: np.ndarray) -> np.ndarray:
        """Turn a row of sums for each repeat into estimates whose spread gives the standard error."""
        return sums

    def _halves(self, weight: Scalar) -> Sequence[Scalar]:
        return [weight * Fraction(1, 2)] * 2

    def _weighted_sum(self, function: Callable[[Value], Any]) -> Scalar:
        return sum((weight * function(value) for value, weight in self.weights.items()), self.zero)

    def _within(self, members: Iterable[Value], why_none: str) -> Weights:
        if kept := {value: self.weights[value] for value in members}:
            return kept
        raise InputValueError(f"there is no law given this event: {why_none}")

    def _refuse(self, what: str, kinds: str) -> NoReturn:
        raise InputTypeError(f"only {kinds} laws have {what}; this one is {self.kind}")


class Symbolic(Probabilities):
    """Polynomials in λ."""

    kind, is_symbolic, description = "symbolic", True, "exact, as polynomials in λ"

    def _check(self) -> None:
        """Polynomials have no sign."""

    def __setstate__(self, fields: dict[str, Any]) -> None:
        # Pickle turns a polynomial with whole coefficients into an unequal one.
        weights = {value: weight.to_field() for value, weight in fields["weights"].items()}
        vars(self).update(vars(Symbolic(weights)))

    def average(self, function: Callable[[Value], Any]) -> Scalar:
        return self._weighted_sum(function)

    def quantile(self, level: Fraction) -> NoReturn:
        raise InputTypeError("a quantile depends on λ; solve the model with a number for lam")

    def given(self, members: Iterable[Value]) -> NoReturn:
        raise InputTypeError(
            "a conditional law is no polynomial in λ; divide one prob(event) by another, "
            "or take symbolic.evaluate(law, lam) first"
        )


class Rounded(Probabilities):
    """Floats, each within a relative error of `rounding`."""

    kind: ClassVar[Kind] = "float"

    @property
    def description(self) -> str:
        return f"float, relative error below {self.rounding:.1e}"

    def bounds(self, probability: Scalar) -> Span:
        high = probability + self.missing
        if not self.rounding:
            return probability, high
        error = _rounding_after(self.rounding, len(self.weights) + 4)
        low, high = probability * (1 - error) - self.underflow, high / (1 - error) + self.underflow
        return max(0.0, low), min(1.0, high)

    def mean_bounds(self, span: Span | None) -> Span:
        if self.missing and span is None:
            raise InputTypeError(
                "bounds on a pruned mean need the range of the values; pass span=(low, high)"
            )
        ends = span if self.missing and span else (0, 0)
        kept, values, slack = self._weighted_sum(lambda value: value), list(self.weights), 0
        if self.rounding:
            slack = _rounding_after(self.rounding, len(values) + 4) * max(map(abs, [*values, *ends]))
            slack += self.underflow * max(map(abs, [*values, *(span or ends)]))
        return kept + self.missing * ends[0] - slack, kept + self.missing * ends[1] + slack


class Exact(Rounded):
    """`Fraction`s, so the bounds coincide."""

    kind, description = "exact", "exact"

    def _check(self) -> None:
        super()._check()
        if not all(isinstance(weight, numbers.Rational) for weight in self.weights.values()):
            raise InputTypeError("exact probabilities must be Fractions; pass kind='float' for floats")


class Pruned(Rounded):
    """Lower bounds, in `Fraction`s or floats, which lack the probability `missing`."""

    kind, is_pruned = "bounded", True

    @property
    def description(self) -> str:
        return f"bounded, missing {float(self.missing):.3g}"


class Estimated(Probabilities):
    """The mean of independent unbiased `repeats`, or a single one."""

    kind, is_sampled = "estimated", True

    @property
    def description(self) -> str:
        return f"estimated, {counted(len(self.repeats) or 1, 'repeat')}"

    def given(self, members: Iterable[Value]) -> "Ratio":
        """Keep the repeats that saw the event, scaled alike so that their mean is the conditional law."""
        kept = self._within(members, _NOT_KEPT)
        law, total = super().given(kept), self.weight(kept) + self.missing
        parts = [{v: p for v, p in repeat.weights.items() if v in kept} for repeat in self.repeats]
        seen = [part for part in parts if part]
        repeats = [Estimated({v: p / total * len(seen) / len(parts) for v, p in own.items()}) for own in seen]
        return Ratio(law.weights, law.missing, law.rounding, repeats)

    def error(self, members: Sequence[Value]) -> float:
        return self._spread(lambda repeat: repeat.weight(members))

    def mean_error(self) -> float:
        return self._spread(lambda repeat: repeat.average(lambda value: value))

    def _spread(self, statistic: Callable[[Probabilities], Any]) -> float:
        if len(self.repeats) < 2:
            return math.nan
        estimates = self.estimates(np.array([float(statistic(repeat)) for repeat in self.repeats]))
        return statistics.stdev(estimates.tolist()) / math.sqrt(len(estimates))


class Ratio(Estimated):
    """A conditional estimate, whose repeats have unequal masses. Its errors are the jackknife's."""

    def mean_error(self) -> float:
        return self._spread(lambda repeat: repeat.average(lambda value: value) * repeat.mass)

    def estimates(self, sums: np.ndarray) -> np.ndarray:
        masses = np.array([repeat.mass for repeat in self.repeats])
        ratio = sums.sum(axis=0) / masses.sum()
        without = (_sums_of_others(sums).T / _sums_of_others(masses)).T
        return ratio + (len(masses) - 1) * (ratio - without)


class Simulated(Probabilities):
    """Numbers of runs."""

    kind, is_sampled, zero = "simulated", True, 0

    def _check(self) -> None:
        super()._check()
        as_count(self.mass, "the number of runs")

    @property
    def description(self) -> str:
        return f"simulated, {counted(self.runs, 'run')}"

    @property
    def runs(self) -> int:
        return int(self.mass)

    def probability(self, weight: Scalar) -> float:
        return weight / (self.runs or 1)

    def given(self, members: Iterable[Value]) -> "Simulated":
        return Simulated(self._within(members, "no run fell in it, so it is impossible or needs more runs"))

    def count(self, members: Iterable[Value]) -> int:
        return int(self.weight(members))

    def error(self, members: Sequence[Value]) -> float:
        frequency = self.probability(self.weight(members))
        return math.sqrt(frequency * (1 - frequency) / self.runs) if self.runs else math.nan

    def mean_error(self) -> float:
        if self.runs < 2:
            return math.nan
        mean = self.average(lambda value: value)
        return math.sqrt(self.average(lambda value: (value - mean) ** 2) / (self.runs - 1))

    def _halves(self, weight: Scalar) -> Sequence[Scalar]:
        return weight - weight // 2, weight // 2

    def _weighted_sum(self, function: Callable[[Value], Any]) -> float:
        return sum((weight * function(value) for value, weight in self.weights.items()), 0.0)


KINDS: Mapping[Kind, type[Probabilities]] = {
    each.kind: each for each in (Exact, Symbolic, Rounded, Pruned, Estimated, Simulated)
}


def _rounding_after(rounding: float, operations: int) -> float:
    """A bound on the relative error after so many more roundings. 0 stands for exact arithmetic."""
    return rounding + (1 + rounding) * operations * 2.0**-52 if rounding else 0.0


def _sums_of_others(rows: np.ndarray) -> np.ndarray:
    # Subtracting from the total would cancel to 0 if one repeat had nearly all the weight.
    sums = np.zeros(rows.shape)
    sums[1:] += np.cumsum(rows[:-1], axis=0)
    sums[:-1] += np.cumsum(rows[:0:-1], axis=0)[::-1]
    return sums
