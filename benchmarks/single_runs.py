"""`check_moves` and `fit_lambda` on the karate club: ``python -m benchmarks.single_runs [--quick]``.

The runs come from the gallery's NumPy simulator, which shares no code with the check.
"""

import argparse
import statistics
import sys
import time

import networkx as nx
import numpy as np

from benchmarks.gallery.batch import Batch
from benchmarks.gallery.bugs import GALLERY
from benchmarks.measuring import print_header, print_row
from pcl_sim import trajectory
from pcl_sim.testing import ConformanceError, check_moves
from pcl_theory import Model, paths

_CLUB = Model(nx.karate_club_graph(), {0: "red", 33: "blue"})
_RUNS, _STEPS, _TIMED_STEPS, _MOST_SECONDS = 1000, 2000, 100_000, 5
_TRIES, _LENGTHS = 3, (2_000, 20_000)


def speed() -> bool:
    """Print the time for one long run, and return whether it meets the target."""
    positions = [state.positions for state in trajectory(_CLUB, _TIMED_STEPS, seed=0)]
    start = time.process_time()
    check_moves(_CLUB, positions)
    seconds = time.process_time() - start
    print(f"check_moves on {_TIMED_STEPS:,} steps: {seconds:.1f} CPU seconds; the target is {_MOST_SECONDS}")
    return seconds <= _MOST_SECONDS


def right_runs() -> bool:
    """Print the false alarms and the coverage of the interval, and return whether both are as promised."""
    model = _CLUB.replace(lam="7/10")
    runs = Batch.positions(model, _STEPS, _RUNS, 0)
    p_values = np.array([check_moves(model, run, alpha=1e-300) for run in runs])
    low, high = np.transpose([paths.fit_lambda(model, run).interval for run in runs])
    covered = np.mean((low <= 0.7) & (high >= 0.7))
    print(f"\n{_RUNS:,} right runs of {_STEPS:,} steps at λ = 0.7:")
    print(
        *(f"{np.sum(p_values <= alpha)} fail at alpha = {alpha:g}" for alpha in (1e-6, 0.01, 0.1)), sep=", "
    )
    print(f"the 95% interval holds λ in {covered:.1%}, and is {np.median(high - low):.3f} wide (median)")
    return p_values.min() > 1e-6 and 0.93 <= covered <= 0.97


def steps_to_catch(simulator: type[Batch], model: Model, simulated: Model) -> str:
    """Return the median step at which the runs of a simulator fail, in words."""
    for length in _LENGTHS:
        runs, steps = simulator.positions(simulated, length, _TRIES, 0), []
        for run in runs:
            try:
                check_moves(model, run)
                steps.append(np.inf)
            except ConformanceError as error:
                steps.append(error.t)
        if (median := statistics.median(steps)) < np.inf:
            return f"{median:,}"
    return (
        "no effect" if np.array_equal(runs, Batch.positions(model, length, _TRIES, 0)) else f"over {length:,}"
    )


def wrong_runs() -> None:
    """Print when each bug is caught; what the plain club misses is tried on one that brings out more."""
    graph = nx.DiGraph(nx.karate_club_graph())
    graph.add_edges_from((vertex, vertex, {"weight": 3}) for vertex in range(0, 34, 3))
    graph.remove_edges_from([(1, 2), (5, 6), (31, 32)])
    harder = Model(graph, {0: "red", 33: "blue", 32: "blue"}, delta="1/6")
    print()
    print_header(
        f"bug; the median step of {_TRIES} runs", "the club", "with loops, arcs, a team-mate, Δ = 1/6"
    )
    for lam in ("1/2", "7/10"):
        print_row(f"λ = {lam} for 3/5", steps_to_catch(Batch, _CLUB, _CLUB.replace(lam=lam)), "")
    for wrong in GALLERY:
        plain, other = (model.replace(rules=wrong.shown_by) for model in (_CLUB, harder))
        found = steps_to_catch(wrong, plain, plain)
        print_row(wrong.__doc__, found, "" if found[0].isdigit() else steps_to_catch(wrong, other, other))


def main() -> None:
    """Print the figures; the exit status is 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="only the time, without the minutes of statistics"
    )
    quick, met = parser.parse_args().quick, [speed()]
    if not quick:
        met.append(right_runs())
        wrong_runs()
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
