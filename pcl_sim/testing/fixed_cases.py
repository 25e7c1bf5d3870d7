"""Fixed cases, each built so that one part of the rules decides the outcome.

Generated models reach these situations too, but seldom with the weight that shows a small bias.
Upper-case vertices are labelled.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import networkx as nx

from pcl_sim.testing.cases import LEAST_TRANSITIONS, Case
from pcl_theory import Model, Rules
from pcl_theory.strategies.recipes import class_name

# Without homes a jump can go anywhere, so the same walks branch far more.
_STATES_WITHOUT_HOMES = 10_000
_TRANSITIONS = 10_000  # for the law of a variant, at an effort of 1


def fixed_cases(rules: Rules, effort: float, *, homes: bool = True) -> list[list[Case]]:
    """Return the fixed cases under a rule set, by topic."""
    topics = [list(topic()) for topic in (_moves, _energies, _jumps, _late, _extremes)]
    if not homes:
        topics = [list(map(_without_homes, topic)) for topic in topics] + [list(_jumps_without_homes())]
    transitions = max(LEAST_TRANSITIONS, math.ceil(_TRANSITIONS * min(effort, 10)))

    def scaled(case: Case) -> Case:
        model, runs = case.model.replace(rules=rules), math.ceil(case.runs * effort)
        return replace(case, model=model, runs=runs, max_transitions=transitions)

    return [list(map(scaled, topic)) for topic in topics]


def _without_homes(case: Case) -> Case:
    starts = [case.model.vertices[site] for site in case.model.starts]
    return replace(case, model=case.model.replace(labels={}, starts=starts), max_states=_STATES_WITHOUT_HOMES)


def _model(edges: str, labels: str, **options: Any) -> Model:
    """Read "A-u u>v:3" as an edge, and an arc of weight 3; and "AB C" as the team of A and B against C."""
    graph = nx.DiGraph()
    for edge in edges.split():
        tail, link, head, weight = edge[0], edge[1], edge[2], float(edge[4:] or 1)
        graph.add_edge(tail, head, weight=weight)
        if link == "-":
            graph.add_edge(head, tail, weight=weight)
    classes = {home: team for team, homes in enumerate(labels.split()) for home in homes}
    return Model(graph, {home: class_name(classes[home]) for home in sorted(classes)}, **options)


def _moves() -> Iterator[Case]:
    # Only the random move enters a rival's home, so these count it: λ itself, and λ near each end.
    for lam in ("1/2", "49/50", "1/50"):
        yield Case(_model("A-B:50 A-u B-v", "A B", lam=lam), 1, 4000)
    yield Case(_model("A-B:4 A-u B-v u-v", "A B"), 1, 4000)
    # Two particles with the same choice, to be made independently.
    yield Case(_model("u-v u-w A-v B-w", "A B", starts="uu"), 1, 3000)
    # Levels, not counts, against weights: C's starts make the levels on u and v unequal.
    yield Case(_model("A>u A>v:2 A>A:0.5 B>B C>C u>u v>v", "A B C", lam=1, starts="Auu"), 1, 4000)
    yield Case(_model("A-u A-v B>u u>B", "A B", lam=1, delta="1/100"), 7, 2000)
    # A's one choice, at each of the first steps, must see where B arrived in the step before.
    for wait in range(1, 5):
        mine, rivals = ("A" + "abcd"[:wait], "B" + "pqr"[: wait - 1] + "u")
        tracks = " ".join(f"{tail}>{head}" for track in (mine, rivals) for tail, head in pairwise(track))
        yield Case(_model(f"{tracks} {mine[-1]}>u {mine[-1]}>v", "A B", lam=1), wait + 1, 500)
    # Every neighbour is another's home, so the weighted random row stands in; the next step shows where.
    yield Case(_model("A>B A>C:3 B>u C>v", "A B C", lam="9/10", delta="1/10"), 2, 1500)
    # A team-mate's home and counts.
    yield Case(_model("A-B A-u A-v B-u C-v", "AB C", lam="9/10", starts="AuC"), 2, 2000)


def _energies() -> Iterator[Case]:
    # A gains on the first vertices of a track, then loses on B's home until it jumps.
    for delta in ("7/100", "1/10", "1/6", "3/10", "4999/10000"):
        yield Case(_model("A>B B>B u>u", "A B", delta=delta, starts="uB"), 3, 4)
        yield Case(_model("A>u u>v v>B B>B", "A B", delta=delta), 28, 40)
        yield Case(_model("u>B B>B A>v v>B", "A B", delta=delta, starts="uB"), 20, 40)
    # The paper's parameters, for long enough that particles jump.
    yield Case(_model("A-u u-B", "A B"), 24, 400)
    yield Case(_model("A-u u-v v-B", "A B"), 12, 600)


def _jumps() -> Iterator[Case]:
    # A comes to own vertices with unequal counts, degrees and distances, and is then exhausted on B's home.
    yield Case(_model("A>u u>v v>w w>B B>B x>u:5 x>v", "A B", delta=1, starts="uB"), 4, 4000)
    yield Case(_model("A>u u>v v>u v>B B>B", "A B", delta=1, lam=0), 7, 1500)
    # Team-mates' homes and territory, and a vertex that a rival takes over.
    yield Case(_model("A>u u>C B>v v>C C>C", "AB C", delta=1), 4, 1500)
    yield Case(_model("A>u u>B B>v v>v v>u u>u", "A B", delta="1/2", lam=0), 7, 1000)
    # A jump that loses. It takes two arrivals in one column, so only shared teams can cause it.
    yield Case(_model("A>w u>B B>x C>x x>u", "A BC", delta=1, starts="uBC"), 7, 100)
    # A loses u to B and wins it back; then it jumps, and u must count once.
    yield Case(_model("A>u u>B B>u u>x x>x", "A B", delta=1, lam=0, starts="uB"), 8, 1500)


def _jumps_without_homes() -> Iterator[Case]:
    # The particles tie wherever they go, so they own nothing; any vertex is then as likely as the next.
    yield Case(_model("u>v v>v w>v:5 x>x", "", delta=1, starts="uu"), 2, 3000)
    yield Case(_model("u>v v>w w>w x>u", "", delta="1/4", starts="uu"), 4, 1500)
    # Each owns only its start when it is exhausted.
    yield Case(_model("u>w v>w w>w x>x", "", delta=1, starts="uv"), 3, 500)


def _late() -> Iterator[Case]:
    # B keeps taking u from A, so A's level there falls, and its choice changes, up to the last step.
    for t, runs in ((200, 200), (500, 40)):
        yield Case(_model("A-u:0.4 A-v B-u", "A B", lam=1), t, runs)
    # Both spend their energy on C's home until step 400. Only then does B take u, just before A chooses.
    choice = "A>n n>o o>p p>q q>r r>s s>u:2 s>v B>u C>C"
    yield Case(_model(choice, "A B C", lam="9/10", delta="1/1200", starts="CCC"), 408, 100)
    # A spends its energy on B's home until step 200, and then wins the territory of its second jump.
    yield Case(_model("A>u u>v v>B B>B", "A B", delta="1/400", starts="BB"), 210, 20)
    # Without homes energy is no clock, so the particles follow a track: the second avoids the first's choice.
    track = nx.path_graph(69, nx.DiGraph)
    track.add_edges_from([(68, "u"), (68, "v")])
    yield Case(Model(track, {6: "red", 0: "blue"}, lam=1, delta="1/1000"), 69, 100)


def _extremes() -> Iterator[Case]:
    # Counts past one byte; a long walk whose choices still matter; many neighbours; many particles.
    yield Case(_model("A>u B>v u>u v>u", "A B", delta="1/1000"), 300, 2)
    yield Case(_model("A-u A-v", "A", lam=1), 80, 100)
    yield Case(_model("A-u A-v B>u u>B", "A B", lam=1, delta="1/100"), 30, 300)
    # A's one choice comes late, when B has been on u for 30 steps.
    track = nx.path_graph(31, nx.DiGraph)
    track.add_edges_from([(30, "u"), (30, "v"), ("B", "u")])
    yield Case(Model(track, {0: "red", "B": "blue"}, lam=1, delta="1/1000"), 31, 300)
    hub = nx.star_graph(70)
    nx.set_edge_attributes(hub, {(0, leaf): 1 + leaf % 3 for leaf in range(1, 71)}, "weight")
    yield Case(Model(hub, {0: "red", 70: "blue"}), 1, 2500)
    ring = nx.cycle_graph(24, nx.DiGraph)
    yield Case(Model(ring, {2 * k: k % 5 for k in range(10)}, delta="1/25"), 4, 20)
    # Weights far from 1, and vertices whose names are not their places.
    for scale in (1e-6, 1e9):
        yield Case(_model(f"A-u:{scale} A-v:{2 * scale} A-B:{scale} B-v:{scale}", "A B"), 2, 500)
    yield Case(Model(nx.path_graph([3, 0, 4, 1, 2]), {2: "red", 3: "blue"}, delta="1/2"), 4, 300)
