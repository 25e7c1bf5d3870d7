"""``pcl long-run``: the mean-field limits, and which of them runs approach."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from pcl_sim.cli.options import common
from pcl_sim.cli.options.common import check_moves, count_option, steps_option
from pcl_sim.cli.options.model import ModelOptions, chosen_vertices
from pcl_sim.cli.reports.output import print_json, print_model, print_table, progress_bar, write_figure
from pcl_theory.display.text import value_text

if TYPE_CHECKING:
    from pcl_theory.meanfield import Limits

_DEFAULT_RUNS, _DEFAULT_STEPS = 200, 100_000
_MOST_VERTICES, _MOST_LIMITS = 40, 6


def command(
    options: ModelOptions,
    searches: Annotated[
        int | None, count_option("Starting points to try.", default="64; fewer on large graphs")
    ] = None,
    runs: Annotated[
        int | None, count_option("Runs to simulate.", default="none; 200 with --steps or --plot")
    ] = None,
    steps: Annotated[int | None, steps_option("100000", "The length of those runs.", least=1)] = None,
    tolerance: Annotated[
        float, typer.Option(metavar="LEVEL", help="How near a run must be to count as converged.")
    ] = 0.05,
    seed: common.Seed = 0,
    vertex: common.Vertices = None,
    jobs: common.Jobs = 1,
    plot: common.Plot = None,
    as_json: common.Json = False,
) -> None:
    """Find the mean-field limits of the levels as t grows.

    The list may be incomplete. With --runs, --steps or --plot, long runs are simulated too, and each is
    matched with its nearest limit.
    """
    from pcl_sim import simulate
    from pcl_sim.limits import check_runs, checked_tolerance, limit_shares
    from pcl_theory import long_run
    from pcl_theory.problem.checks import check_jobs

    options.check_outputs({"--plot": plot})
    tolerance, model = checked_tolerance(tolerance), options.build()
    vertices = chosen_vertices(model, vertex)
    with_runs = bool(runs or steps or plot)
    runs, steps = runs or _DEFAULT_RUNS, steps or _DEFAULT_STEPS
    check_jobs(jobs)
    if with_runs:
        check_runs(model, runs)
        check_moves(runs, steps, model.n_particles)
    with progress_bar("Searching") as progress:
        limits = long_run(model, searches=searches, seed=seed, progress=progress)
    shares = None
    if limits and with_runs:
        with progress_bar("Simulating") as progress:
            sample = simulate(model, steps, runs=runs, seed=seed, n_jobs=jobs, progress=progress)
        shares = limit_shares(sample, limits, tolerance=tolerance)
    if plot:
        from pcl_sim.plots import plot_limits

        write_figure(plot, plot_limits(shares or limits, vertices=vertices if vertex else None))
    if as_json:
        print_json({"model": model, **limits.to_dict(), "runs": shares})
        return
    print_model(model)
    print(f"\n{limits}")
    if vertices:
        _print_levels(limits, vertices, in_full=bool(vertex))
    if shares:
        print(f"\n{shares}")


def _print_levels(limits: "Limits", vertices: Sequence[Hashable], *, in_full: bool) -> None:
    model = limits.model
    shown_limits = limits if in_full else limits[:_MOST_LIMITS]
    shown_vertices = vertices if in_full else vertices[:_MOST_VERTICES]
    for number, limit in enumerate(shown_limits):
        levels, predictions = limit.team_levels, limit.predictions
        rows = [
            [v, *(f"{x:.6f}" for x in levels[model.index(v)]), value_text(predictions[v])]
            for v in shown_vertices
        ]
        header = ["vertex", *map(str, model.classes), "class"]
        print_table(header, rows, f"Levels of the classes in limit {number} (mean-field, {limit.stability})")
    if len(shown_limits) < len(limits) or len(shown_vertices) < len(vertices):
        print("\nMore levels are left out; --vertex and --json give them.")
