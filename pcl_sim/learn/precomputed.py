"""Checks that a precomputed matrix is what the parameters say: whole, in order, and of the right kind."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pcl_theory.problem.errors import InputValueError, option, worded

_SAMPLE = 200
_LEAST_SAMPLE = 8
_CLEAR_SCORE = 5.0  # standard deviations beyond what random entries give
_CLEAR_CORRELATION = 0.3
_FULL = 0.75  # the share of positive entries from which a matrix counts as having them all
_ROUNDING = 1e-6
_ROUNDED_DIAGONAL = 0.01  # in single precision, the root of a rounding error


def in_order_of_rows(X: Any) -> tuple[Any, pd.Index | None]:
    """Return a square DataFrame with its columns in the order of its rows, and their names as text.

    Anything else comes back as it is, without names.
    """
    if not isinstance(X, pd.DataFrame) or X.shape[0] != X.shape[1]:
        return X, None
    # As text, because a CSV file gives numbered rows, but columns named "0", "1" and so on.
    rows, columns = X.index.map(str), X.columns.map(str)
    # Numbers that pandas gave by default need not name anything.
    numbered = any(axis.equals(pd.RangeIndex(len(X))) for axis in X.axes)
    if rows.equals(columns) or (numbered and _is_in_order(X.to_numpy())):
        return X, columns
    if set(rows) == set(columns) and rows.is_unique:
        return in_order(X, rows), rows
    misplaced = columns[columns.isin(rows) & (columns != rows)]
    if len(misplaced) and not numbered:
        raise InputValueError(
            f"the rows and columns of X do not name the same things once each, and {misplaced[0]!r} has "
            "different places among them; align them, as in X.reindex(index=names, columns=names)"
        )
    return X, columns


def in_order(X: Any, names: pd.Index | None) -> Any:
    """Put a DataFrame's columns in the order of `names`, if those are their names."""
    if names is None or not isinstance(X, pd.DataFrame):
        return X
    columns = X.columns.map(str)
    if columns.is_unique and len(columns) == len(names) and set(columns) == set(names):
        return X.iloc[:, columns.get_indexer(names)]
    return X


def check_affinities(X: Any) -> None:
    """Refuse a square matrix that is doubtful as an adjacency matrix."""
    if is_triangular(X):
        cause = "has entries on one side of its diagonal only, so its arcs lead one way and never back"
        raise _refusal(cause, f"if the graph is undirected, give {worded('X + X.T', '--undirected')}")
    # Of sparse matrices, only lists of nearest neighbours are suspect: weights may mean many things.
    listed = sparse.issparse(X) and np.ptp(np.diff(X.indptr)) == 0
    if (_is_full(X) or listed) and _trend(X) < 0:
        cause = "looks like distances, and not similarities: rows that are alike have the smaller entries"
        raise _refusal(cause, f"give distances as the features, with {option('metric', 'precomputed')}")


def as_distances(X: Any, *, checked: bool) -> Any:
    """Return a square matrix with a missing triangle filled in; if `checked`, refuse a doubtful one."""
    X = _mirrored(X) if is_triangular(X) else X
    if not checked:
        return X
    trend, diagonal = _trend(X), X.diagonal()
    barred = trend < 0 and np.ptp(diagonal) == 0  # a large diagonal keeps a row from being its own neighbour
    if np.median(diagonal) > _ROUNDED_DIAGONAL * X.max() and not barred:
        cause = "is not 0 on its diagonal: it holds similarities, or its columns are not in the rows' order"
    elif sparse.issparse(X) and X.shape[0] > 2 and np.unique(X.data[X.data > 0]).tolist() == [1]:
        cause = "has only ones, like an adjacency matrix"
    elif not sparse.issparse(X) and _has_false_zeros(X):
        cause = "has many zeros between rows that differ, and only a sparse matrix can leave distances out"
    elif trend > 0:
        cause = "looks like similarities, and not distances: rows that are alike have the larger entries"
    else:
        return X
    as_graph = worded("affinity='precomputed'", "--graph-format matrix")
    raise _refusal(cause, f"give similarities or a graph with {as_graph}")


def _refusal(cause: str, remedy: str) -> InputValueError:
    insist = option("check_matrix", False)
    return InputValueError(f"the matrix {cause}; {remedy}, or else {insist} to take it as it is")


def _is_in_order(values: np.ndarray) -> bool:
    symmetric = values.dtype.kind in "biuf" and np.allclose(values, values.T)
    return symmetric and np.allclose(values.diagonal(), values[:1, :1])


def is_triangular(X: Any) -> bool:
    """Return whether the entries off the diagonal are all on one side of it."""
    if sparse.issparse(X):
        rows, columns = X.nonzero()
        above, below = int(np.sum(rows < columns)), int(np.sum(rows > columns))
    else:
        above = sum(int(np.count_nonzero(row[at + 1 :])) for at, row in enumerate(X))
        below = sum(int(np.count_nonzero(row[:at])) for at, row in enumerate(X))
    return min(above, below) == 0 and max(above, below) > 1


def _mirrored(X: Any) -> Any:
    if not sparse.issparse(X):
        return np.maximum(X, X.T)
    # A sum of sparse matrices would drop the stored zeros, which are the distances between copies.
    entries = X.tocoo()
    places = (np.r_[entries.row, entries.col], np.r_[entries.col, entries.row])
    return sparse.csr_array((np.tile(entries.data, 2), places), shape=X.shape)


def _is_full(X: Any) -> bool:
    size = X.shape[0]
    return (X.nnz if sparse.issparse(X) else np.count_nonzero(X)) >= _FULL * size * (size - 1)


def _sampled_rows(X: Any) -> np.ndarray:
    return np.random.default_rng(0).permutation(X.shape[0])[:_SAMPLE]


def _has_false_zeros(X: np.ndarray) -> bool:
    """Rows at a distance of 0 are copies, so their distances to the others agree."""
    if _is_full(X):
        return False
    rows = _sampled_rows(X)
    sample = X[np.ix_(rows, rows)]
    first, second = np.nonzero(np.triu(sample == 0, 1))
    differ = np.abs(sample[first] - sample[second]).max(axis=1) > _ROUNDING * sample.max()
    return bool(2 * differ.sum() > len(differ))


def _trend(X: Any) -> int:
    """+1 if rows that are alike clearly have the larger entries, -1 if the smaller, and otherwise 0."""
    if X.shape[0] < _LEAST_SAMPLE:
        return 0
    score = _triangle_score(X) if _is_full(X) else _overlap_score(sparse.csr_array(X))
    return int(np.sign(score)) if abs(score) > _CLEAR_SCORE else 0


def _triangle_score(X: Any) -> float:
    """The sum over triangles of the product of their centred entries, in standard deviations.

    It is the sum of the cubed eigenvalues. Those of centred similarities are mainly positive, and those of
    centred distances negative (Schoenberg).
    """
    rows = _sampled_rows(X)
    sample = X[rows][:, rows].toarray() if sparse.issparse(X) else X[np.ix_(rows, rows)]
    sample = sample / (sample.max() or 1)
    sample, size = sample + sample.T, len(rows)
    np.fill_diagonal(sample, 0)
    sums = sample.sum(axis=1)
    centred = sample - (sums[:, None] + sums - sums.sum() / (size - 1)) / (size - 2)
    np.fill_diagonal(centred, 0)
    if centred.std() < _ROUNDING:
        return 0.0
    return float(np.sum(centred @ centred * centred) / (np.sqrt(6 * size**3) * centred.std() ** 3))


def _overlap_score(X: sparse.csr_array) -> float:
    """How an entry goes with the share of neighbours that its rows have in common, in standard deviations."""
    rows, pattern = _sampled_rows(X), (X > 0).astype(float)
    entries, degrees = X[rows].tocoo(), pattern.sum(axis=1)
    kept = (entries.data > 0) & (rows[entries.row] != entries.col)
    if np.count_nonzero(kept) < _LEAST_SAMPLE:
        return 0.0
    tails, heads = entries.row[kept], entries.col[kept]
    common = (pattern[rows] @ pattern.T)[tails, heads]
    overlap = common / (degrees[rows[tails]] + degrees[heads] - common)
    # Ranks within a row, since rows differ in their scale.
    by_row = pd.DataFrame({"entry": entries.data[kept], "overlap": overlap}).groupby(tails)
    ranks = by_row.rank().sub((by_row.entry.transform("size") + 1) / 2, axis=0)
    correlation = ranks.corr().iloc[0, 1]
    return float(correlation * len(ranks) ** 0.5) if abs(correlation) > _CLEAR_CORRELATION else 0.0
