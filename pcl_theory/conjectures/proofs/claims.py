"""A user's claim, and its verdict on real states."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pcl_theory.answers.float_keys import comparing_floats
from pcl_theory.answers.state import State
from pcl_theory.conjectures.reports import ClaimError
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.runtime.user_code import has_assertion


class Claim:
    """A function of (state, t), or for a `transition` of (before, after, t), from step `first` on."""

    def __init__(self, function: Callable[..., Any], transition: bool = False) -> None:
        self.function, self.transition, self.first = function, transition, int(transition)
        try:
            inspect.signature(function).bind(*range(2 + self.first))
        except (TypeError, ValueError):
            raise InputTypeError(
                "a claim or a lemma must be a function of (state, t), and with transition=True a claim is "
                f"one of (before, after, t); {function!r} is not"
            ) from None
        self._asserts, self._on_states = has_assertion(function), comparing_floats(function)

    def judge(self, function: Callable[..., Any], *arguments: Any) -> bool:
        """Return what the claim's function, or a copy of it, says."""
        try:
            result = function(*arguments)
        except AssertionError:
            return False
        if result is None and self._asserts:  # else a forgotten `return` would be a proof
            return True
        if not isinstance(result, bool | np.bool_):
            raise TypeError(
                f"it returned a {type(result).__name__}, and must assert, or return True or False"
            )
        return bool(result)

    def fails(self, run: Sequence[State]) -> bool:
        """Return whether the claim is false at the last step of a run."""
        t = len(run) - 1
        try:
            return t >= self.first and not self.judge(self._on_states, *run[t - self.first :], t)
        except Exception as error:
            raise ClaimError(run[t].model, t, f"{type(error).__name__}: {error}") from error
