"""The kernel that looks rows up gives the general kernel's answers, in keys of one word and of several."""

from unittest import mock

import networkx as nx
import pytest
from hypothesis import given

from pcl_theory import Model, chain, solve, strategies
from pcl_theory.engines.packed.encoding import Encoding
from pcl_theory.runtime.budget import Budget
from tests.examples import every_rule_set
from tests.theory.solver.test_twins import affordable_steps


def assert_same_laws(model, t):
    def laws(arithmetic):
        solution = solve(model, t, arithmetic=arithmetic, symmetry=False)
        visits = [solution.visits(vertex) for vertex in model.unlabelled[:2]]
        return [*visits, solution.territory(0), solution.energy(0), solution.position(0)]

    exact, floats = laws("exact"), laws("float")
    with mock.patch.object(Encoding, "tables", None):
        assert laws("exact") == exact
        for general, looked_up in zip(laws("float"), floats, strict=True):
            assert dict(general) == pytest.approx(dict(looked_up), rel=1e-12)


@given(strategies.models())
def test_small_models(model):
    assert_same_laws(model, affordable_steps(model, 2000))


@every_rule_set
def test_keys_of_several_words(rules):
    model = Model(nx.cycle_graph(16), {0: "a", 3: "b", 5: "a"}, starts=[1, 3, 5], delta="1/4", rules=rules)
    encoding = Encoding(chain.initial_state(model), 5, Budget(), energies=False)
    assert (encoding.words > 1, encoding.tables is not None) == (True, True)
    assert_same_laws(model, 5)
