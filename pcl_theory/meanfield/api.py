"""`long_run`: many searches, and the distinct limits that they find."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from pcl_theory.answers.result import Progress
from pcl_theory.meanfield.frozen import SUPPORT, FrozenChains, Walkers
from pcl_theory.meanfield.guesses import admissible, fresh_guesses, neighbouring_guesses
from pcl_theory.meanfield.limit import Limit, Limits, leaders
from pcl_theory.meanfield.search import Iterate, settle
from pcl_theory.meanfield.stability import classify, ties_of
from pcl_theory.meanfield.stationary import Unsolved
from pcl_theory.problem.checks import require_model, require_number
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count

_DEFAULT_SEARCHES = (4, 64)
_DEFAULT_WORK = 2_000_000
_SAME = 1e-5
_CAPTURE_RADII = {"stable": 0.05, "unresolved": 0.3}  # the flow zigzags widely around a tie
_NUDGE = 0.01
_ORDER = ("stable", "neutral", "unresolved", "unstable")


def long_run(
    model: Model,
    *,
    searches: int | None = None,
    seed: int = 0,
    guesses: Iterable[Any] = (),
    progress: Progress | None = None,
) -> Limits:
    """Return the fixed points of the mean-field dynamics: the levels that runs can approach as t → ∞.

    With the levels frozen, each particle is a finite chain on (position, energy), whose long-run visit
    shares π give new levels π_i^k / Σ_u π_i^u. A limit reproduces itself. The list may be incomplete.

    Parameters
    ----------
    searches : int, optional
        How many starting points to try: by default 64, and down to 4 for a large model.
    seed : int
        For the random starting points.
    guesses : V × columns arrays of levels or counts
        More starting points, such as ``sample.counts`` of some long runs.
    progress : callable, optional
        Called with (searches done, searches).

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
    catalogue, fresh, total = (
        _Catalogue(chains, generator),
        fresh_guesses(chains, generator),
        own + len(given),
    )
    for done in range(total):
        if done >= own:
            catalogue.search(given[done - own])
        else:  # the first searches cover the main arrangements; later, every other one tries a variation
            vary = catalogue.variations and done > 4 and done % 2
            catalogue.search(catalogue.variations.popleft() if vary else next(fresh))
        if progress:
            progress(done + 1, total)
    found = (replace(limit, searches=catalogue.hits[at]) for at, (_, limit) in enumerate(catalogue.entries))
    limits = tuple(sorted(found, key=lambda limit: _ORDER.index(limit.stability)))
    return Limits(model, limits, total, dict(catalogue.unresolved), catalogue.trapped)


class _Catalogue:
    """The distinct fixed points so far, and guesses that are near them."""

    def __init__(self, chains: FrozenChains, generator: np.random.Generator) -> None:
        self._chains, self._generator = chains, generator
        self.entries: list[tuple[Iterate, Limit]] = []
        self.hits: Counter[int] = Counter()
        self.unresolved: Counter[str] = Counter()
        self.variations: deque[np.ndarray] = deque()
        self.trapped = False

    def search(self, guess: np.ndarray, patient: bool = False) -> None:
        walkers = Walkers(self._chains, self._generator)
        try:
            point = settle(walkers, guess, lambda near: self._capturing(walkers, near), patient)
            at = self._place(walkers, point)
            if at == len(self.entries):
                contested = walkers.contested
                self.entries.append((point, _describe(walkers, point)))
                self.variations.extend(neighbouring_guesses(self._chains, point.levels, contested))
            self.hits[at] += 1
            if self.entries[at][1].stability == "unstable" and not patient:
                nudged = admissible(self._chains, guess + _NUDGE * self._generator.random(guess.shape))
                self.search(nudged, patient=True)
        except Unsolved as failure:
            self.unresolved[str(failure)] += 1
        self.trapped |= walkers.trapped

    def _capturing(self, walkers: Walkers, point: Iterate) -> Iterate | None:
        """A known attracting limit with the same owners, so near that the flow will reach it."""
        for known, limit in self.entries:
            same_owners = np.array_equal(known.holdings > 0, point.holdings > 0)
            if same_owners and _distance(walkers, point, limit) < _CAPTURE_RADII.get(limit.stability, 0):
                return known
        return None

    def _place(self, walkers: Walkers, point: Iterate) -> int:
        for at, (known, limit) in enumerate(self.entries):
            if known is point or _distance(walkers, point, limit) < _SAME:
                return at
        return len(self.entries)


def _distance(walkers: Walkers, point: Iterate, limit: Limit) -> float:
    """The largest difference of levels on the vertices that are visited, which must be the same ones."""
    contested = walkers.contested
    if not np.array_equal(contested, limit.visit_shares.any(axis=1) & ~walkers.chains.labelled):
        return np.inf
    return float(np.abs(point.levels - limit.levels)[contested].max(initial=0))


def _describe(walkers: Walkers, point: Iterate) -> Limit:
    chains, model = walkers.chains, walkers.chains.model
    residual = float(np.abs(walkers.next_levels(point.levels, point.holdings) - point.levels).max())
    shares, tied = walkers.shares.copy(), ties_of(walkers, point).any(axis=1)
    unreachable = ~chains.labelled & ~chains.free.any(axis=1)
    transient = ~chains.labelled & ~unreachable & ~walkers.contested
    levels = point.levels.copy()
    if model.n_columns > 1:
        levels[transient] = np.nan
    owners = leaders(levels)
    if model.rules.ties == "first":
        owners = [0 if never else owner for never, owner in zip(unreachable, owners, strict=True)]
    stability, eigenvalue = classify(walkers, point)
    levels.flags.writeable = shares.flags.writeable = False
    names = (
        tuple(model.vertices[i] for i in np.flatnonzero(mask)) for mask in (tied, transient, unreachable)
    )
    return Limit(model, levels, tuple(owners), shares, residual, eigenvalue, stability, *names)  # type: ignore[arg-type]


def _checked_guess(model: Model, guess: Any) -> np.ndarray:
    weights, shape = np.asarray(guess, dtype=float), (model.n_vertices, model.n_columns)
    if weights.shape != shape:
        raise InputValueError(f"each guess must have the shape V × columns = {shape}, not {weights.shape}")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputValueError("a guess must hold levels or counts: finite numbers of at least 0")
    return weights
