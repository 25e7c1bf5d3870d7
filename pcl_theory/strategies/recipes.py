"""Small graphs and models, built from a series of choices that Hypothesis or a seeded generator makes.

In every list of options the plainest comes first, because shrinking ends there. The graph is chosen
last, vertex by vertex, so that dropping a vertex leaves all the other choices as they were.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import networkx as nx

from pcl_theory.chain.dynamics import Dynamics
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.model import Model
from pcl_theory.problem.rules import Rules

Choose = Callable[[Sequence[Any]], Any]
"""Returns one of the options, as `random.choice` does."""

DynamicsSource = Dynamics | Callable[[Model], Dynamics] | None
"""A variant, or a function that makes one to suit a model; None is the paper's equations."""

EITHER = (False, True)
_CLASSES = ("red", "blue", "green", "orange", "purple")
_WEIGHTS = (1, 2, 3, 0.5, 5, 0.1)
_LAMBDAS = ("3/5", "1", "0", "1/2", "9/10", "1/4", "4/5")
_RANGES = ((0, 1), (0, 2), (1, 2), (-1, 1), (Fraction(1, 10), Fraction(7, 10)))
# Δ as a share of the energy range: most exhaust a particle within three losses. Tenths, sixths and
# thirds are not binary fractions, so they show up energy that is kept in floats.
_DELTA_SHARES = ("1", "1/2", "1/3", "1/4", "2/5", "1/6", "1/10", "3/10", "3/2", "7/100")


def class_name(number: int) -> str:
    """Return the name of a class: red, blue, ..."""
    return _CLASSES[number] if number < len(_CLASSES) else f"class {number}"


def one_in(chances: int) -> tuple[bool, ...]:
    """Return options of which one in `chances` is true."""
    return (False,) * (chances - 1) + (True,)


def check_dynamics(dynamics: object) -> None:
    """Refuse all but a `DynamicsSource`."""
    if isinstance(dynamics, type):
        raise InputTypeError(f"dynamics must be an instance, not the class: write {dynamics.__name__}()")
    if not (isinstance(dynamics, Dynamics | None) or callable(dynamics)):
        raise InputTypeError(
            f"dynamics must be a Dynamics, or a function that returns one for a model, not {dynamics!r}"
        )


def with_dynamics(model: Model, dynamics: DynamicsSource) -> Model:
    """Return a model of the paper's as one of the variant."""
    if dynamics is None:
        return model
    variant = dynamics if isinstance(dynamics, Dynamics) else dynamics(model)
    if not isinstance(variant, Dynamics):
        raise InputTypeError(f"the function given as dynamics must return a Dynamics, not {variant!r}")
    return model.replace(dynamics=variant)


def home_options(homes: bool | None) -> tuple[bool, ...]:
    """Return whether particles have homes, as options: always, never, or either for None."""
    if not isinstance(homes, bool | None):
        raise InputTypeError(f"homes must be True, False, or None for both kinds of model, not {homes!r}")
    return (True, False) if homes is None else (homes,)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The options for each choice. A graph is a tree, which may lose some edges, plus other edges."""

    vertices: Sequence[int]
    particles: Sequence[int] = (1,)
    homes: Sequence[bool] = (True,)
    directed: Sequence[bool] = EITHER
    weighted: Sequence[bool] = EITHER
    loops: Sequence[bool] = EITHER
    falls_apart: Sequence[bool] = one_in(6)
    other_edge: Sequence[bool] = one_in(3)

    def graph(self, choose: Choose, min_vertices: int = 1) -> nx.Graph:
        """Return a graph on the vertices 0, 1, ..."""
        features = (self.directed, self.weighted, self.loops, self.falls_apart)
        directed, weighted, loops, falls_apart = map(choose, features)
        size = choose([size for size in self.vertices if size >= min_vertices])
        graph = nx.empty_graph(size, nx.DiGraph if directed else nx.Graph)
        for new in graph:
            parent = choose(range(new)[::-1]) if new else None
            for old in range(new + loops):
                if old == parent:
                    is_cut = falls_apart and choose(EITHER)
                    is_joined = not is_cut
                else:
                    is_joined = choose(self.other_edge)
                if is_joined:
                    both = [(old, new), (new, old)]
                    for arc in choose([both, both[:1], both[1:]]) if directed else both[:1]:
                        graph.add_edge(*arc, **({"weight": choose(_WEIGHTS)} if weighted else {}))
        return graph

    def model(self, choose: Choose, rules: Rules) -> Model:
        """Return a model with at least one unlabelled vertex."""
        lam, (low, high), share, away = map(choose, (_LAMBDAS, _RANGES, _DELTA_SHARES, EITHER))
        numbers: dict[str, Any] = {
            "lam": lam,
            "delta": Fraction(share) * (high - low),
            "energy_range": (low, high),
        }
        places = range(max(self.vertices))
        has_homes = choose(self.homes) if len(self.homes) > 1 else self.homes[0]
        if not has_homes:
            sites = [choose(places) for _ in range(choose(self.particles))]
            graph = self.graph(choose)
            return Model(graph, {}, starts=[site % len(graph) for site in sites], rules=rules, **numbers)
        classes: list[str] = []
        homes, starts = [], []
        for _ in range(choose(self.particles)):
            known = list(dict.fromkeys(classes))
            new = class_name(len(known))
            classes.append(choose([new, new, *known]))
            homes.append(choose(places))
            starts.append(choose(places) if away else 0)
        graph = self.graph(choose, len(classes) + 1)
        free = list(graph)
        homes = [free.pop(place % len(free)) for place in homes]
        return Model(
            graph,
            dict(zip(homes, classes, strict=True)),
            starts=[(home + offset) % len(graph) for home, offset in zip(homes, starts, strict=True)],
            rules=rules,
            **numbers,
        )
