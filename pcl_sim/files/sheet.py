"""A table as people and spreadsheets save it, read into columns of text.

Edge lists, labels and feature tables all come through here, so each takes the same variations.
"""

import re
import sys
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import counted, fault, option, warn
from pcl_sim.files.names import are_numbered, column_key, matching
from pcl_sim.files.numerals import MISSING, is_number
from pcl_sim.files.sniffing import Dialect, Recogniser, sniff
from pcl_sim.files.source import Source, TableOptions, read_source
from pcl_theory.problem.errors import InputValueError

Column = str | int
"""A column's name, or its number from 1."""


_MOST_LISTED = 20


@dataclass
class Sheet:
    """The cells of a table by column, with the line that each row is on; `names` is None without a header."""

    path: PathLike
    dialect: Dialect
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
        if self.names or self.dialect.header_is_certain or not are_numbered(first):
            return
        below = ({cell for cell in cells[1:] if cell.casefold() not in MISSING} for cells in self.columns)
        if not only_above_text or any(cells and not any(map(is_number, cells)) for cells in below):
            remedy = f"give {option('header', True)} or {option('header', False)}"
            raise self.fault(0, f"0, 1, … may number the columns, or be a row of data; {remedy}")

    def decimal_mark(self, columns: Sequence[int]) -> str:
        """Return the decimal mark of these columns; refuse numbers that leave it open."""
        return self.dialect.decimal_mark([self.columns[column] for column in columns], self.lines)


def read_sheet(path: PathLike, options: TableOptions, recognise: Recogniser) -> Sheet:
    """Read a table from a file. `recognise` knows its header's usual names."""
    return parse_sheet(read_source(path, options), recognise)


def parse_sheet(source: Source, recognise: Recogniser) -> Sheet:
    """Split a file's lines into the columns of a table."""
    path, dialect = source.path, sniff(source, recognise)
    sheet = Sheet(path, dialect, dialect.names, [[] for _ in dialect.names or ()], array("q"))
    for row in dialect.data_rows():
        _append(sheet, row.cells, row.line)
    if dialect.title_lines and not dialect.recognised:
        skipped = counted(dialect.title_lines, "line")
        warn(path, f"skipped {skipped} above the table; {option('skip_rows')} sets how many")
    if dialect.ends_in_totals(sheet.columns):
        warn(path, f"skipped the totals on line {sheet.lines.pop()}")
        for column in sheet.columns:
            column.pop()
    _drop_empty_columns(sheet)
    return sheet


def _append(sheet: Sheet, cells: list[str], line: int) -> None:
    """Append a row of data. A short row ends in empty cells."""
    columns = sheet.columns
    if len(cells) > len(columns):
        if sheet.names is not None:
            raise fault(
                sheet.path,
                f"{len(cells)} cells, but the header has {len(sheet.names)}; name every column, put quotes "
                f"around a cell that holds {sheet.dialect.delimiter!r}, or see {option('delimiter')} and "
                f"{option('skip_rows')}",
                line,
            )
        columns.extend([""] * len(sheet.lines) for _ in cells[len(columns) :])
    cells.extend([""] * (len(columns) - len(cells)))
    for column, cell in zip(columns, cells, strict=True):
        column.append(sys.intern(cell))  # an edge list names each vertex many times
    sheet.lines.append(line)


def _drop_empty_columns(sheet: Sheet) -> None:
    """Drop the margins: columns with neither a name nor a value."""
    kept = [i for i, cells in enumerate(sheet.columns) if any(cells) or (sheet.names and sheet.names[i])]
    sheet.columns = [sheet.columns[i] for i in kept]
    sheet.names = sheet.names and [sheet.names[i] for i in kept]
