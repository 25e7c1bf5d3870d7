"""Kernels that push residues along recorded transitions, for several vectors of eight moduli at once.

A residue is an integer held in a float, of size at most its modulus m, with 2⁴⁹ < m < 2⁵⁰. For a·b + c,
let h be a·b rounded; a fused multiply-add gives l = a·b − h exactly, and |l| ≤ m/8. With q the rounded
(h + c)/m, whose three roundings cost at most 3/8 and whose rounding to an integer 1/2, the integer h − q·m
is below 2⁵¹, so it is exact too, and (h − q·m) + l + c is the result, of size at most m again.
"""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from pcl_theory.runtime.compiling import compiled, inlined, intrinsic, prefetch

LANES = 8
MOST_VECTORS = 4  # in one row: they share its branches, and hide each other's latency
LIMB_BITS = 48
_AHEAD = 12  # transitions, whose targets are fetched early
LARGEST_MODULUS = 2**50 - 2**40  # the margin covers the second-order terms in the bound above


def _on_rows(operation: Callable[..., Any], *kinds: Any) -> Any:
    """The signature and the code of `operation` on each vector of the rows out[i], a[j] and b[k]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def array(place: int) -> Any:
            return context.make_array(signature.args[place])(context, builder, arguments[place])

        def call(name: str, *values: Any) -> Any:
            kind = ir.FunctionType(values[0].type, [value.type for value in values])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), values)

        vector, whole = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(64)
        width = builder.udiv(builder.extract_value(array(0).shape, 1), whole(LANES))
        rows = [(n, arguments[n + 1]) for n in (0, 2, 4)] + [(6, whole(0)), (6, whole(1))]
        starts = [
            builder.gep(builder.bitcast(array(n).data, vector.as_pointer()), [builder.mul(row, width)])
            for n, row in rows
        ]
        with contextlib.ExitStack() as nested:  # a loop this short would cost as much as its body
            for place in range(MOST_VECTORS):
                if place:
                    nested.enter_context(builder.if_then(builder.icmp_unsigned(">", width, whole(place))))
                pointers = [builder.gep(start, [whole(place)]) for start in starts]
                old, *others = (builder.load(pointer, align=8) for pointer in pointers)
                term = builder.select(arguments[7], old, ir.Constant(vector, [0.0] * LANES))
                builder.store(operation(builder, call, term, *others), pointers[0], align=8)

    out, a, b, moduli = kinds
    return types.void(out, types.int64, a, types.int64, b, types.int64, moduli, types.boolean), generate


@intrinsic
def _multiply(typing: Any, out: Any, i: Any, a: Any, j: Any, b: Any, k: Any, moduli: Any, add: Any) -> Any:
    """Set out[i] to a[j] × b[k], plus out[i] if `add`; `moduli` has the moduli, then their reciprocals."""

    def operation(
        builder: Any, call: Any, term: Any, left: Any, right: Any, modulus: Any, inverse: Any
    ) -> Any:
        high = builder.fmul(left, right)
        low = call("fma.v8f64", left, right, builder.fneg(high))
        quotient = call("rint.v8f64", builder.fmul(builder.fadd(high, term), inverse))
        rest = call("fma.v8f64", builder.fneg(quotient), modulus, high)
        return builder.fadd(rest, builder.fadd(low, term))

    return _on_rows(operation, out, a, b, moduli)


@intrinsic
def _add_powers(typing: Any, out: Any, i: Any, a: Any, j: Any, b: Any, k: Any, unused: Any, add: Any) -> Any:
    """The same for bytes that count a prime in a denominator: they add, up to 255, and the larger is kept."""

    def operation(builder: Any, call: Any, *vectors: Any) -> Any:
        term, left, right = (builder.bitcast(v, ir.VectorType(ir.IntType(8), 64)) for v in vectors[:3])
        return builder.bitcast(call("umax.v64i8", term, call("uadd.sat.v64i8", left, right)), vectors[0].type)

    return _on_rows(operation, out, a, b, unused)


@inlined
def _combine(out: Any, i: int, a: Any, j: int, b: Any, k: int, moduli: Any, add: bool, powers: bool) -> None:
    if powers:
        _add_powers(out, i, a, j, b, k, moduli, add)
    else:
        _multiply(out, i, a, j, b, k, moduli, add)


@compiled(_nrt=False)
def reduce_limbs(
    limbs: np.ndarray, radix: np.ndarray, moduli: np.ndarray, out: np.ndarray, scratch: np.ndarray
) -> None:
    """Write the residues of integers that are rows of digits in base `radix`, the highest first."""
    for i in range(len(limbs)):
        for lane in range(out.shape[1]):
            out[i, lane] = limbs[i, 0]
        for place in range(1, limbs.shape[1]):
            for lane in range(out.shape[1]):
                scratch[0, lane], out[i, lane] = out[i, lane], limbs[i, place]
            _multiply(out, i, scratch, 0, radix, 0, moduli, True)


@compiled(_nrt=False)
def multiply_rows(
    out: np.ndarray, rows: np.ndarray, factor: np.ndarray, moduli: np.ndarray, add: bool
) -> None:
    """Set each row of `out` to that of `rows` times the one row of `factor`, or `add` that to it."""
    for i in range(len(rows)):
        _multiply(out, i, rows, i, factor, 0, moduli, add)


@compiled(_nrt=False)
def clear_denominators(
    numerators: np.ndarray, denominators: np.ndarray, moduli: np.ndarray, products: np.ndarray
) -> None:
    """Multiply each numerator by all the other denominators, so that no division is needed.

    The two rows of `products` start as 1, and end as the product of all the denominators.
    """
    for forward in range(len(numerators)):
        for side, i in enumerate((forward, len(numerators) - 1 - forward)):
            _multiply(numerators, i, numerators, i, products, side, moduli, False)
            _multiply(products, side, products, side, denominators, i, moduli, False)


@compiled(_nrt=False)
def push(
    source: np.ndarray,
    law_keys: np.ndarray,
    targets: np.ndarray,
    spans: np.ndarray,
    moves: np.ndarray,
    probabilities: np.ndarray,
    moduli: np.ndarray,
    out: np.ndarray,
    partial: np.ndarray,
    choice: np.ndarray,
    powers: bool,
) -> None:
    """Add each parent's residues in `source`, times each joint move's probability (eq. 9), to its target.

    Law key s has the moves ``spans[s, 0]`` to ``spans[s, 1]``, each a row of `probabilities`.
    ``partial[k]`` is the parent times the chosen moves of the particles before k. With `powers` the rows
    hold the powers of primes in denominators, in place of residues.
    """
    last, edge, width = law_keys.shape[1] - 1, 0, out.shape[1]
    for parent in range(len(law_keys)):
        matters = powers
        for lane in range(out.shape[1]):
            partial[0, lane] = source[parent, lane]
            matters |= source[parent, lane] != 0
        if not matters:  # every way to it was left out
            n_moves = 1
            for key in law_keys[parent]:
                n_moves *= spans[key, 1] - spans[key, 0]
            edge += n_moves
            continue
        k, choice[0] = 0, spans[law_keys[parent, 0], 0]
        while k >= 0:
            end = spans[law_keys[parent, k], 1]
            if k == last:
                for move in range(choice[k], end):
                    ahead = targets[min(edge + _AHEAD, len(targets) - 1)] * width
                    for vector in range(MOST_VECTORS):
                        prefetch(out, ahead + min(vector * LANES, width - LANES))
                    _combine(out, targets[edge], partial, k, probabilities, moves[move], moduli, True, powers)
                    edge += 1
                k -= 1
            elif choice[k] == end:
                k -= 1
            else:
                _combine(partial, k + 1, partial, k, probabilities, moves[choice[k]], moduli, False, powers)
                choice[k] += 1
                k += 1
                choice[k] = spans[law_keys[parent, k], 0]
