"""What every graph reader takes and returns. Edges are arrays, so a large file never becomes objects."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, warn
from pcl_sim.files.numerals import Weight
from pcl_sim.files.sheet import Column
from pcl_sim.files.source import TableOptions
from pcl_theory.display.text import counted
from pcl_theory.problem.errors import option
from pcl_theory.problem.graph import Arcs
from pcl_theory.problem.numbers import as_fraction

GraphFormat = Literal["edgelist", "matrix", "adjlist", "gml", "graphml", "gexf", "pajek", "mtx"]
Repeats = Literal["once", "sum", "max"]
if TYPE_CHECKING:
    import networkx as nx

MOST_VERTICES = 20_000_000


@dataclass(frozen=True)
class EdgeOptions(TableOptions):
    """What the user says about a graph; None is found from the file. See `read_graph`."""

    graph_format: str | None = None
    directed: bool | None = None
    unweighted: bool = False
    weight: Column | None = None
    edge_columns: Sequence[Column] | None = None
    repeated_edges: Repeats | None = None
    name_attribute: str | None = None
    network: str | int | None = None
    layer: str | int | None = None


@dataclass(frozen=True)
class Edges:
    """Edge e joins ``vertices[tails[e]]`` to ``vertices[heads[e]]``. A `multigraph` means its repeats."""

    vertices: Sequence[Hashable]
    tails: np.ndarray
    heads: np.ndarray
    weights: np.ndarray
    directed: bool
    multigraph: bool = False
    lines: Sequence[int | None] = ()
    attributes: Sequence[Mapping[str, Any]] = ()

    def merged(self, path: PathLike, repeats: str | None) -> "Edges":
        """Return each edge once. Repeats with equal weights count once, unless `repeats` says otherwise."""
        low, high = self.tails, self.heads
        if not self.directed:
            low, high = np.minimum(low, high), np.maximum(low, high)
        keys = low.astype(np.int64) * len(self.vertices) + high
        order = np.argsort(keys, kind="stable")
        new = np.diff(keys[order], prepend=-1) != 0
        kept = order[new]
        weights = self.weights[kept] if new.all() else self._one_weight_each(path, repeats, order, new)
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
                ends = f"{self.vertices[self.tails[edge]]} to {self.vertices[self.heads[edge]]}"
                cause = f"the edge from {ends} has the weights {weights[place]} and {weights[place + 1]}"
                raise fault(path, f"{cause}; {remedy}", self.lines[edge] if self.lines else None)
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


def check_one_moment(path: PathLike, n_times: int, layer: str | int | None) -> None:
    """Refuse a graph that changes with time, unless the user asks for all of it at once."""
    if n_times > 1 and layer != "all":
        remedy = f"export one moment, or give {option('layer', 'all')} for all edges with their last values"
        raise fault(path, f"the graph changes with time; {remedy}")


def weight_array(weights: Sequence[Weight]) -> np.ndarray:
    """Return floats, or objects if a weight needs a Fraction to stay exact."""
    return np.array(weights, dtype=object if Fraction in set(map(type, weights)) else float)


def check_size(path: PathLike, n_vertices: int) -> None:
    """Refuse a declared size that would fill the memory."""
    if n_vertices > MOST_VERTICES:
        raise fault(path, f"it declares {n_vertices:,} vertices; at most {MOST_VERTICES:,} can be read")
