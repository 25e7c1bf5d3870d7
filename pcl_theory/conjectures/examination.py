"""A claim on one graph: at each step, in each regime of Δ, and on each cell of λ."""

import functools
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from pcl_theory.algebra.cells import Trace, cover
from pcl_theory.algebra.roots import Root
from pcl_theory.conjectures.outcomes import Claim, Outcome, failure_text, outcome_of, type_test
from pcl_theory.conjectures.regimes import delta_regimes, standard_delta, varied_deltas
from pcl_theory.conjectures.reports import ClaimError, budget_reason
from pcl_theory.conjectures.scope import Scope
from pcl_theory.conjectures.search import Findings
from pcl_theory.conjectures.views import Run, SharedAnswers, SolutionView
from pcl_theory.problem.model import Model, with_lam
from pcl_theory.runtime.budget import BudgetExceeded
from pcl_theory.solver.api import solve
from pcl_theory.solver.solution import Solution

# Where nothing can be proved, these values of λ may still refute a claim.
_TRIED = tuple(map(Fraction, ["1/2", "1/3", "2/3", "1/4", "3/4", "1/10", "9/10"]))
_FLOATS_NOTE = "A float means what it prints as; to see this on the solution below, write a Fraction."

Failure = tuple[Fraction, Fraction, int, str, bool] | None
"""Its λ and Δ, and the other fields of its `Counterexample`."""


def examine(claim: Claim, scope: Scope, model: Model) -> Findings:
    """Return the first failure on a model, and the first step that each kind of gap leaves open."""
    examination = _Examination(claim, scope, model)
    failure = examination.first_failure()
    return {"failure": failure, "gaps": examination.gaps, "symbolic": examination.needs_polynomials}


class _Examination:
    def __init__(self, claim: Claim, scope: Scope, model: Model) -> None:
        self._claim, self._scope, self._model = claim, scope, model
        self._is_traced, self._type_test, self._shared = scope.lam == "all", type_test(claim), SharedAnswers()
        self._by_floats: Failure = None
        """The first failure that needs a float to be read as it prints; any other at its step is plainer."""
        self._with_delta = functools.cache(lambda delta: model.replace(delta=delta))
        self._solution = functools.cache(self._solve)
        self._feels_delta = False
        self._step, self._delta = 0, model.delta
        self.gaps: dict[str, int] = {}
        self.needs_polynomials = False

    def first_failure(self) -> Failure:
        """Steps come first, so that the failure is the earliest; the first to pass the budget is the last."""
        for step in range(self._scope.t + 1):
            failure, within_budget = None, True
            for delta in self._deltas(step):
                self._step, self._delta = step, delta
                try:
                    if failure := next(filter(None, map(self._failure_at, self._traces())), None):
                        break
                except (BudgetExceeded, MemoryError) as error:
                    self._leave_gap(budget_reason(error))
                    within_budget = False
            if failure := failure or self._by_floats:
                # What was left open at this step no longer matters.
                self.gaps = {reason: first for reason, first in self.gaps.items() if first < step}
                return failure
            if not within_budget:
                break
        return None

    def _deltas(self, step: int) -> Iterator[Fraction]:
        model = self._model
        if self._scope.delta != "all":
            yield from self._scope.delta or [model.delta]
            return
        needed = dict.fromkeys(standard_delta(model, each.delta, step) for each in delta_regimes(model, step))
        yield from needed
        if self._feels_delta:  # nothing can be proved then, but more values may refute the claim
            more = [each.delta for each in delta_regimes(model, self._scope.t)]
            more += varied_deltas(model, self._scope.t)
            yield from (delta for delta in dict.fromkeys(more) if delta not in needed)

    def _traces(self) -> Iterator[Trace]:
        if self._scope.lam != "all":
            yield from (Trace(Root.at(lam)) for lam in self._scope.lam or [self._model.lam])
            return
        escaped = False
        for trace in cover():
            yield trace
            escaped |= bool(trace.escapes)
        yield from (Trace(Root.at(lam)) for lam in _TRIED if escaped)

    def _failure_at(self, trace: Trace) -> Failure:
        if self._type_test:
            trace.escape(f"may ask for the type of a number, by `{self._type_test}`")
        run, outcome = self._judged(trace)
        if self._type_test and trace.point.is_rational and not run.trace.polynomials:
            outcome = self._plain_outcome(run.point)
        if self._scope.delta == "all" and run.read_of_delta:
            self._feels_delta, what = True, run.read_of_delta[0]
            self._leave_gap(
                f"the claim reads {what}, so the values of Δ that were tried do not stand for all"
            )
        if run.trace.escapes:
            self._leave_gap(f"the claim {run.trace.escapes[0]}, so it is not proved for all λ")
        return None if outcome is None else self._confirmed(run, outcome)

    def _judged(self, trace: Trace, *, explains: bool = False) -> tuple[Run, Outcome]:
        """Where a law loses values, the claim must see it without them, but a derivative needs them."""
        outcome = self._outcome(run := Run(trace, self._is_traced), explains)
        self.needs_polynomials |= bool(trace.polynomials)
        if not (run.has_vanished_values and self.needs_polynomials):
            return run, outcome
        every = Run(Trace(trace.point), keeps_every_value=True)
        with_them = self._outcome(every, explains)
        if not (every.trace.polynomials or trace.polynomials):
            return run, outcome
        without = Run(Trace(trace.point))
        without.trace.replay = iter(every.trace.polynomials)
        outcome = self._outcome(without, explains)
        every.read_of_delta += run.read_of_delta + without.read_of_delta
        every.trace.escapes += trace.escapes + without.trace.escapes
        if type(outcome) is type(with_them) or (_is_error(outcome) and every.trace.polynomials):
            return every, with_them
        every.trace.escapes.append("depends on polynomials and on values whose probability is 0 at some λ")
        plain = self._plain_outcome(run.point)
        return every, None if _is_error(plain) else plain

    def _outcome(self, run: Run, explains: bool) -> Outcome:
        solution = functools.partial(self._solution, self._delta)
        view = SolutionView(run, solution(run.point), solution, self._shared).at(self._step)
        with run.trace.running():
            outcome = outcome_of(self._claim, view, explains=explains)
        if run.over_budget:
            raise run.over_budget
        return outcome

    def _confirmed(self, run: Run, outcome: Exception) -> Failure:
        """Turn a failure into a counterexample, an error or a gap, by what plain solutions say."""
        lam = run.point
        if not run.trace.point.is_rational:
            self._leave_gap(
                f"the claim {'raises an error' if _is_error(outcome) else 'fails'} at the irrational λ ≈ "
                f"{float(lam):.6g}, where no plain solution can confirm that"
            )
            return None
        plain, case = self._plain_outcome(lam), (lam, self._delta, self._step)
        if isinstance(plain, AssertionError):
            return *case, failure_text(plain), False
        if plain is None:
            plain = self._outcome(Run(Trace(run.trace.point), is_traced=False), explains=True)
            if isinstance(plain, AssertionError):
                self._by_floats = self._by_floats or (*case, f"{failure_text(plain)}\n{_FLOATS_NOTE}", False)
                return None
        elif run.trace.polynomials:
            run, plain = self._judged(Trace(run.trace.point), explains=True)
            if (
                isinstance(plain, AssertionError)
                and not run.trace.escapes
                and _agree_with_plain_solutions(run)
            ):
                return *case, failure_text(plain), True
        if _is_error(plain):
            model = self._model.replace(lam=lam, delta=self._delta)
            raise ClaimError(model, self._step, f"{type(plain).__name__}: {plain}") from plain
        if not run.trace.escapes:
            self._leave_gap(
                f"the claim failed at λ = {lam}, but not again on a plain solution; it must keep no state"
            )
        return None

    def _plain_outcome(self, lam: Fraction) -> Outcome:
        return outcome_of(self._claim, self._solve(self._delta, lam).at(self._step), explains=True)

    def _solve(self, delta: Fraction, lam: Any) -> Solution:
        """It goes to the last step, so that it keeps its answers for a claim that looks back."""
        return solve(with_lam(self._with_delta(delta), lam), self._scope.t, **self._scope.limits)

    def _leave_gap(self, reason: str) -> None:
        self.gaps.setdefault(reason, self._step)


def _is_error(outcome: Outcome) -> bool:
    return outcome is not None and not isinstance(outcome, AssertionError)


def _agree_with_plain_solutions(run: Run) -> bool:
    """Hold a run's polynomials against plain solutions, at enough points to determine them."""
    points = (Fraction(n, run.degree + 2) for n in range(1, run.degree + 2))
    return all(
        Run(Trace(Root.at(lam))).converted(answer) == ask(lam)
        for lam in points
        for ask, answer in list(run.polynomials)
    )
