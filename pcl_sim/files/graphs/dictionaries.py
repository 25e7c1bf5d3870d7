"""Edge lists whose lines end in a dictionary of attributes, as networkx writes them."""

import ast
import re
from dataclasses import replace

from pcl_sim.files.graphs.attributes import WEIGHT_NAMES, weight_attribute
from pcl_sim.files.rows import without_remark
from pcl_sim.files.sheet import Column
from pcl_sim.files.source import Source

_DICTIONARY = re.compile(r"""(?<=[\s,;|])(\{\}|\{['"].*\})[ \t]*(#.*)?$""", re.MULTILINE)
_NUMPY_TYPE = re.compile(r"np\.\w+(?=\()")


def with_plain_lines(source: Source, weight: Column | None, *, unweighted: bool) -> Source:
    """Drop a remark after an edge, and turn {'weight': 2} into 2."""
    written = (
        dict.fromkeys(match[1] for match in _DICTIONARY.finditer(source.text)) if "{" in source.text else {}
    )
    parsed = {text: attributes for text in written if (attributes := _attributes(text)) is not None}
    key = None
    if parsed and not unweighted:
        wanted = None if weight is None or str(weight).isdecimal() else str(weight)
        key = weight_attribute(source.path, list(parsed.values()), wanted, usual=WEIGHT_NAMES)

    def plain_line(line: str) -> str:
        match = _DICTIONARY.search(line) if "{" in line else None
        if match and match[1] in parsed:
            return line[: match.start()] + parsed[match[1]].get(key or "", "")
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
