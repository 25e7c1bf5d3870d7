"""CSV that is safe to open in a spreadsheet."""

import csv
import itertools
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any

from pcl_sim.files.atomic import PathLike, atomic_path
from pcl_sim.files.numerals import is_number
from pcl_sim.files.text import BYTE_ORDER_MARK, check_text_name, extension, opener

if TYPE_CHECKING:
    from pcl_sim.files.tables import Table

_TABBED = (".tsv", ".tab")
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
_AMOUNT = re.compile(r"[-+](\d[\d.,]* ?[%€$£])?")  # a bare sign, or -5%: no formula to a spreadsheet


def write_csv(
    path: PathLike,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    delimiter: str | None = None,
    decimal: str = ".",
    encoding: str = "utf-8",
) -> None:
    """Write a table whole or not at all; compressed if `path` ends in .gz, .bz2 or .xz.

    Text that a spreadsheet would run as a formula gets an apostrophe in front; numbers such as -1 do
    not. None is an empty cell, and floats are written with the mark `decimal`. By default a name that ends
    in .tsv gets tabs, and any other commas.
    """
    check_text_name(path)
    delimiter = delimiter or ("\t" if extension(path) in _TABBED else ",")
    with atomic_path(path) as temporary, opener(path)(temporary, "wt", encoding=encoding, newline="") as file:
        _write_rows(file, header, rows, delimiter, decimal)


def write_extended(path: PathLike | None, table: "Table | None", added: Mapping[str, Sequence[Any]]) -> None:
    """Write a table's rows with more columns, or those columns alone; to stdout without a `path`.

    The table keeps its semicolons, decimal mark and encoding, so it opens wherever it was saved.
    """
    header = list(added)
    columns: list[Iterable[Any]] = list(added.values())
    delimiter, decimal, encoding = ",", ".", "utf-8"
    if table:
        sheet = table._sheet
        names = sheet.names or [f"column{place + 1}" for place in range(len(sheet.columns))]
        header = [*names, *(_unused(name, names) for name in added)]
        columns = [*sheet.columns, *columns]
        decimal = table._decimal
        delimiter = ";" if sheet.delimiter == ";" or (decimal == "," != sheet.delimiter) else ","
        encoding = "utf-8-sig" if sheet.opening.startswith(BYTE_ORDER_MARK) else sheet.layout.encoding
    rows = zip(*columns, strict=True)
    if path is None:
        _write_rows(sys.stdout, header, rows, delimiter, decimal)
    else:
        delimiter = "\t" if extension(path) in _TABBED else delimiter
        write_csv(path, header, rows, delimiter=delimiter, decimal=decimal, encoding=encoding)


def _unused(name: str, taken: Sequence[str]) -> str:
    numbered = (f"{name}{number}" for number in itertools.count(2))
    return next(choice for choice in itertools.chain([name], numbered) if choice not in taken)


def _write_rows(
    file: IO[str], header: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str, decimal: str
) -> None:
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow([_cell(name, decimal) for name in header])
    writer.writerows([_cell(value, decimal) for value in row] for row in rows)


def _cell(value: Any, decimal: str) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return str(value).replace(".", decimal)
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")  # csv would leave a lone CR unquoted
    if not text.lstrip().startswith(_FORMULA_SIGNS) or is_number(text) or _AMOUNT.fullmatch(text):
        return text
    return f"'{text}"
