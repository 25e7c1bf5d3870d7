"""The check of one recorded run, step by step (eqs. 23 and 24)."""

import itertools
from collections.abc import Iterable, Iterator

from pcl_sim.testing.failure import ConformanceError
from pcl_theory import State
from pcl_theory.chain import move_law
from pcl_theory.chain.states import starting_state
from pcl_theory.paths.replay import impossible_move
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.statements import compliance


def check_trajectory(states: Iterable[State], *, initial: State | None = None) -> None:
    """Check that a run starts where it should, and that every step is possible and compliant.

    Parameters
    ----------
    states : iterable of State
        X(0), X(1), ... of one model, whose `dynamics` they must follow if it has any.
        `pcl_theory.chain.make_state` builds a state from plain data.
    initial : State, optional
        Where the run should start; by default the model's initial state.

    Raises
    ------
    ConformanceError
        An `AssertionError` that names the first wrong step and each clause that it breaks: "start",
        "move", "visits", "energy" or "exhaustion".

    See Also
    --------
    check_moves : Tests whether the moves are as likely as they should be.

    Examples
    --------
    >>> from pcl_theory import Model, chain
    >>> start = chain.initial_state(Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red"}))
    >>> check_trajectory([start, chain.advance(start, [1])])
    >>> try:
    ...     check_trajectory([start, chain.advance(start, [2])])
    ... except AssertionError as error:
    ...     print(error)
    step 1: move (eq. 1) of particle 0: from 0 to 2 has probability 0
    """
    __tracebackhide__ = True
    run = iter(states)
    first = next(run, None)
    if first is None:
        raise InputValueError("a trajectory needs at least the state at t = 0")
    if not isinstance(first, State):
        raise InputTypeError(f"a trajectory is a series of States, as make_state builds, not of {first!r}")
    if first != (start := starting_state(first.model, initial)):
        raise ConformanceError(f"step 0: start (eqs. 12–14): expected {start}, found {first}", first.model, 0)
    for step, (before, after) in enumerate(itertools.pairwise(itertools.chain([first], run)), 1):
        violations = compliance(before, after).violations
        if faults := [*_impossible_moves(before, after), *map(str, violations)]:
            raise ConformanceError(f"step {step}: {'; '.join(faults)}", first.model, step)


def _impossible_moves(before: State, after: State) -> Iterator[str]:
    for particle, (site, arrival) in enumerate(zip(before.sites, after.sites, strict=True)):
        if arrival not in move_law(before, particle):
            yield impossible_move(before.model, particle, before.exhausted[particle], site, arrival)
