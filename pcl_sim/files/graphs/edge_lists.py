"""Edge lists, with any delimiter: rows of two vertices and perhaps a weight."""

import itertools
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pcl_sim.files.faults import counted, fault, option, warn
from pcl_sim.files.graphs.attributes import WEIGHT_NAMES
from pcl_sim.files.graphs.declarations import Declaration, declaration_of, with_sides_apart
from pcl_sim.files.graphs.dictionaries import with_plain_lines
from pcl_sim.files.graphs.edges import Edges
from pcl_sim.files.graphs.matrices import weight_columns
from pcl_sim.files.names import SEVERAL_NUMBERS, column_key, matching, numbered_vertices
from pcl_sim.files.numerals import is_number
from pcl_sim.files.sheet import Column, Sheet, parse_sheet
from pcl_sim.files.source import Source
from pcl_theory.problem.errors import InputValueError

_END = "(node|vertex|id|name)*"
_TAIL = f"{_END}(source|src|from|tail|start|origin){_END}|(node|vertex|id)[1a]"
_HEAD = f"{_END}(target|tgt|dst|dest|destination|to|head|end){_END}|(node|vertex|id)[2b]"
_ROW_NUMBER = "|id|edge|edgeid|index|key|unnamed0"
_TIME_NAMES = "(unix)?(time(stamp)?|date(time)?|epoch)|ts|year"
# Years, dates such as 20241231, and Unix times from 1979 to 2096 in seconds, ms, µs and ns.
_TIME_RANGES = [(1900, 2100), (1900_01_01, 2100_12_31), *((3e8 * 1000**n, 4e9 * 1000**n) for n in range(4))]
_TIMES_WITH_FRACTIONS = 1e9  # 2001; smaller numbers pass for times only if they are whole


def read_edge_list(
    source: Source,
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
        as_asked = wanted and all(matching(cells, name) for name in wanted)
        return True if usual or as_asked else None

    declared = declaration_of(source)
    sheet = parse_sheet(with_plain_lines(source, weight, unweighted=unweighted), recognise)
    if not (format_given or edge_columns or declared.konect or sheet.dialect.recognised):
        _refuse_matrix(sheet)
        _refuse_adjacency_list(sheet)
    sheet.refuse_numbered_header(only_above_text=True)
    ends = _end_columns(sheet, (1, 2) if declared.konect and edge_columns is None else edge_columns)
    if unweighted:
        weighed = None
    elif declared.konect and weight is None and edge_columns is None:
        weighed = _konect_weight_column(sheet, declared)
    else:
        weighed = _weight_column(sheet, ends, weight, chosen=edge_columns is not None)
    if not declared.konect:
        _check_first_row(sheet, ends, weighed)
    vertices, (tails, heads) = _numbered(sheet, ends)
    directed = _says_directed(sheet) or declared.directed
    edges = Edges(
        vertices,
        tails,
        heads,
        np.ones(len(tails)),
        directed,
        multigraph=declared.multigraph,
        lines=sheet.lines,
    )
    if weighed is not None:
        weights = _weights(sheet, weighed)
        edges = replace(edges, weights=weights, timed=weight is None and _are_times(sheet, weighed, weights))
    return with_sides_apart(sheet.path, edges, declared) if declared.two_mode else edges


def _refuse_matrix(sheet: Sheet) -> None:
    """Three weighted edges have the shape of a 3 × 3 matrix, but seldom its symmetry or empty diagonal."""
    size = len(sheet.lines)
    if size < 3 or not size <= len(sheet.columns) <= size + 1:
        return
    columns = sheet.columns[-size:]
    symmetric = all(columns[i][j] == columns[j][i] for i, j in itertools.combinations(range(size), 2))
    if symmetric or all(not columns[i][i].strip("0.,") for i in range(size)):
        matrix, edges = option("graph_format", "matrix"), option("graph_format", "edgelist")
        raise fault(sheet.path, f"this may be an adjacency matrix; give {matrix} or {edges}")


def _refuse_adjacency_list(sheet: Sheet) -> None:
    """Two neighbours look like a neighbour and a weight, but a weight does not list its vertex in return."""
    firsts = sheet.columns[0]
    if len(sheet.columns) < 3 or sheet.names or len(set(firsts)) < len(firsts):
        return
    arcs = [
        (tail, head) for cells in sheet.columns[1:] for tail, head in zip(firsts, cells, strict=True) if head
    ]
    distinct = set(arcs)
    if len(distinct) == len(arcs) and all(tail != head and (head, tail) in distinct for tail, head in arcs):
        lists, edges = option("graph_format", "adjlist"), option("graph_format", "edgelist")
        raise fault(sheet.path, f"this may be an adjacency list; give {lists} or {edges}")


def _adjacency_list_hint() -> str:
    return f"if a line is a vertex and all its neighbours, give {option('graph_format', 'adjlist')}"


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
    others = [*sheet.named(_ROW_NUMBER), *sheet.named(WEIGHT_NAMES)] if len(sheet.columns) > 2 else []
    ends = [column for column in range(len(sheet.columns)) if column not in others]
    if len(ends) not in (2, 3):
        row = next((row for row, cell in enumerate(sheet.columns[-1]) if cell), 0)
        remedy = (
            f"choose with {option('edge_columns')} and {option('weight')}, or see {option('delimiter')} and "
            f"{option('graph_format', 'matrix')}"
        )
        if sheet.names is None:
            remedy = f"{_adjacency_list_hint()}; if it is one edge, {remedy}"
        cause = f"{len(sheet.columns)} columns, where an edge has two vertices and perhaps a weight"
        raise sheet.fault(row, f"{cause}; {remedy}")
    return ends[:2]


def _weight_column(sheet: Sheet, ends: list[int], weight: Column | None, *, chosen: bool) -> int | None:
    if weight is not None:
        unnamed = sheet.names is None and len(sheet.columns) == 3 and not str(weight).isdecimal()
        return 2 if unnamed else sheet.find(weight)  # the name was that of a networkx attribute
    spare = [i for i, cells in enumerate(sheet.columns) if i not in ends and any(cells)]
    if sheet.names is None:
        if not chosen:
            return spare[0] if spare else None
        if numeric := [column for column in spare if any(map(is_number, sheet.columns[column]))]:
            remedy = f"{option('weight', numeric[0] + 1)} or {option('unweighted', True)}"
            hint = f"; {_adjacency_list_hint()}" if "" in sheet.columns[-1] else ""
            warn(sheet.path, f"left out the numbers in column {numeric[0] + 1}; give {remedy}{hint}")
        return None
    named = [column for column in sheet.named("weights?") or sheet.named(WEIGHT_NAMES) if column in spare]
    if len(named) == 1:
        return named[0]
    for column in spare:
        if column not in sheet.named(_ROW_NUMBER) and any(map(is_number, sheet.columns[column])):
            if not sheet.dialect.recognised and len(sheet.columns) == 3:
                return column
            remedy = f"{option('weight', sheet.names[column])} or {option('unweighted', True)}"
            raise fault(sheet.path, f"column {sheet.title(column)} may hold the weights; give {remedy}")
    return None


def _konect_weight_column(sheet: Sheet, declared: Declaration) -> int | None:
    """KONECT's third column is the weight, and its fourth a time."""
    if len(sheet.columns) < 3:
        return None
    if declared.weighted:
        return 2
    if set(sheet.columns[2]) - {"", "1"}:
        remedy = f"{option('weight', 3)} or {option('unweighted', True)}"
        warn(sheet.path, f"left out column 3, as the first line says unweighted; give {remedy}")
    return None


def _check_first_row(sheet: Sheet, ends: list[int], weighed: int | None) -> None:
    """A header, a title and a first edge can look alike: say which was taken, or ask."""
    if sheet.dialect.header_is_certain:
        return
    tails, heads = (sheet.columns[end] for end in ends)
    remedy = f"give {option('header', True)} or {option('header', False)}"
    if sheet.names:
        tail, head = sheet.name(ends[0]), sheet.name(ends[1])
        if len(sheet.columns) == 2 and not {tail, head}.isdisjoint(itertools.chain(tails, heads)):
            raise fault(
                sheet.path,
                f"{tail!r} and {head!r} may be a header or an edge; {remedy}",
                sheet.dialect.header_line,
            )
        if not sheet.dialect.recognised:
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
    """The vertices, and each end's indices into them."""
    columns = [sheet.columns[end] for end in ends]
    written = list(dict.fromkeys(itertools.chain.from_iterable(zip(*columns, strict=True))))
    for name in written:
        if not name or "\n" in name or SEVERAL_NUMBERS.fullmatch(name):
            row = min(cells.index(name) for cells in columns if name in cells)
            cause = f"{name[:40]!r} is not one vertex" if name else "an edge needs two vertices"
            remedy = f"mend the line, or see {option('delimiter')}"
            if row == 0 and not sheet.names:
                remedy += f" and {option('header')}"
            if not name and not sheet.names:
                remedy += f"; {_adjacency_list_hint()}"
            raise sheet.fault(row, f"{cause}; {remedy}")
    vertices, index = numbered_vertices(sheet.path, written)
    return vertices, [np.fromiter(map(index.__getitem__, cells), np.int64, len(cells)) for cells in columns]


def _weights(sheet: Sheet, column: int) -> np.ndarray:
    [weights] = weight_columns(sheet, [column], empty=1.0)
    if blank := sheet.columns[column].count(""):
        line = sheet.lines[sheet.columns[column].index("")]
        hint = "" if sheet.names else f"; {_adjacency_list_hint()}"
        warn(sheet.path, f"gave the weight 1 to {counted(blank, 'edge')} without one, from line {line}{hint}")
    return weights


def _are_times(sheet: Sheet, column: int, weights: np.ndarray) -> bool:
    if column in sheet.named(WEIGHT_NAMES):
        return False
    if column in sheet.named(_TIME_NAMES):
        return True
    least, most = weights.min(), weights.max()
    if not any(low <= least and most <= high for low, high in _TIME_RANGES):
        return False
    return least > _TIMES_WITH_FRACTIONS or all(map(str.isdecimal, sheet.columns[column]))


def _says_directed(sheet: Sheet) -> bool:
    """Gephi writes Directed or Undirected in a column named Type."""
    types = {cell.casefold() for column in sheet.named("type") for cell in set(sheet.columns[column])}
    if {"directed", "undirected"} <= types:
        raise fault(sheet.path, "it mixes directed and undirected edges; list each direction as directed")
    return types == {"directed"}
