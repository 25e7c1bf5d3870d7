"""Results go to stdout, as plain tables or JSON, or to a file; progress and notes go to stderr.

Tables are never wrapped or cut, and users' text is never taken for markup.
"""

import json
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pcl_sim.cli.options.common import Json, count_option, output_option
from pcl_sim.files.atomic import atomic_path
from pcl_sim.files.text import check_text_name, extension, opener
from pcl_theory.display.data import plain
from pcl_theory.display.tables import Table
from pcl_theory.display.text import listed, printable

if TYPE_CHECKING:
    from pcl_theory import Model
    from pcl_theory.runtime.progress import Progress

_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_LINES = 10.0
_OUTPUT_HELP = "Write the table as CSV, or as LaTeX if FILE ends in .tex."
_DIGITS_HELP = "Significant digits in LaTeX, in place of fractions."


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    """Where a command's table goes, and whether JSON is printed."""

    output: Annotated[
        Path | None, output_option("--output", "-o", check_name=check_text_name, help=_OUTPUT_HELP)
    ] = None
    digits: Annotated[int | None, count_option(_DIGITS_HELP, max=1000)] = None
    as_json: Json = False

    def write(self, table: Table) -> None:
        """Write the table whole or not at all, if ``--output`` named a file."""
        if (path := self.output) is None:
            return
        from pcl_sim.files.writing import write_csv

        if extension(path) == ".tex":
            with atomic_path(path) as temporary, opener(path)(temporary, "wt", encoding="utf-8") as file:
                file.write(table.latex(self.digits) + "\n")
        else:
            write_csv(path, *table.spreadsheet())
        note(f"wrote {path}")

    def report(self, table: Table, fields: dict[str, Any], *paragraphs: object) -> None:
        """Write the table. Print the `fields` as JSON, or else any "model" among them and the paragraphs."""
        self.write(table)
        if self.as_json:
            print_json(fields)
            return
        if "model" in fields:
            print_model(fields["model"])
            print()
        print(*paragraphs, sep="\n\n")


def note(message: str) -> None:
    """Print a line to stderr, with any control characters spelled out."""
    print(printable(message), file=sys.stderr)


@contextmanager
def progress_bar(description: str) -> Iterator["Progress"]:
    """Yield a progress callback. Quick work shows nothing; a log gets a plain line now and then."""
    if not sys.stderr.isatty():
        yield _progress_lines(description)
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(printable(description), total=None)
    timer = threading.Timer(_QUIET_SECONDS, bar.start)  # also while a kernel compiles, and reports nothing
    timer.start()
    try:
        yield lambda done, total: bar.update(task, completed=done, total=total)
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()


def _progress_lines(description: str) -> "Progress":
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            note(f"{description}: {done:,} of {total:,}")
            last = time.monotonic()

    return report


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """Print a blank line and aligned columns; floats get six significant digits."""
    print(f"\n{Table.of(header, rows, title=title).text()}")


def write_figure(path: Path, drawn: Any, remark: str = "") -> None:
    """Save what a plot returned, and say so."""
    from pcl_sim.plots import save_figure

    save_figure(drawn, path)
    note(f"wrote {path}{remark}")


def print_model(model: "Model") -> None:
    """Print what is about to be solved or simulated, in three lines."""
    starts = [model.vertices[start] for start in model.starts]
    if model.homes:
        particles = f"labels {listed([f'{vertex}={label}' for vertex, label in model.labels.items()])}"
        if model.starts != model.homes:
            particles += "; not all start at home"
    else:
        particles = f"no labels; particles start at {listed(starts)}"
    lam = "open" if model.symbolic else f"= {model.lam}"
    low, high = model.energy_range
    rules = ", ".join(f"{rule}={value}" for rule, value in vars(model.rules).items())
    if model.dynamics is not None:
        rules += f"; dynamics {model.dynamics!r}"
    print(printable(f"{model.n_vertices:,} vertices; {particles}"))
    print(f"λ {lam}, Δ = {model.delta}, energy from {low} to {high}")
    print(printable(f"rules: {rules}"))


def print_json(data: dict[str, Any]) -> None:
    """Print strict JSON. Fractions become strings such as "3/5"; laws and the "model" become objects."""
    fields = {name: _model_fields(item) if name == "model" else item for name, item in data.items()}
    print(json.dumps(plain(fields), indent=2, allow_nan=False, default=str))


def _model_fields(model: "Model") -> dict[str, Any]:
    homes = list(model.labels) or [None] * model.n_particles
    particles = zip(homes, model.particle_classes, model.starts, strict=True)
    fields = {
        "n_vertices": model.n_vertices,
        "particles": [
            {"home": home, "class": label, "start": model.vertices[start]} for home, label, start in particles
        ],
        **{name: getattr(model, name) for name in ("lam", "delta", "energy_range", "rules")},
    }
    return fields if model.dynamics is None else {**fields, "dynamics": repr(model.dynamics)}
