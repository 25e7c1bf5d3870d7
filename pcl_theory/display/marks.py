"""The bars, points and steps that stand for laws. They differ in grey print too."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib import cbook
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from pcl_theory.display import drawing, heights, layout
from pcl_theory.display.heights import Heights, Scale
from pcl_theory.display.protocol import Law
from pcl_theory.display.text import named, value_text

_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "----", "oo")
_MOST_BARS = 72
_MOST_BINS_WITH_MARKERS = 30
_NOT_FOR_STEPS = {"width", "align", "error_kw", "fmt", "capsize", "capthick", "ecolor", "elinewidth"}


@dataclass(frozen=True)
class Series:
    """One law on the axes. A `label` is shown as it is, and a `name` with the law's kind."""

    law: Law
    name: object = None
    points: bool | None = None
    style: dict[str, Any] = field(default_factory=dict)

    @property
    def as_points(self) -> bool:
        """Whether it is drawn as points in place of bars."""
        return self.law.runs > 0 if self.points is None else self.points


def is_overlaid(series: Sequence[Series]) -> bool:
    """Return whether the laws need no room from each other: there is one, or points stand on bars."""
    return len(series) == 1 or (len(series) == 2 and series[0].as_points != series[1].as_points)


def suits_steps(series: Sequence[Series], scale: Scale) -> bool:
    """Return whether bins are too many for bars and markers, which a lone law may still ask for."""
    if len(series) > 1:
        return not is_overlaid(series) or len(scale.values) > _MOST_BINS_WITH_MARKERS
    [only] = series
    is_plain = not (only.law.runs or only.law.repeats or only.law.missing)
    is_styled = only.points is not None or _NOT_FOR_STEPS & set(only.style)
    return not is_styled and len(scale.values) > (
        drawing.MOST_VALUES if is_plain else _MOST_BINS_WITH_MARKERS
    )


def draw_bins(ax: Axes, series: Sequence[Series], scale: Scale) -> None:
    """Draw each law's bins as steps, with its bounds or errors as a band. What would be bars is filled."""
    edges = np.array(scale.edges, dtype=float)
    ax.set_xmargin(0.01)
    for index, (each, law, colour) in enumerate(zip(series, scale.laws, _colours(series), strict=True)):
        curve, given = heights.binned_masses(law, scale), each.style.keys() - _NOT_FOR_STEPS
        style = {name: each.style[name] for name in given}
        if len(series) == 1 or (is_overlaid(series) and not each.as_points):
            style = cbook.normalize_kwargs(style, Patch)
            colour = style.pop("color", colour)
            own = {"facecolor": drawing.paler(colour, 0.18), "edgecolor": colour, "zorder": 0.9}
            style = own | {"linewidth": drawing.font_points(0.1)} | style
            ax.stairs(curve.middle[:-1], edges, fill=True, **style)
            _draw_band(ax, edges, curve, colour, 0.35)
        else:
            _draw_steps(ax, edges, curve, _line(style, index, colour))


def draw_masses(ax: Axes, series: Sequence[Series], scale: Scale) -> None:
    """Draw bars side by side where they fit, and else markers on stems."""
    _set_ticks(ax, scale)
    count = len(series)
    overlaid = is_overlaid(series)
    is_spaced = scale.named or scale.whole or bool(scale.edges)
    side_by_side = is_spaced and count * len(scale.values) <= _MOST_BARS
    for index, (each, law, colour) in enumerate(zip(series, scale.laws, _colours(series), strict=True)):
        is_open = law.missing > 0 and not scale.edges  # a pruned law has a bound where it has no value
        seen = [value in law or scale.named or is_open for value in scale.values]
        masses = heights.masses(law, list(itertools.compress(scale.values, seen)))
        places, width = scale.places[seen], scale.widths[seen]
        if not overlaid:
            width = width / count if is_spaced else width.clip(max=scale.extent / 160)
            places += width * (index - (count - 1) / 2)
        is_chosen = overlaid or each.points is not None
        as_points = each.as_points if is_chosen else not side_by_side
        if count == 1 and each.points is None and _is_of_classes(law):
            as_points = False  # bars can each have their class's colour
        if as_points:
            _draw_points(ax, places, masses, each, 0 if overlaid else index, colour, stems=not overlaid)
        else:
            fill = _class_fills(law, scale, colour) if overlaid and "color" not in each.style else colour
            _draw_bars(ax, places, masses, each, 0 if overlaid else index, fill, width)


def draw_cdfs(ax: Axes, series: Sequence[Series], grid: np.ndarray) -> None:
    """Draw each CDF as steps, with its bounds or errors as a band."""
    for index, (each, colour) in enumerate(zip(series, _colours(series), strict=True)):
        curve = heights.cumulative(each.law, [-np.inf, *grid])  # from 0, at the first place
        _draw_steps(ax, np.array([grid[0], *grid]), curve, _line(each.style, index, colour))


def _set_ticks(ax: Axes, scale: Scale) -> None:
    if scale.named:
        layout.name_ticks(ax.xaxis, _names(scale))
    elif scale.whole:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    elif scale.span:
        ax.update_datalim([(float(end), 0) for end in scale.span], updatey=False)


def _names(scale: Scale) -> list[str]:
    """Rows that all the matrices share, as those of labelled vertices, are written as a dot."""
    values = [named(value, scale.laws[0]) for value in scale.values]
    shapes = {len(value) if isinstance(value, tuple) else None for value in values}
    if len(values) > 1 and len(shapes) == 1 and None not in shapes:
        fixed = [isinstance(rows[0], tuple) and len(set(rows)) == 1 for rows in zip(*values, strict=True)]
        values = [
            tuple("·" if same else row for row, same in zip(rows, fixed, strict=True)) for rows in values
        ]
    return list(map(value_text, values))


def _colours(series: Sequence[Series]) -> list[Any]:
    """A law that is called "red", or is the only one about a class that is, is drawn in red."""
    names = [each.style.get("label", each.name) for each in series]
    words = [re.findall(r"\w+", each.law.quantity or "") for each in series]
    classes = [next(filter(drawing.named_colour, own), None) for own in words]
    classes = [None if "color" in each.style else label for each, label in zip(series, classes, strict=True)]
    names = [
        label if classes.count(label) == 1 and not drawing.named_colour(name) else name
        for name, label in zip(names, classes, strict=True)
    ]
    colours = drawing.class_colours([name if isinstance(name, str) else None for name in names])
    return [each.style.get("color", colour) for each, colour in zip(series, colours, strict=True)]


def _class_fills(law: Law, scale: Scale, colour: Any) -> Any:
    """The bars of a law of classes have the colours that the classes have in every other plot."""
    if not _is_of_classes(law):
        return colour
    classes = law.classes or [value for value in law if value is not None]
    fills = dict(zip(classes, drawing.class_colours(classes), strict=True))
    return [fills.get(value, drawing.NEUTRAL) for value in scale.values]


def _is_of_classes(law: Law) -> bool:
    return bool(law.classes) or any(map(drawing.named_colour, law))


def _reach(masses: Heights) -> np.ndarray | None:
    return None if masses.certain else np.array([masses.middle - masses.low, masses.high - masses.middle])


def _draw_bars(
    ax: Axes, places: np.ndarray, masses: Heights, series: Series, index: int, colour: Any, width: Any
) -> None:
    edges = colour if isinstance(colour, list) else [colour]
    style = {
        "width": width,
        "color": [drawing.paler(edge, 0.7) for edge in edges],
        "edgecolor": edges,
        "linewidth": drawing.preferred("patch.linewidth", 0.6),
        "hatch": _HATCHES[index % len(_HATCHES)] or None,
        "error_kw": {"linewidth": 0.7, "ecolor": drawing.NEUTRAL if masses.missing else drawing.ink()},
    }
    ax.bar(places, masses.middle, yerr=_reach(masses), **style | cbook.normalize_kwargs(series.style, Patch))


def _draw_points(
    ax: Axes, places: np.ndarray, masses: Heights, series: Series, index: int, colour: Any, *, stems: bool
) -> None:
    style = {
        "color": colour,
        "markersize": drawing.preferred("lines.markersize", drawing.font_points(0.4 if stems else 0.28)),
        "elinewidth": drawing.font_points(0.08),
        "capsize": drawing.preferred("errorbar.capsize", 0 if len(places) > 20 else drawing.font_points(0.2)),
        "zorder": 3,
    }
    if "fmt" not in series.style:
        style |= {"marker": drawing.MARKERS[index % len(drawing.MARKERS)], "linestyle": "none"}
    if stems:
        ax.vlines(places, 0, masses.middle, color=drawing.paler(colour, 0.4), linewidth=0.7)
    given = cbook.normalize_kwargs(series.style, Line2D)
    markers = ax.errorbar(places, masses.middle, _reach(masses), **style | given).lines[0]
    markers.sticky_edges.y.append(0)
    ax.update_datalim([(0, 0)], updatex=False)


def _line(style: dict[str, Any], index: int, colour: Any) -> dict[str, Any]:
    own = {"color": colour, "linestyle": drawing.DASHES[index % len(drawing.DASHES)]}
    return own | cbook.normalize_kwargs(style, Line2D)


def _draw_steps(ax: Axes, places: np.ndarray, curve: Heights, style: dict[str, Any]) -> None:
    [line] = ax.step(places, curve.middle, where="post", **style)
    line.sticky_edges.y.append(0)
    _draw_band(ax, places, curve, line.get_color(), 0.2)


def _draw_band(ax: Axes, places: np.ndarray, curve: Heights, colour: Any, opacity: float) -> None:
    if not curve.certain:
        ax.fill_between(places, curve.low, curve.high, step="post", color=colour, alpha=opacity, linewidth=0)
