"""Lines of text as rows of cells: quotes, comments and stray spaces."""

import csv
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault
from pcl_sim.files.numerals import SPREADSHEET_ERROR

SPACES = " "
"""The delimiter that stands for any run of spaces and tabs."""

COMMENT_MARKS = ("#", "%", "//", "```")

_REMARK = re.compile(r"(?<=\S)\s+#(\s.*)?$")
_ERROR_CELL = re.compile(rf"{SPREADSHEET_ERROR}[,;|\t]")
_END = "\0"  # no text holds it, so a cell that does has an unclosed quote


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
