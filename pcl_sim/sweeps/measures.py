"""The figures of one point, simulated or solved: per vertex and class, or an accuracy."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from pcl_sim.engine.arguments import check_model
from pcl_sim.engine.ensembles import checked_plan, tally_runs
from pcl_sim.engine.summary import RunningSummary, figure_columns
from pcl_theory.answers.truth import teams_of
from pcl_theory.conjectures import regimes
from pcl_theory.problem.checks import require_number
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.runtime.progress import Progress
from pcl_theory.solver.api import solve

Figures = dict[str, np.ndarray | list]
"""The columns of a point's rows."""

_TICKS = 1000


class Selection(NamedTuple):
    """The vertices that are measured at a point and, with a truth, the right team of each, or -1."""

    vertices: tuple[Hashable, ...]
    teams: np.ndarray | None


def select(
    model: Model, vertices: tuple[Hashable, ...] | None, truth: dict[int, Hashable] | None
) -> Selection:
    """Return what is measured on one point's model, whose labels may be its own. `truth` goes by indices."""
    wanted = model.unlabelled if vertices is None else vertices
    if truth is None:
        return Selection(wanted, None)
    known = truth.keys() - set(model.homes)
    scored = {vertex: truth[model.index(vertex)] for vertex in wanted if model.index(vertex) in known}
    if not scored:
        raise InputValueError("truth has no class for any unlabelled vertex, so there is nothing to score")
    teams = teams_of(model, scored.values())
    return Selection(tuple(scored), np.array([teams[label] for label in scored.values()]))


@dataclass(frozen=True)
class Measure:
    """The settings of a simulated sweep."""

    runs: int
    seed: int
    epsilon: Fraction | None

    def prepared(self, model: Model, t: int) -> Model:
        """Return the model to run for a point, or refuse it."""
        check_model(model)
        return model

    def work(self, t: int) -> int:
        """Return what the progress of a point counts up to."""
        return self.runs * t

    def figures(
        self, model: Model, t: int, chosen: Selection, n_jobs: int | None, progress: Progress
    ) -> Figures:
        """Simulate a point."""
        vertices, expected = chosen
        tally = RunningSummary(model, None, vertices, expected)
        plan = checked_plan(model, [t], self.runs, self.seed, self.epsilon, exponent=19)
        tally_runs(tally, plan, self.runs, n_jobs, progress)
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


@dataclass(frozen=True)
class SolvedMeasure:
    """The settings of an exact or a float sweep, with the methods of `Measure`."""

    arithmetic: Literal["exact", "float"]
    max_states: int
    max_memory: int

    def prepared(self, model: Model, t: int) -> Model:
        """Return the model to solve for a point, which is the same throughout a regime of Δ."""
        require_number(model, "a sweep")
        solve(model, t, **vars(self))  # checks the arguments, and computes nothing
        if not regimes.SUPPORT.covers(model):
            return model
        return model.replace(delta=regimes.standard_delta(model, model.delta, t))

    def work(self, t: int) -> int:
        """Return what the progress of a point counts up to."""
        return _TICKS

    def figures(
        self, model: Model, t: int, chosen: Selection, n_jobs: int | None, progress: Progress
    ) -> Figures:
        """Solve a point."""
        solution = solve(
            model, t, **vars(self), progress=lambda done, of: progress(done * _TICKS // of, _TICKS)
        )
        vertices, expected = chosen
        labelled = model.labels
        solution.vertex_laws(vertex for vertex in vertices if vertex not in labelled)  # all in one pass
        predictions = list(map(solution.prediction, vertices))
        undecided = [law.get(None, 0) for law in predictions]
        reached = [solution.reached(vertex).prob(True) for vertex in vertices]
        if expected is None:
            levels = [solution.team_domination(v, label) for v in vertices for label in model.classes]
            columns = {
                "mean": [law.mean() for law in levels],
                "mean_error": [0] * len(levels),
                "var": [law.var() for law in levels],
                "frequency": [law.get(label, 0) for law in predictions for label in model.classes],
                "undecided": [share for share in undecided for _ in model.classes],
                "reached": [share for share in reached for _ in model.classes],
            }
        else:
            scored = zip(predictions, expected, strict=True)
            right = [law.get(model.classes[team], 0) if team >= 0 else 0 for law, team in scored]
            shares = {"accuracy": right, "accuracy_error": [0], "undecided": undecided, "reached": reached}
            columns = {name: [sum(map(Fraction, each)) / len(each)] for name, each in shares.items()}
        number = Fraction if self.arithmetic == "exact" else float
        return {name: list(map(number, column)) for name, column in columns.items()}
