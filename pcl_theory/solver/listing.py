"""The transitions of a recorded step one by one, for those who need more of a chain than a law."""

import itertools

import numpy as np

from pcl_theory.solver.modular.transitions import Transitions


class ListedTransitions:
    """Entry i of the earlier layer has the transitions ``starts[i]`` to ``starts[i + 1]``, into `targets`."""

    def __init__(self, record: Transitions) -> None:
        self.laws = record.laws
        self.situations = np.concatenate([situations for situations, _ in record.chunks])
        self.targets = np.concatenate([targets for _, targets in record.chunks])
        n_moves = self.laws.spans[:, 1] - self.laws.spans[:, 0]
        self.starts = np.concatenate([[0], np.cumsum(n_moves[self.situations].prod(axis=1))])
        self._chunk_ends = list(itertools.accumulate(len(situations) for situations, _ in record.chunks))

    def moves(self, transitions: np.ndarray) -> np.ndarray:
        """Return the row of ``laws.fractions`` of each particle's move, transitions × K."""
        parents = np.searchsorted(self.starts, transitions, side="right") - 1
        rest = transitions - self.starts[parents]
        moves = np.empty((len(transitions), self.situations.shape[1]), np.int64)
        for particle in reversed(range(moves.shape[1])):  # the last particle's move varies fastest
            first, end = self.laws.spans[self.situations[parents, particle]].T
            rest, choice = np.divmod(rest, end - first)
            moves[:, particle] = first + choice
        return moves

    def ratios(self, transitions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the numerators and denominators of some transitions, if λ is a number.

        They are Python's integers unless floats hold them exactly, so a quotient is rounded only once.
        """
        fractions = self.laws.fractions[self.moves(transitions)]
        if int(fractions[..., 2].max()) ** self.situations.shape[1] >= 2**53:
            fractions = fractions.astype(object)
        return fractions[..., 0].prod(axis=1), fractions[..., 2].prod(axis=1)

    def redirected(self, targets: np.ndarray, size: int) -> Transitions:
        """Return the record of the same moves into other targets, of which there are `size`."""
        chunks = [
            (self.situations[first:end], targets[self.starts[first] : self.starts[end]])
            for first, end in itertools.pairwise([0, *self._chunk_ends])
        ]
        return Transitions(chunks, self.laws, size)
