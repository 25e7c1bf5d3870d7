"""Floats as keys. A set or a dict finds a key by its hash, and that of 0.6 is not that of 3/5."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from types import CodeType, FunctionType
from typing import Any

from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.numbers import HASHED, as_fraction, needs_reading
from pcl_theory.runtime.user_code import OUR_PACKAGES, keys_in_reach, with_code


def comparing_floats(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function whose ``x in {0.6, 0.75}`` compares, and which refuses to miss any other key."""
    if str(getattr(function, "__module__", None)).partition(".")[0] in OUR_PACKAGES:
        return function
    if type(function) is FunctionType and (code := _with_tuples(function.__code__)) != function.__code__:
        function = with_code(function, code)
    return _RefusingToMiss(function)


@contextlib.contextmanager
def unwatched_hashes() -> Iterator[None]:
    """Mark lookups as our own, although a user's function may be running."""
    token = HASHED.set(None)
    try:
        yield
    finally:
        HASHED.reset(token)


class _RefusingToMiss:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__ = function

    def __call__(self, *arguments: Any) -> Any:
        hashed: list[Fraction] = []
        token = HASHED.set(hashed)
        try:
            return self.__wrapped__(*arguments)
        finally:
            HASHED.reset(token)
            if hashed and self._missed_keys:
                self._refuse_if_missed(hashed)

    @functools.cached_property
    def _missed_keys(self) -> dict[Fraction, Any]:
        """The floats among its keys, by the numbers that they stand for and that would not find them."""
        meanings = {as_fraction(key): key for key in _floats(keys_in_reach(self.__wrapped__))}
        return {number: key for number, key in meanings.items() if hash(number) != hash(key)}

    def _refuse_if_missed(self, hashed: list[Fraction]) -> None:
        for number in filter(self._missed_keys.__contains__, hashed):
            key = self._missed_keys[number]
            raise InputTypeError(
                f"your function looks up the exact number {number}, which a set or a dict does not find "
                f"under the float {key}; write that key as Fraction('{number}'), or look in a list"
            )


def _with_tuples(constant: Any) -> Any:
    if isinstance(constant, CodeType):
        return constant.replace(co_consts=tuple(map(_with_tuples, constant.co_consts)))
    has_floats = isinstance(constant, frozenset) and any(True for _ in _floats(constant))
    return tuple(constant) if has_floats else constant


def _floats(keys: Iterable[Any]) -> Iterator[Any]:
    for key in keys:
        if isinstance(key, tuple | frozenset):
            yield from _floats(key)
        elif needs_reading(key):
            yield key
