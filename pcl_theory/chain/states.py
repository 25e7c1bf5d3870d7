"""States written by hand, in the user's vertex names."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from pcl_theory.answers.readout import counted_index
from pcl_theory.answers.state import State
from pcl_theory.chain.equations import initial_counts, initial_energy, initial_state, is_exhausted
from pcl_theory.chain.memory import has_memory, initial_memory
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_count, as_fraction


def make_state(
    model: Model,
    *,
    visits: Mapping[Any, Sequence[int]] | None = None,
    positions: Iterable[Hashable] | None = None,
    energies: Iterable[Number] | None = None,
    exhausted: Iterable[bool] | None = None,
    memory: Hashable = ...,
) -> State:
    """Return the initial state with the given parts replaced (eq. 10).

    The state need not be reachable, so that compliance can be asked of any state.

    Parameters
    ----------
    model : Model
        The problem.
    visits : mapping from vertex to sequence of int, optional
        The rows of counts of some unlabelled vertices, by name, the initial 1 included.
    positions : iterable of vertices, optional
        Where each particle is, by name.
    energies : iterable of numbers, optional
        Each particle's energy.
    exhausted : iterable of bool, optional
        Whether each particle is exhausted. By default it follows from the energies.
    memory : hashable, optional
        A variant's own value; by default its `Dynamics.initial_memory`.

    Returns
    -------
    State
        It can be the `initial` of `solve`, or a step for `check_trajectory`.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> make_state(model, visits={1: (3, 1)}, positions=(1, 1), energies=(1, 0))
    State(visits={1: (3, 1)}, positions=(1, 1), energies=('1', '0'), exhausted=(False, True))
    """
    counts = list(initial_counts(model, model.starts))
    for vertex, row in (visits or {}).items():
        if len(row) != model.n_columns:
            raise InputValueError(f"the visits of {vertex!r} need {model.n_columns} counts, not {len(row)}")
        counts[counted_index(model, vertex)] = tuple(as_count(n, f"a count of {vertex!r}", 1) for n in row)
    sites = model.starts if positions is None else tuple(map(model.index, positions))
    given = [initial_energy(model)] * model.n_particles if energies is None else energies
    exact = tuple(as_fraction(energy, "an energy") for energy in given)
    flags = tuple(is_exhausted(model, e) for e in exact) if exhausted is None else tuple(map(bool, exhausted))
    for name, part in (("positions", sites), ("energies", exact), ("exhausted", flags)):
        if len(part) != model.n_particles:
            raise InputValueError(
                f"{name} needs one entry per particle: {model.n_particles}, not {len(part)}"
            )
    if not isinstance(memory, Hashable):
        raise InputTypeError(f"a memory must be hashable, as a tuple is, not {memory!r}")
    return State(
        model, tuple(counts), sites, exact, flags, initial_memory(model) if memory is ... else memory
    )


def starting_state(model: Model, initial: State | None) -> State:
    """Return X(0), or `initial` as a state of `model` if the chain can run from it."""
    if initial is None:
        return initial_state(model)
    model.local_rules.forget()
    if not isinstance(initial, State):
        raise InputTypeError(
            f"initial must be a State, as pcl_theory.chain.make_state builds, not {initial!r}"
        )
    if initial.model.vertices != model.vertices or initial.model.homes != model.homes:
        raise InputValueError("the initial state belongs to a model with other vertices or labels")
    visits = {name: initial.counts[model.index(name)] for name in model.unlabelled}
    memory = initial.memory if has_memory(model) and has_memory(initial.model) else ...
    state = make_state(
        model, visits=visits, positions=initial.positions, energies=initial.energies, memory=memory
    )
    low, high = model.energy_range
    if not all(low <= energy <= high for energy in state.energies):
        raise InputValueError(f"the initial energies must lie in [{low}, {high}]: {initial}")
    if state.exhausted != initial.exhausted:
        raise InputValueError(f"a particle is exhausted exactly when its energy is {low} (eq. 7): {initial}")
    return state
