"""What the kernels read and write. `encoding` fills these in.

A *layer* is an int64 array with one entry per row: the words of a key, then the bits of a float mass.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

WORD, SHIFT, MASK, BASE = range(4)
"""A field of a key is ``(key[WORD] >> SHIFT & MASK) + BASE``."""

PARTICLE_BITS, SITE_BITS, IDLE_SITES = range(3)
"""Of a word: the particles' fields, the sites in those, and their bits if all are the idle site."""

MOVE = np.dtype([("site", "i8"), ("probability", "f8"), ("added", "i8"), ("kept", "i8"), ("energy", "i8")])
"""Where a move goes; what it adds to a word of the key, and the bits that it needs kept; the energy code."""

SPAN = np.dtype([("first", "u8"), ("end", "u8"), ("chosen", "u8"), ("site", "i8"), ("energy", "i8")])
"""A particle's rows of moves, and its part in the joint move that is being written."""

UNWATCHED = -1


class ModelArrays(NamedTuple):
    """The model over the reachable sites. Twins come after the others, class by class; `idle` is last."""

    indptr: np.ndarray
    heads: np.ndarray
    random: np.ndarray  # per arc: eq. 2
    preferred: np.ndarray  # per column and arc: the weight in eq. 4, scaled; 0 into a rival's home
    possible: np.ndarray  # per particle and arc: whether eq. 1 is positive
    mixture: np.ndarray  # per particle: λ and 1 − λ
    attraction: np.ndarray  # a variant's, by (own count, sum of the others); else empty
    ownership: np.ndarray  # a variant's, by (own count, largest other); else empty
    has_counts: np.ndarray  # per site: whether it is unlabelled
    count_fields: np.ndarray  # per site and column; BASE is the initial count
    row_fields: np.ndarray  # per site of a twin: all its counts as one field
    reads: np.ndarray  # per site: the bits that eq. 4 reads there
    particle_fields: np.ndarray  # per particle: WORD and SHIFT of its site, which its energy code follows
    word_masks: np.ndarray
    columns: np.ndarray
    return_sites: np.ndarray
    next_energy: np.ndarray  # the next code, by (owns, code)
    twin_bounds: np.ndarray  # the first site of each class of twins, then the idle site
    site_sizes: np.ndarray  # per site: how many vertices it stands for
    site_bits: int
    energy_bits: int
    first_wins_ties: bool
    counts_arrivals_first: bool
    jumps_home: bool
    merges_moves: bool  # whether the moves to equal twins are taken together


class StepPlan(NamedTuple):
    """What one step keeps of its successors; see `steps`."""

    kept: np.ndarray  # the bits that are kept
    top_energy: int  # higher codes are lowered to this
    forgets_exhausted: bool  # whether such a particle's site is forgotten
    watched: int  # unless UNWATCHED, moves are only told apart by whether they arrive on this site
    forgets: bool  # whether the next three apply to a successor in which every energy is the top one
    asked: np.ndarray  # the bits that it keeps in any case
    needs: np.ndarray  # per site: the bits that it keeps for a particle there
    matters: np.ndarray  # per site: whether a particle there can still matter; if not, its site is forgotten


class TwinChoice(NamedTuple):
    """No step of the chain: it brings a uniformly chosen twin to the first site of its class."""

    twin_class: int


class Workspace(NamedTuple):
    """One thread's working arrays."""

    moves: np.ndarray
    spans: np.ndarray  # per particle; then one more, of a single move that changes nothing
    meetings: np.ndarray  # the successors in which two particles may be on one site
    multiplicities: np.ndarray  # per site: how many vertices a move there stands for
    run_ranks: np.ndarray  # per site of a twin: how many equal twins come before it
    run_rests: np.ndarray  # and how many there are from it on
    sort_keys: np.ndarray
    entrants: np.ndarray  # per class of twins: how many of the particles so far may move into it


def new_workspace(model: ModelArrays, successors: int = 0) -> Workspace:
    """Return working arrays for a step that writes so many successors at a time."""
    particles, sites = len(model.columns), len(model.site_sizes)

    def zeros(length: int, dtype: DTypeLike = np.int64) -> np.ndarray:
        # Threads that write to one cache line take turns, so each array gets some room around it.
        return np.zeros(length + 32, dtype)[16:-16]

    moves, spans, multiplicities = (
        zeros(particles * (sites + 1) + 1, MOVE),
        zeros(particles + 1, SPAN),
        zeros(sites),
    )
    spans["first"] = np.arange(particles + 1) * (sites + 1)
    spans["end"][-1], moves["probability"][-1] = len(moves), 1
    multiplicities[:] = model.site_sizes
    return Workspace(
        moves=moves,
        spans=spans,
        meetings=zeros(successors),
        multiplicities=multiplicities,
        run_ranks=zeros(sites),
        run_rests=zeros(sites),
        sort_keys=zeros(sites),
        entrants=zeros(len(model.twin_bounds)),
    )
