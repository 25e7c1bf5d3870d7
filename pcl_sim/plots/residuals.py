"""The difference between two laws, in the band that chance and pruning allow."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pcl_theory import Distribution
from pcl_theory.display import drawing, heights, layout
from pcl_theory.display.heights import Heights, Scale
from pcl_theory.problem.errors import InputValueError


def axes_below(ax: Axes) -> Axes:
    """Give the lower part of a panel to new axes, which take over its horizontal labels."""
    place = ax.get_subplotspec()
    if place is None:
        raise InputValueError("residuals need axes that are part of a grid, as pyplot.subplots makes them")
    parts = place.subgridspec(2, 1, height_ratios=(2, 1.1), hspace=0.05)
    ax.set_subplotspec(parts[0])
    below = layout.new_panel(ax.figure, parts[1], sharex=ax)
    below.set_xlabel(ax.get_xlabel())
    for tick in ax.get_xticklabels()[:1]:
        below.tick_params("x", labelrotation=tick.get_rotation(), labelsize=tick.get_fontsize())
    ax.set_xlabel("")
    if place.get_gridspec().nrows == 1:  # the label is its own, and must not reach down to the new one
        ax.set_ylabel(layout.wrapped(ax.get_ylabel(), 12))
        ax.figure.align_ylabels([ax, below])
    ax.tick_params(labelbottom=False)
    return below


def draw_residuals(
    ax: Axes, pair: list[Distribution], shared: Scale | np.ndarray, alpha: float, *, steps: bool
) -> None:
    """Draw the sample minus the theory, at the values of a scale, or as CDFs on a grid."""
    theory, sample = pair
    if not isinstance(shared, Scale):
        places, (first, second) = shared, (heights.cumulative(law, shared) for law in pair)
    elif steps:
        places = np.array(shared.edges, dtype=float)
        first, second = (heights.binned_masses(law, shared) for law in shared.laws)
    else:
        places, (first, second) = shared.places, (heights.masses(law, shared.values) for law in shared.laws)
    pooled = (first.middle + second.middle) / 2
    chance = drawing.STANDARD_ERRORS * np.hypot(_error(theory, first, pooled), _error(sample, second, pooled))
    low, high, gap = -chance - second.missing, chance + first.missing, second.middle - first.middle
    allowed = [f"±{drawing.STANDARD_ERRORS} s.e."] if chance.any() else []
    if first.missing or second.missing:
        allowed.append("what is missing")
    band: dict[str, Any] = {"color": drawing.paler(drawing.NEUTRAL, 0.45), "linewidth": 0}
    if allowed:
        band["label"] = drawing.literal(f"difference: {' and '.join(allowed)}")
    if isinstance(shared, Scale) and not steps:
        ax.bar(places, high - low, shared.widths, low, **band)
        ax.plot(places, gap, "o", color=drawing.ink(), markersize=drawing.font_points(0.25))
        ax.use_sticky_edges = False
    else:
        ax.fill_between(places, low, high, step="post", **band)
        ax.step(places, gap, where="post", color=drawing.ink(), linewidth=drawing.font_points(0.08))
    if not isinstance(shared, Scale):
        _draw_limits(ax, theory, sample, alpha)
    ax.axhline(0, color=drawing.NEUTRAL, linewidth=0.6, zorder=1.5)
    ax.set_ylabel("difference", fontsize="small", wrap=False)


def _error(law: Distribution, own: Heights, pooled: np.ndarray) -> np.ndarray:
    """A sample's own frequencies would give no error where it saw nothing, so both sides' mean stands in."""
    return np.sqrt(pooled * (1 - pooled) / law.runs) if law.runs else own.error


def _draw_limits(ax: Axes, theory: Distribution, sample: Distribution, alpha: float) -> None:
    """Lines that the curve crosses with probability at most `alpha` (Dvoretzky–Kiefer–Wolfowitz)."""
    runs = [law.runs for law in (theory, sample) if law.runs]
    if not runs or "estimated" in (theory.kind, sample.kind):
        return
    reach = sum(math.sqrt(math.log(2 * len(runs) / alpha) / (2 * count)) for count in runs)
    style: dict[str, Any] = {"color": drawing.ink(), "linestyle": ":", "linewidth": 0.8}
    ax.axhline(reach + float(theory.missing), label="difference: limit for the whole curve", **style)
    ax.axhline(-reach - float(sample.missing), **style)
