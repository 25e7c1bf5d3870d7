"""The tidy tables that ``--output`` writes for `exact`, `estimate` and `simulate`."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pcl_theory.display import tables

if TYPE_CHECKING:
    from pcl_theory import Distribution
    from pcl_theory.answers.result import Result

Table = tuple[list[str], list[list[Any]]]


def means_table(result: "Result", vertices: Sequence[Hashable]) -> Table:
    """Return a row for each vertex and class: its mean level, and the probability that it is predicted."""
    classes = result.model.classes
    rows: list[list[Any]] = []
    for vertex in vertices:
        prediction = result.prediction(vertex)
        for label in classes:
            mean = _mean(result.team_domination(vertex, label), result.kind)
            rows.append([vertex, label, *mean, *_probability(prediction, label, result.kind)])
        gaps = [None] * len(_columns("mean", result.kind))
        rows.append(
            [vertex, tables.undecided_name(classes), *gaps, *_probability(prediction, None, result.kind)]
        )
    return ["vertex", "class", *_columns("mean", result.kind), *_columns("probability", result.kind)], rows


def laws_table(
    result: "Result", levels: Mapping[tuple[Hashable, int], "Distribution"], accuracy: "Distribution | None"
) -> Table:
    """Return a row for each value of the levels, by vertex and particle, and of the accuracy if given."""
    header, classes = ["vertex", "particle", "class"], result.model.particle_classes
    laws = [([vertex, particle, classes[particle]], law) for (vertex, particle), law in levels.items()]
    if accuracy is not None:
        header = ["quantity", *header] if levels else ["quantity"]
        laws = [(["level", *names], law) for names, law in laws]
        laws.append((["accuracy", *[None] * (len(header) - 1)], accuracy))
    rows = [[*names, value, *_probability(law, value, result.kind)] for names, law in laws for value in law]
    return [*header, "value", *_columns("probability", result.kind)], rows


def _columns(name: str, kind: str) -> list[str]:
    if kind == "bounded":
        return [f"{name}_low", f"{name}_high"]
    return [name, f"{name}_error"] if kind in ("estimated", "simulated") else [name]


def _mean(law: "Distribution", kind: str) -> list[Any]:
    if kind == "bounded":
        return list(law.mean_bounds())
    return [law.mean(), law.mean_error()] if kind in ("estimated", "simulated") else [law.mean()]


def _probability(law: "Distribution", value: Any, kind: str) -> list[Any]:
    if kind == "bounded":
        return list(law.prob_bounds(value))
    return (
        [law.prob(value), law.prob_error(value)] if kind in ("estimated", "simulated") else [law.prob(value)]
    )
