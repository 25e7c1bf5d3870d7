"""The transitions of a recorded step one by one, for those who need more of a chain than a law."""

import itertools
import math
from fractions import Fraction
from typing import cast

import numpy as np
from flint import fmpq_poly

from pcl_theory.algebra.polynomials import as_sympy
from pcl_theory.engines.forward import Route, Step
from pcl_theory.engines.modular.transitions import MoveLaws, Transitions
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability


class ListedStep(Step):
    """A transition's probability is the product of the particles' moves, and is made when it is read."""

    def __init__(self, model: Model, record: Transitions) -> None:
        self._model, self.laws = model, record.laws
        self.law_keys = np.concatenate([law_keys for law_keys, _ in record.chunks])
        self.targets = np.concatenate([targets for _, targets in record.chunks])
        n_moves = self.laws.spans[:, 1] - self.laws.spans[:, 0]
        self.starts = np.concatenate([[0], np.cumsum(n_moves[self.law_keys].prod(axis=1))])
        self.chunk_ends = list(itertools.accumulate(len(law_keys) for law_keys, _ in record.chunks))

    def probabilities(self, transitions: np.ndarray) -> list[Probability]:
        if not self._model.symbolic:
            return list(map(Fraction, *(part.tolist() for part in self.ratios(transitions))))
        products = (
            math.prod((fmpq_poly([a, b], c) for a, b, c in moves), start=fmpq_poly([1]))
            for moves in self._moves(transitions).tolist()
        )
        return [as_sympy(product, self._model.lam) for product in products]

    def ratios(self, transitions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        fractions = self._moves(transitions)
        if int(fractions[..., 2].max()) ** self.law_keys.shape[1] >= 2**53:
            fractions = fractions.astype(object)
        return fractions[..., 0].prod(axis=1), fractions[..., 2].prod(axis=1)

    def _moves(self, transitions: np.ndarray) -> np.ndarray:
        """The row of ``laws.fractions`` of each particle's move, transitions × K × 3."""
        parents = self.sources(transitions)
        rest = transitions - self.starts[parents]
        moves = np.empty((len(transitions), self.law_keys.shape[1]), np.int64)
        for particle in reversed(range(moves.shape[1])):  # the last particle's move varies fastest
            first, end = self.laws.spans[self.law_keys[parents, particle]].T
            rest, choice = np.divmod(rest, end - first)
            moves[:, particle] = first + choice
        return self.laws.fractions[moves]


def redirected(route: Route, equally_likely: bool) -> Transitions:
    """Return the record of a route; that of step 1 may make all its transitions `equally_likely`."""
    step, targets = cast(ListedStep, route.step), route.targets
    if equally_likely:
        fractions = np.tile([1, 0, len(targets)], (len(targets), 1))
        laws = MoveLaws(np.array([[0, len(targets)]]), fractions, fractions.nbytes)
        return Transitions([(np.zeros((1, 1), np.uint32), targets)], laws, route.size + 1)
    chunks = [
        (step.law_keys[first:end], targets[step.starts[first] : step.starts[end]])
        for first, end in itertools.pairwise([0, *step.chunk_ends])
    ]
    return Transitions(chunks, step.laws, route.size + 1)
