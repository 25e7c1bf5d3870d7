"""What a search is asked to cover: which models, in which order, and which t, λ and Δ."""

import itertools
import reprlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Self, TypeAlias

from pcl_theory.conjectures import regimes
from pcl_theory.problem.checks import require_model, require_number
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_count, as_fraction
from pcl_theory.runtime.budget import Budget

Values: TypeAlias = Literal["all"] | Number | Iterable[Number] | None
"""Every value of a parameter, one, several, or with None each model's own."""

Choice: TypeAlias = Literal["all"] | tuple[Fraction, ...] | None

MAX_STATES = 5_000_000

_MOST_STEPS = 100
_MOST_VALUES = 10_000
_MOST_VERTICES = 1_000_000


@dataclass(frozen=True)
class Scope:
    """The steps, the values of λ and Δ, and the budget of each solution."""

    t: int
    lam: Choice
    delta: Choice
    budget: Budget

    @classmethod
    def checked(cls, t: int, lam: Values, delta: Values, max_states: int, max_memory: int) -> Self:
        """Return the scope that a user's arguments mean."""
        if as_count(t, "t") > _MOST_STEPS:
            raise InputValueError(f"a search goes up to t = {_MOST_STEPS} at most, not {t:,}")
        return cls(
            int(t), read_choice(lam, "lam"), read_choice(delta, "delta"), Budget(max_states, max_memory)
        )

    @property
    def limits(self) -> dict[str, Any]:
        """The budget, as the options of `solve` and `verify`."""
        return {"max_states": self.budget.max_states, "max_memory": self.budget.max_memory}

    def ordered(self, models: Iterable[Model]) -> list[Model]:
        """Return the models as `in_order_of_size` does, if the regimes of Δ that it needs hold for them."""
        ordered = in_order_of_size(models, self.lam, self.delta)
        if self.delta != "all":
            return ordered
        try:
            for model in ordered:
                regimes.SUPPORT.require(model)
        except InputValueError as error:
            raise InputValueError(f"{error}. Give values in place of 'all', as in delta=[0.1, 0.5]") from None
        return ordered


def in_order_of_size(models: Iterable[Model], lam: Choice, delta: Choice) -> list[Model]:
    """Return the models by their numbers of vertices and edges, if they can have these values."""
    if not isinstance(models, Iterable):
        raise InputTypeError(f"models must be several models, as small_models() gives, not {models!r}")
    listed, vertices = [], 0
    for model in models:
        require_model(model)
        if lam is None:
            require_number(model, "lam=None")
        listed.append(model)
        if (vertices := vertices + model.n_vertices) > _MOST_VERTICES:
            raise InputValueError(f"the models of a search may have {_MOST_VERTICES:,} vertices in all")
    if not listed:
        raise InputValueError("there are no models to search")
    for name, choice in (("lam", lam), ("delta", delta)):
        if isinstance(choice, tuple):  # a model knows their ranges
            listed[0].replace(**{name: min(choice)}).replace(**{name: max(choice)})
    return sorted(listed, key=_size)


def require_assertions() -> None:
    """Refuse to judge a claim whose assertions are skipped."""
    if sys.flags.optimize:
        raise InputValueError("python -O skips assertions, so a false claim would hold; run without it")


def read_choice(values: Values, name: str) -> Choice:
    """Return what a user's `lam` or `delta` means."""
    if values is None:
        return None
    if isinstance(values, str) and values == "all":
        return "all"
    several = [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
    listed = list(itertools.islice(several, _MOST_VALUES + 1))
    if not 1 <= len(listed) <= _MOST_VALUES:
        raise InputValueError(
            f"{name} must be 'all', None, or 1 to {_MOST_VALUES:,} numbers, not {reprlib.repr(values)}"
        )
    return tuple(dict.fromkeys(as_fraction(value, name) for value in listed))


def _size(model: Model) -> tuple[int, int]:
    """A loop counts as much as an edge, which is two arcs."""
    return model.n_vertices, model.adjacency.nnz + int((model.adjacency.diagonal() > 0).sum())
