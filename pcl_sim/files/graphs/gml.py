"""GML through networkx, with its blind spots covered."""

import re

import networkx as nx

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import library_errors, warn
from pcl_sim.files.graphs.attributes import AttributeOptions, from_networkx
from pcl_sim.files.graphs.edges import Edges

_TOKEN = re.compile(
    r'"[^"]*"|#.*'
    r"|(?P<graph>\bgraph\s*\[)"
    r"|(?P<multigraph>\bmultigraph\s+1)"
    r"|(?<=\s)(?P<digits>[-+]?\d+)(?=[eE][-+]?\d)"
    r"|\b(?!(id|label|source|target)\b)(?P<key>[A-Za-z]\w*\s+)(?P<special>[-+]?(?i:nan?|inf|infinity))\b"
)


def read_gml(path: PathLike, text: str, chosen: AttributeOptions) -> Edges:
    """Read GML. Vertices are named by their labels, or else by their ids."""
    with library_errors(path, "not valid GML"):
        graph = nx.parse_gml(_TOKEN.sub(_mended, text), label=None)
    kinds = [token.lastgroup for token in _TOKEN.finditer(text)]
    if kinds.count("graph") > 1:
        warn(path, "left out a graph that is nested in the first; save it as a file of its own to read it")
    return from_networkx(path, graph, chosen, by_label=True, multigraph="multigraph" in kinds)


def _mended(token: re.Match[str]) -> str:
    """networkx refuses a repeated edge outside a multigraph, reads 1e-05 as 1, and knows only NAN and INF."""
    if token["graph"]:
        return f"{token[0]} multigraph 1 "
    if token["digits"]:
        return f"{token[0]}.0"
    if special := token["special"]:
        return token["key"] + ("NAN" if "na" in special.lower() else special.upper().removesuffix("INITY"))
    return token[0]
