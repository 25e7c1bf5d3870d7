"""Exact probabilities from recorded transitions, by residues and the Chinese remainder theorem.

Let D be a common multiple of the denominators of all trajectories' probabilities. An answer p is a sum of
those, so p·D is an integer in [0, D], and its residues modulo primes whose product exceeds D determine it.
Nothing is guessed. If λ is a symbol, p has a known degree d at most, and is worked out in that way at each of
λ = 0, 1/d, ..., 1, where it is a probability with a denominator that divides D·d^d.

Big integers over one denominator per step would be simpler, but replay the same transitions 7 to 13 times
more slowly, with Python's integers or GMP's.
"""

import itertools
import math
import queue
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from flint import fmpq, fmpz

from pcl_theory.algebra.polynomials import as_python_fraction, as_sympy
from pcl_theory.engines.modular import integers, interpolation
from pcl_theory.engines.modular.lanes import LANES, MOST_VECTORS
from pcl_theory.engines.modular.residues import Lane, Replayer, seconds_to_push
from pcl_theory.engines.modular.transitions import Transitions
from pcl_theory.problem.errors import InputValueError, worded
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability
from pcl_theory.runtime.job import Job

_BITS_PER_MODULUS = 49
_MOST_BITS = 2**23
_ESTIMATE_MARGIN = 1.2  # the estimate reads one branch, and the others add denominators
_SLOW_SECONDS = 20
_LONG_BITS, _SLOW_SECONDS_IF_LONG = 100_000, 2  # then it is the digits, not the states, that take the time
_DIGITS_AT_ONCE = 2**21
_PASSES_WORTH_ANOTHER = 2  # that one finds a smaller D, which about halves their number
_WIDE_BYTES = 2**26  # past this, wider rows cost more in memory than they save
_WIDE_BYTES_PER_PASS = 2**21  # new memory is slow to touch, which only many passes repay


def exact_probabilities(
    model: Model,
    shared: Sequence[Transitions],
    branches: Sequence[Sequence[Transitions]],
    job: Job,
    allow: Callable[[int], None],
) -> list[list[Probability]]:
    """Return the probabilities of the `outputs` of each record that has some, in order.

    Each branch goes on from the end of the shared steps. `allow` is told the bytes that are needed.
    """
    scale, blocks = scaled_probabilities(model, shared, branches, job, allow)
    found: list[Probability] = []
    for values in blocks:
        if model.symbolic:
            found += [as_sympy(p, model.lam) for p in interpolation.interpolate(values, scale)]
        else:
            found += [as_python_fraction(fmpq(value, scale)) for value in values[0]]
    sizes = [len(r.outputs) for r in itertools.chain(shared, *branches) if r.outputs is not None]
    return [found[start:end] for start, end in itertools.pairwise(itertools.accumulate(sizes, initial=0))]


def scaled_probabilities(
    model: Model,
    shared: Sequence[Transitions],
    branches: Sequence[Sequence[Transitions]],
    job: Job,
    allow: Callable[[int], None],
) -> tuple[fmpz, Iterator[list[list[int | fmpz]]]]:
    """Return a denominator of the `exact_probabilities`, and blocks of their numerators at each λ."""
    cost = _Cost(model)
    allow = _work_out_pending(shared, branches, cost, allow)
    replayer = Replayer(shared, branches)
    degree = _degree(shared) + max(map(_degree, branches), default=0)
    cost.seconds_per_lane = replayer.seconds_per_lane * (degree + 1)
    common = _common_denominator(replayer, cost)
    cost.check(common.bit_length())
    allow(replayer.buffer_bytes)
    passes = (degree + 1) * common.bit_length() / (LANES * _BITS_PER_MODULUS)
    room = min(_WIDE_BYTES, int(passes * _WIDE_BYTES_PER_PASS), job.budget.max_memory // 8)
    vectors, scale = max(1, min(MOST_VECTORS, room // replayer.buffer_bytes)), common * fmpz(degree) ** degree
    moduli = integers.primes_coprime_to(scale)
    if passes / vectors > _PASSES_WORTH_ANOTHER and replayer.has_short_denominators:
        scale //= _excess(replayer, common, 8 * LANES * vectors, job)
    n_primes = scale.bit_length() // _BITS_PER_MODULUS + 1
    answer_bytes = replayer.n_outputs * (degree + 1) * (200 + scale.bit_length() // 2)
    allow(replayer.buffer_bytes + answer_bytes)
    primes = list(itertools.islice(moduli, n_primes))
    remainders = integers.Remainders(primes)
    weighted_primes = list(zip(primes, remainders.weights(scale), strict=True))
    lanes = [
        Lane(prime, weight, point * pow(degree, -1, prime) % prime if point else 0)
        for point in range(degree + 1)
        for prime, weight in weighted_primes
    ]
    spare = (job.budget.max_memory // 2 - answer_bytes) // (vectors * replayer.buffer_bytes)
    residues = _residues(replayer, lanes, job, max(1, min(job.threads, spare)), vectors)
    residues = residues.reshape(replayer.n_outputs, degree + 1, n_primes)

    def blocks(size: int) -> Iterator[list[list[int | fmpz]]]:
        for start in range(0, len(residues), size):
            job.report(0.9 + 0.1 * start / len(residues))
            yield [remainders.combine(residues[start : start + size, point]) for point in range(degree + 1)]

    return scale, blocks(1 + _DIGITS_AT_ONCE // (50 * len(lanes)))


class _Cost:
    """Warns, once, as soon as the denominator is known to be long enough to take a while."""

    def __init__(self, model: Model) -> None:
        self.seconds_per_lane, self._warned = 0.0, False
        call, flag = 'solve(..., arithmetic="float")', "--arithmetic float"
        elsewhere = {"exact": flag, "sweep": "--method float", "compare": "--keep N or --estimate"}
        self._remedy = worded(call, f"'pcl exact {flag}'", **elsewhere)
        if model.symbolic:
            self._remedy = worded(f"{call} with a number for lam", f"{flag} in place of --symbolic")

    def check(self, bits: int, margin: float = 1) -> None:
        if bits * margin > _MOST_BITS:
            raise InputValueError(
                f"the exact fractions here would pass the limit of about {_MOST_BITS * 3 // 10:,} digits; "
                f"use {self._remedy}, a smaller t, or weights and parameters with fewer digits"
            )
        seconds, digits = bits * self.seconds_per_lane / _BITS_PER_MODULUS, bits * 3 // 10
        if seconds > (_SLOW_SECONDS_IF_LONG if bits > _LONG_BITS else _SLOW_SECONDS) and not self._warned:
            self._warned = True
            warnings.warn(
                f"the exact fractions here have about {digits:,} digits or more, which takes about "
                f"{seconds:,.0f} s or more; {self._remedy} is far faster, and so are weights and "
                "parameters with few digits",
                stacklevel=2,
            )


def _work_out_pending(
    shared: Sequence[Transitions],
    branches: Sequence[Sequence[Transitions]],
    cost: _Cost,
    allow: Callable[[int], None],
) -> Callable[[int], None]:
    """Give each record its laws, unless samples show too many digits. Return `allow`, less their bytes."""
    records, one_way = [*shared, *itertools.chain(*branches)], itertools.chain(shared, *branches[:1])
    bits = sum(record.factors * record.pending.likely_bits(allow) for record in one_way if record.pending)
    cost.seconds_per_lane = seconds_to_push(records)
    cost.check(bits, margin=_ESTIMATE_MARGIN)
    held = 0

    def allow_more(memory: int) -> None:
        allow(held + memory)

    for record in records:
        if record.pending:
            record.laws, record.pending = record.pending.work_out(allow_more), None
            held += record.laws.nbytes
    return allow_more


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


def _excess(replayer: Replayer, common: fmpz, most: int, job: Job) -> fmpz:
    """A part of the common denominator that no trajectory needs, as none meets a prime in all its moves."""
    powers = dict(itertools.islice(integers.small_factors(common), most))
    needed = replayer.largest_powers(list(powers), job.check) if powers else []
    pairs = zip(powers.items(), needed, strict=True)
    return integers.product([fmpz(prime) ** (power - own) for (prime, power), own in pairs if own < 255])


def _residues(replayer: Replayer, lanes: list[Lane], job: Job, threads: int, vectors: int) -> np.ndarray:
    """The weighted residues, outputs × lanes, in passes of at most so many vectors."""
    total = math.ceil(len(lanes) / LANES)
    threads = min(threads, total) if replayer.seconds_per_lane > 1e-4 else 1
    width = LANES * math.ceil(total / max(threads, math.ceil(total / vectors)))
    padded = lanes + lanes[:1] * (-len(lanes) % width)
    residues = np.empty((replayer.n_outputs, len(padded)), np.int64)
    buffers: queue.SimpleQueue[list[np.ndarray]] = queue.SimpleQueue()
    for _ in range(threads):
        buffers.put(replayer.new_buffers(width))

    def replay(start: int, wait: Callable[[], object]) -> None:
        own = buffers.get()
        try:
            residues[:, start : start + width] = replayer.run(padded[start : start + width], own, job.check)
        finally:
            buffers.put(own)
        job.report(0.5 + 0.4 * start / len(padded))

    job.run((partial(replay, start) for start in range(0, len(padded), width)), threads)
    return residues[:, : len(lanes)]
