"""One immutable type for every law, with how it was obtained and how far it can be trusted."""

import bisect
import itertools
import numbers
import reprlib
import statistics
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeAlias

import numpy as np

from pcl_theory.answers.bins import Bins
from pcl_theory.answers.float_keys import comparing_floats, unwatched_hashes
from pcl_theory.answers.kinds import KINDS, NEGLIGIBLE, Kind, Probabilities, Scalar, Span, Value, Weights
from pcl_theory.answers.lookup import Lookup
from pcl_theory.answers.values import (
    as_limit,
    as_truth,
    for_each,
    for_functions,
    is_array,
    read_floats,
    require_returning,
)
from pcl_theory.display.tables import DATA, MOST_ROWS, TEXT, Column, Table, Tabular
from pcl_theory.display.text import fraction_text, named, value_text
from pcl_theory.problem.errors import InputTypeError, InputValueError, worded
from pcl_theory.problem.numbers import Number, as_count, as_fraction

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Predicate: TypeAlias = Callable[[Value], object]
Event: TypeAlias = Hashable | Predicate | Iterable[Any]
Limit: TypeAlias = Number | Iterable[Any]

_FLAGS = ("is_symbolic", "is_sampled", "is_pruned")
_OF_THE_KIND = ("kind", "description", "missing", "rounding", "runs", *_FLAGS)


class Distribution(Tabular, Mapping[Value, Scalar]):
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
        The model's classes, if the values are predicted classes. Any other class is refused.
    quantity : str, optional
        What the values are, such as "level of particle 0 on vertex 2". It labels the axis of a plot.

    Examples
    --------
    >>> law = Distribution({1: Fraction(1, 4), 3: Fraction(3, 4)})
    >>> law.mean(), law.cdf(2), law.quantile(0.5)
    (Fraction(5, 2), Fraction(1, 4), 3)
    """

    kind: Kind
    description: str
    missing: Scalar
    rounding: float
    repeats: tuple["Distribution", ...]
    runs: int
    is_symbolic: bool
    is_sampled: bool  # estimated or simulated, so it has standard errors
    is_pruned: bool
    span: Span | None = None
    classes: tuple[Hashable, ...] | None = None
    quantity: str | None = None
    vertices: tuple[Hashable, ...] | None = None  # the graph's, if the values are positions
    edges: Sequence[Fraction] | None = None  # of the bins, if each value is the left edge of one
    names: Sequence[
        Sequence[Hashable]
    ] = ()  # the classes and the vertices, if a user's function may give them
    width: int | None = None  # if every value is a tuple of this length
    _probabilities: Probabilities
    _details: dict[str, Any]
    _unlisted: tuple[str, ...] = ("described", "reweighted", "estimates", "bounds_on", "meant")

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
        if kind not in KINDS:
            raise InputValueError(f"kind must be one of {tuple(KINDS)}, not {kind!r}")
        own = KINDS[kind](weights, missing, rounding, [repeat._probabilities for repeat in repeats])
        self._hold(own, span=span, classes=None if classes is None else tuple(classes), quantity=quantity)

    def _hold(self, probabilities: Probabilities, **details: Any) -> None:
        fields = {name: getattr(probabilities, name) for name in _OF_THE_KIND}
        repeats = tuple(self._of(repeat, **details) for repeat in probabilities.repeats)
        vars(self).update(fields, repeats=repeats, _probabilities=probabilities, _details=details, **details)

    @classmethod
    def _of(cls, probabilities: Probabilities, **details: Any) -> Self:
        law = object.__new__(cls)
        law._hold(probabilities, **details)
        return law

    def described(self, **details: Any) -> Self:
        """Return the same law with other details, such as its `span` or its `quantity`."""
        return self._of(self._probabilities, **self._details | details)

    def reweighted(self, weights: Weights, kind: Kind | type[Probabilities]) -> Self:
        """Return a law of the same quantity with other probabilities."""
        return self._of((KINDS[kind] if isinstance(kind, str) else kind)(weights), **self._details)

    def bounds_on(self, probability: Scalar) -> tuple[Scalar, Scalar]:
        """Return rigorous bounds on the event, or the events, that this law gives this probability."""
        bounds = self._probabilities.bounds
        if not is_array(probability):
            return for_each(probability, bounds)
        return for_each(probability, lambda p: bounds(p)[0]), for_each(probability, lambda p: bounds(p)[1])

    def meant(self, asked: Hashable) -> Value:
        """Return the value that a user asks for: 0.2 or "1/5" is the level 1/5, and "undecided" is None."""
        return self._lookup.meant(asked)

    def estimates(self, sums: np.ndarray) -> np.ndarray:
        """Turn a row of sums for each repeat into estimates whose spread gives the standard error."""
        return self._probabilities.estimates(sums)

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
        own = KINDS["estimated"](mean, repeats=[repeat._probabilities for repeat in repeats])
        return repeats[0]._of(own, **repeats[0]._details)

    def __getitem__(self, value: Value) -> Scalar:
        return self._probabilities.probability(self._probabilities.weights[value])

    def __contains__(self, value: object) -> bool:
        return value in self._probabilities.weights

    def __iter__(self) -> Iterator[Value]:
        return iter(self._probabilities.weights)

    def __len__(self) -> int:
        return len(self._probabilities.weights)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int) and other in (0, 1) and self._lookup.has_truth_values:
            raise InputTypeError(f"law == {other} compares the whole law; ask for law.prob({other})")
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Distribution is immutable")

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
            Takes a value, and returns a hashable one. It reads floats as an event of `prob` does.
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
        function = comparing_floats(function)
        images = self._probabilities.mapped(lambda value: (self._apply(function, value),))
        known = None if classes is None else tuple(classes)
        return Distribution._of(images, span=span, classes=known, quantity=quantity)

    def given(self, predicate: Predicate) -> Self:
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
        return self._of(self._probabilities.given(self._in_event(predicate)), **self._details)

    def bins(self, count: int | Iterable[Number] = 100) -> "Distribution":
        """Return the law of the left edge of the value's bin.

        A value on an inner edge gives half of its probability to each side, so a symmetric law has symmetric
        bins. Of an odd number of simulated runs there, the last goes to the bin nearer the middle.

        Parameters
        ----------
        count : int or list of numbers, default 100
            The number of equal bins over `span`, or the edges of the bins, which must hold every value.

        Returns
        -------
        Distribution
            Of the same kind. Its `edges` are those of the bins.

        Examples
        --------
        >>> Distribution({Fraction(1, 2): 1}).bins([0, 0.5, 1]) == {0: 0.5, 0.5: 0.5}
        True
        """
        self._require_numbers("bins")
        if isinstance(count, Iterable) and not isinstance(count, str):
            bins = Bins.between(count)
        else:
            if self.span is None and not self:
                self._require_whole("bins")
            low, high = map(as_fraction, self.span or (min(self), max(self)))
            bins = Bins(low, high, as_count(count, "the number of bins", minimum=1))

        def holding(value: Value) -> Sequence[Fraction]:
            # The left edge of an earlier bin stands for what lies to its right.
            return [max(bins.holding(value))] if self.edges else bins.holding(value)

        details = {"span": (bins.low, bins.high), "quantity": self.quantity, "edges": bins}
        return Distribution._of(self._probabilities.mapped(holding), **details)

    def prob(self, value: Event) -> Scalar:
        """Return the probability of a value or of an event.

        Parameters
        ----------
        value : value, callable or array
            A value: 0.2 and "1/5" both name the level 1/5, and "undecided" names None unless a class is
            called so. Or a function that takes a value, and says whether it is in the event; there too
            ``x <= 0.2`` includes 1/5. A list or an array of them gives an array of answers.

        Returns
        -------
        Fraction, float or sympy.Poly
            0 outside the support, and a lower bound if pruned.

        Raises
        ------
        ValueError
            For a class or a vertex that the model does not have, or for True if the values are not True
            and False; also within a tuple.

        Examples
        --------
        >>> law = Distribution({1: Fraction(1, 4), 2: Fraction(1, 4), 3: Fraction(1, 2)})
        >>> law.prob(3), law.prob(lambda value: value >= 2)
        (Fraction(1, 2), Fraction(3, 4))
        """
        own = self._probabilities
        return self._for_events(value, lambda members: own.probability(own.weight(members)))

    def count(self, value: Event) -> int:
        """Return how many simulated runs gave a value, or fell in an event.

        Parameters
        ----------
        value : value, callable or array
            As in `prob`.

        Returns
        -------
        int
            Between 0 and `runs`.
        """
        return self._for_events(value, self._probabilities.count)

    def cdf(self, value: Limit) -> Scalar:
        """Return the probability of at most a value.

        Parameters
        ----------
        value : number or array
            The limit, which is included.

        Returns
        -------
        Fraction, float or sympy.Poly
            A lower bound if pruned.
        """
        return self._for_limits(value, lambda size: self._probabilities.probability(self._cumulative[size]))

    def mean(self) -> Scalar:
        """Return the mean.

        Returns
        -------
        Fraction, float or sympy.Poly
            A pruned law that misses more than 10⁻⁶ refuses; it has `mean_bounds`.
        """
        self._require_whole("mean")
        return self._probabilities.average(lambda value: value)

    def var(self) -> Scalar:
        """Return the variance.

        Returns
        -------
        Fraction, float or sympy.Poly
            A pruned law that misses more than 10⁻⁶ refuses.
        """
        self._require_whole("variance")
        mean = self.mean()
        return self._probabilities.average(lambda value: (value - mean) ** 2)

    def quantile(self, q: Limit) -> Value:
        """Return the smallest value whose CDF is at least `q`.

        Parameters
        ----------
        q : number or array
            Between 0 and 1.

        Returns
        -------
        number
            A pruned law that misses more than 10⁻⁶ refuses; it has `cdf_bounds`.
        """
        self._require_whole("quantile")

        def quantile(q: Number) -> Value:
            if not 0 <= as_fraction(q, "q") <= 1:
                raise InputValueError(f"q must lie in [0, 1], not {q}")
            return self._probabilities.quantile(as_fraction(q))

        return for_each(q, quantile)

    def prob_bounds(self, value: Event) -> tuple[Scalar, Scalar]:
        """Return rigorous bounds on `prob`, which allow for pruning and rounding.

        Parameters
        ----------
        value : value, callable or array
            As in `prob`.

        Returns
        -------
        tuple of two numbers
            The lower and the upper bound, which are equal if the law is exact.
        """
        return self.bounds_on(self.prob(value))

    def cdf_bounds(self, value: Limit) -> tuple[Scalar, Scalar]:
        """Return rigorous bounds on `cdf`, which allow for pruning and rounding.

        Parameters
        ----------
        value : number or array
            As in `cdf`.

        Returns
        -------
        tuple of two numbers
            The lower and the upper bound, which are equal if the law is exact.
        """
        return self.bounds_on(self.cdf(value))

    def mean_bounds(self) -> tuple[Scalar, Scalar]:
        """Return rigorous bounds on the mean; what was dropped may lie anywhere in `span`.

        Returns
        -------
        tuple of two numbers
            The lower and the upper bound, which are equal if the law is exact.
        """
        self._require_numbers("mean")
        return self._probabilities.mean_bounds(self.span)

    def prob_error(self, value: Event) -> float:
        """Return the standard error of `prob`, for an estimated or simulated law.

        Parameters
        ----------
        value : value, callable or array
            As in `prob`.

        Returns
        -------
        float
            NaN if an estimate has a single repeat.
        """
        return self._for_events(value, self._probabilities.error)

    def cdf_error(self, value: Limit) -> float:
        """Return the standard error of `cdf`, for an estimated or simulated law.

        Parameters
        ----------
        value : number or array
            As in `cdf`.

        Returns
        -------
        float
            NaN if an estimate has a single repeat.
        """
        return self._for_limits(value, lambda size: self._probabilities.error(self._values[:size]))

    def mean_error(self) -> float:
        """Return the standard error of `mean`, for an estimated or simulated law.

        Returns
        -------
        float
            NaN if there is a single run or repeat.
        """
        self._require_numbers("mean")
        return self._probabilities.mean_error()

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

    def table(self, *, whole: bool = False) -> Table:
        """A row for each value. Unless the text is `whole`, it leaves out many rows and long fractions."""
        get, columns = self.__getitem__, [Column("value", lambda value: named(value, self), role="name")]
        if self.is_pruned:
            columns += [
                Column("probability", get, only=DATA),
                Column("low", lambda value: self.bounds_on(get(value))[0], heading="at least", role="low"),
                Column("high", lambda value: self.bounds_on(get(value))[1], heading="at most", role="high"),
            ]
        elif self.is_sampled:
            columns += [
                Column("probability", get, heading="frequency" if self.runs else "estimate"),
                Column("error", self._error_of, heading="std. error", role="error", write=".2g"),
            ]
        else:
            columns.append(Column("probability", get, write="" if self.is_symbolic else ".6g"))
        if self.kind == "exact":
            columns.append(Column("exactly", get, write=value_text if whole else fraction_text, only=TEXT))
        title, shown = f"Distribution ({self.description})", None if whole else self._values[:MOST_ROWS]
        return Table(columns, self, title=title, kind=self.kind, comment=self.description, shown=shown)

    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"kind": self.kind}
        rows = [{"value": value, "probability": probability} for value, probability in self.items()]
        if self and self.numeric and self.missing <= NEGLIGIBLE:
            fields["mean"] = self.mean()
        if self.is_sampled:
            fields |= {"runs": self.runs} if self.runs else {"repeats": len(self.repeats)}
            fields |= {"mean_error": self.mean_error()} if "mean" in fields else {}
            rows = [row | {"error": self._error_of(row["value"])} for row in rows]
        elif self.kind in ("float", "bounded"):
            fields |= {"missing": self.missing, "rounding": self.rounding}
            if self and self.numeric and (self.span or not self.missing):
                fields["mean_bounds"] = self.mean_bounds()
            rows = [row | {"bounds": self.bounds_on(row["probability"])} for row in rows]
        return fields | {"values": rows}

    @cached_property
    def _values(self) -> list[Value]:
        return list(self)

    @cached_property
    def _cumulative(self) -> list[Scalar]:
        own = self._probabilities
        return list(itertools.accumulate(own.weights.values(), initial=own.zero))

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._probabilities.weights, self.classes, self.vertices, self.names, self.width)

    def _error_of(self, value: Value) -> float:
        """The standard error of one row, without the other floats that stand for the same number."""
        return self._probabilities.error([value])

    def _apply(self, function: Callable[[Value], Any], value: Value) -> Any:
        return function(for_functions(value))

    def _in_event(self, predicate: Predicate) -> Iterator[Value]:
        require_returning(predicate)
        predicate = comparing_floats(predicate)
        return (value for value in self if as_truth(self._apply(predicate, value)))

    def _for_events(self, events: Any, answer: Callable[[list[Value]], Any]) -> Any:
        """Apply `answer` to the values that a value or a predicate picks out, or each of an array does."""
        lists_rows = is_array(events) and self and all(isinstance(value, tuple) for value in self)

        def members(event: Any) -> list[Value]:
            if lists_rows and isinstance(event, numbers.Real):
                raise InputTypeError("a list asks about each of its entries; write a row as a tuple")
            if not isinstance(event, Hashable) and not callable(event):
                raise InputTypeError(f"an event is a value or a function, not {reprlib.repr(event)}")
            # A callable may itself be a value or a class.
            is_name = isinstance(event, Hashable) and (event in self or event in (self.classes or ()))
            return list(self._in_event(event)) if callable(event) and not is_name else self._named(event)

        with unwatched_hashes():
            return for_each(events, lambda event: answer(members(event)))

    def _named(self, asked: Hashable) -> list[Value]:
        return self._lookup.matches(asked)

    def _for_limits(self, limits: Any, answer: Callable[[int], Any]) -> Any:
        """Apply `answer` to the number of values up to a limit, or up to each of an array."""
        limits = list(limits) if isinstance(limits, tuple) else limits
        return for_each(limits, lambda limit: answer(self._count_up_to(limit)))

    def _count_up_to(self, limit: Number) -> int:
        self._require_numbers("cdf")
        return bisect.bisect_right(self._values, as_limit(limit), key=read_floats)

    def _require_whole(self, what: str) -> None:
        self._require_numbers(what)
        if not self or self.missing > NEGLIGIBLE:
            share = f"{float(self.missing):.3g} of" if self else "all"
            raise InputValueError(
                f"this law has no {what}, as {share} its probability is missing; try a larger "
                + worded("keep or estimate(), or use mean_bounds() and cdf_bounds()", "--keep")
            )

    def _require_numbers(self, what: str) -> None:
        if not self.numeric:
            example = next(value for value in self if not isinstance(value, numbers.Real))
            raise InputTypeError(f"{what} needs numbers, and this law has values such as {example!r}")
