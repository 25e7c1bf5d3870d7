"""The family of small models, and the regimes of Δ."""

import itertools
from collections import Counter
from fractions import Fraction

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcl_theory import Rules, chain, strategies
from pcl_theory.conjectures import delta_regimes, small_models
from pcl_theory.conjectures.regimes import standard_delta, varied_deltas
from tests.examples import path
from tests.theory.conjectures.examples import Lazy


def canonical(size, edges, sites):
    """The least renaming, by brute force."""
    return min(
        (tuple(to[site] for site in sites), tuple(sorted(tuple(sorted((to[u], to[v]))) for u, v in edges)))
        for to in itertools.permutations(range(size))
    )


def test_the_family_has_the_known_sizes_and_starts_with_the_smallest():
    models = small_models(6)
    assert Counter(model.n_vertices for model in models) == {3: 4, 4: 23, 5: 162, 6: 1549}
    sizes = [(model.n_vertices, model.adjacency.nnz) for model in models]
    assert sizes == sorted(sizes)


@pytest.mark.parametrize(
    ("size", "particles", "homes", "loops"),
    [(4, 2, True, False), (4, 3, True, False), (3, 2, True, True), (4, 2, False, False), (3, 1, False, True)],
)
def test_every_placing_comes_once(size, particles, homes, loops):
    pairs = [(u, v) for u in range(size) for v in range(u if loops else u + 1, size)]
    edge_sets = [edges for n in range(len(pairs) + 1) for edges in itertools.combinations(pairs, n)]
    expected = {
        canonical(size, edges, sites)
        for edges in edge_sets
        if len(graph := nx.Graph(edges)) == size and nx.is_connected(graph)
        for sites in itertools.product(range(size), repeat=particles)
        if len(set(sites)) == particles or not homes
    }
    models = small_models(size, min_vertices=size, particles=particles, homes=homes, loops=loops)
    found = [canonical(size, nx.Graph(model.adjacency).edges, model.starts) for model in models]
    assert sorted(found) == sorted(expected)
    assert {bool(model.homes) for model in models} == {homes}


def test_teams_rules_options_and_a_filter():
    models = small_models(
        4, particles=["a", "a", "b"], rules=Rules.all(), delta=1, where=lambda m: m.adjacency.nnz == 12
    )
    assert [model.rules for model in models] == list(Rules.all())
    assert {(model.particle_classes, model.delta) for model in models} == {(("a", "a", "b"), 1)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_vertices": 8}, "ends at 7"),
        ({"max_vertices": 2}, "at least 3 vertices"),
        ({"max_vertices": 7, "rules": Rules.all()}, "more than 100,000"),
        ({"particles": 10**9}, "at most 7 particles"),
        ({"particles": "ab"}, "whole number"),
        ({"particles": ["a"], "homes": False}, "no classes"),
        ({"rules": []}, "empty"),
        ({"rules": "first"}, "must be a Rules"),
        ({"where": 1}, "must be a function"),
        ({"starts": [0, 1]}, "no option 'starts'"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        small_models(**arguments)


def walk_law(model, t):
    """The law of the counts and positions at every step, by the readable chain."""
    layer, laws = {chain.initial_state(model): Fraction(1)}, []
    for _ in range(t):
        following, law = Counter(), Counter()
        for state, mass in layer.items():
            for after, probability in chain.successors(state):
                following[after] += mass * probability
                law[after.counts, after.sites] += mass * probability
        layer = following
        laws.append(law)
    return laws


@given(
    strategies.models(max_vertices=3, max_particles=2),
    st.integers(0, 5),
    st.fractions("1/12", "3/2", max_denominator=24),
    st.booleans(),
)
def test_a_regime_has_one_law(model, t, share, homes):
    if not homes:
        model, t = model.replace(labels={}, starts=[model.vertices[i] for i in model.starts]), min(t, 3)
    delta = share * (model.energy_range[1] - model.energy_range[0])
    [regime] = [regime for regime in delta_regimes(model, t) if regime.low <= delta < regime.high]
    assert regime.low <= regime.delta < regime.high
    standard = standard_delta(model, delta, t)
    assert standard == standard_delta(model, regime.delta, t)
    laws = [walk_law(model.replace(delta=each), t) for each in {delta, regime.delta, standard}]
    assert all(law == laws[0] for law in laws)


@pytest.mark.parametrize("labels", [{0: "a", 2: "b"}, {0: "a", 1: "b", 3: "c"}])
def test_regimes_share_a_standard_delta_only_if_they_share_a_law(labels):
    model = path(max(labels) + 1, rules=Rules(ties="first")).replace(labels=labels)
    for t in range(8 if len(labels) == 2 else 5):
        for regime in delta_regimes(model, t):
            standard = standard_delta(model, regime.delta, t)
            if standard != regime.delta:
                assert walk_law(model.replace(delta=standard), t) == walk_law(
                    model.replace(delta=regime.delta), t
                )


def test_varied_deltas_meet_every_regime():
    model = path(energy_range=(1, 4))
    for regime in delta_regimes(model, 4):
        assert any(regime.low < delta < regime.high for delta in varied_deltas(model, 4)[1:])


def test_a_variant_has_no_regimes():
    with pytest.raises(ValueError, match=r"does not support the dynamics Lazy\(weight=1\)"):
        delta_regimes(path(dynamics=Lazy(1)), 3)
