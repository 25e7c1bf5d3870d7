import datetime
import enum
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given
from IPython.lib.pretty import pretty

from pcl_theory import Dynamics, Model, strategies


class Colour(enum.Enum):
    RED = 1


class Power(Dynamics):
    def __init__(self, power):
        self.power = power


class Doubled(Dynamics):
    def __init__(self, half):
        self.whole = 2 * half


def rebuilt(model, **namespace):
    exec(model.to_code(), namespace)
    return namespace["model"]


@given(strategies.models())
def test_the_code_builds_an_equal_model(model):
    assert rebuilt(model) == model


def test_any_names():
    names = ["a'\"\n\\", (1,), (), ((0, 1), "x"), frozenset({1, 2}), np.int64(7), 0.5, float("inf"), b"x", 2j]
    names += [Fraction(1, 3), Decimal("1.1"), Colour.RED, datetime.date(2012, 3, 1), range(3), 7**9000]
    model = Model(nx.path_graph(names), {names[0]: Colour.RED, names[1]: ("a", 1)})
    assert rebuilt(model) == model


@pytest.mark.parametrize(
    "changes",
    [
        {"graph": np.array([[0.5, 0.1 + 0.2, 0], [0, 0, 1e-300], [0, 0, 0]])},
        {"graph": np.array([[0, 0.1234567], [1e30, 0]], dtype=np.float32)},
        {"graph": nx.MultiGraph([(0, 1), (0, 1), (1, 1, {"weight": Fraction(3**9000 + 1, 3**9000)})])},
        {"graph": nx.karate_club_graph(), "starts": [5]},
        {"lam": sympy.Symbol("λ", positive=True), "energy_range": (-1, "5/2")},
        {"labels": {}, "starts": [1, 1]},
        {"dynamics": Power(Fraction(1, 2))},
        {"dynamics": Power(np.array([1, 2]))},
        {"dynamics": Doubled(2)},
    ],
    ids=lambda changes: " ".join(changes),
)
def test_weights_parameters_and_variants(changes):
    model = Model(nx.path_graph(3), {0: "red"}).replace(**changes)
    assert rebuilt(model) == model


def test_a_variant_that_cannot_be_imported_is_left_to_be_defined():
    class Local(Dynamics):
        pass

    model = Model(nx.path_graph(3), {0: "red"}, dynamics=Local())
    assert "# First define Local" in model.to_code()
    assert rebuilt(model, Local=Local) == model


def test_a_name_without_source_is_refused():
    with pytest.raises(TypeError, match="cannot be written as code"):
        Model(nx.path_graph([0, object()]), {0: "red"}).to_code()


def test_hypothesis_shows_the_code_and_a_notebook_does_not():
    seen = []

    @given(strategies.models())
    def fails(model):
        seen.append(model)
        assert model.n_vertices < 3

    with pytest.raises(AssertionError) as caught:
        fails()
    assert seen[-1].to_code() in "\n".join(caught.value.__notes__)
    assert pretty(seen[-1]) == repr(seen[-1])
