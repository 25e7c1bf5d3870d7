"""Adjacency matrices and adjacency lists in text tables, and the columns of weights of any table."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcl_sim.files.faults import fault
from pcl_sim.files.graphs.edges import Edges, weight_array
from pcl_sim.files.names import SEVERAL_NUMBERS, as_vertices, numbered_vertices
from pcl_sim.files.numerals import Weight, as_weight, is_number
from pcl_sim.files.sheet import Sheet
from pcl_sim.files.sniffing import Dialect
from pcl_sim.files.source import SPACES, Source, without_remark
from pcl_theory.problem.errors import option

_NO_SINGLE_NAME = re.compile(r"[,;|{]|\d:\d|^->$")


def read_matrix(source: Source) -> Edges:
    """Read a square table of weights. The vertices are named by its first row and column, or 0, 1, …"""
    path, sheet = source.path, Sheet(source)
    columns, names, size = sheet.columns, sheet.names, len(sheet.lines)
    if names is None and len(columns) == size > 1 and not columns[0][0] and all(c[0] for c in columns[1:]):
        # Under an empty corner, a first row of numbers names the vertices too.
        names, size = [cells.pop(0) for cells in columns], size - 1
        sheet.lines.pop(0)
    has_row_names = len(columns) == size + 1 and (names is not None or not is_number(columns[0][0]))
    if len(columns) - has_row_names != size:
        raise fault(path, f"an adjacency matrix must be square, not of {size} rows by {len(columns)} columns")
    vertices = as_vertices(columns[0] if has_row_names else names or map(str, range(size)))
    if len(set(vertices)) < size or (names and as_vertices(names[has_row_names:]) != vertices):
        raise fault(path, "the rows and columns must name the same vertices, once each and in one order")
    matrix = np.array(weight_columns(sheet, range(has_row_names, len(columns)), empty=0.0)).T
    tails, heads = np.nonzero(matrix)
    return Edges(vertices, tails, heads, matrix[tails, heads], directed=True)


def read_adjacency_list(source: Source) -> Edges:
    """Read lines of a vertex and its neighbours, as arcs from that vertex."""
    options = replace(source.options, header=bool(source.options.header))
    dialect = Dialect(replace(source, options=options, rewrite=without_remark))
    spaced = dialect.delimiter == SPACES
    written: list[str] = []
    arcs: list[tuple[str, str]] = []
    for row in dialect.data_rows():
        names = [name for name in (row.cells[0].removesuffix(":"), *row.cells[1:]) if name not in ("", ":")]
        for name in names:
            if SEVERAL_NUMBERS.fullmatch(name) or (spaced and _NO_SINGLE_NAME.search(name)):
                cause = f"{name[:40]!r} is not one vertex, and an adjacency list holds nothing else"
                remedy = f"see {option('delimiter')}, or save weights in an edge list"
                raise fault(source.path, f"{cause}; {remedy}", row.line)
        written += names
        arcs += [(names[0], head) for head in names[1:]]
    vertices, index = numbered_vertices(source.path, list(dict.fromkeys(written)), options.ignore_case)
    ends = np.array([(index[tail], index[head]) for tail, head in arcs], dtype=np.int64).reshape(-1, 2)
    return Edges(vertices, ends[:, 0], ends[:, 1], np.ones(len(ends)), directed=True)


def weight_columns(sheet: Sheet, columns: Sequence[int], empty: float) -> list[np.ndarray]:
    """Return the weights in these columns, with `empty` for an empty cell."""
    mark = sheet.decimal_mark(columns)
    known: dict[str, Weight] = {"": empty}
    for cells in (sheet.columns[column] for column in columns):
        for row, cell in enumerate(cells):
            if cell not in known:
                try:
                    known[cell] = as_weight(cell, mark)
                except ValueError as error:
                    remedy = f"{option('unweighted', True)} ignores weights"
                    if sheet.dialect.delimiter == SPACES and not is_number(cell):
                        remedy = (
                            f"put quotes around a name with spaces, choose with {option('edge_columns')}, "
                            f"or give {option('graph_format', 'adjlist')} for lists of neighbours"
                        )
                    raise sheet.fault(row, f"{error}; {remedy}") from None
    return [weight_array([known[cell] for cell in sheet.columns[column]]) for column in columns]
