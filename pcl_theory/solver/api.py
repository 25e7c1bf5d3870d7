"""The entry points of the solver."""

from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES, Budget
from pcl_theory.chain.states import starting_state
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.solver.readable import ReadableSolution
from pcl_theory.solver.solution import Solution


def solve(
    model: Model,
    t: int,
    *,
    initial: State | None = None,
    max_states: int = DEFAULT_MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> Solution:
    """Return the law of the model after `t` steps."""
    start, t = starting_state(model, initial), as_count(t, "t")
    budget = Budget(max_states, max_memory)
    if model.symbolic:
        from pcl_theory.solver.symbolic import SymbolicSolution

        return SymbolicSolution(start, t, budget, progress)
    return ReadableSolution(start, t, budget, progress)
