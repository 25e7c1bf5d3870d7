"""Labels: a file of vertices and classes, a Pajek partition, or an attribute of a graph's vertices."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Literal

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.classes import CLASS_NAMES, as_classes, names_column
from pcl_sim.files.faults import fault, warn
from pcl_sim.files.graphs.edges import Edges
from pcl_sim.files.graphs.pajek import read_partitions
from pcl_sim.files.names import VertexFinder, as_vertices, choose, spelled_alike, tidy
from pcl_sim.files.sheet import Column, Sheet
from pcl_sim.files.source import SPACES, Source, TableOptions, read_source, without_remark
from pcl_sim.files.text import BYTE_ORDER_MARK, refuse_other_formats
from pcl_theory.display.text import counted
from pcl_theory.problem.errors import InputValueError, option

_VERTEX_NAMES = ("(vertex|node)(id|name)?", "id", "name")
_PAJEK = re.compile(r"\ufeff?(\s++|%.*+)*+\*(vertices|network|partition)\b", re.IGNORECASE)
_FEWEST_CAPTIONS = 5


def read_labels(
    path: PathLike,
    graph: Iterable[Hashable] | None = None,
    *,
    vertex_column: Column | None = None,
    label_column: Column | None = None,
    unlabelled: str | None = None,
    ignore_case: bool | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    comments: str | None = None,
    sheet: str | int | None = None,
) -> dict[Hashable, str]:
    """Read rows of a vertex and its class, or a Pajek partition, as the labels of a `Model`.

    Parameters
    ----------
    path : str or path
        A text table, an .xlsx workbook, or Pajek's .clu or .paj; it may be compressed.
    graph : networkx graph or iterable of vertices, optional
        The names are matched to these vertices, and a partition follows their order. An unknown vertex is
        refused, unless the file lists all of these too. Without a graph, names are ints if all are whole
        numbers, and else text.
    vertex_column : str or int, optional
        The column of vertices, by name or by number from 1. Needed only among columns with unusual names.
    label_column : str or int, optional
        Likewise the column of classes, or one of a project's partitions.
    unlabelled : str, optional
        The only class that means none, besides an empty cell. By default -1, NA, NaN, None and ? do.
    ignore_case : bool, optional
        Whether names or classes that differ only in letter case are one. By default they are refused.
    encoding, delimiter, decimal, header, skip_rows, comments, sheet : optional
        How a table is written, as for `read_table`.

    Returns
    -------
    dict
        From vertex to class, in the file's order, without the unlabelled vertices. Classes are text.

    See Also
    --------
    read_graph : Reads the graph.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "labels.csv")
    ...     _ = file.write_text("vertex,class\\n0,red\\n1,\\n2,blue\\n")
    ...     read_labels(file, range(3))
    {0: 'red', 2: 'blue'}
    """
    options = TableOptions(encoding, delimiter, decimal, header, skip_rows, comments, sheet, ignore_case)
    graph = None if graph is None else list(graph)
    source = read_source(path, options, check_format=False)
    if _PAJEK.match(source.text):
        return _partition_labels(source, graph, label_column, unlabelled)
    if not (skip_rows or source.is_workbook):
        refuse_other_formats(path, source.text)
    finder = None if graph is None else VertexFinder(graph)

    def recognise(cells: list[str]) -> bool | None:
        if finder and cells[0] in finder:
            return False
        columns = ((vertex_column, _VERTEX_NAMES), (label_column, CLASS_NAMES[:2]))
        return True if len(cells) > 1 and any(names_column(cells, *column) for column in columns) else None

    table = Sheet(replace(source, rewrite=without_remark), recognise)
    names_at, classes_at = _columns(table, vertex_column, label_column)
    table.refuse_numbered_header(only_above_text=True)
    if label_column is None:
        _check_captions(table, names_at, classes_at, graph)
    written = list(map(tidy, table.columns[names_at]))
    names = spelled_alike(table.path, written, ignore_case, finder.by_name if finder else ())
    vertices = _matched(table, names, finder) if finder else as_vertices(names)
    place = f"column {table.title(classes_at)}"
    classes = as_classes(table.path, table.columns[classes_at], place, unlabelled, ignore_case)
    labels: dict[Hashable, str] = {}
    for row, (vertex, label) in enumerate(zip(vertices, classes, strict=True)):
        if vertex == "":
            raise table.fault(row, "the vertex is missing")
        if vertex is not None and label is not None and labels.setdefault(vertex, label) != label:
            raise table.fault(row, f"vertex {vertex} is labelled both {labels[vertex]!r} and {label!r}")
    return labels


def _partition_labels(
    source: Source, graph: Sequence[Hashable] | None, wanted: Column | None, unlabelled: str | None
) -> dict[Hashable, str]:
    path = source.path
    partitions = read_partitions(path, source.text.removeprefix(BYTE_ORDER_MARK))
    names = list(partitions)
    # A project may also hold the partitions of other networks.
    fitting = [place for place, name in enumerate(names) if graph and len(partitions[name]) == len(graph)]
    name = names[choose(path, "partition", names, wanted, fitting, by="label_column")]
    cells = partitions[name]
    if graph is not None and len(graph) != len(cells):
        raise fault(path, f"the partition has {len(cells):,} vertices, and the graph {len(graph):,}")
    classes = as_classes(path, cells, f"partition {name!r}", unlabelled, source.options.ignore_case)
    return _labelled(graph or range(1, len(cells) + 1), classes)


def attribute_labels(
    path: PathLike, edges: Edges, name: str, unlabelled: str | None, ignore_case: bool | None
) -> dict[Hashable, str]:
    """Return the labels that a graph's file holds in an attribute of its vertices, or in a partition."""
    known = sorted({key for attributes in edges.attributes for key in attributes})
    if name not in known:
        remedy = f"they have {', '.join(known)}" if known else f"give a file with {option('labels')}"
        raise fault(path, f"no vertex has the attribute {name!r}; {remedy}")
    cells = [str(attributes.get(name, "")) for attributes in edges.attributes]
    return _labelled(edges.vertices, as_classes(path, cells, f"attribute {name!r}", unlabelled, ignore_case))


def _labelled(vertices: Sequence[Hashable], classes: Sequence[str | None]) -> dict[Hashable, str]:
    return {vertex: label for vertex, label in zip(vertices, classes, strict=True) if label is not None}


def _columns(sheet: Sheet, vertex_column: Column | None, label_column: Column | None) -> tuple[int, int]:
    if len(sheet.columns) < 2:
        raise sheet.fault(0, f"a label needs a vertex and a class; see {option('delimiter')}")
    chosen: list[int] = []
    for wanted, usual in ((vertex_column, _VERTEX_NAMES), (label_column, CLASS_NAMES)):
        named = (column for name in usual for column in sheet.named(name))
        chosen.append(next(named, -1) if wanted is None else sheet.find(wanted))
    vertex, label = chosen
    if len(sheet.columns) == 2:
        vertex = vertex if vertex >= 0 else int(label == 0)
        label = label if label_column is not None else 1 - vertex
    elif vertex < 0 < label and label_column is not None:
        vertex = 0
    if min(vertex, label) < 0 or vertex == label:
        row = next((row for row, cell in enumerate(sheet.columns[-1]) if cell), 0)
        remedy = f"choose with {option('vertex_column')} and {option('label_column')}"
        if sheet.dialect.delimiter == SPACES:
            remedy += ", or put quotes around names with spaces"
        raise sheet.fault(row, f"one of {len(sheet.columns)} columns must be vertices, one classes; {remedy}")
    return vertex, label


def _check_captions(sheet: Sheet, names_at: int, classes_at: int, graph: Sequence[Hashable] | None) -> None:
    """Gephi's column Label holds each vertex's caption, so another column may be the classes."""
    n_rows = len(sheet.lines)
    n_values = [len(set(cells) - {""}) for cells in sheet.columns]
    n_classes = n_values[classes_at]
    is_label = classes_at in sheet.named("label")
    from_gephi = is_label and bool(sheet.named("timeset"))
    like_names = from_gephi or (is_label and (n_classes == n_rows or n_classes > max(2, n_rows / 2)))
    others = [column for column, n in enumerate(n_values) if n and (n < n_classes or from_gephi)]
    rivals = [column for column in others if like_names and column not in (names_at, classes_at)]
    # One label for each class is usual, but not a class for most vertices of the graph.
    lists_all = n_rows >= len(graph) if graph else is_label and bool(sheet.named("id"))
    if rivals or (lists_all and n_classes >= _FEWEST_CAPTIONS and 2 * n_classes > n_rows):
        choices = " or ".join(option("label_column", sheet.name(each)) for each in (*rivals[:1], classes_at))
        cause = f"column {sheet.title(classes_at)} may hold the vertices' captions"
        raise fault(sheet.path, f"{cause}; say which has the classes, as in {choices}")


def _matched(sheet: Sheet, names: Sequence[str], finder: VertexFinder) -> Sequence[Hashable | None]:
    """Each row's vertex. In a table of all the vertices, a further one is isolated, and gets None."""
    vertices = [finder.find(name) if name in finder else None for name in names]
    unknown = [row for row, vertex in enumerate(vertices) if vertex is None]
    lists_all = len(set(vertices) - {None}) == len(finder.by_name)
    for row in unknown:
        may_be_header = row == 0 and not (sheet.names or sheet.dialect.header_is_certain)
        if may_be_header or not lists_all or not names[row]:
            try:
                finder.find(names[row])
            except InputValueError as error:
                hint = f" (for a header, give {option('header', True)})" if may_be_header else ""
                if may_be_header and lists_all:
                    hint += f" (for an isolated vertex, give {option('header', False)})"
                raise sheet.fault(row, f"{error}{hint}") from None
    if unknown:
        left_out = f"left out {counted(len(unknown), 'vertex', 'vertices')} that the graph lacks"
        first = f"{names[unknown[0]]!r} on line {sheet.lines[unknown[0]]}"
        warn(sheet.path, f"{left_out}, from {first}; an edge list cannot hold an isolated vertex")
    return vertices
