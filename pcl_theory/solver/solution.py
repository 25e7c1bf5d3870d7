"""What `solve` returns: the law of the chain at a step, computed when a question needs it."""

import copy
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, Self

from pcl_theory.answers.cache import AnswerCache
from pcl_theory.answers.distribution import Distribution, Kind
from pcl_theory.answers.questions import Question, StateCounts
from pcl_theory.answers.result import Progress, Result
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import Budget
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import Probability, as_count
from pcl_theory.solver.job import Job
from pcl_theory.solver.rounding import rounding_error
from pcl_theory.solver.thinning import Thinning, keep_heaviest, resampler


@dataclass(frozen=True)
class Settings:
    """How a solution was asked for."""

    budget: Budget
    arithmetic: Literal["exact", "float"] = "exact"
    keep: int | None = None
    symmetry: bool = False
    repeats: int | None = None
    """With `seed`, only for an estimate."""
    seed: int | None = None
    repeat: int | None = None
    """Which of an estimate's repeats this is."""
    threads: int = 1
    progress: Progress | None = field(default=None, repr=False)

    def thinning(self, step: int) -> Thinning:
        """Return how a step is cut down to `keep` states. Draws depend on (seed, repeat, step) alone."""
        return keep_heaviest if self.repeat is None else resampler([step, self.repeat, self.seed or 0])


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

    def __init__(self, initial: State, t: int, settings: Settings) -> None:
        self.model, self.initial, self.t, self._settings = initial.model, initial, t, settings
        self.kind = self._kind()
        self._answers = AnswerCache()  # shared with the solutions that `at` returns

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

    def at(self, step: int) -> Self:
        """Return the solution at an earlier step.

        Parameters
        ----------
        step : int
            From 0 to `t`.

        Returns
        -------
        Solution
            It shares this one's answers and budget.
        """
        if as_count(step, "step") > self.t:
            raise InputValueError(
                f"step must be at most t = {self.t}, not {step}; solve again for a later one"
            )
        earlier = copy.copy(self)
        earlier.t = int(step)
        return earlier

    def _kind(self) -> Kind:
        if self._settings.repeats:
            return "estimated"
        if self.model.symbolic:
            return "symbolic"
        return (
            "bounded" if self._settings.keep and self._settings.repeat is None else self._settings.arithmetic
        )

    def _new_job(self) -> Job:
        return Job(self._settings.budget, self._settings.threads, self._settings.progress)

    def _certain(self, value: Hashable) -> Distribution:
        if self.model.symbolic:
            import sympy

            return self._law({value: sympy.Poly(1, self.model.lam, domain=sympy.QQ)})
        return self._law({value: Fraction(1) if self._settings.arithmetic == "exact" else 1.0})

    def _law(
        self,
        masses: Mapping[Hashable, Probability],
        *,
        thinned: bool = False,
        dropped: float = 0.0,
        roundings: int = 0,
    ) -> Distribution:
        """The law with these masses, of this solution's kind; the other arguments are about floats."""
        if self._settings.arithmetic == "exact":
            return Distribution(
                masses, self.kind, missing=1 - sum(masses.values()) if self._settings.keep else 0
            )
        kind: Kind = "estimated" if thinned and self._settings.repeat is not None else self.kind
        return Distribution(masses, kind, missing=dropped, rounding=rounding_error(roundings))

    def _largest_count(self, index: int, column: int) -> int:
        return self.initial.counts[index][column] + self.model.columns.count(column) * self.t

    def __repr__(self) -> str:
        return f"<Solution ({self.kind}) at t = {self.t} of {self.model}>"


def saved_arguments(solution: Solution) -> dict[str, Any]:
    """Return the arguments of `solve` or `estimate` that decide a solution's answers."""
    settings = solution._settings
    names = ("keep", "repeats", "seed") if settings.repeats else ("arithmetic", "keep", "symmetry")
    limits = {"max_states": settings.budget.max_states, "max_memory": settings.budget.max_memory}
    return {name: getattr(settings, name) for name in names} | limits


def known_answers(solution: Solution) -> Iterator[tuple[int, Question, Any]]:
    """Yield the step, the question and the answer of all that a solution knows up to its own step."""
    return (known for known in solution._answers if known[0] <= solution.t)


def restore_answers(solution: Solution, answers: Iterable[tuple[int, Question, Any]]) -> None:
    """Give a solution what `known_answers` yielded for an equal one."""
    for step, question, answer in answers:
        solution._answers.add(step, question, answer)
