"""`compare` on two results of any kind."""

import json

import networkx as nx
import numpy as np
import pytest
import sympy

from benchmarks.gallery import bugs
from benchmarks.gallery.batch import Batch
from pcl_sim import Sample, compare, simulate
from pcl_theory import InputError, Model, Rules, chain, estimate, first_passage, paths, solve
from tests.examples import path, tangle, triangles

MODEL = triangles(delta="1/4")


@pytest.mark.parametrize(
    ("theory", "kind"),
    [
        (lambda: solve(MODEL, 6), "exact"),
        (lambda: solve(MODEL, 6, arithmetic="float"), "float"),
        (lambda: solve(MODEL, 6, keep=1500), "bounded"),
        (lambda: solve(MODEL, 6, arithmetic="float", keep=1500), "bounded"),
        (lambda: estimate(MODEL, 6, keep=500), "estimated"),
        (lambda: estimate(MODEL, 6, keep=10**6, repeats=2), "estimated"),
        (lambda: simulate(MODEL, 6, runs=20_000, seed=1), "simulated"),
    ],
)
def test_every_kind_passes_the_right_law_and_fails_a_wrong_one(theory, kind):
    theory, wrong = theory(), MODEL.replace(lam="1/10", delta=1)
    report = compare(theory, simulate(MODEL, 6, runs=20_000, seed=0))
    assert report.passed and report.kolmogorov < 0.03
    assert str(report).startswith(f"Comparison at t = 6: {kind}")
    assert compare(solve(MODEL, 6), theory) and compare(theory, solve(MODEL, 6))
    assert not compare(theory, simulate(wrong, 6, runs=20_000, seed=0))
    assert not compare(theory, solve(wrong, 6))


def test_a_law_that_is_mostly_missing_passes_nothing():
    theory = solve(MODEL, 30, arithmetic="float", keep=20)
    for model in (MODEL, MODEL.replace(lam=0)):
        with pytest.raises(InputError, match="larger keep"):
            compare(theory, simulate(model, 30, seed=0))


def test_the_resolution_covers_the_distance_to_a_model_that_passes():
    theory, near = solve(MODEL, 5), MODEL.replace(lam=0.63)
    distance = compare(theory, solve(near, 5)).kolmogorov
    few, many = (compare(theory, simulate(near, 5, runs=runs, seed=0)) for runs in (500, 50_000))
    assert few.passed and distance < many.resolution < few.resolution / 3
    assert str(few).splitlines()[2].split()[:3] == ["vertex", "resolution", "Kolmogorov"]


def test_levels_as_floats_are_the_same_levels():
    runs = simulate(MODEL, 4, runs=2000, seed=0).domination(2).map(float)
    assert compare(solve(MODEL, 4).domination(2), runs).passed


def test_first_passages_need_one_horizon_and_later_comes_last():
    short, long = (first_passage(MODEL, t, paths.capture(2)) for t in (3, 4))
    assert compare(short, short).kolmogorov == 0
    with pytest.raises(InputError, match="different steps, 3 and 4"):
        compare(short, long)


def test_distances_are_those_of_the_levels():
    theory, sample = solve(tangle(), 4), simulate(tangle(), 4, runs=500, seed=0)
    levels = [compare(theory.domination(2, k), sample.domination(2, k)) for k in range(3)]
    agreement = compare(theory, sample).vertices[2]
    assert agreement.total_variation == pytest.approx(max(level.total_variation for level in levels))
    assert agreement.kolmogorov == pytest.approx(max(level.kolmogorov for level in levels))


def test_an_impossible_row_is_named_with_its_vertex():
    counts = simulate(path(), 2, runs=1000, seed=0).counts
    counts[5, 1] = (9, 1)
    report = compare(solve(path(), 2), Sample.from_counts(path(), 2, counts))
    assert (report.impossible, report.failed_vertices) == ({1: ((9, 1),)}, (1,))
    assert str(report).endswith("FAILED: at vertex 1, the row of counts (9, 1) has probability 0")


def test_false_alarms_over_many_vertices_with_rare_values():
    model = Model(nx.karate_club_graph(), {0: "red", 33: "blue"})
    theory = solve(model, 2, arithmetic="float")
    reports = [compare(theory, simulate(model, 2, runs=200, seed=seed), alpha=0.2) for seed in range(40)]
    assert np.mean([not report for report in reports]) <= 0.2
    assert np.mean([min(report.p_values.values()) <= 0.2 for report in reports]) > 0.4


def test_false_alarms_against_a_coarse_estimate():
    model = path(delta="1/4")
    theory = solve(model, 10, arithmetic="float")
    reports = [compare(estimate(model, 10, keep=5, repeats=4, seed=seed), theory) for seed in range(60)]
    assert np.mean([report.p_value <= 0.1 for report in reports]) <= 0.1


def test_the_error_of_the_estimate_is_allowed_for_however_many_the_runs():
    report = compare(estimate(path(), 30, keep=10), simulate(path(), 30, runs=100_000, seed=0))
    assert report.passed and report.kolmogorov > 0.02


def test_the_error_of_the_runs_is_allowed_for_however_fine_the_estimate():
    report = compare(estimate(path(), 30, keep=1000), simulate(path(), 30, runs=20, seed=0))
    assert report.passed and report.kolmogorov > 0.1
    assert "chance alone makes the total variation large" in str(report)


def test_an_estimate_catches_wrong_simulators_at_a_large_t():
    model = path(delta="1/4")
    theory = estimate(model, 200, keep=200, repeats=12)

    def passes(simulator):
        return compare(theory, Sample.from_counts(model, 200, simulator.run(model, 200, 2000, 0))).passed

    assert passes(Batch)
    assert not passes(bugs.LambdaSwapped)
    assert not passes(bugs.CountsForLevels)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"lam": "13/20"}, "lam"),
        ({"rules": Rules(energy="before")}, "rules"),
        ({"graph": nx.cycle_graph(6)}, "edges"),
        ({"starts": [1, 4]}, "starts"),
    ],
)
def test_a_difference_between_the_models_is_found_and_named(change, named):
    report = compare(solve(MODEL, 6), simulate(MODEL.replace(**change), 6, runs=50_000, seed=0))
    assert (report.passed, report.differences) == (False, (named,))
    assert f"The models differ in: {named}." in str(report)


def test_another_initial_state_is_named():
    theory = solve(MODEL, 2, initial=chain.make_state(MODEL, positions=(2, 3)))
    assert compare(theory, simulate(MODEL, 2, seed=0)).differences == ("initial state",)
    assert compare(solve(MODEL, 2), simulate(MODEL, 2, seed=0)).differences == ()


def test_the_report_as_text_html_and_plain_data():
    model = Model(nx.star_graph(["hub", "<b>", *range(50)]), {"hub": "red"})
    report = compare(solve(model, 1), simulate(model, 1, seed=0))
    assert "… 11 more" in str(report)
    assert "&lt;b&gt;" in compare(report.theory, report.sample, vertices=["<b>"])._repr_html_()
    data = json.loads(json.dumps(report.to_dict()))
    assert (data["theory"], data["sample"], data["passed"]) == ("exact", "simulated", True)
    assert [entry["vertex"] for entry in data["vertices"]] == list(model.unlabelled)


def test_nothing_can_differ_at_the_start_or_when_every_vertex_is_labelled():
    for model, t in ((MODEL, 0), (path(2), 3)):
        report = compare(solve(model, t), simulate(model, t, seed=0))
        assert (report.p_value, report.total_variation) == (1, 0)
        assert "PASSED" in str(report)


@pytest.mark.parametrize(
    ("theory", "options", "message"),
    [
        (lambda: solve(path(), 3), {}, "different steps"),
        (lambda: solve(path(6), 2), {}, "different vertices"),
        (lambda: solve(path().replace(labels={4: "blue", 0: "red"}), 2), {}, "different homes"),
        (lambda: solve(path(lam=sympy.Symbol("λ")), 2), {}, "symbolic"),
        (lambda: estimate(path(), 2, repeats=1), {}, "at least 2 repeats"),
        (lambda: simulate(path(), 2, epsilon=1), {}, "without epsilon"),
        (lambda: solve(path(), 2).domination(1), {}, "two results"),
        (lambda: solve(path(), 2), {"vertices": [0]}, "is labelled"),
        (lambda: solve(path(), 2), {"vertices": [7]}, "unknown vertex"),
        (lambda: solve(path(), 2), {"vertices": []}, "empty"),
        (lambda: solve(path(), 2), {"vertices": 1}, r"such as \[1\]"),
    ],
)
def test_what_cannot_be_compared_is_refused(theory, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare(theory(), simulate(path(), 2, seed=0), **options)
