"""The compiled solver equals the readable chain."""

from fractions import Fraction
from unittest import mock

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from pcl_theory import Model, Rules, chain, solve, strategies
from pcl_theory.engines.modular import lanes, replay
from tests.examples import every_rule_set, path, tangle, triangles
from tests.theory.solver.reference import answers, layers, readable_states, solved_models


def assert_solved_exactly(initial, t, max_states=400):
    t, states = readable_states(initial, t, max_states)
    for law, true in answers(solve(initial.model, t, initial=initial), states):
        assert (law.kind, law.missing, dict(law)) == ("exact", 0, dict(true))
        assert {type(probability) for probability in law.values()} == {Fraction}


@given(solved_models())
def test_generated_models(solved):
    model, t, states = solved
    for law, true in answers(solve(model, t), states):
        assert law == true


@given(solved_models())
def test_a_smaller_common_denominator_changes_no_answer(solved):
    model, t, states = solved
    with mock.patch.object(replay, "_PASSES_WORTH_ANOTHER", 0):
        assert solve(model, t).states() == states
        for vertex, law in solve(model, t).vertex_laws().items():
            assert law == states.map(lambda state, vertex=vertex: state.joint_visits([vertex])[0])


def test_a_prime_that_one_trajectory_meets_too_often_to_count(monkeypatch):
    monkeypatch.setattr(replay, "_PASSES_WORTH_ANOTHER", 0)
    model = Model([[1, 2**40 - 1], [0, 1]], {0: "a", 1: "a"}, lam=0, delta="1/100")
    assert solve(model, 10).position(0)[0] == Fraction(1, 2**400)


@given(strategies.states())
def test_from_any_reachable_state(state):
    assert_solved_exactly(state, 4, max_states=150)


@every_rule_set
def test_every_rule_set(rules):
    assert_solved_exactly(chain.initial_state(tangle(rules=rules)), 3, max_states=2000)
    assert sum(solve(tangle(rules=rules), 6).domination(2).values()) == 1


@pytest.mark.parametrize("delta", ["7/100", "1/6", "2"])
def test_forgetting_what_cannot_matter_changes_no_answer(delta):
    """`states` never forgets; one vertex's law forgets the most, and several vertices' laws less."""
    model = triangles(delta=delta)
    states = solve(model, 6).states()
    together = solve(model, 6).vertex_laws()
    for vertex in model.unlabelled:
        alone = solve(model, 6).vertex_laws([vertex])[vertex]
        assert alone == together[vertex] == states.map(lambda state, i=vertex: state.counts[i])


def test_keys_of_several_words():
    model = Model(nx.cycle_graph(30), {0: "a", 2: "b", 15: "a", 17: "c"}, delta=1, rules=Rules(ties="first"))
    assert_solved_exactly(chain.initial_state(model), 2, max_states=2000)


def test_weights_and_parameters_beyond_machine_integers():
    matrix = np.random.default_rng(0).random((4, 4)) * [1e-30, 1, 1e30, 1]
    model = Model(matrix, {0: "a", 3: "b"}, lam=0.123456789012345, delta=Fraction(10**30 + 1, 3 * 10**30))
    assert_solved_exactly(chain.initial_state(model), 2)


def test_large_initial_counts():
    initial = chain.make_state(path(4), visits={1: (10**12, 10**12 - 1), 2: (7, 10**9)})
    assert_solved_exactly(initial, 4)


def test_a_denominator_that_is_a_multiple_of_the_first_modulus():
    assert_solved_exactly(chain.initial_state(path(4, lam=Fraction(1, lanes.LARGEST_MODULUS - 1))), 4)


def test_no_unlabelled_vertex():
    assert_solved_exactly(chain.initial_state(Model(nx.path_graph(3), {0: "a", 1: "b", 2: "a"})), 5)


def test_a_large_graph_costs_only_what_the_particles_can_reach():
    large = Model(nx.path_graph(20_000), {0: "red", 4: "blue"})
    small = Model(nx.path_graph(12), large.labels)
    assert solve(large, 6).domination(2) == solve(small, 6).domination(2)
    assert solve(large, 6).domination(19_999) == {Fraction(1, 2): 1}


def test_earlier_steps_and_state_counts():
    model = tangle()
    found = list(layers(chain.initial_state(model), 3))
    solution = solve(model, 3)
    assert solution.state_counts() == list(map(len, found))
    assert [dict(solution.at(step).states()) for step in range(4)] == found


def test_solving_on_from_each_state_is_solving_further():
    model, total = path(4, delta="1/2"), {}
    for state, probability in solve(model, 3).states().items():
        for level, further in solve(model, 4, initial=state).domination(1).items():
            total[level] = total.get(level, 0) + probability * further
    assert total == solve(model, 7).domination(1)


def test_residue_arithmetic_is_exact_at_the_edge_of_its_range():
    random = np.random.default_rng(0)
    batch = np.array([lanes.LARGEST_MODULUS - 1 - 2 * n for n in range(lanes.LANES - 1)] + [2**49 + 1])
    tops, bottoms = (batch - 1 - random.integers(0, 3, (2, 200, 1)) ** 30) * random.choice(
        [-1, 1], (2, 200, 1)
    )
    results, products = tops.astype(float), np.ones((2, lanes.LANES))
    lanes.clear_denominators(results, bottoms.astype(float), np.array([batch, 1 / batch]), products)
    whole = bottoms.astype(object).prod(axis=0)
    assert (np.abs(results) <= batch).all()
    expected = tops.astype(object) * (whole // bottoms.astype(object)) % batch.astype(object)
    assert (results.astype(np.int64) % batch == expected).all()


@every_rule_set
@pytest.mark.parametrize("delta", ["1/4", "7/100"])
def test_the_kernel_for_two_rivals_in_one_word_is_the_general_one(rules, delta, monkeypatch):
    def laws():
        solution = solve(triangles(delta=delta, rules=rules), 7, arithmetic="float")
        return solution.visits(2), solution.territory(), solution.energy(1), solution.position(0)

    in_one_word = laws()
    monkeypatch.setattr("pcl_theory.engines.packed.encoding._WORD_BITS", 20)
    assert laws() == in_one_word
