"""Runs from start to finish."""

import inspect
import zlib
from typing import Any

import numpy as np
from numpy import uint64

from pcl_sim.engine.kernel import counts, intrinsics, moves, recording, scans, stopping
from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.layout import UNSTARTED, GraphArrays, KernelParameters, RunState
from pcl_sim.engine.records import Records
from pcl_theory.compiling import compiled

CALLEES = (at, counts, intrinsics, moves, recording, scans, stopping)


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
        has_hubs = len(graph.part_keys) > 0
        step, arrived, stream = counters[at.STEP], counters[at.ARRIVED], uint64(counters[at.STREAM])
        status, counters[at.EFFORT] = at.FINISHED, 0
        while counters[at.RUN] < len(streams):
            if step == UNSTARTED:
                recording.restart(parameters, state, has_hubs, sparse)
                step, stream, counters[at.NEXT_TIME] = 0, streams[counters[at.RUN]], 0
                arrived = 0 if parameters.starts_count else particles
            if arrived < particles:
                arrived = counts.count_arrivals(parameters, state, arrived, has_hubs, sparse)
                if arrived < particles:
                    status = at.POOL_FULL
                    break
                if step > 0 and not parameters.energy_before:
                    counts.update_energies(parameters, state)
            due = step == times[counters[at.NEXT_TIME]]
            if due or (parameters.stops and step > 0 and stopping.has_converged(parameters, state, sparse)):
                counters[at.STEP] = step
                if not recording.record(parameters, state, records, sparse):
                    status = at.RECORDS_FULL
                    break
                counters[at.NEXT_TIME] += 1
                if counters[at.NEXT_TIME] == len(times):
                    step, counters[at.RUN] = UNSTARTED, counters[at.RUN] + 1
                    continue
            stream = moves.move_particles(graph, parameters, state, step, stream, sparse)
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
