"""CSV that is safe to open in a spreadsheet."""

import csv
import itertools
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING

from pcl_sim.files.atomic import PathLike, atomic_path
from pcl_sim.files.faults import fault
from pcl_sim.files.numerals import is_number
from pcl_sim.files.text import BYTE_ORDER_MARK, check_encoding, check_text_name, extension, opener
from pcl_theory.display.text import printable
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_sim.files.tables import Table

_TABBED = (".tsv", ".tab")
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
_AMOUNT = re.compile(r"[-+](\d[\d.,]* ?[%€$£])?")  # a bare sign, or -5%: no formula to a spreadsheet


def write_csv(
    path: PathLike,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    delimiter: str | None = None,
    decimal: str = ".",
    encoding: str = "utf-8",
) -> None:
    """Write a table as CSV, whole or not at all.

    Text that a spreadsheet would run as a formula gets an apostrophe in front; numbers such as -1 do not.

    Parameters
    ----------
    path : str or path
        The file, which is compressed if its name ends in .gz, .bz2 or .xz.
    header : sequence of str
        The names of the columns.
    rows : iterable of sequences
        The cells of each row. None is an empty cell.
    delimiter : str, optional
        One character. By default a tab if the name ends in .tsv, and else a comma.
    decimal : str, default "."
        The decimal mark of floats.
    encoding : str, default "utf-8"
        The file's encoding.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "out.csv")
    ...     write_csv(file, ["name", "share"], [["=1+1", 0.5]], delimiter=";", decimal=",")
    ...     file.read_text().split()
    ['name;share', "'=1+1;0,5"]
    """
    check_text_name(path)
    check_encoding(encoding)
    delimiter = delimiter or ("\t" if extension(path) in _TABBED else ",")
    if len(delimiter) != 1:
        raise InputValueError(f"delimiter must be one character, not {delimiter!r}")
    with atomic_path(path) as temporary, opener(path)(temporary, "wt", encoding=encoding, newline="") as file:
        try:
            _write_rows(file, header, rows, delimiter, decimal)
        except UnicodeEncodeError as error:
            raise fault(path, f"{error.object[error.start]!r} cannot be written in {encoding}") from None


def write_extended(
    path: PathLike | None, table: "Table | None", added: Mapping[str, Sequence[object]]
) -> None:
    """Write a table's rows with more columns, or those columns alone; to stdout without a `path`.

    The table keeps its semicolons, decimal mark and encoding, so it opens wherever it was saved.
    """
    header = list(added)
    columns: list[Iterable[object]] = list(added.values())
    delimiter, decimal, encoding = ",", ".", "utf-8"
    if table:
        sheet, decimal, source = table.sheet, table.decimal, table.sheet.dialect.source
        names = sheet.names or [f"column{place + 1}" for place in range(len(sheet.columns))]
        header = [*names, *(_unused(name, names) for name in added)]
        columns = [*sheet.columns, *columns]
        if sheet.dialect.delimiter == ";" or (decimal == "," and sheet.dialect.delimiter != ","):
            delimiter = ";"
        if source.text.startswith(BYTE_ORDER_MARK):
            encoding = "utf-8-sig"
        elif not source.is_workbook:
            encoding = source.options.encoding
    rows: Iterable[Sequence[object]] = zip(*columns, strict=True)
    if path is None:
        if sys.stdout.isatty():
            header = list(map(printable, header))
            rows = ([printable(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        _write_rows(sys.stdout, header, rows, delimiter, decimal)
    else:
        delimiter = "\t" if extension(path) in _TABBED else delimiter
        write_csv(path, header, rows, delimiter=delimiter, decimal=decimal, encoding=encoding)


def _unused(name: str, taken: Sequence[str]) -> str:
    numbered = (f"{name}{number}" for number in itertools.count(2))
    return next(choice for choice in itertools.chain([name], numbered) if choice not in taken)


def _write_rows(
    file: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str, decimal: str
) -> None:
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow([_cell(name, decimal) for name in header])
    writer.writerows([_cell(value, decimal) for value in row] for row in rows)


def _cell(value: object, decimal: str) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return str(value).replace(".", decimal)
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")  # csv would leave a lone CR unquoted
    if not text.lstrip().startswith(_FORMULA_SIGNS) or is_number(text) or _AMOUNT.fullmatch(text):
        return text
    return f"'{text}"
