"""Questions about whole runs.

An observer gives each run a *mark*: a whole number that starts at 0, and sums up all that the question needs
of the run so far. The solver keeps it as one more field of the state, and a sample as one number a run.
"""

import functools
import math
import sys
from abc import abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.functions import FunctionQuestion, Widened, retried
from pcl_theory.answers.passage import LATER
from pcl_theory.answers.questions import Position, Question, Reads, WholeState
from pcl_theory.answers.readings import FunctionReading, Needs, Pairs, QuestionReading, Reading
from pcl_theory.answers.state import State
from pcl_theory.answers.unpacking import group_rows
from pcl_theory.problem.model import Model

REJECTED = object()
"""The value of a run that does not meet what is given."""

_BYTES_PER_HISTORY = 400  # with its entry in the law


class Look(NamedTuple):
    """A reading, the steps at which it is taken, and the last of those."""

    reading: Reading
    steps: Collection[int]
    last: int


class Observer(Question):
    """A question whose value is that of a run's mark after the step `last`. No mark is above `largest`."""

    name = ""
    largest: int
    grows_until: float = math.inf
    """About the step after which so many marks may be final that the other runs get fewer."""
    is_position = False
    """Whether its value is the index of a particle's vertex, which it does not tell from its twins."""
    nbytes = 0
    """The memory in the values that it keeps; 0 if it never keeps any."""

    def __init__(self, model: Model, looks: Sequence[Look]) -> None:
        self.model, self.looks, self.last = model, looks, max((look.last for look in looks), default=0)

    @functools.cached_property
    def steps(self) -> Sequence[int]:
        """The steps whose states it reads, in increasing order."""
        earlier = (step - 1 for look in self.looks if look.reading.reads_before for step in look.steps)
        return sorted({*earlier, *(step for look in self.looks for step in look.steps)})

    def needs(self, since: int = 0) -> Needs:
        """Return what it needs of the states from a step on."""
        return Needs.joined(look.reading.needs(self.model) for look in self.looks if since <= look.last)

    def looks_at(self, step: int) -> bool:
        """Return whether a step can change a mark."""
        return any(step in look.steps for look in self.looks)

    @abstractmethod
    def update(self, step: int, marks: np.ndarray, pairs: Pairs) -> np.ndarray:
        """Return what follows some marks that are not final, at a step that it looks at.

        After `Widened`, the solver must start again, as it has forgotten what is now needed.
        """

    @abstractmethod
    def value(self, mark: int) -> Hashable:
        """Return what a final mark stands for."""

    def is_final(self, step: int, marks: np.ndarray) -> np.ndarray:
        """Return whether no step after this one can change each mark."""
        return np.full(len(marks), step >= self.last)

    def next_marks(self, step: int, marks: np.ndarray, pairs: Pairs) -> np.ndarray:
        """Return `update`, for any marks and any step."""
        if not self.looks_at(step):
            return marks
        live = np.flatnonzero(~self.is_final(step - 1, marks))
        if len(live) == len(marks):
            return self.update(step, marks, pairs)
        marks = marks.copy()
        if len(live):
            marks[live] = self.update(step, marks[live], pairs.take(live))
        return marks

    def observe(self, step: int, marks: np.ndarray, pairs: Pairs) -> np.ndarray:
        """Return `next_marks` of states that lack nothing, so that a function can just be called again."""
        return retried(self.next_marks, step, marks, pairs)

    @property
    def reads(self) -> Reads:
        return self.needs().reads

    def roles(self) -> Mapping[int, Hashable] | None:
        return self.needs().roles

    def grouped(self, states: StateArrays) -> NoReturn:
        raise TypeError("a question about whole runs has no value in one state")


class Count(Observer):
    """The mark is the number of steps, of 1 to `t`, that have met a condition."""

    def __init__(self, model: Model, t: int, condition: Reading) -> None:
        super().__init__(model, [Look(condition, range(1, t + 1), t)])
        self.largest, self.steps, self._condition = t, range(t + 1), condition

    def update(self, step: int, marks: np.ndarray, pairs: Pairs) -> np.ndarray:
        return marks + self._condition.holds(pairs)

    def value(self, mark: int) -> Hashable:
        return mark


class FirstPassage(Count):
    """The mark is the first step that has met a condition, or 0."""

    def __init__(self, model: Model, t: int, condition: Reading) -> None:
        super().__init__(model, t, condition)
        self.grows_until = condition.grows_until

    def update(self, step: int, marks: np.ndarray, pairs: Pairs) -> np.ndarray:
        return step * self._condition.holds(pairs)

    def is_final(self, step: int, marks: np.ndarray) -> np.ndarray:
        return (marks > 0) | (step >= self.last)

    def value(self, mark: int) -> Hashable:
        return mark or LATER


class History(Observer):
    """The mark numbers the values that a reading has had at some steps."""

    largest = 2**15 - 1  # at first, as a narrow mark often saves a word in each key

    def __init__(self, model: Model, look: Look) -> None:
        self._reading, self._steps = look.reading, look.steps
        self._places = {step: place for place, step in enumerate(sorted(set(look.steps)))}
        super().__init__(model, [look._replace(steps=self._places)])
        self.nbytes = self._bytes_each = _BYTES_PER_HISTORY + 8 * len(look.steps)
        # A history is the mark of the one before it, and its newest value.
        self._histories: list[tuple[int, Hashable]] = [(-1, None)]
        self._marks: dict[tuple[int, Hashable], int] = {}

    def update(self, step: int, marks: np.ndarray, pairs: Pairs) -> np.ndarray:
        values, groups = self._reading.grouped(pairs)
        examples, cases = group_rows(np.array([marks, groups]).T)
        following = []
        bytes_each = (
            self._bytes_each if step == self.last else _BYTES_PER_HISTORY
        )  # only the last get a tuple
        for mark, group in zip(marks[examples].tolist(), groups[examples].tolist(), strict=True):
            following.append(self._marks.setdefault((mark, values[group]), len(self._histories)))
            if following[-1] == len(self._histories):
                self._histories.append((mark, values[group]))
                self.nbytes += bytes_each + _size(values[group])
        if len(self._histories) > self.largest + 1:
            self.largest = 2**40 - 1
            raise Widened
        return np.array(following)[cases]

    def value(self, mark: int) -> tuple[Hashable, ...]:
        newest_first = []
        while mark:
            mark, value = self._histories[mark]
            newest_first.append(value)
        return tuple(newest_first[-1 - self._places[step]] for step in self._steps)


class Answer(History):
    """The value of one of our questions, or of `law`'s function, at a step."""

    def __init__(self, model: Model, question: Question, step: int) -> None:
        reading: Reading = QuestionReading(question)
        if isinstance(question, FunctionQuestion):
            reading = FunctionReading(FunctionQuestion(question.function, [Reads()], question.vectorized))
        super().__init__(model, Look(reading, [step], step))
        self.is_position = isinstance(question, Position)

    def value(self, mark: int) -> Any:
        return super().value(mark)[0]


def _size(value: Hashable) -> int:
    """About the bytes of a value, whose parts may be shared with others."""
    return WholeState().value_bytes(value.model) if isinstance(value, State) else sys.getsizeof(value)


class Given(Observer):
    """Whether a run meets some events, each at all of its steps. The mark is 1 once one has failed."""

    largest = 1

    def __init__(self, model: Model, looks: Sequence[Look]) -> None:
        super().__init__(model, [look._replace(steps=frozenset(look.steps)) for look in looks])
        self.grows_until = min((min(look.steps) for look in looks), default=math.inf)

    def update(self, step: int, marks: np.ndarray, pairs: Pairs) -> np.ndarray:
        failed = np.zeros(len(marks), np.int64)
        for event in (look.reading for look in self.looks if step in look.steps):
            # An event may be undefined where an earlier one is false.
            if len(live := np.flatnonzero(failed == 0)):
                failed[live] = ~event.holds(pairs.take(live))
        return failed

    def is_final(self, step: int, marks: np.ndarray) -> np.ndarray:
        return (marks > 0) | (step >= self.last)

    def value(self, mark: int) -> bool:
        return not mark


class Conditioned(Observer):
    """The mark is twice that of another observer, or 1 for a run that does not meet what is given."""

    def __init__(self, observer: Observer, given: Given) -> None:
        super().__init__(observer.model, [*observer.looks, *given.looks])
        self._observer, self._given, self.is_position = observer, given, observer.is_position
        self.grows_until, self.nbytes = min(observer.grows_until, given.grows_until), observer.nbytes

    @property
    def largest(self) -> int:  # type: ignore[override]
        return 2 * self._observer.largest + 1

    def update(self, step: int, marks: np.ndarray, pairs: Pairs) -> np.ndarray:
        following = self._given.next_marks(step, np.zeros_like(marks), pairs)
        if len(live := np.flatnonzero(following == 0)):
            following[live] = 2 * self._observer.next_marks(step, marks[live] // 2, pairs.take(live))
        self.nbytes = self._observer.nbytes
        return following

    def is_final(self, step: int, marks: np.ndarray) -> np.ndarray:
        return (marks == 1) | (self._observer.is_final(step, marks // 2) & (step >= self._given.last))

    def value(self, mark: int) -> Hashable:
        return REJECTED if mark == 1 else self._observer.value(mark // 2)
