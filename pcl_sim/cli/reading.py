"""The options of every command that reads a file."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import typer


def _option(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Reading files (rarely needed)", **details)


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """What settles a file that could be read in two ways."""

    graph_format: Annotated[
        str | None,
        _option(
            "--graph-format",
            metavar="NAME",
            help="edgelist, matrix, gml, graphml, pajek or mtx; by default from the file's extension.",
        ),
    ] = None
    encoding: Annotated[str, _option(metavar="NAME", help="Of text files, such as cp1252.")] = "utf-8"
    delimiter: Annotated[
        str | None, _option(metavar="CHAR", help="What separates the columns: a character, tab or space.")
    ] = None
    decimal: Annotated[str | None, _option(metavar="CHAR", help="The decimal mark: '.' or ','.")] = None
    header: Annotated[
        bool | None,
        _option("--header/--no-header", show_default=False, help="Whether the first row names the columns."),
    ] = None
    skip_rows: Annotated[
        int | None, _option(min=0, metavar="N", help="The number of lines above the table.")
    ] = None
    edge_columns: Annotated[
        str | None,
        _option(metavar="FROM,TO[,WEIGHT]", help="The columns of an edge list, by name or number from 1."),
    ] = None
    repeated_edges: Annotated[
        Literal["once", "sum", "max"] | None,
        _option(help="What an edge that a list repeats weighs; by default it counts once."),
    ] = None
    vertex_column: Annotated[
        str | None, _option(metavar="NAME", help="The column of vertices in the labels file.")
    ] = None
    label_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of classes, by name or number from 1.")
    ] = None
    unlabelled: Annotated[
        str | None,
        _option(
            metavar="TEXT",
            show_default=False,
            help="The class that means none, besides an empty cell. By default -1, NA, NaN, None and ? do.",
        ),
    ] = None

    def layout(self) -> dict[str, Any]:
        """Return the options that every text table has, as keyword arguments of the readers."""
        return {name: getattr(self, name) for name in ("encoding", "delimiter", "header", "skip_rows")}
