"""The numbers that a claim is handed: exact ratios of z3's terms. Comparing two gives a real bool."""

import functools
import math
import numbers
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import z3

from pcl_theory.conjectures.proofs.branches import Branches, Unfollowable, refusing
from pcl_theory.problem.numbers import as_fraction


class Term:
    """The number ``top / bottom``, whose bottom is positive: an int, or a term of z3's."""

    __array_ufunc__ = None  # NumPy's scalars then leave an operation to us
    __repr__ = __format__ = refusing("writes a number as text")

    def __init__(self, branches: Branches, top: z3.ArithRef, bottom: Any = 1) -> None:
        self.branches, self.top, self.bottom = branches, top, bottom

    @classmethod
    def of(cls, branches: Branches, value: Any) -> "Term":
        """Return any number as a term. A float means what it does in a `Model`."""
        if isinstance(value, Term):
            return value
        if not isinstance(value, numbers.Real):
            raise Unfollowable(f"takes a {type(value).__name__} for a number")
        top, bottom = as_fraction(value).as_integer_ratio()
        return cls(branches, z3.IntVal(top, branches.context), bottom)

    def compared(self, relation: Callable[[Any, Any], Any], other: Any) -> z3.BoolRef:
        """Return the formula of a comparison, by cross-multiplying."""
        if isinstance(other, float) and math.isinf(other):
            return z3.BoolVal(relation(0, other), self.branches.context)
        return relation(*self._over_one_bottom(other)[:2])

    def where(self, condition: z3.BoolRef, other: "Term") -> "Term":
        """Return this number where the condition holds, and the other one elsewhere."""
        mine, theirs, bottom = self._over_one_bottom(other)
        return Term(self.branches, z3.If(condition, mine, theirs), bottom)

    def is_whole(self) -> bool:
        """Return whether it is a whole number by its form."""
        return isinstance(self.bottom, int) and self.bottom == 1 and self.top.is_int()

    def is_in(self, values: Iterable[Any]) -> bool:
        """Return whether it is one of some values, in one decision."""
        equal = [self.compared(operator.eq, value) for value in values if _may_be_number(value)]
        return self.branches.decide(z3.Or(*equal, self.branches.context))

    @property
    def numerator(self) -> "Term | int":
        return self if self.is_whole() else self._value().numerator

    @property
    def denominator(self) -> int:
        return 1 if self.is_whole() else self._value().denominator

    def __eq__(self, other: object) -> bool:
        return self.is_in([other])

    def __hash__(self) -> int:
        return hash(self._value())

    def __index__(self) -> int:
        if not self.is_whole():
            raise Unfollowable("turns a fraction into a float or an index")
        return int(self._value())

    def __bool__(self) -> bool:
        return self != 0

    def __add__(self, other: Any) -> "Term":
        mine, theirs, bottom = self._over_one_bottom(other)
        return Term(self.branches, mine + theirs, bottom)

    def __mul__(self, other: Any) -> "Term":
        other = Term.of(self.branches, other)
        return Term(self.branches, self.top * other.top, _times(self.bottom, other.bottom))

    def __truediv__(self, other: Any) -> "Term":
        if not isinstance(other, Term):
            return self * (1 / as_fraction(other))
        if other.top.is_int() and z3.is_int_value(known := z3.simplify(other.top)):
            return self * Term(self.branches, _times(z3.IntVal(1, known.ctx), other.bottom)) / known.as_long()
        if other > 0:
            return Term(self.branches, _times(self.top, other.bottom), _times(other.top, self.bottom))
        if other < 0:
            return -self / -other
        raise ZeroDivisionError

    def __floor__(self) -> "Term":
        if self.is_whole():
            return self
        quotient = self.top / self.bottom  # of two integers, z3 takes the floor
        return Term(self.branches, quotient if quotient.is_int() else z3.ToInt(quotient))

    def __pow__(self, exponent: Any) -> "Term":
        power = math.prod([self] * abs(operator.index(exponent)), start=Term.of(self.branches, 1))
        return power if exponent >= 0 else Term.of(self.branches, 1) / power

    def __neg__(self) -> "Term":
        return Term(self.branches, -self.top, self.bottom)

    def __pos__(self) -> "Term":
        return self

    def __abs__(self) -> "Term":
        return Term(self.branches, z3.Abs(self.top), self.bottom)

    def __ceil__(self) -> "Term":
        return -(-self).__floor__()

    def __trunc__(self) -> "Term":
        return self.__floor__().where(self.top >= 0, self.__ceil__())

    def __round__(self, digits: int = 0) -> "Term":
        scale = Fraction(10) ** digits
        raised = self * scale + Fraction(1, 2)
        nearest = raised.__floor__()
        return (
            nearest - nearest % 2 if nearest == raised else nearest
        ) / scale  # a half goes to the even side

    def __sub__(self, other: Any) -> "Term":
        return self + -Term.of(self.branches, other)

    def __floordiv__(self, other: Any) -> "Term":
        return (self / other).__floor__()

    def __mod__(self, other: Any) -> "Term":
        mine, theirs, bottom = self._over_one_bottom(other)
        if mine.is_int() and theirs.is_int() and other > 0:  # z3 is far better at this form
            return Term(self.branches, mine % theirs, bottom)
        return self - self // other * other

    def __divmod__(self, other: Any) -> tuple["Term", "Term"]:
        return self // other, self % other

    def __lt__(self, other: Any) -> bool:
        return self.branches.decide(self.compared(operator.lt, other))

    def __le__(self, other: Any) -> bool:
        return self.branches.decide(self.compared(operator.le, other))

    def __gt__(self, other: Any) -> bool:
        return not self <= other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def _value(self) -> Fraction:
        return self.branches.value(self.top, self.bottom)

    def _over_one_bottom(self, other: Any) -> tuple[z3.ArithRef, z3.ArithRef, Any]:
        """The two tops, and their common bottom."""
        other = Term.of(self.branches, other)
        mine, theirs = self.bottom, other.bottom
        if isinstance(mine, int) and isinstance(theirs, int):
            mine, theirs = Fraction(mine, theirs).as_integer_ratio()
        elif z3.is_expr(mine) and z3.is_expr(theirs) and mine.eq(theirs):
            mine = theirs = 1
        return _times(self.top, theirs), _times(other.top, mine), _times(self.bottom, theirs)


class Extreme(Term):
    """The largest of some numbers if `sign` is 1, and the least if it is -1. A bound is put on each."""

    def __init__(self, terms: list[Term], sign: int) -> None:
        beats = operator.ge if sign > 0 else operator.le
        best = functools.reduce(lambda a, b: a.where(a.compared(beats, b), b), terms)
        super().__init__(best.branches, best.top, best.bottom)
        self._terms, self._join = terms, z3.And if sign > 0 else z3.Or

    def compared(self, relation: Callable[[Any, Any], Any], other: Any) -> z3.BoolRef:
        if relation not in (operator.lt, operator.le):
            return super().compared(relation, other)
        return self._join([term.compared(relation, other) for term in self._terms])


def _reflected(operation: Callable[[Term, Term], Term]) -> Callable[[Term, Any], Term]:
    return lambda term, other: operation(Term.of(term.branches, other), term)


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod"):
    setattr(Term, f"__r{_name}__", _reflected(getattr(operator, _name)))


def _times(term: Any, factor: Any) -> Any:
    return term if isinstance(factor, int) and factor == 1 else term * factor


def _may_be_number(value: Any) -> bool:
    return not (value is None or isinstance(value, str | tuple))
