"""Pajek networks.

networkx is not used here: it takes the *Edges that follow *Arcs for arcs, merges vertices that
share a label, and gives an unreadable weight the value 1.
"""

import re
from collections.abc import Iterator

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.edges import Edges, check_size, vertex_names, weight_array
from pcl_sim.files.faults import fault
from pcl_sim.files.numerals import Weight, as_weight
from pcl_sim.files.text import read_text
from pcl_theory.problem.errors import InputValueError

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINKS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_DRAWING_HINTS = frozenset({"c", "w", "p", "s", "a", "l", "lc", "lp", "ap"})


def read_pajek(path: PathLike, encoding: str, unweighted: bool) -> Edges:
    """Read Pajek. Vertices are named by their labels, or else by their numbers from 1."""
    labels: list[str | None] = []
    links: list[tuple[int, int, Weight, bool, int]] = []
    section, row = "", 0
    for number, line in enumerate(read_text(path, encoding).split("\n"), start=1):
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if not words or words[0].startswith(("%", "#")):
            continue
        if words[0].lower() == "*vertices":
            if labels or len(words) < 2 or not words[1].isdecimal():
                raise fault(path, "expected one line such as '*Vertices 34', for one network", number)
            check_size(path, int(words[1]))
            labels = [None] * int(words[1])
        try:
            if words[0].startswith("*"):
                section, row = words[0].lower(), 0
                if section not in ("*network", "*vertices", *_LINKS):
                    raise InputValueError(f"the section {words[0]} is not part of a network; remove it")
            elif section == "*vertices":
                labels[_index(words[0], len(labels))] = words[1] if len(words) > 1 else None
            else:
                for tail, head, weight in _links(section, words, row, len(labels)):
                    one_way = not section.startswith("*edges")
                    links.append((tail, head, 1.0 if unweighted else as_weight(weight), one_way, number))
                row += 1
        except ValueError as error:
            raise fault(path, str(error), number) from None
    directed = any(link[3] for link in links)
    if directed:
        links += [(j, i, w, True, line) for i, j, w, one_way, line in links if not one_way and i != j]
    tails, heads = (np.array([link[end] for link in links], dtype=np.int64) for end in (0, 1))
    names = vertex_names(path, range(1, len(labels) + 1), labels)
    weights = weight_array([link[2] for link in links])
    return Edges(names, tails, heads, weights, directed, lines=[link[4] for link in links])


def _links(section: str, words: list[str], row: int, size: int) -> Iterator[tuple[int, int, str]]:
    if section not in _LINKS or not size:
        raise InputValueError("a Pajek network starts with a line such as '*Vertices 34'")
    if section == "*matrix":
        if len(words) != size or row >= size:
            raise InputValueError(f"the matrix must have {size} rows of {size} weights")
        yield from ((row, head, word) for head, word in enumerate(words) if as_weight(word))
    elif section.endswith("list"):
        yield from ((_index(words[0], size), _index(word, size), "1.0") for word in words[1:])
    elif len(words) < 2:
        raise InputValueError("an edge needs two vertices")
    else:
        weighted = len(words) > 2 and words[2] not in _DRAWING_HINTS
        yield _index(words[0], size), _index(words[1], size), words[2] if weighted else "1.0"


def _index(word: str, size: int) -> int:
    if not (word.isdecimal() and 1 <= int(word) <= size):
        raise InputValueError(f"{word!r} is not a vertex number from 1 to {size}")
    return int(word) - 1
