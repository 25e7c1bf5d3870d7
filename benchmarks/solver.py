"""The solver beside Storm, its reach, pruning, growth, and the estimate: ``python -m benchmarks.solver``.

Name parts to run only those. Each figure comes from a process of its own on one core. The time runs from
the model to the law of particle 0's level on vertex 2, after a small solve that loads the kernels; the
memory is the process's peak. Needs the ``bench`` extra and Linux.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

from benchmarks.measuring import peak_bytes, print_table
from pcl_sim import graphs
from pcl_theory import Model

VERTEX = 2
MODELS = {
    "path": Model(graphs.path(5), {0: "red", 4: "blue"}),
    "two triangles": Model(graphs.two_triangles(), {0: "red", 5: "blue"}),
    "karate": Model(graphs.karate(), {0: "red", 33: "blue"}),
}
STORM_STEPS = {"exact": (20, 11, 4), "float": (24, 13, 4)}
REACH_STEPS = {"exact": (26, 13, 5), "float": (30, 15, 5)}

Rows = Iterator[tuple[Any, ...]]


class Measured(NamedTuple):
    law: Any
    seconds: float
    megabytes: float


def ours(model: Model, t: int, arithmetic: Any, keep: int | None = None) -> Any:
    from pcl_theory import solve

    return solve(model, t, arithmetic=arithmetic, keep=keep).domination(VERTEX, particle=0)


def storm(model: Model, t: int, arithmetic: str) -> Any:
    from benchmarks.storm import domination

    return domination(model, t, VERTEX, exact=arithmetic == "exact")


def measure(solver: Callable[..., Any], model: Model, t: int, *arguments: Any, warm: bool = True) -> Measured:
    """Run one solve in a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_timed, solver, model, t, arguments, warm).result()


def _timed(solver: Callable[..., Any], model: Model, t: int, arguments: Any, warm: bool) -> Measured:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    if warm:
        solver(MODELS["path"].replace(lam="1/2"), 3, *arguments)
    start = time.perf_counter()
    law = solver(model, t, *arguments)
    seconds = time.perf_counter() - start
    return Measured(law, seconds, peak_bytes() / 1e6)


def _cases(steps: dict[str, tuple[int, int, int]]) -> Iterator[tuple[str, str, int]]:
    for arithmetic, times in steps.items():
        yield from ((name, arithmetic, t) for name, t in zip(MODELS, times, strict=True))


def compilation() -> Rows:
    """The first answer of a process, imports included"""
    yield "kernels", "seconds"
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        for kernels in ("compiled", "from the cache"):
            yield kernels, f"{measure(ours, MODELS['path'], 3, 'exact', warm=False).seconds:.1f}"
        del os.environ["NUMBA_CACHE_DIR"]


def beside_storm() -> Rows:
    """Beside Storm (targets: 10 times in exact mode, 20 in float; at most Storm's memory plus 300 MB)"""
    yield (
        "graph",
        "arithmetic",
        "t",
        "Storm s",
        "ours s",
        "ratio",
        "Storm MB",
        "ours MB",
        "largest difference",
    )
    for name, arithmetic, t in _cases(STORM_STEPS):
        theirs, mine = (measure(solver, MODELS[name], t, arithmetic) for solver in (storm, ours))
        gap = max(abs(theirs.law.get(x, 0) - mine.law.get(x, 0)) for x in {*theirs.law, *mine.law})
        times = f"{theirs.seconds:.1f}", f"{mine.seconds:.2f}", f"{theirs.seconds / mine.seconds:.0f}"
        yield (
            name,
            arithmetic,
            t,
            *times,
            f"{theirs.megabytes:.0f}",
            f"{mine.megabytes:.0f}",
            f"{gap * 1.0:.0g}",
        )


def reach() -> Rows:
    """Reach (target: 60 s and 8 GB)"""
    yield "graph", "arithmetic", "t", "seconds", "MB"
    for name, arithmetic, t in _cases(REACH_STEPS):
        mine = measure(ours, MODELS[name], t, arithmetic)
        yield name, arithmetic, t, f"{mine.seconds:.1f}", f"{mine.megabytes:.0f}"


def pruning() -> Rows:
    """Pruning on the path (target at t = 30: 20 s, and less than 2% missing)"""
    yield "t", "keep", "seconds", "MB", "missing"
    for t, keep in [(30, 10**5), (30, 3 * 10**5), (30, 10**6), (40, 10**6), (60, 10**6)]:
        mine = measure(ours, MODELS["path"], t, "float", keep)
        yield t, f"{keep:,}", f"{mine.seconds:.1f}", f"{mine.megabytes:.0f}", f"{mine.law.missing:.2%}"


def growth() -> Rows:
    """Growth with t, V and K on cycles with evenly spaced homes"""
    from pcl_theory import solve

    yield "V", "K", "t", "unreduced states at t", "float ms", "exact ms"
    by_time = [(6, 2, t) for t in (8, 12, 16)]
    by_size = [(size, 2, 12) for size in (8, 12, 24, 48)]
    by_particles = [(12, k, 6) for k in (2, 3, 4)]
    for size, k, t in by_time + by_size + by_particles:
        model = Model(graphs.cycle(size), {size * n // k: n for n in range(k)})
        seconds = (measure(ours, model, t, arithmetic).seconds for arithmetic in ("float", "exact"))
        yield size, k, t, f"{solve(model, t).state_counts()[-1]:,}", *(f"{x * 1e3:,.0f}" for x in seconds)


def estimation() -> Rows:
    """The estimate on the stand-in for Fig. 1 at t = 1000 (target: 120 s, and 0.03 from 100,000 runs)"""
    from pcl_sim import simulate
    from pcl_theory import estimate

    model, vertices = Model(graphs.fig1_stand_in(), {6: "red", 18: "blue"}), (4, 11, 16)
    sample = simulate(model, 1000, runs=100_000, seed=0)
    estimate(model, 3).domination(4)
    yield "seed", "seconds", *(f"distance at {vertex}" for vertex in vertices), "worth, in runs"
    for seed in range(3):
        start, estimated = time.perf_counter(), estimate(model, 1000, seed=seed)
        laws = [(estimated.domination(vertex), sample.domination(vertex)) for vertex in vertices]
        seconds = time.perf_counter() - start
        worth = sum(runs.var() for _, runs in laws) / sum(law.mean_error() ** 2 for law, _ in laws)
        distances = (f"{_kolmogorov(*pair):.3f}" for pair in laws)
        yield seed, f"{seconds:.0f}", *distances, f"{round(worth, -3):,.0f}"


def _kolmogorov(first: Any, second: Any) -> float:
    gap = largest = 0.0
    for value in sorted({*first, *second}):
        gap += first.get(value, 0) - second.get(value, 0)
        largest = max(largest, abs(gap))
    return largest


def main() -> None:
    parts = {part.__name__: part for part in (compilation, beside_storm, reach, pruning, growth, estimation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), type=parts.__getitem__)
    for part in parser.parse_args().parts or parts.values():
        rows = part()
        print_table(str(part.__doc__), next(rows), rows)


if __name__ == "__main__":
    main()
