"""`long_run`: many searches, and the distinct limits that they find."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from pcl_theory.answers import readout
from pcl_theory.meanfield.frozen import SUPPORT, FrozenChains, MeanFieldMap
from pcl_theory.meanfield.guesses import admissible, fresh_guesses, neighbouring_guesses
from pcl_theory.meanfield.limit import Limit, Limits, leading_columns
from pcl_theory.meanfield.search import Iterate, find_fixed_point
from pcl_theory.meanfield.stability import classify, ties_of
from pcl_theory.meanfield.stationary import Unsolved
from pcl_theory.problem.checks import require_model, require_number
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.runtime.progress import Progress

_DEFAULT_SEARCHES = (4, 64)
_MOST_SEARCHES = 100_000
_FIRST_SEARCHES = 5
_DEFAULT_WORK = 2_000_000
_SAME_LIMIT = 1e-5
_ATTRACTION_RADII = {"stable": 0.05, "unresolved": 0.3}  # the flow zigzags widely around a tie
_PERTURBATION = 0.01
_ORDER = ("stable", "neutral", "unresolved", "unstable")


def long_run(
    model: Model,
    *,
    searches: int | None = None,
    seed: int = 0,
    guesses: Iterable[ArrayLike] = (),
    progress: Progress | None = None,
) -> Limits:
    """Return the fixed points of the mean-field dynamics: the levels that runs can approach as t → ∞.

    With the levels frozen, each particle is a finite chain on (position, energy), whose long-run visit
    shares π give new levels π_i^k / Σ_u π_i^u. A limit reproduces itself. The list may be incomplete.

    Parameters
    ----------
    model : Model
        It needs a number for λ, and a home for each particle. A variant may replace local methods, if its
        `attraction` depends only on the level and its `owns` differs from the paper's only on ties.
    searches : int, optional
        How many starting points to try, up to 100,000: by default 64, and down to 4 for a large model.
    seed : int, default 0
        For the random starting points.
    guesses : iterable of array-like, each V × columns
        More starting points, as levels or counts, such as ``sample.counts`` of some long runs.
    progress : callable, optional
        Called with (searches done, searches).

    Returns
    -------
    Limits
        The distinct limits that were found, stable ones first.

    See Also
    --------
    pcl_sim.limit_shares : How many simulated runs approach each limit.

    Examples
    --------
    A lone particle visits each vertex in proportion to its degree:

    >>> [limit] = long_run(Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red"}, lam=0))
    >>> limit.visit_shares.round(9).ravel().tolist(), limit.stability
    ([0.25, 0.5, 0.25], 'stable')
    """
    require_model(model)
    require_number(model, "long_run")
    SUPPORT.require(model)
    generator = np.random.default_rng(as_count(seed, "seed"))
    chains = FrozenChains(model)
    if searches is None:
        searches = int(np.clip(_DEFAULT_WORK // chains.transitions, *_DEFAULT_SEARCHES))
    given = [admissible(chains, _checked_guess(model, guess)) for guess in guesses]
    own = as_count(searches, "searches", minimum=0 if given else 1)
    if own > _MOST_SEARCHES:
        raise InputValueError(f"searches is {own:,}, and the limit is {_MOST_SEARCHES:,}; take fewer")
    fixed_points = _FixedPoints(chains, generator)
    fresh = fresh_guesses(chains, generator)
    total = own + len(given)
    for done in range(total):
        if done >= own:
            guess = given[done - own]
        elif fixed_points.variations and done >= _FIRST_SEARCHES and done % 2 == 1:
            # The first searches cover the main arrangements; later, every other one tries a variation.
            guess = fixed_points.variations.popleft()
        else:
            guess = next(fresh)
        fixed_points.search(guess)
        if progress:
            progress(done + 1, total)
    found = (replace(limit, searches=fixed_points.hits[limit]) for _, limit in fixed_points.entries)
    limits = tuple(sorted(found, key=lambda limit: _ORDER.index(limit.stability)))
    return Limits(model, limits, total, dict(fixed_points.unresolved), fixed_points.trapped)


class _FixedPoints:
    """The distinct fixed points so far, and guesses that are near them."""

    def __init__(self, chains: FrozenChains, generator: np.random.Generator) -> None:
        self._chains, self._generator = chains, generator
        self.entries: list[tuple[Iterate, Limit]] = []
        self.hits: Counter[Limit] = Counter()
        self.unresolved: Counter[str] = Counter()
        self.variations: deque[np.ndarray] = deque()
        self.trapped = False

    def search(self, guess: np.ndarray, *, patient: bool = False) -> None:
        mean_field = MeanFieldMap(self._chains, self._generator)
        known = partial(self._attractor_near, mean_field)
        try:
            limit = self._limit_at(mean_field, find_fixed_point(mean_field, guess, known, patient=patient))
            self.hits[limit] += 1
            if limit.stability == "unstable" and not patient:
                perturbed = guess + _PERTURBATION * self._generator.random(guess.shape)
                self.search(admissible(self._chains, perturbed), patient=True)
        except Unsolved as failure:
            self.unresolved[str(failure)] += 1
        self.trapped |= mean_field.trapped

    def _attractor_near(self, mean_field: MeanFieldMap, point: Iterate) -> Iterate | None:
        """A known attracting limit with the same owners, so near that the flow will reach it."""
        for known, limit in self.entries:
            same_owners = np.array_equal(known.ownership > 0, point.ownership > 0)
            radius = _ATTRACTION_RADII.get(limit.stability, 0)
            if same_owners and _distance(mean_field, point, limit) < radius:
                return known
        return None

    def _limit_at(self, mean_field: MeanFieldMap, point: Iterate) -> Limit:
        """The known limit at this point, or else a new one."""
        for known, limit in self.entries:
            if known is point or _distance(mean_field, point, limit) < _SAME_LIMIT:
                return limit
        contested, limit = mean_field.contested, _describe(mean_field, point)
        self.entries.append((point, limit))
        self.variations.extend(neighbouring_guesses(self._chains, point.levels, contested))
        return limit


def _distance(mean_field: MeanFieldMap, point: Iterate, limit: Limit) -> float:
    """The largest difference of levels on the vertices that are visited, which must be the same ones."""
    contested = mean_field.contested
    if not np.array_equal(contested, limit.visit_shares.any(axis=1) & ~mean_field.chains.labelled):
        return np.inf
    return float(np.abs(point.levels - limit.levels)[contested].max(initial=0))


def _describe(mean_field: MeanFieldMap, point: Iterate) -> Limit:
    chains, model = mean_field.chains, mean_field.chains.model
    residual = float(np.abs(mean_field.next_levels(point.levels, point.ownership) - point.levels).max())
    shares = mean_field.shares.copy()
    tied = ties_of(mean_field, point).sum(axis=1) > 0
    unreachable = ~chains.labelled & ~chains.reachable.any(axis=1)
    transient = ~chains.labelled & ~unreachable & ~mean_field.contested
    levels = point.levels.copy()
    if model.n_columns > 1:
        levels[transient] = np.nan
    owners = leading_columns(levels)
    for vertex in np.flatnonzero(unreachable).tolist():
        columns = readout.owners(model, chains.initial_counts, vertex)
        owners[vertex] = columns[0] if len(columns) == 1 else None
    stability, eigenvalue = classify(mean_field, point)
    levels.flags.writeable = shares.flags.writeable = False
    ties, left, never = (tuple(compress(model.vertices, mask)) for mask in (tied, transient, unreachable))
    return Limit(model, levels, tuple(owners), shares, residual, eigenvalue, stability, ties, left, never)


def _checked_guess(model: Model, guess: ArrayLike) -> np.ndarray:
    try:
        weights = np.asarray(guess, dtype=float)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputValueError(f"each guess must be an array of numbers: {error}") from None
    shape = (model.n_vertices, model.n_columns)
    if weights.shape != shape:
        raise InputValueError(f"each guess must have the shape V × columns = {shape}, not {weights.shape}")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputValueError("a guess must hold levels or counts: finite numbers of at least 0")
    return weights
