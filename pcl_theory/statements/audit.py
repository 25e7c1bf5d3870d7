"""`verify`: the paper's statements, judged on one model."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.result import Progress
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, Budget, BudgetExceeded
from pcl_theory.problem.checks import require_number
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.solver.api import checked_start, solve
from pcl_theory.solver.job import Job
from pcl_theory.solver.solution import Solution
from pcl_theory.statements import law_checks, lemma_checks
from pcl_theory.statements.enumeration import Enumeration
from pcl_theory.statements.packed_enumeration import PackedEnumeration
from pcl_theory.statements.readable_enumeration import ReadableEnumeration
from pcl_theory.statements.survey import Survey
from pcl_theory.statements.verdicts import Audit, Verdict

_MAX_STATES = 5_000_000
_PARTS = 15  # of the progress bar: one for each job, and one for the rest
_LEAST_LITERAL = 400
_PACKED_PER_LITERAL = 250  # the literal check then takes about a fifth of the time
_VERTICES_PER_LITERAL = 500  # on so many vertices a literal transition costs twice as much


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
    jobs = _parts(whole)
    engine = PackedEnumeration if model.dynamics is None else ReadableEnumeration
    survey = Survey(engine(start, t, next(jobs)), next(jobs))
    chain = survey.chain
    literal = law_checks.LiteralCheck(survey, _literal_chain(chain, max_literal, next(jobs)), next(jobs))
    job = next(jobs)
    unclamped = [chain.unclamped(step, job.report) for step in range(1, t + 1)]
    visits = law_checks.count_law(survey, t, next(jobs))
    verdicts: list[Verdict] = [
        law_checks.printed_compliance_verdict(survey, unclamped, visits, next(jobs)),
        law_checks.compliance_verdict(survey, literal, visits, next(jobs)),
        *law_checks.trajectory_verdicts(survey),
        *lemma_checks.count_verdicts(survey),
        *lemma_checks.energy_verdicts(survey),
        law_checks.printed_visits_verdict(survey, unclamped, visits, next(jobs)),
        law_checks.visits_verdict(
            survey, literal, visits, _solved(survey, Solution.joint_visits, next(jobs)), next(jobs)
        ),
        *lemma_checks.level_verdicts(survey),
        *lemma_checks.level_set_verdicts(survey),
        lemma_checks.finiteness_verdict(survey),
        *lemma_checks.matrix_set_verdicts(survey),
        law_checks.printed_domination_verdict(survey, visits, next(jobs)),
        law_checks.domination_verdict(survey, visits, _solved(survey, Solution.joint_domination, next(jobs))),
        law_checks.stop_verdict(survey, next(jobs)),
    ]
    whole.report(1)
    return Audit(model, t, tuple(replace(v, checked_to=t) if v.checked_to is None else v for v in verdicts))


def _parts(whole: Job) -> Iterator[Job]:
    """Yield a job for each part of the work. None of them reports that all is done."""

    def part(number: int) -> Job:
        return Job(whole.budget, progress=lambda done, total: whole.report((number + done / total) / _PARTS))

    return map(part, range(_PARTS - 1))


def _literal_chain(chain: Enumeration, most: int | None, job: Job) -> ReadableEnumeration:
    """Return the readable chain for as many steps as have at most so many transitions in all."""
    if isinstance(chain, ReadableEnumeration):
        return chain
    totals = list(itertools.accumulate(map(len, chain.targets)))
    if most is None:
        most = _LEAST_LITERAL + totals[-1] // _PACKED_PER_LITERAL
        most //= 1 + chain.model.n_vertices // _VERTICES_PER_LITERAL
    steps = max(step for step, total in enumerate(totals) if total <= most)
    return ReadableEnumeration(chain.start, steps, job, held=chain.held)


def _solved(survey: Survey, ask: Callable[..., Distribution], job: Job) -> Distribution:
    """Return the solver's law of the survey's vertices, within the memory that is left."""
    model, budget = survey.model, job.budget
    solution = solve(
        model,
        survey.t,
        max_states=budget.max_states,
        max_memory=max(budget.max_memory - survey.chain.held, 1),
        progress=lambda done, total: job.report(done / total),
    )
    try:
        return ask(solution, [model.vertices[index] for index in survey.vertices])
    except BudgetExceeded as error:  # it has no more states than the survey, and its advice is for `solve`
        cause = f"step {survey.t} needs more than {budget.overrun(0, math.inf)}"
        raise BudgetExceeded(error.reached, survey.t, cause, budget.advice) from None
