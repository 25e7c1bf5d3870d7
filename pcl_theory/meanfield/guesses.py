"""Where the searches for limits begin."""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csgraph

from pcl_theory.meanfield.frozen import FrozenChains

_MOST_PERMUTATIONS = 24
_CLOSEST_VERTICES = 3


def fresh_guesses(chains: FrozenChains, generator: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield for ever: territories around the homes, even levels, the territories exchanged, then any."""
    model = chains.model
    columns = np.array(model.columns)
    distances = _distances(chains, np.array(model.homes))
    own = np.column_stack([distances[:, columns == column].min(axis=1) for column in range(model.n_columns)])
    yield admissible(chains, _territories(own))
    yield chains.initial_levels
    orders = itertools.islice(itertools.permutations(range(model.n_columns)), 1, _MOST_PERMUTATIONS)
    while True:
        for order in itertools.islice(orders, 1):
            yield admissible(chains, _territories(own[:, order]))
        centres = _distances(chains, generator.integers(model.n_vertices, size=model.n_columns))
        yield admissible(chains, _territories(centres + generator.random(centres.shape)))
        yield admissible(chains, generator.dirichlet(np.ones(model.n_columns), model.n_vertices))


def neighbouring_guesses(
    chains: FrozenChains, levels: np.ndarray, contested: np.ndarray
) -> Iterator[np.ndarray]:
    """Yield a limit's levels with one of its most closely contested vertices given to the runner-up."""
    if chains.model.n_columns == 1:
        return
    vertices = np.flatnonzero(contested)
    second, first = np.argsort(levels[vertices], axis=1)[:, -2:].T
    for at in np.argsort(levels[vertices, first] - levels[vertices, second])[:_CLOSEST_VERTICES]:
        guess = levels.copy()
        guess[vertices[at], second[at]] = 1.5 * levels[vertices[at], first[at]]
        yield admissible(chains, guess)


def admissible(chains: FrozenChains, weights: np.ndarray) -> np.ndarray:
    """Return levels in proportion to `weights`, but only for the columns that can reach each vertex."""
    weights = weights.clip(1e-6) * chains.reachable
    totals = weights.sum(axis=1, keepdims=True)
    return np.divide(weights, totals, out=chains.initial_levels.copy(), where=totals > 0)


def _distances(chains: FrozenChains, sources: np.ndarray) -> np.ndarray:
    found = csgraph.dijkstra(chains.model.adjacency, indices=sources, unweighted=True)
    return found.T.clip(max=chains.model.n_vertices)


def _territories(distances: np.ndarray) -> np.ndarray:
    return 0.05 + np.exp(distances.min(axis=1, keepdims=True) - distances)
