"""The exact move law (eqs. 1–5) of every law key that the kernel met in one step, in integers."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pcl_theory.engines.hash_table import distinct_rows
from pcl_theory.engines.modular.integers import common_multiple
from pcl_theory.engines.modular.transitions import MoveLaws
from pcl_theory.engines.packed.arrays import BASE, MASK, SHIFT, UNWATCHED, WORD
from pcl_theory.engines.packed.encoding import Encoding
from pcl_theory.engines.packed.local_tables import linear_shares
from pcl_theory.problem.model import Model

_ARCS_AT_ONCE = 2**14  # each takes some 300 bytes meanwhile
_SAMPLE, _LONG_WEIGHT_BITS = 3000, 16
_SHORT_WEIGHT = 2**17 - 1  # a prime

_Part = tuple[np.ndarray, np.ndarray]
"""The number of moves of some law keys, and for each move the row (numerator, slope, denominator)."""


@dataclass(frozen=True)
class LawKeys:
    """The distinct law keys of a step, and the site that it watches."""

    encoding: Encoding
    keys: np.ndarray
    watched: int

    @property
    def are_slow(self) -> bool:
        """Whether they are many, and their weights have many digits."""
        return (
            len(self.keys) > _SAMPLE
            and int(self.encoding.whole_weights.max()).bit_length() > _LONG_WEIGHT_BITS
        )

    def likely_bits(self, allow: Callable[[int], None]) -> int:
        """Estimate the length of the laws' least common denominator, from a random sample of them.

        With short weights all the laws are quick to work out, and as many of their denominators differ.
        """
        chosen = np.random.default_rng(0).choice(len(self.keys), _SAMPLE, replace=False)
        sample = _denominators(_move_laws(self.encoding, self.keys[chosen], self.watched, allow))
        shortened = copy.copy(self.encoding)
        shortened.whole_weights = self.encoding.whole_weights % _SHORT_WEIGHT + 1
        growth = len(_denominators(_move_laws(shortened, self.keys, self.watched, allow))) / len(sample)
        half, bits = (common_multiple(part).bit_length() for part in (sample[::2], sample))
        return int(bits * growth ** math.log2(bits / half))  # they share ever more of their factors

    def work_out(self, allow: Callable[[int], None]) -> MoveLaws:
        """Return the probabilities reduced: as int64 if nothing can overflow, else as Python ints."""
        return _move_laws(self.encoding, self.keys, self.watched, allow)


def _denominators(laws: MoveLaws) -> list[int]:
    """The distinct common denominators of the laws."""
    return list(dict.fromkeys(np.lcm.reduceat(laws.fractions[:, 2], np.sort(laws.spans[:, 0])).tolist()))


def _move_laws(
    encoding: Encoding, law_keys: np.ndarray, watched: int, allow: Callable[[int], None]
) -> MoveLaws:
    tags = law_keys[:, encoding.words]
    walking, choosing = np.flatnonzero(tags >= 0), np.flatnonzero(tags < 0)
    parts, held, block = [], 0, _ARCS_AT_ONCE // max(encoding.degree, law_keys.shape[1]) + 1
    for rows, work_out in ((walking, _walks), (choosing, _choices)):
        for start in range(0, len(rows), block):
            sizes, fractions = work_out(encoding, law_keys[rows[start : start + block]], watched)
            fractions //= np.gcd.reduce(fractions, axis=1)[:, None]
            parts.append((sizes, fractions))
            held += _bytes(fractions)
            allow(2 * held)
    lengths, fractions = map(np.concatenate, zip(*parts, strict=True))
    spans, ends = np.empty((len(tags), 2), np.int64), np.cumsum(lengths)
    spans[np.concatenate([walking, choosing])] = np.column_stack([ends - lengths, ends])
    return MoveLaws(spans, fractions, held + spans.nbytes)


def _walks(encoding: Encoding, law_keys: np.ndarray, watched: int) -> _Part:
    model, first_twin = encoding.model, encoding.twin_bounds[0]
    sites, particles = np.divmod(law_keys[:, encoding.words], model.n_particles)
    columns = np.array(model.columns)[particles]
    degrees = np.diff(encoding.indptr)[sites]
    starts = np.cumsum(degrees) - degrees
    law = np.repeat(np.arange(len(law_keys)), degrees)
    arcs = (encoding.indptr[sites] - starts)[law] + np.arange(len(law))
    heads = encoding.heads[arcs]
    fields = encoding.count_fields[heads]
    counts = (law_keys[law[:, None], fields[..., WORD]] >> fields[..., SHIFT] & fields[..., MASK]) + fields[
        ..., BASE
    ]
    mine, totals = counts[np.arange(len(law)), columns[law]], counts.sum(axis=1)
    tops, bottoms = _attractions(model, mine, totals)
    shares = linear_shares(model, exact=True) or []
    whole = math.lcm(*(part.denominator for share in shares for part in share))
    integer = _integer_type(encoding, whole, tops, bottoms)
    weights: np.ndarray = encoding.whole_weights.astype(integer)[arcs]
    tops, bottoms = tops.astype(integer), bottoms.astype(integer)
    twins = heads >= first_twin
    weights[twins] *= law_keys[law[twins], encoding.words + 1 + heads[twins] - first_twin]

    def per_law(values: np.ndarray, combine: np.ufunc = np.add) -> np.ndarray:
        return combine.reduceat(values, starts)[law]

    pulls = weights * tops * (per_law(bottoms, np.lcm) // bottoms)  # eq. 4 over a common denominator
    pulls = np.where(per_law(pulls) > 0, pulls, weights)
    pull, weight = per_law(pulls), per_law(weights)
    random, slopes = weights * pull, pulls * weight - weights * pull  # eq. 1 is random + share × slope
    a, b = np.array([[int(part * whole) for part in share] for share in shares], integer)[particles[law]].T
    fractions = np.column_stack([whole * random + a * slopes, b * slopes, whole * pull * weight])
    if watched != UNWATCHED:
        return _hit_or_miss(fractions[heads == watched])
    possible = (fractions[:, 0] > 0) | (fractions[:, 1] > 0)
    return np.bincount(law[possible]), fractions[possible]


def _attractions(model: Model, mine: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numerators and denominators of the levels in eq. 4, or of what a variant has in their place."""
    if "attraction" not in model.local_rules.replaced:
        return mine, totals
    pairs, places = distinct_rows(np.column_stack([mine, totals]))
    pulls = [model.local_rules.attraction(*pair, exact=True) if pair[0] else 0 for pair in pairs.tolist()]
    ratios = np.array([pull.as_integer_ratio() for pull in pulls], object)
    tops, bottoms = (ratios.astype(np.int64) if ratios.max() < 2**63 else ratios)[places].T
    return tops, bottoms


def _choices(encoding: Encoding, law_keys: np.ndarray, watched: int) -> _Part:
    """Choices in proportion to whole numbers: 1 for each single vertex, then the twins' multiplicities."""
    singles = -1 - law_keys[:, encoding.words]
    if watched != UNWATCHED:
        weights = np.column_stack([np.ones_like(singles), singles - 1])
    else:
        weights = np.hstack(
            [np.arange(singles.max()) < singles[:, None], law_keys[:, encoding.words + 1 : -1]]
        )
    law, move = np.nonzero(weights)
    return np.bincount(law), np.column_stack(
        [weights[law, move], np.zeros_like(law), weights.sum(axis=1)[law]]
    )


def _hit_or_miss(hits: np.ndarray) -> _Part:
    misses = np.column_stack([hits[:, 2] - hits[:, 0], -hits[:, 1], hits[:, 2]])
    return np.full(len(hits), 2), np.hstack([hits, misses]).reshape(-1, 3)


def _integer_type(encoding: Encoding, whole: int, tops: np.ndarray, bottoms: np.ndarray) -> type:
    """No number in `_walks` is over `whole` × (Σ weights)² × the largest attraction × lcm(bottoms)."""
    largest = int(bottoms.max())
    common = largest ** min(encoding.degree, 63)
    if largest < 43:  # beyond which the lcm of 1..n overflows anyway
        common = min(common, math.lcm(*range(1, largest + 1)))
    weights = encoding.whole_weights * encoding.site_sizes[encoding.heads]
    weight = np.add.reduceat(weights, encoding.indptr[:-1]).max()
    attraction = 1 if (tops <= bottoms).all() else int((tops // bottoms).max()) + 1
    return np.int64 if whole * weight**2 * common * attraction < 2**63 else object


def _bytes(fractions: np.ndarray) -> int:
    if fractions.dtype != object:
        return fractions.nbytes
    return fractions.size * (36 + int(fractions[:, 2].max()).bit_length() // 7)
