"""Which vertices a sweep measures, and what their right classes are."""

from collections.abc import Hashable, Iterable

import numpy as np

from pcl_sim.engine.summary import name_columns
from pcl_theory.answers.readout import Truth, known_classes
from pcl_theory.problem.checks import as_vertices
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model


class Subjects:
    """The choice of vertices and the truth, which all points share; their labels may differ."""

    def __init__(self, model: Model, vertices: Iterable[Hashable] | None, truth: Truth | None) -> None:
        self._vertices = as_vertices(model, vertices)
        self._truth = None if truth is None else known_classes(model, truth)

    def of(self, model: Model) -> tuple[tuple[Hashable, ...], np.ndarray | None]:
        """Return the vertices to measure and, with a truth, the right team of each, or -1 if none is."""
        wanted = model.unlabelled if self._vertices is None else self._vertices
        if self._truth is None:
            return wanted, None
        known = self._truth.keys() - set(model.homes)
        scored = tuple(vertex for vertex in wanted if model.index(vertex) in known)
        if not scored:
            raise InputValueError(
                "truth has no class for any unlabelled vertex, so there is nothing to score"
            )
        teams = {label: team for team, label in enumerate(model.classes)}
        classes = [self._truth[model.index(vertex)] for vertex in scored]
        expected = np.array([teams.get(label, -1) for label in classes])
        if (expected < 0).all():
            raise InputValueError(
                f"truth has classes such as {classes[0]!r} and the particles such as "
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
