"""Tables for the terminal, pandas and LaTeX."""

from fractions import Fraction as F

import pandas as pd
import pytest
import sympy

from pcl_theory import Distribution, verify
from pcl_theory.display.latex import escape, latex
from pcl_theory.display.tables import DATA, TEXT, Column, Table
from tests.examples import path

EXACT = Distribution({F(1, 3): F(1, 3), F(1, 2): F(2, 3)})
BOUNDED = Distribution({1: F(1, 10)}, "bounded", missing=F(7, 30))


def test_control_characters_and_wide_ones_break_no_table():
    rows = [["a\n\x1b[2J\u202e", "1"], ["日本", 0.123456789]]
    assert Table.of(rows[0], rows[1:]).text().split("\n") == [
        r"a\n\x1b[2J\u202e  1",
        "日本" + " " * 14 + "0.123457",
    ]


def test_one_table_has_every_rendering():
    columns = [
        Column("name", str, role="name"),
        Column("third_low", lambda row: F(len(row), 3), heading="at least", role="low"),
        Column("shout", str.upper, only=TEXT),
        Column("length", len, only=DATA),
    ]
    table = Table(columns, ["<a", "b"], title="T&", notes=["<n>"], kind="exact", shown=["<a"])
    lines = [line.split() for line in table.text().splitlines()]
    assert lines == [
        ["T&"],
        ["name", "at", "least", "shout"],
        ["<a", "0.666666", "<A"],
        ["…", "1", "more"],
        ["<n>"],
    ]
    assert all(part in table.html() for part in ("T&amp;", "<td>&lt;a</td>", "&lt;n&gt;"))
    assert r"\textless{}a & $0.66$ \\" in table.latex(2)
    assert (
        table.records()[1]
        == table.frame().iloc[1].to_dict()
        == {"name": "b", "third_low": F(1, 3), "length": 1}
    )
    header, rows = table.spreadsheet()
    assert header == ["name", "third_low", "length", "exact_third_low", "kind"]
    assert list(rows)[1] == ("b", 1 / 3, "1", "1/3", "exact")


def test_a_law_as_plain_data():
    rows = [{"value": "1/3", "probability": "1/3"}, {"value": "1/2", "probability": "2/3"}]
    assert EXACT.to_dict() == {"kind": "exact", "mean": "4/9", "values": rows}
    assert "mean" not in BOUNDED.to_dict() and BOUNDED.to_dict()["values"][0]["bounds"] == ("1/10", "1/3")


def test_a_frame_has_fractions_or_floats_and_each_kinds_uncertainty():
    assert EXACT.to_frame().to_dict("list") == {"value": list(EXACT), "probability": list(EXACT.values())}
    assert list(EXACT.to_frame(fractions=False).dtypes) == [float, float]
    [[_, _, low, high]] = BOUNDED.to_frame(fractions=False).to_numpy().tolist()
    assert low <= F(1, 10) and F(1, 3) <= high and high - low == pytest.approx(7 / 30)
    frame = Distribution({(1, 2): 80, (2, 1): 20}, "simulated").to_frame()
    assert (frame.attrs["kind"], frame.value[0]) == ("simulated", (1, 2))
    assert list(frame.error) == pytest.approx([0.04, 0.04])
    assert list(Distribution({}, "bounded", missing=1).to_frame()) == ["value", "probability", "low", "high"]


def test_pandas_itself_keeps_the_probabilities():
    assert pd.DataFrame(EXACT).to_numpy().tolist() == [list(item) for item in EXACT.items()]
    assert pd.Series(EXACT).to_dict() == dict(EXACT)
    assert pd.DataFrame({"law": [EXACT, BOUNDED]}).law[0] is EXACT


def test_latex_has_fractions_or_digits_and_rounds_bounds_outwards():
    assert r"$\frac{1}{2}$ & $\frac{2}{3}$ \\" in EXACT.to_latex()
    assert r"$\frac{1}{2}$ & $0.667$ \\" in EXACT.to_latex(digits=3)
    assert r"$1$ & $0.1$ & $0.34$ \\" in BOUNDED.to_latex(digits=2)
    assert r"1.5 \times 10^{-9}" in latex(Distribution({1: 1.5e-9}, "float"))
    with pytest.raises(ValueError, match="digits"):
        EXACT.to_latex(digits=0)


def test_names_stay_text_in_latex():
    text = Distribution({"[a]_%&#": F(1, 2), "λ<\\b": F(1, 2)}).to_latex()
    assert r"{}[a]\_\%\&\# &" in text
    assert latex(sympy.Poly(sympy.Symbol("λ") ** 2)) == r"\lambda^{2}"
    assert r"\ensuremath{\lambda}\textless{}\textbackslash{}b &" in text


def test_every_greek_letter_is_escaped():
    assert (
        escape("οΑόϵ") == r"\ensuremath{o}\ensuremath{\mathrm{A}}\ensuremath{\acute{o}}\ensuremath{\epsilon}"
    )
    assert escape(
        "".join(filter(str.isalpha, map(chr, [*range(0x370, 0x400), *range(0x1F00, 0x2000)])))
    ).isascii()


def test_fractions_and_coefficients_of_any_length():
    huge = "1" + "0" * 5000
    assert latex(F(1, 10**5000)) == rf"\frac{{1}}{{{huge}}}"
    lam = sympy.Symbol("lambda")
    assert latex(sympy.Poly([sympy.Rational(-3, 10**5000), 1], lam)) == rf"1 - \frac{{3 \lambda}}{{{huge}}}"
    assert r"$1 \times 10^{-5000}$" in Distribution({0: F(1, 10**5000)}).to_latex(digits=3)


def test_an_audit_as_tables():
    audit = verify(path(3), 2)
    assert list(audit.to_frame().holds) == [verdict.holds for verdict in audit]
    assert list(audit.to_frame().bound) == [verdict.bound for verdict in audit]
    assert audit.to_frame(fractions=False).attained.dtype == float
    assert audit.to_latex().isascii() and audit.to_latex().count(r"\\") == len(audit) + 1
