"""Vertex names as text: "007", "NA" and "São Paulo" stay what they are."""

import difflib
import re
import reprlib
import unicodedata
from collections.abc import Hashable, Iterable, Sequence

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_MOST_COMPARED = 10_000


def tidy(text: str) -> str:
    """Return text without stray spaces, and with each accented letter in one form."""
    text = text.strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def as_vertices(names: Iterable[str]) -> list[int] | list[str]:
    """Return the names as ints if every one is written as an int is, and else as they are.

    >>> as_vertices(["7", "10"]), as_vertices(["7", "007"])
    ([7, 10], ['7', '007'])
    """
    texts = list(names)
    return [int(text) for text in texts] if all(map(_WHOLE_NUMBER.fullmatch, texts)) else texts


class VertexFinder:
    """Finds a graph's vertices by their written names."""

    def __init__(self, vertices: Sequence[Hashable]) -> None:
        self._vertices = {tidy(str(vertex)): vertex for vertex in vertices}

    def __contains__(self, name: str) -> bool:
        return tidy(name) in self._vertices

    def find(self, name: str) -> Hashable:
        """Return the vertex with this name, or say which there are."""
        if name in self:
            return self._vertices[tidy(name)]
        names = list(self._vertices)
        numbers = as_vertices(names)
        if isinstance(numbers[0], int):
            known = f"the graph's {len(names):,} vertices are numbered from {min(numbers)} to {max(numbers)}"
        elif close := difflib.get_close_matches(name, names[:_MOST_COMPARED], n=1):
            known = f"did you mean {close[0]!r}?"
        else:
            known = f"the graph's vertices are {reprlib.repr(names[:7])}"
        raise ValueError(f"unknown vertex {name!r}; {known}")
