"""Names as text: "007", "NA" and "São Paulo" stay what they are."""

import difflib
import re
import reprlib
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal

from pcl_theory.problem.errors import InputValueError

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
# As pandas, NumPy and R write whole numbers. 1.000 is left alone: it may be a thousand.
_WHOLE_FLOAT = re.compile(r"-?(0|[1-9][0-9]{0,14})\.(00?|0{4,})|-?[0-9](\.[0-9]+)?[eE]\+(0[0-9]|1[0-4])")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff")) | {0xA0: " "}
_MOST_COMPARED = 10_000


def tidy(text: str) -> str:
    """Return text without stray or invisible spaces, and with each accented letter in one form."""
    return (text if text.isascii() else unicodedata.normalize("NFC", text.translate(_INVISIBLE))).strip()


def without_point(name: str) -> str:
    """Return "7" for "7.0" or a full-width "７"; any other name stays."""
    if name.isdecimal():
        return unicodedata.normalize("NFKC", name)
    if _WHOLE_FLOAT.fullmatch(name) and (number := Decimal(name)) == int(number):
        return str(int(number))
    return name


def as_vertices(names: Iterable[str]) -> list[int] | list[str]:
    """Return the names as ints if every one is written as a whole number, and else as tidy text.

    >>> as_vertices(["7", "10.0"]), as_vertices(["7", "007"])
    ([7, 10], ['7', '007'])
    """
    texts = list(map(tidy, names))
    numbers = list(map(without_point, texts))
    return list(map(int, numbers)) if all(map(_WHOLE_NUMBER.fullmatch, numbers)) else texts


class VertexFinder:
    """Finds a graph's vertices by their written names."""

    def __init__(self, vertices: Iterable[Hashable]) -> None:
        self._vertices = {tidy(str(vertex)): vertex for vertex in vertices}

    def __contains__(self, name: str) -> bool:
        return self._known_form(name) in self._vertices

    def find(self, name: str) -> Hashable:
        """Return the vertex with this name, or say which there are."""
        if name not in self:
            raise InputValueError(f"unknown vertex {name!r}; {_hint(name, list(self._vertices))}")
        return self._vertices[self._known_form(name)]

    def _known_form(self, name: str) -> str:
        name = tidy(name)
        return name if name in self._vertices else without_point(name)


def _hint(name: str, names: Sequence[str]) -> str:
    numbers = as_vertices(names)
    if numbers and isinstance(numbers[0], int):
        return f"the graph's {len(names):,} vertices have numbers from {min(numbers)} to {max(numbers)}"
    if close := difflib.get_close_matches(name, names[:_MOST_COMPARED], n=1):
        return f"did you mean {close[0]!r}?"
    return f"the graph's vertices are {reprlib.repr(list(names[:7]))}"
