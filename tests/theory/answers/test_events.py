"""Events and conditional laws, on every kind."""

import math
import pickle
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from pcl_theory import Distribution

EXACT = Distribution({1: F(1, 2), 2: F(1, 3), 3: F(1, 6)}, span=(0, 4), quantity="x")
CLASSES = Distribution({"red": F(3, 4), None: F(1, 4)}, classes=("red", "blue"))


def large(value):
    return value > 1


def test_a_callable_is_an_event_on_every_kind():
    simulated = Distribution({1: 50, 2: 30, 3: 20}, "simulated")
    estimated = Distribution.from_repeats(
        [Distribution({1: 1 - p, 2: p / 2, 3: p / 2}, "estimated") for p in (0.25, 0.75)]
    )
    lam = sympy.Poly(sympy.Symbol("lambda"), domain="QQ")
    assert (EXACT.prob(large), EXACT.prob(lambda value: False)) == (F(1, 2), 0)
    assert (simulated.prob(large), simulated.count(large), simulated.prob_error(large)) == (0.5, 50, 0.05)
    assert (estimated.prob(large), estimated.prob_error(large)) == (0.5, pytest.approx(0.25))
    assert Distribution({1: 1 - lam, 2: lam}, "symbolic").prob(large) == lam
    bounded = Distribution({2: F(1, 4), 3: F(1, 4)}, "bounded", missing=F(1, 2))
    assert bounded.prob_bounds(large) == (F(1, 2), 1)


def test_a_value_or_class_that_is_callable_is_no_event():
    law = Distribution({int: F(1, 4), str: F(3, 4)}, classes=(int, str, repr))
    assert (law.prob(str), law.prob(repr)) == (F(3, 4), 0)


def test_exact_and_simulated_conditional_laws():
    law = EXACT.given(large)
    assert (law, law.kind, law.span, law.quantity) == ({2: F(2, 3), 3: F(1, 3)}, "exact", (0, 4), "x")
    assert Distribution({2: 1}).given(large) == {2: 1}
    runs = Distribution({1: 50, 2: 30, 3: 20}, "simulated").given(large)
    assert (runs.runs, runs[2], runs.prob_error(2)) == (50, 0.6, math.sqrt(0.24 / 50))


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=2, max_size=6),
    st.sets(st.integers(0, 5)),
    st.booleans(),
)
def test_conditional_bounds_hold_wherever_the_missing_mass_was(masses, event, in_floats):
    assume(any(kept for x, (kept, _) in enumerate(masses) if x in event))
    total = sum(map(sum, masses))
    number = float if in_floats else F
    truth = Distribution({x: F(sum(pair), total) for x, pair in enumerate(masses)}).given(event.__contains__)
    law = Distribution(
        {x: number(F(kept, total)) for x, (kept, _) in enumerate(masses)},
        "bounded",
        missing=number(F(sum(lost for _, lost in masses), total)),
        rounding=2.0**-53 if in_floats else 0.0,
        span=(0, 5),
    ).given(event.__contains__)
    for question in [*range(6), large]:
        low, high = law.prob_bounds(question)
        assert low <= truth.prob(question) <= high
    low, high = law.mean_bounds()
    assert low <= truth.mean() <= high


def test_conditioning_on_what_may_have_underflowed_widens_the_bounds():
    law = Distribution({1: 1.0, 2: 1e-290}, "float", rounding=1e-16).given(large)
    assert law.prob_bounds(2) == law.map(abs).prob_bounds(3) == (0, 1)


def test_a_conditional_estimate_is_a_ratio_of_sums_with_errors_that_cover():
    random = np.random.default_rng(0)
    scores = []
    for _ in range(300):  # a third of the repeats never see the event
        draws = random.multinomial(10, [0.9, 0.07, 0.03], size=40) / 10
        repeats = [Distribution(dict(enumerate(row, 1)), "estimated") for row in draws]
        law = Distribution.from_repeats(repeats).given(large)
        assert law[2] == pytest.approx(draws[:, 1].sum() / draws[:, 1:].sum())
        assert law.mean_error() == pytest.approx(law.map(str).prob_error("2"))
        scores.append((law[2] - 0.7) / law.prob_error(2))
    assert 0.85 < np.std(scores) < 1.25


def test_an_event_that_one_repeat_saw_has_no_standard_error():
    repeats = [Distribution({1: 1.0}, "estimated"), Distribution({2: 0.5, 3: 0.5}, "estimated")]
    assert math.isnan(Distribution.from_repeats(repeats).given(large).prob_error(2))


@pytest.mark.parametrize(
    ("law", "message"),
    [
        (Distribution({1: F(1)}), "probability 0"),
        (Distribution({1: 5}, "simulated"), "no run"),
        (Distribution({1: 0.5}, "bounded", missing=0.5), "larger keep"),
    ],
)
def test_an_event_that_never_happens_is_an_error(law, message):
    with pytest.raises(ValueError, match=message):
        law.given(large)


def test_a_symbolic_law_and_a_plain_value_are_refused():
    with pytest.raises(TypeError, match="no polynomial"):
        Distribution({2: sympy.Poly(1, sympy.Symbol("lambda"))}, "symbolic").given(large)
    with pytest.raises(TypeError, match="needs a function"):
        EXACT.given(2)


def test_undecided_names_its_row_unless_a_class_is_called_so():
    assert CLASSES.prob("undecided") == CLASSES.prob(None) == F(1, 4)
    taken = Distribution(CLASSES, classes=("red", "undecided"))
    assert taken.prob("undecided") == 0
    assert "undecided (tie)" in repr(taken)


def test_only_a_class_that_the_model_lacks_is_refused():
    for law in (CLASSES, CLASSES.given(bool), pickle.loads(pickle.dumps(CLASSES))):
        with pytest.raises(ValueError, match=r"unknown class 'Red'.*'red', 'blue'"):
            law.prob("Red")
    assert CLASSES.prob("blue") == CLASSES.map(str).prob("Red") == 0
    assert CLASSES.given(bool).prob("undecided") == 0
