"""The report that `exact`, `estimate` and `simulate` share: who dominates which vertex."""

import math
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pcl_sim.cli.reports.level_tables import laws_table, means_table
from pcl_sim.cli.reports.output import note, print_json, print_law, print_model, print_table
from pcl_sim.cli.reports.table_files import write_table
from pcl_theory.display import tables
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_sim.cli.options.model import ModelOptions
    from pcl_sim.engine import Sample, Summary
    from pcl_theory import Distribution, Model, Solution
    from pcl_theory.answers.result import Result

Bins = Annotated[
    int | None, typer.Option("--bins", min=0, metavar="N", help="Group the levels into N bins; 0 for none.")
]
Truth = Annotated[
    Path | None,
    typer.Option("--truth", metavar="FILE", help="Vertices and their true classes: report accuracy."),
]

_LONGEST_NOISY_TABLE = 50
_USUAL_BINS = 20


def read_truth(path: Path | None, options: "ModelOptions", model: "Model") -> dict[Hashable, Hashable] | None:
    """Return the classes of ``--truth``, if it was given; refuse before the work one that scores nothing."""
    if path is None:
        return None
    classes = {str(label): label for label in model.classes}  # a particle without a home has a number
    read = options.reading.read_labels(path, model.vertices)
    if read.keys().isdisjoint(model.unlabelled):
        raise InputValueError(f"{path} has no class for any unlabelled vertex, so there is nothing to score")
    return {vertex: classes.get(str(label), label) for vertex, label in read.items()}


def compute_levels(result: "Result", vertices: Sequence[Hashable]) -> None:
    """Do the work that `report_levels` needs, in one pass; call it under the progress bar."""
    labelled = result.model.labels
    result.vertex_laws([vertex for vertex in vertices if vertex not in labelled])


def check_plot(model: "Model", path: Path | None) -> None:
    """Refuse, before the work, a graph that `draw_levels` could not draw."""
    if path:
        from pcl_sim.plots.graph import check_drawable

        check_drawable(model)


def draw_levels(result: "Result", path: Path | None) -> None:
    """Save the graph, coloured by expected domination, if ``--plot`` named a file."""
    if path:
        from pcl_sim.plots import plot_graph, save_figure

        save_figure(plot_graph(result), path)
        note(f"wrote {path}")


def save_result(result: "Solution | Sample | Summary", path: Path | None) -> None:
    """Save the result, with what it has computed, if ``--save`` named a file."""
    if path:
        from pcl_sim.storage import save

        save(result, path)
        note(f"wrote {path}")


def report_levels(
    result: "Result",
    vertices: Sequence[Hashable],
    *,
    as_json: bool,
    in_full: bool,
    bins: int | None = None,
    accuracy: "Distribution | None" = None,
    output: Path | None = None,
    digits: int | None = None,
    **extra: Any,
) -> None:
    """Print each vertex's mean levels and predicted class and, if `in_full`, each particle's whole law.

    JSON always has the whole laws, and the `extra` fields. `bins` groups the levels into equal bins;
    if it is None, only a long table of estimates or frequencies is grouped. `output` gets the whole
    laws if any are printed, and else the means.
    """
    in_full = in_full or result.kind == "symbolic"  # a polynomial does not fit a cell of the means
    particles = range(result.model.n_particles) if in_full else ()
    levels = {(vertex, k): result.domination(vertex, k) for vertex in vertices for k in particles}
    if output:
        binned = {place: _binned(law, bins) for place, law in levels.items()}
        table = (
            laws_table(result, binned, accuracy)
            if in_full or accuracy is not None
            else means_table(result, vertices)
        )
        write_table(output, *table, f"At t = {result.t} ({result.kind})", digits=digits, kind=result.kind)
    if as_json:
        fields = {"kind": result.kind, "steps": result.t, "model": result.model, **extra}
        if accuracy is not None:
            fields["accuracy"] = accuracy
        print_json({**fields, "vertices": [_vertex_fields(result, vertex, bins) for vertex in vertices]})
        return
    print_model(result.model)
    if result.kind != "symbolic":
        _print_summary(result, vertices)
    for (vertex, particle), law in levels.items():
        label = f" ({result.model.particle_classes[particle]})" if result.model.homes else ""
        _print_binned(law, f"Level of particle {particle}{label} on vertex {vertex} at t = {result.t}", bins)
    if accuracy is not None:
        _print_binned(accuracy, f"Accuracy at t = {result.t}", None)
        mean = accuracy.mean().as_expr() if result.kind == "symbolic" else _figure(accuracy, "mean")
        print(f"\nMean accuracy: {mean}")


def _print_binned(law: "Distribution", title: str, bins: int | None) -> None:
    noisy = law.kind in ("estimated", "simulated") and len(law) > _LONGEST_NOISY_TABLE
    count = _USUAL_BINS if bins is None and noisy else bins
    print_law(_binned(law, count), f"{title}, by the left edge of {count} bins" if count else title)


def _print_summary(result: "Result", vertices: Sequence[Hashable]) -> None:
    if not vertices:
        print(f"\nEvery vertex is labelled, so no level changes ({result.kind}).")
        return
    classes = result.model.classes
    predictions = [result.prediction(vertex) for vertex in vertices]
    rows = [
        [
            vertex,
            *(_figure(result.team_domination(vertex, label), "mean") for label in classes),
            *(_figure(prediction, "prob", label) for label in (*classes, None)),
        ]
        for vertex, prediction in zip(vertices, predictions, strict=True)
    ]
    outcomes = (*classes, tables.undecided_name(classes))
    header = ["vertex", *(f"mean {label}" for label in classes), *(f"P({label})" for label in outcomes)]
    loosest = max(predictions, key=lambda law: (law.missing, law.rounding))
    print_table(
        header, rows, f"Mean level and predicted class at t = {result.t} ({tables.describe(loosest)})"
    )


def _figure(law: "Distribution", statistic: str, *value: Any) -> str:
    """A mean or a probability, with the bounds or the standard error that the law's kind has."""
    if law.kind == "bounded":
        low, high = getattr(law, f"{statistic}_bounds")(*value)
        # Rounded outwards, so that what is printed is a bound too.
        return f"{max(0, math.floor(low * 1e4)) / 1e4:.4f} to {min(1e4, math.ceil(high * 1e4)) / 1e4:.4f}"
    figure = float(getattr(law, statistic)(*value))
    if law.kind in ("estimated", "simulated"):
        return f"{figure:.4f} ± {getattr(law, f'{statistic}_error')(*value):.4f}"
    return f"{figure:.6f}"


def _binned(law: "Distribution", bins: int | None) -> "Distribution":
    return law.bins(bins) if bins else law


def _vertex_fields(result: "Result", vertex: Hashable, bins: int | None) -> dict[str, Any]:
    model = result.model
    return {
        "vertex": vertex,
        "domination": [_binned(result.domination(vertex, k), bins) for k in range(model.n_particles)],
        "team_domination": {c: _binned(result.team_domination(vertex, c), bins) for c in model.classes},
        "prediction": result.prediction(vertex),
    }
