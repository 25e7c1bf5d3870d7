"""How soon each command ends after Ctrl-C: ``python -m benchmarks.interruption [COMMAND ...]``.

Each command is given far more work than it can finish, and is interrupted at several moments, so that the
signal meets different stages. The time runs until the process has ended. Needs Linux.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import print_table

MOMENTS = (3, 7, 15)
INTERRUPTED = 130
COMMANDS = (
    "exact two-triangles --steps 18 --arithmetic float",
    "exact two-triangles --steps 16 --jobs 2",
    "exact two-triangles --steps 13 --delta 1/4 --symbolic",
    "estimate clustered --steps 1000 --jobs 2",
    "verify two-triangles --steps 11 --delta 1/4",
    "verify --all-graphs 5 --steps 5 --jobs 2",
    "export two-triangles --steps 11 --delta 1/4 --output chain.drn",
    "long-run clustered:2000",
    "simulate clustered:1000000 --steps 100000000 --runs 100 --summary --jobs 2",
    "compare two-triangles --steps 16",
    "sweep karate --steps 100000 --runs 10000 --vary lam=0:1:0.1 --jobs 2",
    "animate karate --steps 500 --output run.gif",
    "reproduce all --output report",
    "check two-triangles --records runs.json",
    "classify rows.csv --label-column class --output classes.csv",
)


def write_inputs(folder: Path) -> None:
    from pcl_sim import graphs, simulate
    from pcl_theory import Model

    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(100_000, 20))).add_prefix("x")
    rows["class"] = pd.Series(np.where(rows["x0"] > 0, "red", "blue")).head(1000)
    rows.to_csv(folder / "rows.csv", index=False)
    counts = simulate(Model(*graphs.builtin("two-triangles")), 17, runs=1000, seed=0).counts
    pd.Series({"version": 1, "steps": 17, "counts": counts.tolist()}).to_json(folder / "runs.json")


def delay(command: str, moment: float, folder: str) -> str:
    """The seconds from a SIGINT to the whole process group, as a terminal sends it, until the end."""
    arguments = [str(Path(sys.executable).with_name("pcl")), *command.split()]
    with subprocess.Popen(
        arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, process_group=0
    ) as process:
        try:
            return f"ended first, with status {process.wait(moment)}"
        except subprocess.TimeoutExpired:
            start = time.perf_counter()
            os.killpg(process.pid, signal.SIGINT)
            status = process.wait()
            seconds = f"{time.perf_counter() - start:.2f}"
            return seconds if status == INTERRUPTED else f"{seconds}, with status {status}"


def main() -> None:
    # A job in the background ignores SIGINT, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    chosen = [command for command in COMMANDS if command.split()[0] in sys.argv[1:]] or COMMANDS
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        print_table(
            "Seconds from Ctrl-C until the process has ended",
            ["command", *(f"after {moment} s" for moment in MOMENTS)],
            ([f"`{command}`", *(delay(command, moment, folder) for moment in MOMENTS)] for command in chosen),
        )


if __name__ == "__main__":
    main()
