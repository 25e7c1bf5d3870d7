"""The records of runs as arrays of states, which is how questions read them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from pcl_sim.engine.energy import EnergyScale, tabulated
from pcl_sim.engine.records import Records
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.readout import Counts
from pcl_theory.answers.unpacking import distinct
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.model import Model


class RecordedStates(StateArrays):
    """The states in some records."""

    def __init__(self, model: Model, records: Records) -> None:
        self.model, self._records = model, records

    def __len__(self) -> int:
        return len(self._records.steps)

    def take(self, runs: np.ndarray) -> "RecordedStates":
        """Return the states of these runs."""
        return RecordedStates(self.model, self._records.take(runs))

    def memories(self) -> np.ndarray | None:
        return self._records.memories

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
    def usual_counts(self) -> Counts:
        unvisited, homes = (1,) * self.model.n_columns, self.model.home_columns
        return tuple(() if index in homes else unvisited for index in range(self.model.n_vertices))

    @cached_property
    def varying(self) -> Mapping[int, object]:
        return dict.fromkeys(np.flatnonzero(np.diff(self._by_vertex[0])).tolist())

    def varying_row(self, index: int) -> np.ndarray:
        runs, columns, visits = self.entries(index)
        counts = np.ones((self.model.n_columns, len(self)), np.int64)
        counts[columns, runs] += visits
        return counts.T

    def site(self, particle: int) -> np.ndarray:
        self.require_particles()
        return self._records.sites[:, particle].astype(np.int64)

    def energy_codes(self, particle: int) -> tuple[np.ndarray, Sequence[Fraction]]:
        self.require_particles()
        energies = self._records.energies[:, particle]
        if energies.dtype == object:  # a variant's
            table, places = tabulated(self.model.energy_range[0], energies)
            return places, table
        codes, places = distinct(energies)
        return places, list(map(EnergyScale(self.model).energy, codes))

    def is_exhausted(self, particle: int) -> np.ndarray:
        self.require_particles()
        return are_least(self.model, self._records.energies[:, particle])


def are_least(model: Model, energies: np.ndarray) -> np.ndarray:
    """Return whether each of the records' energies is ωmin."""
    return energies == (model.energy_range[0] if energies.dtype == object else 0)
