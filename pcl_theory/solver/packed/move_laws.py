"""The exact move law (eqs. 1–5) of every situation that the kernel met in one step, in integers."""

import math
from collections.abc import Callable

import numpy as np

from pcl_theory.solver.modular.transitions import MoveLaws
from pcl_theory.solver.packed.arrays import BASE, MASK, SHIFT, UNWATCHED, WORD
from pcl_theory.solver.packed.encoding import Encoding

_ARCS_AT_ONCE = 2**16

_Part = tuple[np.ndarray, np.ndarray]
"""The number of moves of some situations, and for each move the row (numerator, slope, denominator)."""


def move_laws(
    encoding: Encoding, situations: np.ndarray, watched: int, allow: Callable[[int], None]
) -> MoveLaws:
    """Return the probabilities in lowest terms: as int64 where nothing can overflow, else as Python ints."""
    tags = situations[:, encoding.words]
    walking, choosing = np.flatnonzero(tags >= 0), np.flatnonzero(tags < 0)
    parts, held, block = [], 0, _ARCS_AT_ONCE // max(encoding.degree, situations.shape[1]) + 1
    for rows, work_out in ((walking, _walks), (choosing, _choices)):
        for start in range(0, len(rows), block):
            sizes, fractions = work_out(encoding, situations[rows[start : start + block]], watched)
            fractions //= np.gcd.reduce(fractions, axis=1)[:, None]
            parts.append((sizes, fractions))
            held += _bytes(fractions)
            allow(2 * held)
    lengths, fractions = map(np.concatenate, zip(*parts, strict=True))
    spans, ends = np.empty((len(tags), 2), np.int64), np.cumsum(lengths)
    spans[np.concatenate([walking, choosing])] = np.column_stack([ends - lengths, ends])
    return MoveLaws(spans, fractions, held + spans.nbytes)


def _walks(encoding: Encoding, situations: np.ndarray, watched: int) -> _Part:
    model, first_twin = encoding.model, encoding.twin_bounds[0]
    sites, columns = np.divmod(situations[:, encoding.words], model.n_columns)
    degrees = np.diff(encoding.indptr)[sites]
    starts = np.cumsum(degrees) - degrees
    law = np.repeat(np.arange(len(situations)), degrees)
    arcs = (encoding.indptr[sites] - starts)[law] + np.arange(len(law))
    heads = encoding.heads[arcs]
    fields = encoding.count_fields[heads]
    counts = (situations[law[:, None], fields[..., WORD]] >> fields[..., SHIFT] & fields[..., MASK]) + fields[
        ..., BASE
    ]
    mine, totals = counts[np.arange(len(law)), columns[law]], counts.sum(axis=1)
    integer = _integer_type(encoding, int(totals.max()))
    weights, totals = encoding.whole_weights.astype(integer)[arcs], totals.astype(integer)
    twins = heads >= first_twin
    weights[twins] *= situations[law[twins], encoding.words + 1 + heads[twins] - first_twin]

    def per_law(values: np.ndarray, combine: np.ufunc = np.add) -> np.ndarray:
        return combine.reduceat(values, starts)[law]

    pulls = weights * mine * (per_law(totals, np.lcm) // totals)  # eq. 4 over a common denominator
    pulls = np.where(per_law(pulls) > 0, pulls, weights)
    pull, weight = per_law(pulls), per_law(weights)
    random, slopes = weights * pull, pulls * weight - weights * pull  # eq. 1 is random + λ × slope
    if model.symbolic:
        fractions = np.column_stack([random, slopes, pull * weight])
    else:
        lam, whole = model.lam.as_integer_ratio()
        fractions = np.column_stack(
            [whole * random + lam * slopes, np.zeros_like(slopes), whole * pull * weight]
        )
    if watched != UNWATCHED:
        return _hit_or_miss(fractions[heads == watched])
    possible = fractions[:, 0] > 0
    return np.bincount(law[possible]), fractions[possible]


def _choices(encoding: Encoding, situations: np.ndarray, watched: int) -> _Part:
    """Choices in proportion to whole numbers: 1 for each single vertex, then the twins' multiplicities."""
    singles = -1 - situations[:, encoding.words]
    if watched != UNWATCHED:
        weights = np.column_stack([np.ones_like(singles), singles - 1])
    else:
        weights = np.hstack(
            [np.arange(singles.max()) < singles[:, None], situations[:, encoding.words + 1 : -1]]
        )
    law, move = np.nonzero(weights)
    return np.bincount(law), np.column_stack(
        [weights[law, move], np.zeros_like(law), weights.sum(axis=1)[law]]
    )


def _hit_or_miss(hits: np.ndarray) -> _Part:
    misses = np.column_stack([hits[:, 2] - hits[:, 0], -hits[:, 1], hits[:, 2]])
    return np.full(len(hits), 2), np.hstack([hits, misses]).reshape(-1, 3)


def _integer_type(encoding: Encoding, largest_total: int) -> type:
    """Every number in `_walks` is at most λ's denominator × (Σ weights)² × the lcm of the totals."""
    common = largest_total ** min(encoding.degree, 63)
    if largest_total < 43:  # beyond which the lcm of 1..n overflows anyway
        common = min(common, math.lcm(*range(1, largest_total + 1)))
    weights = encoding.whole_weights * encoding.site_sizes[encoding.heads]
    weight = np.add.reduceat(weights, encoding.indptr[:-1]).max()
    whole = 1 if encoding.model.symbolic else encoding.model.lam.denominator
    return np.int64 if whole * weight**2 * common < 2**63 else object


def _bytes(fractions: np.ndarray) -> int:
    if fractions.dtype != object:
        return fractions.nbytes
    return fractions.size * (36 + int(fractions[:, 2].max()).bit_length() // 7)
