"""The solution that `solve` returns: each question becomes one pass of the compiled forward recursion."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcl_theory.answers.distribution import Distribution, Kind
from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import Budget
from pcl_theory.chain.recursion import state_bytes
from pcl_theory.solver import exact, steps
from pcl_theory.solver.forward import UNIT_ROUNDOFF, Front
from pcl_theory.solver.kernel import Step
from pcl_theory.solver.layout import Layout
from pcl_theory.solver.solution import Solution
from pcl_theory.solver.thinning import Thinning, keep_heaviest

_PROGRESS_TICKS = 1000


@dataclass(frozen=True)
class _Question:
    """A last step, and how to read values off the layer that it gives."""

    name: Hashable
    step: Step
    read: Callable[[np.ndarray], Sequence[Hashable]]
    whole: bool = False
    """Whether the values are whole matrices or states: large, and subject to `keep`."""


class CompiledSolution(Solution):
    """Exact, float or bounded laws. Steps 1 to t − 1 are shared by the questions asked together."""

    def __init__(
        self, initial: State, t: int, budget: Budget, progress: Progress | None, exact: bool, keep: int | None
    ) -> None:
        super().__init__(initial, t, budget, progress)
        self._exact, self._keep = exact, keep
        self.kind = "bounded" if keep else "exact" if exact else "float"
        self._pruned: dict[tuple[int, bool], Front] = {}

    def states(self) -> Distribution:
        def question(layout: Layout) -> _Question:
            return _Question("states", steps.last_step(layout), layout.read_states, whole=True)

        return self._law("states", question, reduced=False)

    def state_counts(self) -> list[int]:
        if (self.t, "state counts") not in self._cache:
            layout = self._layout(reduced=False)
            front = self._inner_front(layout, None, exact=False)
            last = self._finish(front, steps.last_step(layout), whole=True)
            self._cache[self.t, "state counts"] = last.sizes
            self._report(1)
        return list(self._cache[self.t, "state counts"])

    def joint_visits(self) -> Distribution:
        def question(layout: Layout) -> _Question:
            step = steps.last_step(layout, np.bitwise_or.reduce(layout.row_masks))
            return _Question("visits", step, layout.read_counts, whole=True)

        return self._law("visits", question)

    def _site_law(self, particle: int) -> Distribution:
        def question(layout: Layout) -> _Question:
            step = steps.last_step(layout, layout.seat_mask([particle], rung=False))
            return _Question(("site", particle), step, lambda layer: layout.read_sites(layer, particle))

        return self._law(("site", particle), question)

    def _energy_law(self, particle: int) -> Distribution:
        def question(layout: Layout) -> _Question:
            step = steps.last_step(layout, layout.seat_mask([particle], site=False))
            return _Question(("energy", particle), step, lambda layer: layout.read_energies(layer, particle))

        return self._law(("energy", particle), question, reduced=False)

    def _row_laws(self, indices: Sequence[int]) -> list[Distribution]:
        if unknown := [i for i in dict.fromkeys(indices) if (self.t, i) not in self._cache]:
            layout = self._layout(reduced=True)

            def question(i: int) -> _Question:
                return _Question(i, steps.row_step(layout, i), lambda layer: layout.read_rows(layer, i))

            for i in unknown:
                if not layout.changes(i):
                    self._cache[self.t, i] = self._certain(self.initial.counts[i])
            if changing := list(filter(layout.changes, unknown)):
                self._answer(layout, list(map(question, changing)), changing)
        return [self._cache[self.t, i] for i in indices]

    def _certain(self, value: Hashable) -> Distribution:
        if self._exact:
            return super()._certain(value)
        return Distribution({value: 1.0}, self.kind, rounding=UNIT_ROUNDOFF)  # its mean is rounded too

    def _kind_of(self, front: Front) -> Kind:
        return self.kind

    def _thinning(self, step: int) -> Thinning:
        return keep_heaviest

    def _layout(self, reduced: bool) -> Layout:
        if (self.t, reduced) in self._pruned:
            return self._pruned[self.t, reduced].layout
        return Layout(self.initial, self.t, reduced, self._budget)

    def _law(
        self, name: Hashable, question: Callable[[Layout], _Question], reduced: bool = True
    ) -> Distribution:
        if (self.t, name) not in self._cache:
            layout = self._layout(reduced)
            if self.t == 0:
                self._cache[0, name] = self._certain(question(layout).read(layout.initial_layer())[0])
            else:
                self._answer(layout, [question(layout)], None)
        return self._cache[self.t, name]

    def _answer(self, layout: Layout, questions: list[_Question], vertices: list[int] | None) -> None:
        front = self._inner_front(layout, vertices, self._exact)
        lasts = []
        for question in questions:
            last = self._finish(front, question.step, question.whole)
            last.allow(len(last.layer) * state_bytes(self.initial) * question.whole)
            lasts.append(last)
            front.held = last.held  # the records of all last steps are held together
        weights: list[list[Any]] = [last.masses.tolist() for last in lasts]
        if front.records is not None:
            records = [last.records[-1] for last in lasts if last.records]
            weights = exact.probabilities(
                front.records, records, front.allow, lambda x: self._report((1 + x) / 2)
            )
        for question, last, masses in zip(questions, lasts, weights, strict=True):
            law = dict(zip(question.read(last.layer), masses, strict=True))
            missing, rounding = last.dropped, last.rounding
            if self._exact:
                missing, rounding = (1 - sum(masses) if self._keep else 0), 0.0
            self._cache[self.t, question.name] = Distribution(
                law, self._kind_of(last), missing=missing, rounding=rounding
            )
        self._report(1)

    def _inner_front(self, layout: Layout, vertices: list[int] | None, exact: bool) -> Front:
        """Run steps 1 to t − 1. A pruned front is small, so it is made for any question and kept."""
        if (self.t, layout.reduced) in self._pruned:
            return self._pruned[self.t, layout.reduced]
        front = Front.start(layout, self._budget, exact or (self._exact and bool(self._keep)))
        for done, step in enumerate(steps.inner_steps(layout, None if self._keep else vertices)):
            self._report(done / self.t / (1 + exact))
            front = front.advance(step)
            if self._keep:
                front.thin(self._thinning(done + 1), self._keep)
            else:
                front.refuse_if_hopeless()
        if self._keep:
            self._pruned[self.t, layout.reduced] = front
        return front

    def _finish(self, front: Front, step: Step, whole: bool) -> Front:
        if self.t == 0:
            return front
        last = front.advance(step, last=not whole)
        if whole and self._keep:
            last.thin(self._thinning(self.t), self._keep)
        return last

    def _report(self, share: float) -> None:
        if self._progress:
            self._progress(int(share * _PROGRESS_TICKS), _PROGRESS_TICKS)
