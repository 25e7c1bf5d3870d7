"""Conditions: functions of one step, ``condition(before, after)``, which combine with & | and ~."""

import contextlib
import functools
import inspect
import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from pcl_theory.answers.float_keys import comparing_floats
from pcl_theory.answers.functions import FunctionQuestion
from pcl_theory.answers.questions import Grouped, Reads
from pcl_theory.answers.readings import FunctionReading, Needs, Pairs, Reading
from pcl_theory.answers.state import State
from pcl_theory.answers.values import as_truth, require_returning
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.model import Model
from pcl_theory.runtime.shared_settings import SharedSettings
from pcl_theory.runtime.user_code import as_it_is_now, named_values

StepFunction = Callable[[State, State], object]


class Condition(Reading):
    """A built-in condition. It judges two `State`s when it is called, and many steps at once for a result."""

    reads_before, grows_until = True, math.inf

    @abstractmethod
    def __call__(self, before: State, after: State) -> bool: ...

    @abstractmethod
    def holds(self, pairs: Pairs) -> np.ndarray: ...

    def grouped(self, pairs: Pairs) -> Grouped:
        return (False, True), self.holds(pairs).astype(np.int64)

    def __and__(self, other: StepFunction) -> "Condition":
        return _combined("&", self, other)

    def __or__(self, other: StepFunction) -> "Condition":
        return _combined("|", self, other)

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> "Condition":
        return _Combination("~", (self,))

    def __bool__(self) -> NoReturn:
        raise InputTypeError("conditions combine with &, | and ~, not with 'and', 'or' and 'not'")


@dataclass(frozen=True, repr=False)
class _Combination(Condition):
    operator: str
    parts: tuple[Any, ...]
    """Conditions and plain functions; `as_reading` turns those into readings."""
    grows_until = 0

    def __call__(self, before: State, after: State) -> bool:
        return bool(
            self._combine([np.array(as_truth(part(before, after), "a condition")) for part in self.parts])
        )

    def needs(self, model: Model) -> Needs:
        return Needs.joined(part.needs(model) for part in self.parts)

    def holds(self, pairs: Pairs) -> np.ndarray:
        return self._combine([part.holds(pairs) for part in self.parts])

    def _combine(self, truths: list[np.ndarray]) -> np.ndarray:
        if self.operator == "~":
            return ~truths[0]
        return functools.reduce(np.logical_and if self.operator == "&" else np.logical_or, truths)

    def __repr__(self) -> str:
        parts = f" {self.operator} ".join(map(repr, self.parts))
        return f"~{parts}" if self.operator == "~" else f"({parts})"


def _combined(operator: str, first: Condition, second: StepFunction) -> Condition:
    _check_function(second, 2, "a condition")
    parts = first.parts if isinstance(first, _Combination) and first.operator == operator else (first,)
    return _Combination(operator, (*parts, second))


def as_reading(
    function: Any, n_states: int, name: str, model: Model, *, truth: bool = True, is_kept: bool = False
) -> Reading:
    """Return a new reading of a built-in condition, or of a user's function of so many states.

    An error calls it `name`. With `truth`, the function must say True or False. One that `is_kept` is
    called again for later questions.
    """
    if isinstance(function, _Combination):
        parts = tuple(as_reading(part, 2, "a condition", model, is_kept=is_kept) for part in function.parts)
        return _Combination(function.operator, parts)
    if isinstance(function, Condition):
        function.needs(model)  # it checks its vertices and particles
        return function
    _check_function(function, n_states, name)
    if truth:
        require_returning(function, name)
    fixed = _Fixed(function, name, truth, is_kept)
    return FunctionReading(FunctionQuestion(fixed, [Reads()] * n_states), fixed.require_unchanged)


class _Fixed:
    """A user's function with its variables as they are now: `given` calls it later, perhaps after a loop."""

    def __init__(self, function: Callable[..., Any], name: str, truth: bool, is_kept: bool) -> None:
        self._original: Any = function
        self._name, self._truth = name, truth
        self._function = as_it_is_now(function)
        self._call = comparing_floats(self._function)
        self._settings = SharedSettings(self._function) if is_kept else None

    def require_unchanged(self) -> None:
        """Refuse to go on if what is not fixed has changed: a helper's variable, or an entry of a list."""
        if self._settings is not None:
            self._settings.require_unchanged()

    def __call__(self, *states: State) -> Any:
        value = self._call(*states)
        return as_truth(value, self._name) if self._truth else value

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle finds a function by its name, which only the original has."""
        function = self._function
        if function is not self._original:
            now, fixed = named_values(self._original), named_values(function)
            function = self._original if all(now.get(key) is fixed[key] for key in fixed) else function
        return _Fixed, (function, self._name, self._truth, self._settings is not None)


def _check_function(function: Any, n_states: int, name: str) -> None:
    try:
        with contextlib.suppress(ValueError):  # some built-in functions have no signature
            inspect.signature(function).bind(*[None] * n_states)
    except TypeError:
        arguments = "one state" if n_states == 1 else "the two states (before, after)"
        raise InputTypeError(f"{name} must be a function of {arguments}, not {function!r}") from None
