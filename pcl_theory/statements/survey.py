"""What occurs at each step of an enumeration: the count matrices, their rows, the levels and the energies."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from pcl_theory.answers import readout, unpacking
from pcl_theory.answers.readout import Counts, Row
from pcl_theory.answers.state import State
from pcl_theory.engines.choice import engine_for
from pcl_theory.engines.hash_table import distinct_rows
from pcl_theory.runtime.job import Job
from pcl_theory.statements import bounds
from pcl_theory.statements.enumeration import Enumeration, Trajectory
from pcl_theory.statements.forms import without_variant
from pcl_theory.statements.transitions import trajectory_probability
from pcl_theory.statements.verdicts import Verdict, Witness

_BYTES_PER_MATRIX = 1500  # in the laws that are held at one time
_BYTES_PER_COUNT = 48  # in the arrays that are made of one step's matrices
_BYTES_PER_ROW = 400


class Survey(Enumeration):
    """An enumeration with what occurs at each of its `steps`, for the verdicts.

    A count matrix has rows only for `vertices`. They are the unlabelled vertices that a particle can be on,
    and one of each kind of the others, which no statement tells apart.
    """

    def __init__(self, start: State, t: int, jobs: Iterator[Job]) -> None:
        super().__init__(engine_for(start.model), start, t, jobs)
        self.paper = without_variant(self.model)
        self.vertices, self.steps, job = self._telling_vertices(), list[Occurrences](), next(jobs)
        for step in reversed(range(t + 1)):  # the last is the widest, so if anything is refused, that is
            self.steps.insert(0, Occurrences(self, self.vertices, step))
            job.report(len(self.steps) / (t + 1))
        self._witnesses: dict[Trajectory, Witness] = {}

    def refuted(self, verdict: Verdict, detail: str, trajectory: Trajectory) -> Verdict:
        """Return a verdict as a failure, with this trajectory as its witness."""
        if trajectory not in self._witnesses:
            self._witnesses[trajectory] = Witness(trajectory, trajectory_probability(trajectory))
        return replace(verdict, holds=False, detail=detail, witness=self._witnesses[trajectory])

    def _telling_vertices(self) -> list[int]:
        model = self.model
        visited, unlabelled = np.zeros(model.n_vertices, bool), np.ones(model.n_vertices, bool)
        for states, particle in itertools.product(self.layers, range(model.n_particles)):
            visited[states.site(particle)] = True
        unlabelled[list(model.homes)] = False
        others = np.flatnonzero(unlabelled & ~visited)
        # All that a bound reads of a vertex: its loop, and when each particle can first be there.
        arrivals = np.minimum(bounds.earliest_arrivals(model)[:, others], self.t + 1)
        kinds = np.column_stack([bounds.loops(model)[others], *arrivals])
        visited[others[np.unique(kinds, axis=0, return_index=True)[1]]] = True
        return np.flatnonzero(unlabelled & visited).tolist()


class Occurrences:
    """What occurs at step `t`. Each value of `rows`, `levels` and `energies` is a state that has the key."""

    def __init__(self, chain: Enumeration, vertices: list[int], t: int) -> None:
        self.t, self.states, self._vertices, model = t, chain.layers[t], vertices, chain.model
        self.matrix_numbers = chain.matrix_numbers(t)
        """The number of each state's count matrix."""
        self.examples = _last_of_each(self.matrix_numbers)
        """A state that has each count matrix."""
        shape = len(self.examples), len(vertices), model.n_columns
        chain.allow(len(self.examples) * _BYTES_PER_MATRIX + math.prod(shape) * _BYTES_PER_COUNT)
        self.matrix_states, counts = self.states.take(self.examples), np.empty(shape, np.int64)
        for place, index in enumerate(vertices):
            counts[:, place] = self.matrix_states.row(index)
        self.rows = self._rows(counts)
        chain.held += _BYTES_PER_ROW * len(self.rows) + 4 * self.examples.nbytes
        self.level_numbers = _numbered(counts // np.gcd.reduce(counts, axis=2, keepdims=True))
        """The number of each count matrix's levels."""
        self.multiple_numbers = _numbered(counts // np.gcd.reduce(counts, axis=(1, 2), keepdims=True))
        """For each count matrix, a number that only its multiples share."""

    @cached_property
    def levels(self) -> dict[Fraction, int]:
        """The levels, those of labelled vertices included."""
        model = self.states.model
        rows = [*self.rows.items(), *(((home, ()), 0) for home in model.homes[:1])]
        return {level: state for (index, row), state in rows for level in readout.levels(model, index, row)}

    @cached_property
    def energies(self) -> dict[Fraction, int]:
        """The energies, in the order in which they occur."""
        cases = []
        for particle in range(self.states.model.n_particles):
            codes, energies = self.states.energy_codes(particle)
            lasts, firsts = _last_of_each(codes), len(codes) - 1 - _last_of_each(codes[::-1])
            cases += [
                (firsts[c], particle, energies[c], at) for c, at in enumerate(lasts.tolist()) if at >= 0
            ]
        found: dict[Fraction, int] = {}
        for _, _, energy, state in sorted(cases):
            found[energy] = max(found.get(energy, 0), state)
        return found

    def matrices(self, numbers: np.ndarray | None = None) -> Iterator[Counts]:
        """Yield some count matrices, or all; a list of them would keep the garbage collector busy."""
        states = self.matrix_states if numbers is None else self.matrix_states.take(numbers)
        rows = [unpacking.row_tuples(states, index) for index in self._vertices]
        return zip(*rows, strict=True) if rows else iter([()])

    def _rows(self, counts: np.ndarray) -> dict[tuple[int, Row], int]:
        if not self._vertices:
            return {}
        indices = np.tile(self._vertices, len(counts))
        rows, numbers = distinct_rows(np.column_stack([indices, counts.reshape(len(indices), -1)]))
        states = self.examples[_last_of_each(numbers) // len(self._vertices)]
        return {
            (index, tuple(row)): state
            for (index, *row), state in zip(rows.tolist(), states.tolist(), strict=True)
        }


def _last_of_each(numbers: np.ndarray) -> np.ndarray:
    """Where each number last stands, or -1."""
    places = np.full(int(numbers.max()) + 1, -1)
    places[numbers] = np.arange(len(numbers))
    return places


def _numbered(matrices: np.ndarray) -> np.ndarray:
    """Number the matrices as they first appear, and return each one's."""
    return distinct_rows(matrices.reshape(len(matrices), -1))[1] if matrices.size else np.zeros(1, np.uint32)
