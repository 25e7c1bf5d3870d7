"""A variant's memory: any hashable value of the user's, which a state carries along."""

import dataclasses
import sys
from collections.abc import Callable, Hashable
from typing import Any

from pcl_theory.algebra.traced import as_polynomials
from pcl_theory.answers.state import State
from pcl_theory.problem import returned
from pcl_theory.problem.model import Model, with_lam


def has_memory(model: Model) -> bool:
    """Return whether the model's states remember anything."""
    return not model.local_rules.replaced.isdisjoint(("initial_memory", "next_memory"))


def initial_memory(model: Model) -> Hashable:
    """Return the memory at t = 0."""
    if "initial_memory" not in model.local_rules.replaced:
        return None
    return _checked(model, "initial_memory", lambda lam: (with_lam(model, lam),), lambda: repr(model))


def next_memory(state: State, arrivals: tuple[int, ...]) -> Hashable:
    """Return the memory after the particles have moved to these vertices."""
    if "next_memory" not in state.model.local_rules.replaced:
        return state.memory
    return _checked(
        state.model,
        "next_memory",
        lambda lam: (state_with_lam(state, lam), arrivals),
        lambda: f"the arrivals {arrivals} after {returned.abridged(state)}",
    )


def memory_bytes(memory: object) -> int:
    """Return roughly what a memory takes, if it shares nothing with another."""
    parts = memory if isinstance(memory, tuple | frozenset) else ()
    if dataclasses.is_dataclass(memory) and not isinstance(memory, type):
        parts = tuple(getattr(memory, field.name) for field in dataclasses.fields(memory))
    return sys.getsizeof(memory) + sum(map(memory_bytes, parts))


def state_with_lam(state: State, lam: Any) -> State:
    """Return the state, memory and all, of a model that has anything for λ."""
    return state if lam is state.model.lam else dataclasses.replace(state, model=with_lam(state.model, lam))


def _checked(model: Model, name: str, arguments: Callable[[Any], tuple], where: Callable[[], str]) -> Any:
    variant, method = model.dynamics, model.local_rules.method(name)

    def on_lam(lam: Any) -> tuple[Any]:
        return (returned.checked_call(variant, name, lambda: method(*arguments(lam)), _as_memory, where),)

    # In a tuple, a memory that depends on a symbolic λ is refused, and never taken for a polynomial.
    return as_polynomials(on_lam, model.lam, f"{type(variant).__name__}.{name}")[0]


def _as_memory(given: object) -> object:
    try:
        hash(given)
    except TypeError as error:
        raise returned.Mistake(f"a memory must be hashable, as tuples and frozensets are ({error})") from None
    return given
