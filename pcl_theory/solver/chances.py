"""The exact move law (eqs. 1–5) of every situation that the kernel met in one step, in integers."""

import math
from typing import NamedTuple

import numpy as np

from pcl_theory.solver.layout import Layout

BYTES_PER_ARC = 150  # the arrays below, per situation and neighbour


class MoveLaws(NamedTuple):
    """Situation s has the moves ``starts[s]`` to ``starts[s] + sizes[s]``, in the kernel's order."""

    starts: np.ndarray
    sizes: np.ndarray
    numerators: np.ndarray
    denominators: np.ndarray


def move_laws(layout: Layout, situations: np.ndarray, watched: int) -> MoveLaws:
    """Return the probabilities in lowest terms: as int64 where nothing can overflow, else as Python ints."""
    tags = situations[:, layout.words]
    walking, uniform = np.flatnonzero(tags >= 0), np.flatnonzero(tags < 0)
    parts = _walks(layout, situations, walking, watched), _uniform_choices(-tags[uniform], watched)
    lengths, numerators, denominators = map(np.concatenate, zip(*parts, strict=True))
    starts, sizes = np.empty((2, len(tags)), np.int64)
    order = np.concatenate([walking, uniform])
    starts[order], sizes[order] = np.cumsum(lengths) - lengths, lengths
    common = np.gcd(numerators, denominators)
    return MoveLaws(starts, sizes, numerators // common, denominators // common)


def _walks(layout: Layout, situations: np.ndarray, rows: np.ndarray, watched: int) -> tuple[np.ndarray, ...]:
    if not len(rows):
        return rows, rows, rows
    sites, columns = np.divmod(situations[rows, layout.words], layout.model.n_columns)
    degrees = np.diff(layout.indptr)[sites]
    starts = np.cumsum(degrees) - degrees
    law = np.repeat(np.arange(len(rows)), degrees)
    arcs = (layout.indptr[sites] - starts)[law] + np.arange(len(law))
    counts = layout.counts(situations, rows[law], layout.heads[arcs])
    mine, totals = counts[np.arange(len(law)), columns[law]], counts.sum(axis=1)
    integer = _integer_type(layout, int(totals.max()))
    weights, totals = layout.whole_weights.astype(integer)[arcs], totals.astype(integer)

    def per_law(values: np.ndarray, combine: np.ufunc = np.add) -> np.ndarray:
        return combine.reduceat(values, starts)[law]

    pulls = weights * mine * (per_law(totals, np.lcm) // totals)  # eq. 4 over a common denominator
    pulls = np.where(per_law(pulls) > 0, pulls, weights)
    pull, weight = per_law(pulls), per_law(weights)
    lam, whole = layout.model.lam.as_integer_ratio()
    numerators = lam * pulls * weight + (whole - lam) * weights * pull
    denominators = whole * pull * weight
    if watched >= 0:
        hit = layout.heads[arcs] == watched
        return _hit_or_miss(numerators[hit], denominators[hit])
    possible = numerators > 0
    return np.bincount(law[possible]), numerators[possible], denominators[possible]


def _uniform_choices(sizes: np.ndarray, watched: int) -> tuple[np.ndarray, ...]:
    if watched < 0:
        return sizes, np.ones(sizes.sum(), np.int64), np.repeat(sizes, sizes)
    _, numerators, denominators = _hit_or_miss(np.ones_like(sizes), sizes)
    return np.minimum(sizes, 2), numerators[numerators > 0], denominators[numerators > 0]


def _hit_or_miss(hits: np.ndarray, denominators: np.ndarray) -> tuple[np.ndarray, ...]:
    numerators = np.column_stack([hits, denominators - hits]).ravel()
    return np.full(len(hits), 2), numerators, np.repeat(denominators, 2)


def _integer_type(layout: Layout, largest_total: int) -> type:
    """Every number in `_walks` is at most λ's denominator × (Σ weights)² × the lcm of the totals."""
    common = largest_total ** min(layout.degree, 63)
    if largest_total < 43:  # beyond which the lcm of 1..n overflows anyway
        common = min(common, math.lcm(*range(1, largest_total + 1)))
    weight = np.add.reduceat(layout.whole_weights, layout.indptr[:-1]).max()
    return np.int64 if layout.model.lam.denominator * weight**2 * common < 2**63 else object
