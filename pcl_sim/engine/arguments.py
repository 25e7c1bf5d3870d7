"""The checks that every way of simulating shares."""

import secrets

from pcl_theory.problem.checks import require_model
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count


def check_model(model: Model) -> None:
    """Refuse what cannot be simulated."""
    require_model(model)
    if model.symbolic:
        raise InputTypeError("a simulation needs a number for λ; use model.replace(lam=0.6)")


def as_seed(seed: int | None) -> int:
    """Return the seed, or a fresh one for None, so that every result can be repeated."""
    return secrets.randbits(53) if seed is None else as_count(seed, "seed")
