"""States and trajectories that the chain reaches with positive probability."""

from hypothesis import note
from hypothesis import strategies as st

from pcl_theory.answers.state import State
from pcl_theory.chain import advance, initial_state, move_law
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.model import Model
from pcl_theory.strategies.preloading import preloading
from pcl_theory.strategies.problems import models, sizes_between

Models = Model | st.SearchStrategy[Model] | None
_BYTES_PER_STEP = 8


def trajectories(
    model: Models = None, *, min_steps: int = 0, max_steps: int = 12
) -> st.SearchStrategy[tuple[State, ...]]:
    """Generate the states X(0), ..., X(t) of one run; each knows its `model`.

    Every possible move is as likely as any other, so unlikely runs are common here.

    Parameters
    ----------
    model : Model or a strategy, optional
        By default `models()`. A run follows its model's rules and `dynamics`.
    min_steps, max_steps : int, default 0 and 12
        Bounds on t.

    Returns
    -------
    SearchStrategy of tuples of State
        For Hypothesis's ``given``.
    """
    if not isinstance(model, Model | st.SearchStrategy | None):
        raise InputTypeError(f"model must be a Model or a strategy that generates them, not {model!r}")
    if model is None:
        model = models()
    source = st.just(model) if isinstance(model, Model) else model
    return preloading(_trajectories(source, sizes_between(min_steps, max_steps, "steps", minimum=0)))


def states(model: Models = None, *, min_steps: int = 0, max_steps: int = 12) -> st.SearchStrategy[State]:
    """Generate reachable states: the ends of `trajectories`.

    Parameters
    ----------
    model : Model or a strategy, optional
        By default `models()`. A run follows its model's rules and `dynamics`.
    min_steps, max_steps : int, default 0 and 12
        Bounds on the step that the state belongs to.

    Returns
    -------
    SearchStrategy of State
        For Hypothesis's ``given``.
    """
    return trajectories(model, min_steps=min_steps, max_steps=max_steps).map(lambda run: run[-1])


@st.composite
def _trajectories(draw: st.DrawFn, source: st.SearchStrategy[Model], lengths: range) -> tuple[State, ...]:
    # The moves come before the model, as one number per step, so that shrinking either keeps the other.
    length = draw(st.sampled_from(lengths))
    picks = [draw(st.binary(min_size=_BYTES_PER_STEP, max_size=_BYTES_PER_STEP)) for _ in range(length)]
    run = [initial_state(draw(source))]
    for pick in picks:
        rest, sites = int.from_bytes(pick), []
        for particle in range(run[0].model.n_particles):
            heads = sorted(move_law(run[-1], particle))
            rest, choice = divmod(rest, len(heads))
            sites.append(heads[choice])
        run.append(advance(run[-1], sites))
    note(_Code(run))
    return tuple(run)


class _Code(list[State]):
    """A run whose repr rebuilds it. Hypothesis asks for that only if the example fails."""

    def __repr__(self) -> str:
        try:
            model = self[0].model.to_code()
        except InputTypeError as error:  # a name without source must not hide the failure
            return str(error)
        return (
            f"\nfrom pcl_theory import chain\n{model}\nstates = [chain.initial_state(model)]\n"
            f"for sites in {[state.sites for state in self[1:]]}:\n"
            "    states.append(chain.advance(states[-1], sites))\nstate = states[-1]\n"
        )
