"""Many states at once, as NumPy arrays that are unpacked only when they are read."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from pcl_theory.answers import readout, unpacking
from pcl_theory.answers.asking import About, Questions, Read
from pcl_theory.answers.exact_arrays import PlainArray, array_of, coded, elementwise
from pcl_theory.answers.questions import EVERYTHING, Reads, SharedQuestion
from pcl_theory.answers.readout import Counts, Groups
from pcl_theory.answers.state import State
from pcl_theory.answers.values import for_functions
from pcl_theory.problem.numbers import ExactNumber

_CELLS_AT_ONCE = 2**22


class StateArrays(Questions[Any]):
    """Many states, with the questions of a `State`. Each answer is an array with a row for each state.

    ``result.law(function, vectorized=True)`` calls `function` with these. Levels, energies and accuracies
    stay exact under NumPy's comparisons and arithmetic, and read floats as those of a `State` do. Their
    ``astype(float)`` gives the nearest floats.

    Examples
    --------
    >>> from pcl_theory import Model, solve
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> solve(model, 2).law(lambda states: states.position(0) == 0, vectorized=True).prob(True)
    Fraction(4, 5)
    """

    _unlisted: tuple[str, ...] = ("states", "take", "row", "site", "energy_codes", "is_exhausted")
    _unlisted += ("usual_counts", "varying", "varying_row", "arrival_counts", "memories", "alike")

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    def counts(self) -> np.ndarray:
        """N, states × V × columns. A labelled vertex's row holds its levels, 1 and 0."""
        return np.stack([self.row(index) for index in range(self.model.n_vertices)], axis=1)

    @property
    def levels(self) -> Any:
        """N̄, states × V × columns (eq. 3)."""
        counts = self.counts
        return elementwise(np.frompyfunc(ExactNumber, 2, 1), counts, counts.sum(axis=2, keepdims=True))

    @property
    def sites(self) -> np.ndarray:
        """The positions p, states × K, as indices into ``model.vertices``."""
        return np.column_stack([self.site(k) for k in range(self.model.n_particles)])

    @property
    def energies(self) -> np.ndarray:
        """E, states × K."""
        return np.column_stack([self.energy(k) for k in range(self.model.n_particles)])

    @property
    def exhausted(self) -> np.ndarray:
        """S, states × K."""
        return np.column_stack([self.is_exhausted(k) for k in range(self.model.n_particles)])

    @property
    def memory(self) -> np.ndarray:
        """What a variant remembers in each state."""
        return np.full(len(self), None) if (memories := self.memories()) is None else memories

    def memories(self) -> np.ndarray | None:
        """Return `memory`, or None if these states cannot have one."""
        return None

    def states(self) -> list[State]:
        """Return each state as a `State`."""
        particles = map(unpacking.tuples, (self.sites, self.energies, self.exhausted))
        parts = zip(unpacking.count_tuples(self), *particles, self.memory, strict=True)
        return [State(self.model, *part) for part in parts]

    def alike(self, reads: Reads, *more: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return one state of each group that agrees in these parts and in `more`, and each state's group."""
        particles = reads.particles(self.model)
        columns = [*more, *(self.site(k) for k in particles if reads.sites)]
        columns += [self.energy_codes(k)[0] for k in particles if reads.energies]
        if reads == EVERYTHING and (memories := self.memories()) is not None:
            columns.append(coded(memories)[1])
        varying = self.varying
        for index in varying if reads.vertices is None else [i for i in reads.vertices if i in varying]:
            if len(columns) * len(self) > _CELLS_AT_ONCE:
                examples, groups = unpacking.group_rows(np.array(columns, np.int64).T)
                if len(examples) == len(self):
                    return examples, groups
                columns = [groups]
            columns.extend(self.varying_row(index).T)
        return unpacking.group_rows(np.array(columns, np.int64).reshape(-1, len(self)).T)

    @abstractmethod
    def take(self, chosen: np.ndarray) -> "StateArrays":
        """Return the states with these numbers."""

    @property
    @abstractmethod
    def usual_counts(self) -> Counts:
        """A count matrix that every state has, except on the `varying` vertices."""

    @property
    @abstractmethod
    def varying(self) -> Mapping[int, object]:
        """Its keys are the vertices whose counts may differ from `usual_counts`."""

    @abstractmethod
    def varying_row(self, index: int) -> np.ndarray:
        """The counts of one of the `varying` vertices, states × columns."""

    @abstractmethod
    def site(self, particle: int) -> np.ndarray:
        """The index of a particle's vertex."""

    @abstractmethod
    def energy_codes(self, particle: int) -> tuple[np.ndarray, Sequence[Fraction]]:
        """A particle's energies, as indices into a list of exact ones."""

    def is_exhausted(self, particle: int) -> np.ndarray:
        """Whether a particle is exhausted."""
        codes, energies = self.energy_codes(particle)
        return np.array([energy == self.model.energy_range[0] for energy in energies])[codes]

    def arrival_counts(self) -> tuple[np.ndarray, np.ndarray] | None:
        """If they are known, the counts before and after the last step where each particle arrived.

        Both are columns × K × states, and equal for an arrival that changed nothing.
        """
        return None

    def row(self, index: int) -> np.ndarray:
        """The counts of any vertex, states × columns; a labelled one has its levels."""
        if index in self.varying:
            return self.varying_row(index)
        row = readout.shown_row(self.model, index, self.usual_counts[index])
        return np.broadcast_to(np.array(row, np.int64), (len(self), len(row)))

    def _of_counts(self, index: int, groups: Groups, read: Read, about: About) -> Any:
        sums = np.array(readout.summed(self.row(index).T, groups), ndmin=2).T
        examples, codes = unpacking.group_rows(sums)
        return _array(list(map(read, unpacking.tuples(sums[examples]))), codes, about)

    def _answer(self, question: SharedQuestion, read: Read | None, about: About) -> Any:
        values, codes = question.grouped(self)
        return _array(list(map(read or for_functions, values)), codes, about)


class ListedStates(StateArrays):
    """States that are Python objects already."""

    def __init__(self, states: Sequence[State]) -> None:
        self.model, self._listed = states[0].model, states

    def __len__(self) -> int:
        return len(self._listed)

    def states(self) -> list[State]:
        return list(self._listed)

    def memories(self) -> np.ndarray:
        return unpacking.object_array([state.memory for state in self._listed])

    def take(self, chosen: np.ndarray) -> "ListedStates":
        return ListedStates([self._listed[number] for number in chosen.tolist()])

    @property
    def usual_counts(self) -> Counts:
        return self._listed[0].counts

    @cached_property
    def varying(self) -> Mapping[int, object]:
        rows = zip(*dict.fromkeys(state.counts for state in self._listed), strict=True)
        return dict.fromkeys(index for index, row in enumerate(rows) if row.count(row[0]) < len(row))

    def varying_row(self, index: int) -> np.ndarray:
        return np.array([state.counts[index] for state in self._listed])

    def site(self, particle: int) -> np.ndarray:
        return np.array([state.sites[particle] for state in self._listed])

    def energy_codes(self, particle: int) -> tuple[np.ndarray, Sequence[Fraction]]:
        return np.arange(len(self)), [state.energies[particle] for state in self._listed]


def _array(values: list[Any], codes: np.ndarray, about: About) -> Any:
    """Only numbers have a span. Names stay objects, whatever they look like."""
    if "span" in about():
        return array_of(values, codes)
    return unpacking.object_array(values).view(PlainArray)[codes]
