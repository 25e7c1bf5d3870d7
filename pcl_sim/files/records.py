"""Lines of text as rows of cells: the delimiter, quotes and comments."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault
from pcl_sim.files.numerals import SPREADSHEET_ERROR, is_number

SPACES = " "
"""The delimiter that stands for any run of spaces and tabs."""

COMMENT_MARKS = ("#", "%", "//", "```")

_QUOTED = re.compile(r'"[^"]*"')
_REMARK = re.compile(r"(?<=\S)\s+#(\s.*)?$")
_ERROR_CELL = re.compile(rf"{SPREADSHEET_ERROR}[,;|\t]")
_END = "\0"  # no text holds it, so a cell that does has an unclosed quote


class Record(NamedTuple):
    """One row, without stray spaces or empty cells at its end; a blank line has no cells.

    `width` counts those empty cells too, and `quoted` says whether the first cell was in quotes.
    """

    line: int
    cells: list[str]
    comment: bool
    width: int = 0
    quoted: bool = False


def is_comment(line: str, marks: tuple[str, ...]) -> bool:
    """Return whether a line is a comment. One that starts with #N/A or #DIV/0! is a spreadsheet's row."""
    line = line.lstrip(" ")
    return line.startswith(marks) and not _ERROR_CELL.match(line)


def records(
    path: PathLike, lines: Iterator[tuple[int, str]], delimiter: str, marks: tuple[str, ...]
) -> Iterator[Record]:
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
        yield Record(number, cells, comment, width, line.startswith('"'))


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


def find_delimiter(lines: Sequence[str]) -> str:
    """Return the delimiter that splits the most of these lines alike; spaces if there is no other.

    >>> find_delimiter(["a title, of sorts", "a;b;0,5", "b;c;1"]), find_delimiter(["a b 0,5"])
    (';', ' ')
    """
    lines = [_QUOTED.sub("_", line) for line in lines]
    scores = {}
    for delimiter in "\t;,|":
        counts = [line.count(delimiter) for line in lines if delimiter in line]
        if 2 * len(counts) > len(lines) or all(delimiter in line for line in lines[-2:]):
            scores[delimiter] = max(Counter(counts).values(), default=0)
    if "," in scores and _only_decimal_commas(lines):
        del scores[","]
    best = max(scores, key=scores.__getitem__, default=SPACES)
    return SPACES if best == "\t" and _tabs_among_spaces(lines) else best


def _only_decimal_commas(lines: Sequence[str]) -> bool:
    """Whether the lines are like "a b 0,5", whose commas delimit nothing."""
    rows = [line.split() for line in lines if "," in line]
    numbers = all(
        is_number(word) and word[0] != "," != word[-1] for row in rows for word in row if "," in word
    )
    return numbers and all(len(row) > 2 for row in rows)


def _tabs_among_spaces(lines: Sequence[str]) -> bool:
    """Whether some lines have spaces where the others have tabs."""
    table = list(itertools.dropwhile(lambda line: "\t" not in line, lines))
    tabbed = [line for line in table if "\t" in line]
    words = [line.split() for line in table]
    if len(set(map(len, words))) == 1 and all(map(is_number, itertools.chain.from_iterable(words))):
        return any(re.search(r"\S +\S", line) for line in table)
    return len(tabbed) < len(table) and all(line.split() == line.split("\t") for line in tabbed)
