"""Any number of laws in one figure."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pcl_sim.plots.panels import Panels, listed, new_panels
from pcl_theory import Distribution
from pcl_theory.answers.distribution import Value
from pcl_theory.display import heat_map, heights
from pcl_theory.display.laws import PlotKind, check_kind, draw_series
from pcl_theory.display.marks import Series
from pcl_theory.problem.errors import InputTypeError, InputValueError


def plot_laws(
    laws: Mapping[Any, Distribution] | Iterable[Distribution] | Distribution,
    ax: Panels | None = None,
    *,
    kind: PlotKind | None = None,
    bins: int | None = None,
    values: Sequence[Value] | None = None,
    log: bool = False,
    legend: bool = True,
) -> Axes | np.ndarray:
    """Draw laws of any kinds together, with their bounds or two standard errors.

    Each has a colour and a hatching, marker or dash of its own, so that they differ in grey print too.

    Parameters
    ----------
    laws : mapping from name to Distribution, or a list of them
        The names go into the legend, with each law's kind.
    ax : matplotlib axes, optional
        By default, those of a new figure. Heat maps need one for each law.
    kind : {"pmf", "cdf", "heatmap"}, optional
        Probabilities, cumulative probabilities, or a heat map of each law of a pair. By default
        probabilities, or heat maps if the values are pairs.
    bins : int, optional
        Draw probabilities in so many equal bins. By default only over 60 values are, in 50; for a heat
        map over 20 a side, in 20.
    values : sequence, optional
        Draw the probabilities of just these values.
    log : bool, default False
        Whether the scale of probabilities is logarithmic.
    legend : bool, default True
        Whether to name the laws.

    Returns
    -------
    matplotlib.axes.Axes
        What was drawn on; for several heat maps, an array of axes.

    See Also
    --------
    plot_comparison : Theory against simulation, with residuals.

    Examples
    --------
    >>> import networkx as nx
    >>> from pcl_theory import Model, solve
    >>> model = Model(nx.path_graph(5), {0: "red", 4: "blue"})
    >>> laws = {f"λ = {lam}": solve(model.replace(lam=lam), 6).domination(1) for lam in (0, 1)}
    >>> plot_laws(laws, kind="cdf").get_ylabel()
    'cumulative probability'
    """
    check_kind(kind)
    series = _series(laws)
    if kind is None and values is None and all(heat_map.is_pair(each.law) for each in series):
        has_panels = ax is None or len(listed(ax)) == len(series)
        kind = "heatmap" if has_panels else "pmf"
    if kind == "heatmap":
        return _heat_maps(series, ax, bins, log=log)
    if not isinstance(ax, Axes | None):
        raise InputTypeError(f"ax must be one matplotlib axes, not {type(ax).__name__}")
    return draw_series(series, ax, kind=kind, bins=bins, values=values, log=log, legend=legend)


def _series(laws: Any) -> list[Series]:
    if isinstance(laws, Distribution) or not isinstance(laws, Iterable):
        laws = [laws]
    named = laws.items() if isinstance(laws, Mapping) else [(None, law) for law in laws]
    if not named:
        raise InputValueError("laws is empty; give at least one, such as {'exact': law}")
    for _, law in named:
        heights.check_drawable(law)
    return [Series(law, name) for name, law in named]


def _heat_maps(series: list[Series], ax: Panels | None, bins: int | None, *, log: bool) -> Axes | np.ndarray:
    cells = heat_map.Cells([each.law for each in series], bins)
    axes = new_panels(len(series), (3.6, 3.1)) if ax is None else listed(ax)
    if len(axes) != len(series):
        raise InputValueError(f"{len(series)} heat maps need as many axes, not {len(axes)}")
    norm = cells.norm(log=log)
    for index, (panel, each) in enumerate(zip(axes, series, strict=True)):
        mesh = cells.draw(panel, index, norm=norm)
        name = each.law.quantity if each.name is None else each.name
        panel.set_title(heat_map.title(each.law, name, 34), fontsize="medium")
    axes[0].figure.colorbar(mesh, ax=axes, label=cells.unit, aspect=30)
    return np.array(axes) if len(axes) > 1 else axes[0]
