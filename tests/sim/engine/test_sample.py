"""Every question of a `Sample`: against its own runs one by one, and against the theory."""

import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np
import pytest

from pcl_sim import Sample, compare, simulate
from pcl_theory import Model, Rules, solve
from tests.examples import path, tangle, triangles
from tests.sim.engine.examples import crowd

QUESTIONS = [
    ("domination", 1, 2),
    ("domination", 0, 0),
    ("domination", 4, 0),
    ("team_domination", 2, "red"),
    ("team_domination", 4, "blue"),
    ("visits", 2, 1),
    ("position", 1),
    ("energy", 0),
    ("prediction", 2),
    ("prediction", 3),
    ("reached", 1),
    ("reached", 0),
]
both_teams = pytest.mark.parametrize("teams", ["rivals", "shared"])


def tallies(law):
    assert law.kind == "simulated"
    return {value: law.count(value) for value in law}


@both_teams
@pytest.mark.parametrize("t", [0, 1, 9])
def test_each_answer_counts_the_runs(teams, t):
    sample = simulate(tangle(rules=Rules(teams=teams)), t, runs=150, seed=1)
    states = [sample.state(run) for run in range(sample.runs)]
    for name, *given in QUESTIONS:
        assert tallies(getattr(sample, name)(*given)) == Counter(getattr(s, name)(*given) for s in states)
    assert tallies(sample.states()) == Counter(states)
    assert tallies(sample.joint_visits()) == Counter(state.counts for state in states)
    assert tallies(sample.joint_domination()) == Counter(state.levels for state in states)
    assert tallies(sample.law(lambda state: state.exhausted)) == Counter(s.exhausted for s in states)
    assert tallies(sample.vertex_laws()[2]) == Counter(state.counts[2] for state in states)
    assert sample.energies.tolist() == [list(map(float, state.energies)) for state in states]


@both_teams
def test_each_answer_agrees_with_the_theory(teams):
    model = tangle(rules=Rules(teams=teams), energy_range=(-1, "1/3"))
    theory, sample = solve(model, 4), simulate(model, 4, runs=20_000, seed=2)
    for name, *given in [*QUESTIONS, ("states",), ("joint_domination",)]:
        assert compare(getattr(theory, name)(*given), getattr(sample, name)(*given), alpha=1e-6).passed, name


def test_wide_rows_are_told_apart():
    sample = simulate(crowd(), 400, runs=40, seed=3)
    assert tallies(sample.vertex_laws([60])[60]) == Counter(map(tuple, sample.counts[:, 60].tolist()))
    assert len(sample.states()) == 40


def test_answers_use_the_users_names():
    model = Model(nx.path_graph(["a", (1, 2), "c"]), {"a": 0, "c": ("x", 1)})
    sample = simulate(model, 1, runs=5, seed=0)
    assert dict(sample.position(1)) == {(1, 2): 1}
    assert dict(sample.team_domination((1, 2), ("x", 1))) == {Fraction(1, 2): 1}
    assert dict(sample.prediction((1, 2))) == {None: 1}


def test_an_unvisited_vertex_goes_to_the_largest_team():
    graph = nx.path_graph(4)
    graph.add_node("island")
    sample = simulate(Model(graph, {0: "red", 1: "blue", 2: "blue"}), 20, runs=5, seed=0)
    assert dict(sample.prediction("island")) == {"blue": 1}
    assert dict(sample.reached("island")) == {False: 1}


def test_counts_are_a_fresh_array():
    sample = simulate(path(3), 1, runs=2, seed=0)
    sample.counts[:] = 9
    assert sample.counts.tolist() == [[[1, 0], [2, 2], [0, 1]]] * 2
    with pytest.raises(ValueError, match="read-only"):
        sample.sites[0, 0] = 1


def test_threads_that_share_a_sample_get_the_answers_of_one():
    def answers(sample, question):
        name, *given = question
        return getattr(sample, name)(*given), pickle.loads(pickle.dumps(sample)).runs

    shared, alone = (simulate(tangle(), 9, runs=3000, seed=1) for _ in range(2))
    questions = [*QUESTIONS, ("states",), ("joint_visits",), ("territory", 1)] * 2
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(partial(answers, shared), questions))
    assert together == [answers(alone, question) for question in questions]


def test_counts_from_elsewhere_answer_all_that_counts_can():
    sample = simulate(triangles(), 7, runs=100, seed=4)
    counts = sample.counts.astype(np.int16)
    counts[:, 0] = -5
    rebuilt = Sample.from_counts(sample.model, 7, counts)
    assert rebuilt.joint_visits() == sample.joint_visits()
    assert rebuilt.prediction(2) == sample.prediction(2)
    for ask in (lambda: rebuilt.position(0), lambda: rebuilt.energy(0), rebuilt.states, rebuilt.state):
        with pytest.raises(TypeError, match="counts alone"):
            ask()


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        (np.ones((2, 3, 1), int), "shape runs × 3 × 2"),
        (np.ones((0, 3, 2), int), "shape"),
        ([[[1, 1], [1], [1, 1]]], "differ in length"),
        (np.ones((2, 3, 2)), "integers"),
        (np.zeros((2, 3, 2), int), "count of 0 on vertex 1"),
    ],
)
def test_wrong_counts_are_refused(counts, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Sample.from_counts(path(3), 1, counts)


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("domination", (9, 0), "unknown vertex 9"),
        ("domination", (1, 2), "unknown particle 2"),
        ("team_domination", (1, "green"), "unknown class 'green'"),
        ("visits", (0, 0), "labelled"),
        ("state", (3,), "unknown run 3"),
    ],
)
def test_wrong_questions_are_refused(name, given, message):
    with pytest.raises(ValueError, match=message):
        getattr(simulate(path(), 2, runs=3, seed=0), name)(*given)
