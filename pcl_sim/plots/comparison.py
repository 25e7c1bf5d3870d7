"""Theory against simulation, one panel per vertex, as in the paper's Fig. 4."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcl_sim.comparison import Comparison
from pcl_sim.comparison.api import listed_vertices
from pcl_sim.plots.panels import Panels, columns_for, listed, new_panels
from pcl_sim.plots.residuals import axes_below, draw_residuals
from pcl_theory import Distribution
from pcl_theory.answers.result import Result
from pcl_theory.display import drawing, heights
from pcl_theory.display.laws import draw_series
from pcl_theory.display.marks import Series
from pcl_theory.problem.errors import InputValueError

MOST_PANELS = 12


def plot_comparison(
    comparison: Comparison,
    ax: Panels | None = None,
    *,
    vertices: Iterable[Hashable] | None = None,
    particle: int = 0,
    bins: int | None = None,
    kind: Literal["pmf", "cdf"] = "pmf",
    residuals: bool = False,
    log: bool = False,
) -> Figure:
    """Draw the theory and the sample together, with their errors or bounds, a panel per vertex.

    Parameters
    ----------
    comparison : Comparison
        Of two results, the law of a particle's domination level is drawn; of two laws, those laws.
    ax : matplotlib axes, or one for each vertex, optional
        By default, the panels of a new figure.
    vertices : iterable, optional
        By default up to 12, or one for each of `ax`: those that failed, then those whose level varies most.
    particle : int, default 0
        Whose level to draw.
    bins : int, optional
        Draw probabilities in so many equal bins. By default only laws with over 60 values are binned.
    kind : {"pmf", "cdf"}, default "pmf"
        Probabilities as bars and points, or CDFs with bands. At a large t, CDFs are easier to read.
    residuals : bool, default False
        Whether to draw the sample minus the theory under each panel, in the band that chance and pruning
        allow.
    log : bool, default False
        Whether the axis of probabilities is logarithmic.

    Returns
    -------
    matplotlib.figure.Figure
        What was drawn on.

    Examples
    --------
    >>> import networkx as nx
    >>> from pcl_sim import compare, simulate
    >>> from pcl_theory import Model, solve
    >>> model = Model(nx.path_graph(4), {0: "red", 3: "blue"})
    >>> comparison = compare(solve(model, 5), simulate(model, 5, seed=0))
    >>> figure = plot_comparison(comparison, kind="cdf", residuals=True)
    """
    if kind not in ("pmf", "cdf"):
        raise InputValueError(f"kind must be 'pmf' or 'cdf', not {kind!r}")
    given = None if ax is None else listed(ax)
    panels, quantity = _panels(comparison, vertices, particle, len(given) if given else MOST_PANELS)
    if given is not None and len(given) < len(panels):
        raise InputValueError(f"{len(panels)} panels need as many axes, not {len(given)}")
    pairs = [sorted(laws, key=lambda law: law.kind == "simulated") for _, *laws in panels]
    if not all(law.numeric for law in pairs[0]):
        bins = None
    shared = [
        heights.cdf_grid(pair) if kind == "cdf" else heights.Scale.of(pair, bins, None) for pair in pairs
    ]

    axes = given or new_panels(len(panels), (3.1, 3.3 if residuals else 2.2))
    lowest = []
    for panel, (title, *_), pair, scale in zip(axes, panels, pairs, shared, strict=False):
        legend = given is not None and panel is axes[0]
        series = _series(pair, _colour(comparison, particle), kind)
        draw_series(series, panel, kind=kind, bins=bins, log=log, legend=legend)
        panel.set_title(drawing.literal(title, 36), fontsize="medium")
        if quantity:
            panel.set_xlabel(drawing.literal(quantity, 40))
        lowest.append(axes_below(panel) if residuals else panel)
        if residuals:
            draw_residuals(
                lowest[-1], pair[0], pair[1], scale, comparison.alpha / max(1, len(comparison.vertices))
            )
    if given is None:
        _label_once(axes, lowest)
    return axes[0].figure.figure


def _colour(comparison: Comparison, particle: int) -> str | None:
    if not isinstance(comparison.theory, Result):
        return None  # a law has its own
    model = comparison.theory.model
    return drawing.class_colours(model.classes)[model.teams[particle]]


def _series(pair: list[Distribution], colour: str | None, kind: str) -> list[Series]:
    """The theory in the colour of the particle's class, and the sample in ink."""
    theory, sample = pair
    own: dict[str, Any] = {} if colour is None else {"color": colour}
    if colour is not None and kind == "pmf":
        own = {"color": drawing.paler(colour, 0.7), "edgecolor": colour}
    inked = {"color": drawing.ink(), "linewidth": 1}
    names = ("first", "second") if theory.kind == sample.kind else (None, None)
    return [Series(theory, names[0], False, own), Series(sample, names[1], True, inked)]


def _panels(
    comparison: Comparison, vertices: Iterable[Hashable] | None, particle: int, most: int
) -> tuple[list[tuple[str, Distribution, Distribution]], str | None]:
    """The title and the two laws of each panel, and what the laws are of."""
    theory, sample = comparison.theory, comparison.sample
    if isinstance(theory, Distribution) and isinstance(sample, Distribution):
        if vertices is not None:
            raise InputValueError("vertices applies to two results; two laws are drawn as they are")
        return [("", theory, sample)], None
    assert isinstance(theory, Result) and isinstance(sample, Result)
    model, failed = theory.model, comparison.failed_vertices
    label = model.particle_classes[model.check_particle(particle)]
    names = _telling(comparison, theory, particle, most) if vertices is None else listed_vertices(vertices)
    if not names:
        raise InputValueError("every vertex is labelled, so there is nothing to draw")
    panels = [
        (
            f"vertex {name}, t = {theory.t}{' (differs)' if name in failed else ''}",
            theory.domination(name, particle),
            sample.domination(name, particle),
        )
        for name in names
    ]
    quantity = f"domination by particle {particle}"
    return panels, f"{quantity} ({label})" if model.homes else quantity


def _telling(comparison: Comparison, theory: Result, particle: int, most: int) -> list[Hashable]:
    p_values, failed = comparison.p_values, set(comparison.failed_vertices)

    def dullness(vertex: Hashable) -> tuple[float, float]:
        return p_values[vertex] if vertex in failed else 1.0, -float(
            theory.domination(vertex, particle).var()
        )

    chosen = set(sorted(p_values, key=dullness)[:most])
    return [vertex for vertex in p_values if vertex in chosen]


def _label_once(axes: list[Axes], lowest: list[Axes]) -> None:
    """One legend above all panels, and no label that only repeats its neighbour's."""
    columns = columns_for(len(axes))
    for row in (axes, lowest):
        labels = [ax.get_ylabel() for ax in row]
        for place, ax in enumerate(row):
            if place + columns < len(axes):
                ax.set_xlabel("")
            if place % columns and labels[place] == labels[place - 1]:
                ax.set_ylabel("")
    handles, labels = axes[0].get_legend_handles_labels()
    if lowest[0] is not axes[0]:
        more_handles, more_labels = lowest[0].get_legend_handles_labels()
        handles, labels = handles + more_handles, labels + more_labels
    ncols = 2 if len(axes) > 1 else 1
    axes[0].figure.legend(
        handles, labels, loc="outside upper center", ncols=ncols, frameon=False, fontsize="small"
    )
