"""The options of every command that reads a file."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from pcl_sim.files.faults import command_line_spelling

if TYPE_CHECKING:
    from pcl_sim.files import Table
    from pcl_sim.files.tables import Missing
    from pcl_theory.problem.graph import Arcs

_FILES = "Reading files (a message tells you when one is needed)"
_LABELS = "Reading the --labels file"
_TABLE = ("encoding", "delimiter", "decimal", "header", "skip_rows", "comments", "sheet")


def _option(*names: str, panel: str = _FILES, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel=panel, **details)


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """What settles a file that could be read in two ways. The names are those of the readers' arguments."""

    graph_format: Annotated[
        str | None,
        _option(metavar="NAME", help="edgelist, matrix, adjlist, gml, graphml, gexf, pajek or mtx."),
    ] = None
    encoding: Annotated[str, _option(metavar="NAME", help="The files' encoding, such as cp1252.")] = "utf-8"
    delimiter: Annotated[str | None, _option(metavar="CHAR", help="A character, tab or space.")] = None
    decimal: Annotated[str | None, _option(metavar="CHAR", help="The decimal mark: '.' or ','.")] = None
    header: Annotated[bool | None, _option(help="Whether the first row names the columns.")] = None
    skip_rows: Annotated[int | None, _option(metavar="N", help="The lines above the table.")] = None
    comments: Annotated[
        str | None, _option(metavar="TEXT", help="What starts a comment; '' for nothing.")
    ] = None
    sheet: Annotated[str | None, _option(metavar="NAME", help="A workbook's sheet, by name or number.")] = (
        None
    )
    edge_columns: Annotated[
        str | None, _option(metavar="FROM,TO", help="Columns go by name, or by number from 1.")
    ] = None
    weight: Annotated[str | None, _option(metavar="NAME", help="The column or attribute of weights.")] = None
    repeated_edges: Annotated[
        Literal["once", "sum", "max"] | None, _option(help="What an edge listed twice weighs.")
    ] = None
    name_attribute: Annotated[
        str | None, _option(metavar="NAME", help="The attribute that names the vertices; id for their ids.")
    ] = None
    label_column: Annotated[
        str | None, _option(metavar="NAME", help="The column, attribute or partition of classes.")
    ] = None
    unlabelled: Annotated[
        str | None,
        _option(
            metavar="TEXT", help="The only class that means none; by default -1, NA, NaN, None and ? do."
        ),
    ] = None
    vertex_column: Annotated[
        str | None, _option(panel=_LABELS, metavar="NAME", help="Its column of vertices.")
    ] = None
    # Kept apart from the graph's, where --skip-rows 2 would cost the labels file two labels.
    labels_encoding: Annotated[
        str | None, _option(panel=_LABELS, metavar="NAME", help="If it differs from --encoding.")
    ] = None
    labels_delimiter: Annotated[
        str | None, _option(panel=_LABELS, metavar="CHAR", help="As --delimiter.")
    ] = None
    labels_header: Annotated[bool | None, _option(panel=_LABELS, help="As --header.")] = None
    labels_skip_rows: Annotated[int | None, _option(panel=_LABELS, metavar="N", help="As --skip-rows.")] = (
        None
    )
    labels_sheet: Annotated[str | None, _option(panel=_LABELS, metavar="NAME", help="As --sheet.")] = None

    def read_graph(
        self, path: str, *, labelled: bool, directed: bool | None, unweighted: bool
    ) -> tuple["Arcs", dict[Hashable, str]]:
        """Return the graph in a file and, if `labelled`, the labels in its attribute --label-column."""
        from pcl_sim.files.graph_files import read_edges
        from pcl_sim.files.labels import attribute_labels
        from pcl_sim.files.source import TableOptions

        ends = None if self.edge_columns is None else self.edge_columns.split(",")
        given = self._values("graph_format", "weight", "repeated_edges", "name_attribute")
        table = TableOptions(**self._values(*_TABLE))
        edges = read_edges(path, table, directed=directed, unweighted=unweighted, edge_columns=ends, **given)
        if labelled and self.label_column:
            return edges.arcs(), attribute_labels(path, edges, self.label_column, self.unlabelled)
        return edges.arcs(), {}

    def read_labels(self, path: Path, vertices: Sequence[Hashable]) -> dict[Hashable, str]:
        """Return the labels in a file."""
        from pcl_sim.files import read_labels

        renamed = {
            name: f"labels_{name}" for name in ("encoding", "delimiter", "header", "skip_rows", "sheet")
        }
        given = self._values("vertex_column", "label_column", "unlabelled", "comments")
        given |= {name: getattr(self, own) for name, own in renamed.items()}
        given["encoding"] = self.labels_encoding or self.encoding
        with command_line_spelling(**renamed):
            return read_labels(path, vertices, **given)

    def read_table(
        self, path: str, *, features: Sequence[str] | None, ignore: Sequence[str], missing: "Missing"
    ) -> "Table":
        """Return the table of features in a file."""
        from pcl_sim.files import read_table

        given = self._values("label_column", "unlabelled", *_TABLE)
        return read_table(path, features=features, ignore=ignore, missing=missing, **given)

    def _values(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}
