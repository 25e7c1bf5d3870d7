"""Energy as a small integer code, where 0 is exhaustion."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pcl_theory.answers.state import State
from pcl_theory.chain.equations import next_energy
from pcl_theory.runtime.budget import BudgetExceeded

_MOST_ENERGIES, _MOST_BITS = 2**15, 2**23  # of a variant, which can have 2^t energies, or as many digits
_FEW_ENERGIES = 2**10
_MOST_COMPARISONS = 10**7


@dataclass(frozen=True)
class EnergyCodes:
    """Eq. 6 as two tables from code to code, and each particle's first code."""

    after_loss: Sequence[int]
    after_gain: Sequence[int]
    starts: list[int]
    energies: list[Fraction]
    """The energy that each code stands for."""
    steps_left: Sequence[float] = ()
    """Only from `exhaustion_codes`: the fewest steps from each code to exhaustion, in rising order."""

    def first_safe(self, steps: int) -> int:
        """Return the first code that takes at least so many steps to be exhausted; all later ones do too."""
        return bisect.bisect_left(self.steps_left, steps)


def exhaustion_codes(initial: State, t: int) -> EnergyCodes:
    """Return codes for all that a walk of `t` steps can feel of the energy: when it will be exhausted.

    Only code 0 stands for a true energy; the others are given some higher one.
    """
    model = initial.model
    if "recharge" in model.local_rules.replaced:
        return _minimised(energy_codes(initial, t, further=t), t)
    # The paper's rule needs only the number of losses left, ⌈(E − ωmin)/Δ⌉.
    low, high = model.energy_range
    top = min(math.ceil((high - low) / model.delta), t + 1)
    return EnergyCodes(
        after_loss=[max(code - 1, 0) for code in range(top + 1)],
        after_gain=[min(code + 1, top) for code in range(top + 1)],
        starts=[min(math.ceil((energy - low) / model.delta), top) for energy in initial.energies],
        energies=[low] + [high] * top,
        steps_left=range(top + 1),
    )


def energy_codes(initial: State, t: int, further: int = 0) -> EnergyCodes:
    """Return a code for every energy within `t` steps, and within `further` ones while they are few."""
    model = initial.model
    frontier, bits = {model.energy_range[0], *initial.energies}, 0
    found, following = set(frontier), dict[Fraction, tuple[Fraction, Fraction]]()
    for step in range(t + further):
        if not frontier or (step >= t and (len(found) > _FEW_ENERGIES or bits > 64 * _FEW_ENERGIES)):
            break
        following |= {e: (next_energy(model, e, False), next_energy(model, e, True)) for e in frontier}
        frontier = {after for energy in frontier for after in following[energy]} - found
        found |= frontier
        bits += sum(energy.denominator.bit_length() for energy in frontier)
        if "recharge" in model.local_rules.replaced and (len(found) > _MOST_ENERGIES or bits > _MOST_BITS):
            cause = f"by step {step + 1}, recharge gives over {_MOST_ENERGIES:,} energies, or too many digits"
            raise BudgetExceeded(0, t, cause, "Try a smaller t, or let recharge round the energy to a grid")
    energies = sorted(found)
    code = {energy: i for i, energy in enumerate(energies)}
    # An energy that is first met at the last step is never left, so where it leads does not matter.
    losses, gains = ([code[following.get(e, (e, e))[owns]] for e in energies] for owns in (0, 1))
    return EnergyCodes(losses, gains, [code[energy] for energy in initial.energies], energies)


def _minimised(codes: EnergyCodes, t: int) -> EnergyCodes:
    """Merge the energies that no `t` gains and losses tell apart, and sort them by steps to exhaustion."""
    following, size = np.array([codes.after_loss, codes.after_gain]), len(codes.energies)
    classes, known = np.minimum(np.arange(size), 1), 0
    for rounds in range(t):  # Moore's algorithm
        if rounds * size > _MOST_COMPARISONS:
            classes = np.arange(size)
        if known == (known := classes.max() + 1):
            break
        loss, gain = classes[following]
        classes = np.unique((classes * known + loss) * known + gain, return_inverse=True)[1]
    merged = classes[following[:, np.unique(classes, return_index=True)[1]]]
    steps_left, reached = np.full(merged.shape[1], math.inf), np.arange(merged.shape[1]) == 0
    for steps in range(t + 1):
        steps_left[reached] = steps
        if not (reached := reached[merged].any(axis=0) & np.isinf(steps_left)).any():
            break
    order = np.argsort(steps_left, kind="stable")
    code = np.argsort(order)
    losses, gains = code[merged[:, order]].tolist()
    energies = codes.energies[:1] + codes.energies[-1:] * (len(order) - 1)
    return EnergyCodes(
        losses, gains, code[classes[codes.starts]].tolist(), energies, steps_left[order].tolist()
    )
