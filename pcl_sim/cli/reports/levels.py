"""The report that `exact`, `estimate` and `simulate` share: who dominates which vertex."""

import dataclasses
import math
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pcl_sim.cli.options.common import Plot, Truth, Vertices, count_option, output_option
from pcl_sim.cli.options.model import ModelOptions, chosen_vertices
from pcl_sim.cli.options.runs import RunOptions
from pcl_sim.cli.reports.level_tables import figures, laws_table, means_table
from pcl_sim.cli.reports.output import OutputOptions, note, print_json, print_model, print_table, write_figure
from pcl_theory.display.text import printable, undecided_name
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_theory import Distribution, Model
    from pcl_theory.answers.result import Result

_LONGEST_NOISY_TABLE = 50
_USUAL_BINS = 20


def read_truth(path: Path | None, options: ModelOptions, model: "Model") -> dict[Hashable, Hashable] | None:
    """Return the classes of ``--truth``, if it was given; refuse before the work one that scores nothing."""
    if path is None:
        return None
    from pcl_theory.answers.truth import expected_teams

    classes = {str(label): label for label in model.classes}  # a particle without a home has a number
    read = options.reading.read_labels(path, model.vertices)
    if read.keys().isdisjoint(model.unlabelled):
        raise InputValueError(f"{path} has no class for any unlabelled vertex, so there is nothing to score")
    truth = {vertex: classes.get(str(label), label) for vertex, label in read.items()}
    expected_teams(model, truth)
    return truth


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReportOptions(OutputOptions):
    """What to report of a result, and where."""

    vertex: Vertices = None
    bins: Annotated[int | None, count_option("Group the levels into N bins; 0 for none.", min=0)] = None
    truth: Truth = None
    save: Annotated[Path | None, output_option("--save", help="Save the result, for `pcl_sim.load`.")] = None
    plot: Plot = None


class Report:
    """Each vertex's mean levels and predicted class, or the one law that is `asked` for.

    Making one builds the model, and refuses before the work what could not be reported.
    """

    def __init__(self, options: ModelOptions, shown: ReportOptions, asked: RunOptions, steps: int) -> None:
        options.check_outputs(
            {"--output": shown.output, "--save": shown.save, "--plot": shown.plot}, shown.truth
        )
        self.model, self._shown, self._asked = options.build(), shown, asked
        asked.check(self.model, steps, vertex=shown.vertex, truth=shown.truth)
        if shown.plot and not asked.asks_for_a_law:
            from pcl_sim.plots.graph import check_drawable

            check_drawable(self.model)
        self._truth = read_truth(shown.truth, options, self.model)
        self.vertices = chosen_vertices(self.model, shown.vertex)

    def compute(self, result: "Result") -> Any:
        """Do the long work, under the progress bar; return the result for the runs that are given."""
        result = self._asked.conditioned(result)
        self._law = self._asked.law(result) if self._asked.asks_for_a_law else None
        if self._law is None and result.kind != "simulated":  # one pass serves all the vertices
            wanted = self.model.unlabelled if self._shown.plot else self.vertices
            result.vertex_laws([vertex for vertex in wanted if vertex not in self.model.labels])
        self._accuracy = None if self._truth is None else result.accuracy(self._truth)
        return result

    def save(self, result: Any) -> None:
        """Save the result, with what it has computed, if ``--save`` named a file."""
        if self._shown.save:
            from pcl_sim.storage import save

            save(result, self._shown.save)
            note(f"wrote {self._shown.save}")

    def show(self, result: "Result", **extra: Any) -> None:
        """Print and write what `compute` returned. JSON has the `extra` fields too."""
        self.save(result)
        fields = {"kind": result.kind, "steps": result.t, "model": result.model, **extra}
        fields |= given_fields(result, self._asked)
        if self._law is None:
            self._show_levels(result, fields)
        else:
            self._show_law(result, self._law, fields)
        if not self._shown.as_json:
            print_given(result, self._asked)

    def _show_levels(self, result: "Result", fields: dict[str, Any]) -> None:
        """JSON always has the whole laws. ``--output`` has them if any are printed, and else the means."""
        shown, accuracy, vertices, model = self._shown, self._accuracy, self.vertices, result.model
        if shown.plot:
            from pcl_sim.plots import plot_graph

            write_figure(shown.plot, plot_graph(result))
        in_full = shown.vertex or result.is_symbolic  # a polynomial does not fit a cell of the means
        particles = range(model.n_particles) if in_full else ()
        levels = {(vertex, k): result.domination(vertex, k) for vertex in vertices for k in particles}
        if shown.output:
            binned = {place: _binned(law, shown.bins) for place, law in levels.items()}
            has_laws = in_full or accuracy is not None
            shown.write(laws_table(result, binned, accuracy) if has_laws else means_table(result, vertices))
        if shown.as_json:
            fields |= {} if accuracy is None else {"accuracy": accuracy}
            print_json(fields | {"vertices": [_vertex_fields(result, each, shown.bins) for each in vertices]})
            return
        print_model(model)
        if not result.is_symbolic:
            _print_summary(result, vertices)
        for (vertex, particle), law in levels.items():
            whose = f"particle {particle}" + (f" ({model.particle_classes[particle]})" if model.homes else "")
            _print_binned(law, f"Level of {whose} on vertex {vertex} at t = {result.t}", shown.bins)
        if accuracy is not None:
            _print_binned(accuracy, f"Accuracy at t = {result.t}", None)
            print(f"\nMean accuracy: {_figure(accuracy, 'mean')}")

    def _show_law(self, result: "Result", law: "Distribution", fields: dict[str, Any]) -> None:
        shown, binned = self._shown, _binned(law, self._shown.bins)
        shown.write(binned.table(whole=True))
        if shown.plot:
            write_figure(shown.plot, binned.plot())
        if shown.as_json:
            print_json(fields | {"quantity": law.quantity, "law": binned})
            return
        print_model(result.model)
        title = f"Law of the {law.quantity}, up to t = {result.t}"
        _print_binned(law, title, shown.bins or (None if law.numeric else 0))
        if law.numeric and law.span:
            print(f"\nMean: {_figure(law, 'mean')}")


def given_fields(result: "Result", options: RunOptions) -> dict[str, Any]:
    """Return what JSON says of ``--given``, if it was used."""
    if options.given is None:
        return {}
    return {"given": {"condition": options.given, "at": options.at or [result.t], "law": result.evidence}}


def print_given(result: "Result", options: RunOptions) -> None:
    """Say what was given and how likely it is, if ``--given`` was used."""
    if options.given is not None:
        event = f"{options.given} at t = {', '.join(map(str, options.at or [result.t]))}"
        probability = f"{_figure(result.evidence, 'prob', True)} ({result.evidence.description})"
        print(f"\nGiven {printable(event)}, which has the probability {probability}")


def _print_binned(law: "Distribution", title: str, bins: int | None) -> None:
    noisy = law.is_sampled and len(law) > _LONGEST_NOISY_TABLE
    count = _USUAL_BINS if bins is None and noisy else bins
    law, title = _binned(law, count), f"{title}, by the left edge of {count} bins" if count else title
    print(f"\n{dataclasses.replace(law.table(whole=True), title=f'{title} ({law.description})').text()}")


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
    outcomes = (*classes, undecided_name(classes))
    header = ["vertex", *(f"mean {label}" for label in classes), *(f"P({label})" for label in outcomes)]
    loosest = max(predictions, key=lambda law: (law.missing, law.rounding))
    print_table(header, rows, f"Mean level and predicted class at t = {result.t} ({loosest.description})")


def _figure(law: "Distribution", statistic: str, *value: Any) -> str:
    """A mean or a probability, with the bounds or the standard error that the law's kind has."""
    if law.is_symbolic:
        return str(getattr(law, statistic)(*value).as_expr())
    first, *rest = map(float, figures(law, statistic, *value))
    if law.is_pruned:  # rounded outwards, so that what is printed is a bound too
        most = law.span[1] if statistic == "mean" and law.span else 1
        low, high = max(0, math.floor(first * 1e4)), math.ceil(min(most, rest[0]) * 1e4)
        return f"{low / 1e4:.4f} to {high / 1e4:.4f}"
    return f"{first:.4f} ± {rest[0]:.4f}" if rest else f"{first:.6f}"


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
