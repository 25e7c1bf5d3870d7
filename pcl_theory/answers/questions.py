"""What can be asked of a result. A question says what it reads of a state, and how to get its value.

That is all that the solver, the simulator and storage need, so they know no list of questions.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from pcl_theory.answers import readout, unpacking
from pcl_theory.answers.truth import NO_TEAM
from pcl_theory.problem.model import Model

if TYPE_CHECKING:
    from pcl_theory.answers.arrays import StateArrays
    from pcl_theory.answers.state import State

Grouped = tuple[Sequence[Hashable], np.ndarray]
"""Some values, and the index among them of each item's value."""


@dataclass(frozen=True)
class Reads:
    """Parts of a state: the counts of `vertices` (None is all), and the particles' positions and energies.

    If `particle` is given, only its position and energy are meant.
    """

    vertices: tuple[int, ...] | None = ()
    sites: bool = False
    energies: bool = False
    particle: int | None = None

    def particles(self, model: Model) -> Sequence[int]:
        """Return the particles whose positions and energies are meant."""
        return range(model.n_particles) if self.particle is None else [self.particle]


EVERYTHING = Reads(None, sites=True, energies=True)


class Question(ABC):
    """A function of the state, whose law is wanted. Each is a frozen dataclass of one field or none."""

    name: ClassVar[str]
    """What saved files call it. The answers to a question without a name are not kept."""

    @property
    @abstractmethod
    def reads(self) -> Reads:
        """The parts of the state on which the value depends."""

    @abstractmethod
    def grouped(self, states: StateArrays) -> Grouped:
        """Return some values, and the index of each state's value among them."""

    def values(self, states: StateArrays) -> list[Hashable]:
        """Return the value of each state."""
        values, groups = self.grouped(states)
        return unpacking.object_array(values)[groups].tolist()

    def roles(self) -> Mapping[int, Hashable] | None:
        """Return what the question tells vertices apart by; None if it may tell any two apart.

        Exchanging two vertices that have the same role, or none, must not change the value.
        """
        reads = self.reads
        return None if reads.vertices is None or reads.sites else {index: index for index in reads.vertices}

    def value_bytes(self, model: Model) -> int:
        """Return about how much memory one value takes in a law."""
        reads = self.reads
        rows = model.n_vertices if reads.vertices is None else len(reads.vertices)
        return 500 + 8 * rows + 125 * (reads.sites + reads.energies) * len(reads.particles(model))


class SharedQuestion(Question):
    """A question that a single state answers too."""

    @abstractmethod
    def value(self, state: State) -> Hashable:
        """Return the value of one state."""


class CountingQuestion(SharedQuestion):
    """A question whose values are a few whole numbers, so that states can be merged by value at once."""

    @abstractmethod
    def count(self, states: StateArrays) -> np.ndarray:
        """Return the value of each state."""

    def grouped(self, states: StateArrays) -> Grouped:
        return unpacking.distinct(self.count(states))


@dataclass(frozen=True)
class VertexCounts(Question):
    """The row of counts of one unlabelled vertex."""

    name = "row"
    index: int

    @property
    def reads(self) -> Reads:
        return Reads((self.index,))

    def grouped(self, states: StateArrays) -> Grouped:
        return unpacking.row_tuples(states, self.index), np.arange(len(states))


@dataclass(frozen=True)
class JointCounts(SharedQuestion):
    """The rows of counts of some vertices, or of all."""

    name = "joint_visits"
    indices: tuple[int, ...] | None = None

    @property
    def reads(self) -> Reads:
        return Reads(self.indices)

    def grouped(self, states: StateArrays) -> Grouped:
        return unpacking.count_tuples(states, self.indices), np.arange(len(states))

    def value(self, state: State) -> Hashable:
        return state.counts if self.indices is None else tuple(map(state.row, self.indices))


@dataclass(frozen=True)
class JointLevels(JointCounts):
    """The rows of levels of some vertices, or of all."""

    name = "joint_domination"

    def grouped(self, states: StateArrays) -> Grouped:
        # Fractions are slow, so whole numbers group the states, and put them nearly in their levels' order.
        groups = np.zeros(len(states), np.int64)
        examples = groups[:1]
        for index in sorted(states.varying) if self.indices is None else self.indices:
            if index in states.varying:
                rows = states.varying_row(index)
                distinct, own = unpacking.group_rows(rows)
                reduced = rows[distinct] // np.gcd.reduce(rows[distinct], axis=1, keepdims=True)
                rounded = (2**20 * (reduced / reduced.sum(axis=1, keepdims=True))).astype(np.int64)
                ranks = unpacking.group_rows(np.hstack([rounded, reduced]))[1]
                examples, groups = unpacking.group_rows(np.column_stack([groups, ranks[own]]))
        read = readout.level_reader(states.model, self.indices)
        return list(map(read, unpacking.count_tuples(states.take(examples), self.indices))), groups

    def value(self, state: State) -> Hashable:
        rows = enumerate(state.counts) if self.indices is None else ((i, state.row(i)) for i in self.indices)
        return tuple(readout.exact_shares(readout.shown_row(state.model, index, row)) for index, row in rows)


@dataclass(frozen=True)
class Position(SharedQuestion):
    """The index of a particle's vertex."""

    name = "site"
    particle: int

    @property
    def reads(self) -> Reads:
        return Reads(sites=True, particle=self.particle)

    def grouped(self, states: StateArrays) -> Grouped:
        return unpacking.distinct(states.site(self.particle))

    def value(self, state: State) -> int:
        return state.sites[self.particle]


@dataclass(frozen=True)
class Energy(SharedQuestion):
    """A particle's energy."""

    name = "energy"
    particle: int

    @property
    def reads(self) -> Reads:
        return Reads(energies=True, particle=self.particle)

    def grouped(self, states: StateArrays) -> Grouped:
        codes, energies = states.energy_codes(self.particle)
        used, groups = unpacking.distinct(codes)
        return [energies[code] for code in used], groups

    def value(self, state: State) -> Hashable:
        return state.energies[self.particle]


@dataclass(frozen=True)
class RightPredictions(CountingQuestion):
    """How many of some (vertex, team) pairs are predicted."""

    name = "right_predictions"
    expected: tuple[tuple[int, int], ...]

    @property
    def reads(self) -> Reads:
        return Reads(tuple(index for index, _ in self.expected))

    def roles(self) -> Mapping[int, Hashable]:
        return dict(self.expected)

    def count(self, states: StateArrays) -> np.ndarray:
        return _number_true(states, self.expected, _is_predicted)

    def value(self, state: State) -> int:
        return sum(_is_predicted(state.model, index, state.row(index), team) for index, team in self.expected)


@dataclass(frozen=True)
class Territory(CountingQuestion):
    """How many vertices a column owns."""

    name, reads = "territory", Reads(None)
    column: int

    def roles(self) -> Mapping[int, Hashable]:
        return {}

    def count(self, states: StateArrays) -> np.ndarray:
        cases = ((index, self.column) for index in range(states.model.n_vertices))
        return _number_true(states, cases, readout.owns)

    def value(self, state: State) -> int:
        return sum(readout.owns(state.model, i, row, self.column) for i, row in enumerate(state.counts))


@dataclass(frozen=True)
class WholeState(Question):
    """The `State` itself."""

    name, reads = "states", EVERYTHING

    def grouped(self, states: StateArrays) -> Grouped:
        return states.states(), np.arange(len(states))


@dataclass(frozen=True)
class StateCounts(WholeState):
    """Only for a solution, and no law: how many states each step has."""

    name = "state_counts"


def named_questions(base: Any = Question) -> dict[str, type[Question]]:
    """Return every kind of question that can be saved, by its name."""
    found = {base.name: base} if getattr(base, "name", "") else {}
    for kind in base.__subclasses__():
        found |= named_questions(kind)
    return found


def _is_predicted(model: Model, index: int, counts: Any, team: int) -> Any:
    if team == NO_TEAM:
        return False
    one_each = model.n_columns == len(model.classes)
    return readout.leads(counts if one_each else readout.summed(counts, model.column_teams), team)


def _number_true(states: StateArrays, cases: Iterable[tuple[int, int]], test: Callable) -> np.ndarray:
    """In how many cases, each a vertex and a column or team, ``test(model, vertex, counts, it)`` is true."""
    total, usual, varying = np.zeros(len(states), np.int64), 0, states.varying
    for index, chosen in cases:
        if index in varying:
            total += test(states.model, index, states.row(index).T, chosen)
        else:
            usual += test(states.model, index, states.usual_counts[index], chosen)
    return total + usual
