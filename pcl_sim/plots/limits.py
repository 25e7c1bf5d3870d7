"""Mean-field limits, alone or over histograms of long runs."""

from collections.abc import Hashable, Iterable
from typing import Any, Protocol, runtime_checkable

import numpy as np
from matplotlib.axes import Axes

from pcl_theory.display import layout
from pcl_theory.display.drawing import NEUTRAL, colour, ink, literal
from pcl_theory.display.layout import Panels
from pcl_theory.meanfield import Limits
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import as_count

_DEFAULT_PANELS = 3
_MOST_PANELS = 24


@runtime_checkable
class LimitShares(Protocol):
    """What is drawn of the result of `limit_shares`, which imports this module to draw itself."""

    @property
    def sample(self) -> Any: ...
    @property
    def limits(self) -> Any: ...
    @property
    def shares(self) -> Any: ...


def plot_limits(
    found: LimitShares | Limits,
    ax: Panels | None = None,
    *,
    vertices: Iterable[Hashable] | None = None,
    label: Hashable | None = None,
    bins: int = 50,
) -> np.ndarray:
    """Draw a class's level in each limit as a line, over a histogram of the runs; a panel per vertex.

    Limits that are not known to be stable are dotted.

    Parameters
    ----------
    found : LimitShares or Limits
        What `limit_shares` returns, or what `long_run` does.
    ax : matplotlib axes, or one per vertex, optional
        By default, the panels of a new figure.
    vertices : iterable, optional
        By default up to three, on which the class is strongest, middling and weakest in the first limit.
    label : class, optional
        By default the first.
    bins : int, default 50
        The number of bars of the histogram.

    Returns
    -------
    numpy.ndarray
        The axes of the panels.
    """
    if not isinstance(found, LimitShares | Limits):
        raise InputTypeError(f"expected what limit_shares or long_run returns, not {type(found).__name__}")
    shares, limits = (found, found.limits) if isinstance(found, LimitShares) else (None, found)
    model, bins = limits.model, as_count(bins, "bins", minimum=1)
    label = model.classes[0] if label is None else label
    ax = None if ax is None else layout.as_axes(ax)
    count = _DEFAULT_PANELS if ax is None else len(ax)
    shown = _spread(limits, label, count) if vertices is None else list(vertices)
    levels = [[limit.team_domination(vertex, label) for limit in limits] for vertex in shown]
    if not 1 <= len(shown) <= _MOST_PANELS:
        raise InputValueError(
            f"a plot of limits needs 1 to {_MOST_PANELS} unlabelled vertices, not {len(shown)}"
        )
    axes = layout.panels_or_new(ax, len(shown), (3.3, 2.4))
    colours = [ink(), *map(colour, range(2, 6))]  # not the red and blue of the classes
    order = range(len(limits)) if shares is None else np.argsort(-shares.shares, kind="stable")
    for panel, vertex, places in zip(axes, shown, levels, strict=True):
        if shares is None:
            panel.set_yticks([])
        else:
            _draw_runs(panel, shares, vertex, label, bins)
        for rank, at in enumerate(order):
            share = "" if shares is None else f", nearest to {shares.shares[at]:.0%} of runs"
            name = f"mean-field limit {at} ({limits[at].stability}){share}"
            named = {"color": colours[rank % len(colours)], "label": name, "linewidth": 1.4, "zorder": 3}
            style: dict[str, Any] = named if rank < len(colours) else {"color": NEUTRAL, "linewidth": 0.6}
            panel.axvline(places[at], linestyle="-" if limits[at].stable else ":", **style)
        panel.set(xlim=(-0.02, 1.02), xlabel=literal(f"level of {label}"))
        layout.add_title(panel, f"vertex {vertex}")
    layout.label_panels(axes, layout.entries(axes[0]))
    return np.array(axes)


def _draw_runs(ax: Axes, shares: LimitShares, vertex: Hashable, label: Hashable, bins: int) -> None:
    sample = shares.sample
    law = sample.team_domination(vertex, label).bins(bins)
    name = f"simulated, {sample.runs:,} runs of t = {sample.t:,}"
    ax.bar(list(map(float, law)), list(law.values()), 1 / bins, align="edge", color="#CCCCCC", label=name)
    ax.set_ylabel("share of runs")


def _spread(limits: Limits, label: Hashable, count: int) -> list[Hashable]:
    """Up to `count` unlabelled vertices whose levels in the first limit are evenly spaced."""
    model, team = limits.model, limits.model.team(label)
    column = np.nan_to_num(limits[0].team_levels[:, team]) if limits else np.zeros(model.n_vertices)
    levels = {vertex: column[model.index(vertex)] for vertex in model.unlabelled}
    chosen: list[Hashable] = []
    ends = max(levels.values(), default=0), min(levels.values(), default=0)
    for target in np.linspace(*ends, min(count, len(levels))):
        gaps = {vertex: abs(level - target) for vertex, level in levels.items() if vertex not in chosen}
        chosen.append(min(gaps, key=gaps.__getitem__))
    return chosen
