"""A hash table that merges entries with equal keys and adds their masses, in order of first appearance."""

import math
from collections.abc import Callable

import numpy as np

from pcl_theory.compiling import compiled, prefetch

MOST_ENTRIES = 2**30  # a slot is 32 bits: the entry's number, and some bits of its hash
_BLOCK = 256  # entries whose memory is requested before any of it is used
_ENTRIES_AT_ONCE = 2**20  # a few hundredths of a second, so that Ctrl-C is heard
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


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

    def add(self, entries: np.ndarray) -> np.ndarray:
        """Merge `entries` in, and return where each one went."""
        if self.size + len(entries) > len(self._entries):
            needed = self.size + len(entries)
            self._grow(
                self._expected if needed <= self._expected else _power_of_two(max(needed, 1.5 * self.size))
            )
        places = np.empty(len(entries), np.uint32)
        for start in range(0, len(entries), _ENTRIES_AT_ONCE):
            if start:
                self._allow(0)
            part = entries[start : start + _ENTRIES_AT_ONCE]
            table = self._entries, self._entries.view(float), self._slots, self.size
            self.size = _merge(part, part.view(float), *table, self._hashes, places[start:])
        return places

    def _grow(self, capacity: int) -> None:
        slots = 1 << (capacity + capacity // 2).bit_length()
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
            prefetch(slots, np.int64(mixed >> np.uint64(32)) & low)
        for i in range(count):
            slot = np.int64(slots[np.int64(hashes[i] >> np.uint64(32)) & low])
            prefetch(entries, max((slot & low) - 1, 0) * (words + 1))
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
