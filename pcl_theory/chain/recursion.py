"""The forward recursion P(X(t+1)) = Σ P(X(t)) P(X(t+1) | X(t)), which replaces the sums of eq. 31."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from pcl_theory.answers.state import State
from pcl_theory.chain.budget import Budget
from pcl_theory.chain.transition import successors

Layer = dict[State, Any]
"""The reachable states of one step, with their probabilities."""

# Python objects are slow as well as large: past this many, waiting is no use.
READABLE_BUDGET = Budget(max_states=500_000)


def state_bytes(state: State) -> int:
    """Return roughly what one state and its probability take as Python objects."""
    return 500 + 8 * len(state.counts) + 250 * len(state.sites)


def layers(start: State, t: int, budget: Budget = READABLE_BUDGET) -> Iterator[Layer]:
    """Yield the layers of steps 0 to t.

    >>> from pcl_theory import Model, chain
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> [len(layer) for layer in layers(chain.initial_state(model), 2)]
    [1, 1, 4]
    """
    layer: Layer = {start: Fraction(1)}
    yield layer
    for step in range(t):
        layer = next_layer(layer, budget, step, t)
        yield layer


def next_layer(layer: Layer, budget: Budget, step: int, t: int, *, lam: Any = None) -> Layer:
    """Return the layer that follows that of `step`, on the way to `t`; `lam` is as in `move_law`."""
    following: Layer = {}
    for state, probability in layer.items():
        size = state_bytes(state)
        for successor, transition in successors(state, lam=lam):
            if successor in following:
                following[successor] += probability * transition
            else:
                budget.check(len(following) + 1, (len(layer) + len(following) + 1) * size, step, t)
                following[successor] = probability * transition
    return following
