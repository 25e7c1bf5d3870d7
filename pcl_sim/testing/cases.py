"""A case that a simulator is tried on, and the families of generated ones."""

import math
import random
from dataclasses import dataclass, replace

import networkx as nx

from pcl_sim.testing.outcomes import OutcomeLaw, outcome_law
from pcl_theory import BudgetExceeded, Model, Rules
from pcl_theory.strategies.recipes import Choose, Recipe, one_in

_FEWEST_RUNS = 4
_RUNS_AT_ONE_NAT = 200
# A generated case gets fewer steps where its law would be slow to solve and too thin to test.
_GENERATED_STATES = 2_000
MOST_STATES = 200_000


@dataclass(frozen=True)
class Case:
    """A model, a number of steps, and a number of runs."""

    model: Model
    t: int
    runs: int
    generated: bool = False

    @property
    def moves(self) -> int:
        """What the case costs a simulator."""
        return self.runs * max(1, self.t) * self.model.n_particles

    def solved(self) -> tuple["Case", OutcomeLaw]:
        """Return the case and its law. A generated case gets only the steps and runs that its law repays."""
        try:
            law = outcome_law(
                self.model, self.t, max_states=_GENERATED_STATES if self.generated else MOST_STATES
            )
        except BudgetExceeded as exceeded:
            return replace(self, t=min(exceeded.reached, self.t - 1)).solved()
        useful = _FEWEST_RUNS + math.ceil(_RUNS_AT_ONE_NAT * math.sqrt(law.entropy))
        return replace(self, runs=min(self.runs, useful)) if self.generated else self, law


class _Tracks(Recipe):
    """Most vertices have one way out. Few runs are possible, so they can be followed far."""

    def graph(self, choose: Choose, min_vertices: int = 1) -> nx.Graph:
        graph = nx.empty_graph(choose([size for size in self.vertices if size >= min_vertices]), nx.DiGraph)
        graph.add_edges_from((tail, choose(list(graph))) for tail in graph)
        for _ in range(choose((0, 1, 1, 2))):
            graph.add_edge(choose(list(graph)), choose(list(graph)))
        return graph


class _Lassos(Recipe):
    """One track that ends in a circuit, with a few short cuts: all particles fight for the same vertices."""

    def graph(self, choose: Choose, min_vertices: int = 1) -> nx.Graph:
        graph = nx.path_graph(choose([size for size in self.vertices if size >= min_vertices]), nx.DiGraph)
        graph.add_edge(len(graph) - 1, choose(list(graph)))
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
    _Family(Recipe(vertices=range(3, 6), particles=(2, 2, 3)), range(4, 11), runs=250, cases=40),
    # Long walks, where one wrong energy or owner soon leads to an impossible outcome.
    _Family(_Tracks(vertices=range(3, 8), particles=(2, 2, 3, 3, 4, 5)), range(6, 25), runs=20, cases=80),
    _Family(_Lassos(vertices=range(3, 7), particles=(2, 2, 3, 3, 4)), range(8, 25), runs=25, cases=160),
    # Many vertices and particles.
    _Family(
        Recipe(vertices=range(7, 13), particles=(2, 3, 4, 6), other_edge=one_in(8)),
        range(2, 6),
        runs=200,
        cases=10,
    ),
)


def generated_cases(rules: Rules, effort: float, generator: random.Random) -> list[list[Case]]:
    """Return the cases of each family."""
    return [
        [
            Case(
                family.recipe.model(generator.choice, rules),
                generator.choice(family.steps),
                family.runs,
                True,
            )
            for _ in range(math.ceil(family.cases * effort))
        ]
        for family in _FAMILIES
    ]


def interleaved(groups: list[list[Case]]) -> list[Case]:
    """Return all cases so that any stretch has some of each group, and a fault of any kind shows early."""
    placed = [(number / len(group), case) for group in groups for number, case in enumerate(group)]
    return [case for _, case in sorted(placed, key=lambda pair: pair[0])]
