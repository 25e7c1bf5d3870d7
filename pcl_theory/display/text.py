"""Values and users' names as plain text."""

import decimal
import re
from collections.abc import Container, Sequence
from fractions import Fraction
from typing import Any

UNDECIDED = "undecided"

# What moves the cursor, starts an escape sequence, reverses the line, or cannot be encoded.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MOST_LISTED = 8
_UNPRINTABLE = 10**4300  # Python writes 4,300 digits by default
_LONGEST_SHORT_BITS, _LONGEST_FRACTION_BITS = 40, 200


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write "1 run" or "2,000 runs"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[object]) -> str:
    """Write the first few of some names, and how many more there are."""
    more = len(names) - _MOST_LISTED
    return ", ".join(map(str, names if more < 2 else [*names[:_MOST_LISTED], f"and {more:,} more"]))


def printable(text: str) -> str:
    r"""Return text on one line that a terminal shows and does not obey.

    >>> print(printable("a\tb\x1b[2J"))
    a\tb\x1b[2J
    """
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def value_text(value: Any) -> str:
    """Write a value as people do: 1/2, (1/2, 1/2), undecided, λ/4 + 1/2."""
    if isinstance(value, tuple):
        return f"({', '.join(map(value_text, value))})"
    if isinstance(value, Fraction) or type(value) is int:
        top, bottom = map(integer_text, value.as_integer_ratio())
        return top if bottom == "1" else f"{top}/{bottom}"
    if hasattr(value, "as_expr"):
        try:
            return str(value.as_expr())
        except ValueError:  # Python refuses to write an integer of thousands of digits
            bits = max(factor.q.bit_length() for factor in value.coeffs())
            return f"(degree {value.degree()}, with fractions of about {bits * 3 // 10} digits)"
    return UNDECIDED if value is None else str(value)


def integer_text(number: int) -> str:
    """Write an integer of any length; `str` refuses thousands of digits."""
    return str(decimal.Decimal(int(number)))


def undecided_name(classes: Container[Any]) -> str:
    """Return what to call a tie, so that it is not taken for a class."""
    return f"{UNDECIDED} (tie)" if UNDECIDED in classes else UNDECIDED


def named(value: Any, law: Any) -> Any:
    """Return a value of a law, with a name in place of None."""
    return undecided_name(law.classes or law) if value is None else value


def fraction_text(number: Fraction) -> str:
    """Write a fraction, or only its length if it would fill the screen."""
    bits = number.denominator.bit_length()
    return str(number) if bits <= _LONGEST_FRACTION_BITS else f"(a fraction of about {bits * 3 // 10} digits)"


def is_short(number: Fraction | int) -> bool:
    """Return whether an exact number fits a table's cell."""
    return max(abs(number.numerator), number.denominator).bit_length() <= _LONGEST_SHORT_BITS


def short_number(number: Any) -> str:
    """Write a number exactly if that is short, and else after "≈"."""
    if number is None or is_short(number):
        return "-" if number is None else str(number)
    return f"≈ {float(number):.6g}" if 1e-300 < abs(number) < 1e300 else f"≈ {rounded(number, 6):e}"


def rounded(number: Fraction | float, digits: int, role: str = "") -> decimal.Decimal:
    """Return a finite number with so many significant digits. A "low" or "high" bound stays a bound."""
    direction = {"low": decimal.ROUND_FLOOR, "high": decimal.ROUND_CEILING}.get(role, decimal.ROUND_HALF_EVEN)
    context = decimal.Context(digits, direction, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    return context.divide(*number.as_integer_ratio())


def printable_number(number: Any) -> Any:
    """Return an equal number that Python can write."""
    is_long = isinstance(number, Fraction) and number.denominator >= _UNPRINTABLE
    return _LongFraction(number) if is_long else number


class _LongFraction(Fraction):
    """An exact number that prints rounded, and says so: Python refuses to write thousands of digits."""

    __slots__ = ()

    def __format__(self, specification: str) -> str:
        return format(rounded(self, 28), specification) if specification else f"about {rounded(self, 6):.5e}"

    def __str__(self) -> str:
        return format(self)

    def __repr__(self) -> str:
        return f"<Fraction: {self}>"
