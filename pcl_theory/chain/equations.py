"""Section II, to be held beside the paper. Vertices are indices; a move law is {vertex: probability}."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar, assert_never

from pcl_theory.answers import readout
from pcl_theory.answers.readout import Counts
from pcl_theory.answers.state import State
from pcl_theory.chain.memory import initial_memory
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.local_rules import LocalRules
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability
from pcl_theory.problem.support import Support

MoveLaw = dict[int, Probability]
AnyCounts = TypeVar("AnyCounts")

SUPPORT = Support(
    "the readable chain",
    variants=True,
    without_homes=True,
    ties=("nobody", "first"),
    energy=("after", "before"),
    reanimation=("territory", "home"),
    teams=("rivals", "shared"),
)


def mixed_move(lam: Probability, preferential: MoveLaw, random: MoveLaw) -> MoveLaw:
    """Eq. 1 for an active particle: λ P_pref + (1 − λ) P_rand, without zeros."""
    mixed = {
        head: lam * preferential.get(head, 0) + (1 - lam) * random.get(head, 0)
        for head in random | preferential
    }
    return {head: probability for head, probability in mixed.items() if probability != 0}


def random_move(model: Model, site: int) -> MoveLaw:
    """Eq. 2: one row of P_rand, in proportion to the weights."""
    return _normalised(model.exact_weights(site))


def level(state: State, vertex: int, particle: int) -> Fraction:
    """Return the share of the visits to a vertex that a particle has made, N̄_i^k (eq. 3).

    Parameters
    ----------
    state : State
        Any state.
    vertex : int
        The index of the vertex.
    particle : int
        The particle's number.

    Returns
    -------
    Fraction
        On a labelled vertex, 1 for its own particle and 0 for the others.
    """
    return readout.levels(state.model, vertex, state.counts[vertex])[state.model.columns[particle]]


def attraction(
    state: State, vertex: int, particle: int, rules: LocalRules, exact: bool = False
) -> Probability:
    """Eq. 4's factor for a vertex: the level, unless `rules` replace it. A home counts 1 of 1, or nothing."""
    row, column = state.counts[vertex], state.model.columns[particle]
    if row:
        return rules.attraction(row[column], sum(row), exact=exact)
    return rules.attraction(1, 1, exact=exact) if state.model.home_columns[vertex] == column else 0


def preferential_move(state: State, particle: int, rules: LocalRules) -> MoveLaw:
    """Eq. 4: one row of P_pref. Where its denominator is 0, the random row stands in."""
    weights = state.model.exact_weights(state.sites[particle])
    pull = {head: weight * attraction(state, head, particle, rules) for head, weight in weights.items()}
    return _normalised(pull if any(pull.values()) else weights)


def owns(model: Model, counts: Counts, vertex: int, column: int) -> bool:
    """Eqs. 5 and 6: whether a column owns a vertex. A home belongs to its own column alone."""
    return readout.owns(model, vertex, counts[vertex], column)


def reanimation_move(state: State, particle: int) -> MoveLaw:
    """Eq. 5: a row of P_rean, uniform over the vertices that the particle owns, or over all if none."""
    model = state.model
    match model.rules.reanimation:
        case "territory":
            everywhere = range(model.n_vertices)
            territory = [i for i in everywhere if owns(model, state.counts, i, model.columns[particle])]
            return _normalised(dict.fromkeys(territory or everywhere, Fraction(1)))
        case "home":
            return {model.return_sites[particle]: Fraction(1)}
        case unknown:
            assert_never(unknown)


def judged_counts(model: Model, before: AnyCounts, after: AnyCounts) -> AnyCounts:
    """Eq. 6: the counts that say who owns the vertex at which a particle arrives."""
    match model.rules.energy:
        case "after":
            return after
        case "before":
            return before
        case unknown:
            assert_never(unknown)


def next_energy(model: Model, energy: Fraction, owns: bool, rules: LocalRules | None = None) -> Fraction:
    """Eq. 6: gain Δ on an owned vertex and lose it elsewhere, within [ωmin, ωmax]."""
    low, high = model.energy_range
    return min(high, max(low, (rules or model.local_rules).recharge(energy, owns, model.delta)))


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


def initial_counts(model: Model, sites: Sequence[int]) -> Counts:
    """Eq. 12: 1 in every column of an unlabelled vertex, plus 1 for each particle that starts there."""
    ones = tuple(() if i in model.home_columns else (1,) * model.n_columns for i in range(model.n_vertices))
    return next_counts(model, ones, sites)


def initial_energy(model: Model) -> Fraction:
    """Eq. 13: E^k(0)."""
    low, high = model.energy_range
    return low + (high - low) / model.n_particles


def initial_state(model: Model) -> State:
    """Return X(0), with every particle active and at its start (eqs. 12–14).

    Parameters
    ----------
    model : Model
        The problem.

    Returns
    -------
    State
        The state at t = 0.
    """
    model.local_rules.forget()
    size, counts = model.n_particles, initial_counts(model, model.starts)
    return State(
        model, counts, model.starts, (initial_energy(model),) * size, (False,) * size, initial_memory(model)
    )


def _normalised(weights: Mapping[int, Any]) -> MoveLaw:
    total = sum(weights.values())
    if isinstance(total, float) and not 0 < total < math.inf:
        raise InputValueError(f"weights × attractions add up to {total} in floats; scale one of them")
    return {vertex: weight / total for vertex, weight in weights.items() if weight}
