"""Runs from start to finish."""

from typing import Any

import numpy as np
from numpy import uint64

from pcl_sim.engine.kernel import counts, local, moves, recording, stopping
from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.layout import UNSTARTED, GraphArrays, KernelParameters, Methods, RunState
from pcl_sim.engine.records import Records
from pcl_theory.runtime.compiling import compiled, inlined


@inlined
def _update_energies(parameters: KernelParameters, methods: Any, state: RunState, sparse: Any) -> None:
    if methods is None:
        counts.update_energies(parameters, state)
    else:
        local.update_energies(parameters, methods, state, sparse)


@compiled(_nrt=False)
def advance(
    graph: GraphArrays,
    parameters: KernelParameters,
    state: RunState,
    records: Records,
    streams: np.ndarray,
    times: np.ndarray,
    effort: int,
    methods: Methods | None,
    sparse: Any,
    full: Any,
) -> int:
    """Make one run for each of `streams` and record it at `times`; pause after about `effort` moves."""
    counters, particles = state.counters, len(state.sites)
    step, arrived, stream = counters[at.STEP], counters[at.ARRIVED], uint64(counters[at.STREAM])
    status, counters[at.EFFORT] = at.FINISHED, 0
    while counters[at.RUN] < len(streams):
        if step == UNSTARTED:
            recording.restart(parameters, state, sparse, full)
            if methods is not None:
                local.restart(parameters, methods, state)
            step, stream, counters[at.NEXT_TIME] = 0, streams[counters[at.RUN]], 0
            arrived = 0 if parameters.starts_count else particles
        if arrived < particles:
            if methods is None:
                arrived = counts.count_arrivals(parameters, state, arrived, particles, sparse, full)
            else:
                arrived = local.count_arrivals(parameters, methods, state, arrived, sparse, full)
            if arrived < particles:
                status = at.POOL_FULL
                break
            if step > 0 and not parameters.energy_before:
                _update_energies(parameters, methods, state, sparse)
        due = step == times[counters[at.NEXT_TIME]]
        if full is not None and parameters.stops and step > 0 and not due:
            due = stopping.has_converged(parameters, state, sparse)
        if due:
            counters[at.STEP] = step
            if not recording.record(parameters, state, records, sparse, full):
                status = at.RECORDS_FULL
                break
            counters[at.NEXT_TIME] += 1
            if counters[at.NEXT_TIME] == len(times):
                step, counters[at.RUN] = UNSTARTED, counters[at.RUN] + 1
                continue
        stream = moves.move_particles(graph, parameters, state, step, stream, sparse, full)
        if methods is not None:
            stream = local.redirect_moves(graph, parameters, methods, state, stream, sparse)
        if parameters.energy_before:
            _update_energies(parameters, methods, state, sparse)
        step, arrived = step + 1, 0
        counters[at.EFFORT] += particles
        if counters[at.EFFORT] > effort:
            status = at.PAUSED
            break
    counters[at.STEP], counters[at.ARRIVED], counters[at.STREAM] = step, arrived, stream
    return status
