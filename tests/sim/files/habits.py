"""The ways in which people and spreadsheets save the same table. Each takes its rows, header first."""

import re
from pathlib import Path

import pytest


def joined(rows, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in rows)


def _decimal_commas(rows):
    return [[re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


def _quoted(rows):
    return [[f'"{cell}"' for cell in row] for row in rows]


def _european(rows):
    padding = ";" * (len(rows[0]) - 1)
    return f"\ufeffSurvey, 2024{padding}\r\n{padding}\r\n" + joined(_decimal_commas(rows), ";", "\r\n")


HABITS = {
    "clean": joined,
    "tabs": lambda rows: joined(rows, "\t"),
    "pipes": lambda rows: joined(rows, "|"),
    "semicolons": lambda rows: joined(rows, ";"),
    "semicolons and decimal commas": lambda rows: joined(_decimal_commas(rows), ";"),
    "tabs and decimal commas": lambda rows: joined(_decimal_commas(rows), "\t"),
    "quoted decimal commas": lambda rows: joined(_quoted(_decimal_commas(rows))),
    "quotes and spaces": lambda rows: joined(_quoted(rows), " "),
    "sep= line": lambda rows: "sep=;\n" + joined(rows, ";"),
    "byte-order mark": lambda rows: "\ufeff" + joined(rows),
    "CRLF": lambda rows: joined(rows, end="\r\n"),
    "CR": lambda rows: joined(rows, end="\r"),
    "no last newline": lambda rows: joined(rows).rstrip("\n"),
    "blank rows": lambda rows: "\n" + joined(rows, end="\n\n"),
    "rows of delimiters": lambda rows: joined([*rows[:2], [""] * len(rows[0]), *rows[2:], ["", ""]]),
    "title": lambda rows: "Field notes\n" + joined(rows),
    "title with a comma": lambda rows: "Field notes, spring 2024\n" + joined(rows),
    "title and a gap": lambda rows: "Field notes\nBy: Ann, Bob\n\n" + joined(rows),
    "stray spaces": lambda rows: joined([[f" {cell}  " for cell in row] for row in rows]),
    "space after commas": lambda rows: joined(rows, ", "),
    "no-break spaces": lambda rows: joined([[f"{cell}\xa0" for cell in row] for row in rows]),
    "margins": lambda rows: joined([["", *row, ""] for row in rows]),
    "comments": lambda rows: "# made today\n" + joined(rows[:2]) + "% checked, twice\n" + joined(rows[2:]),
    "header as a comment": lambda rows: "# " + joined(rows),
    "header in capitals": lambda rows: joined([[name.upper() for name in rows[0]], *rows[1:]]),
    "header again": lambda rows: joined([*rows[:3], rows[0], *rows[3:]]),
    "decomposed accents": lambda rows: joined(rows).replace("ã", "a\u0303"),
    "European spreadsheet": _european,
}

every_habit = pytest.mark.parametrize("habit", HABITS.values(), ids=HABITS)

CASES = Path(__file__).parent / "cases"
"""Miniatures of the files that public collections and other programs have."""
