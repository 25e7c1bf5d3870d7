"""Every state and transition of the first t steps, with no reduction, from any engine.

States are numbered within their step, and so are the transitions that lead to a step.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from pcl_theory.answers.state import State
from pcl_theory.engines.forward import Route, Step, Sums
from pcl_theory.engines.interface import Engine
from pcl_theory.engines.settings import Settings
from pcl_theory.problem.model import Model
from pcl_theory.runtime.job import Job

_WORKING_BYTES_PER_TRANSITION = 32  # of the arrays that are made of one step's transitions at a time

Trajectory = tuple[State, ...]

Masks = Sequence[np.ndarray]
"""For each step from 1 on, whether each of its transitions is taken."""


class Enumeration:
    """The `layers` of the chain from `start`, with the `targets` of each step.

    Each long part of the work takes one of the `jobs`. So many bytes are `held` already.
    """

    def __init__(
        self, engine: type[Engine], start: State, t: int, jobs: Iterator[Job], held: int = 0
    ) -> None:
        self.engine, self.start, self.model, self.t, self.jobs = engine, start, start.model, t, jobs
        job = next(jobs)
        forward = self._forward = engine(start, Settings(job.budget)).listing(t, job)
        forward.held += held
        self.budget, self.layers, self._steps = job.budget, [forward.states], dict[int, Step]()
        for step in forward.steps():
            self.layers.append(forward.states)
            self._steps[step] = forward.transitions
            n_transitions = len(forward.transitions.targets)
            forward.allow(_WORKING_BYTES_PER_TRANSITION * n_transitions)
            # Beside the layer: a mask of the transitions, other targets, and each state's count matrix.
            forward.held += forward.nbytes + 6 * n_transitions + 4 * forward.sizes[-1]
        self.sizes, self.held = forward.sizes, forward.held
        self.targets = [np.zeros(0, np.uint32), *(step.targets for step in self._steps.values())]

    def allow(self, memory: int) -> None:
        """Raise `BudgetExceeded` unless so many more bytes fit beside those `held`."""
        self.budget.check(0, self.held + memory, max(self.t - 1, 0), self.t)

    def matrix_numbers(self, step: int) -> np.ndarray:
        """Number the count matrices of a step as they first appear, and return each state's."""
        return self._forward.count_numbers(self.layers[step])

    def sums(self, step: int, groups: np.ndarray, taken: Masks = (), *, skips_first: bool = False) -> Sums:
        """Return the probability of each group of a step's states, by all transitions or those `taken`.

        If it `skips_first`, each transition of step 1 has the factor 1.
        """
        if step == 0:
            return Sums(np.ones(1, object), 1)
        routes, self._forward.held = [], self.held
        for earlier in range(1, step + 1):
            targets, size = self.targets[earlier], self.sizes[earlier]
            if earlier == step:
                targets, size = groups.astype(np.uint32)[targets], int(groups.max()) + 1
            if taken:
                targets = np.where(taken[earlier - 1], targets, np.uint32(size))
            routes.append(Route(self._steps[earlier], targets, size))
        return self._forward.sums(routes, next(self.jobs), skips_first=skips_first)

    def sources(self, step: int) -> np.ndarray:
        """Return the state that each transition to a step leaves."""
        return np.repeat(np.arange(self.sizes[step - 1]), np.diff(self._steps[step].starts))

    def trajectories(self, step: int, indices: np.ndarray) -> tuple[list[Trajectory], list[Fraction]]:
        """Return a trajectory to each of some states of a step, and its probability."""
        states, probabilities = [], [Fraction(1)] * len(indices)
        for earlier in range(step, 0, -1):
            states.append(self.layers[earlier].take(indices).states())
            # States are numbered as they first appear, so the running maximum finds the first way to each.
            transitions = np.searchsorted(np.maximum.accumulate(self.targets[earlier]), indices)
            factors = self._steps[earlier].probabilities(transitions)
            probabilities = [p * factor for p, factor in zip(probabilities, factors, strict=True)]
            indices = self._steps[earlier].sources(transitions)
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
                [after] = self.layers[step].take(self.targets[step][first]).states()
                return (*self.trajectory(step - 1, self._steps[step].sources(first)[0]), after)
        return None


def rebound(states: Iterable[State], model: Model) -> list[State]:
    """Return equal states of another model."""
    return [dataclasses.replace(state, model=model) for state in states]
