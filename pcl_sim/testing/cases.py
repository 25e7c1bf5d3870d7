"""The generated cases that a simulator is tried on, and how many steps and runs each gets."""

import math
import random
from dataclasses import dataclass, replace

import networkx as nx

from pcl_sim.testing.outcomes import OutcomeLaw, outcome_law
from pcl_theory import BudgetExceeded, Model, Rules
from pcl_theory.strategies.recipes import Choose, Recipe, one_in

_FEWEST_RUNS = 4
_RUNS_PER_OUTCOME = 25


@dataclass(frozen=True)
class Case:
    """A model, a number of steps, and a number of runs."""

    model: Model
    t: int
    runs: int

    @property
    def moves(self) -> int:
        """What the case costs a simulator."""
        return self.runs * max(1, self.t) * self.model.n_particles

    def within(self, max_states: int) -> tuple["Case", OutcomeLaw]:
        """Return the case with as many of its steps as that many states allow, and its law."""
        try:
            return self, outcome_law(self.model, self.t, max_states)
        except BudgetExceeded as exceeded:
            return replace(self, t=min(exceeded.reached, self.t - 1)).within(max_states)

    def economical(self, law: OutcomeLaw) -> "Case":
        """Return the case with fewer runs if its law has few likely outcomes: more would say nothing new."""
        needed = _FEWEST_RUNS + math.ceil(_RUNS_PER_OUTCOME * 8 * math.sqrt(law.entropy))
        return replace(self, runs=min(self.runs, needed))


class _Tracks(Recipe):
    """Most vertices have one way out. Few runs are possible, so they can be followed far."""

    def graph(self, choose: Choose, min_vertices: int = 1) -> nx.Graph:
        graph = nx.empty_graph(choose([size for size in self.vertices if size >= min_vertices]), nx.DiGraph)
        graph.add_edges_from((tail, choose(list(graph))) for tail in graph)
        for _ in range(choose((0, 1, 1, 2))):
            graph.add_edge(choose(list(graph)), choose(list(graph)))
        return graph


@dataclass(frozen=True)
class _Family:
    recipe: Recipe
    steps: range
    runs: int
    cases: int


_FAMILIES = (
    # Short walks, whose joint law has few outcomes: who may move where, and how often.
    _Family(Recipe(vertices=range(3, 7), particles=(1, 2, 2, 2, 3, 3)), range(1, 5), runs=300, cases=50),
    # Walks long enough for exhaustion, jumps and recovery.
    _Family(Recipe(vertices=range(3, 6), particles=(2, 2, 3)), range(4, 11), runs=250, cases=60),
    # Long walks, where one wrong energy or owner soon leads to an impossible outcome.
    _Family(_Tracks(vertices=range(3, 8), particles=(2, 2, 3, 3, 4, 5)), range(6, 25), runs=60, cases=90),
    # Many vertices and particles.
    _Family(
        Recipe(vertices=range(7, 13), particles=(2, 3, 4, 6), other_edge=one_in(8)),
        range(2, 6),
        runs=200,
        cases=10,
    ),
)


def generated_cases(rules: Rules, effort: float, generator: random.Random) -> list[Case]:
    """Return cases of all families, mixed so that any stretch of the list has some of each."""
    placed = []
    for family in _FAMILIES:
        count = math.ceil(family.cases * effort)
        for number in range(count):
            model = family.recipe.model(generator.choice, rules)
            placed.append((number / count, Case(model, generator.choice(family.steps), family.runs)))
    return [case for _, case in sorted(placed, key=lambda pair: pair[0])]
