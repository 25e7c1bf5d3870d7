"""Particles without homes: the stepper and the kernel against the readable chain."""

import random
from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pcl_sim import compare, simulate, summarize, trajectory
from pcl_sim.engine import stepper
from pcl_theory import Distribution, Model, chain
from tests.examples import every_rule_set
from tests.sim.engine.examples import assert_same_summary, models_without_homes
from tests.theory.solver.reference import layers

ALPHA = 1e-9


def exact_states(model, t):
    return Distribution(list(layers(chain.initial_state(model), t))[-1])


def assert_both_have_the_exact_law(model, t, seed):
    exact = exact_states(model, t)
    assert compare(exact, simulate(model, t, runs=5000, seed=seed).states(), alpha=ALPHA)
    walked = Counter(trajectory(model, t, seed=seed + run)[-1] for run in range(100))
    assert compare(exact, Distribution(walked, "simulated"), alpha=ALPHA)


@given(models_without_homes(), st.integers(0, 2), st.integers(0, 2**32))
def test_generated_models_have_the_exact_law(model, t, seed):
    assert_both_have_the_exact_law(model, t, seed)


@every_rule_set
def test_particles_that_are_soon_exhausted_have_the_exact_law(rules):
    model = Model(nx.path_graph(3), {}, starts=[0, 0], delta="1/2", rules=rules)
    assert exact_states(model, 1).map(lambda state: any(state.exhausted)).prob(True) == 1
    assert_both_have_the_exact_law(model, 4, seed=0)


def test_a_particle_that_owns_nothing_jumps_to_any_vertex():
    graph = nx.path_graph(2)
    graph.add_nodes_from([2, 3])
    model = Model(graph, {}, starts=[0, 0], delta=1)
    anywhere = Distribution(dict.fromkeys(range(4), Fraction(1, 4)))
    assert compare(anywhere, simulate(model, 2, runs=2000, seed=0).position(1), alpha=ALPHA)
    tied, generator = trajectory(model, 1, seed=0)[-1], random.Random(0)
    jumps = Counter(stepper.step(tied, generator).sites[1] for _ in range(400))
    assert compare(anywhere, Distribution(jumps, "simulated"), alpha=ALPHA)


@given(models_without_homes(), st.integers(0, 9))
def test_a_summary_counts_every_vertex(model, t):
    sample, summary = simulate(model, t, runs=30, seed=1), summarize(model, t, runs=30, seed=1, bins=3)
    assert_same_summary(summary, sample.summary(bins=3))
    counts = sample.counts
    assert ((counts - 1).sum(axis=1) == t + 1).all()
    np.testing.assert_allclose(summary.mean, (counts / counts.sum(axis=2, keepdims=True)).mean(axis=0))
    np.testing.assert_allclose(summary.reached, (counts > 1).any(axis=2).mean(axis=0))
