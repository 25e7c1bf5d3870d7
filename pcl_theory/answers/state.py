"""The state X(t) = [N, p, E, S] of eq. 10, as plain data."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from pcl_theory.answers import readout
from pcl_theory.answers.readout import Counts, Levels, Row, Truth
from pcl_theory.problem.checks import vertex_indices
from pcl_theory.problem.model import Model


@dataclass(frozen=True, slots=True, repr=False)
class State:
    """One immutable state. It answers the same questions as a result, with values in place of laws.

    `pcl_theory.chain.make_state` builds one from vertex names.

    Parameters
    ----------
    model : Model
        The problem that it is a state of.
    counts : tuple of tuples of int
        N, one row per vertex in the graph's order; a labelled vertex has an empty row.
    sites : tuple of int
        The positions p, as indices into ``model.vertices``; `positions` has the names.
    energies : tuple of Fraction
        E, for each particle.
    exhausted : tuple of bool
        S, for each particle.
    """

    model: Model = field(compare=False)
    counts: tuple[Row, ...]
    sites: tuple[int, ...]
    energies: tuple[Fraction, ...]
    exhausted: tuple[bool, ...]

    @property
    def positions(self) -> tuple[Hashable, ...]:
        """The positions p, in the user's vertex names."""
        return tuple(self.model.vertices[site] for site in self.sites)

    @property
    def levels(self) -> tuple[Levels, ...]:
        """N̄, V × columns (eq. 3)."""
        return readout.level_matrix(self.model, self.counts)

    def visits(self, vertex: Hashable, particle: int = 0) -> int:
        """Return a particle's count on an unlabelled vertex, the initial 1 included.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        int
            N_i^k.
        """
        return self._row(readout.counted_index(self.model, vertex))[readout.column_of(self.model, particle)]

    def domination(self, vertex: Hashable, particle: int = 0) -> Fraction:
        """Return the share of the visits to a vertex that a particle has made (eq. 3).

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        Fraction
            The level N̄_i^k.
        """
        return readout.levels(*self._at(vertex))[readout.column_of(self.model, particle)]

    def team_domination(self, vertex: Hashable, label: Hashable) -> Fraction:
        """Return the share of the visits to a vertex that a class has made (section II-D).

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        label : hashable
            The class.

        Returns
        -------
        Fraction
            The sum of its members' levels.
        """
        return readout.team_levels(*self._at(vertex))[self.model.team(label)]

    def prediction(self, vertex: Hashable) -> Hashable | None:
        """Return the class with the strictly highest level on a vertex.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.

        Returns
        -------
        hashable or None
            None means undecided.
        """
        return readout.prediction(*self._at(vertex))

    def reached(self, vertex: Hashable) -> bool:
        """Return whether a vertex is labelled, or some particle has been there.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.

        Returns
        -------
        bool
            A start counts as a visit.
        """
        return readout.reached(self._row(self.model.index(vertex)))

    def position(self, particle: int) -> Hashable:
        """Return the vertex that a particle is on.

        Parameters
        ----------
        particle : int
            The particle's number.

        Returns
        -------
        hashable
            The vertex's name.
        """
        return self.model.vertices[self.sites[self.model.check_particle(particle)]]

    def energy(self, particle: int) -> Fraction:
        """Return a particle's energy.

        Parameters
        ----------
        particle : int
            The particle's number.

        Returns
        -------
        Fraction
            E^k.
        """
        return self.energies[self.model.check_particle(particle)]

    def accuracy(self, truth: Truth) -> Fraction:
        """Return the share of the unlabelled vertices in `truth` that are predicted rightly.

        Parameters
        ----------
        truth : mapping from vertex to class, or a class for each vertex in the graph's order
            The right classes. Labelled vertices are not scored, and an undecided vertex counts as wrong.

        Returns
        -------
        Fraction
            From 0 to 1.
        """
        expected = readout.expected_teams(self.model, truth)
        right = sum(readout.leading_team(self.model, i, self._row(i)) == team for i, team in expected)
        return Fraction(right, len(expected))

    def territory(self, particle: int = 0) -> int:
        """Return how many vertices a particle owns, labelled ones included.

        Parameters
        ----------
        particle : int, default 0
            The particle's number.

        Returns
        -------
        int
            Under ``teams='shared'``, how many its team owns.
        """
        column = readout.column_of(self.model, particle)
        return sum(readout.owner(self.model, self.counts, i) == column for i in range(self.model.n_vertices))

    def joint_visits(self, vertices: Iterable[Hashable] | None = None) -> Counts:
        """Return the counts of several vertices.

        Parameters
        ----------
        vertices : list of vertices, optional
            Give only their rows, in this order. By default, every vertex.

        Returns
        -------
        tuple of tuples of int
            A row for each vertex, empty if it is labelled.
        """
        return (
            self.counts if vertices is None else tuple(map(self._row, vertex_indices(self.model, vertices)))
        )

    def joint_domination(self, vertices: Iterable[Hashable] | None = None) -> tuple[Levels, ...]:
        """Return the levels of several vertices (eq. 3).

        Parameters
        ----------
        vertices : list of vertices, optional
            Give only their rows, in this order. By default, every vertex.

        Returns
        -------
        tuple of tuples of Fraction
            A row for each vertex.
        """
        if vertices is None:
            return self.levels
        return tuple(
            readout.levels(self.model, i, self._row(i)) for i in vertex_indices(self.model, vertices)
        )

    def covariance(self, u: Hashable, v: Hashable, particle: int = 0) -> Fraction:
        """Return the covariance of a particle's levels on two vertices, as a result would.

        Parameters
        ----------
        u, v : hashable
            The vertices' names.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        Fraction
            Always 0, as nothing is uncertain in one state.
        """
        vertex_indices(self.model, [u, v])
        self.model.check_particle(particle)
        return Fraction(0)

    def _row(self, index: int) -> Row:
        return self.counts[index]

    def _at(self, vertex: Hashable) -> tuple[Model, int, Row]:
        index = self.model.index(vertex)
        return self.model, index, self._row(index)

    def __repr__(self) -> str:
        visits = {name: row for name, row in zip(self.model.vertices, self.counts, strict=True) if row}
        energies = tuple(map(str, self.energies))
        return (
            f"State(visits={visits}, positions={self.positions}, energies={energies}, "
            f"exhausted={self.exhausted})"
        )
