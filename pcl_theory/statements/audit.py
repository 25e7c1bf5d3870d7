"""`verify`: the paper's statements, judged on one model."""

from pcl_theory.answers.result import Progress
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, Budget
from pcl_theory.problem.checks import require_number
from pcl_theory.problem.model import Model
from pcl_theory.solver.api import solve
from pcl_theory.solver.expansion import check_growth
from pcl_theory.statements import law_checks, lemma_checks
from pcl_theory.statements.survey import Survey
from pcl_theory.statements.verdicts import Audit

_MAX_STATES = 200_000


def verify(
    model: Model,
    t: int,
    *,
    max_states: int = _MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> Audit:
    """Judge each statement of section III on this model, at every step up to `t`, in exact arithmetic.

    Every transition is examined, so this reaches fewer steps than `solve`. A statement that holds here
    may fail on another model or at a later step. The other arguments are those of `solve`.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, delta="3/5")
    >>> audit = verify(model, 1)
    >>> audit.passed, audit["Lemma 2", "corrected"].holds
    (True, True)
    >>> print(audit["Lemma 2", "as printed, floor"].detail)
    the energy 0 occurs at t = 1 and is not listed
    """
    solution = solve(model, t, max_states=max_states, max_memory=max_memory)
    require_number(model, "verify")
    t, budget = solution.t, Budget(max_states, max_memory)
    check_growth(solution.initial, t, budget)
    survey = Survey(solution.initial, t, budget, progress)
    verdicts = (
        *law_checks.compliance_verdicts(survey),
        *law_checks.trajectory_verdicts(survey),
        *lemma_checks.count_verdicts(survey),
        *lemma_checks.energy_verdicts(survey),
        *law_checks.visits_verdicts(survey, solution.joint_visits()),
        *lemma_checks.level_verdicts(survey),
        *lemma_checks.set_verdicts(survey),
        *law_checks.domination_verdicts(survey, solution.joint_domination()),
        law_checks.stop_verdict(survey),
    )
    return Audit(model, t, verdicts)
