"""The questions that every result answers, whether it was solved or simulated."""

import math
import reprlib
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import itemgetter
from typing import Any, Self

from pcl_theory.answers import questions, readout
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.asking import About, Questions, Read
from pcl_theory.answers.cache import AnswerCache
from pcl_theory.answers.conditions import StepFunction, as_reading
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.float_keys import comparing_floats
from pcl_theory.answers.functions import FunctionQuestion, retried
from pcl_theory.answers.kinds import KINDS, Kind
from pcl_theory.answers.observers import Count, FirstPassage, Given, History, Look
from pcl_theory.answers.passage import PassageLaw
from pcl_theory.answers.questions import Question, SharedQuestion
from pcl_theory.answers.readings import Reading
from pcl_theory.answers.readout import Groups
from pcl_theory.answers.state import State
from pcl_theory.problem.checks import chosen_vertices
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import Probability, as_count


class Result(Questions[Distribution]):
    """The law of the runs from step 0 to `t`. Every answer is a `Distribution` of this result's `kind`.

    Answers are kept, and a result may be shared between threads.
    """

    t: int
    kind: Kind
    _answers: AnswerCache
    _unlisted: Sequence[str] = ("is_symbolic", "is_sampled", "is_pruned")

    is_symbolic = property(lambda self: KINDS[self.kind].is_symbolic)
    is_sampled = property(lambda self: KINDS[self.kind].is_sampled)
    is_pruned = property(lambda self: KINDS[self.kind].is_pruned)

    @abstractmethod
    def _compute(self, asked: Sequence[Question]) -> list[Any]:
        """Work out the answers to new questions, which may be `Observer`s."""

    @abstractmethod
    def _certain(self, value: Hashable) -> Distribution:
        """The law, of this kind, of something that is always `value`."""

    @abstractmethod
    def _example(self) -> StateArrays | None:
        """A state that can occur, to learn what a function reads; None if whole states cost no more."""

    @abstractmethod
    def _conditioned(self, given: Given) -> "Result":
        """This result, for the runs that also meet `given`; an impossible event is refused."""

    @abstractmethod
    def _at(self, step: int) -> Self:
        """This result at a step before `t`."""

    @property
    def evidence(self) -> Distribution:
        """The law, before any conditioning, of whether a run meets all that was given: True or False."""
        return self._certain(True)

    @property
    def probability(self) -> Probability:
        """The probability of all that was given, or 1; `evidence` has its bounds or its standard error."""
        return self.evidence.prob(True)

    def at(self, step: int) -> Self:
        """Return the result at an earlier step.

        Parameters
        ----------
        step : int
            From 0 to `t`.

        Returns
        -------
        Solution or Sample
            Of the same runs, so whatever was `given` still holds. Solutions share their answers and budget.
        """
        return self if self._checked_step(step) == self.t else self._at(int(step))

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
        names = self.model.unlabelled if vertices is None else chosen_vertices(self.model, vertices) or ()
        laws = self._ask([questions.VertexCounts(readout.counted_index(self.model, name)) for name in names])
        return dict(zip(names, laws, strict=True))

    def covariance(self, u: Hashable, v: Hashable, particle: int = 0) -> Probability:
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
        if not pairs.is_sampled:
            raise InputTypeError(f"only estimated or simulated results have errors; this one is {pairs.kind}")
        first, second = (pairs.map(itemgetter(side)).mean() for side in (0, 1))
        return pairs.map(lambda pair: (float(pair[0]) - first) * (float(pair[1]) - second)).mean_error()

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
            From a `State` to any hashable value. In it, ``level <= 0.6`` includes the level 3/5.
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
        >>> from pcl_theory import Model, solve
        >>> solution = solve(Model(nx.path_graph(4), {0: "red", 3: "blue"}), 3)
        >>> same = solution.law(lambda state: state.visits(1, 0) == state.visits(2, 1))
        >>> same == solution.law(lambda states: states.visits(1, 0) == states.visits(2, 1), vectorized=True)
        True
        """
        if not callable(function):
            raise InputTypeError(f"law needs a function of the state, not {function!r}")
        example = self._example()
        known = questions.EVERYTHING if example is None else questions.Reads()
        question = FunctionQuestion(comparing_floats(function), [known], vectorized)
        if example is not None:
            retried(question.grouped, example)
        [law] = retried(self._ask, [question])
        return self._of_function(law, span=span)

    def history(self, function: Callable[[State], Hashable], steps: Iterable[int]) -> Distribution:
        """Return the joint law of a function of the state at several steps.

        Parameters
        ----------
        function : callable
            From a `State` to any hashable value. It is called once for each distinct reading of the parts
            that it reads, so it must depend on the state alone.
        steps : list of int
            Steps from 0 to `t`, in any order.

        Returns
        -------
        Distribution
            Of a tuple, with the function's value at each of `steps`.

        Examples
        --------
        >>> import networkx as nx
        >>> from pcl_theory import Model, solve
        >>> solution = solve(Model(nx.path_graph(4), {0: "red", 3: "blue"}), 3)
        >>> solution.history(lambda state: state.prediction(1), [1, 2]).prob(("red", "red"))
        Fraction(13, 20)
        """
        reading = as_reading(function, 1, "the first argument of history", self.model, truth=False)
        look = self._look(reading, steps, "steps")
        [law] = self._ask([History(self.model, look)])
        quantity = f"values at steps {reprlib.repr(look.steps)[1:-1]}"
        return self._of_function(law, quantity=quantity, width=len(look.steps))

    def count(self, condition: StepFunction) -> Distribution:
        """Return the law of the number of steps, of 1 to `t`, at which a condition is true.

        Parameters
        ----------
        condition : callable
            A function of the `State`s (before, after) a step, such as `paths.capture` gives. Your own is
            called once for each distinct reading of them.

        Returns
        -------
        Distribution
            Of a whole number from 0 to `t`.

        Examples
        --------
        >>> import networkx as nx
        >>> from pcl_theory import Model, solve
        >>> solution = solve(Model(nx.path_graph(4), {0: "red", 3: "blue"}), 2)
        >>> solution.count(lambda before, after: before.prediction(1) != after.prediction(1)).mean()
        Fraction(27, 20)
        """
        reading = as_reading(condition, 2, "a condition", self.model)
        [law] = self._ask([Count(self.model, self.t, reading)])
        return law.described(span=(0, self.t), quantity="steps that meet the condition")

    def first_passage(self, condition: StepFunction) -> PassageLaw:
        """Return the law of the first step, from 1 on, at which a condition is true.

        Parameters
        ----------
        condition : callable
            A function of the `State`s (before, after) a step, as for `count`.

        Returns
        -------
        PassageLaw
            A `Distribution` over the steps up to `t`, and "later".
        """
        reading = as_reading(condition, 2, "a condition", self.model)
        [law] = self._ask([FirstPassage(self.model, self.t, reading)])
        return PassageLaw.of(law, self.t)

    def given(self, event: Callable[[State], object], at: int | Iterable[int] | None = None) -> Any:
        """Return this result conditioned on an event.

        Parameters
        ----------
        event : callable
            A function of one `State`. A built-in condition, such as ``paths.capture(2)``, also serves.
        at : int or list of int, optional
            The event holds at this step, or at all of these. By default at `t`.

        Returns
        -------
        Solution or Sample
            It answers every question, also about steps before the event, and can be conditioned again. Its
            `probability` is that of all that was given.

        Raises
        ------
        ValueError
            If the event is impossible, or no simulated run or kept state meets it.

        Examples
        --------
        >>> import networkx as nx
        >>> from pcl_theory import Model, solve
        >>> solution = solve(Model(nx.path_graph(4), {0: "red", 3: "blue"}), 4)
        >>> solution.given(lambda state: state.prediction(1) == "red", at=2).probability
        Fraction(13, 20)
        """
        reading = as_reading(event, 1, "an event", self.model, is_kept=self.kind != "simulated")
        steps = at if isinstance(at, Iterable) else [self.t if at is None else at]
        return self._conditioned(Given(self.model, [self._look(reading, steps, "at")]))

    def _look(self, reading: Reading, steps: Iterable[int], name: str) -> Look:
        if not isinstance(steps, Iterable):
            raise InputTypeError(f"{name} must be a list of steps, such as [{steps!r}]")
        checked = list(map(self._checked_step, steps))
        if not checked:
            raise InputValueError(f"{name} must have at least one step")
        if reading.reads_before and 0 in checked:
            raise InputValueError("a condition compares a state with the one before, so its steps start at 1")
        return Look(reading, checked, max(checked))

    def _checked_step(self, step: int) -> int:
        if as_count(step, "step") > self.t:
            raise InputValueError(f"step must be at most t = {self.t}, not {step}")
        return int(step)

    def _ask(self, asked: Sequence[Question]) -> list[Any]:
        return self._answers.answers(self.t, asked, self._compute)

    def _of_function(self, law: Distribution, **details: Any) -> Distribution:
        return law.described(names=(self.model.classes, self.model.vertices), **details)

    def _of_counts(self, index: int, groups: Groups, read: Read, about: About) -> Distribution:
        labelled = index in self.model.home_columns
        [rows] = [self._certain(())] if labelled else self._ask([questions.VertexCounts(index)])
        law = rows.map(lambda row: read(readout.summed(readout.shown_row(self.model, index, row), groups)))
        return law.described(**about())

    def _answer(self, question: SharedQuestion, read: Read | None, about: About) -> Distribution:
        if isinstance(question, questions.JointLevels):
            counts = self._answers.get(self.t, questions.JointCounts(question.indices))
            if counts is not None:
                return counts.map(readout.level_reader(self.model, question.indices)).described(**about())
        [law] = self._ask([question])
        return (law if read is None else law.map(read)).described(**about())

    def _largest_count(self, index: int, column: int) -> int:
        return 1 + self.model.columns.count(column) * (self.t + 1)

    def _level_pairs(self, u: Hashable, v: Hashable, particle: int) -> Distribution:
        column = readout.column_of(self.model, particle)
        return self.joint_domination([u, v]).map(lambda rows: (rows[0][column], rows[1][column]))
