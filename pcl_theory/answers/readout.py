"""What one vertex's counts say: levels (eq. 3), its owner, and the predicted class (section II-D).

A `Row` is N_i, one count per column. A labelled vertex has no counts, so its row is empty.
"""

import functools
import reprlib
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from fractions import Fraction
from typing import Any, assert_never

import numpy as np

from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model

Row = tuple[int, ...]
Counts = tuple[Row, ...]
Levels = tuple[Fraction, ...]

Truth = Mapping[Any, Hashable] | Iterable[Hashable]
"""The right class of some vertices, or of each in the graph's order. None or NaN is unknown."""

NO_TEAM = -1
"""Stands for a class that no particle has."""


def levels(model: Model, index: int, row: Row) -> Levels:
    """Return N̄_i, one level per column (eq. 3)."""
    if index in model.home_columns:
        return tuple(Fraction(column == model.home_columns[index]) for column in range(model.n_columns))
    return _shares(row)


class LevelMatrix(tuple[Levels, ...]):
    """A tuple of rows of levels that knows its hash: hashing a `Fraction` takes a microsecond."""

    known_hash: int

    def __hash__(self) -> int:
        return self.known_hash


def level_matrix(model: Model, counts: Counts) -> tuple[Levels, ...]:
    """Return N̄, V × columns."""
    return level_reader(model)(counts)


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
        matrix = LevelMatrix(rows)
        matrix.known_hash = hash(tuple(hashes))  # a number's hash is an int that hashes to itself
        return matrix

    return read


@functools.lru_cache(maxsize=2**14)
def _shares(row: Row) -> Levels:
    total = sum(row)
    return tuple(Fraction(count, total) for count in row)


@functools.lru_cache(maxsize=2**14)
def _share_hashes(row: Row) -> tuple[int, ...]:
    return tuple(map(hash, _shares(row)))


def team_levels(model: Model, index: int, row: Row) -> Levels:
    """Return one level per class: the sum over its columns."""
    return _shares(_team_counts(model, index, row))


def leading_team(model: Model, index: int, row: Row) -> int | None:
    """Return the index of the class with the strictly highest team level, or None for undecided."""
    sums = _team_counts(model, index, row)
    highest = max(sums)
    return sums.index(highest) if sums.count(highest) == 1 else None


def prediction(model: Model, index: int, row: Row) -> Hashable | None:
    """Return the class with the strictly highest team level, or None for undecided."""
    team = leading_team(model, index, row)
    return None if team is None else model.classes[team]


def _team_counts(model: Model, index: int, row: Row) -> Row:
    sums = [0] * len(model.classes)
    if not row:
        sums[model.column_teams[model.home_columns[index]]] = 1
    for team, count in zip(model.column_teams, row, strict=False):
        sums[team] += count
    return tuple(sums)


def known_classes(model: Model, truth: Truth) -> dict[int, Hashable]:
    """Return the class of each vertex, by its index, that has one in `truth`."""
    if hasattr(truth, "items"):  # a pandas Series too
        given = {model.index(vertex): label for vertex, label in truth.items()}
    elif isinstance(truth, Iterable) and not isinstance(truth, str | Set):
        given = dict(enumerate(truth))
        if len(given) != model.n_vertices:
            raise InputValueError(
                f"truth needs a class for each of {model.n_vertices} vertices, not {len(given)}; for some of "
                "them give a mapping, such as {1: 'red'}"
            )
    else:
        raise InputTypeError(
            f"truth must map vertices to classes, or list a class for each, not {reprlib.repr(truth)}"
        )
    for index, label in given.items():
        if not isinstance(label, Hashable):
            raise InputTypeError(
                f"the class of vertex {model.vertices[index]!r} must be hashable, not {reprlib.repr(label)}"
            )
    return {index: label for index, label in given.items() if not _is_missing(label)}


def _is_missing(label: Hashable) -> bool:
    equals_itself = label == label  # false for NaN, and no truth value for pandas's NA
    return label is None or not (equals_itself is True or equals_itself is np.True_)


def expected_teams(model: Model, truth: Truth) -> tuple[tuple[int, int], ...]:
    """Return (index, right team) for each unlabelled vertex that has a class in `truth`."""
    teams = {label: team for team, label in enumerate(model.classes)}
    known = known_classes(model, truth)
    scored = [index for index in sorted(known) if index not in model.home_columns]
    if not scored:
        raise InputValueError("truth has no class for any unlabelled vertex, so there is nothing to score")
    if teams.keys().isdisjoint(known.values()):
        warnings.warn(
            f"truth has classes such as {known[scored[0]]!r} and the model such as {model.classes[0]!r}, "
            "with none in common, so the accuracy is 0; name the classes alike in both",
            stacklevel=3,
        )
    return tuple((index, teams.get(known[index], NO_TEAM)) for index in scored)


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
