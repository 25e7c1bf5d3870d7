import datetime

import openpyxl
import pytest
from openpyxl.chart import BarChart

from pcl_sim.files import read_graph, read_labels, read_table
from tests.sim.files.test_edge_lists import edges, expect

pytestmark = pytest.mark.filterwarnings("error")

ROADS = [["Roads, 2024"], [], [None, "From", "To", "Weight"], [None, "007", "NA", 1.234], [None, "NA", 7, 2]]
TOWNS = [["vertex", "class"], ["007", "red"], ["NA", None], [7, 2.0]]


def test_edges_and_labels_on_two_sheets(workbook):
    file = workbook(empty=[], roads=ROADS, towns=TOWNS)
    with pytest.raises(ValueError, match="sheet= among its 2 sheets: 'roads', 'towns'"):
        read_graph(file)
    graph = read_graph(file, sheet="roads")
    assert edges(graph) == expect(("007", "NA", 1.234), ("NA", "7", 2))
    assert (
        read_labels(file, graph, sheet="Towns")
        == read_labels(file, graph, sheet=3)
        == {"007": "red", "7": "2"}
    )
    with pytest.raises(ValueError, match="no sheet 'rails'; the sheets are 'empty', 'roads', 'towns'"):
        read_graph(file, sheet="rails")


def test_a_number_keeps_its_value_beside_text_with_a_decimal_comma(workbook):
    day = datetime.date(2024, 12, 31)
    file = workbook(
        data=[["day", "x", "note", "class"], [day, 1.234, "a,\nb", "p"], [day, "2,5", True, None]]
    )
    table = read_table(file, decimal=",")
    assert (table.features.tolist(), table.ignored) == ([[1.234], [2.5]], {"day": "text", "note": "text"})


@pytest.mark.parametrize(
    ("cell", "message"), [("#DIV/0!", "line 3: column 'x' has '#DIV/0!'"), ("=1+1", "formula in B3")]
)
def test_a_formula_without_a_value_is_no_empty_cell(workbook, cell, message):
    with pytest.raises(ValueError, match=message):
        read_table(workbook(data=[["note", "x", "class"], ["a\nb", 1, "p"], ["c", cell, "q"]]))


def test_tabs_are_numbered_as_they_are_shown(workbook):
    file = workbook(old=[[1, "z"]], towns=TOWNS)
    book = openpyxl.load_workbook(file)
    book["old"].sheet_state = "hidden"
    book.create_chartsheet("chart", 0).add_chart(BarChart())
    book.save(file)
    assert read_labels(file, sheet=2) == read_labels(file) == {"007": "red", "7": "2"}
    assert read_labels(file, sheet=3) == {1: "z"}
    with pytest.raises(ValueError, match="'chart' is empty or a chart"):
        read_labels(file, sheet=1)


def test_escapes_are_characters(workbook):
    names = ["a_x000D_", "b_x000D_\nc", "_x005F_x000D_", "d_x0001__x00E9_"]
    file = workbook(data=[["vertex", "class"], *enumerate(names)])
    assert list(read_labels(file).values()) == ["a", "b\nc", "_x000D_", "dé"]


def test_notes_are_passed_over_and_a_merged_class_holds_for_its_rows(workbook):
    file = workbook(notes=[["Made in May"]], data=[["vertex", "class"], [1, "a"], [2], [3], [4, "b"]])
    book = openpyxl.load_workbook(file)
    book["data"].merge_cells("B2:B3")
    book.save(file)
    assert read_labels(file) == {1: "a", 2: "a", 4: "b"}
