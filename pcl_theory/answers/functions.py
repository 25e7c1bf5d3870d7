"""A user's function as a question, which reads no more of the state than the function does.

The function gets states that lack the parts that it has not been seen to read. If it reaches for one,
it is stopped, and the question is asked again with that part. So no guess can change the answer.
"""

import dataclasses
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from pcl_theory.answers import unpacking
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.questions import EVERYTHING, Question, Reads
from pcl_theory.answers.readout import Counts, Row
from pcl_theory.answers.state import State
from pcl_theory.problem.errors import InputTypeError, InputValueError

_MOST_SINGLE_VERTICES = 8  # a function that reads more probably reads them all
_PARTS = {
    "counts": Reads(None),
    "sites": Reads(sites=True),
    "energies": Reads(energies=True),
    "exhausted": Reads(energies=True),
}


class Unavailable(Exception):
    """The question must be asked again, as its function also `reads` this."""

    def __init__(self, reads: Reads) -> None:
        super().__init__(reads)
        self.reads = reads


class _Stop(BaseException):
    """Stops a function. It passes ``except Exception``, and any `law` that the function itself has called."""


class _Access:
    """What a function may read; it remembers a refusal, in case the function catches everything."""

    def __init__(self, reads: Reads) -> None:
        self.reads = reads
        self.places = {index: place for place, index in enumerate(reads.vertices or ())}
        self.refused: Reads | None = None
        self.running = True

    def refuse(self, reads: Reads) -> NoReturn:
        if not self.running:
            raise InputValueError(
                "a state that law() gives to a function is only whole while that function runs; "
                "use states().map(function) to keep the states"
            )
        self.refused = reads
        raise _Stop


class _PartialState(State):
    """A state whose missing parts are empty slots."""

    __slots__ = ("_access", "_rows")
    _access: _Access
    _rows: Counts

    def __new__(cls, *parts: Any, **named_parts: Any) -> Any:
        return State(*parts, **named_parts)  # `dataclasses.replace` gives every part

    def __getattr__(self, name: str) -> NoReturn:
        if name in _PARTS:
            self._access.refuse(_PARTS[name])
        raise AttributeError(f"'State' object has no attribute {name!r}")

    def __eq__(self, other: object) -> NoReturn:
        self._access.refuse(EVERYTHING)

    def __hash__(self) -> NoReturn:
        self._access.refuse(EVERYTHING)

    def _row(self, index: int) -> Row:
        access = self._access
        if access.reads.vertices is None:
            return self._rows[index]
        if index not in access.places:
            access.refuse(Reads((index,)))
        return self._rows[access.places[index]]


class _PartialArrays(StateArrays):
    """The same for arrays of states."""

    def __init__(self, states: StateArrays, access: _Access) -> None:
        self.model, self._states, self._access = states.model, states, access

    def __len__(self) -> int:
        return len(self._states)

    @property
    def _usual_counts(self) -> Counts:
        return self._states._usual_counts

    @property
    def _varying(self) -> Mapping[int, object]:
        if self._access.reads.vertices is not None:  # twins that the solver merged would seem not to vary
            self._access.refuse(_PARTS["counts"])
        return self._states._varying

    def _row(self, index: int) -> np.ndarray:
        if self._access.reads.vertices is not None and index not in self._access.places:
            self._access.refuse(Reads((index,)))
        return self._states._row(index)

    _varying_row = _row

    def _site(self, particle: int) -> np.ndarray:
        if not self._access.reads.sites:
            self._access.refuse(_PARTS["sites"])
        return self._states._site(particle)

    def _energy(self, particle: int) -> tuple[np.ndarray, Sequence[Fraction]]:
        if not self._access.reads.energies:
            self._access.refuse(_PARTS["energies"])
        return self._states._energy(particle)


@dataclass(frozen=True, eq=False)
class FunctionQuestion(Question):
    """The value of `function`, which is allowed to read `known`."""

    name = ""
    function: Callable[[Any], Any]
    vectorized: bool
    known: Reads

    @property
    def reads(self) -> Reads:
        return self.known

    def widened(self, more: Reads) -> "FunctionQuestion":
        """Return the question that may read `more` too."""
        vertices = None
        if self.known.vertices is not None and more.vertices is not None:
            vertices = (*self.known.vertices, *more.vertices)
        if vertices and len(vertices) > _MOST_SINGLE_VERTICES:
            vertices = None
        reads = Reads(vertices, self.known.sites or more.sites, self.known.energies or more.energies)
        return dataclasses.replace(self, known=reads)

    def values(self, states: StateArrays) -> Sequence[Hashable]:
        values, groups = self.grouped(states)
        return [values[group] for group in groups.tolist()]

    def grouped(self, states: StateArrays) -> tuple[Sequence[Hashable], np.ndarray]:
        access = _Access(self.known)
        try:
            if self.vectorized:
                found = _grouped_array(self.function(_PartialArrays(states, access)), len(states))
            else:
                found = _grouped_list([self.function(state) for state in _partial_states(states, access)])
        except (_Stop, Exception):
            if not access.refused:
                raise
        finally:
            access.running = False
        if access.refused:
            raise Unavailable(access.refused)
        return found


def first_question(
    function: Callable[[Any], Any], vectorized: bool, example: StateArrays | None
) -> FunctionQuestion:
    """Return the question that reads what the function reads of an example; without one, everything."""
    question = FunctionQuestion(function, vectorized, EVERYTHING if example is None else Reads())
    while example is not None:
        try:
            question.grouped(example)
        except Unavailable as missing:
            question = question.widened(missing.reads)
        else:
            break
    return question


def _partial_states(states: StateArrays, access: _Access) -> Sequence[State]:
    reads = access.reads
    if reads == EVERYTHING:
        return unpacking.whole_states(states)
    parts: dict[str, Sequence[Any]] = {
        "model": [states.model] * len(states),
        "_access": [access] * len(states),
    }
    parts["_rows"] = unpacking.count_tuples(states, reads.vertices)
    if reads.vertices is None:
        parts["counts"] = parts["_rows"]
    if reads.sites:
        parts["sites"] = unpacking.site_tuples(states)
    if reads.energies:
        parts["energies"], parts["exhausted"] = unpacking.energy_tuples(states)
    partial = [object.__new__(_PartialState) for _ in range(len(states))]
    for name, values in parts.items():
        for state, value in zip(partial, values, strict=True):
            object.__setattr__(state, name, value)
    return partial


def _grouped_list(values: Sequence[Hashable]) -> tuple[list[Hashable], np.ndarray]:
    places: dict[Hashable, int] = {}
    try:
        groups = [places.setdefault(value, len(places)) for value in values]
    except TypeError as error:
        raise InputTypeError(f"the function must return hashable values, such as tuples: {error}") from None
    return list(places), np.array(groups)


def _grouped_array(returned: Any, size: int) -> tuple[list[Hashable], np.ndarray]:
    wanted = f"a vectorized function must return a value or a row for each of the {size:,} states given"
    if isinstance(returned, tuple | list) and any(isinstance(part, np.ndarray) for part in returned):
        raise InputValueError(f"{wanted}, in one array; join several with numpy.column_stack")
    try:
        values = np.asarray(returned)
    except ValueError:
        raise InputValueError(f"{wanted}, and the rows must have one length") from None
    if values.ndim not in (1, 2) or len(values) != size:
        raise InputValueError(f"{wanted}, not an array of shape {values.shape}")
    table, groups = values.reshape(size, -1), np.arange(size)
    if values.dtype.kind == "f" and np.isnan(values).any():
        raise InputValueError("the vectorized function returned NaN, which cannot be the value of a law")
    if values.dtype != object:
        codes = [np.unique(column, return_inverse=True)[1] for column in table.T]
        examples, groups = unpacking.group_rows(np.array(codes, np.int64).reshape(-1, size).T)
        values = values[examples]
    distinct, merged = _grouped_list(
        values.tolist() if values.ndim == 1 else list(map(tuple, values.tolist()))
    )
    return distinct, merged[groups]
