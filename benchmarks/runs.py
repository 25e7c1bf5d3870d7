"""Questions about whole runs, solved exactly: ``python -m benchmarks.runs [T]``.

The model is the two triangles with Δ = 1/4, and each function is a plain lambda about vertex 2. Times are CPU
seconds. Storm runs to the step T, by default 10, and needs the ``bench`` extra.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks.measuring import in_turns, print_table
from pcl_sim import graphs
from pcl_theory import Model, Solution, State, solve

MODEL = Model(graphs.two_triangles(), {0: "red", 5: "blue"}, delta="1/4")
VERTEX, EARLY = 2, 4


def red(state: State) -> bool:
    return state.prediction(VERTEX) == "red"


def changes(before: State, after: State) -> bool:
    return before.prediction(VERTEX) != after.prediction(VERTEX)


QUESTIONS: dict[str, Callable[[Solution], Any]] = {
    "one vertex's law": lambda s: s.domination(VERTEX),
    "`history`, at steps 4 and t": lambda s: s.history(red, [EARLY, s.t]),
    "`history`, at every step": lambda s: s.history(red, range(s.t + 1)),
    "`count`": lambda s: s.count(changes),
    "`first_passage`": lambda s: s.first_passage(lambda before, after: red(before) and not red(after)),
    "`given` at step 4, then the law at t": lambda s: s.given(red, at=EARLY).domination(VERTEX),
    "`given` at t, then the law at step 4": lambda s: s.given(red).at(EARLY).domination(VERTEX),
    "`likeliest_path`": lambda s: s.likeliest_path(lambda state: state.prediction(VERTEX) == "blue"),
}


def beside_one_law(t: int) -> Iterator[tuple[str, str, str]]:
    def answer(ask: Callable[[Solution], Any], steps: int) -> None:
        ask(solve(MODEL, steps))

    for ask in QUESTIONS.values():
        answer(ask, EARLY)  # loads the kernels
    seconds = in_turns([partial(answer, ask, t) for ask in QUESTIONS.values()], repeats=3)
    for name, own in zip(QUESTIONS, seconds, strict=True):
        yield name, f"{own:.2f}", f"{own / seconds[0]:.1f}"


def beside_storm(t: int) -> Iterator[tuple[Any, ...]]:
    from benchmarks import storm

    cases: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "P(red at steps 4 and t)": (
            lambda: solve(MODEL, t).history(red, [EARLY, t]).prob((True, True)),
            partial(storm.leads_twice, MODEL, t, VERTEX, EARLY),
        ),
        "the mean number of changes": (
            lambda: solve(MODEL, t).count(changes).mean(),
            partial(storm.mean_changes, MODEL, t, VERTEX),
        ),
    }
    for name, (ours, theirs) in cases.items():
        start = time.thread_time()
        expected, seconds = theirs(), time.thread_time() - start
        [own] = in_turns([ours], repeats=3)
        yield name, t, f"{seconds:.1f}", f"{own:.3f}", f"{seconds / own:.0f}", ours() == expected


if __name__ == "__main__":
    print_table("At t = 11", ["question", "seconds", "in laws of one vertex"], beside_one_law(11))
    header = ["question", "t", "Storm s", "ours s", "ratio", "equal"]
    print_table("Beside Storm", header, beside_storm(int(sys.argv[1]) if sys.argv[1:] else 10))
