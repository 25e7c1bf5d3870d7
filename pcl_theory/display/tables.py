"""Tables for a terminal and for a notebook, and the rows of a law."""

import decimal
import html
import itertools
import re
from collections.abc import Container, Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pcl_theory.answers.distribution import Distribution

UNDECIDED = "undecided"

Rows = Iterable[Sequence[Any]]

# What moves the cursor, starts an escape sequence, reverses the line, or cannot be encoded.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MOST_ROWS = 40
_LONGEST_FRACTION_BITS = 200


def describe(law: "Distribution") -> str:
    """Say in a few words how a law was obtained."""
    return {
        "exact": "exact",
        "symbolic": "exact, as polynomials in λ",
        "float": f"float, relative error below {law.rounding:.1e}",
        "bounded": f"bounded, missing {float(law.missing):.3g}",
        "estimated": f"estimated, {counted(len(law.repeats) or 1, 'repeat')}",
        "simulated": f"simulated, {counted(law.runs, 'run')}",
    }[law.kind]


def counted(count: int, noun: str) -> str:
    """Write "1 run" or "2,000 runs"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def printable(text: str) -> str:
    r"""Return text on one line that a terminal shows and does not obey.

    >>> print(printable("a\tb\x1b[2J"))
    a\tb\x1b[2J
    """
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def value_text(value: Any) -> str:
    """Write a value as people do: 1/2, (1/2, 1/2), undecided."""
    if isinstance(value, tuple):
        return f"({', '.join(map(value_text, value))})"
    if isinstance(value, Fraction) or type(value) is int:
        top, bottom = map(integer_text, value.as_integer_ratio())
        return top if bottom == "1" else f"{top}/{bottom}"
    return UNDECIDED if value is None else str(value)


def integer_text(number: int) -> str:
    """Write an integer of any length; `str` refuses thousands of digits."""
    return str(decimal.Decimal(int(number)))


def undecided_name(classes: Container[Any]) -> str:
    """Return what to call a tie, so that it is not taken for a class."""
    return f"{UNDECIDED} (tie)" if UNDECIDED in classes else UNDECIDED


def named(value: Any, law: "Distribution") -> Any:
    """Return a value of a law, with a name in place of None."""
    return undecided_name(law.classes or law) if value is None else value


def law_table(law: "Distribution") -> tuple[list[str], list[list[Any]]]:
    """Return a header, and for each value its probability with any bounds or standard error, as numbers."""
    header = ["value", "probability"]
    rows = [[named(value, law), probability] for value, probability in law.items()]
    if law.kind == "bounded":
        header += ["low", "high"]
        rows = [[*row, *law.prob_bounds(value)] for row, value in zip(rows, law, strict=True)]
    elif law.kind in ("estimated", "simulated"):
        header += ["error"]
        rows = [[*row, law.prob_error(value)] for row, value in zip(rows, law, strict=True)]
    return header, rows


def probability_header(law: "Distribution") -> list[str]:
    """Return headings for a law's numbers that say what kind of numbers they are."""
    return {
        "bounded": ["at least", "at most"],
        "estimated": ["estimate", "std. error"],
        "simulated": ["frequency", "std. error"],
    }.get(law.kind, ["probability"])


def cells(law: "Distribution", most: int | None = _MOST_ROWS) -> list[list[str]]:
    """Return a header and a row for each of the first `most` values."""
    header = ["probability", "exactly"] if law.kind == "exact" else probability_header(law)
    rows = [
        [value_text(named(value, law)), *_probability_cells(law, value)]
        for value in itertools.islice(law, most)
    ]
    if len(rows) < len(law):
        rows.append([f"… {len(law) - len(rows):,} more", *[""] * len(header)])
    return [["value", *header], *rows]


def aligned(rows: Rows) -> str:
    """Return rows of cells as text in aligned columns; floats get six significant digits."""
    lines = [[printable(cell_text(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(_padded, line, widths)).rstrip() for line in lines)


def cell_text(cell: Any) -> str:
    """Write a float with six significant digits, and anything else as `value_text` does."""
    if isinstance(cell, str):
        return cell
    return f"{cell:.6g}" if isinstance(cell, float) else value_text(cell)


def rounded(number: Fraction | float, digits: int, direction: str) -> decimal.Decimal:
    """Return a finite number with so many significant digits, rounded in one of `decimal`'s directions."""
    context = decimal.Context(digits, direction, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    return context.divide(*number.as_integer_ratio())


def rounding_of(heading: str) -> str:
    """Return the direction in which to round a column: outwards for bounds, so that they stay bounds."""
    if heading == "at least" or heading.split("_")[-1] == "low":
        return decimal.ROUND_FLOOR
    if heading == "at most" or heading.split("_")[-1] == "high":
        return decimal.ROUND_CEILING
    return decimal.ROUND_HALF_EVEN


def html_table(rows: list[list[str]], caption: str) -> str:
    """Return a header and rows of cells as HTML, in which users' text stays text."""
    body = "".join(
        "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"
        for tag, row in zip(itertools.chain(["th"], itertools.repeat("td")), rows, strict=False)
    )
    title = f"<caption>{html.escape(caption)}</caption>"
    return f'<table class="tex2jax_ignore mathjax_ignore">{title}{body}</table>'


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _probability_cells(law: "Distribution", value: Any) -> list[str]:
    probability = law[value]
    match law.kind:
        case "exact":
            return [f"{float(probability):.6g}", _fraction_text(probability)]
        case "symbolic":
            return [_polynomial_text(probability)]
        case "bounded":
            low, high = law.prob_bounds(value)
            return [_bound_text(low, decimal.ROUND_FLOOR), _bound_text(high, decimal.ROUND_CEILING)]
        case "float":
            return [f"{probability:.6g}"]
    return [f"{probability:.6g}", f"{law.prob_error(value):.2g}"]


def _bound_text(bound: Fraction | float, direction: str) -> str:
    """Six digits, rounded outwards so that what is printed is a bound too."""
    return f"{float(rounded(bound, 6, direction)):.6g}"


def _polynomial_text(probability: Any) -> str:
    try:
        return str(probability.as_expr())
    except ValueError:  # Python refuses to write an integer of thousands of digits
        bits = max(factor.q.bit_length() for factor in probability.coeffs())
        return f"(degree {probability.degree()}, with fractions of about {bits * 3 // 10} digits)"


def _fraction_text(probability: Fraction) -> str:
    bits = probability.denominator.bit_length()
    return (
        str(probability)
        if bits <= _LONGEST_FRACTION_BITS
        else f"(a fraction of about {bits * 3 // 10} digits)"
    )
