"""GML through networkx, with its blind spots covered."""

import re

import networkx as nx

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, library_errors
from pcl_sim.files.graphs.attributes import Link, declared_edges
from pcl_sim.files.graphs.edges import EdgeOptions, Edges
from pcl_sim.files.names import choose
from pcl_theory.problem.errors import option

_KEY = "key_of_the_file"  # networkx takes an attribute "key" for its own
_TOKEN = re.compile(
    r'"[^"]*"|#.*'
    r"|(?P<graph>\bgraph\s*\[)"
    r"|(?P<multigraph>\bmultigraph\s+1)"
    r"|(?P<edge_key>\bkey(?=\s))"
    r"|(?<=\s)(?P<digits>[-+]?\d+)(?=[eE][-+]?\d)"
    r"|\b(?!(id|label|source|target)\b)(?P<key>[A-Za-z]\w*\s+)(?P<special>[-+]?(?i:nan?|inf|infinity))\b"
)


def read_gml(path: PathLike, text: str, options: EdgeOptions) -> Edges:
    """Read GML. Vertices are named by their labels, or else by their ids."""
    with library_errors(path, "not valid GML"):
        graph = nx.parse_gml(_TOKEN.sub(_mended, text), label=None)
    kinds = [token.lastgroup for token in _TOKEN.finditer(text)]
    if kinds.count("graph") > 1 and options.network is None:
        raise fault(path, f"it has a nested graph; save that alone, or give {option('network', 1)}")
    choose(path, "network", [str(graph.name)], options.network)
    links = [Link(u, v, graph.is_directed(), _restored(found)) for u, v, found in graph.edges(data=True)]
    vertices = {vertex: _restored(found) for vertex, found in graph.nodes(data=True)}
    multigraph = "multigraph" in kinds
    return declared_edges(path, vertices, links, options, directed=graph.is_directed(), multigraph=multigraph)


def _restored(attributes: dict[str, object]) -> dict[str, object]:
    return {"key" if name == _KEY else name: value for name, value in attributes.items()}


def _mended(token: re.Match[str]) -> str:
    """networkx refuses a repeated edge outside a multigraph, reads 1e-05 as 1, and knows only NAN and INF."""
    if token["graph"]:
        return f"{token[0]} multigraph 1 "
    if token["edge_key"]:
        return _KEY
    if token["digits"]:
        return f"{token[0]}.0"
    if special := token["special"]:
        return token["key"] + ("NAN" if "na" in special.lower() else special.upper().removesuffix("INITY"))
    return token[0]
