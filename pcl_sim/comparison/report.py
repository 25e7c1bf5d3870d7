"""What `compare` returns: a verdict, a table, and a plot."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from pcl_sim.comparison.agreement import Agreement
from pcl_sim.comparison.fit import bonferroni
from pcl_theory import Distribution
from pcl_theory.answers.result import Result
from pcl_theory.display import frames, latex, tables

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from pcl_sim.plots.panels import Panels

_MOST_ROWS = 40
_NOTABLE_VARIATION = 0.05
_HEADINGS = {"kolmogorov": "Kolmogorov", "p_value": "p-value"}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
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
        return tuple(vertex for vertex, p_value in self.p_values.items() if p_value * count <= self.alpha)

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
        """The probability that pruning dropped from the two sides. A smaller difference cannot be seen."""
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

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict and every vertex's figures as plain dictionaries and lists.

        Returns
        -------
        dict
            What ``pcl compare --json`` prints.
        """
        figures = ("passed", "p_value", "alpha", "total_variation", "kolmogorov", "missing", "differences")
        return {
            "theory": self.theory.kind,
            "sample": self.sample.kind,
            **{name: getattr(self, name) for name in figures},
            "vertices": [{"vertex": vertex, **asdict(a)} for vertex, a in self.vertices.items()],
        }

    def to_frame(self, *, fractions: bool = True) -> "pd.DataFrame":
        """Return every vertex's figures as a pandas table.

        Parameters
        ----------
        fractions : bool, default True
            As for a law or an audit. The distances and p-values are floats either way.

        Returns
        -------
        pandas.DataFrame
            With the columns vertex (unless two laws were compared), total_variation, kolmogorov, p_value,
            impossible (how many such values occurred) and passed.
        """
        return frames.frame(*self._table(), kind="comparison", fractions=fractions)

    def to_latex(self, *, digits: int | None = None) -> str:
        """Return every vertex's figures as a LaTeX ``tabular``, which needs no package.

        Parameters
        ----------
        digits : int, optional
            How many significant digits to write; by default 3.

        Returns
        -------
        str
            The table, after a comment with the kinds of both sides and the verdict.
        """
        header, rows = self._table()
        header = [_HEADINGS.get(name, name) for name in header]
        return latex.tabular(header, rows, digits=3 if digits is None else digits, comment=self._summary())

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        verdict = tables.printable(self._verdict())
        return "\n".join([self._title(), tables.aligned(self._cells()), *self._notes(), verdict])

    def _repr_html_(self) -> str:
        return tables.html_table(self._cells(), self._summary())

    def _summary(self) -> str:
        return " ".join([f"{self._title()}.", *self._notes(), self._verdict()])

    def _table(self) -> tuple[list[str], list[list[Any]]]:
        header = ["vertex", "total_variation", "kolmogorov", "p_value", "impossible", "passed"]
        failed = set(self.failed_vertices)
        rows = [
            [vertex, a.total_variation, a.kolmogorov, a.p_value, len(a.impossible), vertex not in failed]
            for vertex, a in self.vertices.items()
        ]
        return (header, rows) if isinstance(self.theory, Result) else (header[1:], [row[1:] for row in rows])

    def _title(self) -> str:
        theory, sample = (self._describe(side) for side in (self.theory, self.sample))
        step = f" at t = {self.theory.t}" if isinstance(self.theory, Result) else ""
        return f"Comparison{step}: {theory} against {sample}"

    def _least_known(self, side: Result | Distribution) -> Distribution | None:
        laws = side.vertex_laws(self.vertices).values() if isinstance(side, Result) else [side]
        return max(laws, key=lambda law: law.missing, default=None)

    def _describe(self, side: Result | Distribution) -> str:
        law = self._least_known(side)
        words = side.kind if law is None else tables.describe(law)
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
            return f"FAILED: {what} {tables.value_text(values[0])} has probability 0"
        word = "PASSED" if self.passed else "FAILED"
        return f"{word}: p = {self.p_value:.3g}, at a false-alarm rate of {self.alpha:g}"

    def _cells(self) -> list[list[str]]:
        """A header and a row per vertex; of many vertices, those that agree least."""
        shown = set(sorted(self.vertices, key=self.p_values.__getitem__)[:_MOST_ROWS])
        failed = set(self.failed_vertices)
        rows = [["vertex", "total variation", "Kolmogorov", "p-value", ""]]
        for vertex, a in self.vertices.items():
            if vertex in shown:
                kolmogorov = "" if a.kolmogorov is None else f"{a.kolmogorov:.4f}"
                note = "impossible" if a.impossible else "differs" if vertex in failed else ""
                rows.append([str(vertex), f"{a.total_variation:.4f}", kolmogorov, f"{a.p_value:.3g}", note])
        if len(shown) < len(self.vertices):
            rows.append([f"… {len(self.vertices) - len(shown):,} more", "", "", "", ""])
        return rows if isinstance(self.theory, Result) else [row[1:] for row in rows]
