"""The forward recursion P(X(t+1)) = Σ P(X(t)) P(X(t+1) | X(t)), which replaces the sums of eq. 31."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, Literal

from pcl_theory.answers.state import State
from pcl_theory.chain.budget import Budget, trend_reach
from pcl_theory.chain.dynamics import inexact_move_error, symbolic_move_error
from pcl_theory.chain.equations import MoveLaw
from pcl_theory.chain.transition import joint_moves, move_law
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability

Layer = dict[State, Probability]
"""The reachable states of one step, with their probabilities."""

Successors = list[tuple[State, Probability]]

# Python objects are slow as well as large: past this many, waiting is no use.
MOST_READABLE_STATES = 500_000
_LEAST_STATES_FOR_A_TREND = 3000
_TREND_MARGIN = 6
_STATES_BETWEEN_REPORTS = 200


def state_bytes(state: State) -> int:
    """Return roughly what one state and its probability take as Python objects."""
    return 500 + 8 * len(state.counts) + 250 * len(state.sites)


def layers(start: State, t: int, budget: Budget | None = None) -> Iterator[Layer]:
    """Yield the layers of steps 0 to t, exactly.

    >>> from pcl_theory import chain
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> [len(layer) for layer in layers(chain.initial_state(model), 2)]
    [1, 1, 4]
    """
    recursion = Recursion(start.model, budget or Budget(), t)
    layer: Layer = {start: recursion.one}
    for step in range(t + 1):
        if step:
            layer = recursion.next_layer(layer, step - 1)
        yield {state: recursion.public(mass) for state, mass in layer.items()}


class Recursion:
    """The steps of one model on the way to `t`, in `Fraction`s, floats or, if λ is a symbol, polynomials.

    If it `remembers`, the successors of a state are worked out once, however many steps it occurs at.
    """

    def __init__(
        self,
        model: Model,
        budget: Budget,
        t: int,
        arithmetic: Literal["exact", "float"] = "exact",
        *,
        remembers: bool = False,
    ) -> None:
        self.model, self.t, self._arithmetic, self._remembers = model, t, arithmetic, remembers
        self.budget = dataclasses.replace(budget, max_states=min(budget.max_states, MOST_READABLE_STATES))
        self._known: dict[State, Successors] = {}
        self.transitions = self._known_transitions = 0
        self.one: Probability = self._number(Fraction(1))

    def public(self, probability: Probability) -> Probability:
        """Return a probability as users get it. Inside, polynomials are in sympy's much faster dense form."""
        if not self.model.symbolic:
            return probability
        import sympy

        return sympy.Poly.new(probability, self.model.lam)

    def successors(self, state: State, step: int) -> Successors:
        """Return each state that can follow one at this step, with the probability of the transition."""
        if (found := self._known.get(state)) is None:
            laws = [self._move_law(state, particle) for particle in range(self.model.n_particles)]
            branches = math.prod(map(len, laws))
            self.budget.check(
                branches, (self._known_transitions + branches) * state_bytes(state), step, self.t
            )
            found = list(joint_moves(state, laws))
            if self._remembers:
                self._known[state] = found
                self._known_transitions += branches
        return found

    def next_layer(
        self,
        layer: Layer,
        step: int,
        *,
        stops: Callable[[State, State], object] | None = None,
        report: Callable[[float], None] | None = None,
    ) -> Layer:
        """Return the layer after that of `step`, without the transitions at which the chain `stops`."""
        following: dict[State, list[Probability]] = {}
        stopped = 0
        for done, (state, mass) in enumerate(layer.items()):
            if report and done % _STATES_BETWEEN_REPORTS == 0:
                report((step + done / len(layer)) / self.t)
            for after, probability in self.successors(state, step):
                if stops and stops(state, after):
                    stopped += 1
                else:  # one look-up: hashing a state costs as much as making it
                    following.setdefault(after, []).append(mass * probability)
                self.transitions += 1
            states = len(following) + stopped
            self.budget.check(
                states, (self._known_transitions + len(layer) + states) * state_bytes(state), step, self.t
            )
        return {state: sum(terms[1:], terms[0]) for state, terms in following.items()}

    def refuse_if_hopeless(self, sizes: list[int], state: State, grows_until: float = math.inf) -> None:
        """Raise `BudgetExceeded` now if layers of these sizes are heading far past the budget."""
        if sizes[-1] >= _LEAST_STATES_FOR_A_TREND:
            memory = sizes[-1] * state_bytes(state)
            widest = min(self.t, trend_reach(len(sizes) - 1, grows_until))
            self.budget.check_trend(sizes, memory, self.t, widest=widest, margin=_TREND_MARGIN)

    def _move_law(self, state: State, particle: int) -> MoveLaw:
        law = {vertex: self._number(probability) for vertex, probability in move_law(state, particle).items()}
        if any(probability is None for probability in law.values()):
            raise inexact_move_error(state, particle)
        if self.model.symbolic and not all(map(_is_nonnegative, map(self.public, law.values()))):
            raise symbolic_move_error(state, particle, "it gives a negative probability for some λ in [0, 1]")
        return {vertex: p for vertex, p in law.items() if p or self._arithmetic == "float"}

    def _number(self, probability: Probability) -> Probability:
        """The probability in this arithmetic, or None if it is not exact enough."""
        if self._arithmetic == "float":
            return float(probability)
        if self.model.symbolic:
            return _dense_polynomial(probability, self.model.lam)
        return probability if isinstance(probability, Fraction) else None


@functools.lru_cache(maxsize=2**16, typed=True)
def _dense_polynomial(probability: Probability, lam: Any) -> Any:
    import sympy

    expression = sympy.sympify(probability)
    if expression.has(sympy.Float) or expression.free_symbols - {lam} or not expression.is_polynomial(lam):
        return None
    polynomial = sympy.Poly(expression, lam)
    return polynomial.set_domain(sympy.QQ).rep if polynomial.domain in (sympy.ZZ, sympy.QQ) else None


@functools.lru_cache(maxsize=2**16)
def _is_nonnegative(polynomial: Any) -> bool:
    """Whether a `sympy.Poly` is at least 0 on all of [0, 1]."""
    if polynomial.degree() <= 1:
        return bool(polynomial.eval(0) >= 0 and polynomial.eval(1) >= 0)
    # Only factors of odd multiplicity change sign, and they do at each of their roots.
    sign, factors = polynomial.sqf_list()
    for factor, multiplicity in factors:
        if multiplicity % 2:
            roots_at_ends = [factor.eval(0), factor.eval(1)].count(0)
            if factor.count_roots(0, 1) > roots_at_ends:
                return False
            sign *= factor.eval(Fraction(1, 2))
    return bool(sign > 0)
