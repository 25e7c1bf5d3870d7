"""What occurs at each step of an enumeration: the count matrices, their rows, the levels and the energies."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from pcl_theory.answers import readout, unpacking
from pcl_theory.answers.readout import Counts, Row
from pcl_theory.solver.job import Job
from pcl_theory.solver.table import distinct_rows
from pcl_theory.statements import bounds
from pcl_theory.statements.enumeration import Enumeration, Trajectory, without_variant
from pcl_theory.statements.transitions import trajectory_probability
from pcl_theory.statements.verdicts import Witness

_BYTES_PER_MATRIX = 1500  # in the laws that are held at one time
_BYTES_PER_COUNT = 48  # in the arrays that are made of one step's matrices
_BYTES_PER_ROW = 400


class Survey:
    """The steps of an enumeration, for the verdicts.

    A count matrix has rows only for `vertices`. They are the unlabelled vertices that a particle can be on,
    and one of each kind of the others, which no statement tells apart.
    """

    def __init__(self, chain: Enumeration, job: Job) -> None:
        self.chain, self.model, self.t = chain, chain.model, chain.t
        self.paper = without_variant(chain.model)
        self.vertices = self._telling_vertices()
        # The last step is the widest, so if anything is refused, that is.
        self.steps = [Occurrences(self, self.t)]
        for step in reversed(range(self.t)):
            job.report(1 - step / self.t)
            self.steps.append(Occurrences(self, step))
        self.steps.reverse()
        self._witnesses: dict[tuple[int, int], Witness] = {}

    def witness(self, step: int, state: int) -> Witness:
        """Return a trajectory to a state of a step, with its probability."""
        if (step, state) not in self._witnesses:
            self._witnesses[step, state] = as_witness(self.chain.trajectory(step, state))
        return self._witnesses[step, state]

    def _telling_vertices(self) -> list[int]:
        model = self.model
        visited = np.zeros(model.n_vertices, bool)
        for step in range(self.t + 1):
            states = self.chain.states(step)
            for particle in range(model.n_particles):
                visited[states._site(particle)] = True
        unlabelled = np.ones(model.n_vertices, bool)
        unlabelled[list(model.homes)] = False
        others = np.flatnonzero(unlabelled & ~visited)
        # All that a bound reads of a vertex: its loop, and when each particle can first be there.
        arrivals = np.minimum(bounds.earliest_arrivals(self.paper)[:, others], self.t + 1)
        kinds = np.column_stack([bounds.loops(model)[others], *arrivals])
        visited[others[np.unique(kinds, axis=0, return_index=True)[1]]] = True
        return np.flatnonzero(unlabelled & visited).tolist()


class Occurrences:
    """What occurs at step `t`. Each value of `rows`, `levels` and `energies` is a state that has the key."""

    def __init__(self, survey: Survey, t: int) -> None:
        self.t, self._chain, self._vertices = t, survey.chain, survey.vertices
        self.matrix_numbers = self._chain.matrix_numbers(t)
        """The number of each state's count matrix."""
        self.examples = _last_of_each(self.matrix_numbers)
        """A state that has each count matrix."""
        entries = len(self._vertices) * survey.model.n_columns
        self._chain.allow(len(self.examples) * (_BYTES_PER_MATRIX + _BYTES_PER_COUNT * entries))
        counts = self._counts()
        self.rows = self._rows(counts)
        self._chain.held += _BYTES_PER_ROW * len(self.rows) + self.examples.nbytes
        self.n_level_matrices = _n_distinct(counts // np.gcd.reduce(counts, axis=2, keepdims=True))
        self.n_multiples = _n_distinct(counts // np.gcd.reduce(counts, axis=(1, 2), keepdims=True))
        """How many count matrices there are, if the multiples of one are taken as one."""
        self.energies = self._energies()

    @cached_property
    def levels(self) -> dict[Fraction, int]:
        """The levels, those of labelled vertices included."""
        model = self._chain.model
        rows = [*self.rows.items(), *(((home, ()), 0) for home in model.homes[:1])]
        return {level: state for (index, row), state in rows for level in readout.levels(model, index, row)}

    def matrices(self) -> list[Counts]:
        """Return the count matrices, by their numbers."""
        return unpacking.count_tuples(self._chain.states(self.t, self.examples), self._vertices)

    def _counts(self) -> np.ndarray:
        """The count matrices, as matrices × vertices × columns."""
        states = self._chain.states(self.t, self.examples)
        counts = np.empty((len(states), len(self._vertices), states.model.n_columns), np.int64)
        for place, index in enumerate(self._vertices):
            counts[:, place] = states._row(index)
        return counts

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

    def _energies(self) -> dict[Fraction, int]:
        states, cases = self._chain.states(self.t), []
        for particle in range(states.model.n_particles):
            codes, energies = states._energy(particle)
            lasts, firsts = _last_of_each(codes), len(codes) - 1 - _last_of_each(codes[::-1])
            for code in np.flatnonzero(lasts >= 0).tolist():
                cases.append((firsts[code], particle, energies[code], int(lasts[code])))
        found: dict[Fraction, int] = {}
        for _, _, energy, state in sorted(cases):  # in the order in which they occur
            found[energy] = max(found.get(energy, 0), state)
        return found


def as_witness(trajectory: Trajectory) -> Witness:
    """Return a trajectory with its probability."""
    return Witness(trajectory, trajectory_probability(trajectory))


def _last_of_each(numbers: np.ndarray) -> np.ndarray:
    """Where each number last stands, or -1."""
    places = np.full(int(numbers.max()) + 1, -1)
    places[numbers] = np.arange(len(numbers))
    return places


def _n_distinct(matrices: np.ndarray) -> int:
    return len(distinct_rows(matrices.reshape(len(matrices), -1))[0]) if matrices.size else 1
