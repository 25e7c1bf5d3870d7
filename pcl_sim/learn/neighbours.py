"""From rows of features to a graph: step 3 of Algorithm 1.

With σ_i the distance from row i to its k-th neighbour, the scaled distance is r_ij = d_ij² / (σ_i σ_j).
Choosing neighbours by r keeps a few central rows from being everyone's neighbour.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import PAIRWISE_BOOLEAN_FUNCTIONS

from pcl_sim.learn.denoising import Denoiser
from pcl_sim.learn.metrics import UNRELATED_AT_ONE, Metric, is_euclidean, whitening
from pcl_sim.learn.search import NeighbourSearch
from pcl_theory.problem.errors import InputValueError
from pcl_theory.runtime.progress import Progress

_CANDIDATES_PER_NEIGHBOUR = 4
_SHARPNESS = 4.0
_LARGEST_SCALED_DISTANCE = 1.5  # farther neighbours all weigh the same, so that outliers are visited
_LARGEST_FEATURE = 1e150
_ROUNDING = 1e-9


class NeighbourGraph:
    """The symmetrised k-nearest-neighbour graph of some rows, and the way to attach new rows to it.

    The defaults give the paper's graph. Only the rows `distinct` become vertices, if that is given.
    `denoise_for` is the number of classes, if noise is to be removed. Rows with nothing in common are never
    joined, since only the order of the rows could choose among them.

    Attributes
    ----------
    adjacency : scipy.sparse.csr_array
    points : array or sparse matrix
        The rows, in the space where their distances were measured.
    """

    def __init__(
        self,
        X: Any,
        n_neighbors: int,
        metric: Metric = "euclidean",
        *,
        metric_params: Mapping[str, Any] | None = None,
        distinct: np.ndarray | None = None,
        gaussian: bool = False,
        denoise_for: int | None = None,
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        _check_range(X)
        self._on_sets = metric in PAIRWISE_BOOLEAN_FUNCTIONS and not sparse.issparse(X)
        if self._on_sets and (X.min() < 0 or X.all()):  # measurements, and not counts
            raise InputValueError(
                f"the metric {metric!r} only asks which values are 0, and X has negative ones or no zeros; "
                "give zeros and ones, or choose another metric"
            )
        self._metric, self._params = metric, metric_params or {}
        self._whitening = whitening(X, metric, self._params)
        if self._whitening is not None:
            self._metric, self._params = "euclidean", {}
        X = X if distinct is None else X[distinct]
        size, self._sparse = X.shape[0], sparse.issparse(X)
        self._k, self._gaussian = min(n_neighbors, size), gaussian
        # Fast Euclidean distances lose their digits far from the origin, as with timestamps.
        centred = is_euclidean(self._metric, self._params) and not self._sparse
        self._origin = np.median(X, axis=0) if centred else None
        self._denoiser: Denoiser | None = None
        if denoise_for and is_euclidean(metric, self._params):
            self._denoiser = Denoiser(self._embed(X), denoise_for)
        self.points = self._embed(X)
        self._candidates = min(self._k * (_CANDIDATES_PER_NEIGHBOUR if gaussian else 1), size)
        self._search = NeighbourSearch(self.points, self._metric, self._params, n_jobs)
        self._unrelated_at: float | None = None
        if size == 1:
            self._scales, self.adjacency = np.ones(1), sparse.csr_array((1, 1))
            return
        distances, found = self._search.of_points(min(self._candidates, size - 1), progress)
        self._unrelated_at = self._unrelated_distance(distances)
        self._scales = self._kth(distances)
        self._scales = np.where(self._has_scale(self._scales), self._scales, self._scales.mean() or 1.0)
        arcs = self._arcs(distances, found)
        self.adjacency = (arcs + arcs.T) / 2 if gaussian else arcs.maximum(arcs.T)

    def attach(self, X: Any) -> sparse.csr_array:
        """Return the weights from new rows to their neighbours in the graph."""
        _check_range(X)
        return self._arcs(*self._search.of(self._embed(X), self._candidates))

    def nearest(self, rows: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Return, for each of the graph's `rows`, the nearest related one of `among`, or else itself."""
        points = self.points[:, among] if self._metric == "precomputed" else self.points
        distances, found = NeighbourSearch(points[among], self._metric, self._params).of(points[rows], 1)
        return np.where(self._related(distances[:, 0]), among[found[:, 0]], rows)

    def _embed(self, X: Any) -> Any:
        if self._metric == "precomputed":
            return _stored_in_full(X) if self._sparse and not sparse.issparse(X) else X
        if sparse.issparse(X) != self._sparse:
            X = sparse.csr_array(X) if self._sparse else X.toarray()
        X = X != 0 if self._on_sets else X  # or else every piece of a search warns
        X = X if self._origin is None else X - self._origin
        X = X if self._whitening is None else X @ self._whitening
        return self._denoiser.transform(X) if self._denoiser else X

    def _unrelated_distance(self, distances: np.ndarray) -> float | None:
        """The distance between rows with nothing in common, where the data show one."""
        given = distances[np.isfinite(distances)]
        largest = given.max(initial=0)
        unnamed = self._metric == "precomputed" or callable(self._metric)
        if unnamed and largest <= 1 + _ROUNDING and ((given > 0) & ~_equal(given, 1)).any():
            return 1.0
        # Under any metric, a row may be as far from every other as neighbours ever are.
        lonely, size = np.flatnonzero(_equal(distances[:, 0], largest)), len(distances)
        if largest == 0 or not len(lonely) or size - 1 <= self._k:
            return None
        farthest = self._search.of(self.points[lonely[:1]], size)[0].max()
        return largest if _equal(farthest, largest) else None

    def _related(self, distances: np.ndarray) -> np.ndarray:
        if self._metric in UNRELATED_AT_ONE:
            return distances < 1 - _ROUNDING
        if self._unrelated_at is None:
            return np.isfinite(distances)
        return np.isfinite(distances) & ~_equal(distances, self._unrelated_at)

    def _kth(self, distances: np.ndarray) -> np.ndarray:
        """Each row's distance to its k-th neighbour, or to its last if it was given fewer."""
        nearest = distances[:, : self._k]
        return nearest.max(axis=1, initial=0, where=np.isfinite(nearest))

    def _has_scale(self, distances: np.ndarray) -> np.ndarray:
        """Whether each distance is more than the rounding error between two copies of a row."""
        return distances > 1e-6 * np.median(self._scales)

    def _arcs(self, distances: np.ndarray, found: np.ndarray) -> sparse.csr_array:
        related = self._related(distances)
        weights = np.ones(found.shape)
        if self._gaussian:
            own = self._kth(distances)[:, None]
            own = np.where(self._has_scale(own), own, self._scales.mean())
            scaled = (distances / own) * (distances / self._scales[found])
            scaled[~related] = np.inf
            chosen = np.argsort(scaled, axis=1, kind="stable")[:, : self._k]
            places = np.arange(len(found))[:, None], chosen
            found, scaled, related = found[places], scaled[places], related[places]
            weights = np.exp(-_SHARPNESS * scaled.clip(max=_LARGEST_SCALED_DISTANCE))
        starts = np.r_[0, related.sum(axis=1).cumsum()]
        shape = len(found), len(self._scales)
        return sparse.csr_array((weights[related], found[related], starts), shape=shape)


def _check_range(X: Any) -> None:
    if max(X.max(), -X.min()) > _LARGEST_FEATURE:
        raise InputValueError(f"X has values beyond {_LARGEST_FEATURE:g}, so distances overflow; rescale it")


def _equal(distances: np.ndarray, value: float) -> np.ndarray:
    return np.abs(distances - value) <= _ROUNDING * value


def _stored_in_full(distances: np.ndarray) -> sparse.csr_array:
    """Dense distances as a sparse matrix that keeps their zeros."""
    stored = sparse.csr_array(np.ones(distances.shape))
    stored.data = distances.ravel()
    return stored


def merge_copies(X: Any, mergeable: np.ndarray) -> np.ndarray:
    """Return each row's vertex, numbered in order of first appearance; equal `mergeable` rows share one.

    >>> merge_copies(np.array([[1.0], [1.0], [2.0], [1.0]]), np.array([False, True, True, True])).tolist()
    [0, 1, 2, 1]
    """
    if sparse.issparse(X):
        X = X.copy()
        X.sum_duplicates()
        X.eliminate_zeros()
        spans = map(slice, X.indptr[:-1], X.indptr[1:])
        contents = (X.indices[span].tobytes() + X.data[span].tobytes() for span in spans)
    else:
        contents = ((row + 0.0).tobytes() for row in X)  # adding zero turns -0.0 into 0.0
    vertices: dict[bytes | int, int] = {}
    keys = (content if mergeable[row] else row for row, content in enumerate(contents))
    return np.array([vertices.setdefault(key, len(vertices)) for key in keys])
