"""A `Model` in a file. Weights keep their type, so they stand for the same fractions when loaded."""

import dataclasses
from fractions import Fraction
from typing import Any

import numpy as np

from pcl_sim.storage.archive import Arrays, Header
from pcl_sim.storage.values import decoded, encoded
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.graph import Arcs
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_fraction, simplest_between
from pcl_theory.problem.rules import Rules
from pcl_theory.problem.variants import SavedVariant


def pack_model(model: Model) -> tuple[Header, Arrays]:
    """Return the fields and the arrays of a model."""
    arcs = model.arcs
    numbered = all(type(name) is int and name == index for index, name in enumerate(model.vertices))
    fields = {
        "vertices": None if numbered else encoded(model.vertices),
        "homes": model.homes,
        "starts": model.starts,
        "classes": encoded(tuple(model.labels.values())),
        "lam": _symbol_fields(model.lam) if model.symbolic else encoded(model.lam),
        "delta": encoded(model.delta),
        "energy_range": encoded(model.energy_range),
        "rules": dataclasses.asdict(model.rules),
        "float_rule": 2,
    }
    if model.dynamics is not None:
        fields.update(dynamics=repr(model.dynamics), replaced=sorted(model.local_rules.replaced))
    arrays = {"graph/indptr": arcs.indptr, "graph/heads": arcs.heads}
    if arcs.weights.dtype == object:
        fields["weights"] = encoded(tuple(map(as_fraction, arcs.weights)))
    else:
        arrays["graph/weights"] = arcs.weights
    return fields, arrays


def unpack_model(fields: Header, arrays: Arrays, *, has_exact_answers: bool = False) -> Model:
    """Return the model, which is checked as any other is."""
    indptr, heads = arrays["graph/indptr"], arrays["graph/heads"]
    weights = np.array(decoded(fields["weights"]), object) if "weights" in fields else arrays["graph/weights"]
    if has_exact_answers and "float_rule" not in fields and weights.dtype.kind == "f":
        weights = _as_first_read(weights)
    vertices = tuple(range(len(indptr) - 1)) if fields["vertices"] is None else decoded(fields["vertices"])
    require_ends("the graph's rows", indptr, len(vertices) + 1, len(heads))
    require_indices("the graph's rows", indptr[:1], (1,), 1)
    require_indices("the graph's heads", heads, weights.shape, len(vertices))
    particles = len(fields["classes"]) or len(fields["starts"])
    require_indices("the starts", np.array(fields["starts"]), (particles,), len(vertices))
    if fields["homes"] or fields["classes"]:
        require_indices("the homes", np.array(fields["homes"]), (particles,), len(vertices))
    homes, starts = ([vertices[index] for index in fields[name]] for name in ("homes", "starts"))
    return Model(
        Arcs(vertices, indptr, heads, weights),
        dict(zip(homes, decoded(fields["classes"]), strict=True)),
        lam=_symbol(fields["lam"]) if "symbol" in fields["lam"] else decoded(fields["lam"]),
        delta=decoded(fields["delta"]),
        energy_range=decoded(fields["energy_range"]),
        starts=starts,
        rules=Rules(**fields["rules"]),
        dynamics=SavedVariant(str(fields["dynamics"]), fields.get("replaced", ()))
        if "dynamics" in fields
        else None,
    )


def _as_first_read(weights: np.ndarray) -> np.ndarray:
    """The weights that the answers of a file without `float_rule` are exact for.

    A float then meant the simplest fraction, with a denominator up to 10⁶, that rounds to it.
    """

    def meaning(weight: Any) -> Fraction:
        printed = Fraction(str(weight))
        exact, below, above = (Fraction(float(x)) for x in (weight, *np.nextafter(weight, ends)))
        simplest = simplest_between((exact + below) / 2, (exact + above) / 2)
        return simplest if simplest.denominator <= 10**6 and printed.denominator > 1 else printed

    ends = np.array([-1, np.finfo(weights.dtype).max], weights.dtype)
    distinct, places = np.unique(weights, return_inverse=True)
    meanings = np.array([meaning(weight) for weight in distinct], object)
    return weights if meanings.tolist() == list(map(as_fraction, distinct)) else meanings[places]


def require_indices(what: str, array: np.ndarray, shape: tuple[int, ...], limit: int) -> None:
    """Refuse all but whole numbers from 0 to ``limit - 1``: compiled code does not check its indices."""
    whole = array.dtype.kind in "iu" and array.shape == shape
    if not whole or (array.size and not 0 <= int(array.min()) <= int(array.max()) < limit):
        raise InputValueError(f"{what} do not fit the rest")


def require_ends(what: str, ends: np.ndarray, parts: int, size: int) -> None:
    """Refuse all but the ends of so many consecutive `parts` of an array of this `size`."""
    require_indices(what, ends, (parts,), size + 1)
    if not parts or ends[-1] != size or (ends[1:] < ends[:-1]).any():
        raise InputValueError(f"{what} do not fit the rest")


def _symbol_fields(symbol: Any) -> Header:
    return {"symbol": symbol.name, "assumptions": symbol.assumptions0}


def _symbol(fields: Header) -> Any:
    import sympy

    return sympy.Symbol(fields["symbol"], **fields["assumptions"])
