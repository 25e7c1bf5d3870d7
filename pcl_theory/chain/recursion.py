"""The steps of the readable chain in any arithmetic."""

import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from pcl_theory.algebra.cells import negative_at
from pcl_theory.algebra.polynomials import as_ratio, as_sympy
from pcl_theory.answers.state import State
from pcl_theory.chain.dynamics import inexact_move_error, symbolic_move_error
from pcl_theory.chain.equations import MoveLaw
from pcl_theory.chain.memory import memory_bytes
from pcl_theory.chain.transition import joint_moves, move_law
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability

Successors = list[tuple[State, Probability]]


def state_bytes(state: State) -> int:
    """Return roughly what one state and its probability take as Python objects."""
    return 500 + 8 * len(state.counts) + 250 * len(state.sites) + memory_bytes(state.memory)


class Recursion:
    """The steps of one model, in `Fraction`s, floats or, if λ is a symbol, polynomials.

    If it `remembers`, the successors of a state are worked out once, however many steps it occurs at.
    """

    def __init__(self, model: Model, arithmetic: str = "exact", *, remembers: bool = False) -> None:
        self.model, self._arithmetic, self._remembers = model, arithmetic, remembers
        self._known: dict[State, Successors] = {}
        self.nbytes = 0
        self.one: Probability = self._number(Fraction(1))

    def public(self, probability: Probability) -> Probability:
        """Return a probability as users get it. Inside, polynomials are FLINT's, which are much faster."""
        return as_sympy(probability, self.model.lam) if self.model.symbolic else probability

    def successors(self, state: State, allow: Callable[[int, int], None]) -> Successors:
        """Return each state that can follow, and its probability. `allow` hears their bytes and number."""
        if (found := self._known.get(state)) is None:
            laws = [self._move_law(state, particle) for particle in range(self.model.n_particles)]
            branches = math.prod(map(len, laws))
            allow(self.nbytes + branches * state_bytes(state), branches)
            found = list(joint_moves(state, laws))
            if self._remembers:
                self._known[state] = found
                self.nbytes += branches * state_bytes(state)
        return found

    def _move_law(self, state: State, particle: int) -> MoveLaw:
        law = {vertex: self._number(probability) for vertex, probability in move_law(state, particle).items()}
        if any(probability is None for probability in law.values()):
            raise inexact_move_error(state, particle)
        if self.model.symbolic and any(negative_at(p) is not None for p in law.values()):
            raise symbolic_move_error(state, particle, "it gives a negative probability for some λ in [0, 1]")
        return {vertex: p for vertex, p in law.items() if p or self._arithmetic == "float"}

    def _number(self, probability: Probability) -> Probability:
        """The probability in this arithmetic, or None if it is not exact enough."""
        if self._arithmetic == "float":
            return float(probability)
        if self.model.symbolic:
            return as_polynomial(probability, self.model.lam)
        return probability if isinstance(probability, Fraction) else None


@functools.lru_cache(maxsize=2**16, typed=True)
def as_polynomial(probability: Probability, lam: Any) -> Any:
    """Return FLINT's polynomial in λ, or None if it is none with rational coefficients."""
    ratio = as_ratio(probability, lam)
    return ratio[0] // ratio[1] if ratio and ratio[1].degree() == 0 else None
