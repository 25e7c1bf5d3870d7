"""The exported chain has the model's law, also in Storm's hands."""

import dataclasses
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given, settings, strategies

from benchmarks.gallery.dynamics import Same
from pcl_theory import BudgetExceeded, Model, first_passage, reachable_chain, solve
from pcl_theory.paths import exhaustion
from pcl_theory.symbolic import with_symbol
from tests.examples import every_rule_set, path, tangle, triangles
from tests.theory.statements.variants import Staying, any_models, quick_steps, without_homes


@pytest.mark.parametrize(
    ("model", "t"),
    [
        (tangle(), 2),
        (path(2, delta=1), 6),
        (path(4, delta=1), 6),
        (path(), 0),
        (path(4, delta=1, dynamics=Staying()), 3),
        (without_homes(path(3, delta=1)), 3),
    ],
    ids=str,
)
def test_powers_of_the_matrix_give_the_law_of_every_step(model, t):
    chain = reachable_chain(model, t)
    assert len(set(chain.states)) == len(chain.states)
    assert all(sum(row.values()) == 1 for row in chain.transitions)
    mass = np.eye(1, len(chain.states))[0]
    for step in range(t + 1):
        law = solve(model, step).states()
        assert mass == pytest.approx([float(law.get(state, 0)) for state in chain.states], abs=1e-15)
        mass = mass @ chain.matrix


def assert_engines_agree(model, t):
    packed, readable = reachable_chain(model, t), reachable_chain(model.replace(dynamics=Same()), t)
    assert tuple(packed.states) == readable.states
    assert [list(row.items()) for row in packed.transitions] == [
        list(row.items()) for row in readable.transitions
    ]
    assert (packed.first_steps, packed.n_transitions) == (readable.first_steps, readable.n_transitions)
    assert packed.to_drn() == readable.to_drn()
    if not model.symbolic:
        assert (packed.matrix != readable.matrix).nnz == 0


@given(any_models(), strategies.booleans())
@settings(max_examples=30)
def test_the_packed_chain_is_the_readable_one(model, symbolic):
    model = with_symbol(model) if symbolic else model
    assert_engines_agree(model, quick_steps(model, 80))


@every_rule_set
def test_the_engines_agree_under_every_rule_set(rules):
    assert_engines_agree(tangle(lam="0.123456789012345678", rules=rules), 2)
    assert_engines_agree(without_homes(path(3, delta=1, rules=rules)), 4)


def test_states_and_transitions_behave_as_tuples():
    chain = reachable_chain(triangles(), 6)
    for lazy in (chain.states, chain.transitions):
        items = tuple(lazy)
        assert len(items) == len(lazy) > 10_000
        assert (lazy[-1], lazy[np.int64(5000)]) == (items[-1], items[5000])
        assert (lazy[3:200], lazy[40:2:-9], lazy[9:2]) == (items[3:200], items[40:2:-9], ())
        assert lazy.index(items[4500], 4000) == 4500
        assert lazy == items
        with pytest.raises(IndexError):
            lazy[len(items)]


def test_exports_keep_the_budget_and_can_be_interrupted():
    chain = reachable_chain(triangles(), 6)
    tight = dataclasses.replace(chain, max_memory=2**20)
    for export in (tight.to_drn, tight.to_dot, tight.to_networkx):
        with pytest.raises(BudgetExceeded, match="needs more than max_memory = 1 MiB"):
            export()

    def interrupt(done, total):
        assert done < total / 10
        raise KeyboardInterrupt

    for export in (chain.to_drn, chain.to_dot):
        with pytest.raises(KeyboardInterrupt):
            export(progress=interrupt)


def test_the_graph_has_states_and_exact_probabilities():
    chain = reachable_chain(path(3), 2)
    graph = chain.to_networkx()
    assert graph.nodes[1] == {"state": chain.states[1], "first_step": 1, "frontier": False}
    assert graph.edges[1, 3] == {"probability": Fraction(16, 25), "weight": 0.64}
    assert (nx.to_scipy_sparse_array(graph) != chain.matrix).nnz == 0


def test_names_stay_text_in_dot():
    model = Model(nx.path_graph(['a"];', "\\N&lt;", "b\nc"]), {'a"];': "red", "b\nc": "blue"})
    lines = reachable_chain(model, 1).to_dot().splitlines()
    assert r'  0 [label="p = (a\"];, b\nc)\nE = (1/2, 1/2)\nN[\\N&amp;lt;] = (1, 1)", style=bold];' in lines
    assert lines[-2:] == ['  0 -> 1 [label="1"];', "}"]


def test_control_characters_are_spelled_out_in_dot():
    model = Model(nx.path_graph(["a", "b\x1b[2J"]), {"a": "red"})
    assert r"N[b\\x1b[2J]" in reachable_chain(model, 1).to_dot()


def storm_answer(model, t, query, folder, value_type):
    stormpy = pytest.importorskip("stormpy")
    chain, file = reachable_chain(model, t), folder / "chain.drn"
    file.write_text(chain.to_drn())
    built = stormpy.build_model_from_drn[value_type(stormpy)](str(file))
    assert (built.nr_states, built.nr_transitions) == (len(chain.states), chain.n_transitions)
    return stormpy.model_checking(built, stormpy.parse_property(query)).get_value(0)


def test_storm_finds_the_same_mean_level(tmp_path):
    model = triangles(delta="1/4")
    answer = storm_answer(model, 4, 'R{"level_0_2"}=? [I=4]', tmp_path, lambda stormpy: float)
    assert answer == pytest.approx(solve(model, 4).domination(2).mean(), rel=1e-12)


def test_storm_finds_the_same_exact_passage(tmp_path):
    model = triangles(delta="1/4")
    answer = storm_answer(model, 4, 'P=? [F<=4 "exhausted_0"]', tmp_path, lambda stormpy: stormpy.Rational)
    assert 0 < Fraction(str(answer)) == first_passage(model, 4, exhaustion(0)).cdf(4)


def test_storm_reads_a_symbolic_chain(tmp_path):
    model = with_symbol(path(4))
    answer = storm_answer(model, 3, 'P=? [F "at_1_1"]', tmp_path, lambda stormpy: stormpy.RationalFunction)
    ours = first_passage(model, 3, lambda before, after: after.position(1) == 1).cdf(3)
    theirs = sympy.sympify(str(answer), {"lam": model.lam})
    assert ours.degree() > 0
    assert sympy.expand(theirs - ours.as_expr()) == 0


def test_refusals():
    with pytest.raises(BudgetExceeded):
        reachable_chain(triangles(), 40)
    with pytest.raises(BudgetExceeded):
        reachable_chain(path(3), 2, max_states=5)
    with pytest.raises(BudgetExceeded, match=r"Try a smaller t or a larger budget$"):
        reachable_chain(path(3, dynamics=Same()), 2, max_states=5)
    with pytest.raises(ValueError, match="not a symbol"):
        _ = reachable_chain(with_symbol(path()), 1).matrix
