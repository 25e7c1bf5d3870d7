"""A sample's questions about whole runs: they are about its very runs, and agree with the exact laws."""

import pickle
import tracemalloc
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.gallery.dynamics import Same
from pcl_sim import Sample, compare, load, save, simulate, snapshots
from pcl_sim.engine import replay
from pcl_theory import Dynamics, Model, solve, strategies
from pcl_theory.paths import capture, exhaustion, stop_rule
from tests.examples import every_rule_set, tangle, triangles
from tests.theory.paths.test_runs import conditions_of, functions_of, law_of, meeting, path_laws, step_laws
from tests.theory.solver.reference import questions

TRIANGLES = triangles(delta="1/4")


class Costly(Dynamics):
    def recharge(self, energy, owns, delta):
        return energy + delta if owns else energy - 2 * delta


def listed_runs(model, t, runs):
    """The runs of seed 0, each with the same weight."""
    states = (
        map(sample.state, range(runs))
        for sample in snapshots(model, range(t + 1), runs=runs, seed=0).values()
    )
    return [(run, Fraction(1)) for run in zip(*states, strict=True)]


def assert_same(law, true):
    assert {value: Fraction(law.count(value), law.runs) for value in law} == true


@given(strategies.models(), st.sampled_from([None, None, Same(), Costly()]), st.data())
@settings(max_examples=30)
def test_each_question_is_about_the_very_runs(model, dynamics, data):
    model, t = model.replace(dynamics=dynamics), data.draw(st.sampled_from([9, 4, 1, 0]))
    sample, runs = simulate(model, t, runs=12, seed=0), listed_runs(model, t, 12)
    functions, some_steps = (
        st.sampled_from(functions_of(model)),
        st.lists(st.integers(0, t), min_size=1, max_size=3),
    )
    function, other, at = data.draw(functions), data.draw(functions), data.draw(some_steps)
    asked = function, data.draw(some_steps), data.draw(st.sampled_from(conditions_of(model, function)))
    seen = {other(run[step]) for run, _ in runs[-2:] for step in at}
    conditioned, met = (
        sample.given(lambda x: other(x) in seen, at),
        meeting(runs, lambda x: other(x) in seen, at),
    )
    assert (conditioned.runs, conditioned.probability) == (len(met), len(met) / 12)
    earlier = conditioned.at(data.draw(st.integers(0, t)))
    for law, true in (
        *path_laws(sample, runs, *asked),
        *path_laws(conditioned, met, *asked),
        *step_laws(earlier, met, list(questions(model))[-8:]),
    ):
        assert_same(law, true)


@every_rule_set
@pytest.mark.parametrize("homes", [True, False])
def test_simulated_laws_agree_with_the_exact_ones(rules, homes):
    model = (
        tangle(rules=rules) if homes else Model(nx.star_graph(3), {}, starts=[0, 1], delta="1/2", rules=rules)
    )

    def laws(result):
        conditioned = result.given(lambda state: state.reached(2), at=2).given(~capture(1), at=[3, 4])
        yield result.count(capture(2) | exhaustion(1))
        yield result.first_passage(stop_rule("1/8"))
        yield result.history(lambda state: state.owns(2, 1), [4, 1])
        yield from (conditioned.evidence, conditioned.at(1).domination(2), conditioned.count(exhaustion(0)))

    for pair in zip(laws(solve(model, 4)), laws(simulate(model, 4, runs=4000, seed=0)), strict=True):
        assert compare(*pair, alpha=1e-6).passed


def test_a_wrong_simulator_shows_in_a_count():
    wrong = simulate(TRIANGLES.replace(lam="1/2"), 8, runs=20_000, seed=0)
    assert not compare(solve(TRIANGLES, 8).count(capture(2)), wrong.count(capture(2))).passed


def test_batches_and_threads_change_no_answer(monkeypatch):
    def laws(**options):
        sample = simulate(TRIANGLES, 40, runs=3000, seed=0, **options).given(~exhaustion(0), at=20)
        return sample.count(capture(2)), sample.history(lambda state: state.prediction(3), [7, 30])

    expected, heard = laws(), []
    monkeypatch.setattr(replay, "_RUNS_AT_ONCE", 1)
    assert laws(n_jobs=2, progress=lambda done, total: heard.append(done == total)) == expected
    assert sum(heard) >= 4


def test_a_run_stays_as_it_is_once_the_stop_rule_has_fired():
    sample = simulate(TRIANGLES, 10**9, runs=40, seed=0, epsilon="1/10")
    whole = listed_runs(TRIANGLES, int(sample.steps.max()), 40)
    runs = [(run[: stop + 1], weight) for (run, weight), stop in zip(whole, sample.steps, strict=True)]
    assert_same(sample.first_passage(stop_rule("1/10")), law_of(runs, lambda run: len(run) - 1))
    at_home = sample.count(lambda before, after: after.position(0) == 0)
    assert_same(at_home, law_of(runs, lambda run: sum(state.position(0) == 0 for state in run[1:])))
    history = sample.history(lambda state: state, [5, 10**9])
    assert_same(history, law_of(runs, lambda run: (run[:6][-1], run[-1])))
    assert_same(sample.at(5).states(), law_of(runs, lambda run: run[:6][-1]))


def test_memory_does_not_grow_with_the_runs(monkeypatch):
    monkeypatch.setattr(replay, "_RUNS_AT_ONCE", 1000)
    sample = simulate(TRIANGLES, 100, runs=30_000, seed=0)
    tracemalloc.start()
    sample.count(capture(2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000 * 100 * 8


def test_a_saved_or_pickled_sample_still_knows_its_runs(tmp_path):
    sample = simulate(TRIANGLES, 6, runs=200, seed=1, progress=lambda *_: None).given(capture(2), at=1)
    save(sample, tmp_path / "runs.pcl")
    for copy in (load(tmp_path / "runs.pcl"), pickle.loads(pickle.dumps(sample))):
        assert (copy.count(capture(3)), copy.evidence) == (sample.count(capture(3)), sample.evidence)
        assert f"{sample.runs} of 200 runs" in repr(copy)


def test_a_sample_whose_seed_gives_other_runs_says_so():
    records = simulate(TRIANGLES, 6, runs=20, seed=0).records
    with pytest.raises(ValueError, match="does not give its runs again"):
        Sample(TRIANGLES, 6, records, seed=1).count(capture(2))


def test_a_sample_from_counts_knows_only_its_last_step():
    made = simulate(TRIANGLES, 6, runs=50, seed=0)
    sample = Sample.from_counts(TRIANGLES, 6, made.counts)
    for ask in (
        lambda: sample.count(capture(2)),
        lambda: sample.first_passage(capture(2)),
        lambda: sample.history(lambda state: state.visits(2), [5, 6]),
        lambda: sample.given(capture(2)),
        lambda: sample.at(3),
    ):
        with pytest.raises(TypeError, match="from counts alone"):
            ask()
    red = [own.given(lambda state: state.owns(2, 0)) for own in (sample, made)]
    assert np.array_equal(red[0].counts, red[1].counts)


def test_an_event_that_no_run_meets_is_refused():
    with pytest.raises(ValueError, match="none of the 50 runs"):
        simulate(TRIANGLES, 6, runs=50, seed=0).given(lambda state: state.reached(2), at=0)


def test_a_sample_keeps_what_a_variant_remembers(tmp_path):
    class Trail(Dynamics):
        def initial_memory(self, model):
            return ()

        def next_memory(self, state, arrivals):
            return (*state.memory, arrivals[0])

    sample = simulate(TRIANGLES.replace(dynamics=Trail()), 4, runs=200, seed=0)
    trails = sample.history(lambda state: state.sites[0], range(1, 5))
    assert sample.law(lambda state: state.memory) == sample.law(lambda x: x.memory, vectorized=True) == trails
    assert sample.count(lambda before, after: after.memory[:-1] == before.memory) == {4: 1}
    save(sample, tmp_path / "runs.pcl")
    assert load(tmp_path / "runs.pcl").states() == sample.states()


def test_a_long_history_of_few_runs_is_not_refused_for_its_size(monkeypatch):
    monkeypatch.setattr(replay, "_MOST_BYTES", 2**21)
    sample = simulate(TRIANGLES, 1000, runs=2, seed=0)
    law = sample.history(lambda state: state.position(0), range(1001))
    assert law.map(lambda walk: walk[-1]) == sample.position(0)
    with pytest.raises(ValueError, match="ask about fewer steps"):
        simulate(TRIANGLES, 1000, runs=20, seed=0).history(lambda state: state.position(0), range(1001))
