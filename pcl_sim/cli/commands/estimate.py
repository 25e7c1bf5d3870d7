"""``pcl estimate``: the unbiased estimate of the law, at any t."""

from typing import Annotated, Any

import typer

from pcl_sim.cli.options.common import (
    BudgetOptions,
    Digits,
    Jobs,
    Json,
    Output,
    Plot,
    Save,
    Seed,
    Steps,
    Vertices,
)
from pcl_sim.cli.options.model import ModelOptions, chosen_vertices
from pcl_sim.cli.reports.levels import (
    Bins,
    Truth,
    check_plot,
    compute_levels,
    draw_levels,
    read_truth,
    report_levels,
    save_result,
)
from pcl_sim.cli.reports.output import progress_bar


def command(
    options: ModelOptions,
    budget: BudgetOptions,
    steps: Steps = 100,
    vertex: Vertices = None,
    keep: Annotated[int, typer.Option(min=1, metavar="N", help="The states to hold at each step.")] = 2000,
    repeats: Annotated[
        int, typer.Option(min=1, metavar="N", help="Independent passes; their spread is the standard error.")
    ] = 8,
    seed: Seed = 0,
    bins: Bins = None,
    jobs: Jobs = 1,
    truth: Truth = None,
    output: Output = None,
    digits: Digits = None,
    save: Save = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Estimate the law without bias, where T is too large to solve.

    It expands the states as `pcl exact` does, and resamples a step that has more than --keep of them.
    Each figure has its standard error. For example: pcl estimate two-triangles --steps 200 --vertex 2
    """
    from pcl_theory import estimate

    options.check_outputs({"--output": output, "--save": save, "--plot": plot}, truth)
    model = options.build()
    check_plot(model, plot)
    classes = read_truth(truth, options, model)
    vertices = chosen_vertices(model, vertex)
    settings: dict[str, Any] = {"keep": keep, "repeats": repeats, "seed": seed}
    with progress_bar("Estimating") as progress:
        result = estimate(model, steps, n_jobs=jobs, progress=progress, **settings, **budget.arguments())
        compute_levels(result, model.unlabelled if plot else vertices)
        accuracy = None if classes is None else result.accuracy(classes)
    save_result(result, save)
    draw_levels(result, plot)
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
