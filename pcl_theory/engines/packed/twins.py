"""Twins: unlabelled vertices that can be exchanged without changing the graph, the start or the question.

States that differ by such exchanges have the same future, so the solver keeps one of them: the one in which
each class of twins has its rows in decreasing order. docs/solver.md has the proof.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from fractions import Fraction

Weights = Mapping[int, Mapping[int, Fraction]]
"""For each vertex, the weight of its arc to each other one."""


def twin_classes(out_of: Weights, candidates: Mapping[int, Hashable]) -> list[list[int]]:
    """Return the classes of two or more twins among the `candidates`; twins must have equal values there."""
    into: dict[int, dict[int, Fraction]] = defaultdict(dict)
    for tail, row in out_of.items():
        for head, weight in row.items():
            into[head][tail] = weight
    # Twins have equal rows once each is given a loop as heavy as the arc between them, or none. Sums of
    # hashes try each such weight in constant time; they only narrow down what is then compared exactly.
    alike: dict[tuple[Hashable, ...], list[int]] = defaultdict(list)
    for vertex, role in candidates.items():
        rows = [{other: w for other, w in own[vertex].items() if other != vertex} for own in (out_of, into)]
        sums = [sum(map(hash, row.items())) for row in rows]
        for between in {None, *rows[0].values()}:
            loop = hash((vertex, between)) if between else 0
            alike[between, role, out_of[vertex].get(vertex), sums[0] + loop, sums[1] + loop].append(vertex)
    found = []
    for key, vertices in alike.items():
        classes: list[list[int]] = []
        for vertex in vertices:
            # Sums can collide, and twins must be found under the weight between them alone.
            joined = (c for c in classes if out_of[c[0]].get(vertex) == key[0])
            own = (c for c in joined if all(_exchangeable(rows, c[0], vertex) for rows in (out_of, into)))
            if twins := next(own, None):
                twins.append(vertex)
            else:
                classes.append([vertex])
        found += [twins for twins in classes if len(twins) > 1]
    return sorted(found)


def _exchangeable(rows: Weights, first: int, second: int) -> bool:
    exchanged = {first: second, second: first}
    return {exchanged.get(other, other): weight for other, weight in rows[first].items()} == rows[second]
