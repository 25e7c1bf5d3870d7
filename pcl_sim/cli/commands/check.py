"""``pcl check``: a program in any language, or runs that it wrote, against the theory."""

import contextlib
import dataclasses
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pcl_sim.cli.options.common import BudgetOptions, Json
from pcl_sim.cli.options.model import ModelOptions
from pcl_sim.cli.options.rules import given_rules
from pcl_sim.cli.reports.output import print_json, print_model, progress_bar
from pcl_theory.display.text import counted
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.rules import CHOICES, Rules

if TYPE_CHECKING:
    from pcl_sim.testing.records import RecordedRuns
    from pcl_theory import Model

Check = dict[str, Any]


def _option(**details: Any) -> Any:
    return typer.Option(rich_help_panel="Program", **details)


@dataclasses.dataclass(frozen=True, kw_only=True)
class _ModelOptions(ModelOptions):
    graph: Annotated[
        str, typer.Argument(metavar="[GRAPH]", show_default=False, help="A file or a built-in graph.")
    ] = ""


@dataclasses.dataclass(frozen=True, kw_only=True)
class _ProgramOptions:
    program: Annotated[str | None, _option(metavar="COMMAND", help="A simulator to start.")] = None
    effort: Annotated[float, _option(metavar="NUMBER", help="Scales the work.")] = 1
    seed: Annotated[int, _option(min=0, metavar="N", help="Fixes the cases and their seeds.")] = 0
    timeout: Annotated[float, _option(metavar="SECONDS", help="For a case of up to 100,000 moves.")] = 30


def command(
    options: _ModelOptions,
    budget: BudgetOptions,
    simulator: _ProgramOptions,
    records: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Trajectories or final counts of GRAPH, in JSON.")
    ] = None,
    alpha: Annotated[float, typer.Option(metavar="RATE", help="The most often that right runs fail.")] = 1e-6,
    as_json: Json = False,
) -> None:
    """Check a simulator in any language, or runs that it wrote.

    With --program, it is tried on hundreds of small models, and a failure is shrunk. It reads a line of JSON
    for each, and answers with a line: the final counts as runs × vertices × columns, or null to skip. The
    rules, --dynamics and --no-labels say what it is meant to simulate.

    With --records, the moves of trajectories must be possible and fit their laws, and final counts must
    follow the exact law. The file holds one of these, where ROWS has a row of counts for each vertex, and a
    state needs only its positions:

    {"version": 1, "steps": 6, "counts": [ROWS, ...]}

    {"version": 1, "trajectories": [[{"positions": [...], "energies": [...], "counts": ROWS}, ...], ...]}

    The exit status is 1 if the check fails.
    """
    from pcl_sim.comparison.api import checked_alpha
    from pcl_sim.testing.coverage import in_words
    from pcl_sim.testing.records import read_records

    alpha, model = checked_alpha(alpha), None
    if simulator.program is not None and records is None:
        _refuse("--program makes its own models", options, budget, but=(*CHOICES, "dynamics", "no_labels"))
        checks = [_check_program(options, simulator, alpha)]
    elif options.graph and records is not None:
        _refuse("--records checks a file", simulator)
        limits, model = budget.arguments(), options.build()
        checks = list(_check_records(model, read_records(records, model), alpha, limits))
    else:
        raise InputValueError("give either --program COMMAND, or GRAPH and --records FILE")
    passed = checks[-1]["passed"]
    if as_json:
        about = {"model": model} if model else {}
        print_json({"kind": "check", **about, "passed": passed, "checks": checks})
    else:
        if model:
            print_model(model)
        for check in checks:
            verdict = f"{'PASSED' if check['passed'] else 'FAILED'} {check['checked']}: {check['message']}"
            print(f"\n{verdict}" if model else verdict, in_words(check.get("unseen", ())), sep="")
    if not passed:
        raise typer.Exit(1)


def _refuse(cause: str, *groups: Any, but: tuple[str, ...] = ()) -> None:
    """Refuse any option of these groups that was given."""
    for group in groups:
        for field in dataclasses.fields(group):
            if dataclasses.is_dataclass(value := getattr(group, field.name)):
                _refuse(cause, value)
            elif value != field.default and field.name not in but:
                name = "GRAPH" if field.name == "graph" else f"--{field.name.replace('_', '-')}"
                raise InputValueError(f"{cause}, so it takes no {name}")


def _check_program(options: ModelOptions, simulator: _ProgramOptions, alpha: float) -> Check:
    from pcl_sim.cli.options.dynamics import import_dynamics
    from pcl_sim.testing import ConformanceError, check_simulator
    from pcl_sim.testing.programs import Program, request

    dynamics = import_dynamics(options.dynamics)
    try:
        with contextlib.ExitStack() as stack, progress_bar("Checking") as progress:
            with contextlib.suppress(ValueError):  # outside the main thread
                # Killing pcl must end the program too, as Ctrl-C does.
                usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
                stack.callback(signal.signal, signal.SIGTERM, usual)
            program = Program(simulator.program or "", simulator.timeout)
            stack.callback(program.close)
            summary = check_simulator(
                program,
                rules=Rules(**given_rules(options)),
                dynamics=dynamics,
                homes=not options.no_labels,
                effort=simulator.effort,
                seed=simulator.seed,
                alpha=alpha,
                progress=progress,
            )
    except ConformanceError as error:
        line = request(error.model, error.t, error.runs or 0, error.seed or 0)
        message = f"{error}\n\nThe program got that case as this line:\n\n{line}"
        return _check("program", False, message, step=error.t, request=line)
    message = str(dataclasses.replace(summary, unseen=()))
    return _check("program", True, message, **dataclasses.asdict(summary))


def _check_records(model: "Model", found: "RecordedRuns", alpha: float, limits: dict) -> Iterator[Check]:
    """Yield the checks up to the first that fails."""
    from pcl_sim.testing import ConformanceError, check_counts, check_moves, check_trajectory

    if found.positions and found.counts is not None:
        alpha /= 2
    try:
        for number, states in found.states.items():
            what = f"trajectory {number}"
            check_trajectory(states)
        if found.positions:
            what, steps = "trajectories", sum(len(run) - 1 for run in found.positions)
            with progress_bar("Checking") as progress:
                p_value = check_moves(model, found.positions, alpha=alpha, progress=progress)
            possible = f"every step is possible and compliant ({steps:,} in all)"
            message = f"{possible}, and the moves fit their laws (p = {p_value:.3g})"
            unrecorded = [] if found.states else ["counts and energies, as only positions are recorded"]
            yield _check(what, True, message, p_value=p_value, unseen=[*p_value.unseen, *unrecorded])
        if found.counts is not None:
            what, runs = "counts", counted(len(found.counts), "run")
            p_value = check_counts(model, found.steps, found.counts, alpha=alpha, **limits)
            message = f"the counts of {runs} fit the exact law at t = {found.steps} (p = {p_value:.3g})"
            yield _check(what, True, message, p_value=p_value, unseen=p_value.unseen)
    except ConformanceError as error:
        yield _check(what, False, str(error), step=error.t)


def _check(what: str, passed: bool, message: str, **details: Any) -> Check:
    return {"checked": what, "passed": passed, "message": message, **details}
