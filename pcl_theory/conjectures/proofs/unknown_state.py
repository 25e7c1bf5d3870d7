"""The questions of a `State`, asked of the encoding's variables."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import z3

from pcl_theory.answers import readout
from pcl_theory.answers.truth import NO_TEAM, Truth, expected_teams
from pcl_theory.conjectures.proofs.branches import Branches
from pcl_theory.conjectures.proofs.encoding import Encoding, Variables
from pcl_theory.conjectures.proofs.isolation import Isolation, Opaque
from pcl_theory.conjectures.proofs.terms import Term
from pcl_theory.problem.checks import vertex_indices


class _LazyTuple(Opaque, Sequence):
    """A tuple whose entries are made when they are read, as each may need runs of its own."""

    def __init__(self, entry: Callable[[int], Any], size: int) -> None:
        self._entry, self._indices = entry, range(size)

    def __getitem__(self, index: Any) -> Any:
        chosen = self._indices[index]
        return tuple(map(self._entry, chosen)) if isinstance(chosen, range) else self._entry(chosen)

    def __len__(self) -> int:
        return len(self._indices)

    def __bool__(self) -> bool:
        return bool(self._indices)

    def __eq__(self, other: object) -> bool:
        return self[:] == other

    def __hash__(self) -> int:
        return hash(self[:])


class UnknownState(Opaque):
    """Numbers are `Term`s. Vertices, classes and truth values are real ones, with a run for each."""

    memory = None  # only a variant has one

    def __init__(self, encoding: Encoding, x: Variables, branches: Branches, isolation: Isolation) -> None:
        self._encoding, self._x, self._branches, self._model = encoding, x, branches, encoding.model
        unit, low = encoding.span / encoding.full, self._model.energy_range[0]
        delta = {"delta": Term(branches, encoding.delta) * unit} if encoding.all_deltas else {}
        self.model = isolation.model(encoding.model, lam=Term(branches, encoding.lam), **delta)
        size, particles = self._model.n_vertices, self._model.n_particles
        self.counts = tuple(tuple(Term(branches, count) for count in row) for row in x.counts)
        self.levels = _LazyTuple(self._levels, size)
        self.sites = _LazyTuple(lambda k: branches.choose(x.at[k]), particles)
        self.positions = _LazyTuple(self.position, particles)
        self.energies = tuple(Term(branches, e) * unit + low for e in x.energies)
        self.exhausted = _LazyTuple(lambda k: branches.decide(x.energies[k] == 0), particles)

    def visits(self, vertex: Hashable, particle: int = 0) -> Term:
        return self.counts[readout.counted_index(self._model, vertex)][self._column(particle)]

    def domination(self, vertex: Hashable, particle: int = 0) -> Term:
        return self._share(self._model.index(vertex), [self._column(particle)])

    def team_domination(self, vertex: Hashable, label: Hashable) -> Term:
        return self._share(self._model.index(vertex), self._columns_of(self._model.team(label)))

    def prediction(self, vertex: Hashable) -> Hashable | None:
        leads = [self._leads(self._model.index(vertex), team) for team in range(len(self._model.classes))]
        return (*self._model.classes, None)[self._branches.choose([*leads, z3.Not(z3.Or(leads))])]

    def reached(self, vertex: Hashable) -> bool:
        row = self._x.counts[self._model.index(vertex)]
        return not row or self._branches.decide(z3.Or([count > 1 for count in row]))

    def owns(self, vertex: Hashable, particle: int = 0) -> bool:
        owned = self._encoding.owns(self._x, self._model.index(vertex), self._column(particle))
        return self._branches.decide(owned)

    def position(self, particle: int) -> Hashable:
        return self._model.vertices[self.sites[self._model.check_particle(particle)]]

    def energy(self, particle: int) -> Term:
        return self.energies[self._model.check_particle(particle)]

    def accuracy(self, truth: Truth) -> Term:
        expected = expected_teams(self._model, truth)
        return self._how_many(self._leads(i, team) for i, team in expected) / len(expected)

    def territory(self, particle: int = 0) -> Term:
        column, vertices = self._column(particle), range(self._model.n_vertices)
        return self._how_many(self._encoding.owns(self._x, i, column) for i in vertices)

    def joint_visits(self, vertices: Iterable[Hashable] | None = None) -> tuple[tuple[Term, ...], ...]:
        return tuple(self.counts[i] for i in self._indices(vertices))

    def joint_domination(self, vertices: Iterable[Hashable] | None = None) -> tuple[tuple[Term, ...], ...]:
        return tuple(map(self._levels, self._indices(vertices)))

    def covariance(self, u: Hashable, v: Hashable, particle: int = 0) -> Fraction:
        self.domination(u, particle), self.domination(v, particle)  # they refuse what is unknown
        return Fraction(0)

    def _indices(self, vertices: Iterable[Hashable] | None) -> Iterable[int]:
        return range(self._model.n_vertices) if vertices is None else vertex_indices(self._model, vertices)

    def _column(self, particle: int) -> int:
        return readout.column_of(self._model, particle)

    def _columns_of(self, team: int) -> list[int]:
        return [column for column, own in enumerate(self._model.column_teams) if own == team]

    def _levels(self, index: int) -> tuple[Term, ...]:
        return tuple(self._share(index, [column]) for column in range(self._model.n_columns))

    def _share(self, index: int, columns: list[int]) -> Term:
        """Eq. 3, summed over some columns."""
        row = self._x.counts[index]
        if not row:
            return Term.of(self._branches, self._model.home_columns[index] in columns)
        return Term(self._branches, z3.Sum([row[column] for column in columns]), z3.Sum(row))

    def _leads(self, index: int, team: int) -> z3.BoolRef:
        """Whether a class has the strictly highest level. One that no particle has never does."""
        tops = [self._share(index, self._columns_of(own)).top for own in range(len(self._model.classes))]
        others = (tops[team] > top for own, top in enumerate(tops) if own != team)
        return self._encoding.all([team != NO_TEAM, *others])

    def _how_many(self, conditions: Iterable[z3.BoolRef]) -> Term:
        return Term(self._branches, z3.Sum([z3.If(condition, 1, 0) for condition in conditions]))
