"""What the benchmarks share: fair timing, peak memory, and Markdown tables."""

import re
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any


def in_turns(
    calls: Sequence[Callable[[], Any]], repeats: int, clock: Callable[[], float] = time.thread_time
) -> list[float]:
    """The median seconds of each call. They take turns, so that all meet the same noise."""
    seconds: list[list[float]] = [[] for _ in calls]
    for _ in range(repeats):
        for call, own in zip(calls, seconds, strict=True):
            start = clock()
            call()
            own.append(clock() - start)
    return list(map(statistics.median, seconds))


def peak_bytes() -> int:
    """The most memory that this process has held. ``getrusage`` would count its parent's too."""
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n### {title}\n")
    print_header(*header)
    for row in rows:
        print_row(*row)


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells: Any) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
