"""Eq. 4 by looking at every neighbour.

A row's arcs are dealt out to LANES lanes, whose preferences (weight × level) are added up side by side. A
particle then draws a lane, and an arc within it. Each half is a long chain of operations that wait for each
other, so it is done for many particles in turn, and the processor overlaps them.
"""

from typing import Any

import numpy as np
from numpy import int64, uint64

from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.counts import count_of
from pcl_sim.engine.kernel.intrinsics import (
    accumulate,
    add_preferences,
    first_above,
    lowest_bit,
    opaque,
    random_bits,
    uniform,
)
from pcl_sim.engine.kernel.layout import LANES, GraphArrays, KernelParameters, RunState
from pcl_theory.runtime.compiling import inlined

# Extreme sums are made again at another scale. For each, LANES times that, then zeros for the spare lanes.
_FACTORS = np.repeat([1.0, 0.0, 2.0**-600, 0.0, 2.0**600, 0.0], LANES)
_SCALES = 3


@inlined
def _add_up(
    graph: GraphArrays, state: RunState, site: Any, column: Any, scale: Any, place: Any, sparse: Any
) -> Any:
    """Write the lanes' sums after each LANES arcs from `place` on, and return the place after them."""
    data, lookups, previous = state.vertex_data, state.lookups, uint64(0)
    arc, degree = uint64(data[site, at.FIRST]), uint64(data[site, at.DEGREE])
    # The first lanes take what is left over; their spare ones read arcs that come next anyway.
    spare = -degree % uint64(LANES)
    end, weighted = place + degree + spare, opaque(-int64(graph.weighted))
    while True:
        weights = (graph.weights, arc & uint64(weighted))
        factors = (_FACTORS, uint64(2 * LANES * scale) + spare)
        sums, out = (state.lane_sums, previous), (state.lane_sums, place)
        if sparse is None:
            add_preferences(data, at.HEADER + column, (graph.heads, arc), weights, factors, sums, out)
        else:
            for lane in range(LANES):  # apart from the rest, so that the cache misses overlap
                lookups[lane, at.TOTAL] = data[graph.heads[arc + uint64(lane)], at.TOTAL]
            for lane in range(LANES):
                lookups[lane, 1] = count_of(data, state.pool, graph.heads[arc + uint64(lane)], column, True)
            add_preferences(lookups, 1, (state.lanes, 0), weights, factors, sums, out)
        previous, place = place, place + uint64(LANES)
        arc, spare = arc + uint64(LANES) - spare, uint64(0)
        if place == end:
            return place


@inlined
def _draw(state: RunState, start: Any, end: Any, total: float, stream: Any) -> tuple[Any, Any]:
    """The number of one of a row's sums, in proportion to its preference."""
    while True:  # rounding can leave a sliver beyond a lane's last arc
        stream, bits = random_bits(stream)
        point = uniform(bits) * total
        lane = first_above((state.lane_bounds, 1), point)
        if end - start == LANES and state.lane_sums[start + lane] > 0:
            return stream, lane
        point -= state.lane_bounds[lane]
        chosen, place = lane, start + lane
        while True:
            chosen += uint64(LANES * opaque(state.lane_sums[place] <= point))
            place += uint64(LANES)
            if place - lane == end:
                break
        if chosen < end - start:
            return stream, chosen


@inlined
def scan(
    graph: GraphArrays,
    parameters: KernelParameters,
    state: RunState,
    batch_start: Any,
    waiting: Any,
    stream: Any,
    sparse: Any,
) -> tuple[Any, Any]:
    """Move the particles of a batch whose bits are set; return the bits of those with no preference."""
    data, one, scale = state.vertex_data, uint64(1), int64(0)
    while waiting and scale < _SCALES:
        turns, waiting = waiting, uint64(0)
        while turns:
            summed, place = turns, uint64(LANES)
            while turns and place < at.SCAN_ROOM:
                mover, turns = batch_start + lowest_bit(turns), turns & (turns - one)
                site, column = state.origins[mover], parameters.columns[mover]
                place = _add_up(graph, state, site, column, scale, place, sparse)
            summed, end = summed ^ turns, uint64(LANES)
            while summed:
                bit, summed = lowest_bit(summed), summed & (summed - one)
                site, start = state.origins[batch_start + bit], end
                degree = uint64(data[site, at.DEGREE])
                spare = -degree % uint64(LANES)
                end += degree + spare
                total = accumulate((state.lane_sums, end - uint64(LANES)), (state.lane_bounds, 1))
                if at.LEAST_SUM < total < at.LARGEST_SUM:
                    stream, chosen = _draw(state, start, end, total, stream)
                    chosen -= spare & uint64(opaque(-int64(chosen >= LANES)))
                    state.sites[batch_start + bit] = graph.heads[uint64(data[site, at.FIRST]) + chosen]
                else:
                    waiting |= one << bit
        scale += 1
    return stream, waiting
