"""Small models and data files that many tests use."""

from pathlib import Path

import networkx as nx
import pytest

from pcl_theory import Dynamics, Model, Rules

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

every_rule_set = pytest.mark.parametrize(
    "rules", Rules.all(), ids=lambda rules: "-".join(vars(rules).values())
)


def data_file(name):
    """A public data file kept beside the checkout; the test is skipped where it is absent."""
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not beside the checkout")
    return DATA / name


def path(size=5, **options):
    return Model(nx.path_graph(size), {0: "red", size - 1: "blue"}, **options)


def triangles(**options):
    return Model(nx.barbell_graph(3, 0), {0: "red", 5: "blue"}, **options)


def tangle(**options):
    """Weights, a loop and team-mates, with a Δ that exhausts particles at once."""
    graph = nx.Graph()
    graph.add_weighted_edges_from([(0, 1, 2), (1, 2, 0.5), (2, 2, 1), (2, 3, 1), (3, 4, 1), (2, 4, 1)])
    return Model(graph, {0: "red", 4: "blue", 3: "red"}, **{"delta": "2/5", **options})


def variant(**members):
    return type("Mine", (Dynamics,), members)()
