import pytest

import pcl_sim
from pcl_sim import graphs
from pcl_theory import Model, solve
from tests.examples import data_file


def test_the_example_passes_has_jumps_and_writes_its_figure(pcl, tmp_path):
    run = pcl("compare", "--json", "--plot", tmp_path / "figure.svg")
    result = run.json
    assert (run.status, result["passed"], result["runs"]) == (0, True, 100_000)
    assert (result["theory"], result["sample"]) == ("exact", "simulated")
    assert (tmp_path / "figure.svg").stat().st_size > 10_000
    model = Model(*graphs.builtin("two-triangles"), delta=result["model"]["delta"])
    assert solve(model, result["steps"] - 2).energy(0).prob(0) > 0.01


def test_karate_from_its_file(pcl):
    run = pcl("compare", data_file("graphs/karate.mtx"), "-l", "1=a", "-l", "34=b", "--steps", 3)
    assert run.status == 0
    assert "exact against simulated (100,000 runs)" in run.out
    assert run.out.splitlines()[-1].startswith("PASSED")


@pytest.mark.parametrize(
    ("options", "kind"),
    [(["--keep", 20_000], "bounded"), (["--estimate", "--keep", 100, "--repeats", 4], "estimated")],
)
def test_bounds_and_estimates(pcl, options, kind):
    result = pcl("compare", "path", "--steps", 15, "--runs", 2000, "--vertex", 2, "--json", *options).json
    assert (result["theory"], result["passed"]) == (kind, True)
    assert [entry["vertex"] for entry in result["vertices"]] == [2]


def test_a_pass_that_pruning_made_easy_is_refused(pcl):
    error = pcl("compare", "path", "--steps", 30, "--keep", 50, "--runs", 100).error
    assert "% of the probability was pruned" in error and "raise --keep, or use --estimate" in error


def test_a_disagreement_has_status_1(pcl, monkeypatch):
    simulate = pcl_sim.simulate
    monkeypatch.setattr(pcl_sim, "simulate", lambda model, t, **how: simulate(model.replace(lam=0), t, **how))
    run = pcl("compare", "path", "--runs", 2000)
    assert run.status == 1
    assert "differs" in run.out and "FAILED" in run.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--alpha", 2], "between 0 and 1"),
        (["--repeats", 4], "belongs to --estimate"),
        (["--vertex", 0], "is labelled, so its levels never change"),
        (["--plot", "figure.gif"], ".png"),
        (["path:2"], "nothing to compare"),
        (["--estimate", "--steps", 10**11], "10^15 moves"),
        (["--max-states", 10], "reached t ="),
    ],
)
def test_bad_input(pcl, arguments, message):
    assert message in pcl("compare", *arguments).error
