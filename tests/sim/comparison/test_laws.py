"""`compare` on two laws: distances, verdicts and the false-alarm rate."""

from fractions import Fraction

import numpy as np
import pytest

from pcl_sim import compare
from pcl_theory import Distribution

DIE = Distribution({0: Fraction(1, 2), 1: Fraction(1, 4), 2: Fraction(1, 4)})
LAWS = {
    "coin": np.array([0.5, 0.5]),
    "one rare value": np.array([0.9999, 0.0001]),
    "many rare values": 0.7 ** np.arange(40) / np.sum(0.7 ** np.arange(40)),
    "flat": np.full(100, 0.01),
}


def simulated(counts):
    return Distribution(dict(enumerate(map(int, counts))), "simulated")


def known(mass):
    return Distribution(dict(enumerate(mass.tolist())), "float")


def assert_valid(p_values):
    for level in (0.01, 0.05, 0.25):
        assert np.mean(np.array(p_values) <= level) <= level + 2 * np.sqrt(level / len(p_values))


def test_distances_by_hand_in_either_order():
    for pair in ((DIE, simulated([4, 4, 0])), (simulated([4, 4, 0]), DIE)):
        assert (compare(*pair).total_variation, compare(*pair).kolmogorov) == (0.25, 0.25)
    report = compare(DIE, simulated([3, 4, 1]))
    assert (report.total_variation, report.kolmogorov) == (0.25, 0.125)


def test_the_p_value_of_a_coin_by_hand():
    # Ten heads have a two-sided p-value of 2/1024; two of the three families can see it.
    assert compare(known(LAWS["coin"]), simulated([10, 0])).p_value == pytest.approx(3 * 2 / 1024)


def test_values_without_an_order_have_no_kolmogorov_distance():
    law = Distribution({"red": Fraction(1, 2), None: Fraction(1, 2)})
    report = compare(law, Distribution({"red": 70, None: 30}, "simulated"))
    assert (report.kolmogorov, report.passed) == (None, False)
    assert report.total_variation == pytest.approx(0.2)


def test_one_impossible_value_fails_outright():
    report = compare(DIE, simulated([500_000, 250_000, 250_000, 1]), alpha=1e-300)
    assert (bool(report), report.p_value, report.impossible) == (False, 0, {None: (3,)})
    assert "FAILED: the value 3 has probability 0" in str(report)


def test_one_sighting_of_a_rare_value_is_judged_by_its_exact_chance():
    def passed(chance):
        return compare(known(np.array([1 - chance, chance])), simulated([999, 1])).passed

    assert passed(1e-5) and not passed(1e-9)


@pytest.mark.parametrize("runs", [5, 2000])
@pytest.mark.parametrize("name", LAWS)
def test_false_alarms_stay_below_the_stated_rate(name, runs):
    draws = np.random.default_rng(0).multinomial(runs, LAWS[name], 400)
    assert_valid([compare(known(LAWS[name]), simulated(counts)).p_value for counts in draws])


def test_false_alarms_between_two_samples():
    generator, mass = np.random.default_rng(0), LAWS["many rare values"]
    pairs = [[simulated(generator.multinomial(runs, mass)) for runs in (60, 200)] for _ in range(100)]
    assert_valid([compare(*pair).p_value for pair in pairs])


@pytest.mark.parametrize(
    "change",
    [np.arange(100) == 40, np.linspace(-0.1, 0.1, 100), 0.15 * (-1) ** np.arange(100)],
    ids=["one value", "a drift", "a little everywhere"],
)
def test_each_kind_of_difference_is_found(change):
    mass = LAWS["flat"] * (1 + change)
    generator = np.random.default_rng(0)
    sample = simulated(generator.multinomial(20_000, mass / mass.sum()))
    assert not compare(known(LAWS["flat"]), sample)
    assert not compare(simulated(generator.multinomial(100_000, LAWS["flat"])), sample)


def test_the_missing_probability_may_lie_anywhere_but_no_more_than_that():
    bounded = Distribution({0: 0.5, 1: 0.4}, "bounded", missing=0.1)
    for counts in ([6000, 4000], [5000, 5000], [5000, 4000, 1000]):
        report = compare(bounded, simulated(counts))
        assert (report.passed, report.impossible) == (True, {})
        assert report.total_variation == pytest.approx(0)
    report = compare(bounded, simulated([4500, 4000, 1500]))
    assert not report.passed
    assert (report.total_variation, report.kolmogorov) == pytest.approx((0.05, 0.05))


def test_two_exact_laws_must_be_equal_and_floats_may_round():
    tiny = Fraction(1, 10**400)
    nearly = Distribution({0: Fraction(1, 2), 1: Fraction(1, 4), 2: Fraction(1, 4) - tiny, 3: tiny})
    assert compare(DIE, DIE) and not compare(DIE, nearly)
    assert compare(known(np.array([0.5, 0.25, 0.25])), nearly)
    assert compare(known(np.array([0.1, 0.9])), Distribution({0: Fraction(1, 10), 1: Fraction(9, 10)}))
    assert not compare(known(np.array([0.5, 0.25 + 1e-9, 0.25 - 1e-9])), DIE)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((DIE, dict(DIE)), {}, "not Distribution and dict"),
        ((DIE, DIE), {"alpha": 0}, "between 0 and 1"),
        ((DIE, DIE), {"alpha": "small"}, "must be a number"),
        ((DIE, DIE), {"vertices": [1]}, "applies to two results"),
        ((DIE, known(np.array([0.5]))), {}, "add up to 1"),
    ],
)
def test_bad_arguments(arguments, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare(*arguments, **options)
