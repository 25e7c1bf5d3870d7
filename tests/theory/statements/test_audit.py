"""`verify`: verdicts are computed, and a broken statement is caught."""

import json
from fractions import Fraction

import networkx as nx
import pytest
import sympy

from pcl_theory import BudgetExceeded, Model, verify
from pcl_theory.statements import bounds, transitions
from tests.examples import path, triangles


def test_a_printed_statement_holds_until_the_step_that_breaks_it():
    model, name = path(4, delta="3/10"), ("Lemma 2", "as printed, floor")
    assert verify(model, 1)[name].holds
    witness = verify(model, 4)[name].witness
    assert len(witness.trajectory) == 3
    assert 1 in witness.trajectory[-1].energies


def test_bound_against_attained():
    audit = verify(path(3), 1)
    pairs = {(v.statement, v.form): (v.bound, v.attained) for v in audit}
    assert pairs["Lemma 1", "for all rules"] == (3, 2)
    assert pairs["Lemma 3, eq. 32", "as printed"] == (Fraction(1, 3), Fraction(1, 2))
    assert pairs["Lemma 2", "corrected"] == (45, 2)
    assert pairs["eq. 35", "sharper"] == (3, 1)


def test_a_wrong_bound_fails_the_audit(monkeypatch):
    monkeypatch.setattr(bounds, "universal_max_visits", lambda model, t, particle: 2)
    audit = verify(path(3), 3)
    [verdict] = [verdict for verdict in audit.failures if verdict.claimed]
    assert not audit.passed
    assert (verdict.form, verdict.bound, verdict.attained) == ("for all rules", 2, 3)
    assert "FAILS" in str(audit)


def test_a_wrong_clause_fails_the_audit(monkeypatch):
    monkeypatch.setattr(transitions, "checked", lambda dynamics, method, state, k, owns: state.energies[k])
    failing = {verdict.statement for verdict in verify(path(3), 2).failures if verdict.claimed}
    assert failing == {"eqs. 19, 23, 24", "eq. 26", "eq. 31"}


@pytest.mark.parametrize(("model", "t"), [(path(2), 3), (path(), 0), (path(3200), 1)], ids=str)
def test_edge_cases_print_and_serialise(model, t):
    audit = verify(model, t)
    assert audit.passed
    assert len(json.loads(json.dumps(audit.to_dict()))["verdicts"]) == len(audit) == 26
    assert "(exact)" in str(audit)


def test_names_stay_text_in_html():
    model = Model(nx.star_graph(["<b>", "u", "v"]), {"<b>": "red"})
    html = verify(model, 1)._repr_html_()
    assert "&lt;b&gt;" in html
    assert "<b>" not in html


def test_refusals():
    with pytest.raises(BudgetExceeded):
        verify(triangles(), 40)
    with pytest.raises(ValueError, match="not a symbol"):
        verify(path(lam=sympy.Symbol("x")), 1)
    with pytest.raises(KeyError, match="pairs are"):
        verify(path(), 1)["Lemma 2"]
