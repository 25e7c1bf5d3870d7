import numpy as np
import pandas as pd
import pytest

from pcl_sim.files import read_table
from tests.examples import data_file
from tests.sim.files.habits import CASES, every_habit, joined

pytestmark = pytest.mark.filterwarnings("error")

ROWS = [
    ["id", "city", "length", "width", "species"],
    ["007", "São Paulo", "5.1", "-3.5", "iris setosa"],
    ["8", "NA", "4.9", "3", ""],
    ["12", "Lyon", "7", "0.25", "virginica"],
    ["13", "Oslo", "6.4", "1e-3", ""],
]


def contents(table):
    return table.features.tolist(), table.labels.tolist()


@every_habit
def test_tables_as_people_save_them(saved, habit):
    table = read_table(saved(habit(ROWS)), "species")
    assert table.features.tolist() == [[5.1, -3.5], [4.9, 3], [7, 0.25], [6.4, 0.001]]
    assert table.labels.tolist() == ["iris setosa", None, "virginica", None]
    assert list(table.ignored.values()) == ["an id", "text"]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("x,y,label\n1,2,\n3,4,a\n", None),
        ("x,y,label\n1,2\n3,4,a\n", None),
        ("class\tx\ty\n\t1\t2\na\t3\t4\n", None),
        ("1,2,\n3,4,a\n", 3),
        ("2020,2021,kind\n1,2,\n3,4,a\n", "kind"),
        (",x,y,label\n0,1,2,\n1,3,4,a\n", None),
        ("#,x,y,label\n5,1,2,\n6,3,4,a\n", None),
        ("% fat,y,label\n1,2,\n3,4,a\n", None),
        ("sampleID,x,y,label,spare\n91,1,2,,\n17,3,4,a,\n", None),
        ("x,Patient,y,label\n1,4817,2,\n3,1022,4,a\n", None),
        ("Target column:,label\nx,y,label\n1,2,\n3,4,a\n", "label"),
        ('x,y,label,note\n1,2,,"two\nlines, or; more"\n3,4,a,"5"" wide"\n', None),
        (
            "x,y,label,prediction,confidence,agreement,status,probability_a\n1,2,,7,1,1,x,1\n3,4,a,7,1,1,x,1",
            3,
        ),
    ],
)
def test_layouts(saved, text, column):
    assert contents(read_table(saved(text), column)) == ([[1, 2], [3, 4]], [None, "a"])


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("1.234,5", 1234.5),
        ("1 234,5", 1234.5),
        ("−2,5", -2.5),
        ("1,5E+3", 1500),
        ("1,234E-02", 0.01234),
        ("1.234E-02", 0.01234),
    ],
)
def test_numbers_of_other_countries(saved, cell, number):
    assert read_table(saved(f"x;label\n{cell};a\n")).features.tolist() == [[number]]


def test_thousands_or_decimals_must_be_said(saved):
    file = saved("x;label\n1.200;a\n980;b\n")
    with pytest.raises(ValueError, match=r"line 2.*decimal="):
        read_table(file)
    assert read_table(file, decimal=",").features.tolist() == [[1200], [980]]
    assert read_table(file, decimal=".").features.tolist() == [[1.2], [980]]
    assert read_table(saved("x;label\n1.200;a\n1.006,4;b\n")).features.tolist() == [[1200], [1006.4]]


@pytest.mark.parametrize("cell", ["", "NaN", "inf", "1e999", "#DIV/0!", "12%", "(3.5)", "1_000", "10²"])
def test_a_feature_that_is_no_number_is_refused(saved, cell):
    file = saved(f"x,y,label\n1,2,a\n3,{cell},\n5,6,b\n")
    with pytest.raises(ValueError, match=r"line 3: column 'y'.*ignore='y'"):
        read_table(file)
    assert read_table(file, ignore=["y"]).feature_names == ["x"]


def test_a_column_of_percentages_does_not_pass_for_text(saved):
    with pytest.raises(ValueError, match="'12%'"):
        read_table(saved("x,y,label\n1,12%,a\n3,14%,b\n"))


def test_a_counter_is_an_id_unless_named_as_a_feature(saved):
    rows = [[str(i), str(i * i % 7), "ab"[i % 2]] for i in range(12)]
    file = saved(joined([["visit", "dose", "label"], *rows]))
    assert read_table(file).feature_names == ["dose"]
    assert read_table(file, features=["visit", "dose"]).feature_names == ["visit", "dose"]
    assert read_table(saved(joined([["x", "y", "label"], *rows]))).feature_names == ["x", "y"]


def test_a_row_of_totals_is_left_out(saved):
    with pytest.warns(UserWarning, match="totals on line 4"):
        assert contents(read_table(saved("name,x,label\np,1,a\nq,2,b\nTotal,3,\n")))[0] == [[1], [2]]
    assert len(read_table(saved("name,x,label\nShell,1,a\nBP,2,b\nTotal,7,\n")).labels) == 3


def test_a_column_of_measurements_is_doubted_as_classes(saved):
    file = saved(joined([["x", "label"], *([str(i), f"{i}.5"] for i in range(40))]))
    with pytest.raises(ValueError, match=r"differs in most rows.*label_column="):
        read_table(file)
    assert len(set(read_table(file, "label").labels)) == 40


def test_a_first_column_that_rises_may_be_an_id_or_a_feature(saved):
    file = saved(
        joined([["age", "dose", "label"], *([str(i * i), str(i % 7), "ab"[i % 2]] for i in range(12))])
    )
    with pytest.raises(ValueError, match=r"ignore='age'.*features="):
        read_table(file)
    assert read_table(file, features=["age", "dose"]).feature_names == ["age", "dose"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,y\n1,2\n", {}, "label_column="),
        ("x,y\n1,2\n", {"label_column": "z"}, "no column 'z'; the columns are 'x', 'y'"),
        ("1,2\n3,4\n", {"label_column": "z"}, "no header was found"),
        ("x,c,c\n1,a,b\n", {"label_column": "c"}, "2 columns are named 'c'; give its number, 2 or 3"),
        ("x,label\n1,5,a\n", {}, "line 2: 3 cells, but the header has 2"),
        ("name,label\nAnn,a\n", {}, "no column of numbers"),
        ("x,label\n1,a\n", {"features": ["label"]}, "cannot be a feature"),
        ("x,label\n1,\n", {}, "no row has a class"),
        ("x:label\n1:a\n", {}, "one column.*delimiter="),
        ("x,label\n1,a\n", {"delimiter": "::"}, "one character"),
        ("x,label\n1,a\n", {"encoding": "klingon"}, "unknown encoding"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*above the table")
def test_refusals(saved, text, options, message):
    with pytest.raises(ValueError, match=message):
        read_table(saved(text), **options)


def test_letter_is_read_as_pandas_reads_it():
    table, frame = read_table(data_file("letter.csv.gz"), "lettr"), pd.read_csv(data_file("letter.csv.gz"))
    assert table.labels.tolist() == frame.pop("lettr").tolist()
    assert np.array_equal(table.features, frame)


@pytest.mark.parametrize(
    "text",
    [
        '"x" "y" "kind"\n"1" 1 2 NA\n"2" 3 4 "a"\n',
        '"x","y","kind"\n"Mazda RX4",1,2,\n"Fiat 128",3,4,"a"\n',
        '"x" "y" "kind"\n"17" 1 2 NA\n"4" 3 4 "a"\n',
    ],
)
def test_row_names_as_r_writes_them(saved, text):
    table = read_table(saved(text), "kind", unlabelled="NA")
    assert (contents(table), table.feature_names) == (([[1, 2], [3, 4]], [None, "a"]), ["x", "y"])


@pytest.mark.parametrize("text", ["x y kind\n1 1 2 NA\n2 3 4 a\n", "x\ty\tkind\np53\t1\t2\t\nmyc\t3\t4\ta\n"])
def test_row_names_without_quotes(saved, text):
    assert contents(read_table(saved(text), "kind", unlabelled="NA")) == ([[1, 2], [3, 4]], [None, "a"])


def test_one_long_row_or_a_delimiter_at_the_end_makes_no_row_names(saved):
    with pytest.raises(ValueError, match="line 3: 4 cells"):
        read_table(saved('"x","y","label"\n"1","2",""\n"3","4","5","a"\n'))
    assert contents(read_table(saved('"x","y","label"\n"1","2","",\n"3","4","a",\n')))[0] == [[1, 2], [3, 4]]


def test_the_numbers_that_pandas_gives_to_columns_are_no_row(tmp_path):
    frame, file = pd.DataFrame([[5, 6, None], [3, 4, "7"]]), tmp_path / "frame.csv"
    frame.to_csv(file)
    assert contents(read_table(file, "2")) == ([[5, 6], [3, 4]], [None, "7"])
    frame.to_csv(file, index=False)
    with pytest.raises(ValueError, match=r"line 1.*header=True or header=False"):
        read_table(file, 3)
    assert contents(read_table(file, 3, header=True)) == ([[5, 6], [3, 4]], [None, "7"])
    assert len(read_table(file, 3, header=False).labels) == 3


def test_a_blank_between_spaces_does_not_shift_the_cells(saved):
    with pytest.raises(ValueError, match="line 3: a cell is missing"):
        read_table(saved("label x y note\n1 2 3 p\n 4 5 6\n"))


def test_dates_and_codes_are_no_features(saved):
    file = saved("day;postcode;hour;dose;label\n31.12.2024;01067;07;0,5;a\n1.2.25;80331;12;2;\n")
    table = read_table(file)
    assert (table.features.tolist(), table.ignored["day"]) == ([[7, 0.5], [12, 2]], "text")


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#NAME?", "#WERT!"])
def test_a_row_that_starts_with_a_spreadsheet_s_error_is_no_comment(saved, error):
    with pytest.raises(ValueError, match="line 3: column 'x' has '#"):
        read_table(saved(f"x,y,label\n1,2,a\n{error},4,\n5,6,b\n"))
    table = read_table(saved(f"id,label,x\n1,7,1\n{error},,2\n#NOTE! a comment\n3,8,3\n"))
    assert contents(table) == ([[1], [2], [3]], ["7", None, "8"])


def test_a_failed_lookup_in_the_first_column_is_unlabelled(saved):
    assert read_table(saved("label,x\n1,5\n#N/A,6\n2,7\n")).labels.tolist() == ["1", None, "2"]


def test_a_name_alone_makes_no_id(saved):
    assert read_table(CASES / "gases.csv").feature_names == ["NO", "NO2", "O3"]
    assert read_table(saved("index;x;label\n0,5;1;a\n0,7;2;b\n")).feature_names == ["index", "x"]
    assert read_table(saved("No.,x,label\n1,1,a\n2,2,b\n")).feature_names == ["x"]
    for text in ("index,x,label\n1,1,a\n0,2,b\n", "patient_id,x,label\n7,1,a\n7,2,b\n"):
        assert read_table(saved(text)).feature_names == ["x"]
    with pytest.raises(ValueError, match="'NO' may be an id or a feature"):
        read_table(saved("NO,x,label\n12,1,a\n3,2,b\n"))


GAPS = "x,y,label\n1,2,a\n?,4,\n2,,b\n9,6,b\n"


@pytest.mark.parametrize(
    ("missing", "expected"),
    [
        ("drop", ([[1, 2], [9, 6]], ["a", "b"])),
        ("mean", ([[1, 2], [4, 4], [2, 4], [9, 6]], ["a", None, "b", "b"])),
        ("median", ([[1, 2], [2, 4], [2, 4], [9, 6]], ["a", None, "b", "b"])),
    ],
)
def test_missing_cells_on_request(saved, missing, expected):
    with pytest.raises(ValueError, match="missing='drop'"):
        read_table(saved(GAPS))
    table = read_table(saved(GAPS), missing=missing)
    assert (contents(table), table.incomplete) == (expected, (1, 2))
    with pytest.raises(ValueError, match="'12%'"):
        read_table(saved(GAPS.replace("?", "12%")), missing=missing)


def test_dropping_loses_no_class_in_silence(saved):
    with pytest.raises(ValueError, match=r"row of the class 'b'.*missing='median'"):
        read_table(saved("x,label\n1,a\n?,b\n"), missing="drop")
    with pytest.raises(ValueError, match="every labelled row"):
        read_table(saved("x,label\n1,\n?,b\n"), missing="drop")


def test_a_spreadsheet_s_count_of_days_is_no_feature(saved):
    assert read_table(saved("date,day,label\n45304,3,a\n45336,4,b\n")).feature_names == ["day"]
