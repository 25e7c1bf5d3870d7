"""``pcl exact``: the law of the levels by enumeration."""

from typing import Annotated, Literal

import typer

from pcl_sim.cli.options.common import BudgetOptions, Digits, Jobs, Json, Output, Plot, Save, Steps, Vertices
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
from pcl_theory.problem.errors import InputValueError


def command(
    options: ModelOptions,
    budget: BudgetOptions,
    steps: Steps = 3,
    vertex: Vertices = None,
    keep: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Hold the N heaviest states a step, and give rigorous bounds."),
    ] = None,
    arithmetic: Annotated[
        Literal["exact", "float"] | None,
        typer.Option(show_default="exact; float with --keep", help="Fractions, or the faster floats."),
    ] = None,
    symbolic: Annotated[
        bool, typer.Option("--symbolic", help="Leave λ open: probabilities are polynomials in it.")
    ] = False,
    no_symmetry: Annotated[
        bool,
        typer.Option(
            "--no-symmetry", help="Keep apart the states that differ only in interchangeable vertices."
        ),
    ] = False,
    bins: Bins = None,
    jobs: Jobs = 1,
    truth: Truth = None,
    output: Output = None,
    digits: Digits = None,
    save: Save = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Compute the exact law of the domination levels after T steps.

    It prints each vertex's mean levels and predicted class; --vertex adds that vertex's whole law, and
    reaches a larger T. For example: pcl exact two-triangles --steps 6 --vertex 2
    """
    from pcl_theory import solve

    if symbolic and (options.lam or keep or plot or arithmetic == "float"):
        raise InputValueError(
            "--symbolic leaves λ open, so leave out --lam, --keep, --plot and --arithmetic float"
        )
    options.check_outputs({"--output": output, "--save": save, "--plot": plot}, truth)
    model = options.build()
    check_plot(model, plot)
    classes = read_truth(truth, options, model)
    if symbolic:
        import sympy

        model = model.replace(lam=sympy.Symbol("λ"))  # sympify can read this back, and not "lambda"
    vertices = chosen_vertices(model, vertex)
    arithmetic = arithmetic or ("float" if keep else "exact")
    with progress_bar("Solving") as progress:
        limits = budget.arguments()
        solution = solve(
            model,
            steps,
            arithmetic=arithmetic,
            keep=keep,
            symmetry=not no_symmetry,
            n_jobs=jobs,
            progress=progress,
            **limits,
        )
        compute_levels(solution, model.unlabelled if plot else vertices)
        accuracy = None if classes is None else solution.accuracy(classes)
    save_result(solution, save)
    draw_levels(solution, plot)
    report_levels(
        solution,
        vertices,
        as_json=as_json,
        in_full=bool(vertex),
        bins=bins,
        accuracy=accuracy,
        output=output,
        digits=digits,
        keep=keep,
    )
