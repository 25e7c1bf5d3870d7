"""The states of many runs, in memory that follows what they visited."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

_OF_ENTRIES = ("vertices", "columns", "counts")


class Records(NamedTuple):
    """One record per run. Record r has the entries from ``ends[r - 1]`` to ``ends[r]``: its counts above 1.

    The entries of one vertex are adjacent. `energies` are codes of an `EnergyScale`; a variant's are
    `Fraction`s. For counts from elsewhere, they and `sites` have no columns. `memories` are a variant's.
    """

    steps: np.ndarray
    sites: np.ndarray
    energies: np.ndarray
    ends: np.ndarray
    vertices: np.ndarray
    columns: np.ndarray
    counts: np.ndarray
    memories: np.ndarray | None = None

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that there are, by name."""
        return {name: array for name, array in self._asdict().items() if array is not None}

    def nbytes(self) -> int:
        """Return the memory that they take."""
        return sum(array.nbytes for array in self.arrays().values())

    @classmethod
    def joined(cls, parts: Iterable["Records"], size: int) -> "Records":
        """Return the `size` records of all parts, in order. Each part is let go as soon as it is copied."""
        whole, record, entry = None, 0, 0
        for part in parts:
            records, entries = slice(record, record + len(part.steps)), slice(entry, entry + len(part.counts))
            if whole is None or entries.stop > len(whole.counts):
                # Memory that is never written costs nothing.
                room = entries.stop * size // records.stop * 9 // 8
                whole = whole.with_room(room, entry) if whole else part._empty(size, room)
            for name, array in part._replace(ends=part.ends + entry).arrays().items():
                getattr(whole, name)[entries if name in _OF_ENTRIES else records] = array
            record, entry = records.stop, entries.stop
        assert whole is not None and record == size
        return whole.trimmed(entry)

    def _empty(self, size: int, room: int) -> "Records":
        """Unfilled records of the same types. They share one allocation, which can then get huge pages."""
        named = self.arrays()
        shapes = [(room if name in _OF_ENTRIES else size, *named[name].shape[1:]) for name in named]
        parts = list(zip(shapes, (array.dtype for array in named.values()), strict=True))
        words = [-(-math.prod(shape) * kind.itemsize // 8) for shape, kind in parts]
        memory = np.split(np.empty(sum(words), np.int64), np.cumsum(words[:-1]))
        arrays = [
            np.empty(shape, kind) if kind.hasobject else np.ndarray(shape, kind, own)
            for (shape, kind), own in zip(parts, memory, strict=True)
        ]
        return Records(*arrays)

    def with_room(self, room: int, used: int) -> "Records":
        """Return the records with room for so many entries, of which the first `used` are kept."""
        return self._replace(**{name: enlarged(getattr(self, name), room, used) for name in _OF_ENTRIES})

    def trimmed(self, used: int) -> "Records":
        """Return the records with only their first entries."""
        return self._replace(**{name: getattr(self, name)[:used] for name in _OF_ENTRIES})

    def entry_runs(self) -> np.ndarray:
        """Return the record of each entry."""
        runs = np.arange(len(self.ends), dtype=np.min_scalar_type(len(self.ends)))
        return np.repeat(runs, np.diff(self.ends, prepend=0))

    def take(self, chosen: np.ndarray) -> "Records":
        """Return the records with these numbers."""
        stops = self.ends[chosen]
        sizes = stops - np.where(chosen > 0, self.ends[chosen - 1], 0)
        ends = np.cumsum(sizes)
        entries = np.repeat(stops - ends, sizes) + np.arange(ends[-1])
        parts = (part[entries if name in _OF_ENTRIES else chosen] for name, part in self.arrays().items())
        return Records(*parts)._replace(ends=ends)


def enlarged(array: np.ndarray, size: int, used: int) -> np.ndarray:
    """Return an array of this size that starts with the `used` items of another."""
    larger = np.empty(size, array.dtype)
    larger[:used] = array[:used]
    return larger
