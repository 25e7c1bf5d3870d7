"""Numbers, polynomials and tables as LaTeX, in which users' text stays text."""

import decimal
import functools
import math
import numbers
import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from pcl_theory.display.text import UNDECIDED, integer_text, is_short, printable, rounded, value_text
from pcl_theory.problem.numbers import as_count, as_fraction

Rows = Sequence[Sequence[Any]]

_FLOAT_DIGITS = 6
# What pdfLaTeX cannot read as it stands, and the commands for it in the same order.
_SYMBOLS = "αβγδεζηθικλμνξπρςστυφχψωϵϑϕϖϱΓΔΘΛΞΠΣΥΦΨΩ∆≤≥≠≈±×→∞∈⊆⌈⌉⌊⌋·"
_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma "
    "tau upsilon varphi chi psi omega epsilon vartheta phi varpi varrho Gamma Delta Theta Lambda Xi Pi Sigma "
    "Upsilon Phi Psi Omega Delta leq geq neq approx pm times to infty in "
    "subseteq lceil rceil lfloor rfloor cdot"
)
# TeX has no commands for the Greek letters that look like Latin ones.
_LIKE_LATIN = dict(zip("οΑΒΕΖΗΙΚΜΝΟΡΤΧ", "oABEZHIKMNOPTX", strict=True))
_GREEK = re.compile("([µ\u0370-\u03ff\u1f00-\u1fff\U0001d6a8-\U0001d7cb][\u0300-\u036f]*)")
_ACCENTS = {
    "\u0300": r"\grave{%s}",
    "\u0301": r"\acute{%s}",
    "\u0304": r"\bar{%s}",
    "\u0306": r"\breve{%s}",
    "\u0308": r"\ddot{%s}",
    "\u0313": r"\mbox{'}%s",
    "\u0314": r"\mbox{`}%s",
    "\u0345": r"{%s}_\iota",
}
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
        "ʹ": "'",  # the Greek numeral sign
        "−": r"\ensuremath{-}",
    }
)


def escape(text: str) -> str:
    r"""Return LaTeX that shows `text` as it is.

    >>> print(escape("λ_1 & 50%"))
    \ensuremath{\lambda}\_1 \& 50\%
    """
    parts = _GREEK.split(printable(unicodedata.normalize("NFC", text).replace("\n", " ")))
    escaped = "".join(_greek(part) if odd % 2 else part.translate(_ESCAPES) for odd, part in enumerate(parts))
    without_ligatures = re.sub("(?<=-)(?=-)|(?<=[!?])(?=`)", "{}", escaped)
    return re.sub("(\\w)\u0304", r"\\={\1}", without_ligatures)  # the bar of N̄


def _greek(text: str) -> str:
    """A Greek letter with any accents, in math mode. One that TeX's fonts lack, such as ϝ, is named."""
    letter, *marks = list(unicodedata.normalize("NFD" if text[0] in _SYMBOLS else "NFKD", text))
    if letter in _LIKE_LATIN:
        formula = "o" if letter == "ο" else rf"\mathrm{{{_LIKE_LATIN[letter]}}}"
    else:
        name = "" if letter == " " else unicodedata.name(letter, "?").split()[-1].lower()
        formula = _IN_MATH.get(ord(letter), rf"\mbox{{{name}}}")
    for mark in marks:
        formula = _ACCENTS.get(mark, r"\tilde{%s}" if mark in "\u0303\u0342" else "%s") % formula
    return rf"\ensuremath{{{formula}}}"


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
    if hasattr(answer, "table"):
        return answer.table().array()
    return _formula(answer if hasattr(answer, "free_symbols") else as_fraction(answer))


def array(header: Sequence[str], roles: Sequence[str], rows: Rows) -> str:
    """Return a column of values and columns of figures for math mode."""
    lines = [
        f"\\begin{{array}}{{c|{'l' * (len(header) - 1)}}}",
        " & ".join(rf"\text{{{escape(heading)}}}" for heading in header) + r" \\ \hline",
    ]
    for value, *figures in rows:
        formulas = [_figure(figure, None, role) for figure, role in zip(figures, roles[1:], strict=True)]
        lines.append(" & ".join([_array_value(value), *formulas]) + r" \\")
    return "\n".join([*lines, r"\end{array}"])


def tabular(
    header: Sequence[str], roles: Sequence[str], rows: Rows, *, digits: int | None, comment: str
) -> str:
    """Return a ``tabular`` that needs no package. `roles` are those of a table's columns."""
    if digits is not None:
        digits = as_count(digits, "digits", minimum=1)
    sides = ["l" if any(isinstance(row[i], str | bool) for row in rows) else "r" for i in range(len(header))]
    body = [[_cell(cell, digits, role) for cell, role in zip(row, roles, strict=True)] for row in rows]
    lines = [f"% {printable(comment)}"] if comment else []
    headings = [escape(heading.replace("_", " ")) for heading in header]
    lines += [f"\\begin{{tabular}}{{{''.join(sides)}}}", r"\hline", _line(headings), r"\hline"]
    return "\n".join([*lines, *map(_line, body), r"\hline", r"\end{tabular}"])


def _line(cells: list[str]) -> str:
    line = " & ".join(cells) + r" \\"
    if r"\frac" in line:
        line += "[3pt]"  # or the fractions of two rows touch
    # The end of the line above would take [ or * for its own argument.
    return f"{{}}{line}" if line.lstrip().startswith(("[", "*")) else line


def _cell(cell: Any, digits: int | None, role: str) -> str:
    if cell is None:
        return ""
    is_name = role == "name"
    if isinstance(cell, bool):
        return str(cell) if is_name else {True: "yes", False: "no"}[cell]
    if role == "short" and not is_short(cell):
        return rf"$\approx {_figure(Fraction(cell), digits or _FLOAT_DIGITS, role)}$"
    if isinstance(cell, tuple):
        parts = (UNDECIDED if part is None else _cell(part, digits, role) for part in cell)
        return f"({', '.join(parts)})"
    if isinstance(cell, float) and is_name:
        return escape(str(cell))
    if isinstance(cell, numbers.Real) or hasattr(cell, "as_expr"):
        return f"${_figure(cell, None if is_name else digits, role)}$"
    return escape(str(cell))


def _array_value(value: Any) -> str:
    if isinstance(value, Fraction):
        return _formula(value)
    if isinstance(value, tuple):
        return rf"\left({', '.join(map(_array_value, value))}\right)"
    return rf"\text{{{escape(value_text(value))}}}"


def _figure(number: Any, digits: int | None, role: str) -> str:
    """A number or a polynomial for math mode: exact if it is exact and no `digits` are asked for."""
    if hasattr(number, "as_expr"):
        return _formula(number if digits is None else number.as_expr().evalf(digits))
    if isinstance(number, numbers.Integral) or (isinstance(number, Fraction) and digits is None):
        return _formula(Fraction(number))
    if not isinstance(number, Fraction) and not math.isfinite(number):
        return {math.inf: r"\infty", -math.inf: r"-\infty"}.get(number, "-")
    places = min(digits or _FLOAT_DIGITS, 2) if role == "error" else digits or _FLOAT_DIGITS
    shortened = rounded(number, places, role)
    return _decimal(shortened if digits else shortened.normalize(), places)


def _decimal(number: decimal.Decimal, digits: int) -> str:
    if not number or -5 < number.adjusted() < max(digits, _FLOAT_DIGITS):
        return f"{number:f}"
    mantissa, exponent = f"{number:e}".split("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}"


def _formula(number: Any) -> str:
    if not isinstance(number, Fraction):
        return _printer().doprint(number.as_expr())
    if number.denominator == 1:
        return integer_text(number.numerator)
    top, bottom = map(integer_text, abs(number).as_integer_ratio())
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
