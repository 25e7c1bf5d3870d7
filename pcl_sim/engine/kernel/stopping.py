"""The paper's stop rule (Algorithm 1), in exact integers."""

from typing import Any

from numpy import int64

from pcl_sim.engine.kernel.counts import count_of
from pcl_sim.engine.kernel.intrinsics import product_below
from pcl_sim.engine.kernel.layout import LABELLED, TERRITORY_INDEX, TOTAL, KernelParameters, RunState
from pcl_theory.runtime.compiling import called, inlined


@inlined
def _below_epsilon(parameters: KernelParameters, change: int, before: int, after: int) -> bool:
    """Whether change / (before · after) < ε: exactly, up to 2^30 visits to the vertex."""
    if after > 2**30:
        return change / before / after < parameters.stop_numerator / parameters.stop_denominator
    if parameters.stop_inclusive:
        return not product_below(
            parameters.stop_numerator, before * after, change, parameters.stop_denominator
        )
    return product_below(change, parameters.stop_denominator, parameters.stop_numerator, before * after)


@called
def has_converged(parameters: KernelParameters, state: RunState, sparse: Any) -> bool:
    """Algorithm 1: whether the step just made moved no vertex's levels by ε or more in sum.

    Levels add up to 1, so that sum is twice the rises, and only a column that arrived can rise.
    """
    vertex_data, earlier, converged = state.vertex_data, state.earlier, True
    for particle in range(len(state.sites)):  # chain the particles of each vertex, numbered from 1
        earlier[particle] = state.last_arrival[state.sites[particle]]
        state.last_arrival[state.sites[particle]] = particle + 1
    for vertex in state.sites:
        last, state.last_arrival[vertex] = state.last_arrival[vertex], 0
        if not (converged and last) or vertex_data[vertex, TERRITORY_INDEX] == LABELLED:
            continue
        link, arrived, rise = last, 0, 0
        while link:
            state.arrivals[parameters.columns[link - 1]] += 1
            link, arrived = earlier[link - 1], arrived + 1
        link, after = last, int64(vertex_data[vertex, TOTAL])
        while link:
            column, link = parameters.columns[link - 1], earlier[link - 1]
            count = count_of(vertex_data, state.pool, vertex, column, sparse)
            rise += max(0, state.arrivals[column] * after - count * arrived)
            state.arrivals[column] = 0
        converged = _below_epsilon(parameters, 2 * rise, after - arrived, after)
    return converged
