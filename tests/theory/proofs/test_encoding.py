"""The encoding and its questions, held to the readable chain."""

import inspect
import math
from fractions import Fraction

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from pcl_theory import State, chain, strategies
from pcl_theory.conjectures.proofs.claims import Claim
from pcl_theory.conjectures.proofs.effort import Effort
from pcl_theory.conjectures.proofs.encoding import Encoding
from pcl_theory.conjectures.proofs.induction import System
from pcl_theory.conjectures.proofs.translation import translate
from pcl_theory.conjectures.proofs.unknown_state import UnknownState
from tests.examples import every_rule_set, tangle

EFFORT = Effort(None, None, 1)


@st.composite
def runs(draw, models):
    model = draw(models)
    model = model.replace(
        lam=draw(st.sampled_from([model.lam, 1])), delta=draw(st.sampled_from(["2/7", 1, 3]))
    )
    run = [chain.initial_state(model)]
    for _ in range(draw(st.integers(0, 6))):
        run.append(draw(st.sampled_from([after for after, _ in chain.successors(run[-1])])))
    return run


def encoded_successors(state, t, lams, all_deltas):
    encoding = Encoding(state.model, lams, all_deltas)
    solver = EFFORT.solver(
        encoding.step(), encoding.parameters_of(state.model), encoding.equals(encoding.before, state, t)
    )
    found = []
    while (result := solver.check()) == z3.sat:
        found.append(encoding.read_state(solver.model(), encoding.after, state.model))
        solver.add(z3.Not(encoding.equals(encoding.after, found[-1], t + 1)))
        assert len(found) == len(set(found))
    assert result == z3.unsat
    return set(found)


def assert_same_successors(run, every_value):
    state = run[-1]
    found = encoded_successors(state, len(run) - 1, None if every_value else (state.model.lam,), every_value)
    assert found == {after for after, _ in chain.successors(state)}


@given(runs(strategies.models(homes=None, max_vertices=4)), st.booleans())
def test_the_encodings_successors_are_the_chains(run, every_value):
    assert_same_successors(run, every_value)


@every_rule_set
@pytest.mark.parametrize(("lam", "homes"), [(1, True), ("1/2", True), (1, False)])
def test_they_are_so_under_each_rule_set_after_exhaustion(rules, lam, homes):
    model = tangle(rules=rules, lam=lam, energy_range=(-1, "1/5"), starts=[1, 1, 2])
    run = [chain.initial_state(model if homes else model.replace(labels={}, starts=[1, 1]))]
    while not any(run[-1].exhausted):
        run.append(min((after for after, _ in chain.successors(run[-1])), key=lambda x: min(x.energies)))
    assert_same_successors(run, every_value=homes)


@settings(max_examples=settings().max_examples // 4)
@given(runs(strategies.models(homes=None, max_vertices=3, max_particles=2)), st.booleans())
def test_the_invariants_hold_on_the_chain(run, all_deltas):
    encoding = Encoding(run[0].model, None, all_deltas)
    solver = EFFORT.solver(encoding.parameters_of(run[0].model), System(encoding, EFFORT).invariant())
    for t, state in enumerate(run):
        assert solver.check(encoding.equals(encoding.after, state, t)) == z3.sat


QUESTIONS = {
    "accuracy": lambda x, v, k: x.accuracy([x.model.classes[-1]] * x.model.n_vertices),
    "counts": lambda x, v, k: x.counts,
    "covariance": lambda x, v, k: x.covariance(v, v, k),
    "domination": lambda x, v, k: x.domination(v, k),
    "energies": lambda x, v, k: x.energies,
    "energy": lambda x, v, k: x.energy(k),
    "exhausted": lambda x, v, k: x.exhausted,
    "joint_domination": lambda x, v, k: x.joint_domination([v, v]),
    "joint_visits": lambda x, v, k: x.joint_visits([v]),
    "levels": lambda x, v, k: x.levels[-1],
    "memory": lambda x, v, k: x.memory,
    "model": lambda x, v, k: (x.model.lam, x.model.delta, x.model.energy_range, x.model.labels),
    "owns": lambda x, v, k: x.owns(v, k),
    "position": lambda x, v, k: x.position(k),
    "positions": lambda x, v, k: x.positions[k:],
    "prediction": lambda x, v, k: x.prediction(v),
    "reached": lambda x, v, k: x.reached(v),
    "sites": lambda x, v, k: x.sites[k],
    "team_domination": lambda x, v, k: x.team_domination(v, x.model.particle_classes[k]),
    "territory": lambda x, v, k: x.territory(k),
    "visits": lambda x, v, k: x.visits(x.model.unlabelled[0], k),
}


def test_a_claim_can_ask_all_that_a_state_answers():
    assert QUESTIONS.keys() == {name for name in dir(State) if name[0] != "_"} - set(State._unlisted)
    for name, method in inspect.getmembers(UnknownState, inspect.isfunction):
        if name[0] != "_":
            ours, theirs = (inspect.signature(f).parameters.values() for f in (method, getattr(State, name)))
            assert [(p.name, p.default) for p in ours] == [(p.name, p.default) for p in theirs]


def assert_translated_as_true(claim, state, t, all_deltas=False):
    encoding = Encoding(state.model, None, all_deltas)
    formulas = translate(Claim(claim), encoding, EFFORT)
    solver = EFFORT.solver(encoding.parameters_of(state.model), encoding.equals(encoding.after, state, t))
    assert (solver.check(formulas.holds), solver.check(formulas.fails)) == (z3.sat, z3.unsat), (
        formulas.obstacle
    )


@settings(max_examples=settings().max_examples // 2)
@given(runs(strategies.models(homes=None, max_vertices=3)), st.data())
def test_the_questions_have_a_real_states_answers(run, data):
    state = run[-1]
    v, k = data.draw(st.sampled_from(state.model.vertices)), data.draw(st.integers(0, len(state.sites) - 1))
    cases = [(question, question(state, v, k)) for question in QUESTIONS.values()]
    assert_translated_as_true(
        lambda x, t: all(question(x, v, k) == answer for question, answer in cases),
        state,
        len(run) - 1,
        data.draw(st.booleans()),
    )


ARITHMETIC = [
    lambda a, b: (a + b, a - b, b - a, a * b, -a, +a, abs(a - b), a**2, (abs(a) + 1) ** -1),
    lambda a, b: (Fraction(a) / b, a // b, a % b, divmod(a, b)) if b else (),
    lambda a, b: (Fraction(b) / a, b // a, b % a) if a else (),
    lambda a, b: (a < b, a <= b, a == b, a != b, a >= b, a > b, bool(a - b)),
    lambda a, b: (int(a * b), round(a * b), math.floor(a * b), math.ceil(a * b)),
    lambda a, b: (
        max(a, b, 1),
        min([a, b]),
        max(a, b) <= 1,
        min(a, b) < 1,
        sorted([a, b]),
        sum(x for x in (a, b)),
    ),
]
OPERANDS = [
    lambda x, t: t - 3,
    lambda x, t: x.visits(1, 0),
    lambda x, t: x.domination(1, 0),
    lambda x, t: x.energy(0),
    lambda x, t: Fraction(-3, 2),
    lambda x, t: 2,
]


@given(runs(st.just(tangle())), st.sampled_from(OPERANDS[:4]), st.sampled_from(OPERANDS))
def test_terms_calculate_as_numbers_do(run, first, second):
    state, t = run[-1], len(run) - 1
    cases = [(f, f(first(state, t), second(state, t))) for f in ARITHMETIC]
    counts, energy = state.counts[1], state.energy(0)

    def claim(x, step):
        if (step, x.counts[1], x.energy(0)) != (t, counts, energy):
            return False
        return [f(first(x, step), second(x, step)) for f, _ in cases] == [answer for _, answer in cases]

    assert_translated_as_true(claim, state, t)
