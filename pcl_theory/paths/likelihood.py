"""The likelihood of recorded runs (eq. 26), and the λ that makes it greatest."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import special

from pcl_theory.paths.replay import ImpossibleRun, as_runs, is_linear_in_lam, replay
from pcl_theory.problem.checks import require_number
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model, with_lam
from pcl_theory.problem.numbers import as_fraction
from pcl_theory.runtime.progress import Progress

_ROUNDING = 1e-12


@dataclass(frozen=True)
class LambdaFit:
    """An estimate of λ from recorded runs.

    Parameters
    ----------
    lam : float
        The maximum-likelihood estimate, from 0 to 1.
    interval : pair of float
        The λs that a likelihood-ratio test accepts. Its coverage is right in the limit of many moves.
    moves : int
        The moves whose probability depends on λ.
    """

    lam: float
    interval: tuple[float, float]
    moves: int


def log_likelihood(model: Model, positions: Iterable[Any], *, progress: Progress | None = None) -> float:
    """Return the natural logarithm of the probability of a run, in floats (eq. 26).

    Parameters
    ----------
    model : Model
        The problem, with its `dynamics` if it has any.
    positions : list
        For each step from 0, a tuple of the particles' vertices, or a `State`, of which only the positions
        are read. A list of such runs stands for independent ones.
    progress : callable, optional
        Called with (steps done, steps).

    Returns
    -------
    float
        ``-inf`` for an impossible run.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> round(math.exp(log_likelihood(model, [(0, 2), (1, 1), (0, 2)])), 6)
    0.64
    """
    batches = replay(model, as_runs(model, positions), progress)
    require_number(model, "a likelihood")
    try:
        return math.fsum(np.log(moves.probabilities(model.lam)[moves.taken]).sum() for moves in batches)
    except ImpossibleRun:
        return -math.inf


def fit_lambda(
    model: Model, positions: Iterable[Any], *, confidence: float = 0.95, progress: Progress | None = None
) -> LambdaFit:
    """Estimate λ (eq. 1) by maximum likelihood, from the positions of one run or several.

    Parameters
    ----------
    model : Model
        The problem. Its own λ is ignored, and all else is taken as known. A variant may replace only
        `attraction`, `owns` and `recharge`.
    positions : list
        As in `log_likelihood`.
    confidence : float, default 0.95
        Of the interval.
    progress : callable, optional
        Called with (steps done, steps).

    Returns
    -------
    LambdaFit
        The estimate `lam`, and its `interval`.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> went_home, strayed = [(0, 2), (1, 1), (0, 2)], [(0, 2), (1, 1), (0, 0)]
    >>> round(fit_lambda(model, [went_home, strayed]).lam, 6)
    0.5
    """
    runs = as_runs(model, positions)
    if not is_linear_in_lam(model):
        raise InputValueError(
            f"fit_lambda does not support the dynamics {model.dynamics!r}, in which λ may enter in any way; "
            "compare log_likelihood(model.replace(lam=...), positions) for the values that you have in mind"
        )
    if not 0 < (coverage := float(as_fraction(confidence, "confidence"))) < 1:
        raise InputValueError(f"confidence must lie strictly between 0 and 1, not {confidence}")
    # At 1/2, all is possible that is at any λ.
    batches = replay(with_lam(model, Fraction(1, 2)), runs, progress)
    ratios = [moves.preferential[moves.taken] / moves.random[moves.taken] for moves in batches]
    ratio = np.concatenate([[], *ratios])
    ratio = ratio[np.abs(ratio - 1) > _ROUNDING]
    if not len(ratio):
        raise InputValueError("these runs are as likely under every λ, so they cannot tell it")

    def log_ratio(lam: float) -> float:  # of the likelihood to that at λ = 0; it is concave
        return np.log(1 - lam + lam * ratio).sum()

    with np.errstate(divide="ignore"):  # λ = 1 may be impossible
        best = _sign_change(lambda lam: ((ratio - 1) / (1 - lam + lam * ratio)).sum(), 0.0, 1.0)
        least = log_ratio(best) - special.chdtri(1, 1 - coverage) / 2
        low = _sign_change(lambda lam: least - log_ratio(lam), 0.0, best)
        high = _sign_change(lambda lam: log_ratio(lam) - least, best, 1.0)
    return LambdaFit(best, (low, high), len(ratio))


def _sign_change(falling: Callable[[float], float], low: float, high: float) -> float:
    """Where a decreasing function crosses 0, or the end of the range at which it comes nearest."""
    from scipy import optimize  # slow to import

    if falling(low) <= 0:
        return low
    return high if falling(high) >= 0 else optimize.bisect(falling, low, high)
