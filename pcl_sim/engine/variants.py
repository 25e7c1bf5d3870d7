"""Runs of a variant that is more than local. Only here does the simulator call the theory's chain.

Such a variant exists only as its methods, so these runs are no independent check of them. The methods are
slow, and short runs meet the same states again and again; so the part of the chain that was met is kept.
"""

import itertools
import random
import threading
import time
import uuid
from array import array
from bisect import bisect
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from pcl_sim.engine.records import Records
from pcl_sim.engine.stepper import largest_change
from pcl_theory.answers.state import State
from pcl_theory.answers.unpacking import object_array
from pcl_theory.chain.dynamics import dynamics_of
from pcl_theory.chain.equations import initial_state
from pcl_theory.chain.memory import memory_bytes
from pcl_theory.chain.transition import EnergyUpdate, arrive, energy_update, move_law
from pcl_theory.problem.model import Model

_MOST_BYTES = 2**28
_MEMORIES_APART = 16
_SECONDS_BETWEEN_REPORTS = 0.05

Move = tuple[tuple[int, ...], list[float]]
"""The vertices that a particle can go to, and the cumulative probabilities that separate them."""


class _Node:
    """A state, with what has been worked out of the steps from it."""

    __slots__ = ("moves", "state", "successors", "update")
    update: EnergyUpdate

    def __init__(self, state: State) -> None:
        self.state = state
        self.moves: list[Move] = []
        # By the vertices that the particles go to: the next state, and whether the ε rule stops there.
        self.successors: dict[tuple[int, ...], tuple[_Node, bool]] = {}


class ExploredChain:
    """The states and steps that runs have met. When they fill `_MOST_BYTES`, they are all forgotten.

    What is kept never changes a run, only its cost. Threads share it, and take turns in the user's methods.
    """

    def __init__(self, model: Model, epsilon: Fraction | None) -> None:
        dynamics_of(model)  # refuses a variant that is only a name from a file
        self._model, self._epsilon, self._name = model, epsilon, uuid.uuid4()
        self._start = _Node(initial_state(model))
        self._nodes = {self._start.state: self._start}
        self._bytes, self._lock = 0, threading.Lock()

    def walk(self, generator: random.Random) -> Iterator[State]:
        """Yield the states of one run, from step 0 on, until the ε rule stops it."""
        node, stops, uniform = self._start, False, generator.random
        yield node.state
        while not stops:
            moves = node.moves or self._work_out_moves(node)
            sites = tuple([vertices[bisect(bounds, uniform())] for vertices, bounds in moves])
            node, stops = node.successors.get(sites) or self._work_out_step(node, sites)
            yield node.state

    def _work_out_moves(self, node: _Node) -> list[Move]:
        with self._lock:
            if not node.moves:
                node.update = energy_update(node.state)
                node.moves = [_move(node.state, particle) for particle in range(self._model.n_particles)]
                self._bytes += 1200 + sum(400 + 50 * len(vertices) for vertices, _ in node.moves)
            return node.moves

    def _work_out_step(self, node: _Node, sites: tuple[int, ...]) -> tuple[_Node, bool]:
        model = self._model
        with self._lock:
            if self._bytes > _MOST_BYTES:
                self._forget()
            state = arrive(node.state, sites, node.update)
            stops = self._epsilon is not None and largest_change(node.state, state) < self._epsilon
            step = node.successors[sites] = self._nodes.setdefault(state, _Node(state)), stops
            self._bytes += 800 + 8 * model.n_vertices + model.n_particles * (200 + 8 * model.n_columns)
            self._bytes += sum(energy.denominator.bit_length() for energy in state.energies) // 4
            if len(self._nodes) % _MEMORIES_APART == 2:  # measuring one takes as long as many steps
                self._bytes += _MEMORIES_APART * memory_bytes(state.memory)
            return step

    def _forget(self) -> None:
        for node in self._nodes.values():
            node.successors.clear()
        self._nodes, self._bytes = {self._start.state: self._start}, 0

    def __reduce__(self) -> tuple[object, ...]:
        return _copy_in_this_process, (self._name, self._model, self._epsilon)


_received: dict[uuid.UUID, ExploredChain] = {}


def _copy_in_this_process(name: uuid.UUID, model: Model, epsilon: Fraction | None) -> ExploredChain:
    """The blocks of one call share a chain on each worker, as they do in the caller."""
    chain = _received.get(name) or ExploredChain(model, epsilon)
    _received.clear()
    _received[name] = chain
    return chain


def _move(state: State, particle: int) -> Move:
    law = move_law(state, particle)
    vertices = tuple(sorted(law))
    sums = list(itertools.accumulate(float(law[vertex]) for vertex in vertices))
    return vertices, [partial / sums[-1] for partial in sums[:-1]]


class VariantRunner:
    """Makes runs of a variant, and records them at `times`. The records' energies are `Fraction`s."""

    def __init__(self, model: Model, times: np.ndarray, epsilon: Fraction | None, counts: bool) -> None:
        self._chain, self._times, self._counts = ExploredChain(model, epsilon), times.tolist(), counts

    def run(self, streams: np.ndarray, report: Callable[[int], None]) -> Records:
        """Return a record for each of these runs and each time; `report` hears the steps made so far."""
        steps, sites, ends, entries = (array("q") for _ in range(4))
        energies: list[Fraction] = []
        memories = []
        for step, state in self._recorded_states(streams, report):  # one at a time, so that none is kept
            for vertex, row in enumerate(state.counts if self._counts else ()):
                for column, count in enumerate(row):
                    if count > 1:
                        entries.extend((vertex, column, count))
            ends.append(len(entries) // 3)
            steps.append(step)
            sites.extend(state.sites)
            energies.extend(state.energies)
            memories.append(state.memory)
        vertices, columns, counts = np.array(entries).reshape(-1, 3).T
        return Records(
            steps=np.array(steps),
            sites=np.array(sites, np.uint32).reshape(len(steps), -1),
            energies=object_array(energies).reshape(len(steps), -1),
            ends=np.array(ends),
            vertices=vertices.astype(np.uint32),
            columns=columns.astype(np.uint32),
            counts=counts.copy(),
            memories=object_array(memories),
        )

    def _recorded_states(self, streams: np.ndarray, report: Callable) -> Iterator[tuple[int, State]]:
        last, earlier, generator = self._times[-1], set(self._times[:-1]), random.Random()
        next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        for run, stream in enumerate(streams.tolist()):
            generator.seed(stream)
            for step, state in zip(range(last + 1), self._chain.walk(generator), strict=False):
                if step in earlier:
                    yield step, state
                if time.monotonic() > next_report:
                    report(run * last + step)
                    next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            yield step, state
