"""The compiled walk: the law of `stepper`, written to be fast.

All that `advance` calls is in this file, because numba's cache watches only one. The kernel allocates
nothing and keeps its whole state in a `Work`, so it can return at any step and go on later: that is how
it is interrupted, reports progress and gets more memory.

Each vertex has one row of `Work.cells`: a header, then either all its counts (dense), or the place of its
own hash table of (column, count) pairs in `Work.pool` (sparse). Both layouts give the same runs.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy import int64, uint64

from pcl_theory.compiling import compiled

# A row of `cells`. PLACE is the vertex's index in its owner's territory, or LABELLED.
TOTAL, LARGEST, OWNER, PLACE, HEADER = range(5)
TABLE, SLOTS, USED, FILTER, SPARSE_WIDTH = range(HEADER, HEADER + 5)
NOBODY = LABELLED = EMPTY = -1
# A row of `lands`: where a column's territory lies in the pool.
START, SIZE, ROOM = range(3)
# The entries of `clock`.
RUN, STEP, ARRIVED, MARK, TOP, VISITED, RECORDS, ENTRIES, STREAM, EFFORT, CLOCK_SIZE = range(11)
UNSTARTED = -1
# Why `advance` returned.
FINISHED, PAUSED, POOL_FULL, LOG_FULL = range(4)

ENERGY_STEP = 3
HUB_DEGREE = 64


class Graph(NamedTuple):
    """Rows of arcs: one per vertex, then the parts of the hubs' rows (see `tables`)."""

    indptr: np.ndarray
    heads: np.ndarray
    weights: np.ndarray
    weighted: bool
    keep: np.ndarray  # alias tables, if weighted: the chance, out of 2^64, that an arc stands for itself,
    aliases: np.ndarray  # and the head that it stands for otherwise
    part_keys: np.ndarray
    part_weights: np.ndarray


class Law(NamedTuple):
    """The particles, the parameters and the rules, as integers."""

    homes: np.ndarray
    starts: np.ndarray
    columns: np.ndarray
    n_columns: int
    lam: int  # out of 2^62
    first_energy: int
    top_energy: int
    first_wins: bool
    judge_before: bool
    territorial: bool
    unvisited_owner: int
    rounds: int  # of rejection, before a scan
    stops: bool  # by the ε rule, when every change is below numerator / denominator, or equal if inclusive
    stop_numerator: int
    stop_denominator: int
    stop_inclusive: bool


class Work(NamedTuple):
    """The run in progress, and scratch space."""

    clock: np.ndarray
    cells: np.ndarray
    pool: np.ndarray
    lands: np.ndarray
    peaks: np.ndarray  # per column, a bound on its level over all unlabelled vertices
    visited: np.ndarray
    sites: np.ndarray
    targets: np.ndarray
    energies: np.ndarray
    waiting: np.ndarray
    running: np.ndarray
    last_arrival: np.ndarray
    arrivals: np.ndarray


class Log(NamedTuple):
    """One record for each run and time. Record r has the entries from ``ends[r - 1]`` to ``ends[r]``."""

    steps: np.ndarray
    sites: np.ndarray
    energies: np.ndarray
    ends: np.ndarray
    vertices: np.ndarray
    columns: np.ndarray
    counts: np.ndarray  # those above 1; the entries of one vertex are adjacent


# Without reference counts (_nrt), arrays pass between these functions for free.
_PRIVATE = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_inlined = numba.njit(forceinline=True, **_PRIVATE)
_called = numba.njit(**_PRIVATE)


@intrinsic
def _multiply(typing_context: Any, left: Any, right: Any) -> Any:
    """The high and low words of a 128-bit product."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        words = [builder.trunc(word, ir.IntType(64)) for word in (builder.lshr(product, wide(64)), product)]
        return context.make_tuple(builder, signature.return_type, words)

    return numba.types.UniTuple(numba.uint64, 2)(numba.uint64, numba.uint64), generate


@_inlined
def _random(stream: Any) -> tuple[Any, Any]:
    """The next state and 64 random bits, by Wang Yi's wyrand."""
    stream += uint64(0xA0761D6478BD642F)
    high, low = _multiply(stream, stream ^ uint64(0xE7037ED1A0B428DB))
    return stream, high ^ low


@_inlined
def _uniform(bits: Any) -> Any:
    return int64(bits >> uint64(11)) * 2.0**-53


@_inlined
def _neighbour(graph: Graph, row: Any, stream: Any) -> tuple[Any, Any, Any]:
    """Eq. 2: a head in proportion to its weight, and random bits to spare."""
    stream, bits = _random(stream)
    first = graph.indptr[row]
    offset, spare = _multiply(bits, graph.indptr[row + uint64(1)] - first)
    arc = first + offset
    head = graph.heads[arc]
    if graph.weighted:
        alias = graph.aliases[arc]
        head = head if spare < graph.keep[arc] else alias
        stream, spare = _random(stream)
    return stream, head, spare


@_inlined
def _slot(pool: np.ndarray, table: int, slots: int, column: Any) -> Any:
    """Where `column` is in a hash table, or would go."""
    probe = (int64(column) * 0x9E3779B1) >> 15
    while True:
        slot = uint64(table + 2 * (probe & (slots - 1)))
        if pool[slot] == column or pool[slot] == EMPTY:
            return slot
        probe += 1


@_inlined
def _count(cells: np.ndarray, pool: np.ndarray, vertex: Any, column: Any, sparse: Any) -> Any:
    """The numerator of the level (eq. 3), whose denominator is the vertex's TOTAL."""
    if sparse is None:
        return int64(cells[vertex, HEADER + column])
    if cells[vertex, PLACE] == LABELLED:
        return int64(cells[vertex, OWNER] == column)
    if not cells[vertex, FILTER] >> (column & 31) & 1:
        return int64(1)
    slot = _slot(pool, cells[vertex, TABLE], cells[vertex, SLOTS], column)
    return int64(pool[slot + uint64(1)])


@_inlined
def _scan(graph: Graph, work: Work, site: Any, column: Any, stream: Any, sparse: Any) -> tuple[Any, Any]:
    """Eq. 4, by looking at every neighbour."""
    first = graph.indptr[site]
    degree = graph.indptr[site + uint64(1)] - first
    work.clock[EFFORT] += int64(degree) >> 2
    scale = 1.0
    while True:
        mass = 0.0
        for offset in range(degree):
            head = graph.heads[first + offset]
            pull = _count(work.cells, work.pool, head, column, sparse) / work.cells[head, TOTAL]
            if graph.weighted:
                pull = pull * scale * graph.weights[first + offset]
            mass += pull
            work.running[offset] = mass
        if 1e-250 < mass < 1e250 or scale != 1.0:
            break
        scale = 2.0**600 if mass < 1.0 else 2.0**-600  # extreme weights: again, in the range of floats
    if mass == 0.0:
        stream, head, _ = _neighbour(graph, site, stream)
        return stream, head
    stream, bits = _random(stream)
    point = _uniform(bits) * mass  # strictly below mass, so it never selects a pull of 0
    chosen = first
    for offset in range(degree):
        chosen += uint64(work.running[offset] <= point)
    return stream, graph.heads[chosen]


@_inlined
def _part(keys: np.ndarray, key: int) -> int:
    """The index of `key` in the sorted `keys`, or EMPTY."""
    low, high = 0, len(keys) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if keys[low] == key else EMPTY


@_inlined
def _leave_hub(graph: Graph, work: Work, site: Any, column: Any, stream: Any, sparse: Any) -> tuple[Any, int]:
    """Eq. 4 by rejection under a tight envelope; EMPTY if a scan would have been as quick.

    The envelope is 1 on the column's homes, 0 on other homes, and the column's peak level elsewhere.
    """
    size, key = len(work.cells), int64(site) * (len(work.peaks) + 1)
    free, own = _part(graph.part_keys, key), _part(graph.part_keys, key + 1 + column)
    peak, homeward = work.peaks[column], 1.0
    if free != EMPTY:
        homeward = (
            0.0 if own == EMPTY else 1 / (1 + graph.part_weights[free] / graph.part_weights[own] * peak)
        )
    for _ in range(graph.indptr[site + uint64(1)] - graph.indptr[site]):
        work.clock[EFFORT] += 1
        stream, bits = _random(stream)
        certain = _uniform(bits) < homeward
        part = own if certain else free
        stream, head, spare = _neighbour(graph, uint64(int64(site) if part == EMPTY else size + part), stream)
        count = _count(work.cells, work.pool, head, column, sparse)
        if certain or _uniform(spare) * peak * work.cells[head, TOTAL] < count:
            return stream, int64(head)
    return stream, EMPTY


@_inlined
def _choose(graph: Graph, law: Law, work: Work, stream: Any, sparse: Any) -> Any:
    """Eq. 1: set every particle's target.

    A preferential move proposes a random neighbour and accepts it with its level. The particles take their
    turns round by round, without a branch on the outcome, so that their memory reads overlap.
    """
    cells, waiting, left = work.cells, work.waiting, uint64(0)
    for particle in range(len(work.sites)):
        column = law.columns[particle]
        if work.energies[particle] > 0:
            stream, head, spare = _neighbour(graph, work.sites[particle], stream)
            stream, bits = _random(stream)
            count = _count(cells, work.pool, head, column, sparse)
            refused = int64(_multiply(spare, cells[head, TOTAL])[0]) >= count
            work.targets[particle], waiting[left] = head, particle
            left += uint64(refused & (int64(bits >> uint64(2)) < law.lam))
        elif law.territorial:
            stream, bits = _random(stream)
            place = _multiply(bits, work.lands[column, SIZE])[0]
            work.targets[particle] = work.pool[uint64(work.lands[column, START]) + place]
        else:
            work.targets[particle] = law.homes[particle]
    for _ in range(law.rounds):
        if not left:
            break
        turns, left = left, uint64(0)
        for turn in range(turns):
            mover = waiting[turn]
            stream, head, spare = _neighbour(graph, work.sites[mover], stream)
            count = _count(cells, work.pool, head, law.columns[mover], sparse)
            work.targets[mover], waiting[left] = head, mover
            left += uint64(int64(_multiply(spare, cells[head, TOTAL])[0]) >= count)
    for turn in range(left):
        mover = waiting[turn]
        site, column, target = work.sites[mover], law.columns[mover], int64(EMPTY)
        if graph.indptr[site + uint64(1)] - graph.indptr[site] > HUB_DEGREE:
            stream, target = _leave_hub(graph, work, site, column, stream, sparse)
        if target == EMPTY:
            stream, target = _scan(graph, work, site, column, stream, sparse)
        work.targets[mover] = target
    return stream


@_called
def _annex(work: Work, column: int, vertex: int) -> int:
    """Add a vertex to a territory, which moves to the top of the pool when it is full; return its place."""
    lands, pool = work.lands, work.pool
    size = lands[column, SIZE]
    if size == lands[column, ROOM]:
        top = work.clock[TOP]
        for place in range(size):
            pool[top + place] = pool[lands[column, START] + place]
        lands[column, START], lands[column, ROOM] = top, 2 * size + 8
        work.clock[TOP] = top + 2 * size + 8
    pool[lands[column, START] + size] = vertex
    lands[column, SIZE] = size + 1
    return size


@_inlined
def _hand_over(work: Work, vertex: Any, old: int, new: int) -> None:
    """Move a vertex between territories. Homes come first in theirs, so they are never moved."""
    if old != NOBODY:
        work.lands[old, SIZE] -= 1
        start, place = work.lands[old, START], work.cells[vertex, PLACE]
        last = work.pool[start + work.lands[old, SIZE]]
        work.pool[start + place], work.cells[last, PLACE] = last, place
    if new != NOBODY:
        work.cells[vertex, PLACE] = _annex(work, new, int64(vertex))


@_inlined
def _add_to_table(work: Work, vertex: Any, column: Any) -> Any:
    """Count a visit in the sparse layout, and return the new count. An empty slot holds the initial 1."""
    cells, pool = work.cells, work.pool
    table, slots = int64(cells[vertex, TABLE]), int64(cells[vertex, SLOTS])
    if 4 * cells[vertex, USED] >= 3 * slots:
        old, old_slots = table, slots
        table, slots = work.clock[TOP], max(8, 2 * slots)
        cells[vertex, TABLE], cells[vertex, SLOTS], work.clock[TOP] = table, slots, table + 2 * slots
        for pair in range(slots):
            pool[table + 2 * pair], pool[table + 2 * pair + 1] = EMPTY, 1
        for pair in range(old_slots):
            if pool[old + 2 * pair] != EMPTY:
                slot = _slot(pool, table, slots, pool[old + 2 * pair])
                pool[slot], pool[slot + uint64(1)] = pool[old + 2 * pair], pool[old + 2 * pair + 1]
    slot = _slot(pool, table, slots, column)
    cells[vertex, USED] += pool[slot] == EMPTY
    cells[vertex, FILTER] |= 1 << (column & 31)
    pool[slot] = column
    pool[slot + uint64(1)] += 1
    return int64(pool[slot + uint64(1)])


@_inlined
def _arrive(law: Law, work: Work, first: int, has_hubs: bool, sparse: Any) -> int:
    """Eq. 11: count the arrivals from particle `first` on; return the one at which the pool ran short."""
    cells, visited = work.cells, uint64(work.clock[VISITED])
    pool_limit = len(work.pool) - 2 * len(cells) - 8 * law.n_columns - 32  # the most that one arrival takes
    particle = uint64(first)
    while particle < uint64(len(work.sites)) and work.clock[TOP] <= pool_limit:
        vertex, column = work.targets[particle], law.columns[particle]
        work.sites[particle] = vertex
        particle += uint64(1)
        free = int64(cells[vertex, PLACE] != LABELLED)
        if sparse is None:
            count = cells[vertex, HEADER + column] + free
            cells[vertex, HEADER + column] = count
        else:
            count = _add_to_table(work, vertex, column) if free else 0
        largest, old = cells[vertex, LARGEST], int64(cells[vertex, OWNER])
        work.visited[visited] = vertex
        visited += uint64(largest == 1)
        cells[vertex, TOTAL] += free
        cells[vertex, LARGEST] = max(count, largest)
        if has_hubs and free:
            work.peaks[column] = max(work.peaks[column], count / cells[vertex, TOTAL])
        if (count >= largest) & (old != column):
            tied = min(old, int64(column)) if law.first_wins else NOBODY
            new = int64(column) if count > largest else tied
            cells[vertex, OWNER] = new
            if law.territorial:
                _hand_over(work, vertex, old, new)
    work.clock[VISITED] = visited
    return int64(particle)


@_inlined
def _judge(law: Law, work: Work) -> None:
    """Eq. 6, on the integer scale of `energy`."""
    for particle in range(len(work.sites)):
        owns = work.cells[work.targets[particle], OWNER] == law.columns[particle]
        energy = work.energies[particle] + ENERGY_STEP * (2 * owns - 1)
        work.energies[particle] = min(max(energy, 0), law.top_energy)


@_inlined
def _below_epsilon(law: Law, change: int, before: int, after: int) -> bool:
    """Whether change / (before · after) < ε: exactly, up to 2^30 visits to the vertex."""
    if after > 2**30:
        return change / before / after < law.stop_numerator / law.stop_denominator
    high, low = _multiply(change, law.stop_denominator)
    limit_high, limit_low = _multiply(law.stop_numerator, before * after)
    if high != limit_high:
        return high < limit_high
    return low < limit_low or (low == limit_low and law.stop_inclusive)


@_called
def _settled(law: Law, work: Work, sparse: Any) -> bool:
    """Algorithm 1: whether the step just made moved no vertex's levels by ε or more in sum.

    Levels add up to 1, so that sum is twice the rises, and only a column that arrived can rise.
    """
    cells, earlier, settled = work.cells, work.waiting, True
    for particle in range(len(work.sites)):  # chain the particles of each vertex, numbered from 1
        earlier[particle] = work.last_arrival[work.sites[particle]]
        work.last_arrival[work.sites[particle]] = particle + 1
    for vertex in work.sites:
        last, work.last_arrival[vertex] = work.last_arrival[vertex], 0
        if not (settled and last) or cells[vertex, PLACE] == LABELLED:
            continue
        link, arrived, rise = last, 0, 0
        while link:
            work.arrivals[law.columns[link - 1]] += 1
            link, arrived = earlier[link - 1], arrived + 1
        link, after = last, int64(cells[vertex, TOTAL])
        while link:
            column, link = law.columns[link - 1], earlier[link - 1]
            count = _count(cells, work.pool, vertex, column, sparse)
            rise += max(0, work.arrivals[column] * after - count * arrived)
            work.arrivals[column] = 0
        settled = _below_epsilon(law, 2 * rise, after - arrived, after)
    return settled


@_called
def _restart(law: Law, work: Work, sparse: Any) -> None:
    """Eqs. 12 and 13, before the starts are counted. Only what the last run visited needs clearing."""
    cells = work.cells
    for index in range(work.clock[VISITED]):
        vertex = work.visited[index]
        cells[vertex, TOTAL], cells[vertex, LARGEST], cells[vertex, OWNER] = (
            law.n_columns,
            1,
            law.unvisited_owner,
        )
        for field in range(HEADER, cells.shape[1]):
            cells[vertex, field] = sparse is None
    work.clock[VISITED] = work.clock[TOP] = 0
    for column in range(law.n_columns):
        work.lands[column, SIZE] = work.lands[column, ROOM] = 0
        work.peaks[column] = 1 / law.n_columns
    for particle in range(len(work.sites)):
        work.targets[particle], work.energies[particle] = law.starts[particle], law.first_energy
        _annex(work, int64(law.columns[particle]), int64(law.homes[particle]))
    if law.territorial and law.unvisited_owner != NOBODY:
        work.clock[EFFORT] += len(cells)
        for index in range(len(cells)):
            if cells[index, PLACE] != LABELLED:
                cells[index, PLACE] = _annex(work, law.unvisited_owner, index)


@_called
def _record(law: Law, work: Work, log: Log, sparse: Any) -> bool:
    """Append the present state to the log, if it fits."""
    cells, record, entry = work.cells, work.clock[RECORDS], work.clock[ENTRIES]
    for index in range(work.clock[VISITED]):
        vertex = work.visited[index]
        if entry + law.n_columns >= len(log.counts):
            return False
        for slot in range(law.n_columns if sparse is None else cells[vertex, SLOTS]):
            if sparse is None:
                column, count = slot, cells[vertex, HEADER + slot]
            else:
                pair = cells[vertex, TABLE] + 2 * slot
                column, count = work.pool[pair], work.pool[pair + 1]
            log.vertices[entry], log.columns[entry], log.counts[entry] = vertex, column, count
            entry += count > 1
    for particle in range(len(work.sites)):
        log.sites[record, particle] = work.sites[particle]
        log.energies[record, particle] = work.energies[particle]
    log.steps[record], log.ends[record] = work.clock[STEP], entry
    work.clock[EFFORT] += entry - work.clock[ENTRIES]
    work.clock[RECORDS], work.clock[ENTRIES] = record + 1, entry
    return True


@compiled(_nrt=False, no_cfunc_wrapper=True)
def advance(
    graph: Graph,
    law: Law,
    work: Work,
    log: Log,
    streams: np.ndarray,
    times: np.ndarray,
    effort: int,
    sparse: Any,
) -> int:
    """Make one run for each of `streams` and log it at `times`; pause after about `effort` moves.

    `sparse` is True or None, so that numba compiles each layout apart, and only if it is used.
    """
    clock, particles = work.clock, len(work.sites)
    step, arrived, stream = clock[STEP], clock[ARRIVED], uint64(clock[STREAM])
    status, clock[EFFORT] = FINISHED, 0
    while clock[RUN] < len(streams):
        if step == UNSTARTED:
            _restart(law, work, sparse)
            step, arrived, stream, clock[MARK] = 0, 0, streams[clock[RUN]], 0
        if arrived < particles:
            arrived = _arrive(law, work, arrived, len(graph.part_keys) > 0, sparse)
            if arrived < particles:
                status = POOL_FULL
                break
            if step > 0 and not law.judge_before:
                _judge(law, work)
        if step == times[clock[MARK]] or (law.stops and step > 0 and _settled(law, work, sparse)):
            clock[STEP] = step
            if not _record(law, work, log, sparse):
                status = LOG_FULL
                break
            clock[MARK] += 1
            if clock[MARK] == len(times):
                step, clock[RUN] = UNSTARTED, clock[RUN] + 1
                continue
        stream = _choose(graph, law, work, stream, sparse)
        if law.judge_before:
            _judge(law, work)
        step, arrived = step + 1, 0
        clock[EFFORT] += particles
        if clock[EFFORT] > effort:
            status = PAUSED
            break
    clock[STEP], clock[ARRIVED], clock[STREAM] = step, arrived, stream
    return status
