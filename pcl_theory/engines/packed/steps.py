"""What each step may forget without changing the answer. Every reduction here is exact.

With r steps to go:

- A particle that is r or more steps from exhaustion cannot jump again, so all such energies are alike.
- An exhausted particle jumps from anywhere, so its site does not matter.
- Once nobody can jump, a count matters only if it is asked for, or if a particle that matters can still
  read it; and a particle matters only if it can still change such a count.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from pcl_theory.answers.questions import EVERYTHING, Reads
from pcl_theory.engines.packed.arrays import UNWATCHED, StepPlan
from pcl_theory.engines.packed.encoding import Encoding

_FORGETTING_STEPS = 3  # before that nearly every count still matters
_PARTICLES = Reads(sites=True, energies=True)


class InnerSteps:
    """The plans of steps 1 to t − 1, for a question that reads only `reads` at step t.

    If it reads energies that the encoding lacks, it may ask at any step who is exhausted. The counts that
    it reads are right at every step, and so are the sites if it reads them `at_every_step`.
    """

    def __init__(self, encoding: Encoding, reads: Reads, *, at_every_step: bool = False) -> None:
        self._keeps_sites = at_every_step and reads.sites
        self._encoding, self._plain = encoding, last_step(encoding)
        self._extra_losses = 1 if reads.energies else 0
        only_counts = not (reads.sites or reads.energies or encoding.has_energies)
        self._cones = (
            list(_cones(encoding, reads.vertices)) if only_counts and reads.vertices is not None else []
        )

    def __getitem__(self, step: int) -> StepPlan:
        remaining = self._encoding.t - step
        if self._encoding.has_energies:
            return self._plain
        plan = self._cones[remaining - 1] if 0 < remaining <= len(self._cones) else self._plain
        top = self._encoding.codes.first_safe(remaining + self._extra_losses)
        return plan._replace(top_energy=top, forgets_exhausted=not self._keeps_sites)


def last_step(encoding: Encoding, reads: Reads = EVERYTHING) -> StepPlan:
    """Return a step that keeps these parts of the state, and changes none of them."""
    kept = np.full(encoding.words, -1) if reads == EVERYTHING else encoding.mask(reads)
    return StepPlan(
        kept=kept,
        top_energy=len(encoding.codes.energies) if reads.energies else 0,
        forgets_exhausted=False,
        watched=UNWATCHED,
        forgets=False,
        asked=kept,
        needs=encoding.row_masks,
        matters=np.ones(encoding.idle + 1, bool),
    )


def row_step(encoding: Encoding, site: int) -> StepPlan:
    """Return a last step for one site's counts, which only sees whether each particle arrives there."""
    return last_step(encoding, Reads())._replace(kept=encoding.row_masks[site], watched=site)


def narrowest_step(encoding: Encoding, reads: Reads) -> StepPlan:
    """Return the quickest last step that keeps these parts. A vertex that is read alone has no twin."""
    if reads.vertices and reads == Reads(reads.vertices[:1]) and reads.vertices[0] in encoding.varying:
        return row_step(encoding, encoding.varying[reads.vertices[0]])
    return last_step(encoding, reads)


def _cones(encoding: Encoding, vertices: Sequence[int]) -> Iterator[StepPlan]:
    """Yield the forgetting steps that leave 1, 2, ... steps to go."""
    rows, plain = encoding.row_masks, last_step(encoding)
    asked, particles = encoding.count_mask(vertices), encoding.mask(_PARTICLES)
    needs, matters = np.zeros_like(rows), np.zeros(len(rows), bool)
    for _ in range(min(_FORGETTING_STEPS, encoding.t - 1)):
        counted = (rows & (asked | np.bitwise_or.reduce(needs))).any(axis=1)
        matters = encoding.over_neighbours(counted | matters)
        needs = encoding.over_neighbours(rows | needs) * matters[:, None]
        yield plain._replace(forgets=True, asked=asked | particles, needs=needs, matters=matters)
