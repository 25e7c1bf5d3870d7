"""Exact laws on which independent enumerations agree."""

import json
from fractions import Fraction
from pathlib import Path

import networkx as nx
import pytest

from pcl_theory import Distribution, Model, Rules, chain, solve
from tests.theory.solver.reference import layers

CASES = json.loads(Path(__file__).with_name("known_values.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_solver_and_readable_chain_give_the_known_law(case):
    graph = nx.Graph()
    graph.add_weighted_edges_from(case["edges"])
    model = Model(
        graph, dict(case["labels"]), lam=case["lam"], delta=case["delta"], rules=Rules(**case["rules"])
    )
    known = {Fraction(level): Fraction(probability) for level, probability in case["domination"].items()}
    question = case["vertex"], case["particle"]
    *_, last = layers(chain.initial_state(model), case["t"])
    assert Distribution(last).map(lambda state: state.domination(*question)) == known
    assert solve(model, case["t"]).domination(*question) == known
