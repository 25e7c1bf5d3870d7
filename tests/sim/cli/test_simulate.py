"""``pcl simulate``."""

from fractions import Fraction

import pytest

from pcl_sim import load, simulate, summarize
from tests.examples import triangles
from tests.sim.engine.examples import assert_same_runs

COMMAND = ("simulate", "two-triangles", "--steps", 5, "--runs", 200, "--seed", 3)


def test_json_has_the_librarys_law(pcl):
    report = pcl(*COMMAND, "--vertex", 2, "--json", "--jobs", 2).json
    assert (report["kind"], report["steps"], report["runs"], report["seed"]) == ("simulated", 5, 200, 3)
    rows = report["vertices"][0]["domination"][0]["values"]
    law = simulate(triangles(), 5, runs=200, seed=3).domination(2)
    assert {Fraction(row["value"]): row["probability"] for row in rows} == dict(law)


def test_the_table_says_what_it_is(pcl):
    run = pcl("simulate", "path:3", "--epsilon", "0.01", "--runs", 10)
    assert (run.status, run.err) == (0, "")
    assert "simulated, 10 runs" in run.out
    assert "steps was 1, of at most 100" in run.out


def test_a_summary_has_the_librarys_figures(pcl):
    rows = pcl(*COMMAND, "--summary", "--vertex", 2, "--bins", 4, "--json").json["rows"]
    summary = summarize(triangles(), 5, runs=200, seed=3, vertices=[2], bins=4)
    assert [row.pop("histogram") for row in rows] == summary.histograms[0].tolist()
    assert rows == summary.to_frame().to_dict("records")
    assert f"{summary.mean[0, 1]:.6g}" in pcl(*COMMAND, "--summary").out


def test_it_saves_and_draws(pcl, tmp_path):
    assert pcl(*COMMAND, "--save", tmp_path / "runs.pcl", "--plot", tmp_path / "graph.svg").status == 0
    assert_same_runs(load(tmp_path / "runs.pcl"), simulate(triangles(), 5, runs=200, seed=3))
    assert "<svg" in (tmp_path / "graph.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--jobs", 0], "cannot be 0"),
        (["--epsilon", "-1"], "greater than 0"),
        (["--runs", 10**13], "--summary"),
        (["--summary", "--bins", 5], "--json or --save"),
        (["--summary", "--plot", "graph.png"], "leave out --summary"),
        (["--scheduler", ""], "address is empty"),
    ],
)
def test_bad_input_gets_one_line(pcl, arguments, message):
    assert message in pcl(*COMMAND, *arguments).error
