"""The part of the graph that the particles can touch within t steps, and how often at most."""

import functools
from collections import Counter
from dataclasses import dataclass
from typing import assert_never

from pcl_theory.answers.state import State
from pcl_theory.chain.energies import EnergyCodes
from pcl_theory.problem.model import Model


@dataclass(frozen=True)
class Reach:
    """Vertices are indices into ``model.vertices``."""

    vertices: list[int]
    departures: set[int]
    """The vertices that a particle may leave before step t."""
    arrivals: Counter[tuple[int, int]]
    """An upper bound on the arrivals by (vertex, column)."""


def reach(initial: State, t: int, codes: EnergyCodes) -> Reach:
    """Return what `t` steps from `initial` can touch; `codes` are those of exhaustion."""
    model = initial.model
    vertices, departures = {*model.return_sites, *initial.sites}, set()
    loops = model.adjacency.diagonal()
    arrivals: Counter[tuple[int, int]] = Counter()
    for particle, code in enumerate(codes.starts):
        column, jumps = model.columns[particle], codes.steps_left[code] < t
        sources = _landings(initial, column, t) if jumps else {initial.sites[particle]}
        for vertex, distance in _distances(model, sources, t).items():
            vertices.add(vertex)
            if distance < t:
                departures.add(vertex)
            if jumps or loops[vertex]:
                arrivals[vertex, column] += t
            else:  # it must leave before it arrives again (Lemma 1)
                arrivals[vertex, column] += (t - distance) // 2 + (distance > 0)
    return Reach(sorted(vertices), departures, arrivals)


def _landings(initial: State, column: int, t: int) -> set[int]:
    """A column's walks spread from its particles, and from what it can own without having gone there."""
    model = initial.model
    members = [k for k in range(model.n_particles) if model.columns[k] == column]
    sources = {site for k in members for site in (initial.sites[k], model.return_sites[k])}
    match model.rules.reanimation:
        case "territory" if not model.homes:  # a column that owns nothing jumps anywhere
            return set(range(model.n_vertices))
        case "territory":
            may_own = functools.cache(functools.partial(_may_own, model, column, t))
            rows = enumerate(initial.counts)
            return sources | {
                i for i, row in rows if (may_own(row) if row else model.home_columns[i] == column)
            }
        case "home":
            return sources
        case unknown:
            assert_never(unknown)


def _may_own(model: Model, column: int, t: int, row: tuple[int, ...]) -> bool:
    """Whether a column can own a vertex that it does not visit. In a variant, rivals' visits may help it."""
    rules, rivals = model.local_rules, row[:column] + row[column + 1 :]
    mine, rival = row[column], max(rivals, default=0)
    visits = model.n_particles * t if rivals and "owns" in rules.replaced else 0
    first = model.rules.ties == "first" and row.index(mine) == column
    return any(rules.owns(mine + (first and mine == n), n) for n in range(rival, rival + visits + 1))


def _distances(model: Model, sources: set[int], limit: int) -> dict[int, int]:
    indptr, heads = model.adjacency.indptr, model.adjacency.indices
    distances, frontier = dict.fromkeys(sources, 0), sources
    for distance in range(1, limit + 1):
        frontier = {
            j for i in frontier for j in heads[indptr[i] : indptr[i + 1]].tolist() if j not in distances
        }
        if not frontier:
            break
        distances.update(dict.fromkeys(frontier, distance))
    return distances
