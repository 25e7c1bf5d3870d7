"""The states of many runs, in memory that follows what they visited."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model


class Records(NamedTuple):
    """One record per run. Record r has the entries from ``ends[r - 1]`` to ``ends[r]``: its counts above 1.

    The entries of one vertex are adjacent. `energies` are codes of an `EnergyScale`; a variant's are
    `Fraction`s, until a sample makes a table of them. For counts from elsewhere, they and `sites` have no
    columns.
    """

    steps: np.ndarray
    sites: np.ndarray
    energies: np.ndarray
    ends: np.ndarray
    vertices: np.ndarray
    columns: np.ndarray
    counts: np.ndarray

    @classmethod
    def joined(cls, parts: Iterable["Records"], size: int) -> "Records":
        """Return the `size` records of all parts, in order. Each part is let go as soon as it is copied."""
        whole, record, entry = None, 0, 0
        for part in parts:
            records, entries = slice(record, record + len(part.steps)), slice(entry, entry + len(part.counts))
            if whole is None or entries.stop > len(whole.counts):
                room = (
                    entries.stop * size // records.stop * 9 // 8
                )  # memory that is never written costs nothing
                whole = whole.with_room(room, entry) if whole else part._empty(size, room)
            whole.steps[records], whole.sites[records] = part.steps, part.sites
            whole.energies[records], whole.ends[records] = part.energies, part.ends + entry
            whole.vertices[entries], whole.columns[entries] = part.vertices, part.columns
            whole.counts[entries] = part.counts
            record, entry = records.stop, entries.stop
        assert whole is not None and record == size
        return whole.trimmed(entry)

    def _empty(self, size: int, room: int) -> "Records":
        """Unfilled records of the same types. They share one allocation, which can then get huge pages."""
        shapes = [(size, *array.shape[1:]) for array in self[:4]] + [(room,)] * 3
        words = [
            -(-math.prod(shape) * array.itemsize // 8) for shape, array in zip(shapes, self, strict=True)
        ]
        memory = np.split(np.empty(sum(words), np.int64), np.cumsum(words[:-1]))
        arrays = [
            np.empty(shape, object) if array.dtype == object else np.ndarray(shape, array.dtype, own)
            for shape, array, own in zip(shapes, self, memory, strict=True)
        ]
        return Records(*arrays)

    def with_room(self, room: int, used: int) -> "Records":
        """Return the records with room for so many entries, of which the first `used` are kept."""
        return self._replace(
            vertices=enlarged(self.vertices, room, used),
            columns=enlarged(self.columns, room, used),
            counts=enlarged(self.counts, room, used),
        )

    def trimmed(self, used: int) -> "Records":
        """Return the records with only their first entries."""
        return self._replace(
            vertices=self.vertices[:used], columns=self.columns[:used], counts=self.counts[:used]
        )

    def sizes(self) -> np.ndarray:
        """Return the number of entries of each record."""
        return np.diff(self.ends, prepend=0)

    def entry_runs(self) -> np.ndarray:
        """Return the record of each entry."""
        return np.repeat(np.arange(len(self.ends), dtype=np.min_scalar_type(len(self.ends))), self.sizes())

    def take(self, chosen: np.ndarray) -> "Records":
        """Return the records with these numbers."""
        stops = self.ends[chosen]
        sizes = stops - np.where(chosen > 0, self.ends[chosen - 1], 0)
        ends = np.cumsum(sizes)
        entries = np.repeat(stops - ends, sizes) + np.arange(ends[-1])
        return Records(
            steps=self.steps[chosen],
            sites=self.sites[chosen],
            energies=self.energies[chosen],
            ends=ends,
            vertices=self.vertices[entries],
            columns=self.columns[entries],
            counts=self.counts[entries],
        )


def records_of_counts(model: Model, t: int, given: ArrayLike) -> Records:
    """Return the records of final counts from elsewhere, runs × V × columns, or name what is wrong."""
    shape = f"counts must have the shape (runs, {model.n_vertices}, {model.n_columns})"
    try:
        counts = np.asarray(given)
    except ValueError:
        raise InputValueError(f"{shape}, but their rows differ in length") from None
    if counts.shape[1:] != (model.n_vertices, model.n_columns) or not len(counts):
        raise InputValueError(f"{shape}, not {counts.shape}")
    if counts.dtype.kind not in "iu":
        raise InputTypeError(f"counts must be integers, not {counts.dtype}")
    counted = counts != 1
    counted[:, list(model.homes)] = False
    runs, vertices, columns = np.nonzero(counted)
    values = counts[counted].astype(np.int64)
    if (values < 1).any():
        at = values.argmin()
        raise InputValueError(
            f"run {runs[at]} has a count of {values[at]} on vertex {model.vertices[vertices[at]]!r}; "
            "counts include the initial 1, so they are at least 1"
        )
    return Records(
        steps=np.full(len(counts), t),
        sites=np.empty((len(counts), 0), np.uint32),
        energies=np.empty((len(counts), 0), np.int64),
        ends=np.cumsum(np.bincount(runs, minlength=len(counts))),
        vertices=vertices.astype(np.uint32),
        columns=columns.astype(np.uint32),
        counts=values,
    )


def enlarged(array: np.ndarray, size: int, used: int) -> np.ndarray:
    """Return an array of this size that starts with the `used` items of another."""
    larger = np.empty(size, array.dtype)
    larger[:used] = array[:used]
    return larger
