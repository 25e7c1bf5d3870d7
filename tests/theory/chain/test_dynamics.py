"""A user's own dynamics: the general path equals the compiled one, and mistakes are named."""

import functools
import itertools
import pickle
import threading
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gallery.dynamics import Costly, OwnLambda, Power, Same
from pcl_sim import simulate, trajectory
from pcl_theory import Dynamics, chain, estimate, solve, strategies
from tests.examples import path, triangles
from tests.theory.solver.reference import answers, readable_states

LAM = sympy.Symbol("λ")


@given(strategies.models(homes=None), st.integers(0, 8))
def test_calling_super_gives_the_compiled_solvers_answers_in_every_arithmetic(model, t):
    t, states = readable_states(chain.initial_state(model), t, max_states=60)
    same, true = model.replace(dynamics=Same()), solve(model, t).joint_visits()
    for (law, _), (compiled, _) in zip(
        answers(solve(same, t), states), answers(solve(model, t), states), strict=True
    ):
        assert law == compiled
    assert solve(same.replace(lam=LAM), t).joint_visits() == solve(model.replace(lam=LAM), t).joint_visits()
    for options in ({"arithmetic": "float"}, {"keep": 5}, {"arithmetic": "float", "keep": 5}):
        law = solve(same, t, **options).joint_visits()
        for value, probability in true.items():
            low, high = law.prob_bounds(value)
            assert low <= probability <= high


@given(strategies.models(homes=False), st.integers(0, 8))
def test_without_homes_the_compiled_solver_equals_the_readable_chain(model, t):
    t, states = readable_states(chain.initial_state(model), t)
    assert not model.homes
    for law, true in answers(solve(model, t), states):
        assert law == true


@given(strategies.trajectories(strategies.models(dynamics=Costly(100), homes=None), min_steps=1))
def test_the_strategies_follow_the_dynamics(states):
    for before, after in itertools.pairwise(states):
        assert all(
            now >= then or tired
            for then, now, tired in zip(before.energies, after.energies, after.exhausted, strict=True)
        )


def returning(method, value):
    return type("Mine", (Dynamics,), {method: lambda self, *arguments: value})()


ENGINES = {
    "exact": lambda model: solve(model, 4).domination(2),
    "float": lambda model: solve(model, 4, arithmetic="float").domination(2),
    "symbolic": lambda model: solve(model.replace(lam=LAM), 4).domination(2),
    "estimate": lambda model: estimate(model, 4).domination(2),
    "simulate": lambda model: simulate(model, 4, runs=50, seed=0),
    "trajectory": lambda model: trajectory(model, 50, seed=0),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("method", "value", "cause"),
    [
        ("move_law", {1: -1, 2: 3}, "-1 is negative"),
        ("random_move", {1: 0}, "all its weights are zero"),
        ("preferential_move", {"u": 1}, "'u' is an unknown vertex"),
        ("reanimation_move", {-1: 1}, "-1 is an unknown vertex"),
        ("move_law", None, "must return"),
        ("move_law", {1: float("nan")}, "not a finite number"),
        ("move_law", {1: 1e308, 2: 1e308}, "too large"),
        ("move_law", {1: sympy.Symbol("x"), 2: 1}, "symbol other than"),
        ("preferential_share", 2, "out of the range"),
        ("next_energy", 2, "out of the range"),
        ("next_energy", 0.5, "not a float"),
    ],
)
def test_a_mistake_is_named_with_the_method_the_value_and_the_state(engine, method, value, cause):
    with pytest.raises(ValueError, match=rf"Mine.{method} returned .* in State\(.*{cause}") as caught:
        ENGINES[engine](path(delta=1, dynamics=returning(method, value)))
    assert str(value) in str(caught.value)


@pytest.mark.parametrize("engine", ["exact", "symbolic"])
@pytest.mark.parametrize(
    ("dynamics", "method"), [(Power(1.5), "preferential_move"), (OwnLambda((0.5, 0.1)), "preferential_share")]
)
def test_a_float_is_refused_only_where_the_answer_must_be_exact(engine, dynamics, method):
    with pytest.raises(ValueError, match=f"{method} returned .* a float cannot"):
        ENGINES[engine](path(dynamics=dynamics))
    assert sum(ENGINES["float"](path(dynamics=dynamics)).values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("method", "value", "cause"),
    [
        ("random_move", {1: LAM, 2: 1}, "no polynomial"),
        ("preferential_share", sympy.sqrt(LAM), "no polynomial"),
        ("move_law", {1: 2 * LAM - 1, 2: 2 - 2 * LAM}, "negative probability"),
        ("move_law", {1: 5 * LAM * (1 - LAM), 2: 1 - 5 * LAM * (1 - LAM)}, "negative probability"),
    ],
)
def test_a_symbolic_move_must_be_a_law_for_every_lambda(method, value, cause):
    with pytest.raises(ValueError, match=f"Mine.{method} returned .*{cause}"):
        ENGINES["symbolic"](path(dynamics=returning(method, value)))


def test_a_polynomial_that_touches_zero_is_a_probability():
    touching = returning("move_law", {1: (2 * LAM - 1) ** 2, 2: 4 * LAM * (1 - LAM)})
    law = solve(path(lam=LAM, dynamics=touching), 1).position(0)
    assert law.prob(2) == sympy.Poly(4 * LAM * (1 - LAM), LAM, domain="QQ")


@pytest.mark.parametrize("number", [np.int8, np.uint64, sympy.Integer, Decimal, Fraction])
def test_any_exact_number_serves(number):
    dynamics = returning("move_law", {np.int64(1): number(100), 2: number(120), 3: np.False_})
    assert solve(path(dynamics=dynamics), 1).position(0).prob(1) == Fraction(5, 11)


@pytest.mark.parametrize("number", [np.float32, np.float16, sympy.Float, lambda n: sympy.sqrt(2) * n])
def test_any_real_number_is_normalised_in_double_precision(number):
    model = path(dynamics=returning("move_law", {1: number(1), 2: number(2)}))
    assert solve(model, 1, arithmetic="float").position(0).prob(1) == pytest.approx(1 / 3, abs=1e-15)


class Cached(Dynamics):
    def __init__(self, loss):
        self._loss = loss

    @functools.cached_property
    def table(self):
        return [self._loss]


class Slotted(Dynamics):
    __slots__ = ("loss",)

    def __init__(self, loss):
        self.loss = loss


@dataclass(frozen=True)
class Frozen(Dynamics):
    loss: object


@pytest.mark.parametrize("kind", [Cached, Slotted, Frozen, Costly])
@pytest.mark.parametrize("setting", [int, lambda n: np.array([n, 1]), lambda n: [np.array([n, 1])]])
def test_variants_are_equal_and_named_by_their_settings(kind, setting):
    used = kind(setting(2))
    getattr(used, "table", None)
    assert repr(used) == f"{kind.__name__}(loss={setting(2)!r})"
    assert used == kind(setting(2)) != kind(setting(3))
    model = path(dynamics=used)
    assert {pickle.loads(pickle.dumps(model))} == {model}


class Mixin:
    def next_counts(self, state):
        return state.counts


@pytest.mark.parametrize(
    ("dynamics", "message"),
    [
        (returning("preferential_moves", {}), "preferential_moves .* did you mean preferential_move"),
        (returning("helper", 1), "Mine.helper .* underscore"),
        (type("Mixed", (Mixin, Dynamics), {})(), "Mixed.next_counts"),
        (type("Mine", (Dynamics,), {"pull": staticmethod(abs)})(), "Mine.pull"),
        (type("Mine", (Dynamics,), {"pull": classmethod(abs)})(), "Mine.pull"),
        (type("Mine", (Dynamics,), {"pull": functools.cache(lambda self: 1)})(), "Mine.pull"),
        (type("Mine", (Dynamics,), {"share": 1})(), "Mine.share must be a method"),
    ],
)
def test_a_method_that_nothing_calls_is_refused(dynamics, message):
    with pytest.raises(ValueError, match=message):
        path(dynamics=dynamics)


@dataclass
class Settings(Dynamics):
    share: list
    other: object
    shape: object = lambda x: x

    def preferential_share(self, state, particle):
        return self.shape(self.share[0])


@pytest.mark.parametrize("other", [nx.path_graph(2), np, threading.Lock(), 1])
def test_a_model_keeps_its_own_copy_of_its_variant(other):
    variant = Settings([1], other)
    model = path(dynamics=variant)
    assert model == path(dynamics=variant) == model.replace()
    variant.share[0] = 0
    variant.shape = None
    assert model != path(dynamics=variant)
    assert solve(model, 4).joint_visits() == solve(path(lam=1), 4).joint_visits()


def test_workers_change_no_answer():
    model = triangles(dynamics=Power())
    assert (
        simulate(model, 4, runs=500, seed=0, n_jobs=2).counts == simulate(model, 4, runs=500, seed=0).counts
    ).all()
