"""The kernels of one step on packed keys of any length: eq. 23, for every arithmetic."""

import numpy as np

from pcl_theory.engines.packed.arrays import (
    IDLE_SITES,
    MASK,
    PARTICLE_BITS,
    SHIFT,
    SITE_BITS,
    UNWATCHED,
    WORD,
    ModelArrays,
    StepPlan,
    Workspace,
)
from pcl_theory.engines.packed.fields import int64, owns, particle, uint64
from pcl_theory.engines.packed.joint_moves import choose_joint_move, join_moves, write_law_key
from pcl_theory.engines.packed.moves import list_energies, list_particle
from pcl_theory.engines.packed.twin_kernel import count_entrant, find_runs, merge_equal_twins
from pcl_theory.runtime.compiling import compiled, inlined


@inlined
def _change(model: ModelArrays, step: StepPlan, k: int, site: int, energy: int, word: int) -> tuple[int, int]:
    """What an arrival adds to a word whose particles' bits are clear, and which bits it needs kept."""
    idle, at, column = len(model.site_sizes) - 1, uint64(site), uint64(model.columns[k])
    fields, shift = model.count_fields, model.particle_fields[k, SHIFT]
    added = (fields[at, column, MASK] & (fields[at, column, WORD] == word)) << fields[at, column, SHIFT]
    kept = step.asked[word] & ~model.word_masks[word, SITE_BITS] | step.needs[at, word]
    if model.particle_fields[k, WORD] == word:
        place = 0 if step.forgets_exhausted & (energy == 0) else site ^ idle
        added += (place | energy << model.site_bits) << shift
        kept |= (step.matters[at] * ((1 << model.site_bits) - 1)) << shift
    return added, kept if step.forgets & (energy == step.top_energy) else -1


@inlined
def _arrive(
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    parent: int,
    work: Workspace,
    out: np.ndarray,
    entry: int,
) -> None:
    """Write the key that follows when the particles arrive on their spans' sites (eqs. 6 and 11)."""
    particles, words, fields = len(model.columns), len(step.kept), model.count_fields
    for word in range(words):
        out[entry, word] = layer[parent, word]
    if model.counts_arrivals_first:
        for k in range(particles):
            site, column = work.spans[k].site, model.columns[k]
            visit = (fields[site, column, MASK] & 1) << fields[site, column, SHIFT]
            out[entry, fields[site, column, WORD]] += visit
    for k in range(particles):
        gains = owns(model, out, entry, work.spans[k].site, model.columns[k], int64(0))
        energy = model.next_energy[int(gains), particle(model, layer, parent, k)[1]]
        work.spans[k].energy = min(energy, step.top_energy)
    for word in range(words):
        key, kept = layer[parent, word] & ~model.word_masks[word, PARTICLE_BITS], 0
        for k in range(particles):
            added, needed = _change(model, step, k, work.spans[k].site, work.spans[k].energy, word)
            key, kept = key + added, kept | needed
        out[entry, word] = (key & kept ^ model.word_masks[word, IDLE_SITES]) & step.kept[word]


@compiled(_nrt=False)
def expand(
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
    """Write the successors of the entries from `first` on into `out`, until it is full.

    Successors come in the order of their parents, and the last particle's move varies fastest. `masses`
    and `out_masses` are float views of the layers. `ends` gets where each parent's successors end, and
    `law_keys`, unless it is empty, K rows per parent. Returns the next parent, the entries written, and
    that parent's number of successors.
    """
    particles, words, written = len(model.columns), len(step.kept), int64(0)
    merges_twins = len(model.twin_bounds) > 1 and model.merges_moves and step.watched == UNWATCHED
    for parent in range(first, len(layer)):
        branches, company_matters = 1.0, False
        if merges_twins:
            find_runs(model, layer, parent, work)
        for k in range(particles):
            start = int64(work.spans[k].first)
            if merges_twins:
                merge_equal_twins(model, work)
            end, vertices = list_particle(model, step, layer, parent, k, work, start)
            if merges_twins:
                count_entrant(model, start, end, work)
            company_matters |= list_energies(model, step, layer, parent, k, work, start, end)
            work.spans[k].end = end
            branches *= end - start
            if len(law_keys):
                write_law_key(
                    model,
                    step,
                    layer,
                    parent,
                    k,
                    vertices,
                    work,
                    law_keys,
                    (parent - first) * particles + k,
                )
        if written + branches > len(out):
            return parent, written, branches
        meetings, mass = 0, masses[parent, words]
        for word in range(words):
            for k in range(particles):
                for i in range(work.spans[k].first, work.spans[k].end):
                    move = work.moves[i]
                    move.added, move.kept = _change(model, step, k, move.site, move.energy, word)
            key, idle_sites = (
                layer[parent, word] & ~model.word_masks[word, PARTICLE_BITS],
                model.word_masks[word, IDLE_SITES],
            )
            meetings = join_moves(
                work, key, idle_sites, step.kept[word], mass, out, out_masses, written, word
            )
        for meeting in range(meetings * company_matters):
            choose_joint_move(work, work.meetings[meeting] - written)
            _arrive(model, step, layer, parent, work, out, work.meetings[meeting])
        ends[parent - first] = written = written + int(branches)
    return len(layer), written, 0.0


@compiled(_nrt=False)
def list_moves(
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    k: int,
    work: Workspace,
    sites: np.ndarray,
    probabilities: np.ndarray,
    ends: np.ndarray,
) -> int:
    """Write one particle's moves from each entry; return how many there are, or -1 if they do not fit."""
    written, first = 0, int64(work.spans[k].first)
    for entry in range(len(layer)):
        end = list_particle(model, step, layer, entry, k, work, first)[0]
        if written + end - first > len(sites):
            return -1
        for move in range(first, end):
            sites[written], probabilities[written] = (
                work.moves[move].site,
                work.moves[move].probability,
            )
            written += 1
        ends[entry] = written
    return written


@compiled(_nrt=False)
def make_moves(
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    parents: np.ndarray,
    sites: np.ndarray,
    work: Workspace,
    out: np.ndarray,
) -> None:
    """Write the key that follows each of `parents` when the particles move to its row of `sites`."""
    for entry in range(len(parents)):
        for k in range(len(model.columns)):
            work.spans[k].site = sites[entry, k]
        _arrive(model, step, layer, parents[entry], work, out, entry)
