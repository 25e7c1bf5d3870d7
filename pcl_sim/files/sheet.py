"""A text table as people and spreadsheets save it, read into columns of text.

Edge lists, labels and feature tables all come through here, so each takes the same variations.
"""

import itertools
import math
import re
import sys
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import counted, fault, option, warn
from pcl_sim.files.heading import Heading, Recogniser, are_numbered, column_key, find_heading, lacks_corner
from pcl_sim.files.numerals import EITHER_MARK, MISSING, as_float, is_number, plain_number
from pcl_sim.files.records import COMMENT_MARKS, SPACES, Record, find_delimiter, is_comment, records
from pcl_sim.files.text import BYTE_ORDER_MARK, read_whole
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_count

Column = str | int
"""A column's name, or its number from 1."""

_SAMPLE = 200
_OPENING = 1000
_MOST_LISTED = 20
_LINE = re.compile(r"(.*)\n?")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_TOTAL = re.compile(r"(grand ?)?totals?|sum|summe|gesamt|totale|soma|suma")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES}


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What the user says about a text table; None is found from the file. See `read_table`."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    comments: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputValueError(f"{option('decimal')} must be '.' or ',', not {self.decimal!r}")
        character = _DELIMITER_NAMES.get(self.delimiter or "", self.delimiter)
        if character is not None and (len(character) != 1 or character in '"\r\n'):
            raise InputValueError(
                f"{option('delimiter')} must be one character, tab or space, not {character!r}"
            )
        vars(self)["delimiter"] = character
        as_count(self.skip_rows or 0, "skip_rows")


@dataclass
class Sheet:
    """The cells of a table by column, with the line that each row is on.

    `names` is None without a header, and `opening` is the start of the file's text.
    """

    path: PathLike
    layout: Layout
    delimiter: str
    opening: str
    heading: Heading
    names: list[str] | None
    columns: list[list[str]]
    lines: "array[int]"

    def fault(self, row: int, cause: str) -> InputValueError:
        """Return the error for a row of data."""
        return fault(self.path, cause, self.lines[row])

    def title(self, column: int) -> str:
        """Name a column in a message."""
        return repr(self.names[column]) if self.names and self.names[column] else str(column + 1)

    def titles(self) -> str:
        """List the columns in a message."""
        shown = [self.title(column) for column in range(len(self.columns))]
        return ", ".join(
            shown if len(shown) <= _MOST_LISTED else [*shown[: _MOST_LISTED - 1], "…", shown[-1]]
        )

    def name(self, column: int) -> str:
        """Return what `find` takes for a column: its name, or else its number."""
        return (self.names and self.names[column]) or str(column + 1)

    def find(self, wanted: Column) -> int:
        """Return the place of the column that the user named."""
        names, text = self.names or [], str(wanted).strip()
        found = [] if isinstance(wanted, int) else matching(names, text)
        if len(found) > 1:
            places = " or ".join(str(column + 1) for column in found)
            raise fault(self.path, f"{len(found)} columns are named {text!r}; give its number, {places}")
        if found or (text.isdecimal() and 1 <= int(text) <= len(self.columns)):
            return found[0] if found else int(text) - 1
        if names:
            raise fault(self.path, f"there is no column {text!r}; the columns are {self.titles()}")
        others = f"{option('header')}, {option('skip_rows')} and {option('delimiter')}"
        remedy = f"give a number from 1 to {len(self.columns)}, or see {others}"
        raise fault(self.path, f"there is no column {text!r}, as no header was found; {remedy}")

    def named(self, pattern: str) -> list[int]:
        """Return the columns whose `column_key` matches."""
        return [i for i, name in enumerate(self.names or ()) if re.fullmatch(pattern, column_key(name))]

    def refuse_numbered_header(self, *, only_above_text: bool) -> None:
        """Ask about a first row 0, 1, 2, …, which pandas writes for columns without names."""
        first = [cells[0] for cells in self.columns]
        if self.names or self.layout.header is not None or not are_numbered(first):
            return
        below = ({cell for cell in cells[1:] if cell.casefold() not in MISSING} for cells in self.columns)
        if not only_above_text or any(cells and not any(map(is_number, cells)) for cells in below):
            remedy = f"give {option('header', True)} or {option('header', False)}"
            raise self.fault(0, f"0, 1, … may number the columns, or be a row of data; {remedy}")

    def decimal_mark(self, columns: Sequence[int]) -> str:
        """Return the decimal mark of these columns; refuse numbers that leave it open."""
        if self.layout.decimal:
            return self.layout.decimal
        if self.delimiter != ";" and not any("," in "".join(self.columns[column]) for column in columns):
            return "."
        sure: dict[str, tuple[int, str]] = {}
        unsure: dict[str, tuple[int, str]] = {}
        for column in columns:
            for row, cell in enumerate(self.columns[column]):
                if EITHER_MARK.fullmatch(cell):
                    unsure.setdefault(cell[-4], (row, cell))
                elif len(marks := [mark for mark in ".," if plain_number(cell, mark)]) == 1:
                    sure.setdefault(marks[0], (row, cell))
        remedy = f"give the decimal mark with {option('decimal', ',')} or {option('decimal', '.')}"
        if len(sure) > 1:
            (row, first), (later, second) = sorted(sure.values())
            cause = f"{second} and {first} (line {self.lines[row]}) have different decimal marks"
            raise self.fault(later, f"{cause}; write them alike, and {remedy}")
        for mark, (row, cell) in unsure.items():
            if mark not in sure:
                raise self.fault(row, f"the {mark!r} in {cell} may mark decimals or thousands; {remedy}")
        return next(iter(sure), "," if self.delimiter == ";" else ".")


def matching(names: Sequence[str], wanted: str) -> list[int]:
    """Return the places of a name; failing that, of names that differ only in case or punctuation."""
    exact = [place for place, name in enumerate(names) if name == wanted]
    key = column_key(wanted)
    return exact or [place for place, name in enumerate(names) if key and column_key(name) == key]


def read_sheet(
    path: PathLike, layout: Layout, recognise: Recogniser, rewrite: Callable[[str], str] | None = None
) -> Sheet:
    """Read a table. `recognise` knows its header's usual names, and `rewrite` may change each line first."""
    text = read_whole(path, layout.encoding)
    marks = COMMENT_MARKS if layout.comments is None else tuple(layout.comments.split())
    declared = _SEPARATOR_LINE.fullmatch(next(_lines(text, 0, None), (0, ""))[1])
    skipped = max(layout.skip_rows or 0, bool(declared))
    content = (line for _, line in _lines(text, skipped, rewrite) if line.strip())
    uncommented = (line for line in content if not is_comment(line, marks))
    delimiter = layout.delimiter or (declared and declared[1])
    delimiter = delimiter or find_delimiter(list(itertools.islice(uncommented, _SAMPLE)))

    stream = records(path, _lines(text, skipped, rewrite), delimiter, marks)
    sample = _first_rows(stream)
    rows = [record for record in sample if record.cells and not record.comment]
    if rows and layout.header is not False and lacks_corner(rows, delimiter):
        rows[0].cells.insert(0, "")
        if not rows[0].quoted:
            warn(path, "took the first column for row names, as R writes them; if not, name every column")
        layout = replace(layout, header=True)
    heading = _heading(layout, sample, recognise, delimiter) if rows else Heading(None, 0)
    names = heading.header.cells if heading.header else None
    if names is not None and not heading.recognised and len(names) < min(len(row.cells) for row in rows[-2:]):
        names = names if layout.header else None  # a title, split by its spaces
    sheet = Sheet(path, layout, delimiter, text[:_OPENING], heading, names, [], array("q"))
    _fill(sheet, itertools.chain(sample, stream), rows[-1].cells.copy() if rows else [])
    if not sheet.lines:
        commented = any(record.comment for record in sample)
        hint = f"; if lines that start with # or % are data, give {option('comments', '')}" * commented
        raise fault(path, f"there are no rows of data{hint}")
    dropped = sum(row.line < heading.first_line for row in rows) - (names is not None)
    if dropped > 0 and not heading.recognised:
        warn(path, f"skipped {counted(dropped, 'line')} above the table; {option('skip_rows')} sets how many")
    _drop_totals(sheet)
    _drop_empty_columns(sheet)
    return sheet


def _lines(text: str, skipped: int, rewrite: Callable[[str], str] | None) -> Iterator[tuple[int, str]]:
    lines = (match[1].removeprefix(BYTE_ORDER_MARK) for match in _LINE.finditer(text))
    return itertools.islice(enumerate(map(rewrite, lines) if rewrite else lines, start=1), skipped, None)


def _first_rows(stream: Iterator[Record]) -> list[Record]:
    sample, rows = [], 0
    for record in stream:
        sample.append(record)
        rows += bool(record.cells) and not record.comment
        if rows == _SAMPLE:
            break
    return sample


def _heading(layout: Layout, sample: list[Record], recognise: Recogniser, delimiter: str) -> Heading:
    rows = [record for record in sample if record.cells and not record.comment]
    if layout.header is False:
        return Heading(None, rows[0].line)
    found = find_heading(sample, recognise, delimiter, titles=layout.skip_rows is None)
    if layout.skip_rows is not None and found.header is None:
        found = Heading(None, rows[0].line)
    if layout.header and found.header is None:
        header = next((row for row in rows if len(row.cells) > 1), rows[0])
        return Heading(header, header.line + 1)
    return found


def _fill(sheet: Sheet, stream: Iterator[Record], typical: list[str]) -> None:
    """Append the rows of data. Short rows end in empty cells."""
    columns, names = sheet.columns, sheet.names
    columns.extend([] for _ in names or ())
    above = sheet.heading.header.line if sheet.heading.header else 0
    for line, cells, comment, _, _ in stream:
        if comment and line > above and sheet.layout.comments is None and _could_be_data(cells, typical):
            remedy = f"give {option('comments', cells[0][0])} or, for data, {option('comments', '')}"
            raise fault(sheet.path, f"{cells[0]!r} may start a comment or a row; {remedy}", line)
        if comment or not cells or line < sheet.heading.first_line or cells == names:
            continue
        if len(cells) > len(columns):
            if names is not None:
                raise fault(
                    sheet.path,
                    f"{len(cells)} cells, but the header has {len(names)}; name every column, put quotes "
                    f"around a cell that holds {sheet.delimiter!r}, or see {option('delimiter')} and "
                    f"{option('skip_rows')}",
                    line,
                )
            columns.extend([""] * len(sheet.lines) for _ in cells[len(columns) :])
        cells.extend([""] * (len(columns) - len(cells)))
        for column, cell in zip(columns, cells, strict=True):
            column.append(sys.intern(cell))  # an edge list names each vertex many times
        sheet.lines.append(line)


def _could_be_data(cells: list[str], typical: list[str]) -> bool:
    """Whether a line such as "#python,#java" has the shape of the rows around it."""
    if len(cells) < max(2, len(typical) - 1) or not re.match(r"[#%]\w", cells[0]):
        return False
    shared = [(cell, other) for cell, other in zip(cells, typical, strict=False) if cell and other]
    return len(cells) <= len(typical) + 1 and all(
        is_number(cell) == is_number(other) for cell, other in shared
    )


def _drop_totals(sheet: Sheet) -> None:
    """Drop a last row that is called a total, and is one."""
    if len(sheet.lines) < 3 or not any(_TOTAL.fullmatch(column_key(cells[-1])) for cells in sheet.columns):
        return
    for cells, mark in itertools.product(sheet.columns, ".,"):
        *parts, total = (as_float(plain_number(cell, mark) or "nan") for cell in cells)
        if math.isclose(sum(parts), total, rel_tol=1e-4):
            warn(sheet.path, f"skipped the totals on line {sheet.lines.pop()}")
            for column in sheet.columns:
                column.pop()
            return


def _drop_empty_columns(sheet: Sheet) -> None:
    """Drop the margins: columns with neither a name nor a value."""
    kept = [i for i, cells in enumerate(sheet.columns) if any(cells) or (sheet.names and sheet.names[i])]
    sheet.columns = [sheet.columns[i] for i in kept]
    sheet.names = sheet.names and [sheet.names[i] for i in kept]
