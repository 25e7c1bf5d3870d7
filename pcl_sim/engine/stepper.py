"""One run, a step at a time, written to be read beside section II. The kernel is tested against it.

Probabilities and energies are `Fraction`s, and moves are drawn from them exactly. Nothing here comes from
the theory's chain, so that a mistake in either shows when the two are compared. A variant's local methods
are part of the problem, and both call them.
"""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import assert_never

from pcl_theory.answers.readout import Counts
from pcl_theory.answers.state import State
from pcl_theory.problem.local_rules import LOCAL_METHODS
from pcl_theory.problem.model import Model
from pcl_theory.problem.support import Support

SUPPORT = Support(
    "the readable simulator",
    variants=LOCAL_METHODS,
    without_homes=True,
    ties=("nobody", "first"),
    energy=("after", "before"),
    reanimation=("territory", "home"),
    teams=("rivals", "shared"),
)


def walk(model: Model, generator: random.Random) -> Iterator[State]:
    """Yield the states of one run, from step 0 on, without end."""
    state = start(model)
    while True:
        yield state
        state = step(state, generator)


def start(model: Model) -> State:
    """Return the state at t = 0 (eqs. 12–14)."""
    SUPPORT.require(model)
    model.local_rules.forget()
    low, high = model.energy_range
    blank = tuple(() if i in model.home_columns else (1,) * model.n_columns for i in range(model.n_vertices))
    energies = [low + (high - low) / model.n_particles] * model.n_particles
    return _state(model, _visited(model, blank, model.starts), model.starts, energies)


def step(state: State, generator: random.Random) -> State:
    """Return the next state: all particles choose at once, are counted, and then gain or lose energy."""
    model = state.model
    low, high = model.energy_range
    targets = [_choose(state, particle, generator) for particle in range(model.n_particles)]
    counts = _visited(model, state.counts, targets)
    match model.rules.energy:
        case "after":
            deciding = counts
        case "before":
            deciding = state.counts
        case unknown:
            assert_never(unknown)
    energies = []
    for column, target, energy in zip(model.columns, targets, state.energies, strict=True):
        owns = _owns(model, deciding, column, target)
        if "recharge" in model.local_rules.replaced:
            energy = model.local_rules.recharge(energy, owns, model.delta)
        else:
            energy += model.delta if owns else -model.delta
        energies.append(min(max(energy, low), high))  # eq. 6
    return _state(model, counts, targets, energies)


def _choose(state: State, particle: int, generator: random.Random) -> int:
    """Eq. 1: a jump if exhausted (eq. 5); else with probability λ by eq. 4, and otherwise by eq. 2."""
    model, column = state.model, state.model.columns[particle]
    if state.exhausted[particle]:
        return _jump(state, particle, generator)
    weights = model.exact_weights(state.sites[particle])
    lam = Fraction(model.local_rules.share(model.lam, particle))
    if generator.randrange(lam.denominator) < lam.numerator:
        preferences = {head: weight * _attraction(state, column, head) for head, weight in weights.items()}
        if any(preferences.values()):
            return _draw(preferences, generator)
    return _draw(weights, generator)


def _jump(state: State, particle: int, generator: random.Random) -> int:
    """Eq. 5. Only a particle without a home can own nothing; it then jumps to any vertex."""
    model, column = state.model, state.model.columns[particle]
    match model.rules.reanimation:
        case "territory":
            everywhere = range(model.n_vertices)
            territory = [vertex for vertex in everywhere if _owns(model, state.counts, column, vertex)]
            return generator.choice(territory or everywhere)
        case "home":
            return model.return_sites[particle]
        case unknown:
            assert_never(unknown)


def _draw(weights: Mapping[int, Fraction], generator: random.Random) -> int:
    """A vertex in exact proportion to its weight."""
    scale = math.lcm(*(weight.denominator for weight in weights.values()))
    ticket = generator.randrange(int(sum(weights.values()) * scale))
    for vertex, weight in weights.items():
        ticket -= int(weight * scale)
        if ticket < 0:
            return vertex
    raise AssertionError("every ticket belongs to a vertex")


def _level(state: State, column: int, vertex: int) -> Fraction:
    """Eq. 3."""
    row = state.counts[vertex]
    return Fraction(row[column], sum(row)) if row else Fraction(state.model.home_columns[vertex] == column)


def _attraction(state: State, column: int, vertex: int) -> Fraction:
    """Eq. 4: the level, or what a variant makes of the counts. A home counts 1 of 1, or not at all."""
    level, row, rules = _level(state, column, vertex), state.counts[vertex], state.model.local_rules
    if level == 0 or "attraction" not in rules.replaced:
        return level
    return Fraction(rules.attraction(row[column], sum(row)) if row else rules.attraction(1, 1))


def _owns(model: Model, counts: Counts, column: int, vertex: int) -> bool:
    row, rules = counts[vertex], model.local_rules
    if not row:
        return model.home_columns[vertex] == column
    mine, rival = row[column], max((count for other, count in enumerate(row) if other != column), default=0)
    match model.rules.ties:
        case "nobody":
            pass
        case "first":
            mine += mine == rival and mine not in row[:column]
        case unknown:
            assert_never(unknown)
    return rules.owns(mine, rival) if "owns" in rules.replaced else mine > rival


def _visited(model: Model, counts: Counts, sites: Sequence[int]) -> Counts:
    rows = list(counts)
    for column, site in zip(model.columns, sites, strict=True):
        rows[site] = tuple(count + (other == column) for other, count in enumerate(rows[site]))
    return tuple(rows)


def _state(model: Model, counts: Counts, sites: Sequence[int], energies: Sequence[Fraction]) -> State:
    exhausted = tuple(energy == model.energy_range[0] for energy in energies)  # eq. 7
    return State(model, counts, tuple(sites), tuple(energies), exhausted)


def largest_change(before: State, after: State) -> Fraction:
    """Return the left side of Algorithm 1's stop rule. Only the vertices just visited can have changed."""
    columns = range(after.model.n_columns)
    return max(
        sum(
            (abs(_level(after, column, site) - _level(before, column, site)) for column in columns),
            Fraction(0),
        )
        for site in after.sites
    )
