"""Less noise in the distances between rows with many features.

In many dimensions noise adds nearly the same amount to every distance, and hides which rows are near.
Independent noise alone gives principal components whose variances end at a known edge (Marchenko and
Pastur). Those above the edge are kept, each scaled by the factor with the least squared error (Gavish and
Donoho). Of the labels, only the number of classes is used.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from pcl_sim.learn.metrics import column_variances

LEAST_SIZE = 50
"""With fewer varying columns or fewer rows than this, noise cannot be told from signal."""

_MOST_COLUMNS_FOR_COVARIANCE = 1000
_LEADING_COMPONENTS = 50  # of wider data, only these are examined, or two a class if that is more
# Faint copies of the columns stay, so that what is no principal component still tells rows apart.
_COLUMN_WEIGHT = 0.1


class Denoiser:
    """Maps rows to their shrunk principal components, or leaves them if too few stand above the noise."""

    def __init__(self, X: Any, n_classes: int) -> None:
        self.gains = np.empty(0)
        variances = column_variances(X)
        shape = (X.shape[0], int(np.count_nonzero(variances)))
        if min(shape) >= LEAST_SIZE:
            solver, count = "covariance_eigh", min(shape) - 2
            if X.shape[1] > _MOST_COLUMNS_FOR_COVARIANCE:
                solver, count = "arpack", min(count, max(_LEADING_COMPONENTS, 2 * n_classes))
            self._pca = PCA(count, svd_solver=solver, random_state=0).set_output(transform="default").fit(X)
            gains = _gains(self._pca.singular_values_**2, variances.sum() * shape[0], shape)
            if len(gains) >= n_classes - 1:  # the means of the classes span that many directions
                self.gains = gains

    def transform(self, X: Any) -> Any:
        """Return the rows in the space where distances are to be measured."""
        if not len(self.gains):
            return X
        parts = [self._pca.transform(X)[:, : len(self.gains)] * self.gains, _COLUMN_WEIGHT * X]
        return sparse.hstack(parts, format="csr") if sparse.issparse(X) else np.hstack(parts)


def _gains(squares: np.ndarray, total: float, shape: tuple[int, int]) -> np.ndarray:
    """The factor of each component above the edge, from the squared singular values and their total."""
    aspect, kept = min(shape) / max(shape), 0
    while True:  # the noise is what the kept components leave, so each one kept lowers the edge
        left = max(total - squares[:kept].sum(), total * 1e-12)
        strengths = squares / (max(shape) * left / ((shape[0] - kept) * (shape[1] - kept)))
        above = strengths[strengths > (1 + aspect**0.5) ** 2]
        if len(above) <= kept:
            return np.sqrt(((above - aspect - 1) ** 2 - 4 * aspect).clip(min=0)) / above
        kept = len(above)
