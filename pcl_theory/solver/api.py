"""The entry points of the solver."""

import functools
from collections.abc import Callable
from typing import Any, Literal, TypeVar, cast

from pcl_theory.answers.state import State
from pcl_theory.chain.states import starting_state
from pcl_theory.engines.settings import Settings
from pcl_theory.problem.checks import check_jobs, require_model
from pcl_theory.problem.errors import InputValueError, worded
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.runtime.budget import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES, Budget
from pcl_theory.runtime.progress import Progress
from pcl_theory.solver.solution import Solution

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_STEPS = 10**6
_MOST_REPEATS = 100_000
_MOST_RESAMPLED_STEPS = 10**9  # repeats × t; even with keep=1 that takes days
_MOST_THREADS = 256

_ADVICE = (
    "Try a smaller t, a larger budget, keep=n for rigorous bounds, estimate() for an unbiased estimate, or "
    "simulate()"
)
_SYMBOLIC_ADVICE = "Try a smaller t, a larger budget, or a number for lam"
_PRUNED_ADVICE = "Try a smaller keep, a larger budget, estimate() for an unbiased estimate, or simulate()"
_ESTIMATE_ADVICE = "Try a smaller keep, a larger budget, or simulate()"


def followed_in_claims(function: Function) -> Function:
    """Let the model that `check_claim` hands to a claim take the call over, as its λ stands for many."""

    @functools.wraps(function)
    def call(model: Model, *arguments: Any, **options: Any) -> Any:
        follow = getattr(model, "follow_in_claim", None)
        return follow(function, *arguments, **options) if follow else function(model, *arguments, **options)

    return cast(Function, call)


@followed_in_claims
def solve(
    model: Model,
    t: int,
    *,
    arithmetic: Literal["exact", "float"] = "exact",
    keep: int | None = None,
    initial: State | None = None,
    symmetry: bool = True,
    n_jobs: int | None = None,
    max_states: int = DEFAULT_MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> Solution:
    """Return the law of the model after `t` steps, by enumerating the reachable states (eqs. 23 and 36).

    Nothing is computed until a question is asked of the result.

    Parameters
    ----------
    model : Model
        The graph, its labels, and the parameters and rules of the walk.
    t : int
        The number of steps, up to 10⁶. The number of states grows quickly with it.
    arithmetic : {"exact", "float"}, default "exact"
        Probabilities are `Fraction`s, or floats with a bound on their rounding error. If the model's λ is
        a sympy symbol, they are polynomials in it.
    keep : int, optional
        Keep only this many of the heaviest states of each step. The laws are then *bounded*: each knows
        the probability that was dropped.
    initial : State, optional
        Start from this state in place of X(0).
    symmetry : bool, default True
        Merge states that differ only by exchanging twin vertices. That is exact, and reaches much further
        on graphs with cliques or many leaves.
    n_jobs : int, optional
        Threads; -1 is one per core, and the default is 1. The answers do not depend on it.
    max_states, max_memory : int, default 100,000,000 states and 4 GiB
        A question raises `BudgetExceeded` rather than hold more states in one step, or more bytes.
    progress : callable, optional
        Called with (done, total) while a question is computed, perhaps from a worker thread.

    Returns
    -------
    Solution
        It answers questions such as `domination`, `prediction` and `accuracy`, each with a `Distribution`.

    See Also
    --------
    estimate : An unbiased estimate, for a larger t.
    pcl_sim.simulate : The same questions, answered by simulation.

    Examples
    --------
    >>> import networkx as nx
    >>> model = Model(nx.path_graph(4), {0: "red", 3: "blue"})
    >>> solve(model, 2).domination(1, particle=0)
    Distribution (exact)
    value  probability  exactly
    1/2    0.35         7/20
    2/3    0.65         13/20
    """
    start, t = checked_start(model, t, initial)
    if arithmetic not in ("exact", "float"):
        raise InputValueError(f"arithmetic must be 'exact' or 'float', not {arithmetic!r}")
    if model.symbolic and (arithmetic != "exact" or keep is not None):
        raise InputValueError("float arithmetic and keep need a number for lam, not a symbol")
    keep = None if keep is None else as_count(keep, "keep", minimum=1)
    advice = _SYMBOLIC_ADVICE if model.symbolic else _PRUNED_ADVICE if keep else _ADVICE
    budget = Budget(max_states, max_memory, advice)
    settings = Settings(budget, arithmetic, keep, bool(symmetry), threads=_threads(n_jobs), progress=progress)
    return Solution(start, t, settings)


def estimate(
    model: Model,
    t: int,
    *,
    keep: int = 2000,
    repeats: int = 8,
    seed: int = 0,
    initial: State | None = None,
    n_jobs: int | None = None,
    max_states: int = DEFAULT_MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> Solution:
    """Return an unbiased estimate of the law after `t` steps, for a `t` that `solve` cannot reach.

    It expands every state by eq. 23, as `solve` does, and resamples a step that has more than `keep`
    states. It shares no dynamics with the simulator.

    Parameters
    ----------
    model : Model
        The graph, its labels, and the parameters and rules of the walk.
    t : int
        The number of steps, up to 10⁶.
    keep : int, default 2000
        The states held at each step. While they all fit, the estimate is the float solution.
    repeats : int, default 8
        Independent passes, up to 100,000; the result is their mean, and their spread gives the errors.
    seed : int, default 0
        One seed always gives one result, whatever the order of the questions.
    initial : State, optional
        Start from this state in place of X(0).
    n_jobs : int, optional
        Threads, each working on a repeat; -1 is one per core. The answers do not depend on it.
    max_states, max_memory : int, default 100,000,000 states and 4 GiB
        The budget of each repeat, as in `solve`.
    progress : callable, optional
        Called with (done, total) while a question is computed, perhaps from a worker thread.

    Returns
    -------
    Solution
        Its laws are of the kind "estimated", and have standard errors.

    See Also
    --------
    solve : The exact law, or rigorous bounds.

    Examples
    --------
    >>> import networkx as nx
    >>> model = Model(nx.path_graph(5), {0: "red", 4: "blue"})
    >>> law = estimate(model, 50, keep=200).domination(2, particle=0)
    >>> abs(law.mean() - 1 / 2) < 4 * law.mean_error()
    True
    """
    start, t = checked_start(model, t, initial)
    if model.symbolic:
        raise InputValueError("an estimate needs a number for lam, not a symbol")
    keep, repeats = as_count(keep, "keep", minimum=1), as_count(repeats, "repeats", minimum=1)
    if repeats > _MOST_REPEATS:
        remedy = f"raise {worded('keep', '--keep')} instead"
        raise InputValueError(f"repeats must be at most {_MOST_REPEATS:,}, not {repeats:,}; {remedy}")
    if repeats * t > _MOST_RESAMPLED_STEPS:
        raise InputValueError(f"repeats × t must be at most {_MOST_RESAMPLED_STEPS:,}, not {repeats * t:,}")
    settings = Settings(
        Budget(max_states, max_memory, _ESTIMATE_ADVICE),
        "float",
        keep,
        repeats=repeats,
        seed=as_count(seed, "seed"),
        threads=_threads(n_jobs),
        progress=progress,
    )
    return Solution(start, t, settings)


def checked_start(model: Model, t: int, initial: State | None) -> tuple[State, int]:
    """Return the first state and the number of steps of an enumeration, or say what is wrong with them."""
    require_model(model)
    if as_count(t, "t") > _MOST_STEPS:
        remedy = worded("ask for the long-run limits instead", "'pcl long-run' finds the limits as t grows")
        raise InputValueError(f"t must be at most {_MOST_STEPS:,}, not {t:,}; {remedy}")
    return starting_state(model, initial), int(t)


def _threads(n_jobs: int | None) -> int:
    check_jobs(n_jobs)
    if n_jobs is None or n_jobs > 0:
        return min(int(n_jobs or 1), _MOST_THREADS)
    import joblib

    return max(1, joblib.cpu_count() + 1 + int(n_jobs))
