"""``--output``, ``--truth`` and ``pcl animate``."""

import csv
import gzip
from fractions import Fraction
from pathlib import Path

import pytest
from PIL import Image

from pcl_sim import graphs
from pcl_sim.cli.reports.output import print_model
from pcl_theory import Dynamics, Model, solve

THEORY = solve(Model(*graphs.builtin("path")), 3)
KINDS = {
    "exact": ["exact"],
    "bounded": ["exact", "--keep", 3],
    "estimated": ["estimate", "--keep", 3, "--repeats", 50, "--jobs", 2],
    "simulated": ["simulate"],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("truth.txt").write_text("1 red\n2 red\n3 blue\n")


def rows(name="out.csv"):
    return list(csv.DictReader(Path(name).read_text("utf-8").splitlines()))


def agrees(row, name, exact):
    if row["kind"] == "exact":
        return Fraction(row[f"exact_{name}"]) == exact and float(row[name]) == float(exact)
    if row["kind"] == "bounded":
        return float(row[f"{name}_low"]) <= exact <= float(row[f"{name}_high"])
    return abs(float(row[name]) - exact) <= 4 * float(row[f"{name}_error"]) + 1e-12


@pytest.mark.parametrize("kind", KINDS)
def test_the_means_as_csv(pcl, kind):
    assert pcl(*KINDS[kind], "path", "-t", 3, "-o", "out.csv").err == "wrote out.csv\n"
    red, blue, undecided = rows()[:3]
    assert (len(rows()), red["kind"], blue["class"], undecided["class"]) == (9, kind, "blue", "undecided")
    assert agrees(red, "mean", THEORY.domination(1).mean())
    assert agrees(undecided, "probability", THEORY.prediction(1).prob(None))


@pytest.mark.parametrize("kind", KINDS)
def test_the_accuracy_is_printed_and_written(pcl, kind):
    command = [*KINDS[kind], "path", "-t", 3, "--truth", "truth.txt"]
    law = THEORY.accuracy({1: "red", 2: "red", 3: "blue"})
    assert "Mean accuracy: 0." in pcl(*command, "--vertex", 2, "-o", "out.csv").out
    written = [row for row in rows() if row["quantity"] == "accuracy"]
    assert 0 < len(written) < len(rows())
    assert all(agrees(row, "probability", law[Fraction(row["exact_value"])]) for row in written)
    assert len(pcl(*command, "--json").json["accuracy"]["values"]) == len(written)


def test_latex_has_fractions_digits_or_polynomials(pcl):
    command = ["exact", "path:4", "-t", 2, "--vertex", 1, "-l", "0=a_&b", "-l", "3=c", "-o", "out.tex"]
    for options, cell in [
        ([], r"\frac{7}{20}"),
        (["--digits", 2], "0.35"),
        (["--symbolic"], r"\frac{1}{2} - \frac{\lambda}{4}"),
    ]:
        assert pcl(*command, *options).status == 0
        assert rf"$1$ & $0$ & a\_\&b & $\frac{{1}}{{2}}$ & ${cell}$ \\" in Path("out.tex").read_text()


@pytest.mark.parametrize("command", [["exact"], ["verify"], ["sweep", "--vary", "lam=0,1"]])
def test_compressed_latex_is_latex(pcl, command):
    for name in ("out.tex", "out.tex.gz"):
        assert pcl(*command, "path:4", "-t", 2, "-o", name).status == 0
    assert gzip.decompress(Path("out.tex.gz").read_bytes()) == Path("out.tex").read_bytes()


def test_a_comparison_and_a_summary_as_csv(pcl):
    run = pcl(
        "compare", "path", "--runs", 500, "-o", "out.csv", "--json", "--plot", "a.eps", "--cdf", "--residuals"
    )
    assert [float(row["p_value"]) for row in rows()] == [each["p_value"] for each in run.json["vertices"]]
    run = pcl("simulate", "path", "--summary", "--runs", 50, "-o", "out.csv", "--json")
    assert [float(row["mean"]) for row in rows()] == [each["mean"] for each in run.json["rows"]]


def test_symmetry_and_threads_change_no_exact_answer(pcl):
    command = ["exact", "two-triangles", "--json"]
    assert pcl(*command, "--no-symmetry", "--jobs", 2).json == pcl(*command).json


def test_names_reach_neither_the_terminal_nor_a_spreadsheet_as_commands(pcl):
    run = pcl("exact", "path", "-l", "0=\x1b[2J", "-l", "4=-a+b", "--vertex", 1, "-o", "\x1b.csv")
    assert "\x1b" not in run.out + run.err and r"(\x1b[2J)" in run.out
    assert rows("\x1b.csv")[-1]["class"] == "'-a+b"


def test_a_model_without_homes_and_a_variant_are_named(capsys):
    print_model(Model([[0, 1], [1, 0]], {}, starts=[1, 1], dynamics=Dynamics()))
    first, _, last = capsys.readouterr().out.splitlines()
    assert first == "2 vertices; no labels; particles start at 1, 1"
    assert last.endswith("; dynamics Dynamics()")


def test_animate(pcl):
    assert pcl("animate", "path", "-t", 2, "--dpi", 30).err == "wrote run.gif\n"
    with Image.open("run.gif") as gif:
        assert gif.n_frames == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("animate path -o run.mp4", ".gif"),
        ("animate path -t 5000", "1,000 steps"),
        ("animate path --fps nan", "fps"),
        ("exact path -o out.xlsx", "workbooks"),
        ("exact path --truth truth.txt -o truth.txt", "would replace an input"),
        ("exact path -l 1=a -l 2=a -l 3=b --truth truth.txt", "nothing to score"),
        ("simulate path --summary --truth truth.txt", "leave out --summary"),
        ("compare --cdf", "belong to --plot"),
    ],
)
def test_refusals(pcl, arguments, message):
    assert message in pcl(*arguments.split()).error
    assert [file.name for file in Path().iterdir()] == ["truth.txt"]
