"""Options that several commands have. Each command gives its own default: ``steps: Steps = 6``."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import typer

from pcl_sim.files.atomic import check_writable
from pcl_theory.problem.errors import InputValueError

_MOST_JOBS = 1024
_MOST_MOVES = 10**15  # months of work for a core
_SIZE = re.compile(r"(\d+\.?\d*) *([KMGT])i?B?|(\d+) *B", re.IGNORECASE)


def output_option(*names: str, help: str, check_name: Callable[[Path], object] | None = None) -> Any:
    """Return an option for a file to write, which is checked before the work starts."""

    def checked(path: Path | None) -> Path | None:
        if path is not None:
            if check_name:
                check_name(path)
            check_writable(path)
        return path

    return typer.Option(*names, metavar="FILE", callback=checked, help=help)


def count_option(help: str, *names: str, default: str | bool = True, **details: Any) -> Any:
    """Return an option for a whole number, from 1 unless there is a `min`; the help shows this `default`."""
    return typer.Option(*names, help=help, show_default=default, **{"min": 1, "metavar": "N", **details})


def steps_option(default: str | bool = True, help: str = "The number of steps, t.", least: int = 0) -> Any:
    """Return ``--steps``."""
    return count_option(help, "--steps", "-t", default=default, min=least, metavar="T")


def jobs_option(default: str | bool = True, help: str = "Threads to use; -1 for all cores.") -> Any:
    """Return ``--jobs``."""
    return count_option(help, "--jobs", "-j", default=default, min=None, max=_MOST_JOBS)


def _figure_name(path: Path) -> None:
    from pcl_sim.plots.saving import figure_format

    figure_format(path)


Steps = Annotated[int, steps_option()]
Runs = Annotated[int, count_option("How many runs to simulate.")]
Seed = Annotated[int, count_option("One seed always gives one result.", min=0)]
Jobs = Annotated[int, jobs_option()]
Threads = Annotated[int | None, jobs_option("1")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler, as in tcp://HOST:8786.")
]
Epsilon = Annotated[
    str | None,
    typer.Option(metavar="NUMBER", help="Stop a run once a step moves no vertex's levels by this much."),
]
Vertices = Annotated[
    list[str] | None, typer.Option("--vertex", metavar="NAME", help="Report this vertex; repeat for several.")
]
Truth = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Vertices and their true classes: report accuracy.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]
_PLOT_HELP = "Draw a figure: .png, .svg, .pdf, .eps or .pgf."
Plot = Annotated[Path | None, output_option("--plot", check_name=_figure_name, help=_PLOT_HELP)]


def check_moves(runs: int, steps: int, n_particles: int) -> None:
    """Refuse a simulation that could not finish."""
    if runs * steps * n_particles > _MOST_MOVES:
        raise InputValueError(
            "runs × steps × particles is past the limit of 10^15 moves; lower --runs or --steps"
        )


@dataclass(frozen=True, kw_only=True)
class BudgetOptions:
    """The limits past which an enumeration stops."""

    max_states: Annotated[int | None, count_option("The most states in one step.")] = None
    max_memory: Annotated[
        str | None, typer.Option(metavar="SIZE", help="The most memory for them, such as 500M or 8G.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        """Return the limits that were given, as keyword arguments of `solve`."""
        memory = None if self.max_memory is None else _bytes(self.max_memory)
        return given(max_states=self.max_states, max_memory=memory)


def given(**options: Any) -> dict[str, Any]:
    """Return the options that were not left out, so that the others take the library's defaults."""
    return {name: value for name, value in options.items() if value is not None}


def _bytes(size: str) -> int:
    match = _SIZE.fullmatch(size.strip())
    if match is None:
        raise InputValueError(f"--max-memory needs a size with its unit, such as 500M or 8G, not {size!r}")
    return int(match[3] or Fraction(match[1]) * 1024 ** (1 + "KMGT".index(match[2].upper())))
