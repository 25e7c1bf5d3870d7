"""Labels: a file of vertices and classes, and what a cell of classes means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.edges import Edges
from pcl_sim.files.faults import counted, fault, option, warn
from pcl_sim.files.heading import column_key
from pcl_sim.files.names import VertexFinder, as_vertices, tidy, without_point
from pcl_sim.files.numerals import MISSING, SPREADSHEET_ERROR
from pcl_sim.files.records import SPACES, without_remark
from pcl_sim.files.sheet import Column, Layout, Sheet, matching, read_sheet

# In order of preference: Gephi's tables have Id, Label (the vertex's name) and a class.
CLASS_NAMES = ("class(es)?|classlabel", "labels?", "category|community|group|team|target")
_VERTEX_NAMES = ("(vertex|node)(id|name)?", "id", "name")


def read_labels(
    path: PathLike,
    graph: Iterable[Hashable] | None = None,
    *,
    vertex_column: Column | None = None,
    label_column: Column | None = None,
    unlabelled: str | None = None,
    **layout: Any,
) -> dict[Hashable, str]:
    """Read rows of a vertex and its class, as the labels of a `Model`.

    Parameters
    ----------
    path : str or path
    graph : networkx graph or iterable of vertices, optional
        The names are matched to these vertices, and an unknown one is refused. Without it, they are
        ints if all are whole numbers, and else text.
    vertex_column, label_column : str or int, optional
        By name, or by number from 1. Needed only if the file has other columns and unusual names.
    unlabelled, encoding, delimiter, header, skip_rows, comments
        As in `read_table`.

    Returns
    -------
    dict
        From vertex to class, in the file's order, without the unlabelled vertices. Classes are text.
    """
    finder = None if graph is None else VertexFinder(graph)

    def recognise(cells: list[str]) -> bool | None:
        if finder and cells[0] in finder:
            return False
        columns = ((vertex_column, _VERTEX_NAMES), (label_column, CLASS_NAMES[:2]))
        return (len(cells) > 1 and any(names_column(cells, *column) for column in columns)) or None

    sheet = read_sheet(path, Layout(**layout), recognise, without_remark)
    names_at, classes_at = _columns(sheet, vertex_column, label_column)
    sheet.refuse_numbered_header(only_above_text=True)
    if label_column is None:
        _refuse_captions(sheet, names_at, classes_at)
    if sheet.names and not sheet.heading.recognised and sheet.layout.header is None:
        warn(
            path,
            f"took {sheet.title(names_at)} for a header; if it is a vertex, give {option('header', False)}",
        )
    names = sheet.columns[names_at]
    vertices = (
        as_vertices(names) if finder is None else [_find(sheet, finder, *at) for at in enumerate(names)]
    )
    labels: dict[Hashable, str] = {}
    for row, (vertex, label) in enumerate(zip(vertices, classes(sheet, classes_at, unlabelled), strict=True)):
        if vertex == "":
            raise sheet.fault(row, "the vertex is missing")
        if label is not None and labels.setdefault(vertex, label) != label:
            raise sheet.fault(row, f"vertex {vertex} is labelled both {labels[vertex]!r} and {label!r}")
    return labels


def names_column(cells: Sequence[str], wanted: Column | None, usual: Sequence[str]) -> bool:
    """Return whether a row holds the name that the user gave or, without one, a usual name."""
    if isinstance(wanted, str) and not wanted.strip().isdecimal():
        return bool(matching(cells, wanted.strip()))
    return any(re.fullmatch(name, column_key(cell)) for name in usual for cell in cells)


def attribute_labels(path: PathLike, edges: Edges, name: str, unlabelled: str | None) -> dict[Hashable, str]:
    """Return the labels that a GML or GraphML file holds in an attribute of its vertices."""
    known = sorted({key for attributes in edges.attributes for key in attributes})
    if name not in known:
        remedy = (
            f"they have {', '.join(known)}" if known else f"give {option('labels')} with a file of labels"
        )
        raise fault(path, f"no vertex has the attribute {name!r}; {remedy}")
    cells = [str(attributes.get(name, "")) for attributes in edges.attributes]
    labels = zip(edges.vertices, _classes(path, cells, f"attribute {name!r}", unlabelled), strict=True)
    return {vertex: label for vertex, label in labels if label is not None}


def classes(sheet: Sheet, column: int, unlabelled: str | None) -> list[str | None]:
    """Return each row's class, or None. One class has one spelling: 1, +1 and 1.0 are the same."""
    return _classes(sheet.path, sheet.columns[column], f"column {sheet.title(column)}", unlabelled)


def _classes(path: PathLike, cells: Sequence[str], place: str, unlabelled: str | None) -> list[str | None]:
    counts = Counter(cells)
    keys = {cell: _class_key(cell) for cell in counts}
    if unlabelled is None:
        markers = {key for key in keys.values() if key.casefold() in MISSING or key == "-1"}
    else:
        markers = {"", _class_key(str(unlabelled))}
    spellings: dict[str, str] = {}
    meanings = {
        cell: None if key in markers else spellings.setdefault(key, tidy(cell)) for cell, key in keys.items()
    }
    marked = [cell for cell in counts if cell and meanings[cell] is None]
    remedy = f"if that is a class, give {option('unlabelled', '')}"
    if not spellings:
        hint = f": {marked[0]!r} means unlabelled; {remedy}" if marked else ""
        raise fault(path, f"no row has a class in {place}{hint}")
    if marked and unlabelled is None and (len(spellings) == 1 or len(marked) + ("" in counts) > 1):
        left = ", which leaves only one class" if len(spellings) == 1 else ""
        rows = counted(counts[marked[0]], "row")
        warn(path, f"took {marked[0]!r} in {rows} for unlabelled{left}; {remedy}")
    by_look: dict[str, str] = {}
    for label in spellings.values():
        if re.fullmatch(SPREADSHEET_ERROR, label):
            warn(path, f"took {label!r} for a class; if it means none, give {option('unlabelled', label)}")
        look = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (other := by_look.setdefault(look, label)) != label and len(label) > 1:
            warn(path, f"{other!r} and {label!r} are different classes; spell them alike if they are one")
    return [meanings[cell] for cell in cells]


def _class_key(cell: str) -> str:
    return without_point(re.sub(r"^\+(?=\d)", "", tidy(cell).replace("−", "-")))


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
        if sheet.delimiter == SPACES:
            remedy += ", or put quotes around names with spaces"
        raise sheet.fault(
            row, f"of {len(sheet.columns)} columns, one must be vertices and one classes; {remedy}"
        )
    return vertex, label


def _refuse_captions(sheet: Sheet, names_at: int, classes_at: int) -> None:
    """Gephi's column Label holds each vertex's caption, so another column may be the classes."""
    captions = sheet.columns[classes_at]
    if classes_at not in sheet.named("label") or len(set(captions) - {""}) < len(captions):
        return
    for column, cells in enumerate(sheet.columns):
        if column not in (names_at, classes_at) and any(cells) and len(set(cells) - {""}) < len(cells):
            choices = " or ".join(option("label_column", sheet.name(each)) for each in (column, classes_at))
            cause = f"column {sheet.title(classes_at)} differs in every row, as names do"
            raise fault(sheet.path, f"{cause}; say which has the classes, as in {choices}")


def _find(sheet: Sheet, finder: VertexFinder, row: int, name: str) -> Hashable:
    try:
        return finder.find(name)
    except ValueError as error:
        hint = f" (for a header, give {option('header', True)})" if row == 0 and not sheet.names else ""
        raise sheet.fault(row, f"{error}{hint}") from None
