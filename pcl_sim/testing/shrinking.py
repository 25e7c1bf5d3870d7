"""From a failing case to a small and plain one.

Hypothesis shrinks by hundreds of calls and needs each to give the same verdict twice. A statistical
verdict on a slow simulator allows neither, so this tries a few simplifications of the model itself.
"""

import time
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction

import networkx as nx

from pcl_sim.testing.cases import MOST_STATES, Case
from pcl_sim.testing.outcomes import outcome_law
from pcl_sim.testing.trials import GROWTH, Fault, Trials
from pcl_theory import BudgetExceeded, Model
from pcl_theory.strategies.recipes import class_name

_PLAIN_LAMBDAS = tuple(map(Fraction, ("3/5", "1", "0", "1/2")))
_PLAIN_DELTAS = tuple(map(Fraction, ("1", "1/2", "1/4")))
# However few runs showed the fault, a simpler case gets about this much work.
_FEWEST_MOVES = 2_000
_MOST_CANDIDATES = 600
_MOST_MOVES = 2_000_000
_MOST_SECONDS = 20


def shrink(fault: Fault, trials: Trials, supported: Callable[[Model], bool]) -> Fault:
    """Return a fault none of whose simplifications fails, or the smallest that a bounded search finds."""
    tried: set[tuple[Model, int]] = set()
    last_move, deadline = trials.moves + _MOST_MOVES, time.monotonic() + _MOST_SECONDS
    most_runs = GROWTH * fault.case.runs

    def attempt(model: Model, t: int) -> Fault | None:
        spent = len(tried) >= _MOST_CANDIDATES or trials.moves > last_move or time.monotonic() > deadline
        if spent or (model, t) in tried or not supported(model):
            return None
        tried.add((model, t))
        try:
            law = outcome_law(model, t, max_states=MOST_STATES)
        except BudgetExceeded:
            return None
        runs = max(1 + _FEWEST_MOVES // Case(model, t, 1).moves, min(most_runs, fault.case.runs) // GROWTH)
        found = trials.fault(Case(model, t, runs), law)
        # A crash on a simpler model is another bug, which must not hide the one that was found.
        return found if found and type(found.cause) is type(fault.cause) else None

    while simpler := next(
        filter(None, (attempt(*simpler) for simpler in _simplifications(fault.case))), None
    ):
        fault = simpler
    return fault


def as_networkx(model: Model) -> nx.Graph:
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
    model, t = case.model, case.t
    for fewer in sorted({0, 1, 2, t // 2, t * 3 // 4, t - 2, t - 1} & set(range(t))):
        yield model, fewer
    graph = as_networkx(model)
    for simpler in (_smaller(model, graph), _plainer_graphs(model, graph), _plainer_numbers(model)):
        yield from ((candidate, t) for candidate in simpler)


def _smaller(model: Model, graph: nx.Graph) -> Iterator[Model]:
    names, half = model.vertices, model.n_vertices // 2
    groups = [names[half:], names[:half], model.unlabelled[len(model.unlabelled) // 2 :]]
    for dropped in (*groups, *([name] for name in reversed(names))):
        rest = graph.copy()
        rest.remove_nodes_from(dropped)
        yield from _on(model, rest)
    for home in reversed(model.labels):
        yield from _on(model, graph, without=home)
    for kept, merged in graph.edges:
        if kept != merged:
            yield from _on(model, nx.contracted_nodes(graph, kept, merged, self_loops=False))


def _on(model: Model, graph: nx.Graph, without: Hashable = None) -> Iterator[Model]:
    """The model on part of its graph, if a particle and an unlabelled vertex are left."""
    labels = {home: label for home, label in model.labels.items() if home in graph and home != without}
    starts = dict(zip(model.labels, (model.vertices[i] for i in model.starts), strict=True))
    if 0 < len(labels) < len(graph):
        kept = [starts[home] if starts[home] in graph else home for home in labels]
        yield model.replace(graph=graph, labels=labels, starts=kept)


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
        labels = dict(zip(model.labels, map(class_name, teams), strict=True))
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
