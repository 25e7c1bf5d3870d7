"""GraphML and GEXF through networkx.

networkx skips nested graphs and some defaults, and refuses mixed directions and odd values in any attribute.
So each document is first rewritten as a plain one.
"""

import copy
import io
from collections.abc import Callable, Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import networkx as nx

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import counted, fault, library_errors, option, warn
from pcl_sim.files.graphs.attributes import AttributeOptions, from_networkx
from pcl_sim.files.graphs.edges import Edges
from pcl_sim.files.other_formats import refuse_binary, refuse_text
from pcl_sim.files.text import extension, read_bytes

_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
_GEXF = "http://www.gexf.net/1.2draft"
_TYPES: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("int", "integer", "long"), int),
    **dict.fromkeys(("float", "double"), float),
    "boolean": ("true", "false", "True", "False", "0", "1").index,
}
_OPENING = 10_000
_TIMES = ("start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals")


def read_graphml(path: PathLike, chosen: AttributeOptions) -> Edges:
    """Read GraphML. Vertices are named by their ids, and parallel edges add up."""
    root = _document(path, "graphml", "GraphML")
    graph = _first_graph(path, root)
    one_way = {}
    for part in graph.iter("graph"):
        default = part.get("edgedefault", graph.get("edgedefault")) == "directed"
        for edge in part.findall("edge"):
            stated = edge.attrib.pop("directed", None)
            one_way[edge] = default if stated is None else stated in ("true", "1")
    if graph.find(".//hyperedge") is not None:
        raise fault(path, "it has hyperedges, and an edge must join two vertices")
    nodes = list(graph.iter("node"))
    for node in nodes:
        node.attrib.pop("yfiles.foldertype", None)
        node[:] = node.findall("data")
    directed = any(one_way.values()) if one_way else graph.get("edgedefault") == "directed"
    graph.set("edgedefault", "directed" if directed else "undirected")
    graph[:] = nodes + _with_reverses(path, one_way)
    _plain_keys(root, graph)
    with library_errors(path, "not valid GraphML"):
        read = nx.read_graphml(_as_file(root, _GRAPHML), force_multigraph=True)
    return from_networkx(path, _with_defaults(read), chosen, by_label=False, multigraph=True)


def read_gexf(path: PathLike, chosen: AttributeOptions) -> Edges:
    """Read GEXF. Vertices are named by their labels, or else by their ids, and parallel edges add up."""
    root = _document(path, "gexf", "GEXF")
    graph = _first_graph(path, root)
    _without_times(path, graph)
    default = graph.get("defaultedgetype")
    one_way = {edge: edge.attrib.pop("type", default) == "directed" for edge in graph.iter("edge")}
    nodes, edges = Element("nodes"), Element("edges")
    nodes.extend(list(graph.iter("node")))
    for node in nodes:
        node[:] = [part for part in node if part.tag not in ("nodes", "edges")]
    edges.extend(_with_reverses(path, one_way))
    directed = any(one_way.values()) if one_way else default == "directed"
    graph.set("defaultedgetype", "directed" if directed else "undirected")
    graph[:] = [*graph.findall("attributes"), nodes, edges]
    for group in graph.findall("attributes"):
        for attribute in group:
            owners = nodes if group.get("class") == "node" else edges
            values = [each for each in owners.iter("attvalue") if each.get("for") == attribute.get("id")]
            texts = [each.get("value") for each in values] + [each.text for each in attribute.iter("default")]
            attribute.set("type", _fitting_type(attribute.get("type"), texts))
    with library_errors(path, "not valid GEXF"):
        read = nx.read_gexf(_as_file(root, _GEXF))
    for _, attributes in read.nodes(data=True):
        if attributes.get("label", "") is None:
            del attributes["label"]
    return from_networkx(path, _with_defaults(read), chosen, by_label=True, multigraph=True)


def _document(path: PathLike, kind: str, name: str) -> Element:
    """The root, with its namespace taken off every tag, since that differs between versions."""
    content = read_bytes(path)  # XML declares its own encoding
    refuse_binary(path, extension(path), content)
    refuse_text(path, extension(path), content[:_OPENING].decode(errors="replace"), expected=kind)
    with library_errors(path, f"not valid {name}"):
        root = ElementTree.fromstring(content.lstrip())
    namespace, _, tag = root.tag.rpartition("}")
    if tag != kind:
        remedy = f"see {option('graph_format')}, or convert it to GraphML"
        raise fault(
            path, f"this is not {name}, but {'XGMML' if tag == 'graph' else f'XML of <{tag}>'}; {remedy}"
        )
    for element in root.iter():
        element.tag = element.tag.removeprefix(namespace + "}")
    return root


def _first_graph(path: PathLike, root: Element) -> Element:
    graphs = root.findall("graph")
    if not graphs:
        raise fault(path, "it has no <graph>")
    if len(graphs) > 1:
        warn(path, f"read the first of {counted(len(graphs), 'graph')}; save another on its own to read it")
    for other in graphs[1:]:
        root.remove(other)
    if any(node.get("id") is None for node in graphs[0].iter("node")):
        raise fault(path, "a <node> has no id")
    return graphs[0]


def _with_reverses(path: PathLike, one_way: dict[Element, bool]) -> list[Element]:
    """The edges; if any goes one way, each undirected one becomes two arcs."""
    edges = list(one_way)
    if any(edge.get("source") is None or edge.get("target") is None for edge in edges):
        raise fault(path, "an <edge> has no source or no target")
    for edge in edges:
        edge[:] = [part for part in edge if part.tag != "graph"]
    if any(one_way.values()):
        for edge, directed in one_way.items():
            source, target = edge.attrib["source"], edge.attrib["target"]
            if not directed and source != target:
                edges.append(Element("edge", edge.attrib, source=target, target=source))
                edges[-1].extend(edge)
    return edges


def _plain_keys(root: Element, graph: Element) -> None:
    """Give every GraphML key a name and a type that fits, and a default for all to both nodes and edges."""
    texts: dict[str | None, list[str | None]] = {}
    for data in graph.iter("data"):
        if data.text:
            texts.setdefault(data.get("key"), []).append(data.text)
    for key in root.findall("key"):
        key[:] = [default for default in key.findall("default") if default.text and default.text.strip()]
        values = texts.get(key.get("id"), []) + [default.text for default in key]
        key.set("attr.type", _fitting_type(key.get("attr.type"), values))
        key.attrib.setdefault("attr.name", key.get("id", ""))
        if "yfiles.type" in key.attrib:
            key[:] = []
        if key.get("for", "all") == "all":
            for scope in ("node", "edge"):
                root.append(copy.deepcopy(key))
                root[-1].attrib.update({"id": f"{key.get('id')} {scope}", "for": scope})


def _fitting_type(declared: str | None, texts: Iterable[str | None]) -> str:
    """The declared type if every value has it, and else text: R writes NA among numbers."""
    if declared not in _TYPES:
        return "string"
    try:
        for text in texts:
            _TYPES[declared](text or "")
    except ValueError:
        return "string"
    return declared


def _without_times(path: PathLike, graph: Element) -> None:
    timed = False
    for element in graph.iter():
        timed = timed or element.tag in ("spell", "slice") or any(name in element.attrib for name in _TIMES)
        element.attrib = {name: value for name, value in element.items() if name not in (*_TIMES, "mode")}
    for element in [*graph.iter("node"), *graph.iter("edge")]:
        element[:] = [part for part in element if part.tag not in ("spells", "slices")]
    if timed:
        reading = "read the edges of all times as one graph, with each attribute's last value"
        warn(path, f"{reading}; export one moment to read that alone")


def _as_file(root: Element, namespace: str) -> io.BytesIO:
    root.set("xmlns", namespace)
    return io.BytesIO(ElementTree.tostring(root))


def _with_defaults(graph: nx.Graph) -> nx.Graph:
    for scope, items in (("node", graph.nodes(data=True)), ("edge", graph.edges(data=True))):
        for *_, attributes in items:
            for name, value in graph.graph.get(f"{scope}_default", {}).items():
                attributes.setdefault(name, value)
    return graph
