"""The options of every command that reads a file."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from pcl_sim.cli.help import READING
from pcl_theory.problem.errors import command_line_spelling

if TYPE_CHECKING:
    from pcl_sim.files import Table
    from pcl_theory.problem.graph import Arcs

_LABELS = "Reading the --labels file"


def _option(metavar: str | None, help: str, panel: str = READING) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel=panel)


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """What settles a file that could be read in two ways. The names are those of the readers' arguments."""

    graph_format: Annotated[
        str | None, _option("NAME", "edgelist, matrix, adjlist, gml, graphml, gexf, pajek or mtx.")
    ] = None
    encoding: Annotated[str, _option("NAME", "The files' encoding, such as cp1252.")] = "utf-8"
    delimiter: Annotated[str | None, _option("CHAR", "A character, tab or space.")] = None
    decimal: Annotated[str | None, _option("CHAR", "The decimal mark: '.' or ','.")] = None
    header: Annotated[bool | None, _option(None, "Whether the first row names the columns.")] = None
    skip_rows: Annotated[int | None, _option("N", "The lines above the table.")] = None
    comments: Annotated[str | None, _option("TEXT", "What starts a comment; '' for nothing.")] = None
    sheet: Annotated[str | None, _option("NAME", "A workbook's sheet, by name or number.")] = None
    edge_columns: Annotated[str | None, _option("FROM,TO", "Columns go by name, or by number from 1.")] = None
    weight: Annotated[str | None, _option("NAME", "The column or attribute of weights.")] = None
    repeated_edges: Annotated[
        Literal["once", "sum", "max"] | None, _option(None, "What an edge listed twice weighs.")
    ] = None
    name_attribute: Annotated[
        str | None, _option("NAME", "The attribute that names the vertices; id for their ids.")
    ] = None
    network: Annotated[str | None, _option("NAME", "One of a file's graphs, by name or number.")] = None
    layer: Annotated[
        str | None, _option("NAME", "One of Pajek's relations; all for all relations and times.")
    ] = None
    ignore_case: Annotated[bool | None, _option(None, "Whether Bob and bob are one vertex or class.")] = None
    label_column: Annotated[str | None, _option("NAME", "The column, attribute or partition of classes.")] = (
        None
    )
    unlabelled: Annotated[
        str | None, _option("TEXT", "The only class that means none; by default -1, NA, NaN, None and ? do.")
    ] = None
    vertex_column: Annotated[str | None, _option("NAME", "Its column of vertices.", _LABELS)] = None
    # Kept apart from the graph's, where --skip-rows 2 would cost the labels file two labels.
    labels_encoding: Annotated[str | None, _option("NAME", "If it differs from --encoding.", _LABELS)] = None
    labels_delimiter: Annotated[str | None, _option("CHAR", "As --delimiter.", _LABELS)] = None
    labels_header: Annotated[bool | None, _option(None, "As --header.", _LABELS)] = None
    labels_skip_rows: Annotated[int | None, _option("N", "As --skip-rows.", _LABELS)] = None
    labels_sheet: Annotated[str | None, _option("NAME", "As --sheet.", _LABELS)] = None

    def read_graph(
        self, path: str, *, labelled: bool, directed: bool | None, unweighted: bool
    ) -> tuple["Arcs", dict[Hashable, str]]:
        """Return the graph in a file and, if `labelled`, the labels in its attribute --label-column."""
        from pcl_sim.files.graph_files import read_edges, read_graph
        from pcl_sim.files.labels import attribute_labels

        ends = None if self.edge_columns is None else self.edge_columns.split(",")
        given = self._taken_by(read_graph) | {"edge_columns": ends}
        edges = read_edges(path, directed=directed, unweighted=unweighted, **given)
        if labelled and (name := self.label_column):
            return edges.arcs(), attribute_labels(path, edges, name, self.unlabelled, self.ignore_case)
        return edges.arcs(), {}

    def read_labels(self, path: Path, vertices: Sequence[Hashable]) -> dict[Hashable, str]:
        """Return the labels in a file."""
        from pcl_sim.files import read_labels

        own = ("encoding", "delimiter", "header", "skip_rows", "sheet")
        renamed = {name: f"labels_{name}" for name in own}
        given = self._taken_by(read_labels) | {name: getattr(self, renamed[name]) for name in own}
        given |= {"encoding": self.labels_encoding or self.encoding, "decimal": None}
        with command_line_spelling(**renamed):
            return read_labels(path, vertices, **given)

    def read_table(self, path: str, **choices: Any) -> "Table":
        """Return the table of features in a file, with these `choices` of its columns and rows."""
        from pcl_sim.files import read_table

        return read_table(path, **choices, **self._taken_by(read_table))

    def _taken_by(self, reader: Callable[..., object]) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in signature(reader).parameters}
