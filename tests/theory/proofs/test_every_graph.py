"""The errata's lemmas, proved by induction with the vertices left abstract: for every graph, t, λ and Δ.

An invariant speaks of any vertex. It is assumed of each vertex that a step names, and shown of one more.
"""

from typing import NamedTuple

import networkx as nx
import pytest
import z3
from hypothesis import given

from pcl_theory import Model, Rules, statements, strategies
from tests.examples import every_rule_set
from tests.theory.proofs.test_encoding import runs


class X(NamedTuple):
    t: object
    count: object
    sites: list
    energies: list


class AnyGraph:
    """One step of particles with these columns. Energy runs from 0 to 1, and any arc can be taken."""

    def __init__(self, columns, rules, homes=True, sort=None):
        sort = z3.DeclareSort("Vertex") if sort is None else sort
        self.columns, self.rules, self.particles = columns, rules, range(len(columns))
        self.arc, self.delta = z3.Function("arc", sort, sort, z3.BoolSort()), z3.Real("delta")
        self.starts, sites, arrivals, places = (
            [z3.Const(f"{name}{k}", sort) for k in self.particles] for name in ("start", "p", "next", "home")
        )
        self.homes, self.v = places if homes else [], z3.Const("v", sort)
        counts = z3.Function("N", sort, z3.IntSort(), z3.IntSort())
        self.initial = X(
            z3.IntVal(0),
            self.plus(lambda v, c: 1, self.starts),
            self.starts,
            [z3.Q(1, len(columns))] * len(columns),
        )
        self.before = X(z3.Int("t"), counts, sites, [z3.Real(f"E{k}") for k in self.particles])
        self.after = X(self.before.t + 1, self.plus(counts, arrivals), arrivals, [])
        self.facts = [self.delta > 0, z3.Distinct(places), self.before.t >= 0]
        self.moves, self.gains = [], []
        for k, energy in enumerate(self.before.energies):
            if rules.reanimation == "home":
                jump = arrivals[k] == (self.homes or self.starts)[k]
            else:  # without homes, one that owns nothing jumps anywhere
                jump = z3.Or(self.owns(self.before, arrivals[k], k), not homes)
            self.moves.append(z3.If(energy == 0, jump, self.arc(sites[k], arrivals[k])))
            self.gains.append(
                self.owns(self.after if rules.energy == "after" else self.before, arrivals[k], k)
            )
            moved = z3.If(self.gains[k], energy + self.delta, energy - self.delta)
            self.after.energies.append(z3.If(moved > 1, 1, z3.If(moved < 0, 0, moved)))

    def plus(self, count, sites):
        return lambda v, c: (
            count(v, c) + z3.Sum([z3.If(v == sites[k], 1, 0) for k in self.particles if self.columns[k] == c])
        )

    def labelled(self, v):
        return z3.Or([v == home for home in self.homes])

    def owns(self, x, v, k):
        own, first = self.columns[k], self.rules.ties == "first"
        leads = [x.count(v, own) + int(first and own < c) > x.count(v, c) for c in set(self.columns) - {own}]
        at_home = [v == home for home, c in zip(self.homes, self.columns, strict=False) if c == own]
        return z3.If(self.labelled(v), z3.Or(at_home), z3.And(leads))

    def proves(self, invariant, *facts):
        """Whether ``invariant(x, v, k)`` is inductive."""

        def holds(x, v):
            return z3.And([invariant(x, v, k) for k in self.particles])

        assumed = [holds(self.before, v) for v in (self.v, *self.before.sites, *self.after.sites)]
        base = follows(holds(self.initial, self.v), *self.facts, *facts)
        return base and follows(holds(self.after, self.v), *self.facts, *facts, *self.moves, *assumed)

    def pacing(self, wait):
        """Lemma 1, for a particle that cannot be on v before step ``wait(v, k)``."""

        def invariant(x, v, k):
            n, there, left = x.count(v, self.columns[k]), x.sites[k] == v, x.t - wait(v, k)
            paced = z3.If(self.arc(v, v), n - 2 <= left, 2 * (n - 2) + z3.If(there, 0, 1) <= left)
            spent = z3.Implies(x.energies[k] == 0, z3.Not(self.owns(x, x.sites[k], k)))
            return z3.And(
                z3.Or(self.labelled(v), z3.And(n >= 1, z3.Implies(there, n > 1), z3.Implies(n > 1, paced))),
                x.t >= wait(x.sites[k], k),
                x.energies[k] >= 0 if len(self.columns) > 1 else x.energies[k] == 1,
                z3.Implies(x.t == 0, x.energies[k] > 0),
                spent if self.rules.reanimation == "territory" else True,
            )

        return invariant


def follows(goal, *facts):
    solver = z3.SimpleSolver()
    solver.add(*facts, z3.Not(goal))
    result = solver.check()
    assert result != z3.unknown
    return result == z3.unsat


def assert_lemma1_just_where_claimed(classes, rules):
    model = Model(nx.path_graph(len(classes) + 1), dict(enumerate(classes)), rules=rules)
    graph = AnyGraph(model.columns, rules)
    lone = len(classes) == 1  # it never jumps, so no rule can break the lemma
    elsewhere = graph.pacing(lambda v, k: z3.If(v == graph.starts[k], 0, 1))
    assert graph.proves(elsewhere) == (statements.lemma1_applies(model) or lone)
    # Any d with these properties will do, so the distance does, cut off anywhere if it is infinite.
    d = z3.Function("d", graph.v.sort(), z3.IntSort(), z3.IntSort())
    distance = [
        z3.And(
            d(graph.starts[k], k) == 0,
            d(graph.homes[k], k) <= 2,
            z3.Implies(graph.arc(p, q), d(q, k) <= d(p, k) + 1),
        )
        for k, (p, q) in enumerate(zip(graph.before.sites, graph.after.sites, strict=True))
    ]
    assert graph.proves(graph.pacing(d), *distance) == (statements.sharp_lemma1_applies(model) or lone)


@every_rule_set
@pytest.mark.parametrize("classes", ["a", "ab", "aab"])
def test_lemma_1_is_inductive_under_just_the_rules_that_claim_it(classes, rules):
    assert_lemma1_just_where_claimed(classes, rules)


@pytest.mark.parametrize("classes", ["abcde", pytest.param("abcdefgh", marks=pytest.mark.deep)])
def test_lemma_1_for_more_particles(classes):
    assert_lemma1_just_where_claimed(classes, Rules())


def test_pacing_gives_lemma_1_in_each_form():
    n, t, d = z3.Ints("n t d")
    paced = [n >= 1, t >= 0, d >= 0, z3.Implies(n > 1, 2 * (n - 2) <= t - d)]
    assert follows(n <= (t + 2) / 2 + 1, *paced)  # z3 divides integers with a floor
    assert follows(n <= z3.If(t < d, 1, 2 + (t - d) / 2), *paced)
    assert follows(n <= 1 + (t + 1) / 2, d == 1, *paced)
    assert not follows(n <= (t + 1) / 2 + 1, t > 0, *paced)


@pytest.mark.parametrize("size", [1, 2, 3, 5, 8])
def test_bounds_on_the_counts_give_lemmas_3_and_4_and_remark_2(size):
    (own, *others), (own_most, *others_most) = z3.IntVector("n", size), z3.IntVector("M", size)
    within = [
        z3.And(n >= 1, n <= most) for n, most in zip([own, *others], [own_most, *others_most], strict=True)
    ]
    rest, rest_most = z3.Ints("m rest_most")
    sums = [rest == z3.Sum([z3.IntVal(0), *others]), rest_most == z3.Sum([z3.IntVal(0), *others_most])]
    lemma4 = z3.And(own >= 1, own <= own_most, rest >= size - 1, rest <= rest_most)
    assert follows(lemma4, *within, *sums)
    assert follows(own * (1 + rest_most) >= own + rest, lemma4)  # eqs. 32 and 34
    assert follows(own * (own_most + size - 1) <= own_most * (own + rest), lemma4)  # eq. 33


@every_rule_set
@pytest.mark.parametrize("homes", [True, False])
def test_lemma_2_and_the_count_for_all_rules(rules, homes):
    for columns in ([0], [0, 1], [0, 0, 1] if rules.teams == "shared" else [0, 1, 2]):
        graph = AnyGraph(columns, rules, homes)

        def counted(x, v, k, columns=columns):
            return x.count(v, columns[k]) <= 1 + columns.count(columns[k]) * (x.t + 1)

        assert graph.proves(counted)
        # E(0) is itself an origin. From an origin plus nΔ, the next energy is an end, or has n ± 1.
        origin, n = z3.Real("origin"), z3.Int("n")
        for before, after, gain in zip(graph.before.energies, graph.after.energies, graph.gains, strict=True):
            listed = z3.Or(
                after == 0, after == 1, *(after == origin + (n + s) * graph.delta for s in (1, -1))
            )
            assert follows(z3.And(listed, after >= 0, after <= 1), before == origin + n * graph.delta)
            if homes:  # what the tight form needs
                always_gains = follows(gain, before == 0, *graph.facts, *graph.moves)
                assert always_gains or len(set(columns)) < len(columns)


@given(runs(strategies.models(homes=None)).filter(lambda run: len(run) > 1))
def test_the_chains_steps_are_such_steps(run):
    model = run[0].model
    graph, (low, high) = (
        AnyGraph(model.columns, model.rules, bool(model.homes), z3.IntSort()),
        model.energy_range,
    )

    def equal(x, state):
        counts = [
            x.count(z3.IntVal(i), c) == n for i, row in enumerate(state.counts) for c, n in enumerate(row)
        ]
        values = [*state.sites, *((energy - low) / (high - low) for energy in state.energies)]
        return [*counts, *(term == value for term, value in zip(x.sites + x.energies, values, strict=True))]

    sites = range(model.n_vertices)
    solver = z3.Solver()
    solver.add([graph.arc(i, j) == (j in model.exact_weights(i)) for i in sites for j in sites])
    solver.add([a == b for a, b in zip(graph.homes + graph.starts, model.homes + model.starts, strict=True)])
    solver.add(graph.delta == model.delta / (high - low), *graph.facts, *graph.moves)
    solver.add(*equal(graph.initial, run[0]), *equal(graph.before, run[-2]), *equal(graph.after, run[-1]))
    assert solver.check() == z3.sat
