"""``pcl verify``, ``pcl export`` and ``pcl long-run``."""

import numpy as np
import pytest
from scipy import sparse

from pcl_theory import long_run, reachable_chain
from pcl_theory.statements import bounds
from tests.examples import path
from tests.theory.statements.variants import Staying


def test_verify_passes_although_printed_statements_fail(pcl):
    run = pcl("verify")
    assert run.status == 0
    for statement in ("eqs. 19, 23, 24", "eq. 26", "eq. 31", "eq. 36"):
        assert f"\n{statement} (as printed): " in run.out
    assert "witness: positions (0, 5) → " in run.out


def test_verify_gives_witnesses_in_json(pcl):
    data = pcl("verify", "path:3", "--delta", "3/5", "-t", 1, "--json").json
    verdict = next(v for v in data["verdicts"] if v["statement"] == "Lemma 2")
    assert (data["kind"], data["passed"], verdict["holds"]) == ("exact", True, False)
    assert verdict["witness"]["probability"] == "1"
    assert verdict["witness"]["trajectory"][1]["energies"] == ["0", "0"]


def test_verify_has_status_1_only_for_a_claimed_statement(pcl, monkeypatch):
    arguments = "verify", "path:3", "-l", "0=red", "-l", "2=red", "--teams", "shared", "-t", 1
    assert pcl(*arguments).status == 0
    monkeypatch.setattr(bounds, "lemma1_applies", lambda model: True)
    assert pcl(*arguments).status == 1


def test_export_prints_or_writes_each_format(pcl, tmp_path):
    chain = reachable_chain(path(4), 3)
    assert pcl("export", "path:4").out == chain.to_drn()
    for name in ("chain.dot", "chain.npz"):
        run = pcl("export", "path:4", "-o", tmp_path / name)
        assert (run.status, run.out) == (0, "")
    assert (tmp_path / "chain.dot").read_text(encoding="utf-8") == chain.to_dot()
    assert (sparse.load_npz(tmp_path / "chain.npz") != chain.matrix).nnz == 0
    with np.load(tmp_path / "chain.npz") as arrays:
        assert arrays["counts"][1].tolist() == [[0, 0], [2, 1], [1, 2], [0, 0]]
        assert arrays["energies"][1].tolist() == ["57/100", "57/100"]


def test_export_serves_a_variant_and_particles_without_homes(pcl, tmp_path):
    variant = "--dynamics", "tests.theory.statements.variants:Staying"
    assert pcl("export", "path:4", *variant).out == reachable_chain(path(4, dynamics=Staying()), 3).to_drn()
    assert (
        pcl("export", "path:3", "--start", 0, "--start", 0, *variant, "-o", tmp_path / "chain.npz").status
        == 0
    )
    with np.load(tmp_path / "chain.npz") as arrays:
        assert arrays["counts"].shape[1:] == (3, 2)
        assert arrays["sites"][0].tolist() == [0, 0]


def test_a_refused_export_writes_nothing(pcl, tmp_path):
    assert "--format" in pcl("export", "path", "-o", tmp_path / "chain.txt").error
    assert "--output" in pcl("export", "path", "--format", "npz").error
    assert "reached t" in pcl("export", "karate", "-t", 9, "-o", tmp_path / "chain.drn").error
    assert not list(tmp_path.iterdir())


def test_long_run_names_its_kind(pcl):
    data = pcl("long-run", "path", "--searches", 8, "--json").json
    assert (data["kind"], data["runs"]) == ("mean-field", None)
    assert data["limits"][0]["levels"] == pytest.approx(long_run(path(), searches=8)[0].levels)
    out = pcl("long-run", "path", "--searches", 8).out
    assert "(mean-field)" in out
    assert "may be incomplete" in out


def test_long_run_simulates_and_plots(pcl, tmp_path):
    arguments = (
        "two-triangles",
        "--searches",
        2,
        "--runs",
        10,
        "-t",
        20_000,
        "--plot",
        tmp_path / "limits.png",
    )
    runs = pcl("long-run", *arguments, "--json").json["runs"]
    assert (runs["kind"], runs["runs"], sum(runs["shares"])) == ("simulated", 10, 1)
    assert (tmp_path / "limits.png").read_bytes().startswith(b"\x89PNG")
    assert "tolerance" in pcl("long-run", "path", "--tolerance", 2).error
