"""Saying early what a long request is likely to need, from two pilot passes at smaller t.

Their sizes are carried on as a power of t. That errs on the low side, as the power rises with t.
"""

import math
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from pcl_theory.runtime.budget import Budget, BudgetExceeded

if TYPE_CHECKING:
    from pcl_theory.engines.packed.forward import PackedPass

_PILOT_TRANSITIONS = 2_000_000  # a few tenths of a second
_LONG_TRANSITIONS = 300_000_000
_LONG_SECONDS = 45
_SECONDS_PER_WORD = 25e-9  # of a transition, in a large layer
_EXACT_TIME = 5  # at least so many times that of floats


def needs_pilots(forward: "PackedPass") -> bool:
    """Return whether the pass has done as much as pilots cost, and would be long if it grew on as now."""
    growth, ahead = max(forward.sizes[-1] / forward.sizes[-2], 1), forward.t - forward.step
    return (
        ahead > 2
        and forward.n_transitions * growth >= _PILOT_TRANSITIONS
        and math.log(forward.n_transitions) + (ahead - 1) * math.log(growth) >= math.log(_LONG_TRANSITIONS)
    )


def foretell(forward: "PackedPass", pilot: Callable[[int, Budget], "PackedPass"]) -> None:
    """Refuse a pass that is likely to need several budgets, and announce one that will take minutes."""
    t, budget, later = forward.t, forward.budget, forward.step + 2
    earlier = later - 2 * max(1, later // 8)  # of the same parity
    if earlier < 2:
        return
    spare = Budget(budget.max_states, max(budget.max_memory - forward.held - forward.nbytes, 1))

    def size(steps: int) -> tuple[int, int]:
        done = pilot(steps, spare)
        return max(done.sizes), done.n_transitions

    def extrapolated(before: int, after: int) -> float:
        power = math.log(max(after / before, 1)) / math.log(later / earlier)
        return after * math.exp(min(power * math.log(t / later), 200))

    try:
        states, transitions = map(extrapolated, size(earlier), size(later))
    except BudgetExceeded:  # the pass itself will soon say so
        return
    words = forward.layer.shape[1]
    memory = states * (16 * words + 8) + 4 * transitions * forward.recording
    seconds = transitions * words * _SECONDS_PER_WORD * (_EXACT_TIME if forward.recording else 1)
    needs = (
        f"{_rough(states)} states in a step, {_rough(memory / 2**20)} MiB and {_rough(seconds / 60)} minutes"
    )
    # Once energies count, the power can also fall, by about 1 for each particle, as their number is bounded.
    codes, margin = forward.encoding.codes, 2.0
    if forward.encoding.has_energies or min(codes.starts) < codes.first_safe(later):
        margin *= (t / later) ** min(len(codes.starts), 10)
    if limit := budget.overrun(states / margin, memory / margin):
        cause = f"at this rate of growth, it is likely to need {needs} or more, far more than"
        raise BudgetExceeded(forward.step, t, cause, budget.advice, limit)
    if seconds >= _LONG_SECONDS:
        warnings.warn(
            f"t = {t} is likely to need {needs} or more (an estimate); the budget is {budget.max_states:,} "
            f"states and {budget.max_memory / 2**20:,.0f} MiB",
            stacklevel=2,
        )


def _rough(number: float) -> str:
    return f"{max(float(f'{number:.2g}'), 1):,.0f}" if number < 1e15 else f"{number:.0e}"
