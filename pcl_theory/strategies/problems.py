"""Graphs, rule sets and models. In every list of choices the plainest comes first: shrinking ends there."""

from fractions import Fraction
from typing import Any

import networkx as nx
from hypothesis import strategies as st

from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.problem.rules import CHOICES, Rules

_CLASSES = ("red", "blue", "green", "orange", "purple")
_WEIGHTS = st.sampled_from([1, 2, 3, 0.5, 5, 0.1])
_LAMBDAS = st.sampled_from([Fraction(text) for text in ("3/5", "1", "0", "1/2", "9/10", "1/4", "4/5")])
_RANGES = st.sampled_from([(0, 1), (0, 2), (1, 2), (-1, 1), (Fraction(1, 10), Fraction(7, 10))])
# Δ as a share of the energy range: most exhaust a particle within three losses. Tenths, sixths and
# thirds are not binary fractions, so they show up energy that is kept in floats.
_DELTA_SHARES = st.sampled_from(
    [Fraction(text) for text in ("1", "1/2", "1/3", "1/4", "2/5", "1/6", "1/10", "3/10", "3/2", "7/100")]
)


def rule_sets() -> st.SearchStrategy[Rules]:
    """Generate the sixteen rule sets; each rule shrinks to its default."""
    return st.builds(Rules, **{name: st.sampled_from(values) for name, values in CHOICES.items()})


def graphs(
    *,
    min_vertices: int = 1,
    max_vertices: int = 5,
    directed: bool | None = None,
    weighted: bool | None = None,
    loops: bool | None = None,
    connected: bool | None = None,
) -> st.SearchStrategy[nx.Graph]:
    """Generate networkx graphs on the vertices 0, 1, ...; they shrink to a short unweighted path.

    Parameters
    ----------
    min_vertices, max_vertices : int
    directed, weighted, loops : bool, optional
        True allows the feature in every graph, False in none, and None in some.
    connected : bool, optional
        True makes every graph (weakly) connected; otherwise some fall apart.
    """
    sizes = sizes_between(min_vertices, max_vertices, "vertices")
    flags = (st.booleans() if flag is None else st.just(flag) for flag in (directed, weighted, loops))
    return _graphs(sizes, *flags, st.just(False) if connected else _one_in(6))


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
    connected: bool | None = None,
) -> st.SearchStrategy[Model]:
    """Generate models with at least one unlabelled vertex, small enough to solve for a few steps.

    Parameters
    ----------
    min_vertices, max_vertices, min_particles, max_particles : int
    rules : Rules or a strategy, optional
        By default any of the sixteen rule sets.
    directed, weighted, loops, connected : bool, optional
        As in `graphs`.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(models(), lambda model: model.n_particles == 2).labels
    {0: 'red', 1: 'blue'}
    """
    sizes_between(min_vertices, max_vertices, "vertices")
    sizes_between(min_particles, max_particles, "particles")
    if max_vertices <= min_particles:
        raise ValueError(f"max_vertices must be above min_particles = {min_particles}, not {max_vertices}")
    if not isinstance(rules, Rules | st.SearchStrategy | None):
        raise TypeError(f"rules must be a Rules or a strategy that generates them, not {rules!r}")
    shapes = graphs(
        min_vertices=max(min_vertices, min_particles + 1),
        max_vertices=max_vertices,
        directed=directed,
        weighted=weighted,
        loops=loops,
        connected=connected,
    )
    rules = rule_sets() if rules is None else rules
    return _models(
        shapes, min_particles, max_particles, st.just(rules) if isinstance(rules, Rules) else rules
    )


def sizes_between(low: int, high: int, what: str, minimum: int = 1) -> st.SearchStrategy[int]:
    """Check the bounds ``min_<what>`` and ``max_<what>``, and generate the whole numbers between them."""
    low = as_count(low, f"min_{what}", minimum)
    return st.integers(low, as_count(high, f"max_{what}", low))


def _one_in(chances: int) -> st.SearchStrategy[bool]:
    return st.sampled_from([False] * (chances - 1) + [True])


@st.composite
def _graphs(draw: st.DrawFn, *features: st.SearchStrategy[Any]) -> nx.Graph:
    size, directed, weighted, loops, may_split = map(draw, features)
    graph = nx.empty_graph(size, nx.DiGraph if directed else nx.Graph)

    def join(tail: int, head: int) -> None:
        graph.add_edge(tail, head, **({"weight": draw(_WEIGHTS)} if weighted else {}))

    # Each vertex brings its own edges, so that shrinking can drop the last one and keep the rest.
    for new in range(size):
        parent = new - draw(st.integers(1, new)) if new else None
        for old in range(new + loops):
            if (not (may_split and draw(st.booleans()))) if old == parent else draw(_one_in(3)):
                arcs = [(old, new), (new, old)]
                for arc in draw(st.sampled_from([arcs, arcs[:1], arcs[1:]])) if directed else arcs[:1]:
                    join(*arc)
    return graph


@st.composite
def _models(
    draw: st.DrawFn,
    shapes: st.SearchStrategy[nx.Graph],
    min_particles: int,
    max_particles: int,
    rules: st.SearchStrategy[Rules],
) -> Model:
    chosen_rules, lam, (low, high), share = map(draw, (rules, _LAMBDAS, _RANGES, _DELTA_SHARES))
    graph = draw(shapes)
    most = min(max_particles, len(graph) - 1)
    # A lone particle has no rival, so it is drawn less often.
    size = draw(
        st.sampled_from([k for k in range(min_particles, most + 1) for _ in range(1 if k == 1 else 3)])
    )
    free, labels = list(graph), dict[int, str]()
    for _ in range(size):
        known = list(dict.fromkeys(labels.values()))
        new = _CLASSES[len(known)] if len(known) < len(_CLASSES) else f"class {len(known)}"
        labels[free.pop(draw(st.integers(0, len(free) - 1)))] = draw(st.sampled_from([new, new, *known]))
    starts = [draw(st.sampled_from([home, *graph])) for home in labels] if draw(st.booleans()) else None
    return Model(
        graph,
        labels,
        lam=lam,
        delta=share * (high - low),
        energy_range=(low, high),
        starts=starts,
        rules=chosen_rules,
    )
