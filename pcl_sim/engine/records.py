"""The states of many runs, in memory that follows what they visited."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Records(NamedTuple):
    """One record per run. Record r has the entries from ``ends[r - 1]`` to ``ends[r]``: its counts above 1.

    `energies` are codes of an `EnergyScale`. For counts from elsewhere, they and `sites` have no columns.
    """

    steps: np.ndarray
    sites: np.ndarray
    energies: np.ndarray
    ends: np.ndarray
    vertices: np.ndarray
    columns: np.ndarray
    counts: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Records"]) -> "Records":
        """Return the records of all parts, in order."""
        if len(parts) == 1:
            return parts[0]
        offsets = np.cumsum([0] + [len(part.counts) for part in parts[:-1]])
        shifted = [part._replace(ends=part.ends + at) for part, at in zip(parts, offsets, strict=True)]
        return cls(*map(np.concatenate, zip(*shifted, strict=True)))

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
