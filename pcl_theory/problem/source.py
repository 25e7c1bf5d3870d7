"""A model as Python source that builds it again."""

import enum
import math
import pickle
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.numbers import as_fraction
from pcl_theory.problem.rules import Rules
from pcl_theory.problem.variants import Variant

if TYPE_CHECKING:
    from pcl_theory.problem.model import Model

_LINE_LENGTH = 100
_LONGEST_DECIMAL_BITS = 2000  # Python refuses to read or write much longer integers in base 10


def model_source(model: "Model") -> str:
    """Return statements, with their imports, that bind an equal model to the name ``model``."""
    writer = _Writer()
    names = [writer.value(vertex) for vertex in model.vertices]
    labels = [f"{writer.value(vertex)}: {writer.value(label)}" for vertex, label in model.labels.items()]
    arguments = ["graph", _listed("{", labels, "}"), *_options(model, names, writer)]
    statements = [*_graph(model, names, writer), _listed("model = Model(", arguments, ")")]
    ours = "Model" if model.rules == Rules() else "Model, Rules"
    imports = ["import networkx as nx", f"from pcl_theory import {ours}", *sorted(writer.imports)]
    return "\n".join([*imports, "", *statements])


def _graph(model: "Model", names: list[str], writer: "_Writer") -> list[str]:
    arcs = model.arcs
    weights = {
        (tail, head): weight
        for tail in range(model.n_vertices)
        if arcs.indptr[tail] < arcs.indptr[tail + 1]  # or else its loop is implied
        for head, weight in arcs.exact_row(tail).items()
    }
    directed = any(weights.get((head, tail)) != weight for (tail, head), weight in weights.items())
    edges = {(tail, head): weight for (tail, head), weight in weights.items() if directed or tail <= head}
    lines = [_listed("graph = nx.empty_graph([", names, "], nx.DiGraph)" if directed else "])")]
    if any(weight != 1 for weight in edges.values()):
        triples = [f"({names[i]}, {names[j]}, {writer.number(weight)})" for (i, j), weight in edges.items()]
        lines.append(_listed("graph.add_weighted_edges_from([", triples, "])"))
    elif edges:
        lines.append(_listed("graph.add_edges_from([", [f"({names[i]}, {names[j]})" for i, j in edges], "])"))
    return lines


def _options(model: "Model", names: list[str], writer: "_Writer") -> list[str]:
    lam = writer.symbol(model.lam) if model.symbolic else writer.number(model.lam)
    options = [f"lam={lam}", f"delta={writer.number(model.delta)}"]
    if model.energy_range != (0, 1):
        options.append(f"energy_range=({', '.join(map(writer.number, model.energy_range))})")
    if model.starts != model.homes:
        options.append(_listed("starts=[", [names[start] for start in model.starts], "]"))
    defaults = vars(Rules())
    rules = [f"{name}={value!r}" for name, value in vars(model.rules).items() if value != defaults[name]]
    if rules:
        options.append(f"rules=Rules({', '.join(rules)})")
    if model.dynamics is not None:
        options.append(f"dynamics={writer.dynamics(model.dynamics)}")
    return options


def _listed(opening: str, items: Iterable[str], closing: str) -> str:
    """Items between brackets, in lines that are broken only between items."""
    lines = [opening]
    for place, item in enumerate(items):
        if place == 0:
            lines[-1] += item
        elif len(lines[-1]) + len(item) < _LINE_LENGTH:
            lines[-1] += f", {item}"
        else:
            lines[-1] += ","
            lines.append(f"    {item}")
    return "\n".join(lines) + closing


class _Writer:
    """Writes values as expressions, and gathers the imports that they need."""

    def __init__(self) -> None:
        self.imports: set[str] = set()

    def number(self, number: Fraction) -> str:
        """The shortest usual way to give a model this exact number."""
        if max(map(int.bit_length, number.as_integer_ratio())) > _LONGEST_DECIMAL_BITS:
            return self.value(number)
        if number.denominator == 1:
            return str(number)
        if number.denominator > 10**6 and number < 2**53 and as_fraction(float(number)) == number:
            return repr(float(number))
        return repr(str(number))

    def symbol(self, symbol: Any) -> str:
        import sympy

        self.imports.add("import sympy")
        return f"sympy.{sympy.srepr(symbol)}"

    def value(self, value: Any) -> str:
        if isinstance(value, np.integer | np.floating | np.bool_ | np.str_ | np.bytes_):
            value = value.item()
        if value is None or type(value) in (bool, str, bytes):
            return repr(value)
        if type(value) is int:
            return hex(value) if value.bit_length() > _LONGEST_DECIMAL_BITS else repr(value)
        if type(value) is float:
            return repr(value) if math.isfinite(value) else f"float('{value}')"
        if type(value) is Fraction:
            self.imports.add("from fractions import Fraction")
            return f"Fraction({self.value(value.numerator)}, {self.value(value.denominator)})"
        if isinstance(value, tuple):
            parts = ", ".join(map(self.value, value))
            return f"({parts},)" if len(value) == 1 else f"({parts})"
        if type(value) is frozenset:
            return f"frozenset([{', '.join(sorted(map(self.value, value)))}])"
        source = self._object(value)
        if source is None:
            raise InputTypeError(
                f"{value!r} cannot be written as code; name vertices and classes by strings, numbers or "
                "tuples of them (see networkx.relabel_nodes)"
            )
        return source

    def dynamics(self, dynamics: Variant) -> str:
        source = self._object(dynamics)
        if source is not None:
            return source
        if "Fraction(" in repr(dynamics):
            self.imports.add("from fractions import Fraction")
        self.imports.add(f"# First define {type(dynamics).__name__}, and check its arguments below.")
        return repr(dynamics)

    def _object(self, value: Any) -> str | None:
        """Its repr if that builds an equal object, or else its pickle if that does."""
        kind = type(value)
        outermost, *inner = kind.__qualname__.split(".")
        text = f"{kind.__name__}[{value.name!r}]" if isinstance(value, enum.Enum) else repr(value)
        if inner and text.startswith(kind.__name__):
            text = kind.__qualname__ + text.removeprefix(kind.__name__)
        if text.startswith(f"{kind.__module__}."):
            imports = {f"import {kind.__module__}"}
        else:
            imports = {f"from {kind.__module__} import {outermost}"}
        if "Fraction(" in text:
            imports.add("from fractions import Fraction")
        if not _builds(value, text, imports):
            try:
                text, imports = f"pickle.loads({pickle.dumps(value)!r})", {"import pickle"}
            except (pickle.PicklingError, AttributeError, TypeError):
                return None
            if not _builds(value, text, imports):
                return None
        self.imports |= imports
        return text


def _builds(value: Any, text: str, imports: set[str]) -> bool:
    namespace: dict[str, Any] = {}
    try:
        exec("\n".join(imports), namespace)
        return bool(eval(text, namespace) == value)
    except Exception:  # a repr may be any text, and a constructor may raise anything
        return False
