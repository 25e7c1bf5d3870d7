"""Counts, owners, territories and energies: what arrivals change (eqs. 6 and 11)."""

from typing import Any

import numpy as np
from numpy import int64, uint32, uint64

from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.intrinsics import opaque, select
from pcl_sim.engine.kernel.layout import EMPTY, LABELLED, NOBODY, KernelParameters, RunState
from pcl_theory.runtime.compiling import called, inlined


@inlined
def _slot(pool: np.ndarray, table: int, slots: int, column: Any) -> Any:
    """Where `column` is in a hash table, or would go."""
    probe = (int64(column) * 0x9E3779B1) >> 15
    while True:
        slot = uint64(table + 2 * (probe & (slots - 1)))
        if pool[slot] == column or pool[slot] == EMPTY:
            return slot
        probe += 1


@inlined
def _filter_word(column: Any) -> Any:
    return at.FILTER + (column >> 5) % at.FILTER_WORDS


@inlined
def count_of(vertex_data: np.ndarray, pool: np.ndarray, vertex: Any, column: Any, sparse: Any) -> Any:
    """The numerator of the level (eq. 3), whose denominator is the vertex's TOTAL."""
    if sparse is None:
        return int64(vertex_data[vertex, at.HEADER + column])
    if vertex_data[vertex, at.TERRITORY_INDEX] == LABELLED:
        return int64(vertex_data[vertex, at.OWNER] == column)
    if not vertex_data[vertex, _filter_word(column)] >> (column & 31) & 1:
        return int64(1)
    slot = _slot(pool, vertex_data[vertex, at.TABLE], vertex_data[vertex, at.SLOTS], column)
    return int64(pool[slot + uint64(1)])


@inlined
def _add_to_table(state: RunState, vertex: Any, column: Any) -> Any:
    """Count a visit in the sparse layout, and return the new count. An empty slot holds the initial 1."""
    vertex_data, pool = state.vertex_data, state.pool
    table, slots = int64(vertex_data[vertex, at.TABLE]), int64(vertex_data[vertex, at.SLOTS])
    if 4 * vertex_data[vertex, at.USED] >= 3 * slots:
        old, old_slots = table, slots
        table, slots = state.counters[at.POOL_USED], max(int64(8), 2 * slots)
        vertex_data[vertex, at.TABLE], vertex_data[vertex, at.SLOTS] = table, slots
        state.counters[at.POOL_USED] = table + 2 * slots
        for pair in range(slots):
            pool[table + 2 * pair], pool[table + 2 * pair + 1] = EMPTY, 1
        for pair in range(old_slots):
            if pool[old + 2 * pair] != EMPTY:
                slot = _slot(pool, table, slots, pool[old + 2 * pair])
                pool[slot], pool[slot + uint64(1)] = pool[old + 2 * pair], pool[old + 2 * pair + 1]
    slot = _slot(pool, table, slots, column)
    vertex_data[vertex, at.USED] += pool[slot] == EMPTY
    vertex_data[vertex, _filter_word(column)] |= 1 << (column & 31)
    pool[slot] = column
    pool[slot + uint64(1)] += 1
    return int64(pool[slot + uint64(1)])


@called
def _enlarge(territories: np.ndarray, pool: np.ndarray, counters: np.ndarray, column: Any) -> None:
    """Move a full territory to the top of the pool, with room to double."""
    top, size = counters[at.POOL_USED], territories[column, at.SIZE]
    for place in range(size):
        pool[top + place] = pool[territories[column, at.START] + place]
    territories[column, at.START], territories[column, at.CAPACITY] = top, 2 * size + 8
    counters[at.POOL_USED] = top + 2 * size + 8


@inlined
def add_to_territory(state: RunState, column: Any, vertex: Any) -> int:
    """Add a vertex to a territory, and return its place there."""
    size = state.territories[column, at.SIZE]
    if size == state.territories[column, at.CAPACITY]:
        _enlarge(state.territories, state.pool, state.counters, column)
    state.pool[uint64(state.territories[column, at.START] + size)] = vertex
    state.territories[column, at.SIZE] = size + 1
    return size


@inlined
def change_owner(state: RunState, vertex: Any, old: int, new: int) -> None:
    """Move a vertex between territories. Homes come first in theirs, so they are never moved."""
    if old != NOBODY:
        territory = uint64(old)
        state.territories[territory, at.SIZE] -= 1
        start, place = state.territories[territory, at.START], state.vertex_data[vertex, at.TERRITORY_INDEX]
        last = state.pool[uint64(start + state.territories[territory, at.SIZE])]
        state.pool[uint64(start + place)], state.vertex_data[uint64(last), at.TERRITORY_INDEX] = last, place
    if new != NOBODY:
        state.vertex_data[vertex, at.TERRITORY_INDEX] = add_to_territory(state, uint64(new), vertex)


@inlined
def reset_territories(parameters: KernelParameters, state: RunState, unvisited_owner: int) -> None:
    """The territories at t = 0."""
    data = state.vertex_data
    for column in range(uint64(len(state.territories))):
        state.territories[column, at.SIZE] = state.territories[column, at.CAPACITY] = 0
    for particle in range(uint64(len(parameters.homes))):
        add_to_territory(state, uint64(parameters.columns[particle]), parameters.homes[particle])
    if unvisited_owner != NOBODY:
        state.counters[at.EFFORT] += len(data)
        for vertex in range(uint64(len(data))):
            if data[vertex, at.TERRITORY_INDEX] != LABELLED:
                data[vertex, at.TERRITORY_INDEX] = add_to_territory(
                    state, uint64(unvisited_owner), uint32(vertex)
                )


@inlined
def count_arrivals(
    parameters: KernelParameters, state: RunState, first: int, last: int, sparse: Any, full: Any
) -> Any:
    """Eq. 11: count the arrivals in ``range(first, last)``; return where that, or the pool, ended."""
    vertex_data, visited = state.vertex_data, uint64(state.counters[at.VISITED])
    most_per_arrival = 4 * len(vertex_data) + 8 * parameters.n_columns + 48
    pool_limit = len(state.pool) - most_per_arrival
    particle, end = uint64(first), uint64(last)
    if state.counters[at.POOL_USED] > pool_limit:
        return int64(first)
    worth_asking = opaque(parameters.owners_change_often - 1)  # all ones, or none
    while particle < end:
        vertex, column = state.sites[particle], parameters.columns[particle]
        particle += uint64(1)
        unlabelled = int64(vertex_data[vertex, at.TERRITORY_INDEX] != LABELLED)
        if sparse is None:
            count = vertex_data[vertex, at.HEADER + column] + unlabelled
            vertex_data[vertex, at.HEADER + column] = count
        else:
            count = _add_to_table(state, vertex, column) if unlabelled else 0
        largest, old = vertex_data[vertex, at.LARGEST], int64(vertex_data[vertex, at.OWNER])
        state.visited[visited] = vertex
        visited += uint64(largest == 1)
        vertex_data[vertex, at.TOTAL] += unlabelled
        vertex_data[vertex, at.LARGEST] = max(count, largest)
        if full is not None and parameters.has_hubs:
            total = vertex_data[vertex, at.TOTAL]
            if count * opaque(unlabelled) > state.level_bounds[column] * total:
                state.level_bounds[column] = count / total
        keeps_owner = (count - largest) | (int64(uint32(old) ^ column) - 1)  # negative if so
        if opaque(keeps_owner & worth_asking) >= 0:
            tied = min(old, int64(column)) if parameters.first_wins else NOBODY
            new = select(count > largest, column, select(count == largest, tied, old))
            vertex_data[vertex, at.OWNER] = new
            if parameters.has_territories:
                change_owner(state, vertex, old, new)
                if state.counters[at.POOL_USED] > pool_limit:
                    break
        if sparse is not None and state.counters[at.POOL_USED] > pool_limit:
            break
    state.counters[at.VISITED] = visited
    return int64(particle)


@inlined
def next_energy(parameters: KernelParameters, energy: int, owns: int) -> int:
    """Eq. 6, on the integer scale of `energy`."""
    return min(opaque(max(opaque(energy + at.ENERGY_STEP * (2 * owns - 1)), 0)), parameters.full_energy)


@inlined
def update_energies(parameters: KernelParameters, state: RunState) -> None:
    """Eq. 6 for every particle."""
    for particle in range(uint64(len(state.sites))):
        owns = opaque(state.vertex_data[state.sites[particle], at.OWNER] == parameters.columns[particle])
        state.energies[particle] = next_energy(parameters, state.energies[particle], owns)
