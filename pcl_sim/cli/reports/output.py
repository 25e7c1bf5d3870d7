"""Results go to stdout, as plain tables or JSON; progress and notes go to stderr.

Tables are never wrapped or cut, and users' text is never taken for markup.
"""

import dataclasses
import json
import math
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from pcl_theory.display import tables

if TYPE_CHECKING:
    from pcl_theory import Distribution, Model
    from pcl_theory.answers.result import Progress

_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_LINES = 10.0
_MOST_LABELS = 8


def note(message: str) -> None:
    """Print a line to stderr, with any control characters spelled out."""
    print(tables.printable(message), file=sys.stderr)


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
    task = bar.add_task(tables.printable(description), total=None)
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


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None) -> None:
    """Print a blank line and aligned columns; floats get six significant digits."""
    print(f"\n{tables.printable(title)}" if title else "")
    print(tables.aligned([header, *rows]))


def print_law(law: "Distribution", title: str) -> None:
    """Print every row of a law under a title that names its kind; exact fractions are whole."""
    header, *rows = tables.cells(law, most=None)
    if law.kind == "exact":
        rows = [[*row[:-1], probability] for row, probability in zip(rows, law.values(), strict=True)]
    print_table(header, rows, f"{title} ({tables.describe(law)})")


def print_model(model: "Model") -> None:
    """Print what is about to be solved or simulated, in three lines."""
    starts = [model.vertices[start] for start in model.starts]
    if model.homes:
        particles = f"labels {_listed([f'{vertex}={label}' for vertex, label in model.labels.items()])}"
        if model.starts != model.homes:
            particles += "; not all start at home"
    else:
        particles = f"no labels; particles start at {_listed([str(start) for start in starts])}"
    lam = "open" if model.symbolic else f"= {model.lam}"
    low, high = model.energy_range
    rules = ", ".join(f"{rule}={value}" for rule, value in vars(model.rules).items())
    if model.dynamics is not None:
        rules += f"; dynamics {model.dynamics!r}"
    print(tables.printable(f"{model.n_vertices:,} vertices; {particles}"))
    print(f"λ {lam}, Δ = {model.delta}, energy from {low} to {high}")
    print(tables.printable(f"rules: {rules}"))


def _listed(names: list[str]) -> str:
    if len(names) > _MOST_LABELS:
        names = [*names[:_MOST_LABELS], f"and {len(names) - _MOST_LABELS:,} more"]
    return ", ".join(names)


def print_json(data: Any) -> None:
    """Print strict JSON. Fractions become strings such as "3/5"; laws and models become objects."""
    print(json.dumps(_plain(data), indent=2, allow_nan=False))


def _plain(data: Any) -> Any:
    from pcl_theory import Distribution, Model

    def convert(item: Any) -> Any:
        match item:
            case None | str() | int():
                return item
            case float():
                return item if math.isfinite(item) else None
            case Fraction():
                return tables.value_text(item)
            case Distribution():
                return convert(_law_fields(item))
            case Model():
                return convert(_model_fields(item))
            case Mapping():
                return {str(key): convert(value) for key, value in item.items()}
            case list() | tuple() | range():
                return [convert(part) for part in item]
        if hasattr(item, "tolist"):
            return convert(item.tolist())
        if dataclasses.is_dataclass(item):
            return {field.name: convert(getattr(item, field.name)) for field in dataclasses.fields(item)}
        return str(item.as_expr() if hasattr(item, "as_expr") else item)

    return convert(data)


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


def _law_fields(law: "Distribution") -> dict[str, Any]:
    fields: dict[str, Any] = {"kind": law.kind}
    rows = [{"value": value, "probability": probability} for value, probability in law.items()]
    if law and law.numeric:
        fields["mean"] = law.mean()
    if law.kind in ("float", "bounded"):
        fields |= {"missing": law.missing, "rounding": law.rounding}
        if "mean" in fields and (law.span or not law.missing):
            fields["mean_bounds"] = law.mean_bounds()
        rows = [{**row, "bounds": law.prob_bounds(row["value"])} for row in rows]
    elif law.kind in ("estimated", "simulated"):
        fields |= {"runs": law.runs} if law.runs else {"repeats": len(law.repeats)}
        if "mean" in fields:
            fields["mean_error"] = law.mean_error()
        rows = [{**row, "error": law.prob_error(row["value"])} for row in rows]
    return {**fields, "values": rows}
