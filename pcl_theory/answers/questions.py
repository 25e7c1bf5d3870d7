"""What can be asked of a result. A question says what it reads of a state, and how to get its value.

That is all that the solver, the simulator and storage need, so they know no list of questions.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pcl_theory.answers import arrays, readout, unpacking
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.problem.model import Model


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
    def values(self, states: StateArrays) -> Sequence[Hashable]:
        """Return the value of each state."""

    def grouped(self, states: StateArrays) -> tuple[Sequence[Hashable], np.ndarray]:
        """Return some values, and the index of each state's value among them."""
        return self.values(states), np.arange(len(states))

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


class CountingQuestion(Question):
    """A question whose values are a few whole numbers, so that states can be merged by value at once."""

    @abstractmethod
    def count(self, states: StateArrays) -> np.ndarray:
        """Return the value of each state."""

    def values(self, states: StateArrays) -> Sequence[Hashable]:
        return self.count(states).tolist()


@dataclass(frozen=True)
class VertexCounts(Question):
    """The row of counts of one unlabelled vertex."""

    name = "row"
    index: int

    @property
    def reads(self) -> Reads:
        return Reads((self.index,))

    def values(self, states: StateArrays) -> Sequence[Hashable]:
        return unpacking.row_tuples(states, self.index)


@dataclass(frozen=True)
class JointCounts(Question):
    """The rows of counts of some vertices, or of all."""

    name = "joint_visits"
    indices: tuple[int, ...] | None = None

    @property
    def reads(self) -> Reads:
        return Reads(self.indices)

    def values(self, states: StateArrays) -> Sequence[Hashable]:
        return unpacking.count_tuples(states, self.indices)


@dataclass(frozen=True)
class JointLevels(JointCounts):
    """The rows of levels of some vertices, or of all."""

    name = "joint_domination"

    def values(self, states: StateArrays) -> Sequence[Hashable]:
        read = readout.level_reader(states.model, self.indices)
        return list(map(read, unpacking.count_tuples(states, self.indices)))


@dataclass(frozen=True)
class Position(Question):
    """The index of a particle's vertex."""

    name = "site"
    particle: int

    @property
    def reads(self) -> Reads:
        return Reads(sites=True, particle=self.particle)

    def values(self, states: StateArrays) -> Sequence[Hashable]:
        return states._site(self.particle).tolist()


@dataclass(frozen=True)
class Energy(Question):
    """A particle's energy."""

    name = "energy"
    particle: int

    @property
    def reads(self) -> Reads:
        return Reads(energies=True, particle=self.particle)

    def values(self, states: StateArrays) -> Sequence[Hashable]:
        return unpacking.exact_energies(states, self.particle)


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
        return arrays.count_right(states, self.expected)


@dataclass(frozen=True)
class Territory(CountingQuestion):
    """How many vertices a column owns."""

    name = "territory"
    column: int

    @property
    def reads(self) -> Reads:
        return Reads(None)

    def roles(self) -> Mapping[int, Hashable]:
        return {}

    def count(self, states: StateArrays) -> np.ndarray:
        return arrays.count_owned(states, self.column)


@dataclass(frozen=True)
class WholeState(Question):
    """The `State` itself."""

    name = "states"

    @property
    def reads(self) -> Reads:
        return EVERYTHING

    def values(self, states: StateArrays) -> Sequence[Hashable]:
        return unpacking.whole_states(states)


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
