"""What KONECT and SNAP say in the first lines of an edge list, and networkx at the end of each line."""

import ast
import re
from dataclasses import replace

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, warn
from pcl_sim.files.graphs.attributes import WEIGHT_NAMES, weight_attribute
from pcl_sim.files.graphs.edges import EdgeOptions, Edges, check_size
from pcl_sim.files.source import Source, without_remark

_KONECT = re.compile(
    r"%[ \t]*(?P<structure>sym|asym|bip)\b[ \t]*"
    r"(?P<weights>(multi)?(un|pos)?weighted|(multi)?signed|positive|dynamic|)[ \t]*\n"
    r"(%[ \t]*\d+[ \t]+(?P<tails>\d{1,18})[ \t]+(?P<heads>\d{1,18}))?"
)
_SNAP = re.compile(r"(#.*\n){0,5}#\s*Directed (\w+ )?(graph|network)\b", re.IGNORECASE)
_OPENING = 2000
_DICTIONARY = re.compile(r"""(?<=[\s,;|])(\{\}|\{['"].*\})[ \t]*(#.*)?$""", re.MULTILINE)
_NUMPY_TYPE = re.compile(r"np\.\w+(?=\()")


class Declaration:
    """What the file says, which may be nothing. `sizes` count each column's vertices, or are 0."""

    def __init__(self, source: Source) -> None:
        opening = source.text[:_OPENING].lstrip("\ufeff \n")
        said = konect.groupdict("") if (konect := _KONECT.match(opening)) else {}
        structure, weights = said.get("structure"), said.get("weights", "")
        if weights == "dynamic":
            cause = "this is a KONECT dynamic network, whose rows add and remove edges"
            raise fault(source.path, f"{cause}; save the edges of one moment as an edge list")
        self.konect, self.two_mode = bool(konect), structure == "bip"  # each side is numbered from 1
        self.directed = structure == "asym" or bool(_SNAP.match(opening))
        self.weighted = weights.removeprefix("multi") not in ("unweighted", "weighted")  # which means rated
        self.multigraph = weights == "positive" or weights.startswith("multi")
        self.sizes = int(said.get("tails") or 0), int(said.get("heads") or 0)


def with_declared_vertices(path: PathLike, edges: Edges, declared: Declaration) -> Edges:
    """Add KONECT's isolated vertices, and number a second side after the first, as Pajek does."""
    names, (first, second) = np.array(edges.vertices), declared.sizes
    tails, heads = names[edges.tails], names[edges.heads]
    if names.dtype.kind != "i":
        if declared.two_mode and not set(tails).isdisjoint(heads):
            raise fault(path, "its first line says two-mode, but a name is on both sides; name them apart")
        return edges
    last = max(int(tails.max()), first)
    if declared.two_mode and (heads.min() <= last or heads.max() <= second):
        offset = last + 1 - min(int(heads.min()), 1)
        warn(path, f"its first line says two-mode, so vertex j of the second column is named {offset} + j")
        heads = heads + offset
    size = first + second if declared.two_mode else max(first, second)
    check_size(path, size)
    vertices = np.union1d(np.r_[tails, heads], np.arange(1, size + 1))
    if len(vertices) > size > 0:
        raise fault(path, f"its second line declares the vertices 1 to {size}, and an edge ends at another")
    tails, heads = np.searchsorted(vertices, [tails, heads])
    return replace(edges, vertices=vertices.tolist(), tails=tails, heads=heads)


def with_plain_lines(source: Source, options: EdgeOptions) -> Source:
    """Drop a remark after an edge, and turn {'weight': 2} into 2."""
    matches = _DICTIONARY.finditer(source.text) if "{" in source.text else ()
    written = dict.fromkeys(match[1] for match in matches)
    parsed = {text: attributes for text in written if (attributes := _attributes(text)) is not None}
    if str(options.weight).isdecimal():  # a column's number
        options = replace(options, weight=None)
    key = weight_attribute(source.path, list(parsed.values()), options, WEIGHT_NAMES) if parsed else None

    def plain_line(line: str) -> str:
        match = _DICTIONARY.search(line) if "{" in line else None
        if match and match[1] in parsed:
            return line[: match.start()] + (parsed[match[1]].get(key, "1") if key else "")
        return without_remark(line)  # a broken dictionary is refused later, as a weight that is no number

    return replace(source, rewrite=plain_line)


def _attributes(text: str) -> dict[str, str] | None:
    """Each value as it is written, so that nan or a date in an attribute that we do not use does no harm."""
    try:
        tree = ast.parse(_NUMPY_TYPE.sub("", text), mode="eval").body
        if isinstance(tree, ast.Dict):
            pairs = zip(tree.keys, tree.values, strict=True)
            return {_unquoted(key): _unquoted(value) for key, value in pairs if key}
    except (RecursionError, SyntaxError, ValueError):
        pass
    return None


def _unquoted(node: ast.expr) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
