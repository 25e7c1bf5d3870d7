"""The solution for a user's own dynamics: the readable chain, with none of the reductions of the paper's."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.questions import Question, StateCounts
from pcl_theory.answers.state import State
from pcl_theory.answers.unpacking import ListedStates
from pcl_theory.chain.recursion import Layer, Recursion
from pcl_theory.problem.numbers import Probability
from pcl_theory.solver.job import Job
from pcl_theory.solver.solution import Settings, Solution


class _Reached(NamedTuple):
    """The layer of a step, and what is known of the way to it."""

    layer: Layer
    sizes: tuple[int, ...]
    thinned: bool = False
    dropped: float = 0.0
    roundings: int = 0


class ReadableSolution(Solution):
    """Exact, symbolic, float or bounded laws, or one repeat of an estimate."""

    def __init__(self, initial: State, t: int, settings: Settings) -> None:
        super().__init__(initial, t, settings)
        # A thinned chain goes on for too long to remember it.
        self._recursion = Recursion(
            self.model, settings.budget, t, settings.arithmetic, remembers=not settings.keep
        )
        self._steps = {0: _Reached({initial: self._recursion.one}, (1,))}

    def _example(self) -> StateArrays | None:
        return None

    def _compute(self, asked: Sequence[Question]) -> list[Any]:
        job = self._new_job()
        reached = self._reach(job)
        answers = [reached.sizes if q == StateCounts() else self._read_law(reached, q) for q in asked]
        job.report(1)
        return answers

    def _reach(self, job: Job) -> _Reached:
        """Go on from the latest step that is known."""
        recursion, keep = self._recursion, self._settings.keep
        first = max(step for step in self._steps if step <= self.t)
        layer, known_sizes, thinned, dropped, roundings = self._steps[first]
        sizes, recursion.t = list(known_sizes), self.t
        for step in range(first, self.t):
            before = recursion.transitions
            layer = recursion.next_layer(layer, step, report=job.report)
            # Normalising and mixing each move law, their product, and the longest possible sum.
            roundings += (
                self.model.n_particles * (3 * self.model.n_vertices + 14) + recursion.transitions - before
            )
            if keep and len(layer) > keep:
                layer, lost = self._thinned(layer, step + 1, keep)
                thinned, dropped = True, dropped + lost
            sizes.append(len(layer))
            if not keep:
                recursion.refuse_if_hopeless(sizes, self.initial)
        self._steps[self.t] = _Reached(layer, tuple(sizes), thinned, dropped, roundings)
        return self._steps[self.t]

    def _thinned(self, layer: Layer, step: int, keep: int) -> tuple[Layer, float]:
        states = list(layer)
        survivors, masses, dropped = self._settings.thinning(step)(
            np.array(list(layer.values()), float), keep
        )
        kept = [states[index] for index in survivors]
        exact = self._settings.arithmetic == "exact"
        return dict(zip(kept, map(layer.get, kept) if exact else masses.tolist(), strict=True)), dropped

    def _read_law(self, reached: _Reached, question: Question) -> Distribution:
        terms: dict[Hashable, list[Probability]] = {}
        values = question.values(ListedStates(list(reached.layer)))
        for value, mass in zip(values, reached.layer.values(), strict=True):
            terms.setdefault(value, []).append(mass)
        masses = {value: self._recursion.public(sum(own[1:], own[0])) for value, own in terms.items()}
        roundings = reached.roundings + len(values)
        return self._law(masses, thinned=reached.thinned, dropped=reached.dropped, roundings=roundings)
