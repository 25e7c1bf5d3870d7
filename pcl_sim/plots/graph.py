"""The graph, coloured by who is expected to dominate each vertex."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.lines import Line2D

from pcl_theory import Model
from pcl_theory.answers import drawing, readout
from pcl_theory.answers.result import Result

_MOST_VERTICES = 2000
_MOST_NAMES = 60
_UNDECIDED = np.array(to_rgb("#F2F2F2"))


def plot_graph(
    result: Result, ax: Axes | None = None, *, positions: Mapping[Any, Sequence[float]] | None = None
) -> Axes:
    """Draw the graph, and return the axes. Labelled vertices are squares with a heavy edge.

    A vertex has the colour of the class with the highest expected level there, and is the paler the
    nearer the second class comes. Of a bounded result, the expectation is over what was kept.

    Parameters
    ----------
    result : any result with numeric probabilities, on at most 2,000 vertices
    ax : matplotlib axes, optional
    positions : mapping from vertex to (x, y), optional
        By default a seeded force-directed layout.
    """
    model = result.model
    if result.kind == "symbolic":
        raise TypeError("a symbolic result has no levels to draw; solve the model with a number for lam")
    if model.n_vertices > _MOST_VERTICES:
        raise ValueError(f"plot_graph draws up to {_MOST_VERTICES:,} vertices, not {model.n_vertices:,}")
    directed = (model.adjacency != model.adjacency.T).nnz > 0
    graph = nx.from_scipy_sparse_array(model.adjacency, create_using=nx.DiGraph if directed else nx.Graph)
    places = vertex_places(model, positions)
    palette = np.array([to_rgb(colour) for colour in drawing.class_colours(model.classes)])
    fills = _fills(_expected_team_levels(result), palette)

    ax = drawing.axes_or_new(ax, (5.6, 4.2))
    area = float(np.clip(9000 / model.n_vertices, 12, 420))
    heaviest = model.adjacency.max()
    widths = [0.4 + weight / heaviest for *_, weight in graph.edges(data="weight")]
    nx.draw_networkx_edges(graph, places, ax=ax, width=widths, edge_color=drawing.NEUTRAL, node_size=area)
    labelled = np.isin(np.arange(model.n_vertices), model.homes)
    for chosen, marker, edge in ((~labelled, "o", 0.5), (labelled, "s", 2.0)):
        ax.scatter(
            *places[chosen].T, area, fills[chosen], marker=marker, edgecolors="black", lw=edge, zorder=2
        )
    if model.n_vertices <= _MOST_NAMES:
        for name, place, fill in zip(model.vertices, places, fills, strict=True):
            ink = "white" if fill @ (0.3, 0.59, 0.11) < 0.5 else "black"
            ax.text(*place, drawing.literal(name), color=ink, ha="center", va="center", fontsize=8, zorder=3)
    ax.set_title(f"Expected domination at t = {result.t} ({result.kind})", fontsize="medium")
    ax.margins(0.08)
    ax.set_axis_off()
    _explain(ax, model.classes, palette)
    return ax


def vertex_places(model: Model, positions: Mapping[Any, Sequence[float]] | None = None) -> np.ndarray:
    """Return where to draw each vertex, V × 2: at `positions`, or by a seeded force-directed layout."""
    return _layout(nx.Graph(model.adjacency)) if positions is None else _given_places(model, positions)


def _expected_team_levels(result: Result) -> np.ndarray:
    model = result.model
    levels = np.zeros((model.n_vertices, model.n_columns))
    for index in model.homes:
        levels[index] = readout.levels(model, index, ())
    for vertex, law in result.vertex_laws().items():
        rows, weights = np.array(list(law)), np.array(list(law.values()), dtype=float)
        levels[model.index(vertex)] = np.average(rows / rows.sum(axis=1, keepdims=True), 0, weights)
    return levels @ np.eye(len(model.classes))[list(model.column_teams)]


def _fills(levels: np.ndarray, palette: np.ndarray) -> np.ndarray:
    runner_up, leader = np.sort(np.pad(levels, ((0, 0), (1, 0))), axis=1)[:, -2:].T
    lead = (leader - runner_up).clip(0, 1)[:, None]
    return (lead * palette[levels.argmax(axis=1)] + (1 - lead) * _UNDECIDED).clip(0, 1)


def _layout(graph: nx.Graph) -> np.ndarray:
    plain = graph.to_undirected()
    if len(plain) <= 200 and nx.is_connected(plain):
        places = nx.kamada_kawai_layout(plain, weight=None)
    else:
        places = nx.spring_layout(plain, weight=None, seed=0)
    return np.array([places[index] for index in graph])


def _given_places(model: Model, positions: Mapping[Any, Sequence[float]]) -> np.ndarray:
    for vertex in model.vertices:
        if vertex not in positions or len(positions[vertex]) != 2:
            raise ValueError(f"positions needs an (x, y) for every vertex, and has none for {vertex!r}")
    return np.array([positions[vertex] for vertex in model.vertices], dtype=float)


def _explain(ax: Axes, classes: Sequence[Hashable], palette: np.ndarray) -> None:
    """A legend of the classes; two classes also get a scale, as one level then fixes the colour."""
    square: dict[str, Any] = {"marker": "s", "linestyle": "", "markeredgecolor": "black", "markersize": 8}
    handles = [
        Line2D([], [], color=colour, label=drawing.literal(f"labelled {label}"), **square)
        for label, colour in zip(classes, palette, strict=True)
    ]
    ax.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False)
    if len(classes) == 2:
        scale = LinearSegmentedColormap.from_list("domination", [palette[1], _UNDECIDED, palette[0]])
        bar = ax.figure.colorbar(ScalarMappable(cmap=scale), ax=ax, shrink=0.7)
        bar.set_label(drawing.literal(f"expected level of {classes[0]}"))
