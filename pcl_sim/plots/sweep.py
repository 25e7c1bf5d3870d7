"""The table of a sweep as curves (Fig. 5), or as a map over two parameters."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import cbook, colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from pcl_theory.display import drawing, layout
from pcl_theory.display.text import counted, value_text
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.rules import CHOICES

NUMERIC_PARAMETERS = ("lam", "delta", "t")

_KEYS = (*NUMERIC_PARAMETERS, *CHOICES, "labels", "dynamics", "vertex", "class")
_TITLES = {
    "lam": "λ",
    "delta": "Δ",
    "mean": "mean level",
    "var": "variance of the level",
    "frequency": "probability of the class",
    "mean_steps": "mean number of steps",
}
_MOST_CURVES = 24
_MOST_IN_COLOURS = 8  # more values of one number get a colour bar in place of a legend
_MOST_MARKERS = 25
_MOST_TICKS = 6
_LEGEND_WIDTH = 40


def plot_sweep(
    table: pd.DataFrame,
    ax: Axes | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    hue: str | None = None,
    logx: bool = False,
    logy: bool = False,
    **style: Any,
) -> Axes:
    """Draw a sweep as curves with their standard errors, or as a map if `y` is a parameter too.

    Nothing is averaged: rows that differ in any other parameter, vertex or class are on different curves.

    Parameters
    ----------
    table : pandas.DataFrame
        What `sweep` returned, or some of its rows. A legend has up to 24 curves.
    ax : matplotlib axes, optional
        By default those of a new figure.
    x : str, optional
        The parameter on the horizontal axis; by default the first of λ, Δ and t that varies.
    y : str, optional
        The figure to draw; by default "accuracy" if there is one, and else "mean". A parameter gives a map.
    hue : str, optional
        What the colours stand for: on curves a parameter, "vertex" or "class", and on a map a figure.
    logx, logy : bool, default False
        Whether an axis is logarithmic.
    **style
        For the lines, or for the map's ``pcolormesh``.

    Returns
    -------
    matplotlib.axes.Axes
        The title says how the figures were obtained.

    See Also
    --------
    pcl_sim.sweep : Makes the table.

    Examples
    --------
    >>> from pcl_sim import graphs, sweep
    >>> from pcl_theory import Model
    >>> model, grid = Model(*graphs.builtin("path")), {"lam": [0, 0.5, 1], "delta": [0.1, 1]}
    >>> table = sweep(model, 4, grid, method="exact", truth={1: "red", 3: "blue"})
    >>> len(plot_sweep(table, x="lam", hue="delta").lines)
    2
    >>> plot_sweep(table, x="lam", y="delta").get_ylabel()
    'Δ'
    """
    if not isinstance(table, pd.DataFrame):
        raise InputTypeError(f"table must be what sweep() returned, not {type(table).__name__}")
    keys = [name for name in table if name in _KEYS]
    if table.empty or not keys:
        raise InputValueError("the table has no rows, or no column for a parameter")
    varying = [name for name in keys if table[name].nunique() > 1]
    usual = "accuracy" if "accuracy" in table else "mean"
    figures = [name for name in table if name not in keys and pd.api.types.is_number(table[name].iloc[0])]
    x = _column("x", x or horizontal([name for name in varying if name != y] or keys), keys)
    y = _column("y", y or usual, [*figures, *(name for name in keys if name != x)])
    others = [name for name in varying if name not in (x, y)]
    for name, log in ((x, logx), (y, logy)):
        if log and not ((name in NUMERIC_PARAMETERS or name in figures) and (table[name] > 0).any()):
            raise InputValueError(f"a logarithmic axis needs positive numbers, and {name!r} has none")
    table = table.drop_duplicates(keys)
    if y in keys:
        if others:
            raise InputValueError(f"a map has one row a cell, and {others[0]!r} varies too; choose some rows")
        figure = _column("hue", hue or usual, figures)
        ax = layout.axes_or_new(ax, (5.5, 4.0))
        _draw_map(ax, table, x, y, figure, (logx, logy), style)
    else:
        if hue is not None:
            others = list(dict.fromkeys([_column("hue", hue, [name for name in keys if name != x]), *others]))
        elif "class" in others:
            others = list(dict.fromkeys(["class", *others]))
        curves = [rows for _, rows in table.groupby(others, sort=False)] if others else [table]
        check_curves(len(curves), others)
        ax = layout.axes_or_new(ax, (5.5, 3.8))
        _draw_curves(ax, curves, x, y, others, style)
    if logx:
        ax.set_xscale("log", nonpositive="mask")
    if logy:
        ax.set_yscale("log", nonpositive="mask")
    ax.set(xlabel=_title(x), ylabel=_title(y))
    fixed = [name for name in keys if name not in (x, y, *others)]
    layout.add_title(ax, _caption(table, fixed, has_errors=f"{y}_error" in table))
    if y not in keys and others and not _has_colour_bar(len(curves), others):
        layout.add_legend(ax, handlelength=3)
    return ax


def horizontal(names: Sequence[str]) -> str:
    """Return the parameter that goes on the horizontal axis unless the user chooses."""
    return next((name for name in names if name in NUMERIC_PARAMETERS), names[0])


def check_curves(count: int, names: Sequence[str]) -> None:
    """Refuse more curves than can be told apart; `names` are what they differ in."""
    if count > _MOST_CURVES and not _has_colour_bar(count, names):
        raise InputValueError(
            f"a plot has up to {_MOST_CURVES} curves, and there are {count:,}, by {' and '.join(names)}; "
            "choose some of those, or give a truth to draw the accuracy"
        )


def _has_colour_bar(count: int, names: Sequence[str]) -> bool:
    return count > _MOST_IN_COLOURS and len(names) == 1 and names[0] in NUMERIC_PARAMETERS


def _draw_curves(
    ax: Axes, curves: list[pd.DataFrame], x: str, y: str, names: list[str], style: dict[str, Any]
) -> None:
    """Colours follow the first of `names`. Dashes follow the others, or else the first too."""
    hue = names[0] if names else "class"
    hues = [rows[hue].iloc[0] if hue in rows and hue != x else None for rows in curves]
    rests = [tuple(rows[name].iloc[0] for name in names[1:] or names) for rows in curves]
    with_bar = _has_colour_bar(len(curves), names)
    colours = _bar_colours(ax, hues, hue) if with_bar else _colours(hues, hue)
    table_places = _places(ax.xaxis, pd.concat(curves)[x])
    for number, (rows, colour, rest) in enumerate(zip(curves, colours, rests, strict=True)):
        places = np.array([table_places[value] for value in rows[x]])
        rows, places = rows.iloc[np.argsort(places)], np.sort(places)
        heights, look = rows[y].to_numpy(float), list(dict.fromkeys(rests)).index(rest)
        line = {"color": colour, "label": drawing.literal(_naming(rows, names), _LEGEND_WIDTH)}
        if not with_bar or len(places) == 1:
            line |= {
                "linestyle": drawing.DASHES[look % len(drawing.DASHES)],
                "marker": drawing.MARKERS[number % len(drawing.MARKERS)],
                "markersize": drawing.preferred("lines.markersize", drawing.font_points(0.4)),
                "markevery": 1 + len(places) // _MOST_MARKERS,
            }
        if x not in NUMERIC_PARAMETERS:  # nothing lies between two names
            line["linestyle"] = "none"
            places = places + 0.4 * ((number + 0.5) / len(curves) - 0.5)
        [drawn] = ax.plot(places, heights, **line | cbook.normalize_kwargs(style, Line2D))
        reach = drawing.STANDARD_ERRORS * np.asarray(rows.get(f"{y}_error", 0), float)
        if not np.any(reach > 0):
            continue
        spread = places, heights - reach, heights + reach
        if x in NUMERIC_PARAMETERS and len(places) > 1:
            ax.fill_between(*spread, color=drawn.get_color(), alpha=0.2, linewidth=0)
        else:
            ax.vlines(*spread, color=drawn.get_color(), linewidth=1)


def _colours(hues: list[Hashable], name: str) -> list[Any]:
    distinct = list(dict.fromkeys(hues))
    if name == "class":
        return [drawing.class_colours(distinct)[distinct.index(hue)] for hue in hues]
    return [drawing.colour(distinct.index(hue)) for hue in hues]


def _bar_colours(ax: Axes, hues: list[Any], name: str) -> list[Any]:
    low, high = min(hues), max(hues)
    norm = LogNorm(low, high) if 0 < 100 * low <= high else Normalize(low, high)
    shades = ScalarMappable(norm, colormaps[drawing.preferred("image.cmap", "viridis")])
    layout.colour_bar(shades, ax, _title(name))
    return list(shades.to_rgba(np.array(hues)))


def _draw_map(
    ax: Axes, table: pd.DataFrame, x: str, y: str, figure: str, logs: tuple[bool, bool], style: dict[str, Any]
) -> None:
    edges, cells = [], []
    for axis, name, log in zip((ax.xaxis, ax.yaxis), (x, y), logs, strict=True):
        if log and not (table[name] > 0).all():
            raise InputValueError(f"a logarithmic axis has no place for {name} = 0; leave those rows out")
        place_of = _places(axis, table[name])
        places, cell = np.unique([place_of[value] for value in table[name]], return_inverse=True)
        edges.append(np.exp(_edges(np.log(places))) if log else _edges(places))
        cells.append(cell)
        if name in NUMERIC_PARAMETERS and len(places) <= _MOST_TICKS and not log:
            axis.set_ticks(places, [f"{place:g}" for place in places])
    grid = np.full([len(each) - 1 for each in edges], np.nan)
    grid[tuple(cells)] = table[figure].to_numpy(float)
    mesh = ax.pcolormesh(*edges, grid.T, **{"cmap": drawing.preferred("image.cmap", "viridis"), **style})
    layout.colour_bar(mesh, ax, _title(figure))
    ax.grid(False)


def _edges(places: np.ndarray) -> np.ndarray:
    """The borders of cells around sorted places."""
    if len(places) == 1:
        return places + np.array([-0.5, 0.5])
    middles = (places[:-1] + places[1:]) / 2
    return np.array([2 * places[0] - middles[0], *middles, 2 * places[-1] - middles[-1]])


def _places(axis: Axis, column: pd.Series) -> dict[Hashable, float]:
    """Where each value of a parameter lies on an axis, whose ticks are set to suit."""
    values = list(dict.fromkeys(column))
    if column.name in NUMERIC_PARAMETERS:
        if column.name == "t":
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        return {value: float(value) for value in values}
    layout.name_ticks(axis, list(map(value_text, values)), share=0.8)
    return {value: float(place) for place, value in enumerate(values)}


def _column(role: str, name: str, choices: Sequence[str]) -> str:
    if name not in choices:
        raise InputValueError(f"{role} cannot be {name!r}; it can be {', '.join(choices) or 'nothing here'}")
    return name


def _title(name: str) -> str:
    return drawing.literal(_TITLES.get(name, name))


def _naming(rows: pd.DataFrame, names: Sequence[str]) -> str:
    """Such as "Δ = 0.1, vertex 2, red"."""
    parts = []
    for name in names:
        value = rows[name].iloc[0]
        text = f"{value:g}" if isinstance(value, float) else value_text(value)
        if name == "class" and not text.isdecimal():
            parts.append(text)
        elif name in ("class", "vertex"):
            parts.append(f"{name} {text}")
        else:
            parts.append(f"{_TITLES.get(name, name)} = {text}")
    return ", ".join(parts)


def _caption(table: pd.DataFrame, fixed: Sequence[str], *, has_errors: bool) -> str:
    """What all the rows share, above how they were obtained."""
    kind, t = table.attrs.get("kind", ""), table.attrs.get("t")
    if kind == "simulated":
        kind += f", {counted(table.attrs['runs'], 'run')} a point"
        if has_errors:
            kind += f" (±{drawing.STANDARD_ERRORS} s.e.)"
    origin = ["" if t is None else f"t = {t:,}", "exact in floats" if kind == "float" else kind]
    lines = [_naming(table, fixed), ", ".join(filter(None, origin))]
    return "\n".join(filter(None, lines))
