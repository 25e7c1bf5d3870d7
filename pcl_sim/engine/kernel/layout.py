"""The arrays that the kernel reads and writes.

Each vertex has one row of `RunState.vertex_data`: a header, then either all its counts (dense), or the place
of its own hash table of (column, count) pairs in `RunState.pool` (sparse). With many columns the dense matrix
is stored by column, so that a particle's counts lie together, as do the totals. All three layouts give the
same runs.

Numba drops the branches that test an argument of None. So `sparse` is True or None, `methods` is a variant's
or None, and `full` is None for a small graph without hubs or the ε rule: each compiles only what it needs.
"""

from typing import NamedTuple

import numpy as np

# A row of `vertex_data`. TERRITORY_INDEX is the vertex's index in its owner's territory, or LABELLED.
# FIRST and DEGREE repeat `GraphArrays.indptr`, which saves a cache miss.
TOTAL, LARGEST, OWNER, TERRITORY_INDEX, FIRST, DEGREE, HEADER = range(7)
TABLE, SLOTS, USED, FILTER = range(HEADER, HEADER + 4)
FILTER_WORDS = 4  # a bit for each column modulo 128: if it is clear, the column never came
SPARSE_WIDTH = FILTER + FILTER_WORDS
NOBODY = LABELLED = EMPTY = -1
# A row of `territories`: where a column's territory lies in the pool.
START, SIZE, CAPACITY = range(3)
# The entries of `counters`.
RUN, STEP, ARRIVED, NEXT_TIME, POOL_USED, VISITED, RECORDS, ENTRIES, STREAM, EFFORT, N_COUNTERS = range(11)
UNSTARTED = -1
# Why `advance` returned.
FINISHED, PAUSED, POOL_FULL, RECORDS_FULL = range(4)
# What the kernel asks of a variant, and a row of `Methods.ranks`.
ATTRACTION, OWNS, RECHARGE, FAILED = range(4)
SECOND, COMMON = range(2)

ENERGY_STEP = 3
HUB_DEGREE = 64
CACHED_INTEGERS = 2**19  # about what a core's own cache holds
LANES = 8  # the arcs that a scan takes at once
SCAN_ROOM = 1024  # the sums that scans write before any is used
LEAST_SUM, LARGEST_SUM = 1e-250, 1e250  # sums of extreme weights outside this range lose precision


class GraphArrays(NamedTuple):
    """A row of arcs per vertex, then the parts of the hubs' rows (see `tables`), then LANES spare arcs."""

    indptr: np.ndarray
    heads: np.ndarray
    weights: np.ndarray  # if not weighted, only LANES ones
    weighted: bool
    # Alias tables, if weighted: the chance, out of 2^64, that an arc stands for itself, and else its head.
    thresholds: np.ndarray
    aliases: np.ndarray
    part_keys: np.ndarray
    part_weights: np.ndarray


class KernelParameters(NamedTuple):
    """The particles, the parameters and the rules, as integers."""

    homes: np.ndarray  # empty for particles without homes
    return_sites: np.ndarray
    starts: np.ndarray
    starts_count: bool  # whether any is unlabelled
    columns: np.ndarray
    n_columns: int
    shares: np.ndarray  # each particle's λ, out of 2^63
    has_hubs: bool
    initial_energy: int
    full_energy: int
    first_wins: bool
    energy_before: bool
    has_territories: bool
    owners_change_often: bool  # and cheaply, so that it is quicker not to ask whether one did
    unvisited_owner: int
    rounds: int  # of rejection, before a scan,
    rounds_from: int  # from this step on
    stops: bool  # by the ε rule, when every change is below numerator / denominator, or equal if inclusive
    stop_numerator: int
    stop_denominator: int
    stop_inclusive: bool


class Methods(NamedTuple):
    """A variant's local methods, and their scratch space. An array is empty if its method is the paper's."""

    compiled: np.ndarray  # the addresses of `attraction` and `owns`, or 0
    python: np.uint64  # the address of a function that answers
    question: np.ndarray  # a method, or FAILED, and two arguments
    shares: np.ndarray  # in place of the parameters' own, which are then 0
    pulls: np.ndarray  # per arc of a row: its attraction, and the sum of the preferences so far
    next_codes: np.ndarray  # by energy and by whether the vertex is owned; EMPTY until it is known
    replaces_owns: bool
    first_wins: bool
    has_candidates: bool  # for jumps
    all_common: bool  # whether a count of 1 owns an unvisited vertex,
    unvisited_rival: int  # where this is the largest other count
    ranks: np.ndarray  # per visited vertex: the largest count but the leader's, and whether it is common


class RunState(NamedTuple):
    """The run in progress, and scratch space."""

    counters: np.ndarray
    vertex_data: np.ndarray
    pool: np.ndarray
    territories: np.ndarray
    level_bounds: np.ndarray  # per column, a bound on its level over all unlabelled vertices
    visited: np.ndarray
    sites: np.ndarray
    origins: np.ndarray  # the sites that the particles are leaving
    energies: np.ndarray
    lane_sums: np.ndarray  # of a scan: LANES zeros, then each lane's sum after each LANES arcs
    lane_bounds: np.ndarray  # 0, then the cumulative sums of the lanes' totals
    column_bits: np.ndarray  # if counts are stored by column: per 64 columns and vertex, those that came
    lookups: np.ndarray  # LANES rows of (total, count), for a scan of the sparse layout
    lanes: np.ndarray  # 0 to LANES - 1
    earlier: np.ndarray  # these three serve the ε rule
    last_arrival: np.ndarray
    arrivals: np.ndarray
