"""The same figures from the solver, as fractions or floats."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from pcl_sim.sweeps.measures import Figures
from pcl_sim.sweeps.subjects import Subjects
from pcl_theory.answers.result import Progress
from pcl_theory.conjectures import regimes
from pcl_theory.problem.checks import require_number
from pcl_theory.problem.model import Model
from pcl_theory.solver.api import solve
from pcl_theory.solver.solution import Solution

_TICKS = 1000


@dataclass(frozen=True)
class SolvedMeasure:
    """The settings of an exact or a float sweep, with the methods of `Measure`."""

    subjects: Subjects
    arithmetic: Literal["exact", "float"]
    max_states: int
    max_memory: int

    @property
    def attributes(self) -> dict[str, int]:
        """What the table says of its origin."""
        return {}

    @property
    def settings(self) -> tuple[object, ...]:
        """What a checkpoint depends on. The budget changes no figure."""
        return ()

    def prepared(self, model: Model, t: int) -> Model:
        """Return the model to solve for a point, which is the same throughout a regime of Δ."""
        require_number(model, "a sweep")
        self._solution(model, t, None)  # checks the arguments, and computes nothing
        if not regimes.SUPPORT.covers(model):
            return model
        return model.replace(delta=regimes.standard_delta(model, model.delta, t))

    def work(self, t: int) -> int:
        """Return what the progress of a point counts up to."""
        return _TICKS

    def figures(self, model: Model, t: int, n_jobs: int | None, progress: Progress) -> Figures:
        """Solve a point. A figure is the hexadecimal terms of its ratio, which JSON holds at any length."""
        solution = self._solution(model, t, lambda done, total: progress(done * _TICKS // total, _TICKS))
        vertices, expected = self.subjects.of(model)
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
        return {name: list(map(_as_terms, column)) for name, column in columns.items()}

    def columns(self, figures: Figures) -> Figures:
        """Return figures as the table has them."""
        number = Fraction if self.arithmetic == "exact" else float
        return {
            name: [number(Fraction(int(top, 16), int(bottom, 16))) for top, bottom in column]
            for name, column in figures.items()
        }

    def _solution(self, model: Model, t: int, progress: Progress | None) -> Solution:
        return solve(
            model,
            t,
            arithmetic=self.arithmetic,
            max_states=self.max_states,
            max_memory=self.max_memory,
            progress=progress,
        )


def _as_terms(number: Fraction | float) -> list[str]:
    return list(map(hex, number.as_integer_ratio()))
