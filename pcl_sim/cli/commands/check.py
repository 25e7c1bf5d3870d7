"""``pcl check``: runs that any program wrote, against the theory."""

from pathlib import Path
from typing import Annotated, Any

import typer

from pcl_sim.cli.options.common import BudgetOptions, Json
from pcl_sim.cli.options.model import ModelOptions
from pcl_sim.cli.reports.output import print_json, print_model
from pcl_sim.files.faults import counted


def command(
    options: ModelOptions,
    records: Annotated[
        Path,
        typer.Option(metavar="FILE", show_default=False, help="Trajectories or final counts, in JSON."),
    ],
    budget: BudgetOptions,
    alpha: Annotated[
        float, typer.Option(metavar="RATE", help="The most often that right counts fail.")
    ] = 1e-6,
    as_json: Json = False,
) -> None:
    """Check runs that a program in any language wrote.

    Every step of a trajectory must be possible and compliant; final counts must follow the exact joint law.
    The exit status is 1 if they do not. With --dynamics they are held against your variant. The file
    holds one of these, where ROWS has a row of counts for
    each vertex, and a state needs only its positions:

    {"version": 1, "steps": 6, "counts": [ROWS, ...]}

    {"version": 1, "trajectories": [[{"positions": [...], "energies": [...], "counts": ROWS}, ...], ...]}
    """
    from pcl_sim.comparison.api import checked_alpha
    from pcl_sim.testing import ConformanceError, check_counts, check_trajectory
    from pcl_sim.testing.records import read_records

    alpha, limits = checked_alpha(alpha), budget.arguments()
    model = options.build()
    found = read_records(records, model)
    checks: list[dict[str, Any]] = []
    what = ""
    try:
        for number, states in enumerate(found.trajectories):
            what = f"trajectory {number}"
            check_trajectory(states)
        if found.trajectories:
            steps = sum(len(states) - 1 for states in found.trajectories)
            message = f"every step is possible and compliant ({steps:,} in all)"
            checks.append({"checked": "trajectories", "passed": True, "message": message})
        if found.counts is not None:
            what = "counts"
            p_value = check_counts(model, found.steps, found.counts, alpha=alpha, **limits)
            runs = counted(len(found.counts), "run")
            message = f"the counts of {runs} fit the exact law at t = {found.steps} (p = {p_value:.3g})"
            checks.append({"checked": what, "passed": True, "message": message, "p_value": p_value})
    except ConformanceError as error:
        checks.append({"checked": what, "passed": False, "message": str(error), "step": error.t})
    passed = checks[-1]["passed"]
    if as_json:
        print_json({"kind": "check", "model": model, "passed": passed, "checks": checks})
    else:
        print_model(model)
        for check in checks:
            print(f"\n{'PASSED' if check['passed'] else 'FAILED'} {check['checked']}: {check['message']}")
    if not passed:
        raise typer.Exit(1)
