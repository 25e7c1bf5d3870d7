"""``pcl exact``: the law of the levels by enumeration."""

from pcl_sim.cli.levels import compute_levels, report_levels
from pcl_sim.cli.model import ModelOptions, chosen_vertices
from pcl_sim.cli.options import BudgetOptions, Json, Steps, Vertices
from pcl_sim.cli.output import progress_bar


def command(
    options: ModelOptions,
    budget: BudgetOptions,
    steps: Steps = 3,
    vertex: Vertices = None,
    as_json: Json = False,
) -> None:
    """Compute the exact law of the domination levels after T steps."""
    from pcl_theory import solve

    model = options.build()
    vertices = chosen_vertices(model, vertex)
    with progress_bar("Solving") as progress:
        solution = solve(model, steps, progress=progress, **budget.arguments())
        compute_levels(solution, vertices)
    report_levels(solution, vertices, as_json=as_json, in_full=bool(vertex))
