"""A step of the estimate for states that have too many successors to list, at a cost linear in K.

The particles choose independently, so their moves can be joined one particle at a time. Resampling the
partial joint moves after each particle keeps every expected mass, and so does the whole step.
"""

from typing import TYPE_CHECKING

import numpy as np

from pcl_theory.engines.hash_table import HashTable
from pcl_theory.engines.packed import kernel
from pcl_theory.engines.packed.arrays import StepPlan, Workspace, new_workspace
from pcl_theory.engines.packed.expansion import Chunk

if TYPE_CHECKING:
    from pcl_theory.engines.packed.forward import PackedPass

_SUCCESSORS_PER_STATE = 64  # up to so many times `keep`, listing them all is worth its cost
_MOST_LISTED_WORDS = 2**22


class _TooWide(Exception):
    pass


def advance_unless_wide(forward: "PackedPass", plan: StepPlan) -> bool:
    """Go one step on by listing every successor and return True, unless there are too many of them."""
    keep = forward.settings.keep or 0
    most = max(
        keep, min(_SUCCESSORS_PER_STATE * keep, max(_MOST_LISTED_WORDS // forward.layer.shape[1], 8 * keep))
    )

    def limit(states: float) -> None:
        if states > most:
            raise _TooWide

    try:
        forward.expand(plan, on_states=limit)
    except _TooWide:
        return False
    return True


def advance_by_particles(forward: "PackedPass", plan: StepPlan) -> None:
    """Go one step on, holding at most `keep` partial joint moves after each particle."""
    encoding, layer = forward.encoding, forward.layer
    keep, thinning = forward.settings.keep or 0, forward.settings.thinning(forward.step + 1)
    encoding.cover(layer, forward.job.check)
    work = new_workspace(encoding.arrays)
    parents, masses = np.arange(len(layer)), forward.masses.copy()
    choices = []
    for k in range(encoding.model.n_particles):
        sites, probabilities, ends = _moves(forward, plan, k, work)
        sizes = np.diff(ends, prepend=0)[parents]
        forward.allow(80 * int(sizes.sum()) + 16 * keep * k)
        earlier = np.repeat(np.arange(len(parents)), sizes)
        moves = np.repeat(ends[parents] - np.cumsum(sizes), sizes) + np.arange(len(earlier))
        masses = masses[earlier] * probabilities[moves]
        if len(masses) > keep:
            survivors, masses, _ = thinning(masses, keep)
            earlier, moves, forward.thinned = earlier[survivors], moves[survivors], True
        parents = parents[earlier]
        choices.append((earlier, sites[moves]))
    chosen, rows = np.empty((len(parents), len(choices)), np.int64), np.arange(len(parents))
    for k, (earlier, sites) in reversed(list(enumerate(choices))):
        chosen[:, k], rows = sites[rows], earlier[rows]
    forward.allow(8 * len(parents) * layer.shape[1])
    successors = np.empty((len(parents), layer.shape[1]), np.int64)
    kernel.make_moves(encoding.arrays, plan, layer, parents, chosen, work, successors)
    successors.view(float)[:, -1] = masses
    if relabel := forward.relabel(forward.step + 1):
        relabel(Chunk(layer, np.cumsum(np.bincount(parents, minlength=len(layer))), successors))
    table = HashTable(encoding.words, 0, lambda memory: forward.allow(successors.nbytes + memory))
    table.add(successors)
    forward.replace_layer(table.entries, len(successors))
    forward.job.report(forward.step / encoding.t)


def _moves(forward: "PackedPass", plan: StepPlan, k: int, work: Workspace) -> tuple[np.ndarray, ...]:
    """The sites and probabilities of one particle's moves from every entry, and where each entry's end."""
    layer, room = forward.layer, 16 * len(forward.layer)
    while True:
        forward.allow(16 * room)
        moves = np.empty(room, np.int64), np.empty(room), np.empty(len(layer), np.int64)
        if kernel.list_moves(forward.encoding.arrays, plan, layer, k, work, *moves) >= 0:
            return moves
        room *= 4
