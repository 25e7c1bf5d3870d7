"""What a question about whole runs reads at one step, of many runs at once."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from pcl_theory.answers.arrays import ListedStates, StateArrays
from pcl_theory.answers.functions import FunctionQuestion, Widened, grouped_list, joined_reads
from pcl_theory.answers.questions import EVERYTHING, CountingQuestion, Grouped, Position, Question, Reads
from pcl_theory.answers.state import State
from pcl_theory.problem.model import Model

_BYTES_AT_ONCE = 2**24


class Pairs(NamedTuple):
    """One step of many runs: ``after[i]`` follows ``before[parents[i]]``. At step 0 they are the same."""

    before: StateArrays
    after: StateArrays
    parents: np.ndarray
    room: int = 2**29
    """The bytes that a reading may take."""

    @classmethod
    def of(cls, before: State, after: State) -> "Pairs":
        """Return the step of a single run."""
        return cls(ListedStates([before]), ListedStates([after]), np.zeros(1, np.int64))

    def take(self, indices: np.ndarray) -> "Pairs":
        """Return the step of some of the runs, in their order."""
        if len(indices) == len(self.parents):
            return self
        return self._replace(after=self.after.take(indices), parents=self.parents[indices])

    def blocks(self, indices: np.ndarray, item_bytes: int) -> list[np.ndarray]:
        """Split some indices into parts whose Python objects fit the room."""
        size = 1 + min(_BYTES_AT_ONCE, self.room) // item_bytes
        return np.split(indices, range(size, len(indices), size))


class Needs(NamedTuple):
    """What the solver must keep of the states. The defaults keep nothing."""

    reads: Reads = Reads()
    roles: Mapping[int, Hashable] | None = {}
    """As `Question.roles` gives them."""
    true_energies: bool = False
    """Otherwise, all that is read of an energy is whether it is ωmin."""
    may_widen: bool = False
    """Whether a user's function may yet read more."""

    @classmethod
    def of(cls, question: Question) -> "Needs":
        """Return what a question needs."""
        roles = {} if isinstance(question, Position) else question.roles()  # its law is spread over twins
        return cls(question.reads, roles, question.reads.energies)

    @classmethod
    def joined(cls, parts: Iterable["Needs"]) -> "Needs":
        """Return what serves them all."""
        parts = list(parts)
        known = [part.roles for part in parts if part.roles is not None]
        roles = {index: tuple(other.get(index) for other in known) for own in known for index in own}
        reads = functools.reduce(joined_reads, (part.reads for part in parts), Reads())
        flags = any(part.true_energies for part in parts), any(part.may_widen for part in parts)
        return cls(reads, roles if len(known) == len(parts) else None, *flags)


WHOLE_STATES = Needs(EVERYTHING, None, true_energies=True)


class Reading(ABC):
    """A function of one step."""

    reads_before = False
    """Whether it reads the state before the step too, so that it has no value at step 0."""

    grows_until: float = 0
    """About the step after which it may be true so often that the other runs get fewer."""

    @abstractmethod
    def needs(self, model: Model) -> Needs:
        """Return what it needs, as far as that is known."""

    @abstractmethod
    def grouped(self, pairs: Pairs) -> Grouped:
        """Return its value for each pair, or raise `Widened`."""

    def holds(self, pairs: Pairs) -> np.ndarray:
        """Return whether it is true of each pair, or raise `Widened`."""
        values, groups = self.grouped(pairs)
        return np.array(values, bool)[groups]


class QuestionReading(Reading):
    """One of our questions, about the state after the step."""

    def __init__(self, question: Question) -> None:
        self._question = question

    def needs(self, model: Model) -> Needs:
        return Needs.of(self._question)

    def grouped(self, pairs: Pairs) -> Grouped:
        question, states = self._question, pairs.after
        if isinstance(question, CountingQuestion):
            return question.grouped(states)
        examples, groups = states.alike(question.reads)
        blocks = pairs.blocks(examples, question.value_bytes(states.model))
        return [value for block in blocks for value in question.values(states.take(block))], groups


class FunctionReading(Reading):
    """A user's function of the state after the step, or of both, called once for each distinct reading."""

    def __init__(self, question: FunctionQuestion, check: Callable[[], None] | None = None) -> None:
        self._question, self._check, self.reads_before = question, check, len(question.known) == 2
        self._known: dict[Hashable, Hashable] = {}

    def needs(self, model: Model) -> Needs:
        return Needs.of(self._question)._replace(may_widen=True)

    def grouped(self, pairs: Pairs) -> Grouped:
        question, earlier = self._question, []
        if question.vectorized:
            return question.grouped(pairs.after)
        if self.reads_before and question.known[0] != Reads():
            earlier.append(pairs.before.alike(question.known[0])[1][pairs.parents])
        examples, groups = pairs.after.alike(question.known[-1], *earlier)
        size, found = len(question.known) * question.value_bytes(pairs.after.model), []
        for block in pairs.blocks(examples, size):
            if len(self._known) * size > pairs.room:
                self._known.clear()
            before = [pairs.before.take(pairs.parents[block])] if self.reads_before else []
            found += self._values(*before, pairs.after.take(block))
        values, numbers = grouped_list(found)
        return values, numbers[groups]

    def _values(self, *arguments: StateArrays) -> list[Hashable]:
        keys = self._question.keys(*arguments)
        if new := {key: place for place, key in enumerate(keys) if key not in self._known}:
            if self._check is not None:
                self._check()
            places = np.array([*new.values()])
            try:
                values, groups = self._question.grouped(*(states.take(places) for states in arguments))
            except Widened:
                self._known.clear()
                raise
            self._known.update(zip(new, map(values.__getitem__, groups.tolist()), strict=True))
        return [self._known[key] for key in keys]
