"""``pcl sweep``: an ensemble or a solution for each point of a grid of parameters."""

import dataclasses
import math
from collections.abc import Hashable, Mapping, Sequence, Sized
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from pcl_sim.cli.options import common
from pcl_sim.cli.options.common import BudgetOptions, check_moves, steps_option
from pcl_sim.cli.options.dynamics import import_dynamics
from pcl_sim.cli.options.model import ModelOptions, chosen_vertices
from pcl_sim.cli.reports.levels import read_truth
from pcl_sim.cli.reports.output import OutputOptions, print_json, progress_bar, write_figure
from pcl_theory.display.tables import DATA, Column, Table
from pcl_theory.display.text import counted
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.rules import CHOICES, Rules

if TYPE_CHECKING:
    import pandas as pd

    from pcl_theory import Model

_VARY_HELP = (
    "A parameter and its values; repeat for a grid. lam, delta and t take a list or FIRST:LAST:STEP; "
    "ties, energy, reanimation and teams a list; labels a list of files; dynamics a list of "
    "MODULE:CLASS or paper; rules=all is the sixteen rule sets."
)
_MOST_IN_A_RANGE = 10**6
_SIMULATED_STEPS, _SOLVED_STEPS = 100, 6
_SYNONYMS = {"lambda": "lam", "steps": "t"}


def command(
    options: ModelOptions,
    budget: BudgetOptions,
    shown: OutputOptions,
    vary: Annotated[list[str], typer.Option(metavar="NAME=VALUES", show_default=False, help=_VARY_HELP)],
    method: Annotated[
        Literal["simulated", "exact", "float"],
        typer.Option(help="Simulate each point, or solve it in fractions or in floats."),
    ] = "simulated",
    steps: Annotated[int | None, steps_option("100, or 6 if solved")] = None,
    runs: common.Runs = 1000,
    seed: common.Seed = 0,
    truth: common.Truth = None,
    vertex: common.Vertices = None,
    epsilon: common.Epsilon = None,
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Keep finished points here, and resume from them.")
    ] = None,
    jobs: common.Threads = None,
    scheduler: common.Scheduler = None,
    plot: common.Plot = None,
    as_map: Annotated[
        bool, typer.Option("--map", help="With --plot, draw a map over two parameters in place of curves.")
    ] = False,
) -> None:
    """Simulate or solve a grid of parameters, and print a tidy table.

    For example:

    \b
    pcl sweep karate --vary lam=0:1:0.2 --vary ties=nobody,first --vertex 8
    """
    from pcl_sim import sweep
    from pcl_sim.engine import on_scheduler

    texts = _texts(vary, options)
    if "t" in texts and steps is not None:
        raise InputValueError("--vary t would override --steps; give only one of them")
    if "t" not in texts and steps is None:
        steps = _SIMULATED_STEPS if method == "simulated" else _SOLVED_STEPS
    if method == "simulated" and budget.arguments():
        raise InputValueError("a budget limits the solver; add --method exact or --method float")
    if as_map and not (plot and len(texts) == 2 and (truth or len(vertex or ()) == 1)):
        raise InputValueError("--map needs --plot, two --vary, and either --truth or one --vertex")
    outputs = {"--output": shown.output, "--plot": plot, "--checkpoint": checkpoint}
    options.check_outputs(outputs, truth, *texts.get("labels", ()))
    if "labels" in texts:
        options = dataclasses.replace(options, labels=Path(texts["labels"][0]))
    model = options.build()
    grid = {name: _values(name, values, options, model.vertices) for name, values in texts.items()}
    classes = read_truth(truth, options, model)
    vertices = chosen_vertices(model, vertex) if vertex else None
    if method == "simulated" and epsilon is None:
        settings_per_t = math.prod(len(values) for name, values in grid.items() if name != "t")
        check_moves(runs * settings_per_t, sum(grid.get("t", [steps])), model.n_particles)
    if plot:
        _check_plot(model, grid, None if truth else chosen_vertices(model, vertex), as_map=as_map)
    settings: dict[str, Any] = {"runs": runs, "seed": seed, "epsilon": epsilon}
    with on_scheduler(scheduler), progress_bar("Sweeping") as progress:
        frame = sweep(
            model,
            steps,
            grid,
            method=method,
            truth=classes,
            vertices=vertices,
            checkpoint=checkpoint,
            n_jobs=jobs,
            progress=progress,
            **settings,
            **budget.arguments(),
        )
    shown.write(table := _table(frame))
    if plot:
        write_figure(plot, _draw(frame, list(grid), as_map=as_map))
    if shown.as_json:
        about = settings if method == "simulated" else {}
        print_json({"kind": method, "steps": steps, "model": model, **about, "rows": table.records()})
    elif not shown.output:
        remark = ", shown to six digits; --output and --json have the fractions" * (method == "exact")
        print(f"\n{dataclasses.replace(table, title=table.title + remark)}")


def _table(frame: "pd.DataFrame") -> Table:
    about, is_simulated = frame.attrs, frame.attrs["kind"] == "simulated"
    when = "" if about["t"] is None else f" at t = {about['t']}"
    how = f", {counted(about['runs'], 'run')} a point, seed {about['seed']}" if is_simulated else ""
    table = Table.of(frame, frame.to_dict("split")["data"], title=f"Sweep{when} ({about['kind']}{how})")

    def adapted(column: Column) -> Column:
        if column.role == "error" and not is_simulated:  # they are 0, which no reader needs
            return dataclasses.replace(column, only=DATA)
        has_fractions = any(isinstance(column.cell(row), Fraction) for row in table.rows)
        return dataclasses.replace(column, write=".6g") if has_fractions else column

    return dataclasses.replace(table, columns=list(map(adapted, table.columns)))


def _check_plot(model: "Model", grid: Mapping[str, Sized], vertices: Sized | None, *, as_map: bool) -> None:
    """Refuse a figure that cannot be drawn, before the work. With a truth there are no `vertices`."""
    from pcl_sim.plots.sweep import check_curves, horizontal

    if vertices is not None and not len(vertices):
        raise InputValueError("every vertex is labelled, so there is nothing to plot")
    sizes: dict[str, int] = {}
    for name, values in grid.items():
        sizes |= {rule: len(CHOICES[rule]) for rule in CHOICES} if name == "rules" else {name: len(values)}
    del sizes[horizontal([name for name in sizes if sizes[name] > 1] or list(sizes))]
    if vertices is not None:
        sizes |= {"--vertex": len(vertices), "class": len(model.classes)}
    if as_map and "rules" in grid:
        raise InputValueError("--map needs two single parameters, and --vary rules=all is four")
    if not as_map:
        check_curves(math.prod(sizes.values()), [name for name in sizes if sizes[name] > 1])


def _draw(frame: "pd.DataFrame", names: Sequence[str], *, as_map: bool) -> Any:
    from pcl_sim.plots.sweep import plot_sweep

    if not as_map:
        return plot_sweep(frame)
    rows = frame[frame["class"] == frame["class"][0]] if "class" in frame else frame
    return plot_sweep(rows, x=names[0], y=names[1])


def _texts(vary: Sequence[str], options: ModelOptions) -> dict[str, list[str]]:
    """The values of each parameter, as they were typed."""
    from pcl_sim.sweeps.grid import check_axis

    texts: dict[str, list[str]] = {}
    for text in vary:
        name, _, values = (part.strip() for part in text.partition("="))
        name, parts = _SYNONYMS.get(name, name), [part.strip() for part in values.split(",")]
        if not all(parts):
            raise InputValueError(
                f"--vary needs NAME=VALUES, such as lam=0,0.5,1 or lam=0:1:0.1, not {text!r}"
            )
        if name in texts:
            raise InputValueError(f"--vary names {name} twice; give all its values at once, between commas")
        check_axis(name)
        rivals = {"rules": [*CHOICES], "labels": ["label", "labels", "start"]}.get(name, [name])
        if fixed := [rival for rival in rivals if getattr(options, rival, None)]:
            raise InputValueError(f"--vary {name} would override --{fixed[0]}; give only one of them")
        texts[name] = parts
    return texts


def _values(name: str, texts: list[str], options: ModelOptions, vertices: Sequence[Hashable]) -> Any:
    if name == "labels":
        return {text: options.reading.read_labels(Path(text), vertices) for text in texts}
    if name == "dynamics":
        return {text: None if text == "paper" else import_dynamics(text) for text in texts}
    if name == "rules":
        if texts != ["all"]:
            raise InputValueError(
                "--vary rules takes only 'all'; vary one rule as in --vary ties=nobody,first"
            )
        return Rules.all()
    if name not in ("lam", "delta", "t"):
        return texts
    numbers = [number for text in texts for number in (_range(name, text) if ":" in text else [text])]
    return list(map(_whole, numbers)) if name == "t" else numbers


def _whole(text: str | Fraction) -> int:
    from pcl_theory.problem.numbers import as_fraction

    number = as_fraction(text, "t")
    if number.denominator != 1:
        raise InputValueError(f"t must be a whole number, not {text}")
    return number.numerator


def _range(name: str, text: str) -> list[Any]:
    """FIRST, FIRST + STEP and so on, exactly, up to and including LAST."""
    from pcl_theory.problem.numbers import as_fraction

    if text.count(":") != 2:
        raise InputValueError(f"a range is FIRST:LAST:STEP, such as 0:1:0.1, not {text!r}")
    first, last, step = (as_fraction(part, name) for part in text.split(":"))
    if step <= 0 or not 0 <= (last - first) // step < _MOST_IN_A_RANGE:
        raise InputValueError(
            f"the range {text} must rise from FIRST to LAST in under {_MOST_IN_A_RANGE:,} steps"
        )
    return [first + index * step for index in range((last - first) // step + 1)]
