"""How much work a fit is: the length of its runs, its limits, and its progress."""

from pcl_theory.problem.errors import InputValueError, worded
from pcl_theory.runtime.progress import Progress

PAPER_MOVES_PER_VERTEX = 500  # rivals each have a count to build up, so they settle later than teams

_MOST_RUNS = 10**6
_MOST_MOVES = 10**12


def steps_for(moves_per_vertex: int, n_vertices: int, n_particles: int) -> int:
    """Return the steps in which all particles together make that many moves per vertex, rounded up."""
    return (int(moves_per_vertex) * n_vertices + n_particles - 1) // n_particles


def check_workload(n_runs: int, steps: int, n_particles: int) -> None:
    """Refuse a fit that could not finish."""
    if n_runs > _MOST_RUNS:
        raise InputValueError(f"n_runs is {n_runs:,}, and the limit is {_MOST_RUNS:,}; take fewer runs")
    if int(n_runs) * steps * n_particles > _MOST_MOVES:
        raise InputValueError(
            f"{n_runs:,} runs of {steps:,} steps by {n_particles:,} particles pass the limit of "
            f"{_MOST_MOVES:,} moves; lower "
            + worded("n_runs, steps or moves_per_vertex", "--runs or --steps")
        )


def stage(progress: Progress | None, first: int, last: int, total: int) -> Progress | None:
    """Return the progress function of a stage that takes the whole from `first` to `last` of `total`."""
    return progress and (lambda done, size: progress(first + (last - first) * done // size, total))
