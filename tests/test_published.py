"""The published models of the manual, against their laws in closed form."""

import itertools
import math
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

from pcl_sim import compare, simulate
from pcl_theory import Distribution, Model, chain, solve


@pytest.fixture(scope="module")
def page():
    text, names = (Path(__file__).parents[1] / "docs/published.md").read_text("utf-8"), {}
    for block in re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if re.search("^(class|import) ", block, re.MULTILINE):
            exec(block, names)
    return SimpleNamespace(**names)


def rising(base, terms):
    return math.prod(range(base, base + terms))


def dirichlet_multinomial(balls, draws):
    """The law of the urn's contents, as rows of one count."""
    law = {}
    for gains in itertools.product(range(draws + 1), repeat=len(balls)):
        if sum(gains) == draws:
            orders = math.factorial(draws) // math.prod(map(math.factorial, gains))
            chance = Fraction(orders * math.prod(map(rising, balls, gains)), rising(sum(balls), draws))
            law[tuple((ball + gain,) for ball, gain in zip(balls, gains, strict=True))] = chance
    return law


@pytest.mark.parametrize(("colours", "draws"), [(2, 9), (3, 6), (4, 4)])
def test_the_urn_is_dirichlet_multinomial(page, colours, draws):
    model, leaves = (
        Model(nx.star_graph(colours), {0: "urn"}, lam=1, dynamics=page.Reinforced()),
        range(1, colours + 1),
    )
    law = dirichlet_multinomial([1] * colours, draws)
    assert dict(solve(model, 2 * draws).joint_visits(leaves)) == law
    sample = simulate(model, 2 * draws, runs=20_000, seed=0)
    assert compare(Distribution(law), sample.joint_visits(leaves), alpha=1e-6)


def test_a_long_urn_is_uniform(page):
    model = Model(nx.star_graph(2), {0: "urn"}, lam=1, dynamics=page.Reinforced())
    law = Distribution(dict.fromkeys(range(1, 502), Fraction(1, 501)))
    assert compare(law, simulate(model, 1000, runs=5000, seed=0).visits(1), alpha=1e-6)


def test_the_vertex_reinforced_walk_on_a_complete_graph_is_an_urn(page):
    model = Model(np.ones((3, 3)), {}, starts=[0], lam=1, dynamics=page.Reinforced())
    assert dict(solve(model, 7).joint_visits()) == dirichlet_multinomial([2, 1, 1], 7)


@pytest.mark.parametrize("is_variant", [False, True])
def test_without_preference_the_counts_are_independent_binomials(page, is_variant):
    n, t, dynamics = 4, 6, page.Reinforced() if is_variant else None
    model = Model(np.ones((n, n)), {0: "red", 1: "blue"}, lam=0, delta="1/100", dynamics=dynamics)
    binomial = [Fraction(math.comb(t, k) * (n - 1) ** (t - k), n**t) for k in range(t + 1)]
    pairs = itertools.product(range(t + 1), repeat=2)
    assert dict(solve(model, t).joint_visits([2])) == {
        ((j + 1, k + 1),): binomial[j] * binomial[k] for j, k in pairs
    }


def test_the_edge_reinforced_walk_has_its_formula(page):
    graph, t, law = nx.lollipop_graph(3, 1), 6, Counter()
    paths = [(0,)]
    for _ in range(t):
        paths = [(*path, head) for path in paths for head in graph[path[-1]]]
    for path in paths:
        edges = tuple(sorted(tuple(sorted(edge)) for edge in itertools.pairwise(path)))
        departures = ((v, i) for v, times in Counter(path[:-1]).items() for i in range(times))
        law[edges, path[-1]] += Fraction(
            math.prod(map(math.factorial, Counter(edges).values())),
            math.prod(graph.degree(v) + (v != 0) + 2 * i for v, i in departures),
        )
    model = Model(graph, {}, starts=[0], dynamics=page.EdgeReinforced())
    exact, simulated = (
        result.law(lambda state: (state.memory, state.position(0)))
        for result in (solve(model, t), simulate(model, t, runs=5000, seed=0))
    )
    assert dict(exact) == law
    assert compare(exact, simulated, alpha=1e-6)


def test_cooperation_takes_its_first_turns_as_worked_by_hand(page):
    """On A–u–B, red raises u to 3/5 and moves there; blue levels it, so moves too; red then picks a home."""
    model = Model(nx.path_graph(3), {0: "red", 2: "blue"}, lam=0.5, delta=0.1, dynamics=page.Cooperation())
    [(first, _)] = chain.successors(chain.initial_state(model))
    assert (first.memory.levels[1], first.memory.strengths) == (
        (Fraction(3, 5), Fraction(2, 5)),
        (Fraction(3, 5), 1),
    )
    [(second, _)] = chain.successors(first)
    assert (second.memory.levels[1], second.memory.places) == ((0.5, 0.5), (1, 1))
    law = solve(model, 3).law(lambda state: (state.memory.places[0], state.memory.strengths[0]))
    assert dict(law) == {(0, 1): Fraction(3, 4), (1, 0): Fraction(1, 4)}
