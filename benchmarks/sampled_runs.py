"""Questions about whole runs, simulated: ``python -m benchmarks.sampled_runs [RUNS]``.

Each is timed beside the runs themselves, by default 100,000 to t = 100, in CPU seconds. The target for
`count` with a built-in condition is at most 5 times the runs.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import networkx as nx

from benchmarks.measuring import in_turns, print_table
from pcl_sim import Sample, graphs, simulate
from pcl_theory import Model, paths

STEPS, VERTEX = 100, 2
MODELS = {
    "two triangles, Δ = 1/4": Model(graphs.two_triangles(), {0: "red", 5: "blue"}, delta="1/4"),
    "karate club": Model(nx.karate_club_graph(), {0: "red", 33: "blue"}),
}
QUESTIONS: dict[str, Callable[[Sample], Any]] = {
    "`count(capture(2))`": lambda s: s.count(paths.capture(VERTEX)),
    "`count(exhaustion(0))`": lambda s: s.count(paths.exhaustion(0)),
    "`count(stop_rule(0.05))`": lambda s: s.count(paths.stop_rule(0.05)),
    "`count`, with a lambda": lambda s: s.count(lambda a, b: a.prediction(VERTEX) != b.prediction(VERTEX)),
    "`history`, at 3 steps": lambda s: s.history(lambda state: state.prediction(VERTEX), [10, 50, STEPS]),
}


def rows(runs: int) -> Iterator[tuple[str, str, str, str]]:
    for name, model in MODELS.items():
        make = partial(simulate, model, STEPS, runs=runs, seed=0)
        sample = make()
        seconds = in_turns([make, *(partial(ask, sample) for ask in QUESTIONS.values())], repeats=2)
        for question, own in zip(["the runs", *QUESTIONS], seconds, strict=True):
            yield name, question, f"{own:.2f}", f"{own / seconds[0]:.1f}"


if __name__ == "__main__":
    header = ["graph", "question", "seconds", "in times of the runs"]
    print_table(
        "Simulated questions about whole runs", header, rows(int(sys.argv[1]) if sys.argv[1:] else 10**5)
    )
