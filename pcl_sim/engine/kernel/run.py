"""Runs from start to finish, and their records."""

import inspect
import zlib
from typing import Any

import numpy as np
from numpy import int64, uint64

from pcl_sim.engine.kernel import counts, machine, moves, stopping
from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.layout import LABELLED, NOBODY, UNSTARTED, Graph, Law, Log, Work
from pcl_sim.engine.kernel.machine import called
from pcl_theory.compiling import compiled

CALLEES = (at, counts, machine, moves, stopping)


@called
def _restart(law: Law, work: Work, sparse: Any) -> None:
    """Eqs. 12 and 13, before the starts are counted. Only what the last run visited needs clearing."""
    cells = work.cells
    for index in range(work.clock[at.VISITED]):
        vertex = work.visited[index]
        cells[vertex, at.TOTAL], cells[vertex, at.LARGEST] = law.n_columns, 1
        cells[vertex, at.OWNER] = law.unvisited_owner
        for field in range(uint64(at.HEADER), uint64(cells.shape[1])):
            cells[vertex, field] = sparse is None
    work.clock[at.VISITED] = work.clock[at.TOP] = 0
    for column in range(law.n_columns):
        work.lands[column, at.SIZE] = work.lands[column, at.ROOM] = 0
        work.peaks[column] = 1 / law.n_columns
    for particle in range(len(work.sites)):
        work.sites[particle], work.energies[particle] = law.starts[particle], law.first_energy
        counts.annex(work, uint64(law.columns[particle]), law.homes[particle])
    if law.territorial and law.unvisited_owner != NOBODY:
        work.clock[at.EFFORT] += len(cells)
        for index in range(len(cells)):
            if cells[index, at.PLACE] != LABELLED:
                cells[index, at.PLACE] = counts.annex(work, uint64(law.unvisited_owner), np.uint32(index))


@called
def _record(law: Law, work: Work, log: Log, sparse: Any) -> bool:
    """Append the present state to the log, if it fits."""
    cells, record, entry = work.cells, work.clock[at.RECORDS], uint64(work.clock[at.ENTRIES])
    for index in range(work.clock[at.VISITED]):
        vertex, first = work.visited[index], entry
        if int64(entry) + law.n_columns >= len(log.counts):
            return False
        if sparse is None:
            for column in range(uint64(law.n_columns)):  # most counts are 1, so first only find the others
                log.columns[entry] = column
                entry += uint64(cells[vertex, uint64(at.HEADER) + column] > 1)
            for found in range(first, entry):
                log.vertices[found], log.counts[found] = vertex, cells[vertex, at.HEADER + log.columns[found]]
        else:
            for slot in range(cells[vertex, at.SLOTS]):
                pair = uint64(cells[vertex, at.TABLE] + 2 * slot)
                count = work.pool[pair + uint64(1)]
                log.vertices[entry], log.columns[entry], log.counts[entry] = vertex, work.pool[pair], count
                entry += uint64(count > 1)
    for particle in range(len(work.sites)):
        log.sites[record, particle] = work.sites[particle]
        log.energies[record, particle] = work.energies[particle]
    log.steps[record], log.ends[record] = work.clock[at.STEP], entry
    work.clock[at.EFFORT] += int64(entry) - work.clock[at.ENTRIES]
    work.clock[at.RECORDS], work.clock[at.ENTRIES] = record + 1, entry
    return True


def _keyed_by(sources: int) -> Any:
    """Numba's cache watches only this file, but it also tells closures apart: hence the callees' digest."""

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
        """Make one run for each of `streams` and log it at `times`; pause after about `effort` moves."""
        _ = sources
        clock, particles = work.clock, len(work.sites)
        step, arrived, stream = clock[at.STEP], clock[at.ARRIVED], uint64(clock[at.STREAM])
        status, clock[at.EFFORT] = at.FINISHED, 0
        while clock[at.RUN] < len(streams):
            if step == UNSTARTED:
                _restart(law, work, sparse)
                step, arrived, stream, clock[at.MARK] = 0, 0, streams[clock[at.RUN]], 0
            if arrived < particles:
                arrived = counts.arrive(law, work, arrived, len(graph.part_keys) > 0, sparse)
                if arrived < particles:
                    status = at.POOL_FULL
                    break
                if step > 0 and not law.judge_before:
                    counts.judge(law, work)
            due = step == times[clock[at.MARK]]
            if due or (law.stops and step > 0 and stopping.has_settled(law, work, sparse)):
                clock[at.STEP] = step
                if not _record(law, work, log, sparse):
                    status = at.LOG_FULL
                    break
                clock[at.MARK] += 1
                if clock[at.MARK] == len(times):
                    step, clock[at.RUN] = UNSTARTED, clock[at.RUN] + 1
                    continue
            stream = moves.choose(graph, law, work, stream, sparse)
            if law.judge_before:
                counts.judge(law, work)
            step, arrived = step + 1, 0
            clock[at.EFFORT] += particles
            if clock[at.EFFORT] > effort:
                status = at.PAUSED
                break
        clock[at.STEP], clock[at.ARRIVED], clock[at.STREAM] = step, arrived, stream
        return status

    return advance


advance = _keyed_by(zlib.crc32("".join(map(inspect.getsource, CALLEES)).encode()))
