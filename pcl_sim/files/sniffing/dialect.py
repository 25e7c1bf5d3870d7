"""How a table is written, and the guesses that need more than its first rows."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pcl_sim.files.faults import fault, option
from pcl_sim.files.names import column_key
from pcl_sim.files.numerals import EITHER_MARK, as_float, is_number, plain_number
from pcl_sim.files.rows import Row, split_rows
from pcl_sim.files.source import Source

_TOTAL = re.compile(r"(grand ?)?totals?|sum|summe|gesamt|totale|soma|suma")


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The layout of the table in `source`."""

    source: Source
    delimiter: str
    comment_marks: tuple[str, ...]
    skipped_lines: int
    names: list[str] | None  # the header's cells
    recognised: bool  # whether the header was known by its names
    header_is_certain: bool  # whether the user, or R's way of writing, says if there is one
    header_line: int
    first_line: int  # of the data
    title_lines: int
    typical_row: list[str]

    def data_rows(self) -> Iterator[Row]:
        """Yield the rows of data, of which there must be one."""
        source = self.source
        has_data = has_comments = False
        lines = source.lines(self.skipped_lines)
        for row in split_rows(source.path, lines, self.delimiter, self.comment_marks):
            if row.comment:
                has_comments = True
                self._check_comment(row)
            elif row.cells and row.line >= self.first_line and row.cells != self.names:
                has_data = True
                yield row
        if not has_data:
            cause = "there are no rows of data"
            if has_comments:
                cause += f"; if lines that start with # or % are data, give {option('comments', '')}"
            raise fault(source.path, cause)

    def decimal_mark(self, columns: Sequence[Sequence[str]], lines: Sequence[int]) -> str:
        """Return the decimal mark of the columns that are read as numbers; refuse if they leave it open."""
        if self.source.options.decimal:
            return self.source.options.decimal
        if self.delimiter != ";" and not any("," in "".join(cells) for cells in columns):
            return "."
        sure: dict[str, tuple[int, str]] = {}
        unsure: dict[str, tuple[int, str]] = {}
        for cells in columns:
            for line, cell in zip(lines, cells, strict=True):
                if EITHER_MARK.fullmatch(cell):
                    unsure.setdefault(cell[-4], (line, cell))
                elif len(marks := [mark for mark in ".," if plain_number(cell, mark)]) == 1:
                    sure.setdefault(marks[0], (line, cell))
        path = self.source.path
        remedy = f"give the decimal mark with {option('decimal', ',')} or {option('decimal', '.')}"
        if len(sure) > 1:
            (line, first), (later, second) = sorted(sure.values())
            cause = f"{second} and {first} (line {line}) have different decimal marks"
            raise fault(path, f"{cause}; write them alike, and {remedy}", later)
        for mark, (line, cell) in unsure.items():
            if mark not in sure:
                raise fault(path, f"the {mark!r} in {cell} may mark decimals or thousands; {remedy}", line)
        return next(iter(sure), "," if self.delimiter == ";" else ".")

    def ends_in_totals(self, columns: Sequence[Sequence[str]]) -> bool:
        """Return whether the last row is called a total, and is one."""
        if len(columns[0]) < 3 or not any(_TOTAL.fullmatch(column_key(cells[-1])) for cells in columns):
            return False
        for cells, mark in itertools.product(columns, ".,"):
            *parts, total = (as_float(plain_number(cell, mark) or "nan") for cell in cells)
            if math.isclose(sum(parts), total, rel_tol=1e-4):
                return True
        return False

    def _check_comment(self, row: Row) -> None:
        guessed = self.source.options.comments is None
        if guessed and row.line > self.header_line and _could_be_data(row.cells, self.typical_row):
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
