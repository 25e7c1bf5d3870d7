"""A state as a few 63-bit words, and the model as the arrays that the kernel reads.

A key has a *cell* for each count that can change, holding the arrivals since the initial state, and a
*seat* for each particle, holding its site and its rung of energy. Sites number the reachable vertices
from 0; one more site, `idle`, stands for any place that no longer matters.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

import numpy as np

from pcl_theory.answers import readout
from pcl_theory.answers.readout import Row
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import Budget
from pcl_theory.problem.errors import InputValueError
from pcl_theory.solver.energies import energy_ladder, loss_ladder
from pcl_theory.solver.kernel import BASE, MASK, SHIFT, WORD, Board
from pcl_theory.solver.reach import reach

_WORD_BITS = 63
_MASK_TABLES = 8  # arrays of sites × words that are alive at once
_LARGEST_COUNT = 2**48  # sums of counts stay exact in floats


class Layout:
    """The encoding for `t` steps from `initial`; if `reduced`, energy is only the losses left."""

    def __init__(self, initial: State, t: int, reduced: bool, budget: Budget) -> None:
        self.model, self.initial, self.t, self.reduced = initial.model, initial, t, reduced
        self.ladder = (loss_ladder if reduced else energy_ladder)(initial, t)
        self._reach = reach(initial, t)
        self.vertices = self._reach.vertices
        self.site_of = {vertex: site for site, vertex in enumerate(self.vertices)}
        self.idle = len(self.vertices)
        self.site_bits, self.rung_bits = self.idle.bit_length(), (len(self.ladder.up) - 1).bit_length()
        self.words, self._used = 1, 0
        budget.check(0, 32 * self.idle * self.model.n_columns, 0, t)
        self.seats = np.array([self._place(self.site_bits + self.rung_bits) for _ in initial.sites])
        self.cells = self._cells()
        arcs = int(np.diff(self.model.adjacency.indptr)[self.vertices].sum())
        budget.check(0, 8 * (self.idle * _MASK_TABLES + arcs) * self.words, 0, t)
        self._rows = [self._arcs_from(vertex) for vertex in self.vertices] + [{self.idle: Fraction(1)}]
        self.indptr = np.cumsum([0, *map(len, self._rows)])
        self.heads = np.array([head for row in self._rows for head in row])
        self.degree = max(map(len, self._rows))

    @cached_property
    def row_masks(self) -> np.ndarray:
        """Per site, the bits of its cells."""
        masks = np.zeros((self.idle + 1, self.words), np.int64)
        sites = np.arange(self.idle + 1)[:, None]
        np.bitwise_or.at(
            masks, (sites, self.cells[..., WORD]), self.cells[..., MASK] << self.cells[..., SHIFT]
        )
        return masks

    def over_neighbours(self, masks: np.ndarray) -> np.ndarray:
        """Per site, the union of its out-neighbours' masks."""
        return np.bitwise_or.reduceat(masks[self.heads], self.indptr[:-1])

    def seat_mask(self, particles: Iterable[int], *, site: bool = True, rung: bool = True) -> np.ndarray:
        """The bits of these particles' sites, rungs, or both."""
        bits = site * (2**self.site_bits - 1) | rung * (2**self.rung_bits - 1) << self.site_bits
        mask = np.zeros(self.words, np.int64)
        for particle in particles:
            mask[self.seats[particle, WORD]] |= bits << self.seats[particle, SHIFT]
        return mask

    @cached_property
    def whole_weights(self) -> np.ndarray:
        """Per arc, its weight as a Python int; each site's arcs are scaled to have no common factor."""
        weights = []
        for row in self._rows:
            scale = Fraction(
                math.lcm(*(w.denominator for w in row.values())),
                math.gcd(*(w.numerator for w in row.values())),
            )
            weights += [int(weight * scale) for weight in row.values()]
        return np.array(weights, dtype=object)

    @cached_property
    def board(self) -> Board:
        """Everything that the kernel reads at every step."""
        model, rules = self.model, self.model.rules
        tails = np.repeat(np.arange(self.idle + 1), np.diff(self.indptr))

        def shares(weights: np.ndarray) -> np.ndarray:  # divided as integers, so rounded once
            return (weights / np.maximum(np.add.reduceat(weights, self.indptr[:-1]), 1)[tails]).astype(float)

        attracts = self.cells[self.heads, :, BASE].T > 0  # all but the homes of other columns
        repelled = ~np.logical_or.reduceat(attracts, self.indptr[:-1], axis=1)[:, tails]
        return Board(
            indptr=self.indptr,
            heads=self.heads,
            random=shares(self.whole_weights),
            preferred=np.array([shares(np.where(row, self.whole_weights, 0)) for row in attracts]),
            possible=np.ascontiguousarray(attracts | repelled | (model.lam < 1)),
            cells=self.cells,
            reads=self.over_neighbours(self.row_masks),
            seats=self.seats,
            columns=np.array(model.columns),
            homes=np.array([self.site_of[home] for home in model.homes]),
            ladder=np.array([self.ladder.down, self.ladder.up]),
            site_bits=self.site_bits,
            rung_bits=self.rung_bits,
            lam=float(model.lam),
            one_minus_lam=float(1 - model.lam),
            first_wins_ties=rules.ties == "first",
            judge_after=rules.energy == "after",
            jump_home=rules.reanimation == "home",
        )

    def initial_layer(self) -> np.ndarray:
        """The initial state as the one entry of a layer: its key, then the bits of the mass 1.0."""
        layer = np.zeros((1, self.words + 1), np.int64)
        for (word, shift), site, rung in zip(self.seats, self.initial.sites, self.ladder.starts, strict=True):
            layer[0, word] |= (self.site_of[site] | rung << self.site_bits) << shift
        layer.view(float)[0, -1] = 1.0
        return layer

    def counts(self, layer: np.ndarray, entries: np.ndarray, sites: np.ndarray) -> np.ndarray:
        """The row of counts at each of `sites` in the matching one of `entries`; a home has a single 1."""
        cells = self.cells[sites]
        words = layer[entries[:, None], cells[..., WORD]]
        return (words >> cells[..., SHIFT] & cells[..., MASK]) + cells[..., BASE]

    def changes(self, vertex: int) -> bool:
        """Whether the counts of a vertex can change."""
        return vertex in self.site_of and bool(self.cells[self.site_of[vertex], :, MASK].any())

    def read_rows(self, layer: np.ndarray, vertex: int) -> list[Row]:
        """Per entry, the counts of one vertex."""
        if not self.changes(vertex):
            return [self.initial.counts[vertex]] * len(layer)
        counts = self.counts(layer, np.arange(len(layer)), np.array([self.site_of[vertex]]))
        shared: dict[Row, Row] = {}
        return [shared.setdefault(row, row) for row in map(tuple, counts.tolist())]

    def read_counts(self, layer: np.ndarray) -> list[tuple[Row, ...]]:
        """Per entry, the matrix N."""
        return list(zip(*(self.read_rows(layer, i) for i in range(self.model.n_vertices)), strict=True))

    def read_sites(self, layer: np.ndarray, particle: int) -> list[int]:
        """Per entry, the index of a particle's vertex."""
        return [self.vertices[site] for site in self._seat(layer, particle, 0, self.site_bits)]

    def read_energies(self, layer: np.ndarray, particle: int) -> list[Fraction]:
        """Per entry, a particle's energy; the layout must not be reduced."""
        rungs = self._seat(layer, particle, self.site_bits, self.rung_bits)
        return [self.ladder.energies[rung] for rung in rungs]

    def read_states(self, layer: np.ndarray) -> list[State]:
        """Per entry, the whole state; the layout must not be reduced."""
        particles, low = range(self.model.n_particles), self.model.energy_range[0]
        sites = zip(*(self.read_sites(layer, k) for k in particles), strict=True)
        energies = zip(*(self.read_energies(layer, k) for k in particles), strict=True)
        return [
            State(self.model, counts, at, energy, tuple(e == low for e in energy))
            for counts, at, energy in zip(self.read_counts(layer), sites, energies, strict=True)
        ]

    def _seat(self, layer: np.ndarray, particle: int, offset: int, bits: int) -> list[int]:
        word, shift = self.seats[particle]
        return (layer[:, word] >> (shift + offset) & (2**bits - 1)).tolist()

    def _place(self, bits: int) -> tuple[int, int]:
        """Reserve a field within one word, and return its word and shift."""
        if self._used + bits > _WORD_BITS:
            self.words, self._used = self.words + 1, 0
        self._used += bits
        return self.words - 1, self._used - bits

    def _cells(self) -> np.ndarray:
        cells = np.zeros((self.idle + 1, self.model.n_columns, 4), np.int64)
        for site, vertex in enumerate(self.vertices):
            row = self.initial.counts[vertex]
            if not row:
                cells[site, :, BASE] = readout.levels(self.model, vertex, row)
                continue
            for column, count in enumerate(row):
                most = self._reach.arrivals[vertex, column]
                if count + most > _LARGEST_COUNT:
                    raise InputValueError(
                        f"counts could reach {count + most}, and the solver's limit is 2^48"
                    )
                cells[site, column] = *self._place(most.bit_length()), 2 ** most.bit_length() - 1, count
        return cells

    def _arcs_from(self, vertex: int) -> dict[int, Fraction]:
        if vertex not in self._reach.departures:
            return {self.site_of[vertex]: Fraction(1)}
        return {self.site_of[head]: weight for head, weight in self.model.exact_weights(vertex).items()}
