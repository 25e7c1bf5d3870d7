"""The kernels on packed keys: eq. 23 for every arithmetic, and the handling of twins.

Exact arithmetic uses the same transitions as floats, and asks in addition for each particle's *situation*:
all that its move law depends on. Numba's cache needs a kernel and all that it calls to be in one file.
"""

from typing import Any

import numpy as np

from pcl_theory.compiling import compiled
from pcl_theory.solver.packed.arrays import (
    BASE,
    MASK,
    SHIFT,
    UNWATCHED,
    WORD,
    ModelArrays,
    StepPlan,
    TwinChoice,
    Workspace,
)

int64: Any = np.int64
uint64: Any = np.uint64  # an unsigned index needs no test for being negative
inlined = compiled(_nrt=False, forceinline=True, no_cpython_wrapper=True)


@compiled(inline="always")
def _count(fields: np.ndarray, layer: np.ndarray, entry: int, site: int, column: int) -> int:
    at, own = uint64(site), uint64(column)
    word = layer[uint64(entry), uint64(fields[at, own, WORD])]
    return (word >> fields[at, own, SHIFT] & fields[at, own, MASK]) + fields[at, own, BASE]


@inlined
def _twin_row(model: ModelArrays, layer: np.ndarray, entry: int, site: int) -> int:
    word = layer[entry, model.row_fields[site, WORD]]
    return word >> model.row_fields[site, SHIFT] & model.row_fields[site, MASK]


@inlined
def _owns(model: ModelArrays, layer: np.ndarray, entry: int, site: int, column: int, extra: int) -> bool:
    """Whether the column owns the site once it has `extra` more visits there."""
    fields = model.count_fields
    mine = _count(fields, layer, entry, site, column) + (extra & fields[site, column, MASK])
    owns = True
    for other in range(fields.shape[1]):
        wins_tie = other == column or (model.first_wins_ties and other > column)
        owns &= mine + wins_tie > _count(fields, layer, entry, site, other)
    return owns


@inlined
def _particle(model: ModelArrays, layer: np.ndarray, entry: int, k: int) -> tuple[int, int]:
    """A particle's site and energy code."""
    field = layer[uint64(entry), uint64(model.particle_fields[k, WORD])] >> model.particle_fields[k, SHIFT]
    return field & ((1 << model.site_bits) - 1), field >> model.site_bits & ((1 << model.energy_bits) - 1)


@inlined
def _find_runs(model: ModelArrays, layer: np.ndarray, entry: int, work: Workspace) -> None:
    """Find the runs of twins that have equal counts and no particle on them."""
    bounds, keys = model.twin_bounds, work.sort_keys
    for site in range(bounds[0], bounds[-1]):
        keys[site] = _twin_row(model, layer, entry, site)
    for k in range(len(model.columns)):
        keys[_particle(model, layer, entry, k)[0]] = -1 - k
    for twin_class in range(len(bounds) - 1):
        start, stop = bounds[twin_class], bounds[twin_class + 1]
        work.entrants[twin_class] = work.run_ranks[start] = 0
        for site in range(start + 1, stop):
            work.run_ranks[site] = work.run_ranks[site - 1] + 1 if keys[site] == keys[site - 1] else 0
        rest = 0
        for site in range(stop - 1, start - 1, -1):
            rest += model.site_sizes[site]
            work.run_rests[site] = rest
            rest = rest if work.run_ranks[site] else 0


@inlined
def _merge_equal_twins(model: ModelArrays, work: Workspace) -> None:
    """After m particles that may enter a class, only the first m twins of a run can differ from the rest."""
    for twin_class in range(len(model.twin_bounds) - 1):
        apart = work.entrants[twin_class]
        for site in range(model.twin_bounds[twin_class], model.twin_bounds[twin_class + 1]):
            rank = work.run_ranks[site]
            work.multiplicities[site] = 1 if rank < apart else work.run_rests[site] if rank == apart else 0


@inlined
def _count_entrant(model: ModelArrays, k: int, size: int, work: Workspace) -> None:
    for twin_class in range(len(model.twin_bounds) - 1):
        enters = False
        for move in range(size):
            enters |= (
                model.twin_bounds[twin_class] <= work.move_sites[k, move] < model.twin_bounds[twin_class + 1]
            )
        work.entrants[twin_class] += enters


@inlined
def _list_walks(model: ModelArrays, layer: np.ndarray, entry: int, k: int, site: int, work: Workspace) -> int:
    """List an active particle's moves (eqs. 1, 2 and 4), and return how many there are."""
    column, first = uint64(model.columns[k]), uint64(model.indptr[site])
    degree = uint64(model.indptr[site + 1]) - first
    if degree == 1:
        work.move_sites[k, 0], work.move_probabilities[k, 0] = model.heads[first], 1.0
        return 1
    pull = 0.0
    for move in range(degree):
        head, total, mine = uint64(model.heads[first + move]), 0, 0
        for other in range(uint64(model.count_fields.shape[1])):
            count = _count(model.count_fields, layer, entry, head, other)
            total += count
            mine = count if other == column else mine
        share = model.preferred[column, first + move] * (mine * work.multiplicities[head]) / total
        work.move_probabilities[k, move] = share
        pull += share
    preferential, random = (model.lam / pull, model.one_minus_lam) if pull > 0 else (0.0, 1.0)
    size = uint64(0)
    for move in range(degree):
        arc, head = first + move, uint64(model.heads[first + move])
        probability = preferential * work.move_probabilities[k, move]
        probability += random * model.random[arc] * work.multiplicities[head]
        work.move_sites[k, size], work.move_probabilities[k, size] = head, probability
        size += uint64(model.possible[column, arc] & (work.multiplicities[head] > 0))
    return int64(size)


@inlined
def _list_jumps(
    model: ModelArrays, layer: np.ndarray, entry: int, k: int, work: Workspace
) -> tuple[int, int]:
    """List an exhausted particle's moves (eq. 5); return how many there are, and how many vertices."""
    if model.jumps_home:
        work.move_sites[k, 0], work.move_probabilities[k, 0] = model.return_sites[k], 1.0
        return 1, 1
    size, vertices, owns_nothing = 0, 0, False
    while size == 0:
        for site in range(len(model.site_sizes) - 1):
            allowed = owns_nothing | _owns(model, layer, entry, site, model.columns[k], int64(0))
            work.move_sites[k, size] = site
            size += allowed & (work.multiplicities[site] > 0)
            vertices += allowed * work.multiplicities[site]
        owns_nothing = True
    for move in range(size):
        work.move_probabilities[k, move] = work.multiplicities[work.move_sites[k, move]] / vertices
    return size, vertices


@inlined
def _hit_or_miss(watched: int, idle: int, k: int, size: int, work: Workspace) -> int:
    """Replace a particle's moves by at most two: onto the watched site, and elsewhere."""
    hit, miss, hits = 0.0, 0.0, 0
    for move in range(size):
        if work.move_sites[k, move] == watched:
            hit, hits = work.move_probabilities[k, move], 1
        else:
            miss += work.move_probabilities[k, move]
    work.move_sites[k, 0], work.move_probabilities[k, 0] = watched, hit
    work.move_sites[k, hits], work.move_probabilities[k, hits] = idle, miss
    return hits + (size > hits)


@inlined
def _list_moves(
    model: ModelArrays, step: StepPlan, layer: np.ndarray, entry: int, k: int, work: Workspace
) -> tuple[int, int]:
    """List a particle's moves; return how many there are, and for a jump the number of vertices, else 0."""
    idle = len(model.site_sizes) - 1
    site, energy = _particle(model, layer, entry, k)
    vertices = 0
    if energy == 0:
        size, vertices = _list_jumps(model, layer, entry, k, work)
    else:
        beside_watched = step.watched == UNWATCHED
        if not beside_watched:
            for arc in range(model.indptr[site], model.indptr[site + 1]):
                beside_watched |= model.heads[arc] == step.watched
        size = _list_walks(model, layer, entry, k, site if beside_watched else idle, work)
    if step.watched != UNWATCHED:
        size = _hit_or_miss(step.watched, idle, k, size, work)
    return size, vertices


@inlined
def _list_energies(
    model: ModelArrays, step: StepPlan, layer: np.ndarray, entry: int, k: int, size: int, work: Workspace
) -> None:
    """Give each move the energy that follows if the particle arrives alone (eq. 6)."""
    energy = _particle(model, layer, entry, k)[1]
    lost, gained = (
        min(model.next_energy[0, energy], step.top_energy),
        min(model.next_energy[1, energy], step.top_energy),
    )
    extra = int(model.counts_arrivals_first)
    for move in range(size):
        owns = lost != gained and _owns(
            model, layer, entry, work.move_sites[k, move], model.columns[k], extra
        )
        work.move_energies[k, move] = gained if owns else lost


@inlined
def _write_situation(
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    entry: int,
    k: int,
    vertices: int,
    work: Workspace,
    situations: np.ndarray,
    row: int,
) -> None:
    """Write the bits that a particle reads, a tag, and the multiplicity of each twin that it may go to.

    The tag of a walk is site × columns + column. That of a choice in proportion to whole numbers is -1 - m,
    for m single vertices that come before the twins.
    """
    words, first_twin, size = layer.shape[1] - 1, model.twin_bounds[0], work.move_counts[k]
    site = _particle(model, layer, entry, k)[0]
    for word in range(situations.shape[1]):
        situations[row, word] = 0
    if size == 1 or (vertices and step.watched != UNWATCHED):
        situations[row, words] = -2 if size == 1 else -1 - vertices
    elif vertices:
        situations[row, words] = -1
        for move in range(size):
            head = work.move_sites[k, move]
            if head < first_twin:
                situations[row, words] -= 1
            else:
                situations[row, words + 1 + head - first_twin] = work.multiplicities[head]
    else:
        for word in range(words):
            situations[row, word] = layer[entry, word] & model.reads[site, word]
        situations[row, words] = site * model.count_fields.shape[1] + model.columns[k]
        if first_twin < model.twin_bounds[-1]:
            for arc in range(model.indptr[site], model.indptr[site + 1]):
                head = model.heads[arc]
                if head >= first_twin:
                    situations[row, words + 1 + head - first_twin] = work.multiplicities[head]


@inlined
def _energy_in_company(
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    parent: int,
    out: np.ndarray,
    entry: int,
    site: int,
    k: int,
) -> int:
    """Eq. 6 for a particle that did not arrive alone, once `out` has the new counts."""
    owns = _owns(model, out, entry, site, model.columns[k], int64(0))
    return min(model.next_energy[int(owns), _particle(model, layer, parent, k)[1]], step.top_energy)


@inlined
def _arrive(
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    parent: int,
    work: Workspace,
    out: np.ndarray,
    entry: int,
) -> float:
    """Write the key after the joint move `work.choice` (eq. 11), and return the move's probability."""
    particles, words, idle = len(model.columns), len(step.kept), len(model.site_sizes) - 1
    fields = model.count_fields
    for word in range(words):
        out[entry, word] = layer[parent, word]
    probability = 1.0
    for k in range(particles):
        move, column = work.choice[k], model.columns[k]
        site = work.site[k] = work.move_sites[k, move]
        work.energy[k] = work.move_energies[k, move]
        probability *= work.move_probabilities[k, move]
        out[entry, fields[site, column, WORD]] += (fields[site, column, MASK] & 1) << fields[
            site, column, SHIFT
        ]
    forgets = step.forgets
    for k in range(particles):
        company = 0
        for other in range(particles):
            company += work.site[other] == work.site[k]
        if company > 1 and model.counts_arrivals_first:
            work.energy[k] = _energy_in_company(model, step, layer, parent, out, entry, work.site[k], k)
        forgets &= work.energy[k] == step.top_energy
    particle_mask = (1 << model.site_bits + model.energy_bits) - 1
    for k in range(particles):
        site = step.parked[work.site[k]] if forgets else work.site[k]
        site = idle if step.parks_exhausted and work.energy[k] == 0 else site
        word, shift = model.particle_fields[k, WORD], model.particle_fields[k, SHIFT]
        field = site | work.energy[k] << model.site_bits
        out[entry, word] = out[entry, word] & ~(particle_mask << shift) | field << shift
    for word in range(words):
        mask = step.kept[word]
        if forgets:
            mask = step.asked[word]
            for k in range(particles):
                mask |= step.needs[work.site[k], word]
        out[entry, word] &= mask
    return probability


@inlined
def _arrive_in_pairs(
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    mass: float,
    parent: int,
    work: Workspace,
    out: np.ndarray,
    out_masses: np.ndarray,
    first: int,
) -> None:
    """As `_arrive`, to the last bit, for all the joint moves of two particles in a key of one word."""
    fields, idle = model.count_fields, len(model.site_sizes) - 1
    particle_mask = (1 << model.site_bits + model.energy_bits) - 1
    shift, other_shift = model.particle_fields[0, SHIFT], model.particle_fields[1, SHIFT]
    counts = layer[parent, 0] & ~(particle_mask << shift | particle_mask << other_shift)
    entry = uint64(first)
    for move in range(uint64(work.move_counts[0])):
        site = uint64(work.move_sites[0, move])
        key = counts + ((fields[site, 0, MASK] & 1) << fields[site, 0, SHIFT])
        for other_move in range(uint64(work.move_counts[1])):
            other = uint64(work.move_sites[1, other_move])
            probability = work.move_probabilities[0, move] * work.move_probabilities[1, other_move]
            both = key + ((fields[other, 1, MASK] & 1) << fields[other, 1, SHIFT])
            energy, other_energy = work.move_energies[0, move], work.move_energies[1, other_move]
            if site == other and model.counts_arrivals_first:
                out[entry, 0] = both
                energy = _energy_in_company(
                    model, step, layer, parent, out, int64(entry), int64(site), int64(0)
                )
                other_energy = _energy_in_company(
                    model, step, layer, parent, out, int64(entry), int64(site), int64(1)
                )
            place, other_place, mask = int64(site), int64(other), step.kept[0]
            if step.forgets & (energy == step.top_energy) & (other_energy == step.top_energy):
                place, other_place = step.parked[site], step.parked[other]
                mask = step.asked[0] | step.needs[site, 0] | step.needs[other, 0]
            place = idle if step.parks_exhausted & (energy == 0) else place
            other_place = idle if step.parks_exhausted & (other_energy == 0) else other_place
            both |= (place | energy << model.site_bits) << shift
            both |= (other_place | other_energy << model.site_bits) << other_shift
            out[entry, 0] = both & mask
            out_masses[entry, 1] = mass * probability
            entry += uint64(1)


@inlined
def _list_all_moves(
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    parent: int,
    work: Workspace,
    situations: np.ndarray,
    row: int,
) -> float:
    """List every particle's moves, write their situations from `row` on, and count the joint moves."""
    merges_twins = len(model.twin_bounds) > 1 and step.watched == UNWATCHED
    branches = 1.0
    if merges_twins:
        _find_runs(model, layer, parent, work)
    for k in range(len(model.columns)):
        if merges_twins:
            _merge_equal_twins(model, work)
        size, vertices = _list_moves(model, step, layer, parent, k, work)
        if merges_twins:
            _count_entrant(model, k, size, work)
        _list_energies(model, step, layer, parent, k, size, work)
        work.move_counts[k], work.choice[k] = size, 0
        branches *= size
        if len(situations):
            _write_situation(model, step, layer, parent, k, vertices, work, situations, row + k)
    return branches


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
    situations: np.ndarray,
) -> tuple[int, int, float]:
    """Write the successors of the entries from `first` on into `out`, until it is full.

    Successors come in the order of their parents, and the last particle's move varies fastest. `masses`
    and `out_masses` are float views of the layers. `ends` gets where each parent's successors end, and
    `situations`, unless it is empty, K rows per parent. Returns the next parent, the entries written, and
    that parent's number of successors.
    """
    particles, words, written = len(model.columns), len(step.kept), int64(0)
    # Two rivals in one word are the commonest case. Where these sizes are known, the loops are unrolled.
    two_rivals = particles == 2 and model.count_fields.shape[1] == 2 and len(model.twin_bounds) == 1
    one_word = words == 1 and step.needs.shape[1] == 1 and layer.shape[1] == 2 and out.shape[1] == 2
    if two_rivals and one_word and model.count_fields.shape[2] == 4 and model.particle_fields.shape[1] == 2:
        for parent in range(first, len(layer)):
            branches = _list_all_moves(model, step, layer, parent, work, situations, (parent - first) * 2)
            if written + branches > len(out):
                return parent, written, branches
            _arrive_in_pairs(model, step, layer, masses[parent, 1], parent, work, out, out_masses, written)
            ends[parent - first] = written = written + int(branches)
        return len(layer), written, 0.0
    for parent in range(first, len(layer)):
        branches = _list_all_moves(model, step, layer, parent, work, situations, (parent - first) * particles)
        if written + branches > len(out):
            return parent, written, branches
        for _ in range(int(branches)):
            probability = _arrive(model, step, layer, parent, work, out, written)
            out_masses[written, words] = masses[parent, words] * probability
            written += 1
            k = particles - 1
            while k > 0 and work.choice[k] + 1 == work.move_counts[k]:
                work.choice[k] = 0
                k -= 1
            work.choice[k] += 1
        ends[parent - first] = written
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
    written = 0
    for entry in range(len(layer)):
        size = _list_moves(model, step, layer, entry, k, work)[0]
        if written + size > len(sites):
            return -1
        for move in range(size):
            sites[written], probabilities[written] = (
                work.move_sites[k, move],
                work.move_probabilities[k, move],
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
            work.move_sites[k, 0], work.choice[k] = sites[entry, k], 0
            _list_energies(model, step, layer, parents[entry], k, int64(1), work)
        _arrive(model, step, layer, parents[entry], work, out, entry)


@inlined
def _exchange(model: ModelArrays, layer: np.ndarray, entry: int, first: int, second: int) -> None:
    """Exchange the counts on two twin sites, and the particles on them."""
    difference = _twin_row(model, layer, entry, first) ^ _twin_row(model, layer, entry, second)
    layer[entry, model.row_fields[first, WORD]] ^= difference << model.row_fields[first, SHIFT]
    layer[entry, model.row_fields[second, WORD]] ^= difference << model.row_fields[second, SHIFT]
    for k in range(len(model.columns)):
        site = _particle(model, layer, entry, k)[0]
        change = first ^ second if (site == first) | (site == second) else 0
        layer[entry, model.particle_fields[k, WORD]] ^= change << model.particle_fields[k, SHIFT]


@compiled(_nrt=False)
def sort_twins(model: ModelArrays, layer: np.ndarray, work: Workspace) -> None:
    """Put each class of twins in each entry in order: by counts, then by the first particle that is there."""
    bounds, particles, keys = model.twin_bounds, len(model.columns), work.sort_keys
    for entry in range(len(layer) if len(bounds) > 1 else 0):
        for site in range(bounds[0], bounds[-1]):
            keys[site] = _twin_row(model, layer, entry, site) * (particles + 1)
        for k in range(particles - 1, -1, -1):
            site = _particle(model, layer, entry, k)[0]
            keys[site] = _twin_row(model, layer, entry, site) * (particles + 1) + particles - k
        for twin_class in range(len(bounds) - 1):
            for site in range(bounds[twin_class] + 1, bounds[twin_class + 1]):
                at = site
                while at > bounds[twin_class] and keys[at - 1] < keys[at]:
                    keys[at - 1], keys[at] = keys[at], keys[at - 1]
                    _exchange(model, layer, entry, at - 1, at)
                    at -= 1


@compiled(_nrt=False)
def choose_twin(
    model: ModelArrays,
    step: TwinChoice,
    layer: np.ndarray,
    masses: np.ndarray,
    first: int,
    work: Workspace,
    out: np.ndarray,
    out_masses: np.ndarray,
    ends: np.ndarray,
    situations: np.ndarray,
) -> tuple[int, int, float]:
    """As `expand`, with one successor for each run of equal twins, and one situation per parent."""
    words, first_twin = layer.shape[1] - 1, model.twin_bounds[0]
    start, stop = model.twin_bounds[step.twin_class], model.twin_bounds[step.twin_class + 1]
    size = stop - start - 1 + model.site_sizes[stop - 1]
    written = 0
    for parent in range(first, len(layer)):
        if written + stop - start > len(out):
            return parent, written, float(stop - start)
        _find_runs(model, layer, parent, work)
        if len(situations):
            for word in range(situations.shape[1]):
                situations[parent - first, word] = -1 if word == words else 0
        for site in range(start, stop):
            if work.run_ranks[site] == 0:
                for word in range(words):
                    out[written, word] = layer[parent, word]
                _exchange(model, out, written, start, site)
                out_masses[written, words] = masses[parent, words] * (work.run_rests[site] / size)
                written += 1
                if len(situations):
                    situations[parent - first, words + 1 + site - first_twin] = work.run_rests[site]
        ends[parent - first] = written
    return len(layer), written, 0.0
