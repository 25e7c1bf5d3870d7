"""A solution in a file: how it was asked for, and the answers that it has computed so far."""

from collections.abc import Hashable
from fractions import Fraction
from typing import Any

from pcl_sim.storage.archive import Header
from pcl_sim.storage.values import decoded, encoded
from pcl_theory import Distribution, Model, Solution, State, estimate, solve

# The file's name for each question, and the solution's.
_WHOLE_QUESTIONS = {"states": "states", "joint_visits": "visits", "state_counts": "state counts"}
_PARTICLE_QUESTIONS = ("site", "energy")


def pack_solution(solution: Solution) -> Header:
    """Return the fields of a solution. One that has no answers yet first computes every vertex's law."""
    if not any(step == solution.t for step, _ in solution._cache):
        solution.vertex_laws()
    answers = [
        {"step": step, **question, "answer": _pack_answer(answer)}
        for (step, key), answer in solution._cache.items()
        if step <= solution.t and (question := _question(key))
    ]
    return {
        "kind": solution.kind,
        "t": solution.t,
        "initial": _pack_value(solution.initial),
        "arguments": {name: encoded(value) for name, value in _arguments(solution).items()},
        "answers": answers,
    }


def unpack_solution(model: Model, fields: Header) -> Solution:
    """Return a solution that knows the saved answers, and computes others as the saved one would have."""
    arguments = {name: decoded(value) for name, value in fields["arguments"].items()}
    make: Any = estimate if fields["kind"] == "estimated" else solve
    solution = make(model, fields["t"], initial=_unpack_value(model, fields["initial"]), **arguments)
    for entry in fields["answers"]:
        solution._cache[entry["step"], _key(entry)] = _unpack_answer(model, entry["answer"])
    return solution


def _arguments(solution: Any) -> dict[str, Any]:
    budget = vars(solution._budget)
    if solution.kind == "estimated":
        first = solution._repeats[0]
        return {"keep": first._keep, "repeats": len(solution._repeats), "seed": first._stream[1], **budget}
    if solution.kind == "symbolic":
        return budget
    return {"arithmetic": "exact" if solution._exact else "float", "keep": solution._keep, **budget}


def _question(key: Hashable) -> Header | None:
    match key:
        case int():
            return {"question": "row", "index": key}
        case (name, int(particle)) if name in _PARTICLE_QUESTIONS:
            return {"question": name, "index": particle}
    return next(({"question": name} for name, own in _WHOLE_QUESTIONS.items() if own == key), None)


def _key(entry: Header) -> Hashable:
    if entry["question"] in _PARTICLE_QUESTIONS:
        return entry["question"], entry["index"]
    return entry["index"] if entry["question"] == "row" else _WHOLE_QUESTIONS[entry["question"]]


def _pack_answer(law: Distribution | list[int]) -> Any:
    if not isinstance(law, Distribution):
        return encoded(tuple(law))
    chances = map(_coefficients, law.values()) if law.kind == "symbolic" else law.values()
    return {
        "kind": law.kind,
        "values": list(map(_pack_value, law)),
        "probabilities": encoded(tuple(chances)),
        **{name: encoded(getattr(law, name)) for name in ("missing", "rounding", "span")},
        "repeats": list(map(_pack_answer, law.repeats)),
    }


def _unpack_answer(model: Model, data: Any) -> Any:
    if isinstance(data, list):
        return list(decoded(data))
    values, chances = (
        [_unpack_value(model, value) for value in data["values"]],
        decoded(data["probabilities"]),
    )
    if data["kind"] == "symbolic":
        import sympy

        chances = [sympy.Poly(list(coefficients), model.lam, domain=sympy.QQ) for coefficients in chances]
    return Distribution(
        dict(zip(values, chances, strict=True)),
        data["kind"],
        repeats=[_unpack_answer(model, repeat) for repeat in data["repeats"]],
        **{name: decoded(data[name]) for name in ("missing", "rounding", "span")},
    )


def _coefficients(polynomial: Any) -> tuple[Fraction, ...]:
    return tuple(Fraction(int(number.p), int(number.q)) for number in polynomial.all_coeffs())


def _pack_value(value: Any) -> Any:
    if isinstance(value, State):
        return {"state": encoded((value.counts, value.sites, value.energies, value.exhausted))}
    return encoded(value)


def _unpack_value(model: Model, data: Any) -> Any:
    is_state = isinstance(data, dict) and "state" in data
    return State(model, *decoded(data["state"])) if is_state else decoded(data)
