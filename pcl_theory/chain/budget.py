"""The limits past which an enumeration stops, before it allocates."""

from dataclasses import dataclass
from typing import Any

DEFAULT_MAX_STATES = 100_000_000
DEFAULT_MAX_MEMORY = 4 * 2**30


class BudgetExceeded(RuntimeError):
    """The states of a step do not fit the budget. `reached` is the last step that did."""

    def __init__(self, reached: int, wanted: int, limit: str) -> None:
        super().__init__(
            f"reached t = {reached} of {wanted}: step {reached + 1} needs more than {limit}. Try a smaller t, "
            "a larger budget, keep=n for rigorous bounds, estimate() for an unbiased estimate, or simulate()"
        )
        self.reached, self.wanted, self.limit = reached, wanted, limit

    def __reduce__(self) -> tuple[Any, ...]:
        return BudgetExceeded, (self.reached, self.wanted, self.limit)


@dataclass(frozen=True)
class Budget:
    """At most `max_states` states in one step, and about `max_memory` bytes for them."""

    max_states: int = DEFAULT_MAX_STATES
    max_memory: int = DEFAULT_MAX_MEMORY

    def check(self, states: int, memory: int, reached: int, wanted: int) -> None:
        """Raise `BudgetExceeded` unless the step after `reached` may have that many states and bytes."""
        if states > self.max_states:
            raise BudgetExceeded(reached, wanted, f"max_states = {self.max_states:,} states")
        if memory > self.max_memory:
            raise BudgetExceeded(reached, wanted, f"max_memory = {self.max_memory / 2**20:,.6g} MiB")
