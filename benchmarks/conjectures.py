"""The figures of docs/conjectures.md: ``python -m benchmarks.conjectures [--six]``.

On six vertices the true claim is checked on every 40th model, or with ``--six`` on all.
"""

import itertools
import sys
import time
from collections.abc import Iterator
from fractions import Fraction

import networkx as nx

from benchmarks.measuring import print_table
from pcl_theory import Solution
from pcl_theory.conjectures import check_claim, small_models
from pcl_theory.symbolic import assert_nonnegative

_JOBS = 2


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


def proofs(spacing: int) -> Iterator[list[object]]:
    for size, models in ((5, small_models(5)), (6, small_models(6)[spacing // 2 :: spacing])):
        start = time.perf_counter()
        report = check_claim(mean_levels_keep_lemma_3, models, size, n_jobs=_JOBS)
        yield [size, report.n_models, size, report.holds, f"{time.perf_counter() - start:.0f}"]


def main() -> None:
    """Print the time to refute three conjectures, and to prove a claim."""
    check_claim(neighbours_are_correlated, small_models(4), 2)  # compiles the kernels
    header = ["conjecture", "edges", "homes", "t", "λ", "Δ", "seconds"]
    print_table("Refutations, in one process", header, refutations())
    header = ["vertices", "models", "t", "holds", "seconds"]
    print_table(f"A proof, in {_JOBS} processes", header, proofs(1 if "--six" in sys.argv else 40))


if __name__ == "__main__":
    main()
