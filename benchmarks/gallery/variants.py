"""Simulators of the worked variants and without homes. They share no code with the variants' methods."""

from fractions import Fraction

import numpy as np

from benchmarks.gallery.batch import Array, Batch, normalised
from benchmarks.gallery.dynamics import OwnLambda
from pcl_theory import Model


class PowerBatch(Batch):
    def levels(self, k: int) -> Array:
        return super().levels(k) ** self.dynamics.power


class OwnLambdaBatch(Batch):
    def walk(self, k: int) -> Array:
        self.lam = float(self.dynamics.lams[k])
        return super().walk(k)


class CostlyBatch(Batch):
    def recharge(self, k: int, owns: Array) -> None:
        self.energy[:, k] -= np.where(owns, 0, (self.dynamics.loss - 1) * self.delta)
        super().recharge(k, owns)


class WithoutHomes(Batch):
    def fix_labels(self) -> None:
        pass

    def home(self, k: int) -> Array:
        return np.arange(self.model.n_vertices) == self.model.starts[k]

    def territory(self, k: int, owners: Array) -> Array:
        owned = owners == k
        return np.where(owned.any(axis=1, keepdims=True), owned, self.owning_nothing(k))

    def owning_nothing(self, k: int) -> Array:
        return np.ones(self.model.n_vertices)


class JumpsByDegree(WithoutHomes):
    def owning_nothing(self, k: int) -> Array:
        return normalised(self.weights.sum(axis=0, keepdims=True))


def lambdas_for(model: Model) -> OwnLambda:
    return OwnLambda(tuple(Fraction(1, k + 1) for k in range(model.n_particles)))
