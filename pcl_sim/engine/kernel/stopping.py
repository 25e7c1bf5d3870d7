"""The paper's stop rule (Algorithm 1), in exact integers."""

from typing import Any

from numpy import int64

from pcl_sim.engine.kernel.counts import count_of
from pcl_sim.engine.kernel.layout import LABELLED, PLACE, TOTAL, Law, Work
from pcl_sim.engine.kernel.machine import called, inlined, product_below


@inlined
def _below_epsilon(law: Law, change: int, before: int, after: int) -> bool:
    """Whether change / (before · after) < ε: exactly, up to 2^30 visits to the vertex."""
    if after > 2**30:
        return change / before / after < law.stop_numerator / law.stop_denominator
    if law.stop_inclusive:
        return not product_below(law.stop_numerator, before * after, change, law.stop_denominator)
    return product_below(change, law.stop_denominator, law.stop_numerator, before * after)


@called
def has_settled(law: Law, work: Work, sparse: Any) -> bool:
    """Algorithm 1: whether the step just made moved no vertex's levels by ε or more in sum.

    Levels add up to 1, so that sum is twice the rises, and only a column that arrived can rise.
    """
    cells, earlier, settled = work.cells, work.earlier, True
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
            count = count_of(cells, work.pool, vertex, column, sparse)
            rise += max(0, work.arrivals[column] * after - count * arrived)
            work.arrivals[column] = 0
        settled = _below_epsilon(law, 2 * rise, after - arrived, after)
    return settled
