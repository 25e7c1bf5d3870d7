"""Checks of final counts against the exact law: of a simulator on many models, or of one batch of runs."""

import itertools
import numbers
import random
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from hypothesis.errors import HypothesisDeprecationWarning
from numpy.typing import ArrayLike

from pcl_sim.comparison.api import checked_alpha
from pcl_sim.engine.counts import as_outcomes
from pcl_sim.testing.cases import MOST_STATES, Case, generated_cases, interleaved
from pcl_sim.testing.coverage import CheckSummary, PValue, unseen_in_cases, unseen_in_counts
from pcl_sim.testing.failure import ConformanceError, explain, simulator_error
from pcl_sim.testing.fixed_cases import fixed_cases
from pcl_sim.testing.outcomes import outcome_law, weigh_each_vertex
from pcl_sim.testing.shrinking import shrink
from pcl_sim.testing.trials import LOOKS, Simulator, Skipped, Trials
from pcl_theory import BudgetExceeded, Model, Rules
from pcl_theory.engines.choice import engine_for
from pcl_theory.problem.checks import check_progress, require_model
from pcl_theory.problem.errors import InputTypeError, InputValueError, worded
from pcl_theory.problem.numbers import as_count
from pcl_theory.runtime.budget import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES
from pcl_theory.runtime.progress import Progress
from pcl_theory.strategies.recipes import DynamicsSource, check_dynamics, home_options, with_dynamics

_MOST_EFFORT = 1000  # hours for each rule set
# A pass needs so many cases that were not skipped, or this share of them.
_ENOUGH_CASES, _ENOUGH_SHARE = 25, 0.08


def check_simulator(
    run: Simulator,
    *,
    rules: Rules | Iterable[Rules] | None = None,
    dynamics: DynamicsSource = None,
    homes: bool | None = True,
    effort: float = 1,
    seed: int = 0,
    alpha: float = 1e-6,
    where: Callable[[Model], bool] | None = None,
    progress: Progress | None = None,
) -> CheckSummary:
    """Test a simulator against the exact law, on fixed and generated models.

    Parameters
    ----------
    run : callable
        ``run(model, t, runs, seed)`` returns the final counts of independent runs as an integer array,
        runs × V × columns, in the graph's vertex order. The rows of labelled vertices are ignored. It may
        skip a model by `NotImplementedError`, ``SkipTest``, ``pytest.skip`` or Hypothesis's ``assume``.
    rules : Rules, or several, optional
        By default the paper's. Each rule set gets a whole check; ``Rules.all()`` gives all sixteen.
    dynamics : Dynamics or callable, optional
        The variant that the simulator is meant to follow, or a function ``dynamics(model)`` that returns
        one to suit each model. `run` finds it as ``model.dynamics``. `pcl_sim.simulate` runs the variant's
        own methods, so it is no independent check of them.
    homes : bool or None, default True
        False tries particles without homes instead, and None makes both checks.
    effort : float, default 1
        Scales the work, which is about a million particle moves per rule set at 1. At most 1000.
    seed : int, default 0
        Fixes the models, and the seeds that `run` gets.
    alpha : float, default 1e-6
        The most often that a right simulator fails the whole check. Shrinking starts only after a
        failure, so it adds nothing to this.
    where : callable, optional
        ``where(model)`` says whether the simulator supports a model; others are skipped.
    progress : callable, optional
        Called with (cases done, cases).

    Returns
    -------
    CheckSummary
        The cases that the simulator passed and skipped, and what the check could not see.

    Raises
    ------
    ConformanceError
        An `AssertionError`, with the smallest failing model found as code to paste.
    InputValueError
        If nearly every case was skipped.

    See Also
    --------
    check_counts : Tests runs of one model that you have made already.
    check_moves : Tests one long run.

    Examples
    --------
    >>> from pcl_sim import simulate
    >>> def run(model, t, runs, seed):
    ...     return simulate(model, t, runs=runs, seed=seed).counts
    >>> check_simulator(run, effort=0.01).cases
    56
    """
    __tracebackhide__ = True
    if not callable(run):
        raise InputTypeError(f"run must be a function run(model, t, runs, seed), not {run!r}")
    if where is not None and not callable(where):
        raise InputTypeError(f"where must be a function where(model), not {where!r}")
    if not isinstance(effort, numbers.Real) or not 0 < float(effort) <= _MOST_EFFORT:
        raise InputValueError(f"effort must be a number above 0 and at most {_MOST_EFFORT}, not {effort!r}")
    check_dynamics(dynamics)
    check_progress(progress)
    alpha, generator = checked_alpha(alpha), random.Random(as_count(seed, "seed"))

    def adapted(model: Model) -> Model | None:
        return with_dynamics(model, dynamics) if where is None or where(model) else None

    cases = list(_cases(_rule_sets(rules), home_options(homes), effort, generator))
    plan = [replace(case, model=model) for case in cases if (model := adapted(case.model)) is not None]
    if not plan:
        raise InputValueError("where rejects every model, so nothing would be tested")
    trials, passed, reason = Trials(run, alpha / (len(plan) * LOOKS), generator), [], None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Using `(assume|reject)` outside", HypothesisDeprecationWarning)
        for done, planned in enumerate(plan, 1):
            case, law = planned.solved()
            try:
                if fault := trials.fault(case, law):
                    raise simulator_error(shrink(fault, trials, adapted))
                passed.append(case)
            except Skipped as skip:
                reason = skip.__cause__
            if progress:
                progress(done, len(plan))
    if len(passed) < min(_ENOUGH_CASES, _ENOUGH_SHARE * len(cases)):
        raise InputValueError(
            f"{len(cases) - len(passed)} of {len(cases)} cases were skipped, so too few are left to pass; "
            f"support more models, or raise {worded('effort', '--effort')} until {_ENOUGH_CASES} are tried"
        ) from reason
    unseen = tuple(unseen_in_cases(passed))
    return CheckSummary(len(passed), trials.runs, trials.moves, alpha, len(cases) - len(passed), unseen)


def check_counts(
    model: Model,
    t: int,
    counts: ArrayLike,
    *,
    alpha: float = 1e-6,
    max_states: int = DEFAULT_MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
) -> PValue:
    """Test the final counts of independent runs against the exact joint law and its marginals.

    If the joint law needs over 200,000 states, each vertex is tested alone, with a warning. That would save
    nothing for a variant that runs in Python, which is always tested jointly.

    Parameters
    ----------
    model : Model
        The problem, with its `dynamics` if the runs are of a variant.
    t : int
        The steps that each run took.
    counts : array of int, runs × V × columns
        As `check_simulator` asks of a simulator.
    alpha : float, default 1e-6
        The most often that right counts fail.
    max_states, max_memory : int
        As in `solve`.

    Returns
    -------
    float
        The p-value, which is above `alpha`. Its attribute ``unseen`` lists what the runs could not show.

    Raises
    ------
    ConformanceError
        With the expected and observed shares of the runs.

    See Also
    --------
    check_simulator : Tries a simulator on many models.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> check_counts(model, 1, [[[1, 0], [2, 2], [0, 1]]])
    1.0
    """
    __tracebackhide__ = True
    alpha, t = checked_alpha(alpha), as_count(t, "t")
    require_model(model)
    if not model.unlabelled:
        raise InputValueError("every vertex is labelled, so there are no counts to check")
    observed = as_outcomes(model, counts)
    has_reductions = engine_for(model).compiled
    joint_states = min(max_states, MOST_STATES) if has_reductions else max_states
    try:
        evidence = outcome_law(model, t, max_states=joint_states, max_memory=max_memory).weigh(observed)
    except BudgetExceeded:
        if not has_reductions:
            raise
        evidence = weigh_each_vertex(model, t, observed, max_states=max_states, max_memory=max_memory)
        warnings.warn(f"the joint law at t = {t} is too large, so each vertex was tested alone", stacklevel=2)
    if evidence.p_value <= alpha:
        raise ConformanceError(explain(model, evidence), model, t)
    return PValue(evidence.p_value, lambda: unseen_in_counts(model, t, len(observed)))


def _cases(
    rule_sets: list[Rules], home_kinds: Iterable[bool], effort: float, generator: random.Random
) -> Iterator[Case]:
    for rules, homes in itertools.product(rule_sets, home_kinds):
        fixed = fixed_cases(rules, effort, homes=homes)
        yield from interleaved([*fixed, *generated_cases(rules, effort, generator, homes=homes)])


def _rule_sets(rules: Rules | Iterable[Rules] | None) -> list[Rules]:
    if rules is None:
        return [Rules()]
    listed = list(rules) if isinstance(rules, Iterable) else [rules]
    if not listed or not all(isinstance(each, Rules) for each in listed):
        raise InputTypeError(f"rules must be a Rules or several, such as Rules(ties='first'), not {rules!r}")
    return listed
