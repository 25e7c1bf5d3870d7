"""Numbers as people write them: 0.5, 0,5, 1.234,5, 1e-3, 1/3."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np

from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_fraction

Weight = float | Fraction

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "?"})
"""What programs write for no value, in lower case."""

SPREADSHEET_ERROR = "#(N/A|NV|N/D|[A-Z/0¡¿]+[!?])"
"""The pattern of what a failed formula leaves in its cell."""

EITHER_MARK = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
"""1,234 is a little over one, or over a thousand."""

# With an exponent, as in 1,234E-05, a mark never groups thousands.
_NUMERALS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+(?!.*[eE]))(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?|[-+]?\d+/0*[1-9]\d*",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_PLAIN_SIGNS = re.compile(r"[-+0-9.eE]*")
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def plain_number(cell: str, mark: str) -> str | None:
    """Return a number as Python writes it, given its decimal mark; None if the cell is not one.

    >>> plain_number("−1.234,5", ","), plain_number("1,5", ".")
    ('-1234.5', None)
    """
    if not cell.isascii():
        # Only other widths of the same signs: 10² must not become 102.
        cell = "".join(_narrow(character) for character in cell).replace("−", "-")
    return cell.translate(_TO_PLAIN[mark]) if _NUMERALS[mark].fullmatch(cell) else None


def _narrow(character: str) -> str:
    wide = unicodedata.east_asian_width(character) == "F" or character.isspace()
    return unicodedata.normalize("NFKC", character) if wide else character


def is_number(cell: str) -> bool:
    """Return whether a cell is a number with either decimal mark."""
    return bool(plain_number(cell, ".") or plain_number(cell, ","))


def as_float(plain: str) -> float:
    """Return the float nearest to a plain number or fraction."""
    numerator, _, denominator = plain.partition("/")
    return float(numerator) / float(denominator or 1)


def plain_floats(cells: Sequence[str]) -> np.ndarray | None:
    """Return a column of plain numbers such as -1.5e3 at once; None if any cell needs a closer look."""
    try:
        return np.array(cells, dtype=float) if _PLAIN_SIGNS.fullmatch("".join(cells)) else None
    except ValueError:
        return None


def as_weight(cell: str, mark: str = ".") -> Weight:
    """Return a weight without loss: a float if that prints as the same number, and else a Fraction.

    >>> as_weight("0,070", ","), as_weight("1/3")
    (0.07, Fraction(1, 3))
    """
    plain = plain_number(cell, mark)
    if plain is None:
        raise InputValueError(f"the weight {cell!r} is not a finite number")
    rounded = as_float(plain)
    if rounded < 0:
        raise InputValueError(f"the weight {cell} is negative; weights must be at least 0")
    if plain == repr(rounded) or plain in (f"{rounded:.18e}", f"{rounded:.17g}"):  # as NumPy and C print it
        return rounded
    exact = as_fraction(plain, "a weight")
    return rounded if "/" not in plain and Decimal(repr(rounded)) == Decimal(plain) else exact
