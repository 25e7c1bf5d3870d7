"""`kernel.expand` made faster for the commonest keys: short ones without twins.

There all the counts of a site are a few adjacent bits, so eq. 4's level and eq. 6's owner are looked up.
"""

from typing import Any, NamedTuple

import numpy as np

from pcl_theory.engines.packed.arrays import (
    IDLE_SITES,
    PARTICLE_BITS,
    SHIFT,
    UNWATCHED,
    ModelArrays,
    StepPlan,
    Workspace,
)
from pcl_theory.engines.packed.fields import int64, uint64
from pcl_theory.engines.packed.joint_moves import choose_joint_move, join_moves, write_law_key
from pcl_theory.engines.packed.moves import hit_or_miss
from pcl_theory.runtime.compiling import compiled, inlined

ROW = np.dtype([("attraction", "f8"), ("owned", "?"), ("gains", "?")], align=True)
"""What one row of counts means to a column; `gains` is eq. 6 for a particle that arrives alone."""

TARGET = np.dtype(
    [(name, "i8") for name in ("site", "word", "shift", "mask", "rows", "visit", "position", "kept")]
)
"""A site for one particle. Its row is ``rows + (key[word] >> shift & mask)``.

The rest is what an arrival adds to one word, and keeps of it.
"""

ARC = np.dtype([("target", "u8"), ("preferred", "f8"), ("random", "f8")])


class Tables(NamedTuple):
    """Target ``(word × K + k) × sites + site``; one of word 0 has the arcs from `indptr` of it on."""

    rows: np.ndarray
    targets: np.ndarray
    indptr: np.ndarray
    arcs: np.ndarray


@inlined
def _row(rows: np.ndarray, target: Any, layer: np.ndarray, entry: int) -> Any:
    key = layer[uint64(entry), uint64(target.word)]
    return rows[uint64(target.rows + (key >> (target.shift & 63) & target.mask))]


@inlined
def _energy_change(
    model: ModelArrays, step: StepPlan, shift: int, energy: int, gains: int
) -> tuple[int, int, int]:
    """What the next energy adds to the key, a mask for the position, and all bits if it may still jump."""
    following = min(model.next_energy[uint64(gains), uint64(energy)], step.top_energy)
    siteless, forgets = (
        step.forgets_exhausted & (following == 0),
        step.forgets & (following == step.top_energy),
    )
    return following << (shift + model.site_bits & 63), int64(siteless) - 1, int64(forgets) - 1


@inlined
def _list_walks(
    tables: Tables,
    layer: np.ndarray,
    entry: int,
    target: int,
    lam: float,
    loss: Any,
    gain: Any,
    moves: np.ndarray,
    start: int,
) -> int:
    """List the moves from a target (eqs. 1, 2, 4 and 6), and return where they end."""
    pull, end, arcs = 0.0, start, tables.arcs
    first_arc, end_arc = tables.indptr[target], tables.indptr[target + uint64(1)]
    for arc in range(first_arc, end_arc):
        head, move = tables.targets[arcs[arc].target], moves[end]
        row = _row(tables.rows, head, layer, entry)
        _set_move(move, head, gain if row.gains else loss)
        move.probability = arcs[arc].preferred * row.attraction
        pull, end = pull + move.probability, end + uint64(1)
    preferential = lam / pull if pull > 0 else 0.0
    for arc in range(first_arc, end_arc):
        move = moves[start + arc - first_arc]
        move.probability = preferential * move.probability + arcs[arc].random
    return end


@inlined
def _set_move(move: Any, target: Any, energy_change: Any) -> None:
    """The particles are in word 0. For the others, `move.energy` has the bits that the energy needs kept."""
    added, position, kept = energy_change
    move.added = target.visit + added + (target.position & position)
    move.site, move.kept, move.energy = target.site, target.kept | kept, kept


@compiled(_nrt=False)
def expand(
    tables: Tables,
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    masses: np.ndarray,
    first: int,
    work: Workspace,
    out: np.ndarray,
    out_masses: np.ndarray,
    ends: np.ndarray,
    law_keys: np.ndarray,
) -> tuple[int, int, float]:
    """As `kernel.expand`, with tables that have the plan's kept bits."""
    arguments = tables, model, step, layer, masses, first, work, out, out_masses, ends, law_keys
    # Two particles in one word are the commonest case. Where these sizes are known, the loops are unrolled.
    widths = layer.shape[1], masses.shape[1], out.shape[1], out_masses.shape[1]
    if len(model.columns) == 2 and len(work.spans) == 3 and len(step.kept) == 1 and widths == (2, 2, 2, 2):
        return _expand(arguments)
    return _expand(arguments)


@inlined
def _expand(arguments: tuple[Any, ...]) -> tuple[int, int, float]:
    tables, model, step, layer, masses, first, work, out, out_masses, ends, law_keys = arguments
    rows, targets, moves, spans = tables.rows, tables.targets, work.moves, work.spans
    particles, sites, words, written = len(model.columns), len(model.site_sizes), len(step.kept), int64(0)
    site_mask, energy_mask = (1 << model.site_bits) - 1, (1 << model.energy_bits) - 1
    particle_bits, idle_sites = model.word_masks[0, PARTICLE_BITS], model.word_masks[0, IDLE_SITES]
    for parent in range(first, len(layer)):
        key, branches, company_matters = layer[uint64(parent), 0], 1.0, False
        for k in range(particles):
            span, shift = spans[uint64(k)], model.particle_fields[uint64(k), SHIFT] & 63
            site, span.energy = key >> shift & site_mask, key >> shift >> (model.site_bits & 63) & energy_mask
            loss = _energy_change(model, step, shift, span.energy, int64(0))
            gain = _energy_change(model, step, shift, span.energy, int64(1))
            start, end, vertices, own = span.first, span.first, 0, uint64(k * sites)
            if span.energy:
                lam = model.mixture[uint64(k), 0]
                end = _list_walks(tables, layer, parent, own + uint64(site), lam, loss, gain, moves, start)
            else:  # eq. 5
                owns_nothing = False
                while end == start:
                    for place in range(own, own + uint64(sites - 1)):
                        row, home = (
                            _row(rows, targets[place], layer, parent),
                            targets[place].site == model.return_sites[k],
                        )
                        _set_move(moves[end], targets[place], gain if row.gains else loss)
                        end += uint64(home if model.jumps_home else row.owned | owns_nothing)
                    owns_nothing = True
                vertices = int64(end - start)
                for i in range(start, end):
                    moves[i].probability = 1 / vertices
            if step.watched != UNWATCHED:
                end = uint64(hit_or_miss(step.watched, sites - 1, moves, int64(start), int64(end)))
                for i in range(start, end):
                    _set_move(moves[i], targets[own + uint64(moves[i].site)], (0, 0, -1))
            span.end, branches = end, branches * int64(end - start)
            company_matters |= loss[0] != gain[0]
            if len(law_keys):
                place = (parent - first) * particles + k
                write_law_key(model, step, layer, parent, k, vertices, work, law_keys, place)
        if written + branches > len(out):
            return parent, written, branches
        counts, idle, meetings, mass = (
            key & ~particle_bits,
            idle_sites,
            0,
            masses[uint64(parent), uint64(words)],
        )
        for word in range(words):
            if word:
                counts, idle = layer[uint64(parent), uint64(word)], 0
                for k in range(particles):
                    for i in range(spans[uint64(k)].first, spans[uint64(k)].end):
                        move, target = (
                            moves[i],
                            targets[uint64((word * particles + k) * sites + moves[i].site)],
                        )
                        move.added, move.kept = target.visit, target.kept | move.energy
            meetings = join_moves(
                work, counts, idle, step.kept[uint64(word)], mass, out, out_masses, written, word
            )
        for meeting in range(meetings * (company_matters & model.counts_arrivals_first)):
            choose_joint_move(work, work.meetings[meeting] - written)
            _arrive(tables, model, step, layer, parent, spans, out, work.meetings[meeting])
        ends[uint64(parent - first)] = written = written + int(branches)
    return len(layer), written, 0.0


@inlined
def _arrive(
    tables: Tables,
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    parent: int,
    spans: np.ndarray,
    out: np.ndarray,
    entry: int,
) -> None:
    """Write the key that follows when the particles arrive on their spans' sites, some of them together."""
    particles, sites, words, row = len(model.columns), len(model.site_sizes), len(step.kept), uint64(entry)
    for word in range(uint64(words)):
        key = layer[uint64(parent), word] & ~model.word_masks[word, PARTICLE_BITS]
        for k in range(particles):
            key += tables.targets[uint64((int64(word) * particles + k) * sites + spans[uint64(k)].site)].visit
        out[row, word] = key
    added, needed = 0, 0
    for k in range(particles):
        span, shift = spans[uint64(k)], model.particle_fields[uint64(k), SHIFT]
        target = tables.targets[uint64(k * sites + span.site)]
        gains = int64(_row(tables.rows, target, out, entry).owned)
        energy, position, kept = _energy_change(model, step, shift, span.energy, gains)
        added, needed = added + energy + (target.position & position), needed | kept
    out[row, 0] += added
    for word in range(uint64(words)):
        kept = needed
        for k in range(particles):
            kept |= tables.targets[uint64((int64(word) * particles + k) * sites + spans[uint64(k)].site)].kept
        out[row, word] = (out[row, word] & kept ^ model.word_masks[word, IDLE_SITES]) & step.kept[word]
