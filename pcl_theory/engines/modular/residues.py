"""Replaying recorded transitions modulo many primes at once."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pcl_theory.engines.hash_table import distinct_rows
from pcl_theory.engines.modular import lanes
from pcl_theory.engines.modular.lanes import LANES, LIMB_BITS
from pcl_theory.engines.modular.transitions import Transitions

_SECONDS_PER_PRODUCT = 6e-9 / LANES  # a rough figure, for the warning that a replay will be slow
_SECONDS_PER_STEP = 2e-5 / LANES
_DENOMINATORS_AT_ONCE = 2**10


class Lane(NamedTuple):
    """One modulus, the residue that the initial state starts with, and that of λ."""

    modulus: int
    weight: int
    lam: int


def seconds_to_push(records: Sequence[Transitions]) -> float:
    """Return roughly how long one lane takes along these steps, once it has the moves' residues."""
    transitions = sum(len(targets) for record in records for _, targets in record.chunks)
    return 2 * transitions * _SECONDS_PER_PRODUCT + len(records) * _SECONDS_PER_STEP


class Replayer:
    """Shared steps and the branches that go on from their end, with each distinct move probability once."""

    def __init__(self, shared: Sequence[Transitions], branches: Sequence[Sequence[Transitions]]) -> None:
        self._shared, self._branches = shared, branches
        records = [*shared, *itertools.chain(*branches)]
        self._fractions, moves = _distinct_fractions([record.laws.fractions for record in records])
        self._moves = dict(zip(map(id, records), moves, strict=True))
        self._limbs = [_limbs(part) for part in self._fractions.T]
        self._depends_on_lam = bool(self._fractions[:, 1].any())
        self.has_short_denominators = self._fractions[:, 2].max() < 2**63
        self.n_outputs = sum(len(record.outputs) for record in records if record.outputs is not None)
        # The shared steps alternate between two buffers, and so do those of a branch.
        alternating = [shared[::2], shared[1::2], *([r for b in branches for r in b[at::2]] for at in (0, 1))]
        self._buffer_rows = [max((record.size for record in users), default=0) for users in alternating]
        survivors = max((len(r.survivors) for r in records if r.survivors is not None), default=0)
        self.buffer_bytes = 8 * LANES * (sum(self._buffer_rows) + 2 * survivors + 3 * len(self._fractions))
        """What one thread needs for each vector of lanes."""
        products = sum(limbs.size for limbs in self._limbs) + 6 * len(self._fractions)
        self.seconds_per_lane = seconds_to_push(records) + products * _SECONDS_PER_PRODUCT

    def denominators_by_step(self) -> Iterator[tuple[list[int], int]]:
        """Yield the denominators of each step and how many of them a transition multiplies.

        The branches share theirs, counting from the last step.
        """
        ends = itertools.zip_longest(*(reversed(branch) for branch in self._branches))
        for step in [*([record] for record in self._shared), *([r for r in end if r] for end in ends)]:
            used = np.unique(np.concatenate([self._moves[id(record)] for record in step]))
            yield list(set(self._fractions[used, 2].tolist())), max(record.factors for record in step)

    def new_buffers(self, width: int) -> list[np.ndarray]:
        """Return the arrays that one thread needs to `run` so many lanes."""
        return [_aligned(rows, width) for rows in (*self._buffer_rows, *[len(self._fractions)] * 2)]

    def run(self, batch: Sequence[Lane], buffers: list[np.ndarray], check: Callable[[], None]) -> np.ndarray:
        """Return the residues of all outputs, outputs × lanes; `check` is called now and then."""
        primes = [lane.modulus for lane in batch]
        moduli = np.array([primes, [1 / prime for prime in primes]], float)
        probabilities = self._probabilities(batch, moduli, *buffers[4:])
        start = np.array([[lane.weight for lane in batch]], float)
        return self._pushed(start, probabilities, moduli, buffers, check, powers=False)

    def largest_powers(self, primes: Sequence[int], check: Callable[[], None]) -> list[int]:
        """Return the most often that each prime divides the denominators along a trajectory, up to 255."""
        width = -(-len(primes) // (8 * LANES)) * LANES
        denominators, places = np.unique(self._fractions[:, 2].astype(np.int64), return_inverse=True)
        powers, divisors = np.zeros((len(denominators), 8 * width), np.uint8), np.array(primes)
        for start in range(0, len(denominators), _DENOMINATORS_AT_ONCE):
            check()
            block = denominators[start : start + _DENOMINATORS_AT_ONCE]
            rows, columns = np.nonzero(block[:, None] % divisors == 0)
            rest = block[rows]
            while len(rest):
                powers[start + rows, columns] += 1
                rest = rest // divisors[columns]
                again = rest % divisors[columns] == 0
                rows, columns, rest = rows[again], columns[again], rest[again]
        zeros, buffers = np.zeros((2, width)), self.new_buffers(width)
        found = self._pushed(zeros, powers[places].view(float), zeros, buffers, check, powers=True)
        return found.view(np.uint8).max(axis=0, initial=0)[: len(primes)].tolist()

    def _pushed(
        self,
        start: np.ndarray,
        rows: np.ndarray,
        moduli: np.ndarray,
        buffers: list[np.ndarray],
        check: Callable[[], None],
        *,
        powers: bool,
    ) -> np.ndarray:
        """The outputs, from the row of the initial state and those of the distinct moves."""
        outputs, most = [], max(record.factors for record in itertools.chain(self._shared, *self._branches))
        scratch = _aligned(most, start.shape[1]), np.empty(most, np.int64)

        def replay(records: Sequence[Transitions], layer: np.ndarray, own: list[np.ndarray]) -> np.ndarray:
            for step, record in enumerate(records):
                out, moves = own[step % 2][: record.size], (record.laws.spans, self._moves[id(record)], rows)
                out.fill(0)
                for law_keys, targets in record.chunks:
                    check()
                    lanes.push(layer, law_keys, targets, *moves, moduli, out, *scratch, powers)
                    layer = layer[len(law_keys) :]
                if record.outputs is not None:
                    outputs.append(out[record.outputs])
                layer = out if record.survivors is None else out[record.survivors]
            return layer

        end = replay(self._shared, start, buffers[:2])
        for branch in self._branches:
            replay(branch, end, buffers[2:4])
        return np.concatenate(outputs)

    def _probabilities(
        self, batch: Sequence[Lane], moduli: np.ndarray, out: np.ndarray, spare: np.ndarray
    ) -> np.ndarray:
        """The residue of each distinct move's probability."""
        numerators, slopes, denominators = self._limbs
        radix, scratch = np.full((1, len(batch)), 2.0**LIMB_BITS), np.empty((1, len(batch)))
        lanes.reduce_limbs(numerators, radix, moduli, out, scratch)
        if self._depends_on_lam:
            lanes.reduce_limbs(slopes, radix, moduli, spare, scratch)
            lanes.multiply_rows(out, spare, np.array([[lane.lam for lane in batch]], float), moduli, True)
        lanes.reduce_limbs(denominators, radix, moduli, spare, scratch)
        products = np.ones((2, len(batch)))
        lanes.clear_denominators(out, spare, moduli, products)
        inverses = [
            pow(int(product), -1, lane.modulus) for product, lane in zip(products[0], batch, strict=True)
        ]
        lanes.multiply_rows(out, out, np.array([inverses], float), moduli, False)
        return out


def _distinct_fractions(parts: Sequence[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each distinct row once, and for each part the places of its rows among them."""
    fractions = np.concatenate(parts)
    if fractions.dtype == object:
        numbered: dict[tuple[int, ...], int] = {}
        places = np.array(
            [numbered.setdefault(tuple(row), len(numbered)) for row in fractions.tolist()], np.uint32
        )
        distinct = np.array(list(numbered), object)
    else:
        distinct, places = distinct_rows(fractions)
    return distinct, np.split(places, np.cumsum([len(part) for part in parts])[:-1])


def _limbs(numbers: np.ndarray) -> np.ndarray:
    """Each integer's digits in base 2^LIMB_BITS, as floats, the highest first; that one has the sign."""
    length = int(np.abs(numbers).max()).bit_length() // LIMB_BITS + 1
    limbs = np.empty((len(numbers), length))
    for place in range(length - 1, 0, -1):
        limbs[:, place], numbers = numbers & (2**LIMB_BITS - 1), numbers >> LIMB_BITS
    limbs[:, 0] = numbers
    return limbs


def _aligned(rows: int, width: int) -> np.ndarray:
    """Return rows of residues whose vectors each fill one cache line."""
    memory = np.empty(rows * width + LANES)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + rows * width].reshape(rows, width)
