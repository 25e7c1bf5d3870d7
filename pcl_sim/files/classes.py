"""Which column holds classes, and what its cells mean."""

import re
from collections import Counter
from collections.abc import Sequence

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import counted, fault, option, warn
from pcl_sim.files.names import column_key, lookalikes, matching, tidy, without_point
from pcl_sim.files.numerals import MISSING, SPREADSHEET_ERROR
from pcl_sim.files.sheet import Column, Sheet

# In order of preference: Gephi's tables have Id, Label (the vertex's name) and a class.
CLASS_NAMES = ("class(es)?|classlabel", "labels?", "category|community|group|team|target")


def names_column(cells: Sequence[str], wanted: Column | None, usual: Sequence[str]) -> bool:
    """Return whether a row holds the name that the user gave or, without one, a usual name."""
    if isinstance(wanted, str) and not wanted.strip().isdecimal():
        return bool(matching(cells, wanted.strip()))
    return any(re.fullmatch(name, column_key(cell)) for name in usual for cell in cells)


def column_classes(sheet: Sheet, column: int, unlabelled: str | None) -> list[str | None]:
    """Return each row's class, or None. One class has one spelling: 1, +1 and 1.0 are the same."""
    return as_classes(sheet.path, sheet.columns[column], f"column {sheet.title(column)}", unlabelled)


def as_classes(path: PathLike, cells: Sequence[str], place: str, unlabelled: str | None) -> list[str | None]:
    """Return the class in each cell, or None; `place` says in a message where the cells are."""
    counts = Counter(cells)
    keys = {cell: _class_key(cell) for cell in counts}
    if unlabelled is None:
        markers = {key for key in keys.values() if key.casefold() in MISSING or key == "-1"}
    else:
        markers = {"", _class_key(str(unlabelled))}
    spellings: dict[str, str] = {}
    meanings = {
        cell: None if key in markers else spellings.setdefault(key, tidy(cell)) for cell, key in keys.items()
    }
    marked = [cell for cell in counts if cell and meanings[cell] is None]
    remedy = f"if that is a class, give {option('unlabelled', '')}"
    if not spellings:
        hint = f": {marked[0]!r} means unlabelled; {remedy}" if marked else ""
        raise fault(path, f"no row has a class in {place}{hint}")
    several_markers = len(marked) > 1 or "" in counts
    if marked and unlabelled is None and (len(spellings) == 1 or several_markers):
        left = ", which leaves only one class" if len(spellings) == 1 else ""
        rows = counted(counts[marked[0]], "row")
        warn(path, f"took {marked[0]!r} in {rows} for unlabelled{left}; {remedy}")
    for label in spellings.values():
        if re.fullmatch(SPREADSHEET_ERROR, label):
            warn(path, f"took {label!r} for a class; if it means none, give {option('unlabelled', label)}")
    for other, label in lookalikes(spellings.values()):
        if len(label) > 1:
            warn(path, f"{other!r} and {label!r} are different classes; spell them alike if they are one")
    return [meanings[cell] for cell in cells]


def _class_key(cell: str) -> str:
    return without_point(re.sub(r"^\+(?=\d)", "", tidy(cell).replace("−", "-")))
