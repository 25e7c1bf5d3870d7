"""A hash table that merges entries with equal keys and adds their masses, in order of first appearance."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from pcl_theory.compiling import compiled, intrinsic

MOST_ENTRIES = 2**30  # a slot is 32 bits: the entry's number, and some bits of its hash
_BLOCK = 256  # entries whose memory is requested before any of it is used
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Table:
    """Entries of `words` key words and a mass. `allow` is told the bytes before each allocation."""

    def __init__(self, words: int, expected: int, allow: Callable[[int], None]) -> None:
        self._words, self._expected, self._allow = words, expected, allow
        self._entries, self._slots = np.empty((0, words + 1), np.int64), np.empty(0, np.uint32)
        self._hashes = np.empty(_BLOCK, np.uint64)
        self.size = 0

    @property
    def entries(self) -> np.ndarray:
        """The distinct entries so far."""
        return self._entries[: self.size]

    @property
    def nbytes(self) -> int:
        """The memory that the table holds."""
        return self._entries.nbytes + self._slots.nbytes

    def add(self, entries: np.ndarray) -> np.ndarray:
        """Merge `entries` in, and return where each one went."""
        if self.size + len(entries) > len(self._entries):
            self._grow(max(self.size + len(entries), 2 * self.size, self._expected))
        places = np.empty(len(entries), np.uint32)
        table = self._entries, self._entries.view(float), self._slots, self.size
        self.size = _merge(entries, entries.view(float), *table, self._hashes, places)
        return places

    def _grow(self, capacity: int) -> None:
        slots = 1 << (capacity + capacity // 2).bit_length()
        self._allow(self.nbytes + 8 * (self._words + 1) * capacity + 4 * (slots + self.size))
        old, self.size = self.entries, 0
        self._entries, self._slots = (
            np.empty((capacity, self._words + 1), np.int64),
            np.zeros(slots, np.uint32),
        )
        self.add(old)


@intrinsic
def _prefetch(typing_context: Any, array: Any, offset: Any) -> Any:
    """Ask the processor to load the item at `offset` of a contiguous array; any offset is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, word(1), word(3), word(1)])

    return types.void(array, types.int64), generate


@compiled(_nrt=False)
def _merge(
    new: np.ndarray,
    new_masses: np.ndarray,
    entries: np.ndarray,
    masses: np.ndarray,
    slots: np.ndarray,
    size: int,
    hashes: np.ndarray,
    places: np.ndarray,
) -> int:
    words, low = new.shape[1] - 1, len(slots) - 1
    for start in range(0, len(new), _BLOCK):
        count = min(_BLOCK, len(new) - start)
        for i in range(count):
            mixed = np.uint64(0)
            for word in range(words):
                mixed = (mixed ^ np.uint64(new[start + i, word])) * _GOLDEN
                mixed ^= mixed >> np.uint64(32)
            hashes[i] = mixed = mixed * _GOLDEN
            _prefetch(slots, np.int64(mixed >> np.uint64(32)) & low)
        for i in range(count):
            slot = np.int64(slots[np.int64(hashes[i] >> np.uint64(32)) & low])
            _prefetch(entries, max((slot & low) - 1, 0) * (words + 1))
        for i in range(count):
            row, at = start + i, np.int64(hashes[i] >> np.uint64(32)) & low
            tag = np.int64(np.uint32(hashes[i])) & ~low
            while True:
                slot = np.int64(slots[at])
                place = (slot & low) - 1
                if slot == 0:
                    place, size = np.int64(size), size + 1
                    slots[at] = tag | size
                    for word in range(words + 1):
                        entries[place, word] = new[row, word]
                    break
                if slot & ~low == tag:
                    difference = 0
                    for word in range(words):
                        difference |= entries[place, word] ^ new[row, word]
                    if difference == 0:
                        masses[place, words] += new_masses[row, words]
                        break
                at = (at + 1) & low
            places[row] = place
    return size
