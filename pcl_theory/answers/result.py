"""The questions that every result answers, whether it was solved or simulated."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from pcl_theory.answers import readout
from pcl_theory.answers.distribution import Distribution, Kind
from pcl_theory.answers.readout import Row
from pcl_theory.answers.state import State
from pcl_theory.problem.model import Model

Progress = Callable[[int, int], None]
"""Called during long work with (done, total)."""

_UNIT_INTERVAL = (Fraction(0), Fraction(1))


class Result(ABC):
    """The law of the state after `t` steps. Every answer is a `Distribution` of this result's `kind`."""

    model: Model
    t: int
    kind: Kind

    @abstractmethod
    def _row_laws(self, indices: Sequence[int]) -> list[Distribution]:
        """The law of the `Row` of each of these unlabelled vertices."""

    @abstractmethod
    def _certain(self, value: Hashable) -> Distribution:
        """The law, of this kind, of something that is always `value`."""

    @abstractmethod
    def _site_law(self, particle: int) -> Distribution:
        """The law of the index of a particle's vertex."""

    @abstractmethod
    def _energy_law(self, particle: int) -> Distribution:
        """The law of a particle's energy."""

    @abstractmethod
    def joint_visits(self) -> Distribution:
        """Return the law of N(t) (eq. 31): V rows of counts, empty on labelled vertices."""

    @abstractmethod
    def states(self) -> Distribution:
        """Return the law of the whole `State`."""

    def vertex_laws(self, vertices: Iterable[Hashable] | None = None) -> dict[Hashable, Distribution]:
        """Return the law of the row of counts N_i(t) of several vertices; by default all unlabelled ones.

        Asking for many vertices at once is cheaper than one by one, and later questions reuse the work.
        """
        names = self.model.unlabelled if vertices is None else tuple(vertices)
        laws = self._row_laws([readout.counted_index(self.model, name) for name in names])
        return dict(zip(names, laws, strict=True))

    def domination(self, vertex: Hashable, particle: int = 0) -> Distribution:
        """Return the law of the level N̄_i^k(t) (eq. 3)."""
        column = self.model.columns[self.model.check_particle(particle)]
        return self._read(vertex, lambda *at: readout.levels(*at)[column], _UNIT_INTERVAL)

    def team_domination(self, vertex: Hashable, label: Hashable) -> Distribution:
        """Return the law of a class's level on a vertex: the sum of its members' (section II-D)."""
        team = self.model.team(label)
        return self._read(vertex, lambda *at: readout.team_levels(*at)[team], _UNIT_INTERVAL)

    def visits(self, vertex: Hashable, particle: int = 0) -> Distribution:
        """Return the law of the count N_i^k(t) on an unlabelled vertex, the initial 1 included."""
        column = self.model.columns[self.model.check_particle(particle)]
        index = readout.counted_index(self.model, vertex)
        span = (1, self._largest_count(index, column))
        return self._row_laws([index])[0].map(lambda row: row[column], span=span)

    def prediction(self, vertex: Hashable) -> Distribution:
        """Return the law of a vertex's predicted class; None is undecided."""
        return self._read(vertex, readout.prediction)

    def reached(self, vertex: Hashable) -> Distribution:
        """Return the law of whether a vertex is labelled or some particle has been there."""
        return self._read(vertex, lambda model, index, row: readout.reached(row), (0, 1))

    def position(self, particle: int) -> Distribution:
        """Return the law of the vertex p^k(t) that a particle is on."""
        return self._site_law(self.model.check_particle(particle)).map(self.model.vertices.__getitem__)

    def energy(self, particle: int) -> Distribution:
        """Return the law of the energy E^k(t)."""
        law = self._energy_law(self.model.check_particle(particle))
        return law.map(Fraction, span=self.model.energy_range)

    def joint_domination(self) -> Distribution:
        """Return the law of the matrix N̄(t) (eq. 36, corrected); values are V × columns tuples."""
        return self.joint_visits().map(lambda counts: readout.level_matrix(self.model, counts))

    def law(
        self, function: Callable[[State], Hashable], *, span: tuple[Any, Any] | None = None
    ) -> Distribution:
        """Return the law of any function of the `State`; `span` is as in `Distribution.map`."""
        return self.states().map(function, span=span)

    def _largest_count(self, index: int, column: int) -> int:
        return 1 + self.model.columns.count(column) * (self.t + 1)

    def _read(
        self,
        vertex: Hashable,
        read: Callable[[Model, int, Row], Hashable],
        span: tuple[Any, Any] | None = None,
    ) -> Distribution:
        index = self.model.index(vertex)
        rows = self._certain(()) if index in self.model.home_columns else self._row_laws([index])[0]
        return rows.map(lambda row: read(self.model, index, row), span=span)
