"""A model as the arrays and integers that the kernel reads."""

from fractions import Fraction

import numpy as np

from pcl_sim.engine.energy import EnergyScale
from pcl_sim.engine.kernel.layout import HUB_DEGREE, LANES, NOBODY, Graph, Law
from pcl_theory.compiling import compiled
from pcl_theory.problem.model import Model

_MANY_COLUMNS = 256
_ARCS_AT_ONCE = 2**22  # a few hundredths of a second, so that Ctrl-C is heard


def law_of(model: Model, epsilon: Fraction | None) -> Law:
    """Return the particles, parameters and rules."""
    rules, scale, alone = model.rules, EnergyScale(model), model.n_columns == 1
    # No change exceeds 2, and none with a denominator up to 2^60 lies strictly between ε and `near`.
    epsilon = min(epsilon or Fraction(0), Fraction(3))
    near = epsilon.limit_denominator(2**60)
    return Law(
        homes=np.array(model.homes, np.uint32),
        starts=np.array(model.starts, np.uint32),
        columns=np.array(model.columns, np.uint32),
        n_columns=model.n_columns,
        lam=np.uint64(round(model.lam * 2**63)),
        first_energy=scale.first,
        top_energy=scale.top,
        first_wins=rules.ties == "first",
        judge_before=rules.energy == "before",
        territorial=rules.reanimation == "territory" and not alone,  # a lone column never loses energy
        unvisited_owner=0 if rules.ties == "first" or alone else NOBODY,
        rounds=_rounds(model),
        stops=epsilon > 0,
        stop_numerator=near.numerator,
        stop_denominator=near.denominator,
        stop_inclusive=near < epsilon,
    )


def _rounds(model: Model) -> int:
    """Proposals are worth more the longer a scan is, and nothing where levels are tiny."""
    degree = model.adjacency.nnz // model.n_vertices
    return 0 if model.n_columns > _MANY_COLUMNS else min(max(degree // 5, 1), 8)


def graph_of(model: Model) -> Graph:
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
        kinds[list(model.homes)] = np.add(model.columns, 1)
        arcs = np.flatnonzero(np.repeat(degrees > HUB_DEGREE, degrees))
        keys = np.repeat(hubs * (model.n_columns + 1), degrees[hubs]) + kinds[heads[arcs]]
        order = np.argsort(keys, kind="stable")
        arcs, keys = arcs[order], keys[order]
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        part_keys, part_weights = keys[firsts], np.add.reduceat(weights[arcs], firsts)
        indptr = np.concatenate([indptr[:-1], len(heads) + firsts, [len(heads) + len(arcs)]])
        heads = np.concatenate([heads, heads[arcs]])
        weights = np.concatenate([weights, weights[arcs]]) if weighted else weights
    keep, aliases = (np.empty(len(heads) * weighted, kind) for kind in (np.uint64, np.uint32))
    heads = np.concatenate([heads, np.zeros(LANES, np.uint32)])
    weights = np.concatenate([weights if weighted else [], np.ones(LANES)])
    if weighted:
        widest, row = degrees.max(), 0
        shares, stack = np.empty(widest), np.empty(widest, np.int64)
        while row < len(indptr) - 1:
            row = _fill_aliases(indptr, heads, weights, row, keep, aliases, shares, stack)
    return Graph(indptr.view(np.uint64), heads, weights, weighted, keep, aliases, part_keys, part_weights)


@compiled()
def _fill_aliases(
    indptr: np.ndarray,
    heads: np.ndarray,
    weights: np.ndarray,
    row: int,
    keep: np.ndarray,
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
            keep[first + arc], aliases[first + arc] = 0, heads[first + arc]
            if shares[arc] < 1:
                stack[light], light = arc, light + 1
            else:
                heavy -= 1
                stack[heavy] = arc
        while light > 0 and heavy < degree:
            light -= 1
            short, donor = stack[light], stack[heavy]
            keep[first + short], aliases[first + short] = shares[short] * 2.0**64, heads[first + donor]
            shares[donor] = (shares[donor] + shares[short]) - 1
            if shares[donor] < 1:
                stack[light], light, heavy = donor, light + 1, heavy + 1
        row += 1
    return row
