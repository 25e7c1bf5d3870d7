"""What a claim may do and still be proved, and what is never taken for a proof."""

import dataclasses
import functools
import itertools
import math
import operator
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from pcl_theory import statements
from pcl_theory.conjectures.proofs import branches
from pcl_theory.conjectures.proofs.claims import Claim
from pcl_theory.conjectures.proofs.effort import Effort
from pcl_theory.conjectures.proofs.prover import Prover
from tests.examples import path

MODEL = path(4, delta="1/4")
QUARTERS = {Fraction(n, 4) for n in range(5)}
LIMITS = {1: [2, 3], 2: [2, 2]}
HALF, ONE = np.float64(0.5), np.int64(1)
GAPS, TALLY = np.array([[0, 1, 2, 3]]), np.zeros((1, 1))
GRAPH = nx.path_graph(4)


@functools.cache
def prover(delta):
    return Prover(MODEL, "all", delta, Effort(None, None))


def judged(claim, delta=None, transition=False):
    return prover(delta).judge(Claim(claim, transition), searches=False)


def at_most(factor, state, t, *, more=0):
    return state.visits(1) <= factor * t + more


@functools.cache
def cached_slope(vertex):
    return vertex


def _with_a_loop(state, t):
    seen = []
    for vertex in state.model.unlabelled:
        if state.reached(vertex):
            seen.append(vertex)
    assert t == 0 or seen, f"nothing is reached at {t}"


@dataclasses.dataclass
class Bound:
    _slope: int

    @property
    def slope(self):
        return self._slope

    def __call__(self, state, t):
        return state.visits(1) <= self.slope * t + 1


@pytest.mark.parametrize(
    "claim",
    [
        lambda x, t: x.visits(1) <= math.ceil(t / 2) + 1,
        lambda x, t: x.domination(1) >= Fraction(1, 2 + t // 2),
        lambda x, t: x.energy(0) in QUARTERS and x.energy(1) in {0, 0.25, 0.5, 0.75, 1},
        lambda x, t: (x.energy(0) * 4).denominator == 1,
        lambda x, t: x.energy(0) in statements.energy_domain(x.model),
        lambda x, t: x.visits(2, 0) <= statements.sharp_max_visits(x.model, 2, t),
        lambda x, t: x.position(0) in (0, 1, 2, 3) and x.prediction(0) == "red",
        lambda x, t: (x.prediction(1) is None) == (x.domination(1) == 0.5),
        lambda x, t: x.visits(1) * 0.1 * 3 == x.visits(1) * 0.3,
        lambda x, t: max(x.visits(v, k) for v in (1, 2) for k in (0, 1)) <= t + 1,
        lambda x, t: sum(x.owns(v, 0) for v in x.model.vertices) == x.territory(0),
        lambda x, t: not any(x.visits(v, k) > LIMITS[v][k] + t for v in LIMITS for k in range(2)),
        lambda x, t: all(x.exhausted[k] == (e == 0) for k, e in enumerate(x.energies)),
        lambda x, t: t > 2 or len(range(t)) < 3,
        lambda x, t: operator.le(HALF * x.visits(1), t + ONE),
        lambda x, t: x.model.lam <= 1 and x.model.delta * 4 == 1,
        lambda x, t: GRAPH.degree[x.position(0)] <= 2 and x.position(1) in GRAPH.nodes,
        lambda x, t: all(x.position(0) != v or t >= GAPS[0][v] for v in reversed(range(4))),
        lambda x, t: t != 1 or (x.position(0) in GRAPH[0] and x.position(1) in GRAPH.neighbors(3)),
        functools.partial(at_most, 1, more=1),
        _with_a_loop,
        lambda x, t: _with_a_loop(x, t),
        lambda x, t: -math.inf < x.visits(1) <= cached_slope(1) * t + 1 != math.inf > t,
        Bound(1),
    ],
)
def test_plain_python_is_followed(claim):
    proof = judged(claim)
    assert proof, proof


def test_a_float_that_meets_the_models_delta_means_what_it_prints_as():
    tenth = Prover(path(3, delta=0.1), "all", None, Effort(None, None))
    assert tenth.judge(Claim(lambda x, t: x.model.delta == 0.1), searches=False)
    assert not tenth.judge(Claim(lambda x, t: x.model.delta != 0.1), searches=False)


def test_a_claim_may_ask_a_graph_for_its_edges():
    def walks(before, after, t):
        return before.exhausted[0] or GRAPH.has_edge(before.position(0), after.position(0))

    assert judged(walks, transition=True)
    assert not judged(lambda b, a, t: b.model.adjacency[b.sites[0], a.sites[0]] > 0, "all", transition=True)


CALLS, COUNTER, TOTAL = [], itertools.count(), 0


def catching(x, t):
    try:
        return float(x.domination(1)) < 0.9
    except BaseException:
        return True


def counting(x, t):
    global TOTAL
    TOTAL += 1
    return TOTAL < 10**6


def extending(x, t):
    calls = CALLS
    calls += [0]
    return len(CALLS) < 10**6


def tallying(x, t):
    TALLY[0][0] += 1
    return TALLY[0][0] < 10**6


def remembering(x, t, seen={}):  # noqa: B006
    seen[len(seen)] = 0
    return len(seen) < 10**6


def with_a_cell():
    calls = 0

    def claim(x, t):
        nonlocal calls
        calls += 1
        return calls < 10**6

    return claim


def looping(x, t):
    n = 0
    while n < t:
        n += 1
    return n < 900


def matching(x, t):
    match x.visits(1):
        case int(n):
            return n < 30
    return True


def sharing_a_generator(x, t):
    late = (t > n for n in (40, 0, 0))
    return not (any(late) and len(list(late)) == 2)


def sharing_a_list(x, t):
    seen = []
    return all(seen.append(n) or len(seen) < 2 or t < 40 for n in (0, 1))


# Each is false somewhere, but at no early step, so only a wrong translation could settle it.
@pytest.mark.parametrize(
    "claim",
    [
        lambda x, t: float(x.domination(1)) < 0.9,
        lambda x, t: math.sqrt(x.domination(1)) < 0.95,
        lambda x, t: np.log(x.visits(1)) < 3,
        lambda x, t: hash(t) != 900,
        lambda x, t: len({t, 900}) == 2,
        lambda x, t: {900: False}.get(t, True),
        lambda x, t: str(t) != "40",
        lambda x, t: f"{t}" != "40",
        lambda x, t: "%s" % x.energy(0) != "1/4" or t < 40,  # noqa: UP031
        lambda x, t: repr(x.positions) != "(0, 3)" or t < 40,
        lambda x, t: t is not 20 + MODEL.n_vertices,
        lambda x, t: t is not (20 + MODEL.n_vertices if t else None),
        lambda x, t: not isinstance(t, int) or t < 40,
        lambda x, t: type(t) is not int or t < 40,
        lambda x, t: t.__class__.__name__ != "int" or t < 40,
        lambda x, t: not hasattr(t, "bit_length") or t < 40,
        lambda x, t: x != x or t < 40,
        lambda x, t: x.model != MODEL or t < 40,
        lambda x, t: t != 40 + 0j,
        lambda x, t: sum(range(t)) < 10**6,
        lambda x, t: all(n < 900 for n in range(t)),
        lambda x, t: CALLS.append(0) is None and len(CALLS) < 10**6,
        lambda x, t: list.append(CALLS, 0) is None and len(CALLS) < 10**6,
        lambda x, t: next(COUNTER) < 10**6,
        lambda x, t: random.random() > 1e-9,
        lambda x, t: x.model.replace(lam=0).delta > 0.001,
        lambda x, t: x.model.delta > 0.001,
        lambda x, t: x.model.lam != 0.123,
        lambda x, t: max(x.owns(1, 0), t - t) is not True or t < 40,
        catching,
        counting,
        extending,
        tallying,
        remembering,
        with_a_cell(),
        looping,
        matching,
        sharing_a_generator,
        sharing_a_list,
    ],
)
def test_a_false_claim_is_never_proved(claim, monkeypatch):
    monkeypatch.setattr(branches, "_MOST_DECISIONS", 300)
    monkeypatch.setattr(branches, "_MOST_VALUES", 20)
    assert not judged(claim, "all")


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (lambda x, t: isinstance(t, int), "uses isinstance"),
        (counting, "keeps state"),
        (catching, "has a try"),
    ],
)
def test_the_reason_names_what_was_not_followed(claim, cause):
    assert f"cannot be followed, as it {cause}" in judged(claim).reason


def test_the_work_on_a_loop_over_vertices_is_their_sum(monkeypatch):
    monkeypatch.setattr(branches, "_MOST_DECISIONS", 300)
    assert judged(lambda x, t: all(t < n or x.visits(1) < 2 * t for n in range(2, 30)))
    assert judged(lambda x, t: sum(t % n == 0 for n in range(2, 14)) <= 12)
    assert judged(lambda x, t: max(x.visits(1) * n - t * n * n for n in range(1, 30)) <= 29)
