"""Budgets and bad arguments."""

import pickle
import re
import tracemalloc
import warnings

import networkx as nx
import numpy as np
import pytest

from benchmarks.gallery.dynamics import Same
from pcl_theory import BudgetExceeded, Model, chain, estimate, first_passage, solve
from pcl_theory.engines import readable
from pcl_theory.engines.modular.integers import common_multiple
from pcl_theory.engines.packed import forecast, pilots
from pcl_theory.engines.packed.move_laws import LawKeys
from pcl_theory.paths import capture, exhaustion, stop_rule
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
    for small in (path(), KARATE):  # compiling takes memory of its own
        solve(small, 3, arithmetic=arithmetic).domination(2)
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


@pytest.mark.parametrize("dynamics", [None, Same()])
@pytest.mark.parametrize("condition", [stop_rule("1/6"), lambda *states: stop_rule("1/6")(*states)])
def test_a_passage_that_ends_early_takes_any_horizon(condition, dynamics, monkeypatch):
    monkeypatch.setattr(forecast, "_LEAST_STATES_FOR_A_TREND", 50)
    monkeypatch.setattr(readable, "_LEAST_STATES_FOR_A_TREND", 50)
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
    model = Model(nx.complete_graph(10), {0: "red", 1: "blue"}, dynamics=Same())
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


def test_too_many_digits_are_refused_before_the_large_steps_move_laws_are_worked_out(monkeypatch):
    graph, random = nx.complete_graph(7), np.random.default_rng(0)
    nx.set_edge_attributes(graph, {edge: random.random() for edge in graph.edges}, "weight")
    work_out = LawKeys.work_out
    monkeypatch.setattr(
        LawKeys,
        "work_out",
        lambda keys, allow: pytest.fail("it began") if keys.are_slow else work_out(keys, allow),
    )
    with pytest.raises(ValueError, match=r'limit of about .* digits; use solve.*"float"'):
        solve(Model(graph, {0: "red", 6: "blue"}), 6).vertex_laws()


@pytest.mark.parametrize(("graph", "t"), [(nx.complete_graph(7), 5), (nx.wheel_graph(7), 6)])
def test_the_estimate_of_the_digits_is_close(monkeypatch, graph, t):
    random, ratios = np.random.default_rng(1), []
    nx.set_edge_attributes(graph, {edge: random.random() for edge in graph.edges}, "weight")

    def compare(model, shared, branches, job, allow):
        for record in [*shared, *branches[0]]:
            if record.pending:
                denominators = set(record.pending.work_out(allow).fractions[:, 2])
                ratios.append(
                    record.pending.likely_bits(allow) / common_multiple([*denominators]).bit_length()
                )
        raise StopIteration

    monkeypatch.setattr("pcl_theory.engines.packed.engine.exact_probabilities", compare)
    with pytest.raises(StopIteration):
        solve(Model(graph, {0: "red", 6: "blue"}), t).domination(2)
    assert ratios
    assert ratios == pytest.approx([1] * len(ratios), rel=0.05)


def test_move_laws_that_wait_give_the_same_answer(monkeypatch):
    graph, random = nx.complete_graph(4), np.random.default_rng(0)
    nx.set_edge_attributes(graph, {edge: random.random() for edge in graph.edges}, "weight")
    model = Model(graph, {0: "red", 3: "blue"})
    expected = solve(model, 4).vertex_laws(), first_passage(model, 4, capture(1))
    monkeypatch.setattr("pcl_theory.engines.packed.move_laws._SAMPLE", 10)
    assert (solve(model, 4).vertex_laws(), first_passage(model, 4, capture(1))) == expected


@pytest.mark.filterwarnings("error")
def test_a_request_a_few_steps_past_the_budget_says_early_what_it_needs():
    model = Model(nx.complete_graph(12), {0: "red", 1: "blue"})
    with pytest.raises(BudgetExceeded, match=r"likely to need [\d,]+ states.* MiB and .* minutes") as caught:
        solve(model, 14, arithmetic="float").domination(2)
    assert caught.value.reached <= 6


def test_a_long_request_that_fits_is_announced_with_about_its_true_size(monkeypatch):
    for name, value in {"_PILOT_TRANSITIONS": 50_000, "_LONG_TRANSITIONS": 1, "_LONG_SECONDS": 0}.items():
        monkeypatch.setattr(pilots, name, value)
    with pytest.warns(
        UserWarning, match=r"t = 12 is likely to need .* the budget is 100,000,000 states"
    ) as caught:
        solve(triangles(), 12, arithmetic="float").domination(2)
    states = int(re.search(r"need ([\d,]+)", str(caught[0].message))[1].replace(",", ""))
    monkeypatch.undo()
    solve(triangles(), 12, arithmetic="float", max_states=3 * states).domination(2)
    with pytest.raises(BudgetExceeded):
        solve(triangles(), 12, arithmetic="float", max_states=states // 2).domination(2)
