"""From a failing case to a small and plain one.

Hypothesis shrinks by hundreds of calls and needs each to give the same verdict twice. A statistical
verdict on a slow simulator allows neither, so this tries a few simplifications of the model itself.
"""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import starmap

import networkx as nx

from pcl_sim.testing.cases import Case
from pcl_sim.testing.trials import GROWTH, Fault, SimulatorLost, Skipped, Trials
from pcl_theory import Model
from pcl_theory.strategies.recipes import class_name

_PLAIN_LAMBDAS = tuple(map(Fraction, ("3/5", "1", "0", "1/2")))
_PLAIN_DELTAS = tuple(map(Fraction, ("1", "1/2", "1/4")))
_LONG_WALK = 30
# However few runs showed the fault, a simpler case gets about this much work.
_FEWEST_MOVES = 2_000
_MOST_CANDIDATES = 600
_MOST_MOVES = 2_000_000
_MOST_SECONDS = 20


def shrink(fault: Fault, trials: Trials, adapted: Callable[[Model], Model | None]) -> Fault:
    """Return a fault none of whose simplifications fails, or the smallest that a bounded search finds.

    `adapted` gives a model the dynamics under test, or returns None if the simulator does not support it.
    """
    tried: set[tuple[Model, int]] = set()
    last_move, deadline = trials.moves + _MOST_MOVES, time.monotonic() + _MOST_SECONDS
    most_runs = GROWTH * fault.case.runs

    def attempt(candidate: Model, t: int) -> Fault | None:
        spent = len(tried) >= _MOST_CANDIDATES or trials.moves > last_move or time.monotonic() > deadline
        if spent or (candidate, t) in tried:
            return None
        try:
            if (model := adapted(candidate)) is None:
                return None
            tried.add((candidate, t))
            case, law = Case(model, t, 1, max_transitions=fault.case.max_transitions).solved()
        except Exception:
            if not fault.case.model.local_rules.replaced:
                raise
            return None  # a variant need not suit every simpler model
        if case.t < t:
            return None
        runs = max(1 + _FEWEST_MOVES // case.moves, min(most_runs, fault.case.runs) // GROWTH)
        try:
            found = trials.fault(replace(case, runs=runs), law)
        except Skipped:
            return None
        # A crash on a simpler model is another bug, which must not hide the one that was found.
        return found if found and type(found.cause) is type(fault.cause) else None

    with contextlib.suppress(SimulatorLost):
        while simpler := next(filter(None, starmap(attempt, _simplifications(fault.case))), None):
            fault = simpler
    return fault


def _as_networkx(model: Model) -> nx.Graph:
    """Return a small model's graph: undirected if it can be, and without the loops that dead ends imply."""
    matrix = model.adjacency
    graph = nx.empty_graph(model.vertices, nx.DiGraph if (matrix != matrix.T).nnz else nx.Graph)
    for i, tail in enumerate(model.vertices):
        if model.exact_weights(i) != {i: 1}:
            for j, weight in model.exact_weights(i).items():
                graph.add_edge(
                    tail, model.vertices[j], weight=int(weight) if weight % 1 == 0 else float(weight)
                )
    return graph


def _simplifications(case: Case) -> Iterator[tuple[Model, int]]:
    """The boldest come first. Each lessens something and adds to nothing before it, so shrinking ends."""
    model, t = case.model.replace(dynamics=None), case.t
    if t > _LONG_WALK:  # a small Δ may be all that makes it long
        span = model.energy_range[1] - model.energy_range[0]
        yield from ((model.replace(delta=span / 4), fewer) for fewer in (2, 4, 8))
        if 2 <= (until_exhausted := span // (model.n_particles * model.delta)) < t:
            yield model.replace(delta=2 * model.delta), t - until_exhausted // 2
    for fewer in sorted({0, 1, 2, t // 2, t * 3 // 4, t - 2, t - 1} & set(range(t))):
        yield model, fewer
    graph = _as_networkx(model)
    for simpler in (_smaller(model, graph), _plainer_graphs(model, graph), _plainer_numbers(model)):
        yield from ((candidate, t) for candidate in simpler)


def _smaller(model: Model, graph: nx.Graph) -> Iterator[Model]:
    names, half = model.vertices, model.n_vertices // 2
    groups = [names[half:], names[:half], model.unlabelled[len(model.unlabelled) // 2 :]]
    for dropped in (*groups, *([name] for name in reversed(names))):
        rest = graph.copy()
        rest.remove_nodes_from(dropped)
        yield from _on(model, rest)
    for particle in reversed(range(model.n_particles)):
        yield from _on(model, graph, without=particle)
    for kept, merged in graph.edges:
        if kept != merged:
            yield from _on(model, nx.contracted_nodes(graph, kept, merged, self_loops=False))


def _on(model: Model, graph: nx.Graph, without: int | None = None) -> Iterator[Model]:
    """The model on part of its graph and `without` a particle, if one and an unlabelled vertex are left."""
    labels, starts = {}, []
    for particle, label in enumerate(model.particle_classes):
        home, start = model.vertices[model.return_sites[particle]], model.vertices[model.starts[particle]]
        if particle != without and home in graph:
            starts.append(start if start in graph else home)
            if model.homes:
                labels[home] = label
    if starts and len(labels) < len(graph):
        yield model.replace(graph=graph, labels=labels, starts=starts)


def _plainer_graphs(model: Model, graph: nx.Graph) -> Iterator[Model]:
    for edge in graph.edges:
        rest = graph.copy()
        rest.remove_edge(*edge)
        yield model.replace(graph=rest)
    weighted = [(tail, head) for tail, head, weight in graph.edges(data="weight") if weight != 1]
    for edges in ([weighted] if weighted else []) + [[edge] for edge in weighted]:
        plainer = graph.copy()
        plainer.add_edges_from(edges, weight=1)
        yield model.replace(graph=plainer)
    if model.vertices != tuple(range(model.n_vertices)):
        labels = dict(zip(model.homes, model.labels.values(), strict=True))
        yield model.replace(graph=model.adjacency, labels=labels, starts=model.starts)


def _plainer_numbers(model: Model) -> Iterator[Model]:
    starts = [model.vertices[i] for i in model.starts]
    for teams in (range(model.n_particles), model.teams):
        labels = {home: class_name(teams[particle]) for particle, home in enumerate(model.labels)}
        if labels != model.labels:
            yield model.replace(labels=labels, starts=starts)
    for particle, home in enumerate(model.labels):
        if starts[particle] != home:
            yield model.replace(starts=[*starts[:particle], home, *starts[particle + 1 :]])
    low, high = model.energy_range
    if (low, high) != (0, 1):
        yield model.replace(energy_range=(0, 1), delta=model.delta / (high - low))
    for name, plain in (("lam", _PLAIN_LAMBDAS), ("delta", _PLAIN_DELTAS)):
        value = getattr(model, name)
        for plainer in plain[: plain.index(value)] if value in plain else plain:
            yield model.replace(**{name: plainer})
