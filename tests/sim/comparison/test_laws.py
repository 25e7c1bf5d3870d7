"""`compare` on two laws: distances, verdicts and the false-alarm rate."""

import itertools
import math
from fractions import Fraction
from statistics import NormalDist

import numpy as np
import pytest
import sympy

from pcl_sim import compare
from pcl_sim.comparison import Agreement, Comparison, fit
from pcl_theory import Distribution, InputError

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
    bounded = Distribution({0: 0.5, 1: 0.46}, "bounded", missing=0.04)
    for counts in ([5400, 4600], [5000, 5000], [5000, 4600, 400]):
        report = compare(bounded, simulated(counts))
        assert (report.passed, report.impossible) == (True, {})
        assert report.total_variation == pytest.approx(0)
    report = compare(bounded, simulated([4500, 4600, 900]))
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
        ((DIE, DIE), {"alpha": math.nan}, "between 0 and 1"),
        ((DIE, Distribution({0: 0.5}, "bounded", missing=math.nan)), {}, "shares of the probability"),
        ((DIE, Distribution({0: 1.0}, "float", rounding=math.nan)), {}, "shares of the probability"),
        ((DIE, Distribution({math.nan: 5}, "simulated")), {}, "NaN among its values"),
        ((DIE, Distribution({(0, (math.nan,)): 5}, "simulated")), {}, "NaN among its values"),
        ((DIE, Distribution.from_repeats([known(np.array([math.inf]))] * 2)), {}, "add up to 1"),
        ((DIE.bins(2), DIE.bins(3)), {}, "different bins"),
        ((DIE, simulated([10**16])), {}, r"over 10\^15 runs"),
    ],
)
def test_bad_arguments(arguments, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare(*arguments, **options)


@pytest.mark.parametrize("runs", [2**31, 3 * 10**9, 10**11])
def test_the_tails_are_right_for_billions_of_runs(runs):
    def sample(errors):
        heads = round(runs / 2 + errors * math.sqrt(runs) / 2)
        return simulated([heads, runs - heads])

    for errors in (3, 6):  # the least of three families
        expected = 3 * 2 * NormalDist().cdf(-errors)
        assert compare(known(LAWS["coin"]), sample(errors)).p_value == pytest.approx(expected, rel=0.002)
    assert not compare(known(LAWS["coin"]), sample(10_000))
    assert compare(sample(0), sample(0)) and compare(sample(0), sample(4))
    assert not compare(sample(0), sample(7)) and not compare(sample(0), sample(10_000))


@pytest.mark.parametrize("part", [3, 500, 10_000])
def test_the_tails_for_large_pools_are_bounds_on_the_exact_ones(part, monkeypatch):
    null, event = fit.PooledRuns(np.array([20_000])), (np.arange(part + 1), 7000, part, 20_000)
    exact = np.array(null.tails(*event))
    monkeypatch.setattr(fit, "_LARGEST_POOL", 0)
    assert (np.array(null.tails(*event)) >= exact * (1 - 1e-9) - 1e-300).all()


def test_a_nan_is_never_a_pass(monkeypatch):
    report = Comparison(DIE, DIE, {1: Agreement(0, 0, 1.0), 2: Agreement(0, 0, math.nan)}, 0.001)
    assert (report.passed, report.failed_vertices) == (False, (2,))
    monkeypatch.setattr(fit.special, "betainc", lambda a, b, x: np.nan * a)
    with pytest.raises(FloatingPointError):
        compare(DIE, simulated([2, 1, 1]))


@pytest.mark.parametrize("other", [simulated([500, 250, 250]), DIE])
def test_much_missing_probability_refuses_a_pass_but_a_failure_stands(other):
    def pruned(missing):
        return Distribution({**DIE, 0: Fraction(1, 2) - missing}, "bounded", missing=missing)

    assert compare(pruned(Fraction(1, 20)), other).resolution >= 0.05
    for pair in itertools.permutations([pruned(Fraction(51, 1000)), other]):
        with pytest.raises(InputError, match=r"5\.1% of the probability"):
            compare(*pair)
    with pytest.raises(InputError, match="6% of"):
        compare(pruned(Fraction(3, 100)), pruned(Fraction(3, 100)))
    for law in (other, Distribution({}, "bounded", missing=1)):
        with pytest.raises(InputError, match="pruned"):
            compare(Distribution({}, "bounded", missing=1), law)
    assert not compare(pruned(Fraction(1, 4)), simulated([1000, 0, 0]))


def test_differences_that_each_fit_what_is_missing_may_not_add_up_to_more():
    def bounded(tilt):
        mass = 0.99 * LAWS["flat"] * np.repeat([1 + tilt, 1 - tilt], 50)
        return Distribution(dict(enumerate(mass)), "bounded", missing=0.01)

    assert compare(bounded(0), bounded(0.02)) and not compare(bounded(0), bounded(0.2))


def test_the_resolution_by_hand():
    assert compare(DIE, DIE).resolution == 0
    chance = math.sqrt(math.log(2 / 0.01) / (2 * 800))
    report = compare(DIE, simulated([408, 192, 200]), alpha=0.01)
    assert (report.kolmogorov, report.resolution) == pytest.approx((0.01, 0.01 + chance))
    assert str(report).splitlines()[1].startswith("Resolution 0.0676: the true CDFs")  # rounded up
    assert report.to_dict()["resolution"] == report.to_frame().resolution[0] == report.resolution
    rough = Distribution({0: 0.5, 1: 0.25, 2: 0.25}, "float", rounding=0.01)
    assert 0.01 < compare(DIE, rough).resolution < 0.011
    assert compare(Distribution({1: 1}), Distribution({1: 800}, "simulated"), alpha=0.01).resolution == (
        pytest.approx(chance)
    )


def test_the_resolution_counts_what_an_exact_law_misses_and_says_when_it_is_void():
    short = Distribution({**DIE, 2: Fraction(21, 100)}, missing=Fraction(1, 25))
    assert compare(short, DIE).resolution >= 0.04
    assert "too few data to rule out any difference" in str(compare(DIE, simulated([1])))


def test_a_close_estimate_of_few_values_does_not_pass_a_far_law():
    estimate = Distribution.from_repeats(
        [known(np.array([0.5 + error, 0.5 - error])) for error in np.linspace(-0.01, 0.01, 8)]
    )
    assert compare(estimate, simulated([5050, 4950])) and not compare(estimate, simulated([7000, 3000]))


def sides_of(mass, generator):
    """One law, as each kind would give it."""
    repeats = [known(counts / 50) for counts in generator.multinomial(50, mass, 6)]
    kept = mass * generator.uniform(0.98, 1, len(mass))
    return {
        "simulated": simulated(generator.multinomial(100, mass)),
        "estimated": Distribution.from_repeats(repeats),
        "bounded": Distribution(dict(enumerate(kept)), "bounded", missing=1 - kept.sum()),
    }


@pytest.mark.parametrize(
    "kinds", list(itertools.combinations_with_replacement(["simulated", "estimated", "bounded"], 2))
)
@pytest.mark.parametrize("name", [int, str], ids=["numbers", "names"])
def test_the_resolution_covers_the_true_distance_and_is_of_use(kinds, name):
    generator, masses = np.random.default_rng(0), np.array([[0.5, 0.2, 0.3], [0.4, 0.35, 0.25]])
    distance = 0.1 if name is int else 0.15  # names have no order, so it is the total variation
    bounds = []
    for _ in range(60):
        pair = (sides_of(mass, generator)[kind].map(name) for mass, kind in zip(masses, kinds, strict=True))
        bounds.append(compare(*pair, alpha=0.2).resolution)
    assert np.mean(np.array(bounds) < distance) <= 0.2 and np.median(bounds) < 0.45


@pytest.mark.parametrize(
    "convert",
    [
        float,
        np.float64,
        np.float32,
        lambda x: 1 - float(1 - x),
        lambda x: sympy.Rational(*x.as_integer_ratio()),
    ],
)
def test_levels_as_other_numbers_are_the_same_levels(convert):
    levels = [Fraction(1, 3), Fraction(3, 5), Fraction(6, 7)]
    theory = DIE.map(levels.__getitem__)
    right, wrong = (
        simulated(counts).map(lambda i: convert(levels[i])) for counts in ([50, 25, 25], [0, 50, 50])
    )
    assert compare(theory, right).kolmogorov == compare(right, theory).kolmogorov == 0
    assert compare(theory.map(lambda x: (x, 1)), right.map(lambda x: (x, 1)))
    assert not compare(theory, wrong) and not compare(theory, wrong).impossible


def test_a_float_meets_a_fraction_that_is_too_long_to_be_read_back():
    level = Fraction(12_345_679, 23_456_789)
    assert compare(Distribution({level: 1}), Distribution({float(level): 9}, "simulated"))
    report = compare(Distribution({level: 1}), Distribution({level + Fraction(1, 10**30): 1}))
    assert (report.passed, report.kolmogorov) == (False, 1)
