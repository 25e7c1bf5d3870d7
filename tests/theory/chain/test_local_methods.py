"""The local methods: they mean what the methods of a whole state would, and mistakes are named."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gallery.dynamics import Costly, OwnLambda, Power, SharedTies
from pcl_sim import load, save, simulate
from pcl_theory import Rules, chain, paths, solve, strategies
from tests.examples import path, triangles, variant
from tests.theory.chain.test_dynamics import ENGINES, returning


def steps(model, state):
    state = chain.states.starting_state(model, state)
    return dict(chain.successors(state))


WRITTEN_OUT = variant(
    attraction=lambda self, mine, total: mine / total,
    owns=lambda self, mine, rival: mine > rival,
    share=lambda self, lam, particle: lam,
    recharge=lambda self, energy, owns, delta: energy + delta if owns else energy - delta,
)
SQUARED = variant(attraction=lambda self, mine, total: (mine / total) ** 2)


@given(strategies.states(strategies.models(homes=None)), st.data())
def test_a_local_method_is_its_method_of_a_whole_state(state, data):
    lams = tuple(Fraction(1, k + 1) for k in range(state.model.n_particles))
    pairs = [
        (WRITTEN_OUT, None),
        (SQUARED, Power(2)),
        (variant(share=lambda self, lam, particle: 1 / (particle + 1)), OwnLambda(lams)),
        (variant(recharge=lambda self, energy, owns, delta: energy + delta * (1 if owns else -2)), Costly(2)),
        (variant(preferential_move=lambda self, *arguments: SQUARED.preferential_move(*arguments)), Power(2)),
    ]
    local, whole = (state.model.replace(dynamics=each) for each in data.draw(st.sampled_from(pairs)))
    assert steps(local, state) == steps(whole, state)


def test_local_methods_mix_with_the_others():
    class Both(Costly, type(SQUARED)):
        pass

    class Old(Costly, Power):
        pass

    both, old = triangles(delta="1/4", dynamics=Both()), triangles(delta="1/4", dynamics=Old())
    assert solve(both, 4).joint_visits() == solve(old, 4).joint_visits()


@pytest.mark.parametrize("rules", Rules.all())
def test_every_tied_particle_can_own_a_vertex_but_not_a_rivals_home(rules):
    model = path(rules=rules, delta="1/2", dynamics=variant(owns=lambda self, mine, rival: mine >= rival))
    assert chain.advance(chain.initial_state(model), (2, 2)).energies == (1, 1)
    assert chain.advance(chain.initial_state(model), model.homes[::-1]).energies == (0, 0)


def test_every_question_knows_several_owners(tmp_path):
    model = path(3, dynamics=SharedTies())
    state, sample = chain.advance(chain.initial_state(model), (1, 1)), simulate(model, 1, runs=5, seed=0)
    assert (state.owns(1, 0), state.owns(1, 1), state.owns(0, 1), state.territory(1)) == (
        True,
        True,
        False,
        2,
    )
    with pytest.raises(ValueError, match=r"columns \[0, 1\] all own vertex 1"):
        chain.owner(model, state.counts, 1)
    for result in (solve(model, 1), sample):
        assert result.owns(1, 1).prob(True) == result.territory(1).prob(2) == 1
        assert result.count(paths.capture(1)).prob(0) == 1
    save(sample, tmp_path / "runs.pcl")
    with pytest.raises(ValueError, match=r"needs the code of the dynamics SharedTies"):
        load(tmp_path / "runs.pcl").territory(1)


@given(strategies.models(homes=None), st.lists(st.booleans(), min_size=5, max_size=5))
def test_arrays_own_what_their_states_do(model, owned):
    rule = variant(owns=lambda self, mine, rival: owned[(mine + 2 * rival) % 5])
    theory, last = solve(model.replace(dynamics=rule), 2), model.n_particles - 1
    for k in (0, last):
        by_state = theory.states().map(lambda state, k=k: sum(state.owns(v, k) for v in model.vertices))
        assert dict(theory.territory(k)) == dict(by_state)
        assert dict(theory.law(lambda x, k=k: x.territory(k), vectorized=True)) == dict(by_state)


@pytest.mark.parametrize(
    ("attraction", "expected"),
    [
        (lambda mine, total: (mine + 1) / (total + 2), Fraction(4, 7)),
        (lambda mine, total: (mine // 2) / (total % 3) + mine**-1, Fraction(5, 6)),
        (lambda mine, total: 2**mine / math.factorial(total), None),
        (lambda mine, total: 2 ** (mine / total), 2**0.6),
        (lambda mine, total: [1, 2, 4, 8][mine] * Fraction(mine, total), Fraction(24, 5)),
        (lambda mine, total: 2 if mine / total > 0.6 or mine / total < Fraction(3, 5) else 1, Fraction(1)),
        (lambda mine, total: np.log(mine), math.log(3)),
        (lambda mine, total: mine & 1, Fraction(1)),
        (lambda mine, total: mine * 0.5, 1.5),
        (lambda mine, total: (mine / total) ** np.int64(40), Fraction(3, 5) ** 40),
        (lambda mine, total: np.int64(2) ** (30 * mine), Fraction(2**90)),
    ],
)
def test_counts_divide_exactly_and_serve_as_ints(attraction, expected):
    rules = path(dynamics=variant(attraction=staticmethod(attraction))).local_rules
    expected = expected or Fraction(1, 15)
    assert (rules.attraction(3, 5), type(rules.attraction(3, 5))) == (expected, type(expected))


def test_a_fraction_of_numpys_integers_does_not_overflow():
    pull = Fraction(np.int64(3), np.int64(2**40))
    assert path(dynamics=returning("attraction", pull)).local_rules.attraction(1, 2) ** 2 == Fraction(
        9, 2**80
    )


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("method", "value", "message"),
    [
        ("attraction", -1, r"mine=\d+, total=\d+: .* negative"),
        ("attraction", 0, "must be positive"),
        ("attraction", math.nan, "not a finite number"),
        ("attraction", None, "not a finite number"),
        ("owns", None, r"mine=\d+, rival=\d+: .* True or False"),
        ("owns", 2, "True or False"),
        ("share", 2, "particle=0: .* out of the range"),
        ("recharge", 0.5, "energy=.*, owns=.*, delta=1: .* not a float"),
    ],
)
def test_a_mistake_is_named_with_the_method_and_its_arguments(engine, method, value, message):
    with pytest.raises(ValueError, match=f"Mine.{method} returned {value} for .*{message}"):
        ENGINES[engine](path(delta=1, dynamics=returning(method, value)))


@pytest.mark.parametrize("method", ["attraction", "share"])
def test_a_float_is_refused_only_where_the_answer_must_be_exact(method):
    model = path(dynamics=returning(method, 0.5))
    for engine in ("exact", "symbolic"):
        with pytest.raises(ValueError, match=rf"Mine.{method} returned 0.5 for \w+=.* a float cannot"):
            ENGINES[engine](model)
    exact = ENGINES["exact"](path(dynamics=returning(method, Fraction(1, 2))))
    assert dict(ENGINES["float"](model)) == pytest.approx({value: float(p) for value, p in exact.items()})


def test_a_share_may_be_a_polynomial_in_lambda():
    lam, squared = sympy.Symbol("λ"), variant(share=lambda self, lam, particle: lam**2)
    law = solve(path(lam=lam, dynamics=squared), 3).domination(1)
    assert law.mean().eval(Fraction(1, 2)) == solve(path(lam="1/4"), 3).domination(1).mean()
