"""The checks that every way of simulating shares."""

import secrets

from pcl_sim.engine.energy import MOST_STEPS
from pcl_theory.problem.checks import require_model
from pcl_theory.problem.errors import InputTypeError, InputValueError, worded
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count

MOST_RUNS = 10**11


def check_model(model: Model) -> None:
    """Refuse what cannot be simulated."""
    require_model(model)
    if model.symbolic:
        raise InputTypeError("a simulation needs a number for λ; use model.replace(lam=0.6)")


def check_steps(model: Model, t: int) -> None:
    """Refuse a run whose counts and energies would not fit 64 bits."""
    if model.n_particles * (t + 1) > MOST_STEPS:
        raise InputValueError("t is too large: particles × (t + 1) must be at most 2^58")


def as_runs(runs: int) -> int:
    """Return the number of runs."""
    runs = as_count(runs, "runs", 1)
    if runs > MOST_RUNS:
        also = worded(", for summarize() too", "", simulate=", with --summary too")
        raise InputValueError(f"runs is too large: the limit is 10^11{also}")
    return runs


def as_seed(seed: int | None) -> int:
    """Return the seed, or a fresh one for None, so that every result can be repeated."""
    return secrets.randbits(53) if seed is None else as_count(seed, "seed")
