"""Laws on matplotlib axes, as probabilities or CDFs.

The axes remember their laws. Each new one redraws them all, so that they share bins and make room.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from pcl_theory.display import drawing, heat_map, heights, layout, marks
from pcl_theory.display.heights import Bins, Scale
from pcl_theory.display.marks import Series
from pcl_theory.display.protocol import Law
from pcl_theory.problem.errors import InputValueError

PlotKind = Literal["pmf", "cdf", "heatmap"]
_OPTIONS = ("kind", "bins", "values", "steps", "log", "legend")


@dataclass
class _Drawn:
    """What one axes shows, with the artists and the axis label that are ours to replace."""

    series: list[Series]
    kind: str
    bins: Bins | None
    values: Sequence[Any] | None
    steps: bool | None
    artists: list[Any] = field(default_factory=list)
    xlabel: str = ""


def draw_distribution(law: Law, ax: Axes | None = None, *, points: bool | None = None, **style: Any) -> Axes:
    """Draw one law; see `Distribution.plot`."""
    options = {name: style.pop(name) for name in _OPTIONS if name in style}
    return draw_series([Series(law, points=points, style=style)], ax, **options)


def draw_series(
    series: Sequence[Series],
    ax: Any = None,
    *,
    kind: PlotKind | None = None,
    bins: Bins | None = None,
    values: Sequence[Any] | None = None,
    steps: bool | None = None,
    log: bool = False,
    legend: bool = True,
) -> Any:
    """Add some laws to the axes; see `plot_laws`. What is not given is as for the laws there already."""
    if kind is not None and kind not in get_args(PlotKind):
        raise InputValueError(f"kind must be 'pmf', 'cdf' or 'heatmap', not {kind!r}")
    for each in series:
        heights.require_numbers(each.law)
        if not each.law and values is None:
            raise InputValueError(
                "all of this law's probability is missing; try a larger keep, or estimate()"
            )
    before = _drawn_on(ax)
    are_pairs = kind is None and values is None and all(heat_map.is_pair(each.law) for each in series)
    has_panels = before is None and (ax is None or len(layout.as_axes(ax)) == len(series))
    if kind == "heatmap" or (are_pairs and has_panels):
        if before is not None:
            raise InputValueError("a heat map needs axes of its own; plot_laws gives each law a panel")
        return heat_map.draw_heat_maps(series, ax, bins, log=log)
    drawn = _Drawn(list(series), kind or "pmf", bins, values, steps)
    if before is not None:
        if kind not in (None, before.kind):
            raise InputValueError(f"these axes show a {before.kind}; draw the {kind} on others")
        given: Any = {"bins": bins, "values": values, "steps": steps}
        given = {name: value for name, value in given.items() if value is not None}
        drawn = dataclasses.replace(before, series=[*before.series, *series], **given)
    laws = [each.law for each in drawn.series]
    shared = heights.cdf_grid(laws) if drawn.kind == "cdf" else Scale.of(laws, drawn.bins, drawn.values)
    if drawn.steps and isinstance(shared, Scale) and (not shared.edges or drawn.values is not None):
        raise InputValueError("steps are for whole histograms; give bins, and no values")

    ax = layout.axes_or_new(ax)
    if before is not None:
        _erase(ax, before)
    _draw(ax, drawn, shared, legend=legend)
    if log:
        ax.set_yscale("log")
    vars(ax)["_pcl_laws"] = drawn
    return ax


def as_steps(series: Sequence[Series], shared: Scale | np.ndarray, steps: bool | None) -> bool:
    """Return whether laws are drawn as steps with a band: CDFs, and by default many bins."""
    if not isinstance(shared, Scale):
        return True
    is_histogram = shared.values == list(shared.edges[:-1]) != []
    return is_histogram and (marks.suits_steps(series, shared) if steps is None else steps)


def _drawn_on(ax: Axes | None) -> _Drawn | None:
    if not isinstance(ax, Axes):
        return None
    if heat_map.shows_heat_map(ax):
        raise InputValueError("these axes show a heat map; draw another law on others, or use plot_laws")
    drawn = vars(ax).get("_pcl_laws")
    present = ax.get_children()
    return drawn if drawn and all(artist in present for artist in drawn.artists) else None  # or else cleared


def _erase(ax: Axes, drawn: _Drawn) -> None:
    for artist in drawn.artists:
        artist.remove()
    ax.containers[:] = [each for each in ax.containers if not set(each.get_children()) & set(drawn.artists)]
    if not ax.collections:  # relim overlooks them
        ax.relim()


def _draw(ax: Axes, drawn: _Drawn, shared: Scale | np.ndarray, *, legend: bool) -> None:
    others = set(ax.get_children())
    banded = as_steps(drawn.series, shared, drawn.steps)
    labels, title = _labels(drawn.series, "band" if banded else "lines", titled=legend)
    series = [
        dataclasses.replace(each, style={**each.style, "label": drawing.literal(label, 60)})
        for each, label in zip(drawn.series, labels, strict=True)
    ]
    quantities = list(dict.fromkeys(each.law.quantity for each in series))
    xlabel = quantities[0] if len(quantities) == 1 else _common_start(quantities)
    if isinstance(shared, Scale):
        (marks.draw_bins if banded else marks.draw_masses)(ax, series, shared)
        ax.set_ylabel("probability per bin" if shared.edges else "probability")
        total = len({value for law in shared.laws for value in law})
        if shared.named and len(shared.values) < total:
            part = f"{len(shared.values)} of {total:,} values"
            xlabel = f"{xlabel} ({part})" if xlabel else part
    else:
        marks.draw_cdfs(ax, series, shared)
        ax.set_ylabel("cumulative probability")
    if ax.get_xlabel() in ("", drawn.xlabel):
        drawn.xlabel = drawing.literal(xlabel or "value", 70)
        ax.set_xlabel(drawn.xlabel)
    ax.autoscale_view()
    drawn.artists = [artist for artist in ax.get_children() if artist not in others]
    layout.add_legend(
        ax, _entries(ax, series) if legend else [], title and drawing.literal(title), handlelength=2.6
    )


def _labels(series: Sequence[Series], spread: str, *, titled: bool) -> tuple[list[object], str | None]:
    """A label for each law that no other has, and a title for the legend if the kind is the same for all."""
    captions = [drawing.caption(each.law, spread=spread) for each in series]
    quantities = [each.law.quantity for each in series]
    names = [each.name for each in series]
    if all(name is None for name in names):
        if all(quantities) and len(set(quantities)) == len(series) > 1:
            names = list(quantities)
        elif len(set(captions)) < len(series):
            names = [f"law {place + 1}" for place in range(len(series))]
    named = [name is not None or "label" in each.style for name, each in zip(names, series, strict=True)]
    title = captions[0] if titled and len(set(captions)) == 1 and all(named) else None
    labels = []
    for each, name, caption in zip(series, names, captions, strict=True):
        if "label" in each.style:
            labels.append(each.style["label"])
        elif name is None or name == caption:
            labels.append(caption)
        else:
            labels.append(name if title else f"{name}: {caption}")
    return labels, title


def _common_start(quantities: Sequence[str | None]) -> str:
    """Such as "level", of the levels on several vertices."""
    starts = {(quantity or "").partition(" of ")[0] for quantity in quantities}
    return starts.pop() if len(starts) == 1 else ""


def _entries(ax: Axes, series: Sequence[Series]) -> layout.Entries:
    """The laws in their order, and then the user's own marks."""
    order = [each.style["label"] for each in series]
    shown = sorted(layout.entries(ax), key=lambda entry: (*order, entry[1]).index(entry[1]))
    if shown and len({bar.get_facecolor() for bar in getattr(shown[0][0], "patches", ())}) > 1 == len(series):
        shown[0] = Patch(visible=False), shown[0][1]  # no one colour stands for bars of several
    return shown
