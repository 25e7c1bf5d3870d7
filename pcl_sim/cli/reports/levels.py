"""The report that `exact`, `estimate` and `simulate` share: who dominates which vertex."""

import math
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pcl_sim.cli.reports.output import note, print_json, print_law, print_model, print_table

if TYPE_CHECKING:
    from pcl_sim.engine import Sample, Summary
    from pcl_theory import Distribution, Model, Solution
    from pcl_theory.answers.result import Result

Bins = Annotated[
    int | None, typer.Option("--bins", min=0, metavar="N", help="Group the levels into N bins; 0 for none.")
]

_LONGEST_NOISY_TABLE = 50
_USUAL_BINS = 20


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
    **extra: Any,
) -> None:
    """Print each vertex's mean levels and predicted class and, if `in_full`, each particle's whole law.

    JSON always has the whole laws, and the `extra` fields. `bins` groups the levels into equal bins;
    if it is None, only a long table of estimates or frequencies is grouped.
    """
    if as_json:
        laws = [_vertex_fields(result, vertex, bins) for vertex in vertices]
        print_json({"kind": result.kind, "steps": result.t, "model": result.model, **extra, "vertices": laws})
        return
    print_model(result.model)
    if result.kind != "symbolic":  # a polynomial does not fit a cell
        _print_summary(result, vertices)
    for vertex in vertices if in_full or result.kind == "symbolic" else ():
        for particle, label in enumerate(result.model.labels.values()):
            title = f"Level of particle {particle} ({label}) on vertex {vertex} at t = {result.t}"
            law = result.domination(vertex, particle)
            noisy = law.kind in ("estimated", "simulated") and len(law) > _LONGEST_NOISY_TABLE
            count = _USUAL_BINS if bins is None and noisy else bins
            print_law(_binned(law, count), f"{title}, by the left edge of {count} bins" if count else title)


def _print_summary(result: "Result", vertices: Sequence[Hashable]) -> None:
    from pcl_theory.display.tables import describe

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
    header = ["vertex", *(f"mean {c}" for c in classes), *(f"P({c})" for c in (*classes, "undecided"))]
    loosest = max(predictions, key=lambda law: (law.missing, law.rounding))
    print_table(header, rows, f"Mean level and predicted class at t = {result.t} ({describe(loosest)})")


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
