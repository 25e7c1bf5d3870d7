"""Figures, panels and legends that fit their size and font, down to one column of a journal."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.cbook import flatten, is_math_text
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from pcl_theory.display.drawing import font_points, literal, preferred
from pcl_theory.problem.errors import InputTypeError, InputValueError

Panels: TypeAlias = Axes | Iterable[Axes] | np.ndarray
"""One axes, or one for each panel."""

Entries: TypeAlias = Sequence[tuple[Any, str]]
"""The handles of a legend, each with its label."""

Size: TypeAlias = tuple[float, float]

# Lengths in units of the font's size. At a given size, each usual inch of a panel gets so many.
_CHARACTER, _SHARED_LABELS, _LEGEND_ROW = 0.58, 5, 1.5
_NARROWEST, _LOWEST, _COMFORTABLE = 4.5, 3.7, 5.2
_MOST_INSIDE = 4


def axes_or_new(ax: Axes | None, inches: Size = (5.0, 3.6)) -> Axes:
    """Return `ax`, or the axes of a new figure of `inches`, unless the style has a size of its own."""
    if ax is None:
        size = preferred("figure.figsize", inches)
        return new_panel(_new_figure(size, (0.25 if size is inches else 0.5) * size[1]))
    if not isinstance(ax, Axes):
        raise InputTypeError(f"ax must be one matplotlib axes, not {type(ax).__name__}")
    return ax


def panels_or_new(ax: Panels | None, count: int, inches: Size, width: float | None = None) -> list[Axes]:
    """Return `count` given axes, or those of a new figure, each of about `inches`.

    The figure has the `width`, or the style's size, if there is one. It is made taller if it must be.
    """
    if ax is not None:
        if len(axes := as_axes(ax)) != count:
            raise InputValueError(f"{count} panels need as many axes, not {len(axes)}")
        return axes
    if size := (width, 0) if width else preferred("figure.figsize", None):
        columns, height = _grid_within(size, count, inches)
        spare = max(0, size[1] - height) + _LEGEND_ROW * font_points(1) / 72
        figure = _new_figure((size[0], max(size[1], height)), spare)
    else:
        columns = 2 if count == 4 and inches[0] > 3 else min(count, 4 if count > 9 or inches[0] < 3 else 3)
        figure = _new_figure(
            (max(4.5, inches[0] * columns), inches[1] * math.ceil(count / columns) + 0.7), 0.4
        )
    grid = figure.add_gridspec(math.ceil(count / columns), columns)
    return [new_panel(figure, grid[place]) for place in range(count)]


def _grid_within(size: Size, count: int, inches: Size) -> tuple[int, float]:
    """The columns that fit a size with the best shapes, or else need the least height; and that height."""
    (width, height), em = size, font_points(1) / 72
    row = inches[1] * em * (_LOWEST if height else _COMFORTABLE)

    def needed(columns: int) -> float:
        return math.ceil(count / columns) * row + _SHARED_LABELS * em

    def fault(columns: int) -> tuple[float, float]:
        actual = max(height, needed(columns))
        shape = width / columns / (actual / math.ceil(count / columns))
        return actual, abs(math.log(shape * inches[1] / inches[0]))

    most = max(1, min(count, int(width / (inches[0] * em * _NARROWEST))))
    columns = min((each for each in range(1, most + 1) if count > 4 or count % each == 0), key=fault)
    return columns, needed(columns)


def _new_figure(size: Size, spare: float) -> Figure:
    """Legends and long names may take `spare` inches of the height. Beyond that, the figure grows."""
    from matplotlib import pyplot

    figure = pyplot.figure(figsize=size, layout="constrained")
    vars(figure)["_pcl_height"] = size[1], spare
    return figure


def new_panel(figure: Any, *place: Any, **options: Any) -> Axes:
    """Add axes to a figure, open at the top and on the right unless the style has ticks there."""
    ax = figure.add_subplot(*place, **options)
    if not (preferred("xtick.top", False) or preferred("ytick.right", False)):
        ax.spines[["top", "right"]].set_visible(False)
    for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
        text.set_wrap(True)
    return ax


def as_axes(panels: Panels) -> list[Axes]:
    """Return one axes, or a list or an array of them, as a flat list."""
    return list(flatten([panels]))


def characters(ax: Axes) -> int:
    """Return about how many characters fit across the axes."""
    return max(8, int(ax.bbox.width / ax.figure.dpi * 72 / font_points(_CHARACTER)))


def name_ticks(axis: Any, names: Sequence[str], *, share: float = 1) -> None:
    """Write users' names at 0, 1, 2 and so on, so that they stay apart on this `share` of the axes."""
    room, half = int(share * characters(axis.axes)), max(8, characters(axis.axes) // 2)
    is_level = axis.axis_name == "x"
    style: dict[str, Any] = {}
    is_crowded = is_level and (1 + max(map(len, names), default=0)) * len(names) > room
    longest_word = max(map(len, " ".join(names).split()), default=0)
    if is_crowded and room // len(names) >= max(9, longest_word):
        texts = [literal(name, max(longest_word, room // len(names) - 1)) for name in names]
    else:
        short = [name if len(name) <= 2 * half else f"{name[: half - 1]}…{name[-half:]}" for name in names]
        texts = [literal(name, None if is_level else half) for name in short]
        style = {"rotation": 90} if is_crowded else {}
    if is_crowded or not is_level:  # each name has the height of a line
        length = share * axis.axes.bbox.size[0 if is_level else 1] / axis.axes.figure.dpi * 72
        own = FontProperties(size=rcParams["xtick.labelsize"]).get_size_in_points()
        style["fontsize"] = min(own, 0.8 * length / len(names))
    axis.set_ticks(range(len(names)), texts, **style)


def zoom(ax: Axes, inches: Size) -> float:
    """Return the factor, up to 1, for marks that were sized for axes of `inches`."""
    return float(np.min(np.divide(ax.bbox.size, inches) / ax.figure.dpi, initial=1))


def add_title(ax: Axes, text: str) -> None:
    """Write users' text above the axes, in lines that fit."""
    ax.set_title(literal(text, characters(ax) + 6), fontsize=preferred("axes.titlesize", "medium"))


def colour_bar(mappable: Any, ax: Any, label: str, **style: Any) -> None:
    """Put a scale of colours beside one axes or several."""
    as_axes(ax)[0].figure.colorbar(mappable, ax=ax, **style).set_label(label, wrap=True)


def key(marker: str, **style: Any) -> Line2D:
    """Return a marker for a legend, which is drawn nowhere else."""
    return Line2D([], [], linestyle="", marker=marker, **style)


def entries(*axes: Axes) -> list[tuple[Any, str]]:
    """Return what the axes have for a legend, each label once."""
    found = {
        label: handle for ax in axes for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    return [(handle, label) for label, handle in found.items()]


def add_legend(ax: Axes, shown: Entries | None = None, title: str | None = None, **style: Any) -> None:
    """Put a legend under the axes, which must have their labels; inside, if no layout would make room."""
    shown, figure = entries(ax) if shown is None else shown, ax.figure.figure
    depth = max(0, ax.bbox.y0 - box.y0) if ax.axison and (box := ax.xaxis.get_tightbbox()) else 0
    if shown and figure.get_layout_engine() is None and ax.axison and len(shown) <= _MOST_INSIDE:
        _fitted(ax.legend, shown, title, ax.bbox.width / figure.dpi, style)
        ax.set_ymargin(0.05 + 0.13 * len(shown))
    elif shown:
        below = offset_copy(ax.transAxes, figure, y=-depth / figure.dpi)
        style |= {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        legend = _fitted(ax.legend, shown, title, ax.bbox.width / figure.dpi, style)
        depth += legend.get_window_extent().height
    _make_room(figure, depth)


def label_panels(axes: Sequence[Axes], shown: Entries, title: str | None = None) -> None:
    """Give some panels one legend, and write each label of their axes once."""
    figure = axes[0].figure.figure
    places = {ax: place.get_topmost_subplotspec() for ax in axes if (place := ax.get_subplotspec())}
    for ax, place in places.items():
        if any(other.rowspan == place.rowspan and other.num1 < place.num1 for other in places.values()):
            ax.set_ylabel("")
        if any(other.colspan == place.colspan and other.num1 > place.num1 for other in places.values()):
            ax.set_xlabel("")
    if not isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine) or set(axes) != set(figure.axes):
        add_legend(axes[0], shown, title)
        return
    for labels, common in (
        ([ax.xaxis.label for ax in axes], figure.supxlabel),
        ([ax.yaxis.label for ax in axes], figure.supylabel),
    ):
        text = next(filter(None, (label.get_text() for label in labels)), None)
        if len(same := [label for label in labels if label.get_text() == text]) > 1:
            common(same[0].get_text(), fontsize=rcParams["axes.labelsize"])
            for label in same:
                label.set_text("")
    legend_above(figure, shown, title)


def legend_above(figure: Figure, shown: Entries, title: str | None = None) -> None:
    """Put a legend above all the panels of a figure with a constrained layout."""
    if shown:
        style = {"loc": "outside upper center"}
        legend = _fitted(figure.legend, shown, title, 0.96 * figure.get_figwidth(), style)
        _make_room(figure, legend.get_window_extent().height)


def _fitted(
    make: Callable[..., Legend], shown: Entries, title: str | None, inches: float, style: dict[str, Any]
) -> Legend:
    """The legend with the fewest rows that is no wider than `inches`."""
    size = preferred("legend.fontsize", "small")
    points = FontProperties(size=size).get_size_in_points()
    room = max(12, int(inches * 72 / (_CHARACTER * points)))
    handles, labels = [handle for handle, _ in shown], [wrapped(label, room - 4) for _, label in shown]
    style = {
        "title": title and wrapped(title, room),
        "frameon": preferred("legend.frameon", False),
        "fontsize": size,
        "title_fontsize": preferred("legend.title_fontsize", size),
        "columnspacing": preferred("legend.columnspacing", 1.2),
        "borderpad": preferred("legend.borderpad", 0.1),
        **style,
    }
    for columns in sorted({math.ceil(len(shown) / rows) for rows in range(1, len(shown) + 1)}, reverse=True):
        legend = make(handles, labels, ncols=columns, **style)
        if columns == 1 or legend.get_window_extent().width <= inches * legend.figure.dpi:
            break
        legend.remove()
    return legend


def wrapped(text: str, width: int) -> str:
    """Return a label in lines of about so many characters, unless it has a formula."""
    if is_math_text(text):
        return text
    lines = (textwrap.wrap(line, width, break_long_words=False) for line in text.split("\n"))
    return "\n".join(part for parts in lines for part in parts)


def _make_room(figure: Figure, pixels: float) -> None:
    height, allowed = vars(figure).get("_pcl_height", (0, math.inf))  # a user's own figure keeps its size
    if pixels / figure.dpi > allowed:
        figure.set_figheight(height + pixels / figure.dpi - allowed)
