from unittest import mock

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from pcl_theory import Model, estimate, solve
from pcl_theory.engines.thinning import resample
from tests.examples import path, tangle
from tests.theory.solver.reference import answers, solved_models


@given(solved_models(max_steps=5))
def test_while_the_states_fit_it_is_the_float_solution(solved):
    model, t, states = solved
    for law, true in answers(estimate(model, t, keep=1000, repeats=2), states):
        assert law.kind == "estimated"
        assert dict(law) == pytest.approx({value: float(p) for value, p in true.items()}, rel=1e-12)


@pytest.mark.parametrize("keep", [1, 5])
def test_the_mean_over_repeats_is_the_exact_law(keep):
    model = tangle()
    exact, estimated = solve(model, 5), estimate(model, 5, keep=keep, repeats=1500)
    for ask in (lambda result: result.visits(2, 0), lambda result: result.position(1)):
        true, law = ask(exact), ask(estimated)
        assert set(law) <= set(true)
        for value in (value for value in true if true[value] > 0.02):
            assert abs(law.prob(value) - true[value]) < 4 * law.prob_error(value) < 0.055


def test_resampling_is_unbiased_and_leaves_heavy_states_alone():
    masses = np.array([0.02, 0.4, 0.1, 0.03, 0.3, 0.08, 0.07])
    random, draws = np.random.default_rng(0), np.zeros((4000, len(masses)))
    for draw in draws:
        kept, draw[kept], dropped = resample(masses, 4, random)
        assert (len(kept) <= 4, dropped) == (True, 0)
    assert (draws[:, [1, 4]] == [0.4, 0.3]).all()
    assert np.allclose(draws.sum(axis=1), 1)
    assert (np.abs(draws.mean(axis=0) - masses) <= 4 * draws.std(axis=0) / len(draws) ** 0.5 + 1e-12).all()


def test_a_seed_fixes_the_answers_whatever_the_order_of_the_questions():
    first, second, other = (estimate(path(), 30, keep=20, repeats=2, seed=seed) for seed in (1, 1, 2))
    second.energy(0), second.domination(1), second.at(10).domination(2)
    assert first.domination(2) == second.domination(2) != other.domination(2)


def test_one_repeat_has_no_standard_error():
    assert np.isnan(estimate(path(), 30, keep=20, repeats=1).domination(2).mean_error())


@pytest.mark.parametrize("keep", [pytest.param(1, marks=pytest.mark.deep), 4])
def test_thinning_particle_by_particle_is_unbiased(keep, monkeypatch):
    monkeypatch.setattr("pcl_theory.engines.packed.sampling.advance_unless_wide", lambda *_: False)
    model = tangle()
    exact, estimated = solve(model, 4), estimate(model, 4, keep=keep, repeats=1500)
    for ask in (lambda result: result.visits(2, 0), lambda result: result.position(2)):
        true, law = ask(exact), ask(estimated)
        assert set(law) <= set(true)
        for value in (value for value in true if true[value] > 0.02):
            assert abs(law.prob(value) - true[value]) < 4 * law.prob_error(value) < 0.055


@given(solved_models(max_steps=4))
def test_joining_the_moves_particle_by_particle_is_the_same_step(solved):
    model, t, states = solved
    with mock.patch("pcl_theory.engines.packed.sampling.advance_unless_wide", lambda *_: False):
        for law, true in answers(estimate(model, t, keep=10**5, repeats=1), states):
            assert dict(law) == pytest.approx({value: float(p) for value, p in true.items()}, rel=1e-12)


def test_many_particles_need_no_more_than_the_kept_states():
    model = Model(nx.complete_graph(40), {vertex: vertex % 2 for vertex in range(20)})
    estimated = estimate(model, 3, keep=50, repeats=2, max_memory=2**24)
    assert sum(estimated.territory(0).values()) == pytest.approx(1)
    assert estimated.state_counts() == [1, 50, 50, 50]


def test_repeats_that_cannot_finish_are_refused():
    with pytest.raises(ValueError, match="repeats must be at most 100,000"):
        estimate(path(), 3, repeats=10**9)
