"""Comparisons as tables, and of the laws of other questions."""

import networkx as nx
import numpy as np
import pytest

from pcl_sim import compare, simulate
from pcl_theory import Distribution, Dynamics, Model, estimate, solve
from tests.examples import path, triangles

MODEL = triangles(delta="1/4")
TRUTH = {1: "red", 2: "red", 3: "blue", 4: "blue"}


def test_the_tables_have_every_vertex_and_its_verdict():
    model = Model(nx.star_graph(["home", *(f"v_{i}" for i in range(45))]), {"home": "red"})
    report = compare(solve(model, 1), simulate(model, 1, runs=100, seed=0))
    frame = report.to_frame()
    assert dict(zip(frame.vertex, frame.p_value, strict=True)) == report.p_values
    assert frame.passed.all() and r"v\_44 &" in report.to_latex()
    laws = compare(Distribution({"a": 1}), Distribution({"b": 5}, "simulated")).to_frame()
    assert laws.to_numpy().tolist() == [[1.0, None, 0.0, 1, False, 1.0]]


@pytest.mark.parametrize(
    "ask",
    [
        lambda result: result.accuracy(TRUTH),
        lambda result: result.territory(0),
        lambda result: result.joint_domination([3, 2]),
        lambda result: result.joint_visits([0, 2]),
        lambda result: result.domination(2).given(lambda level: level > 0.5),
    ],
)
def test_any_questions_laws_can_be_compared(ask):
    right, wrong = (simulate(model, 5, runs=20_000, seed=0) for model in (MODEL, MODEL.replace(lam=0)))
    for theory in (solve(MODEL, 5), estimate(MODEL, 5, keep=100, repeats=32)):
        assert compare(ask(theory), ask(right))
        assert not compare(ask(theory), ask(wrong))


def test_the_spread_of_a_conditions_own_probability_is_no_error():
    repeats = [
        Distribution({0: 1 - p, 1: p / 2, 2: p / 2 - 1e-6, 3: 1e-6}, "estimated")
        for p in np.linspace(0.1, 0.9, 8)
    ]
    law = Distribution.from_repeats(repeats).given(bool)
    assert compare(law, Distribution({1: 5000, 2: 5000}, "simulated"))
    assert not compare(law, Distribution({1: 5500, 2: 4500}, "simulated"))


def test_a_variant_is_named_as_a_difference():
    samples = [simulate(model, 2, runs=50, seed=0) for model in (path(), path(dynamics=Dynamics()))]
    assert compare(*samples).differences == ("dynamics",)
