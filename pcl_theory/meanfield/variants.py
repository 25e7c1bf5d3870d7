"""A variant's local methods in the mean field, which knows levels and no counts."""

import math

import numpy as np

from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model

# Small ones first: a method that grows with the counts is refused before it meets huge ones.
_SCALES = (1, 2, 3, 7, 2**6, 10**3 + 1, 2**20, 2**40)
_PAIRS = [(mine, other) for other in (*range(1, 13), 100) for mine in range(1, other + 1)]


def require_valid(model: Model) -> None:
    """Refuse a variant whose walk is not settled by the levels and their leaders, on a ladder of counts."""
    rules = model.local_rules
    rules.forget()

    def refuse(cause: str) -> None:
        raise InputValueError(f"long_run does not support the dynamics {model.dynamics!r}, whose {cause}")

    for scale in _SCALES if "attraction" in rules.replaced else ():
        for mine, total in _PAIRS:
            scaled = rules.float_attraction(scale * mine, scale * total)
            if not math.isclose(scaled, rules.float_attraction(mine, total), rel_tol=1e-9):
                refuse(
                    f"attraction depends on more than the level: {mine} of {total} is not as "
                    f"{scale * mine} of {scale * total}"
                )
    for scale in _SCALES if "owns" in rules.replaced else ():
        unequal = [(scale * less, scale * more + 1) for less, more in _PAIRS]
        alone = [(scale, 0)] * (model.n_columns == 1)
        for mine, rival in alone or [*unequal, *(pair[::-1] for pair in unequal)]:
            if rules.owns(mine, rival) != (mine > rival):
                refuse(f"owns differs from the paper's off a tie, for mine={mine}, rival={rival}")


def attractions(model: Model, levels: np.ndarray) -> np.ndarray:
    """Return eq. 4's factor for each level, in proportion. A level of 0 is a rival's home."""
    if "attraction" not in model.local_rules.replaced:
        return levels
    counts = (min(level, 1.0).as_integer_ratio() for level in levels.tolist())
    pulls = np.array([model.local_rules.float_attraction(*pair) if pair[0] > 0 else 0.0 for pair in counts])
    return pulls / pulls.max()
