"""What a user's own dynamics cost: ``python -m benchmarks.variants``.

The model is the two triangles with Δ = 1/4. Times are CPU seconds, beside the paper's compiled engines.
"""

import time
from collections.abc import Callable
from functools import partial

from benchmarks.measuring import in_turns, print_header, print_row
from pcl_sim import simulate
from pcl_sim.testing import check_simulator
from pcl_theory import Model, solve
from tests.examples import triangles
from tests.sim.testing.batch import Batch
from tests.sim.testing.variants import CostlyBatch, OwnLambdaBatch, PowerBatch, lambdas_for
from tests.variants import Costly, Power

_TASKS: dict[str, Callable[[Model], object]] = {
    "exact law at t = 7": lambda model: solve(model, 7).vertex_laws(),
    "100,000 runs to t = 7": lambda model: simulate(model, 7, runs=100_000, seed=0, n_jobs=1),
    "one run to t = 20,000": lambda model: simulate(model, 20_000, runs=1, seed=0, n_jobs=1),
}


def main() -> None:
    """Print the table."""
    papers = triangles(delta="1/4")
    models = [papers, *(papers.replace(dynamics=each) for each in (Power(), lambdas_for(papers), Costly()))]
    print_header("seconds", "the paper's", "`Power`", "`OwnLambda`", "`Costly`")
    for name, task in _TASKS.items():
        task(papers)  # compiles the kernels
        seconds = in_turns([partial(task, model) for model in models], 1, time.process_time)
        print_row(name, *(f"{each:.2g}" for each in seconds))
    checks = [
        partial(check_simulator, Batch.run),
        partial(check_simulator, PowerBatch.run, dynamics=Power()),
        partial(check_simulator, OwnLambdaBatch.run, dynamics=lambdas_for),
        partial(check_simulator, CostlyBatch.run, dynamics=Costly()),
    ]
    seconds = in_turns(checks, 1, time.process_time)
    print_row("`check_simulator` of a NumPy simulator", *(f"{each:.2g}" for each in seconds))


if __name__ == "__main__":
    main()
