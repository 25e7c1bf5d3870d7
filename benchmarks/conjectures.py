"""The speed of `check_claim`: ``python -m benchmarks.conjectures [--beside FOLDER] [--six]``.

Alone it refutes three conjectures, and proves a true claim on `small_models(5)`, or with ``--six`` on all
1,738 models of up to 6 vertices. ``--beside FOLDER`` takes a checkout of release 0.2.0, and times that claim
in both on a seeded sample of each family.
"""

import argparse
import itertools
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import networkx as nx

from benchmarks.measuring import print_table
from pcl_theory import Solution
from pcl_theory.conjectures import check_claim, small_models
from pcl_theory.symbolic import assert_nonnegative

_JOBS = 2
# The most vertices, which is also t; the size of the sample; the largest ratio of times that is allowed.
_TARGETS = [(5, 40, 1.5), (6, 24, 1 / 3)]


def nearest_label_gains_with_lam(solution: Solution) -> None:
    model = solution.model
    red, blue = (nx.shortest_path_length(nx.Graph(model.adjacency), home) for home in model.homes)
    for vertex in map(model.index, model.unlabelled):
        if red[vertex] != blue[vertex]:
            nearest = "red" if red[vertex] < blue[vertex] else "blue"
            assert_nonnegative(solution.prediction(vertex).prob(nearest).diff())


def means_are_monotone_along_even_steps(solution: Solution) -> None:
    if solution.t >= 4 and solution.t % 2 == 0:
        for vertex in solution.model.unlabelled:
            a, b, c = (solution.at(solution.t - back).domination(vertex).mean() for back in (4, 2, 0))
            assert_nonnegative((b - a) * (c - b))


def neighbours_are_correlated(solution: Solution) -> None:
    model = solution.model
    for u, v in itertools.combinations(model.unlabelled, 2):
        if model.adjacency[u, v]:
            assert_nonnegative(solution.covariance(u, v))


def mean_levels_keep_lemma_3(solution: Solution) -> None:
    lowest = Fraction(1, 3 + solution.t // 2)
    for vertex in solution.model.unlabelled:
        law = solution.domination(vertex)
        assert lowest <= min(law)
        assert max(law) <= 1 - lowest
        assert_nonnegative(law.mean() - lowest)


def refutations() -> Iterator[list[object]]:
    for claim in (
        nearest_label_gains_with_lam,
        means_are_monotone_along_even_steps,
        neighbours_are_correlated,
    ):
        start = time.perf_counter()
        case = check_claim(claim, small_models(5), 5).counterexample
        seconds = time.perf_counter() - start
        assert case is not None
        model = case.model
        edges = " ".join(f"{u}–{v}" for u, v in nx.Graph(model.adjacency).edges)
        yield [claim.__name__, edges, model.homes, case.t, model.lam, model.delta, f"{seconds:.1f}"]


def proofs(size: int) -> Iterator[list[object]]:
    start = time.perf_counter()
    report = check_claim(mean_levels_keep_lemma_3, small_models(size), size, n_jobs=_JOBS)
    yield [size, report.n_models, size, report.holds, f"{time.perf_counter() - start:.0f}"]


def sample_seconds(size: int, count: int) -> float:
    """The CPU time of the proof on a sample. A first, short search loads the kernels that it needs."""
    models = random.Random(0).sample(small_models(size), count)
    check_claim(mean_levels_keep_lemma_3, models, 3, delta=1)
    start = time.process_time()
    assert check_claim(mean_levels_keep_lemma_3, models, size).holds
    return time.process_time() - start


def ratios(release: Path) -> Iterator[list[object]]:
    """Each tree runs this very file, in a process of its own, and both at once."""
    for size, count, target in _TARGETS:
        command = [sys.executable, str(Path(__file__).resolve()), "--sample", str(size), str(count)]
        runs = [
            subprocess.Popen(command, env={**os.environ, "PYTHONPATH": str(tree)}, stdout=subprocess.PIPE)
            for tree in (release.resolve(), Path(__file__).resolve().parents[1])
        ]
        before, now = (float(run.communicate()[0]) for run in runs)
        yield [size, count, f"{before:.1f}", f"{now:.1f}", f"{now / before:.2f}", f"{target:.2f}"]


def main() -> None:
    """Print the time to refute three conjectures and to prove a claim, or the ratios to the release."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--six", action="store_true")
    parser.add_argument("--beside", type=Path, metavar="FOLDER")
    parser.add_argument("--sample", type=int, nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.sample:
        print(sample_seconds(*options.sample))
    elif options.beside:
        header = ["vertices and t", "models", "release, CPU s", "now, CPU s", "ratio", "target"]
        print_table("A proof on a sample of each family", header, ratios(options.beside))
    else:
        check_claim(neighbours_are_correlated, small_models(4), 2)  # compiles the kernels
        header = ["conjecture", "edges", "homes", "t", "λ", "Δ", "seconds"]
        print_table("Refutations, in one process", header, refutations())
        header = ["vertices", "models", "t", "holds", "seconds"]
        print_table(f"A proof, in {_JOBS} processes", header, proofs(6 if options.six else 5))


if __name__ == "__main__":
    main()
