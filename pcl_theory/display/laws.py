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

from pcl_theory.answers.distribution import Distribution
from pcl_theory.display import drawing, heat_map, heights
from pcl_theory.display.heights import Scale
from pcl_theory.display.marks import Series, draw_cdfs, draw_masses, is_overlaid
from pcl_theory.problem.errors import InputValueError

PlotKind = Literal["pmf", "cdf", "heatmap"]

_LEGEND_WIDTH = 44
_MOST_IN_AN_INNER_LEGEND = 2


@dataclass
class _Drawn:
    """What one axes shows, with the artists and the axis label that are ours to replace."""

    series: list[Series]
    kind: str
    bins: int | None
    values: Sequence[Any] | None
    artists: list[Any] = field(default_factory=list)
    xlabel: str = ""


def draw_distribution(
    law: Distribution, ax: Axes | None = None, *, points: bool | None = None, **style: Any
) -> Axes:
    """Draw one law; see `Distribution.plot`."""
    options = {name: style.pop(name) for name in ("kind", "bins", "values", "log", "legend") if name in style}
    return draw_series([Series(law, points=points, style=style)], ax, **options)


def draw_series(
    series: Sequence[Series],
    ax: Axes | None = None,
    *,
    kind: PlotKind | None = None,
    bins: int | None = None,
    values: Sequence[Any] | None = None,
    log: bool = False,
    legend: bool = True,
) -> Axes:
    """Add some laws to the axes. What is not given is as for the laws that are there already."""
    check_kind(kind)
    for each in series:
        heights.check_drawable(each.law)
        if not each.law and values is None:
            raise InputValueError(
                "all of this law's probability is missing; try a larger keep, or estimate()"
            )
    before = _drawn_on(ax)
    alone = before is None and len(series) == 1
    if kind == "heatmap" or (kind is None and alone and values is None and heat_map.is_pair(series[0].law)):
        if not alone:
            raise InputValueError("a heat map needs axes of its own; plot_laws gives each law a panel")
        [only] = series
        return heat_map.draw_heat_map(only.law, ax, bins=bins, log=log, **only.style)
    drawn = _Drawn(list(series), kind or "pmf", bins, values)
    if before is not None:
        if kind not in (None, before.kind):
            raise InputValueError(f"these axes show a {before.kind}; draw the {kind} on others")
        bins, values = before.bins if bins is None else bins, before.values if values is None else values
        drawn = _Drawn([*before.series, *series], before.kind, bins, values, xlabel=before.xlabel)
    laws = [each.law for each in drawn.series]
    shared = heights.cdf_grid(laws) if drawn.kind == "cdf" else Scale.of(laws, bins, values)

    ax = drawing.axes_or_new(ax, _figure_size(drawn.series))
    if before is not None:
        _erase(ax, before)
    _draw(ax, drawn, shared, legend=legend)
    if log:
        ax.set_yscale("log")
    vars(ax)["_pcl_laws"] = drawn
    return ax


def check_kind(kind: object) -> None:
    """Refuse an unknown kind of plot."""
    if kind is not None and kind not in get_args(PlotKind):
        raise InputValueError(f"kind must be 'pmf', 'cdf' or 'heatmap', not {kind!r}")


def _drawn_on(ax: Axes | None) -> _Drawn | None:
    if ax is None:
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
    banded = not isinstance(shared, Scale) or (shared.bins and not is_overlaid(drawn.series))
    labels, title = _labels(drawn.series, "band" if banded else "lines", titled=legend)
    series = [
        dataclasses.replace(each, style={**each.style, "label": drawing.literal(label, _LEGEND_WIDTH)})
        for each, label in zip(drawn.series, labels, strict=True)
    ]
    quantities = list(dict.fromkeys(each.law.quantity for each in series))
    xlabel = quantities[0] if len(quantities) == 1 else _common_start(quantities)
    outside = _has_large_legend(drawn.series) and _has_room_outside(ax)
    if isinstance(shared, Scale):
        draw_masses(ax, series, shared)
        ax.set_ylabel("probability per bin" if shared.bins else "probability")
        ax.set_ymargin(0.05 + 0.13 * min(3, len(series)) if legend and not outside else 0.05)
        total = len({value for law in shared.laws for value in law})
        if shared.named and len(shared.values) < total:
            part = f"{len(shared.values)} of {total:,} values"
            xlabel = f"{xlabel} ({part})" if xlabel else part
    else:
        draw_cdfs(ax, series, shared)
        ax.set_ylabel("cumulative probability")
    if ax.get_xlabel() in ("", drawn.xlabel):
        drawn.xlabel = drawing.literal(xlabel or "value", 70)
        ax.set_xlabel(drawn.xlabel)
    ax.autoscale_view()
    drawn.artists = [artist for artist in ax.get_children() if artist not in others]
    if legend:
        _add_legend(ax, series, title, outside=outside)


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
        elif name is None:
            labels.append(caption)
        else:
            labels.append(name if title else f"{name}: {caption}")
    return labels, title


def _common_start(quantities: Sequence[str | None]) -> str:
    """Such as "level", of the levels on several vertices."""
    starts = {(quantity or "").partition(" of ")[0] for quantity in quantities}
    return starts.pop() if len(starts) == 1 else ""


def _has_large_legend(series: Sequence[Series]) -> bool:
    longest = max(len(str(each.style.get("label", each.name))) for each in series)
    return len(series) > _MOST_IN_AN_INNER_LEGEND or longest > _LEGEND_WIDTH / 2


def _figure_size(series: Sequence[Series]) -> tuple[float, float]:
    """Room for a legend at the side, and for matrices written under the axis."""
    first = next(iter(series[0].law), None)
    is_matrix = isinstance(first, tuple) and any(isinstance(row, tuple) for row in first)
    return 7.6 if _has_large_legend(series) else 5.0, 5.4 if is_matrix else 3.6


def _has_room_outside(ax: Axes) -> bool:
    figure = ax.figure.figure
    return len(figure.axes) == 1 and figure.get_layout_engine() is not None


def _add_legend(ax: Axes, series: Sequence[Series], title: str | None, *, outside: bool) -> None:
    order = [each.style["label"] for each in series]
    entries = sorted(
        zip(*ax.get_legend_handles_labels(), strict=True),
        key=lambda entry: order.index(entry[1]) if entry[1] in order else len(order),
    )
    if not entries:
        return
    handles, labels = map(list, zip(*entries, strict=True))
    if len(series) == 1 and len({bar.get_facecolor() for bar in getattr(handles[0], "patches", ())}) > 1:
        handles[0] = Patch(visible=False)  # no one colour stands for bars of several
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if outside else {}
    size = drawing.preferred("legend.fontsize", "small")
    ax.legend(
        handles,
        labels,
        title=title and drawing.literal(title, _LEGEND_WIDTH),
        frameon=False,
        fontsize=size,
        title_fontsize=size,
        alignment="left",
        handlelength=2.6,
        **place,
    )
