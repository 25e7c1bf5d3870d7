"""The forward recursion on packed layers, within a budget."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcl_theory.chain.budget import Budget, BudgetExceeded
from pcl_theory.solver import chances
from pcl_theory.solver.exact import Record
from pcl_theory.solver.kernel import Step, expand, make_scratch
from pcl_theory.solver.layout import Layout
from pcl_theory.solver.table import MOST_ENTRIES, Table
from pcl_theory.solver.thinning import Thinning

_CHUNK_WORDS = 2**16  # successors wait in the processor's cache between the kernel and the table
_FORECAST_MARGIN = 30  # on a path, whose growth slows most, the forecast is up to 18 times too high
UNIT_ROUNDOFF = 2.0**-53


@dataclass
class Front:
    """One layer, and what is known of the way to it. `records` is None unless the arithmetic is exact."""

    layout: Layout
    budget: Budget
    layer: np.ndarray
    records: list[Record] | None
    sizes: list[int]
    thinned: bool = False
    dropped: float = 0.0
    roundings: int = 0
    """The most roundings that any term of a mass has been through."""
    held: int = 0
    """The bytes in records."""

    @classmethod
    def start(cls, layout: Layout, budget: Budget, exact: bool) -> Self:
        """Return the front at step 0."""
        budget = Budget(min(budget.max_states, MOST_ENTRIES // 2), budget.max_memory)
        return cls(layout, budget, layout.initial_layer(), [] if exact else None, [1])

    @property
    def masses(self) -> np.ndarray:
        """The float probability of each entry."""
        return self.layer.view(float)[:, -1]

    @property
    def rounding(self) -> float:
        """A bound on the relative error of `masses`: all terms are positive, so errors only compound."""
        error = (self.roundings + 1) * UNIT_ROUNDOFF
        return error / (1 - error)

    def allow(self, memory: int, states: int = 0) -> None:
        """Raise `BudgetExceeded` unless the next step may take that much beside what is held."""
        reached = min(len(self.sizes), self.layout.t) - 1
        self.budget.check(states, self.held + self.layer.nbytes + memory, max(reached, 0), self.layout.t)

    def advance(self, step: Step, last: bool = False) -> Self:
        """Return the front one step later."""
        layout, particles = self.layout, self.layout.model.n_particles
        following = copy.copy(self)
        expected = 0 if last or step.forgets else _next_size(self.sizes)
        table = Table(layout.words, expected, following.allow)
        situations = Table(layout.words + 1, 0, lambda memory: following.allow(table.nbytes + memory))
        scratch = make_scratch(particles, layout.idle + 1)
        out, seen = self._buffers(min(_CHUNK_WORDS // (layout.words + 1) + 1, 64 * len(self.layer)))
        chunks, parent, transitions = [], 0, 0
        while parent < len(self.layer):
            first = parent
            parent, written, branches = expand(
                layout.board,
                step,
                self.layer,
                self.layer.view(float),
                first,
                scratch,
                out,
                out.view(float),
                seen,
            )
            if not written:  # one state has more successors than the buffer holds
                out, seen = self._buffers(int(min(branches, 2.0**62)))
                continue
            targets = table.add(out[:written])
            transitions += written
            if self.records is not None:
                met = situations.add(seen[: (parent - first) * particles]).reshape(-1, particles)
                chunks.append((met, targets))
                following.held += met.nbytes + targets.nbytes
            following.allow(table.nbytes, table.size)
        if self.records is not None:
            following.allow(table.nbytes + situations.size * layout.degree * chances.BYTES_PER_ARC)
            laws = chances.move_laws(layout, situations.entries, step.watched)
            following.records = [*self.records, Record(chunks, laws, table.size)]
            following.held += sum(array.nbytes for array in laws)
        following.layer, following.sizes = table.entries, [*self.sizes, table.size]
        # Each move law, the product over the particles, and the longest possible sum into one entry.
        per_law = 2 * max(layout.degree, layout.idle) + 12
        following.roundings += particles * per_law + transitions - table.size
        return following

    def thin(self, thinning: Thinning, n: int) -> None:
        """Cut the layer down to at most `n` entries."""
        if len(self.layer) <= n:
            return
        survivors, masses, dropped = thinning(np.ascontiguousarray(self.masses), n)
        self.roundings += len(self.layer) - len(survivors)
        self.layer, self.sizes[-1] = self.layer.take(survivors, axis=0), len(survivors)
        self.masses[:] = masses
        self.thinned, self.dropped = True, self.dropped + dropped
        if self.records:
            self.records[-1].survivors = survivors
            self.held += survivors.nbytes

    def refuse_if_hopeless(self) -> None:
        """Raise `BudgetExceeded` now if the layers are on course to outgrow the budget by far."""
        step, t = len(self.sizes) - 1, self.layout.t
        if step < 3 or sum(self.sizes) < 1_000_000 or self.sizes[-1] <= self.sizes[-3]:
            return
        # The forecast is the power of t through two recent layers of the same parity.
        power = math.log(self.sizes[-1] / self.sizes[-3]) / math.log(step / (step - 2))
        growth = (max(t - 2, step) / step) ** min(power, 40) / _FORECAST_MARGIN
        if limit := self.budget.overrun(
            growth * self.sizes[-1], growth * (self.held + 2 * self.layer.nbytes)
        ):
            raise BudgetExceeded(step, t, f"at this rate of growth, step {t} needs far more than {limit}")

    def _buffers(self, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Room for so many successors, and for the situations of as many parents and one more."""
        words, particles = self.layout.words, self.layout.model.n_particles
        situations = 0 if self.records is None else (min(rows, len(self.layer)) + 1) * particles
        self.allow(8 * (rows + situations) * (words + 2))
        return np.empty((rows, words + 1), np.int64), np.zeros((situations, words + 2), np.int64)


def _next_size(sizes: Sequence[int]) -> int:
    """Guess the next layer's size, so that its table seldom has to grow."""
    growth = min(sizes[-1] / sizes[-2], 4) if len(sizes) > 1 else 1
    return int(sizes[-1] * max(growth, 1))
