"""Runs from start to finish, and their records."""

import inspect
import zlib
from typing import Any

import numpy as np
from numpy import int64, uint64

from pcl_sim.engine.kernel import counts, intrinsics, moves, stopping
from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.intrinsics import called
from pcl_sim.engine.kernel.layout import LABELLED, NOBODY, UNSTARTED, GraphArrays, KernelParameters, RunState
from pcl_sim.engine.records import Records
from pcl_theory.compiling import compiled

CALLEES = (at, counts, intrinsics, moves, stopping)


@called
def _restart(parameters: KernelParameters, state: RunState, sparse: Any) -> None:
    """Eqs. 12 and 13, before the starts are counted. Only what the last run visited needs clearing."""
    vertex_data = state.vertex_data
    for index in range(state.counters[at.VISITED]):
        vertex = state.visited[index]
        vertex_data[vertex, at.TOTAL], vertex_data[vertex, at.LARGEST] = parameters.n_columns, 1
        vertex_data[vertex, at.OWNER] = parameters.unvisited_owner
        for field in range(uint64(at.HEADER), uint64(vertex_data.shape[1])):
            vertex_data[vertex, field] = sparse is None
    state.counters[at.VISITED] = state.counters[at.POOL_USED] = 0
    for column in range(parameters.n_columns):
        state.territories[column, at.SIZE] = state.territories[column, at.CAPACITY] = 0
        state.level_bounds[column] = 1 / parameters.n_columns
    for particle in range(len(state.sites)):
        state.sites[particle], state.energies[particle] = (
            parameters.starts[particle],
            parameters.initial_energy,
        )
    for particle in range(len(parameters.homes)):
        counts.add_to_territory(state, uint64(parameters.columns[particle]), parameters.homes[particle])
    if parameters.has_territories and parameters.unvisited_owner != NOBODY:
        state.counters[at.EFFORT] += len(vertex_data)
        for index in range(len(vertex_data)):
            if vertex_data[index, at.TERRITORY_INDEX] != LABELLED:
                vertex_data[index, at.TERRITORY_INDEX] = counts.add_to_territory(
                    state, uint64(parameters.unvisited_owner), np.uint32(index)
                )


@called
def _record(parameters: KernelParameters, state: RunState, records: Records, sparse: Any) -> bool:
    """Append the present state to the records, if it fits."""
    vertex_data, record, entry = (
        state.vertex_data,
        state.counters[at.RECORDS],
        uint64(state.counters[at.ENTRIES]),
    )
    for index in range(state.counters[at.VISITED]):
        vertex, first = state.visited[index], entry
        if int64(entry) + parameters.n_columns >= len(records.counts):
            return False
        if sparse is None:
            for column in range(
                uint64(parameters.n_columns)
            ):  # most counts are 1, so first only find the others
                records.columns[entry] = column
                entry += uint64(vertex_data[vertex, uint64(at.HEADER) + column] > 1)
            for found in range(first, entry):
                records.vertices[found], records.counts[found] = (
                    vertex,
                    vertex_data[vertex, at.HEADER + records.columns[found]],
                )
        else:
            for slot in range(vertex_data[vertex, at.SLOTS]):
                pair = uint64(vertex_data[vertex, at.TABLE] + 2 * slot)
                count = state.pool[pair + uint64(1)]
                records.vertices[entry], records.columns[entry], records.counts[entry] = (
                    vertex,
                    state.pool[pair],
                    count,
                )
                entry += uint64(count > 1)
    for particle in range(len(state.sites)):
        records.sites[record, particle] = state.sites[particle]
        records.energies[record, particle] = state.energies[particle]
    records.steps[record], records.ends[record] = state.counters[at.STEP], entry
    state.counters[at.EFFORT] += int64(entry) - state.counters[at.ENTRIES]
    state.counters[at.RECORDS], state.counters[at.ENTRIES] = record + 1, entry
    return True


def _keyed_by(sources: int) -> Any:
    """Numba's cache watches only this file, but it also tells closures apart: hence the callees' digest."""

    @compiled(_nrt=False, no_cfunc_wrapper=True)
    def advance(
        graph: GraphArrays,
        parameters: KernelParameters,
        state: RunState,
        records: Records,
        streams: np.ndarray,
        times: np.ndarray,
        effort: int,
        sparse: Any,
    ) -> int:
        """Make one run for each of `streams` and record it at `times`; pause after about `effort` moves."""
        _ = sources
        counters, particles = state.counters, len(state.sites)
        step, arrived, stream = counters[at.STEP], counters[at.ARRIVED], uint64(counters[at.STREAM])
        status, counters[at.EFFORT] = at.FINISHED, 0
        while counters[at.RUN] < len(streams):
            if step == UNSTARTED:
                _restart(parameters, state, sparse)
                step, arrived, stream, counters[at.NEXT_TIME] = 0, 0, streams[counters[at.RUN]], 0
            if arrived < particles:
                arrived = counts.count_arrivals(parameters, state, arrived, len(graph.part_keys) > 0, sparse)
                if arrived < particles:
                    status = at.POOL_FULL
                    break
                if step > 0 and not parameters.energy_before:
                    counts.update_energies(parameters, state)
            due = step == times[counters[at.NEXT_TIME]]
            if due or (parameters.stops and step > 0 and stopping.has_converged(parameters, state, sparse)):
                counters[at.STEP] = step
                if not _record(parameters, state, records, sparse):
                    status = at.RECORDS_FULL
                    break
                counters[at.NEXT_TIME] += 1
                if counters[at.NEXT_TIME] == len(times):
                    step, counters[at.RUN] = UNSTARTED, counters[at.RUN] + 1
                    continue
            stream = moves.move_particles(graph, parameters, state, stream, sparse)
            if parameters.energy_before:
                counts.update_energies(parameters, state)
            step, arrived = step + 1, 0
            counters[at.EFFORT] += particles
            if counters[at.EFFORT] > effort:
                status = at.PAUSED
                break
        counters[at.STEP], counters[at.ARRIVED], counters[at.STREAM] = step, arrived, stream
        return status

    return advance


advance = _keyed_by(zlib.crc32("".join(map(inspect.getsource, CALLEES)).encode()))
