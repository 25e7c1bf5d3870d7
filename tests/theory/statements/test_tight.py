"""The tight forms hold on any graph, and are attained on the graphs of their proofs."""

import itertools
from fractions import Fraction

import networkx as nx
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pcl_theory import InputError, Model, Rules, chain, solve, strategies
from pcl_theory.statements import lemma1_applies, tight_energy_domain, tight_level_bounds, tight_level_set
from tests.examples import path, tangle


@given(st.integers(1, 4), st.fractions(Fraction(1, 5), 4, max_denominator=12), strategies.rule_sets())
def test_every_tight_energy_occurs_among_homes_with_loops(size, delta, rules):
    labels = {k: k for k in range(size)}
    model = Model([[1] * size] * size, labels, delta=delta, energy_range=(-1, 2), rules=rules)
    states = {model.energy_range: chain.initial_state(model)}
    for t in range(35):
        tight = tight_energy_domain(model, t)
        assert list(tight) == sorted(state.energy(0) for state in states.values())
        assert tight.size == len(states)
        # Nothing that the others do here matters to particle 0.
        moves = ((state, site) for state in states.values() for site in chain.move_law(state, 0))
        states = {(after := chain.advance(x, [site, *range(1, size)])).energy(0): after for x, site in moves}


@given(strategies.models(max_vertices=4), st.integers(0, 4))
def test_no_other_energy_occurs(model, t):
    assume(model.n_columns == model.n_particles)
    assert set(solve(model, t).energy(model.n_particles - 1)) <= set(tight_energy_domain(model, t))


@pytest.mark.parametrize("rules", [r for r in Rules.all() if lemma1_applies(path(rules=r))], ids=str)
def test_every_row_of_counts_occurs_under_each_rule_set_that_is_claimed(rules):
    graph = nx.Graph([(k, end) for k in range(2) for end in ("v", f"leaf {k}")])
    model = Model(graph, {0: "red", 1: "blue"}, lam=1, delta=1, rules=rules)
    assert set(solve(model, 5).vertex_laws(["v"])["v"]) == set(itertools.product(range(1, 5), repeat=2))


@pytest.mark.parametrize(("size", "t"), [(1, 3), (2, 0), (2, 5), (2, 6), (3, 3)])
@pytest.mark.parametrize(("lam", "delta"), [(1, 1), ("3/5", "7/100")])
def test_every_row_of_counts_occurs_with_a_leaf_at_each_home(size, t, lam, delta):
    graph = nx.Graph([(k, end) for k in range(size) for end in ("v", f"leaf {k}")])
    model = Model(graph, {k: k for k in range(size)}, lam=lam, delta=delta)
    solution = solve(model, t)
    assert set(solution.vertex_laws(["v"])["v"]) == set(
        itertools.product(range(1, 2 + (t + 1) // 2), repeat=size)
    )
    levels = sorted(solution.domination("v"))
    assert list(tight_level_set(model, t)) == levels
    assert tight_level_bounds(model, t) == (levels[0], levels[-1])


@given(strategies.models(max_vertices=4, loops=False, directed=False, connected=True), st.integers(0, 4))
def test_no_other_level_occurs(model, t):
    assume(lemma1_applies(model))
    model = model.replace(starts=None)
    assert set(solve(model, t).domination(model.unlabelled[0])) <= set(tight_level_set(model, t))


@pytest.mark.parametrize(
    ("function", "model"),
    [
        (tight_energy_domain, tangle(rules=Rules(teams="shared"))),
        (tight_energy_domain, path().replace(labels={}, starts=[0, 1])),
        (tight_level_set, tangle()),
        (tight_level_set, path(starts=[1, 4])),
        (tight_level_bounds, path(rules=Rules(energy="before"))),
    ],
)
def test_they_refuse_what_their_proofs_do_not_cover(function, model):
    with pytest.raises(InputError, match="tight"):
        function(model, 3)
