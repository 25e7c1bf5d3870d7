"""Figs. 6 to 8, on points in the plane: two clusters over time, and curved classes."""

import itertools
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pcl_sim.engine import Sample, snapshots
from pcl_sim.learn import ParticleCompetitionClassifier
from pcl_sim.paper import datasets, methods
from pcl_sim.paper.methods import DEFAULT, PAPER, PAPER_NEIGHBOURS, PEERS, PRINTED
from pcl_sim.paper.panels import add_legend, new_panels
from pcl_sim.paper.report import Finding
from pcl_sim.paper.workbench import Rows, Workbench
from pcl_sim.plots.classes import plot_classes
from pcl_sim.plots.history import plot_domination_history, plot_territories
from pcl_theory import Model
from pcl_theory.display import drawing, layout

_TEAMS = ("blue", "red")
_MOMENTS = (0, 100, 200, 300)
_TIMES = range(0, 3001, 50)
_CLEAR_GAP = 0.5
_CHOICES = [
    "The paper's data are not published. Ours are uniform in two discs whose centres are 2.1 radii "
    f"apart, on the {PAPER_NEIGHBOURS}-neighbour graph. The point nearest each centre is labelled.",
    "Our default here means single runs with its λ, Δ and rules, on the same graph.",
]
_SHAPES = {"banana": datasets.bananas, "Lithuanian": datasets.lithuanian}
_POINTS_PER_LABEL = 50
_SATISFACTORY = 5


class _Problem:
    """The points and their two models."""

    def __init__(self, bench: Workbench) -> None:
        self.points, self.classes = datasets.two_clusters(bench.seed)
        self.members = [np.flatnonzero(self.classes == team) for team in range(len(_TEAMS))]
        self.labelled = np.array([rows[_most_central(self.points[rows])] for rows in self.members])
        self.graph = methods.plain_graph(self.points)
        model = Model(self.graph, dict(zip(self.labelled.tolist(), _TEAMS, strict=True)))
        self.models = {PAPER: model, DEFAULT: methods.with_our_defaults(model)}
        self.history = partial(snapshots, runs=bench.protocol.history_runs, seed=bench.seed, n_jobs=1)


def territories(bench: Workbench) -> Finding:
    """Rerun Fig. 6."""
    problem, last = _Problem(bench), _MOMENTS[-1]
    figure, axes = new_panels(len(problem.models), len(_MOMENTS), (2.5, 2.5))
    rows = []
    for panels, (method, model) in zip(axes, problem.models.items(), strict=True):
        history = problem.history(model, _MOMENTS)
        plot_territories(history, panels, positions=dict(enumerate(problem.points)))
        for ax, (time, sample) in zip(panels, history.items(), strict=True):
            ax.set_title(f"{method}, t = {time}", fontsize="medium")
            rows.append(_ownership(sample, problem.classes).assign(method=method, t=time))
        legend = panels[0].get_legend()
        legend.remove()
    shown = list(zip(legend.legend_handles, (*_TEAMS, "nobody"), strict=True))
    layout.legend_above(figure, shown, "owner in the first simulated run")

    data = pd.concat(rows)
    final = data[data.t == last].groupby("method")
    given = problem.graph, problem.classes, problem.labelled
    peers = {peer: 100 - methods.graph_error(peer, *given, seed=0) for peer in PEERS}
    shares = {
        f"vertices right at t = {last} (%)": {PRINTED: 100.0, **final.right.mean(), **peers},
        "vertices that nobody owns (%)": dict(final.nobody.mean()),
        "runs with all right (%)": dict(final.right.agg(lambda right: 100 * np.mean(right == 100))),
    }
    table = pd.DataFrame.from_dict(shares, orient="index")[[PRINTED, PAPER, DEFAULT, *PEERS]]
    mean, unowned, perfect = table[PAPER]
    return Finding(
        claim=f"After {last} steps every vertex is owned by its own class.",
        checks=[mean >= 90, perfect >= 50],
        evidence=(
            f"On average {mean:.0f}% of the vertices are right and {unowned:.0f}% have no owner. All are "
            f"right in {perfect:.1f}% of the runs."
        ),
        choices=[
            *_CHOICES,
            f"The paper shows one run. We show the first of {bench.protocol.history_runs:,}, and count over "
            "all. A vertex that nobody owns is a miss.",
            "The claim holds in part if 90% of the vertices are right, and in full if half the runs are "
            "perfect.",
        ],
        tables={"Ownership of the unlabelled vertices": table.rename_axis("quantity")},
        figures={"fig6": figure},
        data={"fig6": data},
    )


def domination(bench: Workbench) -> Finding:
    """Rerun Fig. 7."""
    problem, last = _Problem(bench), _TIMES[-1]
    groups = {f"the {team} class": rows.tolist() for team, rows in zip(_TEAMS, problem.members, strict=True)}
    figure, axes = new_panels(1, len(problem.models), (4.8, 3.2), sharey=True)
    rows = []
    for ax, (method, model) in zip(axes.flat, problem.models.items(), strict=True):
        history = problem.history(model, _TIMES)
        plot_domination_history(history, ax, groups=groups)
        ax.set_title(f"{method} (simulated, {history[0].runs:,} runs)", fontsize="medium")
        for time, sample in history.items():
            levels = sample.summary().mean
            for (column, team), (group, members) in itertools.product(enumerate(_TEAMS), groups.items()):
                rows.append((method, time, team, group, levels[members, column].mean()))
    add_legend(figure)
    data = pd.DataFrame(rows, columns=["method", "t", "team", "on", "level"])
    table = data[data.t == last].pivot(index=["team", "on"], columns="method", values="level")
    own, other = table[PAPER]["blue"]
    table[PRINTED] = ["high" if team in group else "low" for team, group in table.index]
    return Finding(
        claim="Each particle comes to dominate its own class, and has little hold on the other.",
        checks=[own - other >= _CLEAR_GAP],
        evidence=f"At t = {last:,} blue's mean level is {own:.2f} on its class, {other:.2f} on the other.",
        choices=[*_CHOICES, f"The classes count as separated if those levels differ by {_CLEAR_GAP}."],
        tables={f"Mean level at t = {last:,}": table[[PRINTED, PAPER, DEFAULT]]},
        figures={"fig7": figure},
        data={"fig7": data},
    )


def _most_central(points: np.ndarray) -> int:
    return int(np.linalg.norm(points - points.mean(axis=0), axis=1).argmin())


def _ownership(sample: Sample, classes: np.ndarray) -> pd.DataFrame:
    """Per run, the percentages of unlabelled vertices that their own class owns, and that nobody owns."""
    vertices = np.array(sample.model.unlabelled)
    own, other = (sample.counts[:, vertices, column] for column in (classes[vertices], 1 - classes[vertices]))
    shares = {"right": 100 * (own > other).mean(axis=1), "nobody": 100 * (own == other).mean(axis=1)}
    return pd.DataFrame({"run": range(sample.runs), **shares})


def curved_classes(bench: Workbench) -> Finding:
    """Rerun Fig. 8."""
    seeds = bench.seeds(bench.protocol.shape_realizations)
    rows = bench.measure(on_shape, [(shape, seed) for shape in _SHAPES for seed in seeds])
    table = rows.pivot_table("error", "shape", "method", sort=False)
    table.insert(0, PRINTED, "satisfactory")
    errors = " and ".join(f"{wrong:.1f}% on the {shape} shapes" for shape, wrong in table[PAPER].items())
    good = (rows[rows.method == PAPER].error <= _SATISFACTORY).mean()
    return Finding(
        claim="Curved classes are found from one label in fifty, to the eye's satisfaction.",
        checks=(table[PAPER] <= _SATISFACTORY).tolist(),
        evidence=f"The mean error is {errors}; {good:.0%} of the realizations are satisfactory.",
        choices=[
            "The paper's points come from PRTools. Ours come from our own generators: noisy arcs with the "
            "paper's numbers of points. The error depends on their noise, which is our choice.",
            f"As in the paper, k = {PAPER_NEIGHBOURS} and λ = 0.6. Labels are drawn at random, at least "
            "one a class.",
            f"The figure shows the first of {len(seeds)} realizations. Paler points are less certain.",
            f"Satisfactory means an error of at most {_SATISFACTORY}%; the verdict is on the mean.",
        ],
        tables={"Mean error (%)": table},
        figures={"fig8": _draw_shapes(seeds[0])},
        data={"fig8": rows},
    )


def on_shape(shape: str, seed: int) -> Rows:
    """Measure each method on one realization."""
    points, classes, labelled = _realization(shape, seed)
    model = methods.paper_model(methods.plain_graph(points), classes, labelled)
    return methods.error_rows({"shape": shape, "seed": seed}, points, model, classes, seed)


def _realization(shape: str, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    points, classes = _SHAPES[shape](seed)
    return points, classes, datasets.random_split(classes, len(classes) // _POINTS_PER_LABEL, seed)


def _draw_shapes(seed: int) -> Figure:
    figure, axes = new_panels(len(_SHAPES), 3, (3.1, 2.9))
    settings = {PAPER: ParticleCompetitionClassifier.paper(), DEFAULT: ParticleCompetitionClassifier()}
    for (start, *panels), shape in zip(axes, _SHAPES, strict=True):
        points, classes, labelled = _realization(shape, seed)
        y = datasets.partly_labelled(classes, labelled)
        start.scatter(*points.T, s=8, color=drawing.NEUTRAL, linewidths=0)
        for label in np.unique(classes):
            look = {"c": drawing.colour(label), "marker": drawing.MARKERS[label]}
            start.scatter(*points[y == label].T, s=60, edgecolors="black", **look)
        start.set_title(f"{shape}: {len(labelled)} labels", fontsize="medium")
        for ax, (method, fitted) in zip(panels, settings.items(), strict=True):
            fitted.set_params(n_jobs=1, random_state=seed).fit(points, y)
            plot_classes(fitted, ax, points=points)
            ax.get_legend().remove()
            wrong = methods.error(fitted.transduction_, classes, labelled)
            ax.set_title(f"{method}: {wrong:.1f}% wrong", fontsize="medium")
    for ax in axes.flat:
        ax.set_aspect("equal")
        ax.set_axis_off()
    return figure
