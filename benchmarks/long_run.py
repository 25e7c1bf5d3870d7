"""How many long runs end near a mean-field limit: ``python -m benchmarks.long_run [--scale 1]``."""

import argparse
import math
import time

from benchmarks.measuring import print_header, print_row
from pcl_sim import graphs, limit_shares, simulate
from pcl_theory import Model, long_run

RUNS = {
    "two-triangles": {10**6: 500},
    "fig1-stand-in": {10**4: 2000, 10**6: 500, 10**8: 30},
}
"""For each graph, the number of runs of each length."""


def percentage(share: float, runs: int) -> str:
    """Write a share of the runs, and their number."""
    return f"{share:.1%} ({round(share * runs):,})"


def main() -> None:
    """Print a row for each graph and length."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of runs")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    print_header(
        "graph", "stable limits", "`long_run` (CPU s)", "t", "runs", "within 0.05", "communities swapped"
    )
    for name, lengths in RUNS.items():
        model, start = Model(*graphs.builtin(name)), time.process_time()
        limits = long_run(model)
        found = name, sum(limit.stable for limit in limits), f"{time.process_time() - start:.1f}"
        for t, count in lengths.items():
            runs = math.ceil(count * arguments.scale)
            shares = limit_shares(simulate(model, t, runs=runs, seed=0, n_jobs=arguments.jobs), limits)
            swapped = shares.outcomes.get("red and blue swap communities", 0)
            figures = percentage(shares.converged, runs), percentage(swapped, runs)
            print_row(*found, f"{t:,}", f"{runs:,}", *figures)


if __name__ == "__main__":
    main()
