"""One run, with every state kept."""

import itertools
import random

from pcl_sim.engine import plan, stepper
from pcl_sim.engine.arguments import as_seed, check_model
from pcl_theory.answers.state import State
from pcl_theory.problem.checks import as_epsilon, check_progress
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_count
from pcl_theory.runtime.progress import Progress

_MOST_BYTES = 8 * 2**30


def trajectory(
    model: Model,
    t: int,
    *,
    seed: int | None = None,
    epsilon: Number | None = None,
    progress: Progress | None = None,
) -> list[State]:
    """Return every state of one run, from the readable simulator (section II).

    It has the law of `simulate`, but other random numbers. For long runs use `snapshots`.

    Parameters
    ----------
    model : Model
        The problem. With `dynamics`, the run follows those methods.
    t : int
        The number of steps; with `epsilon`, the most that the run may take. The states may take 8 GiB.
    seed : int, optional
        The same seed gives the same run. By default a fresh one is drawn.
    epsilon : number, optional
        Stop at the first step that moves no vertex's levels by ε or more in sum (Algorithm 1).
    progress : callable, optional
        Called with (steps done, t).

    Returns
    -------
    list of State
        The states at steps 0, 1, and so on.

    See Also
    --------
    snapshots : Many runs at chosen times, on the compiled kernel.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> trajectory(model, 1, seed=0)[-1]
    State(visits={1: (2, 2)}, positions=(1, 1), energies=('43/100', '43/100'), exhausted=(False, False))
    """
    check_model(model)
    check_progress(progress)
    t, epsilon, generator = as_count(t, "t"), as_epsilon(epsilon), random.Random(as_seed(seed))
    most_steps = _MOST_BYTES // (500 + 8 * model.n_vertices + model.n_particles * (200 + 8 * model.n_columns))
    too_long = InputValueError(
        f"t is too large: the states of a trajectory may take 8 GiB, which is {most_steps:,} steps of this "
        "model; use snapshots() to keep only some of them"
    )
    if t > most_steps and epsilon is None:
        raise too_long
    walk = plan.walk(model, generator)
    states = [next(walk)]
    for step, state in enumerate(itertools.islice(walk, min(t, most_steps + 1)), 1):
        if step > most_steps:
            raise too_long
        states.append(state)
        if progress:
            progress(step, t)
        if epsilon is not None and stepper.largest_change(*states[-2:]) < epsilon:
            break
    return states
