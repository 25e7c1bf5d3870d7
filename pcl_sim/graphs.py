"""Built-in graphs, and the paper's random clustered networks (section II-F)."""

import itertools
from collections.abc import Callable, Hashable

import networkx as nx
import numpy as np
from scipy import sparse

from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_count, as_fraction

__all__ = ["builtin", "cycle", "fig1_stand_in", "karate", "path", "random_clustered", "two_triangles"]

Example = tuple[nx.Graph | sparse.csr_array, dict[Hashable, str]]

_LARGEST_BUILTIN = 2_000_000


def path(size: int = 5) -> nx.Graph:
    """Return the path 0 – 1 – … – (size − 1).

    Parameters
    ----------
    size : int, default 5
        The number of vertices, at least 2.

    Returns
    -------
    networkx.Graph
        The path.
    """
    return nx.path_graph(as_count(size, "the size of a path", minimum=2))


def cycle(size: int = 6) -> nx.Graph:
    """Return the cycle 0 – 1 – … – (size − 1) – 0.

    Parameters
    ----------
    size : int, default 6
        The number of vertices, at least 3.

    Returns
    -------
    networkx.Graph
        The cycle.
    """
    return nx.cycle_graph(as_count(size, "the size of a cycle", minimum=3))


def two_triangles() -> nx.Graph:
    """Return the triangles 0, 1, 2 and 3, 4, 5, joined by the edge 2 – 3.

    Returns
    -------
    networkx.Graph
        Six vertices and seven edges.
    """
    return nx.barbell_graph(3, 0)


def karate() -> nx.Graph:
    """Return Zachary's karate club (1977), unweighted, on the vertices 0 to 33.

    Returns
    -------
    networkx.Graph
        The attribute "club" of each vertex is its true class.
    """
    graph = nx.karate_club_graph()
    for *_, attributes in graph.edges(data=True):
        attributes.clear()
    return graph


def fig1_stand_in() -> nx.Graph:
    """Return a stand-in for the paper's Fig. 1: its shape, with edges of our own choosing.

    The communities 1–9 and 13–20 are rings in which each vertex is joined to the next two.
    The bridge 10 – 11 – 12 has two edges into each of them.

    Returns
    -------
    networkx.Graph
        The vertices 1 to 20.
    """
    graph = nx.empty_graph(range(1, 21))
    for ring in (range(1, 10), range(13, 21)):
        for place, reach in itertools.product(range(len(ring)), (1, 2)):
            graph.add_edge(ring[place], ring[(place + reach) % len(ring)])
    graph.add_edges_from([(1, 10), (9, 10), (10, 11), (11, 12), (12, 13), (12, 14)])
    return graph


def random_clustered(
    n_vertices: int = 1000,
    *,
    n_classes: int = 4,
    degree: float = 16,
    mixing: float = 0.4,
    seed: int | np.random.Generator | None = 0,
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return a random clustered network and its classes, in time and memory linear in its edges.

    Each pair of vertices is joined independently, with one probability within a class and another
    across. The defaults are those of the paper's Figs. 3 and 5.

    Parameters
    ----------
    n_vertices : int, default 1000
        The number of vertices.
    n_classes : int, default 4
        The number of classes, which are consecutive blocks of vertices, as equal in size as they can be.
    degree : float, default 16
        The expected mean degree ⟨k⟩.
    mixing : float, default 0.4
        The expected share of edges that join different classes.
    seed : int, numpy.random.Generator or None, default 0
        The source of randomness; None for a new network each time.

    Returns
    -------
    adjacency : scipy.sparse.csr_array
        Symmetric, with weights of 1 and no loops.
    classes : ndarray of shape (n_vertices,)
        Each vertex's class, from 0 to ``n_classes - 1``.

    Examples
    --------
    >>> adjacency, classes = random_clustered(6, n_classes=2, degree=2, mixing=0)
    >>> adjacency.nnz // 2, classes.tolist()
    (6, [0, 0, 0, 1, 1, 1])
    """
    n_classes = as_count(n_classes, "n_classes", minimum=1)
    size = as_count(n_vertices, "n_vertices", minimum=n_classes)
    edges = size * as_fraction(degree, "degree") / 2
    across = as_fraction(mixing, "mixing")
    if edges < 0:
        raise InputValueError(f"degree must be at least 0, not {degree}")
    if not 0 <= across <= 1:
        raise InputValueError(f"mixing must lie in [0, 1], not {mixing}")
    vertices = np.arange(size)
    classes = vertices * n_classes // size
    class_ends = np.searchsorted(classes, classes, side="right")
    generator = np.random.default_rng(seed)
    upper = _random_edges(vertices + 1, class_ends, float(edges * (1 - across)), generator, "within")
    upper += _random_edges(class_ends, np.full(size, size), float(edges * across), generator, "between")
    return (upper + upper.T).astype(float), classes


def _random_edges(
    firsts: np.ndarray, ends: np.ndarray, expected: float, generator: np.random.Generator, where: str
) -> sparse.csr_array:
    """Join each i to each j in [firsts[i], ends[i]) with one probability, so that `expected` are joined."""
    size = len(firsts)
    offsets = np.concatenate([[0], np.cumsum(ends - firsts)])
    pairs = int(offsets[-1])
    if expected > pairs:
        raise InputValueError(
            f"{expected:g} edges do not fit in the {pairs} pairs of vertices {where} classes; "
            "use more vertices, a lower degree or another mixing"
        )
    # With the pairs numbered row by row, the gaps between the chosen ones are geometric.
    chosen = np.array([-1 if expected else pairs])
    while chosen[-1] < pairs:
        gaps = generator.geometric(expected / pairs, int(expected / 4) + 16).clip(max=pairs + 1)
        chosen = np.concatenate([chosen, chosen[-1] + np.cumsum(gaps)])
    indptr = np.searchsorted(chosen[1:], offsets)
    heads = chosen[1 : 1 + indptr[-1]] + np.repeat(firsts - offsets[:-1], np.diff(indptr))
    index = sparse.get_index_dtype(maxval=max(size, len(heads)))
    layout = (np.ones(len(heads), dtype=np.int8), heads.astype(index), indptr.astype(index))
    return sparse.csr_array(layout, shape=(size, size))


def _red_and_blue(graph: nx.Graph, red: int, blue: int) -> Example:
    return graph, {red: "red", blue: "blue"}


def _clustered_example(size: int = 128) -> Example:
    adjacency, classes = random_clustered(size, mixing=0.1)
    firsts = np.searchsorted(classes, range(4)).tolist()
    return adjacency, dict(zip(firsts, ("red", "blue", "green", "orange"), strict=True))


_SIZED: dict[str, Callable[..., Example]] = {
    "path": lambda size=5: _red_and_blue(path(size), 0, size - 1),
    "cycle": lambda size=6: _red_and_blue(cycle(size), 0, size // 2),
    "clustered": _clustered_example,
}
_FIXED: dict[str, Callable[[], Example]] = {
    "two-triangles": lambda: _red_and_blue(two_triangles(), 0, 5),
    "karate": lambda: _red_and_blue(karate(), 0, 33),
    "fig1-stand-in": lambda: _red_and_blue(fig1_stand_in(), 6, 18),
}
BUILTIN_NAMES = (*_SIZED, *_FIXED)


def builtin(name: str) -> Example:
    """Return a built-in graph and its default labels, ready for ``Model(*builtin(name))``.

    Parameters
    ----------
    name : str
        "path", "cycle", "two-triangles", "karate", "fig1-stand-in" or "clustered" (four classes,
        degree 16, 10% of edges across, seed 0). A size may follow some: "path:7", "cycle:8",
        "clustered:1000".

    Returns
    -------
    graph : networkx.Graph or scipy.sparse.csr_array
        The graph; "clustered" is an adjacency matrix.
    labels : dict
        From a vertex of each class to that class.

    Examples
    --------
    >>> graph, labels = builtin("path:7")
    >>> len(graph), labels
    (7, {0: 'red', 6: 'blue'})
    """
    family, colon, size = name.partition(":")
    if family not in BUILTIN_NAMES:
        raise InputValueError(f"unknown built-in graph {name!r}; there are {', '.join(BUILTIN_NAMES)}")
    if not colon:
        return {**_SIZED, **_FIXED}[family]()
    if family in _FIXED:
        raise InputValueError(f"{family} has a fixed size; only {', '.join(_SIZED)} take one, as in path:7")
    if not size.isdecimal() or int(size) > _LARGEST_BUILTIN:
        raise InputValueError(f"the size in {name!r} must be a whole number up to {_LARGEST_BUILTIN:,}")
    return _SIZED[family](int(size))
