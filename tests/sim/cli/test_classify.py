import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from pcl_sim import ParticleCompetitionClassifier
from pcl_sim.files import read_table
from pcl_theory import Rules
from tests.sim.files.habits import CASES, every_habit, joined

TRUTH = ["low"] * 12 + ["high"] * 12
EDGES = "a b\nb c\nc a\nc d\nd e\ne f\nf d\n"


@pytest.fixture(autouse=True)
def in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blobs(low="low", high="high", blank=""):
    """Two far-apart groups of twelve rows, each with three labels."""
    points = np.random.default_rng(0).normal(size=(24, 2)) + np.repeat([0, 20], 12)[:, None]
    labels = [low] * 3 + [blank] * 18 + [high] * 3
    rows = [[f"{i:03}", "São Paulo", f"{x:.2f}", f"{y:.2f}", labels[i]] for i, (x, y) in enumerate(points)]
    return [["id", "town", "x", "y", "kind"], *rows]


def save(text, name="data.csv"):
    Path(name).write_bytes(text.encode())
    return name


def read(name="out.csv", **dialect):
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, **dialect))


def column(rows, name):
    return [row[name] for row in rows]


@pytest.fixture
def classify(pcl):
    def run(text, *options):
        return pcl("classify", save(text), "--label-column", "kind", *options)

    return run


def test_every_row_is_written_in_order_with_its_prediction(classify):
    run = classify(joined(blobs()), "--output", "out.csv")
    rows = read()
    assert list(rows[0]) == [*blobs()[0], "prediction", "confidence", "agreement", "status"]
    assert [list(row.values())[:5] for row in rows] == blobs()[1:]
    assert column(rows, "prediction") == TRUTH
    assert column(rows, "status") == ["labelled"] * 3 + ["predicted"] * 18 + ["labelled"] * 3
    assert run.out.splitlines()[:3] == [
        "24 rows: 6 labelled, 18 predicted",
        "2 features: x, y",
        "left out: id (an id), town (text)",
    ]
    assert (run.status, run.err) == (0, "wrote out.csv\n")


def test_without_a_file_stdout_has_the_rows_alone(classify):
    run = classify(joined(blobs()))
    assert column(csv.DictReader(io.StringIO(run.out)), "prediction") == TRUTH
    assert run.err.startswith("24 rows")


@every_habit
def test_every_habit_gives_the_clean_result(classify, habit):
    rows = classify(habit(blobs()), "--json", "--probabilities").json["rows"]
    assert rows == classify(joined(blobs()), "--json", "--probabilities").json["rows"]


def test_a_european_file_comes_back_european(classify):
    classify("\ufeff" + joined(blobs(), ";", "\r\n").replace(".", ","), "-o", "out.csv")
    header, first, *_ = Path("out.csv").read_text("utf-8").splitlines()
    assert header.startswith("\ufeffid;town;")
    assert first == "000;São Paulo;0,13;-0,13;low;low;1,0;1,0;labelled"


def test_the_output_can_be_classified_again(classify):
    first = classify(joined(blobs()), "-o", "out.tsv", "--probabilities", "--json").json
    again = classify(Path("out.tsv").read_text("utf-8"), "-o", "out.csv", "--probabilities", "--json").json
    assert (again["features"], again["rows"]) == (["x", "y"], first["rows"])
    assert column(read(), "prediction2") == column(read("out.tsv", delimiter="\t"), "prediction")


@pytest.mark.parametrize(
    ("options", "classifier"),
    [
        ("", ParticleCompetitionClassifier()),
        ("--paper --epsilon 0.05", ParticleCompetitionClassifier.paper(epsilon=0.05)),
        (
            "-k 15 --metric manhattan --neighbour-weights uniform --lam 1/2 --delta 0.1 --runs 3 --steps 40 "
            "--ties first --energy after --reanimation territory --teams rivals",
            ParticleCompetitionClassifier(
                n_neighbors=15, metric="manhattan", weights="uniform", lam=0.5, delta=0.1, n_runs=3, steps=40
            ).set_params(rules=Rules(ties="first")),
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::pcl_sim.learn.UnreachedWarning")
def test_the_command_is_the_classifier(classify, options, classifier):
    rows = classify(joined(blobs()), *options.split(), "--seed", 7, "--probabilities", "--json").json["rows"]
    table = read_table("data.csv", "kind")
    classifier.set_params(random_state=7).fit(table.features, table.labels)
    assert column(rows, "probability_high") == classifier.label_distributions_[:, 0].tolist()
    assert column(rows, "domination_low") == classifier.domination_[:, 1].tolist()


@pytest.mark.parametrize("blank", ["-1", "None", "NaN"])
def test_markers_of_unlabelled_rows(classify, blank):
    assert column(classify(joined(blobs(blank=blank)), "--json").json["rows"], "prediction") == TRUTH


def test_classes_that_are_minus_and_plus_one(classify):
    text = joined(blobs("-1", "+1"))
    assert "only one class; if that is a class, give --unlabelled ''" in classify(text).err
    classify(text, "--unlabelled", "", "-o", "out.csv")
    assert column(read(), "prediction") == ["-1"] * 12 + ["+1"] * 12


def test_one_class_is_noted(classify):
    assert "only one class is labelled, so all get 'low'" in classify(joined(blobs(high="low"))).err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,kind\n1,a\n2,b\n", "ab"),
        ("x,y,kind\n1,7,a\n2,7,\n9,7,b\n", "aab"),
        ("x,kind\n1,a\n9,b\n" + "1.5,\n" * 30, "ab" + "a" * 30),
    ],
    ids=["all labelled", "a constant column and few rows", "more copies than neighbours"],
)
def test_degenerate_tables(classify, text, expected):
    assert column(classify(text, "--json").json["rows"], "prediction") == list(expected)


def test_added_text_is_no_formula(classify, pcl):
    classify(joined(blobs("=1+1", "@A1")), "-o", "out.csv")
    assert set(column(read(), "prediction")) == {"'=1+1", "'@A1"}
    assert read()[0]["kind"] == "'=1+1"
    pcl("classify", save("=a b\n"), "-l", "b=-x", "-o", "out.csv")
    assert [list(row.values())[:3] for row in read()] == [["'=a", "", "'-x"], ["b", "'-x", "'-x"]]


def test_the_table_s_own_text_is_no_formula_and_its_numbers_stay(classify):
    classify("x,=note,kind\n-1.5, =A1,a\n2,-5%,b\n3,-A1,\n", "-o", "out.csv")
    assert [(row["x"], row["'=note"]) for row in read()] == [("-1.5", "'=A1"), ("2", "-5%"), ("3", "'-A1")]


@pytest.mark.parametrize(("name", "delimiter"), [("out.tsv", "\t"), ("out.csv", ";")])
def test_decimal_commas_between_tabs_are_kept(classify, name, delimiter):
    classify("x\tkind\n0,5\ta\n2\tb\n", "-o", name)
    row = read(name, delimiter=delimiter)[0]
    assert (row["x"], row["confidence"]) == ("0,5", "1,0")


def test_whole_numbers_between_semicolons_get_decimal_commas(classify):
    classify("x;kind\n1;a\n2;b\n", "-o", "out.csv")
    assert column(read(delimiter=";"), "confidence") == ["1,0", "1,0"]


def test_unequal_spreads_are_evened(classify):
    noise = np.random.default_rng(1).integers(0, 10**5, 24)
    header, *rows = blobs()
    text = joined([[*header, "income"], *([*row, str(n)] for row, n in zip(rows, noise, strict=True))])
    run = classify(text, "--json")
    assert "'income' would rule the distances; --no-standardize" in run.err
    assert (column(run.json["rows"], "prediction"), run.json["standardized"]) == (TRUTH, True)
    for options in (["--no-standardize"], ["--metric", "canberra"]):
        run = classify(text, *options, "--json")
        assert (run.json["standardized"], run.err) == (False, "")
    for options in (["--standardize"], ["--ignore", "income"], ["--features", "x,y"]):
        run = classify(text, *options, "--json")
        assert (column(run.json["rows"], "prediction"), run.err) == (TRUTH, "")


def test_holdout_counts_labelled_rows_only(classify):
    held = classify(joined(blobs()), "--holdout", "--json").json["holdout"]
    assert (held["accuracy"], held["held_out"]) == (1, 6)
    assert "Estimated accuracy: 100.0% ± " in classify(joined(blobs()), "--holdout", "-o", "out.csv").out


def test_the_plot_names_its_axes(classify):
    classify(joined(blobs()).replace(",x,", ",$length$,"), "--plot", "classes.svg")
    assert "length" in Path("classes.svg").read_text("utf-8")


def test_a_graph_with_a_labels_file(pcl):
    run = pcl("classify", save(EDGES), "--labels", save("a red\nf blue\n", "labels.txt"), "-o", "out.csv")
    assert column(read(), "vertex") == list("abcdef")
    assert column(read(), "prediction") == ["red"] * 3 + ["blue"] * 3
    assert run.out.startswith("6 vertices: 2 labelled, 4 predicted")


def test_a_component_without_a_label_is_flagged_and_can_be_left_blank(pcl):
    arguments = (
        "classify",
        save(EDGES + "p q\n"),
        "-l",
        "a=red",
        "-l",
        "f=blue",
        "--probabilities",
        "--json",
    )
    run = pcl(*arguments)
    assert "no particle reached 2 of 8 vertices" in run.err
    for row in run.json["rows"][6:]:
        assert (row["status"], row["probability_red"], row["probability_blue"]) == ("unreached", 0.5, 0.5)
    assert column(pcl(*arguments, "--min-confidence", 0).json["rows"], "prediction")[5:] == [
        "blue",
        None,
        None,
    ]
    doubtful = pcl(*arguments, "--min-confidence", 1).json["rows"][2]
    assert (doubtful["status"], doubtful["prediction"]) == ("abstained", None)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,kind\n1,a\nNaN,b\n", "", "line 3: column 'x' has 'NaN'"),
        ("x,kind\n1,\n2,\n", "", "no row has a class"),
        ("x,sort\n1,a\n2,b\n", "", "no column 'kind'"),
        ("x,kind\n1,a\n2,b\n", "--holdout", "label more rows"),
        ("x,kind\n1,a\n2,b\n", "--metric taxi", "'taxi'"),
        ("x,kind\n1,a\n2,b\n", "--min-confidence 2", "--min-confidence"),
        ("x,kind\n1,a\n2,b\n", "--output data.csv", "would replace an input file"),
        ("x,kind\n1,a\n2,b\n", "--output out.xlsx", "workbooks cannot be written"),
        ("x,kind\n1,a\n2,b\n", "--output out.png --plot out.png", "its own file"),
        ("x,kind\n1,a\n2,b\n", "--weight x", "--weight is for a graph"),
        ("x,kind\n1,a\n2,b\n", "--undirected", "--undirected is for a graph"),
        ("1 2 -0.5\n", "-l 1=a", "negative"),
        ("1 2\n", "-l 1=a -k 3", "--neighbours is for a table"),
        ("1 2\n", "-l 1=a --standardize", "for a table"),
    ],
)
def test_bad_input_writes_nothing(classify, text, options, message):
    assert message in classify(text, "-o", "out.csv", *options.split()).error
    assert [file.name for file in Path().iterdir()] == ["data.csv"]
    assert Path("data.csv").read_text() == text


def test_rows_with_missing_cells_keep_their_place(classify):
    rows = blobs()
    rows[5][2] = rows[6][3] = rows[24][2] = "?"
    assert "--missing drop" in classify(joined(rows)).error
    run = classify(joined(rows), "--missing", "drop", "-o", "out.csv")
    assert run.out.startswith("24 rows: 5 labelled, 16 predicted, 3 incomplete")
    assert column(read(), "prediction") == ["" if i in (4, 5, 23) else TRUTH[i] for i in range(24)]
    assert [row["id"] for row in read() if row["status"] == "incomplete"] == ["004", "005", "023"]
    run = classify(joined(rows), "--missing", "median", "-o", "out.csv")
    assert "the missing cells of 3 rows, by each column's median" in run.out
    assert (read()[4]["x"], read()[4]["status"]) == ("?", "predicted")


def test_a_workbook_is_classified(pcl):
    header, *rows = blobs()
    pd.DataFrame(rows, columns=header).astype({"x": float, "y": float}).to_excel("data.xlsx", index=False)
    assert pcl("classify", "data.xlsx", "--label-column", "kind", "-o", "out.csv").status == 0
    assert (column(read(), "prediction"), read()[7]["id"]) == (TRUTH, "007")


def test_stdout_is_utf_8_in_any_locale(pcl, monkeypatch):
    written = io.BytesIO()
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(written, "cp1252"))
    assert pcl("classify", CASES / "polish.csv").status == 0
    assert "Łódź,0,Łąka,Łąka" in written.getvalue().decode("utf-8")


@pytest.mark.parametrize("terminal", [False, True])
def test_control_characters_reach_a_file_but_no_terminal(classify, monkeypatch, terminal):
    monkeypatch.setattr("sys.stdout.isatty", lambda: terminal)
    run = classify("x\x1b[2J,no\x07te,kind\n1,p,a\x1b[31m\n2,q,b\n")
    assert ("\x1b" in run.out, "\x1b" in run.err, "\x07" in run.err) == (not terminal, False, False)
    assert "x\\x1b[2J" in run.err


def table_of(features, classes):
    header = [*(f"x{j}" for j in range(features.shape[1])), "kind"]
    return joined([header, *([*map(str, row), str(c)] for row, c in zip(features, classes, strict=True))])


@pytest.mark.parametrize(("load", "standardized"), [(load_wine, True), (load_iris, False)])
def test_columns_in_different_units(classify, load, standardized):
    features, truth = load(return_X_y=True)
    found = classify(table_of(features, np.where(np.arange(len(truth)) % 10, -1, truth)), "--json").json
    assert found["standardized"] == standardized
    assert np.mean(column(found["rows"], "prediction") == truth.astype(str)) > 0.9


@pytest.mark.parametrize(("names", "marker"), [([1, 2, 3], 0), ([-1, 1, 1], 0), (["a", "b", "c"], "to do")])
def test_a_marker_that_became_a_class_is_refused(classify, names, marker):
    features, species = load_iris(return_X_y=True)
    truth = np.array(names)[species].astype(str)
    text = table_of(features, np.where(np.arange(150) % 5, str(marker), truth))
    assert f"--unlabelled {marker}" in classify(text).error.replace("'", "")
    run = classify(text, "--unlabelled", marker, "--json")
    assert np.mean(column(run.json["rows"], "prediction") == truth) > 0.9
    assert "nothing is predicted" in classify(text, "--unlabelled", "").err


def test_distances_are_no_weights_but_arcs_may_all_lead_one_way(pcl):
    points = np.arange(30) ** 1.5
    np.savetxt("far.csv", abs(points[:, None] - points), "%.2f", ",")
    arguments = ("classify", "far.csv", "--graph-format", "matrix", "-l", "0=a", "-l", "29=b")
    assert "--no-check-matrix" in pcl(*arguments).error
    assert pcl(*arguments, "--no-check-matrix").status == 0
    assert pcl("classify", save("1 2\n2 3\n3 4\n"), "--directed", "-l", "1=-1").status == 0
