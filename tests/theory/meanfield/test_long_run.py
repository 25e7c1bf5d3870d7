"""The mean field, against cases solved by hand and against the readable chain."""

import dataclasses
import json
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy

from benchmarks.gallery.dynamics import LocalCostly, LocalLambda, LocalPower, Power, SharedTies, Urn
from pcl_sim import limit_shares, simulate
from pcl_theory import Model, Rules, chain, long_run, solve
from pcl_theory.chain.equations import next_energy
from pcl_theory.meanfield import frozen, search, stability, stationary
from pcl_theory.statements import energy_domain
from tests.examples import every_rule_set, path, tangle, triangles, variant


def arcs(*triples):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(triples)
    return graph


@pytest.mark.parametrize(
    "graph",
    [nx.karate_club_graph(), nx.star_graph(4), nx.gnm_random_graph(80, 400, seed=1)],
    ids=["weighted", "periodic", "iterative"],
)
def test_a_lone_random_walker_visits_in_proportion_to_degree(graph):
    [limit] = long_run(Model(graph, {1: "red"}, lam=0), searches=2)
    degrees = np.array([degree for _, degree in graph.degree(weight="weight")])
    assert limit.visit_shares[:, 0] == pytest.approx(degrees / degrees.sum(), abs=1e-11)
    assert (limit.levels == 1).all()


def test_two_particles_with_unequal_levels_solved_by_hand():
    # Δ = 1 and a jump home. Blue never owns u, so it alternates B, u: its share of u is 1/2. Red owns u
    # and stays there with probability 1/2, or else is home after 1 (3/8) or 2 (1/8) more steps: a cycle has
    # 2 visits to u and 5/4 elsewhere, a share of 8/13. So red's level is (8/13) / (8/13 + 1/2) = 16/29.
    graph = arcs(("A", "u", 1), ("B", "u", 1), ("u", "u", 4), ("u", "A", 3), ("u", "B", 1))
    model = Model(graph, {"A": "red", "B": "blue"}, lam=0, delta=1, rules=Rules(reanimation="home"))
    red, blue = (limit for limit in long_run(model, searches=6) if limit.stable)
    assert red.domination("u") == pytest.approx(16 / 29, abs=1e-10)
    assert red.visit_shares[1] == pytest.approx([8 / 13, 1 / 2], abs=1e-10)
    # With the roles exchanged blue's cycle has 2 + 7/4 steps, a share of 8/15.
    assert blue.team_domination("u", "blue") == pytest.approx(16 / 31, abs=1e-10)
    assert (red.owners, blue.owners) == ((0, 0, 1), (0, 1, 1))


def test_a_preferential_case_solved_by_hand():
    # Red goes from A to u or A in the ratio x : 1, for its level x on u, and then back: a share of
    # x/(2x + 1). Blue always goes from B to u, and back: 1/2. x = 2x/(4x + 1) gives 1/4, and F′ = 1/2.
    graph = arcs(("A", "u", 1), ("A", "A", 1), ("B", "u", 1), ("u", "A", 1), ("u", "B", 1))
    limit = long_run(Model(graph, {"A": "red", "B": "blue"}, lam=1), searches=4)[0]
    assert limit.levels[1] == pytest.approx([1 / 4, 3 / 4], abs=1e-9)
    assert (limit.stability, limit.eigenvalue) == ("stable", pytest.approx(1 / 2, abs=1e-4))


def readable_shares(model, limit, particle, energies=None):
    """Visit shares from the equations themselves, on exact energies, with counts that have these levels."""
    visits = {v: [1 + round(1e12 * x) for x in limit.levels[model.index(v)]] for v in model.unlabelled}
    state = chain.make_state(model, visits=visits)
    places = [
        (site, energy) for site in range(model.n_vertices) for energy in energies or energy_domain(model)
    ]
    matrix = np.zeros((len(places),) * 2)
    for row, (site, energy) in enumerate(places):
        here = dataclasses.replace(state, exhausted=(energy == 0,) * model.n_particles)
        for head, chance in chain.move_law(here, particle, site=site).items():
            owns = chain.owner(model, state.counts, head) == model.columns[particle]
            matrix[row, places.index((head, next_energy(model, energy, owns)))] += float(chance)
    law = np.linalg.matrix_power((matrix + np.eye(len(places))) / 2, 2**20)[0]
    return law.reshape(model.n_vertices, -1).sum(axis=1)


@every_rule_set
def test_limits_reproduce_themselves_under_the_readable_chain(rules):
    model = tangle(rules=rules)
    limit = long_run(model, searches=1)[0]
    assert limit.stable
    assert limit.residual < 1e-9
    shares = np.column_stack([readable_shares(model, limit, k) for k in range(3)])
    assert limit.visit_shares == pytest.approx(shares, abs=1e-8)
    rates = (shares @ np.eye(model.n_columns)[list(model.columns)])[1:3]
    assert limit.levels[1:3] == pytest.approx(rates / rates.sum(axis=1, keepdims=True), abs=1e-8)


@pytest.mark.parametrize(
    "dynamics", [LocalPower(), LocalPower(0.5), LocalLambda(), LocalCostly(), SharedTies()]
)
def test_a_variants_limit_reproduces_itself_and_is_where_its_runs_go(dynamics):
    model = triangles(delta="1/5", dynamics=dynamics)
    limits = long_run(model, searches=1)
    energies = [Fraction(tenths, 10) for tenths in range(11)]
    shares = np.column_stack([readable_shares(model, limits[0], k, energies) for k in range(2)])
    assert limits[0].visit_shares == pytest.approx(shares, abs=1e-8)
    assert limits[0].levels[1:5] == pytest.approx(shares[1:5] / shares[1:5].sum(axis=1)[:, None], abs=1e-8)
    sample = simulate(model, 200_000, runs=5, seed=0)
    assert limit_shares(sample, limits, tolerance=0.1).close_shares[0] >= 0.6


def test_the_solvers_for_large_models_agree_with_those_for_small_ones(monkeypatch):
    model = Model(nx.barbell_graph(4, 0), {0: "red", 7: "blue"})
    [small] = long_run(model, searches=1)
    monkeypatch.setattr(frozen, "_MOST_FACTORED_VERTICES", 0)
    monkeypatch.setattr(frozen, "_WIDEST_FACTORED_BAND", 0)
    monkeypatch.setattr(stability, "_LARGEST_DENSE", 0)
    [large] = long_run(model, searches=1)
    assert large.levels == pytest.approx(small.levels, abs=1e-9)
    assert large.eigenvalue == pytest.approx(small.eigenvalue, abs=1e-3)


def test_a_symmetric_path_has_two_mirrored_limits_and_a_tie_that_repels():
    first, second, tie = long_run(path(5), searches=12)
    assert (first.stability, second.stability, tie.stability) == ("stable", "stable", "unstable")
    assert first.levels == pytest.approx(second.levels[::-1, ::-1], abs=1e-8)
    assert (tie.tied, tie.owners[2], tie.predictions[2]) == ((2,), None, None)


def test_a_tie_that_attracts_is_listed_as_unresolved():
    weights = np.array([[0, 0, 1, 1], [0, 1, 0, 5], [1, 1, 0, 0], [5, 0, 1, 0]])
    model = Model(weights, {0: "red", 3: "blue"}, lam=0.9, delta=0.25, rules=Rules(reanimation="home"))
    limits = long_run(model, searches=1)
    [limit] = limits
    assert (limit.stability, limit.tied) == ("unresolved", (1, 2))
    assert limit.levels[1:3] == pytest.approx(0.5, abs=1e-7)
    assert "on a tie at 1, 2" in str(limits)


@pytest.mark.parametrize(("ties", "owner"), [("nobody", None), ("first", 0)])
def test_an_unreachable_vertex_keeps_its_initial_levels(ties, owner):
    graph = nx.barbell_graph(3, 0)
    graph.add_node("alone")
    model = Model(graph, {0: "red", 5: "blue"}, rules=Rules(ties=ties, reanimation="home"))
    limit = long_run(model, searches=2)[0]
    assert (limit.unreachable, limit.owners[6], limit.levels[6].tolist()) == (("alone",), owner, [0.5, 0.5])
    assert limit.levels[:6] == pytest.approx(
        long_run(triangles(rules=model.rules), searches=1)[0].levels, abs=1e-8
    )


def test_chance_chooses_among_sinks_and_a_transient_vertex_is_left_open():
    graph = arcs(("A", "u", 1), ("u", "x", 1), ("u", "y", 1), ("B", "B", 1))
    limits = long_run(Model(graph, {"A": "red", "B": "blue"}), searches=12)
    assert limits.trapped
    assert {limit.transient for limit in limits} == {("u", "x"), ("u", "y")}
    for limit in limits:
        assert np.isnan(limit.domination("u"))
        assert np.nanmax(limit.levels[2:4, 0]) == 1
    assert json.loads(json.dumps(limits.to_dict(), allow_nan=False))["limits"][0]["levels"][1] == [None, None]


def test_exhaustion_that_is_vanishingly_rare_does_no_harm():
    coarse, fine = (long_run(triangles(delta=Fraction(1, n)), searches=1)[0] for n in (50, 1000))
    assert fine.levels == pytest.approx(coarse.levels, abs=1e-6)


def test_a_large_chain_is_factored_to_the_same_law(monkeypatch):
    model = Model(nx.karate_club_graph(), {0: "red", 33: "blue"}, delta="1/4")
    [small] = long_run(model, searches=1)
    monkeypatch.setattr(stationary, "_SMALL_CHAIN", 0)
    assert long_run(model, searches=1)[0].levels == pytest.approx(small.levels, abs=1e-8)


def test_searches_that_do_not_converge_are_reported_and_not_listed(monkeypatch):
    monkeypatch.setattr(search, "_MOST_ITERATIONS", 0)
    monkeypatch.setattr(search, "_ROUNDS", 1)
    limits = long_run(triangles(), searches=2)
    assert (len(limits), limits.unresolved) == (0, {"the levels do not converge": 2})
    assert "Not resolved in 2 of them" in str(limits)


def test_guesses_seeds_and_progress():
    calls = []
    guess = [[1, 0], [9, 1], [9, 1], [1, 9], [0, 1]]
    [limit] = long_run(path(5), searches=0, guesses=[guess], progress=lambda *call: calls.append(call))
    assert (limit.predictions[2], calls) == ("red", [(1, 1)])
    assert long_run(path(5), searches=8).to_dict() == long_run(path(5), searches=8).to_dict()
    assert "may be incomplete" in str(long_run(path(2), searches=1))


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (path(lam=sympy.Symbol("x")), {}, "not a symbol"),
        (path(delta="1e-9"), {}, "the limit is 5,000,000"),
        (path(), {"searches": 0}, "at least 1"),
        (path(), {"searches": 10**9}, "the limit is 100,000"),
        (path(dynamics=Power()), {}, r"the dynamics Power.*, which replaces preferential_move"),
        (path(dynamics=Urn()), {}, r"the dynamics Urn\(\), whose attraction depends on more than the level"),
        (path(dynamics=variant(owns=lambda self, mine, rival: mine > rival + 1)), {}, "whose owns differs"),
        (path(dynamics=variant(recharge=lambda self, energy, *_: energy / 2)), {}, "whose recharge leads"),
        (Model(nx.path_graph(4), {}, starts=[0, 3]), {}, "long_run does not support particles without homes"),
        (path(), {"guesses": ["even"]}, "array of numbers"),
        (path(), {"guesses": [np.ones((2, 2))]}, "shape"),
        (path(), {"guesses": [-np.ones((5, 2))]}, "at least 0"),
    ],
)
def test_refusals(model, options, message):
    with pytest.raises(ValueError, match=message):
        long_run(model, **options)


def with_a_source(labels, **options):
    """The path A-u-v-B-C, and a vertex s that has an arc to u and none into it."""
    graph = nx.DiGraph(nx.path_graph("AuvBC"))
    graph.add_edge("s", "u")
    return Model(graph, labels, delta="1/4", **options)


def test_a_tied_start_that_no_arc_enters_keeps_its_levels():
    model = with_a_source({"A": "a", "B": "b", "C": "c"}, starts="ssC")
    levels = (Fraction(2, 5), Fraction(2, 5), Fraction(1, 5))
    assert solve(model, 5).law(lambda state: state.levels[-1]) == {levels: 1}
    limits = long_run(model, searches=3)
    assert limits
    for limit in limits:
        assert limit.levels[-1] == pytest.approx([0.4, 0.4, 0.2])
        assert (limit.unreachable, limit.owners[-1], limit.visit_shares[-1].any()) == (("s",), None, False)


def test_winning_ties_does_not_win_a_rivals_start_that_no_arc_enters():
    model = with_a_source({"A": "a", "B": "b"}, starts="As", rules=Rules(ties="first"))
    assert solve(model, 6).visits("s", 0) == {1: 1}
    limits = long_run(model, searches=4)
    assert limits
    assert all(limit.levels[-1].tolist() == [0, 1] for limit in limits)
