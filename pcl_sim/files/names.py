"""Names as text: "007", "NA" and "São Paulo" stay what they are."""

import difflib
import itertools
import re
import reprlib
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import option, warn
from pcl_theory.problem.errors import InputValueError

SEVERAL_NUMBERS = re.compile(r"\d+[\s;|]+\d[\d\s;|.,]*")
"""A cell such as "2 3", which was split at the wrong delimiter."""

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


def numbered_vertices(path: PathLike, written: Sequence[str]) -> tuple[Sequence[Hashable], dict[str, int]]:
    """Return the vertices (numbers in order, names as they come), and the index of each written name."""
    names: Sequence[int | str] = as_vertices(written)
    vertices = list(dict.fromkeys(names))
    if names and isinstance(names[0], int):
        vertices.sort()
    else:
        warn_of_lookalikes(path, vertices)
    place = {vertex: i for i, vertex in enumerate(vertices)}
    return vertices, {text: place[name] for text, name in zip(written, names, strict=True)}


def warn_of_lookalikes(path: PathLike, vertices: Iterable[Hashable]) -> None:
    """Point out the first two vertices whose names look alike."""
    for first, second in itertools.islice(lookalikes(map(str, vertices)), 1):
        reading = f"{first!r} and {second!r} are different vertices"
        warn(path, f"{reading}; spell them alike, in the same letter case, if they are one")


def lookalikes(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield pairs of names that differ only in letter case, in width, or by a full stop at the end."""
    seen: dict[str, str] = {}
    for name in names:
        look = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if (other := seen.setdefault(look, name)) != name:
            yield other, name


def column_key(name: str) -> str:
    """Return a column's name without what people vary: case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def matching(names: Sequence[str], wanted: str) -> list[int]:
    """Return the places of a name; failing that, of names that differ only in case or punctuation."""
    exact = [place for place, name in enumerate(names) if name == wanted]
    key = column_key(wanted)
    return exact or [place for place, name in enumerate(names) if key and column_key(name) == key]


def are_numbered(cells: Sequence[str]) -> bool:
    """Return whether these are 0, 1, 2, …, as pandas heads columns that have no names."""
    return all(cell == str(place) for place, cell in enumerate(cells))


class VertexFinder:
    """Finds a graph's vertices by their written names."""

    def __init__(self, vertices: Iterable[Hashable]) -> None:
        self._vertices = {tidy(str(vertex)): vertex for vertex in vertices}

    def __len__(self) -> int:
        return len(self._vertices)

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
    if alike := [other for other in names if other.casefold() == name.casefold()]:
        return f"did you mean {alike[0]!r}?"
    if names and all(re.fullmatch(r"n\d+(::n\d+)*", other) for other in names):  # as igraph and yEd write ids
        remedy = f"if an attribute holds their names, give {option('name_attribute')}"
        return f"the graph's vertices are {reprlib.repr(list(names[:7]))}; {remedy}"
    if close := difflib.get_close_matches(name, names[:_MOST_COMPARED], n=1):
        return f"did you mean {close[0]!r}?"
    return f"the graph's vertices are {reprlib.repr(list(names[:7]))}"
