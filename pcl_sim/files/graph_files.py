"""Reading a graph from a file of any supported format."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, get_args

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import check_choice, fault
from pcl_sim.files.graphs.edge_lists import read_edge_list
from pcl_sim.files.graphs.edges import EdgeOptions, Edges, GraphFormat, Repeats
from pcl_sim.files.graphs.gml import read_gml
from pcl_sim.files.graphs.matrices import read_adjacency_list, read_matrix
from pcl_sim.files.graphs.matrix_market import read_matrix_market
from pcl_sim.files.graphs.pajek import read_pajek
from pcl_sim.files.graphs.xml_formats import read_gexf, read_graphml
from pcl_sim.files.sheet import Column
from pcl_sim.files.source import read_source
from pcl_sim.files.text import BYTE_ORDER_MARK, extension, read_text
from pcl_theory.problem.errors import option

if TYPE_CHECKING:
    import networkx as nx

FORMAT_OF_EXTENSION = {f".{name}": name for name in ("adjlist", "gexf", "gml", "graphml", "pajek", "mtx")}
FORMAT_OF_EXTENSION |= {".xml": "graphml", ".net": "pajek", ".paj": "pajek", ".mm": "mtx"}
_DECLARING = ("gml", "graphml", "gexf", "pajek")
_FORMATS_WITH = {"name_attribute": _DECLARING, "network": _DECLARING, "layer": ("gexf", "pajek")}


def read_graph(
    path: PathLike,
    *,
    graph_format: GraphFormat | None = None,
    directed: bool | None = None,
    unweighted: bool = False,
    weight: Column | None = None,
    edge_columns: Sequence[Column] | None = None,
    repeated_edges: Repeats | None = None,
    name_attribute: str | None = None,
    network: str | int | None = None,
    layer: str | int | None = None,
    ignore_case: bool | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    comments: str | None = None,
    sheet: str | int | None = None,
) -> "nx.Graph":
    """Read a graph from an edge list, adjacency list or matrix, GML, GraphML, GEXF, Pajek or Matrix Market.

    The file may be compressed, and a list or matrix may be in an .xlsx workbook. Vertices are named as the
    file names them: ints if all are whole numbers, and else text. A file that could be read in two ways
    raises a ValueError that names the option to give.

    Parameters
    ----------
    path : str or path
        The file.
    graph_format : {"edgelist", "matrix", "adjlist", "gml", "graphml", "gexf", "pajek", "mtx"}, optional
        By default from the extension, and an edge list if that is none of theirs.
    directed : bool, optional
        Whether edges go one way. By default as the file says; a list that does not say is undirected.
    unweighted : bool, default False
        Give every edge the weight 1.
    weight : str or int, optional
        The column or edge attribute that holds the weights.
    edge_columns : pair of str or int, optional
        The columns of an edge's two ends, by name or by number from 1.
    repeated_edges : {"once", "sum", "max"}, optional
        What a repeated edge weighs. By default equal repeats count once, and unequal ones are refused;
        but parallel edges add up where the format or the file says that they are meant.
    name_attribute : str, optional
        The attribute that names the vertices of GML, GraphML, GEXF or Pajek; "id" for their ids.
    network : str or int, optional
        One of several graphs in GraphML or a Pajek project, by name or by number from 1.
    layer : str or int, optional
        One of Pajek's relations, by name or number; or "all" for all relations and times, also of GEXF.
    ignore_case : bool, optional
        Whether names in a list that differ only in letter case are one vertex. By default they are refused.
    encoding, delimiter, decimal, header, skip_rows, comments, sheet : optional
        How a table is written, as for `read_table`.

    Returns
    -------
    networkx.Graph or networkx.DiGraph
        A "weight" is a float, or a Fraction where a float would lose something.

    See Also
    --------
    read_labels : Reads the classes of some of the vertices.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "roads.csv")
    ...     _ = file.write_text("From;To;Weight\\nOslo;Lyon;0,5\\nLyon;Rome;1/3\\n")
    ...     graph = read_graph(file)
    >>> list(graph.edges(data="weight"))
    [('Oslo', 'Lyon', 0.5), ('Lyon', 'Rome', Fraction(1, 3))]
    """
    return read_edges(**locals()).networkx()


def read_edges(path: PathLike, **given: Any) -> Edges:
    """Do the work of `read_graph`, in arrays."""
    options = EdgeOptions(**given)
    kind = options.graph_format or FORMAT_OF_EXTENSION.get(extension(path), "edgelist")
    directed, repeats = options.directed, options.repeated_edges
    check_choice("graph_format", kind, get_args(GraphFormat))
    check_choice("repeated_edges", repeats or "once", get_args(Repeats))
    for name, kinds in _FORMATS_WITH.items():
        if getattr(options, name) is not None and kind not in kinds:
            raise fault(path, f"{option(name)} is only for {', '.join(kinds)}; leave it out")
    edges = _read_as(kind, path, options)
    if not edges.vertices:
        raise fault(path, "the graph has no vertices")
    if options.unweighted:
        edges = replace(edges, weights=(edges.weights != 0).astype(float))
    if kind == "edgelist" and directed is not None:
        return replace(edges, directed=directed).merged(path, repeats)
    if directed and not edges.directed:
        raise fault(path, f"it says that its edges are undirected; leave out {option('directed', True)}")
    edges = edges.merged(path, repeats)
    if kind == "adjlist" and not directed:  # it lists an edge at one end or at both
        return replace(edges, directed=False).merged(path, "max")
    if directed is False:
        return replace(edges, directed=False, multigraph=False).merged(path, repeats or "once")
    return edges


def _read_as(kind: str, path: PathLike, options: EdgeOptions) -> Edges:
    if kind in ("graphml", "gexf"):
        return read_graphml(path, options) if kind == "graphml" else read_gexf(path, options)
    if kind == "edgelist":
        guessed = options.graph_format is None and options.edge_columns is None
        return read_edge_list(read_source(path, options, check_format=guessed), options)
    if kind in ("matrix", "adjlist"):
        source = read_source(path, options, check_format=False)
        return read_matrix(source) if kind == "matrix" else read_adjacency_list(source)
    text = read_text(path, options.encoding).removeprefix(BYTE_ORDER_MARK)
    if kind == "mtx":
        return read_matrix_market(path, text)
    return read_gml(path, text, options) if kind == "gml" else read_pajek(path, text, options)
