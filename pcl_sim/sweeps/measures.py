"""What a sweep measures at one point: figures per vertex and class, or an accuracy."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pcl_sim.engine.ensembles import tally_runs
from pcl_sim.engine.plan import Plan
from pcl_sim.engine.summary import RunningSummary, figure_columns, name_columns
from pcl_theory.answers.result import Progress
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model

Figures = dict[str, np.ndarray]


@dataclass(frozen=True)
class Measure:
    """The settings that all points share."""

    t: int
    runs: int
    seed: int
    epsilon: Fraction | None
    vertices: tuple[Hashable, ...] | None
    truth: Mapping[Hashable, Hashable] | None

    def subjects(self, model: Model) -> tuple[tuple[Hashable, ...], np.ndarray | None]:
        """Return the vertices to measure and, with a truth, the right team of each."""
        if self.truth is None:
            return model.unlabelled if self.vertices is None else self.vertices, None
        labelled, teams = model.labels, {label: team for team, label in enumerate(model.classes)}
        wanted = model.unlabelled if self.vertices is None else self.vertices
        scored = tuple(vertex for vertex in wanted if vertex in self.truth and vertex not in labelled)
        if not scored:
            raise InputValueError(
                "truth has no class for any unlabelled vertex, so there is nothing to score"
            )
        expected = np.array([teams.get(self.truth[vertex], -1) for vertex in scored])
        if (expected < 0).all():
            raise InputValueError(
                f"truth has classes such as {self.truth[scored[0]]!r} and the labels such as "
                f"{model.classes[0]!r}, with none in common; name the classes alike in both"
            )
        return scored, expected

    def names(self, model: Model) -> dict[str, list[Hashable]]:
        """Return the columns that tell a point's rows apart."""
        vertices, expected = self.subjects(model)
        return name_columns(vertices, model.classes) if expected is None else {}

    def figures(self, model: Model, n_jobs: int | None, progress: Progress) -> Figures:
        """Simulate a point, and return its columns of figures."""
        tally = RunningSummary(model, None, *self.subjects(model))
        tally_runs(tally, Plan(model, [self.t], self.seed, self.epsilon), self.runs, n_jobs, progress)
        summary = tally.summary(self.t, self.seed, self.epsilon)
        if self.truth is None:
            figures = figure_columns(summary)
        else:
            accuracy, variance = tally.accuracy()
            scores = {
                "accuracy": accuracy,
                "accuracy_error": math.sqrt(variance / (self.runs - 1 or math.nan)),
                "undecided": summary.undecided.mean(),
                "reached": summary.reached.mean(),
            }
            figures = {name: np.array([score]) for name, score in scores.items()}
        if self.epsilon is not None:
            figures["mean_steps"] = np.full(len(figures["reached"]), summary.mean_steps)
        return figures
