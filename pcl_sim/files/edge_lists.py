"""Graphs in text tables: edge lists, with any delimiter, and adjacency matrices."""

import ast
import itertools
import re
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.edges import Edges, weight_array
from pcl_sim.files.faults import counted, fault, option, warn
from pcl_sim.files.heading import column_key
from pcl_sim.files.names import as_vertices
from pcl_sim.files.numerals import Weight, as_weight, is_number
from pcl_sim.files.records import SPACES, without_remark
from pcl_sim.files.sheet import Column, Layout, Sheet, matching, read_sheet
from pcl_sim.files.text import BYTE_ORDER_MARK
from pcl_theory.problem.errors import InputValueError

_END = "(node|vertex|id|name)*"
_TAIL = f"{_END}(source|src|from|tail|start|origin){_END}|(node|vertex|id)[1a]"
_HEAD = f"{_END}(target|tgt|dst|dest|destination|to|head|end){_END}|(node|vertex|id)[2b]"
_WEIGHT = "(edge)?(weights?|value)|w|wt|strength|similarity"
_ROW_NUMBER = "|id|edge|edgeid|index|key|unnamed0"
_ATTRIBUTES = re.compile(r"(?<=[\s,;])\{(\}|'.*\})\s*$")
_OPENINGS = {
    "mtx": r"%+MatrixMarket",
    "pajek": r"(%.*\n)*\s*\*(vertices|network)",
    "gml": r"((creator|version|#).*\n)*\s*graph\s*\[",
    "graphml": r"<\?xml|<graphml",
}
_SEVERAL_NUMBERS = re.compile(r"\d+[\s;|]+\d[\d\s;|.,]*")


def read_edge_list(
    path: PathLike,
    layout: Layout,
    edge_columns: Sequence[Column] | None,
    weight: Column | None,
    *,
    unweighted: bool,
    format_given: bool,
) -> Edges:
    """Read rows of two vertices and perhaps a weight."""
    wanted = [name for name in edge_columns or () if isinstance(name, str) and not name.strip().isdecimal()]

    def recognise(cells: list[str]) -> bool | None:
        keys = list(map(column_key, cells))
        usual = all(any(re.fullmatch(end, key) for key in keys) for end in (_TAIL, _HEAD))
        return usual or (bool(wanted) and all(matching(cells, name) for name in wanted)) or None

    sheet = read_sheet(path, layout, recognise, lambda line: _plain_line(line, str(weight or "weight")))
    if not format_given and edge_columns is None:
        _refuse_other_formats(sheet)
    sheet.refuse_numbered_header(only_above_text=True)
    ends = _end_columns(sheet, edge_columns)
    weighed = None if unweighted else _weight_column(sheet, ends, weight, chosen=edge_columns is not None)
    _check_first_row(sheet, ends, weighed)
    vertices, (tails, heads) = _numbered(sheet, ends)
    weights = np.ones(len(tails))
    if weighed is not None:
        [weights] = _weights(sheet, [weighed], empty=1.0)
        if blank := sheet.columns[weighed].count(""):
            line = sheet.lines[sheet.columns[weighed].index("")]
            warn(path, f"gave the weight 1 to {counted(blank, 'edge')} without one, from line {line}")
    return Edges(vertices, tails, heads, weights, _says_directed(sheet), lines=sheet.lines)


def read_matrix(path: PathLike, layout: Layout) -> Edges:
    """Read a square table of weights. The vertices are named by its first row and column, or 0, 1, …"""
    sheet = read_sheet(path, layout, lambda cells: None)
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
    matrix = np.array(_weights(sheet, range(has_row_names, len(columns)), empty=0.0)).T
    tails, heads = np.nonzero(matrix)
    return Edges(vertices, tails, heads, matrix[tails, heads], directed=True)


def _plain_line(line: str, weight: str) -> str:
    """Drop a remark after the edge, and turn networkx's {'weight': 2} into 2."""
    line = without_remark(line)
    if "{" in line and (match := _ATTRIBUTES.search(line)):
        try:
            value = ast.literal_eval(re.sub(r"np\.\w+(?=\()", "", match[0])).get(weight, "")
        except (AttributeError, SyntaxError, TypeError, ValueError):
            return line  # refused later, as a weight that is no number
        return f"{line[: match.start()]}{value}"
    return line


def _refuse_other_formats(sheet: Sheet) -> None:
    """Refuse what would read as an edge list, and is not one."""
    for name, opening in _OPENINGS.items():
        if re.match(opening, sheet.opening.lstrip(BYTE_ORDER_MARK + " \n"), re.IGNORECASE):
            raise fault(sheet.path, f"this is not an edge list; give {option('graph_format', name)}")
    # Three weighted edges have the shape of a 3 × 3 matrix, but seldom its symmetry or empty diagonal.
    size, columns = len(sheet.lines), sheet.columns[-len(sheet.lines) :]
    if sheet.heading.recognised or size < 3 or not size <= len(sheet.columns) <= size + 1:
        return
    symmetric = all(columns[i][j] == columns[j][i] for i, j in itertools.combinations(range(size), 2))
    if symmetric or all(not columns[i][i].strip("0.,") for i in range(size)):
        matrix, edges = option("graph_format", "matrix"), option("graph_format", "edgelist")
        raise fault(sheet.path, f"this may be an adjacency matrix; give {matrix} or {edges}")


def _end_columns(sheet: Sheet, edge_columns: Sequence[Column] | None) -> list[int]:
    if len(sheet.columns) < 2:
        raise sheet.fault(0, f"an edge needs two vertices; if there are two, give {option('delimiter')}")
    if edge_columns is not None:
        ends = [sheet.find(column) for column in edge_columns]
        if len(ends) != 2 or ends[0] == ends[1]:
            raise InputValueError(f"{option('edge_columns')} needs two different columns, not {edge_columns}")
        return ends
    if len(tails := sheet.named(_TAIL)) == len(heads := sheet.named(_HEAD)) == 1:
        return tails + heads
    others = [*sheet.named(_ROW_NUMBER), *sheet.named(_WEIGHT)] if len(sheet.columns) > 2 else []
    ends = [column for column in range(len(sheet.columns)) if column not in others]
    if len(ends) not in (2, 3):
        row = next((row for row, cell in enumerate(sheet.columns[-1]) if cell), 0)
        raise sheet.fault(
            row,
            f"{len(sheet.columns)} columns, where an edge has two vertices and perhaps a weight; choose with "
            f"{option('edge_columns')} and {option('weight')}, or see {option('delimiter')} and "
            f"{option('graph_format', 'matrix')}",
        )
    return ends[:2]


def _weight_column(sheet: Sheet, ends: list[int], weight: Column | None, *, chosen: bool) -> int | None:
    if weight is not None:
        unnamed = sheet.names is None and len(sheet.columns) == 3 and not str(weight).isdecimal()
        return 2 if unnamed else sheet.find(weight)  # the name was that of a networkx attribute
    spare = [i for i, cells in enumerate(sheet.columns) if i not in ends and any(cells)]
    if sheet.names is None:
        return spare[0] if spare and not chosen else None
    named = [column for column in sheet.named("weights?") or sheet.named(_WEIGHT) if column in spare]
    if len(named) == 1:
        return named[0]
    for column in spare:
        if column not in sheet.named(_ROW_NUMBER) and any(map(is_number, sheet.columns[column])):
            if not sheet.heading.recognised and len(sheet.columns) == 3:
                return column
            remedy = f"{option('weight', sheet.names[column])} or {option('unweighted', True)}"
            raise fault(sheet.path, f"column {sheet.title(column)} may hold the weights; give {remedy}")
    return None


def _check_first_row(sheet: Sheet, ends: list[int], weighed: int | None) -> None:
    """A header, a title and a first edge can look alike: say which was taken, or ask."""
    if sheet.layout.header is not None:
        return
    tails, heads = (sheet.columns[end] for end in ends)
    remedy = f"give {option('header', True)} or {option('header', False)}"
    if header := sheet.heading.header if sheet.names else None:
        tail, head = sheet.name(ends[0]), sheet.name(ends[1])
        if len(sheet.columns) == 2 and not {tail, head}.isdisjoint(itertools.chain(tails, heads)):
            raise fault(
                sheet.path, f"{tail!r} and {head!r} may be a header or an edge; {remedy}", header.line
            )
        if not sheet.heading.recognised:
            weights = "" if weighed is None else f" and weigh {sheet.title(weighed)}"
            reading = f"by its header, edges go from {tail!r} to {head!r}{weights}"
            warn(sheet.path, f"{reading}; if that row is an edge, give {option('header', False)}")
        return
    first = tail, head = tails[0], heads[0]
    has_weight = weighed is not None and is_number(sheet.columns[weighed][0])
    if has_weight or not head or len(tails) < 2:
        return
    if not all(map(is_number, first)):
        if set(first).isdisjoint(_later(tails, heads)):
            raise sheet.fault(0, f"{tail!r} and {head!r} may be a header or an edge; {remedy}")
    elif head == str(len(tails) - 1) and tail == str(len(set(_later(tails, heads)))):
        reading = f"took line {sheet.lines[0]} for an edge; if it counts the vertices and edges"
        warn(sheet.path, f"{reading}, give {option('skip_rows', sheet.lines[0])}")


def _later(*columns: list[str]) -> Iterator[str]:
    return itertools.chain.from_iterable(itertools.islice(cells, 1, None) for cells in columns)


def _numbered(sheet: Sheet, ends: list[int]) -> tuple[Sequence[Hashable], list[np.ndarray]]:
    """The vertices (numbers in order, names as they first appear), and each end's indices into them."""
    columns = [sheet.columns[end] for end in ends]
    written = list(dict.fromkeys(itertools.chain.from_iterable(zip(*columns, strict=True))))
    for name in written:
        if not name or "\n" in name or _SEVERAL_NUMBERS.fullmatch(name):
            row = min(cells.index(name) for cells in columns if name in cells)
            cause = f"{name[:40]!r} is not one vertex" if name else "an edge needs two vertices"
            options = option("delimiter") + f" and {option('header')}" * (row == 0 and not sheet.names)
            raise sheet.fault(row, f"{cause}; mend the line, or see {options}")
    names = as_vertices(written)
    vertices = sorted(set(names)) if isinstance(names[0], int) else list(dict.fromkeys(names))
    place = {vertex: i for i, vertex in enumerate(vertices)}
    index = {text: place[name] for text, name in zip(written, names, strict=True)}
    return vertices, [np.fromiter(map(index.__getitem__, cells), np.int64, len(cells)) for cells in columns]


def _weights(sheet: Sheet, columns: Sequence[int], empty: float) -> list[np.ndarray]:
    mark = sheet.decimal_mark(columns)
    known: dict[str, Weight] = {"": empty}
    for cells in (sheet.columns[column] for column in columns):
        for row, cell in enumerate(cells):
            if cell not in known:
                try:
                    known[cell] = as_weight(cell, mark)
                except ValueError as error:
                    remedy = f"{option('unweighted', True)} ignores weights"
                    if sheet.delimiter == SPACES and not is_number(cell):
                        remedy = (
                            f"put quotes around a name with spaces, or choose with {option('edge_columns')}"
                        )
                    raise sheet.fault(row, f"{error}; {remedy}") from None
    return [weight_array([known[cell] for cell in sheet.columns[column]]) for column in columns]


def _says_directed(sheet: Sheet) -> bool:
    """Gephi writes Directed or Undirected in a column named Type."""
    types = {cell.casefold() for column in sheet.named("type") for cell in set(sheet.columns[column])}
    if {"directed", "undirected"} <= types:
        raise fault(sheet.path, "it mixes directed and undirected edges; list each direction as directed")
    return types == {"directed"}
