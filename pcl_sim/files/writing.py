"""CSV that is safe to open in a spreadsheet."""

import csv
import itertools
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any

from pcl_sim.files.atomic import PathLike, atomic_path
from pcl_sim.files.numerals import is_number
from pcl_sim.files.text import BYTE_ORDER_MARK, extension, opener

if TYPE_CHECKING:
    from pcl_sim.files.tables import Table

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


class _Verbatim(str):
    """A cell copied from the user's own table, which is written back as it was."""

    __slots__ = ()


def write_csv(
    path: PathLike,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    delimiter: str = ",",
    decimal: str = ".",
    encoding: str = "utf-8",
) -> None:
    """Write a table whole or not at all; compressed if `path` ends in .gz, .bz2 or .xz.

    Text that a spreadsheet would run as a formula gets an apostrophe in front; numbers such as -1 do
    not. None is an empty cell, and floats are written with the mark `decimal`.
    """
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
        header = [*map(_Verbatim, names), *(_unused(name, names) for name in added)]
        columns = [*(map(_Verbatim, cells) for cells in sheet.columns), *columns]
        delimiter = ";" if sheet.delimiter == ";" else ","
        decimal = table._decimal if delimiter == ";" else "."
        encoding = "utf-8-sig" if sheet.opening.startswith(BYTE_ORDER_MARK) else sheet.layout.encoding
    rows = zip(*columns, strict=True)
    if path is None:
        _write_rows(sys.stdout, header, rows, delimiter, decimal)
    else:
        delimiter = "\t" if extension(path) in (".tsv", ".tab") else delimiter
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
    if value is None or isinstance(value, _Verbatim):
        return value or ""
    if isinstance(value, float):
        return str(value).replace(".", decimal)
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")  # csv would leave a lone CR unquoted
    harmless = text in ("+", "-") or is_number(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) and not harmless else text
