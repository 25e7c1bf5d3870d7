"""Where each particle spends its time if the levels and the ownership are frozen.

A particle is then a finite chain on (vertex, energy), where energies that act alike have one code.
All exhausted states behave alike, so they are one state, the last. `levels` and `ownership` are
V × columns; ownership is 1 where the column owns the vertex, and a fraction on a tie.
"""

from typing import Any, assert_never

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pcl_theory.answers import readout
from pcl_theory.chain.energies import EnergyCodes, exhaustion_codes
from pcl_theory.chain.equations import Counts, initial_counts, initial_state, owns
from pcl_theory.meanfield import stationary, variants
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.local_rules import LOCAL_METHODS
from pcl_theory.problem.model import Model
from pcl_theory.problem.support import Support
from pcl_theory.runtime.budget import BudgetExceeded

LEAST_LEVEL = 1e-11
"""No level on an unlabelled vertex is taken to be lower: at any finite t it is positive."""

_MOST_TRANSITIONS = 5_000_000
_MOST_FACTORED_VERTICES = 64
_WIDEST_FACTORED_BAND = 8

SUPPORTED_RULES: dict[str, Any] = {
    "variants": LOCAL_METHODS,  # and `variants.require_valid`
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
        How many codes the energy can have in a particle that is not exhausted.
    transitions : int
        The size of all the chains together.
    """

    def __init__(self, model: Model) -> None:
        self.model, size = model, model.n_vertices
        variants.require_valid(model)
        codes = _energy_codes(model)
        self._first_energy = codes.starts[0]
        self._next_energies = np.array([codes.after_loss, codes.after_gain])
        self.n_energies = len(codes.energies) - 1
        self.transitions = model.n_particles * model.adjacency.nnz * self.n_energies
        arcs = model.adjacency.tocoo()
        self._tails, self._heads = arcs.row, arcs.col
        # Scaling each row first keeps sums of huge or tiny weights in range.
        self._random = self._by_row(arcs.data / model.adjacency.max(axis=1).toarray().ravel()[arcs.row])
        self._lams = [float(model.local_rules.share(model.lam, k)) for k in range(model.n_particles)]
        self.exhausted_state = size * self.n_energies
        self.labelled = np.isin(np.arange(size), model.homes)
        self.initial_levels = np.full((size, model.n_columns), 1 / model.n_columns)
        self.initial_levels[self.labelled] = 0
        self.initial_levels[model.homes, model.columns] = 1
        self.initial_counts = counts = initial_counts(model, model.starts)
        self.reachable = np.column_stack([self._reach(column, counts) for column in range(model.n_columns)])
        for start in model.starts:
            if counts[start] and not self.reachable[start].any():
                self.initial_levels[start] = np.divide(counts[start], sum(counts[start]))
        self._banded = _bandwidth(model.adjacency) <= _WIDEST_FACTORED_BAND
        self._factored = self._banded or size <= _MOST_FACTORED_VERTICES

    def first_state(self, particle: int) -> int:
        """Return the state that a particle starts in (eq. 13)."""
        return self.model.starts[particle] * self.n_energies + self._first_energy - 1

    def moves(self, particle: int, levels: np.ndarray) -> np.ndarray:
        """Eqs. 1, 2 and 4: the probability of each arc for an active particle with these V levels."""
        levels, lam = np.where(self.labelled, levels, levels.clip(LEAST_LEVEL)), self._lams[particle]
        preferences = self._random * variants.attractions(self.model, levels)[self._heads]
        has_preference = np.bincount(self._tails, preferences)[self._tails] > 0
        preferential = self._by_row(np.where(has_preference, preferences, self._random))
        return lam * preferential + (1 - lam) * self._random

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
        """Eq. 6: return the transposed transition matrix on (vertex, energy code − 1), and exhaustion."""

        def states(vertices: np.ndarray, codes: np.ndarray) -> np.ndarray:
            return np.where(codes > 0, vertices[:, None] * self.n_energies + codes - 1, self.exhausted_state)

        # Each kind of transition, as probabilities, target states and source states.
        gains, active, kinds = moves * ownership[self._heads], np.arange(1, self.n_energies + 1), []
        for chances, following in zip((moves - gains, gains), self._next_energies, strict=True):
            arcs = np.flatnonzero(chances > 0)
            ends = states(self._heads[arcs], following[active]), states(self._tails[arcs], active)
            kinds.append((np.repeat(chances[arcs], self.n_energies), *ends))
        landings = np.flatnonzero(jumps > 0)  # a particle owns the vertex to which it jumps
        exhausted = np.full(len(landings), self.exhausted_state)
        kinds.append((jumps[landings], states(landings, self._next_energies[1, :1]), exhausted))
        chances, targets, sources = (np.concatenate(parts, axis=None) for parts in zip(*kinds, strict=True))
        return sparse.csr_array((chances, (targets, sources)), shape=(self.exhausted_state + 1,) * 2)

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
        members = readout.members(model, column)
        sources = [i for k in members for i in (model.starts[k], model.homes[k])]
        unvisited = next((i for i, row in enumerate(counts) if row and i not in model.starts), sources[0])
        spreads = model.rules.reanimation != "home" and owns(model, counts, unvisited, column)
        candidates = range(model.n_vertices) if spreads else {*sources, *model.starts}
        owned = [i for i in candidates if owns(model, counts, i, column)]
        possible = np.any([self.moves(k, self.initial_levels[:, column]) > 0 for k in members], axis=0)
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
            shares = self._shares(particle, levels[:, column], ownership[:, column], tolerance)
            self.shares[:, particle] = shares
            rates[:, column] += shares
        totals = rates.sum(axis=1, keepdims=True)
        return np.divide(rates, totals, out=levels.copy(), where=self.contested[:, None])

    @property
    def contested(self) -> np.ndarray:
        """Whether each vertex is unlabelled, and has a positive share of someone's visits."""
        return self.shares.any(axis=1) & ~self.chains.labelled

    def _shares(
        self, particle: int, levels: np.ndarray, ownership: np.ndarray, tolerance: float
    ) -> np.ndarray:
        chains = self.chains
        moves, jumps = chains.moves(particle, levels), chains.jumps(particle, ownership)
        matrix = chains.transposed_transitions(moves, jumps, ownership)
        pattern = np.packbits([ownership > 0, ownership < 1]).tobytes()
        if pattern != self._classes[particle][0]:
            classes = stationary.closed_classes(matrix, self._entry_states[particle])
            self.trapped |= len(classes) > 1
            self._classes[particle] = pattern, classes[self._generator.integers(len(classes))]
            self._entry_states[particle] = self._classes[particle][1][0]
        states = self._classes[particle][1]
        self._laws[particle] = chains.stationary(matrix, states, self._laws[particle], tolerance)
        return chains.arrivals(self._laws[particle], moves, jumps)


def _energy_codes(model: Model) -> EnergyCodes:
    """Codes for a walk so long that it has met all its energies, or is past a limit."""
    per_energy = model.n_particles * model.adjacency.nnz
    try:
        codes = exhaustion_codes(initial_state(model), max(_MOST_TRANSITIONS // per_energy, 2**16))
    except BudgetExceeded:
        raise InputValueError(
            f"long_run does not support the dynamics {model.dynamics!r}, whose recharge leads to too many "
            "energies; let it round them to a grid"
        ) from None
    if (transitions := per_energy * (len(codes.energies) - 1)) > _MOST_TRANSITIONS:
        raise InputValueError(
            f"the mean field has particles × arcs × energies = {transitions:,} transitions or more, and the "
            f"limit is {_MOST_TRANSITIONS:,}; take a larger Δ or a smaller problem, or simulate"
        )
    return codes


def _bandwidth(adjacency: sparse.csr_array) -> int:
    places = np.argsort(csgraph.reverse_cuthill_mckee(adjacency))
    tails, heads = adjacency.nonzero()
    return int(np.abs(places[tails] - places[heads]).max())
