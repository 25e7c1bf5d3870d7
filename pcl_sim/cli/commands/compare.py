"""``pcl compare``: the theory against the simulator."""

import warnings
from typing import Annotated, Any

import typer

from pcl_sim.cli.options.common import BudgetOptions, Digits, Jobs, Json, Output, Plot, Runs, Seed, Vertices
from pcl_sim.cli.options.model import OptionalModelOptions, named_vertices
from pcl_sim.cli.reports.output import note, print_json, print_model, progress_bar
from pcl_sim.cli.reports.table_files import write_table
from pcl_theory.problem.errors import InputValueError

# With this Δ a particle is exhausted by two losses, so the example has jumps within its steps.
_EXAMPLE_GRAPH, _EXAMPLE_DELTA, _EXAMPLE_STEPS = "two-triangles", "1/4", 8
_DEFAULT_STEPS = 3
_MUCH_MISSING = 0.1


def _option(*names: str, metavar: str | None = "N", **details: Any) -> Any:
    return typer.Option(*names, metavar=metavar, **details)


def command(
    options: OptionalModelOptions,
    budget: BudgetOptions,
    steps: Annotated[
        int | None,
        _option(
            "--steps", "-t", metavar="T", min=0, show_default="3; 8 in the example", help="The steps, t."
        ),
    ] = None,
    runs: Runs = 100_000,
    seed: Seed = 0,
    vertex: Vertices = None,
    keep: Annotated[
        int | None, _option(min=1, help="Hold only N states a step: for rigorous bounds, or for --estimate.")
    ] = None,
    estimated: Annotated[
        bool, _option("--estimate", metavar=None, help="Use the unbiased estimate, which reaches any T.")
    ] = False,
    repeats: Annotated[int | None, _option(min=2, show_default="8", help="Passes of the estimate.")] = None,
    alpha: Annotated[float, _option(metavar="RATE", help="The false-alarm rate.")] = 0.001,
    jobs: Jobs = 1,
    output: Output = None,
    digits: Digits = None,
    plot: Plot = None,
    cdf: Annotated[
        bool, _option("--cdf", metavar=None, help="Plot CDFs, which read better at a large T.")
    ] = False,
    residuals: Annotated[
        bool, _option("--residuals", metavar=None, help="Plot the difference under each panel.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Test the simulator against the exact law; with no arguments, on an example.

    The exit status is 1 if they disagree. Where T is too large to solve exactly, use --keep or --estimate.
    """
    from pcl_sim import compare, simulate
    from pcl_sim.comparison.api import checked_alpha, compared_vertices
    from pcl_sim.engine.arguments import as_runs
    from pcl_theory import estimate, solve

    if repeats is not None and not estimated:
        raise InputValueError("--repeats belongs to --estimate")
    if (cdf or residuals) and not plot:
        raise InputValueError("--cdf and --residuals belong to --plot")
    if steps is None:
        steps = _DEFAULT_STEPS if options.graph else _EXAMPLE_STEPS
    options.check_outputs({"--output": output, "--plot": plot})
    alpha, runs = checked_alpha(alpha), as_runs(runs)
    model = options.or_example(_EXAMPLE_GRAPH, delta=_EXAMPLE_DELTA).build()
    vertices = compared_vertices(model, named_vertices(model.vertices, vertex) if vertex else None)
    if not vertices:
        raise InputValueError("every vertex is labelled, so there is nothing to compare")
    given = {name: value for name, value in (("keep", keep), ("repeats", repeats)) if value is not None}
    arguments = {**given, **budget.arguments(), "n_jobs": jobs}
    with progress_bar("Estimating" if estimated else "Solving") as progress:
        if estimated:
            theory = estimate(model, steps, seed=seed, progress=progress, **arguments)
        else:
            theory = solve(
                model, steps, arithmetic="float" if keep else "exact", progress=progress, **arguments
            )
        theory.vertex_laws(vertices)
    with progress_bar("Simulating") as progress:
        sample = simulate(model, steps, runs=runs, seed=seed, n_jobs=jobs, progress=progress)
    comparison = compare(theory, sample, vertices=vertices, alpha=alpha)
    if comparison.passed and comparison.missing > _MUCH_MISSING:
        warnings.warn(
            f"{comparison.missing:.0%} of the probability was pruned, so this pass says little; "
            "raise --keep, or use --estimate",
            stacklevel=1,
        )
    write_table(output, *comparison._table(), comparison._summary(), digits=digits or 3)
    if as_json:
        print_json(
            {
                "kind": "comparison",
                "steps": steps,
                "runs": runs,
                "seed": seed,
                "model": model,
                **comparison.to_dict(),
            }
        )
    else:
        print_model(model)
        print(f"\n{comparison}")
    if plot:
        from pcl_sim.plots import save_figure
        from pcl_sim.plots.comparison import MOST_PANELS

        figure = comparison.plot(
            vertices=vertices if vertex else None, kind="cdf" if cdf else "pmf", residuals=residuals
        )
        save_figure(figure, plot)
        if not vertex and len(vertices) > MOST_PANELS:
            note(f"wrote {plot} ({MOST_PANELS} of the vertices; choose with --vertex)")
        else:
            note(f"wrote {plot}")
    if not comparison.passed:
        raise typer.Exit(1)
