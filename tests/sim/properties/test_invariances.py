"""Changes to a model that must not change its law: exactly in the theory, and in law in the simulator."""

from dataclasses import replace
from fractions import Fraction

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pcl_sim import compare, simulate
from pcl_theory import Rules, solve, strategies
from tests.examples import path

STEPS = st.integers(1, 3)
FACTORS = st.sampled_from([Fraction(2), Fraction(1, 3), Fraction(7, 10**6), Fraction(10**9)])


def assert_same_law(model, changed, t, read, read_changed):
    """`read_changed` undoes the change in a state of `changed`."""
    law = solve(model, t).law(read)
    assert solve(changed, t).law(read_changed) == law
    assert compare(law, simulate(changed, t, runs=1000, seed=0).law(read_changed), alpha=1e-9)


def whole(state):
    return state.counts, state.sites, state.energies, state.exhausted


def graph_of(model, names, factor=1):
    graph = nx.empty_graph(sorted(names), nx.DiGraph)
    for i, tail in enumerate(names):
        graph.add_weighted_edges_from((tail, names[j], w * factor) for j, w in model.exact_weights(i).items())
    return graph


@given(strategies.models(), STEPS, st.permutations("abcde"))
def test_renaming_and_reordering_the_vertices(model, t, letters):
    names = letters[: model.n_vertices]
    renamed = model.replace(
        graph=graph_of(model, names),
        labels={names[home]: label for home, label in model.labels.items()},
        starts=[names[start] for start in model.starts],
    )

    def named_back(state):
        counts = tuple(state.counts[renamed.index(name)] for name in names)
        return counts, tuple(map(names.index, state.positions)), state.energies, state.exhausted

    assert_same_law(model, renamed, t, whole, named_back)


@given(strategies.models(), STEPS, FACTORS)
def test_scaling_all_weights(model, t, factor):
    assert_same_law(model, model.replace(graph=graph_of(model, model.vertices, factor)), t, whole, whole)


@given(strategies.models(), STEPS, FACTORS, st.sampled_from([0, -5, Fraction(1, 7)]))
def test_mapping_the_energy_range(model, t, factor, shift):
    ends = tuple(end * factor + shift for end in model.energy_range)
    mapped = model.replace(energy_range=ends, delta=model.delta * factor)

    def mapped_back(state):
        return whole(replace(state, energies=tuple((energy - shift) / factor for energy in state.energies)))

    assert_same_law(model, mapped, t, whole, mapped_back)
    assert np.array_equal(*(simulate(each, 60, runs=20, seed=0).counts for each in (model, mapped)))


def by_home(state):
    model = state.model
    return tuple(
        (home, state.sites[k], state.energies[k], tuple(state.visits(v, k) for v in model.unlabelled))
        for k, home in sorted(enumerate(model.homes), key=lambda pair: pair[1])
    )


def reordered(model, order):
    labels, starts = list(model.labels.items()), model.starts
    return model.replace(labels=dict(labels[k] for k in order), starts=[starts[k] for k in order])


@given(
    strategies.models(min_particles=2, rules=strategies.rule_sets().map(lambda r: replace(r, ties="nobody"))),
    STEPS,
    st.data(),
)
def test_reordering_the_particles_when_nobody_wins_ties(model, t, data):
    order = data.draw(st.permutations(range(model.n_particles)))
    assert_same_law(model, reordered(model, order), t, by_home, by_home)


def test_the_order_of_the_particles_matters_when_the_first_wins_ties():
    model = path(3, rules=Rules(ties="first"))
    assert solve(model, 1).law(by_home) != solve(reordered(model, [1, 0]), 1).law(by_home)
