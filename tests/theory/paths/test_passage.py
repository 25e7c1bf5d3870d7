"""First-passage laws, against sums over whole trajectories."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gallery.dynamics import Same
from pcl_theory import BudgetExceeded, Model, chain, first_passage, solve
from pcl_theory.paths import capture, exhaustion, stop_rule
from pcl_theory.symbolic import evaluate, with_symbol
from tests.examples import every_rule_set, path, triangles
from tests.theory.solver.reference import solved_models


def by_trajectories(model, horizon, condition):
    law = Counter()

    def walk(state, step, mass):
        if step > horizon:
            law["later"] += mass
            return
        for after, probability in chain.successors(state):
            if condition(state, after):
                law[step] += mass * probability
            else:
                walk(after, step + 1, mass * probability)

    walk(chain.initial_state(model), 1, Fraction(1))
    return dict(law)


def small_change(before, after):
    rows = zip(before.levels, after.levels, strict=True)
    return max(sum(abs(a - b) for a, b in zip(*pair, strict=True)) for pair in rows) < Fraction(1, 5)


@every_rule_set
def test_ready_made_conditions(rules):
    model = path(4, delta="1/3", rules=rules)

    def taken(before, after):
        return [chain.owner(model, state.counts, 1) == 1 for state in (before, after)] == [False, True]

    for ready, plain in (
        (stop_rule(0.2), small_change),
        (exhaustion(1), lambda before, after: after.energy(1) == 0),
        (capture(1, particle=1), taken),
    ):
        assert first_passage(model, 5, ready) == by_trajectories(model, 5, plain)


def test_what_is_known_and_what_is_not():
    law = first_passage(path(3, delta="1/4"), 3, exhaustion())
    assert (law.prob(1), law.cdf(3), law.later, law.horizon) == (0, Fraction(1, 5), Fraction(4, 5), 3)
    with pytest.raises(ValueError, match="ends at step 3"):
        law.cdf(4)
    with pytest.raises(TypeError, match="later"):
        law.mean()
    certain = first_passage(path(), 10**6, capture(1))
    assert (certain.mean(), certain.cdf(10**7), certain.later) == (1, 1, 0)


def test_a_symbolic_passage_and_another_start():
    model = triangles(delta="1/2")
    assert evaluate(first_passage(with_symbol(model), 3, exhaustion()), "3/5") == first_passage(
        model, 3, exhaustion()
    )
    state = chain.make_state(model, positions=(3, 5), visits={2: (1, 9), 4: (1, 9)})
    law = first_passage(model, 1, exhaustion(), initial=state)
    assert law.prob(1) == solve(model, 1, initial=state).energy(0)[0] == 1


@pytest.mark.parametrize(
    ("condition", "error", "message"),
    [
        (lambda: stop_rule(0), ValueError, "greater than 0"),
        (lambda: exhaustion(2), ValueError, "unknown particle"),
        (lambda: capture(0), ValueError, "labelled"),
        (lambda: capture("x"), ValueError, "unknown vertex"),
        (lambda: "stop", TypeError, "function of"),
        (lambda: exhaustion(), BudgetExceeded, "max_states"),
    ],
)
def test_refusals(condition, error, message):
    with pytest.raises(error, match=message):
        first_passage(triangles(), 20, condition(), max_states=100)


@given(solved_models(max_steps=5), st.data())
def test_every_condition_agrees_with_the_readable_chain(solved, data):
    model, t, _ = solved
    particle, vertex = model.n_particles - 1, data.draw(st.sampled_from(model.unlabelled))
    conditions = [
        stop_rule("1/4"),
        exhaustion(particle),
        capture(vertex),
        capture(vertex, particle),
        small_change,
    ]
    condition = data.draw(st.sampled_from(conditions))
    readable = first_passage(model.replace(dynamics=Same()), t, condition)
    assert first_passage(model, t, condition) == readable
    assert evaluate(first_passage(with_symbol(model), t, condition), model.lam) == readable


def test_the_stop_rule_sees_a_change_that_every_run_makes():
    model = path(3, starts=[0, 1], dynamics=Same())
    assert first_passage(model, 3, stop_rule("1/10")) == by_trajectories(model, 3, stop_rule("1/10"))


def test_a_tiny_epsilon_and_huge_counts_do_not_overflow():
    start = chain.make_state(path(4), visits={1: (10**12, 10**12 - 1), 2: (7, 10**9)})
    for epsilon in (Fraction(1, 10**12), Fraction(1, 10**8)):
        ready = stop_rule(epsilon)
        plain = first_passage(path(4), 3, lambda *step, ready=ready: ready(*step), initial=start)
        assert first_passage(path(4), 3, ready, initial=start) == plain


@pytest.mark.parametrize("condition", [stop_rule(3), lambda before, after: True], ids=["ready", "own"])
def test_successors_that_meet_the_condition_count_against_the_budget(condition):
    model = Model(np.arange(1600).reshape(40, 40), {vertex: vertex for vertex in range(6)})
    for particles in (model, model.replace(labels={0: "a", 1: "b"})):
        with pytest.raises(BudgetExceeded, match="max_states"):
            first_passage(particles, 2, condition, max_states=1000)
