"""The state X(t) = [N, p, E, S] of eq. 10, as plain data."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction

from pcl_theory.answers import readout
from pcl_theory.answers.readout import Levels, Row
from pcl_theory.problem.model import Model


@dataclass(frozen=True, slots=True, repr=False)
class State:
    """One immutable state. It answers the same questions as a result, with values in place of laws.

    `pcl_theory.chain.make_state` builds one from vertex names.

    Attributes
    ----------
    counts : tuple of tuples of int
        N, one row per vertex in the graph's order; a labelled vertex has an empty row.
    sites : tuple of int
        p, as indices into ``model.vertices``; `positions` has the names.
    energies : tuple of Fraction
        E.
    exhausted : tuple of bool
        S.
    """

    model: Model = field(compare=False)
    counts: tuple[Row, ...]
    sites: tuple[int, ...]
    energies: tuple[Fraction, ...]
    exhausted: tuple[bool, ...]

    @property
    def positions(self) -> tuple[Hashable, ...]:
        """p, in the user's vertex names."""
        return tuple(self.model.vertices[site] for site in self.sites)

    @property
    def levels(self) -> tuple[Levels, ...]:
        """N̄, V × columns (eq. 3)."""
        return readout.level_matrix(self.model, self.counts)

    def visits(self, vertex: Hashable, particle: int = 0) -> int:
        """Return N_i^k, the initial 1 included."""
        return self.counts[readout.counted_index(self.model, vertex)][self._column(particle)]

    def domination(self, vertex: Hashable, particle: int = 0) -> Fraction:
        """Return N̄_i^k (eq. 3)."""
        return readout.levels(*self._at(vertex))[self._column(particle)]

    def team_domination(self, vertex: Hashable, label: Hashable) -> Fraction:
        """Return the level of a class on a vertex."""
        return readout.team_levels(*self._at(vertex))[self.model.team(label)]

    def prediction(self, vertex: Hashable) -> Hashable | None:
        """Return the class with the strictly highest level, or None for undecided."""
        return readout.prediction(*self._at(vertex))

    def reached(self, vertex: Hashable) -> bool:
        """Return whether the vertex is labelled, or some particle has been there."""
        return readout.reached(self.counts[self.model.index(vertex)])

    def position(self, particle: int) -> Hashable:
        """Return the vertex that a particle is on."""
        return self.model.vertices[self.sites[self.model.check_particle(particle)]]

    def energy(self, particle: int) -> Fraction:
        """Return E^k."""
        return self.energies[self.model.check_particle(particle)]

    def _at(self, vertex: Hashable) -> tuple[Model, int, Row]:
        index = self.model.index(vertex)
        return self.model, index, self.counts[index]

    def _column(self, particle: int) -> int:
        return self.model.columns[self.model.check_particle(particle)]

    def __repr__(self) -> str:
        visits = {name: row for name, row in zip(self.model.vertices, self.counts, strict=True) if row}
        energies = tuple(map(str, self.energies))
        return (
            f"State(visits={visits}, positions={self.positions}, energies={energies}, "
            f"exhausted={self.exhausted})"
        )
