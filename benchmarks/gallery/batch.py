"""A right simulator that shares no code with ours, with one method per rule for the gallery to get wrong.

All runs advance together. `counts` is runs × V × columns; energies are whole multiples of `unit` above ωmin.
"""

import math
from typing import Any

import numpy as np

from pcl_theory import Model

Array = np.ndarray


class Batch:
    def __init__(self, model: Model, runs: int, seed: int) -> None:
        self.model, self.rules, self.random = model, model.rules, np.random.default_rng(seed)
        self.dynamics: Any = model.dynamics
        self.runs, self.particles = np.arange(runs), range(model.n_particles)
        self.homes, self.columns = list(model.homes), list(model.columns)
        self.weights, self.lam = model.adjacency.toarray(), float(model.lam)
        low, high = model.energy_range
        share = model.delta / (high - low)
        self.full: float = math.lcm(share.denominator, model.n_particles)
        self.delta: float = int(share * int(self.full))
        self.energy = np.full((runs, model.n_particles), self.full // model.n_particles)
        self.sites = np.tile(model.starts, (runs, 1))
        self.counts = np.ones((runs, model.n_vertices, model.n_columns), dtype=np.int64)
        self.exhausted = np.zeros(self.sites.shape, dtype=bool)
        self.t = 0
        self.prepare()
        self.start()

    @classmethod
    def run(cls, model: Model, t: int, runs: int, seed: int) -> Array:
        batch = cls(model, runs, seed)
        while batch.t < t:
            batch.step()
            batch.t += 1
        return batch.counts

    @classmethod
    def positions(cls, model: Model, t: int, runs: int, seed: int) -> Array:
        """Where the particles were, as indices: runs × (t + 1) × particles."""
        batch = cls(model, runs, seed)
        sites = [batch.sites.copy()]
        while batch.t < t:
            batch.step()
            batch.t += 1
            sites.append(batch.sites.copy())
        return np.stack(sites, axis=1)

    def prepare(self) -> None:
        """A place to spoil the parameters."""

    def start(self) -> None:
        for k in self.particles:
            self.counts[self.runs, self.sites[:, k], self.columns[k]] += 1
        self.fix_labels()

    def fix_labels(self) -> None:
        self.counts[:, self.homes] = 0
        self.counts[:, self.homes, self.columns] = 1

    def step(self) -> None:
        draws, before = self.draws(), self.owners()
        self.sites = np.column_stack([self.choose(k, before, draws[:, k]) for k in self.particles])
        for k in self.particles:
            self.visit(k)
        self.fix_labels()
        judged = self.judged(before)
        for k in self.particles:
            self.recharge(k, judged[self.runs, self.sites[:, k]] == self.columns[k])

    def draws(self) -> Array:
        return self.random.random(self.sites.shape)

    def owners(self) -> Array:
        tied = (self.counts == self.counts.max(axis=2, keepdims=True)).sum(axis=2) > 1
        return np.where(tied & (self.rules.ties == "nobody"), -1, self.counts.argmax(axis=2))

    def choose(self, k: int, owners: Array, draws: Array) -> Array:
        below = np.where(self.exhausted[:, [k]], self.jump(k, owners), self.walk(k)).cumsum(axis=1)
        return (below > draws[:, None] * below[:, -1:]).argmax(axis=1)

    def walk(self, k: int) -> Array:
        row = self.weights[self.sites[:, k]]
        pull = row * self.levels(k)
        pull = np.where(pull.any(axis=1, keepdims=True), pull, self.fallback(row))
        return self.mix(pull, row)

    def levels(self, k: int) -> Array:
        return self.counts[:, :, self.columns[k]] / self.counts.sum(axis=2)

    def fallback(self, row: Array) -> Array:
        return row

    def mix(self, pull: Array, row: Array) -> Array:
        return self.lam * normalised(pull) + (1 - self.lam) * normalised(row)

    def jump(self, k: int, owners: Array) -> Array:
        return self.home(k) if self.rules.reanimation == "home" else self.territory(k, owners)

    def home(self, k: int) -> Array:
        return np.arange(self.model.n_vertices) == self.homes[k]

    def territory(self, k: int, owners: Array) -> Array:
        return owners == self.columns[k]

    def visit(self, k: int) -> None:
        self.counts[self.runs, self.sites[:, k], self.columns[k]] += 1

    def judged(self, before: Array) -> Array:
        return self.owners() if self.rules.energy == "after" else before

    def recharge(self, k: int, owns: Array) -> None:
        self.energy[:, k] = self.clamp(self.energy[:, k] + np.where(owns, self.delta, -self.delta))
        self.exhausted[:, k] = self.energy[:, k] <= 0

    def clamp(self, energy: Array) -> Array:
        return energy.clip(0, self.full)


def normalised(weights: Array) -> Array:
    return weights / weights.sum(axis=1, keepdims=True)
