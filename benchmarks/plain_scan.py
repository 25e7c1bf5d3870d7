"""The speed baseline: the default rules, compiled, scanning every neighbour at every move.

Energy is a float here, so this is a yardstick for time and no reference for results.
"""

from typing import Any

import numba
import numpy as np


@numba.njit(inline="always")
def _uniform(state: Any) -> tuple[Any, float]:
    state += np.uint64(0x9E3779B97F4A7C15)
    z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, ((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@numba.njit(fastmath=True, error_model="numpy")
def run(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    homes: np.ndarray,
    lam: float,
    delta: float,
    steps: int,
    seed: int,
) -> np.ndarray:
    """Return the K x V counts after `steps` steps on a CSR graph with no isolated home."""
    size, particles = len(indptr) - 1, len(homes)
    state = np.uint64(seed) * np.uint64(0xD1342543DE82EF95) + np.uint64(12345)
    counts = np.ones((particles, size), np.int32)
    total, inverse = np.full(size, particles, np.int32), np.full(size, 1.0 / particles)
    largest, owner = np.ones(size, np.int32), np.full(size, -1, np.int32)
    labelled, slot = np.zeros(size, np.bool_), np.zeros(size, np.int32)
    territory, owned = np.empty((particles, size), np.int32), np.ones(particles, np.int32)
    for k, home in enumerate(homes):
        counts[:, home] = 0
        counts[k, home] = inverse[home] = 1
        labelled[home], owner[home], territory[k, 0] = True, k, home
    at, energy = homes.copy(), np.full(particles, 1.0 / particles)
    running = np.empty(np.max(indptr[1:] - indptr[:-1]))
    for _ in range(steps):
        for k in range(particles):
            state, u = _uniform(state)
            if energy[k] <= 1e-12:
                at[k] = territory[k, int(u * owned[k])]
                continue
            first = indptr[at[k]]
            degree, mass = indptr[at[k] + 1] - first, 0.0
            if u < lam:
                for q in range(degree):
                    j = indices[first + q]
                    mass += weights[first + q] * counts[k, j] * inverse[j]
                    running[q] = mass
            if mass == 0.0:
                for q in range(degree):
                    mass += weights[first + q]
                    running[q] = mass
            state, u = _uniform(state)
            u, chosen = u * mass, 0
            for q in range(degree - 1):
                chosen += running[q] <= u
            at[k] = indices[first + chosen]
        for k in range(particles):
            j = at[k]
            if labelled[j]:
                continue
            counts[k, j] += 1
            total[j] += 1
            inverse[j] = 1.0 / total[j]
            old = new = owner[j]
            if counts[k, j] > largest[j]:
                largest[j], new = counts[k, j], k
            elif counts[k, j] == largest[j]:
                new = -1
            if new != old:
                if old >= 0:
                    owned[old] -= 1
                    last = territory[old, owned[old]]
                    territory[old, slot[j]], slot[last] = last, slot[j]
                if new >= 0:
                    slot[j], territory[new, owned[new]] = owned[new], j
                    owned[new] += 1
                owner[j] = new
        for k in range(particles):
            energy[k] = min(1.0, energy[k] + delta) if owner[at[k]] == k else max(0.0, energy[k] - delta)
    return counts
