"""A state as a few 63-bit words, and the model as the arrays that the kernels read.

A key has a field for each count that can change, holding the arrivals since the initial state, and one for
each particle, holding its site and its energy code. Sites number the reachable vertices from 0; one more
site, `idle`, stands for any place that no longer matters. Of a large class of twins only as many have a site
as can be visited, and the last of those stands for all the others.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from pcl_theory.answers import readout
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.questions import Reads
from pcl_theory.answers.readout import Counts
from pcl_theory.answers.state import State
from pcl_theory.chain.energies import energy_codes, exhaustion_codes
from pcl_theory.engines.packed.arrays import BASE, MASK, SHIFT, WORD, ModelArrays
from pcl_theory.engines.packed.local_tables import CountTables, linear_shares
from pcl_theory.engines.packed.reach import reach
from pcl_theory.engines.packed.rules import SUPPORT, kernel_rules
from pcl_theory.engines.packed.table_kernel import Tables
from pcl_theory.engines.packed.tables import MOST_ROW_BITS, has_tables, tables_for
from pcl_theory.engines.packed.twins import twin_classes
from pcl_theory.problem.errors import InputValueError
from pcl_theory.runtime.budget import Budget

_WORD_BITS = 63
_MASK_TABLES = 8  # arrays of sites × words that are alive at once
_LARGEST_COUNT = 2**48  # sums of counts stay exact in floats
_LARGEST_TWIN_COUNT = 2**30  # and so do their products with the size of a class

Roles = Mapping[int, Hashable] | None
"""As in `Question.roles`; None merges no twins."""


class Encoding:
    """The keys for `t` steps from `initial`. Without `energies`, a code only tells when exhaustion comes.

    `mark_field`, of `mark_bits`, is the caller's, and each step copies it. Unless it `merges_moves`, each
    move to a twin is a transition of its own.
    """

    def __init__(
        self,
        initial: State,
        t: int,
        budget: Budget,
        *,
        energies: bool,
        roles: Roles = None,
        mark_bits: int = 0,
        merges_moves: bool = True,
    ) -> None:
        SUPPORT.require(initial.model)
        self.model, self.initial, self.t, self.has_energies = initial.model, initial, t, energies
        self.roles, self._merges_moves = roles, merges_moves
        self._count_tables, exhaustion = CountTables(initial, t, budget), exhaustion_codes(initial, t)
        self.codes = energy_codes(initial, t) if energies else exhaustion
        self._reach = reach(initial, t, exhaustion)
        self.twins = [] if roles is None else self._twin_classes(roles)
        self._number_sites()
        self.site_bits, self.energy_bits = self.idle.bit_length(), (len(self.codes.energies) - 1).bit_length()
        self.words, self._used = 1, 0
        budget.check(0, 32 * self.idle * self.model.n_columns, 0, t)
        self.particle_fields = np.array(
            [self._place(self.site_bits + self.energy_bits) for _ in initial.sites]
        )
        self.count_fields, self.row_fields = self._count_fields()
        self.mark_field = *self._place(mark_bits), 2**mark_bits - 1
        arcs = int(np.minimum(np.diff(self.model.adjacency.indptr)[self.vertices], self.idle).sum())
        budget.check(0, 8 * (self.idle * _MASK_TABLES + arcs) * self.words, 0, t)
        self._rows = [self._arcs_from(vertex) for vertex in self.vertices] + [{self.idle: Fraction(1)}]
        self.indptr = np.cumsum([0, *map(len, self._rows)])
        self.heads = np.array([head for row in self._rows for head in row])
        self.degree = max(map(len, self._rows))

    @cached_property
    def row_masks(self) -> np.ndarray:
        """Per site, the bits of its counts."""
        masks, fields = np.zeros((self.idle + 1, self.words), np.int64), self.count_fields
        sites = np.arange(self.idle + 1)[:, None]
        np.bitwise_or.at(masks, (sites, fields[..., WORD]), fields[..., MASK] << fields[..., SHIFT])
        return masks

    @cached_property
    def varying(self) -> dict[int, int]:
        """The site of each vertex whose counts can change in a key."""
        return {self.vertices[site]: site for site in np.flatnonzero(self.row_masks.any(axis=1)).tolist()}

    def over_neighbours(self, masks: np.ndarray) -> np.ndarray:
        """Per site, the union of its out-neighbours' masks."""
        return np.bitwise_or.reduceat(masks[self.heads], self.indptr[:-1])

    def count_mask(self, vertices: Iterable[int] | None) -> np.ndarray:
        """The bits of the counts of these vertices and of their twins, or of all."""
        if vertices is None:
            return np.bitwise_or.reduce(self.row_masks)
        chosen = set(vertices)
        chosen.update(*(twins for twins in self.twins if not chosen.isdisjoint(twins)))
        return np.bitwise_or.reduce(
            self.row_masks[[self.site_of.get(vertex, self.idle) for vertex in chosen]]
        )

    def mask(self, reads: Reads) -> np.ndarray:
        """The bits that hold these parts of a state, and the mark."""
        mask = self.count_mask(reads.vertices)
        bits = 2**self.site_bits - 1 if reads.sites else 0
        bits |= (2**self.energy_bits - 1) << self.site_bits if reads.energies else 0
        for word, shift in self.particle_fields[list(reads.particles(self.model))]:
            mask[word] |= bits << shift
        word, shift, marks = self.mark_field
        mask[word] |= marks << shift
        return mask

    @cached_property
    def whole_weights(self) -> np.ndarray:
        """Per arc, its weight as a Python int; each site's arcs are scaled to have no common factor."""
        weights = []
        for row in self._rows:
            multiple = math.lcm(*(weight.denominator for weight in row.values()))
            factor = math.gcd(*(weight.numerator for weight in row.values()))
            weights += [w.numerator // factor * (multiple // w.denominator) for w in row.values()]
        return np.array(weights, dtype=object)

    @cached_property
    def arrays(self) -> ModelArrays:
        """Everything that the kernels read at every step."""
        model = self.model
        # Every λ between 0 and 1 reaches the same states.
        lams = [a + b / 2 for a, b in linear_shares(model) or []]
        tails = np.repeat(np.arange(self.idle + 1), np.diff(self.indptr))

        def shares(weights: np.ndarray) -> np.ndarray:  # divided as integers, so rounded once
            totals = np.add.reduceat(weights * self.site_sizes[self.heads], self.indptr[:-1])
            return (weights / np.maximum(totals, 1)[tails]).astype(float)

        attracts = self.count_fields[self.heads, :, BASE].T > 0  # all but the homes of other columns
        repelled = ~np.logical_or.reduceat(attracts, self.indptr[:-1], axis=1)[:, tails]
        return ModelArrays(
            indptr=self.indptr,
            heads=self.heads,
            random=shares(self.whole_weights),
            preferred=np.array([shares(np.where(row, self.whole_weights, 0)) for row in attracts]),
            possible=np.ascontiguousarray(
                (attracts | repelled)[list(model.columns)] | [[lam < 1] for lam in lams]
            ),
            mixture=np.array([[lam, 1 - lam] for lam in lams], float),
            attraction=self._count_tables.attraction,
            ownership=self._count_tables.ownership,
            has_counts=np.array([bool(self.initial.counts[vertex]) for vertex in self.vertices] + [False]),
            count_fields=self.count_fields,
            row_fields=self.row_fields,
            reads=self.over_neighbours(self.row_masks),
            particle_fields=self.particle_fields,
            word_masks=self._word_masks(),
            columns=np.array(model.columns),
            return_sites=np.array([self.site_of[vertex] for vertex in model.return_sites]),
            next_energy=np.array([self.codes.after_loss, self.codes.after_gain]),
            twin_bounds=self.twin_bounds,
            site_sizes=self.site_sizes,
            site_bits=self.site_bits,
            energy_bits=self.energy_bits,
            merges_moves=self._merges_moves,
            **kernel_rules(model.rules),
        )

    @cached_property
    def tables(self) -> Tables | None:
        """What the faster kernel reads, if it serves these keys."""
        if not has_tables(self.arrays):
            return None
        self.cover(np.full((1, self.words + 1), -1), lambda: None)
        return tables_for(self.arrays)

    def cover(self, layer: np.ndarray, check: Callable[[], None]) -> None:
        """Fill a variant's tables for a step from this layer; `check` is called now and then."""
        self._count_tables.cover(self.count_fields, layer, check)

    def initial_layer(self) -> np.ndarray:
        """The initial state as the one entry of a layer: its key, then the bits of the mass 1.0."""
        layer = np.zeros((1, self.words + 1), np.int64)
        particles = zip(self.particle_fields, self.initial.sites, self.codes.starts, strict=True)
        for (word, shift), vertex, code in particles:
            layer[0, word] |= (self.site_of[vertex] | code << self.site_bits) << shift
        layer.view(float)[0, -1] = 1.0
        return layer

    def _word_masks(self) -> np.ndarray:
        masks = np.zeros((self.words, 3), np.int64)
        bits = np.array([2 ** (self.site_bits + self.energy_bits) - 1, 2**self.site_bits - 1, self.idle])
        for word, shift in self.particle_fields:
            masks[word] |= bits << shift
        return masks

    def _twin_classes(self, roles: Mapping[int, Hashable]) -> list[list[int]]:
        """Twins in the graph that t steps can use. Those that are first reached at step t gain nothing."""
        model, initial, departures = self.model, self.initial, self._reach.departures
        fixed = {*model.homes, *model.starts, *initial.sites}
        widest = _WORD_BITS - model.n_particles.bit_length()  # room for `sort_twins` to add a particle
        candidates = {
            vertex: (roles.get(vertex), initial.counts[vertex], *self._field_widths(vertex))
            for vertex in sorted(departures - fixed)
            if sum(self._field_widths(vertex)) <= widest and max(initial.counts[vertex]) < _LARGEST_TWIN_COUNT
        }
        if len(candidates) < 2:
            return []
        return twin_classes({vertex: model.exact_weights(vertex) for vertex in departures}, candidates)

    def _number_sites(self) -> None:
        # Two sites more than can be visited keep the last one unvisited, and the class's arcs as they are.
        most = self.model.n_particles * self.t + 2 if self._merges_moves else None
        in_a_class = {vertex for twins in self.twins for vertex in twins}
        self.vertices = [vertex for vertex in self._reach.vertices if vertex not in in_a_class]
        sizes, bounds = [1] * len(self.vertices), [len(self.vertices)]
        for twins in self.twins:
            stored = twins[:most]
            self.vertices += stored
            sizes += [1] * (len(stored) - 1) + [1 + len(twins) - len(stored)]
            bounds.append(len(self.vertices))
        self.site_of = {vertex: site for site, vertex in enumerate(self.vertices)}
        self.idle, self.site_sizes, self.twin_bounds = (
            len(self.vertices),
            np.array([*sizes, 1]),
            np.array(bounds),
        )

    def _field_widths(self, vertex: int) -> list[int]:
        return [self._reach.arrivals[vertex, column].bit_length() for column in range(self.model.n_columns)]

    def _place(self, bits: int) -> tuple[int, int]:
        """Reserve a field within one word, and return its word and shift."""
        if self._used + bits > _WORD_BITS:
            self.words, self._used = self.words + 1, 0
        self._used += bits
        return self.words - 1, self._used - bits

    def _count_fields(self) -> tuple[np.ndarray, np.ndarray]:
        fields = np.zeros((self.idle + 1, self.model.n_columns, 4), np.int64)
        rows = np.zeros((self.idle + 1, 3), np.int64)
        for site, vertex in enumerate(self.vertices):
            counts, widths = self.initial.counts[vertex], self._field_widths(vertex)
            if not counts:
                fields[site, :, BASE] = readout.levels(self.model, vertex, counts)
                continue
            largest = max(count + self._reach.arrivals[vertex, column] for column, count in enumerate(counts))
            if largest > _LARGEST_COUNT:
                raise InputValueError(f"counts could reach {largest}, and the solver's limit is 2^48")
            if site >= self.twin_bounds[0] or sum(widths) <= MOST_ROW_BITS:
                word, shift = self._place(sum(widths))
                rows[site] = word, shift, 2 ** sum(widths) - 1
                places = [(word, shift + sum(widths[:column])) for column in range(len(widths))]
            else:
                places = list(map(self._place, widths))
            fields[site] = [(*at, 2**bits - 1, n) for at, bits, n in zip(places, widths, counts, strict=True)]
        return fields, rows

    def _arcs_from(self, vertex: int) -> dict[int, Fraction]:
        if vertex not in self._reach.departures:
            return {self.site_of[vertex]: Fraction(1)}
        weights = self.model.exact_weights(vertex)
        return {self.site_of[head]: weight for head, weight in weights.items() if head in self.site_of}


class PackedStates(StateArrays):
    """The states in a layer. Only the parts that the layer's last step kept mean anything."""

    def __init__(self, encoding: Encoding, layer: np.ndarray) -> None:
        self.model, self.encoding, self.layer = encoding.model, encoding, layer

    def __len__(self) -> int:
        return len(self.layer)

    def take(self, indices: np.ndarray | slice) -> "PackedStates":
        """Return some of the states."""
        return PackedStates(self.encoding, self.layer[indices])

    @property
    def usual_counts(self) -> Counts:
        return self.encoding.initial.counts

    @property
    def varying(self) -> Mapping[int, object]:
        return self.encoding.varying

    def varying_row(self, index: int) -> np.ndarray:
        fields = self.encoding.count_fields[self.encoding.varying[index]].tolist()
        columns = np.empty((len(fields), len(self)), np.int64)
        for column, (word, shift, mask, base) in zip(columns, fields, strict=True):
            np.right_shift(self.layer[:, word], shift, out=column)
            column &= mask
            column += base
        return columns.T

    def site(self, particle: int) -> np.ndarray:
        return np.array(self.encoding.vertices)[self._particle_bits(particle, 0, self.encoding.site_bits)]

    def energy_codes(self, particle: int) -> tuple[np.ndarray, Sequence[Fraction]]:
        encoding = self.encoding
        return self._particle_bits(
            particle, encoding.site_bits, encoding.energy_bits
        ), encoding.codes.energies

    def _particle_bits(self, particle: int, offset: int, bits: int) -> np.ndarray:
        word, shift = self.encoding.particle_fields[particle]
        return self.layer[:, word] >> (shift + offset) & (2**bits - 1)
