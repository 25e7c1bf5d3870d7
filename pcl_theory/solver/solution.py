"""What `solve` returns: the law of the chain at a step, computed when a question needs it."""

import copy
from abc import abstractmethod
from collections.abc import Hashable
from fractions import Fraction
from typing import Any, Self

from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.result import Progress, Result
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import Budget
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_count


class Solution(Result):
    """The theory's answer for `t` steps from the state `initial`.

    A question computes what it needs and is cached; it may raise `BudgetExceeded`.
    """

    def __init__(self, initial: State, t: int, budget: Budget, progress: Progress | None) -> None:
        self.model, self.initial, self.t = initial.model, initial, t
        self._budget, self._progress = budget, progress
        # Answers by (step, question), shared with the solutions that `at` returns.
        self._cache: dict[tuple[int, Hashable], Any] = {}

    @abstractmethod
    def state_counts(self) -> list[int]:
        """Return how many states the unreduced chain has at each step from 0 to t."""

    def at(self, step: int) -> Self:
        """Return the solution at an earlier step."""
        if as_count(step, "step") > self.t:
            raise InputValueError(
                f"step must be at most t = {self.t}, not {step}; solve again for a later one"
            )
        earlier = copy.copy(self)
        earlier.t = int(step)
        return earlier

    def _certain(self, value: Hashable) -> Distribution:
        return Distribution({value: Fraction(1)}, self.kind)

    def _largest_count(self, index: int, column: int) -> int:
        return self.initial.counts[index][column] + self.model.columns.count(column) * self.t

    def __repr__(self) -> str:
        return f"<Solution ({self.kind}) at t = {self.t} of {self.model}>"
