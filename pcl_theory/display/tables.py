"""One value for every table, and its renderings: text, HTML, LaTeX, a frame, a spreadsheet's cells, JSON."""

import html
import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Literal

from rich.cells import cell_len, set_cell_size

from pcl_theory.display.data import nearest_float, plain
from pcl_theory.display.text import printable, rounded, short_number, value_text

if TYPE_CHECKING:
    import pandas as pd

Medium = Literal["text", "latex", "data"]
"""Where a column is shown: in a terminal or a notebook; in LaTeX; or in frames, spreadsheets and JSON."""

TEXT: tuple[Medium, ...] = ("text",)
READERS: tuple[Medium, ...] = ("text", "latex")
DATA: tuple[Medium, ...] = ("data",)
MOST_ROWS = 40

Role = Literal["", "name", "low", "high", "error", "short"]
_ROLES: Mapping[str, Role] = {"low": "low", "high": "high", "error": "error"}


@dataclass(frozen=True)
class Column:
    """What a table shows of each row. A cell is text, a number, a polynomial, a tuple, or None for a gap.

    Attributes
    ----------
    name : str
        For programs. It is the `heading` too, with spaces for underscores.
    get : callable, optional
        Takes a row and returns its cell; by default the row's attribute called `name`.
    role : str, optional
        A "name" is never rounded, a "low" or "high" bound is rounded outwards, an "error" has two digits in
        LaTeX, and a "short" number is exact only if it fits a cell.
    write : str or callable, optional
        How a cell becomes text: a format for a float, or a function. By default floats get six digits.
    only : collection of Medium, optional
        Where the column is shown, if not everywhere.
    """

    name: str
    get: Callable[[Any], Any] | None = None
    _: KW_ONLY
    heading: str | None = None
    role: Role = ""
    write: str | Callable[[Any], str] = ""
    only: Collection[Medium] = (*READERS, *DATA)

    @property
    def title(self) -> str:
        """What stands above the column for a reader."""
        return self.name.replace("_", " ") if self.heading is None else self.heading

    def cell(self, row: Any) -> Any:
        """Return a row's cell."""
        return self.get(row) if self.get else getattr(row, self.name)

    def text(self, row: Any) -> str:
        """Return a row's cell as text."""
        cell = self.cell(row)
        if callable(self.write):
            return self.write(cell)
        if self.role == "short":
            return short_number(cell)
        if cell is None:
            return ""
        if self.role == "name" or isinstance(cell, str):
            return value_text(cell)
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        if self.role in ("low", "high"):
            cell = float(rounded(cell, 6, self.role))
        is_float = self.write or isinstance(cell, float)
        return format(float(cell), self.write or ".6g") if is_float else value_text(cell)


@dataclass(frozen=True)
class Table:
    """Rows of any type, and the columns that read them. No cell is computed until it is shown.

    Attributes
    ----------
    title, preface, notes
        A line above the table, more lines under that one, and lines below the table.
    kind : str, optional
        How the figures were obtained, such as "exact".
    comment : str, optional
        What LaTeX gets above the table, if not the title and the preface.
    digits : int, optional
        The significant digits in LaTeX, unless others are asked for.
    shown : collection, optional
        The rows to print in text and HTML, if not all.

    Examples
    --------
    >>> print(Table.of(["vertex", "share"], [["a", 0.5], ["b", Fraction(1, 3)]], title="Shares").text())
    Shares
    vertex  share
    a       0.5
    b       1/3
    """

    columns: Sequence[Column]
    rows: Collection[Any]
    _: KW_ONLY
    title: str = ""
    preface: Sequence[str] = ()
    notes: Sequence[str] = ()
    kind: str = ""
    comment: str = ""
    digits: int | None = None
    shown: Collection[Any] | None = None

    @classmethod
    def of(cls, header: Iterable[str], rows: Iterable[Sequence[Any]], **details: Any) -> "Table":
        """Return a table of rows of cells. A column gets its role from its name, as in "mean_low"."""

        def column(place: int, name: str) -> Column:
            role: Role = (
                "name" if name in ("vertex", "class", "value") else _ROLES.get(name.split("_")[-1], "")
            )
            return Column(name, itemgetter(place), heading=name, role=role)

        return cls(list(itertools.starmap(column, enumerate(header))), list(rows), **details)

    def text(self) -> str:
        """Return the table in aligned columns, for a terminal."""
        cells = [list(map(printable, row)) for row in self._texts()]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in cells]
        above = [self.title, *self.preface] if self.title else self.preface
        return "\n".join([*map(printable, above), *lines, *map(printable, self.notes)])

    __str__ = text

    def html(self) -> str:
        """Return the table for a notebook. Users' text stays text."""
        header, *rows = self._texts()
        lines = [_tagged("th", header), *(_tagged("td", row) for row in rows)]
        wide = f' colspan="{len(header)}" style="text-align: left"'
        lines += [_tagged("td", [note], wide) for note in self.notes if note]
        body = _tagged("caption", [self._caption()]) + "".join(f"<tr>{line}</tr>" for line in lines)
        return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'

    def latex(self, digits: int | None = None) -> str:
        """Return a ``tabular`` that needs no package. Fractions are exact unless there are `digits`."""
        from pcl_theory.display import latex  # it loads NumPy, which ``pcl --help`` must not wait for

        digits = self.digits if digits is None else digits
        return latex.tabular(*self._for_latex(), digits=digits, comment=self.comment or self._caption())

    def array(self) -> str:
        """Return an ``array`` for LaTeX's math mode."""
        from pcl_theory.display import latex

        return latex.array(*self._for_latex())

    def frame(self, *, fractions: bool = True) -> "pd.DataFrame":
        """Return a pandas frame that knows its `kind`; without `fractions`, they become floats."""
        import pandas as pd

        series = {}
        for column in self._columns("data"):
            cells = [column.cell(row) for row in self.rows]
            cells = cells if fractions else [_in_floats(cell, column.role) for cell in cells]
            # Left to itself, pandas would round whole numbers that stand beside floats or gaps.
            is_uniform = len(set(map(type, cells))) == 1 and not any(map(_overflows, cells))
            series[column.name] = pd.Series(cells, dtype=None if is_uniform else object)
            if not fractions and all(cell is None or isinstance(cell, int | float) for cell in cells):
                series[column.name] = pd.to_numeric(series[column.name])
        frame = pd.DataFrame(series)
        frame.attrs["kind"] = self.kind
        return frame

    def spreadsheet(self) -> tuple[list[str], Iterable[Sequence[Any]]]:
        """Return a header and rows for CSV. Fractions are floats, and stand again in columns "exact_…"."""
        plainly, exactly = [], []
        for column in self._columns("data"):
            cells = [column.cell(row) for row in self.rows]
            plainly.append((column.name, [_for_spreadsheet(cell, column.role) for cell in cells]))
            if any(isinstance(cell, Fraction) for cell in cells):
                exactly.append(
                    (f"exact_{column.name}", [None if c is None else value_text(c) for c in cells])
                )
        kind = [("kind", [self.kind] * len(self.rows))] if self.kind else []
        header, columns = zip(*plainly, *exactly, *kind, strict=True)
        return list(header), zip(*columns, strict=True)

    def records(self) -> list[dict[str, Any]]:
        """Return a dictionary for each row."""
        columns = self._columns("data")
        return [{column.name: column.cell(row) for column in columns} for row in self.rows]

    def _columns(self, medium: Medium) -> list[Column]:
        return [column for column in self.columns if medium in column.only]

    def _caption(self) -> str:
        return " ".join(filter(None, [self.title, *self.preface]))

    def _texts(self) -> list[list[str]]:
        columns, shown = self._columns("text"), self.rows if self.shown is None else self.shown
        rows = [[column.text(row) for column in columns] for row in shown]
        if more := len(self.rows) - len(shown):
            rows.append([f"… {more:,} more", *[""] * (len(columns) - 1)])
        return [[column.title for column in columns], *rows]

    def _for_latex(self) -> tuple[list[str], list[str], list[list[Any]]]:
        columns = self._columns("latex")
        cells = [[column.cell(row) for column in columns] for row in self.rows]
        return [column.title for column in columns], [column.role for column in columns], cells


class Tabular:
    """What is shown as a table. A subclass gives `table`, and `_fields` if JSON has more than the rows."""

    _unlisted: tuple[str, ...] = ("table",)

    def table(self) -> Table:
        """Return what every rendering is made from."""
        raise NotImplementedError

    def to_frame(self, *, fractions: bool = True) -> "pd.DataFrame":
        """Return the figures as a pandas table.

        Parameters
        ----------
        fractions : bool, default True
            Whether exact numbers stay `Fraction`s. If False they become floats, and bounds stay bounds.

        Returns
        -------
        pandas.DataFrame
            With the columns that docs/figures.md lists. ``attrs["kind"]`` says how they were obtained.
        """
        return self.table().frame(fractions=fractions)

    def to_latex(self, *, digits: int | None = None) -> str:
        """Return the figures as a LaTeX ``tabular``, which needs no package.

        Parameters
        ----------
        digits : int, optional
            Write so many significant digits; bounds are rounded outwards. By default exact numbers are
            fractions, and floats have 6 digits, or 3 in a comparison.

        Returns
        -------
        str
            The table, after a comment that says how it was obtained.
        """
        return self.table().latex(digits)

    def to_dict(self) -> dict[str, Any]:
        """Return the figures as plain data, ready for JSON.

        Returns
        -------
        dict
            What ``pcl`` prints with ``--json``. Fractions are strings such as "3/5", and NaN is None.
        """
        return plain(self._fields())

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()

    def _fields(self) -> Mapping[str, Any]:
        table = self.table()
        return {"kind": table.kind, "rows": table.records()}


def _tagged(tag: str, texts: Iterable[str], attributes: str = "") -> str:
    return "".join(f"<{tag}{attributes}>{html.escape(text)}</{tag}>" for text in texts)


def _in_floats(cell: Any, role: str) -> Any:
    if isinstance(cell, tuple):
        return tuple(_in_floats(part, role) for part in cell)
    return nearest_float(cell, role) if isinstance(cell, Fraction) or _overflows(cell) else cell


def _overflows(cell: Any) -> bool:
    return isinstance(cell, int) and cell.bit_length() > 63


def _for_spreadsheet(cell: Any, role: str) -> Any:
    if isinstance(cell, Fraction):
        return nearest_float(cell, role)
    return cell if cell is None or isinstance(cell, float) else value_text(cell)
