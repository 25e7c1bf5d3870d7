"""The simulated figures of one point: per vertex and class, or an accuracy."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pcl_sim.engine.arguments import check_model
from pcl_sim.engine.ensembles import _plan, tally_runs
from pcl_sim.engine.summary import RunningSummary, figure_columns
from pcl_sim.sweeps.subjects import Subjects
from pcl_theory.answers.result import Progress
from pcl_theory.problem.model import Model

Figures = dict[str, np.ndarray | list]
"""The columns of a point's rows."""


@dataclass(frozen=True)
class Measure:
    """The settings of a simulated sweep."""

    subjects: Subjects
    runs: int
    seed: int
    epsilon: Fraction | None

    @property
    def attributes(self) -> dict[str, int]:
        """What the table says of its origin."""
        return {"runs": self.runs, "seed": self.seed}

    @property
    def settings(self) -> tuple[object, ...]:
        """What a checkpoint depends on."""
        return self.runs, self.seed, self.epsilon

    def prepared(self, model: Model, t: int) -> Model:
        """Return the model to run for a point, or refuse it."""
        check_model(model)
        return model

    def work(self, t: int) -> int:
        """Return what the progress of a point counts up to."""
        return self.runs * t

    def figures(self, model: Model, t: int, n_jobs: int | None, progress: Progress) -> Figures:
        """Simulate a point."""
        vertices, expected = self.subjects.of(model)
        tally = RunningSummary(model, None, vertices, expected)
        tally_runs(tally, _plan(model, [t], self.runs, self.seed, self.epsilon), self.runs, n_jobs, progress)
        summary = tally.summary(t, self.seed, self.epsilon)
        figures: Figures
        if expected is None:
            figures = {**figure_columns(summary)}
        else:
            accuracy, variance = tally.accuracy()
            scores = {
                "accuracy": accuracy,
                "accuracy_error": math.sqrt(variance / (self.runs - 1)) if self.runs > 1 else math.nan,
                "undecided": summary.undecided.mean(),
                "reached": summary.reached.mean(),
            }
            figures = {name: np.array([score]) for name, score in scores.items()}
        if self.epsilon is not None:
            figures["mean_steps"] = np.full(len(figures["reached"]), summary.mean_steps)
        return figures

    def columns(self, figures: Figures) -> Figures:
        """Return figures as the table has them."""
        return figures
