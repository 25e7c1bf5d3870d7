"""The checks that every way of simulating shares."""

import secrets
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count, as_fraction


def check_model(model: Model) -> None:
    """Refuse what cannot be simulated."""
    if not isinstance(model, Model):
        raise TypeError(f"model must be a Model, such as Model(graph, labels), not {type(model).__name__}")
    if model.symbolic:
        raise TypeError("a simulation needs a number for λ; use model.replace(lam=0.6)")


def as_seed(seed: int | None) -> int:
    """Return the seed, or a fresh one for None, so that every result can be repeated."""
    return secrets.randbits(53) if seed is None else as_count(seed, "seed")


def as_epsilon(epsilon: Any) -> Fraction | None:
    """Return the exact ε of the stop rule, or None for no such rule."""
    if epsilon is None:
        return None
    exact = as_fraction(epsilon, "epsilon (ε)")
    if exact <= 0:
        raise ValueError(
            f"epsilon (ε) must be greater than 0, not {epsilon}; leave it out to make every step"
        )
    return exact


def as_vertices(model: Model, vertices: Iterable[Hashable] | None) -> tuple[Hashable, ...] | None:
    """Return the chosen vertices, each once, or None if there is no choice."""
    if vertices is None:
        return None
    if isinstance(vertices, str) or not isinstance(vertices, Iterable):
        raise TypeError(f"vertices must be a list of vertices, such as [{vertices!r}]")
    return tuple(model.vertices[index] for index in dict.fromkeys(map(model.index, vertices)))
