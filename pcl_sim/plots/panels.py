"""Figures of several panels."""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes

from pcl_theory.display import drawing

Panels: TypeAlias = Axes | Iterable[Axes] | np.ndarray
"""One axes, or one for each panel."""


def listed(panels: Panels) -> list[Axes]:
    """Return one axes, or a list or an array of them, as a flat list."""
    return [ax for part in panels for ax in listed(part)] if isinstance(panels, Iterable) else [panels]


def columns_for(count: int) -> int:
    """Return how many of `count` panels stand in a row."""
    if count == 4:
        return 2
    return min(count, 3) if count <= 9 else 4


def new_panels(count: int, inches: tuple[float, float]) -> list[Axes]:
    """Return the axes of a new figure, each of about `inches`."""
    columns = columns_for(count)
    rows = math.ceil(count / columns)
    figure = drawing.new_figure((max(4.5, inches[0] * columns), inches[1] * rows + 0.7))
    grid = figure.add_gridspec(rows, columns)
    return [drawing.new_panel(figure, grid[place]) for place in range(count)]
