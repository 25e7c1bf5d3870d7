"""Which attributes of a file's vertices and edges hold the names and the weights."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, option, warn
from pcl_sim.files.graphs.edges import Edges, weight_array
from pcl_sim.files.names import as_vertices, column_key
from pcl_sim.files.numerals import as_weight, plain_number
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    import networkx as nx

Attributes = Sequence[Mapping[str, Any]]

WEIGHT_NAMES = "(edge)?(weights?|value)|w|wt|strength|similarity"
_NOT_WEIGHTS = "(edge|su)?id|(networkx)?key"
_NAME_NAMES = "(node|vertex|shared)?(name|label)|id"


@dataclass(frozen=True, kw_only=True)
class AttributeOptions:
    """The attributes that the user chose for the names and the weights."""

    names: str | None
    weight: str | None
    unweighted: bool


def from_networkx(
    path: PathLike, graph: "nx.Graph", chosen: AttributeOptions, *, by_label: bool, multigraph: bool
) -> Edges:
    """Return the edges of a graph that networkx has read."""
    details = [attributes for _, attributes in graph.nodes(data=True)]
    names = vertex_names(path, list(graph), details, chosen.names, by_label=by_label)
    index = {vertex: i for i, vertex in enumerate(graph)}
    edges = [(index[tail], index[head], attributes) for tail, head, attributes in graph.edges(data=True)]
    key = None
    if not chosen.unweighted:
        key = weight_attribute(path, [attributes for *_, attributes in edges], chosen.weight)
    weights = []
    for tail, head, attributes in edges:
        try:
            weights.append(as_weight(str(attributes.get(key, 1.0)).strip()))
        except InputValueError as error:
            remedy = f"{option('unweighted', True)} ignores weights"
            raise fault(path, f"from {names[tail]} to {names[head]}, {error}; {remedy}") from None
    tails, heads = (np.array([edge[end] for edge in edges], dtype=np.int64) for end in (0, 1))
    directed = graph.is_directed()
    return Edges(
        names, tails, heads, weight_array(weights), directed, multigraph=multigraph, attributes=details
    )


def weight_attribute(
    path: PathLike, edges: Attributes, wanted: str | None, usual: str = "weights?"
) -> str | None:
    """Return the attribute that holds the weights. Without one, point out those that might."""
    keys = list(dict.fromkeys(key for attributes in edges for key in attributes))
    if wanted is not None:
        if wanted not in keys:
            raise fault(path, f"no edge has the attribute {wanted!r}; they have {sorted(keys) or 'none'}")
        return wanted
    for pattern in ("weights?", usual):
        named = [key for key in keys if re.fullmatch(pattern, column_key(key))]
        if named:
            first = "weight" if "weight" in named else named[0]
            for other in named:
                if other != first:
                    warn(path, f"weighed edges by {first!r}; for {other!r}, give {option('weight', other)}")
            return first
    for key in keys:
        if _may_be_weights(key, [str(attributes[key]).strip() for attributes in edges if key in attributes]):
            remedy = f"give {option('weight', key)}, or else {option('unweighted', True)}"
            warn(path, f"every edge weighs 1; to weigh them by {key!r}, {remedy}")
    return None


def _may_be_weights(key: str, values: list[str]) -> bool:
    numbers = [value for value in values if plain_number(value, ".")]
    if re.fullmatch(_NOT_WEIGHTS, column_key(key)) or 2 * len(numbers) <= len(values):
        return False
    # A drawing shows weights as labels, but a label may also number the edges.
    numbering = len(values) > 1 and set(values) <= set(map(str, range(len(values) + 1)))
    return not (key == "label" and numbering and len(set(values)) == len(values))


def vertex_names(
    path: PathLike, ids: Sequence[Hashable], vertices: Attributes, wanted: str | None, *, by_label: bool
) -> Sequence[Hashable]:
    """Name the vertices by the `wanted` attribute, or else by distinct labels, or by their ids."""
    by_id = _distinct(list(map(str, ids))) or list(ids)
    keys = list(dict.fromkeys(key for attributes in vertices for key in attributes))
    if wanted in keys:
        if names := _names_in(vertices, wanted):
            return names
        cause = f"the attribute {wanted!r} cannot name the vertices, as some lack it or share a value"
        raise fault(path, f"{cause}; choose another, or give {option('name_attribute', 'id')}")
    if wanted == "id":
        return by_id
    if wanted is not None:
        raise fault(path, f"no vertex has the attribute {wanted!r}; they have {', '.join(['id', *keys])}")
    if by_label and "label" in keys:
        labels = [attributes.get("label") for attributes in vertices]
        names = _distinct(
            [str(i if label in (None, "") else label) for i, label in zip(ids, labels, strict=True)]
        )
        if names is None:
            warn(path, "some vertices have the same label, so all are named by their ids")
        elif names != by_id:
            return names
    for key in keys:
        if re.fullmatch(_NAME_NAMES, column_key(key)) and _names_in(vertices, key) not in (None, by_id):
            remedy = f"give {option('name_attribute', key)}"
            if "id" not in keys:
                remedy += f", or else {option('name_attribute', 'id')}"
            warn(path, f"named the vertices by their ids; to name them by {key!r}, {remedy}")
            break
    return by_id


def _names_in(vertices: Attributes, key: str) -> Sequence[Hashable] | None:
    values = [attributes.get(key) for attributes in vertices]
    return None if None in values or "" in values else _distinct(list(map(str, values)))


def _distinct(written: list[str]) -> Sequence[Hashable] | None:
    names = as_vertices(written)
    return names if len(set(names)) == len(names) else None
