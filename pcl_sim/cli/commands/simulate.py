"""``pcl simulate``: the law of the levels from many runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pcl_sim.cli.options.cluster import Epsilon, Scheduler, Threads
from pcl_sim.cli.options.common import (
    Digits,
    Json,
    Output,
    Plot,
    Runs,
    Save,
    Seed,
    Steps,
    Vertices,
    check_moves,
)
from pcl_sim.cli.options.model import ModelOptions, chosen_vertices
from pcl_sim.cli.reports.levels import (
    Bins,
    Truth,
    check_plot,
    draw_levels,
    read_truth,
    report_levels,
    save_result,
)
from pcl_sim.cli.reports.output import print_json, print_model, print_table, progress_bar
from pcl_sim.cli.reports.table_files import write_table
from pcl_theory.display.tables import counted
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_sim.engine import Summary


def command(
    options: ModelOptions,
    steps: Steps = 100,
    runs: Runs = 10_000,
    seed: Seed = 0,
    vertex: Vertices = None,
    epsilon: Epsilon = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Keep only statistics: for many runs or a large graph.")
    ] = False,
    bins: Bins = None,
    jobs: Threads = None,
    scheduler: Scheduler = None,
    truth: Truth = None,
    output: Output = None,
    digits: Digits = None,
    save: Save = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Simulate many runs, and report the levels after T steps.

    Each figure has its standard error. For example: pcl simulate karate --steps 1000 --vertex 8
    """
    from pcl_sim.engine import on_scheduler, simulate, summarize
    from pcl_sim.engine.arguments import as_runs

    if summary and (plot or truth):
        raise InputValueError(f"{'--plot' if plot else '--truth'} needs the whole runs; leave out --summary")
    if summary and bins and not (as_json or save):
        raise InputValueError(
            "with --summary, the histograms of --bins go to --json or --save; add one of them"
        )
    options.check_outputs({"--output": output, "--save": save, "--plot": plot}, truth)
    model = options.build()
    if epsilon is None:  # under the ε rule, --steps is only a cap
        check_moves(as_runs(runs), steps, model.n_particles)
    check_plot(model, plot)
    classes = read_truth(truth, options, model)
    vertices = chosen_vertices(model, vertex)
    with on_scheduler(scheduler), progress_bar("Simulating") as progress:
        settings: dict[str, Any] = {"runs": runs, "seed": seed, "epsilon": epsilon}
        given = {**settings, "n_jobs": jobs, "progress": progress}
        if summary:
            result: Any = summarize(model, steps, bins=bins or None, vertices=vertices, **given)
        else:
            result = simulate(model, steps, **given)
    save_result(result, save)
    mean_steps = result.mean_steps if summary else float(result.steps.mean())
    settings |= {"epsilon": result.epsilon, "mean_steps": mean_steps}
    if summary:
        _report_summary(result, settings, output, digits, as_json=as_json)
    else:
        draw_levels(result, plot)
        accuracy = None if classes is None else result.accuracy(classes)
        report_levels(
            result,
            vertices,
            as_json=as_json,
            in_full=bool(vertex),
            bins=bins,
            accuracy=accuracy,
            output=output,
            digits=digits,
            **settings,
        )
    if epsilon and not as_json:
        print(f"\nUnder the ε rule the mean number of steps was {mean_steps:,.6g}, of at most {steps:,}.")


def _report_summary(
    summary: "Summary", settings: dict[str, Any], output: Path | None, digits: int | None, *, as_json: bool
) -> None:
    from pcl_sim.engine.summary import figure_columns, name_columns

    figures = {name: column.tolist() for name, column in figure_columns(summary).items()}
    columns = {**name_columns(summary.vertices, summary.model.classes), **figures}
    title = f"Team levels and predictions at t = {summary.t} (simulated, {counted(summary.runs, 'run')})"
    write_table(
        output, list(columns), zip(*columns.values(), strict=True), title, digits=digits, kind=summary.kind
    )
    if as_json:
        if summary.histograms is not None:
            columns["histogram"] = summary.histograms.reshape(-1, summary.histograms.shape[2]).tolist()
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        print_json(
            {"kind": summary.kind, "steps": summary.t, "model": summary.model, **settings, "rows": rows}
        )
    else:
        print_model(summary.model)
        print_table(list(columns), zip(*columns.values(), strict=True), title)
