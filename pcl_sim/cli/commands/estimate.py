"""``pcl estimate``: the unbiased estimate of the law, at any t."""

from typing import Annotated, Any

from pcl_sim.cli.options.common import BudgetOptions, Jobs, Seed, Steps, count_option
from pcl_sim.cli.options.model import ModelOptions
from pcl_sim.cli.options.runs import RunOptions
from pcl_sim.cli.reports.levels import Report, ReportOptions
from pcl_sim.cli.reports.output import progress_bar


def command(
    options: ModelOptions,
    shown: ReportOptions,
    budget: BudgetOptions,
    steps: Steps = 100,
    keep: Annotated[int, count_option("The states to hold at each step.")] = 2000,
    repeats: Annotated[int, count_option("Independent passes; their spread is the standard error.")] = 8,
    seed: Seed = 0,
    jobs: Jobs = 1,
) -> None:
    """Estimate the law without bias, where T is too large to solve.

    It expands the states as `pcl exact` does, and resamples a step that has more than --keep of them.
    Each figure has its standard error. For example:

    \b
    pcl estimate two-triangles --steps 200 --vertex 2
    """
    from pcl_theory import estimate

    report = Report(options, shown, RunOptions(), steps)
    settings: dict[str, Any] = {"keep": keep, "repeats": repeats, "seed": seed}
    with progress_bar("Estimating") as progress:
        result = estimate(
            report.model, steps, n_jobs=jobs, progress=progress, **settings, **budget.arguments()
        )
        report.compute(result)
    report.show(result, **settings)
