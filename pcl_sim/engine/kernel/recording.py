"""The two ends of a run: back to t = 0, and into the records."""

from typing import Any

from numpy import int64, uint64

from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.counts import reset_territories
from pcl_sim.engine.kernel.intrinsics import is_by_column, lowest_bit, opaque
from pcl_sim.engine.kernel.layout import LABELLED, KernelParameters, RunState
from pcl_sim.engine.records import Records
from pcl_theory.runtime.compiling import inlined


@inlined
def _next(index: Any) -> Any:
    """``index + 1``, hidden so that a loop is not unrolled, which costs more than a short one takes."""
    return uint64(opaque(index + uint64(1)))


@inlined
def _mostly_visited(state: RunState) -> bool:
    """Whether one pass over all vertices, in the order of memory, beats a pass over those visited."""
    return 4 * state.counters[at.VISITED] >= len(state.vertex_data)


@inlined
def _clear_counts(parameters: KernelParameters, state: RunState, sparse: Any, full: Any) -> None:
    """Eq. 12, before the starts are counted."""
    data = state.vertex_data
    end = uint64(data.shape[1] if sparse else at.HEADER + parameters.n_columns)
    in_order = _mostly_visited(state)
    by_column = in_order and is_by_column(data)
    for index in range(uint64(len(data) if in_order else state.counters[at.VISITED])):
        vertex = index if in_order else uint64(state.visited[index])
        if data[vertex, at.TERRITORY_INDEX] == LABELLED:
            continue
        data[vertex, at.TOTAL], data[vertex, at.LARGEST] = parameters.n_columns, 1
        data[vertex, at.OWNER] = parameters.unvisited_owner
        if not by_column:
            field = uint64(at.HEADER)
            while field < end:
                data[vertex, field] = sparse is None
                field = _next(field)
    if full is not None and by_column:
        for column in range(uint64(at.HEADER), end):
            for row in range(uint64(len(data))):
                data[row, column] = data[row, column] != 0  # a home keeps its zeros
    state.counters[at.VISITED] = 0


@inlined
def restart(parameters: KernelParameters, state: RunState, sparse: Any, full: Any) -> None:
    """Eqs. 12 and 13, before the starts are counted."""
    _clear_counts(parameters, state, sparse, full)
    state.counters[at.POOL_USED] = 0
    if full is not None and parameters.has_hubs:
        for column in range(uint64(parameters.n_columns)):
            state.level_bounds[column] = 1 / parameters.n_columns
    for particle in range(uint64(len(state.sites))):
        state.sites[particle] = parameters.starts[particle]
        state.energies[particle] = parameters.initial_energy
    if parameters.has_territories:
        reset_territories(parameters, state, parameters.unvisited_owner)


@inlined
def _record_vertex(
    n_columns: Any,
    state: RunState,
    records: Records,
    vertex: Any,
    entry: Any,
    by_bits: bool,
    sparse: Any,
    full: Any,
) -> Any:
    """Write a vertex's counts above 1 from `entry` on, and return the entry after them."""
    data = state.vertex_data
    if sparse is not None:
        for slot in range(data[vertex, at.SLOTS]):
            pair = uint64(data[vertex, at.TABLE] + 2 * slot)
            count = state.pool[pair + uint64(1)]
            records.vertices[entry], records.columns[entry] = vertex, state.pool[pair]
            records.counts[entry] = count
            entry += uint64(count > 1)
    elif full is not None and by_bits:
        for word in range(uint64(len(state.column_bits))):
            bits = state.column_bits[word, vertex]
            while bits:
                column = uint64(64) * word + lowest_bit(bits)
                records.vertices[entry], records.columns[entry] = vertex, column
                records.counts[entry] = data[vertex, uint64(at.HEADER) + column]
                entry += uint64(1)
                bits &= bits - uint64(1)
    else:
        column = uint64(0)
        while column < n_columns:
            count = data[vertex, uint64(at.HEADER) + column]
            records.vertices[entry], records.columns[entry], records.counts[entry] = vertex, column, count
            entry += uint64(count > 1)
            column = _next(column)
    return entry


@inlined
def _mark_columns(n_columns: Any, state: RunState) -> None:
    """Fill `column_bits`. Most counts are 1, and these loops pass over several at once."""
    vertices = range(uint64(len(state.vertex_data)))
    for column in range(n_columns):
        word, place = column >> uint64(6), column & uint64(63)
        if place == 0:
            for vertex in vertices:
                state.column_bits[word, vertex] = 0
        for vertex in vertices:
            came = state.vertex_data[vertex, uint64(at.HEADER) + column] > 1
            state.column_bits[word, vertex] |= uint64(came) << place


@inlined
def record(parameters: KernelParameters, state: RunState, records: Records, sparse: Any, full: Any) -> bool:
    """Append the present state to the records, if it fits. If they have no room for counts, they get none."""
    counters, in_order = state.counters, _mostly_visited(state)
    number, entry = uint64(counters[at.RECORDS]), uint64(counters[at.ENTRIES])
    n_vertices = len(state.vertex_data) if in_order else counters[at.VISITED]
    n_vertices *= len(records.counts) > 0
    by_bits = in_order and is_by_column(state.vertex_data) and n_vertices > 0
    if full is not None and by_bits:
        _mark_columns(uint64(parameters.n_columns), state)
    for index in range(uint64(n_vertices)):
        vertex = index if in_order else uint64(state.visited[index])
        if state.vertex_data[vertex, at.TERRITORY_INDEX] == LABELLED:
            continue
        if int64(entry) + parameters.n_columns >= len(records.counts):
            return False
        entry = _record_vertex(
            uint64(parameters.n_columns), state, records, vertex, entry, by_bits, sparse, full
        )
    for particle in range(uint64(len(state.sites))):
        records.sites[number, particle] = state.sites[particle]
        records.energies[number, particle] = state.energies[particle]
    records.steps[number], records.ends[number] = counters[at.STEP], entry
    counters[at.EFFORT] += int64(entry) - counters[at.ENTRIES]
    counters[at.RECORDS] += 1
    counters[at.ENTRIES] = entry
    return True
