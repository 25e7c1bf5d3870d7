"""A variant's local methods on the compiled solver, against the readable chain."""

import math
from dataclasses import dataclass
from fractions import Fraction

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gallery.dynamics import LocalCostly, LocalPower, SharedTies, Urn
from pcl_theory import BudgetExceeded, Dynamics, InputError, Model, chain, estimate, solve, strategies
from pcl_theory.chain.energies import exhaustion_codes
from pcl_theory.engines.choice import engine_for
from pcl_theory.symbolic import evaluate, with_symbol
from tests.examples import path, triangles
from tests.theory.solver.reference import answers, readable_states
from tests.theory.solver.test_bounds import assert_contains
from tests.theory.solver.test_twins import models_with_twins

METHODS = {
    "attraction": [
        lambda self, mine, total: (mine / total) ** 2,
        lambda self, mine, total: mine,
        lambda self, mine, total: Fraction(1 + (3 * mine + total) % 4, 1 + total % 3),
        lambda self, mine, total: 10 ** (9 * mine) / (total + 1),
    ],
    "owns": [
        lambda self, mine, rival: mine >= rival,
        lambda self, mine, rival: mine > rival + 1,
        lambda self, mine, rival: rival > mine,
        lambda self, mine, rival: (mine + 2 * rival) % 3 == 1,
    ],
    "share": [
        lambda self, lam, particle: lam / (particle + 1),
        lambda self, lam, particle: 1 - lam if particle else 1,
        lambda self, lam, particle: particle % 2,
    ],
    "recharge": [
        lambda self, energy, owns, delta: energy + delta if owns else energy - 2 * delta,
        lambda self, energy, owns, delta: energy - delta if owns else energy + delta,
        lambda self, energy, owns, delta: (energy + 1) / 2 if owns else energy / 2 - delta / 2,
        lambda self, energy, owns, delta: 1 - energy if owns else energy - delta,
        lambda self, energy, owns, delta: energy - delta,
    ],
}


@st.composite
def local_models(draw):
    names = sorted(draw(st.sets(st.sampled_from(sorted(METHODS)), min_size=1)))
    chosen = {name: draw(st.integers(0, len(METHODS[name]) - 1)) for name in names}
    title = "_".join(f"{name}{number}" for name, number in chosen.items())
    variant = type(title, (Dynamics,), {name: METHODS[name][number] for name, number in chosen.items()})
    return draw(strategies.models() | models_with_twins()).replace(dynamics=variant())


@given(local_models(), st.integers(1, 20))
def test_every_arithmetic_agrees_with_the_readable_chain(model, keep):
    assert engine_for(model).compiled
    t, states = readable_states(chain.initial_state(model), 6, max_states=200)
    for law, true in answers(solve(model, t), states):
        assert law == true
    for options in ({"arithmetic": "float"}, {"keep": keep}):
        for law, true in answers(solve(model, t, **options), states):
            assert_contains(law, true)
    for vertex in model.unlabelled[:2]:
        general = solve(with_symbol(model), t).domination(vertex)
        assert evaluate(general, model.lam) == solve(model, t).domination(vertex)


@given(
    st.sampled_from(METHODS["recharge"]),
    st.sampled_from([1, "1/3", "7/100"]),
    st.lists(st.booleans(), max_size=12),
)
def test_the_automaton_is_exhausted_when_the_energy_is(recharge, delta, gains):
    model = path().replace(delta=delta, dynamics=type("Mine", (Dynamics,), {"recharge": recharge})())
    state = chain.initial_state(model)
    codes = exhaustion_codes(state, len(gains))
    energy, code = state.energies[0], codes.starts[0]
    for step, owns in enumerate(gains, 1):
        energy = min(1, max(0, recharge(None, energy, owns, model.delta)))
        code = (codes.after_gain if owns else codes.after_loss)[code]
        code = min(code, codes.first_safe(len(gains) - step + 1))
        assert (code == 0) == (energy == 0)


def test_a_costlier_loss_needs_no_more_codes_than_the_papers():
    state = chain.initial_state(triangles().replace(delta="7/100", dynamics=LocalCostly()))
    assert len(exhaustion_codes(state, 30).energies) == 1 + math.ceil(100 / 7)


def test_keys_of_several_words_fill_the_tables_as_they_need_them():
    class Both(SharedTies, Urn):
        pass

    model = Model(nx.cycle_graph(30), {0: "a", 3: "b"}, delta="1/2", dynamics=Both())
    t, states = readable_states(chain.initial_state(model), 5, max_states=3000)
    assert (t, solve(model, t).states()) == (5, states)
    assert estimate(model, 200, keep=50, repeats=2).domination(1).kind == "estimated"


def test_a_share_that_is_no_line_gives_its_polynomial_too():
    class Squared(Dynamics):
        def share(self, lam, particle):
            return lam**2

    general = solve(with_symbol(path().replace(dynamics=Squared())), 3).domination(1)
    assert evaluate(general, "1/2") == solve(path().replace(lam="1/4"), 3).domination(1)


def test_a_float_is_refused_only_where_the_answer_is_exact():
    model = triangles().replace(dynamics=LocalPower(0.5))
    with pytest.raises(InputError, match=r"attraction.*mine=\d"):
        solve(model, 3).domination(2)
    assert sum(solve(model, 3, arithmetic="float").domination(2).values()) == pytest.approx(1)


@dataclass
class Recharging(Dynamics):
    rule: object

    def recharge(self, energy, owns, delta):
        return self.rule(energy, owns)


@pytest.mark.parametrize(
    ("variant", "t", "message"),
    [
        (Urn(), 10**5, "table of attraction"),
        (SharedTies(), 10**5, "table of owns"),
        (Recharging(lambda energy, owns: (energy + owns) / 2), 60, "recharge gives over"),
        (Recharging(lambda energy, owns: energy * energy), 60, "too many digits"),
    ],
)
def test_tables_and_automata_past_the_budget_are_refused(variant, t, message):
    with pytest.raises(BudgetExceeded, match=message):
        solve(triangles().replace(dynamics=variant), t, arithmetic="float", keep=10).domination(2)
