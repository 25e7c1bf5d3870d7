"""Simulators of the worked variants and without homes. They share no code with the variants' methods."""

from fractions import Fraction

import numpy as np

from tests.sim.testing.batch import Batch, normalised
from tests.variants import OwnLambda


class PowerBatch(Batch):
    def levels(self, k):
        return super().levels(k) ** self.model.dynamics.power


class OwnLambdaBatch(Batch):
    def walk(self, k):
        self.lam = float(self.model.dynamics.lams[k])
        return super().walk(k)


class CostlyBatch(Batch):
    def recharge(self, k, owns):
        self.energy[:, k] -= np.where(owns, 0, (self.model.dynamics.loss - 1) * self.delta)
        super().recharge(k, owns)


class WithoutHomes(Batch):
    def fix_labels(self):
        pass

    def home(self, k):
        return np.arange(self.model.n_vertices) == self.model.starts[k]

    def territory(self, k, owners):
        owned = owners == k
        return np.where(owned.any(axis=1, keepdims=True), owned, self.owning_nothing(k))

    def owning_nothing(self, k):
        return np.ones(self.model.n_vertices)


class JumpsByDegree(WithoutHomes):
    def owning_nothing(self, k):
        return normalised(self.weights.sum(axis=0, keepdims=True))


def lambdas_for(model):
    return OwnLambda(tuple(Fraction(1, k + 1) for k in range(model.n_particles)))
