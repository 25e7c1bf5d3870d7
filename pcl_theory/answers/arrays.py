"""Many states at once, as NumPy arrays that are unpacked only when they are read."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import assert_never

import numpy as np

from pcl_theory.answers import readout
from pcl_theory.answers.readout import Counts, Truth
from pcl_theory.problem.model import Model

NOBODY = -1


class StateArrays(ABC):
    """Many states, with the questions of a `State`. Each answer is an array with a row for each state.

    ``result.law(function, vectorized=True)`` calls `function` with these. Levels, energies and accuracies
    are floats here, each the nearest to the exact value.

    Examples
    --------
    >>> from pcl_theory import solve
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> solve(model, 2).law(lambda states: states.position(0) == 0, vectorized=True).prob(True)
    Fraction(4, 5)
    """

    model: Model

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    def counts(self) -> np.ndarray:
        """N, states × V × columns. A labelled vertex's row holds its levels, 1 and 0."""
        return np.stack([self._row(index) for index in range(self.model.n_vertices)], axis=1)

    @property
    def levels(self) -> np.ndarray:
        """N̄, states × V × columns (eq. 3)."""
        counts = self.counts
        return counts / counts.sum(axis=2, keepdims=True)

    @property
    def sites(self) -> np.ndarray:
        """The positions p, states × K, as indices into ``model.vertices``."""
        return np.column_stack([self._site(k) for k in range(self.model.n_particles)])

    @property
    def energies(self) -> np.ndarray:
        """E, states × K."""
        return np.column_stack([self.energy(k) for k in range(self.model.n_particles)])

    @property
    def exhausted(self) -> np.ndarray:
        """S, states × K."""
        return np.column_stack([self._exhausted(k) for k in range(self.model.n_particles)])

    def visits(self, vertex: Hashable, particle: int = 0) -> np.ndarray:
        """Return a particle's count on an unlabelled vertex, the initial 1 included.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        ndarray of int
            N_i^k in each state.
        """
        return self._row(readout.counted_index(self.model, vertex))[
            :, readout.column_of(self.model, particle)
        ]

    def domination(self, vertex: Hashable, particle: int = 0) -> np.ndarray:
        """Return the share of the visits to a vertex that a particle has made (eq. 3).

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        ndarray of float
            N̄_i^k in each state.
        """
        row = self._row(self.model.index(vertex))
        return row[:, readout.column_of(self.model, particle)] / row.sum(axis=1)

    def team_domination(self, vertex: Hashable, label: Hashable) -> np.ndarray:
        """Return the share of the visits to a vertex that a class has made (section II-D).

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        label : hashable
            The class.

        Returns
        -------
        ndarray of float
            The class's level in each state.
        """
        sums = team_sums(self, self.model.index(vertex))
        return sums[:, self.model.team(label)] / sums.sum(axis=1)

    def prediction(self, vertex: Hashable) -> np.ndarray:
        """Return the class with the strictly highest level on a vertex.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.

        Returns
        -------
        ndarray of objects
            The class in each state, or None for undecided.
        """
        winners = strict_leaders(team_sums(self, self.model.index(vertex)))
        return object_array([*self.model.classes, None])[winners]

    def reached(self, vertex: Hashable) -> np.ndarray:
        """Return whether a vertex is labelled, or some particle has been there.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.

        Returns
        -------
        ndarray of bool
            The answer in each state.
        """
        index = self.model.index(vertex)
        return (self._row(index).max(axis=1) > 1) | (index in self.model.home_columns)

    def position(self, particle: int) -> np.ndarray:
        """Return the vertex that a particle is on.

        Parameters
        ----------
        particle : int
            The particle's number.

        Returns
        -------
        ndarray of objects
            The vertex's name in each state.
        """
        return object_array(self.model.vertices)[self._site(self.model.check_particle(particle))]

    def energy(self, particle: int) -> np.ndarray:
        """Return a particle's energy.

        Parameters
        ----------
        particle : int
            The particle's number.

        Returns
        -------
        ndarray of float
            E^k in each state.
        """
        codes, energies = self._energy(self.model.check_particle(particle))
        return np.array(energies, float)[codes]

    def accuracy(self, truth: Truth) -> np.ndarray:
        """Return the share of the unlabelled vertices in `truth` that are predicted rightly.

        Parameters
        ----------
        truth : mapping from vertex to class, or a class for each vertex in the graph's order
            The right classes. An undecided vertex counts as wrong.

        Returns
        -------
        ndarray of float
            The accuracy in each state.
        """
        expected = readout.expected_teams(self.model, truth)
        return count_right(self, expected) / len(expected)

    def territory(self, particle: int = 0) -> np.ndarray:
        """Return how many vertices a particle owns, labelled ones included.

        Parameters
        ----------
        particle : int, default 0
            The particle's number.

        Returns
        -------
        ndarray of int
            The number in each state.
        """
        return count_owned(self, readout.column_of(self.model, particle))

    @property
    @abstractmethod
    def _usual_counts(self) -> Counts:
        """A count matrix that every state has, except on the `_varying` vertices."""

    @property
    @abstractmethod
    def _varying(self) -> Mapping[int, object]:
        """Its keys are the vertices whose counts may differ from `_usual_counts`."""

    @abstractmethod
    def _varying_row(self, index: int) -> np.ndarray:
        """The counts of one of the `_varying` vertices, states × columns."""

    @abstractmethod
    def _site(self, particle: int) -> np.ndarray:
        """The index of a particle's vertex."""

    @abstractmethod
    def _energy(self, particle: int) -> tuple[np.ndarray, Sequence[Fraction]]:
        """A particle's energies, as indices into a list of exact ones."""

    def _exhausted(self, particle: int) -> np.ndarray:
        codes, energies = self._energy(particle)
        return np.array([energy == self.model.energy_range[0] for energy in energies])[codes]

    def _row(self, index: int) -> np.ndarray:
        if index in self._varying:
            return self._varying_row(index)
        row = self._usual_counts[index] or readout.levels(self.model, index, ())
        return np.broadcast_to(np.array(row, np.int64), (len(self), len(row)))


def team_sums(states: StateArrays, index: int) -> np.ndarray:
    """Return a vertex's counts by class, states × classes."""
    row, model = states._row(index), states.model
    if model.n_columns == len(model.classes):
        return row
    sums = np.zeros((len(model.classes), len(row)), np.int64)
    for column, team in enumerate(model.column_teams):
        sums[team] += row[:, column]
    return sums.T


def strict_leaders(counts: np.ndarray) -> np.ndarray:
    """Return the column with the strictly largest count in each row, or `NOBODY`."""
    leading = counts == counts.max(axis=1, keepdims=True)
    return np.where(leading.sum(axis=1) == 1, leading.argmax(axis=1), NOBODY)


def owns(states: StateArrays, index: int, column: int) -> np.ndarray:
    """Return whether a column owns a vertex."""
    match states.model.rules.ties:
        case "nobody":
            return _leads(states._row(index), column, first_wins_ties=False)
        case "first":
            return _leads(states._row(index), column, first_wins_ties=True)
        case unknown:
            assert_never(unknown)


def count_right(states: StateArrays, expected: Iterable[tuple[int, int]]) -> np.ndarray:
    """Return how many of the (vertex, team) pairs are predicted."""
    total, usual = np.zeros(len(states), np.int64), 0
    for index, team in expected:
        if index not in states._varying:
            usual += readout.leading_team(states.model, index, states._usual_counts[index]) == team
        elif team != readout.NO_TEAM:
            total += _leads(team_sums(states, index), team, first_wins_ties=False)
    return total + usual


def count_owned(states: StateArrays, column: int) -> np.ndarray:
    """Return how many vertices a column owns."""
    model, varying = states.model, states._varying
    fixed = (index for index in range(model.n_vertices) if index not in varying)
    total = np.full(len(states), sum(readout.owner(model, states._usual_counts, i) == column for i in fixed))
    for index in varying:
        total += owns(states, index, column)
    return total


def _leads(counts: np.ndarray, column: int, first_wins_ties: bool) -> np.ndarray:
    leads = np.ones(len(counts), bool)
    for other in range(counts.shape[1]):
        if other > column and first_wins_ties:
            leads &= counts[:, column] >= counts[:, other]
        elif other != column:
            leads &= counts[:, column] > counts[:, other]
    return leads


def object_array(values: Sequence[object]) -> np.ndarray:
    """Return an array of the values as they are; `np.array` would take tuples apart."""
    return np.fromiter(values, object, len(values))
