"""Where each particle goes (eqs. 1 to 5).

A preferential move proposes a random neighbour and accepts it with its level, which is eq. 4 exactly. After
a few refusals it scans all neighbours, or, on a hub, goes on proposing under a tighter envelope.
"""

from typing import Any

import numpy as np
from numpy import int64, uint64

from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.counts import count_of
from pcl_sim.engine.kernel.layout import EMPTY, LANES, Graph, Law, Work
from pcl_sim.engine.kernel.machine import (
    add_pulls,
    count_up_to,
    either,
    inlined,
    lowest_bit,
    multiply,
    product_below,
    random_bits,
    uniform,
)
from pcl_theory.compiling import prefetch

_SQUAD = 64  # the particles whose waiting fits the bits of one word
_CACHED_CELLS = 2**19  # about what a core's own cache holds


@inlined
def _head(graph: Graph, first: Any, degree: Any, stream: Any) -> tuple[Any, Any, Any]:
    """A head of a row in proportion to its weight, and random bits to spare."""
    stream, bits = random_bits(stream)
    offset, spare = multiply(bits, degree)
    arc = uint64(first) + offset
    head = uint64(graph.heads[arc])
    if graph.weighted:
        head = uint64(either(spare < graph.keep[arc], head, graph.aliases[arc]))
        stream, spare = random_bits(stream)
    return stream, head, spare


@inlined
def _propose(graph: Graph, work: Work, site: Any, column: Any, stream: Any, sparse: Any) -> tuple[Any, ...]:
    """Eq. 2: a random neighbour, random bits to spare, and the two terms of the column's level there."""
    cells = work.cells
    stream, head, spare = _head(graph, cells[site, at.FIRST], cells[site, at.DEGREE], stream)
    return stream, head, spare, count_of(cells, work.pool, head, column, sparse), int64(cells[head, at.TOTAL])


@inlined
def _pulls(
    graph: Graph, work: Work, first: Any, degree: Any, column: Any, scale: float, sparse: Any
) -> float:
    """Fill `running` with the cumulative weight × level of a row's heads, and return their sum."""
    mass, offset, lookups = 0.0, uint64(0), work.lookups
    while offset < degree:
        arc, live, out = first + offset, int64(degree - offset), (work.running, offset)
        weights = (graph.weights, arc * uint64(graph.weighted))
        if sparse is None:
            mass = add_pulls(
                work.cells, at.HEADER + column, (graph.heads, arc), weights, live, scale, mass, out
            )
        else:
            for lane in range(LANES):  # apart from the rest, so that the cache misses overlap
                lookups[lane, at.TOTAL] = work.cells[graph.heads[arc + uint64(lane)], at.TOTAL]
            for lane in range(LANES):
                lookups[lane, 1] = count_of(
                    work.cells, work.pool, graph.heads[arc + uint64(lane)], column, True
                )
            mass = add_pulls(lookups, 1, (work.lanes, 0), weights, live, scale, mass, out)
        offset += uint64(LANES)
    return mass


@inlined
def _scan(graph: Graph, work: Work, site: Any, column: Any, stream: Any, sparse: Any) -> tuple[Any, Any]:
    """Eq. 4, by looking at every neighbour."""
    first, degree = uint64(work.cells[site, at.FIRST]), uint64(work.cells[site, at.DEGREE])
    work.clock[at.EFFORT] += int64(degree) >> 2
    scale = 1.0
    while True:
        mass = _pulls(graph, work, first, degree, column, scale, sparse)
        if 1e-250 < mass < 1e250 or scale != 1.0:
            break
        scale = 2.0**600 if mass < 1.0 else 2.0**-600  # extreme weights: again, in the range of floats
    if mass == 0.0:
        stream, head, _ = _head(graph, first, degree, stream)
        return stream, head
    while True:  # rounding can leave a sliver to a pull of 0, which must never be chosen
        stream, bits = random_bits(stream)
        point, chosen, offset = uniform(bits) * mass, uint64(0), uint64(0)
        while offset < degree:
            chosen += count_up_to((work.running, offset), point)
            offset += uint64(LANES)
        head = uint64(graph.heads[first + chosen])
        if chosen < degree and count_of(work.cells, work.pool, head, column, sparse) > 0:
            return stream, head


@inlined
def _part(keys: np.ndarray, key: int) -> int:
    """The index of `key` in the sorted `keys`, or EMPTY."""
    low, high = 0, len(keys) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if keys[low] == key else EMPTY


@inlined
def _leave_hub(graph: Graph, work: Work, site: Any, column: Any, stream: Any, sparse: Any) -> tuple[Any, Any]:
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
    for _ in range(work.cells[site, at.DEGREE] // LANES):
        work.clock[at.EFFORT] += 1
        stream, bits = random_bits(stream)
        certain = uniform(bits) < homeward
        part = own if certain else free
        row = int64(site) if part == EMPTY else size + part
        stream, head, spare = _head(
            graph, graph.indptr[row], graph.indptr[row + 1] - graph.indptr[row], stream
        )
        count = count_of(work.cells, work.pool, head, column, sparse)
        if certain or uniform(spare) * peak * work.cells[head, at.TOTAL] < count:
            return stream, int64(head)
    return stream, EMPTY


@inlined
def _prefetch_neighbours(graph: Graph, work: Work, leader: Any, waiting: Any) -> None:
    """Wait once for all the rows that the rounds and the scans may read, not once in each."""
    while waiting:
        site, waiting = work.origins[leader + lowest_bit(waiting)], waiting & (waiting - uint64(1))
        first = uint64(work.cells[site, at.FIRST])
        for arc in range(first, first + uint64(min(work.cells[site, at.DEGREE], 4 * LANES))):
            prefetch(work.cells, int64(graph.heads[arc]) * work.cells.shape[1])


@inlined
def choose(graph: Graph, law: Law, work: Work, stream: Any, sparse: Any) -> Any:
    """Eq. 1: move every particle to its next site, which is not yet counted.

    The particles of a squad take turns round by round, with no branch on the outcome, so that their reads
    from memory overlap. A bit of `waiting` is set for each that was refused.
    """
    sites, origins, one, particles = work.sites, work.origins, uint64(1), uint64(len(work.sites))
    leader = uint64(0)
    while leader < particles:
        waiting = uint64(0)
        for particle in range(leader, min(particles, leader + uint64(_SQUAD))):
            column, site = law.columns[particle], sites[particle]
            if work.energies[particle] > 0:
                stream, head, spare, count, total = _propose(graph, work, site, column, stream, sparse)
                sites[particle], origins[particle] = head, site
                refused = product_below(spare >> one, total, law.lam, total - count)  # λ × (1 − level)
                waiting |= uint64(refused) << (particle - leader)
            elif law.territorial:
                stream, bits = random_bits(stream)
                place = multiply(bits, work.lands[column, at.SIZE])[0]
                sites[particle] = work.pool[uint64(work.lands[column, at.START]) + place]
            else:
                sites[particle] = law.homes[particle]
        if work.cells.size > _CACHED_CELLS:
            _prefetch_neighbours(graph, work, leader, waiting)
        for _ in range(law.rounds):
            turns, waiting = waiting, uint64(0)
            while turns:
                bit, turns = lowest_bit(turns), turns & (turns - one)
                site, column = origins[leader + bit], law.columns[leader + bit]
                stream, head, spare, count, total = _propose(graph, work, site, column, stream, sparse)
                sites[leader + bit] = head
                waiting |= uint64(int64(multiply(spare, total)[0]) >= count) << bit
        while waiting:
            mover, waiting = leader + lowest_bit(waiting), waiting & (waiting - one)
            site, column, target = origins[mover], law.columns[mover], int64(EMPTY)
            if work.cells[site, at.DEGREE] > at.HUB_DEGREE:
                stream, target = _leave_hub(graph, work, site, column, stream, sparse)
            if target == EMPTY:
                stream, head = _scan(graph, work, site, column, stream, sparse)
                target = int64(head)
            sites[mover] = target
        leader += uint64(_SQUAD)
    return stream
