"""Energy as a small integer code, where 0 is exhaustion."""

import math
from dataclasses import dataclass
from fractions import Fraction

from pcl_theory.answers.state import State
from pcl_theory.chain.equations import next_energy


@dataclass(frozen=True)
class EnergyCodes:
    """Eq. 6 as two tables from code to code, and each particle's first code."""

    after_loss: list[int]
    after_gain: list[int]
    starts: list[int]
    energies: list[Fraction]
    """The energy that each code stands for."""


def losses_left(state: State) -> list[int]:
    """Return how many losses in a row exhaust each particle: ⌈(E − ωmin)/Δ⌉."""
    model = state.model
    return [math.ceil((energy - model.energy_range[0]) / model.delta) for energy in state.energies]


def loss_codes(initial: State, t: int) -> EnergyCodes:
    """Return the codes of losses left, which is all that a walk of `t` steps can feel of the energy.

    Only code 0 stands for a true energy; the others are given ωmax.
    """
    low, high = initial.model.energy_range
    top = min(math.ceil((high - low) / initial.model.delta), t + 1)
    return EnergyCodes(
        after_loss=[max(code - 1, 0) for code in range(top + 1)],
        after_gain=[min(code + 1, top) for code in range(top + 1)],
        starts=[min(losses, top) for losses in losses_left(initial)],
        energies=[low] + [high] * top,
    )


def energy_codes(initial: State, t: int) -> EnergyCodes:
    """Return a code for every energy that can occur within `t` steps."""
    model = initial.model
    frontier = {model.energy_range[0], *initial.energies}
    found = set(frontier)
    for _ in range(t):
        frontier = {next_energy(model, energy, owns) for energy in frontier for owns in (True, False)} - found
        if not frontier:
            break
        found |= frontier
    energies = sorted(found)
    code = {energy: i for i, energy in enumerate(energies)}
    # An energy that is first met at step t is never left, so where it leads does not matter.
    losses, gains = ([code.get(next_energy(model, e, owns), 0) for e in energies] for owns in (False, True))
    return EnergyCodes(losses, gains, [code[energy] for energy in initial.energies], energies)
