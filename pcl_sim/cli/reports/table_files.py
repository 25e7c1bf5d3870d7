"""What ``--output`` writes: any table, as CSV or as LaTeX."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from pcl_sim.cli.reports.output import note
from pcl_theory.display import tables


def write_table(
    path: Path | None,
    header: Sequence[str],
    rows: tables.Rows,
    title: str = "",
    *,
    digits: int | None = None,
    kind: str | None = None,
) -> None:
    """Write a table whole or not at all, if there is a `path`: LaTeX if it ends in .tex, and else CSV.

    Cells are text, numbers, polynomials, tuples, or None for an empty one. `title` and `digits` serve
    LaTeX. In CSV, a column with fractions is written as floats, and again at the end as "exact_NAME";
    the last column is the `kind` of result, if that is given.
    """
    if path is None:
        return
    from pcl_sim.files.writing import write_csv
    from pcl_theory.display.latex import tabular

    if is_latex(path):
        write_latex(path, tabular(header, rows, digits=digits, comment=title))
        return
    header, rows = _for_spreadsheets(list(header), list(rows))
    if kind is not None:
        header, rows = [*header, "kind"], [[*row, kind] for row in rows]
    write_csv(path, header, rows)
    note(f"wrote {path}")


def is_latex(path: Path | None) -> bool:
    """Return whether the name ends in .tex, compressed or not."""
    from pcl_sim.files.text import extension

    return path is not None and extension(path) == ".tex"


def write_latex(path: Path, text: str) -> None:
    """Write a LaTeX table whole or not at all."""
    from pcl_sim.files.atomic import atomic_path
    from pcl_sim.files.text import opener

    with atomic_path(path) as temporary, opener(path)(temporary, "wt", encoding="utf-8") as file:
        file.write(text + "\n")
    note(f"wrote {path}")


def _for_spreadsheets(header: list[str], rows: list[Sequence[Any]]) -> tuple[list[str], list[list[Any]]]:
    exact = [i for i in range(len(header)) if any(isinstance(row[i], Fraction) for row in rows)]
    return [*header, *(f"exact_{header[i]}" for i in exact)], [
        [*map(_plain, row, header), *(None if row[i] is None else tables.value_text(row[i]) for i in exact)]
        for row in rows
    ]


def _plain(cell: Any, heading: str) -> Any:
    from pcl_theory.display.frames import as_float

    if isinstance(cell, Fraction):
        return as_float(cell, heading)
    if hasattr(cell, "as_expr"):
        return str(cell.as_expr())
    return tables.value_text(cell) if isinstance(cell, tuple | int) else cell
