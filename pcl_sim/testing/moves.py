"""The test of whether the moves of recorded runs were drawn from the right laws."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from pcl_sim.comparison.api import checked_alpha
from pcl_sim.testing.coverage import PValue
from pcl_sim.testing.departures import Departures
from pcl_sim.testing.failure import ConformanceError
from pcl_theory import Model
from pcl_theory.paths.replay import ImpossibleRun, as_runs, replay, step_name
from pcl_theory.problem.checks import require_number
from pcl_theory.runtime.progress import Progress

_MOVES_IN_A_BLOCK = 16
_FEW_JUMPS = 20


def check_moves(
    model: Model, positions: Iterable[Any], *, alpha: float = 1e-6, progress: Progress | None = None
) -> PValue:
    """Test whether each move of a run was drawn from its law (eq. 1), on a graph of any size.

    It mixes likelihood ratios over wrong λs, powers of the levels, ignored weights, skewed jumps, shared
    random numbers and the like, from any step on. It is valid for any length, even one chosen by the run.

    Parameters
    ----------
    model : Model
        The problem, with its `dynamics` if the run is of a variant.
    positions : list
        For each step from 0, a tuple of the particles' vertices, or a `State`, of which only the positions
        are read. A list of such runs stands for independent ones.
    alpha : float, default 1e-6
        The most often that a right run fails.
    progress : callable, optional
        Called with (steps done, steps).

    Returns
    -------
    float
        The p-value, which is above `alpha`. Its attribute ``unseen`` lists what the run could not show.

    Raises
    ------
    ConformanceError
        It names an impossible move, or else the likeliest departure. Its `t` is the step at which that shows.

    Examples
    --------
    >>> from pcl_sim import graphs, trajectory
    >>> model = Model(*graphs.builtin("karate"))
    >>> check_moves(model, trajectory(model, 500, seed=0)) > 0.01
    True
    """
    __tracebackhide__ = True
    runs, threshold = as_runs(model, positions), -math.log(checked_alpha(alpha))
    require_number(model, "a check of moves")
    departures, blocks, jumps, information = Departures(model), 0, 0, 0.0
    # For each departure, its log ratio, mixed over the block at which it begins; see docs/testing.md.
    mixed: Any = -math.inf
    peak = 0.0
    try:
        for moves in replay(model, runs, progress):
            ratios = departures.likelihood_ratios(moves)
            starts = np.arange(0, len(moves.step), _MOVES_IN_A_BLOCK)
            with np.errstate(divide="ignore"):
                logs = np.add.reduceat(np.log(list(ratios.values())), starts, axis=1).T
            for last, block in zip([*starts[1:] - 1, -1], logs, strict=True):
                blocks += 1
                mixed = np.logaddexp(mixed, -math.log(blocks * (blocks + 1))) + block
                top = mixed.max()  # the mean is no higher, and takes longer
                if top > peak and (mean := top + math.log(np.exp(mixed - top).mean())) > peak:
                    if peak < threshold:
                        run, step = int(moves.run[last]), int(moves.step[last])
                    peak, likeliest = mean, list(ratios)[mixed.argmax()]
            jumps += int(moves.jump.sum())
            law = moves.probabilities(model.lam)
            information += np.sum((moves.preferential - moves.random)[law > 0] ** 2 / law[law > 0])  # about λ
    except ImpossibleRun as impossible:
        raise ConformanceError(str(impossible), model, impossible.step) from None
    p_value = math.exp(-peak)
    if peak >= threshold:
        size = f"= {p_value:.2g}" if p_value > 1e-300 else "< 1e-300"
        found = f"the moves so far do not follow their laws (p {size} with all the steps)"
        message = f"{step_name(runs, run, step)}: {found}. The likeliest departure: {likeliest}"
        raise ConformanceError(message, model, step)
    # On average, the log ratio of a λ that is off by d is d² × information / 2.
    least = math.sqrt(2 * threshold / information) if information else 1
    unseen = [f"a λ that is off by less than about {least:.1g}" if least < 1 else "a wrong λ"]
    if jumps < _FEW_JUMPS:
        unseen.append(f"the law of jumps: the runs hold only {jumps}")
    return PValue(p_value, lambda: unseen)
