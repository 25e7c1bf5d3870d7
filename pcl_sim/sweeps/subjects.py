"""Which vertices a sweep measures, and what their right classes are."""

import itertools
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from pcl_sim.engine.summary import name_columns
from pcl_theory.problem.checks import as_vertices
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model

Truth: TypeAlias = Mapping[Hashable, Hashable] | Iterable[Hashable]
"""The right class of some vertices, or of each in the graph's order."""


class Subjects:
    """The choice of vertices and the truth, which all points share; their labels may differ."""

    def __init__(self, model: Model, vertices: Iterable[Hashable] | None, truth: Truth | None) -> None:
        self._vertices = as_vertices(model, vertices)
        self._truth = None if truth is None else _as_truth(model, truth)

    def of(self, model: Model) -> tuple[tuple[Hashable, ...], np.ndarray | None]:
        """Return the vertices to measure and, with a truth, the right team of each, or -1 if none is."""
        wanted = model.unlabelled if self._vertices is None else self._vertices
        if self._truth is None:
            return wanted, None
        labelled, teams = model.labels, {label: team for team, label in enumerate(model.classes)}
        scored = tuple(vertex for vertex in wanted if vertex in self._truth and vertex not in labelled)
        if not scored:
            raise InputValueError(
                "truth has no class for any unlabelled vertex, so there is nothing to score"
            )
        expected = np.array([teams.get(self._truth[vertex], -1) for vertex in scored])
        if (expected < 0).all():
            raise InputValueError(
                f"truth has classes such as {self._truth[scored[0]]!r} and the particles such as "
                f"{model.classes[0]!r}, with none in common; name the classes alike in both"
            )
        return scored, expected

    def indices(self, model: Model) -> tuple[list[int], np.ndarray | None]:
        """Return the same, with the vertices' indices for their names."""
        vertices, expected = self.of(model)
        return list(map(model.index, vertices)), expected

    def names(self, model: Model) -> dict[str, list[Hashable]]:
        """Return the columns that tell a point's rows apart."""
        vertices, expected = self.of(model)
        return name_columns(vertices, model.classes) if expected is None else {}


def _as_truth(model: Model, truth: Truth) -> dict[Hashable, Hashable]:
    if isinstance(truth, Mapping | pd.Series):
        vertices = [model.vertices[model.index(vertex)] for vertex, _ in truth.items()]
        classes = [label for _, label in truth.items()]
    elif isinstance(truth, Iterable) and not isinstance(truth, str):
        vertices, classes = list(model.vertices), list(truth)
    else:
        raise InputTypeError(f"truth must map vertices to classes, or list a class for each, not {truth!r}")
    if len(classes) != len(vertices):
        raise InputValueError(f"truth needs a class for each of {len(vertices)} vertices, not {len(classes)}")
    known = pd.Series(classes, dtype=object).notna()
    return dict(itertools.compress(zip(vertices, classes, strict=True), known))
