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
        (0.1 + 0.2, "3/10"),
        (np.linspace(0.05, 1, 20)[9], "1/2"),
        (-np.linspace(0.05, 1, 20)[9], "-1/2"),
        (0.333333333333, "0.333333333333"),
        (0.3333333333333, "0.3333333333333"),
        (0.333333333333333, "1/3"),
        (np.float32(0.1) * np.float32(3), "3/10"),
        (np.float32(0.12345), "0.12345"),
        (sympy.Float(1 / 3), "1/3"),
        (sympy.Float("0.12345678901234567890123"), "0.12345678901234567890123"),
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


@given(st.fractions(-10, 10, max_denominator=10**6))
def test_a_simple_fraction_survives_being_a_float(fraction):
    printed = Decimal(str(float(fraction)))
    is_short = len(printed.as_tuple().digits) <= 12
    assert as_fraction(float(fraction)) == (Fraction(printed) if is_short else fraction)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_the_meaning_of_a_float_is_within_a_grids_rounding_of_it(value):
    meaning = as_fraction(value)
    assert float(meaning) == value or abs(meaning - Fraction(value)) <= abs(Fraction(value)) / 10**14


@pytest.mark.parametrize("value", [np.nan, np.inf, "abc", "1/0", "nan", "1e999999999", Decimal("NaN")])
def test_what_is_no_finite_number_is_refused_by_name(value):
    with pytest.raises(ValueError, match="delta must"):
        as_fraction(value, "delta")


@pytest.mark.parametrize("value", [2.0, "2", True, None])
def test_a_count_must_be_an_integer(value):
    with pytest.raises(TypeError, match="t must be a whole number"):
        as_count(value, "t")
