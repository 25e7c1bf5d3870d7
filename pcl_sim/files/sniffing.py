"""All that guesses a table's layout from its first rows: the delimiter, a title, and the header."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pcl_sim.files.faults import fault
from pcl_sim.files.names import are_numbered
from pcl_sim.files.numerals import MISSING, is_number
from pcl_sim.files.source import COMMENT_MARKS, SPACES, Row, Source, is_comment, split_rows
from pcl_theory.problem.errors import option

_SAMPLE = 200
_SEPARATOR_LINE = re.compile(r'"?sep=([^"])"?\s*', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
Recogniser = Callable[[list[str]], bool | None]
"""Says of a row that it is a header (True), that it is data (False), or that it cannot tell."""

_LONGEST_PREAMBLE = 30


class _Heading(NamedTuple):
    header: Row | None
    first_line: int  # of the data
    recognised: bool = False


class Dialect:
    """The layout of a table: what the user's options say, and guesses for the rest.

    Attributes
    ----------
    names : list of str or None
        The header's cells. They are `recognised` if `recognise` knew them as a header's usual names.
    header_is_certain : bool
        Whether the user, or R's way of writing, says if there is a header.
    title : list of Row
        What stands above the table.
    """

    def __init__(self, source: Source, recognise: Recogniser = lambda cells: None) -> None:
        self.source, options = source, source.options
        self._marks = COMMENT_MARKS if options.comments is None else tuple(options.comments.split())
        self.delimiter, self._skipped = _delimiter(source, self._marks)
        sample = _first_rows(self._rows())
        rows = [row for row in sample if row.has_content]
        has_header = options.header
        may_have_header = rows and has_header is not False
        if (
            may_have_header
            and not source.is_workbook
            and _lacks_corner(rows, self.delimiter, bool(has_header))
        ):
            has_header = True
            rows[0].cells.insert(0, "")
        heading = _Heading(None, 0)
        if may_have_header:
            heading = _find_heading(sample, recognise, self.delimiter, titles=options.skip_rows is None)
            if heading.header is None and has_header:
                first = next((row for row in rows if len(row.cells) > 1), rows[0])
                heading = _Heading(first, first.line + 1)
            elif heading.header is None and options.skip_rows is not None:
                heading = _Heading(None, rows[0].line)
        header, self._first_line, self.recognised = heading
        names, self.header_line = (header.cells, header.line) if header else (None, 0)
        if (
            names
            and not (self.recognised or has_header)
            and all(len(names) < len(r.cells) for r in rows[-2:])
        ):
            names = None  # a title, split by its spaces
        self.names, self.header_is_certain = names, has_header is not None
        self.title = [row for row in rows if row.line < self._first_line and row.cells is not names]
        self._typical_row = rows[-1].cells if rows else []

    def _rows(self) -> Iterator[Row]:
        return split_rows(self.source.path, self.source.lines(self._skipped), self.delimiter, self._marks)

    def data_rows(self) -> Iterator[Row]:
        """Yield the rows of data, of which there must be one."""
        has_data = has_comments = False
        for row in self._rows():
            if row.comment:
                has_comments = True
                self._check_comment(row)
            elif row.cells and row.line >= self._first_line and row.cells != self.names:
                has_data = True
                yield row
        if not has_data:
            cause = "there are no rows of data"
            if has_comments:
                cause += f"; if lines that start with # or % are data, give {option('comments', '')}"
            raise fault(self.source.path, cause)

    def _check_comment(self, row: Row) -> None:
        guessed = self.source.options.comments is None
        if guessed and row.line > self.header_line and _could_be_data(row.cells, self._typical_row):
            first = row.cells[0]
            remedy = f"give {option('comments', first[0])} or, for data, {option('comments', '')}"
            raise fault(self.source.path, f"{first!r} may start a comment or a row; {remedy}", row.line)


def _could_be_data(cells: list[str], typical: list[str]) -> bool:
    """Whether a line such as "#python,#java" has the shape of the rows around it."""
    if len(cells) < max(2, len(typical) - 1) or not re.match(r"[#%]\w", cells[0]):
        return False
    shared = [(cell, other) for cell, other in zip(cells, typical, strict=False) if cell and other]
    return len(cells) <= len(typical) + 1 and all(
        is_number(cell) == is_number(other) for cell, other in shared
    )


def _delimiter(source: Source, marks: tuple[str, ...]) -> tuple[str, int]:
    """The delimiter, and the number of lines to skip, which includes Excel's line "sep=;"."""
    skipped = source.options.skip_rows or 0
    if source.is_workbook:
        return ",", skipped
    _, first_line = next(source.lines())
    if declared := _SEPARATOR_LINE.fullmatch(first_line):
        return source.options.delimiter or declared[1], max(skipped, 1)
    content = (line for _, line in source.lines(skipped) if line.strip() and not is_comment(line, marks))
    return source.options.delimiter or _find_delimiter(list(itertools.islice(content, _SAMPLE))), skipped


def _first_rows(rows: Iterator[Row]) -> list[Row]:
    sample, with_content = [], 0
    while with_content < _SAMPLE and (row := next(rows, None)):
        sample.append(row)
        with_content += row.has_content
    return sample


def _find_delimiter(lines: Sequence[str]) -> str:
    """Return the delimiter that splits the most of these lines alike; spaces if there is no other.

    >>> _find_delimiter(["a title, of sorts", "a;b;0,5", "b;c;1"]), _find_delimiter(["a b 0,5"])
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


def _lacks_corner(rows: Sequence[Row], delimiter: str, told: bool) -> bool:
    """Return whether the first row names every column but a first one of row names, as R's write.table does.

    Without R's quotes it takes more to rule out a title, an unnamed weight or a decimal comma, unless the
    user has `told` that there is a header.
    """
    header, *body = rows
    size, names = len(header.cells), [row.cells[0] for row in body]
    if size < 2 or not all(header.cells) or not _name_rows(body):
        return False
    if any(row.width != size + 1 for row in body) or all(len(row.cells) <= size for row in body):
        return False
    if all(row.quoted for row in rows):
        return True
    counted = names == [str(number + 1) for number in range(len(names))]
    numbers_follow = any(is_number(cell) for row in body for cell in row.cells[1:2])
    worded = delimiter != SPACES and not any(map(is_number, names)) and (told or numbers_follow)
    return size > 2 and delimiter != "," and (counted or worded or names == header.cells)


def _name_rows(rows: Sequence[Row]) -> bool:
    """Whether the first cells tell these rows apart."""
    return 0 < len(rows) == len({row.cells[0] for row in rows} - {""})


def _find_heading(sample: Sequence[Row], recognise: Recogniser, delimiter: str, *, titles: bool) -> _Heading:
    """Find the header among the first rows, by its names or else as text above numbers.

    Without `titles`, only the first row can be the header.
    """
    rows = [row for row in sample if row.has_content]
    if not rows[0].cells[0] and are_numbered(rows[0].cells[1:]) and _name_rows(rows[1:]):
        return _Heading(rows[0], rows[0].line + 1)  # a DataFrame without names, and its index
    numeric = _numeric_columns(rows)
    width = max(len(row.cells) for row in rows[len(rows) // 2 :])

    def is_data(row: Row) -> bool:
        if (verdict := recognise(row.cells)) is not None:
            return not verdict
        if numeric:
            return all(column < len(row.cells) and is_number(row.cells[column]) for column in numeric)
        return len(row.cells) > 1 and sum(map(bool, row.cells)) == width

    top = rows[: _LONGEST_PREAMBLE if titles else 1]
    blank_lines = {row.line for row in sample if not row.cells}
    named = [row for row in top if recognise(row.cells)]
    for row in sorted(named, key=lambda row: len(row.cells) < width):
        # Among names, "Roads, 2024" has the shape of an edge, but shares no vertex with the others.
        data = [above for above in top if above.line < row.line and is_data(above)]
        if row.line - 1 in blank_lines or not any(numeric or _recurs(above, rows) for above in data):
            return _Heading(row, row.line + 1, recognised=True)
    above_data = top[: next((place for place, row in enumerate(top) if is_data(row)), 1)]
    for row in reversed(above_data):
        if _is_text_above_numbers(row, numeric) and not _recurs(row, rows):
            fits = min(2, width) <= len(row.cells)
            return _Heading(row if fits else None, row.line + 1)
    first = next((row for row in top if sum(map(bool, row.cells)) > 1 or is_data(row)), rows[0])
    for row in sample:
        if row.comment and row.line == first.line - 1:
            names = _uncommented(row.cells, delimiter, width)
            if len(names) >= width and (len(names) == width or delimiter != SPACES) and recognise(names):
                return _Heading(Row(row.line, names), first.line, recognised=True)
    return _Heading(None, first.line)


def _uncommented(cells: list[str], delimiter: str, width: int) -> list[str]:
    """NumPy and SNAP write the header as a comment; a spreadsheet's first column may be named #."""
    if first := cells[0].lstrip("#%/ "):
        return [first, *cells[1:]]
    return cells[1:] if delimiter.isspace() and len(cells) > width else cells


def _numeric_columns(rows: Sequence[Row]) -> list[int]:
    """The columns that mostly hold numbers, judged away from the top."""
    lower = [row.cells for row in rows[len(rows) // 2 :]]
    return [
        column
        for column in range(max(map(len, lower)))
        if 2 * sum(column < len(cells) and is_number(cells[column]) for cells in lower) > len(lower)
    ]


def _is_text_above_numbers(row: Row, numeric: Sequence[int]) -> bool:
    cells = [row.cells[column] for column in numeric if column < len(row.cells)]
    return not all(cell.casefold() in MISSING for cell in cells) and not any(map(is_number, cells))


def _recurs(row: Row, rows: Sequence[Row]) -> bool:
    """Whether a cell of this row comes again below, as vertices and classes do and titles do not."""
    below = (
        cell for other in rows if other.line > row.line and other.cells != row.cells for cell in other.cells
    )
    return not set(filter(None, row.cells)).isdisjoint(below)
