"""`verify`: the paper's statements, judged on one model."""

import itertools
from dataclasses import replace
from functools import partial

from pcl_theory.problem.checks import require_number
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.runtime.budget import DEFAULT_MAX_MEMORY, Budget
from pcl_theory.runtime.job import Job
from pcl_theory.runtime.progress import Progress
from pcl_theory.solver.api import checked_start
from pcl_theory.statements import forms, lemma_checks
from pcl_theory.statements.law_checks import LawChecks
from pcl_theory.statements.survey import Survey
from pcl_theory.statements.verdicts import Audit

_MAX_STATES = 5_000_000
_PARTS = 16  # of the progress bar: more than there are jobs


def verify(
    model: Model,
    t: int,
    *,
    max_literal: int | None = None,
    max_states: int = _MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> Audit:
    """Judge each statement of section III on this model, at every step up to `t`, in exact arithmetic.

    Every state is examined, so this reaches fewer steps than `solve`. A statement that holds here may fail
    on another model or at a later step. For a variant (``model.dynamics``) the statements are judged on the
    readable chain, which is far slower, and none is claimed.

    Parameters
    ----------
    model : Model
        The problem, with a number for λ.
    t : int
        The last step.
    max_literal : int, optional
        The most transitions that are checked one by one against eqs. 15–24, apart from the compiled solver.
        Whole steps are checked, and `Verdict.literal_to` says how many. By default 400, and one more for
        each 250 in the chain; fewer on a graph of hundreds of vertices. A variant's are all checked.
    max_states : int, default 5,000,000
        The most states in one step; for a variant at most 500,000.
    max_memory : int, default 4 GiB
        The most bytes.
    progress : callable, optional
        Called with (done, total).

    Returns
    -------
    Audit
        A `Verdict` on each statement, as printed and as corrected. Each failure has a witness.

    Raises
    ------
    BudgetExceeded
        If the chain does not fit `max_states` or `max_memory`.

    See Also
    --------
    pcl_theory.statements.compliance : The literal check of one transition.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, delta="3/5")
    >>> audit = verify(model, 1)
    >>> audit.passed, audit["Lemma 2", "corrected"].holds
    (True, True)
    >>> print(audit["Lemma 2", "as printed, floor"].detail)
    the energy 0 occurs at t = 1 and is not listed
    """
    start, t = checked_start(model, t, None)
    require_number(model, "verify")
    max_literal = None if max_literal is None else as_count(max_literal, "max_literal")
    whole = Job(Budget(max_states, max_memory), progress=progress)
    survey = Survey(start, t, map(partial(_part, whole), itertools.count()))
    laws = LawChecks(survey, max_literal)
    verdicts = [
        *laws.compliance(),
        *laws.trajectories(),
        *lemma_checks.bound_verdicts(survey, forms.count_forms(model)),
        *lemma_checks.energy_verdicts(survey),
        laws.printed_visits(),
        laws.visits(),
        *lemma_checks.bound_verdicts(survey, forms.level_forms(model)),
        *lemma_checks.level_set_verdicts(survey),
        *lemma_checks.matrix_set_verdicts(survey),
        laws.printed_domination(),
        laws.domination(),
        laws.stop_rule(),
    ]
    whole.report(1)
    return Audit(model, t, tuple(replace(v, checked_to=t) if v.checked_to is None else v for v in verdicts))


def _part(whole: Job, number: int) -> Job:
    return Job(whole.budget, progress=lambda done, total: whole.report((number + done / total) / _PARTS))
