"""Where a table starts: below its title and comments, with or without a header."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pcl_sim.files.names import are_numbered
from pcl_sim.files.numerals import MISSING, is_number
from pcl_sim.files.rows import SPACES, Row

Recogniser = Callable[[list[str]], bool | None]
"""Says of a row that it is a header (True), that it is data (False), or that it cannot tell."""

_LONGEST_PREAMBLE = 30


class Heading(NamedTuple):
    """The header, if any, and the line of the first row of data."""

    header: Row | None
    first_line: int
    recognised: bool = False


def lacks_corner(rows: Sequence[Row], delimiter: str) -> bool:
    """Return whether the first row names every column but a first one of row names, as R's write.table does.

    Without R's quotes it takes more to rule out a title, an unnamed weight or a decimal comma.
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
    worded = delimiter != SPACES and not any(map(is_number, names))
    return size > 2 and delimiter != "," and (counted or worded or names == header.cells)


def _name_rows(rows: Sequence[Row]) -> bool:
    """Whether the first cells tell these rows apart."""
    return 0 < len(rows) == len({row.cells[0] for row in rows} - {""})


def find_heading(sample: Sequence[Row], recognise: Recogniser, delimiter: str, *, titles: bool) -> Heading:
    """Find the header among the first rows, by its names or else as text above numbers.

    Without `titles`, only the first row can be the header.
    """
    rows = [row for row in sample if row.has_content]
    if not rows[0].cells[0] and are_numbered(rows[0].cells[1:]) and _name_rows(rows[1:]):
        return Heading(rows[0], rows[0].line + 1)  # a DataFrame without names, and its index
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
            return Heading(row, row.line + 1, recognised=True)
    above_data = top[: next((place for place, row in enumerate(top) if is_data(row)), 1)]
    for row in reversed(above_data):
        if _is_text_above_numbers(row, numeric) and not _recurs(row, rows):
            fits = min(2, width) <= len(row.cells)
            return Heading(row if fits else None, row.line + 1)
    first = next((row for row in top if sum(map(bool, row.cells)) > 1 or is_data(row)), rows[0])
    for row in sample:
        if row.comment and row.line == first.line - 1:
            names = _uncommented(row.cells, delimiter, width)
            if len(names) >= width and (len(names) == width or delimiter != SPACES) and recognise(names):
                return Heading(Row(row.line, names), first.line, recognised=True)
    return Heading(None, first.line)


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
