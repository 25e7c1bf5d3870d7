"""A variant's local methods, as the tables and numbers that the kernels and the exact move laws read."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from pcl_theory.algebra.polynomials import as_python_fraction
from pcl_theory.algebra.traced import as_polynomials
from pcl_theory.answers.state import State
from pcl_theory.chain.recursion import as_polynomial
from pcl_theory.engines.packed.arrays import BASE, MASK, SHIFT, WORD
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.runtime.budget import Budget, BudgetExceeded

_MOST_ENTRIES = 2**24
_WIDEST_RANGE = 1e150  # sums, and products with weights, then stay clear of the ends of the floats


class CountTables:
    """`attraction` by (own count, sum of the others) and `ownership` by (own count, largest other).

    Each is empty unless the variant replaces it. They have room for `t` steps, but the user's methods are
    slow and counts seldom come near their bounds, so `cover` fills them as layers need it.
    """

    def __init__(self, initial: State, t: int, budget: Budget) -> None:
        model = self._model = initial.model
        self._members = max(map(model.columns.count, set(model.columns)))
        self.attraction, self.ownership = np.zeros((0, 0)), np.zeros((0, 0), bool)
        self._filled = {"attraction": (0, 0), "owns": (0, 0)}
        if not (replaced := model.local_rules.replaced.intersection(self._filled)):
            return
        rows = [row for row in set(initial.counts) if row] or [(1,)]
        most, rivals = max(map(max, rows)) + self._members * t, model.n_columns > 1
        others = (max(map(sum, rows)) + (model.n_particles - 1) * t) * rivals
        shapes = {"attraction": (most + 1, others + 1), "owns": (most + 2, most * rivals + 1)}
        for name in sorted(replaced):
            if (entries := shapes[name][0] * shapes[name][1]) > _MOST_ENTRIES:
                cause = f"the table of {name} needs {entries:,} entries; the limit is {_MOST_ENTRIES:,}"
                raise BudgetExceeded(0, t, cause, "Try a smaller t, or simulate")
            budget.check(0, 8 * entries, 0, t)
        if "attraction" in replaced:
            self.attraction = np.zeros(shapes["attraction"])
            if model.homes and self.attraction.size:
                self.attraction[1, 0] = self._attraction(1, 0)
        if "owns" in replaced:
            self.ownership = np.zeros(shapes["owns"], bool)

    def cover(self, fields: np.ndarray, layer: np.ndarray, check: Callable[[], None]) -> None:
        """Fill all that a step from this layer can look up; `check` is called now and then."""
        if not (self.attraction.size or self.ownership.size):
            return
        union = np.bitwise_or.reduce(layer[:, :-1], axis=0)  # no field of any key is larger than here
        counts = (union[fields[..., WORD]] >> fields[..., SHIFT] & fields[..., MASK]) + fields[..., BASE]
        most, others = int(counts.max()), int((counts.sum(axis=1) - counts.min(axis=1)).max())
        columns, after = self._model.n_columns, most + self._members
        rules = self._model.local_rules
        for name, table, method, least, tops in (
            ("attraction", self.attraction, self._attraction, columns - 1, (most, others)),
            ("owns", self.ownership, rules.owns, min(columns - 1, 1), (after + 1, after)),
        ):
            done = self._filled[name]
            rows, width = (
                min(max(top + 1, old), size) for top, old, size in zip(tops, done, table.shape, strict=True)
            )
            for mine in range(1, rows):
                if (first := max(least, done[1] if mine < done[0] else 0)) < width:
                    check()
                    table[mine, first:width] = [method(mine, other) for other in range(first, width)]
            self._filled[name] = rows, width

    def _attraction(self, mine: int, others: int) -> float:
        pull = self._model.local_rules.float_attraction(mine, mine + others)
        if not 1 / _WIDEST_RANGE <= pull <= _WIDEST_RANGE:
            raise InputValueError(
                f"{self._model.dynamics!r}.attraction(mine={mine}, total={mine + others}) is {pull:g}; "
                f"the solver needs it between {1 / _WIDEST_RANGE:g} and {_WIDEST_RANGE:g}"
            )
        return pull


def linear_shares(model: Model, *, exact: bool = False) -> list[tuple[Fraction, Fraction]] | None:
    """Return each particle's share in eq. 1 as (a, b) for a + bλ, where b is 0 unless λ is a symbol.

    None says that some share is no such line within [0, 1].
    """
    if model.symbolic and "share" not in model.local_rules.replaced:
        return [(Fraction(0), Fraction(1))] * model.n_particles
    methods = [partial(model.local_rules.share, particle=k, exact=exact) for k in range(model.n_particles)]
    shares = [
        as_polynomials(method, model.lam, f"{type(model.dynamics).__name__}.share") for method in methods
    ]
    if not model.symbolic:
        return [(Fraction(share), Fraction(0)) for share in shares]
    lines = []
    for share in shares:
        if (polynomial := as_polynomial(share, model.lam)) is None or polynomial.degree() > 1:
            return None
        a, b = as_python_fraction(polynomial[0]), as_python_fraction(polynomial[1])
        if not (0 <= a <= 1 and 0 <= a + b <= 1):
            return None
        lines.append((a, b))
    return lines
