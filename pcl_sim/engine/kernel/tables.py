"""A model as the arrays and integers that the kernel reads."""

from fractions import Fraction
from typing import assert_never

import numpy as np

from pcl_sim.engine.energy import EnergyScale
from pcl_sim.engine.kernel.layout import ENERGY_STEP, HUB_DEGREE, LANES, NOBODY, GraphArrays, KernelParameters
from pcl_theory.problem.model import Model
from pcl_theory.problem.rules import Rules
from pcl_theory.runtime.compiling import compiled

_FEW_COLUMNS, _MANY_COLUMNS = 16, 256
_ARCS_AT_ONCE = 2**22  # a few hundredths of a second, so that Ctrl-C is heard


def parameters_of(model: Model, t: int, epsilon: Fraction | None) -> KernelParameters:
    """Return the particles, parameters and rules; of a variant, what `local` expects to be done for it."""
    scale, alone, replaced = EnergyScale(model), model.n_columns == 1, model.local_rules.replaced
    first_wins, energy_before, to_territory = rule_flags(model.rules)
    # A lone column never loses energy, and nobody jumps before its first energy is spent.
    can_jump = "recharge" in replaced or (not alone and scale.first <= ENERGY_STEP * (t - 1))
    has_territories = to_territory and can_jump and "owns" not in replaced
    first_wins |= "owns" in replaced
    # No change exceeds 2, and none with a denominator up to 2^60 lies strictly between ε and `near`.
    epsilon = min(epsilon or Fraction(0), Fraction(3))
    near = epsilon.limit_denominator(2**60)
    return KernelParameters(
        homes=np.array(model.homes, np.uint32),
        return_sites=np.array(model.return_sites, np.uint32),
        starts=np.array(model.starts, np.uint32),
        starts_count=not set(model.homes).issuperset(model.starts),
        columns=np.array(model.columns, np.uint32),
        n_columns=model.n_columns,
        shares=np.zeros(model.n_particles, np.uint64) if "attraction" in replaced else shares_of(model),
        has_hubs=bool(np.diff(model.adjacency.indptr).max() > HUB_DEGREE),
        initial_energy=1 if "recharge" in replaced else scale.first,
        full_energy=scale.top,
        first_wins=first_wins,
        energy_before=energy_before,
        has_territories=has_territories,
        owners_change_often=not has_territories and t <= 4 * model.n_vertices,
        unvisited_owner=0 if first_wins or alone else NOBODY,
        rounds=_rounds(model),
        rounds_from=_first_step_with_rounds(model),
        stops=epsilon > 0,
        stop_numerator=near.numerator,
        stop_denominator=near.denominator,
        stop_inclusive=near < epsilon,
    )


def shares_of(model: Model) -> np.ndarray:
    """Return each particle's λ, out of 2^63."""
    if "share" not in model.local_rules.replaced:
        return np.full(model.n_particles, round(model.lam * 2**63), np.uint64)
    shares = (model.local_rules.share(model.lam, particle) for particle in range(model.n_particles))
    return np.array([round(share * 2**63) for share in shares], np.uint64)


def rule_flags(rules: Rules) -> tuple[bool, bool, bool]:
    """Return whether the first wins a tie, energy is judged before arrivals, and jumps go to a territory."""
    ties, energy, reanimation = rules.ties, rules.energy, rules.reanimation
    if ties != "nobody" and ties != "first":
        assert_never(ties)
    if energy != "after" and energy != "before":
        assert_never(energy)
    if reanimation != "territory" and reanimation != "home":
        assert_never(reanimation)
    return ties == "first", energy == "before", reanimation == "territory"


def _rounds(model: Model) -> int:
    """Proposals are worth more the longer a scan is, and nothing where levels are tiny."""
    degree = model.adjacency.nnz // model.n_vertices
    return 0 if model.n_columns > _MANY_COLUMNS else min(max(degree // 5, 2), 8)


def _first_step_with_rounds(model: Model) -> int:
    """Levels start at 1 / columns, and a particle's own rise with its visits per vertex."""
    degree = model.adjacency.nnz // model.n_vertices
    return 0 if model.n_columns <= _FEW_COLUMNS else 24 * model.n_vertices // degree


def graph_of(model: Model) -> GraphArrays:
    """Return the rows of arcs, with alias tables unless all weights are equal.

    A hub's row is repeated after the vertices' rows, in parts: its unlabelled heads, and the homes of each
    column. The key of a part is hub × (columns + 1), plus 1 + the column for homes.
    """
    matrix = model.adjacency
    indptr, heads, weights = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data
    weighted = bool(weights.min() < weights.max())
    degrees = np.diff(indptr)
    hubs = np.flatnonzero(degrees > HUB_DEGREE)
    part_keys, part_weights = np.empty(0, np.int64), np.empty(0)
    if len(hubs):
        kinds = np.zeros(model.n_vertices, np.int64)
        kinds[list(model.homes)] = np.add(list(model.home_columns.values()), 1)
        arcs = np.flatnonzero(np.repeat(degrees > HUB_DEGREE, degrees))
        keys = np.repeat(hubs * (model.n_columns + 1), degrees[hubs]) + kinds[heads[arcs]]
        order = np.argsort(keys, kind="stable")
        arcs, keys = arcs[order], keys[order]
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        part_keys, part_weights = keys[firsts], np.add.reduceat(weights[arcs], firsts)
        indptr = np.concatenate([indptr[:-1], len(heads) + firsts, [len(heads) + len(arcs)]])
        heads = np.concatenate([heads, heads[arcs]])
        weights = np.concatenate([weights, weights[arcs]]) if weighted else weights
    heads = np.concatenate([heads, np.zeros(LANES, np.uint32)])
    weights = np.concatenate([weights if weighted else [], np.ones(LANES)])
    n_aliases = len(heads) if weighted else 0
    thresholds, aliases = np.empty(n_aliases, np.uint64), np.empty(n_aliases, np.uint32)
    if weighted:
        widest, row = degrees.max(), 0
        shares, stack = np.empty(widest), np.empty(widest, np.int64)
        while row < len(indptr) - 1:
            row = _fill_aliases(indptr, heads, weights, row, thresholds, aliases, shares, stack)
    return GraphArrays(
        indptr.view(np.uint64), heads, weights, weighted, thresholds, aliases, part_keys, part_weights
    )


@compiled()
def _fill_aliases(
    indptr: np.ndarray,
    heads: np.ndarray,
    weights: np.ndarray,
    row: int,
    thresholds: np.ndarray,
    aliases: np.ndarray,
    shares: np.ndarray,
    stack: np.ndarray,
) -> int:
    """Build Walker's alias tables, in Vose's order, for some rows from `row` on; return the next row."""
    limit = indptr[row] + _ARCS_AT_ONCE
    while row < len(indptr) - 1 and indptr[row] < limit:
        first, degree = indptr[row], indptr[row + 1] - indptr[row]
        heaviest = total = 0.0
        for arc in range(degree):
            heaviest = max(heaviest, weights[first + arc])
        for arc in range(degree):
            shares[arc] = weights[first + arc] / heaviest
            total += shares[arc]
        light, heavy = 0, degree  # two stacks, from the two ends
        for arc in range(degree):
            shares[arc] *= degree / total
            thresholds[first + arc], aliases[first + arc] = 0, heads[first + arc]
            if shares[arc] < 1:
                stack[light], light = arc, light + 1
            else:
                heavy -= 1
                stack[heavy] = arc
        while light > 0 and heavy < degree:
            light -= 1
            short, donor = stack[light], stack[heavy]
            thresholds[first + short], aliases[first + short] = shares[short] * 2.0**64, heads[first + donor]
            shares[donor] = (shares[donor] + shares[short]) - 1
            if shares[donor] < 1:
                stack[light], light, heavy = donor, light + 1, heavy + 1
        row += 1
    return row
