"""One particle's moves from a packed state (eqs. 1–6), as rows of `Workspace.moves` from `first` on."""

import numpy as np

from pcl_theory.engines.packed.arrays import UNWATCHED, ModelArrays, StepPlan, Workspace
from pcl_theory.engines.packed.fields import count, int64, owns, particle, uint64
from pcl_theory.runtime.compiling import inlined


@inlined
def _list_walks(
    model: ModelArrays, layer: np.ndarray, entry: int, k: int, site: int, work: Workspace, first: int
) -> int:
    """List an active particle's moves (eqs. 1, 2 and 4), and return where they end."""
    column, arcs, moves = uint64(model.columns[k]), uint64(model.indptr[site]), work.moves
    degree, start = uint64(model.indptr[site + 1]) - arcs, uint64(first)
    if degree == 1:
        moves[start].site, moves[start].probability = model.heads[arcs], 1.0
        return first + 1
    pull = 0.0
    for move in range(degree):
        head, total, mine = uint64(model.heads[arcs + move]), 0, 0
        for other in range(uint64(model.count_fields.shape[1])):
            visits = count(model.count_fields, layer, entry, int64(head), int64(other))
            total += visits
            mine = visits if other == column else mine
        weight, vertices = model.preferred[column, arcs + move], work.multiplicities[head]
        if len(model.attraction):
            share = weight * vertices * model.attraction[mine, total - mine]
        else:
            share = weight * (mine * vertices) / total
        moves[start + move].probability = share
        pull += share
    preferential, random = (model.mixture[k, 0] / pull, model.mixture[k, 1]) if pull > 0 else (0.0, 1.0)
    end = start
    for move in range(degree):
        arc, head = arcs + move, uint64(model.heads[arcs + move])
        probability = preferential * moves[start + move].probability
        probability += random * model.random[arc] * work.multiplicities[head]
        moves[end].site, moves[end].probability = head, probability
        end += uint64(model.possible[k, arc] & (work.multiplicities[head] > 0))
    return int64(end)


@inlined
def _list_jumps(
    model: ModelArrays, layer: np.ndarray, entry: int, k: int, work: Workspace, first: int
) -> tuple[int, int]:
    """List an exhausted particle's moves (eq. 5); return where they end, and to how many vertices they go."""
    moves = work.moves
    if model.jumps_home:
        moves[first].site, moves[first].probability = model.return_sites[k], 1.0
        return first + 1, 1
    end, vertices, owns_nothing = first, 0, False
    while end == first:
        for site in range(len(model.site_sizes) - 1):
            allowed = owns_nothing | owns(model, layer, entry, site, model.columns[k], int64(0))
            moves[end].site = site
            end += allowed & (work.multiplicities[site] > 0)
            vertices += allowed * work.multiplicities[site]
        owns_nothing = True
    for move in range(first, end):
        moves[move].probability = work.multiplicities[moves[move].site] / vertices
    return end, vertices


@inlined
def hit_or_miss(watched: int, idle: int, moves: np.ndarray, first: int, end: int) -> int:
    """Replace a particle's moves by at most two: onto the watched site, and elsewhere."""
    hit, miss, hits = 0.0, 0.0, 0
    for move in range(first, end):
        if moves[move].site == watched:
            hit, hits = moves[move].probability, 1
        else:
            miss += moves[move].probability
    moves[first].site, moves[first].probability = watched, hit
    moves[first + hits].site, moves[first + hits].probability = idle, miss
    return first + hits + (end - first > hits)


@inlined
def list_particle(
    model: ModelArrays, step: StepPlan, layer: np.ndarray, entry: int, k: int, work: Workspace, first: int
) -> tuple[int, int]:
    """List a particle's moves; return where they end, and for a jump the number of vertices, else 0."""
    idle = len(model.site_sizes) - 1
    site, energy = particle(model, layer, entry, k)
    vertices = 0
    if energy == 0:
        end, vertices = _list_jumps(model, layer, entry, k, work, first)
    else:
        beside_watched = step.watched == UNWATCHED
        if not beside_watched:
            for arc in range(model.indptr[site], model.indptr[site + 1]):
                beside_watched |= model.heads[arc] == step.watched
        end = _list_walks(model, layer, entry, k, site if beside_watched else idle, work, first)
    if step.watched != UNWATCHED:
        end = hit_or_miss(step.watched, idle, work.moves, first, end)
    return end, vertices


@inlined
def list_energies(
    model: ModelArrays,
    step: StepPlan,
    layer: np.ndarray,
    entry: int,
    k: int,
    work: Workspace,
    first: int,
    end: int,
) -> bool:
    """Give each move the energy after arriving alone (eq. 6); return whether company could change that."""
    energy = particle(model, layer, entry, k)[1]
    lost = min(model.next_energy[0, energy], step.top_energy)
    gained = min(model.next_energy[1, energy], step.top_energy)
    moves, column, extra = work.moves, model.columns[k], int64(model.counts_arrivals_first)
    for move in range(first, end):
        gains = lost != gained and owns(model, layer, entry, moves[move].site, column, extra)
        moves[move].energy = gained if gains else lost
    return lost != gained and model.counts_arrivals_first
