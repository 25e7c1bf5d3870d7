"""The questions that every result answers, whether it was solved or simulated."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from operator import itemgetter
from typing import Any

from pcl_theory.answers import functions, questions, readout
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.cache import AnswerCache
from pcl_theory.answers.distribution import Distribution, Kind
from pcl_theory.answers.questions import Question
from pcl_theory.answers.readout import Row, Truth
from pcl_theory.problem.checks import vertex_indices
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability

Progress = Callable[[int, int], None]
"""Called during long work with (done, total)."""

QUANTITIES = {
    "domination": "level of particle {particle} on vertex {vertex}",
    "team_domination": "level of class {label} on vertex {vertex}",
    "visits": "count of particle {particle} on vertex {vertex}",
    "prediction": "predicted class of vertex {vertex}",
    "reached": "vertex {vertex} is reached",
}
"""What the axis of a plot calls each question about one vertex."""

_UNIT_INTERVAL = (Fraction(0), Fraction(1))


class Result(ABC):
    """The law of the state after `t` steps. Every answer is a `Distribution` of this result's `kind`.

    Answers are kept, and a result may be shared between threads.
    """

    model: Model
    t: int
    kind: Kind
    _answers: AnswerCache

    @abstractmethod
    def _compute(self, asked: Sequence[Question]) -> list[Any]:
        """Work out the answers to new questions."""

    @abstractmethod
    def _certain(self, value: Hashable) -> Distribution:
        """The law, of this kind, of something that is always `value`."""

    @abstractmethod
    def _example(self) -> StateArrays | None:
        """A state that can occur, to learn what a function reads; None if whole states cost no more."""

    def vertex_laws(self, vertices: Iterable[Hashable] | None = None) -> dict[Hashable, Distribution]:
        """Return the law of the counts N_i(t) of each of several vertices.

        Asking for many vertices at once is cheaper than one by one, and later questions reuse the work.

        Parameters
        ----------
        vertices : list of vertices, optional
            By default, all the unlabelled ones.

        Returns
        -------
        dict from vertex to Distribution
            Each value of a law is a row of counts, one for each column.
        """
        names = self.model.unlabelled if vertices is None else _listed(vertices)
        laws = self._ask([questions.VertexCounts(readout.counted_index(self.model, name)) for name in names])
        return dict(zip(names, laws, strict=True))

    def domination(self, vertex: Hashable, particle: int = 0) -> Distribution:
        """Return the law of the share of the visits to a vertex that a particle has made (eq. 3).

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        Distribution
            Of the level N̄_i^k(t), a `Fraction`.
        """
        column = readout.column_of(self.model, particle)
        quantity = self._quantity("domination", vertex, particle)
        return self._read(
            vertex, lambda *at: readout.levels(*at)[column], span=_UNIT_INTERVAL, quantity=quantity
        )

    def team_domination(self, vertex: Hashable, label: Hashable) -> Distribution:
        """Return the law of the share of the visits to a vertex that a class has made (section II-D).

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        label : hashable
            The class.

        Returns
        -------
        Distribution
            Of the sum of its members' levels.
        """
        team, quantity = (
            self.model.team(label),
            QUANTITIES["team_domination"].format(label=label, vertex=vertex),
        )
        return self._read(
            vertex, lambda *at: readout.team_levels(*at)[team], span=_UNIT_INTERVAL, quantity=quantity
        )

    def visits(self, vertex: Hashable, particle: int = 0) -> Distribution:
        """Return the law of a particle's count on an unlabelled vertex, the initial 1 included.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        Distribution
            Of N_i^k(t).
        """
        column = readout.column_of(self.model, particle)
        span = (1, self._largest_count(readout.counted_index(self.model, vertex), column))
        quantity = self._quantity("visits", vertex, particle)
        return self._read(vertex, lambda model, index, row: row[column], span=span, quantity=quantity)

    def prediction(self, vertex: Hashable) -> Distribution:
        """Return the law of the class with the strictly highest level on a vertex.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.

        Returns
        -------
        Distribution
            Of the class; None is undecided.
        """
        quantity = QUANTITIES["prediction"].format(vertex=vertex)
        return self._read(vertex, readout.prediction, classes=self.model.classes, quantity=quantity)

    def reached(self, vertex: Hashable) -> Distribution:
        """Return the law of whether a vertex is labelled, or some particle has been there.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.

        Returns
        -------
        Distribution
            Of True and False.
        """
        quantity = QUANTITIES["reached"].format(vertex=vertex)
        return self._read(
            vertex, lambda model, index, row: readout.reached(row), span=(0, 1), quantity=quantity
        )

    def position(self, particle: int) -> Distribution:
        """Return the law of the vertex that a particle is on.

        Parameters
        ----------
        particle : int
            The particle's number.

        Returns
        -------
        Distribution
            Of p^k(t), a vertex's name.
        """
        [law] = self._ask([questions.Position(self.model.check_particle(particle))])
        return law.map(self.model.vertices.__getitem__, quantity=f"position of particle {particle}")

    def energy(self, particle: int) -> Distribution:
        """Return the law of a particle's energy.

        Parameters
        ----------
        particle : int
            The particle's number.

        Returns
        -------
        Distribution
            Of E^k(t), a `Fraction`.
        """
        [law] = self._ask([questions.Energy(self.model.check_particle(particle))])
        return law.map(Fraction, span=self.model.energy_range, quantity=f"energy of particle {particle}")

    def accuracy(self, truth: Truth) -> Distribution:
        """Return the law of the share of the unlabelled vertices in `truth` that are predicted rightly.

        Parameters
        ----------
        truth : mapping from vertex to class, or a class for each vertex in the graph's order
            The right classes. Labelled vertices are not scored, and an undecided vertex counts as wrong.

        Returns
        -------
        Distribution
            Of a `Fraction` from 0 to 1.

        Examples
        --------
        >>> import networkx as nx
        >>> from pcl_theory import solve
        >>> model = Model(nx.path_graph(4), {0: "red", 3: "blue"})
        >>> solve(model, 2).accuracy({1: "red", 2: "blue"}).mean()
        Fraction(13, 20)
        """
        expected = readout.expected_teams(self.model, truth)
        [law] = self._ask([questions.RightPredictions(expected)])
        return law.map(lambda right: Fraction(right, len(expected)), span=_UNIT_INTERVAL, quantity="accuracy")

    def territory(self, particle: int = 0) -> Distribution:
        """Return the law of how many vertices a particle owns, labelled ones included.

        Parameters
        ----------
        particle : int, default 0
            The particle's number.

        Returns
        -------
        Distribution
            Of a whole number. Under ``teams='shared'`` it counts what the particle's team owns.
        """
        column, homes = readout.column_of(self.model, particle), list(self.model.home_columns.values())
        [law] = self._ask([questions.Territory(column)])
        span = (homes.count(column), homes.count(column) + len(self.model.unlabelled))
        return law.map(int, span=span, quantity=f"territory of particle {particle}")

    def joint_visits(self, vertices: Iterable[Hashable] | None = None) -> Distribution:
        """Return the joint law of the counts of several vertices, by default of all of N(t) (eq. 31).

        Parameters
        ----------
        vertices : list of vertices, optional
            Give only their rows, in this order. By default, every vertex.

        Returns
        -------
        Distribution
            Of a tuple with a row of counts for each vertex; a labelled vertex's is empty.
        """
        indices = None if vertices is None else vertex_indices(self.model, vertices)
        return self._named(self._ask([questions.JointCounts(indices)])[0], "counts", indices)

    def joint_domination(self, vertices: Iterable[Hashable] | None = None) -> Distribution:
        """Return the joint law of the levels of several vertices, by default of all of N̄(t) (eq. 36).

        Parameters
        ----------
        vertices : list of vertices, optional
            Give only their rows, in this order. By default, every vertex.

        Returns
        -------
        Distribution
            Of a tuple with a row of levels for each vertex.
        """
        indices = None if vertices is None else vertex_indices(self.model, vertices)
        counts = self._answers.get(self.t, questions.JointCounts(indices))
        if counts is None:
            [law] = self._ask([questions.JointLevels(indices)])
        else:
            law = counts.map(readout.level_reader(self.model, indices))
        return self._named(law, "levels", indices)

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
            Exact if the result is. A pruned result that misses some probability refuses.

        See Also
        --------
        covariance_error : Its standard error, if it is estimated or simulated.
        """
        pairs = self._level_pairs(u, v, particle)
        if pairs.missing:
            raise InputTypeError(
                "a pruned result has no covariance, as some probability is missing; try a larger keep, or "
                "bound the means of joint_domination([u, v])"
            )
        first, second = (pairs.map(itemgetter(side)).mean() for side in (0, 1))
        return pairs.map(math.prod).mean() - first * second

    def covariance_error(self, u: Hashable, v: Hashable, particle: int = 0) -> float:
        """Return the standard error of an estimated or simulated `covariance`, by the delta method.

        Parameters
        ----------
        u, v : hashable
            The vertices' names.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        float
            NaN for a single run or repeat.
        """
        pairs = self._level_pairs(u, v, particle)
        if pairs.kind not in ("estimated", "simulated"):
            raise InputTypeError(f"only estimated or simulated results have errors; this one is {pairs.kind}")
        first, second = (pairs.map(itemgetter(side)).mean() for side in (0, 1))
        return pairs.map(lambda pair: (pair[0] - first) * (pair[1] - second)).mean_error()

    def states(self) -> Distribution:
        """Return the law of the whole state X(t) (eq. 10).

        Returns
        -------
        Distribution
            Of a `State`. For a function of the state, `law` is much faster.
        """
        return self._ask([questions.WholeState()])[0]

    def law(
        self, function: Callable[[Any], Any], *, span: tuple[Any, Any] | None = None, vectorized: bool = False
    ) -> Distribution:
        """Return the law of any function of the state.

        Only the parts of the state that the function reads are worked out. It may be called again for a
        state, so it should have no side effects.

        Parameters
        ----------
        function : callable
            From a `State` to any hashable value.
        span : pair of numbers, optional
            The range of the function, if known. Bounds on a pruned mean need it.
        vectorized : bool, default False
            If True, `function` takes `StateArrays` and returns an array with a value, or a row of values,
            for each state. Use that for millions of states.

        Returns
        -------
        Distribution
            Of the function's value.

        Examples
        --------
        >>> import networkx as nx
        >>> from pcl_theory import solve
        >>> solution = solve(Model(nx.path_graph(4), {0: "red", 3: "blue"}), 3)
        >>> same = solution.law(lambda state: state.visits(1, 0) == state.visits(2, 1))
        >>> same == solution.law(lambda states: states.visits(1, 0) == states.visits(2, 1), vectorized=True)
        True
        """
        if not callable(function):
            raise InputTypeError(f"law needs a function of the state, not {function!r}")
        question = functions.first_question(function, vectorized, self._example())
        while True:
            try:
                [law] = self._ask([question])
            except functions.Unavailable as missing:
                question = question.widened(missing.reads)
            else:
                return law if span is None else law.map(lambda value: value, span=span)

    def _ask(self, asked: Sequence[Question]) -> list[Any]:
        return self._answers.answers(self.t, asked, self._compute)

    def _largest_count(self, index: int, column: int) -> int:
        return 1 + self.model.columns.count(column) * (self.t + 1)

    def _quantity(self, question: str, vertex: Hashable, particle: int) -> str:
        label = self.model.classes[self.model.teams[particle]]
        name = f"{particle} ({label})" if self.model.homes else particle
        return QUANTITIES[question].format(vertex=vertex, particle=name)

    def _named(self, law: Distribution, what: str, indices: Sequence[int] | None) -> Distribution:
        """The joint law, with a title for its heat map if it is of a pair."""
        if indices is None or len(indices) != 2:
            return law
        first, second = (self.model.vertices[index] for index in indices)
        return law.map(lambda rows: rows, quantity=f"{what} on vertices {first} and {second}")

    def _level_pairs(self, u: Hashable, v: Hashable, particle: int) -> Distribution:
        column = readout.column_of(self.model, particle)
        return self.joint_domination([u, v]).map(lambda rows: (rows[0][column], rows[1][column]))

    def _read(
        self, vertex: Hashable, read: Callable[[Model, int, Row], Hashable], **details: Any
    ) -> Distribution:
        """The law of a function of one vertex's counts; `details` are for `Distribution.map`."""
        index = self.model.index(vertex)
        [rows] = (
            [self._certain(())]
            if index in self.model.home_columns
            else self._ask([questions.VertexCounts(index)])
        )
        return rows.map(lambda row: read(self.model, index, row), **details)


def _listed(vertices: Iterable[Hashable]) -> tuple[Hashable, ...]:
    if not isinstance(vertices, Iterable):
        raise InputTypeError(f"vertices must be a list of vertices, such as [{vertices!r}]")
    return tuple(vertices)
