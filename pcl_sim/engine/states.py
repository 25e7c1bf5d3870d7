"""The records of runs as arrays of states, which is how questions read them."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from pcl_sim.engine.records import Records
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.questions import Reads
from pcl_theory.answers.readout import Counts
from pcl_theory.answers.unpacking import group_rows
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.model import Model

_CELLS_AT_ONCE = 2**22


class RecordedStates(StateArrays):
    """The final states of some runs; `energy_of` gives the energy that a code in the records stands for."""

    def __init__(self, model: Model, records: Records, energy_of: Callable[[int], Fraction]) -> None:
        self.model, self._records, self._energy_of = model, records, energy_of

    def __len__(self) -> int:
        return len(self._records.steps)

    def take(self, runs: np.ndarray) -> "RecordedStates":
        """Return the states of these runs."""
        return RecordedStates(self.model, self._records.take(runs), self._energy_of)

    def distinct(self, reads: Reads) -> tuple[np.ndarray, np.ndarray]:
        """Return one run for each group of runs that agree in these parts, and the size of each group."""
        vertices = (
            self._varying if reads.vertices is None else [i for i in reads.vertices if i in self._varying]
        )
        particles = reads.particles(self.model)
        parts = [self._site(k) for k in particles if reads.sites]
        parts += [self._energy(k)[0] for k in particles if reads.energies]
        examples, groups = group_rows(np.column_stack([np.zeros(len(self), np.int64), *parts]))
        pending: list[np.ndarray] = []
        for done, index in enumerate(vertices, 1):
            pending.append(self._varying_row(index))
            if done == len(vertices) or len(pending) * pending[0].size > _CELLS_AT_ONCE:
                (examples, groups), pending = group_rows(np.column_stack([groups, *pending])), []
            if len(examples) == len(self):
                break
        return examples, np.bincount(groups)

    def entries(self, index: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the run, the column and the visits (without the initial 1) of a vertex's entries."""
        firsts, runs, columns, counts = self._by_vertex
        part = slice(firsts[index], firsts[index + 1])
        return runs[part], columns[part], counts[part].astype(np.int64) - 1

    def require_particles(self) -> None:
        """Refuse records that have only counts."""
        if not self._records.sites.shape[1]:
            raise InputTypeError("this sample was made from counts alone, so it has no positions or energies")

    @cached_property
    def _by_vertex(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The entries sorted by vertex, then run: each vertex's first one; their runs, columns, counts."""
        records, size = self._records, self.model.n_vertices
        order = np.argsort(records.vertices.astype(np.min_scalar_type(size)), kind="stable")
        firsts = np.concatenate([[0], np.cumsum(np.bincount(records.vertices, minlength=size))])
        return firsts, records.entry_runs()[order], records.columns[order], records.counts[order]

    @cached_property
    def _usual_counts(self) -> Counts:
        unvisited, homes = (1,) * self.model.n_columns, self.model.home_columns
        return tuple(() if index in homes else unvisited for index in range(self.model.n_vertices))

    @cached_property
    def _varying(self) -> Mapping[int, object]:
        return dict.fromkeys(np.flatnonzero(np.diff(self._by_vertex[0])).tolist())

    def _varying_row(self, index: int) -> np.ndarray:
        runs, columns, visits = self.entries(index)
        counts = np.ones((self.model.n_columns, len(self)), np.int64)
        counts[columns, runs] += visits
        return counts.T

    def _site(self, particle: int) -> np.ndarray:
        self.require_particles()
        return self._records.sites[:, particle].astype(np.int64)

    def _energy(self, particle: int) -> tuple[np.ndarray, Sequence[Fraction]]:
        self.require_particles()
        codes, places = np.unique(self._records.energies[:, particle], return_inverse=True)
        return places, list(map(self._energy_of, codes.tolist()))
