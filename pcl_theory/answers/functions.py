"""A user's function as a question, which reads no more of the state than the function does.

The function gets states that lack the parts that it has not been seen to read. If it reaches for one,
it is stopped, and the question is asked again with that part. So no guess can change the answer.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NoReturn, TypeVar

import numpy as np

from pcl_theory.answers import unpacking
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.exact_arrays import ExactArray, PlainArray, coded
from pcl_theory.answers.questions import EVERYTHING, Grouped, Question, Reads
from pcl_theory.answers.readout import Counts, Row
from pcl_theory.answers.state import State
from pcl_theory.problem.errors import InputTypeError, InputValueError

Found = TypeVar("Found")

_MOST_SINGLE_VERTICES = 8  # a function that reads more probably reads them all
_UNHASHABLE = "the function must return hashable values, such as tuples"
_PARTS = {
    "counts": Reads(None),
    "sites": Reads(sites=True),
    "energies": Reads(energies=True),
    "exhausted": Reads(energies=True),
    "memory": EVERYTHING,
}


class Widened(Exception):
    """A question has turned out to need more: parts that a user's function reads, or a wider mark."""


def retried(attempt: Callable[..., Found], *arguments: Any) -> Found:
    """Call `attempt` until it no longer raises `Widened`."""
    while True:
        with contextlib.suppress(Widened):
            return attempt(*arguments)


class _Stop(BaseException):
    """Stops a function. It passes ``except Exception``, and any `law` that the function itself has called."""


class _Access:
    """What a function may read; it remembers a refusal, in case the function catches everything."""

    def __init__(self, reads: Reads) -> None:
        self.reads = reads
        self.places = {index: place for place, index in enumerate(reads.vertices or ())}
        self.refused: Reads | None = None
        self.running = True

    def require(self, reads: Reads) -> None:
        if joined_reads(self.reads, reads) != self.reads:
            self.refuse(reads)

    def refuse(self, reads: Reads) -> NoReturn:
        if not self.running:
            raise InputValueError(
                "a state that a question gives to a function is only whole while that function runs; "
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

    def row(self, index: int) -> Row:
        access = self._access
        if access.reads.vertices is None:
            return self._rows[index]
        if index not in access.places:
            access.refuse(Reads((index,)))
        return self._rows[access.places[index]]


def _for_users(part: Any) -> Any:
    """The property of `StateArrays`, with Python's arithmetic."""
    return property(lambda states: part.fget(states).view(PlainArray))


class _PartialArrays(StateArrays):
    """The same for arrays of states."""

    def __init__(self, states: StateArrays, access: _Access) -> None:
        self.model, self._states, self._access = states.model, states, access

    def __len__(self) -> int:
        return len(self._states)

    counts, sites = _for_users(StateArrays.counts), _for_users(StateArrays.sites)
    exhausted, memory = _for_users(StateArrays.exhausted), _for_users(StateArrays.memory)

    @property
    def usual_counts(self) -> Counts:
        return self._states.usual_counts

    @property
    def varying(self) -> Mapping[int, object]:
        self._access.require(_PARTS["counts"])  # twins that the solver merged would seem not to vary
        return self._states.varying

    def row(self, index: int) -> np.ndarray:
        self._access.require(Reads((index,)))
        return self._states.row(index)

    varying_row = row

    def memories(self) -> np.ndarray | None:
        self._access.require(EVERYTHING)
        return self._states.memories()

    def take(self, indices: np.ndarray) -> StateArrays:
        return _PartialArrays(self._states.take(indices), self._access)

    def site(self, particle: int) -> np.ndarray:
        self._access.require(_PARTS["sites"])
        return self._states.site(particle)

    def energy_codes(self, particle: int) -> tuple[np.ndarray, Sequence[Fraction]]:
        self._access.require(_PARTS["energies"])
        return self._states.energy_codes(particle)


class FunctionQuestion(Question):
    """The value of a function of one state or two. `known` has what it has been seen to read of each."""

    name = ""

    def __init__(self, function: Callable[..., Any], known: list[Reads], vectorized: bool = False) -> None:
        self.function, self.known, self.vectorized = function, known, vectorized

    @property
    def reads(self) -> Reads:
        return functools.reduce(joined_reads, self.known)

    def keys(self, *arguments: StateArrays) -> list[Hashable]:
        """Return a key for each call, which is equal for the calls that read the same."""
        parts: list[Sequence[Hashable]] = []
        for states, reads in zip(arguments, self.known, strict=True):
            parts += [states.states()] if reads == EVERYTHING else _parts(states, reads).values()
        return list(zip(*parts, strict=True))

    def grouped(self, *arguments: StateArrays) -> Grouped:
        """Return the values, or learn that the function reads more and raise `Widened`."""
        accesses = list(map(_Access, self.known))
        try:
            found = self._call(arguments, accesses)
        except (_Stop, Exception):
            if not any(access.refused for access in accesses):
                raise
        finally:
            for access in accesses:
                access.running = False
        if any(access.refused for access in accesses):
            self.known = [joined_reads(access.reads, access.refused or Reads()) for access in accesses]
            raise Widened
        return found

    def _call(self, arguments: Sequence[StateArrays], accesses: list[_Access]) -> Grouped:
        function = self.function
        if self.vectorized:
            return _grouped_array(function(*map(_PartialArrays, arguments, accesses)), len(arguments[0]))
        # No `map` calls the function, as it would take a StopIteration for the end.
        calls = zip(*map(_partial_states, arguments, accesses), strict=True)
        return grouped_list([function(*states) for states in calls])


def joined_reads(first: Reads, second: Reads) -> Reads:
    """Return parts of a state that include both."""
    if Reads() in (first, second):
        return second if first == Reads() else first
    vertices = None
    if first.vertices is not None and second.vertices is not None:
        vertices = tuple(dict.fromkeys((*first.vertices, *second.vertices)))
    if vertices and len(vertices) > _MOST_SINGLE_VERTICES:
        vertices = None
    return Reads(vertices, first.sites or second.sites, first.energies or second.energies)


def _parts(states: StateArrays, reads: Reads) -> dict[str, Sequence[Any]]:
    parts: dict[str, Sequence[Any]] = {"_rows": unpacking.count_tuples(states, reads.vertices)}
    if reads.sites:
        parts["sites"] = unpacking.tuples(states.sites)
    if reads.energies:
        parts["energies"], parts["exhausted"] = map(unpacking.tuples, (states.energies, states.exhausted))
    return parts


def _partial_states(states: StateArrays, access: _Access) -> Sequence[State]:
    if access.reads == EVERYTHING:
        return states.states()
    parts = _parts(states, access.reads)
    parts["model"], parts["_access"] = [states.model] * len(states), [access] * len(states)
    if access.reads.vertices is None:
        parts["counts"] = parts["_rows"]
    partial = [object.__new__(_PartialState) for _ in range(len(states))]
    for name, values in parts.items():
        for state, value in zip(partial, values, strict=True):
            object.__setattr__(state, name, value)
    return partial


def grouped_list(values: Sequence[Hashable]) -> tuple[list[Hashable], np.ndarray]:
    """Return the distinct values, and the index of each value among them."""
    places: dict[Hashable, int] = {}
    try:
        groups = [places.setdefault(value, len(places)) for value in values]
    except TypeError as error:
        raise InputTypeError(f"{_UNHASHABLE}: {error}") from None
    _refuse_nan(places)
    return list(places), np.array(groups)


def _refuse_nan(values: Iterable[Any]) -> None:
    if any(isinstance(value, float | np.floating) and math.isnan(value) for value in values):
        raise InputValueError("the function returned NaN, which cannot be the value of a law")


def _grouped_array(returned: Any, size: int) -> tuple[list[Hashable], np.ndarray]:
    wanted = f"a vectorized function must return a value or a row for each of the {size:,} states given"
    parts = returned if isinstance(returned, tuple | list) else ()
    if any(isinstance(part, np.ndarray | ExactArray) for part in parts):
        raise InputValueError(f"{wanted}, in one array; join several with numpy.column_stack")
    try:
        values = returned if isinstance(returned, ExactArray) else np.asarray(returned)
    except ValueError:
        raise InputValueError(f"{wanted}, and the rows must have one length") from None
    if values.ndim not in (1, 2) or len(values) != size:
        raise InputValueError(f"{wanted}, not an array of shape {values.shape}")
    try:
        table, codes = coded(values)
    except TypeError as error:
        raise InputTypeError(f"{_UNHASHABLE}: {error}") from None
    examples, groups = unpacking.group_rows(codes.reshape(size, codes.size // size))
    found = table[codes[examples]]
    _refuse_nan(found.flat)
    distinct, merged = grouped_list(found.tolist() if found.ndim == 1 else unpacking.tuples(found))
    return distinct, merged[groups]
