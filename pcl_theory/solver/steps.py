"""What each step may forget without changing the answer. Every reduction here is exact.

With r steps to go:

- A particle with r or more losses left cannot jump again, so all such energies are alike.
- An exhausted particle jumps from anywhere, so its site does not matter.
- Once nobody can jump, a count matters only if it is asked for, or if a particle that matters can still
  read it; and a particle matters only if it can still change such a count.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from pcl_theory.solver.kernel import Step
from pcl_theory.solver.layout import Layout

_FORGETTING_STEPS = 3  # before that nearly every count still matters


def inner_steps(layout: Layout, vertices: Sequence[int] | None) -> Iterator[Step]:
    """Yield steps 1 to t − 1 of a question about the counts of `vertices` alone, or about anything."""
    plain = last_step(layout)
    cones = [] if vertices is None else list(_cones(layout, vertices, plain))
    for remaining in range(layout.t - 1, 0, -1):
        step = cones[remaining - 1] if remaining <= len(cones) else plain
        yield step._replace(top_rung=remaining, parks_exhausted=True) if layout.reduced else step


def last_step(layout: Layout, kept: np.ndarray | None = None) -> Step:
    """Return a step that keeps the bits `kept`, by default all, and changes none of them."""
    kept = np.full(layout.words, -1) if kept is None else kept
    return Step(kept, len(layout.ladder.up), False, -1, False, kept, layout.row_masks, layout.heads)


def row_step(layout: Layout, vertex: int) -> Step:
    """Return a last step for one vertex's counts, which only sees whether each particle arrives there."""
    site = layout.site_of[vertex]
    return last_step(layout, layout.row_masks[site])._replace(watched=site)


def _cones(layout: Layout, vertices: Sequence[int], plain: Step) -> Iterator[Step]:
    """Yield the forgetting steps that leave 1, 2, ... steps to go."""
    rows, sites = layout.row_masks, np.arange(layout.idle + 1)
    asked = np.bitwise_or.reduce(rows[[layout.site_of[vertex] for vertex in vertices]])
    seats = layout.seat_mask(range(layout.model.n_particles))
    needs, matters = np.zeros_like(rows), np.zeros(len(sites), bool)
    for _ in range(min(_FORGETTING_STEPS, layout.t - 1)):
        counted = (rows & (asked | np.bitwise_or.reduce(needs))).any(axis=1)
        matters = layout.over_neighbours(counted | matters)
        needs = layout.over_neighbours(rows | needs) * matters[:, None]
        parked = np.where(matters, sites, layout.idle)
        yield plain._replace(forgets=True, asked=asked | seats, needs=needs, parked=parked)
