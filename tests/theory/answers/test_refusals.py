"""A question with no true answer is refused, with the cause."""

import pickle
from fractions import Fraction as F

import numpy as np
import pytest

from pcl_sim import simulate
from pcl_theory import Distribution, InputError, chain, first_passage, paths, solve
from pcl_theory.paths import PassageLaw
from tests.examples import triangles

TRIANGLES = triangles(delta="1/4")
PASSAGE = PassageLaw({"later": F(1, 2), 4: F(1, 4), 2: F(1, 4)}, "exact", 6)


def predicted(state):
    return state.prediction(2)


def forgetful(*states):
    states[-1].owns(2, 0)


@pytest.fixture(scope="module", params=["exact", "simulated"])
def result(request):
    return solve(TRIANGLES, 4) if request.param == "exact" else simulate(TRIANGLES, 4, runs=50, seed=0)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda s: s.visits(2).prob(s.visits(2) == 2), "not True and False"),
        (lambda s: s.domination(2).prob(np.True_), "not True and False"),
        (lambda s: s.prediction(2).prob(s.prediction(2) == "red"), "not True and False"),
        (lambda s: s.reached(2).prob(s.reached(2) == True), "compares the whole law"),  # noqa: E712
        (lambda s: s.prediction(2).prob("Red"), "unknown class 'Red'"),
        (lambda s: s.prediction(2).prob(["red", 0]), "unknown class 0"),
        (lambda s: s.prediction(2).given(bool).prob("green"), "unknown class"),
        (lambda s: s.law(predicted).prob("Red"), "unknown name 'Red'"),
        (lambda s: s.history(predicted, [2, 4]).prob(("red", "green")), "unknown name 'green'"),
        (lambda s: s.history(lambda x: (predicted(x), 1), [4]).prob((("Red", 1),)), "unknown name 'Red'"),
        (lambda s: s.history(predicted, [2, 4]).prob((True, True)), "not True and False"),
        (lambda s: s.history(predicted, [2, 4]).prob(("red",)), "tuple of length 2"),
        (lambda s: s.history(predicted, [4]).prob("red"), "tuple of length 1"),
        (lambda s: s.joint_visits([2]).prob((2, 1)), "tuple of length 1"),
        (lambda s: s.position(0).prob("2"), "unknown vertex '2'"),
        (lambda s: s.visits(2).prob({1, 2}), "a value or a function"),
        (lambda s: s.law(lambda x: np.nan), "returned NaN"),
        (lambda s: s.law(lambda x: 0 / (x.domination(0) - 1), vectorized=True), "returned NaN"),
        (lambda s: s.vertex_laws("12"), "list of vertices"),
        (lambda s: s.accuracy({1: "Red", 4: "blue"}), "'Red' and the model 'red'"),
        (lambda s: s.accuracy({1: "red", 4: " blue"}), "spell the classes alike"),
        (lambda s: s.accuracy({1: "red", 4: b"blue"}), "spell the classes alike"),
        (lambda s: s.accuracy({1: 0, 4: 1}), "none in common"),
        (lambda s: s.law(lambda x: x.accuracy({1: "RED"})), "spell the classes alike"),
        (lambda s: s.visits(2).prob(lambda n: (n == 1, n == 2)), "True or False"),
        (lambda s: s.visits(2).given(lambda n: (n == k for k in (1, 2))), "True or False"),
        (lambda s: s.states().prob(lambda x: x.exhausted), "True or False"),
        (lambda s: s.states().prob(lambda x: x.reached), "call it"),
        (lambda s: s.states().prob(forgetful), "forgetful returns nothing"),
        (lambda s: s.given(forgetful), "forgetful returns nothing"),
        (lambda s: s.count(forgetful), "forgetful returns nothing"),
        (lambda s: s.first_passage(paths.capture(2)).prob(forgetful), "forgetful returns nothing"),
        (lambda s: s.first_passage(lambda before, after: after.exhausted), "True or False"),
        (
            lambda s: s.first_passage(paths.exhaustion(0)).given(lambda t: t != 4).prob(8),
            "ends at step 4",
        ),
    ],
)
def test_a_question_with_no_true_answer_is_refused(result, mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake(result)


def test_an_event_may_fall_off_its_end_for_false(result):
    def owned(state):
        if state.owns(2, 0):
            return True

    wanted = result.owns(2, 0).prob(True)
    assert result.given(owned).probability == wanted
    assert result.given(lambda state: True if state.owns(2, 0) else None).probability == wanted


def test_the_entries_of_a_tuple_are_read_as_single_values_are(result):
    classes, levels = result.history(predicted, [0, 4]), result.history(lambda x: x.domination(2), [0, 4])
    assert classes.prob(("undecided", "red")) == result.prediction(2).prob("red") > 0
    assert levels.prob(("1/2", 2 / 3)) == result.domination(2).prob("2/3") > 0
    assert classes.prob(("blue", "red")) == result.law(lambda x: "low").prob("high") == 0


def test_a_condition_that_returns_a_tuple_is_refused():
    with pytest.raises(InputError, match="True or False"):
        first_passage(TRIANGLES, 6, lambda before, after: after.exhausted)


def test_a_number_and_its_text_are_one_class_spelt_twice():
    state = chain.initial_state(TRIANGLES.replace(labels={0: 0, 5: 1}))
    assert state.accuracy({1: 0.0, 2: -1}) == 0
    with pytest.raises(InputError, match=r"'1\.0' and the model 1"):
        state.accuracy({1: 0, 4: "1.0"})


@pytest.mark.parametrize(
    "mistake",
    [
        lambda law: law.prob(7),
        lambda law: law.prob([2, 8]),
        lambda law: law.cdf(7),
        lambda law: law.prob_bounds(8),
        lambda law: law.cdf_bounds(np.inf),
        lambda law: law.get(8, 0),
        lambda law: law.prob(lambda t: t == 8),
        lambda law: law.prob(lambda t: t > 7),
        lambda law: law.prob(lambda t: t != "later" and t <= 8),
        lambda law: law.given(lambda t: isinstance(t, int) and t != 8),
        lambda law: law.prob(lambda t: t in range(5, 9)),
        lambda law: law.prob(lambda t: t in {2, 8}),
        lambda law: law.prob(lambda t: t in {2, 5000}),
        lambda law: law.map({2: "soon", 5000: "late"}.get),
        lambda law: law.prob(lambda t: np.isin(t, [2, 8])),
        lambda law: law.prob(lambda t: 2 * t == 16),
        lambda law: law.prob(lambda t: t % 2 == 0),
        lambda law: law.map(lambda t: min(t, 10)),
        lambda law: law.map(lambda t: t).prob(8),
        lambda law: law.given(lambda t: t != 4).prob(8),
        lambda law: pickle.loads(pickle.dumps(law)).prob(8),
        lambda law: PassageLaw.of(Distribution({"later": 3, 1: 1}, "simulated"), 6).count(8),
    ],
)
def test_a_step_past_the_horizon_is_refused_by_any_route(mistake):
    with pytest.raises(InputError, match="ends at step 6"):
        mistake(PASSAGE)


def test_later_is_above_every_step_up_to_the_horizon():
    assert list(PASSAGE) == [2, 4, "later"]
    events = [lambda t: t > 3, lambda t: t >= 7, lambda t: t in {2, 6}, lambda t: t in {4, "later"}]
    assert PASSAGE.prob(events).tolist() == [F(3, 4), F(1, 2), F(1, 4), F(3, 4)]
    assert (PASSAGE.cdf(6), PASSAGE.prob(5), PASSAGE.map(lambda t: min(t, 6)).mean()) == (0.5, 0, 4.5)
    assert PASSAGE.prob(lambda t: t != "later" and 2 < t <= 6 and t % 2 == 0) == F(1, 4)
    met = PASSAGE.given(lambda t: t != "later")
    assert (met.mean(), met.prob(8), met.later) == (3, 0, 0)


@pytest.mark.parametrize("statistic", [Distribution.mean, Distribution.var, lambda law: law.quantile(0.5)])
@pytest.mark.parametrize("arithmetic", ["exact", "float"])
def test_a_pruned_law_has_moments_only_if_it_misses_next_to_nothing(statistic, arithmetic):
    with pytest.raises(InputError, match=r"missing.*mean_bounds\(\) and cdf_bounds\(\)"):
        statistic(solve(TRIANGLES, 8, arithmetic=arithmetic, keep=20).domination(2))
    whole = solve(TRIANGLES, 3, arithmetic=arithmetic, keep=10**4).domination(2)
    assert statistic(whole) == pytest.approx(statistic(solve(TRIANGLES, 3).domination(2)))


def test_conditioning_can_make_what_is_missing_matter():
    law = Distribution({0: 1 - 2e-7, 1: 1e-7}, "bounded", missing=1e-7)
    assert law.mean() == pytest.approx(1e-7)
    with pytest.raises(InputError, match=r"0\.5 of its probability is missing"):
        law.given(lambda value: value > 0).mean()
