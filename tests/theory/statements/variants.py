"""Variants and models without homes, for the tests of the statements and of the reachable chain."""

from fractions import Fraction

from hypothesis import strategies

from pcl_theory import BudgetExceeded, Dynamics, solve
from pcl_theory.strategies import models


class Staying(Dynamics):
    """A particle stays where it is in place of a preferential move or a jump, and gains a third of Δ."""

    def preferential_move(self, state, particle):
        return {state.sites[particle]: 1}

    def reanimation_move(self, state, particle):
        return {state.sites[particle]: 1}

    def next_energy(self, state, particle, owns):
        if owns:
            return min(state.energies[particle] + state.model.delta / 3, Fraction(1))
        return super().next_energy(state, particle, owns)


def without_homes(model):
    return model.replace(labels={}, starts=[model.vertices[site] for site in model.starts])


def any_models():
    """Models under all rule sets, with and without homes."""
    return strategies.one_of(models(), models().map(without_homes))


def quick_steps(model, most):
    """The last step, up to 5, that has at most so many states; at least 1."""
    for t in range(1, 5):
        try:
            solve(model, t + 1, max_states=most).state_counts()
        except BudgetExceeded:
            return t
    return 5
