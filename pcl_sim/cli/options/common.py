"""Options that several commands have. Each command gives its own default: ``steps: Steps = 6``."""

import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import typer

from pcl_sim.files.atomic import check_writable
from pcl_theory.problem.errors import InputValueError

MOST_JOBS = 1024
_MOST_MOVES = 10**15  # months of work for a core
_SIZE = re.compile(r"(\d+\.?\d*) *([KMGT])i?B?|(\d+) *B", re.IGNORECASE)


def output_option(*names: str, help: str) -> Any:
    """Return an option for a file to write, which is checked before the work starts."""
    return typer.Option(*names, metavar="FILE", callback=_writable, help=help)


def _writable(path: Path | None) -> Path | None:
    if path is not None:
        check_writable(path)
    return path


def _figure(path: Path | None) -> Path | None:
    if path is not None:
        from pcl_sim.plots.saving import figure_format

        figure_format(path)
    return _writable(path)


def _table(path: Path | None) -> Path | None:
    if path is not None:
        from pcl_sim.files.text import check_text_name

        check_text_name(path)
    return _writable(path)


Steps = Annotated[int, typer.Option("--steps", "-t", min=0, metavar="T", help="The number of steps, t.")]
Runs = Annotated[int, typer.Option("--runs", min=1, metavar="N", help="How many runs to simulate.")]
Seed = Annotated[int, typer.Option("--seed", min=0, metavar="N", help="One seed always gives one result.")]
Jobs = Annotated[
    int, typer.Option("--jobs", "-j", max=MOST_JOBS, metavar="N", help="Threads to use; -1 for all cores.")
]
Vertices = Annotated[
    list[str] | None,
    typer.Option("--vertex", metavar="NAME", help="Report this vertex; repeat for several."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]
Plot = Annotated[
    Path | None,
    typer.Option(
        "--plot",
        metavar="FILE",
        callback=_figure,
        help="Draw a figure: .png, .svg, .pdf, .eps or .pgf.",
    ),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        callback=_table,
        help="Write the table as CSV, or as LaTeX if FILE ends in .tex.",
    ),
]
Digits = Annotated[
    int | None,
    typer.Option(
        "--digits", min=1, max=1000, metavar="N", help="Significant digits in LaTeX, in place of fractions."
    ),
]
Save = Annotated[Path | None, output_option("--save", help="Save the result, for `pcl_sim.load`.")]


def check_moves(runs: int, steps: int, n_particles: int) -> None:
    """Refuse a simulation that could not finish."""
    if runs * steps * n_particles > _MOST_MOVES:
        raise InputValueError(
            "runs × steps × particles is past the limit of 10^15 moves; lower --runs or --steps"
        )


@dataclass(frozen=True, kw_only=True)
class BudgetOptions:
    """The limits past which an enumeration stops."""

    max_states: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", rich_help_panel="Budget", help="The most states in one step."),
    ] = None
    max_memory: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE", rich_help_panel="Budget", help="The most memory for them, such as 500M or 8G."
        ),
    ] = None

    def arguments(self) -> dict[str, Any]:
        """Return the limits that were given, as keyword arguments of `solve`."""
        memory = None if self.max_memory is None else _bytes(self.max_memory)
        limits = {"max_states": self.max_states, "max_memory": memory}
        return {name: limit for name, limit in limits.items() if limit is not None}


def _bytes(size: str) -> int:
    match = _SIZE.fullmatch(size.strip())
    if match is None:
        raise InputValueError(f"--max-memory needs a size with its unit, such as 500M or 8G, not {size!r}")
    return int(match[3] or Fraction(match[1]) * 1024 ** (1 + "KMGT".index(match[2].upper())))
