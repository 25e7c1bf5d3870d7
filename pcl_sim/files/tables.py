"""Tables of features with a column of classes, most of whose cells may be blank."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, option, warn
from pcl_sim.files.labels import CLASS_NAMES, classes, names_column
from pcl_sim.files.numerals import MISSING, as_float, is_number, plain_floats, plain_number
from pcl_sim.files.records import SPACES
from pcl_sim.files.sheet import Column, Layout, Sheet, read_sheet

# What ``pcl classify`` appends. In a table that has been through it, they are not features.
_RESULTS = ("prediction", "confidence", "agreement", "status")
_EARLIER_RESULT = rf"({'|'.join(_RESULTS)})\d*|(probability|domination).*"
_ID_NAME = re.compile(
    r"(?i:#|id|idx|index|row|rowid|no\.?|nr\.?|unnamed: 0|id[ _.-].+|.+[ _.-](id|no\.?|nr\.?))|.*[a-z]I[dD]"
)
# These are ids only if no value comes twice.
_THING_NAME = "(sample|subject|patient|customer|user|item|record|case|serial|key|code|name)(id|no|number)?"
# 12%, $5, (3.5), 3.5-, 70 kg, <0.1 and inf are meant as numbers, so they must not pass for text.
_ALMOST_NUMBER = re.compile(r"[-+($€£¥<>~ ]*\d[\d.,]*( ?[-%)$€£¥°]| [^\W\d]{1,3})?|[-+]?inf(inity)?", re.I)
_DATE = re.compile(r"\d\d?\.\d\d?\.(\d\d){1,2}|\d{4}\.\d\d\.\d\d")
_COORDINATE = r"([a-mo-z]|f(eat(ure)?)?|dim|pc|var)\d*"
_FEWEST_COUNTED = 10
_MOST_LONE_CLASSES = 30


@dataclass(frozen=True)
class Table:
    """A table, ready for ``ParticleCompetitionClassifier(unlabelled=None).fit(features, labels)``.

    Attributes
    ----------
    features : ndarray of shape (rows, features)
    labels : ndarray of objects
        Each row's class as text, or None.
    feature_names : list of str
    ignored : dict
        For each column that is neither a feature nor the classes, the reason.
    """

    features: np.ndarray
    labels: np.ndarray
    feature_names: list[str]
    ignored: dict[str, str]
    _sheet: Sheet = field(repr=False)
    _decimal: str = field(repr=False)


def read_table(
    path: PathLike,
    label_column: Column | None = None,
    *,
    features: Sequence[Column] | None = None,
    ignore: Sequence[Column] = (),
    unlabelled: str | None = None,
    **layout: Any,
) -> Table:
    """Read a CSV, TSV or other text table of features and classes; it may be compressed.

    Options that are left out are found from the file. Where it could be read in two ways, a ValueError
    names the line and the option to give.

    Parameters
    ----------
    path : str or path
    label_column : str or int, optional
        The column of classes, by name or by number from 1; by default one named class or label.
    features, ignore : sequence of str or int, optional
        The columns to use, or to leave out. By default all numeric columns but ids are used.
    unlabelled : str, optional
        The only class that means none, besides an empty cell. By default -1, NA, NaN, None and ? do.
    encoding : str, default "utf-8"
    delimiter : str, optional
        One character, "tab" or "space".
    decimal : {".", ","}, optional
    header : bool, optional
        Whether the first row names the columns.
    skip_rows : int, optional
        The number of lines above the table.
    comments : str, optional
        What starts a comment line; "" for nothing. By default #, % and // do.
    """

    def recognise(cells: list[str]) -> bool | None:
        return (len(cells) > 1 and names_column(cells, label_column, CLASS_NAMES[:2])) or None

    sheet = read_sheet(path, Layout(**layout), recognise)
    if len(sheet.columns) < 2:
        raise fault(path, f"there is only one column; if there should be more, give {option('delimiter')}")
    sheet.refuse_numbered_header(only_above_text=False)
    target = _label_column(sheet, label_column)
    if sheet.delimiter == SPACES and target < len(sheet.columns) - 1 and "" in sheet.columns[-1]:
        cause = "a cell is missing, and spaces do not show which; write NA for no class, or save as CSV"
        raise sheet.fault(sheet.columns[-1].index(""), cause)
    others = [column for column in range(len(sheet.columns)) if column != target]
    reasons = dict.fromkeys(map(sheet.find, ignore), "as asked")
    if features is None:
        reasons |= _non_features(sheet, [column for column in others if column not in reasons])
    else:
        chosen = set(map(sheet.find, features))
        if target in chosen:
            raise fault(path, f"column {sheet.title(target)} holds the classes, so it cannot be a feature")
        reasons |= {column: "as asked" for column in others if column not in chosen}
    used = [column for column in others if column not in reasons]
    if not used:
        left_out = ", ".join(f"{sheet.title(column)} ({reason})" for column, reason in reasons.items())
        raise fault(path, f"no column of numbers is left besides {left_out}; see {option('features')}")
    mark, labels = sheet.decimal_mark(used), classes(sheet, target, unlabelled)
    counts = Counter(filter(None, labels))
    if len(counts) > max(_MOST_LONE_CLASSES, counts.total() / 2):
        warn(path, f"column {sheet.title(target)} has {len(counts):,} classes; see {option('label_column')}")
    return Table(
        np.column_stack([_numbers(sheet, column, mark) for column in used]),
        np.array(labels, dtype=object),
        [sheet.name(column) for column in used],
        {sheet.name(column): reasons[column] for column in others if column in reasons},
        sheet,
        mark,
    )


def _label_column(sheet: Sheet, wanted: Column | None) -> int:
    if wanted is not None:
        return sheet.find(wanted)
    named = sheet.named("|".join(CLASS_NAMES[:2]))
    if len(named) != 1:
        hint = "; an edge list needs a file of labels instead" * (
            sheet.names is None and len(sheet.columns) < 4
        )
        remedy = f"say with {option('label_column')} which of the columns {sheet.titles()} has the classes"
        raise fault(sheet.path, remedy + hint)
    return named[0]


def _non_features(sheet: Sheet, columns: Sequence[int]) -> dict[int, str]:
    """The reason for each of these columns that holds no feature."""
    earlier = sheet.named(_EARLIER_RESULT) if all(map(sheet.named, _RESULTS)) else []
    reasons = {}
    for column in columns:
        if all(cell.casefold() in MISSING for cell in sheet.columns[column]):
            reasons[column] = "empty"
        elif column in earlier:
            reasons[column] = "an earlier result"
        elif _is_named_id(sheet, column):
            reasons[column] = "an id"
        elif _is_text(sheet.columns[column]):
            reasons[column] = "text"
    coordinates = sheet.named(_COORDINATE)
    remaining = [column for column in columns if column not in reasons and column not in coordinates]
    for column in remaining:
        cells = sheet.columns[column]
        if len(reasons) < len(columns) - 1 and (_counts_rows(cells, first=column == 0) or _are_codes(cells)):
            reasons[column] = "an id"
            warn(sheet.path, f"took column {sheet.title(column)} for an id; {option('features')} can name it")
    return reasons


def _is_text(cells: Sequence[str]) -> bool:
    """Whether fewer than half of the values are meant as numbers."""
    if plain_floats(cells) is not None:
        return False
    counts = Counter(cell for cell in cells if cell.casefold() not in MISSING)
    undated = ((cell, n) for cell, n in counts.items() if not _DATE.fullmatch(cell))
    numbers = sum(n for cell, n in undated if is_number(cell) or _ALMOST_NUMBER.fullmatch(cell))
    return 2 * numbers < counts.total()


def _is_named_id(sheet: Sheet, column: int) -> bool:
    cells = sheet.columns[column]
    if not sheet.names or any("." in cell for cell in cells if not cell.endswith(".0")):
        return False
    if column in sheet.named(_THING_NAME) and len(set(filter(str.isdecimal, cells))) == len(cells):
        return True
    return bool(_ID_NAME.fullmatch(sheet.names[column])) or (column == 0 and not sheet.names[column])


def _counts_rows(cells: Sequence[str], *, first: bool) -> bool:
    """Whether whole numbers rise by one all the way down; in the first column, by anything."""
    if len(cells) < _FEWEST_COUNTED or not all(cell.isdecimal() for cell in cells):
        return False
    rises = np.diff(np.array(cells, dtype=float))
    return bool((rises > 0).all() if first else (rises == 1).all())


def _are_codes(cells: Sequence[str]) -> bool:
    """Whether whole numbers have leading zeros, as 007 and postcodes do; an hour such as 07 is too short."""
    return all(map(str.isdecimal, cells)) and any(len(cell) > 2 and cell[0] == "0" for cell in cells)


def _numbers(sheet: Sheet, column: int, mark: str) -> np.ndarray:
    cells = sheet.columns[column]
    if mark != "." or (values := plain_floats(cells)) is None:
        known = {cell: as_float(plain_number(cell, mark) or "nan") for cell in set(cells)}
        values = np.array([known[cell] for cell in cells])
    faulty = np.flatnonzero(~np.isfinite(values))
    if len(faulty):
        row = int(faulty[0])
        cause = f"has {cells[row]!r}, which is not a finite number" if cells[row] else "is empty"
        more = f" (the first of {len(faulty):,} such cells)" if len(faulty) > 1 else ""
        raise sheet.fault(
            row,
            f"column {sheet.title(column)} {cause}{more}; mend or delete the row, "
            f"or leave the column out with {option('ignore', sheet.name(column))}",
        )
    return values
