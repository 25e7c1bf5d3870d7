"""The kernel's fast paths, which small models never take: long rows, hubs, batches, layouts, pauses."""

import tracemalloc
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from pcl_sim import Sample, compare, simulate, snapshots
from pcl_sim.engine.kernel import plan
from pcl_sim.engine.plan import Plan
from pcl_sim.testing import check_trajectory
from pcl_theory import Distribution, Model, Rules, chain, solve
from tests.examples import every_rule_set, path, tangle
from tests.sim.engine.examples import assert_same_runs, crowd


def sample_with(model, t, runs=4, epsilon=None, **settings):
    planned = Plan(model, [t], 0, epsilon)
    vars(planned.runner).update(settings)
    return Sample(model, t, planned.run(range(runs), lambda steps: None))


def star(leaves, weighted, particles, **options):
    """Particle 0 starts on the hub; the others have homes on leaves and start on the last three leaves."""
    graph = nx.star_graph(leaves)
    if weighted:
        nx.set_edge_attributes(graph, {(0, leaf): 1 + leaf % 5 for leaf in range(1, leaves + 1)}, "weight")
    starts = [0] + [leaves - k % 3 for k in range(1, particles)]
    labels = {k + 1: "ab"[k % 2] for k in range(particles)}
    return Model(graph, labels, starts=starts, **{"delta": "1/1000", **options})


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("teams", ["rivals", "shared"])
@pytest.mark.parametrize(("leaves", "particles"), [(8, 4), (17, 9), (64, 20), (65, 20), (400, 30), (70, 66)])
def test_the_first_move_from_a_long_row_has_the_exact_law(leaves, particles, teams, weighted):
    model = star(leaves, weighted, particles, lam="9/10", rules=Rules(teams=teams))
    exact = Distribution(chain.move_law(chain.initial_state(model), 0))
    assert compare(exact, simulate(model, 1, runs=20_000, seed=1).position(0), alpha=1e-6).passed


def test_later_moves_from_a_hub_follow_the_levels_that_have_risen():
    graph = nx.star_graph(80)
    graph.add_edges_from([("a", 1), ("b", 2), ("c", 3)])
    graph.add_edge(0, 1, weight=20)
    model = Model(graph, {"a": 0, "b": 1, "c": 2}, lam=1, delta="1/1000")
    history, seen, expected = snapshots(model, [60, 61], runs=3000, seed=2), 0, []
    levels = history[60].counts[:, :81] / history[60].counts[:, :81].sum(axis=2, keepdims=True)
    for number in np.flatnonzero(history[60].sites[:, 0] == 0):
        pulls = model.adjacency[[0]].toarray()[0, :81] * levels[number, :, 0]
        expected.append(pulls[1] / pulls.sum())
        seen += history[61].sites[number, 0] == 1
    chances = np.array(expected)
    assert len(chances) > 500
    assert abs(seen - chances.sum()) < 5 * np.sqrt((chances * (1 - chances)).sum())


def test_particles_of_a_later_batch_move_by_their_own_levels():
    graph = nx.complete_graph(3)
    graph.add_edges_from((("home", k), 1) for k in range(130))
    graph.add_edge(0, ("home", 129))
    model = Model(graph, {("home", k): k for k in range(130)}, starts=[2] * 128 + [0, 0], delta="1/1000")
    sample = simulate(model, 1, runs=5000, seed=3)
    for particle in (0, 63, 64, 128, 129):
        exact = Distribution(chain.move_law(chain.initial_state(model), particle))
        assert compare(exact.map(model.vertices.__getitem__), sample.position(particle), alpha=1e-6).passed


@pytest.mark.parametrize("particles", [2, 300])
def test_a_hub_is_not_scanned_at_each_visit(particles):
    """The kernel pauses by the arcs it has read, so the pauses count its work without a clock."""
    model, pauses = star(100_000, True, particles, lam=1, delta="1/1000000"), []
    records = Plan(model, [60_000 // particles], 0, None).run(range(1), pauses.append)
    assert (records.counts[records.vertices == 0] - 1).sum() > 25_000
    assert len(pauses) < 5  # a scan at each visit would make over 1,000


@pytest.mark.parametrize("heavy", [1e300, 1e-300, 1.0])
def test_tiny_weights_decide_when_the_heavy_neighbour_is_a_rivals_home(heavy):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "b", heavy), ("a", "u", 1e-305), ("a", "v", 3e-305)])
    sample = simulate(Model(graph, {"a": 0, "b": 1}, lam=1), 1, runs=5000, seed=4)
    exact = Distribution({"u": Fraction(1, 4), "v": Fraction(3, 4)})
    assert compare(exact, sample.position(0), alpha=1e-6).passed


@every_rule_set
def test_both_layouts_give_the_same_runs(rules):
    model = crowd(rules=rules)
    for t, epsilon in ((150, None), (150, Fraction(1, 17))):
        dense, table = (sample_with(model, t, epsilon=epsilon, sparse=choice) for choice in (False, True))
        assert_same_runs(dense, table)


@pytest.mark.parametrize("t", [0, 1, 300])
@pytest.mark.parametrize("homes", [True, False])
def test_counts_by_column_by_vertex_and_in_tables_give_the_same_runs(t, homes):
    model = crowd(size=600, particles=70)
    model = model if homes else model.replace(labels={}, starts=[0, 1, 600] * 23)
    by_column = sample_with(model, t, sparse=False, by_column=True)
    assert_same_runs(by_column, sample_with(model, t, sparse=False, by_column=False))
    assert_same_runs(by_column, sample_with(model, t, sparse=True))


def test_chosen_runs_can_be_made_again_without_their_counts():
    every = Plan(crowd(), [3, 40], 0, None).run(range(6), lambda steps: None)
    again = Plan(crowd(), [3, 40], 0, None, numbers=np.array([0, 5, 2]), counts=False)
    records = again.run(range(1, 3), lambda steps: None)
    assert np.array_equal(records.sites, every.sites[[10, 11, 4, 5]]) and not len(records.counts)


def test_a_block_is_the_same_after_any_other():
    planned = Plan(crowd(), [3, 40], 0, None)
    first, _, again = (planned.run(runs, lambda steps: None) for runs in (range(3), range(3, 9), range(3)))
    assert all(map(np.array_equal, first, again))


@pytest.mark.parametrize("delta", ["1/2", "1/4", "1/5", "7/100"])
def test_territories_are_kept_from_the_first_step_that_can_need_them(delta):
    model = Model(nx.complete_graph(3), {}, starts=[0, 0], delta=delta, rules=Rules(energy="before"))
    for t, sample in snapshots(model, range(12), runs=2000, seed=0).items():
        assert_same_runs(sample, simulate(model, t, runs=2000, seed=0))


def test_many_long_rows_in_one_batch_have_the_exact_law():
    """Their sums do not fit the scans' room together."""
    graph = nx.complete_graph(61)
    nx.set_edge_attributes(graph, {edge: 1 + sum(edge) % 4 for edge in graph.edges}, "weight")
    model = Model(graph, {k: k for k in range(50)}, lam=1, starts=[(7 * k) % 61 for k in range(50)])
    sample = simulate(model, 1, runs=5000, seed=7)
    for particle in (0, 17, 33, 49):
        exact = Distribution(chain.move_law(chain.initial_state(model), particle))
        assert compare(exact, sample.position(particle), alpha=1e-6).passed


def test_a_run_with_many_rivals_is_possible_at_every_step():
    check_trajectory(sample.state() for sample in snapshots(crowd(), range(12), seed=5).values())


@pytest.mark.parametrize("rules", [Rules(), Rules(ties="first", energy="before")], ids=["paper", "other"])
def test_pauses_change_nothing(rules, monkeypatch):
    model = crowd(rules=rules)
    whole = sample_with(model, 60, sparse=True)
    monkeypatch.setattr(plan, "_EFFORT", 1)
    assert_same_runs(whole, sample_with(model, 60, sparse=True))


def test_full_records_grow_without_loss():
    model = crowd()
    assert_same_runs(sample_with(model, 60), sample_with(model, 60, most_entries=1))


def test_counts_widen_before_they_could_overflow():
    assert Plan(path(), [2**30 - 10], 0, None).runner.integer == np.int32
    assert Plan(path(), [2**30], 0, None).runner.integer == np.int64
    assert_same_runs(sample_with(tangle(), 500), sample_with(tangle(), 500, integer=np.int64))


def test_counts_pass_sixteen_bits():
    sample = simulate(Model([[0, 1], [0, 0]], {0: "red"}), 100_000, runs=1, seed=0)
    assert dict(sample.visits(1)) == {100_001: 1}


@pytest.mark.parametrize("delta", ["1e-40", "1/10", 7])
def test_energies_are_exact_for_any_delta(delta):
    model = tangle(delta=delta, energy_range=("-1/7", "3/10"))
    energy = simulate(model, 5, runs=3000, seed=6).energy(1)
    assert compare(solve(model, 5).energy(1), energy, alpha=1e-6).passed


def test_memory_follows_the_visits_when_rivals_are_many():
    size, particles = 100_000, 5000
    ring = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(size, size))
    model = Model(ring, {20 * k: k % 2 for k in range(particles)})
    sample_with(crowd(), 1, sparse=True)  # compiled outside the measurement
    tracemalloc.start()
    sample = simulate(model, 20, runs=2, seed=0)
    assert sample.visits(1, 0).mean() > 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * size * particles / 50
    with pytest.raises(ValueError, match="ask about single vertices"):
        _ = sample.counts
