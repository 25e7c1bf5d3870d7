from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given

from pcl_sim.testing import ConformanceError, check_trajectory
from pcl_theory import chain, strategies
from tests.examples import path


def walk(model, *moves):
    states = [chain.initial_state(model)]
    for sites in moves:
        states.append(chain.advance(states[-1], sites))
    return states


@given(strategies.trajectories())
def test_every_possible_run_passes(states):
    assert check_trajectory(iter(states)) is None


@given(strategies.trajectories(min_steps=1))
def test_a_wrong_energy_is_found_at_its_step(states):
    last = states[-1]
    spoiled = replace(last, energies=(last.energies[0] + Fraction(1, 1000), *last.energies[1:]))
    with pytest.raises(ConformanceError, match=rf"^step {len(states) - 1}: energy \(eq. 19\) of particle 0"):
        check_trajectory([*states[:-1], spoiled])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"counts": ((), (2, 1), (1, 2), (1, 2), ())}, r"visits \(eq. 17\) of particle 0 on vertex 2"),
        ({"exhausted": (False, True)}, r"exhaustion \(eq. 21\) of particle 1"),
    ],
)
def test_the_error_names_the_first_wrong_step_and_its_clause(change, message):
    states = walk(path(), (1, 3), (2, 2), (1, 3))
    states[2] = replace(states[2], **change)
    with pytest.raises(ConformanceError, match=f"^step 2: {message}") as caught:
        check_trajectory(states)
    assert caught.value.t == 2


def test_a_compliant_step_of_probability_zero_fails():
    into_a_rivals_home = [(1, 3), (2, 2), (3, 3), (4, 2)]
    check_trajectory(walk(path(), *into_a_rivals_home))
    with pytest.raises(ConformanceError, match=r"step 4: move \(eq. 1\) of particle 0: from 3 to 4"):
        check_trajectory(walk(path(lam=1), *into_a_rivals_home))


def test_an_exhausted_particle_must_jump_to_its_territory():
    check_trajectory(walk(path(delta=1), (1, 3), (2, 2), (0, 3)))
    with pytest.raises(ConformanceError, match=r"step 3: move \(eq. 5\) of exhausted particle 0"):
        check_trajectory(walk(path(delta=1), (1, 3), (2, 2), (3, 3)))


def test_a_run_must_start_at_the_initial_state_unless_told_otherwise():
    states = walk(path(), (1, 3), (2, 2))[1:]
    check_trajectory(states, initial=states[0])
    with pytest.raises(ConformanceError, match="step 0: start"):
        check_trajectory(states)


@pytest.mark.parametrize("states", [[], [(0, 4)], [*walk(path()), None], [*walk(path()), *walk(path(4))]])
def test_what_is_no_trajectory_is_bad_input(states):
    with pytest.raises((ValueError, TypeError), match=r"state|State"):
        check_trajectory(states)
