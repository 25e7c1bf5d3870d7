"""How much work a fit is: the length of its runs, its limits, and its progress."""

from pcl_theory.answers.result import Progress
from pcl_theory.problem.errors import InputValueError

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
            f"{_MOST_MOVES:,} moves; lower n_runs, steps or moves_per_vertex"
        )


class Stages:
    """One measure of progress, from 0 to `total`, for the search for neighbours and then the runs."""

    def __init__(self, progress: Progress | None, total: int) -> None:
        self._progress, self._total, self._searched = progress, int(total), 0

    def searched(self, done: int, total: int) -> None:
        """Report on the search, which takes the first half."""
        self._searched = self._total // 2 * done // total
        if self._progress:
            self._progress(self._searched, self._total)

    def simulated(self, done: int, total: int) -> None:
        """Report on the runs, which take the rest."""
        if self._progress:
            self._progress(self._searched + (self._total - self._searched) * done // total, self._total)
