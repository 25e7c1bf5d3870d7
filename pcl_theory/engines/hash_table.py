"""A hash table that merges entries with equal keys and adds their masses, in order of first appearance."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from pcl_theory.runtime.budget import BudgetExceeded
from pcl_theory.runtime.compiling import compiled, inlined, prefetch

MOST_ENTRIES = 2**30  # a slot is 32 bits: the entry's number, and some bits of its hash
_BLOCK = 256  # entries whose memory is requested before any of it is used
_ENTRIES_AT_ONCE = 2**20  # a few hundredths of a second, so that Ctrl-C is heard
_CACHED_SLOTS = 2**16  # so few are in the processor's cache anyway
_MOST_SPARSE_ENTRIES = 2**22
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
uint64: Any = np.uint64


class HashTable:
    """Entries of `words` key words and a mass. `allow` is told the further bytes before each allocation."""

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

    def add(self, entries: np.ndarray, share: float = 0) -> np.ndarray:
        """Merge `entries` in, and return where each one went. `share` of all came before, if known."""
        if self.size + len(entries) > len(self._entries):
            self._make_room(len(entries), share)
        places = np.empty(len(entries), np.uint32)
        for start in range(0, len(entries), _ENTRIES_AT_ONCE):
            if start:
                self._allow(0)
            part, own = entries[start : start + _ENTRIES_AT_ONCE].ravel(), self._entries.ravel()
            table = own, own.view(float), self._slots, self.size, self._words
            self.size = _merge(
                part, part.view(float), *table, self._hashes, places[start:][:_ENTRIES_AT_ONCE]
            )
        return places

    def _make_room(self, more: int, share: float) -> None:
        needed = self.size + more
        capacity = self._expected if needed <= self._expected else _power_of_two(max(needed, 1.5 * self.size))
        # A table that need not grow again, and has many empty slots, merges twice as fast.
        likely = min(self.size / share, 32 * self.size) if share else more
        roomy = max(capacity, more + int(likely))
        if roomy <= _MOST_SPARSE_ENTRIES:
            with suppress(BudgetExceeded):
                self._allow(16 * self._entries.itemsize * (self._words + 4) * roomy)
                return self._grow(roomy, slots_each=3)
        self._grow(capacity, slots_each=1.5)

    def _grow(self, capacity: int, slots_each: float) -> None:
        slots = _power_of_two(slots_each * capacity + 1)
        self._allow(8 * (self._words + 1) * capacity + 4 * (slots + self.size))
        old, self.size = self.entries, 0
        self._entries = np.empty((capacity, self._words + 1), np.int64)
        self._slots = np.zeros(slots, np.uint32)
        self.add(old)


def doubling_bytes(words: int, size: float) -> int:
    """Return the most memory that a table holds while it grows to `size` entries from nothing."""
    return _power_of_two(size) * (8 * words + 16) * 3 // 2


def _power_of_two(least: float) -> int:
    return 1 << (math.ceil(least) - 1).bit_length()


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows of an int64 array in order of first appearance, and each row's place there."""
    table, places = HashTable(rows.shape[1], 0, lambda memory: None), []
    for start in range(0, len(rows), _ENTRIES_AT_ONCE):
        part = rows[start : start + _ENTRIES_AT_ONCE]
        places.append(table.add(np.column_stack([part, np.zeros(len(part), np.int64)])))
    return table.entries[:, :-1], np.concatenate(places)


@inlined
def _merge_rows(
    new: np.ndarray,
    new_masses: np.ndarray,
    entries: np.ndarray,
    masses: np.ndarray,
    slots: np.ndarray,
    size: int,
    words: int,
    hashes: np.ndarray,
    places: np.ndarray,
) -> int:
    one, low, width = uint64(1), uint64(len(slots) - 1), words + uint64(1)
    for start in range(0, len(places), _BLOCK):
        first, count = uint64(start), uint64(min(_BLOCK, len(places) - start))
        for i in range(count):
            mixed = uint64(0)
            for word in range(words):
                mixed = (mixed ^ uint64(new[(first + i) * width + word])) * _GOLDEN
                mixed ^= mixed >> uint64(32)
            hashes[i] = mixed = mixed * _GOLDEN
            prefetch(slots, np.int64(mixed >> uint64(32) & low))
        for i in range(count if len(slots) > _CACHED_SLOTS else uint64(0)):
            prefetch(entries, np.int64((slots[hashes[i] >> uint64(32) & low] & low) * width - width))
        for i in range(count):
            row, at, tag = (first + i) * width, hashes[i] >> uint64(32) & low, np.uint32(hashes[i]) & ~low
            # Whether a key is new cannot be predicted. So it is always stored, and an empty slot finds it.
            for word in range(words):
                entries[size * width + word] = new[row + word]
            masses[size * width + words] = 0.0
            while True:
                empty = uint64(slots[at] == 0)
                slot = slots[at] | (tag | size + one) * empty
                place, difference = (slot & low) - one, 0
                if slot & ~low == tag:
                    for word in range(words):
                        difference |= entries[place * width + word] ^ new[row + word]
                    if difference == 0:
                        break
                at = at + one & low
            slots[at], places[first + i], size = slot, place, size + empty
            masses[place * width + words] += new_masses[row + words]
    return size


@compiled(_nrt=False)
def _merge(
    new: np.ndarray,
    new_masses: np.ndarray,
    entries: np.ndarray,
    masses: np.ndarray,
    slots: np.ndarray,
    size: int,
    words: int,
    hashes: np.ndarray,
    places: np.ndarray,
) -> int:
    """Merge flattened rows, and return the new size. Keys of one word get a copy of the loop, unrolled."""
    if words == 1:
        return _merge_rows(new, new_masses, entries, masses, slots, uint64(size), uint64(1), hashes, places)
    return _merge_rows(new, new_masses, entries, masses, slots, uint64(size), uint64(words), hashes, places)
