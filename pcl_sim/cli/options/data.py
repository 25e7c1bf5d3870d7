"""What ``pcl classify`` reads: a table of features or a graph, either with a few labels."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import typer

from pcl_sim.cli.options.model import GraphOptions
from pcl_sim.cli.reports.output import note
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    import numpy as np
    from scipy import sparse

    from pcl_sim.files import Table

_DATA_HELP = (
    "A CSV, TSV or .xlsx whose column of classes is blank in the rows to classify; or a graph, as in "
    "`pcl exact`, with --labels FILE."
)
_MOST_UNEQUAL_SPREADS = 10
# Other metrics even the columns out themselves, or need the zeros and signs that standardising would move.
_METRICS_WITH_UNITS = "euclidean sqeuclidean l1 l2 manhattan cityblock minkowski chebyshev cosine correlation"
_FOR_GRAPHS = (
    "directed unweighted edge_columns weight repeated_edges name_attribute network layer vertex_column"
)


def _option(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Table", **details)


class Data(NamedTuple):
    """What is fitted, and the `table` or the `vertices` that it came from."""

    X: "np.ndarray | sparse.sparray"
    y: "np.ndarray"
    table: "Table | None" = None
    vertices: Sequence[Hashable] = ()
    standardized: bool = False
    said_directed: bool = False


@dataclass(frozen=True, kw_only=True)
class DataOptions(GraphOptions):
    """A table or a graph."""

    graph: Annotated[str, typer.Argument(metavar="DATA", show_default=False, help=_DATA_HELP)]
    features: Annotated[
        list[str] | None,
        _option(metavar="A,B,…", show_default="every numeric one but ids", help="The columns to use."),
    ] = None
    ignore: Annotated[list[str] | None, _option(metavar="A,B,…", help="Columns to leave out.")] = None
    missing: Annotated[
        Literal["refuse", "drop", "mean", "median"],
        _option(help="Where a feature is empty, NA or ?: leave the row unclassified, or fill the cell in."),
    ] = "refuse"
    standardize: Annotated[
        bool | None,
        _option(show_default="if one would rule the distances", help="Give every column the same spread."),
    ] = None

    @property
    def is_graph(self) -> bool:
        """Whether DATA is a graph: it has a graph's labels, format or extension, or is built in."""
        from pcl_sim.files.graph_files import FORMAT_OF_EXTENSION
        from pcl_sim.files.text import extension
        from pcl_sim.graphs import BUILTIN_NAMES

        built_in = self.graph.partition(":")[0] in BUILTIN_NAMES and not Path(self.graph).is_file()
        told = self.label or self.labels or self.reading.graph_format
        return bool(told or built_in or extension(self.graph) in FORMAT_OF_EXTENSION)

    def read(self, metric: str | None) -> Data:
        """Return the data, of which a table's rows are to be compared by this metric."""
        return self._graph_data() if self.is_graph else self._table_data(metric or "euclidean")

    def _graph_data(self) -> Data:
        import numpy as np

        from pcl_sim.files.text import extension

        if self.features or self.ignore or self.standardize or self.missing != "refuse":
            raise InputValueError(
                "--features, --ignore, --missing and --standardize are for a table, and DATA is a graph"
            )
        arcs, labels = self.load()
        y = np.array([labels.get(vertex) for vertex in arcs.vertices], dtype=object)
        # One triangle of a matrix may stand for both. Other files say whether they hold arcs.
        is_matrix = (self.reading.graph_format or extension(self.graph)) in ("matrix", "mtx", ".mtx", ".mm")
        said = bool(self.directed) or not is_matrix
        return Data(arcs.float_matrix().copy(), y, vertices=arcs.vertices, said_directed=said)

    def _table_data(self, metric: str) -> Data:
        from sklearn.preprocessing import StandardScaler

        given = {**vars(self), **vars(self.reading), "unweighted": self.unweighted or None}
        if idle := [name for name in _FOR_GRAPHS.split() if given[name] is not None]:
            flag = "undirected" if self.directed is False else idle[0].replace("_", "-")
            raise InputValueError(
                f"--{flag} is for a graph, and DATA is a table; a graph needs --labels FILE"
            )
        features = _column_names(self.features) or None
        table = self.reading.read_table(
            self.graph, features=features, ignore=_column_names(self.ignore), missing=self.missing
        )
        standardize = self.standardize
        if standardize is None and metric in _METRICS_WITH_UNITS.split() and (name := _ruling_column(table)):
            note(f"standardised, as {name!r} would rule the distances; --no-standardize keeps the units")
            standardize = True
        X = StandardScaler().fit_transform(table.features) if standardize else table.features
        return Data(X, table.labels, table, standardized=bool(standardize))


def _ruling_column(table: "Table") -> str | None:
    """The column that spreads far more than half of the others, if there is one."""
    import numpy as np

    spreads = table.features.std(axis=0)
    others = np.sort(spreads[np.ptp(table.features, axis=0) > 0])[:-1]
    rules = len(others) and spreads.max() > _MOST_UNEQUAL_SPREADS * others[(len(others) - 1) // 2]
    return table.feature_names[spreads.argmax()] if rules else None


def _column_names(values: list[str] | None) -> list[str]:
    """The names in a repeated option; one that holds a comma goes by its number."""
    return [name for value in values or () for name in value.split(",")]
