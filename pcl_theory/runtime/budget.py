"""The limits past which an enumeration stops, before it allocates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pcl_theory.problem.errors import worded
from pcl_theory.problem.numbers import as_count

DEFAULT_MAX_STATES = 100_000_000
DEFAULT_MAX_MEMORY = 4 * 2**30

SMALLER_OR_LARGER = "Try a smaller t or a larger budget"


@dataclass(frozen=True)
class Overrun:
    """The limit that some work passes: "states" or "memory", and how much of that is allowed."""

    of: str
    amount: str

    def __str__(self) -> str:
        return worded(f"max_{self.of} = {self.amount}", f"{self.amount} (--max-{self.of})")


class BudgetExceeded(RuntimeError):
    """The states of a step do not fit `max_states` or `max_memory`.

    Parameters
    ----------
    reached : int
        The last step that was finished.
    wanted : int
        The step that was asked for.
    cause : str
        Which step needs more than which limit.
    advice : str, optional
        What to try instead.
    limit : object, optional
        The limit that is passed, with which `cause` then ends.
    """

    def __init__(
        self,
        reached: int,
        wanted: int,
        cause: str,
        advice: str = SMALLER_OR_LARGER,
        limit: Overrun | None = None,
    ) -> None:
        super().__init__(reached, wanted, cause, advice, limit)
        self.reached, self.wanted, self._cause, self.advice, self.limit = self.args

    @property
    def cause(self) -> str:
        """Which step needs more than which limit."""
        return f"{self._cause} {self.limit}" if self.limit else self._cause

    def __str__(self) -> str:
        return f"reached t = {self.reached} of {self.wanted}: {self.cause}. {self.advice}"


def trend_reach(step: int, grows_until: float) -> float:
    """Return how far the trend at `step` may be carried, if layers can shrink after `grows_until`."""
    return max(2 * step, grows_until)


@dataclass(frozen=True)
class Budget:
    """At most `max_states` states in one step, and about `max_memory` bytes in all; else the `advice`."""

    max_states: int = DEFAULT_MAX_STATES
    max_memory: int = DEFAULT_MAX_MEMORY
    advice: str = SMALLER_OR_LARGER

    def __post_init__(self) -> None:
        for name in ("max_states", "max_memory"):
            object.__setattr__(self, name, as_count(getattr(self, name), name, minimum=1))

    def overrun(self, states: float, memory: float) -> Overrun | None:
        """Return the limit that so many states and bytes pass, if any."""
        if states > self.max_states:
            return Overrun("states", f"{self.max_states:,} states")
        if memory > self.max_memory:
            return Overrun("memory", f"{self.max_memory / 2**20:,.6g} MiB")
        return None

    def check(self, states: float, memory: float, reached: int, wanted: int) -> None:
        """Raise `BudgetExceeded` unless the step after `reached` may have that many states and bytes."""
        if limit := self.overrun(states, memory):
            raise BudgetExceeded(reached, wanted, f"step {reached + 1} needs more than", self.advice, limit)

    def check_trend(
        self, sizes: Sequence[int], memory: int, wanted: int, *, widest: float, margin: float
    ) -> None:
        """Raise `BudgetExceeded` if steps of these `sizes` head `margin` times past it by the step `widest`.

        The last of them takes `memory` bytes. The trend is the power of t through two recent steps, of the
        same parity once there are such.
        """
        step = len(sizes) - 1
        earlier = max(step - 2, 1)
        if step < 2 or sizes[step] <= sizes[earlier]:
            return
        power = math.log(sizes[step] / sizes[earlier]) / math.log(step / earlier)
        growth = (max(widest, step) / step) ** min(power, 40) / margin
        if limit := self.overrun(growth * sizes[step], growth * memory):
            cause = f"at this rate of growth, step {wanted} needs far more than"
            raise BudgetExceeded(step, wanted, cause, self.advice, limit)
