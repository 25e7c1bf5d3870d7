"""Users' graphs as arcs: checked once, in floats for speed, and exact on request."""

import functools
import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from scipy import sparse

from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import Number, as_fraction

if TYPE_CHECKING:
    import networkx as nx

Graph: TypeAlias = (
    "nx.Graph | sparse.sparray | sparse.spmatrix | np.ndarray | Sequence[Sequence[Number]] | Arcs"
)
"""What a model takes as its graph."""

# Graphs have few distinct weights, and equal ones that are one object compare quickly.
_exact_weight = functools.lru_cache(maxsize=2**10, typed=True)(as_fraction)


@dataclass(frozen=True, eq=False)
class Arcs:
    """The arcs as given, by tail, in CSR layout: parallel arcs are apart and `weights` keep their type."""

    vertices: tuple[Hashable, ...]
    indptr: np.ndarray
    heads: np.ndarray
    weights: np.ndarray

    def __post_init__(self) -> None:
        for array in (self.indptr, self.heads, self.weights):
            array.flags.writeable = False

    def exact_row(self, tail: int) -> dict[int, Fraction]:
        """Return the positive a_ij out of one vertex, by head; a vertex with no way out has a loop."""
        row: dict[int, Fraction] = {}
        for arc in range(self.indptr[tail], self.indptr[tail + 1]):
            if self.weights[arc]:
                head = int(self.heads[arc])
                weight = _exact_weight(self.weights[arc])
                row[head] = row[head] + weight if head in row else weight
        return dict(sorted(row.items())) or {tail: Fraction(1)}

    def float_matrix(self) -> sparse.csr_array:
        """Return the same weights as a read-only float CSR matrix, or name the arc that is at fault."""
        weights = self._checked_floats()
        size = len(self.vertices)
        matrix = sparse.csr_array((weights, self.heads, self.indptr), shape=(size, size))
        if not (matrix.has_canonical_format and weights.all()):
            matrix = matrix.copy()
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
        stuck = np.diff(matrix.indptr) == 0
        if stuck.any():
            matrix = sparse.csr_array(matrix + sparse.diags_array(stuck.astype(float)))
        with np.errstate(over="ignore"):
            overflowing = np.flatnonzero(np.isinf(matrix.sum(axis=1)))
        if len(overflowing):
            name = self.vertices[overflowing[0]]
            raise InputValueError(
                f"the weights out of vertex {name!r} overflow a float; scale all weights down"
            )
        for array in (matrix.data, matrix.indices, matrix.indptr):
            array.flags.writeable = False
        return matrix

    def _checked_floats(self) -> np.ndarray:
        try:
            floats = self.weights.astype(float, copy=False)
        except OverflowError:
            raise InputValueError("a weight overflows a float; scale all weights down") from None
        faults = {
            "NaN": np.isnan(floats),
            "infinite": np.isinf(floats),
            "negative": floats < 0,
            "too small for a float": (floats == 0) & (self.weights != 0),
        }
        for fault, where in faults.items():
            if where.any():
                arc = int(where.argmax())
                tail = self.vertices[int(np.searchsorted(self.indptr, arc, side="right")) - 1]
                raise InputValueError(
                    f"the weight from {tail!r} to {self.vertices[self.heads[arc]]!r} is {fault} "
                    f"({floats[arc]:g}); weights must be finite and at least 0"
                )
        return floats


def as_arcs(graph: Any, weight: Hashable | None) -> Arcs:
    """Copy a networkx graph, a SciPy sparse matrix or an array; ``weight=None`` makes every edge weigh 1."""
    if isinstance(graph, Arcs):
        return graph
    networkx = sys.modules.get("networkx")  # whoever holds such a graph has imported it
    if networkx is not None and isinstance(graph, networkx.Graph):
        arcs = _from_networkx(graph, weight)
    elif sparse.issparse(graph) or isinstance(graph, np.ndarray | list | tuple):
        arcs = _from_matrix(graph, weighted=weight is not None)
    else:
        raise InputTypeError(
            "graph must be a networkx graph, a SciPy sparse matrix or a NumPy array, "
            f"not {type(graph).__name__}; pcl_sim.files.read_graph reads a file"
        )
    if not arcs.vertices:
        raise InputValueError("the graph has no vertices")
    return arcs


def _from_networkx(graph: Any, weight: Hashable | None) -> Arcs:
    index = {vertex: i for i, vertex in enumerate(graph)}
    indptr, heads, weights = [0], [], []
    multigraph = graph.is_multigraph()
    if weight not in (None, "weight") and not any(weight in data for *_, data in graph.edges(data=True)):
        raise InputValueError(f"no edge has the attribute {weight!r}; weight=None ignores weights")
    for tail in index:
        for head, data in graph.adj[tail].items():
            for attributes in data.values() if multigraph else (data,):
                heads.append(index[head])
                weights.append(1 if weight is None else _number(attributes.get(weight), tail, head))
        indptr.append(len(heads))
    plain = all(map(_is_plain, weights))
    values = np.array(weights, dtype=float if plain else object)
    return Arcs(tuple(index), np.array(indptr, dtype=np.int64), np.array(heads, dtype=np.int64), values)


def _number(weight: Any, tail: Hashable, head: Hashable) -> Any:
    if weight is None:
        return 1
    if isinstance(weight, int | np.integer | np.bool_):
        return int(weight)
    if isinstance(weight, float | np.floating):
        return weight
    return as_fraction(weight, f"the weight from {tail!r} to {head!r}")


def _from_matrix(matrix: Any, weighted: bool) -> Arcs:
    if not sparse.issparse(matrix):
        try:
            matrix = _as_array(matrix)
        except ValueError:
            raise InputValueError(
                "an adjacency matrix must be square, and these rows differ in length"
            ) from None
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputValueError(f"an adjacency matrix must be square, not of shape {matrix.shape}")
    if matrix.dtype.kind not in "biufOU":
        raise InputTypeError(f"weights must be real numbers, not {matrix.dtype}")
    size = matrix.shape[0]
    if sparse.issparse(matrix) and matrix.format == "csr":
        indptr, heads, weights = matrix.indptr.copy(), matrix.indices.copy(), matrix.data.copy()
    else:
        tails, heads, weights = _entries(matrix)
        order = np.argsort(tails, kind="stable")
        heads, weights = heads[order], weights[order]
        indptr = np.concatenate([[0], np.cumsum(np.bincount(tails, minlength=size))])
    if weights.dtype.kind == "b" or not weighted:
        weights = np.where(weights == weights, weights != 0, np.nan)  # NaN may or may not mean an edge
    return Arcs(tuple(range(size)), indptr, heads, weights)


def _as_array(rows: Any) -> np.ndarray:
    """Keep lists of mixed numbers as objects: as text or as a float64, a weight can mean another number."""
    if isinstance(rows, np.ma.MaskedArray):
        rows = rows.filled(0)  # no edge, as in scipy.sparse.csgraph
    array = np.asarray(rows)
    if isinstance(rows, np.ndarray) or array.ndim != 2 or array.dtype.kind not in "fU":
        return array
    if array.dtype == np.float64 and all(_is_plain(weight) for row in rows for weight in row):
        return array
    return np.array([list(row) for row in rows], dtype=object)


def _is_plain(weight: Any) -> bool:
    """Whether a weight means the same as a float64."""
    return isinstance(weight, float) or (isinstance(weight, int | np.integer) and abs(int(weight)) < 2**53)


def _entries(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if sparse.issparse(matrix):
        entries = matrix.tocoo()  # keeps parallel entries apart, to be added exactly
        return entries.row, entries.col, entries.data
    if matrix.dtype.kind in "OU":
        cells = [0 if w is None else _number(w, *at) for at, w in np.ndenumerate(matrix.astype(object))]
        matrix = np.array(cells, dtype=object).reshape(matrix.shape)
    tails, heads = np.nonzero(matrix)
    return tails, heads, matrix[tails, heads]
