"""A claim on one graph: at each step, in each regime of Δ, and as a statement about every λ."""

import reprlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import sympy

from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.questions import Question
from pcl_theory.chain.budget import BudgetExceeded
from pcl_theory.conjectures.regimes import delta_regimes, standard_delta, varied_deltas
from pcl_theory.conjectures.reports import ClaimError, budget_reason, failure_record
from pcl_theory.conjectures.scope import Scope
from pcl_theory.conjectures.search import Findings
from pcl_theory.conjectures.watching import ClaimSolution, Notes, SolverModel, noting, recast
from pcl_theory.problem.model import Model
from pcl_theory.solver.api import solve
from pcl_theory.solver.solution import Solution
from pcl_theory.symbolic import NegativeValue, evaluate, may_vanish_inside, unit_roots, with_symbol

Claim = Callable[[Solution], bool | np.bool_ | None]
"""It fails by an assertion, or by returning False."""

_UNREMARKABLE = Fraction(101, 257)  # a λ at which nothing is likely to coincide
_SIMPLE = tuple(map(Fraction, ["1/2", "1/3", "2/3", "0", "1"]))

_READS_ENERGIES = "the claim reads energies, so the values of Δ that were tried do not stand for all"
_READS_DELTA = "the claim reads Δ, or solves or copies the model, so the values tried do not stand for all Δ"
_IRRATIONAL = "polynomials that the claim compares meet at an irrational λ, where it cannot be run"
_UNCONFIRMED = "the claim failed, but no plain solution at a number λ confirmed that"


@dataclass(frozen=True)
class _Failure:
    message: str
    lam: Fraction | None
    """Where it fails, if that is known."""
    symbolic: bool = False


def examine(claim: Claim, scope: Scope, model: Model) -> Findings:
    """Return the first failure on a model, and the first step that each kind of gap leaves open."""
    examination = _Examination(claim, scope, model)
    failure = examination.first_failure()
    return {"failure": failure, "gaps": examination.gaps, "symbolic": examination.needs_polynomials}


class _Examination:
    def __init__(self, claim: Claim, scope: Scope, model: Model) -> None:
        self._claim, self._scope, self._model = claim, scope, model
        self._symbol = with_symbol(model).lam
        self._solutions: dict[tuple[Fraction, Fraction], ClaimSolution] = {}
        self._vertices: set[Question] = set()
        self._feels_delta = False
        self._step = 0
        self.gaps: dict[str, int] = {}
        self.needs_polynomials = False

    def first_failure(self) -> dict[str, object] | None:
        """Steps come first, so that the failure is the earliest; the first to pass the budget is the last."""
        for step in range(self._scope.t + 1):
            self._step, within_budget = step, True
            for delta in self._deltas():
                try:
                    failure = self._failure_in_regime(delta)
                except (BudgetExceeded, MemoryError) as error:
                    self._leave_gap(budget_reason(error))
                    within_budget = False
                    continue
                if failure and failure.lam is not None:
                    return failure_record(
                        step, failure.lam, delta, failure.message, symbolic=failure.symbolic
                    )
            if not within_budget:
                break
        return None

    def _deltas(self) -> Iterator[Fraction]:
        model, step = self._model, self._step
        if self._scope.delta != "all":
            yield from self._scope.delta or [model.delta]
            return
        needed = dict.fromkeys(standard_delta(model, each.delta, step) for each in delta_regimes(model, step))
        yield from needed
        if self._feels_delta:  # nothing can be proved then, but more values may refute the claim
            more = [each.delta for each in delta_regimes(model, self._scope.t)]
            more += varied_deltas(model, self._scope.t)
            yield from (delta for delta in dict.fromkeys(more) if delta not in needed)

    def _failure_in_regime(self, delta: Fraction) -> _Failure | None:
        if self._scope.lam == "all":
            return self._failure_for_any_lam(delta)
        for lam in self._scope.lam or [self._model.lam]:
            if failure := self._failure_at(lam, delta):
                return failure
        return None

    def _failure_at(self, lam: Fraction, delta: Fraction) -> _Failure | None:
        if not self._run(self._solution(lam, delta)):
            return None
        if failure := self._run(self._plain(lam, delta)):
            return _Failure(failure.message, lam)
        self._leave_gap(_UNCONFIRMED)
        return None

    def _failure_for_any_lam(self, delta: Fraction) -> _Failure | None:
        notes = Notes()
        if failure := self._run(self._solution(self._symbol, delta), notes):
            return self._with_a_number(failure, delta)
        for lam in self._special_points(notes.nonzero):
            try:
                failure = self._failure_at(lam, delta)
            except ClaimError:
                if self._runs_on_numbers(delta):
                    raise
                self.needs_polynomials = True
                failure = self._failure_of_comparisons(lam, delta, notes.nonzero)
            if failure:
                return failure
        return None

    def _special_points(self, nonzero: list[sympy.Poly]) -> list[Fraction]:
        """The λ for which a verdict on polynomials may not hold: the ends, and where one of these is 0."""
        roots = {root for p in nonzero if may_vanish_inside(p) for root in unit_roots(p)}
        if not all(rational for _, rational in roots):
            self._leave_gap(_IRRATIONAL)
        return sorted({Fraction(0), Fraction(1), *(root for root, rational in roots if rational)})

    def _runs_on_numbers(self, delta: Fraction) -> bool:
        try:
            self._run(self._solution(_UNREMARKABLE, delta))
        except ClaimError:
            return False
        return True

    def _failure_of_comparisons(
        self, lam: Fraction, delta: Fraction, nonzero: list[sympy.Poly]
    ) -> _Failure | None:
        """Run a claim that needs polynomials again, if some of its comparisons change at `lam`."""
        if all(evaluate(p, lam) for p in nonzero):
            return None
        failure = self._run(self._solution(self._symbol, delta), Notes(compare_at=lam))
        return failure and self._confirmed_polynomials(failure.message, lam, delta)

    def _with_a_number(self, failure: _Failure, delta: Fraction) -> _Failure | None:
        """Find a λ for a failure on polynomials."""
        hint = [] if failure.lam is None else [failure.lam]
        runs_on_numbers = False
        for lam in dict.fromkeys([*hint, *_SIMPLE, _UNREMARKABLE]):
            try:
                if plain := self._run(self._plain(lam, delta)):
                    return _Failure(plain.message, lam)
            except ClaimError:
                continue
            runs_on_numbers = True
        if runs_on_numbers and not hint:
            self._leave_gap(_UNCONFIRMED)
            return None
        return self._confirmed_polynomials(failure.message, [*hint, *_SIMPLE][0], delta)

    def _confirmed_polynomials(self, message: str, lam: Fraction, delta: Fraction) -> _Failure | None:
        """Hold the claim's polynomials against plain solutions, at enough points to determine them."""
        answers = self._solution(self._symbol, delta)._answers
        laws = [(step, question, law) for step, question, law in answers if isinstance(law, Distribution)]
        degree = max((p.degree() for *_, law in laws for p in law.values()), default=0)
        for point in {lam, *(Fraction(n, degree + 2) for n in range(1, degree + 2))}:
            plain = self._plain(point, delta)
            if any(plain.at(step)._ask([asked]) != [evaluate(law, point)] for step, asked, law in laws):
                self._leave_gap(_UNCONFIRMED)
                return None
        return _Failure(message, lam, symbolic=True)

    def _run(self, solution: Solution, notes: Notes | None = None) -> _Failure | None:
        """Call the claim once."""
        notes = notes or Notes()
        try:
            with noting(notes):
                verdict = self._claim(solution)
        except NegativeValue as failure:
            return _Failure(str(failure), failure.lam)
        except AssertionError as failure:
            return _Failure(str(failure), None)
        except (BudgetExceeded, MemoryError):
            raise
        except Exception as error:
            raise self._error(solution, f"{type(error).__name__}: {error}") from error
        finally:
            if self._scope.delta == "all" and (notes.read_energies or notes.read_delta):
                self._feels_delta = True
                self._leave_gap(_READS_ENERGIES if notes.read_energies else _READS_DELTA)
        if not (verdict is None or isinstance(verdict, bool | np.bool_ | sympy.logic.boolalg.BooleanAtom)):
            cause = f"it returned {reprlib.repr(verdict)}, and must assert, or return True or False"
            raise self._error(solution, f"TypeError: {cause}")
        return None if verdict is None or verdict else _Failure("", None)

    def _solution(self, lam: Fraction, delta: Fraction) -> Solution:
        """The solution at this step. It keeps its answers, for a claim that looks at earlier steps."""
        if (lam, delta) not in self._solutions:
            source = self._solve(recast(self._model, SolverModel, lam=lam, delta=delta), self._scope.t)
            # A variant may treat a number otherwise than a symbol, so it is solved anew.
            evaluates = lam != self._symbol and self._model.dynamics is None
            polynomials = self._solutions.get((self._symbol, delta)) if evaluates else None
            self._solutions[lam, delta] = ClaimSolution(source, polynomials, self._vertices)
        return self._solutions[lam, delta].at(self._step)

    def _plain(self, lam: Fraction, delta: Fraction) -> Solution:
        return self._solve(self._model.replace(lam=lam, delta=delta), self._step)

    def _solve(self, model: Model, t: int) -> Solution:
        budget = self._scope.budget
        return solve(model, t, max_states=budget.max_states, max_memory=budget.max_memory)

    def _error(self, solution: Solution, description: str) -> ClaimError:
        return ClaimError(recast(solution.model, Model), self._step, description)

    def _leave_gap(self, reason: str) -> None:
        self.gaps.setdefault(reason, self._step)
