"""Pajek networks, projects and partitions.

networkx is not used here: it takes the *Edges that follow *Arcs for arcs, merges vertices that
share a label, and gives an unreadable weight the value 1.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault
from pcl_sim.files.graphs.attributes import Link, declared_edges
from pcl_sim.files.graphs.edges import EdgeOptions, Edges, check_one_moment, check_size
from pcl_sim.files.names import choose
from pcl_sim.files.numerals import is_number
from pcl_theory.problem.errors import option

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINKS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OBJECTS = ("*network", "*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_DRAWING_HINT = re.compile(r"[cwpsal]|l[cpr]|la|lphi|ap|[hak][12]|fos|font")
_RELATION = re.compile(r"\d+:|:\d+")
_TIMES = re.compile(r"\[[\d*, -]+\]$")
_ENTITY = re.compile(r"&(#\d+|#x[\da-fA-F]+|amp|lt|gt|quot|apos);")
_START = "a Pajek network starts with a line such as '*Vertices 34'"


@dataclass
class _Section:
    """A line such as "*Edges", and the words of each line below it by the line's number."""

    kind: str
    words: list[str]
    line: int
    rows: dict[int, list[str]] = field(default_factory=dict)


def read_pajek(path: PathLike, text: str, options: EdgeOptions) -> Edges:
    """Read a network. Partitions of its size become attributes of its vertices."""
    objects = _objects(path, text)
    networks = [sections for sections in objects if sections[0].kind == "*network"]
    titles = [" ".join(sections[0].words) for sections in networks]
    title, *sections = networks[choose(path, "network", titles, options.network)]
    if not sections or sections[0].kind != "*vertices":
        raise fault(path, _START, sections[0].line if sections else title.line)
    size, *first_mode = _sizes(path, sections[0])
    vertices: dict[int, dict[str, str]] = {number: {} for number in range(1, size + 1)}
    for line, words in sections[0].rows.items():
        label = _ENTITY.sub(lambda entity: html.unescape(entity[0]), "".join(words[1:2]))
        vertices[_number(path, words[0], size, line)] = {"label": label} if label else {}
    ends = (" ".join(words[2:]) for section in sections for words in section.rows.values())
    check_one_moment(path, len({times for end in ends for times in _TIMES.findall(end)}), options.layer)
    _keep_one_relation(path, sections[1:], options.layer)
    links = [link for section in sections[1:] for link in _links(path, section, size, sum(first_mode))]
    edges = declared_edges(path, vertices, links, replace(options, weight=None))
    for name, classes in _partitions(path, objects).items():
        if len(classes) == size:
            for attributes, value in zip(vertices.values(), classes, strict=True):
                attributes[name] = value
    return edges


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


def _keep_one_relation(path: PathLike, sections: list[_Section], layer: str | int | None) -> None:
    """Drop the rows of other relations. A row's own stands as in '*Arcs :2 "likes"', or as in '2: 1 3'."""
    relations, wanted = {}, str(layer)
    for section in sections:
        number, *name = section.words if section.words and _RELATION.fullmatch(section.words[0]) else [":0"]
        if name and " ".join(name) == layer:
            wanted = number.strip(":")
        for line, words in section.rows.items():
            own = len(words) > 1 and _RELATION.fullmatch(words[0])
            relations[line] = (words.pop(0) if own else number).strip(":")
    numbers = list(dict.fromkeys(relations.values()))
    if wanted in numbers:
        for section in sections:
            section.rows = {line: words for line, words in section.rows.items() if relations[line] == wanted}
            section.kind = section.kind if section.rows else "*edges"  # an emptied matrix is no fault
    elif layer != "all" and (layer is not None or len(numbers) > 1):
        remedy = f"give {option('layer')} with one's number or name, or {option('layer', 'all')}"
        raise fault(path, f"it has the relations {', '.join(numbers)}; {remedy}")


def _links(path: PathLike, section: _Section, size: int, first_mode: int) -> Iterator[Link]:
    if section.kind == "*vertices":
        raise fault(path, "a further network needs a line such as '*Network two' above it", section.line)
    if section.kind not in _LINKS:
        raise fault(path, f"the section {section.kind} is not part of a network; remove it", section.line)
    if section.kind == "*matrix":
        yield from _matrix_links(path, section, size, first_mode)
        return
    one_way = section.kind.startswith("*arcs")
    for line, words in section.rows.items():
        if section.kind.endswith("list"):
            tail, *heads = (_number(path, word.removeprefix("-"), size, line) for word in words)
            yield from (Link(tail, head, one_way, {}, line) for head in heads)
        elif len(words) < 2:
            raise fault(path, "an edge needs two vertices", line)
        else:
            weighted = len(words) > 2 and not (_DRAWING_HINT.fullmatch(words[2]) or words[2].startswith("["))
            tail, head = (_number(path, word, size, line) for word in words[:2])
            yield Link(tail, head, one_way, {"weight": words[2]} if weighted else {}, line)


def _matrix_links(path: PathLike, section: _Section, size: int, first_mode: int) -> Iterator[Link]:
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
            yield Link(row + 1, offset + column + 1, not two_mode, {"weight": word}, line)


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


def _number(path: PathLike, word: str, size: int, line: int) -> int:
    if not (re.fullmatch(r"\d{1,18}", word) and 1 <= int(word) <= size):
        raise fault(path, f"{word!r} is not a vertex number from 1 to {size}", line)
    return int(word)
