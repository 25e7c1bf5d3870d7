"""From each particle's moves to the joint moves of eq. 9, and to what exact arithmetic needs of them.

Each move adds something to a word of the key, and needs some of its bits kept. A joint move adds the sum and
keeps the union, so the inner loop has no branch. Sites are added in an exclusive or with the idle site: one
that is not kept then becomes that. Only where particles meet must a successor be worked out in full.

Exact arithmetic uses the same transitions as floats, and asks in addition for each particle's *law key*:
all that its move law depends on.
"""

import numpy as np

from pcl_theory.engines.packed.arrays import UNWATCHED, ModelArrays, StepPlan, Workspace
from pcl_theory.engines.packed.fields import int64, particle, uint64
from pcl_theory.runtime.compiling import inlined


@inlined
def join_moves(
    work: Workspace,
    start: int,
    idle_sites: int,
    mask: int,
    mass: float,
    out: np.ndarray,
    out_masses: np.ndarray,
    first: int,
    word: int,
) -> int:
    """Write one word and the mass of each successor from `first` on; return how many `work.meetings` are.

    The last particle's move varies fastest, and the last two particles have loops of their own.
    """
    moves, spans, particles = work.moves, work.spans, len(work.spans) - 1
    outer, inner = spans[uint64(particles - 2 if particles > 1 else 1)], spans[uint64(particles - 1)]
    outer_first, outer_end, inner_first, inner_end = outer.first, outer.end, inner.first, inner.end
    entry, meetings, column, mass_column = uint64(first), uint64(0), uint64(word), uint64(out.shape[1] - 1)
    for k in range(particles - 2):
        spans[k].chosen = spans[k].first
    while True:
        key, kept, probability, taken, met = start, 0, 1.0, 0, 0
        for k in range(particles - 2):
            move = moves[spans[k].chosen]
            key, kept, probability = key + move.added, kept | move.kept, probability * move.probability
            bit = 1 << (move.site & 63)
            taken, met = taken | bit, met | taken & bit
        for i in range(outer_first, outer_end):
            move, bit = moves[i], 1 << (moves[i].site & 63)
            own_key, own_kept, own_probability = (
                key + move.added,
                kept | move.kept,
                probability * move.probability,
            )
            crowded = -1 if met | taken & bit else taken | bit
            for j in range(inner_first, inner_end):
                move = moves[j]
                successor, meets = (
                    own_key + move.added & (own_kept | move.kept),
                    crowded >> (move.site & 63) & 1,
                )
                out_masses[entry, mass_column] = mass * (own_probability * move.probability)
                out[entry, column] = (successor ^ idle_sites) & mask
                work.meetings[meetings] = entry
                entry, meetings = entry + uint64(1), meetings + uint64(meets)
        k = particles - 3
        while k >= 0 and spans[k].chosen + uint64(1) == spans[k].end:
            spans[k].chosen = spans[k].first
            k -= 1
        if k < 0:
            return int64(meetings) if particles > 1 else 0
        spans[k].chosen += uint64(1)


@inlined
def choose_joint_move(work: Workspace, number: int) -> None:
    """Give each particle's span its site in one of the joint moves, which are numbered from 0."""
    rest = uint64(number)
    for k in range(len(work.spans) - 2, -1, -1):
        span = work.spans[uint64(k)]
        size = span.end - span.first
        span.site, rest = work.moves[span.first + rest % size].site, rest // size


@inlined
def write_law_key(
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    entry: int,
    k: int,
    vertices: int,
    work: Workspace,
    law_keys: np.ndarray,
    row: int,
) -> None:
    """Write the bits that a particle reads, a tag, and the multiplicity of each twin that it may go to.

    The tag of a walk is site × K + k. That of a choice in proportion to whole numbers is -1 - m, for m single
    vertices that come before the twins.
    """
    words, first_twin = layer.shape[1] - 1, model.twin_bounds[0]
    site, first, end = (
        particle(model, layer, entry, k)[0],
        int64(work.spans[k].first),
        int64(work.spans[k].end),
    )
    for word in range(law_keys.shape[1]):
        law_keys[row, word] = 0
    if end - first == 1 or (vertices and step.watched != UNWATCHED):
        law_keys[row, words] = -2 if end - first == 1 else -1 - vertices
    elif vertices:
        law_keys[row, words] = -1
        for move in range(first, end):
            head = work.moves[move].site
            if head < first_twin:
                law_keys[row, words] -= 1
            else:
                law_keys[row, words + 1 + head - first_twin] = work.multiplicities[head]
    else:
        for word in range(words):
            law_keys[row, word] = layer[entry, word] & model.reads[site, word]
        law_keys[row, words] = site * len(model.columns) + k
        if first_twin < model.twin_bounds[-1]:
            for arc in range(model.indptr[site], model.indptr[site + 1]):
                head = model.heads[arc]
                if head >= first_twin:
                    law_keys[row, words + 1 + head - first_twin] = work.multiplicities[head]
