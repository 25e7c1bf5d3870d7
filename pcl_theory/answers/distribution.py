"""One immutable type for every law, with how it was obtained and how far it can be trusted."""

import math
import numbers
import statistics
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeAlias, get_args

import numpy as np

from pcl_theory.answers import uncertainty
from pcl_theory.answers.values import as_limit, at_most, in_order, meant
from pcl_theory.display import frames, latex, tables
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import Number, as_count, as_fraction

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Kind = Literal["exact", "symbolic", "float", "bounded", "estimated", "simulated"]

Value: TypeAlias = Any
"""What a law is about: a number, a class, a vertex, a tuple of counts, a `State`."""

Scalar: TypeAlias = Any
"""A number in the arithmetic of a law's kind: a `Fraction`, a float, or a `sympy.Poly` in λ."""

Predicate: TypeAlias = Callable[[Value], object]
Event: TypeAlias = Hashable | Predicate
Span: TypeAlias = tuple[Scalar, Scalar]
Weights = Mapping[Value, Scalar]


class Distribution(Mapping[Value, Scalar]):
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
    kind : str, default "exact"
        One of the kinds above.
    missing : number, default 0
        The probability that pruning dropped.
    rounding : float, default 0
        A bound on the relative error of each probability.
    repeats : sequence of Distribution, optional
        The independent estimates that an estimated law is the mean of.
    span : pair of numbers, optional
        The range in which any value must lie, seen or not. Bounds on a pruned mean need it.
    classes : iterable, optional
        The model's classes, if the values are predicted classes. Asking for another class warns.
    quantity : str, optional
        What the values are, such as "level of particle 0 on vertex 2". It labels the axis of a plot.

    Examples
    --------
    >>> law = Distribution({1: Fraction(1, 4), 3: Fraction(3, 4)})
    >>> law.mean(), law.cdf(2), law.quantile(0.5)
    (Fraction(5, 2), Fraction(1, 4), 3)
    """

    kind: Kind
    missing: Scalar
    rounding: float
    repeats: tuple["Distribution", ...]
    span: Span | None
    runs: int
    classes: tuple[Hashable, ...] | None = None
    quantity: str | None = None
    _weights: dict[Value, Scalar]
    _underflow: float = uncertainty.UNDERFLOW  # conditioning magnifies it
    _is_ratio: bool = False  # whether `given` has left the repeats with unequal masses

    def __init__(
        self,
        weights: Weights,
        kind: Kind = "exact",
        *,
        missing: Scalar = 0,
        rounding: float = 0.0,
        repeats: Sequence["Distribution"] = (),
        span: Span | None = None,
        classes: Iterable[Hashable] | None = None,
        quantity: str | None = None,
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
            _weights={value: kept[value] for value in in_order(list(kept))},
            kind=kind,
            missing=missing,
            rounding=rounding,
            repeats=tuple(repeats),
            span=span,
            runs=as_count(runs, "the number of runs"),
            classes=None if classes is None else tuple(classes),
            quantity=quantity,
        )

    @classmethod
    def from_repeats(cls, repeats: Sequence["Distribution"]) -> "Distribution":
        """Return the mean of independent unbiased estimates.

        Parameters
        ----------
        repeats : sequence of Distribution
            Estimates of one law.

        Returns
        -------
        Distribution
            Of the kind "estimated", with standard errors from the spread of the repeats.
        """
        seen = dict.fromkeys(value for repeat in repeats for value in repeat)
        mean = {value: statistics.fmean(repeat.get(value, 0.0) for repeat in repeats) for value in seen}
        return cls(mean, "estimated", repeats=repeats, **repeats[0]._description())

    def __getitem__(self, value: Value) -> Scalar:
        return self._weights[value] / self.runs if self.runs else self._weights[value]

    def __iter__(self) -> Iterator[Value]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Distribution is immutable")

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        if self.kind == "symbolic":  # pickle turns a polynomial with whole coefficients into an unequal one
            vars(self)["_weights"] = {value: weight.to_field() for value, weight in self._weights.items()}

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        # Without this, `pandas.DataFrame(law)` would list the values and lose the probabilities.
        pairs = np.empty((len(self), 2), dtype=object)
        for row, pair in enumerate(self.items()):
            pairs[row, 0], pairs[row, 1] = pair
        return pairs if dtype is None else pairs.astype(dtype)

    @cached_property
    def numeric(self) -> bool:
        """Whether every value is a number, so that means and CDFs make sense."""
        return all(isinstance(value, numbers.Real) for value in self)

    def map(
        self,
        function: Callable[[Value], Hashable],
        *,
        span: Span | None = None,
        classes: Iterable[Hashable] | None = None,
        quantity: str | None = None,
    ) -> "Distribution":
        """Return the law of a function of the value.

        Parameters
        ----------
        function : callable
            Takes a value, and returns a hashable one.
        span : pair of numbers, optional
            The range of the function, if known.
        classes : iterable, optional
            The model's classes, if the function gives a predicted class.
        quantity : str, optional
            What the function gives, for the axis of a plot.

        Returns
        -------
        Distribution
            Of the same kind, with its bounds or standard errors.

        Examples
        --------
        >>> Distribution({-1: Fraction(1, 4), 1: Fraction(3, 4)}).map(abs).prob(1)
        Fraction(1, 1)
        """
        weights: dict[Value, Scalar] = {}
        for value, weight in self._weights.items():
            image = function(value)
            weights[image] = weights[image] + weight if image in weights else weight
        law = Distribution(
            weights,
            self.kind,
            missing=self.missing,
            rounding=uncertainty.rounding_after(self.rounding, len(self) - len(weights)),
            repeats=[repeat.map(function, span=span) for repeat in self.repeats],
            span=span,
            classes=classes,
            quantity=quantity,
        )
        vars(law).update(_underflow=self._underflow, _is_ratio=self._is_ratio)
        return law

    def given(self, predicate: Predicate) -> "Distribution":
        """Return the conditional law, given that an event happens.

        A pruned law stays rigorous: all that was dropped may lie in the event, so `missing` grows. A
        simulated law keeps the runs in the event. An estimated law keeps the repeats that saw it, and is
        the ratio of their sums, with the jackknife's standard errors (NaN if only one saw it).

        Parameters
        ----------
        predicate : callable
            Takes a value, and says whether it is in the event.

        Returns
        -------
        Distribution
            Of the same kind.

        Raises
        ------
        ValueError
            If the event is impossible, or was never seen.
        TypeError
            If the law is symbolic: a ratio of polynomials is no polynomial.

        Examples
        --------
        >>> die = Distribution(dict.fromkeys(range(1, 7), Fraction(1, 6)))
        >>> die.given(lambda face: face > 4).mean()
        Fraction(11, 2)
        """
        if not callable(predicate):
            raise InputTypeError(f"given needs a function, such as lambda x: x > 0, not {predicate!r}")
        if self.kind == "symbolic":
            raise InputTypeError(
                "a conditional law is no polynomial in λ; divide one prob(event) by another, "
                "or take symbolic.evaluate(law, lam) first"
            )
        kept = {value: weight for value, weight in self._weights.items() if predicate(value)}
        if not kept:
            raise InputValueError(f"there is no law given this event: {self._why_unseen()}")
        if self.kind == "simulated":
            return Distribution(kept, self.kind, **self._description())
        total = sum(kept.values(), self._zero + Fraction(0)) + self.missing
        law = Distribution(
            {value: weight / total for value, weight in kept.items()},
            self.kind,
            missing=self.missing and self.missing / total,
            rounding=uncertainty.quotient_rounding(self.rounding, len(kept) + 1),
            repeats=self._repeats_within(kept, total),
            **self._description(),
        )
        vars(law)["_is_ratio"] = bool(self.repeats)
        if self.rounding:
            vars(law)["_underflow"] = min(1.0, 4 * self._underflow / total)
        return law

    def bins(self, count: int = 100) -> "Distribution":
        """Return the law of the left edge of the value's bin, among equal bins over `span`.

        Parameters
        ----------
        count : int, default 100
            The number of bins. A bin holds its left edge, and the last one its right edge too.

        Returns
        -------
        Distribution
            Of the same kind.
        """
        count = as_count(count, "the number of bins", minimum=1)
        self._require_numbers("bins")
        if self.span is None:
            self._require_mass("bins")
        low, high = map(as_fraction, self.span or (min(self), max(self)))
        width = (high - low) / count or Fraction(1)

        def left_edge(value: Value) -> Fraction:
            return low + width * min(count - 1, (as_fraction(value) - low) // width)

        return self.map(left_edge, span=(low, high), quantity=self.quantity)

    def prob(self, value: Event) -> Scalar:
        """Return the probability of a value or of an event.

        Parameters
        ----------
        value : value or callable
            A value: 0.2 and "1/5" both name the level 1/5, and "undecided" names None unless a class is
            called so. Or a function that takes a value, and says whether it is in the event.

        Returns
        -------
        Fraction, float or sympy.Poly
            0 outside the support, and a lower bound if pruned.

        Warns
        -----
        UserWarning
            If the values are classes, and the model has no such class.

        Examples
        --------
        >>> law = Distribution({1: Fraction(1, 4), 2: Fraction(1, 4), 3: Fraction(1, 2)})
        >>> law.prob(3), law.prob(lambda value: value >= 2)
        (Fraction(1, 2), Fraction(3, 4))
        """
        return self._total(self._members(value))

    def count(self, value: Event) -> int:
        """Return how many simulated runs gave a value, or fell in an event.

        Parameters
        ----------
        value : value or callable
            As in `prob`.

        Returns
        -------
        int
            Between 0 and `runs`.
        """
        self._require("count", "simulated")
        return int(sum(self._weights[member] for member in self._members(value)))

    def cdf(self, value: Number) -> Scalar:
        """Return the probability of at most a value.

        Parameters
        ----------
        value : number
            The limit, which is included.

        Returns
        -------
        Fraction, float or sympy.Poly
            A lower bound if pruned.
        """
        return self._total(self._up_to(value))

    def mean(self) -> Scalar:
        """Return the mean.

        Returns
        -------
        Fraction, float or sympy.Poly
            If pruned, the mean over what was kept; `mean_bounds` allows for the rest.
        """
        self._require_numbers("mean")
        self._require_mass("mean")
        return self._average(lambda value: value)

    def var(self) -> Scalar:
        """Return the variance.

        Returns
        -------
        Fraction, float or sympy.Poly
            If pruned, the variance over what was kept.
        """
        mean = self.mean()
        return self._average(lambda value: (value - mean) ** 2)

    def quantile(self, q: Number) -> Value:
        """Return the smallest value whose CDF is at least `q`.

        Parameters
        ----------
        q : number
            Between 0 and 1.

        Returns
        -------
        number
            If pruned, the quantile of what was kept.
        """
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

    def prob_bounds(self, value: Event) -> tuple[Scalar, Scalar]:
        """Return rigorous bounds on `prob`, which allow for pruning and rounding.

        Parameters
        ----------
        value : value or callable
            As in `prob`.

        Returns
        -------
        tuple of two numbers
            The lower and the upper bound, which are equal if the law is exact.
        """
        return self._event_bounds(self.prob(value))

    def cdf_bounds(self, value: Number) -> tuple[Scalar, Scalar]:
        """Return rigorous bounds on `cdf`, which allow for pruning and rounding.

        Parameters
        ----------
        value : number
            As in `cdf`.

        Returns
        -------
        tuple of two numbers
            The lower and the upper bound, which are equal if the law is exact.
        """
        return self._event_bounds(self.cdf(value))

    def mean_bounds(self) -> tuple[Scalar, Scalar]:
        """Return rigorous bounds on the mean; what was dropped may lie anywhere in `span`.

        Returns
        -------
        tuple of two numbers
            The lower and the upper bound, which are equal if the law is exact.
        """
        self._require("bounds", "exact", "float", "bounded")
        self._require_numbers("mean")
        if self.missing and self.span is None:
            raise InputTypeError(
                "bounds on a pruned mean need the range of the values; pass span=(low, high)"
            )
        ends = self.span if self.missing and self.span else (0, 0)
        kept = sum(value * probability for value, probability in self.items())
        slack = 0
        if self.rounding:
            slack = uncertainty.rounding_after(self.rounding, len(self) + 4) * max(map(abs, [*self, *ends]))
            slack += self._underflow * max(map(abs, [*self, *(self.span or ends)]))
        return kept + self.missing * ends[0] - slack, kept + self.missing * ends[1] + slack

    def prob_error(self, value: Event) -> float:
        """Return the standard error of `prob`, for an estimated or simulated law.

        Parameters
        ----------
        value : value or callable
            As in `prob`.

        Returns
        -------
        float
            NaN if an estimate has a single repeat.
        """
        return self._event_error(self._members(value))

    def cdf_error(self, value: Number) -> float:
        """Return the standard error of `cdf`, for an estimated or simulated law.

        Parameters
        ----------
        value : number
            As in `cdf`.

        Returns
        -------
        float
            NaN if an estimate has a single repeat.
        """
        return self._event_error(self._up_to(value))

    def mean_error(self) -> float:
        """Return the standard error of `mean`, for an estimated or simulated law.

        Returns
        -------
        float
            NaN if there is a single run or repeat.
        """
        if self.kind == "simulated":
            return math.sqrt(self.var() / (self.runs - 1)) if self.runs > 1 else math.nan
        if self._is_ratio:
            return self._repeat_error(lambda repeat: repeat.mean() * repeat._mass)
        return self._repeat_error(Distribution.mean)

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draw the law, with its bounds or two standard errors.

        Laws that are drawn on the same axes stand side by side, each in a style of its own.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, those of a new figure.
        **style
            `kind` ("pmf", "cdf", or "heatmap" for pairs), `bins`, `values`, `points`, `log` and `legend`,
            as docs/figures.md describes. Others, such as `color` and `label`, go to matplotlib.

        Returns
        -------
        matplotlib.axes.Axes
            What was drawn on.

        See Also
        --------
        pcl_sim.plots.plot_laws : Several laws in one call.
        """
        from pcl_theory.display.laws import draw_distribution

        return draw_distribution(self, ax, **style)

    def to_frame(self, *, fractions: bool = True) -> "pd.DataFrame":
        """Return the law as a pandas table, with a row for each value.

        Parameters
        ----------
        fractions : bool, default True
            Whether exact numbers stay `Fraction`s. If False they become floats, and bounds stay bounds.

        Returns
        -------
        pandas.DataFrame
            With the columns value and probability; then low and high if pruned, or error (the standard
            error) if estimated or simulated. ``attrs["kind"]`` is the law's kind.

        Examples
        --------
        >>> Distribution({"red": Fraction(3, 4), None: Fraction(1, 4)}).to_frame()
               value probability
        0        red         3/4
        1  undecided         1/4
        """
        return frames.frame(*tables.law_table(self), kind=self.kind, fractions=fractions)

    def to_latex(self, *, digits: int | None = None) -> str:
        r"""Return the law as a LaTeX ``tabular``, which needs no package.

        Parameters
        ----------
        digits : int, optional
            Write probabilities with so many significant digits; bounds are rounded outwards. By default
            exact numbers are fractions, and floats have 6 digits.

        Returns
        -------
        str
            The table, after a comment that says how the law was obtained.

        Examples
        --------
        >>> print(Distribution({"50%": Fraction(1, 3), "a_b": Fraction(2, 3)}).to_latex(digits=2))
        % exact
        \begin{tabular}{lr}
        \hline
        value & probability \\
        \hline
        50\% & $0.33$ \\
        a\_b & $0.67$ \\
        \hline
        \end{tabular}
        """
        return latex.law_tabular(self, digits)

    def __repr__(self) -> str:
        return f"Distribution ({tables.describe(self)})\n{tables.aligned(tables.cells(self))}"

    def _repr_html_(self) -> str:
        return tables.html_table(tables.cells(self), tables.describe(self))

    @cached_property
    def _zero(self) -> Scalar:
        return next(iter(self.values()), Fraction(0)) * 0

    @cached_property
    def _mass(self) -> Scalar:
        return sum(self._weights.values())

    def _description(self) -> dict[str, Any]:
        return {"span": self.span, "classes": self.classes, "quantity": self.quantity}

    def _members(self, event: Any) -> list[Value]:
        """The values that a value or a predicate picks out. A callable may itself be a value or a class."""
        is_name = isinstance(event, Hashable) and (event in self._weights or event in (self.classes or ()))
        if callable(event) and not is_name:
            return [value for value in self if event(value)]
        value = meant(event, self._weights, self.classes, numeric=self.numeric)
        return [value] if value in self._weights else []

    def _up_to(self, value: Number) -> list[Value]:
        self._require_numbers("cdf")
        limit = as_limit(value)
        return [member for member in self if at_most(member, limit)]

    def _total(self, members: Iterable[Value]) -> Scalar:
        total = sum((self._weights[value] for value in members if value in self._weights), self._zero)
        return total / self.runs if self.runs else total

    def _average(self, function: Callable[[Value], Any]) -> Scalar:
        total = sum((weight * function(value) for value, weight in self._weights.items()), self._zero)
        return total if self.kind == "symbolic" else total / self._mass

    def _repeats_within(self, event: Weights, total: float) -> list["Distribution"]:
        """The part of each repeat in an event, scaled alike so that their mean is the conditional law."""
        parts = [{value: p for value, p in repeat.items() if value in event} for repeat in self.repeats]
        seen = [part for part in parts if part]
        return [
            Distribution(
                {value: p / total * len(seen) / len(parts) for value, p in part.items()},
                "estimated",
                span=self.span,
            )
            for part in seen
        ]

    def _why_unseen(self) -> str:
        if self.kind == "simulated":
            return "no run fell in it, so it is impossible or needs more runs"
        if self.kind == "estimated" or self.missing:
            return "none of the states that were kept is in it, so it is impossible or needs a larger keep"
        return "it has probability 0"

    def _event_bounds(self, probability: Scalar) -> tuple[Scalar, Scalar]:
        self._require("bounds", "exact", "float", "bounded")
        high = probability + self.missing
        if not self.rounding:
            return probability, high
        error = uncertainty.rounding_after(self.rounding, len(self) + 4)
        low, high = probability * (1 - error) - self._underflow, high / (1 - error) + self._underflow
        return max(0.0, low), min(1.0, high)

    def _event_error(self, members: list[Value]) -> float:
        if self.kind == "simulated":
            probability = self._total(members)
            return math.sqrt(probability * (1 - probability) / self.runs) if self.runs else math.nan
        return self._repeat_error(lambda repeat: repeat._total(members))

    def _repeat_error(self, statistic: Callable[["Distribution"], Any]) -> float:
        self._require("a standard error", "estimated", "simulated")
        if len(self.repeats) < 2:
            return math.nan
        estimates = self._independent(np.array([float(statistic(repeat)) for repeat in self.repeats]))
        return statistics.stdev(estimates.tolist()) / math.sqrt(len(estimates))

    def _independent(self, sums: np.ndarray) -> np.ndarray:
        """Turn a row of sums for each repeat into estimates whose spread gives the standard error."""
        if not self._is_ratio:
            return sums
        return uncertainty.pseudo_values(sums, np.array([repeat._mass for repeat in self.repeats]))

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
