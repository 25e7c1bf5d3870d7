from fractions import Fraction

import numpy as np
import pytest
from matplotlib import pyplot

from pcl_theory import Distribution
from pcl_theory.display import drawing


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def whiskers(container):
    return np.array(container.lines[2][0].get_segments())[:, :, 1]


def test_a_simulated_law_has_two_standard_errors_and_room_for_its_legend():
    ax = Distribution({1: 80, 2: 20}, "simulated").plot()
    assert whiskers(ax.containers[0]) == pytest.approx(np.array([[0.72, 0.88], [0.12, 0.28]]))
    ax.figure.draw_without_rendering()
    assert ax.get_legend().get_window_extent().y1 < ax.xaxis.label.get_window_extent().y0


def test_a_bounded_law_reaches_from_its_lower_to_its_upper_bounds():
    ax = Distribution({1: 0.5, 2: 0.4}, "bounded", missing=0.1).plot()
    assert whiskers(ax.containers[0]) == pytest.approx(np.array([[0.5, 0.6], [0.4, 0.5]]))


def test_many_numbers_are_binned_without_loss():
    law = Distribution({Fraction(2 * i + 1, 400): Fraction(1, 200) for i in range(200)}, span=(0, 1))
    assert list(law.plot().containers[0].datavalues) == [0.02] * drawing.DEFAULT_BINS


def test_of_many_other_values_the_likeliest_are_drawn_and_the_axis_says_so():
    ax = Distribution({f"v{i:03}": i + 1 for i in range(100)}, "simulated").plot()
    assert (ax.get_xlabel(), ax.get_xticklabels()[0].get_text()) == ("60 of 100 values", "v040")


def test_a_label_with_an_underscore_or_dollars_stays_in_the_legend():
    ax = Distribution({1: Fraction(1)}).plot(label="_$a$", color="black")
    assert ax.get_legend().texts[0].get_text().endswith(r"_\$a\$")


def test_classes_named_after_colours_get_them_and_no_other_class_does():
    assert drawing.class_colours(["x", "blue", 3]) == [drawing.PALETTE[i] for i in (1, 0, 2)]
