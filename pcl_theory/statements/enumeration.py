"""Every state and transition of the first t steps, with no reduction, from either engine.

States are numbered within their step, and so are the transitions that lead to a step.
"""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

import numpy as np

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.state import State
from pcl_theory.answers.unpacking import whole_states
from pcl_theory.problem.model import Model
from pcl_theory.solver.job import Job

Trajectory = tuple[State, ...]

Masks = Sequence[np.ndarray]
"""For each step from 1 on, whether each of its transitions is taken."""


class Enumeration(ABC):
    """The chain from `start`. State i of step s − 1 has the transitions from ``starts[s][i]`` on."""

    def __init__(self, start: State, t: int, job: Job) -> None:
        self.start, self.model, self.t, self.budget = start, start.model, t, job.budget
        self.sizes = [1]
        self.starts = [np.zeros(1, np.int64)]
        self.targets = [np.zeros(0, np.uint32)]
        self.held = 0
        """The bytes that it keeps."""

    @abstractmethod
    def states(self, step: int, indices: np.ndarray | None = None) -> StateArrays:
        """Return some states of a step, or all."""

    @abstractmethod
    def matrix_numbers(self, step: int) -> np.ndarray:
        """Number the count matrices of a step as they first appear, and return each state's."""

    @abstractmethod
    def probabilities(self, step: int, transitions: np.ndarray) -> list[Fraction]:
        """Return the probabilities of some transitions."""

    @abstractmethod
    def unclamped(self, step: int, report: Callable[[float], None]) -> np.ndarray:
        """Return whether each transition meets eq. 19 as printed."""

    @abstractmethod
    def sums(
        self,
        step: int,
        groups: np.ndarray,
        job: Job,
        taken: Masks | None = None,
        *,
        skips_first: bool = False,
    ) -> list[Fraction]:
        """Return the probability of each group of a step's states, by the transitions that are `taken`.

        If it `skips_first`, each transition of step 1 has the factor 1.
        """

    def allow(self, memory: int) -> None:
        """Raise `BudgetExceeded` unless so many more bytes fit."""
        self.budget.check(0, self.held + memory, max(self.t - 1, 0), self.t)

    def sources(self, step: int, transitions: np.ndarray) -> np.ndarray:
        """Return the state that each of some transitions leaves."""
        return np.searchsorted(self.starts[step], transitions, side="right") - 1

    def trajectories(self, step: int, indices: np.ndarray) -> tuple[list[Trajectory], list[Fraction]]:
        """Return a trajectory to each of some states of a step, and its probability."""
        states, probabilities = [], [Fraction(1)] * len(indices)
        for earlier in range(step, 0, -1):
            states.append(whole_states(self.states(earlier, indices)))
            # States are numbered as they first appear, so the running maximum finds the first way to each.
            transitions = np.searchsorted(np.maximum.accumulate(self.targets[earlier]), indices)
            factors = self.probabilities(earlier, transitions)
            probabilities = [p * factor for p, factor in zip(probabilities, factors, strict=True)]
            indices = self.sources(earlier, transitions)
        states.append([self.start] * len(indices))
        return list(zip(*reversed(states), strict=True)), probabilities

    def trajectory(self, step: int, index: int) -> Trajectory:
        """Return a trajectory to one state of a step."""
        return self.trajectories(step, np.array([index]))[0][0]

    def first_left_out(self, taken: Masks) -> Trajectory | None:
        """Return an earliest trajectory whose last transition is not taken, if there is one."""
        for step, mask in enumerate(taken, 1):
            if not mask.all():
                first = np.array([mask.argmin()])
                [after] = whole_states(self.states(step, self.targets[step][first]))
                return (*self.trajectory(step - 1, self.sources(step, first)[0]), after)
        return None


def without_variant(model: Model) -> Model:
    """Return the model that the paper's formulas are about, so that a variant can be held against them."""
    return model if model.dynamics is None else model.replace(dynamics=None)


def rebound(states: Iterable[State], model: Model) -> list[State]:
    """Return equal states of another model."""
    return [dataclasses.replace(state, model=model) for state in states]
