"""The enumeration of any dynamics on the readable chain: for variants, and for the literal check."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.state import State
from pcl_theory.answers.unpacking import ListedStates
from pcl_theory.chain.recursion import Recursion, state_bytes
from pcl_theory.solver.job import Job
from pcl_theory.statements.enumeration import Enumeration, Masks, rebound, without_variant
from pcl_theory.statements.transitions import compliance

_BYTES_PER_READABLE_TRANSITION = 200
_STATES_BETWEEN_REPORTS = 100


class ReadableEnumeration(Enumeration):
    """Any dynamics, by the readable chain. So many bytes of the budget are `held` already."""

    def __init__(self, start: State, t: int, job: Job, held: int = 0) -> None:
        super().__init__(start, t, job)
        self.held = held
        self._recursion = Recursion(self.model, job.budget, t)
        self._layers, self._probabilities = [[start]], [list[Fraction]()]
        for step in range(t):
            self._advance(step, job)
            self._recursion.refuse_if_hopeless(self.sizes, start)

    def _advance(self, step: int, job: Job) -> None:
        layer, numbers = self._layers[step], dict[State, int]()
        starts, targets, probabilities = [0], [], []
        for done, state in enumerate(layer):
            if done % _STATES_BETWEEN_REPORTS == 0:
                job.report((step + done / len(layer)) / self.t)
            for after, probability in self._recursion.successors(state, step):
                targets.append(numbers.setdefault(after, len(numbers)))
                probabilities.append(probability)
            starts.append(len(targets))
            memory = len(numbers) * state_bytes(state) + len(targets) * _BYTES_PER_READABLE_TRANSITION
            self._recursion.budget.check(len(numbers), self.held + memory, step, self.t)
        self.held += memory
        self._layers.append(list(numbers))
        self._probabilities.append(probabilities)
        self.sizes.append(len(numbers))
        self.starts.append(np.array(starts))
        self.targets.append(np.array(targets))

    def states(self, step: int, indices: np.ndarray | None = None) -> StateArrays:
        layer = self._layers[step]
        return ListedStates(layer if indices is None else [layer[index] for index in indices.tolist()])

    def matrix_numbers(self, step: int) -> np.ndarray:
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(state.counts, len(numbers)) for state in self._layers[step]])

    def probabilities(self, step: int, transitions: np.ndarray) -> list[Fraction]:
        return [self._probabilities[step][transition] for transition in transitions.tolist()]

    def unclamped(self, step: int, report: Callable[[float], None]) -> np.ndarray:
        paper = without_variant(self.model)
        before, after = (rebound(self._layers[at], paper) for at in (step - 1, step))
        return self._compliant(step, before, after, report, as_printed=True)

    def compliant(self, step: int, report: Callable[[float], None]) -> np.ndarray:
        """Return whether each transition meets eq. 24 as corrected, by asking `compliance` of each."""
        return self._compliant(step, self._layers[step - 1], self._layers[step], report, as_printed=False)

    def _compliant(
        self,
        step: int,
        before: Sequence[State],
        after: Sequence[State],
        report: Callable[[float], None],
        *,
        as_printed: bool,
    ) -> np.ndarray:
        result = np.empty(len(self.targets[step]), bool)
        for transition, (source, target) in enumerate(self._pairs(step)):
            if transition % _STATES_BETWEEN_REPORTS == 0:
                report(transition / len(result))
            result[transition] = bool(compliance(before[source], after[target], as_printed=as_printed))
        return result

    def sums(
        self,
        step: int,
        groups: np.ndarray,
        job: Job,
        taken: Masks | None = None,
        *,
        skips_first: bool = False,
    ) -> list[Fraction]:
        masses = [Fraction(1)]
        for earlier in range(1, step + 1):
            job.report((earlier - 1) / step)
            following = [Fraction(0)] * self.sizes[earlier]
            for transition, (source, target) in enumerate(self._pairs(earlier)):
                if taken is None or taken[earlier - 1][transition]:
                    factor = 1 if skips_first and earlier == 1 else self._probabilities[earlier][transition]
                    following[target] += masses[source] * factor
            masses = following
        sums = [Fraction(0)] * (int(groups.max()) + 1)
        for group, mass in zip(groups.tolist(), masses, strict=True):
            sums[group] += mass
        return sums

    def _pairs(self, step: int) -> Iterator[tuple[int, int]]:
        """The source and the target of each transition."""
        sources = self.sources(step, np.arange(len(self.targets[step])))
        return zip(sources.tolist(), self.targets[step].tolist(), strict=True)
