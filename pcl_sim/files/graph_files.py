"""Reading a graph from a file of any supported format."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.edge_lists import read_edge_list, read_matrix
from pcl_sim.files.edges import REPEATS, Edges
from pcl_sim.files.faults import fault, option
from pcl_sim.files.graph_formats import read_gml, read_graphml, read_matrix_market
from pcl_sim.files.pajek import read_pajek
from pcl_sim.files.sheet import Column, Layout
from pcl_sim.files.text import extension
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    import networkx as nx

FORMAT_OF_EXTENSION = {
    ".gml": "gml",
    ".graphml": "graphml",
    ".xml": "graphml",
    ".net": "pajek",
    ".paj": "pajek",
    ".pajek": "pajek",
    ".mtx": "mtx",
    ".mm": "mtx",
}
_FORMATS = ("edgelist", "matrix", *dict.fromkeys(FORMAT_OF_EXTENSION.values()))


def read_graph(path: PathLike, **options: Any) -> "nx.Graph":
    """Read an edge list, CSV, GML, GraphML, Pajek or Matrix Market file; it may be compressed.

    Vertices are named as the file names them: ints if all are whole numbers, and else text.
    A file that could be read in two ways raises a ValueError that names the option to give.

    Parameters
    ----------
    path : str or path
    graph_format : {"edgelist", "matrix", "gml", "graphml", "pajek", "mtx"}, optional
        By default from the extension, and an edge list if that is none of theirs.
    directed : bool, optional
        By default as the file says; an edge list is undirected.
    unweighted : bool, default False
        Give every edge the weight 1.
    weight : str or int, optional
        The column or edge attribute that holds the weights.
    edge_columns : pair of str or int, optional
        The columns of an edge's two ends, by name or by number from 1.
    repeated_edges : {"once", "sum", "max"}, optional
        What a repeated edge weighs. By default equal repeats count once, with a warning, and unequal
        ones are refused; but the parallel edges of GraphML or of a GML multigraph add up.
    encoding, delimiter, decimal, header, skip_rows, comments
        As in `read_table`.

    Returns
    -------
    networkx.Graph or networkx.DiGraph
        A "weight" is a float, or a Fraction where a float would lose something.
    """
    return read_edges(path, **options).networkx()


def read_edges(
    path: PathLike,
    *,
    graph_format: str | None = None,
    directed: bool | None = None,
    unweighted: bool = False,
    weight: Column | None = None,
    edge_columns: Sequence[Column] | None = None,
    repeated_edges: str | None = None,
    **layout_options: Any,
) -> Edges:
    """Do the work of `read_graph`, in arrays."""
    layout = Layout(**layout_options)
    if repeated_edges not in (None, *REPEATS):
        raise InputValueError(f"{option('repeated_edges')} must be one of {REPEATS}, not {repeated_edges!r}")
    kind = graph_format or FORMAT_OF_EXTENSION.get(extension(path), "edgelist")
    attribute = None if weight is None else str(weight)
    match kind:
        case "edgelist":
            edges = read_edge_list(
                path, layout, edge_columns, weight, unweighted=unweighted, format_given=bool(graph_format)
            )
        case "matrix":
            edges = read_matrix(path, layout)
        case "gml":
            edges = read_gml(path, layout.encoding, attribute, unweighted)
        case "graphml":
            edges = read_graphml(path, attribute, unweighted)
        case "pajek":
            edges = read_pajek(path, layout.encoding, unweighted)
        case "mtx":
            edges = read_matrix_market(path, layout.encoding)
        case _:
            raise InputValueError(
                f"{option('graph_format')} must be one of {', '.join(_FORMATS)}, not {kind!r}"
            )
    if not edges.vertices:
        raise fault(path, "the graph has no vertices")
    if unweighted:
        edges = replace(edges, weights=(edges.weights != 0).astype(float))
    if directed is None or kind == "edgelist":
        edges = replace(edges, directed=edges.directed if directed is None else directed)
        return edges.merged(path, repeated_edges)
    edges = edges.merged(path, repeated_edges)
    if directed and not edges.directed:
        raise fault(
            path, f"the file says that its edges are undirected; leave out {option('directed', True)}"
        )
    return replace(edges, directed=directed, multigraph=False).merged(path, repeated_edges or "once")
