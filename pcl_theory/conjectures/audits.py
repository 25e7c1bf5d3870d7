"""The paper's statements on a whole family of models, with the smallest counterexample to each."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from fractions import Fraction
from os import PathLike

from pcl_theory.conjectures.family_audit import FamilyAudit, FamilyVerdict
from pcl_theory.conjectures.regimes import varied_deltas
from pcl_theory.conjectures.reports import Counterexample, Gap, budget_reason
from pcl_theory.conjectures.scope import MAX_STATES, Scope, Values
from pcl_theory.conjectures.search import Findings, search
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.runtime.budget import DEFAULT_MAX_MEMORY, BudgetExceeded
from pcl_theory.runtime.checkpoints import CheckpointStore
from pcl_theory.runtime.progress import Progress
from pcl_theory.statements import Audit, verify

Name = tuple[str, str]
"""A statement and its form."""


def verify_all(
    models: Iterable[Model],
    t: int,
    lam: Values = None,
    delta: Values = "all",
    *,
    max_literal: int | None = None,
    max_states: int = MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    checkpoint: str | PathLike[str] | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> FamilyAudit:
    """Judge each statement of section III on every one of some models, at each step up to `t`.

    Parameters
    ----------
    models : iterable of Model
        Such as `small_models` gives.
    t : int
        The last step.
    lam : number or list of numbers, optional
        By default each model's own. Under the paper's dynamics, any λ < 1 covers all λ for the bounds on
        counts and levels.
    delta : "all", number, list of numbers or None, default "all"
        "all" is one value from each regime, and the model's own. That covers all Δ for those bounds, but
        not for the statements that read energies.
    max_literal : int, optional
        As in `verify`: how many transitions of each audit are checked one by one against eqs. 15–24.
    max_states, max_memory : int
        The budget of each audit. Steps that pass it are skipped, and reported as gaps.
    checkpoint : path of a folder, optional
        Each model is written there as it finishes, and the same call later does only the rest.
    n_jobs : int, optional
        The number of processes, as in `check_claim`.
    progress : callable, optional
        Called with (done, total), in models.

    Returns
    -------
    FamilyAudit
        A verdict on each statement, with its smallest counterexample.

    See Also
    --------
    pcl_theory.verify : The same on one model, with a trajectory as the witness of each failure.

    Examples
    --------
    >>> from pcl_theory.conjectures import small_models
    >>> audit = verify_all(small_models(3), 2)
    >>> audit.passed, audit["Lemma 2", "as printed, floor"].counterexample.t
    (True, 1)
    """
    scope = Scope.checked(t, lam, delta, max_states, max_memory)
    if scope.lam == "all":
        raise InputValueError("the statements are judged at numbers; give values for lam, not 'all'")
    ordered = scope.ordered(models)
    auditor = _Auditor(scope, None if max_literal is None else as_count(max_literal, "max_literal"))
    store = CheckpointStore(checkpoint, "audit", auditor)
    outcomes: dict[Name, list[list[int]]] = defaultdict(list)
    smallest: dict[Name, Counterexample] = {}
    gaps: list[Gap] = []
    with closing(search(auditor.findings, ordered, store, n_jobs, progress)) as results:
        for model, its_gaps, findings in results:
            gaps += its_gaps
            for statement, form, *outcome in findings["verdicts"]:
                outcomes[statement, form].append(outcome)
            failing = {(statement, form) for statement, form, _, _, fails in findings["verdicts"] if fails}
            if new := failing - smallest.keys():
                smallest |= auditor.first_failures(model, new)
    lams = {lam for model in ordered for lam in scope.lam or [model.lam]}
    deltas = {delta for model in ordered for delta in auditor.deltas(model)}
    return FamilyAudit(
        tuple(_verdict(name, each, smallest.get(name)) for name, each in outcomes.items()),
        tuple(ordered),
        scope.t,
        tuple(sorted(lams)),
        tuple(sorted(deltas)),
        all(model.dynamics is None and min(scope.lam or [model.lam]) < 1 for model in ordered),
        scope.delta == "all",
        tuple(gaps),
    )


@dataclass(frozen=True)
class _Auditor:
    """Runs `verify` on a model at each λ and Δ of a scope."""

    scope: Scope
    max_literal: int | None

    def deltas(self, model: Model) -> Sequence[Fraction]:
        if self.scope.delta == "all":
            return varied_deltas(model, self.scope.t)
        return self.scope.delta or [model.delta]

    def cases(self, model: Model) -> list[Model]:
        values = itertools.product(self.scope.lam or [model.lam], self.deltas(model))
        return [model.replace(lam=lam, delta=delta) for lam, delta in values]

    def findings(self, model: Model) -> Findings:
        """For each statement: the last step checked, whether it is claimed, and whether it fails."""
        t, gaps, cases = self.scope.t, {}, self.cases(model)
        audits: list[Audit] = []
        while t >= 0 and len(audits) < len(cases):
            try:
                audits.append(self._verify(cases[len(audits)], t))
            except (BudgetExceeded, MemoryError) as error:
                reached = error.reached if isinstance(error, BudgetExceeded) else t
                t = min(t - 1, reached)
                gaps = {budget_reason(error): t + 1}
        verdicts = []
        for alike in zip(*audits, strict=True):
            first, checked_to = alike[0], min(verdict.checked_to or 0 for verdict in alike)
            fails = not all(verdict.holds for verdict in alike)
            verdicts.append([first.statement, first.form, checked_to, first.claimed, fails])
        return {"verdicts": verdicts, "gaps": gaps}

    def first_failures(self, model: Model, names: set[Name]) -> dict[Name, Counterexample]:
        """Return the earliest failure of statements that are known to fail on a model."""
        found: dict[Name, Counterexample] = {}
        for step, case in itertools.product(range(self.scope.t + 1), self.cases(model)):
            if len(found) == len(names):
                break
            with suppress(BudgetExceeded, MemoryError):  # that gap is reported already
                audit = self._verify(case, step)
                for name in names - found.keys():
                    if not audit[name].holds:
                        found[name] = Counterexample(case, step, audit[name].detail)
        return found

    def _verify(self, model: Model, t: int) -> Audit:
        return verify(model, t, max_literal=self.max_literal, **self.scope.limits)


def _verdict(name: Name, outcomes: list[list[int]], smallest: Counterexample | None) -> FamilyVerdict:
    checked_to, claimed, fails = zip(*outcomes, strict=True)
    ours = sum(map(all, zip(claimed, fails, strict=True)))
    return FamilyVerdict(*name, min(checked_to), sum(claimed), sum(fails), ours, smallest)
