"""The simulator's speed, memory and start-up: ``python -m benchmarks.simulator [SECTION ...]``.

The yardstick is `plain_scan`, timed in turns with the kernel. Digit1 comes from the `bench` extra, and peak
memory from Linux's /proc.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numba
import numpy as np

from benchmarks import plain_scan
from benchmarks.measuring import in_turns, peak_bytes, print_table
from pcl_sim import graphs, simulate, summarize
from pcl_theory import Model

MOVES_PER_VERTEX = 20


def digit1(n_labels: int) -> Model:
    """The unweighted 10-neighbour graph of Digit1, with the labels of its first split."""
    from sklearn.neighbors import kneighbors_graph

    from pcl_sim.paper.datasets import chapelle, chapelle_split

    features, classes = chapelle("Digit1")
    nearest = kneighbors_graph(features, 10)
    labels = {int(row): int(classes[row]) for row in chapelle_split("Digit1", n_labels, 1)}
    return Model(nearest.maximum(nearest.T), labels)


def clustered(size: int, particles: int) -> Model:
    """The paper's random clustered network of degree 16, with evenly spaced labels."""
    adjacency, classes = graphs.random_clustered(size)
    return Model(adjacency, {home: int(classes[home]) for home in range(0, size, size // particles)})


def scan(model: Model, t: int, runs: int) -> None:
    graph, parameters = model.adjacency, (float(model.lam), float(model.delta))
    for seed in range(runs):
        plain_scan.run(graph.indptr, graph.indices, graph.data, np.array(model.homes), *parameters, t, seed)


def ours(model: Model, t: int, runs: int) -> None:
    simulate(model, t, runs=runs, seed=0, n_jobs=1)


def speed() -> None:
    def row(model: Model, moves: int) -> list[str]:
        t, runs = moves // model.n_particles, max(1, 3_000_000 // moves)
        seconds = in_turns([partial(run, model, t, runs) for run in (scan, ours)], 11)
        rates = [f"{moves * runs / each / 1e6:.1f}" for each in seconds]
        return [str(model.n_particles), f"{moves:,}", *rates, f"{seconds[0] / seconds[1]:.2f}"]

    print_table(
        "Digit1 on one core (the targets are 2 times with 10 labels, and 2.5 times with 100)",
        ["labels", "moves a run", "plain scan, M moves/s", "`simulate`, M moves/s", "ratio"],
        (row(model, moves) for model in map(digit1, (10, 100)) for moves in (30_000, 300_000, 3_000_000)),
    )


def triangles(**options: Any) -> Model:
    return Model(graphs.two_triangles(), {0: "red", 5: "blue"}, **options)


def short() -> None:
    def row(delta: str) -> list[str]:
        moves, model = 2_000_000, triangles(delta=delta)
        seconds = in_turns([partial(ours, model, t, moves // (2 * t)) for t in (8, 1000)], 21)
        return [delta, *(f"{each / moves * 1e9:.1f}" for each in seconds), f"{seconds[0] / seconds[1]:.2f}"]

    print_table(
        "Short runs on the two triangles (the target is a ratio of at most 1.4, with the default Δ)",
        ["Δ", "t = 8, ns a move", "t = 1000, ns a move", "ratio"],
        map(row, ("7/100", "1/4")),
    )


def communities() -> None:
    """Each of 20 graphs gets one run from random starts, and its particles the names that fit best."""
    from scipy.optimize import linear_sum_assignment

    def score(mixing: float, seed: int) -> float:
        adjacency, classes = graphs.random_clustered(size, mixing=mixing, seed=seed)
        starts = np.random.default_rng(seed).choice(size, 4, replace=False).tolist()
        predicted = summarize(Model(adjacency, {}, starts=starts), t, runs=1, seed=seed).frequencies
        overlaps = np.eye(4)[classes].T @ predicted  # an undecided vertex is in no column
        return overlaps[linear_sum_assignment(overlaps, maximize=True)].sum() / size

    def row(mixing: float) -> list[str]:
        scores = [score(mixing, seed) for seed in range(20)]
        return [str(mixing), *(f"{each(scores):.1%}" for each in (np.mean, np.median, np.min))]

    size, t = 128, 100_000
    print_table(
        f"Four planted communities, {size} vertices of degree 16, four particles without homes, t = {t:,}",
        ["share of edges between communities", "vertices right, mean", "median", "worst run"],
        map(row, (0.1, 0.2, 0.3, 0.4, 0.5)),
    )


def _discarding(run: Callable[..., Any], model: Model, t: int, runs: int, n_jobs: int) -> None:
    run(model, t, runs=runs, seed=0, n_jobs=n_jobs)


def threads() -> None:
    """Two processes that share nothing show what the machine can give: virtual cores may share a real one."""

    def row(run: Callable[..., Any], name: str, model: Model, t: int, runs: int) -> list[str]:
        work = partial(_discarding, run, model, t)
        calls: list[Callable[[], Any]] = [
            partial(work, runs, 1),
            partial(work, runs, 2),
            lambda: pair.starmap(work, [(runs // 2, 1)] * 2),
        ]
        one, two, apart = in_turns(calls, 11, time.perf_counter)
        return [
            f"`{run.__name__}`, {name}",
            f"{one:.2f} s",
            f"{two:.2f} s",
            f"{one / two:.2f}",
            f"{one / apart:.2f}",
        ]

    cases = [
        ("Digit1, 10 labels, 128 runs of t = 30,000", digit1(10), 30_000, 128),
        ("20 vertices, 10,000 runs of t = 1000", Model(*graphs.builtin("fig1-stand-in")), 1000, 10_000),
    ]
    with multiprocessing.get_context("spawn").Pool(2) as pair:
        print_table(
            "Wall time (the targets are 1.7 times on two threads, and 0.5 s for the 20 vertices on one)",
            ["work", "one thread", "two threads", "ratio", "ratio of two separate processes"],
            (row(run, *case) for case in cases for run in (simulate, summarize)),
        )


@numba.njit
def _chase(links: np.ndarray, reads: int) -> int:
    place = 0
    for _ in range(reads):
        place = links[place]
    return place


def read_nanoseconds(size: int) -> float:
    """The time of one random read that waits for the last, among `size` bytes."""
    order = 16 * np.random.default_rng(0).permutation(size // 64)
    links = np.zeros(size // 4, np.int32)
    links[order] = np.roll(order, 1)
    return in_turns([partial(_chase, links, 10**6)], 3)[0] * 1e3


def scale() -> None:
    def row(size: int) -> list[str]:
        model, moves = clustered(size, 8), MOVES_PER_VERTEX * size
        seconds = in_turns(
            [partial(run, model, moves // 8, 1) for run in (scan, ours)], 1 + 4 * (size < 10**6)
        )
        touched = 64 * size + 4 * model.adjacency.nnz  # a cache line per vertex, and the arcs
        nanoseconds = [each / moves * 1e9 for each in seconds] + [read_nanoseconds(touched)]
        return [f"{size:,}", f"{touched / 1e6:,.1f} MB", *(f"{each:.0f}" for each in nanoseconds)]

    print_table(
        "8 particles, degree 16, 20 moves per vertex",
        [
            "vertices",
            "memory walked",
            "plain scan, ns a move",
            "`simulate`, ns a move",
            "one random read, ns",
        ],
        map(row, (10**4, 10**5, 10**6)),
    )


def hub() -> None:
    def row(leaves: int) -> list[str]:
        model = Model(nx.star_graph(leaves), {leaf: leaf % 2 for leaf in range(1, 11)}, delta=1e-9)
        steps = {scan: 10**7 // leaves, ours: 300_000}
        seconds = in_turns([partial(run, model, t, 1) for run, t in steps.items()], 3)
        return [f"{leaves:,}", *(f"{s / t * 1e8:,.0f}" for s, t in zip(seconds, steps.values(), strict=True))]

    header = ["leaves", "plain scan, ns a move", "`simulate`, ns a move"]
    print_table("A star with 10 particles that never tire", header, map(row, (1000, 100_000)))


def _million(particles: int) -> list[str]:
    model = clustered(10**6, particles)
    start = time.thread_time()
    sample = simulate(model, MOVES_PER_VERTEX * 10**6 // particles, runs=1, seed=0)
    seconds = time.thread_time() - start
    sample.prediction(1)
    return [f"{particles:,}", f"{peak_bytes() / 1e9:.2f} GB", f"{seconds:.1f} s"]


def memory() -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        print_table(
            "A million vertices: a whole process that makes the graph, runs it and asks a question "
            "(the targets are 1.5 GB and 4 GB)",
            ["rival particles", "peak memory", "the run"],
            fresh.map(_million, (8, 10_000)),
        )


def start_up() -> None:
    def seconds(cache: str, argument: str, repeats: int) -> str:
        command = [str(Path(sys.executable).with_name("pcl")), argument]
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        call = partial(subprocess.run, command, env=environment, check=True, capture_output=True)
        return f"{in_turns([call], repeats, time.perf_counter)[0]:.2f} s"

    with tempfile.TemporaryDirectory() as cache:
        rows = [
            ["`pcl compare`, cold cache", seconds(cache, "compare", 1)],
            ["`pcl compare`, warm cache", seconds(cache, "compare", 3)],
            ["`pcl --help`", seconds(cache, "--help", 5)],
        ]
    for size, particles in ((10**4, 8), (10**6, 10_000)):
        name = f"Ctrl-C on two threads, {size:,} vertices, {particles:,} particles"
        rows.append([name, f"{_interruption(clustered(size, particles)):.2f} s"])
    print_table(
        "Waiting (the targets are 4 s when warm, 0.5 s for help and 1 s for Ctrl-C)",
        ["for", "wall time"],
        rows,
    )


def _interruption(model: Model) -> float:
    """The seconds from a SIGINT until the call is over and its threads have ended."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
    ours(model, 1, 1)
    others, start = threading.active_count(), time.perf_counter() + 3
    threading.Timer(3, signal.raise_signal, [signal.SIGINT]).start()
    with suppress(KeyboardInterrupt):
        summarize(model, 4 * 10**7 // model.n_particles, runs=1000, seed=0, n_jobs=2)
    while threading.active_count() > others:
        time.sleep(0.005)
    return time.perf_counter() - start


def main() -> None:
    parts = (speed, short, communities, threads, scale, hub, memory, start_up)
    sections = {each.__name__: each for each in parts}
    if unknown := set(sys.argv[1:]) - sections.keys():
        sys.exit(f"unknown section {unknown.pop()}; choose from {', '.join(sections)}")
    for particles, t in ((8, 1), (100, 1), (100, 100)):  # compile each layout first
        model = clustered(1000, particles)
        scan(model, 1, 1)
        summarize(model, t, runs=1, seed=0)
    for name in sys.argv[1:] or sections:
        sections[name]()


if __name__ == "__main__":
    main()
