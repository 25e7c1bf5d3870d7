"""Lemmas 2, 4 and 5 and eq. 35: the sets D_E, I_t and M_t. Membership and `size` never list them."""

import heapq
import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from pcl_theory.answers import readout
from pcl_theory.chain.equations import initial_energy
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_count, as_fraction
from pcl_theory.statements.bounds import Rounding, loops, max_visits, require_paper, rounder

_LARGEST_SIEVE = 10**7


@dataclass(frozen=True)
class EnergyDomain:
    """D_E: a union of `runs` (first, last) in steps of `delta`. It iterates in increasing order."""

    runs: tuple[tuple[Fraction, Fraction], ...]
    delta: Fraction

    @property
    def size(self) -> int:
        """The number of distinct energies."""
        counted_to: dict[Fraction, Fraction] = {}
        total = 0
        for first, last in sorted(self.runs):
            residue = first % self.delta
            new = max(first, counted_to.get(residue, first - self.delta) + self.delta)
            if new <= last:
                total += (last - new) // self.delta + 1
                counted_to[residue] = last
        return total

    def __contains__(self, energy: Number) -> bool:
        energy = as_fraction(energy, "an energy")
        return any(
            first <= energy <= last and (energy - first) % self.delta == 0 for first, last in self.runs
        )

    def __iter__(self) -> Iterator[Fraction]:
        return (energy for energy, _ in itertools.groupby(heapq.merge(*map(self._run, self.runs))))

    def __len__(self) -> int:
        return self.size

    def _run(self, ends: tuple[Fraction, Fraction]) -> Iterator[Fraction]:
        first, last = ends
        return (first + n * self.delta for n in range((last - first) // self.delta + 1))


def energy_domain(model: Model, *, as_printed: bool = False, rounding: Rounding = "floor") -> EnergyDomain:
    """Return the set D_E, which holds every energy at every step (Lemma 2, eq. 28).

    It is E(0) ± nΔ, ωmin + nΔ and ωmax − nΔ, for n ≥ 0 and within [ωmin, ωmax].

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics; a variant is refused.
    as_printed : bool, default False
        Start the last two at n = 1, as the paper does. That is false.
    rounding : {"floor", "ceiling"}, default "floor"
        How to read the brackets in the printed limits of n.

    Returns
    -------
    EnergyDomain
        A set with ``in``, ``size`` and iteration in increasing order.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> energy_domain(model).size, energy_domain(model, as_printed=True).size
    (45, 43)
    """
    require_paper(model, "energy_domain")
    rounded = rounder(rounding)
    if rounding != "floor" and not as_printed:
        raise InputValueError("the corrected Lemma 2 has floors; pass as_printed=True for the other reading")
    (low, high), delta, start = model.energy_range, model.delta, initial_energy(model)
    down, up, across = (delta * rounded(gap / delta) for gap in (start - low, high - start, high - low))
    skipped = delta if as_printed else 0
    runs = (start - down, start + up), (low + skipped, low + across), (high - across, high - skipped)
    return EnergyDomain(runs, delta)


@dataclass(frozen=True)
class LevelSet:
    """I_t: the `fixed` levels of labelled vertices, and those of `columns` counts from 1 to `most`.

    It iterates in increasing order. `most` is 0 if it covers no unlabelled vertex.
    """

    most: int
    columns: int
    fixed: frozenset[Fraction]
    as_printed: bool

    @cached_property
    def size(self) -> int:
        """The number of levels, which is finite (Lemma 5), by Möbius inversion."""
        if not self.most:
            return len(self.fixed)
        signs = _moebius(self.most)
        numerators = np.arange(1, self.most + 1)
        first, last = self._denominators(numerators)
        total = sum(not self._is_ratio(level) for level in self.fixed)
        for divisor in np.flatnonzero(signs).tolist():
            multiples = slice(divisor - 1, None, divisor)
            pairs = last[multiples] // divisor - (first[multiples] - 1) // divisor
            total += int(signs[divisor]) * int(pairs.clip(0).sum())
        return total

    def __contains__(self, level: Number) -> bool:
        level = as_fraction(level, "a level")
        return level in self.fixed or self._is_ratio(level)

    def __iter__(self) -> Iterator[Fraction]:
        runs = map(self._ratios, range(1, self.most + 1))
        return (level for level, _ in itertools.groupby(heapq.merge(sorted(self.fixed), *runs)))

    def __len__(self) -> int:
        return self.size

    def _denominators(self, numerator: Any) -> tuple[Any, Any]:
        """The first and last denominator that an irreducible fraction with this numerator may have."""
        rivals = self.columns - 1
        if self.as_printed:
            lowest = 1 + rivals * self.most  # the denominator of eq. 32
            last = np.minimum(self.columns * self.most, numerator * lowest, dtype=object)
            return numerator - (-numerator * rivals // max(self.most, 1)), last
        # The rivals have at least one count each, and the fraction can be scaled up by most // numerator.
        return numerator - (-rivals // (self.most // numerator)), numerator + rivals * self.most

    def _is_ratio(self, level: Fraction) -> bool:
        if not 1 <= level.numerator <= self.most:
            return False
        first, last = self._denominators(level.numerator)
        return bool(first <= level.denominator <= last)

    def _ratios(self, numerator: int) -> Iterator[Fraction]:
        first, last = self._denominators(numerator)
        return (Fraction(numerator, d) for d in range(last, first - 1, -1) if math.gcd(numerator, d) == 1)


def level_set(model: Model, t: int, vertex: Hashable | None = None, *, as_printed: bool = False) -> LevelSet:
    """Return the set I_t, which holds every level at step t wherever Lemma 1 applies (Lemma 4).

    With M from Lemma 1, it is every n/(n + m) with 1 ≤ n ≤ M and K − 1 ≤ m ≤ (K − 1)M.

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics; a variant is refused.
    t : int
        The number of steps.
    vertex : hashable, optional
        Give the levels of this vertex only.
    as_printed : bool, default False
        Give the paper's larger set: every irreducible fraction within Lemma 3's bounds with a numerator up to
        M and a denominator up to KM.

    Returns
    -------
    LevelSet
        A set with ``in``, ``size`` and iteration in increasing order. It may hold levels that cannot occur.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 1, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> "2/7" in level_set(model, 2, as_printed=True), "2/7" in level_set(model, 2)
    (True, False)
    """
    require_paper(model, "level_set")
    if t == math.inf:
        raise InputValueError("I_t is finite for finite t only (Lemma 5); give a whole number of steps")
    t = as_count(t, "t")
    covered = [*model.homes, *_kinds_of_vertex(model)] if vertex is None else [model.index(vertex)]
    homes = [i for i in covered if i in model.home_columns]
    counted = (model.vertices[i] for i in covered if i not in model.home_columns)
    most = max((max_visits(model, name, t) for name in counted), default=0)
    fixed = frozenset(readout.levels(model, homes[0], ()) if homes else ())
    return LevelSet(most, model.n_columns, fixed, as_printed)


@dataclass(frozen=True)
class LevelMatrixSet:
    """M_t, a set of V × columns matrices. It is too large to iterate, and `size` too large for `len`."""

    model: Model
    t: int
    as_printed: bool

    @cached_property
    def size(self) -> int:
        """The number of matrices."""
        columns = self.model.n_columns
        if self.as_printed:
            return self._levels.size ** (self.model.n_vertices * columns)
        # A row of levels is a row of counts without a common factor.
        size = 1
        for index, n_vertices in _kinds_of_vertex(self.model).items():
            most = max_visits(self.model, self.model.vertices[index], self.t)
            signs = enumerate(_moebius(most).tolist())
            size *= sum(sign * (most // divisor) ** columns for divisor, sign in signs if sign) ** n_vertices
        return size

    def __contains__(self, matrix: Sequence[Sequence[Number]]) -> bool:
        rows = [tuple(as_fraction(level, "a level") for level in row) for row in matrix]
        if len(rows) != self.model.n_vertices or any(len(row) != self.model.n_columns for row in rows):
            return False
        return all(itertools.starmap(self.has_row, enumerate(rows)))

    @cached_property
    def _levels(self) -> LevelSet:
        return level_set(self.model, self.t, as_printed=True)

    def has_row(self, index: int, row: tuple[Fraction, ...]) -> bool:
        """Return whether some matrix has this row of levels for the vertex with this index."""
        if self.as_printed:
            return all(level in self._levels for level in row)
        if index in self.model.home_columns:
            return row == readout.levels(self.model, index, ())
        total = math.lcm(*(level.denominator for level in row))
        counts = [level.numerator * total // level.denominator for level in row]
        most = max_visits(self.model, self.model.vertices[index], self.t)
        return sum(counts) == total and min(counts) >= 1 and max(counts) <= most


def level_matrix_set(model: Model, t: int, *, as_printed: bool = False) -> LevelMatrixSet:
    """Return the set M_t, which holds every matrix of levels N̄(t) wherever Lemma 1 applies (eq. 35).

    The labelled rows are fixed, and every other row is the levels of some counts within Lemma 1.

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics; a variant is refused.
    t : int
        The number of steps.
    as_printed : bool, default False
        Give the paper's larger set, in which each entry is anywhere in I_t.

    Returns
    -------
    LevelMatrixSet
        A set of V × columns matrices with ``in`` and ``size``. It is too large to iterate.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> level_matrix_set(model, 1).size, level_matrix_set(model, 1, as_printed=True).size
    (3, 15625)
    """
    require_paper(model, "level_matrix_set")
    return LevelMatrixSet(model, as_count(t, "t"), as_printed)


def _kinds_of_vertex(model: Model) -> dict[int, int]:
    """One unlabelled vertex with a loop and one without, if there are any, and how many are like it."""
    unlabelled = np.delete(np.arange(model.n_vertices), list(model.homes))
    _, firsts, sizes = np.unique(loops(model)[unlabelled], return_index=True, return_counts=True)
    return dict(zip(unlabelled[firsts].tolist(), sizes.tolist(), strict=True))


def _moebius(limit: int) -> np.ndarray:
    """μ(0), ..., μ(limit), with μ(0) = 0."""
    if limit > _LARGEST_SIEVE:
        raise InputValueError(f"the size is counted for counts up to {_LARGEST_SIEVE:,}; take a smaller t")
    signs, rest = np.ones(limit + 1, dtype=np.int64), np.arange(limit + 1)
    for prime in range(2, math.isqrt(limit) + 1):
        if rest[prime] == prime:
            signs[::prime] *= -1
            signs[:: prime * prime] = 0
            rest[::prime] //= prime
    signs[rest > 1] *= -1  # one prime factor above the square root is left
    signs[0] = 0
    return signs
