"""Where each particle spends its time if the levels and the ownership are frozen.

A particle is then a finite chain on (vertex, losses left), where the losses left are ⌈(E − ωmin)/Δ⌉.
All exhausted states behave alike, so they are one state, the last. `levels` and `ownership` are
V × columns; ownership is 1 where the column owns the vertex, and a fraction on a tie.
"""

import math
from typing import Any, assert_never

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pcl_theory.chain.equations import Counts, initial_counts, owner
from pcl_theory.meanfield import stationary
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.support import Support

LEAST_LEVEL = 1e-11
"""No level on an unlabelled vertex is taken to be lower: at any finite t it is positive."""

_MOST_TRANSITIONS = 5_000_000
_MOST_FACTORED_VERTICES = 64
_WIDEST_FACTORED_BAND = 8

SUPPORTED_RULES: dict[str, Any] = {
    "ties": ("nobody", "first"),
    "energy": ("after", "before"),  # in the limit one visit changes no owner
    "reanimation": ("territory", "home"),
    "teams": ("rivals", "shared"),
}
SUPPORT = Support("long_run", **SUPPORTED_RULES)


class FrozenChains:
    """What the chains of one model have in common.

    Attributes
    ----------
    initial_levels : ndarray
        N̄ before any visit.
    reachable : ndarray of bool, V × columns
        The unlabelled vertices that each column may ever reach.
    n_energies : int
        How many values the losses left can have in a particle that is not exhausted.
    transitions : int
        The size of all the chains together.
    """

    def __init__(self, model: Model) -> None:
        self.model, size = model, model.n_vertices
        low, high = model.energy_range
        self.n_energies = math.ceil((high - low) / model.delta)
        self.transitions = model.n_particles * model.adjacency.nnz * self.n_energies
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
        self._lam = float(model.lam)
        self.exhausted_state = size * self.n_energies
        self.labelled = np.isin(np.arange(size), model.homes)
        self.initial_levels = np.full((size, model.n_columns), 1 / model.n_columns)
        self.initial_levels[self.labelled] = 0
        self.initial_levels[model.homes, model.columns] = 1
        counts = initial_counts(model, model.starts)
        self.reachable = np.column_stack([self._reach(column, counts) for column in range(model.n_columns)])
        for start in model.starts:
            if counts[start] and not self.reachable[start].any():
                self.initial_levels[start] = np.divide(counts[start], sum(counts[start]))
        self._banded = _bandwidth(model.adjacency) <= _WIDEST_FACTORED_BAND
        self._factored = self._banded or size <= _MOST_FACTORED_VERTICES

    def first_state(self, particle: int) -> int:
        """Return the state that a particle starts in (eq. 13)."""
        low, high = self.model.energy_range
        losses = math.ceil((high - low) / self.model.n_particles / self.model.delta)
        return self.model.starts[particle] * self.n_energies + losses - 1

    def moves(self, levels: np.ndarray) -> np.ndarray:
        """Eqs. 1, 2 and 4: the probability of each arc for an active particle with these V levels."""
        preferences = self._random * np.where(self.labelled, levels, levels.clip(LEAST_LEVEL))[self._heads]
        has_preference = np.bincount(self._tails, preferences)[self._tails] > 0
        return (
            self._lam * self._by_row(np.where(has_preference, preferences, self._random))
            + (1 - self._lam) * self._random
        )

    def jumps(self, particle: int, ownership: np.ndarray) -> np.ndarray:
        """Eq. 5: where an exhausted particle jumps, given its ownership of each vertex."""
        match self.model.rules.reanimation:
            case "home":
                return (np.arange(len(ownership)) == self.model.homes[particle]).astype(float)
            case "territory":
                return ownership / ownership.sum()
            case unknown:
                assert_never(unknown)

    def transposed_transitions(
        self, moves: np.ndarray, jumps: np.ndarray, ownership: np.ndarray
    ) -> sparse.csr_array:
        """Eq. 6: return the transposed transition matrix on (vertex, losses left − 1), and exhaustion."""
        energies, top = np.arange(self.n_energies), self.n_energies - 1
        gains = moves * ownership[self._heads]
        losses = moves - gains
        up, down, jump_targets = (
            np.flatnonzero(gains > 0),
            np.flatnonzero(losses > 0),
            np.flatnonzero(jumps > 0),
        )
        tails, heads = self._tails[:, None] * self.n_energies, self._heads[:, None] * self.n_energies
        after_gain = heads[up] + np.minimum(energies + 1, top)
        after_loss = np.where(energies > 0, heads[down] + energies - 1, self.exhausted_state)
        # Each kind of transition, as probabilities, target states and source states.
        gaining = (np.repeat(gains[up], self.n_energies), after_gain, tails[up] + energies)
        losing = (np.repeat(losses[down], self.n_energies), after_loss, tails[down] + energies)
        jumping = (
            jumps[jump_targets],
            jump_targets * self.n_energies,
            np.full(len(jump_targets), self.exhausted_state),
        )
        probabilities, targets, sources = (
            np.concatenate(parts, axis=None) for parts in zip(gaining, losing, jumping, strict=True)
        )
        return sparse.csr_array((probabilities, (targets, sources)), shape=(self.exhausted_state + 1,) * 2)

    def stationary(
        self, matrix: sparse.csr_array, states: np.ndarray, guess: np.ndarray, tolerance: float
    ) -> np.ndarray:
        """Return the long-run law of the chain within the closed class `states`."""
        within = matrix if len(states) == len(guess) else matrix[states][:, states]
        near = guess[states] + np.finfo(float).eps / len(states)
        law = np.zeros(len(guess))
        if self._factored:
            law[states] = stationary.by_factoring(within, near / near.sum(), banded=self._banded)
        else:
            law[states] = stationary.by_iterating(within, near / near.sum(), tolerance)
        return law

    def arrivals(self, law: np.ndarray, moves: np.ndarray, jumps: np.ndarray) -> np.ndarray:
        """Return the share of a particle's steps that arrive at each vertex."""
        active = law[:-1].reshape(-1, self.n_energies).sum(axis=1)
        return np.bincount(self._heads, active[self._tails] * moves, len(active)) + law[-1] * jumps

    def _by_row(self, weights: np.ndarray) -> np.ndarray:
        return weights / np.bincount(self._tails, weights)[self._tails]

    def _reach(self, column: int, counts: Counts) -> np.ndarray:
        """Where a column may arrive: along an arc, or by a jump. A start alone is no arrival."""
        model = self.model
        members = [k for k, own in enumerate(model.columns) if own == column]
        sources = [i for k in members for i in (model.starts[k], model.homes[k])]
        candidates = range(model.n_vertices) if _may_jump_to_unvisited(model, column) else sources
        owned = [i for i in candidates if owner(model, counts, i) == column]
        possible = self.moves(self.initial_levels[:, column]) > 0
        arcs = sparse.csr_array(
            (possible[possible], (self._tails[possible], self._heads[possible])), shape=model.adjacency.shape
        )
        left = np.isfinite(csgraph.dijkstra(arcs, indices=np.union1d(sources, owned), min_only=True))
        arrives = np.zeros(model.n_vertices, bool)
        arrives[self._heads[possible & left[self._tails]]] = arrives[owned] = True
        return arrives & ~self.labelled


class MeanFieldMap:
    """The map from levels to the levels that the particles' visits would give, as one search sees it.

    Each particle stays in its closed class of states from call to call. Where it has a choice, it draws one.

    Attributes
    ----------
    shares : ndarray, V × K
        Each particle's visit shares at the last call.
    trapped : bool
        Whether a particle has had such a choice.
    """

    def __init__(self, chains: FrozenChains, generator: np.random.Generator) -> None:
        self.chains, self._generator = chains, generator
        self.trapped = False
        model = chains.model
        self._entry_states = [chains.first_state(k) for k in range(model.n_particles)]
        self._laws = np.zeros((model.n_particles, chains.exhausted_state + 1))
        self._classes: list[tuple[bytes, np.ndarray]] = [(b"", np.empty(0))] * model.n_particles
        self.shares = np.zeros((model.n_vertices, model.n_particles))

    def next_levels(self, levels: np.ndarray, ownership: np.ndarray, tolerance: float = 1e-13) -> np.ndarray:
        """Return the mean-field map N̄_i^k = π_i^k / Σ_u π_i^u. A vertex without visits keeps its levels."""
        rates = np.zeros_like(levels)
        for particle, column in enumerate(self.chains.model.columns):
            self.shares[:, particle] = self._shares(
                particle, levels[:, column], ownership[:, column], tolerance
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
        self, particle: int, levels: np.ndarray, ownership: np.ndarray, tolerance: float
    ) -> np.ndarray:
        chains = self.chains
        moves, jumps = chains.moves(levels), chains.jumps(particle, ownership)
        matrix = chains.transposed_transitions(moves, jumps, ownership)
        pattern = np.packbits([ownership > 0, ownership < 1]).tobytes()
        if pattern != self._classes[particle][0]:
            classes = stationary.closed_classes(matrix, self._entry_states[particle])
            self.trapped |= len(classes) > 1
            self._classes[particle] = pattern, classes[self._generator.integers(len(classes))]
            self._entry_states[particle] = self._classes[particle][1][0]
        self._laws[particle] = chains.stationary(
            matrix, self._classes[particle][1], self._laws[particle], tolerance
        )
        return chains.arrivals(self._laws[particle], moves, jumps)


def owner_of_ties(model: Model) -> int | None:
    """Return the column that owns a vertex on which all levels are equal, if any does."""
    match model.rules.ties:
        case "nobody":
            return None
        case "first":
            return 0
        case unknown:
            assert_never(unknown)


def _may_jump_to_unvisited(model: Model, column: int) -> bool:
    match model.rules.reanimation:
        case "home":
            return False
        case "territory":
            return column == owner_of_ties(model)
        case unknown:
            assert_never(unknown)


def _bandwidth(adjacency: sparse.csr_array) -> int:
    places = np.argsort(csgraph.reverse_cuthill_mckee(adjacency))
    tails, heads = adjacency.nonzero()
    return int(np.abs(places[tails] - places[heads]).max())
