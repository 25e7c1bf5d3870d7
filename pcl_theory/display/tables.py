"""A distribution as a table, for a terminal and for a notebook."""

import decimal
import html
import itertools
from fractions import Fraction
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pcl_theory.answers.distribution import Distribution

_MOST_ROWS = 40
_LONGEST_FRACTION_BITS = 200


def describe(law: "Distribution") -> str:
    """Say in a few words how a law was obtained."""
    return {
        "exact": "exact",
        "symbolic": "exact, as polynomials in λ",
        "float": f"float, relative error below {law.rounding:.1e}",
        "bounded": f"bounded, missing {float(law.missing):.3g}",
        "estimated": f"estimated, {len(law.repeats) or 1} repeat{'s' * (len(law.repeats) > 1)}",
        "simulated": f"simulated, {law.runs:,} run{'s' * (law.runs > 1)}",
    }[law.kind]


def value_text(value: Any) -> str:
    """Write a value as people do: 1/2, (1/2, 1/2), undecided."""
    if isinstance(value, tuple):
        return f"({', '.join(map(value_text, value))})"
    return "undecided" if value is None else str(value)


def cells(law: "Distribution", most: int | None = _MOST_ROWS) -> list[list[str]]:
    """Return a header and a row for each of the first `most` values."""
    header = {
        "exact": ["probability", "exactly"],
        "bounded": ["at least", "at most"],
        "estimated": ["estimate", "std. error"],
        "simulated": ["frequency", "std. error"],
    }.get(law.kind, ["probability"])
    rows = [[value_text(value), *_probability_cells(law, value)] for value in itertools.islice(law, most)]
    if len(rows) < len(law):
        rows.append([f"… {len(law) - len(rows):,} more", *[""] * len(header)])
    return [["value", *header], *rows]


def aligned(rows: list[list[str]]) -> str:
    """Return rows of cells as text in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def html_table(rows: list[list[str]], caption: str) -> str:
    """Return a header and rows of cells as HTML, in which users' text stays text."""
    body = "".join(
        "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"
        for tag, row in zip(itertools.chain(["th"], itertools.repeat("td")), rows, strict=False)
    )
    title = f"<caption>{html.escape(caption)}</caption>"
    return f'<table class="tex2jax_ignore mathjax_ignore">{title}{body}</table>'


def _probability_cells(law: "Distribution", value: Any) -> list[str]:
    probability = law[value]
    match law.kind:
        case "exact":
            return [f"{float(probability):.6g}", _fraction_text(probability)]
        case "symbolic":
            return [_polynomial_text(probability)]
        case "bounded":
            low, high = law.prob_bounds(value)
            return [_rounded(low, decimal.ROUND_FLOOR), _rounded(high, decimal.ROUND_CEILING)]
        case "float":
            return [f"{probability:.6g}"]
    return [f"{probability:.6g}", f"{law.prob_error(value):.2g}"]


def _rounded(bound: Fraction | float, direction: str) -> str:
    """Six digits, rounded outwards so that what is printed is a bound too."""
    return f"{float(decimal.Context(6, direction).divide(*bound.as_integer_ratio())):.6g}"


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
