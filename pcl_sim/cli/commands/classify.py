"""``pcl classify``: a few labels in, every row's class out."""

import contextlib
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcl_sim.cli.options.classifier import ClassifierOptions
from pcl_sim.cli.options.common import Json, Plot, output_option
from pcl_sim.cli.options.data import Data, DataOptions
from pcl_sim.cli.reports.output import note, print_json, progress_bar, write_figure
from pcl_sim.cli.reports.predictions import predicted_columns, print_summary, summarised, with_dropped_rows

if TYPE_CHECKING:
    from pcl_sim.learn import Holdout, ParticleCompetitionClassifier


def command(
    source: DataOptions,
    settings: ClassifierOptions,
    output: Annotated[
        Path | None, output_option("--output", "-o", help="Write the rows here, and not to stdout.")
    ] = None,
    fuzzy: Annotated[
        bool, typer.Option("--probabilities", help="Add each class's probability and domination level.")
    ] = False,
    min_confidence: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="P", help="Abstain below this confidence, and on unreached rows."),
    ] = None,
    holdout: Annotated[
        bool, typer.Option("--holdout", help="Estimate the accuracy, by hiding the labels a fifth at a time.")
    ] = False,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Classify the unlabelled rows of a table, or vertices of a graph.

    Every row is written in order, with its prediction, its confidence, the agreement among the runs, and
    a status: labelled, predicted, unreached, abstained or, with --missing drop, incomplete. For example:

    \b
    pcl classify flowers.csv --label-column species --output out.csv
    pcl classify edges.txt --labels labels.txt --output out.csv
    """
    from pcl_sim.files.text import check_text_name
    from pcl_sim.files.writing import write_extended

    source.check_outputs({"--output": output, "--plot": plot})
    if output:
        check_text_name(output)
    data = source.read(settings.metric)
    # Under its usual marker, the classifier looks out for another among the classes.
    marker = None if source.label or source.reading.unlabelled is not None else -1
    classifier = settings.build(data, min_confidence=min_confidence, unlabelled=marker)
    held = _fit(classifier, data, holdout)
    columns = predicted_columns(classifier, fuzzy=fuzzy)
    if data.table and source.missing == "drop":
        columns = with_dropped_rows(columns, data.table.incomplete)
    summary = summarised(data, classifier, columns, held, source.missing)
    if data.table is None:
        columns = {"vertex": list(data.vertices), "label": data.y.tolist(), **columns}
    if plot:
        _draw(classifier, data, plot)
    if output or not as_json:
        write_extended(output, data.table, columns)
    if as_json:
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        print_json({**summary, "rows": rows})
    else:
        with contextlib.redirect_stdout(sys.stdout if output else sys.stderr):
            print_summary(summary)
    if output:
        note(f"wrote {output}")


def _fit(classifier: "ParticleCompetitionClassifier", data: Data, holdout: bool) -> "Holdout | None":
    """Fit, with the classifier's warnings put in terms of options and columns."""
    from pcl_sim.learn import UnreachedWarning, holdout_accuracy

    held = None
    with warnings.catch_warnings(action="ignore", category=UnreachedWarning):
        if holdout:
            with progress_bar("Holding out") as progress:
                seed = classifier.random_state
                held = holdout_accuracy(classifier, data.X, data.y, random_state=seed, progress=progress)
        with progress_bar("Classifying") as progress:
            classifier.fit(data.X, data.y, progress=progress)
    if classifier.labelled_.all() and not holdout:
        note("everything has a class already, so nothing is predicted; --unlabelled names a marker")
    elif len(classifier.classes_) == 1:
        note(f"only one class is labelled, so all get {classifier.classes_[0]!r}")
    if unreached := int((~classifier.reached_).sum()):
        guessed = classifier.min_confidence is None
        fate = "are guesses, which --min-confidence 0 leaves blank" if guessed else "are blank"
        warnings.warn(
            f"no particle reached {unreached:,} of {len(data.y):,} {'rows' if data.table else 'vertices'} "
            f"(status: unreached), so their predictions {fate}; label some of them, or raise "
            f"{'--neighbours or ' if data.table else ''}--steps",
            stacklevel=2,
        )
    return held


def _draw(classifier: "ParticleCompetitionClassifier", data: Data, path: Path) -> None:
    from pcl_sim.plots import plot_classes
    from pcl_theory.display.drawing import literal

    ax = plot_classes(classifier)
    if data.table and len(names := data.table.feature_names) <= 2:
        names = [f"{name}, standardised" for name in names] if data.standardized else names
        ax.set(**dict(zip(("xlabel", "ylabel"), map(literal, names), strict=False)))
    write_figure(path, ax)
