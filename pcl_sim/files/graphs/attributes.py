"""Files that declare their vertices and edges: which attributes hold the names and the weights."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, warn
from pcl_sim.files.graphs.edges import EdgeOptions, Edges, weight_array
from pcl_sim.files.names import as_vertices, column_key
from pcl_sim.files.numerals import Weight, as_weight, plain_number
from pcl_theory.problem.errors import InputValueError, option

Attributes = Sequence[Mapping[str, Any]]

WEIGHT_NAMES = "(edge)?(weights?|value)|w|wt|strength|similarity"
TIME_NAMES = "(unix)?(time(stamp)?|date(time)?|epoch)|ts|year"
_NOT_WEIGHTS = f"(edge|su)?id|(networkx)?key|{TIME_NAMES}"
_NAME_NAMES = "(node|vertex|shared)?(name|label)|id"


class Link(NamedTuple):
    """An edge or arc between two ids."""

    tail: Hashable
    head: Hashable
    one_way: bool
    attributes: Mapping[str, Any]
    line: int | None = None


def declared_edges(
    path: PathLike,
    vertices: Mapping[Any, Mapping[str, Any]],
    links: Sequence[Link],
    options: EdgeOptions,
    *,
    directed: bool = False,
    multigraph: bool = False,
    by_label: bool = True,
) -> Edges:
    """Return the graph of these vertices by id. Among arcs, an edge goes both ways."""
    details, index = list(vertices.values()), {vertex: i for i, vertex in enumerate(vertices)}
    names = _vertex_names(path, list(vertices), details, options.name_attribute, by_label=by_label)
    directed = any(link.one_way for link in links) if links else directed
    if directed:
        two_way = [link for link in links if not link.one_way and link.tail != link.head]
        links = [*links, *(link._replace(tail=link.head, head=link.tail) for link in two_way)]
    key = weight_attribute(path, [link.attributes for link in links], options)
    try:
        ends = np.array([(index[link.tail], index[link.head]) for link in links], dtype=np.int64)
    except KeyError as error:
        raise fault(path, f"an edge ends at {error}, which is not declared; add that vertex") from None

    def weight(link: Link) -> Weight:
        try:
            return as_weight(str(link.attributes.get(key or "", 1.0)).strip())
        except InputValueError as error:
            cause = f"from {names[index[link.tail]]} to {names[index[link.head]]}, {error}"
            raise fault(path, f"{cause}; {option('unweighted', True)} ignores weights", link.line) from None

    tails, heads = ends.reshape(-1, 2).T
    weights, lines = weight_array(list(map(weight, links))), [link.line for link in links]
    return Edges(names, tails, heads, weights, directed, multigraph, lines, details)


def weight_attribute(
    path: PathLike, edges: Attributes, options: EdgeOptions, usual: str = "weights?"
) -> str | None:
    """Return the attribute that holds the weights, if any does; refuse to guess."""
    keys = list(dict.fromkeys(key for attributes in edges for key in attributes))
    if options.unweighted:
        return None
    if options.weight is not None:
        if (wanted := str(options.weight)) not in keys:
            raise fault(path, f"no edge has the attribute {wanted!r}; they have {sorted(keys) or 'none'}")
        return wanted
    for pattern in ("weights?", usual):
        named = [key for key in keys if re.fullmatch(pattern, column_key(key))]
        if any(each.get(key) != each.get(named[0]) for key in named[1:] for each in edges):
            choices = " or ".join(option("weight", key) for key in named)
            raise fault(path, f"several attributes may hold the weights; give {choices}")
        if named:
            return named[0]
    for key in keys:
        if _may_be_weights(key, [str(attributes[key]).strip() for attributes in edges if key in attributes]):
            remedy = f"give {option('weight', key)} or {option('unweighted', True)}"
            raise fault(path, f"the attribute {key!r} may hold the weights; {remedy}")
    return None


def _may_be_weights(key: str, values: list[str]) -> bool:
    numbers = [value for value in values if plain_number(value, ".")]
    if re.fullmatch(_NOT_WEIGHTS, column_key(key)) or 2 * len(numbers) <= len(values):
        return False
    # A drawing shows weights as labels, but a label may also number the edges.
    distinct = len(set(values) & set(map(str, range(len(values) + 1))))
    numbering = key == "label" and distinct == len(values) > 1
    return not numbering and not set(values) <= {"1", "1.0"}


def _vertex_names(
    path: PathLike, ids: Sequence[Hashable], vertices: Attributes, wanted: str | None, *, by_label: bool
) -> Sequence[Hashable]:
    """Name the vertices by the `wanted` attribute, or else by distinct labels, or by their ids."""
    by_id = _distinct(ids) or ids
    keys = list(dict.fromkeys(key for attributes in vertices for key in attributes))

    def names_in(key: str) -> Sequence[Hashable] | None:
        return _distinct([attributes.get(key) for attributes in vertices])

    if wanted in keys:
        if names := names_in(wanted):
            return names
        cause = f"the attribute {wanted!r} cannot name the vertices, as some lack it or share a value"
        raise fault(path, f"{cause}; choose another, or give {option('name_attribute', 'id')}")
    if wanted == "id":
        return by_id
    if wanted is not None:
        raise fault(path, f"no vertex has the attribute {wanted!r}; they have {', '.join(['id', *keys])}")
    if by_label and "label" in keys:
        labels = [attributes.get("label") for attributes in vertices]
        names = _distinct([i if label in (None, "") else label for i, label in zip(ids, labels, strict=True)])
        if names is None:
            warn(path, "some vertices have the same label, so all are named by their ids")
        elif names != by_id:
            return names
    for key in keys:
        if re.fullmatch(_NAME_NAMES, column_key(key)) and (names := names_in(key)):
            # Where no id is another vertex's name, a mistaken name is refused when it is used.
            places = {str(name): place for place, name in enumerate(names)}
            if any(places.get(str(i), place) != place for place, i in enumerate(by_id)):
                choices = " or ".join(option("name_attribute", each) for each in dict.fromkeys((key, "id")))
                raise fault(path, f"the ids and {key!r} give one name to different vertices; give {choices}")
    return by_id


def _distinct(values: Sequence[object]) -> Sequence[Hashable] | None:
    names = as_vertices(map(str, values))
    return names if None not in values and "" not in values and len(set(names)) == len(names) else None
