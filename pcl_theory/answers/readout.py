"""What one vertex's counts say: levels (eq. 3), its owner, and the predicted class (section II-D).

A `Row` is N_i, one count per column. A labelled vertex has no counts, so its row is empty.
"""

import functools
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any, assert_never

import numpy as np

from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import exact_number

Row = tuple[int, ...]
Counts = tuple[Row, ...]
Levels = tuple[Fraction, ...]

Groups = tuple[int, ...]
"""For each column, the number of the sum that its count goes into, or -1 for none."""


def shown_row(model: Model, index: int, row: Row) -> Row:
    """Return a vertex's counts; for a labelled one, its levels, 1 and 0, which read alike."""
    return row or tuple(int(column == model.home_columns[index]) for column in range(model.n_columns))


def levels(model: Model, index: int, row: Row) -> Levels:
    """Return N̄_i, one level per column (eq. 3)."""
    return _shares(shown_row(model, index, row))


class _HashedLevels(tuple[Levels, ...]):
    """A tuple of rows of levels that knows its hash: hashing a `Fraction` takes a microsecond."""

    known_hash: int

    def __hash__(self) -> int:
        return self.known_hash


def level_reader(
    model: Model, indices: Sequence[int] | None = None
) -> Callable[[Counts], tuple[Levels, ...]]:
    """Return the map from the rows of these vertices, or of all, to their levels; equal rows are shared."""
    chosen = range(model.n_vertices) if indices is None else indices
    homes = {at: levels(model, i, ()) for at, i in enumerate(chosen) if i in model.home_columns}
    home_hashes = {at: tuple(map(hash, row)) for at, row in homes.items()}

    def read(counts: Counts) -> tuple[Levels, ...]:
        rows, hashes = list(map(_shares, counts)), list(map(_share_hashes, counts))
        for at in homes:
            rows[at], hashes[at] = homes[at], home_hashes[at]
        matrix = _HashedLevels(rows)
        matrix.known_hash = hash(tuple(hashes))  # a number's hash is an int that hashes to itself
        return matrix

    return read


@functools.lru_cache(maxsize=2**14)
def _shares(row: Row) -> Levels:
    total = sum(row)
    return tuple(Fraction(count, total) for count in row)


@functools.lru_cache(maxsize=2**14)
def exact_shares(counts: Row) -> Levels:
    """Return each count's share of their sum, as a user's function gets it."""
    return tuple(exact_number(count, sum(counts)) for count in counts)


@functools.lru_cache(maxsize=2**14)
def _share_hashes(row: Row) -> tuple[int, ...]:
    return tuple(map(hash, _shares(row)))


def summed(counts: Sequence[Any] | np.ndarray, groups: Groups) -> tuple[Any, ...]:
    """Return the sum of each group of columns. A count is an int, or an array with one for each state."""
    sums = [0] * (max(groups) + 1)
    for group, count in zip(groups, counts, strict=True):
        if group >= 0:
            sums[group] = sums[group] + count
    return tuple(sums)


def leads(counts: Sequence[Any] | np.ndarray, column: int, *, first_wins_ties: bool = False) -> Any:
    """Return whether a column's count is the largest, and no other is as large. Counts are as in `summed`."""
    mine, is_largest = counts[column], True
    for other, count in enumerate(counts):
        if other != column:
            is_largest &= mine >= count if first_wins_ties and other > column else mine > count
    return is_largest


def owns(model: Model, index: int, counts: Sequence[Any] | np.ndarray, column: int) -> Any:
    """Return whether a column owns the vertex with these counts, which are as in `summed`.

    Every question of ownership, in a state, in arrays of states or in a result, comes here.
    """
    if index in model.home_columns:
        return model.home_columns[index] == column
    match model.rules.ties:
        case "nobody" | "first":
            is_ahead = leads(counts, column, first_wins_ties=model.rules.ties == "first")
        case unknown:
            assert_never(unknown)
    if "owns" not in model.local_rules.replaced:
        return is_ahead
    others = [count for other, count in enumerate(counts) if other != column]
    is_one = isinstance(counts[column], int)
    rival = max(others, default=0) if is_one else functools.reduce(np.maximum, others, 0 * counts[column])
    mine = counts[column] + (is_ahead & (counts[column] == rival))  # the first of the tied is one ahead
    if is_one:
        return model.local_rules.owns(mine, rival)
    pairs, places = np.unique(mine + 1j * rival, return_inverse=True)
    return np.array([model.local_rules.owns(pair.real, pair.imag) for pair in pairs], bool)[places]


def column_of(model: Model, particle: int) -> int:
    """Return the column of N that holds a particle's counts."""
    return model.columns[model.check_particle(particle)]


def owner(model: Model, counts: Counts, vertex: int) -> int | None:
    """Return the column that owns a vertex: the arg max of eqs. 5 and 6.

    Parameters
    ----------
    model : Model
        Its rule `ties` settles equal counts.
    counts : tuple of tuples of int
        N, as in ``State.counts``.
    vertex : int
        The index of the vertex.

    Returns
    -------
    int or None
        None if nobody owns it. If a variant's `owns` gives it to several, that is a ValueError.
    """
    columns = owners(model, counts, vertex)
    if len(columns) > 1:
        raise InputValueError(
            f"the columns {columns} all own vertex {model.vertices[vertex]!r}; ask State.owns"
        )
    return columns[0] if columns else None


def owners(model: Model, counts: Counts, vertex: int) -> list[int]:
    """Return the columns that own a vertex. Only a variant's `owns` can give several."""
    if not (row := counts[vertex]):
        return [model.home_columns[vertex]]
    candidates = range(len(row)) if "owns" in model.local_rules.replaced else [row.index(max(row))]
    return [column for column in candidates if owns(model, vertex, row, column)]


def counted_index(model: Model, vertex: Hashable) -> int:
    """Return the index of a vertex that has counts."""
    index = model.index(vertex)
    if index in model.home_columns:
        raise InputValueError(
            f"vertex {vertex!r} is labelled, so it has no visit counts; ask for its domination"
        )
    return index


def members(model: Model, column: int) -> list[int]:
    """Return the particles whose counts a column of N holds."""
    return [k for k, own in enumerate(model.columns) if own == column]
