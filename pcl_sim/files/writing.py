"""CSV that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from typing import IO, Any

from pcl_sim.files.atomic import PathLike, atomic_path
from pcl_sim.files.numerals import is_number
from pcl_sim.files.text import opener

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


class Verbatim(str):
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
        write_rows(file, header, rows, delimiter=delimiter, decimal=decimal)


def write_rows(
    file: IO[str], header: Sequence[str], rows: Iterable[Sequence[Any]], *, delimiter: str, decimal: str
) -> None:
    """Write the same to an open file."""
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow([_cell(name, decimal) for name in header])
    writer.writerows([_cell(value, decimal) for value in row] for row in rows)


def _cell(value: Any, decimal: str) -> str:
    if value is None or isinstance(value, Verbatim):
        return value or ""
    if isinstance(value, float):
        return str(value).replace(".", decimal)
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")  # csv would leave a lone CR unquoted
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) and not is_number(text) else text
