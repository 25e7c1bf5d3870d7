"""`assert_nonnegative`."""

import math
import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from pcl_theory.symbolic import NegativeValue, assert_nonnegative, evaluate

LAM = sympy.Symbol("lambda")
TINY = sympy.Rational(1, 10**60)


@pytest.mark.parametrize(
    "p",
    [
        0,
        0.5,
        sympy.Integer(0),
        sympy.Poly(0, LAM),
        LAM,
        1 - LAM,
        (2 * LAM**2 - 1) ** 2,
        LAM / (1 - LAM),
        2 - LAM,
    ],
    ids=str,
)
def test_touching_zero_is_allowed(p):
    assert assert_nonnegative(p) is None


@pytest.mark.parametrize(
    "p",
    [
        (2 * LAM**2 - 1) ** 2 - TINY,
        LAM * (LAM - TINY),
        (1 - LAM) * (1 - TINY - LAM),
        LAM - TINY,
        1 / (LAM - 1),
    ],
    ids=range(5),
)
def test_the_narrowest_dip_is_found(p):
    with pytest.raises(NegativeValue) as caught:
        assert_nonnegative(p)
    failure = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(failure.lam, Fraction)
    assert 0 <= failure.lam <= 1
    assert p.subs(LAM, failure.lam) == failure.value < 0


@given(st.lists(st.fractions("-1/2", "3/2", max_denominator=6), max_size=7), st.sampled_from([-1, 1]))
def test_the_verdict_follows_the_signs_between_known_roots(roots, sign):
    p = sympy.Poly(sign * math.prod(LAM - root for root in roots), LAM)
    negative = any(evaluate(p, Fraction(n, 120)) < 0 for n in range(121))  # a point between any two roots
    try:
        assert_nonnegative(p)
    except NegativeValue as failure:
        assert evaluate(p, failure.lam) < 0
    else:
        assert not negative


@pytest.mark.parametrize("p", [Fraction(-1, 3), sympy.Poly(sympy.Rational(-1, 3), LAM), -1 / 3])
def test_a_negative_number_is_an_assertion_error(p):
    with pytest.raises(AssertionError, match="-1/3"):
        assert_nonnegative(p)


@pytest.mark.parametrize(
    "p",
    [
        True,
        None,
        math.nan,
        LAM - 0.1,
        sympy.Poly(LAM - 0.1),
        sympy.Poly(0.5, LAM),
        sympy.sqrt(LAM),
        LAM * sympy.Symbol("x"),
        LAM >= 0,
        sympy.pi * LAM,
    ],
    ids=str,
)
def test_what_cannot_be_decided_exactly_is_refused(p):
    with pytest.raises((TypeError, ValueError)) as caught:
        assert_nonnegative(p)
    assert type(caught.value).__name__.startswith("Input")
