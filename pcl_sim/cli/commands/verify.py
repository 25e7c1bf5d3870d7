"""``pcl verify``: the paper's statements, judged on one model or on every small graph."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcl_sim.cli.options.common import (
    BudgetOptions,
    Scheduler,
    count_option,
    given,
    jobs_option,
    steps_option,
)
from pcl_sim.cli.options.model import OptionalModelOptions
from pcl_sim.cli.reports.output import OutputOptions, progress_bar
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_theory import Model

# With this Δ the energy meets both of its limits within a few steps.
_EXAMPLE_GRAPH, _EXAMPLE_DELTA = "two-triangles", "3/10"
_QUICK_STEPS, _QUICK_STATES = 10, 5000
_FAMILY_STEPS = 3
_QUICK = "as many as are quick"
_LITERAL_HELP = "The most transitions to check one by one against eqs. 15–24."
_ALL_GRAPHS_HELP = (
    "In place of GRAPH, every connected graph on 3 to N vertices, with every placing of two homes. Without "
    "--delta, a value from each regime of Δ is tried."
)


def command(
    options: OptionalModelOptions,
    budget: BudgetOptions,
    shown: OutputOptions,
    steps: Annotated[int | None, steps_option(_QUICK, "The last step, t.")] = None,
    all_graphs: Annotated[int | None, count_option(_ALL_GRAPHS_HELP, min=3, max=7)] = None,
    prove: Annotated[
        bool, typer.Option("--prove", help="Judge Lemmas 1 to 4 and Remark 2 for all t, by induction.")
    ] = False,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", show_default="600", help="With --prove, the most time.")
    ] = None,
    max_literal: Annotated[int | None, count_option(_LITERAL_HELP, min=0, default=_QUICK)] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="With --all-graphs, keep work here, and resume.")
    ] = None,
    jobs: Annotated[int | None, jobs_option("1", "With --all-graphs, processes; -1 for all cores.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Judge the paper's equations and lemmas on a graph, exactly.

    Each is judged as printed and as corrected, and each failure has a witness; with --all-graphs, its
    smallest counterexample. A statement "holds" up to the last step only; --prove covers every step. The exit
    status is 1 only if a statement fails where it is claimed; the printed forms that are false do not count.
    """
    from pcl_theory import verify

    options.check_outputs({"--output": shown.output, "--checkpoint": checkpoint})
    if prove:
        finite = {"--steps": steps, "--all-graphs": all_graphs, "--max-literal": max_literal}
        _refuse(finite, "cannot go with --prove, which covers every step on one graph")
    else:
        _refuse({"--time-limit": time_limit}, "needs --prove")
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
        shown.report(family_audit.table(), family_audit.to_dict(), family_audit)
        if any(verdict.claimed_failures for verdict in family_audit):
            raise typer.Exit(1)
        if family_audit.gaps:
            raise InputValueError(
                "the search has gaps; try fewer --steps, or a larger --max-states or --max-memory"
            )
        return
    _refuse({"--checkpoint": checkpoint, "--jobs": jobs, "--scheduler": scheduler}, "needs --all-graphs")
    model = options.or_example(_EXAMPLE_GRAPH, delta=_EXAMPLE_DELTA).build()
    if prove:
        from pcl_theory.conjectures import prove_lemmas

        with progress_bar("Proving") as progress:
            proofs = prove_lemmas(model, progress=progress, **given(time_limit=time_limit))
        shown.report(proofs.table(), {"model": model} | proofs.to_dict(), proofs)
        failed = any(proofs[name].counterexample for name in proofs.claimed)
        if not (failed or proofs.passed):
            raise InputValueError("a claimed lemma is neither proved nor refuted; the report says why")
    else:
        with progress_bar("Verifying") as progress:
            t = _quick_steps(model) if steps is None else steps
            audit = verify(model, t, max_literal=max_literal, progress=progress, **budget.arguments())
        shown.report(audit.table(), {"model": model} | audit.to_dict(), audit)
        failed = not audit.passed
    if failed:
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


def _refuse(options: Mapping[str, object], cause: str) -> None:
    if names := list(given(**options)):
        raise InputValueError(f"{names[0]} {cause}")


def _quick_steps(model: "Model") -> int:
    from pcl_theory import BudgetExceeded, solve

    for steps in range(1, _QUICK_STEPS):
        try:
            solve(model, steps + 1, max_states=_QUICK_STATES).state_counts()
        except BudgetExceeded:
            return steps
    return _QUICK_STEPS
