"""Which columns of a table are no features: ids, text, dates, and what ``pcl classify`` added."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from pcl_sim.files.faults import fault
from pcl_sim.files.names import without_point
from pcl_sim.files.numerals import MISSING, is_number, plain_floats
from pcl_sim.files.sheet import Sheet
from pcl_theory.problem.errors import InputValueError, option

# What ``pcl classify`` appends. In a table that has been through it, they are not features.
_RESULTS = ("prediction", "confidence", "agreement", "status")
_EARLIER_RESULT = rf"({'|'.join(_RESULTS)})\d*|(probability|domination).*"
_ID_NAME = re.compile(r"(?i:#|id|rowid|unnamed: 0|id[ _.-].+|.+[ _.-]id)|.*[a-z]I[dD]")
# These are ids only if no value comes twice. NO is also a gas, and an index may be a measurement.
_NUMBER_NAME = re.compile(r"idx|index|row|(.+[ _.-])?n[or]\.?", re.IGNORECASE)
_THING_NAME = "(sample|subject|patient|customer|user|item|record|case|serial|key|code|name)(id|no|number)?"
# 12%, $5, (3.5), 3.5-, 70 kg, <0.1 and inf are meant as numbers, so they must not pass for text.
_ALMOST_NUMBER = re.compile(r"[-+($€£¥<>~ ]*\d[\d.,]*( ?[-%)$€£¥°]| [^\W\d]{1,3})?|[-+]?inf(inity)?", re.I)
_DATE = re.compile(r"\d\d?\.\d\d?\.(\d\d){1,2}|\d{4}\.\d\d\.\d\d")
_DATE_NAME = "date.*|.*(date|day|datum)|timestamp"
_COORDINATE = r"([a-mo-z]|f(eat(ure)?)?|dim|pc|var)\d*"
_FEWEST_COUNTED = 10


def non_features(sheet: Sheet, columns: Sequence[int]) -> dict[int, str]:
    """Return the reason for each of these columns that holds no feature."""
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
        elif _are_serial_dates(sheet, column):
            reasons[column] = "dates"
    coordinates = sheet.named(_COORDINATE)
    remaining = [column for column in columns if column not in reasons and column not in coordinates]
    for column in remaining:
        if len(reasons) < len(columns) - 1 and _is_unnamed_id(sheet, column):
            reasons[column] = "an id"
    return reasons


def _is_text(cells: Sequence[str]) -> bool:
    """Whether fewer than half of the values are meant as numbers."""
    if plain_floats(cells) is not None:
        return False
    counts = Counter(cell for cell in cells if cell.casefold() not in MISSING)
    undated = ((cell, n) for cell, n in counts.items() if not _DATE.fullmatch(cell))
    numbers = sum(n for cell, n in undated if is_number(cell) or _ALMOST_NUMBER.fullmatch(cell))
    return 2 * numbers < counts.total()


def _are_serial_dates(sheet: Sheet, column: int) -> bool:
    """Whether a column named like a date holds a spreadsheet's count of days, from 1954 to 2064."""
    if column not in sheet.named(_DATE_NAME):
        return False
    days = plain_floats([cell.replace(",", ".") for cell in sheet.columns[column] if cell])
    return days is not None and bool(((days > 20_000) & (days < 60_000)).all())


def _is_named_id(sheet: Sheet, column: int) -> bool:
    """Whether the name says id, and the values allow it."""
    if not sheet.names:
        return False
    name = sheet.names[column]
    says_id = bool(_ID_NAME.fullmatch(name)) or (column == 0 and not name)
    says_thing = column in sheet.named(_THING_NAME)
    if not (says_id or says_thing or _NUMBER_NAME.fullmatch(name)):
        return False
    cells = [without_point(cell) for cell in sheet.columns[column] if cell.casefold() not in MISSING]
    if _is_text(cells):
        return not says_thing and not any("." in cell for cell in cells)
    if any(is_number(cell) and not cell.isdecimal() for cell in cells):
        return False
    if says_id or len(set(cells)) < len(cells):
        return says_id
    numbers = np.array(cells, dtype=float) if all(map(str.isdecimal, cells)) else np.zeros(2)
    # Rows may be left out or shuffled, but not both.
    if not (says_thing or (np.diff(numbers) > 0).all() or np.ptp(numbers) == len(cells) - 1):
        raise _doubtful_id(sheet, column)
    return True


def _is_unnamed_id(sheet: Sheet, column: int) -> bool:
    """Whether whole numbers count the rows, or are codes such as 007; an hour such as 07 is too short."""
    cells = sheet.columns[column]
    if not all(map(str.isdecimal, cells)):
        return False
    if any(len(cell) > 2 and cell[0] == "0" for cell in cells):
        return True
    if len(cells) < _FEWEST_COUNTED:
        return False
    steps = np.diff(np.array(cells, dtype=float))
    if column == 0 and steps.min() > 0 and steps.max() > 1:  # ids with gaps, or the table is sorted by it
        raise _doubtful_id(sheet, column)
    return bool((steps == 1).all())


def _doubtful_id(sheet: Sheet, column: int) -> InputValueError:
    remedy = f"give {option('ignore', sheet.name(column))}, or list the columns with {option('features')}"
    return fault(sheet.path, f"column {sheet.title(column)} may be an id or a feature; {remedy}")
