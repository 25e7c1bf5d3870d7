import itertools
import pickle
import random
import re
from dataclasses import replace
from unittest import SkipTest

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume

from benchmarks.gallery import bugs
from benchmarks.gallery.batch import Batch
from pcl_sim import simulate
from pcl_sim.testing import ConformanceError, check_counts, check_simulator, shrinking
from pcl_sim.testing.fixed_cases import fixed_cases
from pcl_sim.testing.outcomes import OutcomeLaw, outcome_law
from pcl_sim.testing.trials import GROWTH, LOOKS
from pcl_theory import BudgetExceeded, Model, Rules
from tests.examples import path, tangle, triangles

LIGHT = 0.02


def failure(run, **options):
    with pytest.raises(ConformanceError) as caught:
        check_simulator(run, **options)
    return caught.value


def calls(**options):
    made = []

    def run(*arguments):
        made.append(arguments)
        return Batch.run(*arguments)

    return made, check_simulator(run, **{"effort": LIGHT, **options})


def test_a_seed_fixes_every_call_and_leaves_the_global_generators_alone():
    before = random.getstate()
    assert calls(seed=1)[0] == calls(seed=1)[0] != calls(seed=2)[0]
    assert random.getstate() == before


def test_the_summary_counts_the_work_and_effort_scales_it():
    steps = []
    made, summary = calls(progress=lambda *step: steps.append(step))
    assert summary.runs == sum(runs for _, _, runs, _ in made)
    assert steps == [(done + 1, summary.cases) for done in range(summary.cases)]
    assert calls(effort=5 * LIGHT)[1].moves > 2 * summary.moves


def test_only_the_given_rules_and_supported_models_are_tried():
    assert {model.rules for model, *_ in calls()[0]} == {Rules()}
    made, _ = calls(rules=Rules.all()[3:5], where=lambda model: model.n_particles == 2)
    assert {(model.rules, model.n_particles) for model, *_ in made} == {(r, 2) for r in Rules.all()[3:5]}


def test_shrinking_keeps_to_supported_models():
    assert failure(bugs.WeightsIgnored.run, where=lambda model: model.n_particles == 2).model.n_particles == 2


def test_shrinking_stops_when_the_simulator_is_slow(monkeypatch):
    shrunk = failure(bugs.LambdaOff.run)
    monkeypatch.setattr(shrinking, "_MOST_SECONDS", -1)
    assert failure(bugs.LambdaOff.run).model.n_vertices > shrunk.model.n_vertices


@pytest.mark.parametrize("rules", [Rules(), Rules.all()[-1], Rules(ties="first", energy="before")])
def test_no_fixed_case_loses_steps_to_the_budget(rules):
    for case in itertools.chain(*fixed_cases(rules, effort=1)):
        assert case.solved()[0] == case


def test_a_failure_shows_expected_beside_observed_and_survives_pickling():
    error = failure(bugs.LambdaSwapped.run)
    assert isinstance(error, AssertionError)
    assert re.search("expected +observed", str(error))
    assert (error.model.n_vertices, error.t) == (3, 1)
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), copy.model, copy.t) == (str(error), error.model, error.t)


def test_a_crash_is_shrunk_and_kept_as_the_cause():
    def run(model, *arguments):
        return Batch.run(model, *arguments) if model.n_particles < 3 else 1 / 0

    error = failure(run)
    assert isinstance(error.__cause__, ZeroDivisionError)
    assert (error.model.n_vertices, error.model.n_particles, error.t) == (4, 3, 0)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda counts: None, "not None"),
        (lambda counts: counts[1:], "must be an array of shape"),
        (lambda counts: counts.T, "axes seem to be in the order columns × vertices × runs"),
        (lambda counts: counts[0], "must be an array of shape"),
        (lambda counts: [*counts.tolist(), []], "differ in length"),
        (lambda counts: counts / counts.sum(axis=2, keepdims=True), "whole numbers"),
        (lambda counts: counts.astype(str), "whole numbers"),
        (lambda counts: counts - 1, "probability 0"),
        (lambda counts: counts * 10**15, "probability 0|whole numbers"),
    ],
)
def test_malformed_counts_are_named(spoil, message):
    with pytest.raises(ConformanceError, match=message):
        check_simulator(lambda *arguments: spoil(Batch.run(*arguments)), effort=LIGHT)


@pytest.mark.parametrize(("dtype", "filler"), [(np.uint16, 7), (float, np.nan), (object, None)])
def test_the_rows_of_labelled_vertices_are_ignored(dtype, filler):
    model = tangle()
    counts = Batch.run(model, 4, 500, 0)
    other = counts.astype(dtype)
    other[:, model.homes] = filler
    assert check_counts(model, 4, other) == check_counts(model, 4, counts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"run": 3}, "run must be a function"),
        ({"effort": 0}, "effort"),
        ({"effort": float("nan")}, "effort"),
        ({"alpha": 1}, "alpha"),
        ({"seed": -1}, "seed"),
        ({"rules": "first"}, "rules must be"),
        ({"rules": []}, "rules must be"),
        ({"where": True}, "where must be"),
        ({"where": lambda model: False}, "nothing would be tested"),
    ],
)
def test_bad_arguments_are_not_blamed_on_the_simulator(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        check_simulator(**{"run": Batch.run, "effort": LIGHT, **options})


def test_one_impossible_run_among_many_fails():
    counts = Batch.run(path(), 3, 5000, 0)
    counts[17, 1, 0] = 9
    with pytest.raises(ConformanceError, match=r"\[9, \d\] +0 +0.0002 +impossible"):
        check_counts(path(), 3, counts, alpha=1e-300)


def test_right_marginals_with_a_wrong_joint_law_fail():
    # Each particle has a star of its own, so only the joint law shows that they move as one.
    model = Model(nx.Graph([(0, 1), (0, 2), (3, 4), (3, 5)]), {0: "red", 3: "blue"})
    counts = bugs.SharedRandomNumber.run(model, 1, 400, 0)
    with pytest.raises(ConformanceError, match=r"N\[1\] +N\[2\] +N\[4\] +N\[5\]"):
        check_counts(model, 1, counts)
    counts[:, 3:] = bugs.SharedRandomNumber.run(model, 1, 400, 1)[:, 3:]
    assert check_counts(model, 1, counts) > 0.01


def test_past_the_joint_budget_each_vertex_is_tested_with_a_warning():
    model = Model(nx.karate_club_graph(), {0: "red", 33: "blue"})
    counts = simulate(model, 2, runs=3000, seed=0).counts
    with pytest.warns(UserWarning, match="each vertex was tested alone"):
        assert check_counts(model, 2, counts, max_states=1000) > 0.001
    counts[0, 16] = 9
    with pytest.warns(UserWarning), pytest.raises(ConformanceError, match=r"N\[16\]"):
        check_counts(model, 2, counts, max_states=1000)
    with pytest.raises(BudgetExceeded):
        check_counts(model, 2, counts, max_states=10)


@pytest.mark.parametrize("runs", [3, 300])
def test_one_look_raises_no_more_false_alarms_than_it_says(runs):
    law, generator = outcome_law(triangles(delta="1/2"), 3), np.random.default_rng(0)
    draws = generator.choice(len(law.mass), (300, runs), p=law.mass)
    p_values = np.array([law.weigh(law.outcomes[draw]).p_value for draw in draws])
    for level in (0.01, 0.05, 0.2):
        assert np.mean(p_values <= level) <= level


def test_every_look_that_could_be_taken_is_charged_to_the_false_alarm_rate(monkeypatch):
    options = {"alpha": 0.001, "effort": 0.001, "where": lambda model: model.n_vertices == 3}
    weigh, (_, summary) = OutcomeLaw.weigh, calls(**options)

    def check(p_value):
        monkeypatch.setattr(OutcomeLaw, "weigh", lambda *both: replace(weigh(*both), p_value=p_value))
        return calls(**options)

    level = 0.001 / (summary.cases * LOOKS)
    made, _ = check(1.01 * level)
    assert [runs // made[0][2] for _, _, runs, _ in made[:LOOKS]] == [GROWTH**look for look in range(LOOKS)]
    assert len(made) == summary.cases * LOOKS
    with pytest.raises(ConformanceError):
        check(0.99 * level)


def raising(error):
    raise error


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "skip",
    [lambda: raising(NotImplementedError), lambda: raising(SkipTest), pytest.skip, lambda: assume(False)],
    ids=["NotImplementedError", "SkipTest", "pytest", "assume"],
)
def test_a_simulator_may_skip_models_and_the_pass_says_so(skip):
    skipped = []

    def run(model, *arguments):
        if model.starts != model.homes:
            skipped.append(model)
            skip()
        return Batch.run(model, *arguments)

    summary = check_simulator(run, effort=0.01)
    assert summary.skipped == len(skipped) > 0 and f"{len(skipped)} were skipped" in str(summary)
    assert "starts away from home" in summary.unseen and "weights" not in summary.unseen


def test_shrinking_passes_over_skipped_models():
    def run(model, *arguments):
        assume(model.n_particles > 1)
        return bugs.WeightsIgnored.run(model, *arguments)

    error = failure(run)
    assert (error.model.n_particles, error.__cause__) == (2, None)


def test_a_check_that_skipped_nearly_everything_does_not_pass():
    def run(model, *arguments):
        return (
            Batch.run(model, *arguments) if model.n_vertices > 20 else raising(NotImplementedError("small"))
        )

    for options in ({}, {"where": lambda model: model.n_vertices > 20}):
        with pytest.raises(ValueError, match="too few are left to pass"):
            check_simulator(run, effort=LIGHT, **options)


def test_a_p_value_is_a_float_that_says_what_it_could_not_see():
    model = path(delta="1/4")
    p_value = check_counts(model, 3, Batch.run(model, 3, 500, 0))
    assert "no jump can affect the counts by t = 3" in p_value.unseen
    assert not any("λ" in words for words in p_value.unseen)
    assert repr(p_value) == repr(float(p_value)) and pickle.loads(pickle.dumps(p_value)) == p_value
