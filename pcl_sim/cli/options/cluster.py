"""The options that say where an ensemble runs, and when each of its runs stops."""

from typing import Annotated

import typer

from pcl_sim.cli.options.common import MOST_JOBS

Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler, as in tcp://HOST:8786."),
]
Threads = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", max=MOST_JOBS, metavar="N", show_default="1", help="Threads to use; -1 for all cores."
    ),
]
Epsilon = Annotated[
    str | None,
    typer.Option(metavar="NUMBER", help="Stop a run once a step moves no vertex's levels by this much."),
]
