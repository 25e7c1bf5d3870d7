"""What one vertex's counts say: levels (eq. 3), team levels and the predicted class (section II-D).

A `Row` is N_i, one count per column. A labelled vertex has no counts, so its row is empty.
"""

from collections.abc import Hashable
from fractions import Fraction
from typing import assert_never

from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model

Row = tuple[int, ...]
Counts = tuple[Row, ...]
Levels = tuple[Fraction, ...]


def levels(model: Model, index: int, row: Row) -> Levels:
    """Return N̄_i, one level per column (eq. 3)."""
    if index in model.home_columns:
        return tuple(Fraction(column == model.home_columns[index]) for column in range(model.n_columns))
    total = sum(row)
    return tuple(Fraction(count, total) for count in row)


def level_matrix(model: Model, counts: tuple[Row, ...]) -> tuple[Levels, ...]:
    """Return N̄, V × columns."""
    return tuple(levels(model, index, row) for index, row in enumerate(counts))


def team_levels(model: Model, index: int, row: Row) -> Levels:
    """Return one level per class: the sum over its columns."""
    sums = [Fraction(0)] * len(model.classes)
    for team, level in zip(model.column_teams, levels(model, index, row), strict=True):
        sums[team] += level
    return tuple(sums)


def prediction(model: Model, index: int, row: Row) -> Hashable | None:
    """Return the class with the strictly highest team level, or None for undecided."""
    sums = team_levels(model, index, row)
    highest = max(sums)
    return model.classes[sums.index(highest)] if sums.count(highest) == 1 else None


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
        None if nobody owns it.
    """
    row = counts[vertex]
    if not row:
        return model.home_columns[vertex]
    largest = max(row)
    match model.rules.ties:
        case "nobody":
            return row.index(largest) if row.count(largest) == 1 else None
        case "first":
            return row.index(largest)
        case unknown:
            assert_never(unknown)


def reached(row: Row) -> bool:
    """Return whether the vertex is labelled, or some particle started or arrived there."""
    return not row or max(row) > 1


def counted_index(model: Model, vertex: Hashable) -> int:
    """Return the index of a vertex that has counts."""
    index = model.index(vertex)
    if index in model.home_columns:
        raise InputValueError(
            f"vertex {vertex!r} is labelled, so it has no visit counts; ask for its domination"
        )
    return index
