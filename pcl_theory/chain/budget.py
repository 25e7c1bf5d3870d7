"""The limits past which an enumeration stops, before it allocates."""

from dataclasses import dataclass

DEFAULT_MAX_STATES = 100_000_000
DEFAULT_MAX_MEMORY = 4 * 2**30


class BudgetExceeded(RuntimeError):
    """The states of a step do not fit the budget. `reached` is the last step that did."""

    def __init__(self, reached: int, wanted: int, cause: str) -> None:
        super().__init__(reached, wanted, cause)
        self.reached, self.wanted, self.cause = reached, wanted, cause

    def __str__(self) -> str:
        return (
            f"reached t = {self.reached} of {self.wanted}: {self.cause}. Try a smaller t, a larger budget, "
            "keep=n for rigorous bounds, estimate() for an unbiased estimate, or simulate()"
        )


@dataclass(frozen=True)
class Budget:
    """At most `max_states` states in one step, and about `max_memory` bytes in all."""

    max_states: int = DEFAULT_MAX_STATES
    max_memory: int = DEFAULT_MAX_MEMORY

    def overrun(self, states: float, memory: float) -> str | None:
        """Name the limit that so many states and bytes pass, if any."""
        if states > self.max_states:
            return f"max_states = {self.max_states:,} states"
        if memory > self.max_memory:
            return f"max_memory = {self.max_memory / 2**20:,.6g} MiB"
        return None

    def check(self, states: int, memory: int, reached: int, wanted: int) -> None:
        """Raise `BudgetExceeded` unless the step after `reached` may have that many states and bytes."""
        if limit := self.overrun(states, memory):
            raise BudgetExceeded(reached, wanted, f"step {reached + 1} needs more than {limit}")
