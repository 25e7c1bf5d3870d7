"""Kernels that push residues along recorded transitions, for eight moduli at once.

A residue is an integer held in a float, of size at most its modulus m, with 2⁴⁹ < m < 2⁵⁰. For a·b + c,
let h be a·b rounded; a fused multiply-add gives l = a·b − h exactly, and |l| ≤ m/8. With q the rounded
(h + c)/m, whose three roundings cost at most 3/8 and whose rounding to an integer 1/2, the integer h − q·m
is below 2⁵¹, so it is exact too, and (h − q·m) + l + c is the result, of size at most m again.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from pcl_theory.compiling import compiled, intrinsic

LANES = 8
LIMB_BITS = 48
LARGEST_MODULUS = 2**50 - 2**40  # the margin covers the second-order terms in the bound above


@intrinsic
def _multiply(
    typing_context: Any, out: Any, i: Any, a: Any, j: Any, b: Any, k: Any, moduli: Any, add: Any
) -> Any:
    """Set out[i] to a[j] × b[k], plus out[i] if `add`; `moduli` has the moduli, then their reciprocals."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), LANES)

        def row(argument: int, index: Any) -> Any:
            data = context.make_array(signature.args[argument])(context, builder, arguments[argument]).data
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [index])

        def call(name: str, *values: Any) -> Any:
            kind = ir.FunctionType(vector, [vector] * len(values))
            function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
            return builder.call(function, values)

        rows = [row(n, arguments[n + 1]) for n in (0, 2, 4)] + [row(6, ir.IntType(64)(n)) for n in (0, 1)]
        old, left, right, modulus, reciprocal = (builder.load(pointer, align=8) for pointer in rows)
        term = builder.select(arguments[7], old, ir.Constant(vector, [0.0] * LANES))
        high = builder.fmul(left, right)
        low = call("fma", left, right, builder.fneg(high))
        quotient = call("rint", builder.fmul(builder.fadd(high, term), reciprocal))
        rest = call("fma", builder.fneg(quotient), modulus, high)
        builder.store(builder.fadd(rest, builder.fadd(low, term)), rows[0], align=8)

    index = types.int64
    return types.void(out, index, a, index, b, index, moduli, types.boolean), generate


@compiled(_nrt=False)
def reduce_limbs(
    limbs: np.ndarray, radix: np.ndarray, moduli: np.ndarray, out: np.ndarray, scratch: np.ndarray
) -> None:
    """Write the residues of integers that are rows of digits in base `radix`, the highest first."""
    for i in range(len(limbs)):
        for lane in range(LANES):
            out[i, lane] = limbs[i, 0]
        for place in range(1, limbs.shape[1]):
            for lane in range(LANES):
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
    situations: np.ndarray,
    targets: np.ndarray,
    spans: np.ndarray,
    moves: np.ndarray,
    probabilities: np.ndarray,
    moduli: np.ndarray,
    out: np.ndarray,
    partial: np.ndarray,
    choice: np.ndarray,
) -> None:
    """Add each parent's residues in `source`, times each joint move's probability (eq. 9), to its target.

    Situation s has the moves ``spans[s, 0]`` to ``spans[s, 1]``, each a row of `probabilities`.
    ``partial[k]`` is the parent times the chosen moves of the particles before k.
    """
    last, edge = situations.shape[1] - 1, 0
    for parent in range(len(situations)):
        for lane in range(LANES):
            partial[0, lane] = source[parent, lane]
        k, choice[0] = 0, spans[situations[parent, 0], 0]
        while k >= 0:
            end = spans[situations[parent, k], 1]
            if k == last:
                for move in range(choice[k], end):
                    _multiply(out, targets[edge], partial, k, probabilities, moves[move], moduli, True)
                    edge += 1
                k -= 1
            elif choice[k] == end:
                k -= 1
            else:
                _multiply(partial, k + 1, partial, k, probabilities, moves[choice[k]], moduli, False)
                choice[k] += 1
                k += 1
                choice[k] = spans[situations[parent, k], 0]
