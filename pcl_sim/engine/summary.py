"""Per-vertex statistics of an ensemble, in memory that does not grow with the number of runs."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Literal

import numpy as np

from pcl_sim.engine.records import Records
from pcl_theory.problem.checks import chosen_vertices
from pcl_theory.problem.errors import InputValueError, worded
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.runtime.compiling import compiled

if TYPE_CHECKING:
    import pandas as pd

_MOST_BYTES = 4 * 2**30
_CELLS_AT_ONCE = 2**23  # a few hundredths of a second, so that Ctrl-C is heard


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """Simulated statistics of each team on each vertex, as `summarize` returns them.

    The arrays are read-only. Their rows follow `vertices`, and their columns ``model.classes``.

    Parameters
    ----------
    model : Model
        The problem.
    t : int
        The number of steps; under the ε rule, the most that a run could take.
    runs : int
        The number of runs.
    seed : int or None
        The seed that repeats the runs; None for counts from elsewhere.
    epsilon : Fraction or None
        The ε of the stop rule, if there was one.
    vertices : tuple
        The vertices that were asked for; by default ``model.vertices``.
    mean_steps : float
        The mean length of a run, which is below `t` only under the ε rule.
    mean, var : ndarray of shape (vertices, classes)
        The mean and variance over the runs of each team's level (eq. 3, summed over the team).
    visits : ndarray of shape (vertices, classes)
        The mean number of a team's starts and arrivals: counts without their initial 1s; 0 if labelled.
    frequencies : ndarray of shape (vertices, classes)
        The share of runs in which each class was the prediction.
    undecided, reached : ndarray of shape (vertices,)
        The share of runs with a tie, and in which the vertex was visited (1 if labelled).
    histograms : ndarray of shape (vertices, classes, bins), or None
        The number of runs with the team's level in each equal bin of [0, 1], as in `Distribution.bins`.
    kind : "simulated"
        Every figure is a statistic of runs, and not exact.

    See Also
    --------
    summarize : Makes a summary.
    Sample.summary : The summary of runs that were kept.

    Examples
    --------
    >>> from pcl_sim import summarize
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> summarize(model, 1, runs=10, seed=0).undecided.tolist()
    [0.0, 1.0, 0.0]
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

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __setstate__(self, fields: dict[str, object]) -> None:
        vars(self).update(fields)
        self.__post_init__()

    @property
    def mean_error(self) -> np.ndarray:
        """The standard error of `mean`; NaN for a single run."""
        return np.sqrt(self.var / (self.runs - 1 or np.nan))

    def to_frame(self) -> "pd.DataFrame":
        """Return the statistics as a tidy table.

        Returns
        -------
        pandas.DataFrame
            A row for each vertex and class, with the columns vertex, class, mean, mean_error, var,
            frequency, undecided and reached.
        """
        import pandas as pd

        return pd.DataFrame({**name_columns(self.vertices, self.model.classes), **figure_columns(self)})

    def __repr__(self) -> str:
        return f"<Summary (simulated, {self.runs:,} runs, seed {self.seed}) at t = {self.t} of {self.model}>"


def name_columns(vertices: Sequence[Hashable], classes: Sequence[Hashable]) -> dict[str, list[Hashable]]:
    """Return the columns that name the rows of a summary's table."""
    return {"vertex": [vertex for vertex in vertices for _ in classes], "class": [*classes] * len(vertices)}


def figure_columns(summary: Summary) -> dict[str, np.ndarray]:
    """Return its other columns."""
    classes = len(summary.model.classes)
    return {
        "mean": summary.mean.ravel(),
        "mean_error": summary.mean_error.ravel(),
        "var": summary.var.ravel(),
        "frequency": summary.frequencies.ravel(),
        "undecided": summary.undecided.repeat(classes),
        "reached": summary.reached.repeat(classes),
    }


class RunningSummary:
    """Running statistics. Runs are added one by one in order, so they round alike however they were split.

    `expected` has the right team for each of `vertices`, or -1 where no team is right; `accuracy` needs it.
    """

    def __init__(
        self,
        model: Model,
        bins: int | None,
        vertices: Iterable[Hashable] | None,
        expected: np.ndarray | None = None,
    ) -> None:
        vertices = chosen_vertices(model, vertices)
        self._model, self._runs, self._steps = model, 0, 0.0
        self._vertices = model.vertices if vertices is None else vertices
        self._bins = 0 if bins is None else as_count(bins, "bins", minimum=1)
        size, classes = len(self._vertices), len(model.classes)
        if 8 * max(size, 1) * classes * (4 + 2 * self._bins) > _MOST_BYTES:
            raise InputValueError(
                f"a summary of {size:,} vertices and {classes:,} classes would take more than 4 GiB; "
                "choose some with "
                + worded("vertices=, or use fewer bins", "--vertex", simulate="--vertex, or use fewer --bins")
            )
        indices = slice(None) if vertices is None else list(map(model.index, self._vertices))
        self._rows = np.full(model.n_vertices, -1)
        self._rows[indices] = np.arange(size)
        self._teams = np.array(model.column_teams)
        self._sizes = np.bincount(self._teams)
        # These hold only the runs that reached the vertex; `summary` adds the others, which are all alike.
        self._reached = np.zeros(size, np.int64)
        self._moments = np.zeros((size, 3, classes))
        self._wins = np.zeros((size, classes + 1), np.int64)
        # Edges and the insides of bins take turns.
        self._histograms = np.zeros((size, classes, self._bins and 2 * self._bins + 1), np.int64)
        self._expected = np.full(size, -1) if expected is None else expected
        # Per run, the vertices that are right, less those that are right before anybody comes.
        self._gains = self._squared_gains = 0

    def add(self, records: Records) -> None:
        """Count these runs."""
        self._runs += len(records.steps)
        self._steps += records.steps.sum(dtype=float)
        given = [part.view() for part in (records.ends, records.vertices, records.columns, records.counts)]
        for part in given:
            part.flags.writeable = False  # one compiled signature, whoever made the records
        gains = np.zeros(len(records.steps), np.int64)
        fixed = (self._rows, self._teams, self._sizes, self._expected, int(winners(self._sizes)))
        totals = (self._reached, self._moments, self._wins, self._histograms, gains)
        run = entry = 0
        while entry < len(records.counts):
            run, entry = _add(tuple(given), run, entry, fixed, self._sizes.copy(), totals)
        self._gains += int(gains.sum())
        self._squared_gains += int(gains @ gains)

    def accuracy(self) -> tuple[float, float]:
        """Return the mean and the variance, over runs, of the share of `vertices` predicted as expected."""
        size, runs = len(self._vertices), self._runs
        unearned = int(np.sum(self._expected == winners(self._sizes)))
        variance = (self._squared_gains * runs - self._gains**2) / (runs * size) ** 2
        return (unearned * runs + self._gains) / (runs * size), variance

    def summary(self, t: int, seed: int | None, epsilon: Fraction | None) -> Summary:
        """Return the statistics of all the runs that were added."""
        model, runs, classes = self._model, self._runs, len(self._sizes)
        homes = self._rows[list(model.homes)]
        teams = np.array(model.teams[: len(homes)], int)[homes >= 0]
        homes = homes[homes >= 0]
        untouched = np.tile(self._sizes, (len(self._vertices), 1))
        untouched[homes] = 0
        untouched[homes, teams] = 1
        totals = untouched.sum(axis=1, keepdims=True)
        missed = runs - self._reached
        wins, histograms = self._wins.copy(), self._histograms.copy()
        wins[np.arange(len(wins)), winners(untouched)] += missed
        if self._bins:
            places = 2 * (untouched * self._bins // totals) + (untouched * self._bins % totals > 0)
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
            histograms=_edges_shared(histograms) if self._bins else None,
        )


def _edges_shared(cells: np.ndarray) -> np.ndarray:
    """Share the runs on each edge between its two bins, as `Distribution.bins` does."""
    on_edges, bins = cells[..., ::2], cells.shape[-1] // 2
    to_the_right = (on_edges + (2 * np.arange(bins + 1) <= bins)) // 2
    to_the_right[..., 0], to_the_right[..., -1] = on_edges[..., 0], 0
    return cells[..., 1::2] + to_the_right[..., :-1] + (on_edges - to_the_right)[..., 1:]


def winners(sums: np.ndarray) -> np.ndarray:
    """Return the team with the strictly largest sum on the last axis, or the number of teams for a tie."""
    highest = sums == sums.max(axis=-1, keepdims=True)
    return np.where(highest.sum(axis=-1) == 1, highest.argmax(axis=-1), sums.shape[-1])


@compiled()
def _add(
    given: tuple, run: int, entry: int, fixed: tuple, sums: np.ndarray, totals: tuple
) -> tuple[int, int]:
    """Add some entries from `entry` on, by Welford's method, and return the run and entry that come next."""
    ends, vertices, columns, counts = given
    rows, teams, sizes, expected, unvisited_winner = fixed
    reached, moments, wins, histograms, gains = totals
    classes, bins = len(sizes), histograms.shape[2] // 2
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
                place, rest = divmod(sums[team] * bins, total)
                histograms[row, team, 2 * place + (rest > 0)] += 1
        wins[row, winner] += 1
        gains[run] += int(winner == expected[row]) - int(unvisited_winner == expected[row])
    return run, entry
