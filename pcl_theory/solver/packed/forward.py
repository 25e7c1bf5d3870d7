"""The forward recursion on packed layers, within a budget."""

import copy
from collections.abc import Callable
from typing import Self

import numpy as np

from pcl_theory.chain.budget import Budget
from pcl_theory.solver.job import Job
from pcl_theory.solver.modular.transitions import Transitions
from pcl_theory.solver.packed.arrays import StepPlan, TwinChoice
from pcl_theory.solver.packed.encoding import Encoding, PackedStates
from pcl_theory.solver.packed.expansion import Expansion, Relabel
from pcl_theory.solver.packed.move_laws import move_laws
from pcl_theory.solver.table import MOST_ENTRIES
from pcl_theory.solver.thinning import Thinning


class ForwardPass:
    """One layer, and what is known of the way to it. With `recording`, it keeps each step's transitions."""

    def __init__(self, encoding: Encoding, job: Job, *, recording: bool) -> None:
        self.encoding, self.job, self.recording = encoding, job, recording
        self.budget = Budget(
            min(job.budget.max_states, MOST_ENTRIES // 2), job.budget.max_memory, job.budget.advice
        )
        self.layer, self.step = encoding.initial_layer(), 0
        self.sizes, self.records = [1], list[Transitions]()
        self.thinned, self.dropped = False, 0.0
        self.roundings = 0
        """The most roundings that any term of a mass has been through."""
        self.held = 0
        """The bytes in records, and in whatever else is kept beside the layer."""
        self.expected = 0
        """The size of the next layer, if it has been forecast."""

    @property
    def masses(self) -> np.ndarray:
        """The float probability of each entry."""
        return self.layer.view(float)[:, -1]

    @property
    def states(self) -> PackedStates:
        """The entries as states."""
        return PackedStates(self.encoding, self.layer)

    def branch(self, job: Job) -> Self:
        """Return a pass that goes on from this layer, with records of its own; this one stays as it is."""
        branch = copy.copy(self)
        branch.job, branch.sizes, branch.records = job, self.sizes[-3:], []
        return branch

    def allow(self, memory: int, states: float = 0) -> None:
        """Raise `BudgetExceeded` unless the next step may take that much beside what is held."""
        self.job.check()
        t = self.encoding.t
        self.budget.check(states, self.held + self.layer.nbytes + memory, max(min(self.step, t - 1), 0), t)

    def advance(
        self,
        plan: StepPlan | TwinChoice,
        *,
        relabel: Relabel | None = None,
        sorts: bool = True,
        shrinks: bool = False,
        on_states: Callable[[float], None] | None = None,
    ) -> None:
        """Go one step on.

        `relabel` changes the keys of the successors, and twins are then put in order if it `sorts`. `shrinks`
        says that the layer will not grow as it did. `on_states` hears its size while it grows, and
        the number of successors of a state that has very many.
        """
        encoding, moves = self.encoding, isinstance(plan, StepPlan)
        shrinks = shrinks or not isinstance(plan, StepPlan) or plan.forgets

        def report(share: float) -> None:
            self.job.report((self.step + share * moves) / encoding.t / (2 if self.recording else 1))

        expansion = Expansion(
            encoding,
            self.layer,
            plan,
            self.allow,
            recording=self.recording,
            relabel=relabel,
            sorts=sorts,
            expected=0 if shrinks else self._next_size(),
            on_states=on_states,
        )
        report(0)
        expansion.run(self.job, report)
        table = expansion.table
        if self.recording:
            situations = expansion.situations.entries
            laws = move_laws(
                encoding, situations, expansion.watched, lambda more: self.allow(expansion.nbytes + more)
            )
            self.records.append(Transitions(expansion.chunks, laws, table.size))
            self.held += expansion.chunk_bytes + laws.nbytes
        self.replace_layer(table.entries, expansion.transitions, steps=int(moves))

    def replace_layer(self, layer: np.ndarray, transitions: int, steps: int = 1) -> None:
        """Take the layer into which so many transitions were merged."""
        encoding = self.encoding
        # Each move law, the product over the particles, and the longest possible sum into one entry.
        per_law = 2 * max(encoding.degree, encoding.idle) + 14
        self.roundings += encoding.model.n_particles * per_law + transitions - len(layer)
        self.layer, self.step, self.expected = layer, self.step + steps, 0
        self.sizes.append(len(layer))

    def thin(self, thinning: Thinning, n: int) -> None:
        """Cut the layer down to at most `n` entries."""
        if len(self.layer) > n:
            survivors, masses, dropped = thinning(np.ascontiguousarray(self.masses), n)
            self.roundings += len(self.layer) - len(survivors)
            self.keep_only(survivors)
            self.masses[:] = masses
            self.thinned, self.dropped = True, self.dropped + dropped

    def keep_only(self, survivors: np.ndarray) -> None:
        """Drop all the other entries."""
        self.layer, self.sizes[-1] = self.layer.take(survivors, axis=0), len(survivors)
        if self.records:
            self.records[-1].survivors = survivors
            self.held += survivors.nbytes

    def _next_size(self) -> int:
        """Guess the next layer's size, so that its table seldom has to grow."""
        growth = min(self.sizes[-1] / self.sizes[-2], 4) if len(self.sizes) > 1 else 1
        return self.expected or int(self.sizes[-1] * max(growth, 1))
