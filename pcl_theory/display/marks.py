"""The bars, points and steps that stand for laws. They differ in grey print too."""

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

from pcl_theory.answers.distribution import Distribution
from pcl_theory.display import drawing, heights, tables
from pcl_theory.display.heights import Heights, Scale

_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "----", "oo")
_MOST_BARS = 72
_LONGEST_TICK = 60
_CLASS_IN_QUANTITY = re.compile(r"\bclass (\w+) on\b|\((\w+)\)")


@dataclass(frozen=True)
class Series:
    """One law on the axes. A `label` is shown as it is, and a `name` with the law's kind."""

    law: Distribution
    name: object = None
    points: bool | None = None
    style: dict[str, Any] = field(default_factory=dict)

    @property
    def as_points(self) -> bool:
        """Whether it is drawn as points in place of bars."""
        return self.law.kind == "simulated" if self.points is None else self.points


def is_overlaid(series: Sequence[Series]) -> bool:
    """Return whether the laws need no room from each other: there is one, or points stand on bars."""
    return len(series) == 1 or (len(series) == 2 and series[0].as_points != series[1].as_points)


def draw_masses(ax: Axes, series: Sequence[Series], scale: Scale) -> None:
    """Draw bars side by side where they fit; else steps for bins, and markers on stems for single values."""
    name_ticks(ax, scale)
    count = len(series)
    overlaid = is_overlaid(series)
    side_by_side = (scale.named or scale.whole) and count * len(scale.values) <= _MOST_BARS
    for index, (each, law, colour) in enumerate(zip(series, scale.laws, _colours(series), strict=True)):
        if scale.bins and not overlaid:
            _draw_bins(ax, scale, law, _line(each, index, colour))
            continue
        is_open = law.missing > 0 and not scale.bins  # a pruned law has a bound where it has no value
        seen = [value in law or scale.named or is_open for value in scale.values]
        masses = heights.masses(law, [value for value, kept in zip(scale.values, seen, strict=True) if kept])
        places, width = scale.places[seen], scale.room
        if not overlaid:
            width = scale.room / count if scale.named or scale.whole else min(scale.room, scale.extent / 160)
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
        _draw_steps(ax, grid, heights.cumulative(each.law, grid), _line(each, index, colour))


def name_ticks(ax: Axes, scale: Scale) -> None:
    """Set up the horizontal axis for the values of a scale."""
    if scale.named:
        names = _names(scale)
        crowded = max(map(len, names), default=0) * len(names) > 50
        if crowded and len(names) <= 6:
            texts, crowded = [drawing.literal(name, 50 // len(names)) for name in names], False
        else:
            texts = [drawing.literal(_shortened(name)) for name in names]
        size: dict[str, Any] = {"fontsize": "xx-small"} if len(names) > 20 else {}
        ax.set_xticks(range(len(names)), texts, rotation=90 if crowded else 0, **size)
    elif scale.whole:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    elif scale.span:
        ax.update_datalim([(float(end), 0) for end in scale.span], updatey=False)


def _names(scale: Scale) -> list[str]:
    """Rows that all the matrices share, as those of labelled vertices, are written as a dot."""
    values = [tables.named(value, scale.laws[0]) for value in scale.values]
    shapes = {len(value) if isinstance(value, tuple) else None for value in values}
    if len(values) > 1 and len(shapes) == 1 and None not in shapes:
        fixed = [isinstance(rows[0], tuple) and len(set(rows)) == 1 for rows in zip(*values, strict=True)]
        values = [
            tuple("·" if same else row for row, same in zip(rows, fixed, strict=True)) for rows in values
        ]
    return list(map(tables.value_text, values))


def _shortened(name: str) -> str:
    half = _LONGEST_TICK // 2
    return name if len(name) <= _LONGEST_TICK else f"{name[: half - 1]}…{name[-half:]}"


def _colours(series: Sequence[Series]) -> list[Any]:
    """A law that is called "red", or is the only one about a class that is, is drawn in red."""
    names = [each.style.get("label", each.name) for each in series]
    found = [_CLASS_IN_QUANTITY.search(each.law.quantity or "") for each in series]
    classes = [match and (match[1] or match[2]) for match in found]
    classes = [None if "color" in each.style else label for each, label in zip(series, classes, strict=True)]
    names = [
        label if classes.count(label) == 1 and not drawing.named_colour(name) else name
        for name, label in zip(names, classes, strict=True)
    ]
    colours = drawing.class_colours([name if isinstance(name, str) else None for name in names])
    return [each.style.get("color", colour) for each, colour in zip(series, colours, strict=True)]


def _class_fills(law: Distribution, scale: Scale, colour: Any) -> Any:
    """The bars of a law of classes have the colours that the classes have in every other plot."""
    if not _is_of_classes(law):
        return colour
    classes = law.classes or [value for value in law if value is not None]
    fills = dict(zip(classes, drawing.class_colours(classes), strict=True))
    return [fills.get(value, drawing.NEUTRAL) for value in scale.values]


def _is_of_classes(law: Distribution) -> bool:
    return bool(law.classes) or any(map(drawing.named_colour, law))


def _reach(masses: Heights) -> np.ndarray | None:
    return None if masses.certain else np.array([masses.middle - masses.low, masses.high - masses.middle])


def _draw_bars(
    ax: Axes, places: np.ndarray, masses: Heights, series: Series, index: int, colour: Any, width: float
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
        "markersize": drawing.preferred("lines.markersize", 4 if stems else 3),
        "elinewidth": 1,
        "capsize": drawing.preferred("errorbar.capsize", 2),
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


def _line(series: Series, index: int, colour: Any) -> dict[str, Any]:
    style = {"color": colour, "linestyle": drawing.DASHES[index % len(drawing.DASHES)]}
    return style | cbook.normalize_kwargs(series.style, Line2D)


def _draw_bins(ax: Axes, scale: Scale, law: Distribution, style: dict[str, Any]) -> None:
    edges = np.array([*scale.values, scale.values[-1]], dtype=float)
    edges[-1] += scale.room
    _draw_steps(ax, edges, heights.masses(law, [*scale.values, scale.values[-1]]), style, from_zero=False)


def _draw_steps(
    ax: Axes, places: np.ndarray, curve: Heights, style: dict[str, Any], *, from_zero: bool = True
) -> None:
    rows = np.array([places, curve.middle, curve.low, curve.high])
    if from_zero:
        rows = np.column_stack([[places[0], 0, 0, 0], rows])
    x, middle, low, high = rows
    [line] = ax.step(x, middle, where="post", **style)
    line.sticky_edges.y.append(0)
    if not curve.certain:
        ax.fill_between(x, low, high, step="post", color=line.get_color(), alpha=0.2, linewidth=0)
