"""What `compare` returns: a verdict, a table, and a plot."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from pcl_sim.comparison.agreement import Agreement
from pcl_sim.comparison.fit import bonferroni
from pcl_theory import Distribution
from pcl_theory.answers.result import Result
from pcl_theory.display.tables import DATA, MOST_ROWS, READERS, TEXT, Column, Table, Tabular
from pcl_theory.display.text import rounded, value_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pcl_theory.display.layout import Panels

_NOTABLE_VARIATION = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Tabular):
    """The verdict on two results or two laws. It is true if it `passed`.

    Parameters
    ----------
    theory, sample : Result or Distribution
        What was compared.
    vertices : mapping from vertex to `Agreement`
        The distances are the largest among the particles' domination levels there.
        Two laws have one entry, under None.
    alpha : float
        The false-alarm rate of the verdict.
    differences : tuple of str
        The parts in which the two results' models differ, such as "lam"; usually none.
    """

    theory: Result | Distribution
    sample: Result | Distribution
    vertices: Mapping[Hashable, Agreement]
    alpha: float
    differences: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether nothing impossible occurred and `p_value` is above `alpha`."""
        return self.p_value > self.alpha

    @property
    def p_value(self) -> float:
        """The p-value of all vertices together: the least of theirs, times their number."""
        return bonferroni(list(self.p_values.values()))

    @property
    def p_values(self) -> dict[Hashable, float]:
        """The p-value of each vertex alone."""
        return {vertex: agreement.p_value for vertex, agreement in self.vertices.items()}

    @property
    def failed_vertices(self) -> tuple[Hashable, ...]:
        """The vertices that would each fail the comparison."""
        count = len(self.vertices)
        return tuple(vertex for vertex, p_value in self.p_values.items() if not p_value * count > self.alpha)

    @property
    def resolution(self) -> float:
        """The largest Kolmogorov distance between the true laws that the data allow, at `alpha`.

        It counts chance, pruning and rounding; with an estimate it is approximate. For values without an
        order it holds in any order.
        """
        return max((agreement.resolution for agreement in self.vertices.values()), default=0.0)

    @property
    def total_variation(self) -> float:
        """The largest total-variation distance."""
        return max((agreement.total_variation for agreement in self.vertices.values()), default=0.0)

    @property
    def kolmogorov(self) -> float | None:
        """The largest gap between two CDFs; None for values without an order."""
        return max((a.kolmogorov for a in self.vertices.values() if a.kolmogorov is not None), default=None)

    @property
    def missing(self) -> float:
        """The probability that pruning dropped from the two sides. A pass needs at most 5%."""
        laws = (self._least_known(side) for side in (self.theory, self.sample))
        return float(sum(law.missing for law in laws if law is not None))

    @property
    def impossible(self) -> dict[Hashable, tuple[Any, ...]]:
        """By vertex, the rows of counts (or the values) that occurred although their probability is 0."""
        return {vertex: a.impossible for vertex, a in self.vertices.items() if a.impossible}

    def plot(self, ax: "Panels | None" = None, **options: Any) -> "Figure":
        """Draw both sides, one panel per vertex.

        Parameters
        ----------
        ax : matplotlib axes, or one for each vertex, optional
            By default, the panels of a new figure.
        **options
            Those of `pcl_sim.plots.plot_comparison`, such as ``kind="cdf"`` and ``residuals=True``.

        Returns
        -------
        matplotlib.figure.Figure
            What was drawn on.
        """
        from pcl_sim.plots.comparison import plot_comparison

        return plot_comparison(self, ax, **options)

    def table(self) -> Table:
        """A row for each vertex; of many, those that agree least are printed."""
        failed, each = set(self.failed_vertices), self.vertices

        def remark(vertex: Hashable) -> str:
            return "impossible" if each[vertex].impossible else "differs" if vertex in failed else ""

        def figure(name: str, **details: Any) -> Column:
            return Column(name, lambda vertex: getattr(each[vertex], name), **details)

        bound = figure("resolution", role="high", write=_bound_text)
        distance = figure("kolmogorov", heading="Kolmogorov", write=".4f")
        columns = [
            Column("vertex", lambda vertex: vertex, role="name"),
            *(replace(column, only=READERS) for column in (bound, distance)),
            figure("total_variation", write=".4f"),
            replace(distance, only=DATA),
            figure("p_value", heading="p-value", write=".3g"),
            Column("", remark, only=TEXT),
            Column("impossible", lambda vertex: len(each[vertex].impossible), only=(*DATA, "latex")),
            Column("passed", lambda vertex: vertex not in failed, only=(*DATA, "latex")),
            replace(bound, only=DATA),
        ]
        worst = set(sorted(each, key=self.p_values.__getitem__)[:MOST_ROWS])
        title, notes = self._title(), [*self._notes(), self._verdict()]
        return Table(
            columns if isinstance(self.theory, Result) else columns[1:],
            each,
            title=title,
            preface=[self._lead()],
            notes=notes,
            kind="comparison",
            comment=" ".join([f"{title}.", self._lead(), *notes]),
            digits=3,
            shown=[vertex for vertex in each if vertex in worst],
        )

    def __bool__(self) -> bool:
        return self.passed

    def _fields(self) -> dict[str, Any]:
        figures = ("resolution", "kolmogorov", "passed", "p_value", "alpha", "total_variation", "missing")
        return {
            "theory": self.theory.kind,
            "sample": self.sample.kind,
            **{name: getattr(self, name) for name in (*figures, "differences")},
            "vertices": [{"vertex": vertex, **vars(a)} for vertex, a in self.vertices.items()],
        }

    def _title(self) -> str:
        theory, sample = (self._describe(side) for side in (self.theory, self.sample))
        step = f" at t = {self.theory.t}" if isinstance(self.theory, Result) else ""
        return f"Comparison{step}: {theory} against {sample}"

    def _lead(self) -> str:
        about = "about " if "estimated" in (self.theory.kind, self.sample.kind) else ""
        bound = f"Resolution {about}{_bound_text(self.resolution)}: the true"
        if self.passed and self.resolution == 1:
            return "Resolution 1: there are too few data to rule out any difference."
        if self.kolmogorov is None:
            return f"{bound} probabilities of any event are no further apart."
        return f"{bound} CDFs are no further apart. Kolmogorov distance seen: {self.kolmogorov:.3g}."

    def _least_known(self, side: Result | Distribution) -> Distribution | None:
        laws = side.vertex_laws(self.vertices).values() if isinstance(side, Result) else [side]
        return max(laws, key=lambda law: law.missing, default=None)

    def _describe(self, side: Result | Distribution) -> str:
        law = self._least_known(side)
        words = side.kind if law is None else law.description
        kind, _, detail = words.partition(", ")
        return f"{kind} ({detail})" if detail else kind

    def _notes(self) -> Iterator[str]:
        if self.differences:
            yield f"The models differ in: {', '.join(self.differences)}."
        if missing := self.missing:
            yield f"The distances are lower bounds: pruning can hide a difference of up to {missing:.3g}."
        if self.passed and self.total_variation > _NOTABLE_VARIATION:
            yield "Where values are seen only a few times, chance alone makes the total variation large."

    def _verdict(self) -> str:
        for vertex, values in self.impossible.items():
            what = "the value" if vertex is None else f"at vertex {vertex}, the row of counts"
            return f"FAILED: {what} {value_text(values[0])} has probability 0"
        word = "PASSED" if self.passed else "FAILED"
        return f"{word}: p = {self.p_value:.3g}, at a false-alarm rate of {self.alpha:g}"


def _bound_text(bound: float) -> str:
    return f"{float(rounded(bound, 3, 'high')):.3g}"
