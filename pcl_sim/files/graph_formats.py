"""GML and GraphML through networkx, and Matrix Market through SciPy, with their blind spots covered."""

import io
import numbers
import re
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.edges import Edges, check_size, vertex_names, weight_array
from pcl_sim.files.faults import fault, option, warn
from pcl_sim.files.numerals import as_weight
from pcl_sim.files.text import read_text, read_whole

_GML_TOKEN = re.compile(r'"[^"]*"|#.*|(?P<graph>\bgraph\s*\[)|(?<=\s)(?P<digits>[-+]?\d+)(?=[eE][-+]?\d)')
_MATRIX_ENTRY = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_NOT_WEIGHTS = ("id", "key", "label")


def read_gml(path: PathLike, encoding: str, weight: str | None, unweighted: bool) -> Edges:
    """Read GML. Vertices are named by their labels, or else by their ids."""
    import networkx as nx

    def mend(token: re.Match[str]) -> str:
        # networkx refuses a repeated edge outside a multigraph, and reads 1e-05 as 1.
        return token[0] + (" multigraph 1 " if token["graph"] else ".0" if token["digits"] else "")

    text = read_text(path, encoding)
    try:
        graph = nx.parse_gml(_GML_TOKEN.sub(mend, text), label=None)
    except (nx.NetworkXError, AttributeError, IndexError, RecursionError, TypeError) as error:
        raise fault(path, f"not valid GML: {error}") from None
    names = vertex_names(path, list(graph), [label for _, label in graph.nodes(data="label")])
    multigraph = re.search(r"\bmultigraph\s+1", text) is not None
    return _from_networkx(path, graph, names, weight, unweighted, multigraph)


def read_graphml(path: PathLike, weight: str | None, unweighted: bool) -> Edges:
    """Read GraphML. Vertices are named by their ids, and parallel edges add up."""
    import networkx as nx

    content = read_whole(path, None)  # XML declares its own encoding
    try:
        graph = nx.read_graphml(io.BytesIO(content), force_multigraph=True)
    except (nx.NetworkXError, ParseError, LookupError, TypeError, ValueError) as error:
        raise fault(path, f"not valid GraphML: {error}") from None
    for *_, attributes in graph.edges(data=True):
        attributes.update({**graph.graph.get("edge_default", {}), **attributes})
    return _from_networkx(path, graph, vertex_names(path, list(graph), []), weight, unweighted, True)


def _from_networkx(
    path: PathLike, graph: Any, names: Any, weight: str | None, unweighted: bool, multigraph: bool
) -> Edges:
    index = {vertex: i for i, vertex in enumerate(graph)}
    edges = [(index[tail], index[head], attributes) for tail, head, attributes in graph.edges(data=True)]
    key = None if unweighted else _weight_key(path, [attributes for *_, attributes in edges], weight)
    weights = []
    for tail, head, attributes in edges:
        try:
            weights.append(as_weight(str(attributes.get(key, 1.0)).strip()))
        except ValueError as error:
            raise fault(path, f"from {names[tail]} to {names[head]}, {error}") from None
    tails, heads = (np.array([edge[end] for edge in edges], dtype=np.int64) for end in (0, 1))
    details = [attributes for _, attributes in graph.nodes(data=True)]
    return Edges(names, tails, heads, weight_array(weights), graph.is_directed(), multigraph, (), details)


def _weight_key(path: PathLike, edges: list[dict[str, Any]], weight: str | None) -> str | None:
    examples = {key: value for attributes in edges for key, value in attributes.items()}
    if weight is not None:
        if weight not in examples:
            raise fault(path, f"no edge has the attribute {weight!r}; they have {sorted(examples) or 'none'}")
        return weight
    for key in ("weight", "Weight"):
        if key in examples:
            return key
    for key, value in examples.items():
        if isinstance(value, numbers.Real) and key not in _NOT_WEIGHTS:
            warn(path, f"every edge weighs 1; to weigh them by {key!r}, give {option('weight', key)}")
    return None


def read_matrix_market(path: PathLike, encoding: str) -> Edges:
    """Read Matrix Market. Vertices are numbered from 1, and entry (i, j) is the arc i→j."""
    from scipy import io as scipy_io
    from scipy import sparse

    # Network Repository's files open with one % where the format has two.
    text = re.sub(r"\A\s*%+MatrixMarket", "%%MatrixMarket", read_text(path, encoding), flags=re.IGNORECASE)
    content = (text + "\n").encode()
    try:
        rows, columns, entries, layout, field, symmetry = scipy_io.mminfo(io.BytesIO(content))
    except (OverflowError, ValueError) as error:
        raise fault(path, f"not valid Matrix Market: {error}") from None
    if rows != columns:
        raise fault(path, f"an adjacency matrix must be square, not {rows} by {columns}")
    if field == "complex" or symmetry not in ("general", "symmetric"):
        raise fault(path, f"weights must be real and at least 0, and this matrix is {field} {symmetry}")
    if entries > len(content):
        raise fault(path, f"it declares {entries:,} entries, and is too short to hold them")
    check_size(path, rows)
    _check_entries(path, text, layout, field)
    try:
        matrix = sparse.coo_array(scipy_io.mmread(io.BytesIO(content), spmatrix=False))
    except (OverflowError, ValueError) as error:
        raise fault(path, f"not valid Matrix Market: {error}") from None
    kept = (matrix.row >= matrix.col) | (symmetry == "general")
    weights = matrix.data[kept]
    weights = weights.astype(object if field == "integer" and (weights > 2**53).any() else float)
    return Edges(range(1, rows + 1), matrix.row[kept], matrix.col[kept], weights, symmetry == "general")


def _check_entries(path: PathLike, text: str, layout: str, field: str) -> None:
    """SciPy stops at the first odd character of a value, so that 0,5 or 1/2 would be 0 or 1."""
    value = {"pattern": [], "integer": [r"[-+]?\d+(\.0*)?"]}.get(field, [_MATRIX_ENTRY])
    entry = r"[ \t]+".join([r"\d+", r"\d+"] * (layout == "coordinate") + value)
    size_line = re.search(r"^[ \t]*\d.*", text, re.MULTILINE)
    malformed = re.compile(rf"^(?![ \t]*({entry})?[ \t]*$).+", re.MULTILINE)
    if size_line and (match := malformed.search(text, size_line.end())):
        cause = f"{match[0][:60]!r} is not an entry of a {layout} {field} matrix with finite weights"
        raise fault(path, cause, text.count("\n", 0, match.start()) + 1)
