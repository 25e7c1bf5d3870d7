"""The statements use a variant's own equations or refuse it, and claim only what is proved."""

import dataclasses
from fractions import Fraction as F

import pytest
import sympy

from pcl_theory import Dynamics, Model, Rules, chain, solve, verify
from pcl_theory import statements as st
from pcl_theory.statements import bounds
from tests.examples import path
from tests.theory.statements.variants import Staying

MODEL = path(4, delta="3/10", dynamics=Staying())
START = chain.initial_state(MODEL)


def test_a_variant_is_judged_and_nothing_is_claimed():
    audit = verify(MODEL, 3)
    assert not any(verdict.claimed for verdict in audit)
    assert "No statement is claimed" in str(audit)
    energies = verify(MODEL.replace(delta="1/4"), 1)["Lemma 2", "corrected"]
    assert energies.detail == "the energy 7/12 occurs at t = 1 and is not listed"
    lemma = audit["Lemma 1", "as printed, ceiling"]
    assert (lemma.holds, lemma.bound, lemma.attained) == (False, 3, 4)
    assert lemma.witness.probability == st.trajectory_probability(lemma.witness.trajectory) > 0
    for statement in ("eqs. 19, 23, 24", "eq. 26", "eq. 31", "eq. 36"):
        assert (audit[statement, "corrected"].holds, audit[statement, "corrected"].checked_to) == (True, 3)


def test_matrices_and_probabilities_are_the_variants_own():
    identity = [[int(i == j) for j in range(4)] for i in range(4)]
    assert st.preferential_matrix(START, 0).tolist() == st.reanimation_matrix(START, 0).tolist() == identity
    assert st.transition_matrix(START, 0)[1].tolist() == [F(1, 5), F(3, 5), F(1, 5), 0]
    assert (st.random_matrix(MODEL) == st.random_matrix(path(4))).all()
    after = chain.advance(START, (0, 2))
    assert after.energies == (F(3, 5), F(3, 5))
    assert st.trajectory_probability([START, after]) == st.joint_transition_matrix(START)[3, 2] == F(6, 25)
    by_the_paper = dataclasses.replace(after, energies=(F(4, 5), F(4, 5)))
    assert [violation.expected for violation in st.compliance(START, by_the_paper).violations] == [
        F(3, 5)
    ] * 2
    assert st.marginal_domination_law(MODEL, 2, 1) == solve(MODEL, 2).domination(1)
    assert st.marginal_domination_law(MODEL, 2, 1) != solve(MODEL.replace(dynamics=None), 2).domination(1)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (st.max_visits, (1, 2)),
        (st.sharp_max_visits, (1, 2)),
        (st.universal_max_visits, (2,)),
        (st.level_bounds, (1, 2)),
        (st.sharp_level_bounds, (1, 2)),
        (st.loopless_min_level, (2,)),
        (st.energy_domain, ()),
        (st.level_set, (2,)),
        (st.level_matrix_set, (2,)),
        (st.literal_visits_law, (1,)),
    ],
)
def test_the_papers_formulas_refuse_a_variant(function, arguments):
    with pytest.raises(ValueError, match=f"^{function.__name__} does not support the dynamics Staying"):
        function(MODEL, *arguments)


def test_other_refusals_name_the_variant():
    class Rounded(Dynamics):
        def random_move(self, state, particle):
            return {0: 0.25, 1: 0.75}

    with pytest.raises(ValueError, match=r"eq\. 19 as printed does not support the dynamics Staying"):
        st.transition_probability(START, START, as_printed=True)
    with pytest.raises(ValueError, match=r"eq\. 26 as printed does not support the dynamics Staying"):
        st.trajectory_probability([START], as_printed=True)
    with pytest.raises(ValueError, match="random_matrix does not support the dynamics Rounded"):
        st.random_matrix(path(dynamics=Rounded()))
    with pytest.raises(ValueError, match="a float cannot give an exact answer"):
        verify(path(dynamics=Rounded()), 1)
    symbolic = chain.initial_state(path(lam=sympy.Symbol("x"), dynamics=Rounded()))
    with pytest.raises(ValueError, match="a float cannot give an exact answer"):
        st.move_probability(symbolic, symbolic)


@pytest.mark.parametrize("reanimation", ["territory", "home"])
def test_without_homes_a_jump_lands_in_place_and_lemma_1_is_not_claimed(reanimation):
    model = Model([[0, 1], [1, 0]], {}, starts=[0, 0], delta=1, rules=Rules(reanimation=reanimation))
    audit = verify(model, 3)
    assert audit.passed
    assert not audit["Lemma 1", "as printed, ceiling"].holds
    assert [verdict.form for verdict in audit if verdict.claimed and verdict.form != "corrected"] == [
        "for all rules",
        "for finite t",
    ]


@pytest.mark.parametrize("rule", ["ties", "energy", "reanimation", "teams"])
def test_a_new_value_of_a_rule_is_claimed_for_nothing(rule):
    model = path(rules=Rules())
    assert st.sharp_lemma1_applies(model)
    object.__setattr__(model.rules, rule, "new")
    assert not st.lemma1_applies(model)
    assert not st.sharp_lemma1_applies(model)
    assert not bounds.GENERAL.covers(model)
