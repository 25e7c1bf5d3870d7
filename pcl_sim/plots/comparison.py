"""Theory against simulation, one panel per vertex, as in the paper's Fig. 4."""

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcl_sim.comparison import Comparison
from pcl_theory import Distribution
from pcl_theory.answers import drawing
from pcl_theory.answers.result import Result

_MOST_PANELS = 6
_PANEL_INCHES = (3.1, 2.5)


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
        By default up to six, or one for each of `ax`: those that failed, then those whose level varies most.
    particle : int, default 0
    bins : int, optional
        By default only laws with over 60 values are drawn in bins.
    """
    theory, sample = comparison.theory, comparison.sample
    given = None if ax is None else list(np.ravel(ax))
    panels: dict[str, tuple[Any, Any]] = {"": (theory, sample)}
    quantity = "value"
    if isinstance(theory, Result) and isinstance(sample, Result):
        if vertices is None:
            vertices = _telling_vertices(comparison, theory, particle, len(given) if given else _MOST_PANELS)
        panels = {
            f"vertex {v!s}": (theory.domination(v, particle), sample.domination(v, particle))
            for v in vertices
        }
        label = theory.model.classes[theory.model.teams[theory.model.check_particle(particle)]]
        quantity = f"domination by particle {particle} ({label})"
    if not panels:
        raise ValueError("there is no vertex to draw")
    if given is not None and len(given) < len(panels):
        raise ValueError(f"{len(panels)} vertices need as many axes, not {len(given)}")
    axes = given or _new_panels(len(panels))
    for panel, (title, laws) in zip(axes, panels.items(), strict=False):
        _draw_pair(panel, *laws, bins)
        panel.set_xlabel(drawing.literal(quantity))
        if isinstance(theory, Result):
            panel.set_title(drawing.literal(f"{title}, t = {theory.t}"), fontsize="medium")
        if given is None or panel is not axes[0]:
            panel.get_legend().remove()
    figure = axes[0].get_figure(root=True)
    if given is None:
        handles = axes[0].containers
        named = [handle for handle in handles if not handle.get_label().startswith("_")]
        figure.legend(handles=named, loc="outside upper center", ncols=min(2, len(axes)), frameon=False)
    return figure


def _telling_vertices(comparison: Comparison, theory: Result, particle: int, most: int) -> list[Hashable]:
    p_values = comparison.p_values

    def dullness(vertex: Hashable) -> tuple[float, float]:
        failed = p_values[vertex] * len(p_values) <= comparison.alpha
        return p_values[vertex] if failed else 1.0, -float(theory.domination(vertex, particle).var())

    chosen = set(sorted(p_values, key=dullness)[:most])
    return [vertex for vertex in p_values if vertex in chosen]


def _new_panels(count: int) -> list[Any]:
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    width, height = _PANEL_INCHES
    figure = pyplot.figure(figsize=(max(4.5, width * columns), height * rows + 0.4), layout="constrained")
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return axes


def _draw_pair(ax: Axes, theory: Distribution, sample: Distribution, bins: int | None) -> None:
    """Draw both on the same values or bins."""
    laws, shared = [theory, sample], dict[str, Any]()
    values = {*theory, *sample}
    if not (theory.numeric and sample.numeric):
        shared["values"] = drawing.likeliest(theory, sample)
    elif bins is not None or len(values) > drawing.MOST_VALUES:
        span = theory.span or sample.span or (min(values), max(values))
        laws = [law.map(lambda value: value, span=span) for law in laws]
        shared["bins"] = drawing.DEFAULT_BINS if bins is None else bins
    drawing.draw_distribution(laws[0], ax, points=False, **shared)
    drawing.draw_distribution(laws[1], ax, points=True, **shared)
