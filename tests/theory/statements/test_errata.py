"""Each row of docs/errata.md, with its exact value. A and B are labelled; u and v are not."""

import math
from fractions import Fraction as F

import networkx as nx
import pytest

from pcl_theory import Model, Rules, chain, first_passage, solve, verify
from pcl_theory import statements as st
from pcl_theory.paths import stop_rule


def model_of(edges, labels="AB", **options):
    labels = labels if isinstance(labels, dict) else dict(zip(labels, ("red", "blue"), strict=False))
    return Model(nx.Graph([tuple(edge) for edge in edges.split()]), labels, **options)


def test_eq_19_lets_the_energy_leave_its_range():
    model = model_of("Au uv vB")
    assert verify(model, 7)["eqs. 19, 23, 24", "as printed"].holds
    audit = verify(model, 8)
    inside = audit["eqs. 19, 23, 24", "as printed"].attained
    assert round(float(inside), 4) == 0.6121
    assert inside == F(76512374489, 125000000000)
    assert audit["eqs. 19, 23, 24", "corrected"].attained == 1
    clamped = first_passage(
        model,
        8,
        lambda x, y: any(abs(a - b) != model.delta for a, b in zip(x.energies, y.energies, strict=True)),
    )
    assert clamped.later == inside


def test_eq_26_forgets_the_first_step():
    start = chain.initial_state(model_of("uA Av", "A"))
    paths = [[start, after] for after, _ in chain.successors(start)]
    assert [st.trajectory_probability(path, as_printed=True) for path in paths] == [1, 1]
    assert [st.trajectory_probability(path) for path in paths] == [F(1, 2), F(1, 2)]


def test_lemma_1_needs_a_ceiling():
    model = model_of("Au", "A", starts=["u"])
    assert solve(model, 2).visits("u") == {3: 1}
    assert (st.max_visits(model, "u", 2, rounding="floor"), st.max_visits(model, "u", 2)) == (2, 3)
    assert st.max_visits(model_of("Au uu", "A"), "u", 5) == 7


def test_lemma_1_is_often_not_attained():
    model = model_of("Au uv", "A")
    assert max(solve(model, 3).visits("v")) == st.sharp_max_visits(model, "v", 3) == 2
    assert st.max_visits(model, "v", 3) == 3


@pytest.mark.parametrize("rounding", ["floor", "ceiling"])
def test_lemma_2_misses_the_ends(rounding):
    model = model_of("Au uB", delta="3/5")
    assert solve(model, 1).energy(0) == {0: 1}
    assert 0 not in st.energy_domain(model, as_printed=True, rounding=rounding)
    assert 0 in st.energy_domain(model)


def test_lemma_2_lists_43_of_the_papers_45_energies():
    model = model_of("Au uB")
    printed, corrected = st.energy_domain(model, as_printed=True), st.energy_domain(model)
    assert (printed.size, corrected.size, set(corrected) - set(printed)) == (43, 45, {0, 1})


def test_lemma_3_and_remark_2_are_not_attained():
    model = model_of("Au uB")
    assert solve(model, 1).domination("u") == {F(1, 2): 1}
    assert st.level_bounds(model, "u", 1) == (F(1, 3), F(2, 3))
    assert st.loopless_min_level(model, 1) == F(1, 3)


def test_lemma_4_and_eq_35_list_what_cannot_occur():
    model = model_of("Au uu uB")
    printed, sharper = st.level_set(model, 2, "u", as_printed=True), st.level_set(model, 2, "u")
    assert set(printed) - set(sharper) == {F(2, 7), F(3, 8)}
    assert set(solve(model, 2).domination("u")) < set(sharper)
    matrix = [[1, 0], ["2/7", "3/8"], [0, 1]]
    assert matrix in st.level_matrix_set(model, 2, as_printed=True)
    assert matrix not in st.level_matrix_set(model, 2)


def test_lemma_5_is_for_finite_t():
    model = model_of("Au uB")
    assert [st.level_set(model, t, as_printed=True).size for t in (1, 10, 100)] == [5, 45, 2443]
    assert all(F(1, n) in st.level_set(model, 2 * n, as_printed=True) for n in range(1, 50))
    with pytest.raises(ValueError, match="finite t only"):
        st.level_set(model, math.inf)


def test_eq_31_is_not_a_probability():
    model = model_of("Au", "A", delta=1)
    assert sum(st.literal_visits_law(model, 1, as_printed=True).values()) == 16
    assert st.literal_visits_law(model, 1) == {((), (2,)): 1}


def test_eq_36_misses_matrices_that_are_not_proportional():
    model = model_of("AB Au Av Bu")
    even = ((1, 0), (0, 1), (F(1, 2),) * 2, (F(1, 2),) * 2)
    visits = st.visits_law(model, 1)
    assert {visits[(), (), (1, 1), (1, 1)], visits[(), (), (2, 2), (1, 1)]} == {F(2, 75), F(26, 75)}
    assert st.domination_law(model, 1)[even] == F(28, 75)
    assert st.domination_law(model, 1, as_printed=True)[even] == F(26, 75)
    assert verify(model, 1)["eq. 36", "as printed"].attained == F(73, 75)


def test_the_stop_rule_can_fire_at_once():
    model = model_of("Au uB")
    assert first_passage(model, 5, stop_rule("1e-100")) == {1: 1}
    assert verify(model, 1)["stop rule", "as printed"].attained == 1


@pytest.mark.parametrize(
    ("model", "t", "count"),
    [
        (model_of("Au uB", {"A": "red", "B": "red"}, rules=Rules(teams="shared")), 1, 3),
        (model_of("Au uB", starts="uB", delta=1, rules=Rules(energy="before")), 3, 4),
    ],
)
def test_lemma_1_can_fail_where_it_is_not_claimed(model, t, count):
    assert max(max(row) for row in solve(model, t).vertex_laws()["u"]) == count
    assert st.max_visits(model, "u", t) < count <= st.universal_max_visits(model, t)
    assert not st.lemma1_applies(model)
    audit = verify(model, t)
    assert audit.passed
    assert not audit["Lemma 1", "as printed, ceiling"].holds
    assert not audit["Lemma 1", "sharper"].holds


def test_the_sharper_lemma_1_can_fail_when_the_first_wins_ties():
    model = model_of("AB Bu uv", delta=1, rules=Rules(ties="first"))
    assert (max(solve(model, 2).visits("v")), st.sharp_max_visits(model, "v", 2)) == (2, 1)
    assert st.lemma1_applies(model)
    assert not st.sharp_lemma1_applies(model)
