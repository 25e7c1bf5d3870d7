"""The part of the graph that the particles can touch within t steps, and how often at most."""

from collections import Counter
from dataclasses import dataclass
from typing import assert_never

from pcl_theory.answers.readout import owner
from pcl_theory.answers.state import State
from pcl_theory.problem.model import Model
from pcl_theory.solver.packed.energies import losses_left


@dataclass(frozen=True)
class Reach:
    """Vertices are indices into ``model.vertices``."""

    vertices: list[int]
    departures: set[int]
    """The vertices that a particle may leave before step t."""
    arrivals: Counter[tuple[int, int]]
    """An upper bound on the arrivals by (vertex, column)."""


def reach(initial: State, t: int) -> Reach:
    """Return what `t` steps from `initial` can touch."""
    model = initial.model
    vertices, departures = {*model.return_sites, *initial.sites}, set()
    loops = model.adjacency.diagonal()
    arrivals: Counter[tuple[int, int]] = Counter()
    for particle, losses in enumerate(losses_left(initial)):
        column, jumps = model.columns[particle], losses < t
        sources = _landings(initial, column) if jumps else {initial.sites[particle]}
        for vertex, distance in _distances(model, sources, t).items():
            vertices.add(vertex)
            if distance < t:
                departures.add(vertex)
            if jumps or loops[vertex]:
                arrivals[vertex, column] += t
            else:  # it must leave before it arrives again (Lemma 1)
                arrivals[vertex, column] += (t - distance) // 2 + (distance > 0)
    return Reach(sorted(vertices), departures, arrivals)


def _landings(initial: State, column: int) -> set[int]:
    """A column only ever owns what it owns now or goes on to visit, so its walks spread from these."""
    model = initial.model
    members = [k for k in range(model.n_particles) if model.columns[k] == column]
    sources = {site for k in members for site in (initial.sites[k], model.return_sites[k])}
    match model.rules.reanimation:
        case "territory" if not model.homes:  # a column that owns nothing jumps anywhere
            return set(range(model.n_vertices))
        case "territory":
            return sources | {i for i in range(model.n_vertices) if owner(model, initial.counts, i) == column}
        case "home":
            return sources
        case unknown:
            assert_never(unknown)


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
