"""Which column holds classes, and what its cells mean."""

import re
from collections.abc import Sequence

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault
from pcl_sim.files.names import column_key, matching, spelled_alike, tidy, without_point
from pcl_sim.files.numerals import MISSING, SPREADSHEET_ERROR, is_number
from pcl_sim.files.sheet import Column
from pcl_theory.problem.errors import option

# In order of preference: Gephi's tables have Id, Label (the vertex's name) and a class.
CLASS_NAMES = ("class(es)?|classlabel", "labels?", "category|community|group|team|target")


def names_column(cells: Sequence[str], wanted: Column | None, usual: Sequence[str]) -> bool:
    """Return whether a row holds the name that the user gave or, without one, a usual name."""
    if isinstance(wanted, str) and not wanted.strip().isdecimal():
        return bool(matching(cells, wanted.strip()))
    return any(re.fullmatch(name, column_key(cell)) for name in usual for cell in cells)


def as_classes(
    path: PathLike, cells: Sequence[str], place: str, unlabelled: str | None, ignore_case: bool | None
) -> list[str | None]:
    """Return the class in each cell, or None; `place` says in a message where the cells are.

    One class has one spelling: 1, +1 and 1.0 are the same.
    """
    keys = {cell: _class_key(cell) for cell in dict.fromkeys(cells)}
    if unlabelled is None:
        markers = {key for key in keys.values() if key.casefold() in MISSING or key == "-1"}
        _check_markers(path, place, keys, markers)
    else:
        markers = {"", _class_key(str(unlabelled))}
    keys = {cell: key for cell, key in keys.items() if key not in markers}
    if not keys:
        raise fault(path, f"no row has a class in {place}; see {option('unlabelled')} for what means none")
    # Single letters may well differ by their case, as in handwriting or genetics.
    words = [key for key in keys.values() if len(key) > 1 or ignore_case]
    alike = dict(zip(words, spelled_alike(path, words, ignore_case), strict=True))
    spellings: dict[str, str] = {}
    meanings = {cell: spellings.setdefault(alike.get(key, key), tidy(cell)) for cell, key in keys.items()}
    return [meanings.get(cell) for cell in cells]


def _check_markers(path: PathLike, place: str, keys: dict[str, str], markers: set[str]) -> None:
    """Refuse a spreadsheet's error, and a marker that is like the classes if more speaks against it."""
    classes = set(keys.values()) - markers
    doubted = len(classes) == 1 or len(markers) > 1 or any(cell.startswith("+") for cell in keys)
    like_the_classes = {
        "-1": all(map(is_number, classes)),
        "na": all(len(key) <= 3 and key.isupper() for key in classes),  # North America, Namibia
        "none": not any(map(is_number, classes)),
    }
    for key in keys.values():
        failed = key in classes and re.fullmatch(SPREADSHEET_ERROR, key)
        if failed or (classes and doubted and like_the_classes.get(key.casefold())):
            effect = ", which leaves only one class" if len(classes) == 1 else ""
            # The option names one marker, and the others would then be classes.
            if_not = "empty those cells" if markers - {"", key} else f"give {option('unlabelled', key)}"
            remedy = f"if that is a class, give {option('unlabelled', '')}, and else {if_not}"
            raise fault(path, f"{key!r} in {place} may mean unlabelled{effect}; {remedy}")


def _class_key(cell: str) -> str:
    return without_point(re.sub(r"^\+(?=\d)", "", tidy(cell).replace("−", "-")))
