"""The tidy tables that ``--output`` writes for `exact`, `estimate` and `simulate`."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pcl_theory.display.tables import Table
from pcl_theory.display.text import undecided_name

if TYPE_CHECKING:
    from pcl_theory import Distribution
    from pcl_theory.answers.result import Result


def means_table(result: "Result", vertices: Sequence[Hashable]) -> Table:
    """Return a row for each vertex and class: its mean level, and the probability that it is predicted."""
    classes = result.model.classes
    rows: list[list[Any]] = []
    for vertex in vertices:
        prediction = result.prediction(vertex)
        for label in classes:
            mean = figures(result.team_domination(vertex, label), "mean")
            rows.append([vertex, label, *mean, *figures(prediction, "prob", label)])
        rows.append(
            [vertex, undecided_name(classes), *[None] * len(mean), *figures(prediction, "prob", None)]
        )
    return _table(result, ["vertex", "class"], ["mean", "probability"], rows)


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
    rows = [[*names, value, *figures(law, "prob", value)] for names, law in laws for value in law]
    return _table(result, [*header, "value"], ["probability"], rows)


def figures(law: "Distribution", statistic: str, *value: Any) -> list[Any]:
    """Return a "mean" or a "prob": its bounds if the law is pruned, or itself with any standard error."""
    if law.is_pruned:
        return list(getattr(law, f"{statistic}_bounds")(*value))
    names = [statistic, f"{statistic}_error"] if law.is_sampled else [statistic]
    return [getattr(law, name)(*value) for name in names]


def _table(result: "Result", names: list[str], statistics: list[str], rows: list[list[Any]]) -> Table:
    suffixes = ["_low", "_high"] if result.is_pruned else ["", "_error"] if result.is_sampled else [""]
    header = [*names, *(statistic + suffix for statistic in statistics for suffix in suffixes)]
    return Table.of(header, rows, title=f"At t = {result.t} ({result.kind})", kind=result.kind)
