"""The variants of docs/variants.md, their twins on whole states, and one that changes nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pcl_theory import Dynamics, State, chain


@dataclass
class LocalPower(Dynamics):
    power: float = 2

    def attraction(self, mine: int, total: int) -> Any:
        return (mine / total) ** self.power


@dataclass
class LocalLambda(Dynamics):
    lams: tuple[Fraction, ...] = (Fraction(9, 10), Fraction(1, 5))

    def share(self, lam: Any, particle: int) -> Fraction:
        return self.lams[particle % len(self.lams)]


@dataclass
class LocalCostly(Dynamics):
    loss: int = 2

    def recharge(self, energy: Fraction, owns: bool, delta: Fraction) -> Fraction:
        return energy + delta if owns else energy - self.loss * delta


class Urn(Dynamics):
    def attraction(self, mine: int, total: int) -> int:
        return mine


class SharedTies(Dynamics):
    def owns(self, mine: int, rival: int) -> bool:
        return mine >= rival


@dataclass
class Power(Dynamics):
    power: float = 2

    def preferential_move(self, state: State, particle: int) -> Mapping[int, Any]:
        weights = state.model.exact_weights(state.sites[particle])
        pull = {j: a * chain.level(state, j, particle) ** self.power for j, a in weights.items()}
        return pull if any(pull.values()) else weights


@dataclass
class OwnLambda(Dynamics):
    lams: tuple[Fraction, ...] = (Fraction(9, 10), Fraction(1, 5))

    def preferential_share(self, state: State, particle: int) -> Fraction:
        return self.lams[particle]


@dataclass
class Costly(Dynamics):
    loss: int = 2

    def next_energy(self, state: State, particle: int, owns: bool) -> Fraction:
        low, high = state.model.energy_range
        change = state.model.delta * (1 if owns else -self.loss)
        return min(high, max(low, state.energies[particle] + change))


class Same(Dynamics):
    def move_law(self, state: State, particle: int) -> Mapping[int, Any]:
        return super().move_law(state, particle)

    def preferential_share(self, state: State, particle: int) -> Fraction:
        return super().preferential_share(state, particle)

    def random_move(self, state: State, particle: int) -> Mapping[int, Any]:
        return super().random_move(state, particle)

    def preferential_move(self, state: State, particle: int) -> Mapping[int, Any]:
        return super().preferential_move(state, particle)

    def reanimation_move(self, state: State, particle: int) -> Mapping[int, Any]:
        return super().reanimation_move(state, particle)

    def next_energy(self, state: State, particle: int, owns: bool) -> Fraction:
        return super().next_energy(state, particle, owns)
