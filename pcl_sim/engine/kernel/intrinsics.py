"""Operations that processors have and numba does not offer, in portable LLVM; and random bits.

A walk's decisions are coin tosses, and a wrongly guessed branch costs as much as a whole move. So most of
these are ways to decide without branching.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numpy import int64, uint64

from pcl_sim.engine.kernel.layout import LANES, TOTAL
from pcl_theory.runtime.compiling import inlined, intrinsic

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
def call(typing_context: Any, address: Any, floats: Any) -> Any:
    """Call the C function at an address with a tuple of doubles; it returns a double."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * len(floats))
        function = builder.inttoptr(arguments[0], kind.as_pointer())
        return builder.call(function, cgutils.unpack_tuple(builder, arguments[1], len(floats)))

    return numba.float64(numba.uint64, floats), generate


@intrinsic
def is_by_column(typing_context: Any, matrix: Any) -> Any:
    """Whether a matrix is in Fortran's order. It is a constant, so the other order's code is dropped."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _BIT(matrix.layout == "F")

    return numba.boolean(matrix), generate


@intrinsic
def add_preferences(
    typing_context: Any, rows: Any, field: Any, heads: Any, weights: Any, factors: Any, sums: Any, out: Any
) -> Any:
    """Add a preference to each of LANES `sums`, and write the results to `out`.

    That of lane i is ``rows[heads[i], field] / rows[heads[i], TOTAL] * factors[i] * weights[i]``. The last
    five arguments are pairs of an array and the index of lane 0.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        heads, weights, factors, sums, out = (
            _address(context, builder, signature.args[i], arguments[i]) for i in range(2, 7)
        )
        table = context.make_array(signature.args[0])(context, builder, arguments[0])
        height, width = cgutils.unpack_tuple(builder, table.shape)
        row_stride, field_stride = (
            (_WORD(1), height) if signature.args[0].layout == "F" else (width, _WORD(1))
        )
        firsts = [
            _hidden(builder, builder.gep(table.data, [builder.mul(field, field_stride)]))
            for field in (arguments[1], _WORD(TOTAL))
        ]
        counts, totals = [], []
        for lane in range(LANES):  # a lane at a time, which needs few registers
            head = builder.zext(builder.load(builder.gep(heads, [_WORD(lane)])), _WORD)
            offset = builder.mul(head, row_stride)
            counts.append(builder.load(builder.gep(firsts[0], [offset])))
            totals.append(builder.load(builder.gep(firsts[1], [offset])))
        levels = builder.fdiv(*(builder.sitofp(_vector(builder, each), _FLOATS) for each in (counts, totals)))
        preferences = builder.fmul(builder.fmul(levels, _load(builder, factors)), _load(builder, weights))
        _store(builder, builder.fadd(_load(builder, sums), preferences), out)
        return context.get_dummy_value()

    return numba.void(rows, numba.int64, heads, weights, factors, sums, out), generate


@intrinsic
def accumulate(typing_context: Any, values: Any, out: Any) -> Any:
    """Write the cumulative sums of LANES floats, and return the last. Both arguments are (array, index)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, out = (_address(context, builder, signature.args[i], arguments[i]) for i in range(2))
        sums, zeros = _load(builder, values), _FLOATS([0.0] * LANES)
        for power in range(LANES.bit_length() - 1):
            # In each block of 2^(power + 1) lanes, the upper half gains the last sum of the lower half.
            sources = [(lane >> power << power) - 1 if lane >> power & 1 else LANES for lane in range(LANES)]
            gains = builder.shuffle_vector(sums, zeros, ir.VectorType(_INDEX, LANES)(sources))
            sums = builder.fadd(sums, gains, flags=["nsz"])
        _store(builder, sums, out)
        return builder.extract_element(sums, _INDEX(LANES - 1))

    return numba.float64(values, out), generate


@intrinsic
def first_above(typing_context: Any, values: Any, point: Any) -> Any:
    """The first of LANES floats that exceeds `point`, or else the last; `values` is (array, index)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = _load(builder, _address(context, builder, signature.args[0], arguments[0]))
        flags = builder.fcmp_ordered(">", values, _vector(builder, [arguments[1]] * LANES))
        bits = builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _WORD)
        return builder.cttz(builder.or_(bits, _WORD(1 << (LANES - 1))), _BIT(1))

    return numba.uint64(values, numba.float64), generate


def _load(builder: Any, address: Any) -> Any:
    return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=8)


def _store(builder: Any, floats: Any, address: Any) -> None:
    builder.store(floats, builder.bitcast(address, _FLOATS.as_pointer()), align=8)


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


@intrinsic
def select(typing_context: Any, condition: Any, yes: Any, no: Any) -> Any:
    """``yes if condition else no``, for integers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        condition, yes, no = arguments
        mask = _hidden(builder, builder.sext(condition, _WORD))
        return builder.xor(no, builder.and_(builder.xor(yes, no), mask))

    return numba.int64(numba.boolean, numba.int64, numba.int64), generate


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
