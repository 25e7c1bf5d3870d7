"""The exact search for each row's nearest rows, in pieces, so that it shows progress and hears Ctrl-C."""

import math
import time
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.neighbors import VALID_METRICS, NearestNeighbors

from pcl_sim.learn.metrics import Metric, is_euclidean
from pcl_theory.problem.errors import InputValueError, as_input_errors
from pcl_theory.runtime.progress import Progress
from pcl_theory.runtime.tasks import count_workers

_MOST_TREE_COLUMNS = 15  # scikit-learn compares all pairs of wider rows
_TREE_PIECES = (16, 4096)  # the first and the largest
_PIECE_SECONDS = 0.3
_MOST_NEIGHBOURS = 500_000_000


class NeighbourSearch:
    """The nearest of some `points`, as distances and indices, nearest first.

    Where a sparse matrix of distances gives a row too few neighbours, the rest are at infinity.
    """

    def __init__(
        self, points: Any, metric: Metric, params: Mapping[str, Any], n_jobs: int | None = None
    ) -> None:
        self._points, self._metric, self._params = points, metric, params
        self._given = metric == "precomputed" and sparse.issparse(points)
        narrow = not sparse.issparse(points) and points.shape[1] <= _MOST_TREE_COLUMNS
        self._tree = narrow and (callable(metric) or metric in VALID_METRICS["ball_tree"])
        if not self._given:
            others = {name: value for name, value in params.items() if name != "p"}
            index = NearestNeighbors(metric=metric, p=params.get("p", 2), metric_params=others or None)
            index.set_params(n_jobs=count_workers(n_jobs))
            with as_input_errors(f"metric={metric!r}"):
                self._index = index.fit(points)

    def of_points(self, count: int, progress: Progress | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the `count` nearest other points of each point."""
        distances, found = self._search(self._points, count + 1, progress)
        rows = np.arange(len(found))
        others = found != rows[:, None]
        # A row may not find itself. Among copies any one can go, and otherwise the farthest.
        spare = np.where(distances[:, 0] == distances[:, -1], 0, count)
        dropped = np.where(others.all(axis=1), spare, others.argmin(axis=1))
        kept = np.arange(count + 1) != dropped[:, None]
        return self._defined(distances[kept].reshape(-1, count)), found[kept].reshape(-1, count)

    def of(self, rows: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the `count` nearest points of each of some rows."""
        distances, found = self._search(rows, count, None)
        return self._defined(distances), found

    def _search(self, rows: Any, count: int, progress: Progress | None) -> tuple[np.ndarray, np.ndarray]:
        size = rows.shape[0]
        if size * count > _MOST_NEIGHBOURS:
            raise InputValueError(
                f"the search would hold {count:,} neighbours for each of {size:,} rows, and the limit is "
                f"{_MOST_NEIGHBOURS:,} in all; lower n_neighbors"
            )
        distances, found = np.empty((size, count)), np.empty((size, count), dtype=np.intp)
        done = 0
        for piece in self._tree_pieces(rows) if self._tree else self._even_pieces(size):
            if self._metric == "precomputed" and sparse.issparse(rows):
                distances[piece], found[piece] = _smallest_stored(rows[piece], count)
            else:
                with as_input_errors(f"metric={self._metric!r}"):
                    distances[piece], found[piece] = self._index.kneighbors(rows[piece], count)
            done += len(piece)
            if progress:
                progress(done, size)
        return distances, found

    def _tree_pieces(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """A tree's speed cannot be foreseen, and its answers do not depend on the pieces: time them."""
        # Rows that are close visit the same part of the tree, which then stays in the processor's cache.
        order = KDTree(rows).indices
        start, (length, longest) = 0, _TREE_PIECES
        while start < len(order):
            began = time.perf_counter()
            yield order[start : start + length]
            start += length
            quick = time.perf_counter() - began < _PIECE_SECONDS / 2
            length = min(2 * length, longest) if quick else max(1, length * 3 // 4)

    def _even_pieces(self, size: int) -> list[np.ndarray]:
        """When all pairs are compared, the pieces can decide ties, so they must not depend on a clock."""
        seconds = 1e-9 * self._nanoseconds_per_pair() * size * self._points.shape[0]
        return np.array_split(np.arange(size), min(size, math.ceil(seconds / _PIECE_SECONDS)))

    def _nanoseconds_per_pair(self) -> float:
        size, columns = self._points.shape
        if self._given:
            return (100 * self._points.nnz + 1) / size**2
        if self._metric == "precomputed":
            return 20
        if callable(self._metric):
            return 5000
        if sparse.issparse(self._points):
            return 20 + 4 * self._points.nnz / size
        if is_euclidean(self._metric, self._params):  # a product of matrices, as is the cosine
            return 2 + columns / 20
        if self._metric == "cosine":
            return 20 + columns / 20
        return 10 + 3 * columns

    def _defined(self, distances: np.ndarray) -> np.ndarray:
        if self._metric != "precomputed" and not (distances < np.finfo(float).max).all():
            raise InputValueError(
                f"metric={self._metric!r} is not defined between some rows; choose another metric"
            )
        return distances


def _smallest_stored(matrix: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The smallest entries that each row stores, zeros among them, and their columns."""
    entries = matrix.tocoo()
    order = np.lexsort((entries.col, entries.data, entries.row))
    rows = entries.row[order]
    ranks = np.arange(len(order)) - matrix.indptr[rows]
    kept = ranks < count
    distances = np.full((matrix.shape[0], count), np.inf)
    found = np.full(distances.shape, -1)
    distances[rows[kept], ranks[kept]] = entries.data[order[kept]]
    found[rows[kept], ranks[kept]] = entries.col[order[kept]]
    return distances, found
