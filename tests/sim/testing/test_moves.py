import itertools
import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from benchmarks.gallery import bugs
from benchmarks.gallery.batch import Batch
from benchmarks.gallery.dynamics import Power
from benchmarks.gallery.variants import JumpsByDegree, PowerBatch, WithoutHomes
from pcl_sim import trajectory
from pcl_sim.testing import ConformanceError, check_moves
from pcl_sim.testing.departures import Departures
from pcl_theory import Model, chain, strategies
from pcl_theory.paths import replay
from tests.examples import every_rule_set, path, tangle

CLUB = Model(nx.karate_club_graph(), {0: "red", 33: "blue"}, delta="1/4")


def failure(model, positions):
    with pytest.raises(ConformanceError) as caught:
        check_moves(model, positions)
    return caught.value


@settings(max_examples=25)
@given(strategies.trajectories(strategies.models(homes=None, max_particles=2, max_vertices=4), max_steps=6))
def test_the_mean_of_every_likelihood_ratio_is_at_most_one(states):
    model, means = states[0].model, 0
    for after, probability in chain.successors(states[-1]):
        [moves] = replay.replay(model, [[state.sites for state in (*states, after)]])
        ratios = np.array(list(Departures(model).likelihood_ratios(moves).values()))
        means += float(probability) * ratios[:, -model.n_particles :].prod(axis=1)
    assert means.max() < 1 + 1e-9


@every_rule_set
def test_right_runs_pass(rules):
    model = tangle(rules=rules)
    assert check_moves(model, Batch.positions(model, 150, 10, 0)) > 0.001
    model = model.replace(labels={}, starts=[1, 1, 2])
    assert check_moves(model, WithoutHomes.positions(model, 150, 10, 0)) > 0.001


def test_p_values_are_valid():
    p_values = np.array([check_moves(CLUB, run) for run in Batch.positions(CLUB, 100, 150, 0)])
    assert all(np.mean(p_values <= level) <= level for level in (0.02, 0.1, 0.5))
    assert p_values.min() < 0.5


@pytest.mark.parametrize(
    ("wrong", "steps", "departure"),
    [
        (bugs.LambdaSwapped, 3000, "λ is about 0.4"),
        (bugs.WeightsIgnored, 500, "the weights are ignored"),
        (bugs.CountsForLevels, 500, "counts stand in for the levels"),
        (bugs.JumpsHome, 500, "jumps strongly favour the particle's home"),
        (bugs.SharedRandomNumber, 500, "the particles are not independent"),
        (bugs.FullRecharge, 500, "of exhausted particle"),
    ],
)
def test_a_failure_names_the_departure(wrong, steps, departure):
    assert departure in str(failure(CLUB, wrong.positions(CLUB, steps, 4, 0)))


def test_the_step_of_a_failure_is_the_first_at_which_it_shows():
    [run] = Batch.positions(CLUB.replace(lam=0), 1500, 1, 0)
    step = failure(CLUB, run).t
    assert failure(CLUB, run[: step + 1]).t == step
    assert check_moves(CLUB, run[: step - 7]) > 1e-6


def test_a_fault_that_begins_late_is_caught_soon_after():
    right = Batch.positions(CLUB, 1000, 10, 0)
    error = failure(CLUB, [*right, *bugs.WeightsIgnored.positions(CLUB, 600, 1, 1)])
    assert str(error).startswith("run 10, step") and "weights" in str(error)


def test_a_bias_that_no_departure_names_is_learned():
    other = nx.karate_club_graph()
    for neighbour in other[13]:
        other[13][neighbour]["weight"] *= 3
    assert failure(CLUB, Batch.positions(CLUB.replace(graph=other), 500, 4, 0))


def test_jumps_among_more_vertices_than_are_listed():
    graph = nx.DiGraph((leaf, leaf % 3) for leaf in range(200))
    model = Model(graph, {}, starts=[0, 0], delta=1)
    right, wrong = WithoutHomes.positions(model, 2, 500, 0), JumpsByDegree.positions(model, 2, 500, 0)
    assert check_moves(model, right) > 0.01
    assert failure(model, wrong).t == 2


def test_a_variant_is_held_against_its_own_methods():
    model = CLUB.replace(dynamics=Power(4))
    assert check_moves(model, PowerBatch.positions(model, 300, 2, 0)) > 0.01
    assert failure(model, Batch.positions(model, 600, 2, 0))


def test_an_impossible_run_fails_at_its_step():
    assert failure(path(), [(1, 4)]).t == 0
    error = failure(path(lam=1), [(0, 4), (1, 3), (2, 2), (3, 3), (4, 2)])
    assert str(error) == "step 4: move (eq. 1) of particle 0: from 3 to 4 has probability 0"


def test_how_the_moves_are_batched_changes_nothing_much(monkeypatch):
    states, steps = trajectory(CLUB.replace(lam=0.2), 300, seed=0), []
    whole = check_moves(CLUB, states, alpha=1e-300, progress=lambda *step: steps.append(step))
    monkeypatch.setattr(replay, "_OPTIONS_AT_ONCE", 500)
    assert math.log(check_moves(CLUB, states, alpha=1e-300)) == pytest.approx(math.log(whole), abs=1)
    assert steps == list(zip(range(1, 301), itertools.repeat(300)))
