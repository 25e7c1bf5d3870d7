"""Exact probabilities from recorded transitions, by residues and the Chinese remainder theorem.

Let D be a common multiple of the denominators of all trajectories' probabilities. An answer p is a sum of
those, so p·D is an integer in [0, D], and its residues modulo pairwise coprime numbers whose product
exceeds D determine it. Nothing is guessed, and the moduli need not be prime: only coprime to D.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from pcl_theory.solver.chances import MoveLaws
from pcl_theory.solver.lanes import LANES, LARGEST_MODULUS, clear_denominators, push


@dataclass
class Record:
    """The transitions of one step."""

    chunks: list[tuple[np.ndarray, np.ndarray]]
    """For runs of consecutive parents: each particle's situation, and the target of each transition."""
    laws: MoveLaws
    size: int
    survivors: np.ndarray | None = None
    moves: np.ndarray = field(init=False)
    """Per move of `laws`, which of the distinct probabilities it has."""

    @property
    def nbytes(self) -> int:
        """The memory that the record holds."""
        arrays = [*self.laws, *(array for chunk in self.chunks for array in chunk)]
        return sum(array.nbytes for array in arrays) + (
            0 if self.survivors is None else self.survivors.nbytes
        )


def probabilities(
    inner: Sequence[Record],
    lasts: Sequence[Record],
    allow: Callable[[int], None],
    report: Callable[[float], None],
) -> list[list[Fraction]]:
    """Return the probability of each entry after each of `lasts`, when it follows the steps `inner`."""
    records = [*inner, *lasts]
    particles = records[0].chunks[0][0].shape[1]
    numerators, denominators = _distinct_chances(records)
    last_denominator = math.lcm(*map(_step_denominator, lasts))
    common = (math.prod(map(_step_denominator, inner)) * last_denominator) ** particles
    largest = max(record.size for record in records)
    answers = sum(record.size for record in lasts)
    allow(8 * LANES * 2 * (largest + len(numerators)) + answers * (200 + common.bit_length() // 2))
    batches = _moduli(common)
    buffers = _aligned(largest), _aligned(largest)
    residues: list[list[np.ndarray]] = [[] for _ in lasts]
    factors = []
    for done, batch in enumerate(batches):
        report(done / len(batches))
        moduli = np.array([batch, [1 / modulus for modulus in batch]], float)
        chances, products = _residues(numerators, batch), np.ones((2, LANES))
        clear_denominators(chances, _residues(denominators, batch), moduli, products)
        for modulus, product in zip(batch, products[0], strict=True):  # undo that scale, and multiply by D
            factors.append(common * pow(int(product), -particles * (len(inner) + 1), modulus) % modulus)
        layer = np.ones((1, LANES))
        for step, record in enumerate(inner):
            layer = _replay(record, layer, chances, moduli, buffers[step % 2])
        for found, record in zip(residues, lasts, strict=True):
            found.append(_replay(record, layer, chances, moduli, buffers[len(inner) % 2]).astype(np.int64))
    combine = _remainder_theorem([modulus for batch in batches for modulus in batch], factors)
    return [[Fraction(combine(row.tolist()), common) for row in np.hstack(found)] for found in residues]


def _distinct_chances(records: Sequence[Record]) -> tuple[np.ndarray, np.ndarray]:
    """Return each move probability once, and point every record's moves at them."""
    tops, top = np.unique(np.concatenate([r.laws.numerators for r in records]), return_inverse=True)
    bottoms, bottom = np.unique(np.concatenate([r.laws.denominators for r in records]), return_inverse=True)
    pairs, moves = np.unique(top * len(bottoms) + bottom, return_inverse=True)
    ends = np.cumsum([len(record.laws.numerators) for record in records])
    for record, part in zip(records, np.split(moves.astype(np.uint32), ends[:-1]), strict=True):
        record.moves = part
    return tops[pairs // len(bottoms)], bottoms[pairs % len(bottoms)]


def _step_denominator(record: Record) -> int:
    return math.lcm(*np.unique(record.laws.denominators).tolist())


def _moduli(common: int) -> list[list[int]]:
    """Return batches of pairwise coprime moduli, coprime to `common`, whose product exceeds it."""
    candidates: Iterator[int] = iter(range(LARGEST_MODULUS - 1, 2**49, -2))
    chosen: list[int] = []
    product = 1
    while product <= common or len(chosen) % LANES:
        chosen.append(next(m for m in candidates if math.gcd(m, common) == 1 and math.gcd(m, product) == 1))
        product *= chosen[-1]
    return [chosen[start : start + LANES] for start in range(0, len(chosen), LANES)]


def _aligned(rows: int) -> np.ndarray:
    """Return rows of residues that each fill one cache line."""
    memory = np.empty((rows + 1) * LANES)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + rows * LANES].reshape(rows, LANES)


def _residues(integers: np.ndarray, batch: list[int]) -> np.ndarray:
    residues = _aligned(len(integers))
    residues[:] = integers[:, None] % np.array(batch, integers.dtype)
    return residues


def _replay(
    record: Record, layer: np.ndarray, chances: np.ndarray, moduli: np.ndarray, buffer: np.ndarray
) -> np.ndarray:
    out, particles = buffer[: record.size], record.chunks[0][0].shape[1]
    out.fill(0)
    spans = np.column_stack([record.laws.starts, record.laws.starts + record.laws.sizes])
    scratch = _aligned(particles), np.empty(particles, np.int64)
    for situations, targets in record.chunks:
        push(layer, situations, targets, spans, record.moves, chances, moduli, out, *scratch)
        layer = layer[len(situations) :]
    return out if record.survivors is None else out[record.survivors]


def _remainder_theorem(moduli: list[int], factors: list[int]) -> Callable[[list[int]], int]:
    """Return the map from residues r to the integer that is r × factor modulo each modulus."""
    product = math.prod(moduli)
    units = [
        product // modulus * (factor * pow(product // modulus, -1, modulus) % modulus)
        for modulus, factor in zip(moduli, factors, strict=True)
    ]
    return lambda residues: sum(map(int.__mul__, units, residues)) % product
