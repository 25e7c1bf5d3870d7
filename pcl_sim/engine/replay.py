"""The runs of a sample made again, for questions about more than their last state.

A run depends only on the seed and its number. So a sample keeps no earlier step: it makes a batch of its
runs again, shows them to an observer step by step, and lets them go.
"""

import bisect
import functools
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from pcl_sim.engine.parallel import run_blocks
from pcl_sim.engine.plan import Plan
from pcl_sim.engine.records import Records
from pcl_sim.engine.states import RecordedStates, are_least
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.observers import Count, Observer
from pcl_theory.answers.readings import Pairs
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.runtime.cancelling import raise_if_cancelled
from pcl_theory.runtime.progress import Progress

_RUNS_AT_ONCE = 2**13  # enough to pay for an observer's Python, and few enough to stay in the cache
_BYTES_AT_ONCE = 2**27
_MOST_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Replay:
    """The runs with these `numbers` that a `seed` gives."""

    model: Model
    seed: int
    numbers: np.ndarray
    n_jobs: int | None
    progress: Progress | None

    def records(self, t: int, epsilon: Fraction | None) -> Records:
        """Return their states at step `t`, or where the ε rule stops them."""
        plan = Plan(self.model, [t], self.seed, epsilon, numbers=self.numbers)
        with closing(self._blocks(plan)) as blocks:
            return Records.joined(blocks, len(self.numbers))

    def check(self, records: Records, t: int, epsilon: Fraction | None) -> None:
        """Refuse unless these are the runs that ended in `records`."""

        def parts(own: Records) -> list[np.ndarray]:
            return [own.steps, own.sites, own.energies, own.ends, np.sort(own.counts)]

        if not all(map(np.array_equal, parts(records), parts(self.records(t, epsilon)))):
            raise InputValueError(
                "this sample's seed does not give its runs again, so their earlier steps are lost; it was "
                "made by another release, or its variant has changed. Simulate it anew"
            )

    def marks(self, observer: Observer, stops: np.ndarray | None) -> np.ndarray:
        """Return each run's last mark. Under the ε rule, a run stays as it is from its step in `stops` on."""
        steps = observer.steps
        last = steps[-1] if stops is None else min(steps[-1], int(stops.max()))
        # Where most steps are read, the moves are far smaller than the counts, which follow from them.
        by_moves = stops is not None or 2 * len(steps) > last
        times = range(last + 1) if by_moves else steps
        if len(times) * (16 + 16 * self.model.n_particles) > _MOST_BYTES:
            raise InputValueError(f"the {last:,} steps of one run would take more than 4 GiB; ask for fewer")
        plan = Plan(self.model, times, self.seed, None, numbers=self.numbers, counts=not by_moves)
        marks, done = np.zeros(len(self.numbers), np.int64), 0
        states_at: Callable[[int], StateArrays]
        with closing(self._batches(plan)) as batches:
            for blocks in batches:
                runs = slice(done, done := done + sum(len(block.steps) for block in blocks) // len(times))
                own_stops = None if stops is None else stops[runs]
                if by_moves:
                    states_at = functools.partial(
                        _MovedStates, _Moves(self.model, blocks, len(times), own_stops)
                    )
                else:
                    states_at = functools.partial(
                        _snapshot, RecordedStates(self.model, _joined(blocks)), times
                    )
                marks[runs] = observed(observer, states_at, own_stops)
        return marks

    def _blocks(self, plan: Plan) -> Generator[Records, None, None]:
        return run_blocks(plan, len(self.numbers), self.n_jobs, self.progress)

    def _batches(self, plan: Plan) -> Generator[list[Records], None, None]:
        rows = min(self.model.n_vertices, plan.moves) + self.model.n_particles
        count_bytes = 32 * self.model.n_columns * rows  # a run's, if all of them are read
        batch: list[Records] = []
        runs = held = 0
        with closing(self._blocks(plan)) as blocks:
            for block in blocks:
                batch.append(block)
                runs, held = runs + len(block.steps) // len(plan.times), held + block.nbytes()
                if runs >= _RUNS_AT_ONCE or held + runs * count_bytes > _BYTES_AT_ONCE:
                    yield batch
                    batch, runs, held = [], 0, 0
        if batch:
            yield batch


def observed(
    observer: Observer, states_at: Callable[[int], StateArrays], stops: np.ndarray | None = None
) -> np.ndarray:
    """Return the marks of the runs that have these states at the observer's steps."""
    after = states_at(observer.steps[0])
    runs, marks = np.arange(len(after)), np.zeros(len(after), np.int64)
    for step in observer.steps:
        raise_if_cancelled()
        before, after = after, states_at(step)
        pairs = Pairs(before, after, runs)
        if stops is None or not isinstance(observer, Count):
            marks = observer.observe(step, marks, pairs)
        elif len(moving := np.flatnonzero(stops >= step)):
            marks[moving] = observer.observe(step, marks[moving], pairs.take(moving))
        else:
            break
        if observer.nbytes > _MOST_BYTES:
            raise InputValueError("the values of this law would take more than 4 GiB; ask about fewer steps")
        if observer.is_final(step, marks).all():
            break
    return marks


def _joined(blocks: Sequence[Records]) -> Records:
    return Records.joined(blocks, sum(len(block.steps) for block in blocks))


def _snapshot(states: RecordedStates, times: Sequence[int], step: int) -> RecordedStates:
    return states.take(np.arange(bisect.bisect_left(times, step), len(states), len(times)))


class _Moves:
    """The particles of some runs at each of steps 0 to ``length - 1``, and the counts that follow."""

    def __init__(
        self, model: Model, blocks: Sequence[Records], length: int, stops: np.ndarray | None
    ) -> None:
        self.model, self._blocks, self._length, self._stops = model, blocks, length, stops
        # A start counts as an arrival, and after its stop a run arrives nowhere.
        self._arrivals = self._by_step([block.sites for block in blocks])
        self.runs = np.arange(self._arrivals.shape[2])
        if stops is not None:
            np.copyto(self._arrivals, model.n_vertices, where=np.arange(length)[:, None, None] > stops)
        indices = np.flatnonzero(np.bincount(self._arrivals.ravel())[: model.n_vertices]).tolist()
        self.visited = dict.fromkeys(index for index in indices if index not in model.home_columns)
        self._counts: dict[int, dict[int, np.ndarray]] = {}
        self._changes = _changes(model, self._arrivals, list(self.visited))
        self._latest = -1, (self.runs, self.runs)

    def records(self, step: int, runs: np.ndarray) -> Records:
        """The particles of some runs at a step."""
        return self._records.take(runs * self._length + self._own_steps(step, runs))

    def is_exhausted(self, step: int, particle: int, runs: np.ndarray) -> np.ndarray:
        """Whether a particle is exhausted in some runs at a step."""
        return self._exhausted[self._own_steps(step, runs), particle, runs]

    def counts(self, index: int, step: int) -> np.ndarray:
        """A vertex's counts, columns × runs. Those of the two latest steps are kept, to go on from."""
        known = self._counts.setdefault(index, {})
        if (counts := known.get(step)) is None:
            start = max((earlier for earlier in known if earlier < step), default=-1)
            came = (self._arrivals[start + 1 : step + 1] == index).sum(axis=0)
            if self.model.n_columns < len(came):
                came, by_particle = np.zeros((self.model.n_columns, len(self.runs)), np.int64), came
                np.add.at(came, list(self.model.columns), by_particle)
            counts = known[step] = came + known.get(start, 1)
            if len(known) > 2:
                del known[min(known)]
        return counts

    def arrival_counts(self, step: int) -> tuple[np.ndarray, np.ndarray] | None:
        """As `StateArrays.arrival_counts`, for steps that do not go back."""
        while self._latest[0] < step < self._length:
            self._latest = next(self._changes)
        return self._latest[1] if self._latest[0] == step else None

    @cached_property
    def _records(self) -> Records:
        return _joined(self._blocks)

    @cached_property
    def _exhausted(self) -> np.ndarray:
        return self._by_step([are_least(self.model, block.energies) for block in self._blocks])

    def _own_steps(self, step: int, runs: np.ndarray) -> int | np.ndarray:
        return step if self._stops is None else np.minimum(step, self._stops[runs])

    def _by_step(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        """Join the blocks' arrays, records × K, into one of steps × K × runs."""
        shape = (self._length, self.model.n_particles)
        joined = np.empty((*shape, sum(map(len, parts)) // self._length), parts[0].dtype)
        return np.concatenate([part.reshape(-1, *shape).transpose(1, 2, 0) for part in parts], 2, joined)


def _changes(
    model: Model, arrivals: np.ndarray, visited: list[int]
) -> Iterator[tuple[int, tuple[np.ndarray, np.ndarray]]]:
    """Yield each step with its `arrival_counts`."""
    # A run has a cell for each visited vertex, and cell 0 for the arrivals that count for nothing.
    cells, width = np.zeros(model.n_vertices + 1, np.int64), len(visited) + 1
    cells[visited] = range(1, width)
    firsts = np.arange(arrivals.shape[2]) * width
    counts = np.ones((model.n_columns, len(firsts) * width), np.int32)
    for step, sites in enumerate(arrivals):
        own_cells = cells.take(sites)
        places = own_cells + firsts
        before = counts.take(places, axis=1)
        for column, own, is_counted in zip(model.columns, places, own_cells > 0, strict=True):
            counts[column][own] += is_counted
        yield step, (before.astype(np.int64), counts.take(places, axis=1).astype(np.int64))


class _MovedStates(RecordedStates):
    """The states at one step of some of those runs, by default of all."""

    def __init__(self, moves: _Moves, step: int, runs: slice | np.ndarray = slice(None)) -> None:
        self.model, self._moves, self._step, self._runs = moves.model, moves, step, runs

    def __len__(self) -> int:
        return len(self._moves.runs if isinstance(self._runs, slice) else self._runs)

    def take(self, runs: np.ndarray) -> "_MovedStates":
        return _MovedStates(self._moves, self._step, self._moves.runs[self._runs][runs])

    @cached_property
    def _records(self) -> Records:  # type: ignore[override]
        return self._moves.records(self._step, self._moves.runs[self._runs])

    @cached_property
    def varying(self) -> Mapping[int, object]:
        return self._moves.visited

    def varying_row(self, index: int) -> np.ndarray:
        return self._moves.counts(index, self._step)[:, self._runs].T

    def is_exhausted(self, particle: int) -> np.ndarray:
        return self._moves.is_exhausted(self._step, particle, self._moves.runs[self._runs])

    def arrival_counts(self) -> tuple[np.ndarray, np.ndarray] | None:
        known = self._moves.arrival_counts(self._step)
        return known and (known[0][..., self._runs], known[1][..., self._runs])
