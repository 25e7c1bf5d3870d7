"""Merging twins changes no answer."""

import itertools
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcl_theory import BudgetExceeded, Model, chain, first_passage, solve, strategies
from pcl_theory.engines.packed.encoding import Encoding
from pcl_theory.paths import capture, exhaustion, stop_rule
from pcl_theory.runtime.budget import Budget
from pcl_theory.symbolic import evaluate, with_symbol
from tests.examples import every_rule_set
from tests.theory.solver.reference import answers, readable_states
from tests.theory.solver.test_bounds import assert_contains


@st.composite
def models_with_twins(draw):
    """Each vertex of a small graph becomes a class of twins; then one arc may spoil a class."""
    sizes = draw(
        st.lists(st.sampled_from([1, 2, 3, 4, 7]), min_size=1, max_size=3).filter(lambda s: sum(s) > 2)
    )
    weight = st.sampled_from([1, 1, 0, 2])
    between = np.array([[draw(weight) for _ in sizes] for _ in sizes])
    between = between if draw(st.booleans()) else np.maximum(between, between.T)
    classes = np.repeat(np.arange(len(sizes)), sizes)
    matrix = between[classes][:, classes]
    np.fill_diagonal(matrix, np.array([draw(st.sampled_from([0, 0, 1, 3])) for _ in sizes])[classes])
    vertex = st.integers(0, len(matrix) - 1)
    if draw(st.booleans()):
        matrix[draw(vertex), draw(vertex)] += 1
    homes = draw(st.lists(vertex, max_size=3, unique=True))
    particles = len(homes) or draw(st.integers(1, 3))
    starts = st.lists(vertex, min_size=particles, max_size=particles)
    return Model(
        matrix,
        {home: draw(st.sampled_from("abc")) for home in homes},
        starts=draw(st.none() | starts if homes else starts),
        lam=draw(st.sampled_from(["3/5", 1, 0])),
        delta=draw(st.sampled_from([1, "1/3", "7/100"])),
        rules=draw(strategies.rule_sets()),
    )


def affordable_steps(model, max_states):
    for t in range(1, 7):
        try:
            solve(model, t, arithmetic="float", max_states=max_states).state_counts()
        except BudgetExceeded:
            return t - 1
    return t


def laws(result):
    model = result.model
    truth = {vertex: model.classes[vertex // 3 % len(model.classes)] for vertex in model.vertices}
    yield from result.vertex_laws().values()
    yield from (result.territory(0), result.position(model.n_particles - 1), result.energy(0))
    yield result.joint_visits(model.vertices[-2:])
    if model.unlabelled:
        yield result.accuracy(truth)
        yield result.law(lambda state: state.prediction(model.unlabelled[-1]))


@given(models_with_twins())
def test_reduced_and_unreduced_answers_are_equal(model):
    t = affordable_steps(model, 30_000)
    assert list(laws(solve(model, t))) == list(laws(solve(model, t, symmetry=False)))
    for vertex in model.unlabelled[::3]:  # alone, a vertex lets the solver forget the most
        assert solve(model, t).visits(vertex) == solve(model, t, symmetry=False).visits(vertex)


@given(models_with_twins(), st.integers(1, 20))
def test_every_arithmetic_agrees_with_the_readable_chain(model, keep):
    t, states = readable_states(chain.initial_state(model), 4, max_states=200)
    for law, true in answers(solve(model, t), states):
        assert law == true
    for options in ({"arithmetic": "float"}, {"keep": keep}):
        for law, true in answers(solve(model, t, **options), states):
            assert_contains(law, true)
    general = laws(solve(with_symbol(model), t))
    assert [evaluate(law, model.lam) for law in general] == list(laws(solve(model, t)))


@given(models_with_twins(), st.data())
def test_first_passage_merges_twins_too(model, data):
    t = affordable_steps(model, 1000)
    ready = data.draw(st.sampled_from([stop_rule("1/3"), exhaustion(0), *map(capture, model.unlabelled)]))
    assert first_passage(model, t, ready) == first_passage(
        model, t, lambda before, after: ready(before, after)
    )


@every_rule_set
def test_a_class_larger_than_the_particles_can_visit(rules):
    model = Model(nx.complete_graph(14), {0: "a", 1: "b"}, delta=1, rules=rules)
    encoding = Encoding(chain.initial_state(model), 3, Budget(), energies=False, roles={})
    assert encoding.idle == 10
    reduced, whole = solve(model, 3), solve(model, 3, symmetry=False)
    assert (reduced.visits(13), reduced.territory(0)) == (whole.visits(13), whole.territory(0))


def test_a_start_from_another_state_tells_twins_apart():
    model = Model(nx.complete_graph(7), {0: "a", 1: "b"}, delta="1/2")
    state = chain.make_state(model, visits={2: (3, 1), 3: (3, 1)}, positions=(4, 1), energies=(0, 1))
    assert list(laws(solve(model, 3, initial=state))) == list(
        laws(solve(model, 3, initial=state, symmetry=False))
    )


@pytest.mark.parametrize("size", [30, 300])
def test_the_states_do_not_grow_with_a_clique(size):
    model = Model(nx.complete_graph(size), {0: "a", 1: "b"}, lam=0)
    law = solve(model, 4, max_states=3000).visits(size - 1)
    step = Fraction(1, size - 1)
    on_it = itertools.accumulate(range(3), lambda p, _: (1 - p) * step, initial=step)
    assert law.mean() == 1 + sum(on_it)
    with pytest.raises(BudgetExceeded):
        solve(model, 4, max_states=3000, symmetry=False).visits(size - 1)


def test_pruning_misses_less_with_twins_merged():
    model = Model(nx.complete_graph(8), {0: "a", 1: "b"})
    merged, apart = (solve(model, 4, keep=500, symmetry=on).domination(5) for on in (True, False))
    assert merged.missing < apart.missing / 10


def test_no_vertex_is_in_two_classes():
    for size in range(4, 12):
        graph = nx.complete_graph(size)
        graph.add_weighted_edges_from((vertex, size, 2) for vertex in range(size))
        start = chain.initial_state(Model(graph, {size: "red"}))
        assert Encoding(start, 2, Budget(), energies=False, roles={}).twins == [list(range(size))]
