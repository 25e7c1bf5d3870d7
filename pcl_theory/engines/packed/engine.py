"""The compiled engine: each question becomes one pass over packed layers, which keep only what it needs."""

import functools
import sys
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pcl_theory.answers.arrays import ListedStates
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.observers import Observer
from pcl_theory.answers.questions import EVERYTHING, CountingQuestion, Position, Question, Reads, VertexCounts
from pcl_theory.answers.readings import WHOLE_STATES, Needs
from pcl_theory.answers.state import State
from pcl_theory.engines.interface import Engine
from pcl_theory.engines.modular.replay import exact_probabilities
from pcl_theory.engines.packed import sampling, steps
from pcl_theory.engines.packed.arrays import StepPlan, TwinChoice
from pcl_theory.engines.packed.encoding import Encoding, PackedStates
from pcl_theory.engines.packed.expansion import Chunk
from pcl_theory.engines.packed.forward import PackedPass
from pcl_theory.engines.settings import Settings
from pcl_theory.problem.numbers import Probability
from pcl_theory.runtime.budget import Budget
from pcl_theory.runtime.job import Job

_BYTES_AT_ONCE = 2**24  # of values that are made at one time


class _Ending(NamedTuple):
    """A pass at its last step, a question's values there, their float masses, and the sums that took."""

    last: PackedPass
    values: list[Hashable]
    masses: list[Probability]
    roundings: int


class PackedEngine(Engine):
    """The questions about step t share a pass to step t − 1, and each goes on in a branch of its own."""

    compiled = True

    def __init__(self, start: State, settings: Settings) -> None:
        super().__init__(start, settings)
        # A pruned pass is small, so it is made for any question and kept.
        self._pruned: dict[Hashable, PackedPass] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pruned": {}}

    def listing(self, t: int, job: Job, needs: Needs = WHOLE_STATES) -> PackedPass:
        encoding = self._encoding(t, needs, merges_moves=False)
        plan = steps.InnerSteps(encoding, needs.reads, at_every_step=True).__getitem__
        return PackedPass(encoding, job, self.settings, plan, lists=True)

    def forward(self, t: int, job: Job, observer: Observer | None = None, mark: int = 0) -> PackedPass:
        def needs(step: int) -> Needs:
            # An estimate would be biased if its draws decided what it keeps.
            if not observer or (self.settings.repeat is not None and observer.needs().may_widen):
                return WHOLE_STATES
            return observer.needs(step)

        encoding = self._encoding(t, needs(0), mark_bits=observer.largest.bit_length() if observer else 0)
        inner = functools.cache(functools.partial(steps.InnerSteps, encoding, at_every_step=True))

        def plan(step: int) -> StepPlan:
            reads = needs(step).reads
            return inner(reads)[step] if step < t else steps.narrowest_step(encoding, reads)

        return PackedPass(encoding, job, self.settings, plan, observer, mark)

    def laws(self, t: int, asked: Sequence[Question], job: Job) -> list[Distribution]:
        rows = [question for question in asked if isinstance(question, VertexCounts)]
        found = (
            dict[Question, Distribution](zip(rows, self._vertex_laws(t, rows, job), strict=True))
            if rows
            else {}
        )
        return [
            found[question] if question in found else self._any_law(t, question, job) for question in asked
        ]

    def sizes(self, t: int, job: Job) -> tuple[int, ...]:
        shared = self._shared_steps(self._encoding(t, WHOLE_STATES), EVERYTHING, job, t, exact=False)
        if shared.step == t:
            return tuple(shared.sizes)
        last = shared.branch(job)
        last.recording = False
        last.expand(steps.last_step(last.encoding))
        return (*shared.sizes, min(len(last.layer), self.settings.keep or len(last.layer)))

    def _vertex_laws(self, t: int, asked: Sequence[VertexCounts], job: Job) -> list[Distribution]:
        """Twins have equal laws, which is that of one chosen at random."""
        encoding = self._encoding(t, Needs())
        class_of = {vertex: number for number, twins in enumerate(encoding.twins) for vertex in twins}
        first_twin = {vertex: encoding.twins[number][0] for vertex, number in class_of.items()}
        stand_ins = [first_twin.get(question.index, question.index) for question in asked]
        laws, endings = {}, []
        if changing := [vertex for vertex in dict.fromkeys(stand_ins) if vertex in encoding.varying]:
            shared = self._shared_steps(encoding, Reads(tuple(changing)), job, t - 1)
            held = shared.held
            for vertex in changing:
                last = shared.branch(job)
                last.held = held  # the records of all the last steps are held together
                if vertex in class_of:
                    last.expand(TwinChoice(class_of[vertex]))
                if last.step < t:
                    last.expand(steps.row_step(encoding, encoding.site_of[vertex]), shrinks=True)
                endings.append(self._by_value(last, VertexCounts(vertex)))
                held = last.held
            for vertex, ending, masses in zip(changing, endings, self._masses(shared, endings), strict=True):
                laws[vertex] = self.law(masses, ending.last, ending.roundings)
        return [laws[v] if v in laws else self.certain(self.start.counts[v]) for v in stand_ins]

    def _any_law(self, t: int, question: Question, job: Job) -> Distribution:
        if t == 0:
            return self.certain(question.values(ListedStates([self.start]))[0])
        reads, counting = question.reads, isinstance(question, CountingQuestion)
        encoding = self._encoding(t, Needs.of(question))
        plan, many_values = steps.last_step(encoding, reads), reads.vertices != () and not counting
        value_bytes = question.value_bytes(self.model) if many_values and question.name else 0
        shared = self._shared_steps(
            encoding, reads, job, t if many_values else t - 1, value_bytes=value_bytes
        )
        last = shared.branch(job)
        if last.step == t:
            ending = self._by_value(last, question)
        elif isinstance(question, CountingQuestion):

            def relabel(chunk: Chunk) -> None:
                counts = question.count(PackedStates(encoding, chunk.successors))
                chunk.successors[:, 0], chunk.successors[:, 1:-1] = counts, 0

            last.expand(plan, relabel=relabel, sorts=False, shrinks=True)
            ending = _ending(last, last.layer[:, 0].tolist(), np.arange(len(last.layer)))
        else:
            last.expand(plan, sorts=False, shrinks=not many_values)
            if self.settings.keep and many_values:
                last.thin(self.settings.keep)
            ending = self._by_value(last, question)
        [masses], twins = (
            self._masses(shared, [ending]),
            encoding.twins if isinstance(question, Position) else [],
        )
        return self.law(masses, last, ending.roundings, twins)

    def _encoding(self, t: int, needs: Needs, **options: Any) -> Encoding:
        roles = needs.roles if self.settings.symmetry else None
        plain = self._pruned.get((t, needs.true_energies, ()))
        if plain and roles is None and not options:
            return plain.encoding
        return Encoding(
            self.start, t, self.settings.budget, energies=needs.true_energies, roles=roles, **options
        )

    def _shared_steps(
        self,
        encoding: Encoding,
        reads: Reads,
        job: Job,
        widest: int,
        *,
        exact: bool = True,
        value_bytes: int = 0,
    ) -> PackedPass:
        """Run steps 1 to t − 1 of a pass whose layers grow up to the step `widest`.

        An estimate whose states have too many successors to list runs step t here too.
        """
        t, key = encoding.t, (encoding.t, encoding.has_energies, tuple(map(tuple, encoding.twins)))
        if key in self._pruned:
            return self._pruned[key]
        reads = Reads(None, sites=True) if self.settings.keep else reads
        inner = steps.InnerSteps(encoding, reads)

        def plan(step: int) -> StepPlan:
            return inner[step] if step < t else steps.last_step(encoding, reads)

        forward = PackedPass(encoding, job, self.settings, plan)
        forward.widest, forward.value_bytes = widest, value_bytes
        forward.recording &= exact or bool(self.settings.keep)
        if exact:
            forward.pilot = functools.partial(self._pilot, encoding, reads)
        forward.run(t - 1)
        if self.settings.repeat is not None and t:
            whole = steps.last_step(encoding)
            if forward.wide or not sampling.advance_unless_wide(forward.branch(job), whole):
                sampling.advance_by_particles(forward, whole)
        if self.settings.keep:
            self._pruned[key] = forward
        return forward

    def _pilot(self, encoding: Encoding, reads: Reads, t: int, budget: Budget) -> PackedPass:
        shorter = Encoding(self.start, t, budget, energies=encoding.has_energies, roles=encoding.roles)
        forward = self._shared_steps(shorter, reads, Job(budget), t - 1, exact=False)
        asked = [
            n for n, twins in enumerate(shorter.twins) if not set(twins).isdisjoint(reads.vertices or ())
        ]
        if asked and not encoding.roles:  # the largest layer of a twin's law is the one that chooses it
            forward.expand(TwinChoice(asked[0]))
        return forward

    def _by_value(self, last: PackedPass, question: Question) -> _Ending:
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
        return _ending(last, list(places), np.concatenate(groups))

    def _masses(self, shared: PackedPass, endings: list[_Ending]) -> list[dict[Hashable, Probability]]:
        masses, last = [ending.masses for ending in endings], endings[-1].last
        if shared.recording:
            branches = [ending.last.records for ending in endings]
            masses = exact_probabilities(self.model, shared.records, branches, last.job, last.allow)
        return [dict(zip(end.values, own, strict=True)) for end, own in zip(endings, masses, strict=True)]


def _ending(last: PackedPass, values: list[Hashable], groups: np.ndarray) -> _Ending:
    if last.recording:
        last.records[-1].output_groups(groups, len(values))
    return _Ending(last, values, np.bincount(groups, last.masses).tolist(), len(groups) - len(values))
