"""``pcl verify --all-graphs``, ``--prove`` and ``--output``."""

import pandas as pd
import pytest

from pcl_theory import verify
from pcl_theory.conjectures import small_models, verify_all
from pcl_theory.statements import bounds
from tests.examples import path

FAMILY = ("verify", "--all-graphs", 3, "-t", 1)


def test_all_graphs_prints_the_librarys_audit(pcl):
    run = pcl(*FAMILY)
    assert (run.status, run.out) == (0, f"{verify_all(small_models(3), 1)}\n")


def test_given_values_are_used_and_a_counterexample_pastes(pcl):
    data = pcl(*FAMILY, "--lam", 1, "--delta", "3/5", "--ties", "first", "--json").json
    assert (data["lam"], data["delta"], data["models"], data["passed"]) == (["1"], ["3/5"], 4, True)
    verdict, names = next(v for v in data["verdicts"] if v["statement"] == "Lemma 2"), {}
    exec(verdict["counterexample"]["code"], names)
    assert names["model"].rules.ties == "first"
    assert not verify(names["model"], 1)["Lemma 2", verdict["form"]].holds


def test_a_claimed_failure_and_a_gap_have_their_own_statuses(pcl, monkeypatch):
    run = pcl(*FAMILY, "--max-states", 1)
    assert (run.status, "skipped" in run.out) == (2, True)
    monkeypatch.setattr(bounds, "universal_max_visits", lambda *arguments: 1)
    assert pcl(*FAMILY).status == 1


def test_prove_refutes_what_holds_at_first(pcl, tmp_path):
    text = pcl("verify", "path:3", "--delta", "3/10", "-t", 1).out
    assert '"holds" means on this model up to t = 1' in text
    assert "Lemma 2 (as printed, floor)" in text.partition("The errata refute")[2]
    run = pcl("verify", "path:3", "--delta", "3/10", "--prove", "--json", "-o", tmp_path / "proofs.csv")
    verdicts = {(v["statement"], v["form"]): v for v in run.json["verdicts"]}
    assert (run.status, verdicts["Lemma 2", "corrected"]["verdict"]) == (0, "proved")
    assert verdicts["Lemma 2", "as printed, floor"]["counterexample"]["t"] == 2
    assert pd.read_csv(tmp_path / "proofs.csv")["verdict"].tolist() == [
        v["verdict"] for v in verdicts.values()
    ]


def test_a_claimed_lemma_that_is_not_proved_has_a_status(pcl, monkeypatch):
    run = pcl("verify", "path:3", "--prove", "--time-limit", 1e-9)
    assert (run.status, "time limit" in run.out) == (2, True)
    monkeypatch.setattr(bounds, "universal_max_visits", lambda *arguments: 1)
    assert pcl("verify", "path:3", "--delta", 1, "--prove").status == 1


@pytest.mark.parametrize("family", [True, False])
def test_output_is_csv_or_latex(pcl, tmp_path, family):
    arguments = FAMILY if family else ("verify", "path:3", "-t", 1)
    audit = verify_all(small_models(3), 1) if family else verify(path(3), 1)
    for name in ("audit.csv", "audit.tex"):
        assert pcl(*arguments, "-o", tmp_path / name).status == 0
    assert (tmp_path / "audit.tex").read_text("utf-8") == f"{audit.to_latex()}\n"
    assert pd.read_csv(tmp_path / "audit.csv")["form"].tolist() == [verdict.form for verdict in audit]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--all-graphs", 8], "equal to 7"),
        (["karate", "--all-graphs", 3], "GRAPH is for one graph"),
        (["--all-graphs", 3, "-l", "0=red"], "--label is for one graph"),
        (["--all-graphs", 3, "-t", 10**9], "t = 100 at most"),
        (["--all-graphs", 3, "-j", 0], "cannot be 0"),
        (["--prove", "-t", 2], "--steps cannot go with --prove"),
        (["--prove", "--time-limit", 0], "--time-limit"),
        (["--time-limit", 5], "needs --prove"),
        (["-j", 2], "--jobs needs --all-graphs"),
        (["-o", "audit.xlsx"], "workbooks"),
    ],
)
def test_bad_input_gets_one_line(pcl, arguments, message):
    assert message in pcl("verify", *arguments).error
