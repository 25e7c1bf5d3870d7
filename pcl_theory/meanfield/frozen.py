"""Where each particle spends its time if the levels and the ownership are frozen.

A particle is then a finite chain on (vertex, losses left), where the losses left are ⌈(E − ωmin)/Δ⌉.
All exhausted states behave alike, so they are one state, the last. `levels` and `holdings` are
V × columns; a holding is 1 where the column owns the vertex, and a fraction on a tie.
"""

import math

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pcl_theory.chain.equations import Counts, initial_counts, owner
from pcl_theory.meanfield import stationary
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.support import Support

FLOOR = 1e-11
"""No level on an unlabelled vertex is taken to be lower: at any finite t it is positive."""

_MOST_TRANSITIONS = 5_000_000
_MOST_FACTORED_VERTICES = 64
_WIDEST_FACTORED_BAND = 8

SUPPORT = Support(
    "long_run",
    ties=("nobody", "first"),
    energy=("after", "before"),  # in the limit one visit changes no owner
    reanimation=("territory", "home"),
    teams=("rivals", "shared"),
)


class FrozenChains:
    """What the chains of one model have in common.

    Attributes
    ----------
    initial_levels : ndarray
        N̄ before any visit.
    free : ndarray of bool, V × columns
        The unlabelled vertices that each column may ever reach.
    transitions : int
        The size of all the chains together.
    """

    def __init__(self, model: Model) -> None:
        self.model, size = model, model.n_vertices
        low, high = model.energy_range
        self.rungs = math.ceil((high - low) / model.delta)
        self.transitions = model.n_particles * model.adjacency.nnz * self.rungs
        if self.transitions > _MOST_TRANSITIONS:
            raise InputValueError(
                f"the mean field has particles × arcs × ⌈(ωmax − ωmin)/Δ⌉ = {self.transitions:,} "
                f"transitions, and the limit is {_MOST_TRANSITIONS:,}; take a larger Δ or a smaller "
                "problem, or simulate"
            )
        arcs = model.adjacency.tocoo()
        self._tails, self._heads = arcs.row, arcs.col
        # Scaling each row first keeps sums of huge or tiny weights in range.
        self._random = self._by_row(arcs.data / model.adjacency.max(axis=1).toarray().ravel()[arcs.row])
        self._lam, self.exhausted = float(model.lam), size * self.rungs
        self.labelled = np.isin(np.arange(size), model.homes)
        self.initial_levels = np.full((size, model.n_columns), 1 / model.n_columns)
        self.initial_levels[self.labelled] = 0
        self.initial_levels[model.homes, model.columns] = 1
        counts = initial_counts(model, model.starts)
        self.free = np.column_stack([self._reach(column, counts) for column in range(model.n_columns)])
        for start in model.starts:
            if counts[start] and not self.free[start].any():
                self.initial_levels[start] = np.divide(counts[start], sum(counts[start]))
        self._factored = (
            size <= _MOST_FACTORED_VERTICES or _bandwidth(model.adjacency) <= _WIDEST_FACTORED_BAND
        )

    def first_state(self, particle: int) -> int:
        """Return the state that a particle starts in (eq. 13)."""
        low, high = self.model.energy_range
        losses = math.ceil((high - low) / self.model.n_particles / self.model.delta)
        return self.model.starts[particle] * self.rungs + losses - 1

    def moves(self, levels: np.ndarray) -> np.ndarray:
        """Eqs. 1, 2 and 4: the probability of each arc for an active particle with these V levels."""
        pulls = self._random * np.where(self.labelled, levels, levels.clip(FLOOR))[self._heads]
        pulled = np.bincount(self._tails, pulls)[self._tails] > 0
        return (
            self._lam * self._by_row(np.where(pulled, pulls, self._random)) + (1 - self._lam) * self._random
        )

    def jumps(self, particle: int, holdings: np.ndarray) -> np.ndarray:
        """Eq. 5: where an exhausted particle with these V holdings lands."""
        if self.model.rules.reanimation == "home":
            return (np.arange(len(holdings)) == self.model.homes[particle]).astype(float)
        return holdings / holdings.sum()

    def flow(self, moves: np.ndarray, jumps: np.ndarray, holdings: np.ndarray) -> sparse.csr_array:
        """Eq. 6: return the transposed transition matrix on (vertex, losses left − 1), and exhaustion."""
        rungs, top = np.arange(self.rungs), self.rungs - 1
        gains = moves * holdings[self._heads]
        up, down, landings = (np.flatnonzero(chances > 0) for chances in (gains, moves - gains, jumps))
        tails, heads = self._tails[:, None] * self.rungs, self._heads[:, None] * self.rungs
        lower = np.where(rungs > 0, heads[down] + rungs - 1, self.exhausted)
        parts = (
            (np.repeat(gains[up], self.rungs), np.repeat((moves - gains)[down], self.rungs), jumps[landings]),
            (heads[up] + np.minimum(rungs + 1, top), lower, landings * self.rungs),
            (tails[up] + rungs, tails[down] + rungs, np.full(len(landings), self.exhausted)),
        )
        chances, targets, sources = (np.concatenate(part, axis=None) for part in parts)
        return sparse.csr_array((chances, (targets, sources)), shape=(self.exhausted + 1,) * 2)

    def stationary(
        self, flow: sparse.csr_array, states: np.ndarray, guess: np.ndarray, tolerance: float
    ) -> np.ndarray:
        """Return the long-run law of the chain within the closed class `states`."""
        within = flow if len(states) == len(guess) else flow[states][:, states]
        near = guess[states] + np.finfo(float).eps / len(states)
        law = np.zeros(len(guess))
        if self._factored:
            law[states] = stationary.by_factoring(within, near / near.sum())
        else:
            law[states] = stationary.by_iterating(within, near / near.sum(), tolerance)
        return law

    def arrivals(self, law: np.ndarray, moves: np.ndarray, jumps: np.ndarray) -> np.ndarray:
        """Return the share of a particle's steps that arrive at each vertex."""
        active = law[:-1].reshape(-1, self.rungs).sum(axis=1)
        return np.bincount(self._heads, active[self._tails] * moves, len(active)) + law[-1] * jumps

    def _by_row(self, weights: np.ndarray) -> np.ndarray:
        return weights / np.bincount(self._tails, weights)[self._tails]

    def _reach(self, column: int, counts: Counts) -> np.ndarray:
        """Where a column may arrive: along an arc, or by a jump. A start alone is no arrival."""
        model = self.model
        members = [k for k, own in enumerate(model.columns) if own == column]
        sources = [i for k in members for i in (model.starts[k], model.homes[k])]
        # Column 0 may own every vertex that nobody has visited, and so may jump there.
        jumps_ahead = column == 0 and model.rules.ties == "first" and model.rules.reanimation == "territory"
        candidates = range(model.n_vertices) if jumps_ahead else sources
        owned = [i for i in candidates if owner(model, counts, i) == column]
        possible = self.moves(self.initial_levels[:, column]) > 0
        arcs = sparse.csr_array(
            (possible[possible], (self._tails[possible], self._heads[possible])), shape=model.adjacency.shape
        )
        left = np.isfinite(csgraph.dijkstra(arcs, indices=np.union1d(sources, owned), min_only=True))
        arrives = np.zeros(model.n_vertices, bool)
        arrives[self._heads[possible & left[self._tails]]] = arrives[owned] = True
        return arrives & ~self.labelled


class Walkers:
    """The particles of one search. Each stays in its closed class; where it has a choice, it draws one.

    Attributes
    ----------
    shares : ndarray, V × K
        Each particle's visit shares at the last call.
    trapped : bool
        Whether a particle has had such a choice.
    """

    def __init__(self, chains: FrozenChains, generator: np.random.Generator) -> None:
        self.chains, self._generator, self.trapped = chains, generator, False
        model = chains.model
        self._anchors = [chains.first_state(k) for k in range(model.n_particles)]
        self._laws = np.zeros((model.n_particles, chains.exhausted + 1))
        self._classes: list[tuple[bytes, np.ndarray]] = [(b"", np.empty(0))] * model.n_particles
        self.shares = np.zeros((model.n_vertices, model.n_particles))

    def next_levels(self, levels: np.ndarray, holdings: np.ndarray, tolerance: float = 1e-13) -> np.ndarray:
        """Return the mean-field map N̄_i^k = π_i^k / Σ_u π_i^u. A vertex without visits keeps its levels."""
        rates = np.zeros_like(levels)
        for particle, column in enumerate(self.chains.model.columns):
            self.shares[:, particle] = self._shares(
                particle, levels[:, column], holdings[:, column], tolerance
            )
            rates[:, column] += self.shares[:, particle]
        return np.divide(
            rates, rates.sum(axis=1, keepdims=True), out=levels.copy(), where=self.contested[:, None]
        )

    @property
    def contested(self) -> np.ndarray:
        """Whether each vertex is unlabelled, and has a positive share of someone's visits."""
        return self.shares.any(axis=1) & ~self.chains.labelled

    def _shares(
        self, particle: int, levels: np.ndarray, holdings: np.ndarray, tolerance: float
    ) -> np.ndarray:
        chains = self.chains
        moves, jumps = chains.moves(levels), chains.jumps(particle, holdings)
        flow = chains.flow(moves, jumps, holdings)
        pattern = np.packbits([holdings > 0, holdings < 1]).tobytes()
        if pattern != self._classes[particle][0]:
            classes = stationary.closed_classes(flow, self._anchors[particle])
            self.trapped |= len(classes) > 1
            self._classes[particle] = pattern, classes[self._generator.integers(len(classes))]
            self._anchors[particle] = self._classes[particle][1][0]
        self._laws[particle] = chains.stationary(
            flow, self._classes[particle][1], self._laws[particle], tolerance
        )
        return chains.arrivals(self._laws[particle], moves, jumps)


def _bandwidth(adjacency: sparse.csr_array) -> int:
    places = np.argsort(csgraph.reverse_cuthill_mckee(adjacency))
    tails, heads = adjacency.nonzero()
    return int(np.abs(places[tails] - places[heads]).max())
