"""What every graph reader returns: edges in arrays, so that a large file never becomes Python objects."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import counted, fault, option, warn
from pcl_sim.files.numerals import Weight
from pcl_theory.problem.graph import Arcs
from pcl_theory.problem.numbers import as_fraction

if TYPE_CHECKING:
    import networkx as nx

MOST_VERTICES = 20_000_000


@dataclass(frozen=True)
class Edges:
    """Edge e joins ``vertices[tails[e]]`` to ``vertices[heads[e]]``.

    In a `multigraph` repeats are meant. `timed` says that the weights look like times.
    """

    vertices: Sequence[Hashable]
    tails: np.ndarray
    heads: np.ndarray
    weights: np.ndarray
    directed: bool
    multigraph: bool = False
    timed: bool = False
    lines: Sequence[int] = ()
    attributes: Sequence[Mapping[str, Any]] = ()

    def merged(self, path: PathLike, repeats: str | None) -> "Edges":
        """Return each edge once. Repeats with equal weights count once, unless `repeats` says otherwise."""
        low, high = self.tails, self.heads
        if not self.directed:
            low, high = np.minimum(low, high), np.maximum(low, high)
        keys = low.astype(np.int64) * len(self.vertices) + high
        order = np.argsort(keys, kind="stable")
        new = np.diff(keys[order], prepend=-1) != 0
        firsts, weights = np.flatnonzero(new), self.weights[order]
        if len(firsts) < len(order):
            weights = self._one_weight_each(path, repeats, order, new)
        if self.timed:
            warn(path, f"{_times_remedy()}, or else name their column with {option('weight')}")
        kept = order[firsts]
        return replace(self, tails=low[kept], heads=high[kept], weights=weights, lines=())

    def _one_weight_each(
        self, path: PathLike, repeats: str | None, order: np.ndarray, new: np.ndarray
    ) -> np.ndarray:
        firsts, weights = np.flatnonzero(new), self.weights[order]
        if repeats == "sum" or (self.multigraph and repeats is None):
            exact = {weight: as_fraction(weight, "a weight") for weight in set(weights.tolist())}
            sums = np.add.reduceat(np.array([exact[weight] for weight in weights.tolist()]), firsts)
            return weight_array([float(w) if w.denominator == 1 and w < 2**53 else w for w in sums])
        if repeats == "max":
            return np.maximum.reduceat(weights, firsts)
        others = [option("repeated_edges", "sum")]
        if not self.directed and (np.diff(self.tails[order])[~new[1:]] != 0).any():
            others.append(option("directed", True))
        for place in np.flatnonzero(~new[1:] & (weights[1:] != weights[:-1])):
            if as_fraction(weights[place]) != as_fraction(weights[place + 1]):
                edge = order[place + 1]
                remedy = f"give {' or '.join([option('repeated_edges', 'max'), *others])}"
                raise fault(
                    path,
                    f"the edge from {self.vertices[self.tails[edge]]} to {self.vertices[self.heads[edge]]} "
                    f"is listed with the weights {weights[place]} and {weights[place + 1]}; "
                    f"{_times_remedy() if self.timed else remedy}",
                    self.lines[edge] if self.lines else None,
                )
        if repeats is None:
            repeated = counted(int((new[:-1] & ~new[1:]).sum()), "repeated edge")
            warn(path, f"counted {repeated} once; otherwise give {' or '.join(others)}")
        return weights[firsts]

    def arcs(self) -> Arcs:
        """Return the graph as a `Model` holds it."""
        tails, heads, weights = self.tails, self.heads, self.weights
        if not self.directed:
            back = tails != heads
            tails, heads = np.concatenate([heads[back], tails]), np.concatenate([tails[back], heads])
            weights = np.concatenate([weights[back], weights])
        order = np.argsort(tails, kind="stable")
        indptr = np.concatenate([[0], np.cumsum(np.bincount(tails, minlength=len(self.vertices)))])
        return Arcs(tuple(self.vertices), indptr, heads[order].astype(np.int64), weights[order])

    def networkx(self) -> "nx.Graph":
        """Return the graph as a networkx Graph or DiGraph."""
        import networkx as nx

        graph = nx.DiGraph() if self.directed else nx.Graph()
        names = self.vertices
        graph.add_nodes_from(zip(names, self.attributes, strict=True) if self.attributes else names)
        edges = zip(self.tails.tolist(), self.heads.tolist(), self.weights.tolist(), strict=True)
        graph.add_weighted_edges_from((names[tail], names[head], weight) for tail, head, weight in edges)
        return graph


def _times_remedy() -> str:
    return f"the weights look like times; if they are, give {option('unweighted', True)}"


def weight_array(weights: Sequence[Weight]) -> np.ndarray:
    """Return floats, or objects if a weight needs a Fraction to stay exact."""
    return np.array(weights, dtype=object if Fraction in set(map(type, weights)) else float)


def check_size(path: PathLike, n_vertices: int) -> None:
    """Refuse a declared size that would fill the memory."""
    if n_vertices > MOST_VERTICES:
        raise fault(path, f"it declares {n_vertices:,} vertices; at most {MOST_VERTICES:,} can be read")
