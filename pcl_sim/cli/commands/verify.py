"""``pcl verify``: the paper's statements, judged on one model or on every small graph."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcl_sim.cli.options.cluster import Scheduler
from pcl_sim.cli.options.common import BudgetOptions, Digits, Json, Output
from pcl_sim.cli.options.model import OptionalModelOptions
from pcl_sim.cli.reports.output import print_json, print_model, progress_bar
from pcl_sim.cli.reports.table_files import is_latex, write_latex, write_table
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_theory import Model
    from pcl_theory.conjectures import FamilyAudit
    from pcl_theory.statements import Audit

# With this Δ the energy meets both of its limits within a few steps.
_EXAMPLE_GRAPH, _EXAMPLE_DELTA = "two-triangles", "3/10"
_QUICK_STEPS, _QUICK_STATES = 10, 5000
_FAMILY_STEPS = 3
_ALL_GRAPHS_HELP = (
    "In place of GRAPH, every connected graph on 3 to N vertices, with every placing of two homes. Without "
    "--delta, a value from each regime of Δ is tried."
)


def command(
    options: OptionalModelOptions,
    budget: BudgetOptions,
    steps: Annotated[
        int | None,
        typer.Option(
            "--steps", "-t", metavar="T", min=0, show_default="as many as are quick", help="The last step, t."
        ),
    ] = None,
    all_graphs: Annotated[int | None, typer.Option(metavar="N", min=3, max=7, help=_ALL_GRAPHS_HELP)] = None,
    max_literal: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            show_default="as many as are quick",
            help="The most transitions to check one by one against eqs. 15–24.",
        ),
    ] = None,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="With --all-graphs, keep finished work here, and resume."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", metavar="N", help="With --all-graphs, processes to use; -1 for all cores."
        ),
    ] = None,
    scheduler: Scheduler = None,
    output: Output = None,
    digits: Digits = None,
    as_json: Json = False,
) -> None:
    """Judge the paper's equations and lemmas on a graph, exactly.

    Each is judged as printed and as corrected, and each failure has a witness; with --all-graphs, its
    smallest counterexample. The exit status is 1 only if a statement fails where it is claimed; the printed
    forms that are false do not count.
    """
    from pcl_theory import verify

    options.check_outputs({"--output": output, "--checkpoint": checkpoint})
    if all_graphs is not None:
        from pcl_sim.engine import on_scheduler
        from pcl_theory.conjectures import verify_all

        family = _family(options, all_graphs)
        if jobs and scheduler is None:  # more processes than cores would only fill the memory
            jobs = min(jobs, os.cpu_count() or 1)
        with on_scheduler(scheduler), progress_bar("Verifying") as progress:
            family_audit = verify_all(
                family,
                _FAMILY_STEPS if steps is None else steps,
                delta="all" if options.delta is None else None,
                max_literal=max_literal,
                checkpoint=checkpoint,
                n_jobs=jobs,
                progress=progress,
                **budget.arguments(),
            )
        _write(family_audit, output, digits)
        _report_family(family_audit, as_json=as_json)
        return
    _refuse({"--checkpoint": checkpoint, "--jobs": jobs, "--scheduler": scheduler}, "needs --all-graphs")
    model = options.or_example(_EXAMPLE_GRAPH, delta=_EXAMPLE_DELTA).build()
    with progress_bar("Verifying") as progress:
        t = _quick_steps(model) if steps is None else steps
        audit = verify(model, t, max_literal=max_literal, progress=progress, **budget.arguments())
    _write(audit, output, digits)
    if as_json:
        print_json({"model": model, **audit.to_dict()})
    else:
        print_model(model)
        print(f"\n{audit}")
    if not audit.passed:
        raise typer.Exit(1)


def _family(options: OptionalModelOptions, max_vertices: int) -> list["Model"]:
    from pcl_theory.conjectures import small_models

    about_one = {
        "GRAPH": options.graph or None,
        "--label": options.label,
        "--labels": options.labels,
        "--start": options.start,
        "--no-labels": options.no_labels or None,
        "--directed": options.directed or None,
    }
    _refuse(about_one, "is for one graph, and cannot go with --all-graphs")
    example = options.or_example(_EXAMPLE_GRAPH).build()
    if example.dynamics is not None and options.delta is None:
        raise InputValueError(
            f"the regimes of Δ do not cover the dynamics {example.dynamics!r}; give --delta"
        )
    shared = {name: getattr(example, name) for name in ("lam", "delta", "energy_range", "rules", "dynamics")}
    return small_models(max_vertices, **shared)


def _report_family(audit: "FamilyAudit", *, as_json: bool) -> None:
    if as_json:
        print_json(audit.to_dict())
    else:
        print(audit)
    if any(verdict.claimed_failures for verdict in audit):
        raise typer.Exit(1)
    if audit.gaps:
        raise InputValueError(
            "the search has gaps; try fewer --steps, or a larger --max-states or --max-memory"
        )


def _refuse(given: Mapping[str, object], cause: str) -> None:
    for name, value in given.items():
        if value is not None:
            raise InputValueError(f"{name} {cause}")


def _write(audit: "Audit | FamilyAudit", path: Path | None, digits: int | None) -> None:
    if path is None:
        return
    if is_latex(path):
        write_latex(path, audit.to_latex(digits=digits))
    else:
        table = audit.to_frame()
        write_table(path, list(table), table.to_numpy(object, na_value=None).tolist(), kind="exact")


def _quick_steps(model: "Model") -> int:
    from pcl_theory import BudgetExceeded, solve

    for steps in range(1, _QUICK_STEPS):
        try:
            solve(model, steps + 1, max_states=_QUICK_STATES).state_counts()
        except BudgetExceeded:
            return steps
    return _QUICK_STEPS
