"""Edge lists, with any delimiter: rows of two vertices and perhaps a weight."""

import itertools
import re
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from pcl_sim.files.faults import fault, warn
from pcl_sim.files.graphs.attributes import WEIGHT_NAMES
from pcl_sim.files.graphs.conventions import Declaration, with_declared_vertices, with_plain_lines
from pcl_sim.files.graphs.edges import EdgeOptions, Edges
from pcl_sim.files.graphs.matrices import weight_columns
from pcl_sim.files.names import SEVERAL_NUMBERS, column_key, matching, numbered_vertices
from pcl_sim.files.numerals import is_number
from pcl_sim.files.sheet import Column, Sheet
from pcl_sim.files.source import Source
from pcl_theory.display.text import counted
from pcl_theory.problem.errors import InputValueError, option

_END = "(node|vertex|id|name)*"
_TAIL = f"{_END}(source|src|from|tail|start|origin){_END}|(node|vertex|id)[1a]"
_HEAD = f"{_END}(target|tgt|dst|dest|destination|to|head|end){_END}|(node|vertex|id)[2b]"
_ROW_NUMBER = "|id|edge|edgeid|index|key|unnamed0"
_OTHER_WEIGHT_NAMES = "gewicht|poids|peso|waga|vikt|counts?|freq(uency)?"
# Years, dates such as 20241231, and Unix times from 1979 to 2039 in seconds, ms, µs and ns.
_YEARS = (1900, 2040)
_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_UNIX_TIMES = [(3e8 * 1000**n, 2.2e9 * 1000**n) for n in range(4)]
_TIMES_WITH_FRACTIONS = 1e9  # 2001; smaller numbers pass for times only if they are whole


def read_edge_list(source: Source, options: EdgeOptions) -> Edges:
    """Read rows of two vertices and perhaps a weight."""
    edge_columns = options.edge_columns
    wanted = [name for name in edge_columns or () if isinstance(name, str) and not name.strip().isdecimal()]

    def recognise(cells: list[str]) -> bool | None:
        keys = list(map(column_key, cells))
        usual = all(any(re.fullmatch(end, key) for key in keys) for end in (_TAIL, _HEAD))
        as_asked = wanted and all(matching(cells, name) for name in wanted)
        return True if usual or as_asked else None

    declared = Declaration(source)
    sheet = Sheet(with_plain_lines(source, options), recognise)
    if not (options.graph_format or edge_columns or declared.konect or sheet.dialect.recognised):
        _refuse_other_shapes(sheet, options)
    sheet.refuse_numbered_header(only_above_text=True)
    ends = _end_columns(sheet, (1, 2) if declared.konect and edge_columns is None else edge_columns)
    if options.unweighted:
        weighed = None
    elif declared.konect and options.weight is None and edge_columns is None:
        weighed = _konect_weight_column(sheet, weighted=declared.weighted)
    else:
        weighed = _weight_column(sheet, ends, options.weight, chosen=edge_columns is not None)
    if not declared.konect:
        _check_first_row(sheet, ends, weighed)
    vertices, (tails, heads) = _numbered(sheet, ends)
    weights = np.ones(len(tails)) if weighed is None else _weights(sheet, weighed, options.weight is not None)
    directed = _says_directed(sheet) or declared.directed
    edges = Edges(vertices, tails, heads, weights, directed, declared.multigraph, sheet.lines)
    return with_declared_vertices(sheet.path, edges, declared) if declared.konect else edges


def _refuse_other_shapes(sheet: Sheet, options: EdgeOptions) -> None:
    if _may_be_matrix(sheet.columns):
        noun, other = "matrix", "matrix"
    elif not (sheet.names or options.weight) and _may_be_adjacency_list(sheet.columns):
        noun, other = "list", "adjlist"
    else:
        return
    remedy = f"give {option('graph_format', other)} or {option('graph_format', 'edgelist')}"
    raise fault(sheet.path, f"this may be an adjacency {noun}; {remedy}")


def _may_be_matrix(columns: list[list[str]]) -> bool:
    """Three weighted edges have the shape of a 3 × 3 matrix, but seldom its symmetry or empty diagonal."""
    size = len(columns[0])
    if size < 3 or not size <= len(columns) <= size + 1:
        return False
    square = np.array(columns[-size:], dtype=object)
    return bool((square == square.T).all()) or not any(cell.strip("0.,") for cell in square.diagonal())


def _may_be_adjacency_list(columns: list[list[str]]) -> bool:
    """Two neighbours look like a neighbour and a weight, but lists vary in length or name an edge twice."""
    firsts, lasts = columns[0], columns[-1]
    if len(columns) < 3 or len(set(firsts)) < len(firsts):
        return False
    arcs = Counter(arc for cells in columns[1:] for arc in zip(firsts, cells, strict=True) if arc[1])
    mutual = all(tail != head and arcs[head, tail] == 1 for tail, head in arcs)
    return mutual or ("" in lasts and "".join(lasts + firsts).isdecimal())


def _other_readings() -> str:
    formats = f"{option('graph_format', 'adjlist')} for lists of neighbours, or 'matrix'"
    return f"see {option('delimiter')}, {option('header')} and {formats}"


def _end_columns(sheet: Sheet, edge_columns: Sequence[Column] | None) -> list[int]:
    if len(sheet.columns) < 2:
        raise sheet.fault(0, f"an edge needs two vertices; if there are two, give {option('delimiter')}")
    if edge_columns is not None:
        ends = [sheet.find(column) for column in edge_columns]
        if len(ends) != 2 or ends[0] == ends[1]:
            raise InputValueError(f"{option('edge_columns')} needs two different columns, not {edge_columns}")
        return ends
    tails = sheet.named("source|from") or sheet.named(_TAIL)
    heads = sheet.named("target|to") or sheet.named(_HEAD)
    if len(tails) == len(heads) == 1:
        return tails + heads
    if tails or heads or (len(sheet.columns) == 2 and sheet.named("weights?")):
        cause = f"of the columns {sheet.titles()}, one must be the sources and one the targets"
        raise fault(sheet.path, f"{cause}; choose with {option('edge_columns')}", sheet.dialect.header_line)
    others = [*sheet.named(_ROW_NUMBER), *sheet.named(WEIGHT_NAMES)] if len(sheet.columns) > 2 else []
    ends = [column for column in range(len(sheet.columns)) if column not in others]
    if len(ends) not in (2, 3):
        row = next((row for row, cell in enumerate(sheet.columns[-1]) if cell), 0)
        remedy = f"choose with {option('edge_columns')} and {option('weight')}, or {_other_readings()}"
        cause = f"{len(sheet.columns)} columns, where an edge has two vertices and perhaps a weight"
        raise sheet.fault(row, f"{cause}; {remedy}")
    return ends[:2]


def _weight_column(sheet: Sheet, ends: list[int], weight: Column | None, *, chosen: bool) -> int | None:
    if weight is not None:
        unnamed = sheet.names is None and len(sheet.columns) == 3 and not str(weight).isdecimal()
        return 2 if unnamed else sheet.find(weight)  # the name was that of a networkx attribute
    spare = [i for i, cells in enumerate(sheet.columns) if i not in ends and any(cells)]
    if sheet.names is None and not chosen:
        return spare[0] if spare else None
    named = [column for column in sheet.named("weights?") or sheet.named(WEIGHT_NAMES) if column in spare]
    if len(named) == 1:
        return named[0]
    for column in spare:
        if column not in sheet.named(_ROW_NUMBER) and any(map(is_number, sheet.columns[column])):
            plain = sheet.names and not sheet.dialect.recognised and len(sheet.columns) == 3
            if plain and column in sheet.named(_OTHER_WEIGHT_NAMES):
                warn(sheet.path, f"took the third column, {sheet.title(column)}, for the weights")
                return column
            raise _doubtful_weights(sheet, column, "may hold the weights")
    return None


def _doubtful_weights(sheet: Sheet, column: int, doubt: str) -> InputValueError:
    name = sheet.name(column) if sheet.names else column + 1
    remedy = f"{option('weight', name)} or {option('unweighted', True)}"
    return fault(sheet.path, f"column {sheet.title(column)} {doubt}; give {remedy}")


def _konect_weight_column(sheet: Sheet, *, weighted: bool) -> int | None:
    """KONECT's third column is the weight or a rating, and its fourth a time."""
    if len(sheet.columns) < 3:
        return None
    if not weighted and set(sheet.columns[2]) - {"", "1"}:
        warn(sheet.path, f"by line 1, column 3 holds no weights; {option('weight', 3)} overrules that")
    return 2 if weighted else None


def _check_first_row(sheet: Sheet, ends: list[int], weighed: int | None) -> None:
    """A header, a title and a first edge can look alike: ask which it is."""
    if sheet.dialect.header_is_certain:
        return
    tails, heads = (sheet.columns[end] for end in ends)
    doubt = f"may be a header or an edge; give {option('header', True)} or {option('header', False)}"
    if sheet.names:
        tail, head = sheet.name(ends[0]), sheet.name(ends[1])
        if len(sheet.columns) == 2 and not {tail, head}.isdisjoint(itertools.chain(tails, heads)):
            raise fault(sheet.path, f"{tail!r} and {head!r} {doubt}", sheet.dialect.header_line)
        return
    first = tail, head = tails[0], heads[0]
    has_weight = weighed is not None and is_number(sheet.columns[weighed][0])
    if has_weight or not head or len(tails) < 2:
        return
    later = {*tails[1:], *heads[1:]}
    if not all(map(is_number, first)) and later.isdisjoint(first):
        raise sheet.fault(0, f"{tail!r} and {head!r} {doubt}")
    if first == (str(len(later)), str(len(tails) - 1)):
        remedy = f"give {option('skip_rows', sheet.lines[0])} or {option('header', False)}"
        raise sheet.fault(0, f"this line may count the vertices and edges, or be an edge; {remedy}")


def _numbered(sheet: Sheet, ends: list[int]) -> tuple[Sequence[Hashable], list[np.ndarray]]:
    """The vertices, and each end's indices into them."""
    columns = [sheet.columns[end] for end in ends]
    written = list(dict.fromkeys(itertools.chain.from_iterable(zip(*columns, strict=True))))
    for name in written:
        if not name or "\n" in name or SEVERAL_NUMBERS.fullmatch(name):
            row = min(cells.index(name) for cells in columns if name in cells)
            cause = f"{name[:40]!r} is not one vertex" if name else "an edge needs two vertices"
            raise sheet.fault(row, f"{cause}; mend the line, or {_other_readings()}")
    vertices, index = numbered_vertices(sheet.path, written, sheet.options.ignore_case)
    return vertices, [np.fromiter(map(index.__getitem__, cells), np.int64, len(cells)) for cells in columns]


def _weights(sheet: Sheet, column: int, chosen: bool) -> np.ndarray:
    [weights] = weight_columns(sheet, [column], empty=1.0)
    if not (chosen or column in sheet.named(WEIGHT_NAMES)) and _are_times(sheet.columns[column], weights):
        raise _doubtful_weights(sheet, column, "has numbers that look like times")
    if blank := sheet.columns[column].count(""):
        line = sheet.lines[sheet.columns[column].index("")]
        warn(sheet.path, f"gave the weight 1 to {counted(blank, 'edge')} without one, from line {line}")
    return weights


def _are_times(cells: list[str], weights: np.ndarray) -> bool:
    """Equal weights give the same walk as none, and round numbers are amounts. A time may be blank or 0."""
    given = np.array([cell not in ("", "0") for cell in cells])
    cells, weights = list(itertools.compress(cells, given)), weights[given]
    least, most, whole = weights.min(initial=np.inf), weights.max(initial=0), all(map(str.isdecimal, cells))
    if least >= most:
        return False
    if _YEARS[0] <= least and most <= _YEARS[1]:
        return whole and bool((weights % 50).any())
    for low, high in _UNIX_TIMES:
        if low <= least and most <= high:
            return (whole or least > _TIMES_WITH_FRACTIONS) and bool((weights % (low / 300)).any())
    return all(map(_DATE.fullmatch, cells))


def _says_directed(sheet: Sheet) -> bool:
    """Gephi writes Directed or Undirected in a column named Type."""
    types = {cell.casefold() for column in sheet.named("type") for cell in set(sheet.columns[column])}
    if {"directed", "undirected"} <= types:
        raise fault(sheet.path, "it mixes directed and undirected edges; list each direction as directed")
    return types == {"directed"}
