"""The lines of a text table or of a workbook's sheet, what the user says about them, and their cells."""

import csv
import itertools
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault
from pcl_sim.files.numerals import SPREADSHEET_ERROR
from pcl_sim.files.text import BYTE_ORDER_MARK, extension, read_text, refuse_other_formats
from pcl_sim.files.workbooks import READABLE_WORKBOOKS, read_workbook
from pcl_theory.problem.errors import InputValueError, option
from pcl_theory.problem.numbers import as_count

SPACES = " "
"""The delimiter that stands for any run of spaces and tabs."""

COMMENT_MARKS = ("#", "%", "//", "```")

_LINE = re.compile(r"(.*)\n?")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES}
_REMARK = re.compile(r"(?<=\S)\s+#(\s.*)?$")
_ERROR_CELL = re.compile(rf"{SPREADSHEET_ERROR}[,;|\t]")
_END = "\0"  # no text holds it, so a cell that does has an unclosed quote


@dataclass(frozen=True)
class TableOptions:
    """What the user says about a table; None is found from the file. See `read_table`."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    comments: str | None = None
    sheet: str | int | None = None
    ignore_case: bool | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputValueError(f"{option('decimal')} must be '.' or ',', not {self.decimal!r}")
        character = _DELIMITER_NAMES.get(self.delimiter or "", self.delimiter)
        if character is not None and (len(character) != 1 or character in '"\r\n\0'):
            raise InputValueError(
                f"{option('delimiter')} must be one character, tab or space, not {character!r}"
            )
        object.__setattr__(self, "delimiter", character)
        as_count(self.skip_rows or 0, "skip_rows")


@dataclass(frozen=True)
class Source:
    """A file's text, or else a sheet's rows as lines of CSV. `rewrite` changes each line of text first."""

    path: PathLike
    options: TableOptions
    text: str = ""
    workbook_rows: list[str] | None = None
    rewrite: Callable[[str], str] = str

    @property
    def is_workbook(self) -> bool:
        """Whether the lines are a sheet's rows."""
        return self.workbook_rows is not None

    def lines(self, skipped: int = 0) -> Iterator[tuple[int, str]]:
        """Return the lines after the first `skipped`, each with its number from 1."""
        written = (match[1].removeprefix(BYTE_ORDER_MARK) for match in _LINE.finditer(self.text))
        lines = map(self.rewrite, written) if self.workbook_rows is None else self.workbook_rows
        return itertools.islice(enumerate(lines, start=1), min(skipped, sys.maxsize), None)


def read_source(path: PathLike, options: TableOptions, *, check_format: bool = True) -> Source:
    """Read a table's file. Text in another format is refused, unless the user skips to a table within it."""
    if extension(path) in READABLE_WORKBOOKS:
        return Source(path, options, workbook_rows=read_workbook(path, options.sheet, options.decimal or "."))
    text = read_text(path, options.encoding)
    if options.sheet is not None:
        raise fault(path, f"{option('sheet')} is for a workbook, and this is text")
    if check_format and not options.skip_rows:
        refuse_other_formats(path, text)
    return Source(path, options, text)


class Row(NamedTuple):
    """One row, without stray spaces or empty cells at its end; a blank line has no cells.

    `width` counts those empty cells too, and `quoted` says whether the first cell was in quotes.
    """

    line: int
    cells: list[str]
    comment: bool = False
    width: int = 0
    quoted: bool = False

    @property
    def has_content(self) -> bool:
        """Whether it is neither blank nor a comment."""
        return bool(self.cells) and not self.comment


def is_comment(line: str, marks: tuple[str, ...]) -> bool:
    """Return whether a line is a comment. One that starts with #N/A or #DIV/0! is a spreadsheet's row."""
    line = line.lstrip(" ")
    return line.startswith(marks) and not _ERROR_CELL.match(line)


def split_rows(
    path: PathLike, lines: Iterator[tuple[int, str]], delimiter: str, marks: tuple[str, ...]
) -> Iterator[Row]:
    """Split numbered lines. A quoted cell may hold the delimiter and line breaks."""
    separator = None if delimiter == SPACES else delimiter
    for number, line in lines:
        comment = is_comment(line, marks)
        if comment or '"' not in line:
            cells = line.split(separator)
        else:
            cells = _quoted_cells(path, number, line, lines, delimiter)
        cells, width = [cell.strip() for cell in cells], len(cells)
        while cells and not cells[-1]:
            cells.pop()
        yield Row(number, cells, comment=comment, width=width, quoted=line.startswith('"'))


def _quoted_cells(
    path: PathLike, number: int, line: str, rest: Iterator[tuple[int, str]], delimiter: str
) -> list[str]:
    if delimiter == SPACES:
        line = line.replace("\t", " ").lstrip()
    following = (text + "\n" for _, text in rest)
    source = itertools.chain([line + "\n"], following, [_END])
    try:
        cells = next(csv.reader(source, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # the cell has outgrown the module's limit
        cells = [_END]
    if _END in cells[-1]:
        raise fault(path, 'a quotation mark (") is never closed', number)
    return cells


def without_remark(line: str) -> str:
    """Return "1 2" for "1 2  # a bridge"."""
    return _REMARK.sub("", line) if "#" in line and '"' not in line else line
