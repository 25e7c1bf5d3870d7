"""The law of a first passage, which knows nothing of the steps past its horizon."""

import dataclasses
import functools
import math
import numbers
import operator
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NoReturn, Self

import numpy as np

from pcl_theory.answers.distribution import Distribution, Predicate
from pcl_theory.answers.kinds import Kind, Probabilities, Scalar, Value, Weights
from pcl_theory.answers.values import as_limit, require_returning
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import Number, Probability
from pcl_theory.runtime.user_code import keys_in_reach

LATER = "later"
_STEPS_SOUGHT_IN_A_SET = 1000


class PassageLaw(Distribution):
    """The law of the first step T that meets a condition: 1 to `horizon`, or "later", which includes never.

    In an event, "later" is above every step up to the horizon. A question whose answer depends on how much
    later is refused, so `mean`, `var` and `quantile` exist only if "later" has probability 0.

    Parameters
    ----------
    weights : mapping
        The probability of each step, and of "later".
    kind : str
        As for `Distribution`.
    horizon : int
        The last step that was examined.
    """

    horizon: int
    _unlisted = (*Distribution._unlisted, "of")

    def __init__(self, weights: Weights, kind: Kind, horizon: int) -> None:
        vars(self).update(vars(self.of(Distribution(weights, kind), horizon)))

    @classmethod
    def of(cls, law: Distribution, horizon: int) -> Self:
        """Return a law of any kind over steps and `LATER` as that of a first passage."""
        quantity = law.quantity or "first step that meets the condition"
        return cls._of(law._probabilities, quantity=quantity, horizon=horizon)

    def _hold(self, probabilities: Probabilities, **details: Any) -> None:
        ordered = sorted(probabilities.weights.items(), key=lambda item: (item[0] == LATER, item[0]))
        super()._hold(dataclasses.replace(probabilities, weights=dict(ordered)), **details)

    @property
    def later(self) -> Probability:
        """P(T > horizon)."""
        return self.prob(LATER)

    def map(self, function: Callable[[Value], Hashable], **details: Any) -> Distribution:
        law = super().map(function, **details)
        return self.of(law, self.horizon) if LATER in law and law == self else law

    def __getitem__(self, value: Value) -> Scalar:
        if isinstance(value, numbers.Real):
            self._check_step(value)
        return super().__getitem__(value)

    def _apply(self, function: Callable[[Value], Any], value: Value) -> Any:
        if value != LATER:
            return function(value)
        later = _Later(LATER)
        later.horizon = self.horizon
        image = function(later)
        if later.sought:  # in a set or a dict, which may hold steps that it should have been compared with
            keys = [key for key in keys_in_reach(function) if isinstance(key, int | float | np.integer)]
            next_steps = range(self.horizon + 1, self.horizon + _STEPS_SOUGHT_IN_A_SET)
            for step in (*next_steps, *(key for key in keys if key >= next_steps.stop)):
                if function(step) != image:
                    _refuse(self.horizon, step)
        return LATER if image is later else image

    def _in_event(self, predicate: Predicate) -> Iterator[Value]:
        def guarded(value: Value) -> object:
            if type(value) is int and LATER in self:
                value = _Step(value)
                value.horizon = self.horizon
            return predicate(value)

        require_returning(predicate)
        guarded.__wrapped__ = predicate  # type: ignore[attr-defined]
        return super()._in_event(guarded)

    def _named(self, asked: Hashable) -> list[Value]:
        if asked != LATER:
            self._check_step(asked)
        return super()._named(asked)

    def _count_up_to(self, limit: Number) -> int:
        last = self._check_step(limit)
        return sum(step != LATER and step <= last for step in self)

    def _check_step(self, value: Any) -> Any:
        step = as_limit(value)
        if step >= self.horizon + 1 and LATER in self:
            _refuse(self.horizon, value)
        return step


class _Step(int):
    """A step as an event gets it. ``t != "later" and t <= 8`` too needs a horizon of 8."""

    horizon: int

    def _compare(self, compare: Callable[[Any, Any], bool], other: Any) -> bool:
        if isinstance(other, numbers.Number):
            _compare_later(compare, other, self.horizon)
        return compare(int(self), other)


class _Later(str):
    """The value "later" as a user's function gets it: an unknown step past the horizon, or never."""

    horizon: int
    sought = False

    def __hash__(self) -> int:
        self.sought = True
        return super().__hash__()

    def _compare(self, compare: Callable[[Any, Any], bool], other: Any) -> bool:
        if not isinstance(other, numbers.Number):
            self.sought &= other != LATER
            return compare(LATER, other)
        return _compare_later(compare, other, self.horizon)

    def _compute(self, *others: Any) -> NoReturn:
        raise InputValueError(
            f"this law ends at step {self.horizon}, and 'later' is no number; treat it apart, as in "
            "law.given(lambda t: t != 'later')"
        )

    __array_function__ = _compute  # np.isin would compare it as text


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    for _kind in (_Step, _Later):
        setattr(_kind, f"__{_name}__", functools.partialmethod(_kind._compare, getattr(operator, _name)))
for _name in ("add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "floordiv", "mod", "pow", "float"):
    setattr(_Later, f"__{_name}__", _Later._compute)


def _compare_later(compare: Callable[[Any, Any], bool], other: Any, horizon: int) -> bool:
    """How every step past the horizon compares with a number; it is refused if they differ."""
    step, first = as_limit(other), horizon + 1
    if len({compare(each, step) for each in (first, max(first, step), math.inf)}) > 1:
        _refuse(horizon, other)
    return compare(first, step)


def _refuse(horizon: int, step: Any) -> NoReturn:
    raise InputValueError(f"this law ends at step {horizon}; ask for a horizon of at least {step}")
