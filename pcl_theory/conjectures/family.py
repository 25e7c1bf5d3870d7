"""Every small connected graph with every placing of the particles, once up to isomorphism."""

import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

import networkx as nx

from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.problem.rules import Rules

MOST_VERTICES = 7  # where the atlas ends
MOST_MODELS = 100_000
_COLOURS = ("red", "blue", "green", "orange", "purple", "brown", "pink")


def small_models(
    max_vertices: int = 5,
    *,
    min_vertices: int | None = None,
    particles: int | Sequence[Hashable] = 2,
    homes: bool = True,
    loops: bool = False,
    rules: Rules | Iterable[Rules] | None = None,
    where: Callable[[Model], bool] | None = None,
    **options: Any,
) -> list[Model]:
    """Return a model for each connected graph and placing of the particles, once up to isomorphism.

    The graphs are undirected and unweighted, from networkx's atlas. Particles are told apart by their
    numbers, so exchanging two homes gives another model unless a symmetry of the graph does the same.

    Parameters
    ----------
    max_vertices : int, default 5
        At most 7. The family may have at most 100,000 models, before `where` is applied.
    min_vertices : int, optional
        By default one more than there are homes, so that some vertex is unlabelled; 2 without homes.
    particles : int or sequence of classes, default 2
        So many rivals, called "red", "blue", "green" and so on; or the class of each particle, such as
        ``["red", "red", "blue"]`` for a team of two against one.
    homes : bool, default True
        If False, no vertex is labelled, and the particles' starts are placed instead. They may coincide.
    loops : bool, default False
        Whether to add every choice of self-loops.
    rules : Rules or iterable of Rules, optional
        Each model comes once for each, as with ``Rules.all()``.
    where : callable, optional
        Keep only the models for which it is true.
    **options
        `lam`, `delta`, `energy_range` and `dynamics`, as for `Model`.

    Returns
    -------
    list of Model
        Smallest first: by the number of vertices, and then of edges.

    See Also
    --------
    check_claim : Proves or refutes a claim on them.

    Examples
    --------
    >>> [len(small_models(n, min_vertices=n)) for n in (3, 4, 5)]
    [4, 23, 162]
    >>> small_models(3)[0].labels
    {0: 'red', 1: 'blue'}
    """
    if as_count(max_vertices, "max_vertices", 1) > MOST_VERTICES:
        raise InputValueError(
            f"the atlas of graphs ends at {MOST_VERTICES} vertices, so {max_vertices:,} are too many"
        )
    if unknown := options.keys() - {"lam", "delta", "energy_range", "dynamics"}:
        raise InputTypeError(f"small_models has no option {min(unknown)!r}")
    if not (where is None or callable(where)):
        raise InputTypeError(f"where must be a function of a model, not {where!r}")
    classes, rule_sets = _classes(particles, homes), _rule_sets(rules)
    if min_vertices is None:
        min_vertices = len(classes) + 1 if homes else 2
    least = max(as_count(min_vertices, "min_vertices", 1), len(classes) if homes else 1)
    if least > max_vertices:
        raise InputValueError(f"these models have at least {least} vertices, so none has only {max_vertices}")
    graphs = [graph for graph in _connected_graphs() if least <= len(graph) <= max_vertices]
    every = ((graph, *each) for graph in graphs for each in _placings(graph, len(classes), homes, loops))
    placings = list(itertools.islice(every, MOST_MODELS // len(rule_sets) + 1))
    if len(placings) * len(rule_sets) > MOST_MODELS:
        raise InputValueError(
            f"this family has more than {MOST_MODELS:,} models; use fewer vertices, particles or rule sets"
        )
    placings.sort(key=lambda each: (len(each[0]), each[0].number_of_edges() + len(each[2])))
    models = []
    for graph, sites, looped in placings:
        if looped:
            graph = graph.copy()
            graph.add_edges_from(zip(looped, looped, strict=True))
        labels = dict(zip(sites, classes, strict=True)) if homes else {}
        models += [Model(graph, labels, starts=sites, rules=each, **options) for each in rule_sets]
    return models if where is None else list(filter(where, models))


@functools.cache
def _connected_graphs() -> list[nx.Graph]:
    return [graph for graph in nx.graph_atlas_g() if graph and nx.is_connected(graph)]


def _placings(graph: nx.Graph, particles: int, homes: bool, loops: bool) -> Iterator[tuple[tuple, tuple]]:
    """The first choice of sites and loops from each orbit under the graph's symmetries."""
    symmetries = list(nx.isomorphism.GraphMatcher(graph, graph).isomorphisms_iter())
    vertices = range(len(graph))
    sizes = range(len(graph) + 1) if loops else [0]
    loop_sets = [looped for size in sizes for looped in itertools.combinations(vertices, size)]
    site_lists = (
        itertools.permutations(vertices, particles)
        if homes
        else itertools.product(vertices, repeat=particles)
    )
    seen: set[tuple[tuple, frozenset]] = set()
    for sites, looped in ((sites, looped) for sites in site_lists for looped in loop_sets):
        if (sites, frozenset(looped)) not in seen:
            yield sites, looped
            seen.update((tuple(map(to.get, sites)), frozenset(map(to.get, looped))) for to in symmetries)


def _classes(particles: int | Sequence[Hashable], homes: bool) -> Sequence[Hashable]:
    named = isinstance(particles, Sequence) and not isinstance(particles, str)
    if named and not homes:
        raise InputValueError("particles without homes have no classes; give their number")
    count = as_count(len(particles) if named else particles, "the number of particles", 1)  # type: ignore[arg-type]
    if count > MOST_VERTICES:
        raise InputValueError(f"a family may have at most {MOST_VERTICES} particles, not {count:,}")
    return particles if named else _COLOURS[:count]  # type: ignore[return-value]


def _rule_sets(rules: Rules | Iterable[Rules] | None) -> list[Rules | None]:
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        return [rules]
    if not (rule_sets := list(rules)):
        raise InputValueError("rules is empty; give at least one Rules")
    return list(rule_sets)
