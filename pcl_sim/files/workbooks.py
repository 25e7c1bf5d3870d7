"""Excel workbooks, through openpyxl: pandas would turn a failed formula into an empty cell."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, library_errors, option, warn
from pcl_sim.files.names import matching
from pcl_sim.files.text import read_bytes

READABLE_WORKBOOKS = (".xlsx", ".xlsm")

_Cells = list[tuple[Any, ...]]


def read_workbook(path: PathLike, sheet: str | int | None, decimal: str) -> list[str]:
    """Return each row of a sheet as a line of CSV, with the numbers in full and with the mark `decimal`.

    A cell that is merged down several rows stands in each of them.
    """
    content = read_bytes(path)
    sheets = _sheets(path, content, computed=False)
    name = _chosen(path, sheets, sheet)
    rows = sheets[name]
    if any(cell.data_type == "f" for row in rows for cell in row):
        results = _sheets(path, content, computed=True)[name]
        _check_results(path, rows, results)
        rows = results
    texts = [[_text(cell.value, decimal) for cell in row] for row in rows]
    for column, top, bottom in _merged_ranges(path, content, name):
        for row in texts[top + 1 : bottom + 1]:
            if column < len(texts[top]):
                row.extend([""] * (column + 1 - len(row)))
                row[column] = texts[top][column]
    return list(map(_csv_line, texts))


@contextmanager
def _reading(path: PathLike) -> Iterator[None]:
    with (
        library_errors(path, "not a workbook that can be read", "open it, and save the sheet as CSV"),
        warnings.catch_warnings(action="ignore"),  # they are about styles, which we do not read
    ):
        yield


def _sheets(path: PathLike, content: bytes, *, computed: bool) -> dict[str, _Cells]:
    """The cells of every sheet, those of the visible sheets first."""
    import openpyxl

    sheets = {}
    with _reading(path):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
        for sheet in sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible"):
            sheet.reset_dimensions()  # some programs declare too small a size
            sheets[sheet.title] = list(sheet.rows)
    return sheets


def _merged_ranges(path: PathLike, content: bytes, name: str) -> list[tuple[int, int, int]]:
    """The first column, and the top and bottom rows, of each merged cell, from 0."""
    import openpyxl

    with _reading(path), zipfile.ZipFile(io.BytesIO(content)) as archive:
        # Only openpyxl's slower way of reading reports them.
        if not any(b"mergeCell " in archive.read(member) for member in archive.namelist()):
            return []
        ranges = openpyxl.load_workbook(io.BytesIO(content))[name].merged_cells.ranges
    return [(each.min_col - 1, each.min_row - 1, each.max_row - 1) for each in ranges]


def _chosen(path: PathLike, sheets: dict[str, _Cells], wanted: str | int | None) -> str:
    names = list(sheets)
    if wanted is not None:
        numbers = [str(number) for number in range(1, len(names) + 1)]
        found = matching(names, wanted) if isinstance(wanted, str) else []
        if not found and str(wanted) in numbers:
            found = [numbers.index(str(wanted))]
        if not found:
            raise fault(path, f"there is no sheet {wanted!r}; the sheets are {', '.join(map(repr, names))}")
        return names[found[0]]
    widths = {
        name: max((sum(cell.value is not None for cell in row) for row in rows), default=0)
        for name, rows in sheets.items()
    }
    filled = [name for name in names if widths[name]]
    if not filled:
        raise fault(path, "the workbook is empty")
    first, *others = sorted(filled, key=lambda name: widths[name] < 2)  # one column is a page of notes
    if others:
        listed = ", ".join(map(repr, others))
        warn(path, f"read the sheet {first!r}, and not {listed}; choose with {option('sheet')}")
    return first


def _check_results(path: PathLike, formulas: _Cells, results: _Cells) -> None:
    """A library may save a formula without its result, which would pass for an empty cell."""
    for row, computed in zip(formulas, results, strict=True):
        for cell, result in zip(row, computed, strict=True):
            if cell.data_type == "f" and result.value is None and result.data_type == "n":
                cause = f"the formula in {cell.coordinate} was saved without its result"
                raise fault(path, f"{cause}; open the workbook in a spreadsheet, and save it again")


def _text(value: object, decimal: str) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    return str(value)


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\r\n").writerow(cells)
    return line.getvalue().removesuffix("\r\n")
