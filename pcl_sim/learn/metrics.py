"""Special metrics: those that are Euclidean after a linear map, those for sets, and those that end at 1."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import PAIRWISE_BOOLEAN_FUNCTIONS
from sklearn.utils.sparsefuncs import mean_variance_axis

from pcl_theory.problem.errors import InputValueError, as_input_errors

Metric: TypeAlias = str | Callable[[np.ndarray, np.ndarray], float]

UNRELATED_AT_ONE = {"braycurtis", "correlation", "cosine", "hamming", *PAIRWISE_BOOLEAN_FUNCTIONS} - {"yule"}
"""The metrics under which two rows at a distance of 1 or more have nothing in common."""

_NEGLIGIBLE = 1e-10
_MOST_MAHALANOBIS_COLUMNS = 2000


def is_euclidean(metric: Metric, params: Mapping[str, Any]) -> bool:
    """Return whether this is the ordinary distance, under any of its names."""
    plain = params.get("p", 2) == 2 and params.get("w") is None
    return metric in ("euclidean", "l2") or (metric == "minkowski" and plain)


def column_variances(X: Any) -> np.ndarray:
    """Return the variance of each column of a dense or sparse matrix."""
    return mean_variance_axis(X, axis=0)[1] if sparse.issparse(X) else X.var(axis=0)


def whitening(X: Any, metric: Metric, params: Mapping[str, Any]) -> Any:
    """Return W such that the metric is the Euclidean distance between the rows of X @ W, or None.

    What `params` does not give is estimated from X. A direction in which X does not vary counts for nothing.
    """
    if metric == "seuclidean":
        if not params:
            return sparse.diags_array(_inverse_deviations(X))
        variances = _given(params, metric, ["V"], X.shape[1:])
        if not (variances > 0).all():
            raise InputValueError("metric_params['V'] holds variances, which must be greater than 0")
        return sparse.diags_array(variances**-0.5)
    if metric == "mahalanobis":
        if X.shape[1] > _MOST_MAHALANOBIS_COLUMNS:
            raise InputValueError(
                f"metric='mahalanobis' takes up to {_MOST_MAHALANOBIS_COLUMNS:,} columns, not "
                f"{X.shape[1]:,}; reduce them, or use 'seuclidean'"
            )
        if not params:
            dense = X.toarray() if sparse.issparse(X) else X
            centred = (dense - dense.mean(axis=0)) * (_inverse_deviations(X) > 0)
            return _root(centred.T @ centred / len(centred), inverse=True)
        matrix = _given(params, metric, ["VI", "V"], (X.shape[1], X.shape[1]))
        return _root((matrix + matrix.T) / 2, inverse="V" in params)
    return None


def _inverse_deviations(X: Any) -> np.ndarray:
    """1/σ of each column, or 0 if it is constant: its variance is then a rounding error."""
    spans = X.max(axis=0) - X.min(axis=0)
    variances = column_variances(X)
    varies = (np.ravel(spans.toarray() if sparse.issparse(spans) else spans) > 0) & (variances > 0)
    return np.divide(1, np.sqrt(variances), out=np.zeros(len(variances)), where=varies)


def _given(params: Mapping[str, Any], metric: Metric, names: list[str], shape: tuple[int, ...]) -> np.ndarray:
    if len(params) != 1 or not set(params) <= set(names):
        raise InputValueError(
            f"metric_params of {metric!r} takes {' or '.join(map(repr, names))} alone, not {list(params)}"
        )
    [(name, value)] = params.items()
    with as_input_errors(f"metric_params[{name!r}]"):
        array = np.asarray(value, dtype=float)
    if array.shape != shape or not np.isfinite(array).all():
        raise InputValueError(f"metric_params[{name!r}] must hold finite numbers in the shape {shape}")
    return array


def _root(matrix: np.ndarray, *, inverse: bool) -> np.ndarray:
    """W with W Wᵀ equal to a symmetric matrix, or to its inverse where it has one."""
    # With a diagonal of ones, no column is negligible merely because of its unit.
    units = np.sqrt(np.abs(matrix.diagonal()))[:, None]
    units[units == 0] = 1
    values, vectors = np.linalg.eigh(matrix / units / units.T)
    least = _NEGLIGIBLE * np.abs(values).max()
    if values[0] < -least:
        raise InputValueError("metric_params of 'mahalanobis' must be a positive semidefinite matrix")
    if inverse:
        return vectors / np.sqrt(np.where(values > least, values, np.inf)) / units
    return vectors * np.sqrt(values.clip(min=0)) * units
