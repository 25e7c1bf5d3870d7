"""What the kernels read and write. `encoding` fills these in.

A *layer* is an int64 array with one entry per row: the words of a key, then the bits of a float mass.
"""

import math
from typing import NamedTuple

import numpy as np

WORD, SHIFT, MASK, BASE = range(4)
"""A field of a key is ``(key[WORD] >> SHIFT & MASK) + BASE``."""

UNWATCHED = -1


class ModelArrays(NamedTuple):
    """The model over the reachable sites. Twins come after the others, class by class; `idle` is last."""

    indptr: np.ndarray
    heads: np.ndarray
    random: np.ndarray  # per arc: eq. 2
    preferred: np.ndarray  # per column and arc: the weight in eq. 4, scaled; 0 into a rival's home
    possible: np.ndarray  # per column and arc: whether eq. 1 is positive
    count_fields: np.ndarray  # per site and column; BASE is the initial count
    row_fields: np.ndarray  # per site of a twin: all its counts as one field
    reads: np.ndarray  # per site: the bits that eq. 4 reads there
    particle_fields: np.ndarray  # per particle: WORD and SHIFT of its site, which its energy code follows
    columns: np.ndarray
    return_sites: np.ndarray
    next_energy: np.ndarray  # the next code, by (owns, code)
    twin_bounds: np.ndarray  # the first site of each class of twins, then the idle site
    site_sizes: np.ndarray  # per site: how many vertices it stands for
    site_bits: int
    energy_bits: int
    lam: float
    one_minus_lam: float
    first_wins_ties: bool
    counts_arrivals_first: bool
    jumps_home: bool


class StepPlan(NamedTuple):
    """What one step keeps of its successors; see `steps`."""

    kept: np.ndarray  # the bits that are kept
    top_energy: int  # higher codes are lowered to this
    parks_exhausted: bool  # whether an exhausted particle's site is forgotten
    watched: int  # unless UNWATCHED, moves are only told apart by whether they arrive on this site
    forgets: bool  # whether the next three apply to a successor in which every energy is the top one
    asked: np.ndarray  # the bits that it keeps in any case
    needs: np.ndarray  # per site: the bits that it keeps for a particle there
    parked: np.ndarray  # per site: itself, or the idle site if a particle there cannot matter


class TwinChoice(NamedTuple):
    """No step of the chain: it brings a uniformly chosen twin to the first site of its class."""

    twin_class: int


class Workspace(NamedTuple):
    """One thread's working arrays."""

    move_sites: np.ndarray  # per particle and move
    move_probabilities: np.ndarray
    move_energies: np.ndarray
    move_counts: np.ndarray  # per particle
    choice: np.ndarray  # per particle: its part in the joint move that is being written
    site: np.ndarray
    energy: np.ndarray
    multiplicities: np.ndarray  # per site: how many vertices a move there stands for
    run_ranks: np.ndarray  # per site of a twin: how many equal twins come before it
    run_rests: np.ndarray  # and how many there are from it on
    sort_keys: np.ndarray
    entrants: np.ndarray  # per class of twins: how many of the particles so far may move into it


def new_workspace(model: ModelArrays) -> Workspace:
    """Return working arrays for one step."""
    particles, sites = len(model.columns), len(model.site_sizes)

    def integers(*shape: int) -> np.ndarray:
        # Threads that write to one cache line take turns, so each array gets some room around it.
        return np.zeros(math.prod(shape) + 32, np.int64)[16:-16].reshape(shape)

    multiplicities = integers(sites)
    multiplicities[:] = model.site_sizes
    return Workspace(
        move_sites=integers(particles, sites + 1),
        move_probabilities=integers(particles, sites + 1).view(float),
        move_energies=integers(particles, sites + 1),
        move_counts=integers(particles),
        choice=integers(particles),
        site=integers(particles),
        energy=integers(particles),
        multiplicities=multiplicities,
        run_ranks=integers(sites),
        run_rests=integers(sites),
        sort_keys=integers(sites),
        entrants=integers(len(model.twin_bounds)),
    )
