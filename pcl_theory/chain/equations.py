"""Section II, to be held beside the paper. Vertices are indices; a move law is {vertex: probability}."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from pcl_theory.answers import readout
from pcl_theory.answers.readout import Row
from pcl_theory.answers.state import State
from pcl_theory.problem.model import Model

Counts = tuple[Row, ...]
MoveLaw = dict[int, Any]


def move_law(state: State, particle: int, *, site: int | None = None, lam: Any = None) -> MoveLaw:
    """Eq. 1: the row of P_transition at the particle's vertex, without zeros.

    `site` asks for another row. `lam` replaces the model's λ, and may be a polynomial.
    """
    if state.exhausted[particle]:
        return reanimation_move(state, particle)
    site = state.sites[particle] if site is None else site
    lam = state.model.lam if lam is None else lam
    preferential = preferential_move(state, particle, site)
    mixed = {
        head: lam * preferential.get(head, 0) + (1 - lam) * probability
        for head, probability in random_move(state.model, site).items()
    }
    return {head: probability for head, probability in mixed.items() if probability != 0}


def random_move(model: Model, site: int) -> MoveLaw:
    """Eq. 2: one row of P_rand, in proportion to the weights."""
    return _normalised(model.exact_weights(site))


def level(state: State, vertex: int, particle: int) -> Fraction:
    """Eq. 3: N̄_i^k."""
    return readout.levels(state.model, vertex, state.counts[vertex])[state.model.columns[particle]]


def preferential_move(state: State, particle: int, site: int) -> MoveLaw:
    """Eq. 4: one row of P_pref. Where its denominator is 0, the random row stands in."""
    weights = state.model.exact_weights(site)
    pull = {head: weight * level(state, head, particle) for head, weight in weights.items()}
    return _normalised(pull if any(pull.values()) else weights)


def owner(model: Model, counts: Counts, vertex: int) -> int | None:
    """The arg max of eqs. 5 and 6: the column that owns a vertex, or None."""
    if vertex in model.home_columns:
        return model.home_columns[vertex]
    row = counts[vertex]
    if row.count(max(row)) > 1 and model.rules.ties == "nobody":
        return None
    return row.index(max(row))


def reanimation_move(state: State, particle: int) -> MoveLaw:
    """Eq. 5: any row of P_rean, uniform over the vertices that the particle owns."""
    model = state.model
    if model.rules.reanimation == "home":
        return {model.homes[particle]: Fraction(1)}
    column = model.columns[particle]
    return _normalised({i: 1 for i in range(model.n_vertices) if owner(model, state.counts, i) == column})


def next_energy(model: Model, energy: Fraction, owns: bool) -> Fraction:
    """Eq. 6: gain Δ on an owned vertex and lose it elsewhere, within [ωmin, ωmax]."""
    low, high = model.energy_range
    return min(high, energy + model.delta) if owns else max(low, energy - model.delta)


def is_exhausted(model: Model, energy: Fraction) -> bool:
    """Eqs. 7 and 14: S^k."""
    return energy == model.energy_range[0]


def next_counts(model: Model, counts: Counts, sites: Sequence[int]) -> Counts:
    """Eq. 11, first line: every arrival on an unlabelled vertex adds 1."""
    rows = list(counts)
    for column, site in zip(model.columns, sites, strict=True):
        if row := rows[site]:
            rows[site] = (*row[:column], row[column] + 1, *row[column + 1 :])
    return tuple(rows)


def advance(state: State, sites: Sequence[int]) -> State:
    """Eq. 11: the state that follows when the particles move to `sites`."""
    model = state.model
    counts = next_counts(model, state.counts, sites)
    judged = counts if model.rules.energy == "after" else state.counts
    energies = tuple(
        next_energy(model, energy, owner(model, judged, site) == column)
        for energy, site, column in zip(state.energies, sites, model.columns, strict=True)
    )
    return State(model, counts, tuple(sites), energies, tuple(is_exhausted(model, e) for e in energies))


def initial_counts(model: Model, sites: Sequence[int]) -> Counts:
    """Eq. 12: 1 in every column of an unlabelled vertex, plus 1 for each particle that starts there."""
    ones = tuple(() if i in model.home_columns else (1,) * model.n_columns for i in range(model.n_vertices))
    return next_counts(model, ones, sites)


def initial_energy(model: Model) -> Fraction:
    """Eq. 13: E^k(0)."""
    low, high = model.energy_range
    return low + (high - low) / model.n_particles


def initial_state(model: Model) -> State:
    """Eqs. 12–14: X(0), with every particle active."""
    size = model.n_particles
    counts = initial_counts(model, model.starts)
    return State(model, counts, model.starts, (initial_energy(model),) * size, (False,) * size)


def successors(state: State, *, lam: Any = None) -> Iterator[tuple[State, Any]]:
    """Eqs. 9 and 23: each possible next state with its probability; the particles choose independently."""
    laws = [move_law(state, particle, lam=lam) for particle in range(state.model.n_particles)]
    for moves in itertools.product(*(law.items() for law in laws)):
        sites, probabilities = zip(*moves, strict=True)
        yield advance(state, sites), math.prod(probabilities)


def _normalised(weights: Mapping[int, Any]) -> MoveLaw:
    total = sum(weights.values())
    return {vertex: Fraction(weight, total) for vertex, weight in weights.items() if weight}
