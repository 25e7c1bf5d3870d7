"""From a guess to a fixed point of dN̄/d(log t) ∝ F(N̄) − N̄, where F is the mean-field map.

F is smooth while the ownership stays the same, and jumps when it changes. So a search follows the flow
until the ownership rests, and then solves the smooth problem. Where the flow pushes a vertex back to a
tie from every side, the tied columns own it for the fractions of time that keep it there (Filippov).
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize

from pcl_theory.meanfield.frozen import FrozenChains, MeanFieldMap
from pcl_theory.meanfield.stationary import Unsolved

TIE = 1e-7
"""Levels that differ by less than this are tied."""

_RESIDUAL = 1e-10
_FLOW_STEP = 0.6
_MOST_FLOW_STEPS = 40
_RESTING_STEPS = 4
_PATIENT_STEPS = 80
_ROUGH_TOLERANCE = 1e-5
_ROUNDS = 6
_MOST_SLIDES = 2
_MEMORY = 10
_MOST_ITERATIONS = 80
_MOST_SLIDING = 40


class Iterate(NamedTuple):
    """Levels and ownership, V × columns each."""

    levels: np.ndarray
    ownership: np.ndarray


def highest(levels: np.ndarray) -> np.ndarray:
    """Return which columns have the highest level of each row, alone or in a tie."""
    return levels >= levels.max(axis=1, keepdims=True) - TIE


def ownership_at(chains: FrozenChains, levels: np.ndarray) -> np.ndarray:
    """Return who owns each vertex. Tied columns that can reach it split it evenly."""
    leading = highest(levels) & (chains.reachable | chains.labelled[:, None])
    return leading / leading.sum(axis=1, keepdims=True).clip(1)


def find_fixed_point(
    mean_field: MeanFieldMap, guess: np.ndarray, known: Callable[[Iterate], Iterate | None], *, patient: bool
) -> Iterate:
    """Return a fixed point, or the earlier one that `known` recognises; raise `Unsolved` if none is found.

    A `patient` search follows the flow for longer, so that it is less likely to stop at an unstable point.
    """
    levels, slides = guess, 0
    patience = _PATIENT_STEPS if patient else _RESTING_STEPS
    tried: list[np.ndarray] = []
    failure = Unsolved("the ownership keeps changing")
    for _ in range(_ROUNDS):
        point = _follow(mean_field, levels, patience)
        repeats = [at for at, ownership in enumerate(tried) if np.array_equal(ownership, point.ownership)]
        if repeats:
            cycle = [*tried[repeats[0] :], ownership_at(mean_field.chains, levels)]
            point = Iterate(point.levels, np.mean(cycle, axis=0))
        fixed_ownership = point.ownership
        sliding = not np.array_equal(fixed_ownership, ownership_at(mean_field.chains, point.levels))
        slides += sliding
        if slides > _MOST_SLIDES:
            break
        if earlier := known(point):
            return earlier
        try:
            if sliding:
                point = _slide(mean_field, point)
            else:
                point = Iterate(_solve_smooth(mean_field, point.levels, fixed_ownership), fixed_ownership)
        except Unsolved as error:  # often a nearly fixed point, which the flow passes slowly
            failure, levels, patience = error, point.levels, _PATIENT_STEPS
            continue
        if _owners_shortfall(point) <= TIE:
            return point
        tried.append(fixed_ownership)
        levels = point.levels
    raise failure


def _follow(mean_field: MeanFieldMap, levels: np.ndarray, patience: int) -> Iterate:
    """Follow the flow until the ownership has rested for so many steps. Average it where it oscillates."""
    ownership, resting = ownership_at(mean_field.chains, levels), 0
    recent = deque([ownership], maxlen=_MOST_FLOW_STEPS // 3)
    for _ in range(_MOST_FLOW_STEPS + patience):
        levels = levels + _FLOW_STEP * (mean_field.next_levels(levels, ownership, _ROUGH_TOLERANCE) - levels)
        ownership = ownership_at(mean_field.chains, levels)
        resting = resting + 1 if np.array_equal(ownership, recent[-1]) else 0
        recent.append(ownership)
        if resting == patience:
            return Iterate(levels, ownership)
    oscillates = np.diff(recent, axis=0).any(axis=2).sum(axis=0) > 1
    return Iterate(levels, np.where(oscillates[:, None], np.mean(recent, axis=0), ownership))


def _relax(mean_field: MeanFieldMap, point: Iterate, shared: np.ndarray) -> Iterate:
    """Approach the shares of the oscillating vertices, by moving each towards the column that leads there."""
    levels, ownership = point.levels, point.ownership.copy()
    rows = shared.any(axis=1)
    gains, last = np.ones((rows.sum(), 1)), np.zeros_like(ownership[rows])
    for _ in range(_MOST_FLOW_STEPS):
        image = mean_field.next_levels(levels, ownership, _ROUGH_TOLERANCE)
        levels = levels + _FLOW_STEP * (image - levels)
        change = _onto_simplex(ownership[rows] + gains * image[rows], shared[rows]) - ownership[rows]
        ownership[rows] += change / 2  # half the way, so that no owner drops out
        gains *= np.where((change * last).sum(axis=1, keepdims=True) < 0, 0.5, 1.1)
        last = change
    return Iterate(levels, ownership)


def _owners_shortfall(point: Iterate) -> float:
    """How far a column that owns a vertex falls short of the highest level there."""
    return float((point.levels.max(axis=1, keepdims=True) - point.levels)[point.ownership > 0].max())


def _solve_smooth(mean_field: MeanFieldMap, levels: np.ndarray, ownership: np.ndarray) -> np.ndarray:
    """Solve F(N̄) = N̄ for fixed ownership, by Anderson's acceleration."""
    images: list[np.ndarray] = []
    residuals: list[np.ndarray] = []
    best = 1.0
    for _ in range(_MOST_ITERATIONS):
        image = mean_field.next_levels(levels, ownership, max(1e-13, best * 1e-5))
        residual = np.abs(image - levels).max()
        if residual < _RESIDUAL and best < 1e-7:
            return image
        if residual > 2 * best:
            images, residuals = [], []
        best = min(best, residual) if residuals else residual
        images = [*images[-_MEMORY:], image.ravel()]
        residuals = [*residuals[-_MEMORY:], (image - levels).ravel()]
        weights = np.linalg.lstsq(np.diff(residuals, axis=0).T, residuals[-1], rcond=1e-10)[0]
        extrapolated = image - (weights @ np.diff(images, axis=0)).reshape(image.shape)
        extrapolated = _normalised(np.maximum(extrapolated, image / 100))
        levels = np.where(mean_field.contested[:, None], extrapolated, image)
    raise Unsolved("the levels do not converge")


def _slide(mean_field: MeanFieldMap, point: Iterate) -> Iterate:
    """Find the fractions in which its owners share each vertex that has several."""
    shared = (point.ownership > 0) & (point.ownership < 1)
    if shared.sum() > _MOST_SLIDING:
        raise Unsolved("too many vertices keep changing hands")
    rows = shared.any(axis=1)
    levels, fixed_ownership = _relax(mean_field, point, shared)

    def ownership_for(fractions: np.ndarray) -> np.ndarray:
        ownership = fixed_ownership.copy()
        ownership[shared] = fractions
        ownership[rows] = _onto_simplex(ownership[rows], shared[rows])
        return ownership

    def mismatch(fractions: np.ndarray) -> np.ndarray:
        # Zero exactly when only the highest levels own a vertex: Robinson's normal map.
        nonlocal levels
        ownership = ownership_for(fractions)
        levels = _solve_smooth(mean_field, levels, ownership)
        return fractions - ownership[shared] - levels[shared]

    start = fixed_ownership[shared] + levels[shared]
    options = {"eps": 1e-10, "xtol": 1e-9, "factor": 1, "maxfev": 60 + 10 * len(start)}
    ownership = ownership_for(optimize.root(mismatch, start, options=options).x)
    return Iterate(_solve_smooth(mean_field, levels, ownership), ownership)


def _onto_simplex(rows: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The nearest rows that sum to 1, are not negative, and are 0 where not `allowed`."""
    rows = np.where(allowed, rows, -np.inf)
    sums = np.cumsum(-np.sort(-rows, axis=1), axis=1)
    thresholds = ((sums - 1) / np.arange(1, rows.shape[1] + 1)).max(axis=1, keepdims=True)
    return _normalised((rows - thresholds).clip(0))


def _normalised(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(axis=1, keepdims=True)
