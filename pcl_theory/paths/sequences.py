"""The states and rows of a reachable chain, as sequences whose items are made when they are read."""

import bisect
import itertools
import operator
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.state import State
from pcl_theory.engines.forward import Step
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability

Item = TypeVar("Item")

_ITEMS_AT_ONCE = 2**12
_ROWS_OF_COUNTS_AT_ONCE = 2**20
_MOVES_AT_ONCE = 2**17


class _LazySequence(Sequence[Item]):
    """Stands for a tuple whose items are made a block at a time."""

    _block = _ITEMS_AT_ONCE

    @abstractmethod
    def _items(self, first: int, end: int) -> list[Item]: ...

    def __getitem__(self, key: Any) -> Any:
        chosen = range(len(self))[key]
        if isinstance(chosen, int):
            return self._items(chosen, chosen + 1)[0]
        if chosen.step == 1:
            return tuple(self._between(chosen.start, chosen.stop))
        return tuple(self[index] for index in chosen)

    def __iter__(self) -> Iterator[Item]:
        return self._between(0, len(self))

    def _between(self, first: int, end: int) -> Iterator[Item]:
        for start in range(first, end, self._block):
            yield from self._items(start, min(start + self._block, end))

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        first, end, _ = slice(start, stop).indices(len(self))
        return first + operator.indexOf(self._between(first, end), value)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, tuple | _LazySequence):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        shown = [*map(repr, self[:3]), "..."] if len(self) > 3 else map(repr, self)
        return f"<{len(self):,} items: {', '.join(shown)}>"


class LazyStates(_LazySequence[State]):
    """The states of a chain; `arrays` has them as arrays."""

    def __init__(self, arrays: StateArrays) -> None:
        self.arrays = arrays
        self._block = min(_ITEMS_AT_ONCE, 1 + _ROWS_OF_COUNTS_AT_ONCE // arrays.model.n_vertices)

    def __len__(self) -> int:
        return len(self.arrays)

    def _items(self, first: int, end: int) -> list[State]:
        return self.arrays.take(np.arange(first, end)).states()


class LazyTransitions(_LazySequence[Mapping[int, Probability]]):
    """The rows of a chain. The states past those of the `listed` steps are the frontier, and have a loop."""

    def __init__(self, model: Model, listed: list[Step], n_states: int, one: Probability) -> None:
        self._model, self._listed, self._n_states, self._one = model, listed, n_states, one
        self._firsts = [0, *itertools.accumulate(len(step.starts) - 1 for step in listed)]
        self.n_transitions = sum(len(step.targets) for step in listed) + n_states - self._firsts[-1]
        widest = max((int(np.diff(step.starts).max()) for step in listed), default=1)
        self._block = min(_ITEMS_AT_ONCE, 1 + _MOVES_AT_ONCE // (widest * model.n_particles))

    def __len__(self) -> int:
        return self._n_states

    def matrix(self) -> sparse.csr_array:
        """Return the transition matrix, each entry the float nearest to the exact probability."""
        frontier = np.arange(self._firsts[-1], self._n_states, dtype=np.uint32)
        lengths = [*(np.diff(step.starts) for step in self._listed), np.ones(len(frontier), np.int64)]
        index_type = np.int32 if self.n_transitions < 2**31 else np.int64
        indptr = np.cumsum(np.concatenate([[0], *lengths]), dtype=index_type)
        targets = np.concatenate([*(step.targets for step in self._listed), frontier], dtype=index_type)
        values, done = np.ones(self.n_transitions), 0
        block = 1 + _MOVES_AT_ONCE // self._model.n_particles
        for step in self._listed:
            for first in range(0, len(step.targets), block):
                numerators, denominators = step.ratios(
                    np.arange(first, min(first + block, len(step.targets)))
                )
                values[done : done + len(numerators)] = numerators / denominators
                done += len(numerators)
        matrix = sparse.csr_array((values, targets, indptr), shape=(self._n_states, self._n_states))
        matrix.sort_indices()
        return matrix

    def _items(self, first: int, end: int) -> list[Mapping[int, Probability]]:
        rows: list[Mapping[int, Probability]] = []
        while first < min(end, self._firsts[-1]):
            number = bisect.bisect_right(self._firsts, first) - 1
            step, offset = self._listed[number], self._firsts[number]
            starts = step.starts[first - offset : end - offset + 1]
            transitions = np.arange(starts[0], starts[-1])
            pairs = zip(step.targets[transitions].tolist(), step.probabilities(transitions), strict=True)
            rows += [dict(itertools.islice(pairs, length)) for length in np.diff(starts).tolist()]
            first += len(starts) - 1
        return rows + [{index: self._one} for index in range(first, end)]
