"""Extreme input gets its answer or one quick line, and the advice is in the words of the command."""

import pytest

from pcl_sim.cli.advice import one_line

HUGE = "9" * 400


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("exact path --lam 1e0_999999999", "between -999 and 999"),
        ("exact path --lam 1e٩٩٩٩٩٩٩٩٩", "between -999 and 999"),
        ("exact path -t 1000000000", "'pcl long-run' finds the limits"),
        ("estimate path --repeats 1000000000", "raise --keep instead"),
        ("simulate path -t 1000000000000000", "limit of 10^15 moves"),
        ("simulate path --runs 1000000000", "keep only statistics with --summary"),
        (f"simulate path --runs {HUGE}", "10^11, with --summary too"),
        ("simulate path --summary --json --bins 1000000000", "with --vertex, or use fewer --bins"),
        ("simulate path --jobs 1000000000", "1024"),
        ("sweep path --vary delta=1e999,1", "delta is too large for the table"),
        ("sweep path --vary lam=0:1e999:1e998", "lam is too large for the table"),
        ("sweep path --vary delta=1.7e308,1", "the limit is 1e300"),
        ("sweep path:2 --vary lam=0,1 --plot never.png", "every vertex is labelled"),
        ("sweep path --vary graph=1", "cannot vary 'graph'"),
        ("sweep path --vary lam=0:1:0.01 --vary t=1,1e10", "limit of 10^15 moves"),
        ("sweep path --vary lam=0 --method exact --max-states 3", "or --method simulated"),
        ("export path --max-states 1", "Try fewer --steps, or a larger --max-states"),
        ("check path --records absent.json --alpha 2", "between 0 and 1"),
        ("verify --all-graphs 3 --no-labels", "--no-labels is for one graph"),
    ],
    ids=lambda text: text[:60],
)
def test_a_refusal_names_its_limit_or_remedy(pcl, line, message):
    assert message in pcl(*line.split()).error


def test_a_command_without_a_summary_does_not_advise_one(pcl):
    assert pcl("compare", "path", "--runs", 10**9).error.endswith("; make fewer runs")


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [("--runs", 10**9, "at most 53,687,091 runs"), ("--steps", HUGE, "10^15"), ("--jobs", 0, "cannot be 0")],
    ids=["runs", "steps", "jobs"],
)
def test_long_run_refuses_before_its_search(pcl, monkeypatch, option, value, message):
    monkeypatch.setattr("pcl_theory.long_run", lambda *_, **__: pytest.fail("it searched"))
    assert message in pcl("long-run", "path", option, value).error


def test_steps_are_only_a_cap_under_the_epsilon_rule(pcl):
    assert (
        pcl("simulate", "path", "-t", 10**15, "--runs", 10, "--epsilon", 1, "--json").json["mean_steps"] == 1
    )


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("exact path", "use --arithmetic float, a smaller t"),
        ("exact path --symbolic", "use --arithmetic float in place of --symbolic,"),
        ("compare path", "use --keep N or --estimate,"),
        ("sweep path --vary lam=0.6 --method exact", "use --method float,"),
    ],
)
def test_long_fractions_get_the_command_s_own_remedy(pcl, monkeypatch, line, remedy):
    monkeypatch.setattr("pcl_theory.engines.modular.replay._MOST_BITS", 1)
    assert remedy in pcl(*line.split(), "-t", 5).error


def test_a_warning_is_reworded_too(pcl, monkeypatch):
    monkeypatch.setattr("pcl_theory.engines.modular.replay._SLOW_SECONDS", -1)
    assert "--arithmetic float is far faster" in pcl("exact", "path", "-t", 5).err
    assert one_line("a\n  b") == "a b"


def test_a_budget_past_the_floats_is_no_limit(pcl):
    assert pcl("exact", "path", "--max-memory", f"{HUGE}T").out == pcl("exact", "path").out


@pytest.mark.parametrize("high", ["1e999", "1e-999"])
def test_any_range_of_energies_is_animated(pcl, tmp_path, high):
    gif = tmp_path / "run.gif"
    run = pcl("animate", "path", "-t", 1, "--dpi", 20, "--energy-range", 0, high, "-o", gif)
    assert (run.status, run.err) == (0, f"wrote {gif}\n")


def test_dot_spells_out_control_characters(pcl, tmp_path):
    (tmp_path / "edges.csv").write_text("a,b\x1b[2J\u202e\nb\x1b[2J\u202e,c\n", encoding="utf-8")
    text = pcl("export", tmp_path / "edges.csv", "-l", "a=red", "--format", "dot", "-t", 1).out
    assert r"N[b\\x1b[2J\\u202e]" in text
    assert text.replace("\n", "").isprintable()
