"""The record of one step, from which its probabilities can be worked out again in any arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np


class MoveLaws(NamedTuple):
    """Law key s has the moves from ``spans[s, 0]`` to ``spans[s, 1]``, in the kernel's order.

    A move's row (a, b, c) of `fractions` means the probability (a + bλ)/c; b is 0 unless λ is a symbol.
    """

    spans: np.ndarray
    fractions: np.ndarray
    nbytes: int


NO_LAWS = MoveLaws(np.empty((0, 2), np.int64), np.empty((0, 3), np.int64), 0)


class PendingLaws(Protocol):
    """Move laws with so many digits that they wait until the answer is known not to have too many."""

    def likely_bits(self, allow: Callable[[int], None]) -> int:
        """Estimate the length of their least common denominator."""

    def work_out(self, allow: Callable[[int], None]) -> MoveLaws:
        """Return them; `allow` is told the bytes that they take."""


@dataclass
class Transitions:
    """Every transition from one layer to the `size` entries of the next."""

    chunks: list[tuple[np.ndarray, np.ndarray]]
    """For runs of consecutive parents: each particle's law key, and the target of each transition."""
    laws: MoveLaws
    size: int
    survivors: np.ndarray | None = None
    """The entries that go on to the next step, if not all do."""
    outputs: np.ndarray | None = None
    """The entries whose exact probabilities are wanted."""
    pending: PendingLaws | None = None
    """What will replace `laws`."""

    @property
    def factors(self) -> int:
        """How many moves make one transition."""
        return self.chunks[0][0].shape[1]

    def output_groups(self, groups: np.ndarray, size: int) -> None:
        """Ask for the sum of each of `size` groups of the surviving entries; `groups` has each one's."""
        targets = np.full(self.size, size, np.uint32)  # one more group takes those that were dropped
        targets[slice(None) if self.survivors is None else self.survivors] = groups
        for _, own in self.chunks:
            own[:] = targets[own]
        self.size, self.survivors, self.outputs = size + 1, None, np.arange(size)
