"""`long_run`: many searches, and the distinct limits that they find."""

from collections import Counter, deque
from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from pcl_theory.answers.result import Progress
from pcl_theory.meanfield.frozen import SUPPORT, FrozenChains, MeanFieldMap, owner_of_ties
from pcl_theory.meanfield.guesses import admissible, fresh_guesses, neighbouring_guesses
from pcl_theory.meanfield.limit import Limit, Limits, leaders
from pcl_theory.meanfield.search import Iterate, find_fixed_point
from pcl_theory.meanfield.stability import classify, ties_of
from pcl_theory.meanfield.stationary import Unsolved
from pcl_theory.problem.checks import require_model, require_number
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count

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
        A model with the paper's own equations, a number for λ, and a home for each particle.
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
    found = (
        replace(limit, searches=fixed_points.hits[at]) for at, (_, limit) in enumerate(fixed_points.entries)
    )
    limits = tuple(sorted(found, key=lambda limit: _ORDER.index(limit.stability)))
    return Limits(model, limits, total, dict(fixed_points.unresolved), fixed_points.trapped)


class _FixedPoints:
    """The distinct fixed points so far, and guesses that are near them."""

    def __init__(self, chains: FrozenChains, generator: np.random.Generator) -> None:
        self._chains, self._generator = chains, generator
        self.entries: list[tuple[Iterate, Limit]] = []
        self.hits: Counter[int] = Counter()
        self.unresolved: Counter[str] = Counter()
        self.variations: deque[np.ndarray] = deque()
        self.trapped = False

    def search(self, guess: np.ndarray, *, patient: bool = False) -> None:
        mean_field = MeanFieldMap(self._chains, self._generator)
        try:
            point = find_fixed_point(
                mean_field, guess, lambda near: self._attractor_near(mean_field, near), patient=patient
            )
            at = self._place(mean_field, point)
            if at == len(self.entries):
                contested = mean_field.contested
                self.entries.append((point, _describe(mean_field, point)))
                self.variations.extend(neighbouring_guesses(self._chains, point.levels, contested))
            self.hits[at] += 1
            if self.entries[at][1].stability == "unstable" and not patient:
                perturbed = admissible(
                    self._chains, guess + _PERTURBATION * self._generator.random(guess.shape)
                )
                self.search(perturbed, patient=True)
        except Unsolved as failure:
            self.unresolved[str(failure)] += 1
        self.trapped |= mean_field.trapped

    def _attractor_near(self, mean_field: MeanFieldMap, point: Iterate) -> Iterate | None:
        """A known attracting limit with the same owners, so near that the flow will reach it."""
        for known, limit in self.entries:
            same_owners = np.array_equal(known.ownership > 0, point.ownership > 0)
            if same_owners and _distance(mean_field, point, limit) < _ATTRACTION_RADII.get(
                limit.stability, 0
            ):
                return known
        return None

    def _place(self, mean_field: MeanFieldMap, point: Iterate) -> int:
        for at, (known, limit) in enumerate(self.entries):
            if known is point or _distance(mean_field, point, limit) < _SAME_LIMIT:
                return at
        return len(self.entries)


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
    owners = leaders(levels)
    if (winner := owner_of_ties(model)) is not None:
        for vertex in np.flatnonzero(unreachable):
            owners[vertex] = winner
    stability, eigenvalue = classify(mean_field, point)
    levels.flags.writeable = shares.flags.writeable = False
    return Limit(
        model,
        levels,
        tuple(owners),
        shares,
        residual,
        eigenvalue,
        stability,
        tied=_vertices(model, tied),
        transient=_vertices(model, transient),
        unreachable=_vertices(model, unreachable),
    )


def _vertices(model: Model, mask: np.ndarray) -> tuple[Hashable, ...]:
    return tuple(model.vertices[index] for index in np.flatnonzero(mask))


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
