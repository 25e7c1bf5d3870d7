"""Labels: a file of vertices and classes, a Pajek partition, or an attribute of a graph's vertices."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Literal

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.classes import CLASS_NAMES, as_classes, column_classes, names_column
from pcl_sim.files.faults import counted, fault, option, warn
from pcl_sim.files.graphs.edges import Edges
from pcl_sim.files.graphs.pajek import read_partitions
from pcl_sim.files.names import VertexFinder, as_vertices, warn_of_lookalikes
from pcl_sim.files.other_formats import refuse_text
from pcl_sim.files.rows import SPACES, without_remark
from pcl_sim.files.sheet import Column, Sheet, parse_sheet
from pcl_sim.files.source import Source, TableOptions, read_source
from pcl_sim.files.text import BYTE_ORDER_MARK, extension
from pcl_theory.problem.errors import InputValueError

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
    encoding : str, default "utf-8"
        The encoding of text.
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
    options = TableOptions(
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        header=header,
        skip_rows=skip_rows,
        comments=comments,
        sheet=sheet,
    )
    vertices = None if graph is None else list(graph)
    source = read_source(path, options, check_format=False)
    if _PAJEK.match(source.text):
        return _partition_labels(source, vertices, label_column, unlabelled)
    if not (skip_rows or source.is_workbook):
        refuse_text(path, extension(path), source.text)
    return _table_labels(source, vertices, vertex_column, label_column, unlabelled)


def _table_labels(
    source: Source,
    graph: Sequence[Hashable] | None,
    vertex_column: Column | None,
    label_column: Column | None,
    unlabelled: str | None,
) -> dict[Hashable, str]:
    finder = None if graph is None else VertexFinder(graph)

    def recognise(cells: list[str]) -> bool | None:
        if finder and cells[0] in finder:
            return False
        columns = ((vertex_column, _VERTEX_NAMES), (label_column, CLASS_NAMES[:2]))
        return True if len(cells) > 1 and any(names_column(cells, *column) for column in columns) else None

    sheet = parse_sheet(replace(source, rewrite=without_remark), recognise)
    names_at, classes_at = _columns(sheet, vertex_column, label_column)
    sheet.refuse_numbered_header(only_above_text=True)
    if label_column is None:
        _check_captions(sheet, names_at, classes_at, graph)
    if sheet.names and not (sheet.dialect.recognised or sheet.dialect.header_is_certain):
        remedy = f"if it is a vertex, give {option('header', False)}"
        warn(sheet.path, f"took {sheet.title(names_at)} for a header; {remedy}")
    names = sheet.columns[names_at]
    vertices: Sequence[Hashable | None]
    if finder is None:
        vertices = as_vertices(names)
        warn_of_lookalikes(sheet.path, vertices)
    else:
        vertices = _matched(sheet, names, finder)
    labels: dict[Hashable, str] = {}
    classes = column_classes(sheet, classes_at, unlabelled)
    for row, (vertex, label) in enumerate(zip(vertices, classes, strict=True)):
        if vertex == "":
            raise sheet.fault(row, "the vertex is missing")
        if vertex is not None and label is not None and labels.setdefault(vertex, label) != label:
            raise sheet.fault(row, f"vertex {vertex} is labelled both {labels[vertex]!r} and {label!r}")
    return labels


def _partition_labels(
    source: Source, graph: Sequence[Hashable] | None, wanted: Column | None, unlabelled: str | None
) -> dict[Hashable, str]:
    path = source.path
    partitions = read_partitions(path, source.text.removeprefix(BYTE_ORDER_MARK))
    if not partitions:
        raise fault(path, "this Pajek file holds no partition")
    choices = {str(number): name for number, name in enumerate(partitions, start=1)}
    choices |= {name: name for name in partitions}
    # A project may also hold the partitions of other networks.
    fitting = [name for name, cells in partitions.items() if graph and len(cells) == len(graph)]
    fitting = fitting or list(partitions)
    name = fitting[0] if wanted is None and len(fitting) == 1 else choices.get(str(wanted))
    if name is None:
        listed = ", ".join(map(repr, fitting))
        raise fault(
            path, f"say with {option('label_column')} which of the partitions {listed} has the classes"
        )
    cells = partitions[name]
    if graph is not None and len(graph) != len(cells):
        raise fault(path, f"the partition has {len(cells):,} vertices, and the graph {len(graph):,}")
    vertices = graph or range(1, len(cells) + 1)
    labels = zip(vertices, as_classes(path, cells, f"partition {name!r}", unlabelled), strict=True)
    return {vertex: label for vertex, label in labels if label is not None}


def attribute_labels(path: PathLike, edges: Edges, name: str, unlabelled: str | None) -> dict[Hashable, str]:
    """Return the labels that a graph's file holds in an attribute of its vertices, or in a partition."""
    known = sorted({key for attributes in edges.attributes for key in attributes})
    if name not in known:
        remedy = (
            f"they have {', '.join(known)}" if known else f"give {option('labels')} with a file of labels"
        )
        raise fault(path, f"no vertex has the attribute {name!r}; {remedy}")
    cells = [str(attributes.get(name, "")) for attributes in edges.attributes]
    labels = zip(edges.vertices, as_classes(path, cells, f"attribute {name!r}", unlabelled), strict=True)
    return {vertex: label for vertex, label in labels if label is not None}


def _columns(sheet: Sheet, vertex_column: Column | None, label_column: Column | None) -> tuple[int, int]:
    if len(sheet.columns) < 2:
        raise sheet.fault(
            0, f"a label needs a vertex and a class; if both are there, give {option('delimiter')}"
        )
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
        raise sheet.fault(
            row, f"of {len(sheet.columns)} columns, one must be vertices and one classes; {remedy}"
        )
    return vertex, label


def _check_captions(sheet: Sheet, names_at: int, classes_at: int, graph: Sequence[Hashable] | None) -> None:
    """Gephi's column Label holds each vertex's caption, so another column may be the classes."""
    n_rows = len(sheet.lines)
    n_values = [len(set(cells) - {""}) for cells in sheet.columns]
    n_classes = n_values[classes_at]
    is_label = classes_at in sheet.named("label")
    from_gephi = is_label and bool(sheet.named("timeset"))
    cause = f"column {sheet.title(classes_at)} has {n_classes:,} values in {n_rows:,} rows, as names do"
    if from_gephi:
        cause = f"in Gephi's tables, column {sheet.title(classes_at)} holds the captions"
    if from_gephi or (is_label and (n_classes == n_rows or n_classes > max(2, n_rows / 2))):
        others = [column for column, n in enumerate(n_values) if n and column not in (names_at, classes_at)]
        for column in others:
            if n_values[column] < n_classes or from_gephi:
                choices = " or ".join(
                    option("label_column", sheet.name(each)) for each in (column, classes_at)
                )
                raise fault(sheet.path, f"{cause}; say which has the classes, as in {choices}")
    # One label for each class is usual, but not a class for most vertices of the graph.
    n_vertices = n_rows if graph is None else len(graph)
    if n_classes >= _FEWEST_CAPTIONS and 2 * n_classes > n_vertices and (is_label or graph is not None):
        confirmed = option("label_column", sheet.name(classes_at))
        remedy = f"if they are, give {confirmed}, and else another column or file"
        warn(sheet.path, f"{cause}, and these were taken for classes; {remedy}")


def _matched(sheet: Sheet, names: list[str], finder: VertexFinder) -> list[Hashable | None]:
    """Each row's vertex. In a table of all the vertices, a further one is isolated, and gets None."""
    vertices = [finder.find(name) if name in finder else None for name in names]
    unknown = [row for row, vertex in enumerate(vertices) if vertex is None]
    lists_all = len(set(vertices) - {None}) == len(finder)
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
