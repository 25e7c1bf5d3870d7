"""Checks of final counts against the exact law: of a simulator on many models, or of one batch of runs."""

import math
import numbers
import random
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pcl_sim.comparison.api import checked_alpha
from pcl_sim.testing.cases import MOST_STATES, generated_cases, interleaved
from pcl_sim.testing.failure import ConformanceError, explain, simulator_error
from pcl_sim.testing.outcomes import as_outcomes, outcome_law, weigh_each_vertex
from pcl_sim.testing.probes import probes
from pcl_sim.testing.shrinking import shrink
from pcl_sim.testing.trials import LOOKS, Simulator, Trials
from pcl_theory import BudgetExceeded, Model, Rules
from pcl_theory.answers.result import Progress
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES
from pcl_theory.problem.checks import require_model
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import as_count


@dataclass(frozen=True)
class CheckSummary:
    """What a simulator went through to pass: so many `cases`, `runs` and particle `moves`."""

    cases: int
    runs: int
    moves: int
    alpha: float


def check_simulator(
    run: Simulator,
    *,
    rules: Rules | Iterable[Rules] | None = None,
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
        runs × V × columns, in the graph's vertex order. The rows of labelled vertices are ignored.
    rules : Rules, or several, optional
        By default the paper's. Each rule set gets a whole check; ``Rules.all()`` gives all sixteen.
    effort : float, default 1
        Scales the work, which is about a million particle moves per rule set at 1.
    seed : int, default 0
        Fixes the models, and the seeds that `run` gets.
    alpha : float, default 1e-6
        The most often that a right simulator fails the whole check. Shrinking starts only after a
        failure, so it adds nothing to this.
    where : callable, optional
        ``where(model)`` says whether the simulator supports a model; others are skipped.
    progress : callable, optional
        Called with (cases done, cases).

    Raises
    ------
    ConformanceError
        An `AssertionError`, with the smallest failing model found as code to paste.
    """
    if not callable(run):
        raise InputTypeError(f"run must be a function run(model, t, runs, seed), not {run!r}")
    if where is not None and not callable(where):
        raise InputTypeError(f"where must be a function where(model), not {where!r}")
    if not isinstance(effort, numbers.Real) or not 0 < float(effort) < math.inf:
        raise InputValueError(f"effort must be a number above 0, such as 0.2 or 5, not {effort!r}")
    alpha, generator = checked_alpha(alpha), random.Random(as_count(seed, "seed"))
    supported = where or (lambda model: True)
    plan = [
        case
        for each in _rule_sets(rules)
        for case in interleaved([*probes(each, effort), *generated_cases(each, effort, generator)])
        if supported(case.model)
    ]
    if not plan:
        raise InputValueError("where rejects every model, so nothing would be tested")
    trials = Trials(run, alpha / (len(plan) * LOOKS), generator)
    for done, case in enumerate(plan, 1):
        if fault := trials.fault(*case.solved()):
            fault = shrink(fault, trials, supported)
            raise simulator_error(fault) from (fault.cause if isinstance(fault.cause, Exception) else None)
        if progress:
            progress(done, len(plan))
    return CheckSummary(len(plan), trials.runs, trials.moves, alpha)


def check_counts(
    model: Model,
    t: int,
    counts: Any,
    *,
    alpha: float = 1e-6,
    max_states: int = DEFAULT_MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
) -> float:
    """Test the final counts of independent runs against the joint law and its marginals; return the p-value.

    If the joint law needs over 200,000 states, each vertex is tested alone, with a warning.

    Parameters
    ----------
    counts : integer array, runs × V × columns
        As `check_simulator` asks of a simulator.
    alpha : float, default 1e-6
        The most often that right counts fail.
    max_states, max_memory : int
        As in `solve`.

    Raises
    ------
    ConformanceError
        With the expected and observed probabilities.
    """
    alpha, t = checked_alpha(alpha), as_count(t, "t")
    require_model(model)
    if not model.unlabelled:
        raise InputValueError("every vertex is labelled, so there are no counts to check")
    observed = as_outcomes(model, counts)
    try:
        law = outcome_law(model, t, max_states=min(max_states, MOST_STATES), max_memory=max_memory)
        evidence = law.weigh(observed)
    except BudgetExceeded:
        evidence = weigh_each_vertex(model, t, observed, max_states=max_states, max_memory=max_memory)
        warnings.warn(f"the joint law at t = {t} is too large, so each vertex was tested alone", stacklevel=2)
    if evidence.p_value <= alpha:
        raise ConformanceError(explain(model, evidence), model, t)
    return evidence.p_value


def _rule_sets(rules: Any) -> list[Rules]:
    if rules is None:
        return [Rules()]
    listed = list(rules) if isinstance(rules, Iterable) else [rules]
    if not listed or not all(isinstance(each, Rules) for each in listed):
        raise InputTypeError(f"rules must be a Rules or several, such as Rules(ties='first'), not {rules!r}")
    return listed
