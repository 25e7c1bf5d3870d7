"""From arrays of states to the tuples and `State`s that are the values of a law."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from pcl_theory.answers.arrays import StateArrays, object_array
from pcl_theory.answers.readout import Counts, Row
from pcl_theory.answers.state import State


class ListedStates(StateArrays):
    """States that are Python objects already."""

    def __init__(self, states: Sequence[State]) -> None:
        self.model, self.states = states[0].model, states

    def __len__(self) -> int:
        return len(self.states)

    @property
    def _usual_counts(self) -> Counts:
        return self.states[0].counts

    @cached_property
    def _varying(self) -> Mapping[int, object]:
        rows = zip(*dict.fromkeys(state.counts for state in self.states), strict=True)
        return dict.fromkeys(index for index, row in enumerate(rows) if row.count(row[0]) < len(row))

    def _varying_row(self, index: int) -> np.ndarray:
        return np.array([state.counts[index] for state in self.states])

    def _site(self, particle: int) -> np.ndarray:
        return np.array([state.sites[particle] for state in self.states])

    def _energy(self, particle: int) -> tuple[np.ndarray, Sequence[Fraction]]:
        return np.arange(len(self)), [state.energies[particle] for state in self.states]


def group_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return one index for each distinct row of whole numbers, in their order, and each row's group.

    Rows are packed into single integers, which sort many times faster than ``np.unique(axis=0)`` does.

    >>> [part.tolist() for part in group_rows(np.array([[2, 1], [1, 5], [2, 1]]))]
    [[1, 2], [1, 0, 1]]
    """
    keys, size = np.zeros(len(rows), np.int64), 1
    for column in rows.T:
        least = int(column.min())
        base = int(column.max()) - least + 1
        if size * base >= 2**63:
            keys, column = (np.unique(part, return_inverse=True)[1] for part in (keys, column))
            size, base, least = int(keys.max()) + 1, int(column.max()) + 1, 0
        keys, size = keys * base + (column - least).astype(np.int64, copy=False), size * base
    if size > 4 * len(rows):
        distinct, groups = np.unique(keys, return_inverse=True)
        size = len(distinct)
    else:  # counting is faster than sorting
        ranks = np.cumsum(np.bincount(keys, minlength=size) > 0)
        groups, size = ranks[keys] - 1, int(ranks[-1])
    examples = np.empty(size, np.int64)
    examples[groups] = np.arange(len(rows))
    return examples, groups


def row_tuples(states: StateArrays, index: int) -> list[Row]:
    """Return a vertex's `Row` in each state; equal rows are one object."""
    if index not in states._varying:
        return [states._usual_counts[index]] * len(states)
    rows = states._varying_row(index)
    examples, groups = group_rows(rows)
    return object_array(list(map(tuple, rows[examples].tolist())))[groups].tolist()


def count_tuples(states: StateArrays, indices: Sequence[int] | None = None) -> list[Counts]:
    """Return the rows of some vertices, or of all, in each state."""
    usual = list(states._usual_counts if indices is None else map(states._usual_counts.__getitem__, indices))
    chosen = states._varying if indices is None else indices
    places = {i if indices is None else at: i for at, i in enumerate(chosen) if i in states._varying}
    if not places:
        return [tuple(usual)] * len(states)
    matrices = []
    for rows in zip(*(row_tuples(states, index) for index in places.values()), strict=True):
        for place, row in zip(places, rows, strict=True):
            usual[place] = row
        matrices.append(tuple(usual))
    return matrices


def site_tuples(states: StateArrays) -> list[tuple[int, ...]]:
    """Return `State.sites` of each state."""
    return list(map(tuple, states.sites.tolist()))


def exact_energies(states: StateArrays, particle: int) -> list[Fraction]:
    """Return a particle's energy in each state."""
    codes, energies = states._energy(particle)
    return object_array(energies)[codes].tolist()


def energy_tuples(states: StateArrays) -> tuple[list[tuple[Fraction, ...]], list[tuple[bool, ...]]]:
    """Return `State.energies` and `State.exhausted` of each state."""
    energies = zip(*(exact_energies(states, k) for k in range(states.model.n_particles)), strict=True)
    return list(energies), list(map(tuple, states.exhausted.tolist()))


def whole_states(states: StateArrays) -> list[State]:
    """Return each state as a `State`."""
    if isinstance(states, ListedStates):
        return list(states.states)
    parts = zip(count_tuples(states), site_tuples(states), *energy_tuples(states), strict=True)
    return [State(states.model, *part) for part in parts]
