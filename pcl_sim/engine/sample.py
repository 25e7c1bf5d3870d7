"""What `simulate` returns: the final states of many runs, which answer the theory's questions."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from pcl_sim.engine.arguments import check_model
from pcl_sim.engine.energy import EnergyScale
from pcl_sim.engine.records import Records
from pcl_sim.engine.summary import RunningSummary, Summary, winners
from pcl_theory.answers import readout
from pcl_theory.answers.distribution import Distribution, Kind
from pcl_theory.answers.readout import Row
from pcl_theory.answers.result import Result
from pcl_theory.answers.state import State
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count

_MOST_DENSE_BYTES = 4 * 2**30


class Sample(Result):
    """Independent runs of a model. Every answer is a `Distribution` of kind "simulated".

    Attributes
    ----------
    model : Model
    t : int
        The number of steps; under the ε rule, the most that a run could take.
    runs : int
    steps : ndarray of shape (runs,)
        The steps that each run took.
    seed : int or None
        The seed that repeats this sample; None for counts from elsewhere.
    epsilon : Fraction or None
    """

    kind: Kind = "simulated"

    def __init__(
        self, model: Model, t: int, records: Records, seed: int | None = None, epsilon: Fraction | None = None
    ) -> None:
        for array in records:
            array.flags.writeable = False
        self.model, self.t, self.seed, self.epsilon = model, t, seed, epsilon
        self.runs, self.steps = len(records.steps), records.steps
        self._records = records
        self._rows: dict[int, Distribution] = {}

    @classmethod
    def from_counts(cls, model: Model, t: int, counts: Any) -> "Sample":
        """Return the sample with these final counts, runs × V × columns, from any simulator.

        The rows of labelled vertices are ignored. Positions and energies cannot be asked of it.
        """
        check_model(model)
        t, counts, shape = as_count(t, "t"), np.asarray(counts), (model.n_vertices, model.n_columns)
        if counts.shape[1:] != shape or not len(counts):
            raise InputValueError(
                f"counts must have the shape (runs, {shape[0]}, {shape[1]}), not {counts.shape}"
            )
        if counts.dtype.kind not in "iu":
            raise InputTypeError(f"counts must be integers, not {counts.dtype}")
        counted = counts != 1
        counted[:, list(model.homes)] = False
        runs, vertices, columns = np.nonzero(counted)
        values = counts[counted].astype(np.int64)
        if (values < 1).any():
            at = values.argmin()
            raise InputValueError(
                f"run {runs[at]} has a count of {values[at]} on vertex {model.vertices[vertices[at]]!r}; "
                "counts include the initial 1, so they are at least 1"
            )
        records = Records(
            steps=np.full(len(counts), t),
            sites=np.empty((len(counts), 0), np.uint32),
            energies=np.empty((len(counts), 0), np.int64),
            ends=np.cumsum(np.bincount(runs, minlength=len(counts))),
            vertices=vertices.astype(np.uint32),
            columns=columns.astype(np.uint32),
            counts=values,
        )
        return cls(model, t, records)

    @property
    def counts(self) -> np.ndarray:
        """N, as a new int64 array, runs × V × columns. A labelled vertex's row holds its levels, 1 and 0."""
        return self._dense(self._records)

    @property
    def sites(self) -> np.ndarray:
        """p, runs × K, as indices into ``model.vertices``."""
        self._require_particles()
        return self._records.sites

    @property
    def energies(self) -> np.ndarray:
        """E, runs × K, rounded to floats; `energy` and `state` have the exact values."""
        self._require_particles()
        codes, places = np.unique(self._records.energies, return_inverse=True)
        return np.array(list(map(EnergyScale(self.model).energy, codes)), float)[places]

    def state(self, run: int = 0) -> State:
        """Return the final state of one run."""
        self._require_particles()
        return self._states(self._records.take(np.array([self.check_run(run)])))[0]

    def check_run(self, run: int) -> int:
        """Return `run` if it numbers one of this sample's runs."""
        if as_count(run, "run") >= self.runs:
            raise InputValueError(f"unknown run {run}; they are numbered 0 to {self.runs - 1}")
        return int(run)

    def summary(self, *, bins: int | None = None, vertices: Sequence[Hashable] | None = None) -> Summary:
        """Return what `summarize` gives for the same runs."""
        tally = RunningSummary(self.model, bins, vertices)
        tally.add(self._records)
        return tally.summary(self.t, self.seed, self.epsilon)

    def domination(self, vertex: Hashable, particle: int = 0) -> Distribution:
        column = self.model.columns[self.model.check_particle(particle)]
        return self._share(vertex, np.arange(self.model.n_columns) == column)

    def team_domination(self, vertex: Hashable, label: Hashable) -> Distribution:
        return self._share(vertex, np.equal(self.model.column_teams, self.model.team(label)))

    def visits(self, vertex: Hashable, particle: int = 0) -> Distribution:
        column = self.model.columns[self.model.check_particle(particle)]
        index = readout.counted_index(self.model, vertex)
        counts = self._sum(index, np.arange(self.model.n_columns) == column)
        return _frequencies(counts, span=(1, self._largest_count(index, column)))

    def prediction(self, vertex: Hashable) -> Distribution:
        index, teams = self.model.index(vertex), np.array(self.model.column_teams)
        if index in self.model.home_columns:
            return super().prediction(vertex)
        sums, weights = self._grouped_rows(index, teams)
        wins = np.bincount(winners(sums), weights).astype(np.int64).tolist()
        return Distribution(dict(zip((*self.model.classes, None), wins, strict=False)), self.kind)

    def reached(self, vertex: Hashable) -> Distribution:
        index = self.model.index(vertex)
        hits = self.runs if index in self.model.home_columns else len(np.unique(self._entries(index)[0]))
        return Distribution({False: self.runs - hits, True: hits}, self.kind, span=(0, 1))

    def joint_visits(self) -> Distribution:
        first, weights = _distinct(self.counts.reshape(self.runs, -1))
        matrices = self._count_tuples(self._records.take(first))
        return Distribution(dict(zip(matrices, weights.tolist(), strict=True)), self.kind)

    def states(self) -> Distribution:
        energies = np.unique(self._records.energies, return_inverse=True)[1].reshape(self.sites.shape)
        first, weights = _distinct(np.hstack([self.counts.reshape(self.runs, -1), self.sites, energies]))
        states = self._states(self._records.take(first))
        return Distribution(dict(zip(states, weights.tolist(), strict=True)), self.kind)

    def _row_laws(self, indices: Sequence[int]) -> list[Distribution]:
        for index in set(indices) - self._rows.keys():
            rows, weights = self._grouped_rows(index, np.arange(self.model.n_columns))
            law = dict(zip(map(tuple, rows.tolist()), weights.tolist(), strict=True))
            self._rows[index] = Distribution(law, self.kind)
        return [self._rows[index] for index in indices]

    def _certain(self, value: Hashable) -> Distribution:
        return Distribution({value: self.runs}, self.kind)

    def _site_law(self, particle: int) -> Distribution:
        return _frequencies(self.sites[:, particle])

    def _energy_law(self, particle: int) -> Distribution:
        self._require_particles()
        return _frequencies(self._records.energies[:, particle]).map(EnergyScale(self.model).energy)

    @cached_property
    def _by_vertex(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The entries sorted by vertex, then run: each vertex's first one; their runs, columns, counts."""
        records, size = self._records, self.model.n_vertices
        order = np.argsort(records.vertices.astype(np.min_scalar_type(size)), kind="stable")
        firsts = np.concatenate([[0], np.cumsum(np.bincount(records.vertices, minlength=size))])
        return firsts, records.entry_runs()[order], records.columns[order], records.counts[order]

    def _entries(self, index: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The run, the column and the visits (without the initial 1) of a vertex's entries."""
        firsts, runs, columns, counts = self._by_vertex
        part = slice(firsts[index], firsts[index + 1])
        return runs[part], columns[part], counts[part].astype(np.int64) - 1

    def _sum(self, index: int, chosen: np.ndarray) -> np.ndarray:
        """Per run, the sum of the counts of the chosen columns."""
        runs, columns, visits = self._entries(index)
        sums = np.full(self.runs, chosen.sum())
        np.add.at(sums, runs, visits * chosen[columns])
        return sums

    def _share(self, vertex: Hashable, chosen: np.ndarray) -> Distribution:
        """The law of the summed level of the chosen columns."""
        index, span = self.model.index(vertex), (Fraction(0), Fraction(1))
        if index in self.model.home_columns:
            level = Fraction(int(chosen[self.model.home_columns[index]]))
            return Distribution({level: self.runs}, self.kind, span=span)
        parts, totals = self._sum(index, chosen), self._sum(index, np.ones_like(chosen))
        first, weights = _distinct(np.column_stack([parts, totals]))
        pairs = np.column_stack([parts[first], totals[first]])
        pairs //= np.gcd(pairs[:, :1], pairs[:, 1:])
        first, weights = _distinct(pairs, weights)
        order = np.argsort(pairs[first, 0] / pairs[first, 1])  # spares the slow sorting of Fractions
        levels = (Fraction(*pair) for pair in pairs[first[order]].tolist())
        return Distribution(dict(zip(levels, weights[order].tolist(), strict=True)), self.kind, span=span)

    def _grouped_rows(self, index: int, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct rows of a vertex, with its columns summed by group, and the runs that have each."""
        runs, columns, visits = self._entries(index)
        places = np.cumsum(np.diff(runs.astype(np.int64), prepend=-1) > 0)
        reached = int(places[-1]) if len(places) else 0
        rows = np.tile(np.bincount(groups), (reached + 1, 1))  # row 0 stands for all runs that never came
        np.add.at(rows.reshape(-1), places * rows.shape[1] + groups[columns], visits)
        first, weights = _distinct(rows, np.concatenate([[self.runs - reached], np.ones(reached, np.int64)]))
        return rows[first], weights

    def _dense(self, records: Records) -> np.ndarray:
        shape = (len(records.steps), self.model.n_vertices, self.model.n_columns)
        if 8 * shape[0] * shape[1] * shape[2] > _MOST_DENSE_BYTES:
            raise InputValueError(
                f"all counts, {' × '.join(map('{:,}'.format, shape))}, would take more than 4 GiB; "
                "ask about single vertices, or use summary()"
            )
        counts = np.ones(shape, np.int64)
        counts[:, self.model.homes] = 0
        counts[:, self.model.homes, self.model.columns] = 1
        counts[records.entry_runs(), records.vertices, records.columns] = records.counts
        return counts

    def _count_tuples(self, records: Records) -> list[tuple[Row, ...]]:
        homes = self.model.home_columns
        return [
            tuple(() if index in homes else tuple(row) for index, row in enumerate(matrix))
            for matrix in self._dense(records).tolist()
        ]

    def _states(self, records: Records) -> list[State]:
        scale = EnergyScale(self.model)
        energy = {code: scale.energy(code) for code in np.unique(records.energies).tolist()}
        parts = zip(
            self._count_tuples(records), records.sites.tolist(), records.energies.tolist(), strict=True
        )
        return [
            State(
                self.model, counts, tuple(sites), tuple(energy[c] for c in codes), tuple(not c for c in codes)
            )
            for counts, sites, codes in parts
        ]

    def _require_particles(self) -> None:
        if not self._records.sites.shape[1]:
            raise InputTypeError("this sample was made from counts alone, so it has no positions or energies")

    def __repr__(self) -> str:
        return f"<Sample (simulated, {self.runs:,} runs, seed {self.seed}) at t = {self.t} of {self.model}>"


def _frequencies(values: np.ndarray, span: tuple[int, int] | None = None) -> Distribution:
    distinct, counts = np.unique(values, return_counts=True)
    return Distribution(dict(zip(distinct.tolist(), counts.tolist(), strict=True)), "simulated", span=span)


def _distinct(rows: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The index of one of each distinct row of natural numbers, in their order, and its total weight.

    Rows are packed into single integers, which sort many times faster than ``np.unique(axis=0)`` does.
    """
    keys, size = np.zeros(len(rows), np.int64), 1
    for column in rows.T:
        base = int(column.max()) + 1
        if size * base >= 2**63:
            keys, column = (np.unique(part, return_inverse=True)[1] for part in (keys, column))
            size, base = int(keys.max()) + 1, int(column.max()) + 1
        keys, size = keys * base + column, size * base
    order = np.argsort(keys.astype(np.uint16), kind="stable") if size <= 2**16 else np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    totals = np.diff(firsts, append=len(rows)) if weights is None else np.add.reduceat(weights[order], firsts)
    return order[firsts], totals
