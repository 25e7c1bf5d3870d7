from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from pcl_theory.problem.numbers import as_count, as_fraction


@pytest.mark.parametrize(
    ("value", "meaning"),
    [
        (0.07, "7/100"),
        (1 / 6, "1/6"),
        (-2 / 3, "-2/3"),
        (0.1 + 0.2, "0.30000000000000004"),
        (0.1234567, "0.1234567"),
        (1e-300, "1e-300"),
        (1e22, "1e22"),
        (np.float32(0.07), "7/100"),
        (np.float32(1 / 3), "1/3"),
        (np.float16(0.1), "1/10"),
        (np.int64(3), "3"),
        (" 3/5 ", "3/5"),
        (Decimal("0.333"), "333/1000"),
        (sympy.Rational(2, 7), "2/7"),
    ],
)
def test_a_number_means_what_was_typed(value, meaning):
    assert as_fraction(value) == Fraction(meaning)


@given(st.fractions(-1000, 1000, max_denominator=10**6))
def test_a_simple_fraction_survives_being_a_float(fraction):
    assert as_fraction(float(fraction)) == fraction


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_the_meaning_of_a_float_rounds_back_to_it(value):
    assert float(as_fraction(value)) == value


@pytest.mark.parametrize("value", [np.nan, np.inf, "abc", "1/0", "nan", "1e999999999", Decimal("NaN")])
def test_what_is_no_finite_number_is_refused_by_name(value):
    with pytest.raises(ValueError, match="delta must"):
        as_fraction(value, "delta")


@pytest.mark.parametrize("value", [2.0, "2", True, None])
def test_a_count_must_be_an_integer(value):
    with pytest.raises(TypeError, match="t must be a whole number"):
        as_count(value, "t")
