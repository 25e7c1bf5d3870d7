"""`verify` and the reachable chain, beside one vertex's exact law: ``python -m benchmarks.statements``."""

from collections.abc import Callable
from functools import partial

import networkx as nx

from benchmarks.measuring import in_turns, print_table
from pcl_theory import Model, reachable_chain, solve, verify

MODEL = Model(nx.barbell_graph(3, 0), {0: "red", 5: "blue"}, delta="1/4")
REPEATS = 3


def vertex_law(t: int) -> None:
    solve(MODEL, t).domination(2)


def matrix(t: int) -> object:
    return reachable_chain(MODEL, t).matrix


def drn(t: int) -> str:
    return reachable_chain(MODEL, t).to_drn()


CASES: list[tuple[str, Callable[[int], object], int]] = [
    ("one vertex's exact law", vertex_law, 11),
    *(("`verify`", partial(verify, MODEL), t) for t in (5, 7, 10)),
    ("the chain as a SciPy matrix", matrix, 10),
    ("the chain as DRN text", drn, 8),
]


def main() -> None:
    for _, call, _ in CASES:  # load the compiled kernels
        call(3)
    seconds = in_turns([partial(call, t) for _, call, t in CASES], REPEATS)
    print_table(
        "The two triangles with Δ = 1/4",
        ["question", "t", "CPU s", "in multiples of the first"],
        (
            [name, t, f"{own:.2f}", f"{own / seconds[0]:.1f}"]
            for (name, _, t), own in zip(CASES, seconds, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
