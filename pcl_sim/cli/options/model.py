"""The options that make a `Model`, defined once for every command."""

import dataclasses
import functools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import typer

from pcl_sim.cli.options.common import given
from pcl_sim.cli.options.dynamics import DYNAMICS_HELP, import_dynamics
from pcl_sim.cli.options.reading import ReadingOptions
from pcl_sim.cli.options.rules import given_rules, rule_options
from pcl_sim.files.atomic import PathLike, check_distinct
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_theory import Model
    from pcl_theory.problem.graph import Arcs

_GRAPH_HELP = (
    "A file (edge list, CSV, .xlsx, adjacency list, GML, GraphML, GEXF, Pajek, Matrix Market), or a built-in "
    "graph with labels of its own: path, cycle, two-triangles, karate, fig1-stand-in, clustered. "
    "Give a size as in path:7."
)
_NO_LABELS = "no labels: give --label VERTEX=CLASS for each particle, or --labels FILE"
_START_HELP = "Where a particle starts; repeat for each. Without labels, these particles have no homes."
_LAM_HELP = "λ, the share of preferential movement, from 0 to 1."

_option = functools.partial(typer.Option, rich_help_panel="Model")
RuleOptions: Any = rule_options(show_defaults=True)


@dataclass(frozen=True, kw_only=True)
class GraphOptions:
    """A graph and its labels."""

    graph: Annotated[str, typer.Argument(metavar="GRAPH", show_default=False, help=_GRAPH_HELP)]
    label: Annotated[
        list[str] | None,
        _option("--label", "-l", metavar="VERTEX=CLASS", help="A labelled vertex; repeat for each particle."),
    ] = None
    labels: Annotated[Path | None, _option(metavar="FILE", help="A file of vertices and classes.")] = None
    directed: Annotated[
        bool | None,
        _option(
            "--directed/--undirected",
            show_default=False,
            help="Whether edges go one way. By default as the file says; edge lists are undirected.",
        ),
    ] = None
    unweighted: Annotated[bool, _option("--unweighted", help="Give every edge the weight 1.")] = False
    reading: ReadingOptions

    def check_outputs(self, outputs: Mapping[str, Path | None], *also_read: PathLike | None) -> None:
        """Refuse files to write, by their options, that would replace an input or each other."""
        check_distinct(outputs, [self.graph, self.labels, *also_read])

    def load(self) -> tuple["Arcs", dict[Hashable, Hashable]]:
        """Return the graph, and the class of each labelled vertex."""
        arcs, labels = self._graph_and_any_labels()
        if not labels:
            raise InputValueError(_NO_LABELS)
        return arcs, labels

    def _graph_and_any_labels(self) -> tuple["Arcs", dict[Hashable, Hashable]]:
        arcs, defaults = self._graph()
        return arcs, self._labels(arcs.vertices) if self.label or self.labels else defaults

    def _graph(self) -> tuple["Arcs", dict[Any, Any]]:
        if Path(self.graph).exists() and not Path(self.graph).is_dir():
            labelled = not (self.label or self.labels)
            return self.reading.read_graph(
                self.graph, labelled=labelled, directed=self.directed, unweighted=self.unweighted
            )
        from pcl_sim import graphs
        from pcl_theory.problem.graph import as_arcs

        if self.graph.partition(":")[0] not in graphs.BUILTIN_NAMES:
            names = ", ".join(graphs.BUILTIN_NAMES)
            raise InputValueError(f"{self.graph}: no such file, and not a built-in graph ({names})")
        if self.directed:
            raise InputValueError(f"--directed is for files; the built-in graph {self.graph} is undirected")
        graph, labels = graphs.builtin(self.graph)
        return as_arcs(graph, "weight"), labels

    def _labels(self, vertices: Sequence[Hashable]) -> dict[Hashable, Hashable]:
        labels: dict[Hashable, Hashable] = {}
        if self.labels:
            labels.update(self.reading.read_labels(self.labels, vertices))
        for text in self.label or ():
            name, _, label = (part.strip() for part in text.rpartition("="))
            if not (name and label):
                raise InputValueError(f"--label needs VERTEX=CLASS, such as 0=red, not {text!r}")
            [vertex] = named_vertices(vertices, [name])
            if labels.setdefault(vertex, label) != label:
                raise InputValueError(f"vertex {name} is labelled both {labels[vertex]!r} and {label!r}")
        return labels


@dataclass(frozen=True, kw_only=True)
class ModelOptions(RuleOptions, GraphOptions):
    """A whole `Model`. A parameter that was not given is None, and takes the model's default."""

    lam: Annotated[
        str | None, _option("--lam", "--lambda", metavar="NUMBER", show_default="3/5", help=_LAM_HELP)
    ] = None
    delta: Annotated[
        str | None, _option(metavar="NUMBER", show_default="7/100", help="Δ, the energy at stake in a step.")
    ] = None
    energy_range: Annotated[
        tuple[str, str] | None, _option(metavar="LOW HIGH", show_default="0 1", help="ωmin and ωmax.")
    ] = None
    start: Annotated[
        list[str] | None, _option(metavar="VERTEX", show_default="at home", help=_START_HELP)
    ] = None
    no_labels: Annotated[
        bool, _option("--no-labels", help="Drop a built-in graph's own labels; give --start instead.")
    ] = False
    dynamics: Annotated[str | None, _option(metavar="MODULE:CLASS", help=DYNAMICS_HELP)] = None

    def build(self) -> "Model":
        """Return the model."""
        from pcl_theory import Model, Rules

        arcs, labels = self._graph_and_any_labels()
        if self.no_labels:
            labels = {}
        self._check_particles(len(labels))
        return Model(
            arcs,
            labels,
            starts=named_vertices(arcs.vertices, self.start) if self.start else None,
            rules=Rules(**given_rules(self)),
            dynamics=import_dynamics(self.dynamics),
            **given(lam=self.lam, delta=self.delta, energy_range=self.energy_range),
        )

    def _check_particles(self, n_labels: int) -> None:
        asks_for_labels = self.label or self.labels or self.reading.label_column
        if self.no_labels and asks_for_labels:
            raise InputValueError("--no-labels contradicts --label, --labels and --label-column")
        if self.no_labels and not self.start:
            raise InputValueError("--no-labels needs --start VERTEX for each particle")
        if not n_labels and asks_for_labels:
            raise InputValueError(_NO_LABELS)
        if not n_labels and not self.start:
            raise InputValueError(f"{_NO_LABELS}; or --start VERTEX for each particle without a home")
        if self.start and n_labels and len(self.start) != n_labels and not asks_for_labels:
            raise InputValueError(
                f"starts needs one vertex per particle: {n_labels}, not {len(self.start)}, as {self.graph} "
                "has labels of its own; add --no-labels for particles without homes"
            )


@dataclass(frozen=True, kw_only=True)
class OptionalModelOptions(ModelOptions):
    """The same, for a command that runs an example when GRAPH is left out; `graph` is then empty."""

    graph: Annotated[
        str,
        typer.Argument(metavar="[GRAPH]", show_default=False, help=f"{_GRAPH_HELP} By default, an example."),
    ] = ""

    def or_example(self, graph: str, delta: str | None = None) -> Self:
        """If GRAPH was left out, return the options of a built-in example; what the user gave still holds."""
        delta = delta if self.delta is None else self.delta
        return self if self.graph else dataclasses.replace(self, graph=graph, delta=delta)


def named_vertices(vertices: Sequence[Hashable], names: Sequence[str]) -> list[Hashable]:
    """Return the vertices whose names the user typed."""
    from pcl_sim.files.names import VertexFinder

    finder = VertexFinder(vertices)
    return [finder.find(name) for name in names]


def chosen_vertices(model: "Model", names: Sequence[str] | None) -> list[Hashable]:
    """Return the vertices of ``--vertex``, each once; by default all the unlabelled ones."""
    return list(dict.fromkeys(named_vertices(model.vertices, names)) if names else model.unlabelled)
