"""The graph, coloured by who is expected to dominate each vertex."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.transforms import offset_copy
from scipy import sparse
from scipy.sparse import csgraph

from pcl_theory import Model
from pcl_theory.answers import readout
from pcl_theory.answers.result import Result
from pcl_theory.display import drawing, heights, layout
from pcl_theory.problem.errors import InputValueError

Positions: TypeAlias = Mapping[Any, Sequence[float]]
"""An (x, y) for each vertex."""

_SMALLEST_NAME = 3.5  # points
_MOST_VERTICES = 2000
_MOST_NAMES = 60
_MOST_BY_DISTANCE = 200
_ROUNDS = 300
_UNDECIDED = np.array(to_rgb("#F2F2F2"))


def plot_graph(result: Result, ax: Axes | None = None, *, positions: Positions | None = None) -> Axes:
    """Draw the graph, coloured by expected domination. Labelled vertices are squares with a heavy edge.

    A vertex has the colour of the class with the highest expected level there, and is the paler the
    nearer the second class comes. Of a bounded result, only the lead that is certain counts.

    Parameters
    ----------
    result : Result
        Any result with numeric probabilities, on at most 2,000 vertices.
    ax : matplotlib axes, optional
        By default, those of a new figure.
    positions : mapping from vertex to (x, y), optional
        By default a seeded force-directed layout.

    Returns
    -------
    matplotlib.axes.Axes
        What was drawn on.
    """
    model = result.model
    heights.require_numbers(result)
    check_drawable(model)
    places = vertex_places(model, positions)
    palette = np.array([to_rgb(colour) for colour in drawing.class_colours(model.classes)])
    fills = _fills(_expected_team_levels(result), palette)

    ax = layout.axes_or_new(ax, (5.6, 4.4))
    area = float(np.clip(6500 / model.n_vertices, 12, 420)) * layout.zoom(ax, (4.3, 3.2)) ** 2
    draw_edges(ax, model, places, area)
    draw_vertices(ax, model, places, fills, area)
    names = draw_names(ax, model, places, min(drawing.font_points(0.8), 0.62 * area**0.5))
    for name, fill in zip(names, fills, strict=False):
        name.set_color("white" if fill @ (0.3, 0.59, 0.11) < 0.5 else "black")
    layout.add_title(ax, f"Expected domination at t = {result.t} ({result.kind})")
    _explain(ax, model, palette)
    return ax


def check_drawable(model: Model) -> None:
    """Refuse a graph that is too large for `plot_graph`; a command asks before it does the work."""
    if model.n_vertices > _MOST_VERTICES:
        raise InputValueError(
            f"a plot of the graph has up to {_MOST_VERTICES:,} vertices, not {model.n_vertices:,}"
        )


def vertex_places(model: Model, positions: Positions | None = None) -> np.ndarray:
    """Return where to draw each vertex, V × 2: at `positions`, or by a seeded force-directed layout."""
    if positions is not None:
        return _given_places(model, positions)
    small = model.n_vertices <= _MOST_BY_DISTANCE
    return _layout_by_distance(nx.Graph(model.adjacency)) if small else _layout_by_forces(model.adjacency)


def draw_vertices(ax: Axes, model: Model, places: np.ndarray, fills: np.ndarray, area: float) -> None:
    """Draw discs of `area` square points, and labelled vertices as squares with a heavy edge."""
    labelled, pen = np.isin(np.arange(model.n_vertices), model.homes), min(1, area**0.5 / 14)
    for chosen, size, marker, edge in ((~labelled, area, "o", 0.5), (labelled, area + 12, "s", 2.0)):
        x, y = places[chosen].T
        ax.scatter(
            x, y, size, fills[chosen], marker=marker, edgecolors=drawing.ink(), lw=edge * pen, zorder=2
        )
    ax.margins(0.08)
    ax.set_axis_off()


def draw_names(ax: Axes, model: Model, places: np.ndarray, size: float, width: int | None = None) -> list:
    """Write the vertices' names on them, in lines of a `width`, unless they are too many or too small."""
    if model.n_vertices > _MOST_NAMES or size < _SMALLEST_NAME:
        return []
    return [
        ax.text(x, y, drawing.literal(name, width), ha="center", va="center", fontsize=size, zorder=3)
        for name, (x, y) in zip(model.vertices, places, strict=True)
    ]


def draw_edges(ax: Axes, model: Model, places: np.ndarray, area: float) -> None:
    """Draw the edges, arcs and loops between vertices of `area` square points, the wider the heavier."""
    directed = (model.adjacency != model.adjacency.T).nnz > 0
    graph = nx.from_scipy_sparse_array(model.adjacency, create_using=nx.DiGraph if directed else nx.Graph)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    heaviest, pen = model.adjacency.max(), float(np.clip(60 / (1 + len(graph.edges)), 0.15, 1))
    widths = [pen * (0.4 + weight / heaviest) for *_, weight in graph.edges(data="weight")]
    nx.draw_networkx_edges(graph, places, ax=ax, width=widths, edge_color=drawing.NEUTRAL, node_size=area)
    # Loops are rings sized in points, as the vertices are. One that only stands for "no way out" is left out.
    looped = (model.adjacency.diagonal() > 0) & (np.diff(model.arcs.indptr) > 0)
    above = offset_copy(ax.transData, ax.figure.figure, y=0.65 * area**0.5, units="points")
    x, y = places[looped].T
    ax.scatter(x, y, area / 2, "none", edgecolors=drawing.NEUTRAL, transform=above)


def _expected_team_levels(result: Result) -> np.ndarray:
    model = result.model
    levels = np.zeros((model.n_vertices, model.n_columns))
    for index in model.homes:
        levels[index] = readout.levels(model, index, ())
    for vertex, law in result.vertex_laws().items():
        rows, weights = np.array(list(law)), np.array(list(law.values()), dtype=float)
        levels[model.index(vertex)] = weights @ (rows / rows.sum(axis=1, keepdims=True)) if law else 0
    return levels @ np.eye(len(model.classes))[list(model.column_teams)]


def _fills(levels: np.ndarray, palette: np.ndarray) -> np.ndarray:
    runner_up, leader = np.sort(np.pad(levels, ((0, 0), (1, 0))), axis=1)[:, -2:].T
    runner_up = runner_up + (1 - levels.sum(axis=1)).clip(min=0)  # all that pruning dropped may be its
    lead = ((leader - runner_up) / (leader + runner_up)).clip(min=0)[:, None]
    return (lead * palette[levels.argmax(axis=1)] + (1 - lead) * _UNDECIDED).clip(0, 1)


def _layout_by_distance(graph: nx.Graph) -> np.ndarray:
    hops = csgraph.shortest_path(nx.to_scipy_sparse_array(graph), unweighted=True)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1  # components lie just apart
    places = nx.kamada_kawai_layout(graph, {i: dict(enumerate(row)) for i, row in enumerate(hops)})
    return np.array([places[index] for index in graph])


def _layout_by_forces(adjacency: Any) -> np.ndarray:
    """Each vertex is drawn to its neighbours' mean, and pushed by a few others chosen at random.

    So a round takes linear time, where networkx's layouts weigh every pair. Places are complex numbers.
    """
    rng, size = np.random.default_rng(0), adjacency.shape[0]
    links = ((adjacency > 0) + (adjacency.T > 0)).astype(float) + sparse.eye_array(size)
    to_mean = sparse.diags_array(1 / links.sum(axis=1)) @ links
    places = rng.normal(size=size) + 1j * rng.normal(size=size)
    for heat in np.linspace(1, 0, _ROUNDS, endpoint=False):
        gaps = places - places[rng.integers(size, size=(4, size))]
        push = (gaps / (0.01 + abs(gaps) ** 2)).mean(axis=0) - places / 2
        places += 0.9 * heat**0.5 * (to_mean @ places - places) + 0.03 * heat * push
    places -= np.median(places.real) + 1j * np.median(places.imag)
    radii = np.tanh(abs(places) / (2 * np.quantile(abs(places), 0.75)))  # stray components stay near
    return radii[:, None] * np.column_stack([np.cos(np.angle(places)), np.sin(np.angle(places))])


def _given_places(model: Model, positions: Positions) -> np.ndarray:
    for vertex in model.vertices:
        if vertex not in positions or len(positions[vertex]) != 2:
            raise InputValueError(f"positions needs an (x, y) for every vertex, and has none for {vertex!r}")
    return np.array([positions[vertex] for vertex in model.vertices], dtype=float)


def _explain(ax: Axes, model: Model, palette: np.ndarray) -> None:
    """A legend of the classes; two classes also get a scale, as one level then fixes the colour."""
    classes = model.classes
    marker, word = ("s", "labelled") if model.homes else ("o", "particle")
    style = {"mec": drawing.ink(), "markersize": drawing.font_points(0.8)}
    shown = [
        (layout.key(marker, color=colour, **style), drawing.literal(f"{word} {label}", 30))
        for label, colour in zip(classes, palette, strict=True)
    ]
    layout.add_legend(ax, shown, "colour: the leading class; paler: a smaller lead" if classes[2:] else None)
    if len(classes) == 2:
        scale = LinearSegmentedColormap.from_list("domination", [palette[1], _UNDECIDED, palette[0]])
        name = drawing.literal(f"expected level of {classes[0] if model.homes else 'particle 0'}", 50)
        layout.colour_bar(ScalarMappable(cmap=scale), ax, name, shrink=0.7)
