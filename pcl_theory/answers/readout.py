"""What one vertex's counts say: levels (eq. 3), team levels and the predicted class (section II-D).

A `Row` is N_i, one count per column. A labelled vertex has no counts, so its row is empty.
"""

from collections.abc import Hashable
from fractions import Fraction

from pcl_theory.problem.model import Model

Row = tuple[int, ...]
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


def reached(row: Row) -> bool:
    """Return whether the vertex is labelled, or some particle started or arrived there."""
    return not row or max(row) > 1


def counted_index(model: Model, vertex: Hashable) -> int:
    """Return the index of a vertex that has counts."""
    index = model.index(vertex)
    if index in model.home_columns:
        raise ValueError(f"vertex {vertex!r} is labelled, so it has no visit counts; ask for its domination")
    return index
