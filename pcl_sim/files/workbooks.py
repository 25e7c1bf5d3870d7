"""Excel workbooks, through openpyxl: pandas would turn a failed formula into an empty cell."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable
from typing import Any

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, library_errors
from pcl_sim.files.names import choose
from pcl_sim.files.text import read_bytes

READABLE_WORKBOOKS = (".xlsx", ".xlsm")

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_ESCAPE = re.compile(rb"_x(?!D[89A-F]|FFF)([0-9A-F]{4})_", re.IGNORECASE)

_Cells = list[tuple[Any, ...]]


def read_workbook(path: PathLike, sheet: str | int | None, decimal: str) -> list[str]:
    """Return each row of a sheet as a line of CSV, with the numbers in full and with the mark `decimal`.

    A cell that is merged down several rows stands in each of them.
    """
    import openpyxl

    content = read_bytes(path)
    with (
        library_errors(path, "not a workbook that can be read", "open it, and save the sheet as CSV"),
        warnings.catch_warnings(action="ignore"),  # they are about styles, which we do not read
    ):
        plain = _plain(content)
        book = openpyxl.load_workbook(plain, read_only=True)
        name, rows = _chosen(path, book, sheet)
        if any(cell.data_type == "f" for row in rows for cell in row):
            formulas, rows = rows, _cells(openpyxl.load_workbook(plain, read_only=True, data_only=True)[name])
            _check_results(path, formulas, rows)
        # Only openpyxl's slower way of reading reports merged cells.
        merged = openpyxl.load_workbook(plain)[name].merged_cells if b"mergeCell " in plain.getvalue() else ()
    texts = [[_text(cell.value, decimal) for cell in row] for row in rows]
    for cells in merged:
        top, column = texts[cells.min_row - 1 : cells.min_row], cells.min_col - 1
        for row in texts[cells.min_row : cells.max_row]:
            row.extend([""] * (column + 1 - len(row)))
            row[column] = "".join(top[0][column : column + 1])
    return list(map(_csv_line, texts))


def _plain(content: bytes) -> io.BytesIO:
    """The workbook, uncompressed and without what openpyxl lacks: Strict's namespaces, and _x000D_ for CR."""

    def character(escape: re.Match[bytes]) -> bytes:
        code = int(escape[1], 16)
        return b"&#%d;" % code if code >= 32 or code in b"\t\n\r" else b""  # XML has no other controls

    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(plain, "w") as copy:
        for name in archive.namelist():
            member = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", archive.read(name))
            copy.writestr(name, _ESCAPE.sub(character, member) if name.endswith(".xml") else member)
    return plain


def _chosen(path: PathLike, book: Any, wanted: str | int | None) -> tuple[str, _Cells]:
    """A sheet's name and cells. Tabs are numbered as shown: charts count, and hidden ones come last."""
    names = sorted(book.sheetnames, key=lambda name: book[name].sheet_state != "visible")
    sheets = {sheet.title: _cells(sheet) for sheet in book.worksheets}
    # A table goes before a page of notes, which has one column, and what is shown before what is hidden.
    ranks = [(_width(sheets.get(name, [])), book[name].sheet_state == "visible") for name in names]
    likely = [place for place, rank in enumerate(ranks) if rank == max(ranks)]
    name = names[choose(path, "sheet", names, wanted, likely)]
    if not _width(sheets.get(name, [])):
        raise fault(path, f"the sheet {name!r} is empty or a chart; the sheets are {names}")
    return name, sheets[name]


def _cells(sheet: Any) -> _Cells:
    sheet.reset_dimensions()  # some programs declare too small a size
    return list(sheet.rows)


def _width(rows: _Cells) -> int:
    return min(2, max((sum(cell.value is not None for cell in row) for row in rows), default=0))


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
    return str(value).replace("\r\n", "\n").replace("\r", "\n")


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\r\n").writerow(cells)
    return line.getvalue().removesuffix("\r\n")
