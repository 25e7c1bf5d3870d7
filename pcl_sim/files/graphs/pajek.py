"""Pajek networks, projects and partitions.

networkx is not used here: it takes the *Edges that follow *Arcs for arcs, merges vertices that
share a label, and gives an unreadable weight the value 1.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import counted, fault, option, warn
from pcl_sim.files.graphs.attributes import AttributeOptions, vertex_names
from pcl_sim.files.graphs.edges import Edges, check_size, weight_array
from pcl_sim.files.numerals import Weight, as_weight, is_number
from pcl_theory.problem.errors import InputValueError

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINKS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OBJECTS = ("*network", "*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_DRAWING_HINT = re.compile(r"[cwpsal]|l[cpr]|la|lphi|ap|[hak][12]|fos|font")
_RELATION = re.compile(r"\d+:|:\d+")
_START = "a Pajek network starts with a line such as '*Vertices 34'"


@dataclass
class _Section:
    """A line such as "*Edges", and the words of each line below it by the line's number."""

    kind: str
    words: list[str]
    line: int
    rows: dict[int, list[str]] = field(default_factory=dict)


class _Link(NamedTuple):
    tail: int
    head: int
    weight: str
    one_way: bool
    line: int


def read_pajek(path: PathLike, text: str, chosen: AttributeOptions) -> Edges:
    """Read the first network. Partitions of its size become attributes of its vertices."""
    objects = _objects(path, text)
    networks = [sections for sections in objects if sections[0].kind == "*network"]
    if not networks:
        raise fault(path, f"it holds no network; a partition goes with one, as {option('labels')}")
    title, *sections = networks[0]
    if not sections or sections[0].kind != "*vertices":
        raise fault(path, _START, sections[0].line if sections else title.line)
    vertices, first_mode = _vertices(path, sections[0])
    links = [link for section in sections[1:] for link in _links(path, section, len(vertices), first_mode)]
    directed = any(link.one_way for link in links)
    if directed:
        two_way = [link for link in links if not link.one_way and link.tail != link.head]
        links += [link._replace(tail=link.head, head=link.tail) for link in two_way]
    weights = weight_array([1.0 if chosen.unweighted else _weight(path, link) for link in links])
    if len(networks) > 1:
        reading = f"read the first of {counted(len(networks), 'network')}, {' '.join(title.words)!r}"
        warn(path, f"{reading}; save another on its own to read it")
    _warn_of_merging(path, sections[1:])
    names = vertex_names(path, range(1, len(vertices) + 1), vertices, chosen.names, by_label=True)
    for name, classes in _partitions(path, objects).items():
        if len(classes) == len(vertices):
            for attributes, value in zip(vertices, classes, strict=True):
                attributes[name] = value
    tails = np.array([link.tail for link in links], dtype=np.int64)
    heads = np.array([link.head for link in links], dtype=np.int64)
    lines = [link.line for link in links]
    return Edges(names, tails, heads, weights, directed, lines=lines, attributes=vertices)


def read_partitions(path: PathLike, text: str) -> dict[str, list[str]]:
    """Return each partition of a project or of a .clu file by name: the classes of the vertices in order."""
    objects = _objects(path, text)
    first = objects[0] if objects else []
    if len(first) == 2 and not first[0].line and all(len(words) == 1 for words in first[1].rows.values()):
        first[0].kind = "*partition"  # a .clu file has no such line
    return _partitions(path, objects)


def _objects(path: PathLike, text: str) -> list[list[_Section]]:
    """The sections of each network, partition or other object, the first of which is its title."""
    objects: list[list[_Section]] = []
    for number, line in enumerate(text.split("\n"), start=1):
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if not words or words[0].startswith(("%", "#")):
            continue
        kind = words[0].lower()
        if kind in _OBJECTS:
            objects.append([_Section(kind, words[1:], number)])
        elif kind.startswith("*"):
            objects = objects or [[_Section("*network", [], line=0)]]
            objects[-1].append(_Section(kind, words[1:], number))
        elif objects and (len(objects[-1]) > 1 or objects[-1][0].kind != "*network"):
            objects[-1][-1].rows[number] = words
        else:
            raise fault(path, _START, number)
    return objects


def _sizes(path: PathLike, section: _Section) -> list[int]:
    """The number of vertices and, in a two-mode network, that of the first mode."""
    if not section.words or not re.fullmatch(r"\d{1,18}", section.words[0]):
        raise fault(path, "expected a line such as '*Vertices 34'", section.line)
    check_size(path, int(section.words[0]))
    return [int(word) for word in section.words[:2] if re.fullmatch(r"\d{1,18}", word)]


def _vertices(path: PathLike, section: _Section) -> tuple[list[dict[str, str]], int]:
    size, *first_mode = _sizes(path, section)
    vertices: list[dict[str, str]] = [{} for _ in range(size)]
    for line, words in section.rows.items():
        index = _index(path, words[0], size, line)
        if len(words) > 1:
            vertices[index]["label"] = words[1]
    return vertices, first_mode[0] if first_mode else 0


def _links(path: PathLike, section: _Section, size: int, first_mode: int) -> Iterator[_Link]:
    if section.kind == "*vertices":
        raise fault(path, "a further network needs a line such as '*Network two' above it", section.line)
    if section.kind not in _LINKS:
        raise fault(path, f"the section {section.kind} is not part of a network; remove it", section.line)
    if section.kind == "*matrix":
        yield from _matrix_links(path, section, size, first_mode)
        return
    one_way = section.kind.startswith("*arcs")
    for line, row in section.rows.items():
        words = row[1:] if _RELATION.fullmatch(row[0]) and len(row) > 1 else row
        if section.kind.endswith("list"):
            tail, *heads = (_index(path, word.removeprefix("-"), size, line) for word in words)
            yield from (_Link(tail, head, "1", one_way, line) for head in heads)
        elif len(words) < 2:
            raise fault(path, "an edge needs two vertices", line)
        else:
            weighted = len(words) > 2 and not (_DRAWING_HINT.fullmatch(words[2]) or words[2].startswith("["))
            tail, head = (_index(path, word, size, line) for word in words[:2])
            yield _Link(tail, head, words[2] if weighted else "1", one_way, line)


def _matrix_links(path: PathLike, section: _Section, size: int, first_mode: int) -> Iterator[_Link]:
    """A two-mode matrix has a row for each vertex of the first mode, and a column for each of the second."""
    entries = [(word, line) for line, words in section.rows.items() for word in words]
    two_mode = 0 < first_mode < size and len(entries) != size * size
    n_rows, offset = (first_mode, first_mode) if two_mode else (size, 0)
    n_columns = size - offset
    if len(entries) != n_rows * n_columns:
        raise fault(path, f"the matrix must have {n_rows} rows of {n_columns} weights", section.line)
    for place, (word, line) in enumerate(entries):
        if not is_number(word):
            raise fault(path, f"the weight {word!r} is not a finite number", line)
        if not re.fullmatch(r"[-+]?[0.]+([eE].*)?", word):
            row, column = divmod(place, n_columns)
            yield _Link(row, offset + column, word, one_way=not two_mode, line=line)


def _warn_of_merging(path: PathLike, sections: list[_Section]) -> None:
    firsts = [words[0] for section in sections for words in (section.words, *section.rows.values()) if words]
    relations = {word.strip(":") for word in firsts if _RELATION.fullmatch(word)}
    if len(relations) > 1:
        warn(path, f"read its {len(relations)} relations as one graph; save one on its own to read it alone")
    if any(words[-1].endswith("]") for section in sections for words in section.rows.values()):
        warn(path, "read the edges of all times as one graph; export one moment to read that alone")


def _partitions(path: PathLike, objects: list[list[_Section]]) -> dict[str, list[str]]:
    partitions: dict[str, list[str]] = {}
    for title, *sections in objects:
        if title.kind == "*partition" and sections:
            classes = [word for words in sections[0].rows.values() for word in words]
            size, *_ = _sizes(path, sections[0])
            if len(classes) != size:
                cause = f"the partition declares {size:,} vertices, and has {len(classes):,} classes"
                raise fault(path, cause, sections[0].line)
            name = " ".join(title.words) or "partition"
            if name in partitions or name == "label":
                name = f"{name} {len(partitions) + 1}"
            partitions[name] = classes
    return partitions


def _weight(path: PathLike, link: _Link) -> Weight:
    try:
        return as_weight(link.weight)
    except InputValueError as error:
        raise fault(path, f"{error}; {option('unweighted', True)} ignores weights", link.line) from None


def _index(path: PathLike, word: str, size: int, line: int) -> int:
    if not (re.fullmatch(r"\d{1,18}", word) and 1 <= int(word) <= size):
        raise fault(path, f"{word!r} is not a vertex number from 1 to {size}", line)
    return int(word) - 1
