"""``pcl simulate``: the law of the levels from many runs."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from pcl_sim.cli.options.common import Epsilon, Runs, Scheduler, Seed, Steps, Threads, check_moves
from pcl_sim.cli.options.model import ModelOptions
from pcl_sim.cli.options.runs import RunOptions
from pcl_sim.cli.reports.levels import Report, ReportOptions
from pcl_sim.cli.reports.output import progress_bar
from pcl_theory.display.tables import Table
from pcl_theory.display.text import counted
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_sim.engine import Summary


def command(
    options: ModelOptions,
    shown: ReportOptions,
    asked: RunOptions,
    steps: Steps = 100,
    runs: Runs = 10_000,
    seed: Seed = 0,
    epsilon: Epsilon = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Keep only statistics: for many runs or a large graph.")
    ] = False,
    jobs: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Simulate many runs, and report the levels after T steps.

    Each figure has its standard error. For example:

    \b
    pcl simulate karate --steps 1000 --vertex 8
    """
    from pcl_sim.engine import on_scheduler, simulate, summarize
    from pcl_sim.engine.arguments import as_runs

    if summary and (shown.plot or shown.truth or asked.is_used):
        needy = "--plot" if shown.plot else "--truth" if shown.truth else "a condition"
        raise InputValueError(f"{needy} needs the whole runs; leave out --summary")
    if summary and shown.bins and not (shown.as_json or shown.save):
        raise InputValueError(
            "with --summary, the histograms of --bins go to --json or --save; add one of them"
        )
    report = Report(options, shown, asked, steps)
    if epsilon is None:  # under the ε rule, --steps is only a cap
        check_moves(as_runs(runs), steps, report.model.n_particles)
    settings: dict[str, Any] = {"runs": runs, "seed": seed, "epsilon": epsilon}
    with on_scheduler(scheduler), progress_bar("Simulating") as progress:
        given = {**settings, "n_jobs": jobs, "progress": progress}
        if summary:
            result: Any = summarize(
                report.model, steps, bins=shown.bins or None, vertices=report.vertices, **given
            )
        else:
            result = report.compute(simulate(report.model, steps, **given))
    mean_steps = result.mean_steps if summary else float(result.steps.mean())
    settings |= {"epsilon": result.epsilon, "mean_steps": mean_steps}
    if summary:
        report.save(result)
        _report_summary(result, settings, shown)
    else:
        report.show(result, **settings)
    if epsilon and not shown.as_json:
        print(f"\nUnder the ε rule the mean number of steps was {mean_steps:,.6g}, of at most {steps:,}.")


def _report_summary(summary: "Summary", settings: dict[str, Any], shown: ReportOptions) -> None:
    from pcl_sim.engine.summary import figure_columns, name_columns

    figures = {name: column.tolist() for name, column in figure_columns(summary).items()}
    columns = {**name_columns(summary.vertices, summary.model.classes), **figures}
    title = f"Team levels and predictions at t = {summary.t} (simulated, {counted(summary.runs, 'run')})"
    table = Table.of(columns, zip(*columns.values(), strict=True), title=title, kind=summary.kind)
    rows = table.records() if shown.as_json else []
    if rows and summary.histograms is not None:
        histograms = summary.histograms.reshape(len(rows), summary.histograms.shape[2])
        rows = [row | {"histogram": histogram} for row, histogram in zip(rows, histograms, strict=True)]
    fields = {"kind": summary.kind, "steps": summary.t, "model": summary.model, **settings, "rows": rows}
    shown.report(table, fields, table)
