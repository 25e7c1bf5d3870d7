"""The rules that take and return plain numbers: a variant's local methods, checked, or else the paper's."""

import functools
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from pcl_theory.problem import returned
from pcl_theory.problem.numbers import ExactNumber, Probability
from pcl_theory.problem.variants import SavedVariant, Variant, replaced_methods

LOCAL_METHODS = ("attraction", "owns", "share", "recharge")
_REMEMBERED = 2**16


class LocalRules:
    """The local rules of a variant, or of None for the paper's model, as ``model.local_rules`` has them.

    Attributes
    ----------
    replaced : frozenset of str
        The methods that the variant replaces, local or not.
    are_all : bool
        Whether it replaces only local methods, so that these rules say all. It then runs compiled.
    """

    def __init__(self, variant: Variant | None) -> None:
        self.variant, self.replaced = variant, replaced_methods(variant)
        self.are_all = self.replaced.issubset(LOCAL_METHODS) and not isinstance(variant, SavedVariant)
        self._remembered = functools.lru_cache(_REMEMBERED)(self._call)

    def __reduce__(self) -> tuple[object, ...]:
        return LocalRules, (self.variant,)

    def forget(self) -> None:
        """Forget the methods' answers. New work starts so, as a global that they read may have changed."""
        self._remembered.cache_clear()

    def attraction(self, mine: int, total: int, *, exact: bool = False) -> Probability:
        """Eq. 4: return the pull of a vertex, above 0. It is a `Fraction`, or a float unless `exact`."""
        if "attraction" not in self.replaced:
            return Fraction(mine, total)
        return self._remembered("attraction", _as_attraction, exact, mine=int(mine), total=int(total))

    def float_attraction(self, mine: int, total: int) -> float:
        """Return `attraction` as a float, and refuse one that no float above 0 stands for."""
        pull = self.attraction(mine, total)
        if not sys.float_info.min <= pull <= sys.float_info.max:
            cause = "it is beyond the range of floats"
            raise returned.bad_value(self.variant, "attraction", pull, f"{mine=}, {total=}", cause)
        return float(pull)

    def owns(self, mine: int, rival: int) -> bool:
        """Eqs. 5 and 6: return whether a count owns a vertex whose largest other count is `rival`, or 0.

        Under ``ties="first"``, callers add 1 to `mine` for the lowest-numbered of several tied leaders.
        """
        if "owns" not in self.replaced:
            return mine > rival
        return self._remembered("owns", _as_truth, False, mine=int(mine), rival=int(rival))

    def share(self, lam: Probability, particle: int, *, exact: bool = False) -> Probability:
        """Eq. 1: return a particle's λ: a `Fraction`, an expression in `lam`, or a float unless `exact`."""
        if "share" not in self.replaced:
            return lam
        convert = functools.partial(returned.as_share, lam=lam)
        return self._call("share", convert, exact, lam=lam, particle=particle)

    def recharge(self, energy: Fraction, owns: bool, delta: Fraction) -> Fraction:
        """Eq. 6: return the next energy, exactly, before it is clamped to [ωmin, ωmax]."""
        if "recharge" not in self.replaced:
            return energy + delta if owns else energy - delta
        return self._call("recharge", returned.as_energy, True, energy=energy, owns=bool(owns), delta=delta)

    def method(self, name: str) -> Callable[..., Any]:
        """Return one of the variant's methods, unchecked. A variant from a file has none."""
        if isinstance(self.variant, SavedVariant):
            raise self.variant.refusal()
        return getattr(self.variant, name)

    def _call(self, name: str, convert: Callable[[Any], Any], exact: bool, **arguments: Any) -> Any:
        def where() -> str:
            return ", ".join(f"{key}={returned.abridged(value)}" for key, value in arguments.items())

        call = functools.partial(_exactly, self.method(name), *arguments.values())
        value = returned.checked_call(self.variant, name, call, convert, where)
        if exact and returned.is_inexact(value):
            raise returned.bad_value(self.variant, name, value, where(), returned.FLOAT_IS_INEXACT)
        return value


def _as_attraction(given: object) -> Probability:
    pull = returned.as_weight(given, "the attraction")
    if pull == 0:
        raise returned.Mistake("an attraction must be positive; preferential_move can rule a neighbour out")
    return pull


def _as_truth(given: Any) -> bool:
    if not (isinstance(given, int | np.bool_ | np.integer) and given in (0, 1)):
        raise returned.Mistake("it must return True or False")
    return bool(given)


def _exactly(method: Callable[..., Any], *arguments: Any) -> Any:
    """Call a method with numbers whose quotients are exact, unless it needs true ints."""
    if not {int, bool, Fraction}.issuperset(map(type, arguments)):  # a symbol does its own arithmetic
        return method(*arguments)
    try:
        value = method(*[each if type(each) is bool else _Exact(each) for each in arguments])
    except ArithmeticError:  # which floats might hide
        raise
    except Exception:  # as from ``mine & 1``, or from a compiled helper
        pass
    else:
        return Fraction(value) if isinstance(value, ExactNumber) else value
    return method(*arguments)


class _Exact(ExactNumber):
    """An argument of a local method. A whole one is an index too.

    Only its comparisons read floats. Arithmetic with one gives a float, which is then known to be inexact.
    """

    __slots__ = ()

    def __index__(self) -> int:
        if self.denominator != 1:
            raise TypeError(f"{self} is no whole number")
        return self.numerator


def _keeping_type(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(number: Fraction, *operands: Any) -> Any:
        plain = [int(each) if isinstance(each, np.integer) else each for each in operands]  # these overflow
        result = operation(Fraction(number), *plain)  # or ``2 ** number`` would come back here
        return _Exact(result) if type(result) in (int, Fraction) else result

    return method


_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
for _name in (*_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC), "neg", "abs"):
    setattr(_Exact, f"__{_name}__", _keeping_type(getattr(Fraction, f"__{_name}__")))
