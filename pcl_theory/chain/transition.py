"""One step of all the particles together (eqs. 9 and 11), under the paper's dynamics or a user's own."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from pcl_theory.answers.state import State
from pcl_theory.chain.dynamics import checked, dynamics_of
from pcl_theory.chain.equations import MoveLaw, Probability, is_exhausted, judged_counts, next_counts, owns
from pcl_theory.chain.memory import next_memory, state_with_lam

EnergyUpdate = Callable[[int, bool], tuple[Fraction, bool]]
"""From (particle, whether it owns the vertex that it arrives at) to its next energy and exhaustion."""


def move_law(state: State, particle: int, *, site: int | None = None, lam: Probability = None) -> MoveLaw:
    """Return where a particle may go next: its row of P_transition (eq. 1), without zeros.

    Parameters
    ----------
    state : State
        The state before the step.
    particle : int
        The particle's number.
    site : int, optional
        Give the row of the vertex with this index, as if the particle were there.
    lam : number or polynomial, optional
        Replaces the model's λ.

    Returns
    -------
    dict
        The probability of each vertex, by its index.
    """
    if site is not None:
        state = placed(state, particle, site)
    if lam is not None:
        state = state_with_lam(state, lam)
    return checked(dynamics_of(state.model), "move_law", state, particle)


def advance(state: State, sites: Sequence[int]) -> State:
    """Return the state that follows when the particles move to `sites` (eq. 11).

    Parameters
    ----------
    state : State
        The state before the step.
    sites : sequence of int
        For each particle, the index of the vertex at which it arrives.

    Returns
    -------
    State
        With the arrivals counted, and the energies updated.
    """
    return arrive(state, tuple(sites), energy_update(state))


def successors(state: State, *, lam: Probability = None) -> Iterator[tuple[State, Probability]]:
    """Yield each possible next state with its probability; particles choose independently (eqs. 9 and 23).

    Parameters
    ----------
    state : State
        The state before the step.
    lam : number or polynomial, optional
        Replaces the model's λ.

    Yields
    ------
    tuple of (State, Fraction)
        A next state, and the probability of the step to it.
    """
    yield from joint_moves(state, [move_law(state, k, lam=lam) for k in range(state.model.n_particles)])


def likeliest_state(start: State, t: int) -> State:
    """Return the state after `t` steps in which each particle makes its likeliest move."""
    state, lam = start, Fraction(1, 2) if start.model.symbolic else None
    for _ in range(t):
        laws = (move_law(state, k, lam=lam) for k in range(state.model.n_particles))
        state = advance(state, [max(law, key=law.__getitem__) for law in laws])
    return state


def joint_moves(state: State, laws: Sequence[MoveLaw]) -> Iterator[tuple[State, Probability]]:
    """Yield the successors of a state whose particles have these move laws."""
    update = energy_update(state)
    for moves in itertools.product(*(law.items() for law in laws)):
        sites, probabilities = zip(*moves, strict=True)
        yield arrive(state, sites, update), math.prod(probabilities[1:], start=probabilities[0])


def energy_update(state: State) -> EnergyUpdate:
    """Return eqs. 6 and 7 for the steps from one state; each case is worked out once."""
    dynamics = dynamics_of(state.model)

    @functools.cache
    def update(particle: int, owns: bool) -> tuple[Fraction, bool]:
        energy = checked(dynamics, "next_energy", state, particle, owns)
        return energy, is_exhausted(state.model, energy)

    return update


def arrive(state: State, sites: tuple[int, ...], update: EnergyUpdate) -> State:
    """Return `advance`, given the state's `energy_update`."""
    model = state.model
    counts = next_counts(model, state.counts, sites)
    judged = judged_counts(model, state.counts, counts)
    outcomes = [update(k, owns(model, judged, site, model.columns[k])) for k, site in enumerate(sites)]
    energies, exhausted = zip(*outcomes, strict=True)
    return State(model, counts, sites, energies, exhausted, next_memory(state, sites))


def placed(state: State, particle: int, site: int) -> State:
    """Return the state with one particle on another vertex, and nothing else changed."""
    return dataclasses.replace(state, sites=(*state.sites[:particle], site, *state.sites[particle + 1 :]))
