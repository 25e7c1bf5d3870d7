"""Graphs, rule sets and models."""

import dataclasses
from collections.abc import Callable
from typing import Any

import networkx as nx
from hypothesis import note
from hypothesis import strategies as st

from pcl_theory.chain.dynamics import Dynamics
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.problem.rules import CHOICES, Rules
from pcl_theory.strategies.preloading import preloading
from pcl_theory.strategies.recipes import (
    EITHER,
    DynamicsSource,
    Recipe,
    check_dynamics,
    home_options,
    with_dynamics,
)

_LARGEST_SIZE = 10**5  # far past what Hypothesis can draw, and still quick to list


def rule_sets() -> st.SearchStrategy[Rules]:
    """Generate the sixteen rule sets; each rule shrinks to its default.

    Returns
    -------
    SearchStrategy of Rules
        For Hypothesis's ``given``, or for the `rules` of `models`.
    """
    return st.builds(Rules, **{name: st.sampled_from(values) for name, values in CHOICES.items()})


def graphs(
    *,
    min_vertices: int = 1,
    max_vertices: int = 5,
    directed: bool | None = None,
    weighted: bool | None = None,
    loops: bool | None = None,
    connected: bool = False,
) -> st.SearchStrategy[nx.Graph]:
    """Generate networkx graphs on the vertices 0, 1, ...; they shrink to a short unweighted path.

    Parameters
    ----------
    min_vertices, max_vertices : int, default 1 and 5
        Bounds on the number of vertices.
    directed, weighted, loops : bool, optional
        True allows the feature in every graph, False in none, and None in some.
    connected : bool, default False
        True makes every graph (weakly) connected; otherwise some fall apart.

    Returns
    -------
    SearchStrategy of networkx graphs
        For Hypothesis's ``given``.
    """
    vertices = sizes_between(min_vertices, max_vertices, "vertices")
    recipe = _recipe(vertices, connected, directed=directed, weighted=weighted, loops=loops)
    return _built(lambda choose: _noted(recipe.graph(choose)))


def models(
    *,
    min_vertices: int = 2,
    max_vertices: int = 5,
    min_particles: int = 1,
    max_particles: int = 3,
    rules: Rules | st.SearchStrategy[Rules] | None = None,
    directed: bool | None = None,
    weighted: bool | None = None,
    loops: bool | None = None,
    connected: bool = False,
    homes: bool | None = True,
    dynamics: DynamicsSource | st.SearchStrategy[Dynamics] = None,
) -> st.SearchStrategy[Model]:
    """Generate models with at least one unlabelled vertex, small enough to solve for a few steps.

    Parameters
    ----------
    min_vertices, max_vertices : int, default 2 and 5
        Bounds on the number of vertices.
    min_particles, max_particles : int, default 1 and 3
        Bounds on the number of particles.
    rules : Rules or a strategy, optional
        By default any of the sixteen rule sets.
    directed, weighted, loops, connected : bool, optional
        As in `graphs`.
    homes : bool or None, default True
        False gives particles without homes, and None gives both kinds of model.
    dynamics : Dynamics, callable or a strategy, optional
        The variant of every model, or a function ``dynamics(model)`` that returns one to suit it.

    Returns
    -------
    SearchStrategy of Model
        For Hypothesis's ``given``.

    See Also
    --------
    trajectories : Runs of these models.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(models(), lambda model: model.n_particles == 2).labels
    {0: 'red', 1: 'blue'}
    """
    vertices = sizes_between(min_vertices, max_vertices, "vertices")
    particles = sizes_between(min_particles, max_particles, "particles")
    options = home_options(homes)
    if True in options:
        particles = range(min_particles, min(max_particles + 1, max_vertices))
    if not particles:
        raise InputValueError(
            f"max_vertices must be above min_particles = {min_particles}, not {max_vertices}"
        )
    if not isinstance(rules, Rules | st.SearchStrategy | None):
        raise InputTypeError(f"rules must be a Rules or a strategy that generates them, not {rules!r}")
    recipe = dataclasses.replace(
        _recipe(vertices, connected, directed=directed, weighted=weighted, loops=loops),
        # A lone particle has no rival, so it is drawn less often.
        particles=[k for k in particles for _ in range(1 if k == 1 else 3)],
        homes=options,
    )
    rules = rule_sets() if rules is None else rules
    papers = _built(recipe.model, st.just(rules) if isinstance(rules, Rules) else rules)
    if isinstance(dynamics, st.SearchStrategy):
        return preloading(st.tuples(papers, dynamics).map(lambda drawn: with_dynamics(*drawn)))
    check_dynamics(dynamics)
    return preloading(papers.map(lambda model: with_dynamics(model, dynamics)), dynamics)


def sizes_between(low: int, high: int, what: str, minimum: int = 1) -> range:
    """Check the bounds ``min_<what>`` and ``max_<what>``, and return the whole numbers that they allow."""
    low = as_count(low, f"min_{what}", minimum)
    if as_count(high, f"max_{what}", low) > _LARGEST_SIZE:
        raise InputValueError(f"max_{what} must be at most {_LARGEST_SIZE:,}, not {high:,}")
    return range(low, int(high) + 1)


def _noted(graph: nx.Graph) -> nx.Graph:
    """The graph, whose code Hypothesis now prints if the example fails."""
    edges = list(graph.edges(data=bool(nx.get_edge_attributes(graph, "weight"))))
    start = f"import networkx as nx\n\ngraph = nx.empty_graph({len(graph)}, nx.{type(graph).__name__})"
    note(f"\n{start}\ngraph.add_edges_from({edges})\n")
    return graph


def _recipe(vertices: range, connected: bool, **features: bool | None) -> Recipe:
    options: dict[str, Any] = {
        name: EITHER if flag is None else (bool(flag),) for name, flag in features.items()
    }
    return Recipe(vertices=vertices, **options, **({"falls_apart": (False,)} if connected else {}))


@st.composite
def _built(draw: st.DrawFn, build: Callable[..., Any], *arguments: st.SearchStrategy[Any]) -> Any:
    return build(lambda options: draw(st.sampled_from(options)), *map(draw, arguments))
