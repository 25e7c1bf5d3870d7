import math
import pickle
from decimal import Decimal
from fractions import Fraction as F

import networkx as nx
import numpy as np
import pytest
import sympy

from pcl_theory import Distribution, Model, solve
from tests.examples import path

EXACT = Distribution({F(1, 2): F(1, 2), F(1, 5): F(1, 4), F(1): F(1, 4), F(0): F(0)}, span=(0, 1))
BOUNDED = Distribution({F(1, 2): F(1, 2), F(1, 5): F(1, 4)}, "bounded", missing=F(1, 4), span=(0, 1))
SIMULATED = Distribution({0: 75, 1: 25}, "simulated")
ESTIMATED = Distribution.from_repeats([Distribution({0: p, 1: 1 - p}, "estimated") for p in (0.25, 0.75)])


def test_it_is_a_sorted_immutable_mapping_without_zeros():
    assert list(EXACT.items()) == [(F(1, 5), F(1, 4)), (F(1, 2), F(1, 2)), (1, F(1, 4))]
    assert pickle.loads(pickle.dumps(EXACT)) == EXACT == dict(EXACT)
    with pytest.raises(AttributeError):
        EXACT.kind = "float"
    with pytest.raises(TypeError):
        EXACT[0] = 1


def test_undecided_comes_last_within_a_tuple_too():
    values = [("a", "b"), ("a", None), ("b", "a"), (None, "a"), None]
    assert list(Distribution(dict.fromkeys(reversed(values), F(1, 5)))) == values


def test_moments_cdf_and_quantiles_are_exact():
    assert (EXACT.mean(), EXACT.var()) == (F(11, 20), F(33, 400))
    assert [EXACT.cdf(x) for x in (-math.inf, 0.2, "1/2", 0.99, math.inf)] == [0, 0.25, 0.75, 0.75, 1]
    assert [EXACT.quantile(q) for q in (0, 0.25, 0.26, 0.75, 1)] == [F(1, 5), F(1, 5), 0.5, 0.5, 1]


def test_a_float_or_text_names_the_level_that_it_stands_for():
    assert EXACT.prob(0.2) == EXACT.prob("1/5") == F(1, 4)
    assert EXACT.prob(0.3) == EXACT.prob("red") == 0


def test_a_value_on_an_inner_edge_is_shared_by_both_bins():
    assert EXACT.bins(2) == {0: F(1, 2), F(1, 2): F(1, 2)}
    assert EXACT.bins(5) == {0: F(1, 8), F(1, 5): F(1, 8), F(2, 5): F(1, 2), F(4, 5): F(1, 4)}
    assert EXACT.bins([0, 0.2, 0.9, 1]) == {0: F(1, 8), F(1, 5): F(5, 8), F(9, 10): F(1, 4)}
    assert EXACT.bins(np.linspace(0, 1, 21)) == EXACT.bins(20)


@pytest.mark.parametrize("count", [2, 4, 5, 12, 100])
@pytest.mark.parametrize("arithmetic", ["exact", "float"])
def test_a_symmetric_law_has_symmetric_bins(count, arithmetic):
    model = Model(nx.path_graph(3), {0: "red", 2: "blue"})
    bins = solve(model, 6, arithmetic=arithmetic).domination(1).bins(count)
    heights = bins.prob([F(place, count) for place in range(count)]).astype(float)
    assert heights == pytest.approx(heights[::-1]) and heights.sum() == pytest.approx(1)


def test_simulated_bins_hold_whole_runs():
    bins = Distribution({F(1, 4): 3, F(1, 2): 4, F(3, 4): 3}, "simulated", span=(0, 1)).bins(4)
    assert (bins.runs, bins.count([0, 0.25, 0.5, 0.75]).tolist()) == (10, [1, 4, 4, 1])


def test_bins_of_bins_do_not_move():
    assert EXACT.bins(10).bins(10) == EXACT.bins(10)
    assert EXACT.bins(10).bins(5) == EXACT.bins(5)


@pytest.mark.parametrize("edges", [[0.5], [0, 1, 0.5], [0, 0, 1], [0, 0.5], [0.3, 1]])
def test_edges_must_rise_and_hold_every_value(edges):
    with pytest.raises(ValueError, match=r"increasing|outside the bins"):
        EXACT.bins(edges)


def test_pruned_bounds_put_the_missing_mass_anywhere():
    assert BOUNDED.prob_bounds(1) == (0, F(1, 4))
    assert BOUNDED.cdf_bounds(0.2) == (F(1, 4), F(1, 2))
    assert BOUNDED.mean_bounds() == (F(3, 10), F(11, 20))
    assert EXACT.mean_bounds() == (F(11, 20), F(11, 20))
    with pytest.raises(TypeError, match="span"):
        BOUNDED.map(lambda level: 1 / level).mean_bounds()


def test_standard_errors():
    assert (SIMULATED.runs, SIMULATED.count(1), SIMULATED[1], SIMULATED.mean()) == (100, 25, 0.25, 0.25)
    assert SIMULATED.prob_error(1) == SIMULATED.cdf_error(0) == math.sqrt(0.25 * 0.75 / 100)
    assert SIMULATED.mean_error() == math.sqrt(0.25 * 0.75 / 99)
    assert ESTIMATED == {0: 0.5, 1: 0.5}
    assert ESTIMATED.prob_error(0) == ESTIMATED.mean_error() == pytest.approx(0.25)
    assert ESTIMATED.map(lambda value: "same").prob_error("same") == 0


@pytest.mark.parametrize(
    "nonsense",
    [
        lambda: SIMULATED.prob_bounds(0),
        ESTIMATED.mean_bounds,
        EXACT.mean_error,
        lambda: BOUNDED.prob_error(0),
        lambda: EXACT.count(1),
        Distribution({"red": F(1, 2), None: F(1, 2)}).mean,
        lambda: Distribution({0: 0.5, 1: 0.5}),
    ],
)
def test_what_makes_no_sense_for_a_kind_is_a_type_error(nonsense):
    with pytest.raises(TypeError):
        nonsense()


@pytest.mark.parametrize("law", [EXACT, BOUNDED, SIMULATED, ESTIMATED], ids=lambda law: law.kind)
def test_tables_name_the_kind(law):
    assert law.kind in repr(law)
    assert law.kind in law._repr_html_()


def test_printed_bounds_are_rounded_outwards():
    assert "0.666666  0.777778" in repr(Distribution({1: F(2, 3)}, "bounded", missing=F(1, 9)))
    assert "0.111111  0.444445" in repr(Distribution({1: F(1, 9)}, "bounded", missing=F(1, 3)))


def test_users_text_stays_text_in_html():
    assert "&lt;b&gt;" in Distribution({"<b>": 1})._repr_html_()


def test_a_huge_law_prints_briefly():
    law = Distribution({n: F(n, 3**10_000) for n in range(1, 1000)})
    assert len(repr(law)) < 3000
    assert "959 more" in repr(law)


def test_the_cdf_of_float_values_includes_the_value_asked_for():
    law = Distribution({0.1: F(1, 4), 1 / 3: F(1, 4), 0.4: F(1, 4), math.inf: F(1, 4)})
    assert [law.cdf(value) for value in law] == [F(1, 4), F(1, 2), F(3, 4), 1]
    assert [law.cdf(x) for x in (0.09, "1/10", 0.3333333333333333, F(2, 5))] == [0, 0.25, 0.5, 0.75]
    assert EXACT.map(float).cdf(0.2) == EXACT.cdf(0.2) == F(1, 4)


def test_a_float32_or_a_decimal_names_the_level_that_it_stands_for():
    assert EXACT.prob(np.float32(0.2)) == EXACT.prob(Decimal("0.20")) == F(1, 4)


def test_a_law_that_pruning_left_nothing_of_has_bounds_and_says_why_it_has_no_more():
    model = path()
    law = solve(model, 3000, arithmetic="float", keep=1).domination(model.unlabelled[0])
    assert (len(law), law.prob_bounds(0.5)) == (0, (0, 1))
    for question in (law.mean, law.var, lambda: law.quantile(0.5), law.plot):
        with pytest.raises(ValueError, match="missing; try a larger keep"):
            question()


def test_a_symbolic_law_with_very_long_fractions_can_be_shown():
    lam = sympy.Symbol("lambda")
    tiny = sympy.Poly([sympy.Rational(1, 2**20_000), 0], lam, domain="QQ")
    law = Distribution({0: tiny, 1: 1 - tiny}, "symbolic")
    assert "(degree 1, with fractions of about 6000 digits)" in repr(law)


def test_each_row_of_a_table_has_its_own_standard_error():
    law = Distribution({0.3: 10, 0.1 + 0.2: 40, 1.0: 50}, "simulated")
    wanted = pytest.approx([0.03, 0.24**0.5 / 10, 0.05])
    assert law.to_frame()["error"].tolist() == wanted
    assert [row["error"] for row in law.to_dict()["values"]] == wanted
