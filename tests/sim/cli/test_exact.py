from fractions import Fraction

import pytest

from pcl_sim import load
from pcl_theory import solve
from tests import examples

MIDDLE = ("exact", "path", "--steps", 6, "--vertex", 2)
LAW = solve(examples.path(), 6).domination(2)


def rows(run):
    return {Fraction(row["value"]): row for row in run.json["vertices"][0]["domination"][0]["values"]}


def test_json_holds_the_exact_law(pcl):
    run = pcl(*MIDDLE, "--json")
    assert (run.json["kind"], run.json["steps"], run.err) == ("exact", 6, "")
    assert {value: Fraction(row["probability"]) for value, row in rows(run).items()} == dict(LAW)
    assert rows(run)[Fraction(1, 5)]["probability"] == "715377/19531250"
    assert [row["value"] for row in run.json["vertices"][0]["prediction"]["values"]] == ["blue", "red", None]


def test_the_table_has_every_unlabelled_vertex(pcl):
    title, header, *lines = pcl("exact", "path:4", "-t", 2).out.splitlines()[4:]
    assert title.endswith("at t = 2 (exact)")
    assert header.split()[:5] == ["vertex", "mean", "red", "mean", "blue"]
    assert [line.split() for line in lines] == [
        ["1", "0.608333", "0.391667", "0.650000", "0.000000", "0.350000"],
        ["2", "0.391667", "0.608333", "0.000000", "0.650000", "0.350000"],
    ]


def test_a_long_fraction_is_printed_whole(pcl):
    probability = solve(examples.path(lam="1/100000000003"), 8).domination(2).prob("1/2")
    assert len(str(probability)) > 200
    assert str(probability) in pcl("exact", "path", "-t", 8, "--vertex", 2, "--lam", "1/100000000003").out


@pytest.mark.parametrize("arithmetic", [(), ("--arithmetic", "exact")])
def test_keep_gives_bounds_that_hold(pcl, arithmetic):
    run = pcl(*MIDDLE, "--keep", 10, *arithmetic, "--json")
    assert (run.json["kind"], run.json["keep"]) == ("bounded", 10)
    for value, row in rows(run).items():
        low, high = map(Fraction, row["bounds"])
        assert low <= LAW[value] <= high
        assert low < high
    text = pcl(*MIDDLE, "--keep", 10, *arithmetic).out
    _, low, _, high, *_ = text.splitlines()[6].split()
    assert "(bounded, missing 0." in text
    assert float(low) < LAW.mean() < float(high)


def test_floats(pcl):
    run = pcl(*MIDDLE, "--arithmetic", "float", "--json")
    assert run.json["kind"] == "float"
    assert rows(run)[Fraction(1, 2)]["probability"] == pytest.approx(LAW.prob(0.5), rel=1e-12)


def test_symbolic(pcl):
    assert "2/3    λ/4 + 1/2" in pcl("exact", "path:4", "-t", 2, "--symbolic").out
    assert "leave out --lam" in pcl("exact", "path", "--symbolic", "--lam", 1).error


def test_bins(pcl):
    binned = rows(pcl(*MIDDLE, "--bins", 2, "--json"))
    assert Fraction(binned[0]["probability"]) == LAW.cdf(0.499) + LAW.prob(0.5) / 2
    assert list(binned) == [0, Fraction(1, 2)]


def test_a_figure_and_a_saved_result(pcl, tmp_path):
    assert pcl(*MIDDLE, "--plot", tmp_path / "g.svg", "--save", tmp_path / "law.npz").status == 0
    assert "<svg" in (tmp_path / "g.svg").read_text("utf-8")
    assert load(tmp_path / "law.npz").domination(2) == LAW


def test_every_vertex_labelled(pcl):
    assert "Every vertex is labelled" in pcl("exact", "path:2").out


@pytest.mark.parametrize(("option", "limit"), [("--max-states", 50), ("--max-memory", "2M")])
def test_past_the_budget_it_says_how_far_it_got(pcl, option, limit):
    message = pcl("exact", "karate", "-t", 6, option, limit).error
    assert all(part in message for part in ("reached t = ", " of 6", f"({option})", "--keep", "pcl estimate"))
