"""Runs of the readable chain that may break a claim: all the short ones, and long ones with a random bias."""

import functools
import random
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csgraph

from pcl_theory.answers.state import State
from pcl_theory.chain import advance, initial_state, move_law, successors
from pcl_theory.problem.model import Model


def short_runs(model: Model) -> Iterator[list[State]]:
    """Yield a run that ends in each transition of the chain, step by step, for ever."""
    runs = [[initial_state(model)]]
    yield runs[0]
    while True:
        longer = {}
        for run in runs:
            for after, _ in successors(run[-1]):
                longer[after] = [*run, after]
                yield longer[after]
        runs = list(longer.values())


def biased_run(model: Model, steps: int, places: Sequence[int], rng: random.Random) -> Iterator[list[State]]:
    """Yield a possible run after each of its steps. Its particles tend to seek or shun one of the `places`.

    Each also has its own liking for each vertex, and for gaining energy. A fair walk would almost never keep
    doing one thing for fifty steps, as a deep counterexample must.
    """

    def taste() -> tuple[list[float], int]:
        target = rng.choice(places if places and rng.random() < 0.8 else range(model.n_vertices))
        pull = rng.choice([-1, 0, 2, 2])
        return [rng.random() - pull * far for far in _distances_to(model, target)], rng.choice([-3, 0, 0, 3])

    particles = range(model.n_particles)
    tastes = [taste()] * len(particles) if rng.random() < 0.25 else [taste() for _ in particles]
    whim = rng.choice([0.01, 0.01, 0.5, 3])

    def move(state: State, k: int) -> int:
        column, (likings, greed) = model.columns[k], tastes[k]

        def appeal(head: int) -> float:
            row = state.counts[head]
            gains = row[column] == max(row) if row else model.home_columns[head] == column
            return likings[head] + greed * gains + whim * rng.random()

        every_arc = not state.exhausted[k] and model.lam < 1
        return max(model.exact_weights(state.sites[k]) if every_arc else move_law(state, k), key=appeal)

    run = [initial_state(model)]
    yield run
    for _ in range(steps):
        run.append(advance(run[-1], [move(run[-1], k) for k in particles]))
        yield run


@functools.lru_cache(maxsize=64)
def _distances_to(model: Model, target: int) -> list[float]:
    distances = csgraph.dijkstra(model.adjacency.T, indices=target, unweighted=True)
    return np.minimum(distances, model.n_vertices).tolist()
