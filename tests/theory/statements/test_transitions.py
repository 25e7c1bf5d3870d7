"""The matrices, compliance, and the transition probability."""

import dataclasses
import itertools
from fractions import Fraction as F

import networkx as nx
import pytest
import sympy

from pcl_theory import Model, Rules, chain, solve
from pcl_theory import statements as st
from tests.examples import every_rule_set, path, tangle


def test_example_1():
    model = Model(nx.path_graph(range(1, 21)), {6: "red", 18: "blue"})
    visits = {v: (2, 1) if v <= 9 else (1, 2) for v in model.unlabelled if not 10 <= v <= 12}
    state = chain.make_state(model, visits=visits, positions=(17, 1), energies=(0, 0))
    assert st.transition_matrix(state, 0).tolist() == [[F(1, 9)] * 9 + [0] * 11] * 20
    assert st.transition_matrix(state, 1).tolist() == [[0] * 12 + [F(1, 8)] * 8] * 20
    assert (st.reanimation_matrix(state, 0) == st.transition_matrix(state, 0)).all()


def test_matrices_by_hand():
    model = path(4)
    state = chain.make_state(model, visits={1: (3, 1), 2: (1, 2)})
    random, preferential = st.random_matrix(model), st.preferential_matrix(state, 0)
    assert random[1].tolist() == [F(1, 2), 0, F(1, 2), 0]
    assert preferential[1:3].tolist() == [[F(3, 4), 0, F(1, 4), 0], [0, 1, 0, 0]]
    assert (st.transition_matrix(state, 0) == F(3, 5) * preferential + F(2, 5) * random).all()


@every_rule_set
def test_eq_23_and_the_kronecker_product_give_the_chains_steps(rules):
    model = tangle(rules=rules)
    before = max(solve(model, 2).states(), key=lambda state: (any(state.exhausted), state.sites))
    row = st.joint_transition_matrix(before)[st.position_index(model, before.positions) - 1]
    steps = dict(chain.successors(before))
    assert sum(row) == sum(steps.values()) == 1
    for sites in itertools.product(range(5), repeat=3):
        after = chain.advance(before, sites)
        assert st.compliance(before, after)
        expected = steps.get(after, 0)
        assert st.transition_factors(before, after) == (expected, 1, 1, 1)
        assert row[st.position_index(model, after.positions) - 1] == expected


def test_the_index_map_is_the_natural_order():
    model = Model(nx.path_graph("xyz"), {"x": 0, "z": 1})
    tuples = list(itertools.product("xyz", repeat=2))
    assert [st.position_index(model, p) for p in tuples] == list(range(1, 10))
    assert [st.positions_at(model, index) for index in range(1, 10)] == tuples
    for index in (0, 10):
        with pytest.raises(ValueError, match="index must be at"):
            st.positions_at(model, index)


@pytest.mark.parametrize(
    ("change", "clause", "particle", "factors"),
    [
        ({"counts": ((), (2, 1), (1, 3), ())}, "visits", 1, (1, 0, 1, 1)),
        ({"energies": (F(1, 2), F(57, 100))}, "energy", 0, (1, 1, 0, 1)),
        ({"exhausted": (False, True)}, "exhaustion", 1, (1, 1, 1, 0)),
    ],
)
def test_compliance_names_the_clause_and_the_particle(change, clause, particle, factors):
    before = chain.initial_state(path(4))
    after = dataclasses.replace(chain.advance(before, (1, 2)), **change)
    [violation] = st.compliance(before, after).violations
    assert (violation.clause, violation.particle) == (clause, particle)
    assert st.transition_factors(before, after) == factors
    assert st.transition_probability(before, after) == 0


def test_the_three_q_matrices():
    before = chain.initial_state(path(3, delta=1, rules=Rules(ties="first")))
    after = chain.advance(before, (1, 1))
    assert st.visit_increments(after) == ((0, 0), (1, 1), (0, 0))
    assert st.energy_signs(before, after) == (1, -1)
    assert st.exhaustion_flags(after) == (False, True)


def test_a_symbolic_transition_is_a_polynomial():
    lam = sympy.Symbol("lambda")
    before = chain.make_state(path(3, lam=lam), positions=(1, 1))
    assert st.transition_probability(before, chain.advance(before, (0, 2))) == sympy.Poly((1 + lam) ** 2 / 4)


def test_refusals():
    with pytest.raises(ValueError, match="different models"):
        st.compliance(chain.initial_state(path(3)), chain.initial_state(path(4)))
    with pytest.raises(ValueError, match="move_probability gives one entry"):
        st.joint_transition_matrix(chain.initial_state(path(100)))
    with pytest.raises(ValueError, match="labelled"):
        st.max_visits(path(), 0, 3)


def test_the_probability_of_a_long_run_is_exact_and_prints():
    model = Model([[0, 1, 10**20], [1, 0, 0], [1, 0, 0]], {0: "red"})
    states = list(itertools.accumulate([(1,), (0,)] * 250, chain.advance, initial=chain.initial_state(model)))
    probability = st.trajectory_probability(states)
    assert probability == F(1, 10**20 + 1) ** 250
    assert (str(probability), f"{probability:.1e}") == ("about 1.00000e-5000", "1.0e-5000")
    assert repr([probability]) == "[<Fraction: about 1.00000e-5000>]"
