"""The solution for the paper's dynamics: each question becomes one pass of the compiled forward recursion."""

import sys
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.questions import (
    EVERYTHING,
    CountingQuestion,
    Position,
    Question,
    Reads,
    StateCounts,
    VertexCounts,
)
from pcl_theory.answers.state import State
from pcl_theory.answers.unpacking import ListedStates
from pcl_theory.chain.transition import likeliest_state
from pcl_theory.problem.numbers import Probability
from pcl_theory.solver.job import Job
from pcl_theory.solver.modular.replay import exact_probabilities
from pcl_theory.solver.modular.transitions import Transitions
from pcl_theory.solver.packed import steps
from pcl_theory.solver.packed.arrays import StepPlan, TwinChoice
from pcl_theory.solver.packed.encoding import Encoding, PackedStates, Roles
from pcl_theory.solver.packed.expansion import Chunk
from pcl_theory.solver.packed.forecast import Forecast
from pcl_theory.solver.packed.forward import ForwardPass
from pcl_theory.solver.packed.sampling import advance_by_particles, advance_unless_wide
from pcl_theory.solver.solution import Settings, Solution

_BYTES_AT_ONCE = 2**24  # of values that are made at one time
_MOST_STEPS_TO_AN_EXAMPLE = 1000  # they are walked in Python; only a narrow chain can be solved past them


class _Masses(NamedTuple):
    """A question's values at the end of a pass, their float masses, and the steps that led there."""

    values: list[Hashable]
    masses: list[Probability]
    records: list[Transitions]
    details: dict[str, Any]


class CompiledSolution(Solution):
    """Exact, symbolic, float or bounded laws, or one repeat of an estimate."""

    def __init__(self, initial: State, t: int, settings: Settings) -> None:
        super().__init__(initial, t, settings)
        # A pruned pass is small, so it is made for any question and kept.
        self._pruned: dict[Hashable, ForwardPass] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pruned": {}}

    def __copy__(self) -> "CompiledSolution":
        view = object.__new__(type(self))
        vars(view).update(vars(self))
        return view

    def _example(self) -> StateArrays | None:
        if self._settings.keep or self.t > _MOST_STEPS_TO_AN_EXAMPLE:
            return None
        return ListedStates([likeliest_state(self.initial, self.t)])

    def _compute(self, asked: Sequence[Question]) -> list[Any]:
        job, found = self._new_job(), dict[Question, Any]()
        if rows := [question for question in asked if isinstance(question, VertexCounts)]:
            found.update(zip(rows, self._vertex_laws(rows, job), strict=True))
        for question in asked:
            if question not in found:
                found[question] = (
                    self._sizes(job) if question == StateCounts() else self._any_law(question, job)
                )
        job.report(1)
        return [found[question] for question in asked]

    def _vertex_laws(self, asked: Sequence[VertexCounts], job: Job) -> list[Distribution]:
        """They share steps 1 to t − 1. Twins have equal laws, which is that of one chosen at random."""
        encoding = self._encoding(energies=False, roles={})
        class_of = {vertex: number for number, twins in enumerate(encoding.twins) for vertex in twins}
        first_twin = {vertex: encoding.twins[number][0] for vertex, number in class_of.items()}
        stand_ins = [first_twin.get(question.index, question.index) for question in asked]
        laws, endings = {}, []
        if changing := [vertex for vertex in dict.fromkeys(stand_ins) if vertex in encoding.varying]:
            trunk = self._trunk(encoding, Reads(tuple(changing)), job, self.t - 1)
            held = trunk.held
            for vertex in changing:
                last = trunk.branch(job)
                last.held = held  # the records of all the last steps are held together
                if vertex in class_of:
                    last.advance(TwinChoice(class_of[vertex]))
                if last.step < self.t:
                    last.advance(steps.row_step(encoding, encoding.site_of[vertex]), shrinks=True)
                endings.append(self._masses_by_value(last, VertexCounts(vertex)))
                held = last.held
            laws = dict(zip(changing, self._laws(trunk, endings, last), strict=True))
        return [laws[v] if v in laws else self._certain(self.initial.counts[v]) for v in stand_ins]

    def _any_law(self, question: Question, job: Job) -> Distribution:
        if self.t == 0:
            return self._certain(question.values(ListedStates([self.initial]))[0])
        reads, counting = question.reads, isinstance(question, CountingQuestion)
        roles = {} if isinstance(question, Position) else question.roles()
        encoding = self._encoding(energies=reads.energies, roles=roles)
        plan, many_values = steps.last_step(encoding, reads), reads.vertices != () and not counting
        value_bytes = question.value_bytes(self.model) if many_values and question.name else 0
        trunk = self._trunk(
            encoding, reads, job, self.t if many_values else self.t - 1, value_bytes=value_bytes
        )
        last = trunk.branch(job)
        if last.step == self.t:
            ending = self._masses_by_value(last, question)
        elif isinstance(question, CountingQuestion):

            def relabel(chunk: Chunk) -> None:
                counts = question.count(PackedStates(encoding, chunk.successors))
                chunk.successors[:, 0], chunk.successors[:, 1:-1] = counts, 0

            last.advance(plan, relabel=relabel, sorts=False, shrinks=True)
            ending = self._grouped(last, last.layer[:, 0].tolist(), np.arange(len(last.layer)))
        else:
            last.advance(plan, sorts=False, shrinks=not many_values)
            if self._settings.keep and many_values:
                last.thin(self._settings.thinning(self.t), self._settings.keep)
            ending = self._masses_by_value(last, question)
        [law] = self._laws(trunk, [ending], last)
        return (
            self._spread(law, encoding, ending) if isinstance(question, Position) and encoding.twins else law
        )

    def _sizes(self, job: Job) -> tuple[int, ...]:
        encoding = self._encoding(energies=True, roles=None)
        trunk = self._trunk(encoding, EVERYTHING, job, self.t, exact=False)
        if trunk.step == self.t:
            return tuple(trunk.sizes)
        last = trunk.branch(job)
        last.recording = False
        last.advance(steps.last_step(encoding))
        return (*trunk.sizes, min(len(last.layer), self._settings.keep or len(last.layer)))

    def _encoding(self, *, energies: bool, roles: Roles) -> Encoding:
        roles = roles if self._settings.symmetry else None
        plain = self._pruned.get((self.t, energies, ()))
        if plain and roles is None:
            return plain.encoding
        return Encoding(self.initial, self.t, self._settings.budget, energies=energies, roles=roles)

    def _trunk(
        self,
        encoding: Encoding,
        reads: Reads,
        job: Job,
        widest: int,
        *,
        exact: bool = True,
        value_bytes: int = 0,
    ) -> ForwardPass:
        """Run steps 1 to t − 1 of a pass whose layers grow up to the step `widest`."""
        if self._settings.keep:
            key = self.t, encoding.has_energies, tuple(map(tuple, encoding.twins))
            if key not in self._pruned:
                self._pruned[key] = self._pruned_trunk(encoding, job, self._settings.keep)
            return self._pruned[key]
        forward = ForwardPass(encoding, job, recording=exact and self._settings.arithmetic == "exact")
        inner = steps.InnerSteps(encoding, reads)

        def plan_of(step: int) -> StepPlan:
            return inner[step] if step < self.t else steps.last_step(encoding, reads)

        forecast = Forecast(forward, plan_of, widest, value_bytes=value_bytes)
        for step in range(1, self.t):
            forward.advance(inner[step])
            forecast.refuse_if_hopeless()
        return forward

    def _pruned_trunk(self, encoding: Encoding, job: Job, keep: int) -> ForwardPass:
        """An estimate whose states have too many successors to list runs step t here too."""
        forward = ForwardPass(encoding, job, recording=self._settings.arithmetic == "exact")
        inner = steps.InnerSteps(encoding, Reads(None, sites=True))
        resamples, wide = self._settings.repeat is not None, False
        for step in range(1, self.t):
            thinning = self._settings.thinning(step)
            if not resamples:
                forward.advance(inner[step])
            elif wide := wide or not advance_unless_wide(forward, inner[step], keep):
                advance_by_particles(forward, inner[step], thinning, keep)
            forward.thin(thinning, keep)
        plan = steps.last_step(encoding)
        if resamples and self.t and (wide or not advance_unless_wide(forward.branch(job), plan, keep)):
            advance_by_particles(forward, plan, self._settings.thinning(self.t), keep)
        return forward

    def _masses_by_value(self, last: ForwardPass, question: Question) -> _Masses:
        """Read each entry's value, a block at a time, and keep each distinct value once."""
        size, places, groups = question.value_bytes(self.model), dict[Hashable, int](), []
        block = 1 + min(_BYTES_AT_ONCE, last.budget.max_memory // 8) // size
        if question.name:  # a user's function may have few values, but ours have about one for each entry
            last.allow(len(last.layer) * size)
        held = 20 * len(last.layer)
        for start in range(0, len(last.layer), block):
            values, own = question.grouped(PackedStates(last.encoding, last.layer[start : start + block]))
            known = len(places)
            numbers = [places.setdefault(value, len(places)) for value in values]
            groups.append(np.array(numbers)[own])
            if question.name:
                held += size * (len(places) - known)
            else:
                new = (value for value, number in zip(values, numbers, strict=True) if number >= known)
                held += sum(size if isinstance(value, State) else 500 + sys.getsizeof(value) for value in new)
            last.allow(held)
            last.job.report(0.5 if last.recording else 0.99)
        return self._grouped(last, list(places), np.concatenate(groups))

    def _grouped(self, last: ForwardPass, values: list[Hashable], groups: np.ndarray) -> _Masses:
        if last.recording:
            last.records[-1].output_groups(groups, len(values))
        roundings = last.roundings + len(groups) - len(values)
        details = {"thinned": last.thinned, "dropped": last.dropped, "roundings": roundings}
        return _Masses(values, np.bincount(groups, last.masses).tolist(), last.records, details)

    def _laws(self, trunk: ForwardPass, endings: list[_Masses], last: ForwardPass) -> list[Distribution]:
        masses = [ending.masses for ending in endings]
        if trunk.recording:
            branches = [ending.records for ending in endings]
            masses = exact_probabilities(self.model, trunk.records, branches, last.job, last.allow)
        return [
            self._law(dict(zip(ending.values, own, strict=True)), **ending.details)
            for ending, own in zip(endings, masses, strict=True)
        ]

    def _spread(self, law: Distribution, encoding: Encoding, ending: _Masses) -> Distribution:
        """A particle that is on some twin of a class is on each of them with equal probability."""
        masses = dict(law)
        for twins in encoding.twins:
            if parts := [masses[vertex] for vertex in twins if vertex in masses]:
                masses.update(dict.fromkeys(twins, sum(parts[1:], parts[0]) * Fraction(1, len(twins))))
        return self._law(
            masses, **{**ending.details, "roundings": ending.details["roundings"] + len(law) + 2}
        )
