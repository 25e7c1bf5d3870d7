"""Counts, owners, territories and energies: what arrivals change (eqs. 6 and 11)."""

from typing import Any

import numpy as np
from numpy import int64, uint64

from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.layout import EMPTY, LABELLED, NOBODY, Law, Work
from pcl_sim.engine.kernel.machine import called, either, inlined, opaque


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
def count_of(cells: np.ndarray, pool: np.ndarray, vertex: Any, column: Any, sparse: Any) -> Any:
    """The numerator of the level (eq. 3), whose denominator is the vertex's TOTAL."""
    if sparse is None:
        return int64(cells[vertex, at.HEADER + column])
    if cells[vertex, at.PLACE] == LABELLED:
        return int64(cells[vertex, at.OWNER] == column)
    if not cells[vertex, _filter_word(column)] >> (column & 31) & 1:
        return int64(1)
    slot = _slot(pool, cells[vertex, at.TABLE], cells[vertex, at.SLOTS], column)
    return int64(pool[slot + uint64(1)])


@inlined
def _add_to_table(work: Work, vertex: Any, column: Any) -> Any:
    """Count a visit in the sparse layout, and return the new count. An empty slot holds the initial 1."""
    cells, pool = work.cells, work.pool
    table, slots = int64(cells[vertex, at.TABLE]), int64(cells[vertex, at.SLOTS])
    if 4 * cells[vertex, at.USED] >= 3 * slots:
        old, old_slots = table, slots
        table, slots = work.clock[at.TOP], max(int64(8), 2 * slots)
        cells[vertex, at.TABLE], cells[vertex, at.SLOTS], work.clock[at.TOP] = table, slots, table + 2 * slots
        for pair in range(slots):
            pool[table + 2 * pair], pool[table + 2 * pair + 1] = EMPTY, 1
        for pair in range(old_slots):
            if pool[old + 2 * pair] != EMPTY:
                slot = _slot(pool, table, slots, pool[old + 2 * pair])
                pool[slot], pool[slot + uint64(1)] = pool[old + 2 * pair], pool[old + 2 * pair + 1]
    slot = _slot(pool, table, slots, column)
    cells[vertex, at.USED] += pool[slot] == EMPTY
    cells[vertex, _filter_word(column)] |= 1 << (column & 31)
    pool[slot] = column
    pool[slot + uint64(1)] += 1
    return int64(pool[slot + uint64(1)])


@called
def _enlarge(lands: np.ndarray, pool: np.ndarray, clock: np.ndarray, column: Any) -> None:
    """Move a full territory to the top of the pool, with room to double."""
    top, size = clock[at.TOP], lands[column, at.SIZE]
    for place in range(size):
        pool[top + place] = pool[lands[column, at.START] + place]
    lands[column, at.START], lands[column, at.ROOM] = top, 2 * size + 8
    clock[at.TOP] = top + 2 * size + 8


@inlined
def annex(work: Work, column: Any, vertex: Any) -> int:
    """Add a vertex to a territory, and return its place there."""
    size = work.lands[column, at.SIZE]
    if size == work.lands[column, at.ROOM]:
        _enlarge(work.lands, work.pool, work.clock, column)
    work.pool[uint64(work.lands[column, at.START] + size)] = vertex
    work.lands[column, at.SIZE] = size + 1
    return size


@inlined
def _hand_over(work: Work, vertex: Any, old: int, new: int) -> None:
    """Move a vertex between territories. Homes come first in theirs, so they are never moved."""
    if old != NOBODY:
        land = uint64(old)
        work.lands[land, at.SIZE] -= 1
        start, place = work.lands[land, at.START], work.cells[vertex, at.PLACE]
        last = work.pool[uint64(start + work.lands[land, at.SIZE])]
        work.pool[uint64(start + place)], work.cells[uint64(last), at.PLACE] = last, place
    if new != NOBODY:
        work.cells[vertex, at.PLACE] = annex(work, uint64(new), vertex)


@inlined
def arrive(law: Law, work: Work, first: int, has_hubs: bool, sparse: Any) -> Any:
    """Eq. 11: count the arrivals from particle `first` on; return the one at which the pool ran short."""
    cells, visited = work.cells, uint64(work.clock[at.VISITED])
    pool_limit = len(work.pool) - 2 * len(cells) - 8 * law.n_columns - 32  # the most that one arrival takes
    particle = uint64(first)
    while particle < uint64(len(work.sites)) and work.clock[at.TOP] <= pool_limit:
        vertex, column = work.sites[particle], law.columns[particle]
        particle += uint64(1)
        free = int64(cells[vertex, at.PLACE] != LABELLED)
        if sparse is None:
            count = cells[vertex, at.HEADER + column] + free
            cells[vertex, at.HEADER + column] = count
        else:
            count = _add_to_table(work, vertex, column) if free else 0
        largest, old = cells[vertex, at.LARGEST], int64(cells[vertex, at.OWNER])
        work.visited[visited] = vertex
        visited += uint64(largest == 1)
        cells[vertex, at.TOTAL] += free
        cells[vertex, at.LARGEST] = max(count, largest)
        if has_hubs and count * opaque(free) > work.peaks[column] * cells[vertex, at.TOTAL]:
            work.peaks[column] = count / cells[vertex, at.TOTAL]
        if opaque((count >= largest) & (old != column)):
            tied = min(old, int64(column)) if law.first_wins else NOBODY
            new = either(count > largest, column, tied)
            cells[vertex, at.OWNER] = new
            if law.territorial:
                _hand_over(work, vertex, old, new)
    work.clock[at.VISITED] = visited
    return int64(particle)


@inlined
def judge(law: Law, work: Work) -> None:
    """Eq. 6, on the integer scale of `energy`. A shift by 63 gives all ones if negative, and else 0."""
    for particle in range(uint64(len(work.sites))):
        owns = opaque(work.cells[work.sites[particle], at.OWNER] == law.columns[particle])
        energy = work.energies[particle] + at.ENERGY_STEP * (2 * owns - 1)
        excess = (energy & ~opaque(energy >> 63)) - law.top_energy
        work.energies[particle] = law.top_energy + (excess & opaque(excess >> 63))
