"""The finitely many ways in which Δ can act on the first t steps. docs/conjectures.md has the proofs."""

import math
from fractions import Fraction
from typing import NamedTuple

from pcl_theory.problem.checks import require_model
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.problem.support import Support

SUPPORT = Support(
    "the reduction of Δ to its regimes",
    without_homes=True,
    ties=("nobody", "first"),
    energy=("after", "before"),
    reanimation=("territory", "home"),
    teams=("rivals", "shared"),
)

_MOST_REGIMES = 100_000


class Regime(NamedTuple):
    """The values low ≤ Δ < high, which all give the same law of the counts and positions.

    Parameters
    ----------
    low : Fraction
        It belongs to the regime, unless it is 0.
    high : Fraction or float
        Infinite in the first regime.
    delta : Fraction
        A value in the regime, to stand for it.
    """

    low: Fraction
    high: Fraction | float
    delta: Fraction

    def __repr__(self) -> str:
        lower = f"{self.low} ≤" if self.low else "0 <"
        upper = "" if self.high == math.inf else f" < {self.high}"
        return f"Regime({lower} Δ{upper}, delta={self.delta})"


def delta_regimes(model: Model, t: int) -> list[Regime]:
    """Cut all Δ > 0 into intervals, within each of which the walk has one law up to step `t`.

    A walk feels Δ only through the number of losses that exhaust a full particle (eqs. 6 and 7). The
    energies themselves do differ within a regime.

    Parameters
    ----------
    model : Model
        With the paper's dynamics. Its number of particles K and its energy range matter.
    t : int
        The last step.

    Returns
    -------
    list of Regime
        K(t − 1) + 1 of them, and at least one, from the largest Δ to the smallest.

    Examples
    --------
    >>> delta_regimes(Model([[0, 1], [1, 0]], {0: "red", 1: "blue"}), 2)
    [Regime(1 ≤ Δ, delta=1), Regime(1/2 ≤ Δ < 1, delta=1/2), Regime(0 < Δ < 1/2, delta=1/3)]
    """
    require_model(model)
    SUPPORT.require(model)
    count = _count(model, as_count(t, "t"))
    if count > _MOST_REGIMES:
        raise InputValueError(
            f"t = {t:,} has {count:,} regimes of Δ, and at most {_MOST_REGIMES:,} are listed"
        )
    deltas = [_span(model) / losses for losses in range(1, count + 1)]
    lows = [*deltas[:-1], Fraction(0)]
    highs: list[Fraction | float] = [math.inf, *deltas[:-1]]
    return list(map(Regime, lows, highs, deltas))


def standard_delta(model: Model, delta: Fraction, t: int) -> Fraction:
    """Return a Δ that gives the walk the same law up to step `t`; a whole regime gets the same one.

    Regimes in which the particles start alike share it too, if the ceiling on energy cannot be felt in time.
    """
    SUPPORT.require(model)
    losses = min(math.ceil(_span(model) / delta), _count(model, t))
    at_start = math.ceil(Fraction(losses, model.n_particles))
    least_with_that_start = model.n_particles * (at_start - 1) + 1
    least_unfelt = (t + at_start) // 2
    return _span(model) / min(losses, max(least_with_that_start, least_unfelt))


def varied_deltas(model: Model, t: int) -> list[Fraction]:
    """Return the model's own Δ and one from inside each regime, for a statement that reads energies.

    These do not divide the energy range, so a particle overshoots its ends.
    """
    inner = [2 * _span(model) / (2 * losses - 1) for losses in range(_count(model, t), 0, -1)]
    return list(dict.fromkeys([model.delta, *inner]))


def _count(model: Model, t: int) -> int:
    return model.n_particles * max(t - 1, 0) + 1


def _span(model: Model) -> Fraction:
    low, high = model.energy_range
    return high - low
