"""A solution in a file: how it was asked for, and the answers that it has computed so far."""

import dataclasses
from fractions import Fraction
from typing import Any

from pcl_sim.storage.archive import Header
from pcl_sim.storage.values import decoded, encoded
from pcl_theory import Distribution, Model, Solution, State, estimate, solve
from pcl_theory.answers.questions import Question, named_questions
from pcl_theory.problem.errors import InputValueError


def pack_solution(solution: Solution) -> Header:
    """Return the fields of a solution. One that has no answers yet first computes every vertex's law."""
    if not any(step == solution.t for step, _, _ in solution.known_answers()):
        solution.vertex_laws()
    return {
        "kind": solution.kind,
        "t": solution.t,
        "initial": _pack_value(solution.initial),
        "arguments": {name: encoded(value) for name, value in solution.arguments().items()},
        "answers": [
            {"step": step, **_pack_question(question), "answer": _pack_answer(answer)}
            for step, question, answer in solution.known_answers()
        ],
    }


def unpack_solution(model: Model, fields: Header) -> Solution:
    """Return a solution that knows the saved answers, and computes others as the saved one would have."""
    arguments = {name: decoded(value) for name, value in fields["arguments"].items()}
    arguments["initial"] = _unpack_value(model, fields["initial"])
    if fields["kind"] == "estimated":
        solution = estimate(model, fields["t"], **arguments)
    else:
        arguments.setdefault("symmetry", not arguments.get("keep"))  # 0.1.0 pruned without it
        solution = solve(model, fields["t"], **arguments)
    for entry in fields["answers"]:
        solution.restore_answer(
            entry["step"], _unpack_question(entry), _unpack_answer(model, entry["answer"])
        )
    return solution


def _pack_question(question: Any) -> Header:
    [argument] = dataclasses.astuple(question) or [None]
    if argument is None:
        return {"question": question.name}
    return {"question": question.name, "index": encoded(argument)}


def _unpack_question(entry: Header) -> Question:
    kind: Any = named_questions().get(entry["question"])
    if kind is None:
        raise InputValueError(f"it answers the unknown question {entry['question']!r}; try a later release")
    return kind(decoded(entry["index"])) if "index" in entry else kind()


def _pack_answer(law: Distribution | tuple[int, ...]) -> Any:
    if not isinstance(law, Distribution):
        return encoded(law)
    probabilities = map(_coefficients, law.values()) if law.is_symbolic else law.values()
    return {
        "kind": law.kind,
        "values": list(map(_pack_value, law)),
        "probabilities": encoded(tuple(probabilities)),
        **{name: encoded(getattr(law, name)) for name in ("missing", "rounding", "span")},
        "repeats": list(map(_pack_answer, law.repeats)),
    }


def _unpack_answer(model: Model, data: Any) -> Any:
    if isinstance(data, list):
        return decoded(data)
    values = [_unpack_value(model, value) for value in data["values"]]
    probabilities = decoded(data["probabilities"])
    if data["kind"] == "symbolic":
        import sympy

        probabilities = [
            sympy.Poly(list(coefficients), model.lam, domain=sympy.QQ) for coefficients in probabilities
        ]
    return Distribution(
        dict(zip(values, probabilities, strict=True)),
        data["kind"],
        repeats=[_unpack_answer(model, repeat) for repeat in data["repeats"]],
        **{name: decoded(data[name]) for name in ("missing", "rounding", "span")},
    )


def _coefficients(polynomial: Any) -> tuple[Fraction, ...]:
    return tuple(Fraction(int(number.p), int(number.q)) for number in polynomial.all_coeffs())


def _pack_value(value: Any) -> Any:
    if isinstance(value, State):
        parts = (value.counts, value.sites, value.energies, value.exhausted)
        return {"state": encoded(parts if value.memory is None else (*parts, value.memory))}
    return encoded(value)


def _unpack_value(model: Model, data: Any) -> Any:
    is_state = isinstance(data, dict) and "state" in data
    return State(model, *decoded(data["state"])) if is_state else decoded(data)
