"""What `solve` returns: the law of the chain at a step, computed when a question needs it."""

import copy
import dataclasses
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NoReturn, Self

import numpy as np

from pcl_theory.answers.arrays import ListedStates, StateArrays
from pcl_theory.answers.cache import AnswerCache
from pcl_theory.answers.conditions import as_reading
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.observers import REJECTED, Answer, Conditioned, Given, Observer
from pcl_theory.answers.questions import Question, StateCounts
from pcl_theory.answers.readings import Pairs
from pcl_theory.answers.result import Result
from pcl_theory.answers.state import State
from pcl_theory.chain.transition import likeliest_state
from pcl_theory.engines.choice import engine_for
from pcl_theory.engines.settings import Settings
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import Probability
from pcl_theory.runtime.job import Job
from pcl_theory.runtime.shared_settings import SharedSettings
from pcl_theory.solver.estimated import estimates
from pcl_theory.solver.likeliest import LikeliestRun, likeliest_run

_MOST_STEPS_TO_AN_EXAMPLE = 1000  # they are walked in Python; only a narrow chain can be solved past them


class Solution(Result):
    """The theory's answer for `t` steps from the state `initial`, as `solve` and `estimate` return it.

    A question computes what it needs and is kept; it may raise `BudgetExceeded`. Threads may share it.

    Parameters
    ----------
    initial : State
        The state at step 0.
    t : int
        The number of steps.
    settings : Settings
        The options of `solve` or `estimate`. Call those: this constructor is private.

    Attributes
    ----------
    model : Model
        The problem.
    kind : {"exact", "symbolic", "float", "bounded", "estimated"}
        The kind of every `Distribution` that it gives.
    """

    _unlisted = ("arguments", "known_answers", "restore_answer")

    def __init__(self, initial: State, t: int, settings: Settings) -> None:
        self.model, self.initial, self.t, self._settings = initial.model, initial, t, settings
        self.kind = settings.kind(self.model)
        own = [dataclasses.replace(settings, repeats=None, repeat=i) for i in range(settings.repeats or 0)]
        engine = engine_for(self.model)
        self._engines = [engine(initial, one) for one in own or [settings]]
        self._answers = AnswerCache()  # shared with the solutions that `at` returns
        self._shared_settings = SharedSettings(self.model)

    @property
    def reads_energies(self) -> bool:
        """Whether any question so far, at any step, may have depended on the particles' energies."""
        return self._answers.read_energies

    def state_counts(self) -> list[int]:
        """Return how many states the unreduced chain has at each step.

        Returns
        -------
        list of int
            For steps 0 to t. With `keep`, the states that are held; for an estimate, by its first repeat.
        """
        return list(self._ask([StateCounts()])[0])

    def likeliest_path(
        self, event: Callable[[State], object] | None = None
    ) -> tuple[list[State], Probability]:
        """Return the most probable run of `t` steps, and its probability.

        It is found exactly, within the budget, whatever `keep` is. Of equally likely runs it gives one.

        Parameters
        ----------
        event : callable, optional
            A function of one `State`. Only the runs whose last state meets it are looked at.

        Returns
        -------
        states : list of State
            From step 0 to `t`. `plot_territories` and `animate` draw them.
        probability : Fraction or float
            That of this very run, not divided by the event's. It is conditional on whatever was `given`.

        Raises
        ------
        ValueError
            If no run meets the event.

        Examples
        --------
        >>> import networkx as nx
        >>> from pcl_theory import Model, solve
        >>> solution = solve(Model(nx.path_graph(4), {0: "red", 3: "blue"}), 2)
        >>> states, probability = solution.likeliest_path(lambda state: state.reached(1))
        >>> [state.positions for state in states], probability
        ([(0, 3), (1, 2), (0, 3)], Fraction(169, 400))
        """
        if self.model.symbolic:
            raise InputTypeError("the likeliest run depends on λ; solve the model with a number for lam")
        looks = (
            [] if event is None else [self._look(as_reading(event, 1, "an event", self.model), [self.t], "t")]
        )
        return self._ask([LikeliestRun(self.model, looks)])[0]

    def arguments(self) -> dict[str, Any]:
        """Return the arguments of `solve` or `estimate` that decide the answers."""
        settings = self._settings
        names = ("keep", "repeats", "seed") if settings.repeats else ("arithmetic", "keep", "symmetry")
        limits = {"max_states": settings.budget.max_states, "max_memory": settings.budget.max_memory}
        return {name: getattr(settings, name) for name in names} | limits

    def known_answers(self) -> list[tuple[int, Question, Any]]:
        """Return the step, the question and the answer of all that is known up to step `t`."""
        return [known for known in self._answers if known[0] <= self.t]

    def restore_answer(self, step: int, question: Question, answer: Any) -> None:
        """Take one of the `known_answers` of an equal solution."""
        self._answers.add(step, question, answer)

    def _at(self, step: int) -> Self:
        earlier = copy.copy(self)
        earlier.t = step
        return earlier

    def _compute(self, asked: Sequence[Question]) -> list[Any]:
        self._shared_settings.require_unchanged()
        settings = self._settings
        job = Job(settings.budget, settings.threads, settings.progress)
        for question in asked:
            if isinstance(question, Observer) and not question.looks_at(1):
                self._try_on_one_run(question)
        if isinstance(asked[0], LikeliestRun):  # it prunes in its own way, and never misses the best
            symmetry = settings.symmetry or bool(settings.repeats)
            engine = engine_for(self.model)(
                self.initial, Settings(job.budget, settings.arithmetic, None, symmetry)
            )
            answers: list[Any] = [likeliest_run(engine, self.t, asked[0], job)]
        elif settings.repeats:
            answers = estimates(self._engines, self.t, asked, job)
        else:
            answers = self._engines[0].answers(self.t, asked, job)
        job.report(1)
        return answers

    def _certain(self, value: Hashable) -> Distribution:
        laws = [engine.certain(value) for engine in self._engines]
        return Distribution.from_repeats(laws) if self._settings.repeats else laws[0]

    def _example(self) -> StateArrays | None:
        if self._settings.keep or not self._engines[0].compiled or self.t > _MOST_STEPS_TO_AN_EXAMPLE:
            return None
        return ListedStates([likeliest_state(self.initial, self.t)])

    def _try_on_one_run(self, observer: Observer) -> None:
        """Learn what a user's function reads, so that a compiled pass seldom has to start again."""
        before = after = self.initial
        marks = np.zeros(1, np.int64)
        for step in range(min(observer.last, _MOST_STEPS_TO_AN_EXAMPLE) + 1):
            marks = observer.observe(step, marks, Pairs.of(before, after))
            if observer.is_final(step, marks).all() or not self._engines[0].compiled:
                break
            before, after = after, likeliest_state(after, 1)

    def _conditioned(self, given: Given) -> "Solution":
        return ConditionedSolution(self, self.t, given)

    def _largest_count(self, index: int, column: int) -> int:
        return self.initial.counts[index][column] + self.model.columns.count(column) * self.t

    def __repr__(self) -> str:
        return f"<Solution ({self.kind}) at t = {self.t} of {self.model}>"


class ConditionedSolution(Solution):
    """The laws of `source` at step `t`, given some events. These may lie before or after that step."""

    def __init__(self, source: Solution, t: int, given: Given) -> None:
        if source.kind == "symbolic":
            raise InputTypeError(
                "a conditional law is no polynomial in λ; history() gives the joint law, whose probabilities "
                "you can divide, or solve with a number for lam"
            )
        self.model, self.initial, self.t, self.kind = source.model, source.initial, t, source.kind
        self._source, self._given, self._answers = source, given, AnswerCache()
        [evidence] = source._ask([given])
        evidence.given(bool)  # it refuses an event that was not met, and says why
        self._evidence = evidence.described(quantity="what is given holds")

    @property
    def evidence(self) -> Distribution:
        return self._evidence

    @property
    def reads_energies(self) -> bool:
        return self._source.reads_energies

    def known_answers(self) -> NoReturn:
        raise InputTypeError(
            "a conditioned solution cannot be saved, as its events are functions; save the solution itself, "
            "and call given() again after loading it"
        )

    def _conditioned(self, given: Given) -> Solution:
        return ConditionedSolution(
            self._source, self.t, Given(self.model, [*self._given.looks, *given.looks])
        )

    def _compute(self, asked: Sequence[Question]) -> list[Any]:
        return list(map(self._conditional_answer, asked))

    def _conditional_answer(self, question: Question) -> Any:
        if isinstance(question, LikeliestRun):
            return self._likeliest_run(question)
        if question == StateCounts():
            return self._source.at(self.t).state_counts()
        observer = question if isinstance(question, Observer) else Answer(self.model, question, self.t)
        [joint] = self._source._ask([Conditioned(observer, self._given)])
        return joint.given(lambda value: value is not REJECTED)

    def _likeliest_run(self, question: LikeliestRun) -> Any:
        if self._given.last > self.t:
            raise InputValueError(
                f"step {self._given.last} is given, so the likeliest run cannot stop at step {self.t}"
            )
        if self.kind == "estimated" or self._evidence.missing:
            raise InputTypeError(
                f"a run's conditional probability needs that of what is given, which is only {self.kind} "
                "here; solve without keep"
            )
        looks = [*self._given.looks, *question.looks]
        [(run, probability)] = self._source.at(self.t)._ask([LikeliestRun(self.model, looks)])
        return run, probability / self.probability

    def _certain(self, value: Hashable) -> Distribution:
        return self._source._certain(value)

    def _example(self) -> None:
        return None  # a function may be undefined in a state that does not meet the events

    def __repr__(self) -> str:
        given = f"given an event of probability {float(self.probability):.6g}"
        return f"<Solution ({self.kind}) at t = {self.t}, {given}, of {self.model}>"
