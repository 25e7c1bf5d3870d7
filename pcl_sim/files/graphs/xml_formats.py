"""GraphML and GEXF.

networkx is not used here: it skips nested graphs and some defaults, refuses mixed directions and odd values
in any attribute, and merges parallel edges that share an id.
"""

from collections.abc import Callable, Iterable
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, library_errors
from pcl_sim.files.graphs.attributes import Link, declared_edges
from pcl_sim.files.graphs.edges import EdgeOptions, Edges, check_one_moment
from pcl_sim.files.names import choose
from pcl_sim.files.text import READABLE, read_bytes
from pcl_theory.problem.errors import option

_TYPES: dict[str | None, Callable[[str], object]] = {
    **dict.fromkeys(("int", "integer", "long"), int),
    **dict.fromkeys(("float", "double"), float),
    "boolean": lambda text: ("false", "true", "0", "1").index(text.strip().lower()) % 2 == 1,
}
_TIMES = ("start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals")


class _Keys:
    """The declared attributes of vertices, or of edges."""

    def __init__(self, keys: list[Element], name: str, kind: str) -> None:
        self._declared = {key.get("id"): (key.get(name), key.get(kind)) for key in keys}
        self.defaults = self.values((key.get("id"), key.findtext("default")) for key in keys)

    def values(self, texts: Iterable[tuple[str | None, str | None]]) -> dict[str, Any]:
        """Return each value by name, in its declared type if it has that: R writes NA among numbers."""
        values: dict[str, Any] = {}
        for key, text in texts:
            name, kind = self._declared.get(key, (None, None))
            if text and text.strip():
                try:
                    values[name or str(key)] = _TYPES.get(kind, str)(text)
                except ValueError:
                    values[name or str(key)] = text
        return values


def read_graphml(path: PathLike, options: EdgeOptions) -> Edges:
    """Read GraphML. Vertices are named by their ids, and parallel edges add up."""
    root, graph = _document(path, "GraphML", options)
    if graph.find(".//hyperedge") is not None:
        raise fault(path, "it has hyperedges, and an edge must join two vertices")
    declared = root.findall("key")
    if unknown := {data.get("key") for data in graph.iter("data")} - {key.get("id") for key in declared}:
        raise fault(path, f"no <key> declares the attribute {unknown.pop()!r}")
    keys = {
        tag: _Keys([k for k in declared if k.get("for", "all") in (tag, "all")], "attr.name", "attr.type")
        for tag in ("node", "edge")
    }

    def attributes(element: Element) -> dict[str, Any]:
        texts = [(data.get("key"), data.text) for data in element.findall("data") if not len(data)]
        drawn = element.findtext(f"data//{{*}}{element.tag.title()}Label")  # by yEd
        return keys[element.tag].defaults | keys[element.tag].values([("label", drawn), *texts])

    links = []
    for part in graph.iter("graph"):
        default = "true" if part.get("edgedefault", graph.get("edgedefault")) == "directed" else "false"
        for edge in part.findall("edge"):
            one_way = edge.get("directed", default) in ("true", "1")
            links.append(Link(edge.get("source"), edge.get("target"), one_way, attributes(edge)))
    vertices = {node.get("id"): attributes(node) for node in graph.iter("node")}
    directed = graph.get("edgedefault") == "directed"
    return declared_edges(path, vertices, links, options, directed=directed, multigraph=True, by_label=False)


def read_gexf(path: PathLike, options: EdgeOptions) -> Edges:
    """Read GEXF. Vertices are named by their labels, or else by their ids, and parallel edges add up."""
    graph = _document(path, "GEXF", options)[1]
    times = {tuple(map(each.get, _TIMES)) for part in graph for each in part.iter()} - {(None,) * len(_TIMES)}
    check_one_moment(path, len(times), options.layer)
    keys = {
        tag: _Keys(graph.findall(f"attributes[@class='{tag}']/attribute"), "title", "type")
        for tag in ("node", "edge")
    }

    def attributes(element: Element) -> dict[str, Any]:
        own = {name: element.get(name) for name in ("label", "pid", "weight") if element.get(name)}
        texts = [(each.get("for"), each.get("value")) for each in element.findall("attvalues/attvalue")]
        given = keys[element.tag].values(texts)
        if "Weight" in given:  # Gephi's title for the weight that changes with time
            given["weight"] = given["Weight"]
        return keys[element.tag].defaults | own | given

    default = graph.get("defaultedgetype")
    links = []
    for edge in graph.iter("edge"):
        one_way = edge.get("type", default) == "directed"
        links.append(Link(edge.get("source"), edge.get("target"), one_way, attributes(edge)))
    vertices = {node.get("id"): attributes(node) for node in graph.iter("node")}
    return declared_edges(path, vertices, links, options, directed=default == "directed", multigraph=True)


def _document(path: PathLike, name: str, options: EdgeOptions) -> tuple[Element, Element]:
    """The root and the chosen graph, with no namespace on their tags, since that differs between versions."""
    content = read_bytes(path)  # XML declares its own encoding
    with library_errors(path, f"not valid {name}", READABLE):
        root = ElementTree.fromstring(content.lstrip())
    namespace, _, tag = root.tag.rpartition("}")
    if tag != name.lower():
        raise fault(path, f"this is XML of <{tag}>, and not {name}; see {option('graph_format')}: {READABLE}")
    for element in root.iter():
        element.tag = element.tag.removeprefix(namespace + "}")
    graphs = root.findall("graph")
    graph = graphs[choose(path, "network", [each.get("id", "") for each in graphs], options.network)]
    if any(node.get("id") is None for node in graph.iter("node")):
        raise fault(path, "a <node> has no id")
    return root, graph
