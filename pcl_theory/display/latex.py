"""Numbers, polynomials and tables as LaTeX, in which users' text stays text."""

import decimal
import functools
import math
import numbers
import re
import unicodedata
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from pcl_theory.display import tables
from pcl_theory.problem.numbers import as_count, as_fraction

if TYPE_CHECKING:
    from pcl_theory.answers.distribution import Distribution

_FLOAT_DIGITS = 6
_NAME_COLUMNS = ("value", "vertex", "class")
# What pdfLaTeX cannot read as it stands, and the commands for it in the same order.
_SYMBOLS = "αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ≤≥≠≈±×→∞∈⊆⌈⌉⌊⌋·"
_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma "
    "tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega leq geq "
    "neq approx pm times to infty in subseteq lceil rceil lfloor rfloor cdot"
)
_IN_MATH = {ord(sign): f"\\{name}" for sign, name in zip(_SYMBOLS, _COMMANDS.split(), strict=True)}
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        **{chr(sign): f"\\ensuremath{{{command}}}" for sign, command in _IN_MATH.items()},
        **{digit: f"\\ensuremath{{^{unicodedata.digit(digit)}}}" for digit in "⁰¹²³⁴⁵⁶⁷⁸⁹"},
        **{digit: f"\\ensuremath{{_{unicodedata.digit(digit)}}}" for digit in "₀₁₂₃₄₅₆₇₈₉"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": r"\ensuremath{-}",
    }
)


def escape(text: str) -> str:
    r"""Return LaTeX that shows `text` as it is.

    >>> print(escape("λ_1 & 50%"))
    \ensuremath{\lambda}\_1 \& 50\%
    """
    escaped = tables.printable(unicodedata.normalize("NFC", text).replace("\n", " ")).translate(_ESCAPES)
    without_ligatures = re.sub("(?<=-)(?=-)|(?<=[!?])(?=`)", "{}", escaped)
    return re.sub("(\\w)\u0304", r"\\={\1}", without_ligatures)  # the bar of N̄


def latex(answer: Any) -> str:
    r"""Return a number or a polynomial as a LaTeX formula, or a law as an ``array`` for math mode.

    Parameters
    ----------
    answer : number, sympy.Poly or Distribution
        Fractions may have any length. A law in floats gets 6 digits, and its bounds or standard errors.

    Returns
    -------
    str
        The formula, without dollars. An array needs the package amsmath.

    Examples
    --------
    >>> print(latex(Fraction(-3, 4)))
    - \frac{3}{4}
    """
    if not (isinstance(answer, Mapping) and hasattr(answer, "kind")):
        return _formula(answer if hasattr(answer, "free_symbols") else as_fraction(answer))
    header, rows = _law_rows(answer)  # type: ignore[arg-type]
    lines = [
        f"\\begin{{array}}{{c|{'l' * (len(header) - 1)}}}",
        " & ".join(rf"\text{{{heading}}}" for heading in header) + r" \\ \hline",
    ]
    for value, *figures in rows:
        formulas = [_figure(figure, None, name) for figure, name in zip(figures, header[1:], strict=True)]
        lines.append(" & ".join([_array_value(value), *formulas]) + r" \\")
    return "\n".join([*lines, r"\end{array}"])


def law_tabular(law: "Distribution", digits: int | None) -> str:
    """Return a law as a ``tabular``, under headings that say what kind of numbers it has."""
    return tabular(*_law_rows(law), digits=digits, comment=tables.describe(law))


def tabular(header: Sequence[str], rows: tables.Rows, *, digits: int | None = None, comment: str = "") -> str:
    """Return a ``tabular`` that needs no package.

    Fractions are exact unless `digits` is given, and always as a value, vertex or class. None is a gap.
    An underscore in a heading is a space.
    """
    if digits is not None:
        digits = as_count(digits, "digits", minimum=1)
    rows = list(rows)
    sides = ["l" if any(isinstance(row[i], str | bool) for row in rows) else "r" for i in range(len(header))]
    body = [[_cell(cell, digits, name) for cell, name in zip(row, header, strict=True)] for row in rows]
    lines = [f"% {tables.printable(comment)}"] if comment else []
    lines += [
        f"\\begin{{tabular}}{{{''.join(sides)}}}",
        r"\hline",
        _line([escape(name.replace("_", " ")) for name in header]),
        r"\hline",
    ]
    return "\n".join([*lines, *map(_line, body), r"\hline", r"\end{tabular}"])


class Formula:
    """A cell of a `tabular` that is LaTeX for math mode already."""

    def __init__(self, source: str) -> None:
        self.source = source


def approximately(number: Fraction | int, digits: int | None) -> Formula:
    """Return a cell for an exact number that is too long to be shown whole."""
    return Formula(rf"\approx {_figure(Fraction(number), digits or _FLOAT_DIGITS, '')}")


def _law_rows(law: "Distribution") -> tuple[list[str], list[list[Any]]]:
    rows = tables.law_table(law)[1]
    if law.kind == "bounded":
        rows = [[value, low, high] for value, _, low, high in rows]
    return ["value", *tables.probability_header(law)], rows


def _line(cells: list[str]) -> str:
    line = " & ".join(cells) + r" \\"
    if r"\frac" in line:
        line += "[3pt]"  # or the fractions of two rows touch
    # The end of the line above would take [ or * for its own argument.
    return f"{{}}{line}" if line.lstrip().startswith(("[", "*")) else line


def _cell(cell: Any, digits: int | None, heading: str) -> str:
    if cell is None:
        return ""
    is_name = heading in _NAME_COLUMNS
    if isinstance(cell, bool):
        return str(cell) if is_name else {True: "yes", False: "no"}[cell]
    if isinstance(cell, Formula):
        return f"${cell.source}$"
    if isinstance(cell, tuple):
        parts = (tables.UNDECIDED if part is None else _cell(part, digits, heading) for part in cell)
        return f"({', '.join(parts)})"
    if isinstance(cell, float) and is_name:
        return escape(str(cell))
    if isinstance(cell, numbers.Real) or hasattr(cell, "as_expr"):
        return f"${_figure(cell, None if is_name else digits, heading)}$"
    return escape(str(cell))


def _array_value(value: Any) -> str:
    if isinstance(value, Fraction):
        return _formula(value)
    if isinstance(value, tuple):
        return rf"\left({', '.join(map(_array_value, value))}\right)"
    return rf"\text{{{escape(tables.value_text(value))}}}"


def _figure(number: Any, digits: int | None, heading: str) -> str:
    """A number or a polynomial for math mode: exact if it is exact and no `digits` are asked for."""
    if hasattr(number, "as_expr"):
        return _formula(number if digits is None else number.as_expr().evalf(digits))
    if isinstance(number, numbers.Integral) or (isinstance(number, Fraction) and digits is None):
        return _formula(Fraction(number))
    if not isinstance(number, Fraction) and not math.isfinite(number):
        return {math.inf: r"\infty", -math.inf: r"-\infty"}.get(number, "-")
    places = min(digits or _FLOAT_DIGITS, 2) if heading.endswith("error") else digits or _FLOAT_DIGITS
    rounded = tables.rounded(number, places, tables.rounding_of(heading))
    return _decimal(rounded if digits else rounded.normalize(), places)


def _decimal(number: decimal.Decimal, digits: int) -> str:
    if not number or -5 < number.adjusted() < max(digits, _FLOAT_DIGITS):
        return f"{number:f}"
    mantissa, exponent = f"{number:e}".split("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}"


def _formula(number: Any) -> str:
    if not isinstance(number, Fraction):
        return _printer().doprint(number.as_expr())
    if number.denominator == 1:
        return tables.integer_text(number.numerator)
    top, bottom = map(tables.integer_text, abs(number).as_integer_ratio())
    fraction = rf"\frac{{{top}}}{{{bottom}}}"
    return f"- {fraction}" if number < 0 else fraction


@functools.cache
def _printer() -> Any:
    """Sympy's printer, which by itself fails on integers of thousands of digits, and leaves λ as it is."""
    from sympy.printing.latex import LatexPrinter

    class Printer(LatexPrinter):
        def _print_Rational(self, number: Any) -> str:
            return _formula(Fraction(int(number.p), int(number.q)))

        def _print_Symbol(self, symbol: Any, style: str = "plain") -> str:
            return (
                _IN_MATH[ord(symbol.name)]
                if symbol.name in set(_SYMBOLS)
                else super()._print_Symbol(symbol, style)
            )

    return Printer()
