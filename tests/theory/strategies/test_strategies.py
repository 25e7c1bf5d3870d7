import itertools
import subprocess
import sys
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import Phase, find, given, settings

from benchmarks import rare_events
from pcl_theory import Rules, solve, strategies
from pcl_theory.statements import trajectory_probability
from tests.examples import path


def smallest(strategy, condition=lambda example: True):
    return find(strategy, condition, settings=settings(max_examples=2000, derandomize=True, database=None))


def test_every_rare_event_is_in_a_tenth_of_the_trajectories():
    shares = rare_events.shares(500)
    assert min(shares.values()) >= 0.1, shares


@given(strategies.graphs(min_vertices=3, max_vertices=7, connected=True))
def test_graphs_keep_their_bounds(graph):
    assert 3 <= len(graph) <= 7
    assert nx.is_connected(graph.to_undirected())


@given(strategies.graphs(directed=False, weighted=False, loops=False))
def test_features_of_graphs_can_be_switched_off(graph):
    assert not graph.is_directed()
    assert not nx.number_of_selfloops(graph)
    assert not nx.get_edge_attributes(graph, "weight")


@given(strategies.models(min_vertices=4, max_vertices=8, min_particles=2, max_particles=7, rules=Rules()))
def test_models_keep_their_bounds(model):
    assert 4 <= model.n_vertices <= 8
    assert 2 <= model.n_particles < model.n_vertices
    assert model.rules == Rules()


@given(strategies.trajectories(min_steps=2, max_steps=5))
def test_trajectories_keep_their_bounds_and_are_possible(states):
    assert 3 <= len(states) <= 6
    assert trajectory_probability(states) > 0


@given(strategies.states(path(delta="1/2"), min_steps=4, max_steps=4))
def test_states_are_reachable(state):
    assert state in solve(state.model, 4).states()


def test_all_sixteen_rule_sets_occur_and_shrink_to_the_default():
    assert smallest(strategies.rule_sets()) == Rules()
    for rules in Rules.all():
        assert smallest(strategies.rule_sets(), rules.__eq__) == rules


def test_graphs_shrink_to_a_short_unweighted_path():
    assert len(smallest(strategies.graphs())) == 1
    graph = smallest(strategies.graphs(), lambda graph: len(graph) > 3)
    assert nx.utils.graphs_equal(graph, nx.path_graph(4))


def test_models_shrink_to_the_smallest_graph_and_plainest_numbers():
    model = smallest(strategies.models(), lambda model: model.n_particles == 2)
    assert (model.n_vertices, model.starts, model.rules) == (3, model.homes, Rules())
    assert (model.lam, model.delta, model.energy_range) == (Fraction(3, 5), 1, (0, 1))
    assert set(model.adjacency.data) == {1}


def test_trajectories_shrink_to_the_first_exhaustion():
    states = smallest(
        strategies.trajectories(), lambda run: any(itertools.chain(*(s.exhausted for s in run)))
    )
    assert (len(states), states[0].model.n_vertices) == (2, 3)


@pytest.mark.parametrize(
    ("strategy", "options", "message"),
    [
        (strategies.graphs, {"min_vertices": 0}, "min_vertices must be at least 1"),
        (strategies.graphs, {"min_vertices": 6}, "max_vertices must be at least 6"),
        (strategies.models, {"max_vertices": 2, "min_particles": 2}, "max_vertices must be above"),
        (strategies.models, {"rules": "first"}, "rules must be"),
        (strategies.states, {"max_steps": 1.5}, "max_steps must be a whole number"),
        (strategies.trajectories, {"model": 3}, "model must be"),
    ],
)
def test_bad_bounds_are_refused_at_once(strategy, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        strategy(**options)


@pytest.mark.parametrize(
    ("name", "strategy", "is_wrong"),
    [
        ("graph", strategies.graphs(directed=True, weighted=True), lambda graph: graph.size("weight") > 3),
        ("graph", strategies.graphs(), lambda graph: len(graph) > 2),
        ("state", strategies.states(max_steps=3), lambda state: any(state.exhausted)),
        ("states", strategies.trajectories(max_steps=3), lambda states: len(states) > 2),
    ],
)
def test_a_failure_prints_code_that_rebuilds_its_example(name, strategy, is_wrong):
    seen, rebuilt = [], {}

    @settings(phases=[Phase.generate], report_multiple_bugs=False)
    @given(strategy)
    def claim(example):
        seen.append(example)
        assert not is_wrong(example)

    with pytest.raises(AssertionError) as failure:
        claim()
    [code] = [note for note in failure.value.__notes__ if "import networkx" in note]
    exec(code, rebuilt)
    if name == "graph":
        assert type(rebuilt[name]) is type(seen[-1]) and nx.utils.graphs_equal(rebuilt[name], seen[-1])
    else:
        assert list(np.ravel(rebuilt[name])) == list(np.ravel(seen[-1]))


FIRST_TEST = """
import pcl_sim, pcl_theory
from hypothesis import HealthCheck, given, settings
from numba.core import event
from pcl_theory import strategies

@settings(database=None, deadline=None, derandomize=True, max_examples=40, suppress_health_check=HealthCheck)
@given(strategies.models(homes=None))
def first(model):
    with event.install_recorder("numba:compiler_lock") as loading:  # taken to compile, and to read the cache
        pcl_theory.solve(model, 3).domination(model.unlabelled[0])
        pcl_sim.simulate(model, 3, runs=50, seed=0).domination(model.unlabelled[0])
    assert not loading.buffer

first()
"""


def test_no_example_of_a_first_test_waits_for_a_kernel():
    subprocess.run([sys.executable, "-c", FIRST_TEST], check=True)
