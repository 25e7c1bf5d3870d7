"""``pcl sweep``."""

from fractions import Fraction

import pandas as pd
import pytest

from pcl_sim import sweep
from tests.examples import triangles

COMMAND = ("sweep", "two-triangles", "--steps", 9, "--runs", 30)


def test_json_and_csv_have_the_librarys_table(pcl, tmp_path):
    axes = ("--vary", "lam=0:0.3:0.1,1", "--vary", "ties=nobody, first")
    report = pcl(*COMMAND, *axes, "--delta", "1/4", "--json", "--output", tmp_path / "table.csv").json
    grid = {"lam": [0, 0.1, 0.2, 0.3, 1], "ties": ["nobody", "first"]}
    table = sweep(triangles(delta="1/4"), 9, grid, runs=30)
    assert (report["kind"], report["rows"]) == ("simulated", table.to_dict("records"))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "table.csv"), table, rtol=1e-12, atol=0)


def test_label_files_and_a_truth_give_accuracies(pcl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.txt").write_text("0 1\n1 2\n2 3\n")
    (tmp_path / "right.csv").write_text("vertex,class\n0,a\n3,b\n")
    (tmp_path / "wrong.csv").write_text("vertex,class\n0,b\n3,a\n")
    (tmp_path / "truth.csv").write_text("vertex,class\n0,a\n1,a\n2,b\n3,b\n")
    run = pcl(
        "sweep",
        "edges.txt",
        "-t",
        1,
        "--vary",
        "labels=right.csv,wrong.csv",
        "--truth",
        "truth.csv",
        "--json",
    )
    assert [(row["labels"], row["accuracy"]) for row in run.json["rows"]] == [
        ("right.csv", 1),
        ("wrong.csv", 0),
    ]


def test_a_checkpoint_holds_a_file_for_each_point(pcl, tmp_path):
    first, again = (pcl(*COMMAND, "--vary", "rules=all", "--checkpoint", tmp_path) for _ in range(2))
    assert "simulated, 30 runs a point" in first.out
    assert (first.out, len(list(tmp_path.iterdir()))) == (again.out, 16)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--vary"),
        (["--vary", "lam"], "NAME=VALUES"),
        (["--vary", "speed=1"], "cannot vary 'speed'"),
        (["--vary", "lam=0:1"], "FIRST:LAST:STEP"),
        (["--vary", "lam=1:0:0.1"], "must rise"),
        (["--vary", "lam=0:1:0"], "must rise"),
        (["--vary", "lam=0:1:1e-30"], "must rise"),
        (["--vary", "lam=0,2"], "[0, 1]"),
        (["--vary", "lam=0", "--vary", "lambda=1"], "twice"),
        (["--vary", "lam=0", "--lam", "1"], "override --lam"),
        (["--vary", "rules=all", "--ties", "first"], "override --ties"),
        (["--vary", "rules=first"], "only 'all'"),
        (["--vary", "labels=absent.csv"], "absent.csv"),
        (["--vary", "t=1,2"], "override --steps"),
        (["--vary", "lam=0", "--max-states", 5], "--method exact"),
        (["--vary", "lam=0", "--method", "exact", "--max-states", 5], "reached t"),
        (["--vary", "lam=0", "--method", "float", "--epsilon", 1], "epsilon stops"),
        (["--vary", "lam=0", "--map"], "--map needs"),
        (["--vary", "lam=0", "--runs", 10**12], "limit"),
        (["--vary", "lam=0", "--runs", 10**11, "--steps", 10**8], "limit"),
    ],
)
def test_bad_input_gets_one_line(pcl, arguments, message):
    assert message in pcl(*COMMAND, *arguments).error


def test_the_output_suits_its_name_and_replaces_no_input(pcl, tmp_path):
    truth, arguments = tmp_path / "truth.csv", ("sweep", "path:3", "--vary", "lam=0", "--runs", 2)
    truth.write_text("1,red\n")
    assert "would replace an input" in pcl(*arguments, "--truth", truth, "-o", truth).error
    assert "workbooks" in pcl(*arguments, "-o", tmp_path / "table.xlsx").error
    assert (list(tmp_path.iterdir()), truth.read_text()) == ([truth], "1,red\n")
    pcl(*arguments, "-o", tmp_path / "table.tsv")
    assert (tmp_path / "table.tsv").read_text().startswith("lam\tvertex\tclass\t")


def test_an_exact_sweep_along_t_keeps_its_fractions(pcl, tmp_path):
    arguments = ("sweep", "two-triangles", "--method", "exact", "--vary", "t=0:3:1", "--vertex", 2)
    table = sweep(triangles(), None, {"t": range(4)}, method="exact", vertices=[2])
    report = pcl(*arguments, "--json", "-o", tmp_path / "table.csv").json
    assert (report["kind"], report["steps"]) == ("exact", None)
    assert [Fraction(row["mean"]) for row in report["rows"]] == table["mean"].tolist()
    assert pd.read_csv(tmp_path / "table.csv")["exact_mean"].map(Fraction).tolist() == table["mean"].tolist()
    assert "Sweep (exact)" in pcl(*arguments).out
    pcl(*arguments, "-o", tmp_path / "table.tex")
    assert r"\frac{1}{2}" in (tmp_path / "table.tex").read_text("utf-8")
    assert "whole number" in pcl("sweep", "path", "--vary", "t=1.5").error


@pytest.mark.parametrize(("more", "shown"), [([], "vertex 2"), (["--map"], "mean level")])
def test_plot_draws_curves_or_a_map(pcl, tmp_path, more, shown):
    grid = ("--vary", "lam=0,1", "--vary", "delta=0.1,1", "--vertex", 2)
    assert pcl(*COMMAND, *grid, "--plot", tmp_path / "sweep.svg", *more).status == 0
    assert shown in (tmp_path / "sweep.svg").read_text("utf-8")


def test_a_plot_with_too_many_curves_is_refused_before_the_work(pcl, tmp_path):
    arguments = ("--vary", "lam=0,1", "--plot", tmp_path / "sweep.png", "--checkpoint", tmp_path / "points")
    assert "by --vertex and class" in pcl("sweep", "karate", *arguments).error
    assert not list(tmp_path.iterdir())


def test_a_truth_file_names_particles_without_homes_by_number(pcl, tmp_path):
    (tmp_path / "truth.txt").write_text("1 0\n2 0\n3 1\n")
    common = ["path", "--no-labels", "--start", 0, "--start", 4, "-t", 2, "--truth", tmp_path / "truth.txt"]
    [row] = pcl("sweep", *common, "--vary", "lam=0.6", "--method", "exact", "--json").json["rows"]
    assert row["accuracy"] == pcl("exact", *common, "--json").json["accuracy"]["mean"] != "0"


def test_dynamics_can_be_varied(pcl, tmp_path, monkeypatch):
    (tmp_path / "staying.py").write_text(
        "from pcl_theory import Dynamics\n"
        "class Stay(Dynamics):\n"
        "    def move_law(self, state, particle): return {state.sites[particle]: 1}\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    options = ["--method", "exact", "-t", 1, "--vertex", 1, "--json"]
    rows = pcl("sweep", "path", "--vary", "dynamics=paper,staying:Stay", *options).json["rows"]
    assert {row["dynamics"]: row["mean"] for row in rows[::2]} == {"paper": "2/3", "staying:Stay": "1/2"}


def test_a_solved_table_for_a_paper_has_no_errors(pcl, tmp_path):
    pcl("sweep", "path", "--vary", "lam=0", "--method", "exact", "-t", 1, "-o", tmp_path / "table.tex")
    assert "& mean & var &" in (tmp_path / "table.tex").read_text()
