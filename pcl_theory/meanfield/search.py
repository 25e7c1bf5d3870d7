"""From a guess to a fixed point of dN̄/d(log t) ∝ F(N̄) − N̄, where F is the mean-field map.

F is smooth while the ownership stays the same, and jumps when it changes. So a search follows the flow
until the ownership rests, and then solves the smooth problem. Where the flow pushes a vertex back to a
tie from every side, the tied columns hold it for the fractions of time that keep it there (Filippov).
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize

from pcl_theory.meanfield.frozen import FrozenChains, Walkers
from pcl_theory.meanfield.stationary import Unsolved

TIE = 1e-7
"""Levels that differ by less than this are tied."""

_RESIDUAL = 1e-10
_FLOW_STEP = 0.6
_MOST_FLOW_STEPS = 40
_RESTING_STEPS = 4
_PATIENT_STEPS = 80
_ROUGH = 1e-5
_ROUNDS = 6
_MOST_SLIDES = 2
_MEMORY = 10
_MOST_ITERATIONS = 80
_MOST_SLIDING = 40


class Iterate(NamedTuple):
    """Levels and holdings, V × columns each."""

    levels: np.ndarray
    holdings: np.ndarray


def holdings_at(chains: FrozenChains, levels: np.ndarray) -> np.ndarray:
    """Return who owns each vertex. Tied columns that can reach it split it evenly."""
    leading = levels >= levels.max(axis=1, keepdims=True) - TIE
    leading &= chains.free | chains.labelled[:, None]
    return leading / leading.sum(axis=1, keepdims=True).clip(1)


def settle(
    walkers: Walkers, guess: np.ndarray, known: Callable[[Iterate], Iterate | None], patient: bool
) -> Iterate:
    """Return a fixed point, or the earlier one that `known` recognises; raise `Unsolved` if none is found.

    A `patient` search follows the flow for longer, so that it is less likely to stop at an unstable point.
    """
    levels, patience, slides = guess, _PATIENT_STEPS if patient else _RESTING_STEPS, 0
    tried: list[np.ndarray] = []
    failure = Unsolved("the ownership keeps changing")
    for _ in range(_ROUNDS):
        point = _follow(walkers, levels, patience)
        if repeats := [at for at, holdings in enumerate(tried) if np.array_equal(holdings, point.holdings)]:
            cycle = [*tried[repeats[0] :], holdings_at(walkers.chains, levels)]
            point = Iterate(point.levels, np.mean(cycle, axis=0))
        held = point.holdings
        sliding = not np.array_equal(held, holdings_at(walkers.chains, point.levels))
        if (slides := slides + sliding) > _MOST_SLIDES:
            break
        if earlier := known(point):
            return earlier
        try:
            point = (
                _slide(walkers, point)
                if sliding
                else Iterate(_solve_smooth(walkers, point.levels, held), held)
            )
        except Unsolved as error:  # often the ghost of a limit, which the flow passes slowly
            failure, levels, patience = error, point.levels, _PATIENT_STEPS
            continue
        if _regret(point) <= TIE:
            return point
        tried.append(held)
        levels = point.levels
    raise failure


def _follow(walkers: Walkers, levels: np.ndarray, patience: int) -> Iterate:
    """Follow the flow until the ownership has rested for so many steps. Average it where it chatters."""
    holdings, resting = holdings_at(walkers.chains, levels), 0
    recent = deque([holdings], maxlen=_MOST_FLOW_STEPS // 3)
    for _ in range(_MOST_FLOW_STEPS + patience):
        levels = levels + _FLOW_STEP * (walkers.next_levels(levels, holdings, _ROUGH) - levels)
        holdings = holdings_at(walkers.chains, levels)
        resting = resting + 1 if np.array_equal(holdings, recent[-1]) else 0
        recent.append(holdings)
        if resting == patience:
            return Iterate(levels, holdings)
    chatters = np.diff(recent, axis=0).any(axis=2).sum(axis=0) > 1
    return Iterate(levels, np.where(chatters[:, None], np.mean(recent, axis=0), holdings))


def _relax(walkers: Walkers, point: Iterate, shared: np.ndarray) -> Iterate:
    """Approach the shares of the chattering vertices, by moving each towards the column that leads there."""
    levels, holdings = point.levels, point.holdings.copy()
    rows = shared.any(axis=1)
    gains, last = np.ones((rows.sum(), 1)), np.zeros_like(holdings[rows])
    for _ in range(_MOST_FLOW_STEPS):
        image = walkers.next_levels(levels, holdings, _ROUGH)
        levels = levels + _FLOW_STEP * (image - levels)
        change = _onto_simplex(holdings[rows] + gains * image[rows], shared[rows]) - holdings[rows]
        holdings[rows] += change / 2  # half the way, so that no holder drops out
        gains *= np.where((change * last).sum(axis=1, keepdims=True) < 0, 0.5, 1.1)
        last = change
    return Iterate(levels, holdings)


def _regret(point: Iterate) -> float:
    """How far a column that holds a vertex falls short of the highest level there."""
    return float((point.levels.max(axis=1, keepdims=True) - point.levels)[point.holdings > 0].max())


def _solve_smooth(walkers: Walkers, levels: np.ndarray, holdings: np.ndarray) -> np.ndarray:
    """Solve F(N̄) = N̄ for fixed holdings, by Anderson's acceleration."""
    images: list[np.ndarray] = []
    drifts: list[np.ndarray] = []
    best = 1.0
    for _ in range(_MOST_ITERATIONS):
        image = walkers.next_levels(levels, holdings, max(1e-13, best * 1e-5))
        residual = np.abs(image - levels).max()
        if residual < _RESIDUAL and best < 1e-7:
            return image
        if residual > 2 * best:
            images, drifts = [], []
        best = min(best, residual) if drifts else residual
        images, drifts = [*images[-_MEMORY:], image.ravel()], [*drifts[-_MEMORY:], (image - levels).ravel()]
        weights = np.linalg.lstsq(np.diff(drifts, axis=0).T, drifts[-1], rcond=1e-10)[0]
        leap = image - (weights @ np.diff(images, axis=0)).reshape(image.shape)
        levels = np.where(walkers.contested[:, None], _normalised(np.maximum(leap, image / 100)), image)
    raise Unsolved("the levels do not converge")


def _slide(walkers: Walkers, point: Iterate) -> Iterate:
    """Find the fractions in which its holders share each vertex that has several."""
    shared = (point.holdings > 0) & (point.holdings < 1)
    if shared.sum() > _MOST_SLIDING:
        raise Unsolved("too many vertices keep changing hands")
    rows = shared.any(axis=1)
    levels, held = _relax(walkers, point, shared)

    def holdings_for(fractions: np.ndarray) -> np.ndarray:
        holdings = held.copy()
        holdings[shared] = fractions
        holdings[rows] = _onto_simplex(holdings[rows], shared[rows])
        return holdings

    def mismatch(fractions: np.ndarray) -> np.ndarray:
        # Zero exactly when only the highest levels hold a vertex: Robinson's normal map.
        nonlocal levels
        holdings = holdings_for(fractions)
        levels = _solve_smooth(walkers, levels, holdings)
        return fractions - holdings[shared] - levels[shared]

    start = held[shared] + levels[shared]
    found = optimize.root(
        mismatch, start, options={"eps": 1e-10, "xtol": 1e-9, "factor": 1, "maxfev": 60 + 10 * len(start)}
    )
    holdings = holdings_for(found.x)
    return Iterate(_solve_smooth(walkers, levels, holdings), holdings)


def _onto_simplex(rows: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The nearest rows that sum to 1, are not negative, and are 0 where not `allowed`."""
    rows = np.where(allowed, rows, -np.inf)
    sums = np.cumsum(-np.sort(-rows, axis=1), axis=1)
    thresholds = ((sums - 1) / np.arange(1, rows.shape[1] + 1)).max(axis=1, keepdims=True)
    return _normalised((rows - thresholds).clip(0))


def _normalised(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(axis=1, keepdims=True)
