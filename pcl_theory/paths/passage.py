"""Exact first-passage laws. A *condition* is any function of one step: ``condition(before, after)``."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any

from pcl_theory.answers import readout
from pcl_theory.answers.distribution import Distribution, Kind, Weights
from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, Budget
from pcl_theory.chain.equations import owner
from pcl_theory.chain.recursion import Layer
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count, as_fraction
from pcl_theory.solver.api import solve
from pcl_theory.solver.expansion import MAX_STATES, Expansion

Condition = Callable[[State, State], Any]

_LATER = "later"


class PassageLaw(Distribution):
    """The law of the first step T that meets a condition: 1 to `horizon`, or "later", which includes never.

    `mean`, `var` and `quantile` exist only if "later" has probability 0.
    """

    horizon: int

    def __init__(self, weights: Weights, kind: Kind, horizon: int) -> None:
        super().__init__(weights, kind)
        vars(self)["horizon"] = horizon

    @property
    def later(self) -> Any:
        """P(T > horizon)."""
        return self.prob(_LATER)

    def prob(self, value: Any) -> Any:
        """Return P(T = value)."""
        return super().prob(value if value == _LATER else self._known_step(value))

    def cdf(self, value: Any) -> Any:
        """Return P(T ≤ value)."""
        last = self._known_step(value)
        return sum((p for step, p in self.items() if step != _LATER and step <= last), self._zero)

    def _known_step(self, value: Any) -> Fraction:
        step = as_fraction(value, "a step")
        if step > self.horizon and _LATER in self:
            raise InputValueError(
                f"this law ends at step {self.horizon}; ask for a horizon of at least {value}"
            )
        return step


def first_passage(
    model: Model,
    horizon: int,
    condition: Condition,
    *,
    initial: State | None = None,
    max_states: int = MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> PassageLaw:
    """Return the exact law of the first t ≥ 1 at which ``condition(X(t − 1), X(t))`` is true.

    Parameters
    ----------
    horizon : int
        The last step that is examined.
    condition : callable
        Any function of two `State`s, such as `stop_rule`, `exhaustion` or `capture` returns.
    initial, max_states, max_memory, progress
        As in `solve`.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, delta="1/4")
    >>> first_passage(model, 3, exhaustion(0))
    Distribution (exact)
    value  probability  exactly
    2      0.2          1/5
    later  0.8          4/5
    """
    horizon, budget = as_count(horizon, "horizon"), Budget(max_states, max_memory)
    start = solve(model, horizon, initial=initial, max_states=max_states, max_memory=max_memory).initial
    if not callable(condition):
        raise InputTypeError(f"condition must be a function of (before, after), not {condition!r}")
    expansion = Expansion(model, budget, progress)
    layer: Layer = {start: expansion.one}
    left, weights = expansion.one, dict[Any, Any]()
    for step in range(horizon):
        layer = expansion.next_layer(layer, step, horizon, lambda before, after, _: condition(before, after))
        remaining = sum(layer.values(), expansion.one - expansion.one)
        weights[step + 1], left = expansion.public(left - remaining), remaining
        if not layer:
            break
    return PassageLaw({**weights, _LATER: expansion.public(left)}, expansion.kind, horizon)


def stop_rule(epsilon: Any) -> Condition:
    """Return the condition of Algorithm 1: max_i Σ_k |N̄_i^k(t) − N̄_i^k(t − 1)| < ε."""
    limit = as_fraction(epsilon, "epsilon (ε)")
    if limit <= 0:
        raise InputValueError(f"epsilon (ε) must be greater than 0, not {epsilon}")

    def change(before: State, after: State, site: int) -> Any:
        old, new = (readout.levels(state.model, site, state.counts[site]) for state in (before, after))
        return sum(abs(a - b) for a, b in zip(old, new, strict=True))

    return lambda before, after: all(change(before, after, site) < limit for site in after.sites)


def exhaustion(particle: int = 0) -> Condition:
    """Return the condition that a particle is exhausted (eq. 7) after the step."""
    particle = as_count(particle, "particle")
    return lambda before, after: after.exhausted[after.model.check_particle(particle)]


def capture(vertex: Hashable, particle: int | None = None) -> Condition:
    """Return the condition that a vertex gets an owner that it did not have before the step.

    With `particle`, that owner must be the particle (its team, under ``teams="shared"``).
    """

    def captured(before: State, after: State) -> bool:
        model = after.model
        index = model.index(vertex)
        if index in model.home_columns:
            raise InputValueError(f"vertex {vertex!r} is labelled, so it is never captured")
        wanted = model.columns if particle is None else [model.columns[model.check_particle(particle)]]
        new = owner(model, after.counts, index)
        return new in wanted and new != owner(model, before.counts, index)

    return captured
