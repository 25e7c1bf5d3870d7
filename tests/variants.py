"""The worked variants of docs/variants.md, and one that changes nothing."""

from dataclasses import dataclass
from fractions import Fraction

from pcl_theory import Dynamics, chain


@dataclass
class Power(Dynamics):
    power: float = 2

    def preferential_move(self, state, particle):
        weights = state.model.exact_weights(state.sites[particle])
        pull = {j: a * chain.level(state, j, particle) ** self.power for j, a in weights.items()}
        return pull if any(pull.values()) else weights


@dataclass
class OwnLambda(Dynamics):
    lams: tuple[Fraction, ...] = (Fraction(9, 10), Fraction(1, 5))

    def preferential_share(self, state, particle):
        return self.lams[particle]


@dataclass
class Costly(Dynamics):
    loss: int = 2

    def next_energy(self, state, particle, owns):
        low, high = state.model.energy_range
        change = state.model.delta * (1 if owns else -self.loss)
        return min(high, max(low, state.energies[particle] + change))


class Same(Dynamics):
    def move_law(self, state, particle):
        return super().move_law(state, particle)

    def preferential_share(self, state, particle):
        return super().preferential_share(state, particle)

    def random_move(self, state, particle):
        return super().random_move(state, particle)

    def preferential_move(self, state, particle):
        return super().preferential_move(state, particle)

    def reanimation_move(self, state, particle):
        return super().reanimation_move(state, particle)

    def next_energy(self, state, particle, owns):
        return super().next_energy(state, particle, owns)
