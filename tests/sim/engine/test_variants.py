"""Runs of a variant that is more than local, on the readable chain."""

import itertools
import pickle
import tracemalloc
from collections import Counter
from fractions import Fraction

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gallery.dynamics import Same
from pcl_sim import compare, load, save, simulate, snapshots, summarize, trajectory
from pcl_sim.engine import variants
from pcl_sim.engine.plan import Plan
from pcl_theory import Distribution, Dynamics, chain, strategies
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.variants import SavedVariant
from tests.examples import path, tangle, triangles, variant
from tests.sim.engine.examples import assert_same_runs, assert_same_summary, models_without_homes
from tests.sim.engine.test_ensembles import largest_change
from tests.theory.solver.reference import layers


class Unequal(Dynamics):
    """Squared levels, and energies that are no whole number of Δs."""

    def preferential_move(self, state, particle):
        weights = state.model.exact_weights(state.sites[particle])
        squares = {head: w * chain.level(state, head, particle) ** 2 for head, w in weights.items()}
        return squares if any(squares.values()) else weights

    def next_energy(self, state, particle, owns):
        low, high = state.model.energy_range
        energy = state.energies[particle]
        return (energy + high) / 2 if owns else max(low, energy - state.model.delta * Fraction(9, 7))


class Rounded(Unequal):
    def preferential_move(self, state, particle):
        return {head: np.float32(w) for head, w in super().preferential_move(state, particle).items()}


class Counting(Dynamics):
    def __init__(self):
        self.asked = Counter()

    def move_law(self, state, particle):
        self.asked[state, particle] += 1
        return super().move_law(state, particle)


def exact_states(model, t):
    return Distribution(list(layers(chain.initial_state(model), t))[-1])


@given(strategies.models() | models_without_homes(), st.integers(0, 2), st.integers(0, 2**32))
def test_generated_models_have_the_law_of_the_chain(model, t, seed):
    model = model.replace(dynamics=Unequal())
    assert compare(exact_states(model, t), simulate(model, t, runs=500, seed=seed).states(), alpha=1e-9)


@pytest.mark.parametrize("dynamics", [Unequal(), Rounded()], ids=["fractions", "floats"])
def test_a_variant_has_its_own_law_and_not_the_papers(dynamics):
    sample = simulate(path(delta="1/4", dynamics=dynamics), 5, runs=10_000, seed=0)
    exact = exact_states(path(delta="1/4", dynamics=Unequal()), 5)
    assert compare(exact, sample.states(), alpha=1e-6)
    assert compare(exact.map(lambda state: state.energy(1)), sample.energy(1), alpha=1e-6)
    papers = exact_states(path(delta="1/4"), 5).map(lambda state: state.counts)
    assert not compare(papers, sample.joint_visits(), alpha=1e-6)


def test_a_trajectory_follows_the_variant():
    states = trajectory(tangle(dynamics=Unequal()), 30, seed=1)
    assert len(states) == 31
    assert all(after in dict(chain.successors(before)) for before, after in itertools.pairwise(states))
    assert states == trajectory(tangle(dynamics=Unequal()), 30, seed=1)


def test_a_run_depends_only_on_the_seed_and_its_number(monkeypatch):
    given = {"model": triangles(dynamics=Unequal()), "runs": 60, "seed": 3}
    sample = simulate(t=6, **given)
    np.testing.assert_array_equal(simulate(given["model"], 6, runs=5, seed=3).counts, sample.counts[:5])
    assert_same_runs(sample, snapshots(times=[0, 6, 8], **given)[6])
    assert_same_summary(sample.summary(bins=3), summarize(t=6, bins=3, **given))
    monkeypatch.setattr("pcl_sim.engine.parallel._LEAST_BLOCK_MOVES", 1)
    monkeypatch.setattr(variants, "_MOST_BYTES", 20_000)
    assert_same_runs(sample, simulate(t=6, n_jobs=3, **given))
    with joblib.parallel_config("loky", n_jobs=2):
        assert_same_runs(sample, simulate(t=6, **given))


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_each_state_is_worked_out_once(n_jobs):
    model = path(dynamics=Counting())
    simulate(model, 3, runs=20_000, seed=0, n_jobs=n_jobs)
    assert set(model.dynamics.asked.values()) == {1}


def test_the_blocks_that_reach_one_process_share_their_states():
    sent = pickle.dumps(Plan(path(dynamics=Unequal()), [3], 0, None))
    assert pickle.loads(sent).runner._chain is pickle.loads(sent).runner._chain


GROWING = variant(next_memory=lambda self, state, arrivals: (*(state.memory or ()), 0))


@pytest.mark.parametrize("dynamics", [Same(), GROWING], ids=["plain", "growing memory"])
def test_a_long_run_stays_within_its_memory(monkeypatch, dynamics):
    monkeypatch.setattr(variants, "_MOST_BYTES", 200_000)
    model = triangles(dynamics=dynamics)
    simulate(model, 1000, runs=1, seed=0)  # fills the chain's own caches of levels
    tracemalloc.start()
    simulate(model, 1000, runs=1, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500_000  # all 1000 states would take 3 MB


def test_a_run_stops_at_the_first_change_below_epsilon():
    model, epsilon = triangles(dynamics=Unequal()), Fraction(1, 6)
    history = snapshots(model, range(9), runs=25, seed=6)
    stopped = simulate(model, 8, runs=25, seed=6, epsilon=epsilon)
    assert len(set(stopped.steps)) > 2
    for run in range(25):
        states = [sample.state(run) for sample in history.values()]
        stop = next((s for s in range(1, 8) if largest_change(states[s - 1], states[s]) < epsilon), 8)
        assert (stopped.steps[run], stopped.state(run)) == (stop, states[stop])
    assert len(trajectory(path(3, dynamics=Unequal()), 100, seed=0, epsilon=1e-9)) == 2


def test_progress_is_heard_within_a_run_and_can_stop_it():
    def stop(done, total):
        raise KeyboardInterrupt(done, total)

    with pytest.raises(KeyboardInterrupt) as caught:
        simulate(triangles(dynamics=Same()), 10**9, runs=1, seed=0, progress=stop)
    assert caught.value.args[0] < caught.value.args[1] == 10**9


def test_energies_are_saved_exactly(tmp_path):
    history = snapshots(tangle(dynamics=Unequal()), [0, 70], runs=4, seed=0)
    save(history, tmp_path / "runs.pcl")
    for copy in (load(tmp_path / "runs.pcl"), pickle.loads(pickle.dumps(history))):
        for t, sample in history.items():
            assert [copy[t].state(run) for run in range(4)] == [sample.state(run) for run in range(4)]


@pytest.mark.parametrize("run", [simulate, summarize, trajectory])
def test_mistakes_are_named_and_never_fall_back_on_the_paper(run):
    class Negative(Dynamics):
        def random_move(self, state, particle):
            return {0: -1}

    class Overflowing(Dynamics):
        def move_law(self, state, particle):
            return {0: 1e308, 1: 1e308}

    with pytest.raises(InputValueError, match=r"Negative\.random_move.*negative"):
        run(path(dynamics=Negative()), 1)
    with pytest.raises(InputValueError, match=r"Overflowing\.move_law"):
        run(path(dynamics=Overflowing()), 1)
    with pytest.raises(InputValueError, match="needs the code"):
        run(path(dynamics=SavedVariant("Mine()")), 0)
