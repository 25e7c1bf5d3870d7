"""The paper's statements on a whole family of models, with the smallest counterexample to each."""

import dataclasses
import itertools
from collections.abc import Iterable
from contextlib import closing
from fractions import Fraction
from functools import partial
from os import PathLike
from typing import Any

from pcl_theory.answers.result import Progress
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, BudgetExceeded
from pcl_theory.checkpoints import CheckpointStore
from pcl_theory.conjectures.family_audit import FamilyAudit, FamilyVerdict
from pcl_theory.conjectures.regimes import varied_deltas
from pcl_theory.conjectures.reports import Gap, budget_reason, failure_record, recorded_counterexample
from pcl_theory.conjectures.scope import MAX_STATES, Scope, Values
from pcl_theory.conjectures.search import Findings, search
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.statements import verify


def verify_all(
    models: Iterable[Model],
    t: int,
    lam: Values = None,
    delta: Values = "all",
    *,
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
        By default each model's own. Any λ < 1 covers all λ for the bounds on counts and levels.
    delta : "all", number, list of numbers or None, default "all"
        "all" is one value from each regime, and the model's own. That covers all Δ for those bounds, but
        not for the statements that read energies.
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
    store = CheckpointStore(checkpoint, "audit", scope)
    verdicts: dict[tuple[str, str], FamilyVerdict] = {}
    gaps: list[Gap] = []
    with closing(search(partial(_audit, scope), ordered, store, n_jobs, progress)) as results:
        for model, findings in results:
            gaps += [Gap(model, step, reason) for reason, step in findings["gaps"].items()]
            for statement, form, claimed, failure in findings["verdicts"]:
                before = verdicts.get((statement, form), FamilyVerdict(statement, form))
                verdicts[statement, form] = _with_model(before, model, claimed, failure)
    lams = {lam for model in ordered for lam in scope.lam or [model.lam]}
    deltas = {delta for model in ordered for delta in _deltas(scope, model)}
    return FamilyAudit(
        tuple(verdicts.values()),
        tuple(ordered),
        scope.t,
        tuple(sorted(lams)),
        tuple(sorted(deltas)),
        all(min(scope.lam or [model.lam]) < 1 for model in ordered),
        scope.delta == "all",
        tuple(gaps),
    )


def _with_model(
    verdict: FamilyVerdict, model: Model, claimed: bool, failure: dict[str, Any] | None
) -> FamilyVerdict:
    """Add a model to a verdict; smaller ones came before it."""
    counterexample = verdict.counterexample
    if failure and not counterexample:
        counterexample = recorded_counterexample(model, failure)
    return dataclasses.replace(
        verdict,
        claimed=verdict.claimed + claimed,
        failures=verdict.failures + bool(failure),
        claimed_failures=verdict.claimed_failures + bool(claimed and failure),
        counterexample=counterexample,
    )


def _deltas(scope: Scope, model: Model) -> list[Fraction]:
    if scope.delta != "all":
        return list(scope.delta or [model.delta])
    return varied_deltas(model, scope.t)


def _audit(scope: Scope, model: Model) -> Findings:
    """Some statements are judged only at an audit's last step, so each step gets its own."""
    budget, gaps = scope.budget, {}
    claimed: dict[tuple[str, str], bool] = {}
    failures: dict[tuple[str, str], dict[str, Any]] = {}
    cases = [
        model.replace(lam=lam, delta=delta)
        for lam in scope.lam or [model.lam]
        for delta in _deltas(scope, model)
    ]
    for step, case in itertools.product(range(scope.t + 1), cases):
        try:
            audit = verify(case, step, max_states=budget.max_states, max_memory=budget.max_memory)
        except (BudgetExceeded, MemoryError) as error:
            gaps[budget_reason(error)] = step
            break
        for verdict in audit:
            name = verdict.statement, verdict.form
            claimed[name] = verdict.claimed
            if not verdict.holds:
                failures.setdefault(name, failure_record(step, case.lam, case.delta, verdict.detail))
    return {"verdicts": [[*name, claimed[name], failures.get(name)] for name in claimed], "gaps": gaps}
