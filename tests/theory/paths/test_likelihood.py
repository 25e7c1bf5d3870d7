import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.gallery.batch import Batch
from pcl_sim import trajectory
from pcl_theory import Dynamics, InputError, Model, chain, strategies
from pcl_theory.paths import fit_lambda, log_likelihood
from pcl_theory.statements import trajectory_probability
from tests.examples import every_rule_set, path, tangle

CLUB = Model(nx.karate_club_graph(), {0: "red", 33: "blue"})


def exact_log(states):
    probability = trajectory_probability(states)
    return math.log(probability.numerator) - math.log(probability.denominator) if probability else -math.inf


@settings(max_examples=200)
@given(strategies.trajectories(strategies.models(homes=None), max_steps=15), st.data())
def test_it_is_eq_26_also_after_one_more_step_that_may_be_impossible(states, data):
    model = states[0].model
    sites = data.draw(st.tuples(*[st.integers(0, model.n_vertices - 1)] * model.n_particles))
    for run in (states, [*states, chain.advance(states[-1], sites)]):
        assert log_likelihood(model, run) == pytest.approx(exact_log(run), abs=1e-9)


@every_rule_set
@pytest.mark.parametrize("changes", [{}, {"labels": {}, "starts": [1, 1, 2]}], ids=["homes", "no-homes"])
def test_long_runs_under_every_rule_set(rules, changes):
    states = trajectory(tangle(rules=rules).replace(**changes), 60, seed=0)
    assert log_likelihood(states[0].model, states) == pytest.approx(exact_log(states))


def test_a_jump_into_a_territory_too_large_to_list():
    model = Model(nx.cycle_graph(100), {}, starts=[0, 0], delta=1, lam=0)
    states = trajectory(model, 150, seed=1)
    assert any(state.exhausted[0] and not state.territory(0) for state in states)  # so it may go anywhere
    assert log_likelihood(model, states) == pytest.approx(exact_log(states))


class Local(Dynamics):
    def attraction(self, mine, total):
        return mine**2

    def owns(self, mine, rival):
        return mine >= rival


class Squared(Dynamics):
    def share(self, lam, particle):
        return lam**2


class Lazy(Dynamics):
    """In every other step, everyone stays."""

    def initial_memory(self, model):
        return False

    def next_memory(self, state, arrivals):
        return not state.memory

    def move_law(self, state, particle):
        return {state.sites[particle]: 1} if state.memory else super().move_law(state, particle)


@pytest.mark.parametrize("lam", ["3/5", 1])
@pytest.mark.parametrize("dynamics", [Local(), Squared(), Lazy()], ids=repr)
def test_a_variant_has_its_own_likelihood(dynamics, lam):
    model = tangle(dynamics=dynamics, lam=lam)
    states = trajectory(model, 40, seed=0)
    assert log_likelihood(model, states) == pytest.approx(exact_log(states))
    assert log_likelihood(model, [states[0].positions, (4, 4, 4)]) == -math.inf


def test_a_variant_is_fitted_only_if_its_lambda_is_the_papers():
    model = tangle(dynamics=Local())
    states = trajectory(model, 100, seed=0)
    best = fit_lambda(model, states).lam
    below, at, above = (log_likelihood(model.replace(lam=best + off), states) for off in (-1e-3, 0, 1e-3))
    assert below < at > above
    for dynamics in (Squared(), Lazy()):
        with pytest.raises(InputError, match=type(dynamics).__name__):
            fit_lambda(model.replace(dynamics=dynamics), states)


def test_runs_come_in_any_form_even_where_names_are_tuples():
    model = Model(nx.grid_2d_graph(2, 3), {(0, 0): "red", (1, 2): "blue"})
    first, second = (trajectory(model, t, seed=t) for t in (1, 9))
    names = [[state.positions for state in run] for run in (first, second)]
    assert log_likelihood(model, names[0]) == log_likelihood(model, iter(first)) < 0
    both = log_likelihood(model, first) + log_likelihood(model, second)
    for runs in (names, [first, second], (iter(run) for run in names), [[first[0]], *names, [first[0]]]):
        assert log_likelihood(model, runs) == pytest.approx(both)
    sites = Batch.positions(CLUB, 5, 3, 0)
    assert log_likelihood(CLUB, sites) == pytest.approx(sum(log_likelihood(CLUB, run) for run in sites))


def test_a_run_from_another_start_is_impossible():
    assert log_likelihood(path(), [(0, 4)]) == 0
    assert log_likelihood(path(), [(1, 4)]) == -math.inf


@pytest.mark.parametrize(
    ("positions", "message"),
    [
        ([], "at least the positions at step 0"),
        (3, "must list the steps"),
        ([0, 1], "one vertex for each particle"),
        ([(0, 4), (1,)], "step 1: expected a State, or a tuple"),
        ([(0, 4), {1, 3}], "step 1"),
        ([(0, 9)], "unknown vertex 9"),
        ([[(0, 4)], [(0, 4), (1, 9)]], "run 1, step 1: unknown vertex 9"),
    ],
)
def test_bad_positions(positions, message):
    with pytest.raises(InputError, match=message):
        log_likelihood(path(), positions)


def test_a_probability_that_floats_cannot_hold_is_not_called_impossible():
    with pytest.raises(InputError, match="too small for floats"):
        log_likelihood(path(3, lam=1 - Fraction(1, 10**400)), [(0, 2), (1, 1), (2, 2)])


def test_the_fit_is_the_maximum_and_its_interval_ends_where_the_ratio_test_does():
    runs = Batch.positions(CLUB.replace(lam=0.7), 500, 4, 0)
    fit = fit_lambda(CLUB, runs)

    def at(lam):
        return log_likelihood(CLUB.replace(lam=lam), runs)

    assert at(fit.lam) > max(at(fit.lam - 1e-3), at(fit.lam + 1e-3))
    assert [at(fit.lam) - at(end) for end in fit.interval] == pytest.approx([1.959964**2 / 2] * 2)
    low, high = fit_lambda(CLUB, runs, confidence=0.999).interval
    assert low < 0.7 < high < low + 0.25
    for lam in (0, 1, sympy.Symbol("lam")):
        assert fit_lambda(CLUB.replace(lam=lam), runs) == fit
    assert np.ptp(fit_lambda(CLUB, runs, confidence=0.5).interval) < np.ptp(fit.interval) / 2


@pytest.mark.filterwarnings("error")
def test_a_fit_at_either_end():
    home, away = [(0, 2), (1, 1), (0, 2)], [(0, 2), (1, 1), (2, 0)]
    assert (fit := fit_lambda(path(3), home)).lam == fit.interval[1] == 1
    assert (fit := fit_lambda(path(3), away)).lam == fit.interval[0] == 0
    assert fit.interval[1] == pytest.approx(1 - math.exp(-(1.959964**2) / 4))


@pytest.mark.parametrize(
    ("positions", "options", "message"),
    [
        ([(0, 2), (1, 1)], {}, "as likely under every λ"),
        ([(0, 2), (2, 1)], {}, "step 1: move .* probability 0"),
        ([(0, 2)], {"confidence": 95}, "confidence must lie"),
    ],
)
def test_a_fit_is_refused(positions, options, message):
    with pytest.raises(InputError, match=message):
        fit_lambda(path(3), positions, **options)
