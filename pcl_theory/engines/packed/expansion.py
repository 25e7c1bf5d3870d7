"""One step of the forward recursion: successors are written a chunk at a time, and merged in order.

Threads write chunks side by side, and take turns to merge them. So every sum is formed in the same order,
and the result does not depend on the number of threads.
"""

import threading
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from pcl_theory.engines.hash_table import HashTable
from pcl_theory.engines.packed import kernel, table_kernel, twin_kernel
from pcl_theory.engines.packed.arrays import UNWATCHED, StepPlan, TwinChoice, Workspace, new_workspace
from pcl_theory.engines.packed.encoding import Encoding
from pcl_theory.engines.packed.tables import for_step
from pcl_theory.runtime.job import Job, Task

_CHUNK_WORDS = 2**16  # successors wait in the processor's cache between the kernel and the table
_THREAD_CHUNK_WORDS = 2**19  # but handing over between threads costs more than a cache miss
_LEAST_PARENTS_FOR_THREADS = 20_000


class Chunk(NamedTuple):
    """The successors of some consecutive entries of a layer."""

    parents: np.ndarray
    ends: np.ndarray
    successors: np.ndarray

    def parent_of(self) -> np.ndarray:
        """Return the index of each successor's parent."""
        return np.repeat(np.arange(len(self.parents)), np.diff(self.ends, prepend=0))


Relabel = Callable[[Chunk], None]
"""Changes the successors' keys before they are merged. It may be called from any thread."""

Allow = Callable[[int, float], None]
"""Is told the bytes and the states that a step is about to hold, and may raise an error."""


class _Buffers(NamedTuple):
    work: Workspace
    successors: np.ndarray
    ends: np.ndarray
    law_keys: np.ndarray


class Expansion:
    """The successors of a layer under one plan. `run` fills `table` and, if `recording`, the rest."""

    def __init__(
        self,
        encoding: Encoding,
        layer: np.ndarray,
        plan: StepPlan | TwinChoice,
        allow: Allow,
        *,
        recording: bool = False,
        relabel: Relabel | None = None,
        sorts: bool = True,
        expected: int = 0,
        on_states: Callable[[float], None] | None = None,
    ) -> None:
        self._encoding, self._layer, self._plan, self._allow = encoding, layer, plan, allow
        self._recording, self._relabel = recording, relabel
        self._on_states = on_states or (lambda states: None)
        moves = isinstance(plan, StepPlan)
        self._kernel = kernel.expand if moves else twin_kernel.choose_twin
        if isinstance(plan, StepPlan) and encoding.tables:
            self._kernel = partial(table_kernel.expand, for_step(encoding.tables, encoding.arrays, plan))
        self._factors = encoding.model.n_particles if moves else 1
        self.watched = plan.watched if isinstance(plan, StepPlan) else UNWATCHED
        self._sorts = sorts and moves and self.watched == UNWATCHED and bool(encoding.twins)
        self._law_key_words = encoding.words + 1 + encoding.idle - int(encoding.twin_bounds[0])
        step = weakref.proxy(self)  # a cycle would keep the tables alive after the step

        def allow_more(memory: int) -> None:
            allow(step.nbytes + memory, 0)

        self.table = HashTable(encoding.words, expected, allow_more)
        self.law_keys = HashTable(self._law_key_words, 0, allow_more)
        self.chunks: list[tuple[np.ndarray, np.ndarray]] = []
        """For runs of consecutive parents: each particle's law key, and the target of each transition."""
        self.parents_done = self.transitions = self.chunk_bytes = 0
        self._local, self._buffer_bytes = threading.local(), 0

    @property
    def nbytes(self) -> int:
        """The memory that the step holds."""
        return self.table.nbytes + self.law_keys.nbytes + self.chunk_bytes + self._buffer_bytes

    def run(self, job: Job, report: Callable[[float], None]) -> None:
        """Do the step; `report` hears the share of it that is done."""
        self._encoding.cover(self._layer, job.check)
        roomy = job.budget.max_memory > 2**8 * _THREAD_CHUNK_WORDS * job.threads
        if job.threads > 1 and roomy and len(self._layer) >= _LEAST_PARENTS_FOR_THREADS:
            job.run(self._tasks(report))
        else:
            self._expand(0, len(self._layer), _CHUNK_WORDS, report, lambda: None)

    def _tasks(self, report: Callable[[float], None]) -> Iterator[Task]:
        """Runs of parents whose successors probably fit one chunk."""
        first, rows = 0, self._chunk_rows(_THREAD_CHUNK_WORDS)
        while first < len(self._layer):
            branches = self.transitions / self.parents_done if self.parents_done else 100
            end = min(first + 1 + int(0.5 * rows / max(branches, 1)), len(self._layer))
            yield partial(self._expand, first, end, _THREAD_CHUNK_WORDS, report)
            first = end

    def _expand(
        self, first: int, end: int, words: int, report: Callable[[float], None], wait: Callable[[], object]
    ) -> None:
        model, layer = self._encoding.arrays, self._layer[:end]
        if not hasattr(self._local, "buffers"):
            self._local.buffers = self._new_buffers(min(self._chunk_rows(words), 64 * len(self._layer)))
        while first < end:
            work, out, ends, law_keys = self._local.buffers
            stop, written, branches = self._kernel(
                model,
                self._plan,
                layer,
                layer.view(float),
                first,
                work,
                out,
                out.view(float),
                ends,
                law_keys,
            )
            if not written:  # one state has more successors than the buffer holds
                self._on_states(branches)
                self._local.buffers = self._new_buffers(int(min(branches, 2.0**62)))
                continue
            if self._relabel:
                self._relabel(Chunk(layer[first:stop], ends[: stop - first], out[:written]))
            if self._sorts:
                twin_kernel.sort_twins(model, out[:written], work)
            wait()
            self._merge(out[:written], law_keys[: (stop - first) * self._factors])
            self.parents_done = first = stop
            report(first / len(self._layer))

    def _merge(self, successors: np.ndarray, law_keys: np.ndarray) -> None:
        targets = self.table.add(successors, self.parents_done / len(self._layer))
        self.transitions += len(successors)
        if self._recording:
            met = self.law_keys.add(law_keys).reshape(-1, self._factors)
            self.chunks.append((met, targets))
            self.chunk_bytes += met.nbytes + targets.nbytes
        self._on_states(self.table.size)
        self._allow(self.nbytes, self.table.size)

    def _chunk_rows(self, words: int) -> int:
        law_keys = self._factors * self._law_key_words // 8 if self._recording else 0
        return words // max(self._encoding.words + 1, law_keys) + 1

    def _new_buffers(self, rows: int) -> _Buffers:
        """Room for so many successors, and for the law keys of as many parents and one more."""
        words, parents = self._encoding.words, min(rows, len(self._layer)) + 1
        law_keys = parents * self._factors if self._recording else 0
        needed = 8 * (rows * (words + 3) + law_keys * (self._law_key_words + 1))
        self._allow(self.nbytes + needed, 0)
        self._buffer_bytes += needed
        return _Buffers(
            work=new_workspace(self._encoding.arrays, rows),
            successors=np.empty((rows, words + 1), np.int64),
            ends=np.empty(parents, np.int64),
            law_keys=np.empty((law_keys, self._law_key_words + 1), np.int64),
        )
