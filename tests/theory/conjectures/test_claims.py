"""`check_claim`: what it proves, what it refutes, and what it leaves open."""

import itertools
import pickle
from fractions import Fraction

import joblib
import networkx as nx
import numpy as np
import pytest
import sympy

from pcl_theory import Dynamics, Model, chain, first_passage, paths, solve
from pcl_theory.conjectures import ClaimError, api, check_claim, delta_regimes, examination, small_models
from pcl_theory.symbolic import assert_nonnegative, evaluate, with_symbol
from tests.examples import path, triangles
from tests.theory.conjectures.examples import Lazy


def levels_sum_to_one(solution):
    for vertex in solution.model.unlabelled:
        assert solution.domination(vertex, 0).mean() + solution.domination(vertex, 1).mean() == 1


def nearest_label_gains_with_lam(solution):
    model = solution.model
    for vertex in model.unlabelled:
        red, blue = (nx.shortest_path_length(nx.Graph(model.adjacency), vertex, home) for home in model.homes)
        if red != blue:
            assert_nonnegative(solution.prediction(vertex).prob("red" if red < blue else "blue").diff())


def means_are_monotone_along_even_steps(solution):
    if solution.t >= 4 and solution.t % 2 == 0:
        for vertex in solution.model.unlabelled:
            a, b, c = (solution.at(solution.t - back).domination(vertex).mean() for back in (4, 2, 0))
            assert_nonnegative((b - a) * (c - b))


def neighbours_are_correlated(solution):
    for u, v in nx.Graph(solution.model.adjacency).edges:
        assert_nonnegative(solution.covariance(u, v))


def red_wins(solution):
    """On `path(4)` at t = 2 this is 1/2 + λ/4, if Δ < 1/2."""
    return solution.prediction(1).prob("red")


def check_second_step(claim, **options):
    return check_claim(
        lambda solution: solution.t < 2 or claim(solution), [path(4)], 2, delta="1/4", **options
    )


@pytest.fixture
def examined(monkeypatch):
    """The models that were examined, rather than read from a checkpoint."""
    models = []

    def spy(claim, scope, model):
        models.append(model)
        return examination.examine(claim, scope, model)

    monkeypatch.setattr(api, "examine", spy)
    return models


def test_a_true_claim_holds_and_the_report_says_where():
    heard = []
    report = check_claim(levels_sum_to_one, iter(small_models(3)), 3, progress=lambda *at: heard.append(at))
    assert report.holds
    assert report
    assert (report.counterexample, report.gaps, report.covered) == (None, (), tuple(small_models(3)))
    assert "on all 4 models of 3 vertices, for all λ and all Δ, at t = 0 to 3" in str(report)
    assert heard == [(done, 4) for done in range(5)]


@pytest.mark.parametrize(
    ("claim", "t", "vertices", "edges"),
    [
        (nearest_label_gains_with_lam, 5, 4, 3),
        (means_are_monotone_along_even_steps, 4, 5, 5),
        (neighbours_are_correlated, 2, 4, 4),
    ],
)
def test_false_conjectures_get_small_counterexamples_that_paste(claim, t, vertices, edges):
    report = check_claim(claim, small_models(5), t)
    case, names = report.counterexample, {}
    assert not report.holds
    assert (case.model.n_vertices, case.model.adjacency.nnz // 2) <= (vertices, edges)
    assert not case.model.symbolic
    assert case.symbolic == (claim is nearest_label_gains_with_lam)
    exec(str(case), names)
    assert names["model"] == case.model
    with pytest.raises(AssertionError):
        claim(names["solution"])
    assert str(case) in str(report)


def test_the_counterexample_is_the_smallest_and_the_earliest():
    report = check_claim(lambda s: s.t < 2 or s.model.n_vertices == 3, small_models(4)[::-1], 4)
    model = report.counterexample.model
    assert (model.n_vertices, model.adjacency.nnz, report.counterexample.t) == (4, 6, 2)
    assert len(report.covered) == 4


def test_a_failure_in_any_one_regime_is_found():
    model, t = path(4), 5
    laws = [solve(model.replace(delta=regime.delta), t).joint_visits() for regime in delta_regimes(model, t)]
    assert len(set(laws)) > 3
    for law in laws:
        case = check_claim(
            lambda s, law=law: s.t < t or s.joint_visits() != law, [model], t, None
        ).counterexample
        assert solve(case.model, t).joint_visits() == law


def test_a_value_that_vanishes_at_an_end_counts():
    # At λ = 1 red never steps onto blue's home while it has another neighbour.
    case = check_claim(lambda s: s.t < 3 or 3 in s.position(0), [path(4)], 3, delta="1/9").counterexample
    assert (case.model.lam, case.t, case.symbolic) == (1, 3, False)


@pytest.mark.parametrize("lam", [0, Fraction(2, 7), 1])
@pytest.mark.parametrize("convert", [lambda p: p, lambda p: p + p.diff() * 0], ids=["numbers", "polynomials"])
def test_polynomials_that_meet_at_one_point_are_not_unequal(lam, convert):
    report = check_second_step(lambda s: convert(red_wins(s)) != Fraction(1, 2) + Fraction(lam) / 4)
    assert report.counterexample.model.lam == lam


def test_an_identity_that_fails_gets_a_lam_at_which_it_does():
    case = check_second_step(lambda solution: red_wins(solution) == Fraction(5, 8)).counterexample
    assert red_wins(solve(case.model, 2)) != Fraction(5, 8)


def test_true_claims_about_polynomials_hold():
    for claim in (
        lambda s: assert_nonnegative(red_wins(s).diff() - Fraction(1, 4)),
        lambda s: evaluate(red_wins(s), 1) > evaluate(red_wins(s), 0),
    ):
        report = check_second_step(claim)
        assert report.holds
        assert "cannot be run on numbers" in str(report)


def test_a_failure_that_no_number_shows_is_no_counterexample():
    report = check_second_step(lambda solution: type(red_wins(solution)) is Fraction)
    assert (report.holds, report.counterexample) == (False, None)


@pytest.mark.parametrize(
    "read",
    [
        lambda s: s.energy(0),
        lambda s: s.at(0).energy(1),
        lambda s: s.states(),
        lambda s: s.state_counts(),
        lambda s: s.law(lambda state: state.exhausted),
        lambda s: s.model.delta,
        lambda s: s.initial.model.delta,
        lambda s: s.law(lambda state: state.model.delta),
        lambda s: solve(s.model, 1).energy(0),
        lambda s: s.model.replace(lam=0),
        lambda s: s.law(lambda states: states.energy(0) > 0, vectorized=True),
        lambda s: s.law(lambda state: repr(state)),
        lambda s: s.law(lambda state: state),
        lambda s: s.law(lambda state: chain.advance(state, state.sites).counts),
        lambda s: s.history(lambda state: state.energy(1), [0]),
        lambda s: s.count(paths.capture(1) | paths.exhaustion(0)),
        lambda s: s.first_passage(~paths.capture(1) & (lambda before, after: before.model.delta < 1)),
        lambda s: s.given(lambda state: state.energies[0] >= 0),
        lambda s: s.given(lambda state: True).energy(0),
        lambda s: first_passage(s.model, 2, paths.capture(1)),
    ],
    ids=range(20),
)
def test_a_claim_that_reads_energies_or_delta_is_not_proved_for_all_delta(read):
    def claim(solution):
        read(solution)

    report = check_claim(claim, [path(3)], 1)
    assert (report.holds, report.counterexample, report.covered) == (False, None, ())
    assert "the claim reads" in str(report)
    assert check_claim(claim, [path(3)], 1, delta=["1/3", 2]).holds


def test_such_a_claim_can_still_be_refuted():
    case = check_claim(lambda s: all(e.denominator < 50 for e in s.energy(0)), [path(3)], 2).counterexample
    assert (case.model.delta, case.t) == (Fraction(7, 100), 1)


def test_functions_of_counts_and_positions_do_not_read_delta():
    def claim(s):
        s.law(lambda state: (state.visits(1), state.positions, state.model.n_vertices))
        s.law(lambda states: states.owns(1, 0), vectorized=True)
        s.given(lambda state: state.reached(0)).count(paths.capture(1) | paths.stop_rule(0.1))

    assert check_claim(claim, [path(3)], 2).holds


def test_given_values_are_the_only_ones_tried():
    seen = set()
    models = [path(3, lam="1/5", delta=3)]
    assert check_claim(lambda s: seen.add((s.model.lam, s.model.delta)), models, 1, [0, 1], None).holds
    assert check_claim(lambda s: seen.add((s.model.lam, s.model.delta)), models, 1, None, 2).holds
    assert seen == {(0, 3), (1, 3), (Fraction(1, 5), 2)}


def test_a_search_with_gaps_does_not_hold():
    report = check_claim(levels_sum_to_one, [triangles(), path(3)], 4, max_states=12)
    assert (report.holds, report.counterexample, report.covered) == (False, None, (path(3),))
    assert {gap.model for gap in report.gaps} == {triangles()}
    assert "skipped" in str(report)
    assert check_claim(levels_sum_to_one, [triangles()], report.gaps[0].t - 1, max_states=12).holds


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (lambda s: 1 / (2 - s.t) > 0, "ZeroDivisionError"),
        (lambda s: s.t < 2 or 1 / (red_wins(s) - Fraction(3, 5)) != 0, "(?s)ZeroDivision.*lam='2/5'"),
        (lambda s: red_wins(s), "must assert, or return True or False"),
        (lambda s: (x for x in ()), "must assert"),
        (lambda s: s.t < 3 or s.position(0)[3] is not None, "(?s)KeyError.*lam=1"),
    ],
    ids=range(5),
)
def test_an_error_in_the_claim_names_its_model(claim, message):
    with pytest.raises(ClaimError, match=message) as caught:
        check_claim(claim, [path(4)], 3, delta="1/9")
    assert caught.value.model.labels == path(4).labels
    assert "graph.add_edges_from([(0, 1), (1, 2), (2, 3)])" in str(pickle.loads(pickle.dumps(caught.value)))


@pytest.mark.parametrize("false", [False, np.False_, sympy.false])
def test_any_false_fails(false):
    assert check_claim(lambda solution: false, [path(3)], 1).counterexample.t == 0


def test_variants_need_values_of_delta():
    models = small_models(3, dynamics=Lazy(1))
    with pytest.raises(ValueError, match=r"Lazy\(weight=1\).*delta=\["):
        check_claim(levels_sum_to_one, models, 2)
    assert check_claim(levels_sum_to_one, models, 2, delta=[1, "1/5"]).holds
    case = check_claim(lambda s: s.t != 1 or s.model.starts[0] not in s.position(0), models, 2, delta=1)
    assert case.counterexample.model.dynamics == Lazy(1)


def test_a_variants_probability_may_vanish_inside():
    class Dip(Dynamics):
        def move_law(self, state, particle):
            weight = (3 * state.model.lam - 1) ** 2 / 4
            return {0: weight, 1: 1 - weight}

    model = Model(nx.path_graph(2), {0: "red"}, dynamics=Dip())
    assert check_claim(
        lambda s: 0 in s.position(0), [model], 1, delta=1
    ).counterexample.model.lam == Fraction(1, 3)


def test_particles_without_homes():
    models = small_models(3, homes=False)
    assert check_claim(levels_sum_to_one, models, 2).holds
    case = check_claim(lambda s: 0 not in s.territory(0), models, 2).counterexample
    assert (case.model.homes, case.model.n_vertices) == ((), 2)


def fails_and_later_divides_by_zero(solution):
    return solution.model.n_vertices == 3 or 1 / (8 - solution.model.adjacency.nnz) < 0


def test_workers_change_nothing():
    arguments = fails_and_later_divides_by_zero, small_models(4), 1
    with joblib.parallel_config("threading", n_jobs=3):
        report = check_claim(*arguments)
    assert report == check_claim(*arguments)
    assert report.counterexample


def test_an_error_in_another_process_brings_its_traceback():
    models = small_models(4, where=lambda model: model.adjacency.nnz in (4, 8))
    with pytest.raises(ClaimError, match="ZeroDivisionError") as caught:
        check_claim(lambda s: 1 / (8 - s.model.adjacency.nnz) > 0, models, 1, n_jobs=2)
    assert caught.value.model.n_vertices == 4
    assert "in <lambda>" in caught.value.__notes__[0]


def test_a_backend_that_cannot_serve_is_refused():
    with joblib.parallel_config("multiprocessing"), pytest.raises(ValueError, match="use 'loky'"):
        check_claim(levels_sum_to_one, [path(3)], 1, n_jobs=2)


def test_an_interrupted_search_resumes(tmp_path, examined):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    arguments = neighbours_are_correlated, small_models(4), 2
    with pytest.raises(KeyboardInterrupt):
        check_claim(*arguments, checkpoint=tmp_path, progress=interrupt)
    resumed, again = (check_claim(*arguments, checkpoint=tmp_path) for _ in range(2))
    assert examined == small_models(4)[: len(resumed.covered) + 1]
    assert resumed == again == check_claim(*arguments)


@pytest.mark.parametrize(
    "change",
    [
        {"claim": lambda solution: solution.t < 8},
        {"t": 2},
        {"lam": "all"},
        {"delta": 2},
        {"max_states": 999},
        {"models": [path(3, starts=[1, 1])]},
        {"models": [path(3, energy_range=(0, 2))]},
        {"models": [path(3).replace(graph=nx.complete_graph(3))]},
        {"models": [path(3).replace(labels={0: "blue", 2: "red"})]},
        {"models": [path(3, dynamics=Lazy(1))]},
    ],
    ids=range(10),
)
def test_other_searches_never_meet_old_findings(tmp_path, examined, change):
    given = {"claim": lambda solution: solution.t < 9, "models": [path(3)], "t": 1, "lam": 0, "delta": 1}
    for arguments in (given, given, {**given, **change}):
        check_claim(**arguments, checkpoint=tmp_path)
    assert len(examined) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"claim": None}, "function of a solution"),
        ({"models": path(3)}, "several models"),
        ({"models": [nx.path_graph(3)]}, "must be a Model"),
        ({"models": []}, "no models"),
        ({"models": itertools.repeat(path(50))}, "1,000,000 vertices"),
        ({"t": 10**9}, "t = 100 at most"),
        ({"t": -1}, "at least 0"),
        ({"lam": "every"}, "finite number"),
        ({"lam": [0, 2]}, r"\[0, 1\]"),
        ({"lam": None, "models": [with_symbol(path(3))]}, "needs a number"),
        ({"delta": []}, "1 to 10,000 numbers"),
        ({"delta": itertools.count(1)}, "1 to 10,000 numbers"),
        ({"delta": 0}, "greater than 0"),
        ({"progress": True}, "function of"),
        ({"n_jobs": 0}, "cannot be 0"),
        ({"checkpoint": __file__}, "a folder, not a file"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(examined, changes, message):
    with pytest.raises((TypeError, ValueError, OSError), match=message):
        check_claim(**{"claim": levels_sum_to_one, "models": [path(3)], "t": 1, **changes})
    assert not examined


def test_a_search_runs_on_dask():
    distributed = pytest.importorskip("distributed")
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    local = {
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "dashboard_address": None,
        "scheduler_kwargs": scheduler,
    }
    with distributed.Client(processes=False, n_workers=1, threads_per_worker=2, **local) as client:
        with joblib.parallel_config("dask"):
            report = check_claim(neighbours_are_correlated, small_models(4), 2)
        assert client.cluster.scheduler.n_tasks > len(report.covered)
    assert report == check_claim(neighbours_are_correlated, small_models(4), 2)
