"""``pcl compare``: the theory against the simulator."""

from typing import Annotated

import typer

from pcl_sim.cli.compiling import simulator_compiled_meanwhile
from pcl_sim.cli.options import common
from pcl_sim.cli.options.common import BudgetOptions, count_option, given, steps_option
from pcl_sim.cli.options.model import OptionalModelOptions, named_vertices
from pcl_sim.cli.options.runs import RunOptions
from pcl_sim.cli.reports.levels import given_fields, print_given
from pcl_sim.cli.reports.output import OutputOptions, progress_bar, write_figure
from pcl_theory.display.text import printable
from pcl_theory.problem.errors import InputValueError

# With this Δ a particle is exhausted by two losses, so the example has jumps within its steps.
_EXAMPLE_GRAPH, _EXAMPLE_DELTA, _EXAMPLE_STEPS = "two-triangles", "1/4", 8
_DEFAULT_STEPS = 3
_KEEP_HELP = "Hold only N states a step: for rigorous bounds, or for --estimate."


def command(
    options: OptionalModelOptions,
    budget: BudgetOptions,
    asked: RunOptions,
    shown: OutputOptions,
    steps: Annotated[int | None, steps_option("3; 8 in the example")] = None,
    runs: common.Runs = 100_000,
    seed: common.Seed = 0,
    vertex: common.Vertices = None,
    keep: Annotated[int | None, count_option(_KEEP_HELP)] = None,
    estimated: Annotated[
        bool, typer.Option("--estimate", help="Use the unbiased estimate, which reaches any T.")
    ] = False,
    repeats: Annotated[int | None, count_option("Passes of the estimate.", min=2, default="8")] = None,
    alpha: Annotated[float, typer.Option(metavar="RATE", help="The false-alarm rate.")] = 0.001,
    jobs: common.Jobs = 1,
    plot: common.Plot = None,
    cdf: Annotated[bool, typer.Option("--cdf", help="Plot CDFs, which read better at a large T.")] = False,
    residuals: Annotated[bool, typer.Option("--residuals", help="Plot the difference underneath.")] = False,
) -> None:
    """Test the simulator against the exact law; with no arguments, on an example.

    The exit status is 1 if they disagree, and the resolution says how large a difference a pass rules out.
    Where T is too large to solve exactly, use --keep or --estimate.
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
    options.check_outputs({"--output": shown.output, "--plot": plot})
    alpha, runs = checked_alpha(alpha), as_runs(runs)
    model = options.or_example(_EXAMPLE_GRAPH, delta=_EXAMPLE_DELTA).build()
    vertices = compared_vertices(model, named_vertices(model.vertices, vertex) if vertex else None)
    common.check_moves(runs, steps, model.n_particles)
    asked.check(model, steps, vertex=vertex)
    if not vertices and not asked.asks_for_a_law:
        raise InputValueError("every vertex is labelled, so there is nothing to compare")
    arguments = given(keep=keep, repeats=repeats, n_jobs=jobs, **budget.arguments())
    with simulator_compiled_meanwhile(), progress_bar("Estimating" if estimated else "Solving") as progress:
        if estimated:
            theory = estimate(model, steps, seed=seed, progress=progress, **arguments)
        else:
            theory = solve(
                model, steps, arithmetic="float" if keep else "exact", progress=progress, **arguments
            )
        theory = asked.conditioned(theory)
        expected = asked.law(theory) if asked.asks_for_a_law else None
        if expected is None:
            theory.vertex_laws(vertices)
    with progress_bar("Simulating") as progress:
        sample = asked.conditioned(
            simulate(model, steps, runs=runs, seed=seed, n_jobs=jobs, progress=progress)
        )
        if expected is None:
            comparison = compare(theory, sample, vertices=vertices, alpha=alpha)
        else:
            comparison = compare(expected, asked.law(sample), alpha=alpha)
    fields = {"kind": "comparison", "steps": steps, "runs": runs, "seed": seed, "model": model}
    paragraphs: list[object] = [comparison]
    if expected is not None:
        fields["quantity"] = expected.quantity
        paragraphs.insert(0, f"Laws of the {printable(str(expected.quantity))}, up to t = {steps}")
    shown.report(comparison.table(), fields | given_fields(theory, asked) | comparison.to_dict(), *paragraphs)
    if not shown.as_json:
        print_given(theory, asked)
    if plot:
        from pcl_sim.plots.comparison import MOST_PANELS

        figure = comparison.plot(
            vertices=vertices if vertex else None, kind="cdf" if cdf else "pmf", residuals=residuals
        )
        is_cut = expected is None and not vertex and len(vertices) > MOST_PANELS
        write_figure(plot, figure, f" ({MOST_PANELS} of the vertices; choose with --vertex)" * is_cut)
    if not comparison.passed:
        raise typer.Exit(1)
