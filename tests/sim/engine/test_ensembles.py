"""Seeds, summaries, snapshots, the stop rule and bad input."""

import copy
import itertools
import pickle
import random
import tracemalloc
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
import sympy

from pcl_sim import compare, load, save, simulate, snapshots, summarize, trajectory
from pcl_theory import Distribution, Rules
from pcl_theory.problem.errors import InputError
from tests.examples import path, tangle, triangles
from tests.sim.engine.examples import assert_same_runs, assert_same_summary, crowd


def test_a_run_depends_only_on_the_seed_and_its_number():
    few, many = (simulate(tangle(), 30, runs=runs, seed=7) for runs in (10, 50_000))
    np.testing.assert_array_equal(few.counts, many.counts[:10])


def test_neighbouring_seeds_share_no_runs():
    samples = [simulate(crowd(), 20, runs=20, seed=seed) for seed in (0, 1, 2**64, 2**200)]
    assert len({run.tobytes() for sample in samples for run in sample.counts}) == 80


def test_a_fresh_seed_is_kept_and_the_global_generators_are_left_alone():
    before = random.getstate(), np.random.get_state()[1].tobytes()  # noqa: NPY002
    first, second = simulate(tangle(), 30, runs=20), simulate(tangle(), 30, runs=20)
    trajectory(tangle(), 3, seed=0)
    assert first.seed != second.seed
    assert_same_runs(first, simulate(tangle(), 30, runs=20, seed=first.seed))
    assert before == (random.getstate(), np.random.get_state()[1].tobytes())  # noqa: NPY002


@pytest.mark.parametrize("model", [tangle(), tangle(rules=Rules(teams="shared")), path(9)], ids=range(3))
def test_a_summary_has_the_figures_of_the_sample(model):
    sample, summary = simulate(model, 5, runs=300, seed=1), summarize(model, 5, runs=300, seed=1, bins=4)
    assert_same_summary(summary, sample.summary(bins=4))
    for row, vertex in enumerate(model.vertices):
        assert summary.undecided[row] == sample.prediction(vertex).prob(None)
        assert summary.reached[row] == sample.reached(vertex).prob(True)
        for team, label in enumerate(model.classes):
            law = sample.team_domination(vertex, label)
            figures = [getattr(summary, name)[row, team] for name in ("mean", "var", "mean_error")]
            assert figures == pytest.approx([law.mean(), law.var(), law.mean_error()], abs=1e-12)
            assert summary.frequencies[row, team] == sample.prediction(vertex).prob(label)
            bins = [law.bins(4).count(Fraction(edge, 4)) for edge in range(4)]
            assert summary.histograms[row, team].tolist() == bins
    arrivals = (sample.counts - 1).mean(axis=0) @ np.eye(2)[list(model.column_teams)]
    arrivals[list(model.homes)] = 0
    np.testing.assert_allclose(summary.visits, arrivals)


def test_a_summary_of_some_vertices_is_part_of_the_whole():
    whole = summarize(tangle(), 9, runs=50, seed=1).to_frame().set_index(["vertex", "class"])
    part = summarize(tangle(), 9, runs=50, seed=1, vertices=[2, 0, 2]).to_frame()
    assert part["vertex"].tolist() == [2, 2, 0, 0]
    assert part.set_index(["vertex", "class"]).equals(whole.loc[[2, 0]])


def test_the_memory_of_a_summary_does_not_grow_with_the_runs():
    def peak(runs):
        tracemalloc.start()
        summarize(triangles(), 5, runs=runs, seed=0, bins=10)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(1_000_000) < 1.2 * peak(50_000)


@pytest.mark.parametrize("model", [tangle(), crowd()], ids=["dense", "sparse"])
def test_snapshots_are_the_samples_at_those_times(model):
    history = snapshots(model, [200, 0, 3, 3, np.int64(1)], runs=7, seed=5)
    assert list(history) == [0, 1, 3, 200]
    for time, sample in history.items():
        assert_same_runs(sample, simulate(model, time, runs=7, seed=5))


def largest_change(before, after):
    rows = zip(before.levels, after.levels, strict=True)
    return max(sum(abs(x - y) for x, y in zip(*pair, strict=True)) for pair in rows)


@pytest.mark.parametrize("epsilon", [Fraction(1, 6), Fraction(1, 6) + Fraction(1, 10**30), 0.05, "1e-40", 7])
@pytest.mark.parametrize("model", [triangles(), tangle(), tangle(rules=Rules(teams="shared"))], ids=range(3))
def test_a_run_stops_at_the_first_change_strictly_below_epsilon(model, epsilon):
    t, runs, limit = 12, 25, Fraction(str(epsilon))
    history = snapshots(model, range(t + 1), runs=runs, seed=6)
    stopped = simulate(model, t, runs=runs, seed=6, epsilon=epsilon)
    for run in range(runs):
        states = [sample.state(run) for sample in history.values()]
        stop = next((s for s in range(1, t) if largest_change(states[s - 1], states[s]) < limit), t)
        assert (stopped.steps[run], stopped.state(run)) == (stop, states[stop])
    assert summarize(model, t, runs=runs, seed=6, epsilon=epsilon).mean_steps == stopped.steps.mean()


def test_the_stop_rule_can_fire_at_once():
    assert simulate(path(3), 100, runs=3, seed=0, epsilon=1e-9).steps.tolist() == [1, 1, 1]
    assert len(trajectory(path(3), 100, seed=0, epsilon=1e-9)) == 2


def test_under_the_stop_rule_t_may_be_only_a_safeguard():
    assert summarize(path(3), 10**15, runs=1000, seed=0, epsilon=1e-9).mean_steps == 1
    assert len(trajectory(path(3), 10**30, seed=0, epsilon=1e-9)) == 2


def test_results_stay_read_only_when_copied_pickled_or_loaded(tmp_path):
    sample = simulate(tangle(), 5, runs=10, seed=0)
    for result in (sample, sample.summary(bins=2)):
        save(result, tmp_path / "result.pcl")
        copies = [
            result,
            copy.deepcopy(result),
            pickle.loads(pickle.dumps(result)),
            load(tmp_path / "result.pcl"),
        ]
        names = ["steps", "sites"] if result is sample else ["mean", "var", "reached", "histograms"]
        for each, name in itertools.product(copies, names):
            with pytest.raises(ValueError, match="read-only"):
                getattr(each, name)[0] = 0


def test_the_stepper_and_the_kernel_stop_alike():
    lengths = Counter(len(trajectory(triangles(), 8, seed=seed, epsilon="1/5")) - 1 for seed in range(600))
    steps = Counter(simulate(triangles(), 8, runs=20_000, seed=0, epsilon="1/5").steps.tolist())
    assert len(steps) > 4
    assert compare(Distribution(lengths, "simulated"), Distribution(steps, "simulated"), alpha=1e-6).passed


def test_a_trajectory_is_repeated_by_its_seed():
    assert trajectory(tangle(), 20, seed=1) == trajectory(tangle(), 20, seed=1)
    assert trajectory(tangle(), 20, seed=1) != trajectory(tangle(), 20, seed=2)


@pytest.mark.parametrize("run", [simulate, summarize])
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "karate"}, "must be a Model"),
        ({"model": path(lam=sympy.Symbol("lambda"))}, "number for λ"),
        ({"t": -1}, "t must be at least 0"),
        ({"t": 2.5}, "t must be a whole number"),
        ({"t": 2**62}, "too large"),
        ({"t": 10**5000}, "t is too large"),
        ({"runs": 10**5000}, r"limit is 10\^11"),
        ({"runs": 10**9, "t": 10**9}, r"limit is 10\^17"),
        ({"progress": True}, "progress must be a function"),
        ({"runs": 0}, "runs must be at least 1"),
        ({"runs": 1e5}, "runs must be a whole number"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"seed": "0"}, "seed must be a whole number"),
        ({"n_jobs": 0}, "jobs cannot be 0"),
        ({"n_jobs": 1.0}, "n_jobs must be a whole number"),
        ({"epsilon": 0}, "greater than 0"),
        ({"epsilon": float("nan")}, "finite"),
    ],
)
def test_bad_arguments_are_named(run, changes, message):
    with pytest.raises(InputError, match=message):
        run(**{"model": path(), "t": 2, **changes})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate(path(), 2, runs=10**12), "summarize"),
        (lambda: summarize(path(), 2, bins=0), "bins must be at least 1"),
        (lambda: summarize(path(), 2, bins=10**10), "4 GiB"),
        (lambda: summarize(path(), 2, vertices=2), r"such as \[2\]"),
        (lambda: summarize(path(), 2, vertices=[7]), "unknown vertex 7"),
        (lambda: snapshots(path(), 5), r"range\(5 \+ 1\)"),
        (lambda: snapshots(path(), []), "empty"),
        (lambda: snapshots(path(), [-1]), "at least 0"),
        (lambda: snapshots(path(), range(10**12)), "up to 1,000,000 times"),
        (lambda: snapshots(path(), None), "several steps"),
        (lambda: snapshots(path(), [10**30]), "t is too large"),
        (lambda: snapshots(crowd(), range(10**5), runs=1000), "limit is 8"),
        (lambda: simulate(path(), 10**6, runs=10**9), "limit is 8"),
        (lambda: summarize(path(), 2, bins=10**30, vertices=[]), "4 GiB"),
        (lambda: trajectory(path(), 10**8), "8 GiB"),
        (lambda: trajectory(path(), 10**30), "8 GiB"),
        (lambda: trajectory(path(), -1), "t must be at least 0"),
    ],
)
def test_what_cannot_be_done_is_refused_at_once(call, message):
    with pytest.raises(InputError, match=message):
        call()
