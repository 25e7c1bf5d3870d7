"""From arrays of states to the tuples and `State`s that are the values of a law."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pcl_theory.answers.readout import Counts, Row

if TYPE_CHECKING:
    from pcl_theory.answers.arrays import StateArrays


def group_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return one index for each distinct row of whole numbers, in their order, and each row's group.

    Rows are packed into single integers, which sort many times faster than ``np.unique(axis=0)`` does.

    >>> [part.tolist() for part in group_rows(np.array([[2, 1], [1, 5], [2, 1]]))]
    [[1, 2], [1, 0, 1]]
    """
    keys, size = np.zeros(len(rows), np.int64), 1
    if not len(rows):
        return keys, keys
    for column in rows.T:
        least = int(column.min())
        base = int(column.max()) - least + 1
        if size * base >= 2**63:
            keys, column = (np.unique(part, return_inverse=True)[1] for part in (keys, column))
            size, base, least = int(keys.max()) + 1, int(column.max()) + 1, 0
        keys, size = keys * base + (column - least).astype(np.int64, copy=False), size * base
    if size > 4 * len(rows):
        found, groups = np.unique(keys, return_inverse=True)
        size = len(found)
    else:  # counting is faster than sorting
        ranks = np.cumsum(np.bincount(keys, minlength=size) > 0)
        groups, size = ranks[keys] - 1, int(ranks[-1])
    examples = np.empty(size, np.int64)
    examples[groups] = np.arange(len(rows))
    return examples, groups


def distinct(numbers: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Return the distinct ones of some whole numbers, and the place of each among them."""
    examples, groups = group_rows(numbers[:, None])
    return numbers[examples].tolist(), groups


def row_tuples(states: "StateArrays", index: int) -> list[Row]:
    """Return a vertex's `Row` in each state; equal rows are one object."""
    if index not in states.varying:
        return [states.usual_counts[index]] * len(states)
    rows = states.varying_row(index)
    examples, groups = group_rows(rows)
    return object_array(tuples(rows[examples]))[groups].tolist()


def count_tuples(states: "StateArrays", indices: Sequence[int] | None = None) -> list[Counts]:
    """Return the rows of some vertices, or of all, in each state."""
    usual = list(states.usual_counts if indices is None else map(states.usual_counts.__getitem__, indices))
    chosen = states.varying if indices is None else indices
    places = {i if indices is None else at: i for at, i in enumerate(chosen) if i in states.varying}
    if not places:
        return [tuple(usual)] * len(states)
    matrices = []
    for rows in zip(*(row_tuples(states, index) for index in places.values()), strict=True):
        for place, row in zip(places, rows, strict=True):
            usual[place] = row
        matrices.append(tuple(usual))
    return matrices


def tuples(rows: np.ndarray) -> list[tuple[Any, ...]]:
    """Return the rows of an array as tuples of Python's objects."""
    return list(map(tuple, rows.tolist()))


def object_array(values: Sequence[object] | np.ndarray) -> np.ndarray:
    """Return an array of the values as they are; `np.array` would take tuples apart."""
    return np.fromiter(values, object, len(values))
