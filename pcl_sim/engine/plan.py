"""What is fixed before the first run, and the loop that drives the kernel through a block of runs."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from pcl_sim.engine.energy import MOST_STEPS
from pcl_sim.engine.kernel import layout
from pcl_sim.engine.kernel.run import advance
from pcl_sim.engine.records import Records
from pcl_sim.engine.tables import graph_of, law_of
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model

_EFFORT = 2**19  # moves between returns to Python: 10 ms, or 200 ms where every move misses the cache
_ALWAYS_DENSE_COLUMNS = 26  # two cache lines a vertex, which a hash table cannot beat
_MOST_DENSE_CELLS = 2**24
_LARGEST_INT32 = 2**31 - 1
_CACHE_LINES = 128  # bytes in the pair that processors fetch together


class Plan:
    """Runs of a model, recorded at `times`, which increase. It holds only arrays, so it ships cheaply."""

    def __init__(self, model: Model, times: Sequence[int], seed: int, epsilon: Fraction | None) -> None:
        self.moves = model.n_particles * (times[-1] + 1)
        if self.moves > MOST_STEPS:
            raise InputValueError(f"t = {times[-1]} is too large: particles × (t + 1) must be at most 2^58")
        self.graph, self.law = graph_of(model), law_of(model, epsilon)
        self.times = np.array(times, np.int64)
        self.n_vertices = model.n_vertices
        self.key = np.random.SeedSequence(seed).generate_state(2, np.uint64)
        cells = model.n_vertices * model.n_columns
        self.sparse = model.n_columns > _ALWAYS_DENSE_COLUMNS and cells > min(
            _MOST_DENSE_CELLS, 32 * self.moves
        )
        self.most_entries = min(cells, self.moves)
        self.record_entries = len(times) * (self.most_entries + model.n_particles)
        # The integers hold a vertex's total, arcs, and places in the pool, of which an entry takes up to 32.
        places = 32 * self.most_entries + self._least_pool()
        largest = max(self.moves + model.n_columns, model.adjacency.nnz, places)
        self.integer = np.int32 if largest <= _LARGEST_INT32 else np.int64

    def run(self, runs: range, report: Callable[[int], None]) -> Records:
        """Return a record for each of these runs and each time; `report` hears the steps made so far."""
        work, log, streams = self._new_work(), self._new_log(len(runs)), self._streams(runs)
        clock, sparse = work.clock, self.sparse or None
        while status := advance(self.graph, self.law, work, log, streams, self.times, _EFFORT, sparse):
            if status == layout.POOL_FULL:
                work = work._replace(pool=_doubled(work.pool, clock[layout.TOP]))
            elif status == layout.LOG_FULL:
                log = layout.Log(*log[:4], *(_doubled(part, clock[layout.ENTRIES]) for part in log[4:]))
            report(int(clock[layout.RUN]) * int(self.times[-1]) + int(clock[layout.STEP]))
        del work
        return Records(*log[:4], *(part[: clock[layout.ENTRIES]].copy() for part in log[4:]))

    def _streams(self, runs: range) -> np.ndarray:
        """The first state of each run's generator: a bijection of the run's number, keyed by the seed."""
        states = np.arange(runs.start, runs.stop, dtype=np.uint64)
        for word in self.key:  # two rounds of SplitMix64's finaliser
            states += word
            states = (states ^ (states >> 30)) * 0xBF58476D1CE4E5B9
            states = (states ^ (states >> 27)) * 0x94D049BB133111EB
            states ^= states >> 31
        return states

    def _least_pool(self) -> int:
        """Room for the territories at t = 0, and for the most that one arrival can take."""
        return 7 * self.n_vertices + 64 * self.law.n_columns + 1024

    def _new_work(self) -> layout.Work:
        law, size = self.law, self.n_vertices
        particles, columns = len(law.homes), law.n_columns
        work = layout.Work(
            clock=_apart(layout.CLOCK_SIZE, np.int64),
            cells=self._new_cells(),
            pool=_apart(self._least_pool(), self.integer),
            lands=_apart(3 * columns, np.int64).reshape(-1, 3),
            peaks=_apart(columns, float),
            visited=_apart(size + 1, np.uint32),
            sites=_apart(particles, np.uint32),
            origins=_apart(particles, np.uint32),
            energies=_apart(particles, np.int64),
            running=_apart(size + layout.LANES, float),
            lookups=_apart(2 * layout.LANES, self.integer).reshape(-1, 2),
            lanes=np.arange(layout.LANES, dtype=np.uint32),
            earlier=_apart(particles, np.uint32),
            last_arrival=_apart(size, np.uint32),
            arrivals=_apart(columns, np.int64),
        )
        work.clock[:] = work.lands[:] = work.last_arrival[:] = work.arrivals[:] = 0
        work.clock[layout.STEP] = layout.UNSTARTED
        return work

    def _new_cells(self) -> np.ndarray:
        law = self.law
        width = layout.SPARSE_WIDTH if self.sparse else layout.HEADER + law.n_columns
        if width <= 16:  # so that no vertex straddles two cache lines
            width = 8 if width <= 8 else 16
        cells = _apart(self.n_vertices * width, self.integer).reshape(-1, width)
        cells[:] = [law.n_columns, 1, law.unvisited_owner, 0, 0, 0] + [not self.sparse] * (
            width - layout.HEADER
        )
        # A home has level 1/1 or 0/1, and a LARGEST that no count reaches, so it never changes hands.
        cells[law.homes] = [1, 2, 0, layout.LABELLED, 0, 0] + [0] * (width - layout.HEADER)
        cells[law.homes, layout.OWNER] = law.columns
        if not self.sparse:
            cells[law.homes, layout.HEADER + law.columns] = 1
        starts = self.graph.indptr[: self.n_vertices + 1]
        cells[:, layout.FIRST], cells[:, layout.DEGREE] = starts[:-1], np.diff(starts)
        return cells

    def _new_log(self, runs: int) -> layout.Log:
        records, particles = runs * len(self.times), len(self.law.homes)
        entries = min(records * self.most_entries, 2**20 + 32 * self.n_vertices) + self.law.n_columns + 1
        return layout.Log(
            steps=np.empty(records, np.int64),
            sites=np.empty((records, particles), np.uint32),
            energies=np.empty((records, particles), np.int64),
            ends=np.empty(records, np.int64),
            vertices=np.empty(entries, np.uint32),
            columns=np.empty(entries, np.uint32),
            counts=np.empty(entries, self.integer),
        )


def _apart(size: int, dtype: type) -> np.ndarray:
    """An empty array on cache lines of their own: threads that write to one line take turns."""
    length = size * np.dtype(dtype).itemsize
    memory = np.empty(length + 2 * _CACHE_LINES, np.uint8)
    first = -memory.ctypes.data % _CACHE_LINES
    return memory[first : first + length].view(dtype)


def _doubled(array: np.ndarray, used: int) -> np.ndarray:
    larger = np.empty(2 * len(array), array.dtype)
    larger[:used] = array[:used]
    return larger
