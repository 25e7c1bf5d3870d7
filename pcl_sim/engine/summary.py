"""Per-vertex statistics of an ensemble, in memory that does not grow with the number of runs."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Literal

import numpy as np

from pcl_sim.engine.records import Records
from pcl_theory.compiling import compiled
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count

if TYPE_CHECKING:
    import pandas as pd

_MOST_BYTES = 4 * 2**30
_CELLS_AT_ONCE = 2**23  # a few hundredths of a second, so that Ctrl-C is heard


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """Simulated statistics of the teams. Rows follow `vertices`, and columns ``model.classes``.

    Attributes
    ----------
    vertices : tuple
        The vertices that were asked for; by default ``model.vertices``.
    mean, var : ndarray of shape (vertices, classes)
        The mean and variance over the runs of each team's level.
    visits : ndarray of shape (vertices, classes)
        The mean number of a team's starts and arrivals: counts without their initial 1s; 0 if labelled.
    frequencies : ndarray of shape (vertices, classes)
        The share of runs in which each class was the prediction.
    undecided, reached : ndarray of shape (vertices,)
        The share of runs with a tie, and in which the vertex was visited (1 if labelled).
    histograms : ndarray of shape (vertices, classes, bins), or None
        The number of runs with the team's level in each equal bin of [0, 1], as in `Distribution.bins`.
    mean_steps : float
        Below `t` only under the ε rule.
    """

    model: Model
    t: int
    runs: int
    seed: int | None
    epsilon: Fraction | None
    vertices: tuple[Hashable, ...]
    mean_steps: float
    mean: np.ndarray
    var: np.ndarray
    visits: np.ndarray
    frequencies: np.ndarray
    undecided: np.ndarray
    reached: np.ndarray
    histograms: np.ndarray | None
    kind: Literal["simulated"] = "simulated"

    @property
    def mean_error(self) -> np.ndarray:
        """The standard error of `mean`; NaN for a single run."""
        return np.sqrt(self.var / (self.runs - 1 or np.nan))

    def to_frame(self) -> "pd.DataFrame":
        """Return a tidy table, with a row for each vertex and class."""
        import pandas as pd

        classes = self.model.classes
        return pd.DataFrame(
            {
                "vertex": [vertex for vertex in self.vertices for _ in classes],
                "class": list(classes) * len(self.vertices),
                "mean": self.mean.ravel(),
                "mean_error": self.mean_error.ravel(),
                "var": self.var.ravel(),
                "frequency": self.frequencies.ravel(),
                "undecided": self.undecided.repeat(len(classes)),
                "reached": self.reached.repeat(len(classes)),
            }
        )

    def __repr__(self) -> str:
        return f"<Summary (simulated, {self.runs:,} runs, seed {self.seed}) at t = {self.t} of {self.model}>"


class Tally:
    """Running statistics. Runs are added one by one in order, so rounding is the same however they were split."""

    def __init__(self, model: Model, bins: int | None, vertices: Iterable[Hashable] | None) -> None:
        self._model, self._runs, self._steps = model, 0, 0.0
        self._vertices = model.vertices if vertices is None else tuple(dict.fromkeys(vertices))
        self._bins = 0 if bins is None else as_count(bins, "bins", minimum=1)
        size, classes = len(self._vertices), len(model.classes)
        if 8 * size * classes * (4 + self._bins) > _MOST_BYTES:
            raise ValueError(
                f"a summary of {size:,} vertices and {classes:,} classes would take more than 4 GiB; "
                "choose some with vertices=, or use fewer bins"
            )
        self._rows = np.full(model.n_vertices, -1)
        self._rows[slice(None) if vertices is None else list(map(model.index, self._vertices))] = np.arange(
            size
        )
        self._teams = np.array(model.column_teams)
        self._sizes = np.bincount(self._teams)
        # These hold only the runs that reached the vertex; `summary` adds the others, which are all alike.
        self._reached = np.zeros(size, np.int64)
        self._moments = np.zeros((size, 3, classes))
        self._wins = np.zeros((size, classes + 1), np.int64)
        self._histograms = np.zeros((size, classes, self._bins), np.int64)

    def add(self, records: Records) -> None:
        """Count these runs."""
        self._runs += len(records.steps)
        self._steps += records.steps.sum(dtype=float)
        given = [part.view() for part in (records.ends, records.vertices, records.columns, records.counts)]
        for part in given:
            part.flags.writeable = False  # one compiled signature, whoever made the records
        totals = (self._reached, self._moments, self._wins, self._histograms)
        run = entry = 0
        while entry < len(records.counts):
            run, entry = _add(
                *given, run, entry, self._rows, self._teams, self._sizes, self._sizes.copy(), *totals
            )

    def summary(self, t: int, seed: int | None, epsilon: Fraction | None) -> Summary:
        """Return the statistics of all the runs that were added."""
        model, runs, classes = self._model, self._runs, len(self._sizes)
        homes = self._rows[list(model.homes)]
        homes, teams = homes[homes >= 0], np.array(model.teams)[homes >= 0]
        untouched = np.tile(self._sizes, (len(self._vertices), 1))
        untouched[homes] = 0
        untouched[homes, teams] = 1
        totals = untouched.sum(axis=1, keepdims=True)
        leaders = untouched == untouched.max(axis=1, keepdims=True)
        missed = runs - self._reached
        wins, histograms = self._wins.copy(), self._histograms.copy()
        wins[np.arange(len(wins)), np.where(leaders.sum(axis=1) == 1, leaders.argmax(axis=1), classes)] += (
            missed
        )
        if self._bins:
            places = np.minimum(untouched * self._bins // totals, self._bins - 1)
            histograms[(*np.indices(places.shape, sparse=True), places)] += missed[:, None]
        mean, squares, visits = self._moments.transpose(1, 0, 2)
        gap, share = untouched / totals - mean, (missed / runs)[:, None]
        reached = self._reached / runs
        reached[homes] = 1
        return Summary(
            model=model,
            t=t,
            runs=runs,
            seed=seed,
            epsilon=epsilon,
            vertices=self._vertices,
            mean_steps=float(self._steps / runs),
            mean=mean + share * gap,
            var=squares / runs + share * (1 - share) * gap**2,
            visits=visits / runs,
            frequencies=wins[:, :classes] / runs,
            undecided=wins[:, classes] / runs,
            reached=reached,
            histograms=histograms if self._bins else None,
        )


@compiled()
def _add(
    ends: np.ndarray,
    vertices: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    run: int,
    entry: int,
    rows: np.ndarray,
    teams: np.ndarray,
    sizes: np.ndarray,
    sums: np.ndarray,
    reached: np.ndarray,
    moments: np.ndarray,
    wins: np.ndarray,
    histograms: np.ndarray,
) -> tuple[int, int]:
    """Add some entries from `entry` on, by Welford's method, and return the run and entry that come next."""
    classes, bins = len(sizes), histograms.shape[2]
    for _ in range(1 + _CELLS_AT_ONCE // classes):
        if entry == len(counts):
            break
        while entry == ends[run]:
            run += 1
        vertex, total = vertices[entry], len(teams)
        for team in range(classes):
            sums[team] = sizes[team]
        while entry < ends[run] and vertices[entry] == vertex:
            sums[teams[columns[entry]]] += counts[entry] - 1
            total, entry = total + counts[entry] - 1, entry + 1
        row = rows[vertex]
        if row < 0:
            continue
        reached[row] += 1
        weight, best, winner = 1 / reached[row], 0, classes
        for team in range(classes):
            level = sums[team] / total
            gap = level - moments[row, 0, team]
            moments[row, 0, team] += gap * weight
            moments[row, 1, team] += gap * (level - moments[row, 0, team])
            moments[row, 2, team] += sums[team] - sizes[team]
        for team in range(classes):
            winner = team if sums[team] > best else classes if sums[team] == best else winner
            best = max(best, sums[team])
            if bins:
                histograms[row, team, min(sums[team] * bins // total, bins - 1)] += 1
        wins[row, winner] += 1
    return run, entry
