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
    # Twins have the same other neighbours: without themselves if they are not joined, with them if they are.
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for vertex, role in candidates.items():
        heads, tails = frozenset(out_of[vertex]), frozenset(into[vertex])
        alike[role, heads - {vertex}, tails - {vertex}].append(vertex)
        alike[role, heads | {vertex}, tails | {vertex}, "joined"].append(vertex)
    found = []
    for vertices in alike.values():
        classes: list[list[int]] = []
        for vertex in vertices:
            own = (c for c in classes if all(_exchangeable(rows, c[0], vertex) for rows in (out_of, into)))
            if twins := next(own, None):
                twins.append(vertex)
            else:
                classes.append([vertex])
        found += [twins for twins in classes if len(twins) > 1]
    return sorted(found)


def _exchangeable(rows: Weights, first: int, second: int) -> bool:
    exchanged = {first: second, second: first}
    return {exchanged.get(other, other): weight for other, weight in rows[first].items()} == rows[second]
