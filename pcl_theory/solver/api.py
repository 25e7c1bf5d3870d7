"""The entry points of the solver."""

from typing import Literal

from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES, Budget
from pcl_theory.chain.states import starting_state
from pcl_theory.problem.checks import require_model
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.solver.compiled import CompiledSolution
from pcl_theory.solver.estimated import EstimatedSolution
from pcl_theory.solver.solution import Solution

_MOST_STEPS = 10**6


def solve(
    model: Model,
    t: int,
    *,
    arithmetic: Literal["exact", "float"] = "exact",
    keep: int | None = None,
    initial: State | None = None,
    max_states: int = DEFAULT_MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> Solution:
    """Return the law of the model after `t` steps, by enumerating the reachable states (eqs. 23 and 36).

    Nothing is computed until a question is asked of the result.

    Parameters
    ----------
    arithmetic : {"exact", "float"}
        Probabilities are `Fraction`s, or floats with a bound on their rounding error. If the model's λ is
        a sympy symbol, they are polynomials in it.
    keep : int, optional
        Keep only this many of the heaviest states of each step. The laws are then *bounded*: each knows
        the probability that was dropped.
    initial : State, optional
        Start from this state in place of X(0).
    max_states, max_memory : int
        A question raises `BudgetExceeded` rather than hold more states in one step, or more bytes.
    progress : callable, optional
        Called with (done, total) while a question is computed.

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
    start, t, budget = _checked(model, t, initial, max_states, max_memory)
    if arithmetic not in ("exact", "float"):
        raise InputValueError(f"arithmetic must be 'exact' or 'float', not {arithmetic!r}")
    if model.symbolic:
        from pcl_theory.solver.symbolic import SymbolicSolution

        if arithmetic != "exact" or keep is not None:
            raise InputValueError("float arithmetic and keep need a number for lam, not a symbol")
        return SymbolicSolution(start, t, budget, progress)
    keep = None if keep is None else as_count(keep, "keep", minimum=1)
    return CompiledSolution(start, t, budget, progress, arithmetic == "exact", keep)


def estimate(
    model: Model,
    t: int,
    *,
    keep: int = 2000,
    repeats: int = 8,
    seed: int = 0,
    initial: State | None = None,
    max_states: int = DEFAULT_MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> Solution:
    """Return an unbiased estimate of the law after `t` steps, for a `t` that `solve` cannot reach.

    It expands every state by eq. 23, as `solve` does, and resamples a step that has more than `keep`
    states. It shares no dynamics with the simulator. The other arguments are those of `solve`.

    Parameters
    ----------
    keep : int
        The states held at each step. While they all fit, the estimate is the float solution.
    repeats : int
        Independent passes; the result is their mean, and their spread gives the standard errors.
    seed : int

    Examples
    --------
    >>> import networkx as nx
    >>> model = Model(nx.path_graph(5), {0: "red", 4: "blue"})
    >>> law = estimate(model, 50, keep=200).domination(2, particle=0)
    >>> abs(law.mean() - 1 / 2) < 4 * law.mean_error()
    True
    """
    start, t, budget = _checked(model, t, initial, max_states, max_memory)
    if model.symbolic:
        raise InputValueError("an estimate needs a number for lam, not a symbol")
    keep, repeats = as_count(keep, "keep", minimum=1), as_count(repeats, "repeats", minimum=1)
    return EstimatedSolution(start, t, budget, progress, keep, repeats, as_count(seed, "seed"))


def _checked(
    model: Model, t: int, initial: State | None, max_states: int, max_memory: int
) -> tuple[State, int, Budget]:
    require_model(model)
    if as_count(t, "t") > _MOST_STEPS:
        raise InputValueError(
            f"t must be at most {_MOST_STEPS:,}, not {t:,}; ask for the long-run limits instead"
        )
    budget = Budget(as_count(max_states, "max_states", 1), as_count(max_memory, "max_memory", 1))
    return starting_state(model, initial), int(t), budget
