"""``pcl exact``: the law of the levels by enumeration."""

from typing import Annotated, Literal

import typer

from pcl_sim.cli.options.common import BudgetOptions, Jobs, Steps, count_option
from pcl_sim.cli.options.model import ModelOptions
from pcl_sim.cli.options.runs import RunOptions
from pcl_sim.cli.reports.levels import Report, ReportOptions
from pcl_sim.cli.reports.output import progress_bar
from pcl_theory.problem.errors import InputValueError

_KEEP_HELP = "Hold the N heaviest states a step, and give rigorous bounds."
_SYMMETRY_HELP = "Keep apart the states that differ only in interchangeable vertices."


def command(
    options: ModelOptions,
    shown: ReportOptions,
    budget: BudgetOptions,
    asked: RunOptions,
    steps: Steps = 3,
    keep: Annotated[int | None, count_option(_KEEP_HELP)] = None,
    arithmetic: Annotated[
        Literal["exact", "float"] | None,
        typer.Option(show_default="exact; float with --keep", help="Fractions, or the faster floats."),
    ] = None,
    symbolic: Annotated[
        bool, typer.Option("--symbolic", help="Leave λ open: probabilities are polynomials in it.")
    ] = False,
    no_symmetry: Annotated[bool, typer.Option("--no-symmetry", help=_SYMMETRY_HELP)] = False,
    jobs: Jobs = 1,
) -> None:
    """Compute the exact law of the domination levels after T steps.

    It prints each vertex's mean levels and predicted class; --vertex adds that vertex's whole law, and
    reaches a larger T. For example:

    \b
    pcl exact two-triangles --steps 6 --vertex 2
    """
    from pcl_theory import solve

    if symbolic and (options.lam or keep or shown.plot or arithmetic == "float"):
        raise InputValueError(
            "--symbolic leaves λ open, so leave out --lam, --keep, --plot and --arithmetic float"
        )
    if shown.save and asked.is_used:
        raise InputValueError("a saved solution holds no question about whole runs; leave out --save")
    report = Report(options, shown, asked, steps)
    model = report.model
    if symbolic:
        import sympy

        model = model.replace(lam=sympy.Symbol("λ"))  # sympify can read this back, and not "lambda"
    arithmetic = arithmetic or ("float" if keep else "exact")
    given = {"arithmetic": arithmetic, "keep": keep, "symmetry": not no_symmetry, **budget.arguments()}
    with progress_bar("Solving") as progress:
        solution = report.compute(solve(model, steps, n_jobs=jobs, progress=progress, **given))
    report.show(solution, keep=keep)
