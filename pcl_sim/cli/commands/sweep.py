"""``pcl sweep``: an ensemble for each point of a grid of parameters."""

import dataclasses
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from pcl_sim.cli.options.cluster import Epsilon, Scheduler, Threads
from pcl_sim.cli.options.common import Json, Runs, Seed, Steps, Vertices, output_option
from pcl_sim.cli.options.model import ModelOptions, chosen_vertices
from pcl_sim.cli.reports.output import note, print_json, print_table, progress_bar
from pcl_sim.files.faults import counted
from pcl_theory.problem.errors import InputValueError

_VARY_HELP = (
    "A parameter and its values; repeat for a grid. lam and delta take a list or FIRST:LAST:STEP; ties, "
    "energy, reanimation and teams a list; labels a list of files; and rules=all is the sixteen rule sets."
)
_MOST_IN_A_RANGE = 10**6


def command(
    options: ModelOptions,
    vary: Annotated[list[str], typer.Option(metavar="NAME=VALUES", show_default=False, help=_VARY_HELP)],
    steps: Steps = 100,
    runs: Runs = 1000,
    seed: Seed = 0,
    truth: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Vertices and their true classes: report accuracy.")
    ] = None,
    vertex: Vertices = None,
    epsilon: Epsilon = None,
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Keep finished points here, and resume from them.")
    ] = None,
    jobs: Threads = None,
    scheduler: Scheduler = None,
    output: Annotated[Path | None, output_option("--output", "-o", help="Write the table as CSV.")] = None,
    as_json: Json = False,
) -> None:
    """Simulate a grid of parameters, and print a tidy table.

    For example: pcl sweep karate --vary lam=0:1:0.2 --vary reanimation=territory,home --vertex 8
    """
    from pcl_sim import sweep
    from pcl_sim.engine import on_scheduler
    from pcl_sim.files import write_csv
    from pcl_sim.files.text import check_text_name

    texts = _texts(vary, options)
    options.check_outputs({"--output": output, "--checkpoint": checkpoint}, truth, *texts.get("labels", ()))
    if output:
        check_text_name(output)
    if "labels" in texts:
        options = dataclasses.replace(options, labels=Path(texts["labels"][0]))
    model = options.build()
    grid = {name: _values(name, values, options, model.vertices) for name, values in texts.items()}
    classes = None if truth is None else options.reading.read_labels(truth, model.vertices)
    vertices = chosen_vertices(model, vertex) if vertex else None
    settings: dict[str, Any] = {"runs": runs, "seed": seed, "epsilon": epsilon}
    with on_scheduler(scheduler), progress_bar("Sweeping") as progress:
        table = sweep(
            model,
            steps,
            grid,
            truth=classes,
            vertices=vertices,
            checkpoint=checkpoint,
            n_jobs=jobs,
            progress=progress,
            **settings,
        )
    header, rows = list(table), table.to_dict("split")["data"]
    if output:
        write_csv(output, header, rows)
        note(f"wrote {output}")
    if as_json:
        records = [dict(zip(header, row, strict=True)) for row in rows]
        print_json({"kind": "simulated", "steps": steps, "model": model, **settings, "rows": records})
    elif not output:
        print_table(
            header, rows, f"Sweep at t = {steps} (simulated, {counted(runs, 'run')} a point, seed {seed})"
        )


def _texts(vary: Sequence[str], options: ModelOptions) -> dict[str, list[str]]:
    """The values of each parameter, as they were typed."""
    from pcl_theory.problem.rules import CHOICES

    texts: dict[str, list[str]] = {}
    for text in vary:
        name, _, values = (part.strip() for part in text.partition("="))
        name, parts = "lam" if name == "lambda" else name, [part.strip() for part in values.split(",")]
        if not all(parts):
            raise InputValueError(
                f"--vary needs NAME=VALUES, such as lam=0,0.5,1 or lam=0:1:0.1, not {text!r}"
            )
        if name in texts:
            raise InputValueError(f"--vary names {name} twice; give all its values at once, between commas")
        rivals = {"rules": [*CHOICES], "labels": ["label", "labels", "start"]}.get(name, [name])
        if fixed := [rival for rival in rivals if getattr(options, rival, None)]:
            raise InputValueError(f"--vary {name} would override --{fixed[0]}; give only one of them")
        texts[name] = parts
    return texts


def _values(name: str, texts: list[str], options: ModelOptions, vertices: Sequence[Hashable]) -> Any:
    from pcl_theory import Rules

    if name == "labels":
        return {text: options.reading.read_labels(Path(text), vertices) for text in texts}
    if name == "rules":
        if texts != ["all"]:
            raise InputValueError(
                "--vary rules takes only 'all'; vary one rule as in --vary ties=nobody,first"
            )
        return Rules.all()
    if name in ("lam", "delta"):
        return [number for text in texts for number in (_range(name, text) if ":" in text else [text])]
    return texts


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
