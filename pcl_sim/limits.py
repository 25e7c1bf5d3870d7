"""Which mean-field limit each long run approaches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csgraph

from pcl_sim.engine import Sample
from pcl_theory.display.tables import Column, Table, Tabular
from pcl_theory.meanfield import Limit, Limits, long_run
from pcl_theory.meanfield.frozen import SUPPORTED_RULES
from pcl_theory.meanfield.limit import leading_columns
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_fraction
from pcl_theory.problem.support import Support

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SUPPORT = Support("limit_shares", **SUPPORTED_RULES)
_MOST_COUNTS = 2**29  # what `Sample.counts` holds


@dataclass(frozen=True, eq=False, repr=False)
class LimitShares(Tabular):
    """Simulated runs, each matched with the nearest mean-field limit.

    Parameters
    ----------
    sample : Sample
        The runs.
    limits : Limits
        The limits that they are matched with.
    tolerance : float
        The largest difference of levels at which a run is close to a limit.
    distances : ndarray, runs × limits
        The largest difference between a run's levels and a limit's. On a vertex whose visits stop in
        the limit, so that its levels are open, the run's visits per step stand in for the difference.
    nearest : ndarray of shape (runs,)
        The index of each run's nearest limit. A limit that is unstable counts only within `tolerance`.
    """

    sample: Sample
    limits: Limits
    tolerance: float
    distances: np.ndarray
    nearest: np.ndarray

    @property
    def close(self) -> np.ndarray:
        """Whether each run is within `tolerance` of its nearest limit."""
        return self.distances[np.arange(self.sample.runs), self.nearest] <= self.tolerance

    @property
    def shares(self) -> np.ndarray:
        """Per limit, the share of runs to which it is the nearest."""
        return np.bincount(self.nearest, minlength=len(self.limits)) / self.sample.runs

    @property
    def intervals(self) -> np.ndarray:
        """A 95% confidence interval for each of `shares` (Clopper and Pearson), limits × 2."""
        from scipy.stats import binomtest

        hits = np.bincount(self.nearest, minlength=len(self.limits))
        return np.array([binomtest(int(count), self.sample.runs).proportion_ci() for count in hits])

    @property
    def close_shares(self) -> np.ndarray:
        """Per limit, the share of runs to which it is the nearest and within `tolerance`."""
        return np.bincount(self.nearest[self.close], minlength=len(self.limits)) / self.sample.runs

    @property
    def converged(self) -> float:
        """The share of runs within `tolerance` of a limit."""
        return float(self.close.mean())

    @cached_property
    def descriptions(self) -> tuple[str, ...]:
        """Per limit, who ends with which community, in words."""
        communities = _communities(self.limits)
        return tuple(_outcome(limit, communities) for limit in self.limits)

    @property
    def outcomes(self) -> dict[str, float]:
        """The share of runs for each of the `descriptions`, the largest first."""
        runs = Counter(self.descriptions[at] for at in self.nearest)
        return {outcome: count / self.sample.runs for outcome, count in runs.most_common()}

    def plot(self, ax: "Axes | Sequence[Axes] | np.ndarray | None" = None, **options: Any) -> np.ndarray:
        """Draw the limits over histograms of the runs, with a panel for each vertex.

        Parameters
        ----------
        ax : Axes or sequence of Axes, optional
            Where to draw; by default in a new figure.
        **options
            The options of `pcl_sim.plots.plot_limits`, such as `vertices`.

        Returns
        -------
        ndarray of Axes
            The panels.
        """
        from pcl_sim.plots.limits import plot_limits

        return plot_limits(self, ax, **options)

    def table(self) -> Table:
        """A row for each limit that some run is nearest to."""
        ends, runs, t = self.intervals, self.sample.runs, self.sample.t
        columns = [
            Column("limit", int),
            Column("nearest", self.shares.item, write=".1%"),
            Column("interval", lambda at: "{:.1%} to {:.1%}".format(*ends[at]), heading="95% interval"),
            Column("close", self.close_shares.item, heading=f"within {self.tolerance:g}", write=".1%"),
            Column("outcome", self.descriptions.__getitem__),
        ]
        rest = "; the others are on their way, or approach one that is not listed" * (self.converged < 1)
        notes = [f"In {share:.1%} of runs {outcome}." for outcome, share in self.outcomes.items()]
        notes.append(f"{self.converged:.1%} of runs are within {self.tolerance:g} of a limit{rest}.")
        title = f"{runs:,} simulated runs of t = {t:,}, by their nearest mean-field limit"
        return Table(
            columns, np.flatnonzero(self.shares).tolist(), title=title, notes=notes, kind="simulated"
        )

    def _fields(self) -> dict[str, Any]:
        sample = self.sample
        names = ("tolerance", "shares", "intervals", "close_shares", "converged", "descriptions", "outcomes")
        setting = {"kind": sample.kind, "steps": sample.t, "runs": sample.runs, "seed": sample.seed}
        return setting | {name: getattr(self, name) for name in names}


def limit_shares(sample: Sample, limits: Limits | None = None, *, tolerance: float = 0.05) -> LimitShares:
    """Match each run of a sample with the mean-field limit that it is nearest to.

    Parameters
    ----------
    sample : Sample
        Long runs, from `simulate`, of a model that `long_run` serves.
    limits : Limits, optional
        By default ``long_run(sample.model)``.
    tolerance : float, default 0.05
        A run is *close* to a limit if no level differs by more than this.

    Returns
    -------
    LimitShares
        Each run's nearest limit, and the share of the runs that each limit gets.

    See Also
    --------
    pcl_theory.long_run : Find the limits.

    Examples
    --------
    >>> from pcl_sim import graphs, simulate
    >>> from pcl_theory import Model
    >>> sample = simulate(Model(*graphs.builtin("two-triangles")), 100_000, runs=10, seed=0)
    >>> limit_shares(sample).outcomes
    {'the particles keep their own communities': 1.0}
    """
    if not isinstance(sample, Sample):
        raise InputTypeError(
            f"sample must be what simulate(model, t, runs=...) returns, not {type(sample).__name__}"
        )
    _SUPPORT.require(sample.model)
    check_runs(sample.model, sample.runs)
    tolerance = checked_tolerance(tolerance)
    limits = long_run(sample.model) if limits is None else limits
    if not isinstance(limits, Limits):
        raise InputTypeError(f"limits must be what long_run(model) returns, not {type(limits).__name__}")
    if limits.model != sample.model:
        raise InputValueError(
            f"the limits and the sample belong to different models: {limits.model}, {sample.model}"
        )
    if not limits:
        raise InputValueError("no limit was found to match the runs with; try long_run with more searches")
    counts = sample.counts
    distances = np.column_stack([_distances(counts, limit, sample.t) for limit in limits])
    unstable = np.array([limit.stability == "unstable" for limit in limits])
    # No distance exceeds 1, so adding 1 puts a limit behind all the others.
    nearest = np.where(unstable & (distances > tolerance), distances + 1, distances).argmin(axis=1)
    distances.flags.writeable = nearest.flags.writeable = False
    return LimitShares(sample, limits, tolerance, distances, nearest)


def check_runs(model: Model, runs: int) -> None:
    """Refuse more runs than can be matched with limits."""
    most = _MOST_COUNTS // (model.n_vertices * model.n_columns)
    if runs > most:
        raise InputValueError(
            f"on this graph at most {most:,} runs can be matched with limits, as their counts take 4 GiB; "
            "make fewer runs"
        )


def checked_tolerance(tolerance: Number) -> float:
    """Return a tolerance on levels as a float, or say why it is not one."""
    if not 0 < as_fraction(tolerance, "tolerance") <= 1:
        raise InputValueError(f"tolerance must lie in (0, 1], not {tolerance}")
    return float(as_fraction(tolerance))


def _distances(counts: np.ndarray, limit: Limit, t: int) -> np.ndarray:
    """Where the limit's visits stop, and so its levels are open, a run differs by its visits per step."""
    totals = counts.sum(axis=2, keepdims=True)
    rates = np.minimum(1, (counts - 1) / max(t, 1))
    return np.where(np.isnan(limit.levels), rates, np.abs(counts / totals - limit.levels)).max(axis=(1, 2))


def _communities(limits: Limits) -> list[int | None]:
    """Per vertex, the class whose homes are strictly the nearest, in arcs; None on a labelled vertex."""
    model = limits.model
    homes, teams = np.array(model.homes), np.array(model.teams)
    distances = [
        csgraph.dijkstra(model.adjacency, indices=homes[teams == team], unweighted=True, min_only=True)
        for team in range(len(model.classes))
    ]
    closest = leading_columns(-np.column_stack(distances).clip(max=model.n_vertices))
    return [None if index in model.home_columns else team for index, team in enumerate(closest)]


def _outcome(limit: Limit, communities: list[int | None]) -> str:
    """A class takes another's community if it gets more of its vertices than any other class does."""
    classes, winners = limit.model.classes, leading_columns(limit.team_levels)
    votes = np.zeros((len(classes), len(classes)))
    for community, winner in zip(communities, winners, strict=True):
        if community is not None and winner is not None:
            votes[community, winner] += 1
    takers = {own: int(row.argmax()) for own, row in enumerate(votes) if row.max() > row[own]}
    if not takers:
        return "the particles keep their own communities"
    events = []
    for own, taker in takers.items():
        if takers.get(taker) != own:
            events.append(f"{classes[taker]} takes the community of {classes[own]}")
        elif own < taker:
            events.append(f"{classes[own]} and {classes[taker]} swap communities")
    return ", and ".join(events)
