"""Hypothesis finds nothing against the corrected statements, and finds the errors in the printed ones."""

import itertools
import math
from fractions import Fraction

import pytest
from hypothesis import Phase, assume, find, given, settings

from pcl_theory import BudgetExceeded, Model, Rules, solve, verify
from pcl_theory import statements as st
from pcl_theory.strategies import models
from tests.examples import every_rule_set, path, tangle


def audit_of(model, most=400):
    """The audit at the last step, up to 5, that has few states."""
    for t in range(1, 6):
        try:
            solve(model, t + 1, max_states=most).state_counts()
        except BudgetExceeded:
            break
    return verify(model, t)


@given(models())
def test_no_claimed_statement_fails_and_every_failure_has_a_witness(model):
    audit = audit_of(model)
    assert audit.passed, audit
    for verdict in audit:
        assert (verdict.witness is None) == verdict.holds
        if verdict.witness:
            assert 0 < verdict.witness.probability == st.trajectory_probability(verdict.witness.trajectory)


@every_rule_set
def test_claims_hold_under_every_rule_set(rules):
    assert audit_of(tangle(rules=rules), most=300).passed
    assert audit_of(path(4, delta=1, starts=(1, 3), rules=rules)).passed


@pytest.mark.parametrize(
    "name",
    [
        ("eqs. 19, 23, 24", "as printed"),
        ("Lemma 2", "as printed, floor"),
        ("Lemma 2", "as printed, ceiling"),
        ("eq. 36", "as printed"),
    ],
    ids=" ".join,
)
def test_hypothesis_finds_the_printed_errors_unaided(name):
    search = settings(max_examples=500, derandomize=True, database=None, phases=[Phase.generate])
    model = find(models(rules=Rules()), lambda model: not verify(model, 2)[name].holds, settings=search)
    assert verify(model, 2)[name[0], "corrected"].holds


@given(models(max_vertices=3, max_particles=2))
@settings(max_examples=10)
def test_the_literal_sum_is_the_forward_recursion(model):
    assume(st.energy_domain(model).size ** model.n_particles <= 9)
    t = 2 if model.n_particles == 1 else 1
    assert st.literal_visits_law(model, t) == dict(solve(model, t).joint_visits())


def test_the_literal_sum_over_two_steps_of_two_particles():
    model = path(3, delta="1/2")
    assert st.literal_visits_law(model, 3) == dict(st.visits_law(model, 3))
    with pytest.raises(ValueError, match="use visits_law"):
        st.literal_visits_law(path(9), 2)


@given(models())
def test_sizes_and_membership_agree_with_listing(model):
    for domain in (st.energy_domain(model), st.energy_domain(model, as_printed=True, rounding="ceiling")):
        listed = list(domain)
        assert listed == sorted(set(listed))
        assert len(listed) == domain.size
        assert all(energy in domain for energy in listed)
    most, columns = max(st.max_visits(model, v, 3) for v in model.unlabelled), model.n_columns
    rows = list(itertools.product(range(1, most + 1), repeat=columns))
    fixed = {Fraction(1), Fraction(columns == 1)}
    low, high = Fraction(1, 1 + (columns - 1) * most), Fraction(most, most + columns - 1)
    fractions = {Fraction(n, d) for n in range(1, most + 1) for d in range(1, columns * most + 1)}
    expected = {
        False: {Fraction(r[0], sum(r)) for r in rows},
        True: {x for x in fractions if low <= x <= high},
    }
    for as_printed, levels in expected.items():
        found = st.level_set(model, 3, as_printed=as_printed)
        assert list(found) == sorted(levels | fixed)
        assert found.size == len(levels | fixed)
        assert {x for x in fractions | fixed if x in found} == levels | fixed

    def distinct_rows(vertex):
        counts = itertools.product(range(1, st.max_visits(model, vertex, 3) + 1), repeat=columns)
        return len({tuple(Fraction(n, sum(row)) for n in row) for row in counts})

    assert st.level_matrix_set(model, 3).size == math.prod(map(distinct_rows, model.unlabelled))


def test_large_sets_are_counted_without_listing():
    model = path(5)
    # With two columns the levels are the coprime pairs, whose density is 6/π².
    assert st.level_set(model, 200_000).size / 100_002**2 == pytest.approx(6 / math.pi**2, rel=1e-4)
    assert st.energy_domain(path(delta="1e-12")).size == 10**12 + 1


@given(models(max_vertices=4, max_particles=2))
@settings(max_examples=10)
def test_marginals_of_eq_36_are_the_solvers(model):
    vertex = model.unlabelled[0]
    assert st.marginal_domination_law(model, 2, vertex) == solve(model, 2).domination(vertex)


@pytest.mark.parametrize("as_printed", [False, True])
def test_a_lone_particles_home_has_one_level(as_printed):
    levels = st.level_set(Model([[0, 1], [1, 0]], {0: "red"}), 2, 0, as_printed=as_printed)
    assert (levels.size, list(levels)) == (1, [1])
    assert st.level_matrix_set(Model([[0]], {0: "red"}), 2, as_printed=as_printed).size == 1
