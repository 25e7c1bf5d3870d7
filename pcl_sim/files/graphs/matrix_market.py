"""Matrix Market through SciPy, with its blind spots covered."""

import io
import re

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, library_errors
from pcl_sim.files.graphs.edges import Edges, check_size

_MATRIX_ENTRY = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"


def read_matrix_market(path: PathLike, text: str) -> Edges:
    """Read Matrix Market. Vertices are numbered from 1, and entry (i, j) is the arc i→j."""
    from scipy import io as scipy_io
    from scipy import sparse

    # Network Repository's files open with one % where the format has two.
    text = re.sub(r"\A\s*%+MatrixMarket", "%%MatrixMarket", text, flags=re.IGNORECASE)
    content = (text + "\n").encode(errors="replace")
    with library_errors(path, "not valid Matrix Market"):
        rows, columns, entries, layout, field, symmetry = scipy_io.mminfo(io.BytesIO(content))
    if rows != columns:
        raise fault(path, f"an adjacency matrix must be square, not {rows} by {columns}")
    if field == "complex" or symmetry not in ("general", "symmetric"):
        raise fault(path, f"weights must be real and at least 0, and this matrix is {field} {symmetry}")
    if entries > len(content):
        raise fault(path, f"it declares {entries:,} entries, and is too short to hold them")
    check_size(path, rows)
    _check_entries(path, text, layout, field)
    with library_errors(path, "not valid Matrix Market"):
        matrix = sparse.coo_array(scipy_io.mmread(io.BytesIO(content), spmatrix=False))
    kept = (matrix.row >= matrix.col) | (symmetry == "general")
    weights = matrix.data[kept]
    weights = weights.astype(object if field == "integer" and (weights > 2**53).any() else float)
    tails, heads = matrix.row[kept], matrix.col[kept]
    return Edges(range(1, rows + 1), tails, heads, weights, directed=symmetry == "general")


def _check_entries(path: PathLike, text: str, layout: str, field: str) -> None:
    """SciPy stops at the first odd character of a value, so that 0,5 or 1/2 would be 0 or 1."""
    value = {"pattern": [], "integer": [r"[-+]?\d+(\.0*)?"]}.get(field, [_MATRIX_ENTRY])
    place = [r"\d+", r"\d+"] if layout == "coordinate" else []
    entry = r"[ \t]+".join(place + value)
    size_line = re.search(r"^[ \t]*\d.*", text, re.MULTILINE)
    malformed = re.compile(rf"^(?![ \t]*({entry})?[ \t]*$).+", re.MULTILINE)
    if size_line and (match := malformed.search(text, size_line.end())):
        cause = f"{match[0][:60]!r} is not an entry of a {layout} {field} matrix with finite weights"
        raise fault(path, cause, text.count("\n", 0, match.start()) + 1)
