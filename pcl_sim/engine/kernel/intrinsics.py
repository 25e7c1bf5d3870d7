"""Operations that processors have and numba does not offer, in portable LLVM; and random bits.

A walk's decisions are coin tosses, and a wrongly guessed branch costs as much as a whole move. So most of
these are ways to decide without branching.
"""

from typing import Any

import numba
from llvmlite import ir
from numpy import int64, uint64

from pcl_sim.engine.kernel.layout import LANES, TOTAL
from pcl_theory.compiling import intrinsic

# Without reference counts (_nrt), arrays pass between the kernel's functions for free.
_PRIVATE: Any = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inlined: Any = numba.njit(forceinline=True, **_PRIVATE)
called: Any = numba.njit(**_PRIVATE)

_BIT, _INDEX, _WORD = ir.IntType(1), ir.IntType(32), ir.IntType(64)
_FLOATS = ir.VectorType(ir.DoubleType(), LANES)


@intrinsic
def multiply(typing_context: Any, left: Any, right: Any) -> Any:
    """The high and low words of a 128-bit product."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        words = [builder.trunc(word, _WORD) for word in (builder.lshr(product, wide(64)), product)]
        return context.make_tuple(builder, signature.return_type, words)

    return numba.types.UniTuple(numba.uint64, 2)(numba.uint64, numba.uint64), generate


@intrinsic
def product_below(typing_context: Any, left: Any, left_factor: Any, right: Any, right_factor: Any) -> Any:
    """Whether the first 128-bit product is below the second."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = [builder.zext(argument, ir.IntType(128)) for argument in arguments]
        return builder.icmp_unsigned("<", builder.mul(*wide[:2]), builder.mul(*wide[2:]))

    return numba.boolean(*[numba.uint64] * 4), generate


@intrinsic
def opaque(typing_context: Any, value: Any) -> Any:
    """An integer as it is, but with its origin hidden, so that LLVM cannot turn its use into branches."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _hidden(builder, arguments[0])

    return numba.int64(numba.int64), generate


@intrinsic
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    """The place of the lowest 1 of a number that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], _BIT(1))

    return numba.uint64(numba.uint64), generate


@intrinsic
def accumulate_preferences(
    typing_context: Any,
    rows: Any,
    field: Any,
    heads: Any,
    weights: Any,
    live: Any,
    scale: Any,
    mass: Any,
    out: Any,
) -> Any:
    """Write LANES cumulative sums of preferences to `out`, starting from `mass`, and return the last.

    The preference of lane i is ``rows[heads[i], field] / rows[heads[i], TOTAL] * scale * weights[i]``,
    or 0 from lane `live` on. `heads`, `weights` and `out` are pairs of an array and lane 0's index.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, field, heads, weights, live, scale, mass, out = arguments
        heads, weights, out = (_address(context, builder, signature.args[i], arguments[i]) for i in (2, 3, 7))
        table = context.make_array(signature.args[0])(context, builder, rows)
        width = builder.extract_value(table.shape, 1)
        lanes, zeros = ir.VectorType(_WORD, LANES)(list(range(LANES))), _FLOATS([0.0] * LANES)
        alive = builder.icmp_signed("<", lanes, _vector(builder, [live] * LANES))
        vertices = [builder.zext(builder.load(builder.gep(heads, [_WORD(i)])), _WORD) for i in range(LANES)]
        offsets = [builder.mul(vertex, width) for vertex in vertices]
        columns = [_hidden(builder, builder.gep(table.data, [at])) for at in (field, _WORD(TOTAL))]
        counts, totals = (
            builder.sitofp(
                _vector(builder, [builder.load(builder.gep(first, [at])) for at in offsets]), _FLOATS
            )
            for first in columns
        )
        sums = builder.fmul(builder.fdiv(counts, totals), _vector(builder, [scale] * LANES))
        sums = builder.fmul(sums, builder.load(builder.bitcast(weights, _FLOATS.as_pointer()), align=8))
        sums = builder.select(alive, sums, zeros)
        for power in range(LANES.bit_length() - 1):
            behind = [lane - 2**power if lane >= 2**power else LANES for lane in range(LANES)]
            sums = builder.fadd(
                sums, builder.shuffle_vector(sums, zeros, ir.VectorType(_INDEX, LANES)(behind))
            )
        sums = builder.fadd(sums, _vector(builder, [mass] * LANES))
        builder.store(sums, builder.bitcast(out, _FLOATS.as_pointer()), align=8)
        return builder.extract_element(sums, _INDEX(LANES - 1))

    whole, real = numba.int64, numba.float64
    return real(rows, whole, heads, weights, whole, real, real, out), generate


@intrinsic
def count_up_to(typing_context: Any, sums: Any, point: Any) -> Any:
    """How many of LANES floats are at most `point`; `sums` is an array and the index of the first."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = _address(context, builder, signature.args[0], arguments[0])
        values = builder.load(builder.bitcast(first, _FLOATS.as_pointer()), align=8)
        flags = builder.fcmp_ordered("<=", values, _vector(builder, [arguments[1]] * LANES))
        return builder.ctpop(builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _WORD))

    return numba.uint64(sums, numba.float64), generate


def _hidden(builder: Any, value: Any) -> Any:
    """The value, passed through assembly code that is empty and so suits every processor."""
    return builder.asm(ir.FunctionType(value.type, [value.type]), "", "=r,0", [value], side_effect=False)


def _address(context: Any, builder: Any, kind: Any, pair: Any) -> Any:
    array = context.make_array(kind[0])(context, builder, builder.extract_value(pair, 0))
    return builder.gep(array.data, [builder.extract_value(pair, 1)])


def _vector(builder: Any, values: list[Any]) -> Any:
    vector = ir.VectorType(values[0].type, LANES)(None)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, _INDEX(lane))
    return vector


@inlined
def select(condition: Any, yes: Any, no: Any) -> Any:
    """``yes if condition else no``, for integers."""
    return int64(no) ^ ((int64(yes) ^ int64(no)) & opaque(-int64(condition)))


@inlined
def random_bits(stream: Any) -> tuple[Any, Any]:
    """The next state and 64 random bits, by Wang Yi's wyrand."""
    stream += uint64(0xA0761D6478BD642F)
    high, low = multiply(stream, stream ^ uint64(0xE7037ED1A0B428DB))
    return stream, high ^ low


@inlined
def uniform(bits: Any) -> Any:
    """A float in [0, 1)."""
    return int64(bits >> uint64(11)) * 2.0**-53
