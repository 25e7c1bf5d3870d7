"""Budgets and bad arguments."""

import pickle
import tracemalloc

import networkx as nx
import pytest

from pcl_theory import BudgetExceeded, Model, chain, estimate, solve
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


@pytest.mark.parametrize(("model", "t"), [(KARATE, 10), (triangles(), 100), (path(), 10**6)])
def test_a_hopeless_question_is_refused_long_before_the_budget_is_full(model, t):
    with pytest.raises(BudgetExceeded, match="at this rate of growth"):
        solve(model, t).domination(2)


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
