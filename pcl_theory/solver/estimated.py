"""An unbiased estimate of the laws at any t: the solver's expansion, resampled when it outgrows n states."""

import functools
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from pcl_theory.answers.distribution import Distribution, Kind
from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import Budget
from pcl_theory.solver.compiled import CompiledSolution
from pcl_theory.solver.forward import Front
from pcl_theory.solver.solution import Solution
from pcl_theory.solver.thinning import Thinning, resample


class _Repeat(CompiledSolution):
    """One pass. Its draws depend on (seed, repeat, step) alone, so not on the order of the questions."""

    def __init__(
        self, initial: State, t: int, budget: Budget, progress: Progress | None, keep: int, stream: list[int]
    ) -> None:
        super().__init__(initial, t, budget, progress, exact=False, keep=keep)
        self.kind, self._stream = "float", stream

    def _kind_of(self, front: Front) -> Kind:
        return "estimated" if front.thinned else "float"

    def _thinning(self, step: int) -> Thinning:
        return functools.partial(resample, random=np.random.default_rng([step, *self._stream]))


class EstimatedSolution(Solution):
    """The mean of independent repeats, whose spread gives the standard errors."""

    kind: Kind = "estimated"

    def __init__(
        self,
        initial: State,
        t: int,
        budget: Budget,
        progress: Progress | None,
        keep: int,
        repeats: int,
        seed: int,
    ) -> None:
        super().__init__(initial, t, budget, progress)

        def report(repeat: int) -> Progress | None:
            return progress and (lambda done, total: progress(repeat * total + done, repeats * total))

        self._repeats = [_Repeat(initial, t, budget, report(i), keep, [i, seed]) for i in range(repeats)]

    def states(self) -> Distribution:
        return self._mean("states", lambda repeat: repeat.states())

    def state_counts(self) -> list[int]:
        """Return how many states the first repeat holds at each step from 0 to t."""
        return self._repeats[0].at(self.t).state_counts()

    def joint_visits(self) -> Distribution:
        return self._mean("visits", lambda repeat: repeat.joint_visits())

    def _row_laws(self, indices: Sequence[int]) -> list[Distribution]:
        return [self._row_law(index) for index in indices]

    def _row_law(self, index: int) -> Distribution:
        return self._mean(index, lambda repeat: repeat._row_laws([index])[0])

    def _site_law(self, particle: int) -> Distribution:
        return self._mean(("site", particle), lambda repeat: repeat._site_law(particle))

    def _energy_law(self, particle: int) -> Distribution:
        return self._mean(("energy", particle), lambda repeat: repeat._energy_law(particle))

    def _certain(self, value: Hashable) -> Distribution:
        return Distribution.from_repeats([repeat._certain(value) for repeat in self._repeats])

    def _mean(self, name: Hashable, ask: Callable[[_Repeat], Distribution]) -> Distribution:
        if (self.t, name) not in self._cache:
            self._cache[self.t, name] = Distribution.from_repeats([ask(r.at(self.t)) for r in self._repeats])
        return self._cache[self.t, name]
