"""The options that make a `ParticleCompetitionClassifier`. One that is left out takes the classifier's."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from pcl_sim.cli.options.common import Jobs, Seed
from pcl_sim.cli.options.data import Data
from pcl_sim.cli.options.dynamics import DYNAMICS_HELP, import_dynamics
from pcl_sim.cli.options.rules import given_rules, rule_options
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_sim.learn import ParticleCompetitionClassifier

RuleOptions: Any = rule_options(show_defaults=False)
_FOR_TABLES = {"n_neighbors": "--neighbours", "metric": "--metric", "weights": "--neighbour-weights"}


def _option(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Classifier (the defaults are tuned for accuracy)", **details)


@dataclass(frozen=True, kw_only=True)
class ClassifierOptions(RuleOptions):
    """The classifier's parameters, under its own names."""

    paper: Annotated[bool, _option("--paper", help="Start from the paper's Algorithm 1 instead.")] = False
    n_neighbors: Annotated[
        int | None, _option("--neighbours", "--neighbors", "-k", min=1, metavar="K", help="Of each row.")
    ] = None
    metric: Annotated[str | None, _option(metavar="NAME", help="euclidean, cosine, manhattan, …")] = None
    check_matrix: Annotated[
        bool, _option(help="Refuse weights that look like distances, and distances that look like weights.")
    ] = True
    weights: Annotated[
        Literal["gaussian", "uniform"] | None, _option("--neighbour-weights", help="What a neighbour weighs.")
    ] = None
    lam: Annotated[
        str | None, _option("--lam", "--lambda", metavar="NUMBER", help="λ, the share of preferential moves.")
    ] = None
    delta: Annotated[str | None, _option(metavar="NUMBER", help="Δ, the energy at stake in a step.")] = None
    dynamics: Annotated[str | None, _option(metavar="MODULE:CLASS", help=DYNAMICS_HELP)] = None
    n_runs: Annotated[int | None, _option("--runs", min=1, metavar="N", help="How many runs vote.")] = None
    steps: Annotated[int | None, _option("--steps", "-t", min=1, metavar="T", help="Of each run.")] = None
    epsilon: Annotated[str | None, _option(metavar="NUMBER", help="Stop by the paper's ε rule.")] = None
    seed: Seed = 0
    jobs: Jobs = 1

    def build(self, data: Data, **parameters: object) -> "ParticleCompetitionClassifier":
        """Return the classifier for these data, with some more of its parameters."""
        from pcl_sim.learn.classifier import DEFAULT_RULES, ParticleCompetitionClassifier
        from pcl_sim.learn.precomputed import is_triangular

        for_graph = data.table is None
        if for_graph and (idle := self._given(*_FOR_TABLES)):
            raise InputValueError(
                f"{_FOR_TABLES[next(iter(idle))]} is for a table; a graph has its own edges"
            )
        classifier = ParticleCompetitionClassifier.paper() if self.paper else ParticleCompetitionClassifier()
        return classifier.set_params(
            **self._given(*_FOR_TABLES, "lam", "delta", "n_runs", "steps", "epsilon"),
            affinity="precomputed" if for_graph else "knn",
            rules=dataclasses.replace(classifier.rules or DEFAULT_RULES, **given_rules(self)),
            dynamics=import_dynamics(self.dynamics),
            check_matrix=self.check_matrix and not (data.said_directed and is_triangular(data.X)),
            n_jobs=self.jobs,
            random_state=self.seed % 2**32,
            **parameters,
        )

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}
