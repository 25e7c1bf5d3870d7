"""Energies as small integers, exactly, for any Δ and range.

Under the paper's eq. 6, an energy is ωmin, E(0) or ωmax plus a whole number of Δs, so E − ωmin has one of
three remainders modulo Δ. Its code is 3 × the quotient + the rank of the remainder. Codes keep the order of
energies, so eq. 6 becomes ±3, clamped between 0 and the code of ωmax.
"""

import itertools
from fractions import Fraction

import numpy as np

from pcl_sim.engine.kernel.layout import ENERGY_STEP
from pcl_theory.problem.model import Model

MOST_STEPS = 2**58


class EnergyScale:
    """The codes of a model's energies: 0 is ωmin, `first` is E(0) and `top` is ωmax.

    >>> scale = EnergyScale(Model([[0, 1], [1, 0]], {0: "red", 1: "blue"}, delta="2/5"))
    >>> scale.first, scale.top, scale.energy(scale.first - ENERGY_STEP)
    (4, 8, Fraction(1, 10))
    """

    def __init__(self, model: Model) -> None:
        self._low, high = model.energy_range
        self._delta = model.delta
        first, first_rest = divmod((high - self._low) / model.n_particles, model.delta)
        top, top_rest = divmod(high - self._low, model.delta)
        self._remainders = sorted({Fraction(0), first_rest, top_rest})
        # An end that no run can reach may as well be nearer, which keeps the codes within 64 bits.
        below, above = min(first, 2 * MOST_STEPS), min(top - first, 2 * MOST_STEPS)
        self._skipped = first - below
        self.first = ENERGY_STEP * below + self._remainders.index(first_rest)
        self.top = ENERGY_STEP * (below + above) + self._remainders.index(top_rest)

    def energy(self, code: int) -> Fraction:
        """Return the energy that a code stands for."""
        quotient, rank = divmod(int(code), ENERGY_STEP)
        return self._low + (quotient + self._skipped) * self._delta + self._remainders[rank]


def tabulated(low: Fraction, energies: np.ndarray) -> tuple[tuple[Fraction, ...], np.ndarray]:
    """Return ωmin and the distinct ones of a variant's energies, in order, and each one's place among them.

    >>> tabulated(Fraction(0), np.array([[Fraction(1, 2), Fraction(1, 3)]]))[1].tolist()
    [[2, 1]]
    """
    ratios = [energy.as_integer_ratio() for energy in energies.flat]  # which hash faster than fractions
    table = tuple(sorted({low, *itertools.starmap(Fraction, set(ratios))}))
    code_of = {energy.as_integer_ratio(): code for code, energy in enumerate(table)}
    return table, np.array([code_of[ratio] for ratio in ratios], np.int64).reshape(energies.shape)
