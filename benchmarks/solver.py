"""The figures of docs/performance.md: ``python -m benchmarks.solver``.

Name parts to run only those. Each figure comes from a process of its own on one core. The time runs from
the model to the law of particle 0's level on vertex 2, after a small solve that loads the kernels; the
memory is the process's peak. Needs the ``bench`` extra and Linux.
"""

import argparse
import math
import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import networkx as nx

from benchmarks.measuring import in_turns, peak_bytes, print_table
from pcl_sim import graphs
from pcl_theory import Model

VERTEX = 2
MODELS = {
    "path": Model(graphs.path(5), {0: "red", 4: "blue"}),
    "two triangles": Model(graphs.two_triangles(), {0: "red", 5: "blue"}),
    "karate": Model(graphs.karate(), {0: "red", 33: "blue"}),
}
TWINS = {
    **{f"complete graph on {n}": Model(nx.complete_graph(n), {0: "red", 1: "blue"}) for n in (12, 20, 100)},
    "two 10-cliques and a bridge": Model(nx.barbell_graph(10, 0), {0: "red", 19: "blue"}),
}
TIRING = MODELS["two triangles"].replace(delta="1/4")
TRUTH = {1: "red", 2: "red", 3: "blue", 4: "blue"}
STORM_STEPS = {"exact": (20, 11, 4), "float": (24, 13, 4)}
OTHER_GRAPHS = {
    "two triangles, Δ = 1/100": (MODELS["two triangles"].replace(delta="1/100"), 12),
    "two triangles, Δ = 1/4": (TIRING, 11),
    "3 × 3 grid": (
        Model(nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, 3)), {0: "red", 8: "blue"}),
        9,
    ),
    "Petersen": (Model(nx.petersen_graph(), {0: "red", 7: "blue"}), 7),
}
REACH_STEPS = {"exact": (26, 13, 5), "float": (30, 15, 5)}

Rows = Iterator[tuple[Any, ...]]


class Measured(NamedTuple):
    law: Any
    seconds: float
    megabytes: float


def ours(model: Model, t: int, arithmetic: Any, keep: int | None = None, symmetry: bool = True) -> Any:
    from pcl_theory import solve

    return solve(model, t, arithmetic=arithmetic, keep=keep, symmetry=symmetry).domination(VERTEX, particle=0)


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
        for small in (
            (MODELS["path"], TWINS["complete graph on 12"]) if solver is not storm else [MODELS["path"]]
        ):
            solver(small.replace(lam=model.lam), 3, *arguments)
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
    """Beside Storm"""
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
    cases = [(name, MODELS[name], arithmetic, t) for name, arithmetic, t in _cases(STORM_STEPS)]
    cases += [(name, model, "float", t) for name, (model, t) in OTHER_GRAPHS.items()]
    for name, model, arithmetic, t in cases:
        theirs, mine = (measure(solver, model, t, arithmetic) for solver in (storm, ours))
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


def storms_engines() -> Rows:
    """Storm's engines on the two triangles at t = 8, in floats, for at most a minute each"""
    from benchmarks.storm import one_probability

    yield "engine", "seconds"
    for engine in ("sparse", "dd", "hybrid"):
        process = multiprocessing.get_context("spawn").Process(
            target=one_probability, args=(MODELS["two triangles"], 8, VERTEX, engine)
        )
        start = time.perf_counter()
        process.start()
        process.join(60)
        if process.is_alive():
            yield engine, "over 60"
        else:
            yield engine, "failed" if process.exitcode else f"{time.perf_counter() - start:.1f}"
        process.kill()


def merging_limit() -> Rows:
    """The float pass on the two triangles at t = 13, beside merging as many keys and nothing else"""
    from unittest import mock

    from pcl_theory.engines.hash_table import HashTable

    solve_once, add = partial(ours, MODELS["two triangles"], 13, "float"), HashTable.add
    chunks: dict[HashTable, list[Any]] = {}

    def add_and_keep(table: HashTable, entries: Any, *share: float) -> Any:
        if share:  # else the table is growing
            chunks.setdefault(table, []).append(entries.copy())
        return add(table, entries, *share)

    def merge_only() -> None:
        for table, own in chunks.items():
            fresh = HashTable(1, table.size + max(map(len, own)), lambda memory: None)
            for chunk in own:
                fresh.add(chunk)

    with mock.patch.object(HashTable, "add", add_and_keep):
        solve_once()
    transitions = sum(len(chunk) for own in chunks.values() for chunk in own)
    yield "loop", "million transitions a second"
    for name, seconds in zip(
        ("the solver", "merging alone"), in_turns([solve_once, merge_only], 5), strict=True
    ):
        yield name, f"{transitions / seconds / 1e6:.0f}"


def reach() -> Rows:
    """Reach"""
    yield "graph", "arithmetic", "t", "seconds", "MB"
    for name, arithmetic, t in _cases(REACH_STEPS):
        mine = measure(ours, MODELS[name], t, arithmetic)
        yield name, arithmetic, t, f"{mine.seconds:.1f}", f"{mine.megabytes:.0f}"


def symbolic() -> Rows:
    """Symbolic λ on the two triangles with Δ = 1/4, beside Storm's parametric mode"""
    import sympy

    lam = sympy.Symbol("lam")
    model = TIRING.replace(lam=lam)
    yield "t", "Storm s", "ours s", "ratio", "equal"
    theirs, mine = (measure(solver, model, 9, "exact") for solver in (storm, ours))
    equal = {x: sympy.Poly(sympy.sympify(p), lam, domain="QQ") for x, p in theirs.law.items()} == dict(
        mine.law
    )
    yield 9, f"{theirs.seconds:.1f}", f"{mine.seconds:.2f}", f"{theirs.seconds / mine.seconds:.0f}", equal
    yield 11, "", f"{measure(ours, model, 11, 'exact').seconds:.2f}", "", ""


def questions() -> Rows:
    """Exact questions on the two triangles with Δ = 1/4 at t = 11"""
    from pcl_theory import first_passage, paths, solve

    calls = {
        "`domination(2)`": lambda: solve(TIRING, 11).domination(VERTEX),
        "`accuracy`": lambda: solve(TIRING, 11).accuracy(TRUTH),
        "`territory`": lambda: solve(TIRING, 11).territory(),
        "`covariance(2, 3)`": lambda: solve(TIRING, 11).covariance(2, 3),
        "the accuracy by `law`": lambda: solve(TIRING, 11).law(lambda state: state.accuracy(TRUTH)),
        "the same, vectorized": lambda: solve(TIRING, 11).law(lambda s: s.accuracy(TRUTH), vectorized=True),
        "first passage, `stop_rule(0.05)`": lambda: first_passage(TIRING, 11, paths.stop_rule(0.05)),
        "first passage, `exhaustion(0)`": lambda: first_passage(TIRING, 11, paths.exhaustion(0)),
        "first passage, `capture(2, 1)`": lambda: first_passage(TIRING, 11, paths.capture(2, 1)),
    }
    yield "question", "seconds", "in laws of one vertex"
    seconds = in_turns(list(calls.values()), repeats=3)
    yield from (
        (name, f"{own:.2f}", f"{own / seconds[0]:.1f}") for name, own in zip(calls, seconds, strict=True)
    )


def twins() -> Rows:
    """Graphs with twins"""
    yield "graph", "arithmetic", "t", "seconds", "MB"
    for name, model in TWINS.items():
        for arithmetic, t in (("exact", 7), ("float", 9), ("float", 10)):
            mine = measure(ours, model, t, arithmetic)
            yield name, arithmetic, t, f"{mine.seconds:.1f}", f"{mine.megabytes:.0f}"


def without_twins() -> Rows:
    """What the search for twins costs where there are none"""
    yield "graph", "t", "time with `symmetry=True` over that without"
    for name, t in (("path", 20), ("two triangles", 11)):
        calls = [partial(ours, MODELS[name], t, "float", None, symmetry) for symmetry in (True, False)]
        on, off = in_turns(calls, repeats=9)
        yield name, t, f"{on / off:.2f}"


def _threaded(case: str, n_jobs: int) -> None:
    from pcl_theory import estimate, solve

    match case:
        case "two triangles, float, t = 14":
            solution = solve(MODELS["two triangles"], 14, arithmetic="float", n_jobs=n_jobs)
        case "two triangles, exact, t = 13":
            solution = solve(MODELS["two triangles"], 13, n_jobs=n_jobs)
        case "complete graph on 12, float, t = 9":
            solution = solve(TWINS["complete graph on 12"], 9, arithmetic="float", n_jobs=n_jobs)
        case _:
            solution = estimate(Model(*graphs.builtin("fig1-stand-in")), 60, n_jobs=n_jobs)
    solution.domination(VERTEX)


def threads() -> Rows:
    """Two threads on one question, beside two processes on one each"""
    yield "case", "one thread, s", "gain of two threads", "gain of two processes", "share"
    cases = (
        "two triangles, float, t = 14",
        "two triangles, exact, t = 13",
        "complete graph on 12, float, t = 9",
    )
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        for case in (*cases, "estimate, stand-in for Fig. 1, t = 60"):

            def both(case: str = case) -> None:
                list(pool.map(_threaded, [case] * 2, [1] * 2))

            calls: list[Callable[[], None]] = [partial(_threaded, case, 1), partial(_threaded, case, 2), both]
            one, two, apart = in_turns(calls, repeats=3, clock=time.perf_counter)
            yield case, f"{one:.1f}", f"{one / two:.2f}", f"{2 * one / apart:.2f}", f"{apart / two / 2:.0%}"


def pruning() -> Rows:
    """Pruning on the path"""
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
    """The estimate on the stand-in for Fig. 1 at t = 1000, beside 100,000 runs"""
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


def _estimated(model: Model, t: int) -> Any:
    from pcl_theory import estimate

    return estimate(model, t).vertex_laws(model.unlabelled[::8])


def many_particles() -> Rows:
    """The estimate on `clustered` with 8 particles at t = 100, beside 100,000 runs"""
    from pcl_sim import simulate

    graph, _ = graphs.builtin("clustered")
    model = Model(graph, {16 * k: k // 2 for k in range(8)})
    mine, sample = measure(_estimated, model, 100), simulate(model, 100, runs=100_000, seed=0)
    pairs = [(law.map(lambda row: row[0] / sum(row)), sample.domination(v)) for v, law in mine.law.items()]
    gaps = [abs(a.mean() - b.mean()) / math.hypot(a.mean_error(), b.mean_error()) for a, b in pairs]
    yield (
        "vertices",
        "seconds",
        "MB",
        "largest gap of a mean, in standard errors",
        "largest Kolmogorov distance",
    )
    distance = max(_kolmogorov(a, b.map(float)) for a, b in pairs)
    yield len(pairs), f"{mine.seconds:.0f}", f"{mine.megabytes:.0f}", f"{max(gaps):.1f}", f"{distance:.3f}"


def _kolmogorov(first: Any, second: Any) -> float:
    gap = largest = 0.0
    for value in sorted({*first, *second}):
        gap += first.get(value, 0) - second.get(value, 0)
        largest = max(largest, abs(gap))
    return largest


def main() -> None:
    exact = (
        compilation,
        beside_storm,
        storms_engines,
        merging_limit,
        symbolic,
        questions,
        reach,
        twins,
        without_twins,
        threads,
    )
    parts = {part.__name__: part for part in (*exact, pruning, growth, estimation, many_particles)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), type=parts.__getitem__)
    for part in parser.parse_args().parts or parts.values():
        rows = part()
        print_table(str(part.__doc__), next(rows), rows)


if __name__ == "__main__":
    main()
