"""What a variant costs: ``python -m benchmarks.variants``.

Each is timed in turns with the paper's rules, in CPU seconds on one core.
"""

import math
import subprocess
import sys
import time
from functools import partial

from benchmarks.gallery.dynamics import LocalCostly, LocalLambda, LocalPower, Power, SharedTies, Urn
from benchmarks.measuring import in_turns, print_table
from pcl_sim import graphs, simulate
from pcl_theory import Dynamics, Model, solve

_VARIANTS = (LocalPower(), LocalLambda(), LocalCostly(), Urn(), SharedTies())
_START = """
import time
from benchmarks.gallery.dynamics import *
from pcl_sim import graphs, simulate
from pcl_theory import Model
karate = Model(*graphs.builtin("karate"))
simulate(karate.replace(dynamics=LocalCostly()), 10, runs=1)  # loads the kernel
start = time.process_time()
simulate(karate.replace(dynamics={}), 10, runs=1)
print(time.process_time() - start)
"""


class Uncompiled(Dynamics):
    def attraction(self, mine: int, total: int) -> int:
        return math.comb(total, 2) // math.comb(total - mine + 2, 2) + 1


def seconds(models: list[Model], t: int, runs: int, repeats: int) -> list[float]:
    for model in models:
        simulate(model, 1, runs=1, seed=0)  # compiles
    return in_turns([partial(simulate, model, t, runs=runs, seed=0, n_jobs=1) for model in models], repeats)


def ratios(name: str, target: str, model: Model, t: int, runs: int) -> list[str]:
    papers, *others = seconds([model, *(model.replace(dynamics=each) for each in _VARIANTS)], t, runs, 3)
    nanoseconds = papers / (t * runs * model.n_particles) * 1e9
    return [name, target, f"{nanoseconds:.0f} ns a move", *(f"{each / papers:.1f}" for each in others)]


def exact_ratios(model: Model) -> list[str]:
    def law(model: Model, t: int) -> object:
        return solve(model, t).domination(2)

    models = [model, *(model.replace(dynamics=each) for each in _VARIANTS)]
    for each in models:
        law(each, 4)  # compiles
    papers, *others = in_turns([partial(law, each, 11) for each in models], 3, time.process_time)
    name = "two triangles, the exact law at t = 11"
    return [name, "3", f"{papers:.2f} s", *(f"{each / papers:.1f}" for each in others)]


def start(variant: Dynamics) -> list[str]:
    command = [sys.executable, "-c", _START.format(variant)]
    return [f"`{variant}`", f"{float(subprocess.check_output(command)):.2f} s"]


def main() -> None:
    """Print the tables."""
    karate, (adjacency, classes) = Model(*graphs.builtin("karate")), graphs.random_clustered(10_000)
    large = Model(adjacency, {home: int(classes[home]) for home in range(0, 10_000, 1000)})
    triangles = Model(graphs.two_triangles(), {0: "red", 5: "blue"}, delta="1/4")
    cases = [
        ("karate club, t = 1,000,000", "3", karate, 10**6, 1),
        ("10 particles on 10,000 vertices, t = 20,000", "5", large, 20_000, 3),
        ("10 particles on 10,000 vertices, t = 200,000", "5", large, 200_000, 1),
        ("two triangles, 100,000 runs to t = 7", "", triangles, 7, 100_000),
    ]
    print_table(
        "Local methods: times the paper's rules",
        ["work", "target", "the paper's", *(f"`{type(each).__name__}`" for each in _VARIANTS)],
        [exact_ratios(triangles), *(ratios(*case) for case in cases)],
    )
    print_table(
        "The first run of a new variant in a process, with our kernels cached (the target is 2 s)",
        ["variant", "time"],
        map(start, (LocalPower(3), SharedTies())),
    )
    slow = {"a local method that Numba cannot compile": Uncompiled(), "a method of a whole state": Power()}
    times = seconds([karate.replace(dynamics=each) for each in slow.values()], 3000, 1, 1)
    print_table(
        "In Python: the karate club, t = 3000",
        ["variant", "µs a move"],
        ([name, f"{each / 6000 * 1e6:.0f}"] for name, each in zip(slow, times, strict=True)),
    )


if __name__ == "__main__":
    main()
