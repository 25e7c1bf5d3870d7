"""Energy as a small integer: a rung on a ladder, where rung 0 is exhaustion."""

import math
from dataclasses import dataclass
from fractions import Fraction

from pcl_theory.answers.state import State
from pcl_theory.chain.equations import next_energy


@dataclass(frozen=True)
class Ladder:
    """Eq. 6 as two tables: the rung after a gain (`up`) and after a loss (`down`)."""

    up: list[int]
    down: list[int]
    starts: list[int]
    energies: list[Fraction]
    """The energy on each rung; empty where the ladder only counts losses."""


def losses_left(state: State) -> list[int]:
    """Return how many losses in a row exhaust each particle: ⌈(E − ωmin)/Δ⌉."""
    model = state.model
    return [math.ceil((energy - model.energy_range[0]) / model.delta) for energy in state.energies]


def loss_ladder(initial: State, t: int) -> Ladder:
    """Return the ladder of losses left, which is all that a walk of `t` steps can feel of the energy."""
    low, high = initial.model.energy_range
    top = min(math.ceil((high - low) / initial.model.delta), t)
    rungs = range(top + 1)
    starts = [min(losses, top) for losses in losses_left(initial)]
    return Ladder([min(rung + 1, top) for rung in rungs], [max(rung - 1, 0) for rung in rungs], starts, [])


def energy_ladder(initial: State, t: int) -> Ladder:
    """Return the ladder of every energy that can occur within `t` steps."""
    model = initial.model
    found = frontier = {model.energy_range[0], *initial.energies}
    for _ in range(t):
        frontier = {next_energy(model, energy, owns) for energy in frontier for owns in (True, False)} - found
        if not frontier:
            break
        found = found | frontier
    energies = sorted(found)
    rung = {energy: i for i, energy in enumerate(energies)}
    # An energy that is first met at step t is never left, so where it leads does not matter.
    up, down = ([rung.get(next_energy(model, e, owns), 0) for e in energies] for owns in (True, False))
    return Ladder(up, down, [rung[energy] for energy in initial.energies], energies)
