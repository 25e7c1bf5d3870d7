"""Budgets and bad arguments."""

import pickle
import tracemalloc
import warnings

import networkx as nx
import numpy as np
import pytest

from pcl_theory import BudgetExceeded, Dynamics, Model, chain, estimate, first_passage, solve
from pcl_theory.chain import recursion
from pcl_theory.paths import capture, exhaustion, stop_rule
from pcl_theory.solver.packed import forecast
from pcl_theory.symbolic import with_symbol
from tests.examples import path, triangles

KARATE = Model(nx.karate_club_graph(), {0: "red", 33: "blue"}, weight=None)


def test_the_error_says_how_far_it_got_and_what_to_try():
    counts = solve(triangles(), 5).state_counts()
    solution = solve(triangles(), 5, max_states=counts[3])
    with pytest.raises(BudgetExceeded, match=r"reached t = 3 of 5.*max_states.*keep=n.*estimate") as caught:
        solution.states()
    assert pickle.loads(pickle.dumps(caught.value)).reached == 3
    assert len(solution.at(3).states()) == counts[3]


@pytest.mark.parametrize("arithmetic", ["exact", "float"])
@pytest.mark.parametrize(
    ("model", "t"),
    [
        (KARATE, 6),
        (path(), 1000),
        (Model(nx.complete_graph(40), {vertex: vertex for vertex in range(20)}), 2),
    ],
    ids=["wide", "long", "one state with too many successors"],
)
def test_memory_is_checked_before_it_is_allocated(model, t, arithmetic):
    solve(path(), 3, arithmetic=arithmetic).domination(2)  # compiling takes memory of its own
    budget = 20 * 2**20
    tracemalloc.start()
    try:
        with pytest.raises(BudgetExceeded, match="max_memory"):
            solve(model, t, arithmetic=arithmetic, max_memory=budget).domination(model.unlabelled[1])
        assert tracemalloc.get_traced_memory()[1] < 1.25 * budget
    finally:
        tracemalloc.stop()


def test_whole_states_of_a_wide_graph_keep_the_budget():
    model, budget = Model(nx.cycle_graph(4000), {0: "red", 2000: "blue"}), 8 * 2**20
    expected = first_passage(model, 5, capture(2))
    tracemalloc.start()
    try:
        assert first_passage(model, 5, lambda *states: capture(2)(*states), max_memory=budget) == expected
        with pytest.raises(BudgetExceeded, match="max_memory"):
            solve(model, 6, max_memory=budget).law(lambda state: state.counts)
        assert tracemalloc.get_traced_memory()[1] < 1.25 * budget
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("model", "t"), [(KARATE, 10), (triangles(), 100), (path(), 10**6)])
def test_a_hopeless_question_is_refused_long_before_the_budget_is_full(model, t):
    with pytest.raises(BudgetExceeded, match="at this rate of growth"):
        solve(model, t).domination(2)


def test_a_hopeless_function_is_refused_before_it_is_tried():
    with pytest.raises(BudgetExceeded):
        solve(path(), 10**6, max_states=100).law(lambda state: pytest.fail("a million steps were walked"))


@pytest.mark.parametrize("dynamics", [None, Dynamics()])
@pytest.mark.parametrize("condition", [stop_rule("1/6"), lambda *states: stop_rule("1/6")(*states)])
def test_a_passage_that_ends_early_takes_any_horizon(condition, dynamics, monkeypatch):
    monkeypatch.setattr(forecast, "_LEAST_STATES_FOR_A_TREND", 50)
    monkeypatch.setattr(recursion, "_LEAST_STATES_FOR_A_TREND", 50)
    model = Model(nx.complete_graph(3), {}, starts=[0, 1], dynamics=dynamics)
    law = first_passage(model, 10**4, condition)
    assert law == first_passage(model.replace(dynamics=None), 12, stop_rule("1/6"))
    assert law.later == 0


def test_progress_rises_to_its_total():
    calls = []
    solve(path(), 8, progress=lambda done, total: calls.append(done / total)).domination(2)
    assert calls == sorted(calls)
    assert (calls[0], calls[-1]) == (0, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve(path(), -1), "t must be at least 0"),
        (lambda: solve(path(), 10**7), "at most 1,000,000"),
        (lambda: solve(path(), 2, arithmetic="double"), "'exact' or 'float'"),
        (lambda: solve(path(), 2, keep=0), "keep must be at least 1"),
        (lambda: solve(path(), 2).at(3), "at most t = 2"),
        (lambda: solve(path(), 2).domination(9), "unknown vertex 9"),
        (lambda: solve(path(), 2).domination(1, particle=2), "unknown particle 2"),
        (lambda: solve(path(), 2).domination(1, particle=-1), "particle must be at least 0"),
        (lambda: solve(path(), 2).team_domination(1, "green"), "unknown class 'green'"),
        (lambda: solve(path(), 2).visits(0), "is labelled"),
        (lambda: solve(path(), 2, initial=chain.initial_state(triangles())), "other vertices"),
        (lambda: solve(path(), 2, initial=chain.make_state(path(), energies=(2, 1))), r"lie in \[0, 1\]"),
        (lambda: solve(path(), 2, initial=chain.make_state(path(), exhausted=(1, 0))), "exhausted exactly"),
        (lambda: estimate(path(), 2, repeats=0), "repeats must be at least 1"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_step_that_cannot_fit_is_refused_before_it_is_tried():
    model = Model(nx.complete_graph(12), {0: "red", 1: "blue"})
    with pytest.raises(BudgetExceeded, match="reached t = 2 of 7: at this rate of growth"):
        solve(
            model, 7, arithmetic="float", symmetry=False, max_states=8 * 10**6, max_memory=2**36
        ).domination(2)


def test_a_hopeless_variant_is_refused_after_its_first_steps():
    model = Model(nx.complete_graph(10), {0: "red", 1: "blue"}, dynamics=Dynamics())
    with pytest.raises(BudgetExceeded, match="reached t = 2 of 7: at this rate of growth"):
        solve(model, 7).domination(2)


def test_the_forecast_refuses_nothing_that_fits():
    model = Model(nx.complete_graph(9), {0: "red", 1: "blue"})
    sizes = solve(model, 4).state_counts()
    assert solve(model, 4, max_states=sizes[-1]).state_counts() == sizes


@pytest.mark.parametrize(
    ("call", "lacks"),
    [
        (lambda: estimate(triangles(), 9, max_states=10).domination(2), "estimate"),
        (lambda: solve(with_symbol(triangles()), 9, max_states=10).domination(2), "keep"),
        (lambda: first_passage(triangles(), 9, exhaustion(), max_states=10), "keep"),
    ],
)
def test_the_advice_fits_the_call(call, lacks):
    with pytest.raises(BudgetExceeded) as caught:
        call()
    assert lacks not in str(caught.value)


def test_long_fractions_get_a_warning_that_names_floats():
    graph, random = nx.karate_club_graph(), np.random.default_rng(0)
    nx.set_edge_attributes(graph, {edge: random.random() for edge in graph.edges}, "weight")
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match='arithmetic="float"'):
        solve(Model(graph, KARATE.labels), 4).domination(2)
