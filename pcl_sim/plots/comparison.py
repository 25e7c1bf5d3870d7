"""Theory against simulation, one panel per vertex, as in the paper's Fig. 4."""

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcl_sim.comparison import Comparison
from pcl_sim.comparison.api import listed_vertices
from pcl_theory import Distribution
from pcl_theory.answers.result import Result
from pcl_theory.display import drawing
from pcl_theory.problem.errors import InputValueError

MOST_PANELS = 12
_PANEL_INCHES = (3.1, 2.2)


def plot_comparison(
    comparison: Comparison,
    ax: Any = None,
    *,
    vertices: Iterable[Hashable] | None = None,
    particle: int = 0,
    bins: int | None = None,
) -> Figure:
    """Draw the theory as bars and the sample as points with error bars, and return the figure.

    Parameters
    ----------
    comparison : Comparison
        Of two results, the law of a particle's domination level is drawn; of two laws, those laws.
    ax : axes, or one for each vertex, optional
    vertices : iterable, optional
        By default up to 12, or one for each of `ax`: those that failed, then those whose level varies most.
    particle : int, default 0
    bins : int, optional
        By default only laws with over 60 values are drawn in bins.
    """
    given = None if ax is None else list(np.ravel(ax))
    most = len(given) if given else MOST_PANELS
    panels, quantity = _panels(comparison, vertices, particle, most)
    if given is not None and len(given) < len(panels):
        raise InputValueError(f"{len(panels)} panels need as many axes, not {len(given)}")
    axes = given or _new_panels(len(panels))
    for panel, (title, *laws) in zip(axes, panels, strict=False):
        bars, points = sorted(laws, key=lambda law: law.kind == "simulated")
        _draw_pair(panel, bars, points, bins, legend=given is not None and panel is axes[0])
        panel.set_xlabel(drawing.literal(quantity))
        panel.set_title(drawing.literal(title), fontsize="medium")
    if given is None:
        _label_once(axes)
    return axes[0].get_figure()


def _panels(
    comparison: Comparison, vertices: Iterable[Hashable] | None, particle: int, most: int
) -> tuple[list[tuple[str, Distribution, Distribution]], str]:
    """The title and the two laws of each panel, and what the laws are of."""
    theory, sample = comparison.theory, comparison.sample
    if isinstance(theory, Distribution) and isinstance(sample, Distribution):
        if vertices is not None:
            raise InputValueError("vertices applies to two results; two laws are drawn as they are")
        return [("", theory, sample)], "value"
    assert isinstance(theory, Result) and isinstance(sample, Result)
    model, failed = theory.model, comparison.failed_vertices
    label = model.classes[model.teams[model.check_particle(particle)]]
    names = _telling(comparison, theory, particle, most) if vertices is None else listed_vertices(vertices)
    if not names:
        raise InputValueError("every vertex is labelled, so there is nothing to draw")
    panels = [
        (
            f"vertex {name}, t = {theory.t}" + " (differs)" * (name in failed),
            theory.domination(name, particle),
            sample.domination(name, particle),
        )
        for name in names
    ]
    return panels, f"domination by particle {particle} ({label})"


def _telling(comparison: Comparison, theory: Result, particle: int, most: int) -> list[Hashable]:
    p_values, failed = comparison.p_values, set(comparison.failed_vertices)

    def dullness(vertex: Hashable) -> tuple[float, float]:
        return p_values[vertex] if vertex in failed else 1.0, -float(
            theory.domination(vertex, particle).var()
        )

    chosen = set(sorted(p_values, key=dullness)[:most])
    return [vertex for vertex in p_values if vertex in chosen]


def _columns(count: int) -> int:
    return 2 if count == 4 else min(count, 3) if count <= 9 else 4


def _new_panels(count: int) -> list[Any]:
    columns = _columns(count)
    rows = math.ceil(count / columns)
    width, height = _PANEL_INCHES
    figure = pyplot.figure(figsize=(max(4.5, width * columns), height * rows + 0.7), layout="constrained")
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return axes


def _label_once(axes: list[Any]) -> None:
    """One legend above all panels, and no label that only repeats its neighbour's."""
    columns, labels = _columns(len(axes)), [ax.get_ylabel() for ax in axes]
    for place, ax in enumerate(axes):
        if place + columns < len(axes):
            ax.set_xlabel("")
        if place % columns and labels[place] == labels[place - 1]:
            ax.set_ylabel("")
    named = axes[0].get_legend_handles_labels()
    axes[0].figure.legend(*named, loc="outside upper center", ncols=1 + (len(axes) > 2), frameon=False)


def _draw_pair(
    ax: Axes, theory: Distribution, sample: Distribution, bins: int | None, *, legend: bool
) -> None:
    """Draw both on the same values or bins."""
    laws, shared = [theory, sample], dict[str, Any](legend=legend)
    values = {*theory, *sample}
    if not (theory.numeric and sample.numeric):
        shared["values"] = drawing.likeliest(theory, sample)
    elif bins is not None or len(values) > drawing.MOST_VALUES:
        span = theory.span or sample.span or (min(values), max(values))
        laws = [law.map(lambda value: value, span=span) for law in laws]
        shared["bins"] = drawing.DEFAULT_BINS if bins is None else bins
    drawing.draw_distribution(laws[0], ax, points=False, **shared)
    drawing.draw_distribution(laws[1], ax, points=True, **shared)
