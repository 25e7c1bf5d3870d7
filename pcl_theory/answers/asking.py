"""The questions that one state, arrays of states and results all answer."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from operator import itemgetter
from typing import Any, Generic, TypeVar

from pcl_theory.answers import questions, readout
from pcl_theory.answers.questions import SharedQuestion
from pcl_theory.answers.readout import Groups, Row
from pcl_theory.answers.truth import Truth, expected_teams
from pcl_theory.problem.checks import vertex_indices
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability, exact_number

Answer = TypeVar("Answer")

Read = Callable[[Any], Any]
About = Callable[[], dict[str, Any]]
"""It gives the details of a law, for `Distribution.described`. A state's answer never needs them."""

_UNIT_INTERVAL = (Fraction(0), Fraction(1))


class Questions(ABC, Generic[Answer]):
    """A `State` answers with a value, `StateArrays` with an array of them, and a result with their law."""

    __slots__ = ()
    model: Model

    @abstractmethod
    def _of_counts(self, index: int, groups: Groups, read: Read, about: About) -> Answer:
        """Answer with `read` of the sums of some groups of one vertex's counts."""

    @abstractmethod
    def _answer(self, question: SharedQuestion, read: Read | None, about: About) -> Answer:
        """Answer with the question's value, or with `read` of it."""

    def domination(self, vertex: Hashable, particle: int = 0) -> Answer:
        """Ask for the share of the visits to a vertex that a particle has made (eq. 3).

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        Fraction, array or Distribution
            The level N̄_i^k.
        """
        return self._of_counts(
            self.model.index(vertex),
            _apart(range(self.model.n_columns), readout.column_of(self.model, particle)),
            _first_share,
            lambda: _about(f"level of {self._particle(particle)} on vertex {vertex}"),
        )

    def team_domination(self, vertex: Hashable, label: Hashable) -> Answer:
        """Ask for the share of the visits to a vertex that a class has made (section II-D).

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        label : hashable
            The class.

        Returns
        -------
        Fraction, array or Distribution
            The sum of its members' levels.
        """
        return self._of_counts(
            self.model.index(vertex),
            _apart(self.model.column_teams, self.model.team(label)),
            _first_share,
            lambda: _about(f"level of class {label} on vertex {vertex}"),
        )

    def visits(self, vertex: Hashable, particle: int = 0) -> Answer:
        """Ask for a particle's count on an unlabelled vertex, the initial 1 included.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        int, array or Distribution
            The count N_i^k.
        """
        index, column = readout.counted_index(self.model, vertex), readout.column_of(self.model, particle)

        def about() -> dict[str, Any]:
            span = (1, self._largest_count(index, column))
            return _about(f"count of {self._particle(particle)} on vertex {vertex}", span)

        return self._of_counts(index, _apart(range(self.model.n_columns), column, -1), itemgetter(0), about)

    def owns(self, vertex: Hashable, particle: int = 0) -> Answer:
        """Ask whether a particle owns a vertex (eqs. 5 and 6), by the model's rule for ties.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        particle : int, default 0
            The particle's number. Under ``teams="shared"`` it owns what its team does.

        Returns
        -------
        bool, array or Distribution
            A particle always owns its home.
        """
        index, column = self.model.index(vertex), readout.column_of(self.model, particle)
        return self._of_counts(
            index,
            tuple(range(self.model.n_columns)),
            lambda row: bool(readout.owns(self.model, index, row, column)),
            lambda: _about(f"{self._particle(particle)} owns vertex {vertex}", (0, 1)),
        )

    def prediction(self, vertex: Hashable) -> Answer:
        """Ask for the class with the strictly highest level on a vertex.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.

        Returns
        -------
        class, array or Distribution
            None is undecided.
        """
        classes = self.model.classes
        return self._of_counts(
            self.model.index(vertex),
            self.model.column_teams,
            lambda sums: classes[sums.index(max(sums))] if sums.count(max(sums)) == 1 else None,
            lambda: {"quantity": f"predicted class of vertex {vertex}", "classes": classes},
        )

    def reached(self, vertex: Hashable) -> Answer:
        """Ask whether a vertex is labelled, or some particle has been there.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.

        Returns
        -------
        bool, array or Distribution
            A start counts as a visit.
        """
        index, columns = self.model.index(vertex), self.model.n_columns
        return self._of_counts(
            index,
            (0,) * columns,
            lambda total: index in self.model.home_columns or total[0] > columns,
            lambda: _about(f"vertex {vertex} is reached", (0, 1)),
        )

    def position(self, particle: int) -> Answer:
        """Ask for the vertex that a particle is on.

        Parameters
        ----------
        particle : int
            The particle's number.

        Returns
        -------
        vertex, array or Distribution
            The name of p^k.
        """
        return self._answer(
            questions.Position(self.model.check_particle(particle)),
            self.model.vertices.__getitem__,
            lambda: {"quantity": f"position of particle {particle}", "vertices": self.model.vertices},
        )

    def energy(self, particle: int) -> Answer:
        """Ask for a particle's energy.

        Parameters
        ----------
        particle : int
            The particle's number.

        Returns
        -------
        Fraction, array or Distribution
            The energy E^k.
        """
        return self._answer(
            questions.Energy(self.model.check_particle(particle)),
            None,
            lambda: _about(f"energy of particle {particle}", self.model.energy_range),
        )

    def accuracy(self, truth: Truth) -> Answer:
        """Ask for the share of the unlabelled vertices in `truth` that are predicted rightly.

        Parameters
        ----------
        truth : mapping from vertex to class, or a class for each vertex in the graph's order
            The right classes, named as in the model. Labelled vertices are not scored, and an undecided
            vertex counts as wrong.

        Returns
        -------
        Fraction, array or Distribution
            From 0 to 1.

        Examples
        --------
        >>> import networkx as nx
        >>> from pcl_theory import solve
        >>> model = Model(nx.path_graph(4), {0: "red", 3: "blue"})
        >>> solve(model, 2).accuracy({1: "red", 2: "blue"}).mean()
        Fraction(13, 20)
        """
        expected = expected_teams(self.model, truth)
        return self._answer(
            questions.RightPredictions(expected),
            lambda right: exact_number(right, len(expected)),
            lambda: _about("accuracy"),
        )

    def territory(self, particle: int = 0) -> Answer:
        """Ask how many vertices a particle `owns`, labelled ones included.

        Parameters
        ----------
        particle : int, default 0
            The particle's number.

        Returns
        -------
        int, array or Distribution
            Under ``teams="shared"``, how many its team owns.
        """
        column = readout.column_of(self.model, particle)

        def about() -> dict[str, Any]:
            homes = list(self.model.home_columns.values()).count(column)
            return _about(f"territory of particle {particle}", (homes, homes + len(self.model.unlabelled)))

        return self._answer(questions.Territory(column), None, about)

    def joint_visits(self, vertices: Iterable[Hashable] | None = None) -> Answer:
        """Ask for the counts of several vertices, by default for all of N (eq. 31).

        Parameters
        ----------
        vertices : list of vertices, optional
            Give only their rows, in this order. By default, every vertex.

        Returns
        -------
        tuple, array or Distribution
            A tuple with a row of counts for each vertex; a labelled vertex's is empty.
        """
        return self._joint(questions.JointCounts, "counts", vertices)

    def joint_domination(self, vertices: Iterable[Hashable] | None = None) -> Answer:
        """Ask for the levels of several vertices, by default for all of N̄ (eq. 36).

        Parameters
        ----------
        vertices : list of vertices, optional
            Give only their rows, in this order. By default, every vertex.

        Returns
        -------
        tuple, array or Distribution
            A tuple with a row of levels for each vertex.
        """
        return self._joint(questions.JointLevels, "levels", vertices)

    def covariance(self, u: Hashable, v: Hashable, particle: int = 0) -> Probability:
        """Return the covariance of a particle's levels on two vertices.

        Parameters
        ----------
        u, v : hashable
            The vertices' names.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        Fraction, float or sympy.Poly
            Exact if the result is, and 0 for a state. A pruned result that misses some probability refuses.
        """
        vertex_indices(self.model, [u, v])
        self.model.check_particle(particle)
        return Fraction(0)

    def _joint(self, question: type[questions.JointCounts], what: str, vertices: Any) -> Answer:
        indices = None if vertices is None else vertex_indices(self.model, vertices)

        def about() -> dict[str, Any]:
            names = self.model.vertices if indices is None else [self.model.vertices[i] for i in indices]
            quantity = f"{what} on vertices {names[0]} and {names[1]}" if len(indices or ()) == 2 else None
            return {"quantity": quantity, "width": len(names)}

        return self._answer(question(indices), None, about)

    def _largest_count(self, index: int, column: int) -> float:
        return math.inf

    def _particle(self, particle: int) -> str:
        label = f" ({self.model.classes[self.model.teams[particle]]})" if self.model.homes else ""
        return f"particle {particle}{label}"


def _about(quantity: str, span: tuple[Any, Any] = _UNIT_INTERVAL) -> dict[str, Any]:
    return {"quantity": quantity, "span": span}


@functools.lru_cache(maxsize=2**8)
def _apart(owners: Iterable[int], chosen: int, others: int = 1) -> Groups:
    """The columns whose entry in `owners` is the chosen one as group 0, and the others as one group."""
    return tuple(0 if owner == chosen else others for owner in owners)


def _first_share(sums: Row) -> Fraction:
    return exact_number(sums[0], sum(sums))
