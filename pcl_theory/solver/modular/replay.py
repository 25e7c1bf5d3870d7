"""Exact probabilities from recorded transitions, by residues and the Chinese remainder theorem.

Let D be a common multiple of the denominators of all trajectories' probabilities. An answer p is a sum of
those, so p·D is an integer in [0, D], and its residues modulo primes whose product exceeds D determine it.
Nothing is guessed. If λ is a symbol, p has a known degree d at most, and is worked out in that way at each of
λ = 0, 1/d, ..., 1, where it is a probability with a denominator that divides D·d^d.

Big integers over one denominator per step would be simpler, but replay the same transitions 7 to 13 times
more slowly, with Python's integers or GMP's.
"""

import itertools
import queue
import warnings
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from flint import fmpq, fmpz

from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability
from pcl_theory.solver.job import Job
from pcl_theory.solver.modular import integers, interpolation
from pcl_theory.solver.modular.lanes import LANES
from pcl_theory.solver.modular.residues import Lane, Replayer
from pcl_theory.solver.modular.transitions import Transitions

_BITS_PER_MODULUS = 49
_MOST_BITS = 2**23
_SLOW_SECONDS = 20
_LONG_BITS, _SLOW_SECONDS_IF_LONG = 100_000, 2  # then it is the digits, not the states, that take the time
_DIGITS_AT_ONCE = 2**21


def exact_probabilities(
    model: Model,
    trunk: Sequence[Transitions],
    branches: Sequence[Sequence[Transitions]],
    job: Job,
    allow: Callable[[int], None],
) -> list[list[Probability]]:
    """Return the probabilities of the `outputs` of each record that has some, in order.

    Each branch goes on from the end of the trunk. `allow` is told the bytes that are needed.
    """
    replayer = Replayer(trunk, branches)
    degree = _degree(trunk) + max(map(_degree, branches), default=0)
    cost = _Cost(model, replayer.seconds_per_lane * (degree + 1))
    scale = _common_denominator(replayer, cost) * fmpz(degree) ** degree
    cost.check(scale.bit_length())
    n_primes = scale.bit_length() // _BITS_PER_MODULUS + 1
    answer_bytes = replayer.n_outputs * (degree + 1) * (200 + scale.bit_length() // 2)
    allow(replayer.buffer_bytes + answer_bytes)
    primes = list(itertools.islice(integers.primes_coprime_to(scale), n_primes))
    remainders = integers.Remainders(primes)
    weighted_primes = list(zip(primes, remainders.weights(scale), strict=True))
    lanes = [
        Lane(prime, weight, point * pow(degree, -1, prime) % prime if point else 0)
        for point in range(degree + 1)
        for prime, weight in weighted_primes
    ]
    spare = (job.budget.max_memory // 2 - answer_bytes) // replayer.buffer_bytes
    residues = _residues(replayer, lanes, job, max(1, min(job.threads, spare)))
    residues = residues.reshape(replayer.n_outputs, degree + 1, n_primes)
    found: list[Probability] = []
    block = 1 + _DIGITS_AT_ONCE // (50 * len(lanes))
    for start in range(0, len(residues), block):
        job.report(0.9 + 0.1 * start / len(residues))
        values = [remainders.combine(residues[start : start + block, point]) for point in range(degree + 1)]
        if model.symbolic:
            found += [interpolation.as_sympy(p, model.lam) for p in interpolation.interpolate(values, scale)]
        else:
            found += [integers.as_python_fraction(fmpq(value, scale)) for value in values[0]]
    ends = list(itertools.accumulate(replayer.output_sizes, initial=0))
    return [found[start:end] for start, end in itertools.pairwise(ends)]


class _Cost:
    """Warns, once, as soon as the denominator is known to be long enough to take a while."""

    def __init__(self, model: Model, seconds_per_lane: float) -> None:
        self._seconds_per_bit, self._warned = seconds_per_lane / _BITS_PER_MODULUS, False
        self._remedy = 'solve(..., arithmetic="float")' + (" with a number for lam" if model.symbolic else "")

    def check(self, bits: int) -> None:
        seconds, digits = bits * self._seconds_per_bit, bits * 3 // 10
        if seconds > (_SLOW_SECONDS_IF_LONG if bits > _LONG_BITS else _SLOW_SECONDS) and not self._warned:
            self._warned = True
            warnings.warn(
                f"the exact fractions here have {digits:,} digits or more, which takes about "
                f"{seconds:,.0f} s or more; {self._remedy} is far faster, and so are weights and "
                "parameters with few digits",
                stacklevel=2,
            )
        if bits > _MOST_BITS:
            raise InputValueError(
                f"the exact fractions here would have over {_MOST_BITS * 3 // 10:,} digits, which is the "
                f"limit; use {self._remedy}, a smaller t, or weights and parameters with fewer digits"
            )


def _degree(records: Sequence[Transitions]) -> int:
    """Each move is linear in λ."""
    return sum(record.factors for record in records if record.laws.fractions[:, 1].any())


def _common_denominator(replayer: Replayer, cost: _Cost) -> fmpz:
    factors, bits = [], 0
    for denominators, power in replayer.denominators_by_step():
        common, start = fmpz(1), 0
        while start < len(denominators):  # in growing parts, to learn early that it will be long
            end = 2 * start + 1024
            common, start = common.lcm(integers.common_multiple(denominators[start:end])), end
            cost.check(bits + power * (common.bit_length() - 1))
        factors.append(common**power)
        bits += power * (common.bit_length() - 1)
    return integers.product(factors)


def _residues(replayer: Replayer, lanes: list[Lane], job: Job, threads: int) -> np.ndarray:
    """The weighted residues, outputs × lanes."""
    padded = lanes + lanes[:1] * (-len(lanes) % LANES)
    residues = np.empty((replayer.n_outputs, len(padded)), np.int64)
    threads = min(threads, len(padded) // LANES) if replayer.seconds_per_lane > 1e-4 else 1
    buffers: queue.SimpleQueue[list[np.ndarray]] = queue.SimpleQueue()
    for _ in range(threads):
        buffers.put(replayer.new_buffers())

    def replay(start: int, wait: Callable[[], object]) -> None:
        own = buffers.get()
        try:
            residues[:, start : start + LANES] = replayer.run(padded[start : start + LANES], own, job.check)
        finally:
            buffers.put(own)
        job.report(0.5 + 0.4 * start / len(padded))

    job.run((partial(replay, start) for start in range(0, len(padded), LANES)), threads)
    return residues[:, : len(lanes)]
