"""A case that a simulator is tried on, and the families of generated ones."""

import math
import random
from dataclasses import dataclass, replace

import networkx as nx

from pcl_sim.testing.outcomes import OutcomeLaw, furthest_outcome_law
from pcl_theory import Model, Rules
from pcl_theory.strategies.recipes import Choose, Recipe, one_in

_FEWEST_RUNS = 4
_LONG_WALK = 60
_RUNS_AT_ONE_NAT = 200
# A generated case gets fewer steps where its law would be slow to solve and too thin to test.
_GENERATED_STATES = 2_000
MOST_STATES = 200_000
# The readable engine has no reduction, and is slow, so its work is bounded in transitions.
LEAST_TRANSITIONS = 1_000

_VARIANT_FAILED = """
Your dynamics, not your simulator, failed on this model:

{code}

If they suit only some models, as with a λ for each of two particles, pass
where=lambda model: model.n_particles == 2, or a function that makes them: dynamics=lambda model: ..."""


@dataclass(frozen=True)
class Case:
    """A model, a number of steps, a number of runs, and the budget of its law."""

    model: Model
    t: int
    runs: int
    generated: bool = False
    max_states: int = MOST_STATES
    max_transitions: int = LEAST_TRANSITIONS

    @property
    def moves(self) -> int:
        """What the case costs a simulator."""
        return self.runs * max(1, self.t) * self.model.n_particles

    def solved(self) -> tuple["Case", OutcomeLaw]:
        """Return the case, with only the steps that its budget allows, and its law.

        A generated case also gets only the runs that its law repays.
        """
        try:
            t, law = furthest_outcome_law(self.model, self.t, self.max_states, self.max_transitions)
        except Exception as error:
            if self.model.local_rules.replaced:
                error.add_note(_VARIANT_FAILED.format(code=self.model.to_code()))
            raise
        useful = _FEWEST_RUNS + math.ceil(_RUNS_AT_ONE_NAT * math.sqrt(law.entropy))
        return replace(self, t=t, runs=min(self.runs, useful) if self.generated else self.runs), law


class _OneWayGraphs(Recipe):
    """Most vertices have one way out. Few runs are possible, so they can be followed far."""

    def graph(self, choose: Choose, min_vertices: int = 1) -> nx.Graph:
        graph = nx.empty_graph(choose([size for size in self.vertices if size >= min_vertices]), nx.DiGraph)
        graph.add_edges_from((tail, self.way_out(choose, tail, len(graph))) for tail in graph)
        for _ in range(choose((0, 1, 1, 2))):
            graph.add_edge(choose(list(graph)), choose(list(graph)))
        return graph

    def way_out(self, choose: Choose, tail: int, size: int) -> int:
        return choose(range(size))


class _PathsIntoCycles(_OneWayGraphs):
    """One path that ends in a cycle, with a few short cuts: all particles fight for the same vertices."""

    def way_out(self, choose: Choose, tail: int, size: int) -> int:
        return tail + 1 if tail + 1 < size else choose(range(size))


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
    _Family(
        _OneWayGraphs(vertices=range(3, 8), particles=(2, 2, 3, 3, 4, 5)), range(6, 25), runs=20, cases=80
    ),
    _Family(
        _PathsIntoCycles(vertices=range(3, 7), particles=(2, 2, 3, 3, 4)), range(8, 25), runs=25, cases=160
    ),
    # Many vertices and particles.
    _Family(
        Recipe(vertices=range(7, 13), particles=(2, 3, 4, 6), other_edge=one_in(8)),
        range(2, 6),
        runs=200,
        cases=10,
    ),
)


def generated_cases(
    rules: Rules, effort: float, generator: random.Random, *, homes: bool = True
) -> list[list[Case]]:
    """Return the cases of each family."""
    groups = []
    for family in _FAMILIES:
        recipe, cases = replace(family.recipe, homes=(homes,)), []
        for _ in range(math.ceil(family.cases * effort)):
            model, t = recipe.model(generator.choice, rules), generator.choice(family.steps)
            cases.append(Case(model, t, family.runs, generated=True, max_states=_GENERATED_STATES))
        groups.append(cases)
    return groups


def interleaved(groups: list[list[Case]]) -> list[Case]:
    """Return all cases so that any stretch has some of each group, and a fault of any kind shows early.

    The longest walks come last: a fault that a short one shows is quicker to shrink.
    """
    placed = [
        ((case.t > _LONG_WALK, number / len(group)), case)
        for group in groups
        for number, case in enumerate(group)
    ]
    return [case for _, case in sorted(placed, key=lambda pair: pair[0])]
