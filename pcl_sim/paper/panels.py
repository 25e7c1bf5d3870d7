"""The look that the reproduced figures share."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pcl_sim.paper.methods import DEFAULT, PAPER, PEERS, PRINTED, SAME_GRAPH
from pcl_theory.display import drawing, layout

_METHODS = (DEFAULT, PAPER, *PEERS, SAME_GRAPH)


def new_panels(
    rows: int, columns: int, inches: tuple[float, float] = (3.4, 2.7), **sharing: Any
) -> tuple[Figure, np.ndarray]:
    """Return a figure and its rows × columns axes, each of about `inches`."""
    figure = Figure(figsize=(inches[0] * columns, inches[1] * rows + 0.4), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False, **sharing)
    for ax in axes.flat:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def method_style(method: str) -> dict[str, Any]:
    """Return the colour, marker and label that a method has in every figure."""
    if method == PRINTED:
        return {"color": "black", "marker": "x", "label": method}
    index = _METHODS.index(method)
    return {"color": drawing.colour(index), "marker": drawing.MARKERS[index], "label": method}


def add_legend(figure: Figure) -> None:
    """Put one legend of all the panels' labels above them."""
    shown = layout.entries(*figure.axes)
    for ax in figure.axes:
        if legend := ax.get_legend():
            legend.remove()
    layout.legend_above(figure, shown)


def draw_errors(table: pd.DataFrame) -> Figure:
    """Draw a table of errors, data sets × methods, with a row of markers for each set."""
    figure, [[ax]] = new_panels(1, 1, (9.5, 0.9 + 0.45 * len(table)))
    places = np.arange(len(table))
    for shift, method in zip(np.linspace(-0.28, 0.28, table.shape[1]), table, strict=True):
        ax.plot(table[method], places + shift, linestyle="", markersize=5, **method_style(method))
    for place in places[::2]:
        ax.axhspan(place - 0.5, place + 0.5, color="0.95", zorder=0)
    ax.set_yticks(places, table.index)
    ax.set(xlabel="error (%)", xlim=(0, None), ylim=(len(table) - 0.5, -0.5))
    add_legend(figure)
    return figure
