"""The kernel's arrays for one model, and the loop that drives it through a block of runs."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from pcl_sim.engine.kernel import layout
from pcl_sim.engine.kernel.methods import MethodCalls
from pcl_sim.engine.kernel.run import advance
from pcl_sim.engine.kernel.tables import graph_of, parameters_of
from pcl_sim.engine.kernel.translation import COMPILED_METHODS, compiled_method
from pcl_sim.engine.records import Records, enlarged
from pcl_theory.problem.local_rules import LOCAL_METHODS
from pcl_theory.problem.model import Model
from pcl_theory.problem.support import Support

SUPPORT = Support(
    "the compiled simulator",
    variants=LOCAL_METHODS,
    without_homes=True,
    ties=("nobody", "first"),
    energy=("after", "before"),
    reanimation=("territory", "home"),
    teams=("rivals", "shared"),
)

_EFFORT = 2**19  # moves between returns to Python: 10 ms, or 200 ms where every move misses the cache
_ALWAYS_DENSE_COLUMNS = 26  # two cache lines a vertex, which neither a hash table nor columns can beat
_MOST_DENSE_CELLS = 2**24
_MOST_IDLE_BYTES = 2**24  # a larger state is let go before its records are copied
_LARGEST_INT32 = 2**31 - 1
_CACHE_LINES = 128  # bytes in the pair that processors fetch together


class KernelRunner:
    """Makes runs on the kernel, and records them at `times`. It ships cheaply, as arrays."""

    def __init__(self, model: Model, times: np.ndarray, epsilon: Fraction | None, counts: bool) -> None:
        SUPPORT.require(model)
        model.local_rules.forget()
        self.graph, self.parameters = graph_of(model), parameters_of(model, int(times[-1]), epsilon)
        self.times, self.n_vertices, self._counts = times, model.n_vertices, counts
        moves, cells = model.n_particles * (int(times[-1]) + 1), model.n_vertices * model.n_columns
        self.sparse = model.n_columns > _ALWAYS_DENSE_COLUMNS and cells > min(_MOST_DENSE_CELLS, 32 * moves)
        self.by_column = model.n_columns > _ALWAYS_DENSE_COLUMNS and not self.sparse
        self.most_entries = min(cells, moves)
        # The integers hold a vertex's total, arcs, and places in the pool, of which an entry takes up to 32.
        places = 32 * self.most_entries + self._least_pool()
        largest = max(moves + model.n_columns, model.adjacency.nnz, places)
        self.integer = np.int32 if largest <= _LARGEST_INT32 else np.int64
        self._variant = model if model.local_rules.replaced - {"share"} else None
        self._idle_states: list[tuple[layout.RunState, MethodCalls | None]] = []
        for name in COMPILED_METHODS:  # here, where the user will see a warning
            compiled_method(model.local_rules, name, warns=True)

    def run(self, streams: np.ndarray, report: Callable[[int], None]) -> Records:
        """Return a record for each of these runs and each time; `report` hears the steps made so far."""
        (state, calls), records = self._idle_state(), self._new_records(len(streams))
        counters, automaton = state.counters, calls and calls.automaton
        modes = calls and calls.arrays, self.sparse or None, self._needs_everything() or None
        while True:
            status = advance(
                self.graph, self.parameters, state, records, streams, self.times, _EFFORT, *modes
            )
            if calls:
                calls.check()
            if status == layout.FINISHED:
                break
            if status == layout.POOL_FULL:
                pool = enlarged(state.pool, 2 * len(state.pool), counters[layout.POOL_USED])
                state = state._replace(pool=pool)
            elif status == layout.RECORDS_FULL:
                records = records.with_room(2 * len(records.counts), counters[layout.ENTRIES])
            if automaton:
                automaton.make_room(state.energies, records.energies[: counters[layout.RECORDS]])
            report(int(counters[layout.RUN]) * int(self.times[-1]) + int(counters[layout.STEP]))
        records = records.trimmed(counters[layout.ENTRIES])
        if automaton:
            records = records._replace(energies=automaton.decoded(records.energies))
            automaton.make_room()
        if state.vertex_data.nbytes + state.pool.nbytes <= _MOST_IDLE_BYTES:
            self._idle_states.append((state, calls))
        return records

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_idle_states": []}

    def _needs_everything(self) -> bool:
        """If not, a smaller kernel makes the same runs, and the first of them waits less for the compiler."""
        parameters, is_plain = self.parameters, self._variant is None and self.integer is np.int32
        integers = self.n_vertices * max(16, layout.HEADER + parameters.n_columns)
        is_small = integers <= layout.CACHED_INTEGERS and not (self.sparse or self.by_column)
        return parameters.has_hubs or parameters.stops or not (is_plain and is_small)

    def _idle_state(self) -> tuple[layout.RunState, MethodCalls | None]:
        """The state that an earlier block left, which costs less to clear than a new one does to make."""
        try:
            state, calls = self._idle_states.pop()
        except IndexError:
            return self._new_state(), None if self._variant is None else MethodCalls(self._variant)
        state.counters[[layout.RUN, layout.RECORDS, layout.ENTRIES]] = 0
        return state, calls

    def _least_pool(self) -> int:
        """Room for the territories at t = 0, and for the most that one arrival can take."""
        return 9 * self.n_vertices + 64 * self.parameters.n_columns + 1024

    def _new_state(self) -> layout.RunState:
        size, particles, columns = self.n_vertices, len(self.parameters.starts), self.parameters.n_columns
        state = layout.RunState(
            counters=_aligned(layout.N_COUNTERS, np.int64),
            vertex_data=self._new_vertex_data(),
            pool=_aligned(self._least_pool(), self.integer),
            territories=_aligned(3 * (columns + 1), np.int64).reshape(-1, 3),
            level_bounds=_aligned(columns, float),
            visited=_aligned(size + 1, np.uint32),
            sites=_aligned(particles, np.uint32),
            origins=_aligned(particles, np.uint32),
            energies=_aligned(particles, np.int64),
            lane_sums=_aligned(layout.SCAN_ROOM + size + layout.LANES, float),
            lane_bounds=_aligned(2 * layout.LANES, float)[layout.LANES - 1 :],
            column_bits=np.empty(((columns + 63) // 64 if self.by_column else 0, size), np.uint64),
            lookups=_aligned(2 * layout.LANES, self.integer).reshape(-1, 2),
            lanes=np.arange(layout.LANES, dtype=np.uint32),
            earlier=_aligned(particles, np.uint32),
            last_arrival=_aligned(size, np.uint32),
            arrivals=_aligned(columns, np.int64),
        )
        state.counters[:] = state.territories[:] = state.last_arrival[:] = state.arrivals[:] = 0
        state.lane_sums[: layout.LANES] = state.lane_bounds[0] = 0
        state.counters[layout.STEP] = layout.UNSTARTED
        return state

    def _new_vertex_data(self) -> np.ndarray:
        parameters = self.parameters
        width = layout.SPARSE_WIDTH if self.sparse else layout.HEADER + parameters.n_columns
        if width <= 16:  # so that no vertex straddles two cache lines
            width = 8 if width <= 8 else 16
        rest = width - layout.HEADER
        data = _aligned(self.n_vertices * width, self.integer).reshape(-1, width)
        if self.by_column and not self.sparse:
            data = data.reshape(width, -1).T
        data[:] = [parameters.n_columns, 1, parameters.unvisited_owner, 0, 0, 0] + [not self.sparse] * rest
        # A home has level 1/1 or 0/1, and a LARGEST that no count reaches, so it never changes hands.
        homes = parameters.homes
        columns = parameters.columns[: len(homes)]
        data[homes] = [1, 2, 0, layout.LABELLED, 0, 0] + [0] * rest
        data[homes, layout.OWNER] = columns
        if not self.sparse:
            data[homes, layout.HEADER + columns] = 1
        starts = self.graph.indptr[: self.n_vertices + 1]
        data[:, layout.FIRST], data[:, layout.DEGREE] = starts[:-1], np.diff(starts)
        return data

    def _new_records(self, runs: int) -> Records:
        size, particles = runs * len(self.times), len(self.parameters.starts)
        entries = min(size * self.most_entries, 2**20 + 32 * self.n_vertices) + self.parameters.n_columns + 1
        entries *= self._counts
        return Records(
            steps=np.empty(size, np.int64),
            sites=np.empty((size, particles), np.uint32),
            energies=np.empty((size, particles), np.int64),
            ends=np.empty(size, np.int64),
            vertices=np.empty(entries, np.uint32),
            columns=np.empty(entries, np.uint32),
            counts=np.empty(entries, self.integer),
        )


def _aligned(size: int, dtype: type) -> np.ndarray:
    """An empty array on cache lines of their own: threads that write to one line take turns."""
    length = size * np.dtype(dtype).itemsize
    memory = np.empty(length + 2 * _CACHE_LINES, np.uint8)
    first = -memory.ctypes.data % _CACHE_LINES
    return memory[first : first + length].view(dtype)
