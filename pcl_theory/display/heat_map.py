"""The law of a pair as a heat map."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import MaxNLocator

from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.values import in_order
from pcl_theory.display import drawing, heights, tables
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_count

_MOST_CELLS = 20
_MOST_NAMES = 60
_MESH = "probabilities of pairs"


class Cells:
    """The probabilities of some laws of pairs, on cells that they share."""

    def __init__(self, laws: Sequence[Distribution], bins: int | None) -> None:
        pairs = [_pairs(law) for law in laws]
        if any(each is None for each in pairs):
            raise InputValueError(
                "a heat map needs the law of a pair, such as result.joint_domination([u, v]) "
                "or result.law(lambda state: (a, b))"
            )
        found = [each for each in pairs if each is not None]
        self.names = found[0][1]
        self.sides = [_Side([pair[side] for each, _ in found for pair in each], bins) for side in (0, 1)]
        self.grids = []
        for law, (each, _) in zip(laws, found, strict=True):
            grid = np.zeros([side.size for side in self.sides])
            cells = tuple(side.cells([pair[place] for pair in each]) for place, side in enumerate(self.sides))
            np.add.at(grid, cells, np.array(list(law.values()), dtype=float))
            self.grids.append(np.ma.masked_equal(grid.T, 0))

    def norm(self, *, log: bool) -> Normalize:
        """Return one scale of colours for all the laws."""
        highest = max(grid.max() for grid in self.grids)
        return LogNorm(min(grid.min() for grid in self.grids), highest) if log else Normalize(0, highest)

    def draw(self, ax: Axes, index: int, **style: Any) -> Any:
        """Draw one of the laws, and return the mesh. A cell without probability stays blank."""
        across, up = self.sides
        style = {"cmap": drawing.preferred("image.cmap", "viridis_r"), **style}
        mesh = ax.pcolormesh(across.edges, up.edges, self.grids[index], gid=_MESH, **style)
        across.mark(ax.xaxis, turned=True)
        up.mark(ax.yaxis, turned=False)
        ax.set(xlabel=drawing.literal(self.names[0], 40), ylabel=drawing.literal(self.names[1], 40))
        ax.grid(False)
        return mesh

    @property
    def unit(self) -> str:
        """What a colour stands for."""
        return "probability per bin" if any(side.values is None for side in self.sides) else "probability"


class _Side:
    """The cells along one axis: one for each value if they are few, and else equal bins."""

    def __init__(self, seen: list[Any], bins: int | None) -> None:
        values = in_order(list(dict.fromkeys(seen)))
        numeric = all(map(heights.is_quantity, values)) and len(values) > 1
        self.values: list[Any] | None = values
        self.edges = np.arange(len(values) + 1) - 0.5
        if numeric and (bins is not None or len(values) > _MOST_CELLS):
            count = _MOST_CELLS if bins is None else as_count(bins, "bins", minimum=1)
            low, high = values[0], values[-1]
            if all(isinstance(value, int) for value in values):  # each bin must hold equally many counts
                width = -((low - high - 1) // count)
                self.edges = np.arange(low, high + width + 1, width) - 0.5
            else:
                low, high = (0, 1) if low >= 0 and high <= 1 else (low, high)
                self.edges = float(low) + float(high - low) * np.arange(count + 1) / count
            self.values = None
        elif len(values) > _MOST_NAMES:
            raise InputValueError(f"a heat map has up to {_MOST_NAMES} names a side, not {len(values):,}")
        self.size = len(self.edges) - 1

    def cells(self, values: list[Any]) -> np.ndarray:
        if self.values is None:
            return np.searchsorted(self.edges[1:-1], np.array(values, dtype=float), side="right")
        places = {value: place for place, value in enumerate(self.values)}
        return np.array([places[value] for value in values], dtype=int)

    def mark(self, axis: Any, *, turned: bool) -> None:
        if self.values is None:
            axis.set_major_locator(MaxNLocator(5, integer=self.edges[-1] > 2))
            return
        names = [tables.cell_text(value) for value in self.values]
        crowded = max(map(len, names)) * len(names) > 28
        texts = [drawing.literal(name, 16) for name in names]
        size = "x-small" if len(names) > 12 else "small"
        axis.set_ticks(range(len(names)), texts, rotation=90 if turned and crowded else 0, fontsize=size)


def is_pair(law: Distribution) -> bool:
    """Return whether a law can be drawn as a heat map."""
    return _pairs(law) is not None


def shows_heat_map(ax: Axes) -> bool:
    """Return whether a heat map fills the axes."""
    return any(each.get_gid() == _MESH for each in ax.collections)


def draw_heat_map(
    law: Distribution, ax: Axes | None, *, bins: int | None, log: bool, label: object = None, **style: Any
) -> Axes:
    """Draw the law of a pair, with a colour bar. The title says how the law was obtained."""
    cells = Cells([law], bins)
    ax = drawing.axes_or_new(ax, (5.0, 4.2))
    if not {"vmin", "vmax"} & set(style):
        style = {"norm": cells.norm(log=log), **style}
    ax.figure.colorbar(cells.draw(ax, 0, **style), ax=ax, label=cells.unit)
    ax.set_title(title(law, law.quantity if label is None else label, 50), fontsize="medium")
    return ax


def title(law: Distribution, name: object, width: int) -> str:
    """Return a name above the kind of a law."""
    kind = tables.describe(law) if law.kind != "float" else drawing.caption(law)
    return drawing.literal(kind if name is None else f"{name}\n{kind}", width)


def _pairs(law: Distribution) -> tuple[list[tuple[Any, Any]], list[str]] | None:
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
