"""Beside a checkout of the release: ``python -m benchmarks.beside_release FOLDER [PART ...]``.

Each checkout has a process of its own, and they take turns. Times are the least CPU seconds of a few calls,
but for the first command, which is timed by the clock with an empty cache of kernels.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.measuring import print_table

PATIENCE = 30
WORKER = f"""
import contextlib, random, signal, sys, time, warnings, networkx as nx
from pcl_sim import graphs, simulate
from pcl_theory import *

def two(graph, other, **options):
    return Model(nx.convert_node_labels_to_integers(graph), {{0: "red", other: "blue"}}, **options)

def weighted(graph, weights):
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights)), "weight")
    return graph

def floats(model, t):
    solve(model, t, arithmetic="float").domination(2)

def give_up(*_):
    raise TimeoutError

triangles, karate = two(graphs.two_triangles(), 5), two(graphs.karate(), 33)
tiring = triangles.replace(delta="1/4")
for small in (triangles, karate):
    solve(small, 3).vertex_laws(), simulate(small, 3, runs=1)
signal.signal(signal.SIGALRM, give_up)
warnings.simplefilter("ignore")
for line in sys.stdin:
    start = time.process_time()
    signal.alarm({PATIENCE})
    with contextlib.suppress(BudgetExceeded, InputError, TimeoutError):
        eval(line)
    signal.alarm(0)
    print(time.process_time() - start, flush=True)
"""
FLOATS = {
    "path, t = 24": "floats(two(graphs.path(5), 4), 24)",
    "two triangles, t = 13": "floats(triangles, 13)",
    "the same, Δ = 1/100": "floats(triangles.replace(delta='1/100'), 13)",
    "the same, Δ = 1/4, t = 11": "floats(tiring, 11)",
    "3 × 3 grid, t = 10": "floats(two(nx.grid_2d_graph(3, 3), 8), 10)",
    "Petersen, t = 8": "floats(two(nx.petersen_graph(), 7), 8)",
    "cycle of 6, three rivals, t = 10": "floats(Model(nx.cycle_graph(6), {0: 0, 3: 1, 5: 2}), 10)",
    "karate, t = 4": "floats(karate, 4)",
    "complete graph on 8, t = 8": "floats(two(nx.complete_graph(8), 1), 8)",
}
OTHERS = {
    "exact, two triangles, t = 4": "solve(tiring, 4).domination(2)",
    "exact, two triangles, t = 11": "solve(tiring, 11).domination(2)",
    "exact, path, t = 20": "solve(two(graphs.path(5), 4), 20).domination(2)",
    "exact, karate, t = 4": "solve(karate, 4).domination(2)",
    "first passage, t = 11": "first_passage(tiring, 11, paths.exhaustion(0))",
    "estimate, karate, t = 20": "estimate(karate, 20, repeats=2, seed=0).domination(2)",
    "`verify`, t = 10": "verify(tiring, 10)",
    "100,000 runs to t = 8": "simulate(tiring, 8, runs=100_000, seed=0)",
    "karate, one run to t = 10⁷": "simulate(karate, 10**7, runs=1, seed=0)",
}
WAITS = {
    "refusing 7 vertices with float weights, t = 6": (
        "solve(two(weighted(nx.complete_graph(7), iter(random.Random(0).random, 2)), 6), 6).vertex_laws()"
    ),
    "refusing the complete graph on 12, t = 14": "floats(two(nx.complete_graph(12), 1), 14)",
    "a weighted star of 5,000": "floats(Model(weighted(nx.star_graph(5000), range(1, 5001)), {0: 0}), 2)",
}

Rows = Iterator[tuple[Any, ...]]


def _in(tree: Path, **variables: str) -> dict[str, Any]:
    return {"cwd": tree, "env": {**os.environ, "PYTHONPATH": str(tree), **variables}, "text": True}


def calls(trees: Sequence[Path], named: Mapping[str, str], repeats: int) -> Rows:
    with ExitStack() as stack:
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        workers: list[Any] = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", WORKER], **pipes, **_in(tree)))
            for tree in trees
        ]

        def seconds(worker: Any, call: str) -> float:
            print(call, file=worker.stdin, flush=True)
            return float(worker.stdout.readline())

        for name, call in named.items():
            turns = [[seconds(worker, call) for worker in workers] for _ in range(repeats)]
            before, now = map(min, zip(*turns, strict=True))
            over = "over " if before > 0.95 * PATIENCE else ""
            yield name, f"{over}{before:.3g}", f"{now:.3g}", f"{over}{before / now:.2f}"


def first_command(trees: Sequence[Path]) -> Rows:
    command = [sys.executable, "-c", "from pcl_sim.cli.app import main; raise SystemExit(main())", "compare"]
    times = []
    for tree in trees:
        with tempfile.TemporaryDirectory() as cache:
            start = time.perf_counter()
            subprocess.run(command, capture_output=True, check=True, **_in(tree, NUMBA_CACHE_DIR=cache))
            times.append(time.perf_counter() - start)
    yield "the first `pcl compare`", *(f"{x:.3g}" for x in times), f"{times[0] / times[1]:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="floats|others|waits|first")
    arguments = parser.parse_args()
    trees = arguments.folder.resolve(), Path(__file__).resolve().parents[1]
    parts = {
        "floats": calls(trees, FLOATS, 5),
        "others": calls(trees, OTHERS, 3),
        "waits": calls(trees, WAITS, 1),
        "first": first_command(trees),
    }
    for name in arguments.parts or parts:
        print_table(name, ["case", "before, s", "now, s", "times as fast"], parts[name])


if __name__ == "__main__":
    main()
