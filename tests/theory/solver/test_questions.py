"""Questions about the whole graph, users' functions, a symbolic λ, and sharing a solution."""

import dataclasses
import itertools
import math
import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcl_sim import load, save, simulate
from pcl_theory import Model, State, estimate, solve
from pcl_theory.engines.packed import expansion
from pcl_theory.symbolic import evaluate, with_symbol
from tests.examples import path, tangle, triangles
from tests.theory.solver.reference import answers, solved_models

TRUTH = {0: "red", 1: "red", 2: "red", 3: "blue", 4: "blue"}
RESULTS = {
    "exact": lambda model: solve(model, 4),
    "float": lambda model: solve(model, 4, arithmetic="float"),
    "bounded": lambda model: solve(model, 4, keep=50),
    "symbolic": lambda model: solve(with_symbol(model), 4),
    "estimated": lambda model: estimate(model, 4, keep=50, repeats=3),
    "simulated": lambda model: simulate(model, 4, runs=500, seed=0),
}
every_kind = pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)


def catches_everything(state):
    try:
        return state.sites
    except BaseException:
        return None


FUNCTIONS = [
    lambda state: 0,
    lambda state: state,
    lambda state: state == dataclasses.replace(state),
    lambda state: isinstance(state, State) and state.prediction(state.model.unlabelled[0]),
    lambda state: state.reached(state.position(0)),
    lambda state: state.energy(0) if state.visits(state.model.unlabelled[-1]) == 1 else state.territory(),
    lambda state: state.exhausted if state.visits(state.model.unlabelled[0]) > 1 else repr(state),
    lambda state: dataclasses.replace(state, sites=state.model.starts).visits(state.model.unlabelled[0]),
    catches_everything,
]


@pytest.mark.parametrize("unknown", [None, math.nan, pd.NA])
@pytest.mark.parametrize("form", [list, pd.Series, lambda classes: dict(enumerate(classes))])
def test_a_truth_may_be_a_column_with_gaps(form, unknown):
    solution = solve(triangles(), 3)
    truth = form(["red", "red", unknown, "blue", "blue", "blue"])
    assert solution.accuracy(truth) == solution.accuracy({1: "red", 3: "blue", 4: "blue"})
    assert solution.accuracy(truth) != solution.accuracy({1: "red", 2: "green", 3: "blue", 4: "blue"})


@given(solved_models(), st.sampled_from(FUNCTIONS))
def test_a_function_gets_whatever_it_reads(solved, function):
    model, t, states = solved
    assert solve(model, t).law(function) == states.map(function)


@given(solved_models(max_steps=6))
def test_a_symbolic_law_is_the_readable_one_at_any_lam(solved):
    model, t, states = solved
    for law, true in answers(solve(with_symbol(model), t), states):
        assert evaluate(law, model.lam) == true


def test_a_symbolic_law_is_right_between_its_interpolation_points():
    law = solve(with_symbol(triangles(delta="1/4")), 7).accuracy(TRUTH)
    for lam in ("1/1009", "997/1009"):
        assert evaluate(law, lam) == solve(triangles(delta="1/4", lam=lam), 7).accuracy(TRUTH)


@pytest.mark.parametrize("kind", ["exact", "simulated"])
def test_a_function_may_ask_for_the_law_of_a_function_of_its_state(kind):
    result, calls = RESULTS[kind](triangles()), itertools.count()

    def share_above(state):
        def is_above(other):
            if next(calls) > 1000:
                raise KeyboardInterrupt("it goes round for ever")
            return other.visits(1) > state.visits(2)

        return result.law(is_above).prob(True)

    visits = result.visits(1)
    assert result.law(share_above) == result.visits(2).map(lambda n: visits.prob(lambda other: other > n))


def test_a_function_may_ask_an_estimate_that_has_threads():
    caller = threading.current_thread()

    def above_the_mean(result):
        def is_above(state):
            assert threading.current_thread() is caller  # another one would wait for the caller for ever
            return state.domination(2) > result.domination(2).mean()

        return result.law(is_above)

    one, two = (estimate(triangles(), 6, keep=20, repeats=3, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert above_the_mean(two) == above_the_mean(one)


def test_an_interrupt_is_heard_while_a_function_is_being_stopped():
    def interrupted(state):
        if catches_everything(state) is None:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(triangles(), 2).law(interrupted)


def test_a_state_that_was_kept_says_what_it_lacks():
    kept = []
    solve(triangles(), 2).law(kept.append)
    with pytest.raises(ValueError, match=r"states\(\)\.map"):
        kept[0].position(0)


def test_a_function_of_the_counts_pays_for_nothing_else():
    solution, seen = solve(triangles(delta="1/4"), 6), []
    solution.law(lambda state: seen.append(state.levels))
    assert len(seen) <= len(solution.joint_visits()) + 1
    assert not solution.reads_energies
    solution.at(2).law(lambda state: state.exhausted)
    assert solution.reads_energies


@every_kind
def test_arrays_of_states_answer_as_states_do(make):
    result = make(triangles(delta="1/4"))
    for name, *arguments in [
        ("visits", 2, 1),
        ("domination", 3),
        ("domination", 0),
        ("team_domination", 2, "blue"),
        ("prediction", 2),
        ("reached", 4),
        ("position", 1),
        ("energy", 0),
        ("accuracy", TRUTH),
        ("territory", 1),
        ("owns", 2, 1),
        ("owns", 0),
        ("joint_visits", [3, 0]),
        ("joint_domination", [3, 0]),
    ]:

        def ask(states, name=name, arguments=arguments):
            return getattr(states, name)(*arguments)

        assert_close(result.law(ask, vectorized=True), result.law(ask))
    rows = result.law(lambda states: np.hstack([states.counts[:, 2], states.exhausted]), vectorized=True)
    assert_close(rows, result.law(lambda state: (*state.counts[2], *state.exhausted)))


def assert_close(law, other):
    assert law.kind == other.kind
    assert dict(law) == (dict(other) if law.kind in ("exact", "symbolic") else pytest.approx(dict(other)))


@pytest.mark.parametrize("kind", ["exact", "float", "symbolic", "simulated"])
def test_whole_graph_questions_are_functions_of_the_state(kind):
    result = RESULTS[kind](triangles(delta="1/4"))
    for name, argument in [
        ("accuracy", TRUTH),
        ("territory", 1),
        ("joint_visits", [4, 0, 1]),
        ("joint_domination", [3, 5]),
        ("owns", 2),
    ]:
        by_state = result.states().map(
            lambda state, name=name, argument=argument: getattr(state, name)(argument)
        )
        assert_close(getattr(result, name)(argument), by_state)


def test_a_known_covariance():
    model = Model(nx.Graph([(0, 3), (1, 2), (1, 3), (2, 3)]), {0: "red", 1: "blue"}, delta="1/4")
    exact = Fraction(-559, 172800)
    assert (
        solve(model, 2).covariance(2, 3)
        == evaluate(solve(with_symbol(model), 2).covariance(2, 3), "3/5")
        == exact
    )
    assert solve(model, 2).covariance(3, 3) == solve(model, 2).domination(3).var()
    sample = simulate(model, 2, runs=20_000, seed=0)
    assert abs(sample.covariance(2, 3) - exact) < 4 * sample.covariance_error(2, 3) < 0.001
    with pytest.raises(TypeError, match="pruned"):
        solve(model, 2, keep=1).covariance(2, 3)


@every_kind
def test_new_answers_are_saved_and_pickled(make, tmp_path):
    def ask(result):
        return [
            result.accuracy(TRUTH),
            result.territory(),
            result.joint_visits([3, 2]),
            result.joint_domination([]),
        ]

    result = make(triangles())
    expected = ask(result)
    save(result, tmp_path / "result.pcl")
    for copy in (load(tmp_path / "result.pcl"), pickle.loads(pickle.dumps(result))):
        if result.kind != "simulated":
            copy._compute = None
        assert ask(copy) == expected


@pytest.mark.parametrize(
    ("ask", "error", "message"),
    [
        (lambda result: result.accuracy({0: "red"}), ValueError, "nothing to score"),
        (lambda result: result.accuracy({9: "red"}), ValueError, "unknown vertex 9"),
        (lambda result: result.accuracy("red"), TypeError, "must map vertices"),
        (lambda result: result.accuracy(["red"]), ValueError, "a class for each of"),
        (lambda result: result.joint_visits(2), TypeError, "list of vertices"),
        (lambda result: result.accuracy({1: ["red"]}), TypeError, "class of vertex 1 must be hashable"),
        (lambda result: result.law(lambda s: (s.visits(1),), vectorized=True), ValueError, "column_stack"),
        (lambda result: result.law(lambda s: [(1,), (1, 2)], vectorized=True), ValueError, "one length"),
        (lambda result: result.law(lambda state: [1]), TypeError, "hashable"),
        (lambda result: result.law(lambda states: 1, vectorized=True), ValueError, "for each of"),
    ],
)
def test_a_bad_question_is_named(ask, error, message):
    with pytest.raises(error, match=message):
        ask(solve(path(), 2))


def test_a_truth_in_other_names_is_not_scored_in_silence():
    with pytest.raises(ValueError, match="none in common"):
        solve(path(), 2).accuracy({1: "green"})


def test_a_wide_matrix_keeps_its_budget():
    model, budget = Model(nx.cycle_graph(4000), {0: "red", 2000: "blue"}), 24 * 2**20
    solve(path(), 2).joint_domination()
    tracemalloc.start()
    law = solve(model, 5, max_memory=budget).joint_domination()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(law), peak < budget) == (484, True)
    assert tuple(next(iter(law))) in law  # a plain tuple has the same hash


@every_kind
def test_threads_may_share_a_result(make):
    result, alone, start = make(triangles()), make(triangles()), threading.Barrier(4)

    def ask(vertex):
        start.wait()
        return result.domination(vertex), result.accuracy(TRUTH)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(1, 5))) == [
            (alone.domination(v), alone.accuracy(TRUTH)) for v in range(1, 5)
        ]


@pytest.mark.parametrize(
    "make",
    [
        lambda **jobs: solve(tangle(), 5, **jobs),
        lambda **jobs: solve(triangles(), 8, arithmetic="float", **jobs),
        lambda **jobs: solve(
            Model(nx.complete_graph(8), {0: "a", 1: "b"}), 5, arithmetic="float", keep=900, **jobs
        ),
        lambda **jobs: solve(with_symbol(triangles(delta="1/4")), 7, **jobs),
        lambda **jobs: estimate(triangles(), 9, keep=100, repeats=5, **jobs),
    ],
    ids=["exact", "float", "pruned twins", "symbolic", "estimated"],
)
def test_the_answers_do_not_depend_on_the_threads(make, monkeypatch):
    monkeypatch.setattr(expansion, "_LEAST_PARENTS_FOR_THREADS", 10)
    monkeypatch.setattr(expansion, "_THREAD_CHUNK_WORDS", 2**10)
    one, three = make(), make(n_jobs=3)
    assert (three.domination(2), three.territory()) == (one.domination(2), one.territory())


def test_an_interrupt_stops_the_threads_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(expansion, "_LEAST_PARENTS_FOR_THREADS", 10)
    interrupts, threads = [KeyboardInterrupt], threading.active_count()

    def progress(done, total):
        if done > 0.4 * total and interrupts:
            raise interrupts.pop()

    solution = solve(triangles(), 8, n_jobs=2, progress=progress)
    with pytest.raises(KeyboardInterrupt):
        solution.domination(2)
    assert threading.active_count() == threads
    assert math.isclose(
        solution.domination(2).mean(), solve(triangles(), 8, arithmetic="float").domination(2).mean()
    )
