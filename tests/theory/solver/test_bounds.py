"""Rounding and pruning: the bounds contain the exact values."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcl_theory import Model, solve
from tests.examples import path, triangles
from tests.theory.solver.reference import answers, solved_models


def assert_contains(law, true):
    assert set(law) <= set(true)
    checks = [(law.prob_bounds(value), true[value]) for value in true]
    if true.numeric:
        checks += [(law.cdf_bounds(value), true.cdf(value)) for value in true]
        checks += [(law.mean_bounds(), true.mean())] if law.span else []
    for (low, high), exact in checks:
        assert low <= exact <= high


@given(solved_models())
def test_floats_are_within_their_stated_rounding(solved):
    model, t, states = solved
    for law, true in answers(solve(model, t, arithmetic="float"), states):
        assert (law.kind, set(law)) == ("float", set(true))
        assert law.rounding < 1e-9
        assert all(abs(Fraction(law[value]) / true[value] - 1) <= law.rounding for value in true)
        assert_contains(law, true)


@given(solved_models(), st.integers(1, 30), st.sampled_from(["exact", "float"]))
def test_pruned_bounds_contain_the_exact_values(solved, keep, arithmetic):
    model, t, states = solved
    for law, true in answers(solve(model, t, arithmetic=arithmetic, keep=keep), states):
        assert law.kind == "bounded"
        assert sum(law.values()) + law.missing == (1 if arithmetic == "exact" else pytest.approx(1))
        assert_contains(law, true)


def test_pruning_keeps_the_heaviest_states():
    model = triangles(lam="1/3")
    whole, pruned = solve(model, 2).states(), solve(model, 2, keep=5).states()
    assert sorted(pruned.values()) == sorted(whole.values())[-5:]


def test_keeping_more_misses_less_and_at_last_nothing():
    laws = [solve(path(), 12, keep=keep).domination(2) for keep in (10, 100, 10**6)]
    assert laws[0].missing > laws[1].missing > laws[2].missing == 0
    assert laws[2] == solve(path(), 12).domination(2)


def test_bounds_allow_for_probabilities_too_small_for_a_float():
    model = Model(np.array([[1, 1e-200, 0], [1, 0, 1e-200], [1, 0, 0]]), {0: "a"})
    true = solve(model, 2).visits(2)
    assert 0 < true[2] < Fraction(1, 10**399)
    assert_contains(solve(model, 2, arithmetic="float").visits(2), true)
