"""`verify_all`."""

import json
from fractions import Fraction

import pytest

from pcl_theory import Rules, verify
from pcl_theory.conjectures import audits, small_models, verify_all
from pcl_theory.statements import bounds
from tests.examples import path
from tests.theory.conjectures.examples import Lazy


@pytest.fixture(scope="module")
def audit():
    return verify_all(small_models(3)[::-1], 2)


def test_each_counterexample_is_the_first_model_at_its_first_step(audit):
    assert audit.passed
    assert audit.delta == (Fraction(7, 100), Fraction(2, 5), Fraction(2, 3), 2)
    cases = [
        (model, t, verify(model.replace(delta=delta), t))
        for model in audit.models
        for t in range(3)
        for delta in audit.delta
    ]
    for verdict in audit:
        name = verdict.statement, verdict.form
        failing = [(model, t) for model, t, one in cases if not one[name].holds]
        assert verdict.failures == len({model for model, t in failing if t == 2})
        if case := verdict.counterexample:
            assert (case.model.replace(delta="0.07"), case.t) == failing[0]
            assert not verify(case.model, case.t)[name].holds
        else:
            assert not failing


def test_only_bounds_on_counts_are_said_to_cover_all_values(audit):
    extents = audit.to_frame().set_index(["statement", "form"])["for"]
    assert extents["Lemma 1", "sharper"] == "all λ, all Δ"
    assert extents["Lemma 2", "corrected"] == extents["eqs. 19, 23, 24", "corrected"] == "λ tried, Δ tried"
    assert "λ = 3/5 and Δ = 7/100, 2/5, 2/3, 2" in str(audit)
    assert "all λ" not in str(verify_all([path(3)], 1, lam=1))
    assert "all λ" not in str(verify_all([path(3, dynamics=Lazy(0))], 1, delta=1))
    assert "all Δ" not in str(verify_all([path(3)], 1, delta=[1, 2]))
    assert json.loads(json.dumps(audit.to_dict()))["models"] == 4


def test_a_failure_counts_against_us_only_where_it_is_claimed(monkeypatch):
    mates = small_models(3, particles=["red", "red"], rules=Rules(teams="shared"))
    audit = verify_all(mates, 1)
    assert audit.passed
    assert audit["Lemma 1", "as printed, ceiling"].failures
    monkeypatch.setattr(bounds, "lemma1_applies", lambda model: True)
    assert not verify_all(mates, 1).passed


def test_a_statement_is_said_to_be_checked_only_as_far_as_it_was():
    audit = verify_all([path(4)], 3, delta=1, max_literal=1)
    assert audit["eqs. 19, 23, 24", "corrected"].checked_to == 3
    assert audit["stop rule", "as printed"].checked_to == 1


def test_gaps_do_not_pass():
    audit = verify_all([path(5)], 4, delta=1, max_states=5)
    assert not audit.passed
    assert "holds" not in set(audit.to_frame()["verdict"])
    assert "skipped" in str(audit)


def test_a_checkpoint_gives_the_same_audit(tmp_path, monkeypatch):
    first = verify_all([path(3)], 1, checkpoint=tmp_path)
    monkeypatch.setattr(audits._Auditor, "findings", None)
    assert verify_all([path(3)], 1, checkpoint=tmp_path) == first


def test_lam_must_be_numbers():
    with pytest.raises(ValueError, match="values for lam"):
        verify_all([path(3)], 1, lam="all")
