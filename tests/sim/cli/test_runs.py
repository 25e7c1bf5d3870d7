"""The built-in conditions on the command line."""

from fractions import Fraction

import pytest

from pcl_sim import load, simulate
from pcl_theory import solve
from pcl_theory.paths import capture, exhaustion, stop_rule
from tests.examples import triangles

PROBLEM = ["two-triangles", "--delta", "1/4", "--steps", 5]
MODEL = triangles(delta="1/4")


def probabilities(law):
    return {row["value"]: Fraction(row["probability"]) for row in law["values"]}


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("capture(2)", capture(2)),
        (
            " capture('3', 1) | ~exhaustion(0) & stop_rule(1/5)",
            capture(3, 1) | ~exhaustion(0) & stop_rule(0.2),
        ),
    ],
)
def test_exact_gives_the_laws_of_the_library(pcl, text, condition):
    solution = solve(MODEL, 5)
    assert probabilities(pcl("exact", *PROBLEM, "--count", text, "--json").json["law"]) == solution.count(
        condition
    )
    passage = pcl("exact", *PROBLEM, "--first-passage", text, "--json").json["law"]
    assert probabilities(passage) == solution.first_passage(condition)


def test_simulate_gives_the_law_of_its_runs_given_an_event(pcl, tmp_path):
    given = ["--given", "~capture(2)", "--at", 1, "--at", 3, "--runs", 2000, "--save", tmp_path / "runs.pcl"]
    report = pcl("simulate", *PROBLEM, *given[:-2], "--count", "capture(3)", "--json").json
    sample = simulate(MODEL, 5, runs=2000, seed=0).given(~capture(2), at=[1, 3])
    assert probabilities(report["law"]) == sample.count(capture(3))
    assert probabilities(report["given"]["law"])[True] == sample.probability
    assert "Given ~capture(2) at t = 1, 3" in pcl("simulate", *PROBLEM, *given).out
    assert load(tmp_path / "runs.pcl").count(capture(3)) == sample.count(capture(3))


@pytest.mark.parametrize(
    "asked",
    [["--count", "capture(2)"], ["--first-passage", "exhaustion(0)"], ["--given", "capture(2)", "--at", 1]],
)
def test_compare_takes_a_condition(pcl, asked, tmp_path):
    run = pcl("compare", *PROBLEM, *asked, "--runs", 5000, "--plot", tmp_path / "laws.png", "--cdf")
    assert (run.status, asked[1] in run.out, (tmp_path / "laws.png").exists()) == (0, True, True)


@pytest.mark.parametrize("kind", [["--symbolic"], ["--keep", 30], ["--arithmetic", "float"]])
def test_every_kind_of_count_is_printed_with_its_mean(pcl, kind, tmp_path):
    run = pcl("exact", *PROBLEM, "--count", "capture(2)", "-o", tmp_path / "law.csv", *kind)
    assert "number of steps that meet capture(2)" in run.out and "Mean: " in run.out
    assert (tmp_path / "law.csv").read_text(encoding="utf-8-sig").startswith("value,")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--count", "capture"], "is no condition"),
        (["--count", ""], "is no condition"),
        (["--count", "capture(2) and exhaustion(0)"], "is no condition"),
        (["--count", "print(1)"], "is no condition"),
        (["--count", "capture(9)"], "9"),
        (["--count", "capture(0)"], "is labelled"),
        (["--count", "exhaustion(2)"], "unknown particle"),
        (["--first-passage", "stop_rule(0)"], "greater than 0"),
        (["--count", "capture(2)", "--first-passage", "capture(2)"], "not both"),
        (["--count", "capture(2)", "--vertex", 2], "--vertex is about the levels"),
        (["--at", 2], "--at belongs to --given"),
        (["--given", "capture(2)", "--at", 6], "from 1 to T = 5"),
        (["--given", "capture(2) & ~capture(2)"], "event"),
    ],
)
@pytest.mark.parametrize("command", ["exact", "simulate", "compare"])
def test_a_bad_question_is_named(pcl, command, arguments, message):
    assert message in pcl(command, *PROBLEM, *arguments).error
