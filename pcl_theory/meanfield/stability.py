"""Whether the flow returns to a fixed point after a small push."""

import math
from typing import Literal

import numpy as np
from scipy.sparse import linalg

from pcl_theory.meanfield.frozen import MeanFieldMap
from pcl_theory.meanfield.search import Iterate, highest

Stability = Literal["stable", "unstable", "neutral", "unresolved"]

_PUSH = 1e-6
_NEUTRAL = 1e-3
_LARGEST_DENSE = 40
_MOST_TIES = 20
_NO_EFFECT = 1e-9


def ties_of(mean_field: MeanFieldMap, point: Iterate) -> np.ndarray:
    """Return, V × columns, the columns that share the highest level of a contested vertex."""
    leading = highest(point.levels)
    return leading & (mean_field.contested & (leading.sum(axis=1) > 1))[:, None]


def classify(mean_field: MeanFieldMap, point: Iterate) -> tuple[Stability, float]:
    """Return the stability, and the largest real part of an eigenvalue of F′ with the ownership fixed."""
    ties = ties_of(mean_field, point)
    eigenvalue = _leading_eigenvalue(mean_field, point)
    effects = [
        _effect_of_owning(mean_field, point, vertex, ties[vertex])
        for vertex in np.flatnonzero(ties.any(axis=1))[:_MOST_TIES]
    ]
    repels, attracts = max(effects, default=0) > _NO_EFFECT, min(effects, default=0) < -_NO_EFFECT
    if repels and not attracts:
        return "unstable", eigenvalue
    if math.isnan(eigenvalue) or len(effects) == _MOST_TIES or attracts:
        return "unresolved", eigenvalue
    if abs(eigenvalue - 1) <= _NEUTRAL:
        return "neutral", eigenvalue
    return "stable" if eigenvalue < 1 else "unstable", eigenvalue


def _effect_of_owning(mean_field: MeanFieldMap, point: Iterate, vertex: int, tied: np.ndarray) -> float:
    """The best lead that a tied column is driven to by owning the vertex. If positive, the tie repels."""
    leads = []
    for column in np.flatnonzero(tied):
        ownership = point.ownership.copy()
        ownership[vertex] = np.arange(len(tied)) == column
        row = mean_field.next_levels(point.levels, ownership)[vertex]
        leads.append(row[column] - np.delete(row, column).max())
    return float(max(leads))


def _leading_eigenvalue(mean_field: MeanFieldMap, point: Iterate) -> float:
    levels, leaders = point.levels, point.levels.argmax(axis=1)
    # The coordinates are the levels below the highest, which makes up the difference.
    below = np.arange(levels.shape[1]) != leaders[:, None]
    moving = mean_field.contested[:, None] & mean_field.chains.reachable & below
    size = int(moving.sum())
    if size == 0:
        return 0.0

    def pushed(direction: np.ndarray) -> np.ndarray:
        change = np.zeros_like(levels)
        change[moving] = _PUSH * direction
        change[np.arange(len(levels)), leaders] -= change.sum(axis=1)
        return mean_field.next_levels(levels + change, point.ownership)[moving] / _PUSH

    def derivative(direction: np.ndarray) -> np.ndarray:
        # A level may be 0, so it is only ever pushed up.
        lift = np.abs(direction).max()
        return lift * (pushed(1 + direction.ravel() / lift) - lifted)

    lifted = pushed(np.ones(size))
    if size <= _LARGEST_DENSE:
        return float(np.linalg.eigvals([derivative(unit) for unit in np.eye(size)]).real.max())
    jacobian = linalg.LinearOperator((size, size), derivative, dtype=float)
    start = np.random.default_rng(0).random(size)
    try:
        found = linalg.eigs(
            jacobian, 1, which="LR", v0=start, ncv=16, tol=1e-3, maxiter=20, return_eigenvectors=False
        )
    except linalg.ArpackNoConvergence:
        return math.nan
    return float(found.real.max())
