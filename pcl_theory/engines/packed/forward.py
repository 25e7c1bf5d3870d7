"""The forward recursion on packed layers, within a budget."""

import copy
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from pcl_theory.answers.observers import Observer
from pcl_theory.answers.readings import Pairs
from pcl_theory.engines.forward import ForwardPass, Route, Sums
from pcl_theory.engines.hash_table import MOST_ENTRIES, HashTable, distinct_rows
from pcl_theory.engines.modular.replay import exact_probabilities, scaled_probabilities
from pcl_theory.engines.modular.transitions import NO_LAWS, Transitions
from pcl_theory.engines.packed import listing, sampling
from pcl_theory.engines.packed.arrays import StepPlan, TwinChoice
from pcl_theory.engines.packed.encoding import Encoding, PackedStates
from pcl_theory.engines.packed.expansion import Chunk, Expansion, Relabel
from pcl_theory.engines.packed.forecast import Forecast
from pcl_theory.engines.packed.move_laws import LawKeys
from pcl_theory.engines.settings import Settings
from pcl_theory.problem.numbers import Probability
from pcl_theory.runtime.budget import Budget
from pcl_theory.runtime.job import Job

_FINAL = -(2**63)  # the one bit that no key uses
_BYTES_PER_LISTED_STEP = 4000


class PackedPass(ForwardPass):
    """A layer of keys; `plan` gives what each step keeps of them.

    In exact arithmetic it keeps each step's transitions in `records`, unless it `lists` them.
    """

    most_states = MOST_ENTRIES // 2

    def __init__(
        self,
        encoding: Encoding,
        job: Job,
        settings: Settings,
        plan: Callable[[int], StepPlan],
        observer: Observer | None = None,
        mark: int = 0,
        *,
        lists: bool = False,
    ) -> None:
        super().__init__(encoding.t, job, settings, observer)
        self.encoding, self.twins, self.plan, self.lists = encoding, encoding.twins, plan, lists
        self.recording, self.records = lists or settings.arithmetic == "exact", list[Transitions]()
        self.layer = encoding.initial_layer()
        self._set_marks(self.layer, mark)
        self.widest, self.value_bytes = self.t - (observer is not None), 0
        """For the forecast: the last step whose layer grows, and the further bytes of each entry there."""
        self.grows_until = observer.grows_until if observer else math.inf
        self.pilot: Callable[[int, Budget], PackedPass] | None = None
        """Runs the same pass in floats for a smaller t."""
        self.expected = 0
        """The size of the next layer, if it has been forecast."""
        self.wide = False
        """Whether an estimate has had too many successors to list."""
        self._wanted: list[Probability] = []
        self._remembered = HashTable(encoding.words, 0, lambda memory: None)

    @property
    def states(self) -> PackedStates:
        return PackedStates(self.encoding, self.layer)

    @property
    def masses(self) -> np.ndarray:
        return self.layer.view(float)[:, -1]

    @property
    def marks(self) -> np.ndarray:
        return self._marks(self.layer)

    @property
    def nbytes(self) -> int:
        return self.layer.nbytes

    def keep_only(self, survivors: np.ndarray, masses: np.ndarray | None = None) -> None:
        self.layer, self.sizes[-1] = self.layer.take(survivors, axis=0), len(survivors)
        if masses is not None:
            self.masses[:] = masses
        if self.records:
            record = self.records[-1]
            record.survivors = survivors if record.survivors is None else record.survivors[survivors]
            self.held += survivors.nbytes

    def want(self, entries: np.ndarray) -> None:
        if self.recording:
            self.records[-1].outputs = entries
        else:
            self._wanted += self.masses[entries].tolist()

    def wanted(self) -> list[Probability]:
        if not self.recording:
            return self._wanted
        found = exact_probabilities(self.encoding.model, self.records, [], self.job, self.allow)
        return [probability for step in found for probability in step]

    def remember(self) -> tuple[np.ndarray, PackedStates]:
        table = self._remembered
        self.allow(2 * table.nbytes + 4 * self.nbytes)  # it may double
        self.held -= table.nbytes
        numbers = table.add(self.layer)
        self.held += table.nbytes
        return numbers, PackedStates(self.encoding, table.entries)

    def count_numbers(self, states: Any) -> np.ndarray:
        self.allow(4 * states.layer.nbytes)
        return distinct_rows(states.layer[:, :-1] & self.encoding.count_mask(None))[1]

    def sums(self, routes: Sequence[Route], job: Job, *, skips_first: bool = False) -> Sums:
        records = [listing.redirected(route, skips_first and not done) for done, route in enumerate(routes)]
        records[-1].outputs = np.arange(routes[-1].size)
        scale, blocks = scaled_probabilities(self.encoding.model, records, [], job, self.allow)
        numerators = np.array([int(numerator) for [block] in blocks for numerator in block], object)
        return Sums(numerators * len(routes[0].targets) if skips_first else numerators, int(scale))

    def branch(self, job: Job) -> Self:
        """Return a pass that goes on from this layer, with records of its own; this one stays as it is."""
        branch = copy.copy(self)
        branch.job, branch.sizes, branch.records = job, self.sizes[-3:], []
        return branch

    def relabel(self, step: int) -> Relabel | None:
        """Return what gives the successors at a step their marks, if they may get new ones."""
        if self.observer and self.observer.looks_at(step):
            return functools.partial(self._observe, self.observer, step)
        return None

    def expand(
        self,
        plan: StepPlan | TwinChoice,
        *,
        relabel: Relabel | None = None,
        sorts: bool = True,
        shrinks: bool = False,
        on_states: Callable[[float], None] | None = None,
    ) -> None:
        """Go one step on, by listing every successor.

        `relabel` changes the keys of the successors, and twins are then put in order if it `sorts`. `shrinks`
        says that the layer will not grow as it did. `on_states` hears its size while it grows, and
        the number of successors of a state that has very many.
        """
        encoding, moves = self.encoding, isinstance(plan, StepPlan)
        ends = self.observer is not None and self.step + 1 == self.t
        shrinks = shrinks or ends or not isinstance(plan, StepPlan) or plan.forgets

        def report(share: float) -> None:
            self.job.report((self.step + share * moves) / self.t / (2 if self.recording else 1))

        expansion = Expansion(
            encoding,
            self.layer,
            plan,
            self.allow,
            recording=self.recording,
            relabel=relabel or self.relabel(self.step + 1),
            sorts=sorts and not ends,
            expected=0 if shrinks else self._next_size(),
            on_states=on_states,
        )
        report(0)
        # An observer may call a user's function, so it stays in this thread.
        expansion.run(Job(self.budget) if self.observer else self.job, report)
        table = expansion.table
        if self.recording:
            keys = LawKeys(encoding, expansion.law_keys.entries, expansion.watched)
            record = Transitions(expansion.chunks, NO_LAWS, table.size)
            if keys.are_slow and not self.lists:
                record.pending = keys
                self.held += expansion.law_keys.nbytes
            else:
                record.laws = keys.work_out(lambda more: self.allow(expansion.nbytes + more))
            self.records.append(record)
            self.held += expansion.chunk_bytes + record.laws.nbytes
        self.replace_layer(table.entries, expansion.transitions, steps=int(moves))

    def replace_layer(self, layer: np.ndarray, transitions: int, steps: int = 1) -> None:
        """Take the layer into which so many transitions were merged."""
        encoding = self.encoding
        # Each move law, the product over the particles, and the longest possible sum into one entry.
        per_law = 2 * max(encoding.degree, encoding.idle) + 14
        self.roundings += encoding.model.n_particles * per_law + transitions - len(layer)
        self.layer, self.step, self.expected = layer, self.step + steps, 0
        self.n_transitions += transitions
        self.sizes.append(len(layer))

    def _advance(self) -> None:
        plan = self.plan(self.step + 1)
        if self.settings.repeat is not None:
            self.wide = self.wide or not sampling.advance_unless_wide(self, plan)
            if self.wide:
                sampling.advance_by_particles(self, plan)
        elif self.lists or self.observer:  # one state's successors count, however few they are once merged
            self.expand(plan, on_states=functools.partial(self.allow, 0))
        else:
            self.expand(plan)
        if self.lists:
            self.allow(self.nbytes + sum(targets.nbytes for _, targets in self.records[-1].chunks))
            self.transitions = listing.ListedStep(self.encoding.model, self.records.pop())
            self.layer = self.layer.copy()  # without the spare room of its table
            self.held += _BYTES_PER_LISTED_STEP + self.transitions.starts.nbytes

    def _forecast(self) -> Callable[[], None]:
        return Forecast(self).refuse_if_hopeless

    def _next_size(self) -> int:
        """Guess the next layer's size, so that its table seldom has to grow."""
        growth = min(self.sizes[-1] / self.sizes[-2], 4) if len(self.sizes) > 1 else 1
        return self.expected or int(self.sizes[-1] * max(growth, 1))

    def _observe(self, observer: Observer, step: int, chunk: Chunk) -> None:
        """A successor whose mark is final keeps nothing else, and the sign of its key says so."""
        parents, successors = chunk.parent_of(), chunk.successors
        before, after = PackedStates(self.encoding, chunk.parents), PackedStates(self.encoding, successors)
        pairs = Pairs(before, after, parents, self.budget.max_memory // 8)
        marks = self._marks(chunk.parents)[parents]
        if observer.nbytes:  # it keeps values, which must not outgrow the budget within one chunk
            for block in pairs.blocks(np.arange(len(marks)), observer.value_bytes(self.encoding.model)):
                marks[block] = observer.update(step, marks[block], pairs.take(block))
                self.allow(0)
        else:
            marks = observer.update(step, marks, pairs)
        if (final := observer.is_final(step, marks)).any():
            successors[:, 0] = np.where(final, _FINAL, successors[:, 0])
            successors[:, 1:-1] *= ~final[:, None]
        self._set_marks(successors, marks)

    def _marks(self, layer: np.ndarray) -> np.ndarray:
        word, shift, mask = self.encoding.mark_field
        return layer[:, word] >> shift & mask

    def _set_marks(self, layer: np.ndarray, marks: np.ndarray | int) -> None:
        word, shift, mask = self.encoding.mark_field
        layer[:, word] = layer[:, word] & ~(mask << shift) | marks << shift
