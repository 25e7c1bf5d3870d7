"""The readable chain against cases worked by hand. The graph is A–u–v–B unless a test says otherwise."""

from fractions import Fraction as F

import networkx as nx
import pytest

from pcl_theory import Model, Rules, chain
from tests.examples import every_rule_set, path, tangle
from tests.theory.solver.reference import layers


def state_of(rules=None, **parts):
    return chain.make_state(path(4, delta="1/4", rules=rules), **parts)


def test_the_initial_state():
    state = chain.initial_state(path(4, starts=[1, 1], energy_range=(2, 3)))
    assert (state.counts, state.energies) == (((), (2, 2), (1, 1), ()), (F(5, 2), F(5, 2)))
    assert state.levels == ((1, 0), (F(1, 2), F(1, 2)), (F(1, 2), F(1, 2)), (0, 1))


def test_a_team_that_shares_has_one_column_but_energy_by_particles():
    state = chain.initial_state(tangle(starts=[1, 2, 1], rules=Rules(teams="shared")))
    assert (state.counts[1], state.counts[2], state.energies) == ((3, 1), (1, 2), (F(1, 3),) * 3)
    assert state.domination(1, particle=2) == state.team_domination(1, "red") == F(3, 4)


def test_an_active_particle_mixes_the_preferential_and_the_random_row():
    state = state_of(visits={2: (1, 3)}, positions=(1, 1))
    assert chain.move_law(state, 0) == {0: F(3, 5) * F(4, 5) + F(1, 5), 2: F(3, 5) * F(1, 5) + F(1, 5)}
    assert chain.move_law(state, 1) == {0: F(1, 5), 2: F(4, 5)}


def test_among_rivals_homes_the_random_row_stands_in():
    star = nx.Graph([(0, 1, {"weight": 1}), (0, 2, {"weight": 3})])
    state = chain.initial_state(Model(star, {0: "a", 1: "b", 2: "c"}, lam=1))
    assert chain.move_law(state, 0) == {1: F(1, 4), 2: F(3, 4)}


@pytest.mark.parametrize(
    ("rules", "landings"),
    [(Rules(), [0, 1]), (Rules(ties="first"), [0, 1, 2]), (Rules(reanimation="home"), [0])],
)
def test_an_exhausted_particle_jumps_uniformly(rules, landings):
    state = state_of(rules, visits={1: (2, 1)}, positions=(3, 3), energies=(0, 1))
    assert chain.move_law(state, 0) == dict.fromkeys(landings, F(1, len(landings)))


@pytest.mark.parametrize(
    ("rules", "sites", "energies"),
    [
        (Rules(), (1, 2), "3/4 3/4"),
        (Rules(), (1, 1), "1/4 1/4"),
        (Rules(ties="first"), (1, 1), "3/4 1/4"),
        (Rules(energy="before"), (1, 2), "1/4 1/4"),
        (Rules(energy="before", ties="first"), (1, 2), "3/4 1/4"),
    ],
)
def test_who_gains_energy(rules, sites, energies):
    assert chain.advance(state_of(rules), sites).energies == tuple(map(F, energies.split()))


def test_energy_is_clamped_at_both_ends():
    state = chain.advance(state_of(positions=(1, 1), energies=(0.9, 0.1)), (0, 0))
    assert (state.energies, state.exhausted) == ((1, 0), (False, True))


def test_a_tie_is_undecided_and_an_unvisited_vertex_goes_to_the_largest_team():
    assert state_of(Rules(ties="first")).prediction(1) is None
    state = chain.initial_state(tangle())
    assert (state.prediction(1), state.reached(1), state.reached(0)) == ("red", False, True)


@every_rule_set
def test_total_probability_is_exactly_one(rules):
    assert [sum(layer.values()) for layer in layers(chain.initial_state(tangle(rules=rules)), 3)] == [1] * 4


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"visits": {0: (1, 1)}}, "labelled"),
        ({"visits": {1: (1,)}}, "need 2 counts"),
        ({"visits": {1: (0, 1)}}, "at least 1"),
        ({"positions": [1]}, "one entry per particle"),
    ],
)
def test_a_malformed_state_is_refused(parts, message):
    with pytest.raises(ValueError, match=message):
        state_of(**parts)
