"""Names as text: "007", "NA" and "São Paulo" stay what they are."""

import difflib
import re
import reprlib
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Sequence
from decimal import Decimal
from typing import Any

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault
from pcl_theory.problem.errors import InputValueError, option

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


def numbered_vertices(
    path: PathLike, written: Sequence[str], ignore_case: bool | None
) -> tuple[Sequence[Hashable], dict[str, int]]:
    """Return the vertices (numbers in order, names as they come), and the index of each written name."""
    names: Sequence[Any] = as_vertices(written)
    if names and isinstance(names[0], int):
        vertices = sorted(set(names))
    else:
        names = spelled_alike(path, names, ignore_case)
        vertices = list(dict.fromkeys(names))
    place = {vertex: i for i, vertex in enumerate(vertices)}
    return vertices, {text: place[name] for text, name in zip(written, names, strict=True)}


def spelled_alike(
    path: PathLike, names: Sequence[str], ignore_case: bool | None, known: Collection[str] = ()
) -> Sequence[str]:
    """Give names that differ only in letter case, in width or by a last full stop one spelling, or ask.

    That is the first, and the `known` names come first and stay as they are.
    """
    if ignore_case is False:
        return names
    spellings = {_look(name): name for name in known}
    alike = [name if name in known else spellings.setdefault(_look(name), name) for name in names]
    for first, name in zip(alike, names, strict=True):
        if first != name and not ignore_case:
            remedy = f"give {option('ignore_case', True)} if they are one, or {option('ignore_case', False)}"
            raise fault(path, f"{first!r} and {name!r} look alike; {remedy}")
    return alike


def _look(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".") or name


def choose(
    path: PathLike,
    noun: str,
    names: Sequence[str],
    wanted: str | int | None,
    among: Sequence[int] = (),
    by: str = "",
) -> int:
    """Return the place of the sheet or other part that the user named or numbered from 1.

    Without a wish there must be only one, or one `among` the likely places. The option is `by`, or the noun.
    """
    places = among if among and wanted is None else range(len(names))
    if wanted is None and len(places) == 1:
        return places[0]
    found = matching(names, wanted) if isinstance(wanted, str) else []
    if found := found or [place for place in places if str(place + 1) == str(wanted)]:
        return found[0]
    listed = ", ".join(repr(names[place] or place + 1) for place in places)
    if not names:
        raise fault(path, f"it holds no {noun}")
    if wanted is None:
        raise fault(path, f"choose with {option(by or noun)} among its {len(places)} {noun}s: {listed}")
    raise fault(path, f"there is no {noun} {wanted!r}; the {noun}s are {listed}")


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
        self.by_name = {tidy(str(vertex)): vertex for vertex in vertices}

    def __contains__(self, name: str) -> bool:
        return self._known_form(name) in self.by_name

    def find(self, name: str) -> Hashable:
        """Return the vertex with this name, or say which there are."""
        if name not in self:
            raise InputValueError(f"unknown vertex {name!r}; {_hint(name, list(self.by_name))}")
        return self.by_name[self._known_form(name)]

    def _known_form(self, name: str) -> str:
        name = tidy(name)
        return name if name in self.by_name else without_point(name)


def _hint(name: str, names: Sequence[str]) -> str:
    numbers = as_vertices(names)
    if numbers and isinstance(numbers[0], int):
        return f"the graph's {len(names):,} vertices have numbers from {min(numbers)} to {max(numbers)}"
    close = [other for other in names if _look(other) == _look(name)]
    if close := close or difflib.get_close_matches(name, names[:_MOST_COMPARED], n=1):
        return f"did you mean {close[0]!r}?"
    hint = f"the graph's vertices are {reprlib.repr(list(names[:7]))}"
    if all(re.fullmatch(r"n\d+(::n\d+)*", other) for other in names):  # as igraph and yEd write ids
        hint += f"; if an attribute holds their names, give {option('name_attribute')}"
    return hint
