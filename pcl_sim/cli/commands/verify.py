"""``pcl verify``: the paper's statements, judged on one model."""

from typing import TYPE_CHECKING, Annotated

import typer

from pcl_sim.cli.options.common import BudgetOptions, Json
from pcl_sim.cli.options.model import OptionalModelOptions
from pcl_sim.cli.reports.output import print_json, print_model, progress_bar

if TYPE_CHECKING:
    from pcl_theory import Model

# With this Δ the energy meets both of its limits within a few steps.
_EXAMPLE_GRAPH, _EXAMPLE_DELTA = "two-triangles", "3/10"
_QUICK_STEPS, _QUICK_STATES = 10, 5000


def command(
    options: OptionalModelOptions,
    budget: BudgetOptions,
    steps: Annotated[
        int | None,
        typer.Option(
            "--steps", "-t", metavar="T", min=0, show_default="as many as are quick", help="The last step, t."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Judge the paper's equations and lemmas on a graph, exactly.

    Each is judged as printed and as corrected, and each failure has a witness. The exit status is 1 only if
    a statement fails that is claimed for this model; the printed forms that are false do not count.
    """
    from pcl_theory import verify

    model = options.or_example(_EXAMPLE_GRAPH, delta=_EXAMPLE_DELTA).build()
    with progress_bar("Verifying") as progress:
        audit = verify(
            model, _quick_steps(model) if steps is None else steps, progress=progress, **budget.arguments()
        )
    if as_json:
        print_json({"model": model, **audit.to_dict()})
    else:
        print_model(model)
        print(f"\n{audit}")
    if not audit.passed:
        raise typer.Exit(1)


def _quick_steps(model: "Model") -> int:
    from pcl_theory import BudgetExceeded, solve

    for steps in range(1, _QUICK_STEPS):
        try:
            solve(model, steps + 1, max_states=_QUICK_STATES).state_counts()
        except BudgetExceeded:
            return steps
    return _QUICK_STEPS
