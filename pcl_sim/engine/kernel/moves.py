"""Where each particle goes (eqs. 1 to 5).

A preferential move proposes a random neighbour and accepts it with its level, which is eq. 4 exactly. After
a few refusals it scans all neighbours, or, on a hub, goes on proposing under a tighter envelope.
"""

from typing import Any

import numpy as np
from numpy import int64, uint64

from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.counts import count_of
from pcl_sim.engine.kernel.intrinsics import (
    is_by_column,
    lowest_bit,
    multiply,
    product_below,
    random_bits,
    select,
    uniform,
)
from pcl_sim.engine.kernel.layout import EMPTY, LANES, GraphArrays, KernelParameters, RunState
from pcl_sim.engine.kernel.scans import scan
from pcl_theory.runtime.compiling import inlined, prefetch

_BATCH = 64  # the particles whose waiting fits the bits of one word


@inlined
def _head(graph: GraphArrays, first: Any, degree: Any, stream: Any) -> tuple[Any, Any, Any]:
    """A head of a row in proportion to its weight, and random bits to spare."""
    stream, bits = random_bits(stream)
    offset, spare = multiply(bits, degree)
    arc = uint64(first) + offset
    head = uint64(graph.heads[arc])
    if graph.weighted:
        head = uint64(select(spare < graph.thresholds[arc], head, graph.aliases[arc]))
        stream, spare = random_bits(stream)
    return stream, head, spare


@inlined
def _propose(
    graph: GraphArrays, state: RunState, site: Any, column: Any, stream: Any, sparse: Any
) -> tuple[Any, ...]:
    """Eq. 2: a random neighbour, random bits to spare, and the two terms of the column's level there."""
    vertex_data = state.vertex_data
    stream, head, spare = _head(graph, vertex_data[site, at.FIRST], vertex_data[site, at.DEGREE], stream)
    count = count_of(vertex_data, state.pool, head, column, sparse)
    return stream, head, spare, count, int64(vertex_data[head, at.TOTAL])


@inlined
def _part(keys: np.ndarray, key: int) -> int:
    """The index of `key` in the sorted `keys`, or EMPTY."""
    low, high = 0, len(keys) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if keys[low] == key else EMPTY


@inlined
def _leave_hub(
    graph: GraphArrays, state: RunState, site: Any, column: Any, stream: Any, sparse: Any
) -> tuple[Any, Any]:
    """Eq. 4 by rejection under a tight envelope; EMPTY if a scan would have been as quick.

    The envelope is 1 on the column's homes, 0 on other homes, and the column's bound on its level elsewhere.
    """
    size, key = len(state.vertex_data), int64(site) * (len(state.level_bounds) + 1)
    unlabelled, own = _part(graph.part_keys, key), _part(graph.part_keys, key + 1 + column)
    bound, home_share = state.level_bounds[column], 1.0
    if unlabelled != EMPTY and own == EMPTY:
        home_share = 0.0
    elif unlabelled != EMPTY:
        home_share = 1 / (1 + graph.part_weights[unlabelled] / graph.part_weights[own] * bound)
    for _ in range(state.vertex_data[site, at.DEGREE] // LANES):
        state.counters[at.EFFORT] += 1
        stream, bits = random_bits(stream)
        certain = uniform(bits) < home_share
        part = own if certain else unlabelled
        row = int64(site) if part == EMPTY else size + part
        stream, head, spare = _head(
            graph, graph.indptr[row], graph.indptr[row + 1] - graph.indptr[row], stream
        )
        count = count_of(state.vertex_data, state.pool, head, column, sparse)
        if certain or uniform(spare) * bound * state.vertex_data[head, at.TOTAL] < count:
            return stream, int64(head)
    state.counters[at.EFFORT] += state.vertex_data[site, at.DEGREE] >> 2  # the scan that follows
    return stream, EMPTY


@inlined
def _jump(state: RunState, column: Any, bits: Any) -> Any:
    """Eq. 5: any vertex of the column's territory, or of the graph if the territory is empty."""
    size = state.territories[column, at.SIZE]
    if size == 0:
        return multiply(bits, len(state.vertex_data))[0]
    return uint64(state.pool[uint64(state.territories[column, at.START]) + multiply(bits, size)[0]])


@inlined
def _prefetch_neighbours(
    graph: GraphArrays, parameters: KernelParameters, state: RunState, batch_start: Any, waiting: Any
) -> None:
    """Wait once for all the counts that the rounds and the scans may read, not once in each."""
    data = state.vertex_data
    while waiting:
        mover, waiting = batch_start + lowest_bit(waiting), waiting & (waiting - uint64(1))
        site = state.origins[mover]
        if is_by_column(data):
            start, stride = (at.HEADER + int64(parameters.columns[mover])) * len(data), 1
        else:
            start, stride = int64(0), data.shape[1]
        first = uint64(data[site, at.FIRST])
        for arc in range(first, first + uint64(min(data[site, at.DEGREE], 4 * LANES))):
            prefetch(data, start + int64(graph.heads[arc]) * stride)


@inlined
def _first_proposals(
    graph: GraphArrays,
    parameters: KernelParameters,
    state: RunState,
    batch_start: Any,
    stream: Any,
    sparse: Any,
) -> tuple[Any, Any]:
    """Make a batch's jumps and random moves; return a bit for each move that eq. 4 refuses."""
    sites, waiting = state.sites, uint64(0)
    for particle in range(batch_start, min(uint64(len(sites)), batch_start + uint64(_BATCH))):
        column, site = parameters.columns[particle], sites[particle]
        if state.energies[particle] > 0:
            stream, head, spare, count, total = _propose(graph, state, site, column, stream, sparse)
            sites[particle], state.origins[particle] = head, site
            lam = parameters.shares[particle]
            refused = product_below(spare >> uint64(1), total, lam, total - count)  # λ (1 − level)
            waiting |= uint64(refused) << (particle - batch_start)
        elif parameters.has_territories:
            stream, bits = random_bits(stream)
            sites[particle] = _jump(state, column, bits)
        else:
            sites[particle] = parameters.return_sites[particle]
    return stream, waiting


@inlined
def _finish_moves(
    graph: GraphArrays,
    parameters: KernelParameters,
    state: RunState,
    batch_start: Any,
    waiting: Any,
    stream: Any,
    sparse: Any,
    full: Any,
) -> Any:
    """Eq. 4 for the particles of a batch whose proposals were all refused."""
    data, one = state.vertex_data, uint64(1)
    turns = waiting if parameters.has_hubs else uint64(0)
    while full is not None and turns:
        bit, turns = lowest_bit(turns), turns & (turns - one)
        site, column = state.origins[batch_start + bit], parameters.columns[batch_start + bit]
        if data[site, at.DEGREE] > at.HUB_DEGREE:
            stream, target = _leave_hub(graph, state, site, column, stream, sparse)
            if target != EMPTY:
                state.sites[batch_start + bit] = target
                waiting ^= one << bit
    stream, waiting = scan(graph, parameters, state, batch_start, waiting, stream, sparse)
    while waiting:  # every neighbour is a rival's home, so eq. 2 stands in
        mover, waiting = batch_start + lowest_bit(waiting), waiting & (waiting - one)
        site = state.origins[mover]
        stream, state.sites[mover], _ = _head(graph, data[site, at.FIRST], data[site, at.DEGREE], stream)
    return stream


@inlined
def move_particles(
    graph: GraphArrays,
    parameters: KernelParameters,
    state: RunState,
    step: int,
    stream: Any,
    sparse: Any,
    full: Any,
) -> Any:
    """Eq. 1: move every particle to its next site, which is not yet counted.

    The particles of a batch take turns round by round, with no branch on the outcome, so that their reads
    from memory overlap. A bit of `waiting` is set for each that was refused.
    """
    batch_start = uint64(0)
    while batch_start < uint64(len(state.sites)):
        stream, waiting = _first_proposals(graph, parameters, state, batch_start, stream, sparse)
        if waiting:
            if full is not None and state.vertex_data.size > at.CACHED_INTEGERS:
                _prefetch_neighbours(graph, parameters, state, batch_start, waiting)
            for _ in range(parameters.rounds if step >= parameters.rounds_from else 0):
                turns, waiting = waiting, uint64(0)
                while turns:
                    bit, turns = lowest_bit(turns), turns & (turns - uint64(1))
                    site, column = state.origins[batch_start + bit], parameters.columns[batch_start + bit]
                    stream, head, spare, count, total = _propose(graph, state, site, column, stream, sparse)
                    state.sites[batch_start + bit] = head
                    waiting |= uint64(int64(multiply(spare, total)[0]) >= count) << bit
            if waiting:
                stream = _finish_moves(graph, parameters, state, batch_start, waiting, stream, sparse, full)
        batch_start += uint64(_BATCH)
    return stream
