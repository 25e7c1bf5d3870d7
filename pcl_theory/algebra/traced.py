"""A number that depends on λ, for the user's own code: a claim, or a method of a variant."""

import math
import numbers
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self

from flint import fmpq_poly

from pcl_theory.algebra.cells import Trace, cover
from pcl_theory.algebra.polynomials import as_fmpq, as_python_fraction, as_sympy, lam_symbol
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import ExactNumber, as_fraction, needs_reading

if TYPE_CHECKING:
    import sympy

UNIT, _LAM = fmpq_poly([1]), fmpq_poly([0, 1])
# Members of sympy.Poly that give a fact about the whole polynomial, which is the same at every λ.
_POLYNOMIAL_FACTS = {"LC", "TC", "all_coeffs", "coeffs", "count_roots", "degree", "eval", "is_zero", "nth"}


def _escaping(name: str, what: str) -> Callable[..., Any]:
    """The method that `Fraction` has, on the value at the trace's point."""
    return lambda self, *arguments: getattr(self.value(f"takes {what} of a number"), name)(*arguments)


def _binary(exact: Callable[["Traced", "Traced"], Any], plain: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """An operator and its reflection: `exact` with any rational number, and else `plain` on the value."""

    def apply(self: "Traced", other: Any, order: int = 1) -> Any:
        if (operand := self.like(other)) is not None:
            return exact(*(self, operand)[::order])
        if isinstance(other, numbers.Complex):
            return plain(*(self.value(f"combines {other} with a number"), other)[::order])
        if hasattr(other, "as_expr"):  # sympy's, which then takes this number as an expression
            return plain(*(self._sympy_(), other)[::order])
        return NotImplemented

    return apply, lambda self, other: apply(self, other, -1)


def _comparison(holds: Callable[[Any, Any], bool]) -> Callable[["Traced", Any], Any]:
    def compare(self: "Traced", other: Any) -> Any:
        if type(other) is int and other == 0:
            return holds(self.sign(), 0)
        if isinstance(other, float) and not math.isfinite(other):
            return holds(0, other)
        return _compare_any(self, other)

    _compare_any = _binary(lambda a, b: holds((a - b).sign(), 0), holds)[0]
    return compare


class Traced(ExactNumber):
    """The ratio `top` / `bottom` of two polynomials in λ, which acts as its value at the point of a trace.

    Arithmetic is exact, and a comparison is recorded. A float is read as `as_fraction` reads it. All else
    that a `Fraction` can do needs its numerator, and reading that is recorded as an escape.
    """

    __slots__ = ("_sign", "bottom", "top", "trace")
    _op_priority = 11  # above sympy's numbers, which then leave arithmetic to us
    trace: Trace
    top: fmpq_poly
    bottom: fmpq_poly
    _sign: int | None

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return Fraction(*arguments, **options)  # for code that converts its result to type(number)

    @classmethod
    def of(cls, trace: Trace, top: fmpq_poly = _LAM, bottom: fmpq_poly = UNIT) -> Self:
        """Return a ratio, by default λ itself. `bottom` must not be 0 anywhere in the trace's cell."""
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom[bottom.degree()]
            top, bottom = top // common, bottom // common
        number = object.__new__(cls)
        number.trace, number.top, number.bottom, number._sign = trace, top, bottom, None
        return number

    def like(self, other: Any) -> "Traced | None":
        """Return a rational number as one of this trace, and None for anything else."""
        if isinstance(other, Traced):
            if other.trace is not self.trace:
                for trace in (self.trace, other.trace):
                    trace.escape("keeps a number from an earlier call")
            return other
        if isinstance(other, numbers.Rational):
            return Traced.of(self.trace, fmpq_poly([as_fmpq(other)]))
        return self.like(as_fraction(other)) if needs_reading(other) else None

    @property
    def is_constant(self) -> bool:
        """Whether it is the same at every λ."""
        return self.top.degree() < 1 and self.bottom.degree() < 1

    def sign(self) -> int:
        """Return −1, 0 or 1."""
        if self._sign is None or not self.trace.is_live():
            self._sign = self.trace.sign(self.top if self.bottom.is_one() else self.top * self.bottom)
        return self._sign

    def value(self, use: str) -> Fraction:
        """Return the plain number at the trace's point, or next to it, and record that escape as `use`."""
        if not self.is_constant:
            self.trace.escape(f"{use} that depends on λ")
        lam = as_fmpq(self.trace.point.nearby())
        return as_python_fraction(self.top(lam) / self.bottom(lam))

    def expression(self, symbol: "sympy.Symbol") -> "sympy.Expr":
        """Return the ratio as sympy writes it."""
        return as_sympy(self.top, symbol).as_expr() / as_sympy(self.bottom, symbol).as_expr()

    def _sympy_(self) -> "sympy.Expr":
        if not self.is_constant:  # even at a fraction, as sympy's == is about the whole expression
            self.trace.escapes.append("makes a sympy expression of a number that depends on λ")
        return self.as_expr().expression(lam_symbol())

    def polynomial(self) -> "sympy.Poly":
        """Return the whole polynomial, as `solve` gives it for a symbolic λ."""
        if not self.bottom.is_one():
            raise InputTypeError("expected a polynomial in λ, not a ratio of two")
        return as_sympy(self.trace.whole((self.top, self.bottom))[0], lam_symbol())

    def diff(self, *variables: Any) -> "Traced":
        """Return the derivative in λ. Arguments are sympy's: ``lam``, ``lam, lam`` or ``(lam, 2)``."""
        (top, bottom), order = self.trace.whole((self.top, self.bottom)), 0
        for variable in variables or [None]:  # a bare count follows the variable that it counts
            counted = variable[1] if isinstance(variable, tuple) else 1
            order += variable - 1 if isinstance(variable, int) and order else counted
        for _ in range(order):
            top, bottom = top.derivative() * bottom - top * bottom.derivative(), bottom**2
        return Traced.of(self.trace, top, bottom)

    def as_expr(self) -> "Traced":
        """Return the number itself, which serves wherever a polynomial's expression did."""
        return Traced.of(self.trace, *self.trace.whole((self.top, self.bottom)))

    def __getattr__(self, name: str) -> Any:
        if name not in _POLYNOMIAL_FACTS:
            raise AttributeError(f"a number has no attribute {name!r}")
        return getattr(self.polynomial(), name)

    def _sum(self, other: "Traced") -> "Traced":
        if self.bottom == other.bottom:
            return Traced.of(self.trace, self.top + other.top, self.bottom)
        top = self.top * other.bottom + other.top * self.bottom
        return Traced.of(self.trace, top, self.bottom * other.bottom)

    def _product(self, other: "Traced") -> "Traced":
        return Traced.of(self.trace, self.top * other.top, self.bottom * other.bottom)

    def _inverse(self) -> "Traced":
        if not self:
            raise ZeroDivisionError("division by zero")
        return Traced.of(self.trace, self.bottom, self.top)

    def _power(self, exponent: "Traced") -> Any:
        power = exponent.value("has an exponent")
        if power.denominator != 1:
            return self.value("takes a root of a number") ** power
        base = self if power >= 0 else self._inverse()
        return Traced.of(self.trace, base.top ** abs(int(power)), base.bottom ** abs(int(power)))

    def __neg__(self) -> "Traced":
        return Traced.of(self.trace, -self.top, self.bottom)

    def __abs__(self) -> "Traced":
        return -self if self < 0 else self

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __pos__(self, *memo: object) -> Self:
        return self

    __copy__ = __deepcopy__ = __pos__  # type: ignore[assignment]
    __add__, __radd__ = _binary(_sum, operator.add)
    __sub__, __rsub__ = _binary(lambda a, b: a._sum(-b), operator.sub)
    __mul__, __rmul__ = _binary(_product, operator.mul)
    __truediv__, __rtruediv__ = _binary(lambda a, b: a._product(b._inverse()), operator.truediv)
    __pow__, __rpow__ = _binary(_power, operator.pow)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    __float__, __int__ = _escaping("__float__", "float()"), _escaping("__trunc__", "int()")
    __floor__, __ceil__ = _escaping("__floor__", "floor()"), _escaping("__ceil__", "ceil()")
    __round__ = _escaping("__round__", "round()")
    __hash__ = _escaping("__hash__", "hash()")  # type: ignore[assignment]
    __str__, __repr__ = _escaping("__str__", "str()"), _escaping("__repr__", "repr()")
    __format__, __reduce__ = _escaping("__format__", "format()"), _escaping("__reduce__", "a pickle")
    # What Fraction inherits or adds reads these. Under other names it would find nothing, and raise.
    numerator = _numerator = property(lambda self: self.value("reads the numerator of a number").numerator)
    denominator = _denominator = property(
        lambda self: self.value("reads the denominator of a number").denominator
    )


def as_polynomials(method: Callable[[Any], Any], lam: Any, name: str) -> Any:
    """Return what a variant's method gives for `lam`. For a symbol, its numbers are expressions in that.

    The method never meets the symbol, of which ``if lam`` would always be true. It is run on each cell of
    [0, 1], and refused under its `name` unless one formula gives all that it returns.
    """
    if not getattr(lam, "is_Symbol", False):
        return method(lam)
    runs = []
    for trace in cover():
        with trace.running():
            value = method(Traced.of(trace))
            if type(value) is tuple:
                hash(value)  # an escape, if λ is inside
        if trace.escapes:
            raise InputValueError(f"{name} {trace.escapes[0]}, so it needs a number for lam, not a symbol")
        runs.append((trace, value))
    usual = next(value for trace, value in runs if not trace.is_point)
    for trace, value in runs:
        if not _agree(value, usual, trace):
            raise InputValueError(
                f"{name} branches on λ, with another formula at {float(trace.point.nearby()):.6g}, "
                "so it needs a number for lam, not a symbol"
            )
    return _symbolic(usual, lam)


def _agree(value: Any, usual: Any, trace: Trace) -> bool:
    """Whether two numbers, or two mappings to numbers, are equal throughout a trace's cell."""
    if isinstance(value, Mapping) and isinstance(usual, Mapping):
        return all(_agree(value.get(key, 0), usual.get(key, 0), trace) for key in {*value, *usual})
    if isinstance(value, Traced) or isinstance(usual, Traced):
        (a, b), (c, d) = (
            (x.top, x.bottom) if isinstance(x, Traced) else (as_fmpq(as_fraction(x)), UNIT)
            for x in (value, usual)
        )
        return not (trace.point.sign(a * d - b * c) if trace.is_point else a * d - b * c)
    # A memory comes in a tuple. Anything else, such as NaN or an array, is judged by the caller.
    return value == usual if type(value) is tuple else repr(value) == repr(usual) or bool(value == usual)


def _symbolic(value: Any, symbol: "sympy.Symbol") -> Any:
    if isinstance(value, Mapping):
        return {key: _symbolic(part, symbol) for key, part in value.items()}
    if not isinstance(value, Traced):
        return value
    return Fraction(value) if value.is_constant else value.expression(symbol)
