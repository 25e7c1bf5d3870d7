"""`verify` on packed layers: it equals the readable chain's, catches faults, and keeps its budget."""

import dataclasses
import itertools
from fractions import Fraction

import networkx as nx
import pytest
from hypothesis import given, settings

from benchmarks.gallery.dynamics import Same
from pcl_theory import BudgetExceeded, Model, Rules, chain, solve, verify
from pcl_theory import statements as st
from pcl_theory.display.text import short_number
from pcl_theory.engines.packed import encoding
from pcl_theory.statements import domains, law_checks
from tests.examples import every_rule_set, path, tangle, triangles
from tests.theory.solver import reference
from tests.theory.statements.variants import any_models, quick_steps, without_homes


def assert_engines_agree(model, t):
    packed, readable = verify(model, t, max_literal=50), verify(model.replace(dynamics=Same()), t)
    assert packed.passed, packed
    for ours, theirs in zip(packed, readable, strict=True):
        expected = dataclasses.replace(theirs, claimed=ours.claimed, literal_to=ours.literal_to)
        if ours.statement == "Lemma 5":  # its bound depends on whether Lemma 1 is claimed
            expected = dataclasses.replace(expected, bound=ours.bound)
        assert ours == expected
    assert_shortcuts_change_nothing(packed)


def assert_shortcuts_change_nothing(audit):
    """The verdicts that skip some vertices, matrices or steps are those of every whole state."""
    model = audit.model
    layers = list(reference.layers(chain.initial_state(model), audit.t))
    matrices = [{state.levels for state in layer} for layer in layers]
    levels = {level for matrix in matrices[-1] for row in matrix for level in row}
    assert audit["Lemma 4", "sharper"].attained == audit["Lemma 5", "for finite t"].attained == len(levels)
    for form, as_printed in (("as printed", True), ("sharper", False)):
        sets = [st.level_matrix_set(model, t, as_printed=as_printed) for t in range(len(layers))]
        listed = all(matrix in sets[t] for t, own in enumerate(matrices) for matrix in own)
        assert (audit["eq. 35", form].holds, audit["eq. 35", form].attained) == (listed, len(matrices[-1]))
    totals = (sum(st.domination_law(model, t, as_printed=True).values()) for t in range(len(layers)))
    assert audit["eq. 36", "as printed"].attained == next((total for total in totals if total != 1), 1)
    lemma = audit["Lemma 1", "sharper"]
    last = len(lemma.witness.trajectory) - 1 if lemma.witness else audit.t
    cases = itertools.product(layers[last], model.unlabelled, range(model.n_particles))
    slack = min(st.sharp_max_visits(model, v, last, k) - state.visits(v, k) for state, v, k in cases)
    assert lemma.bound - lemma.attained == slack


@given(any_models())
@settings(max_examples=20)
def test_packed_verdicts_are_the_readable_chains(model):
    assert_engines_agree(model, quick_steps(model, 80))


@every_rule_set
def test_the_engines_agree_under_every_rule_set(rules):
    assert_engines_agree(tangle(rules=rules), 2)
    assert_engines_agree(without_homes(path(3, delta=1, rules=rules)), 3)


def test_unvisited_vertices_are_judged_too():
    model = path(9, rules=Rules(ties="first"))
    audit = verify(model, 1)
    assert audit["Lemma 4", "sharper"].attained == 5  # 1/2 occurs only where nobody has been
    assert audit["eq. 36", "as printed"].holds


def test_each_row_says_how_far_it_was_checked():
    model, name = triangles(), ("eqs. 19, 23, 24", "corrected")
    # The first steps have 4 and 25 transitions.
    assert [verify(model, 3, max_literal=most)[name].literal_to for most in (3, 28, 29, 999)] == [0, 1, 2, 3]
    audit = verify(model, 3, max_literal=29)
    assert [verdict.checked_to for verdict in audit] == [3, 3, 1, *[3] * 22, 1]
    assert list(audit.to_frame()["checked_to"][:2]) == [3, 3]
    assert audit.to_dict()["verdicts"][1]["literal_to"] == 2
    header, _, row = str(audit).splitlines()[1:4]
    assert row[header.index("checked to") :].startswith("3 (literally 2)")
    with pytest.raises(ValueError, match="max_literal"):
        verify(model, 1, max_literal=-1)


def test_lemma_5_fails_on_a_level_that_its_proof_does_not_count(monkeypatch):
    monkeypatch.setattr(domains, "max_visits", lambda model, vertex, t: 2)
    verdict = verify(path(4), 3)["Lemma 5", "for finite t"]
    assert (verdict.claimed, verdict.holds) == (True, False)
    assert verdict.detail == "the level 3/5 occurs at t = 3 and is not listed"
    assert (
        Fraction(3, 5) in verdict.witness.trajectory[-1].levels[1] + verdict.witness.trajectory[-1].levels[2]
    )


def test_a_fault_in_the_compiled_solver_is_caught(monkeypatch):
    wrong = {"first_wins_ties": True, "counts_arrivals_first": True, "jumps_home": False}
    monkeypatch.setattr(encoding, "kernel_rules", lambda rules: wrong)
    audit = verify(path(3, delta=1), 3)
    assert {"eq. 26", "eq. 31"} <= {verdict.statement for verdict in audit.failures if verdict.claimed}


@pytest.mark.parametrize("flag", ["first_wins_ties", "counts_arrivals_first"])
def test_a_wrong_transition_is_caught_beyond_the_literal_check(monkeypatch, flag):
    right = encoding.kernel_rules(Rules())
    monkeypatch.setattr(encoding, "kernel_rules", lambda rules: {**right, flag: not right[flag]})
    verdict = verify(path(4, delta="1/4"), 4, max_literal=0)["eqs. 19, 23, 24", "corrected"]
    assert (verdict.holds, verdict.literal_to) == (False, 0)
    assert "energy (eq. 19)" in verdict.detail


def test_a_solver_that_gives_other_probabilities_is_caught(monkeypatch):
    model = path(4, delta="1/4")
    right, other = solve(model, 4), solve(model.replace(lam="1/2"), 4)
    monkeypatch.setattr(law_checks, "solve", lambda *arguments, **options: other)
    counts, levels = (verdict for verdict in verify(model, 4).failures if verdict.claimed)
    assert (counts.statement, levels.statement) == ("eq. 31", "eq. 36")
    ours, theirs = (law.joint_visits()[counts.witness.trajectory[-1].counts] for law in (right, other))
    assert counts.detail.endswith(f"{short_number(ours)}, and their probability is {short_number(theirs)}")
    last = levels.witness.trajectory[-1].levels
    assert right.joint_domination()[last] != other.joint_domination()[last]


def test_a_long_cycle_fits_a_small_budget_and_is_done_only_at_the_end():
    model, reports = Model(nx.cycle_graph(5000), {0: "red", 2500: "blue"}), []
    audit = verify(model, 5, max_memory=2**23, progress=lambda done, total: reports.append(done / total))
    assert audit.passed
    assert audit["eq. 35", "sharper"].attained == 484
    assert reports == sorted(reports)
    assert reports.index(1) == len(reports) - 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: verify(triangles(), 7, max_states=1000),
        lambda: verify(triangles(), 7, max_memory=2**22),
        lambda: verify(triangles(dynamics=Same()), 7, max_states=100),
        lambda: st.visits_law(Model(nx.complete_graph(40), {k: k for k in range(8)}), 3),
    ],
)
def test_the_advice_fits_the_call(call):
    with pytest.raises(BudgetExceeded, match="Try a smaller t") as refusal:
        call()
    assert "keep" not in str(refusal.value)


def test_eq_31_as_printed_is_judged_alike_if_the_first_matrices_do_not_tell(monkeypatch):
    whole = verify(triangles(delta="3/10"), 4)["eq. 31", "as printed"]
    monkeypatch.setattr(law_checks, "_FIRST_MATRICES", 0)
    assert verify(triangles(delta="3/10"), 4)["eq. 31", "as printed"] == whole
