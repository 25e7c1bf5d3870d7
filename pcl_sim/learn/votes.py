"""From the particles' visits to class probabilities."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pcl_sim.engine import Summary
from pcl_sim.learn.neighbours import NeighbourGraph

_TRUST_IN_A_GUESS = 0.5


def neighbourhood_votes(summary: Summary, neighbours: NeighbourGraph | None) -> np.ndarray:
    """Return V × classes probabilities: the weighted mean of the neighbours' shares of visits.

    A team's visits are counted per particle, so that a class does not win by having more labels.
    Where no particle came, the answer is a guess, and is moved half way to equal probabilities.
    """
    model = summary.model
    homes, sizes = list(model.homes), np.bincount(model.teams)
    shares = as_shares(summary.visits / sizes)
    shares[homes] = summary.mean[homes]
    edges = model.adjacency.maximum(model.adjacency.T)
    votes = as_shares(edges @ shares)
    votes[homes] = shares[homes]
    _guess_the_rest(votes, edges, neighbours)
    votes[~votes.any(axis=1)] = sizes / sizes.sum()
    unreached = summary.reached == 0
    votes[unreached] = _TRUST_IN_A_GUESS * votes[unreached] + (1 - _TRUST_IN_A_GUESS) / len(sizes)
    return votes


def as_shares(votes: np.ndarray) -> np.ndarray:
    """Return the rows scaled to sum to 1; a row of zeros stays as it is."""
    totals = votes.sum(axis=1, keepdims=True)
    return np.divide(votes, totals, out=np.zeros(votes.shape), where=totals > 0)


def leaders(probabilities: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Return the most probable column of each row. Ties are drawn by lot, so they favour no class."""
    tied = probabilities >= probabilities.max(axis=1, keepdims=True) - 1e-12
    return np.where(tied, generator.random(probabilities.shape), -1).argmax(axis=1)


def _guess_the_rest(votes: np.ndarray, edges: sparse.csr_array, neighbours: NeighbourGraph | None) -> None:
    """Copy to each vertex without votes those of the nearest with some: along edges, or else by features."""
    voted = votes.any(axis=1)
    if voted.all():
        return
    known = np.flatnonzero(voted)
    sources = csgraph.dijkstra(
        edges, indices=known, unweighted=True, min_only=True, return_predecessors=True
    )[2]
    cut_off = np.flatnonzero(sources < 0)
    if len(cut_off):
        sources[cut_off] = neighbours.nearest(cut_off, known) if neighbours else cut_off
    votes[:] = votes[sources]
