"""Reading a graph from a file of any supported format."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, get_args

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, option
from pcl_sim.files.graphs.attributes import AttributeOptions
from pcl_sim.files.graphs.edge_lists import read_edge_list
from pcl_sim.files.graphs.edges import Edges
from pcl_sim.files.graphs.gml import read_gml
from pcl_sim.files.graphs.matrices import read_adjacency_list, read_matrix
from pcl_sim.files.graphs.matrix_market import read_matrix_market
from pcl_sim.files.graphs.pajek import read_pajek
from pcl_sim.files.graphs.xml_formats import read_gexf, read_graphml
from pcl_sim.files.other_formats import refuse_text
from pcl_sim.files.sheet import Column
from pcl_sim.files.source import TableOptions, read_source
from pcl_sim.files.text import extension, read_text
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    import networkx as nx

GraphFormat = Literal["edgelist", "matrix", "adjlist", "gml", "graphml", "gexf", "pajek", "mtx"]
Repeats = Literal["once", "sum", "max"]

FORMAT_OF_EXTENSION: dict[str, GraphFormat] = {
    ".adjlist": "adjlist",
    ".gexf": "gexf",
    ".gml": "gml",
    ".graphml": "graphml",
    ".xml": "graphml",
    ".net": "pajek",
    ".paj": "pajek",
    ".pajek": "pajek",
    ".mtx": "mtx",
    ".mm": "mtx",
}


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
        What a repeated edge weighs. By default equal repeats count once, with a warning, and unequal
        ones are refused; but parallel edges add up where the format or the file says that they are meant.
    name_attribute : str, optional
        The attribute that names the vertices of GML, GraphML, GEXF or Pajek; "id" for their ids.
    encoding : str, default "utf-8"
        The encoding of text. XML declares its own.
    delimiter : str, optional
        What separates the cells: one character, "tab" or "space".
    decimal : {".", ","}, optional
        The decimal mark.
    header : bool, optional
        Whether the first row names the columns.
    skip_rows : int, optional
        The number of lines above the table.
    comments : str, optional
        What starts a comment line; "" for nothing. By default #, % and // do.
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1. By default the first that holds a table.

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
    table = TableOptions(
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        header=header,
        skip_rows=skip_rows,
        comments=comments,
        sheet=sheet,
    )
    edges = read_edges(
        path,
        table,
        graph_format=graph_format,
        directed=directed,
        unweighted=unweighted,
        weight=weight,
        edge_columns=edge_columns,
        repeated_edges=repeated_edges,
        name_attribute=name_attribute,
    )
    return edges.networkx()


def read_edges(
    path: PathLike,
    table: TableOptions | None = None,
    *,
    graph_format: str | None = None,
    directed: bool | None = None,
    unweighted: bool = False,
    weight: Column | None = None,
    edge_columns: Sequence[Column] | None = None,
    repeated_edges: Repeats | None = None,
    name_attribute: str | None = None,
) -> Edges:
    """Do the work of `read_graph`, in arrays."""
    table = table or TableOptions()
    kind = graph_format or FORMAT_OF_EXTENSION.get(extension(path), "edgelist")
    _check_choice("graph_format", kind, get_args(GraphFormat))
    _check_choice("repeated_edges", repeated_edges or "once", get_args(Repeats))
    if name_attribute is not None and kind not in ("gml", "graphml", "gexf", "pajek"):
        raise fault(path, f"its vertices have no attributes; leave out {option('name_attribute')}")
    attributes = AttributeOptions(
        names=name_attribute, weight=None if weight is None else str(weight), unweighted=unweighted
    )

    def text() -> str:
        content = read_text(path, table.encoding)
        refuse_text(path, extension(path), content, expected=kind)
        return content

    match kind:
        case "edgelist":
            source = read_source(path, table, check_format=graph_format is None and edge_columns is None)
            edges = read_edge_list(
                source, edge_columns, weight, unweighted=unweighted, format_given=bool(graph_format)
            )
        case "matrix":
            edges = read_matrix(read_source(path, table, check_format=False))
        case "adjlist":
            edges = read_adjacency_list(read_source(path, table, check_format=False))
        case "gml":
            edges = read_gml(path, text(), attributes)
        case "graphml":
            edges = read_graphml(path, attributes)
        case "gexf":
            edges = read_gexf(path, attributes)
        case "pajek":
            edges = read_pajek(path, text(), attributes)
        case _:
            edges = read_matrix_market(path, text())
    if not edges.vertices:
        raise fault(path, "the graph has no vertices")
    if unweighted:
        edges = replace(edges, weights=(edges.weights != 0).astype(float))
    if kind == "edgelist" and directed is not None:
        return replace(edges, directed=directed).merged(path, repeated_edges)
    if directed and not edges.directed:
        raise fault(
            path, f"the file says that its edges are undirected; leave out {option('directed', True)}"
        )
    edges = edges.merged(path, repeated_edges)
    if kind == "adjlist" and not directed:  # it lists an edge at one end or at both
        return replace(edges, directed=False).merged(path, "max")
    if directed is False:
        return replace(edges, directed=False, multigraph=False).merged(path, repeated_edges or "once")
    return edges


def _check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputValueError(f"{option(name)} must be one of {', '.join(choices)}, not {value!r}")
