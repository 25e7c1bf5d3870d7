"""Exact laws of the first step that meets a condition."""

from pcl_theory.answers.conditions import StepFunction
from pcl_theory.answers.passage import PassageLaw
from pcl_theory.answers.state import State
from pcl_theory.engines.settings import Settings
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.runtime.budget import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES, Budget
from pcl_theory.runtime.progress import Progress
from pcl_theory.solver.api import checked_start, followed_in_claims
from pcl_theory.solver.solution import Solution

_ADVICE = "Try a smaller horizon or a larger budget"


@followed_in_claims
def first_passage(
    model: Model,
    horizon: int,
    condition: StepFunction,
    *,
    initial: State | None = None,
    max_states: int | None = None,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> PassageLaw:
    """Return the exact law of the first t ≥ 1 at which ``condition(X(t − 1), X(t))`` is true.

    Parameters
    ----------
    model : Model
        The problem; its λ may be a symbol.
    horizon : int
        The last step that is examined.
    condition : callable
        Any function of two `State`s, such as `paths.stop_rule`, `paths.exhaustion` and `paths.capture` give.
        Your own is called once for each distinct reading of the parts that it reads.
    initial : State, optional
        Start from this state in place of X(0).
    max_states : int, optional
        The most states in one step; by default 100,000,000.
    max_memory : int, default 4 GiB
        The most bytes.
    progress : callable, optional
        Called with (done, total).

    Returns
    -------
    PassageLaw
        A `Distribution` over the steps and "later".

    See Also
    --------
    Solution.first_passage : The same in floats, bounded, estimated, conditioned or simulated.

    Examples
    --------
    >>> from pcl_theory.paths import exhaustion
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, delta="1/4")
    >>> first_passage(model, 3, exhaustion(0))
    Distribution (exact)
    value  probability  exactly
    2      0.2          1/5
    later  0.8          4/5
    """
    start, horizon = checked_start(model, as_count(horizon, "horizon"), initial)
    budget = Budget(DEFAULT_MAX_STATES if max_states is None else max_states, max_memory, _ADVICE)
    return Solution(start, horizon, Settings(budget, symmetry=True, progress=progress)).first_passage(
        condition
    )
