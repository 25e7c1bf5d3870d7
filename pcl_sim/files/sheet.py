"""A table as people and spreadsheets save it, read into columns of text.

Edge lists, labels and feature tables all come through here, so each takes the same variations.
"""

import itertools
import math
import re
import sys
from array import array
from collections.abc import Sequence

from pcl_sim.files.faults import fault, warn
from pcl_sim.files.names import are_numbered, column_key, matching
from pcl_sim.files.numerals import EITHER_MARK, MISSING, as_float, is_number, plain_number
from pcl_sim.files.sniffing import Dialect, Recogniser
from pcl_sim.files.source import Source
from pcl_theory.display.text import counted
from pcl_theory.problem.errors import InputValueError, option

Column = str | int
"""A column's name, or its number from 1."""

_MOST_LISTED = 20
_TOTAL = re.compile(r"(grand ?)?totals?|sum|summe|gesamt|totale|soma|suma")


class Sheet:
    """The cells of a table by column, with the line that each row is on; `names` is None without a header."""

    def __init__(self, source: Source, recognise: Recogniser = lambda cells: None) -> None:
        self.path, self.options, self.dialect = source.path, source.options, Dialect(source, recognise)
        self.names, self.lines = self.dialect.names, array("q")
        self.columns: list[list[str]] = [[] for _ in self.names or ()]
        for row in self.dialect.data_rows():
            self._append(row.cells, row.line)
        if self.dialect.title and not self.dialect.recognised:
            self._check_title()
        if _ends_in_totals(self.columns):
            warn(self.path, f"skipped the totals on line {self.lines.pop()}")
            self.columns = [cells[:-1] for cells in self.columns]
        # Margins have neither a name nor a value.
        kept = [i for i, cells in enumerate(self.columns) if any(cells) or (self.names and self.names[i])]
        self.columns, self.names = (
            [self.columns[i] for i in kept],
            self.names and [self.names[i] for i in kept],
        )

    def fault(self, row: int, cause: str) -> InputValueError:
        """Return the error for a row of data."""
        return fault(self.path, cause, self.lines[row])

    def title(self, column: int) -> str:
        """Name a column in a message."""
        return repr(self.names[column]) if self.names and self.names[column] else str(column + 1)

    def titles(self) -> str:
        """List the columns in a message."""
        shown = [self.title(column) for column in range(len(self.columns))]
        if len(shown) > _MOST_LISTED:
            shown[_MOST_LISTED - 1 : -1] = ["…"]
        return ", ".join(shown)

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

    def decimal_mark(self, places: Sequence[int]) -> str:
        """Return the decimal mark of the columns that are read as numbers; refuse if they leave it open."""
        if self.options.decimal:
            return self.options.decimal
        columns = [self.columns[place] for place in places]
        if self.dialect.delimiter != ";" and not any("," in "".join(cells) for cells in columns):
            return "."
        sure: dict[str, tuple[int, str]] = {}
        unsure: dict[str, tuple[int, str]] = {}
        grouped = False  # whether a number such as 1,234.5 shows both marks
        for cells in columns:
            for line, cell in zip(self.lines, cells, strict=True):
                if EITHER_MARK.fullmatch(cell):
                    unsure.setdefault(cell[-4], (line, cell))
                elif len(marks := [mark for mark in ".," if plain_number(cell, mark)]) == 1:
                    sure.setdefault(marks[0], (line, cell))
                    grouped = grouped or ("." in cell and "," in cell)
        remedy = f"give the decimal mark with {option('decimal', ',')} or {option('decimal', '.')}"
        if len(sure) > 1:
            (line, first), (later, second) = sorted(sure.values())
            cause = f"{second} and {first} (line {line}) have different decimal marks"
            raise fault(self.path, f"{cause}; write them alike, and {remedy}", later)
        for mark, (line, cell) in unsure.items():
            if mark not in sure and not grouped:
                cause = f"the {mark!r} in {cell} may mark decimals or thousands"
                raise fault(self.path, f"{cause}; {remedy}", line)
        return next(iter(sure), "," if self.dialect.delimiter == ";" else ".")

    def _check_title(self) -> None:
        """A title has words of its own. Numbers alone, or a few of the table's cells, may be a bad row."""
        # One word above rows of one or more may head a single column.
        ragged = self.dialect.delimiter.isspace() and "" in self.columns[-1]
        for row in self.dialect.title:
            words = re.findall(r"[^\s,;|]+", " ".join(row.cells))
            texts = [word for word in words if not is_number(word)]
            known = len(words) <= 3 and any(word in cells for word in texts for cells in self.columns)
            if known or (words and not texts) or (ragged and len(words) == 1):
                remedy = f"mend it, or give {option('skip_rows', self.dialect.title[-1].line)}"
                raise fault(self.path, f"this may be a title, or a row unlike the others; {remedy}", row.line)
        skipped = counted(len(self.dialect.title), "line")
        warn(self.path, f"skipped {skipped} above the table; {option('skip_rows')} sets how many")

    def _append(self, cells: list[str], line: int) -> None:
        """Append a row of data. A short row ends in empty cells."""
        columns = self.columns
        if len(cells) > len(columns):
            if self.names is not None:
                cause = f"{len(cells)} cells, but the header has {len(self.names)}"
                remedy = f"name every column, put quotes around a cell that holds {self.dialect.delimiter!r}"
                others = f"{option('delimiter')}, {option('header')} and {option('skip_rows')}"
                raise fault(self.path, f"{cause}; {remedy}, or see {others}", line)
            columns.extend([""] * len(self.lines) for _ in cells[len(columns) :])
        cells.extend([""] * (len(columns) - len(cells)))
        for column, cell in zip(columns, cells, strict=True):
            column.append(sys.intern(cell))  # an edge list names each vertex many times
        self.lines.append(line)


def _ends_in_totals(columns: Sequence[Sequence[str]]) -> bool:
    """Whether the last row is called a total, and is one."""
    if len(columns[0]) < 3 or not any(_TOTAL.fullmatch(column_key(cells[-1])) for cells in columns):
        return False
    for cells, mark in itertools.product(columns, ".,"):
        *parts, total = (as_float(plain_number(cell, mark) or "nan") for cell in cells)
        if math.isclose(sum(parts), total, rel_tol=1e-4):
            return True
    return False
