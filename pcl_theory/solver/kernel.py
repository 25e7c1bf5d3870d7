"""The one expansion kernel: eq. 23 on packed keys (see `layout`), for every arithmetic.

A layer is an int64 array with one entry per row: the words of a key, then the bits of a float mass.
Exact arithmetic uses the same transitions, and asks in addition for each particle's *situation*: all that
its move law depends on.
"""

from typing import NamedTuple

import numpy as np

from pcl_theory.compiling import compiled

WORD, SHIFT, MASK, BASE = range(4)


class Board(NamedTuple):
    """The model over the reachable sites."""

    indptr: np.ndarray
    heads: np.ndarray
    random: np.ndarray  # per arc: eq. 2
    preferred: np.ndarray  # per column and arc: the weight in eq. 4, scaled; 0 into a rival's home
    possible: np.ndarray  # per column and arc: whether eq. 1 is positive
    cells: np.ndarray  # per site and column: WORD, SHIFT, MASK and the initial count BASE
    reads: np.ndarray  # per site: the bits that eq. 4 reads there
    seats: np.ndarray  # per particle: WORD, SHIFT
    columns: np.ndarray
    homes: np.ndarray
    ladder: np.ndarray  # the next rung, by (owns, rung)
    site_bits: int
    rung_bits: int
    lam: float
    one_minus_lam: float
    first_wins_ties: bool
    judge_after: bool
    jump_home: bool


class Step(NamedTuple):
    """What one step keeps of its successors; see `steps`."""

    kept: np.ndarray  # the bits that are kept
    top_rung: int  # higher rungs are lowered to this
    parks_exhausted: bool  # whether an exhausted particle's site is forgotten
    watched: int  # if not -1, moves are only told apart by whether they arrive on this site
    forgets: bool  # whether the next three apply to a successor in which every rung is the top one
    asked: np.ndarray  # the bits that it keeps in any case
    needs: np.ndarray  # per site: the bits that it keeps for a particle there
    parked: np.ndarray  # per site: itself, or the idle site if a particle there cannot matter


class Scratch(NamedTuple):
    """Working space: each particle's moves, and the joint move being written."""

    sites: np.ndarray
    chances: np.ndarray
    rungs: np.ndarray
    sizes: np.ndarray
    choice: np.ndarray
    site: np.ndarray
    rung: np.ndarray


def make_scratch(particles: int, sites: int) -> Scratch:
    """Return working space for so many particles and sites."""
    moves = (particles, sites + 1)
    per_particle = (np.empty(particles, np.int64) for _ in range(4))
    return Scratch(np.empty(moves, np.int64), np.empty(moves), np.empty(moves, np.int64), *per_particle)


@compiled(inline="always")
def _count(cells: np.ndarray, layer: np.ndarray, entry: int, site: int, column: int) -> int:
    word = layer[entry, cells[site, column, WORD]]
    return (word >> cells[site, column, SHIFT] & cells[site, column, MASK]) + cells[site, column, BASE]


@compiled(_nrt=False, forceinline=True)
def _owns(board: Board, layer: np.ndarray, entry: int, site: int, column: int, extra: int) -> bool:
    """Whether the column owns the site once it has `extra` more visits there."""
    mine = _count(board.cells, layer, entry, site, column) + (extra & board.cells[site, column, MASK])
    owns = True
    for other in range(board.cells.shape[1]):
        wins_tie = other == column or (board.first_wins_ties and other > column)
        owns &= mine + wins_tie > _count(board.cells, layer, entry, site, other)
    return owns


@compiled(_nrt=False, forceinline=True)
def _seat(board: Board, layer: np.ndarray, entry: int, particle: int) -> tuple[int, int]:
    seat = layer[entry, board.seats[particle, WORD]] >> board.seats[particle, SHIFT]
    return seat & ((1 << board.site_bits) - 1), seat >> board.site_bits & ((1 << board.rung_bits) - 1)


@compiled(_nrt=False, forceinline=True)
def _walks(board: Board, layer: np.ndarray, entry: int, particle: int, site: int, scratch: Scratch) -> int:
    """List an active particle's moves (eqs. 1, 2 and 4), and return how many there are."""
    column, first, end = board.columns[particle], board.indptr[site], board.indptr[site + 1]
    if end - first == 1:
        scratch.sites[particle, 0], scratch.chances[particle, 0] = board.heads[first], 1.0
        return 1
    pull = 0.0
    for arc in range(first, end):
        head, total = board.heads[arc], 0
        for other in range(board.cells.shape[1]):
            total += _count(board.cells, layer, entry, head, other)
        share = board.preferred[column, arc] * _count(board.cells, layer, entry, head, column) / total
        scratch.chances[particle, arc - first] = share
        pull += share
    preferential, random = (board.lam / pull, board.one_minus_lam) if pull > 0 else (0.0, 1.0)
    size = 0
    for arc in range(first, end):
        chance = preferential * scratch.chances[particle, arc - first] + random * board.random[arc]
        scratch.sites[particle, size], scratch.chances[particle, size] = board.heads[arc], chance
        size += board.possible[column, arc]
    return size


@compiled(_nrt=False, forceinline=True)
def _jumps(board: Board, layer: np.ndarray, entry: int, particle: int, scratch: Scratch) -> int:
    """List an exhausted particle's moves (eq. 5), and return how many there are."""
    size = 0
    if board.jump_home:
        scratch.sites[particle, 0], size = board.homes[particle], 1
    else:
        for site in range(len(board.cells) - 1):
            scratch.sites[particle, size] = site
            size += _owns(board, layer, entry, site, board.columns[particle], 0)
    for move in range(size):
        scratch.chances[particle, move] = 1.0 / size
    return size


@compiled(_nrt=False, forceinline=True)
def _lump(watched: int, idle: int, particle: int, size: int, scratch: Scratch) -> int:
    """Replace a particle's moves by at most two: onto the watched site, and elsewhere."""
    hit, miss, hits = 0.0, 0.0, 0
    for move in range(size):
        if scratch.sites[particle, move] == watched:
            hit, hits = scratch.chances[particle, move], 1
        else:
            miss += scratch.chances[particle, move]
    scratch.sites[particle, 0], scratch.chances[particle, 0] = watched, hit
    scratch.sites[particle, hits], scratch.chances[particle, hits] = idle, miss
    return hits + (size > hits)


@compiled(_nrt=False, forceinline=True)
def _arrive(
    board: Board, step: Step, layer: np.ndarray, parent: int, scratch: Scratch, out: np.ndarray, entry: int
) -> float:
    """Write the key after the joint move `scratch.choice` (eq. 11), and return the move's probability."""
    particles, words, idle = len(board.columns), len(step.kept), len(board.cells) - 1
    for word in range(words):
        out[entry, word] = layer[parent, word]
    chance = 1.0
    for k in range(particles):
        move, column = scratch.choice[k], board.columns[k]
        site = scratch.site[k] = scratch.sites[k, move]
        scratch.rung[k] = scratch.rungs[k, move]
        chance *= scratch.chances[k, move]
        arrival = (board.cells[site, column, MASK] & 1) << board.cells[site, column, SHIFT]
        out[entry, board.cells[site, column, WORD]] += arrival
    forgets = step.forgets
    for k in range(particles):
        company = 0
        for other in range(particles):
            company += scratch.site[other] == scratch.site[k]
        if company > 1 and board.judge_after:  # the rung was found for a particle that arrives alone
            owns = _owns(board, out, entry, scratch.site[k], board.columns[k], 0)
            scratch.rung[k] = min(board.ladder[int(owns), _seat(board, layer, parent, k)[1]], step.top_rung)
        forgets &= scratch.rung[k] == step.top_rung
    seat_mask = (1 << board.site_bits + board.rung_bits) - 1
    for k in range(particles):
        site = step.parked[scratch.site[k]] if forgets else scratch.site[k]
        site = idle if step.parks_exhausted and scratch.rung[k] == 0 else site
        word, shift = board.seats[k, WORD], board.seats[k, SHIFT]
        seat = site | scratch.rung[k] << board.site_bits
        out[entry, word] = out[entry, word] & ~(seat_mask << shift) | seat << shift
    for word in range(words):
        mask = step.kept[word]
        if forgets:
            mask = step.asked[word]
            for k in range(particles):
                mask |= step.needs[scratch.site[k], word]
        out[entry, word] &= mask
    return chance


@compiled(_nrt=False)
def expand(
    board: Board,
    step: Step,
    layer: np.ndarray,
    masses: np.ndarray,
    first: int,
    scratch: Scratch,
    out: np.ndarray,
    out_masses: np.ndarray,
    situations: np.ndarray,
) -> tuple[int, int, float]:
    """Write the successors of the entries from `first` on into `out`, until it is full.

    Successors come in the order of their parents, and the last particle's move varies fastest. `masses`
    and `out_masses` are float views of the layers. Unless `situations` is empty, it gets K rows per
    parent: the bits that the particle reads, then site × columns + column, or -m for a uniform choice
    among m. Returns the next parent, the entries written, and that parent's number of successors.
    """
    particles, words, idle = len(board.columns), len(step.kept), len(board.cells) - 1
    written = 0
    for parent in range(first, len(layer)):
        branches = 1.0
        for k in range(particles):
            column = board.columns[k]
            site, rung = _seat(board, layer, parent, k)
            if rung == 0:
                size = _jumps(board, layer, parent, k, scratch)
                tag = -size
            else:
                size = _walks(board, layer, parent, k, site, scratch)
                tag = site * board.cells.shape[1] + column
            if step.watched >= 0:
                size = _lump(step.watched, idle, k, size, scratch)
            for move in range(size):
                owns = _owns(board, layer, parent, scratch.sites[k, move], column, int(board.judge_after))
                scratch.rungs[k, move] = min(board.ladder[int(owns), rung], step.top_rung)
            scratch.sizes[k], scratch.choice[k] = size, 0
            branches *= size
            if len(situations):
                row, tag = (parent - first) * particles + k, -1 if size == 1 else tag
                for word in range(words):
                    situations[row, word] = layer[parent, word] & board.reads[site, word] if tag >= 0 else 0
                situations[row, words] = tag
        if written + branches > len(out):
            return parent, written, branches
        for _ in range(int(branches)):
            chance = _arrive(board, step, layer, parent, scratch, out, written)
            out_masses[written, words] = masses[parent, words] * chance
            written += 1
            k = particles - 1
            while k > 0 and scratch.choice[k] + 1 == scratch.sizes[k]:
                scratch.choice[k] = 0
                k -= 1
            scratch.choice[k] += 1
    return len(layer), written, 0.0
