"""What the first lines of an edge list say about it, as KONECT and SNAP write them."""

import re
from dataclasses import dataclass, replace

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, warn
from pcl_sim.files.graphs.edges import Edges
from pcl_sim.files.source import Source

_KONECT = re.compile(
    r"%[ \t]*(?P<structure>sym|asym|bip)\b[ \t]*"
    r"(?P<weights>(multi)?(un|pos)?weighted|(multi)?signed|positive|dynamic|)[ \t]*\n"
    r"(%[ \t]*\d+[ \t]+(?P<first_side>\d{1,18})[ \t]+\d+)?"
)
_SNAP = re.compile(r"(#.*\n){0,5}#\s*Directed (\w+ )?(graph|network)\b", re.IGNORECASE)
_OPENING = 2000


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """A `two_mode` graph numbers each side from 1, and may say how many vertices its `first_side` has."""

    konect: bool = False
    directed: bool = False
    weighted: bool = True
    multigraph: bool = False
    two_mode: bool = False
    first_side: int = 0


def declaration_of(source: Source) -> Declaration:
    """Return what the file says, which may be nothing."""
    opening = source.text[:_OPENING].lstrip("\ufeff \n")
    konect = _KONECT.match(opening)
    if konect is None:
        return Declaration(directed=bool(_SNAP.match(opening)))
    weights = konect["weights"]
    if weights == "dynamic":
        cause = "this is a KONECT dynamic network, whose rows add and remove edges"
        raise fault(source.path, f"{cause}; save the edges of one moment as an edge list")
    return Declaration(
        konect=True,
        directed=konect["structure"] == "asym",
        weighted=weights != "unweighted",
        multigraph=weights == "positive" or weights.startswith("multi"),
        two_mode=konect["structure"] == "bip",
        first_side=int(konect["first_side"] or 0),
    )


def with_sides_apart(path: PathLike, edges: Edges, declared: Declaration) -> Edges:
    """Number the second side of a two-mode graph after the first, as Pajek does."""
    names = np.array(edges.vertices)
    tails, heads = names[edges.tails], names[edges.heads]
    if names.dtype.kind != "i":
        if set(tails).isdisjoint(heads):
            return edges
        raise fault(path, "its first line says two-mode, but a name is on both sides; name the sides apart")
    last = max(int(tails.max()), declared.first_side)
    if heads.min() > last:
        return edges
    offset = last + 1 - min(int(heads.min()), 1)
    warn(path, f"its first line says two-mode, so vertex j of the second column is named {offset} + j")
    vertices, ends = np.unique(np.concatenate([tails, heads + offset]), return_inverse=True)
    return replace(edges, vertices=vertices.tolist(), tails=ends[: len(tails)], heads=ends[len(tails) :])
