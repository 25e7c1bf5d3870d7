"""The law of a pair as a heat map."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import MaxNLocator

from pcl_theory.display import drawing, heights, layout
from pcl_theory.display.heights import Bins
from pcl_theory.display.layout import Panels
from pcl_theory.display.marks import Series
from pcl_theory.display.protocol import Law
from pcl_theory.display.text import value_text
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_count

_MOST_CELLS = 20
_MOST_NAMES = 60
_MESH = "probabilities of pairs"


def draw_heat_maps(series: Sequence[Series], ax: Panels | None, bins: Bins | None, *, log: bool) -> Any:
    """Draw a panel for each law of a pair, on shared cells and colours; return the one axes, or an array."""
    found = list(filter(None, (_pairs(each.law) for each in series)))
    if len(found) < len(series):
        raise InputValueError(
            "a heat map needs the law of a pair, such as result.joint_domination([u, v]) "
            "or result.law(lambda state: (a, b))"
        )
    seen = zip(*(pair for pairs, _ in found for pair in pairs), strict=True)
    across, up = sides = [_Side(series[0].law, values, bins) for values in seen]
    grids = [_grid(each.law, pairs, sides) for each, (pairs, _) in zip(series, found, strict=True)]
    least, most = min(grid.min() for grid in grids), max(grid.max() for grid in grids)
    norm = LogNorm(least, most) if log else Normalize(0, most)
    xlabel, ylabel = (drawing.literal(name, 40) for name in found[0][1])

    alone = len(series) == 1
    if alone and ax is None:
        ax = layout.axes_or_new(None, (5.0, 4.2))
    axes = layout.panels_or_new(ax, len(series), (3.6, 3.6))
    for panel, each, grid in zip(axes, series, grids, strict=True):
        style = {"cmap": drawing.preferred("image.cmap", "viridis_r"), **each.style}
        if not {"vmin", "vmax"} & set(style):
            style.setdefault("norm", norm)
        name = style.pop("label", each.name)
        mesh = panel.pcolormesh(across.edges, up.edges, grid, gid=_MESH, **style)
        across.mark(panel.xaxis)
        up.mark(panel.yaxis)
        panel.set(xlabel=xlabel, ylabel=ylabel)
        panel.grid(False)
        lines = [each.law.quantity if name is None else str(name), drawing.origin(each.law)]
        layout.add_title(panel, "\n".join(filter(None, lines)))
    layout.label_panels(axes, [])
    unit = "probability per bin" if across.values is None or up.values is None else "probability"
    layout.colour_bar(mesh, axes[0] if alone else axes, unit, aspect=20 if alone else 30)
    return axes[0] if alone else np.array(axes)


class _Side:
    """The cells along one axis: one for each value if they are few, and else equal bins."""

    def __init__(self, law: Law, seen: Sequence[Any], bins: Bins | None) -> None:
        values = heights.in_order(law, seen)
        numeric = all(map(heights.is_quantity, values)) and len(values) > 1
        self.values: list[Any] | None = values
        self.edges = np.arange(len(values) + 1) - 0.5
        if numeric and (bins is not None or len(values) > _MOST_CELLS):
            bins, low, high = _MOST_CELLS if bins is None else bins, values[0], values[-1]
            if all(isinstance(value, int) for value in values) and not isinstance(bins, Iterable):
                width = -((low - high - 1) // as_count(bins, "bins", minimum=1))
                bins = np.arange(low, high + width + 1, width) - 0.5  # each holds equally many counts
            ends = law.reweighted({low: 1, high: 1}, "exact")
            binned = ends.described(span=(0, 1) if low >= 0 and high <= 1 else None).bins(bins)
            self.values, self.edges = None, np.array(list(binned.edges or ()), dtype=float)
        elif len(values) > _MOST_NAMES:
            raise InputValueError(f"a heat map has up to {_MOST_NAMES} names a side, not {len(values):,}")
        self.size = len(self.edges) - 1

    def cells(self, values: Sequence[Any]) -> list[np.ndarray]:
        """The cells that get the two halves of each value's probability, which differ on an inner edge."""
        if self.values is None:
            numbers, inner = np.array(values, dtype=float), self.edges[1:-1]
            return [inner.searchsorted(numbers, "left"), inner.searchsorted(numbers, "right")]
        places = {value: place for place, value in enumerate(self.values)}
        return [np.array([places[value] for value in values], dtype=int)] * 2

    def mark(self, axis: Any) -> None:
        if self.values is None:
            axis.set_major_locator(MaxNLocator(5, integer=self.edges[-1] > 2))
        else:
            names = [
                f"{value:.6g}" if isinstance(value, float) else value_text(value) for value in self.values
            ]
            layout.name_ticks(axis, names, share=0.7)  # the colour bar and the title take the rest


def is_pair(law: Law) -> bool:
    """Return whether a law can be drawn as a heat map."""
    return _pairs(law) is not None


def shows_heat_map(ax: Axes) -> bool:
    """Return whether a heat map fills the axes."""
    return any(each.get_gid() == _MESH for each in ax.collections)


def _grid(law: Law, pairs: list[tuple[Any, Any]], sides: list[_Side]) -> np.ndarray:
    """The probability of each cell. One that has none is masked, and stays blank."""
    grid = np.zeros([side.size for side in sides])
    cells = [side.cells(own) for side, own in zip(sides, zip(*pairs, strict=True), strict=True)]
    quarters = np.array(list(law.values()), dtype=float) / 4
    for corner in itertools.product(*cells):
        np.add.at(grid, corner, quarters)
    return np.ma.masked_equal(grid.T, 0)


def _pairs(law: Law) -> tuple[list[tuple[Any, Any]], list[str]] | None:
    """Each value as a pair, and the names of its two parts. Two rows of a matrix give their first column."""
    values = list(law)
    if not values or not all(isinstance(value, tuple) and len(value) == len(values[0]) for value in values):
        return None
    entries = list(zip(*values, strict=True))
    if not any(isinstance(entry, tuple) for column in entries for entry in column):
        return (values, ["first of the pair", "second of the pair"]) if len(entries) == 2 else None
    if not all(isinstance(entry, tuple) for column in entries for entry in column):
        return None
    if len(entries) == 1 and all(len(row) == 2 for row in entries[0]):  # two particles on one vertex
        return list(entries[0]), ["particle 0", "particle 1"]
    rows = [0, 1] if len(entries) == 2 else [i for i, column in enumerate(entries) if len(set(column)) > 1]
    if len(rows) != 2 or not all(entry for row in rows for entry in entries[row]):
        return None
    pairs = [(value[rows[0]][0], value[rows[1]][0]) for value in values]
    if len(entries) == 2:
        return pairs, ["particle 0 on the first vertex", "particle 0 on the second vertex"]
    return pairs, [f"particle 0 in row {row}" for row in rows]
