"""From rows of features to a graph: step 3 of Algorithm 1.

With σ_i the distance from row i to its k-th neighbour, the scaled distance is r_ij = d_ij² / (σ_i σ_j).
Choosing neighbours by r keeps a few central rows from being everyone's neighbour.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from pcl_sim.learn.denoising import Denoiser
from pcl_sim.learn.errors import as_input_errors
from pcl_theory.problem.errors import InputValueError

_CANDIDATES_PER_NEIGHBOUR = 4
_SHARPNESS = 4.0
_LARGEST_SCALED_DISTANCE = 1.5  # farther neighbours all weigh the same, so that outliers are visited
_LARGEST_FEATURE = 1e150


class NeighbourGraph:
    """The symmetrised k-nearest-neighbour graph of some rows, and the way to attach new rows to it.

    The defaults give the paper's graph. `denoise_for` is the number of classes, if noise is to be removed.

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
        metric: Any = "euclidean",
        *,
        gaussian: bool = False,
        denoise_for: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        size, euclidean = X.shape[0], metric in ("euclidean", "l2", "minkowski")
        self._k, self._gaussian = min(n_neighbors, size), gaussian
        self._sparse, self._metric = sparse.issparse(X), metric
        # Fast Euclidean distances lose their digits far from the origin, as with timestamps.
        self._origin = np.median(X, axis=0) if euclidean and not self._sparse else None
        self._denoiser: Denoiser | None = None
        if denoise_for and euclidean:
            self._denoiser = Denoiser(self._embed(X), denoise_for)
        self.points = self._embed(X)
        self._candidates = min(self._k * (_CANDIDATES_PER_NEIGHBOUR if gaussian else 1), size)
        with as_input_errors(f"metric={metric!r}"):
            self._index = NearestNeighbors(metric=metric, n_jobs=n_jobs).fit(self.points)
        if size == 1:
            self._scales, self.adjacency = np.ones(1), sparse.csr_array((1, 1))
            return
        distances, found = self._search(None, min(self._candidates, size - 1))
        self._scales = distances[:, : self._k][:, -1]
        self._scales = np.where(self._has_scale(self._scales), self._scales, self._scales.mean() or 1.0)
        arcs = self._arcs(distances, found)
        self.adjacency = (arcs + arcs.T) / 2 if gaussian else arcs.maximum(arcs.T)

    def attach(self, X: Any) -> sparse.csr_array:
        """Return the weights from new rows to their neighbours in the graph."""
        return self._arcs(*self._search(self._embed(X), self._candidates))

    def nearest(self, rows: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Return, for each of the graph's `rows`, the nearest one of `among`."""
        points = self.points[:, among] if self._metric == "precomputed" else self.points
        index = NearestNeighbors(n_neighbors=1, metric=self._metric).fit(points[among])
        return among[index.kneighbors(points[rows], return_distance=False)[:, 0]]

    def _embed(self, X: Any) -> Any:
        if max(X.max(), -X.min()) > _LARGEST_FEATURE:
            raise InputValueError(
                f"X has values beyond {_LARGEST_FEATURE:g}, whose distances overflow; rescale it"
            )
        if sparse.issparse(X) != self._sparse:
            X = sparse.csr_array(X) if self._sparse else X.toarray()
        X = X if self._origin is None else X - self._origin
        return self._denoiser.transform(X) if self._denoiser else X

    def _search(self, points: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
        with as_input_errors(f"metric={self._metric!r}"):
            distances, found = self._index.kneighbors(points, count)
        if not (distances < np.finfo(float).max).all():
            raise InputValueError(
                f"metric={self._metric!r} is not defined between some rows; choose another metric"
            )
        return distances, found

    def _has_scale(self, distances: np.ndarray) -> np.ndarray:
        """Whether each distance is more than the rounding error between two copies of a row."""
        return distances > 1e-6 * np.median(self._scales)

    def _arcs(self, distances: np.ndarray, found: np.ndarray) -> sparse.csr_array:
        weights = np.ones(found.shape)
        if self._gaussian:
            own = distances[:, : self._k][:, -1:]
            own = np.where(self._has_scale(own), own, self._scales.mean())
            scaled = (distances / own) * (distances / self._scales[found])
            chosen = np.argsort(scaled, axis=1, kind="stable")[:, : self._k]
            found, scaled = (np.take_along_axis(part, chosen, axis=1) for part in (found, scaled))
            weights = np.exp(-_SHARPNESS * scaled.clip(max=_LARGEST_SCALED_DISTANCE))
        layout = (weights.ravel(), found.ravel(), np.arange(len(found) + 1) * found.shape[1])
        return sparse.csr_array(layout, shape=(len(found), len(self._scales)))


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
