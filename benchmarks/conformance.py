"""The power of the conformance kit: ``python -m benchmarks.conformance [--seeds 100]``.

Every wrong simulator of the gallery must be caught, and the real one must pass under every seed.
Times are CPU seconds, shrinking included.
"""

import argparse
import statistics
import sys
import time

import numpy as np

from benchmarks import rare_events
from benchmarks.gallery import plain
from benchmarks.gallery.bugs import GALLERY
from benchmarks.measuring import print_header, print_row
from pcl_sim import simulate
from pcl_sim.testing import ConformanceError, check_simulator
from pcl_sim.testing.trials import Simulator
from pcl_theory import Model

_TRAJECTORIES = 2000


def real(model: Model, t: int, runs: int, seed: int) -> np.ndarray:
    """Our own simulator."""
    return simulate(model, t, runs=runs, seed=seed).counts


def in_brief(error: ConformanceError) -> str:
    """Describe the shrunk case in one table cell."""
    return f"V = {error.model.n_vertices}, K = {error.model.n_particles}, t = {error.t}"


def catch_gallery(seeds: int) -> bool:
    """Print the table of wrong simulators, and return whether all were caught under all seeds."""
    print_header("bug", f"caught, of {seeds} seeds", "longest time (s)", "shrunk model, first seed")
    complete = True
    for wrong in GALLERY:
        errors, seconds = [], []
        for seed in range(seeds):
            start = time.process_time()
            try:
                check_simulator(wrong.run, rules=wrong.shown_by, seed=seed)
            except ConformanceError as error:
                errors.append(error)
            seconds.append(time.process_time() - start)
        complete &= len(errors) == seeds
        shrunk = in_brief(errors[0]) if errors else ""
        print_row(wrong.__doc__, len(errors), f"{max(seconds):.1f}", shrunk)
    return complete


def pass_right(name: str, run: Simulator, seeds: int) -> bool:
    """Print a row on how a right simulator fares, and return whether it always passed."""
    moves, seconds = [], []
    for seed in range(seeds):
        start = time.process_time()
        try:
            moves.append(check_simulator(run, seed=seed).moves)
        except ConformanceError as error:
            print(f"seed {seed}: {error}", file=sys.stderr)
        seconds.append(time.process_time() - start)
    figures = f"{statistics.median(seconds):.1f}", f"{statistics.median(moves or [0]):,.0f}"
    print_row(name, f"{len(moves)} of {seeds}", *figures)
    return len(moves) == seeds


def reach() -> None:
    """Print how often the strategies reach what is rare."""
    print()
    print_header("event", f"share of {_TRAJECTORIES:,} trajectories")
    for event, share in rare_events.shares(_TRAJECTORIES).items():
        print_row(event, f"{share:.0%}")


def main() -> None:
    """Print the tables; the exit status is 1 if a wrong simulator passed or a right one failed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100, help="for the real simulator")
    parser.add_argument("--gallery-seeds", type=int, default=3, help="for each wrong one")
    arguments = parser.parse_args()
    check_simulator(real, effort=0.01)  # compiles the kernels
    caught = catch_gallery(arguments.gallery_seeds)
    print()
    print_header("right simulator", "seeds passed", "median time (s)", "median moves")
    passed = [
        pass_right("`simulate`", real, arguments.seeds),
        pass_right("pure Python, in `Fraction`s", plain.run, 1),
    ]
    reach()
    sys.exit(not (caught and all(passed)))


if __name__ == "__main__":
    main()
