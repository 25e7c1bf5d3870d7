"""Figs. 6 and 7: two particles on two clusters of 50 points, over time."""

from functools import partial

import numpy as np
import pandas as pd

from pcl_sim.engine import Sample, snapshots
from pcl_sim.paper import shapes
from pcl_sim.paper.findings import Finding
from pcl_sim.paper.methods import (
    DEFAULT,
    PAPER,
    PEERS,
    PRINTED,
    graph_error,
    plain_graph,
    with_our_defaults,
)
from pcl_sim.paper.panels import add_legend, new_panels
from pcl_sim.paper.workbench import Workbench
from pcl_sim.plots.history import plot_domination_history, plot_territories
from pcl_theory import Model

_TEAMS = ("blue", "red")
_NEIGHBOURS = 5
_MOMENTS = (0, 100, 200, 300)
_TIMES = range(0, 3001, 50)
_CLEAR_GAP = 0.5
_CHOICES = [
    "The paper's data are not published. Ours are uniform in two discs whose centres are 2.1 radii "
    f"apart, on the {_NEIGHBOURS}-neighbour graph. The point nearest each centre is labelled.",
    "Our default here means single runs with its λ, Δ and rules, on the same graph.",
]


class _Problem:
    """The points and their two models."""

    def __init__(self, bench: Workbench) -> None:
        self.points, self.classes = shapes.two_clusters(bench.seed)
        self.members = [np.flatnonzero(self.classes == team) for team in range(len(_TEAMS))]
        self.labelled = np.array([rows[_most_central(self.points[rows])] for rows in self.members])
        self.graph = plain_graph(self.points, _NEIGHBOURS)
        model = Model(self.graph, dict(zip(self.labelled.tolist(), _TEAMS, strict=True)))
        self.models = {PAPER: model, DEFAULT: with_our_defaults(model)}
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
        legend = panels[-1].get_legend()
        legend.remove()
    names = [text.get_text() for text in legend.texts]
    title = "owner in the first simulated run"
    figure.legend(
        legend.legend_handles, names, loc="outside lower center", ncols=3, title=title, frameon=False
    )

    data = pd.concat(rows)
    final = data[data.t == last].groupby("method")
    peers = {p: 100 - graph_error(p, problem.graph, problem.classes, problem.labelled, 0) for p in PEERS}
    table = pd.DataFrame.from_dict(
        {
            f"vertices right at t = {last} (%)": {PRINTED: 100.0, **final.right.mean(), **peers},
            "vertices that nobody owns (%)": dict(final.nobody.mean()),
            "runs with all right (%)": dict(final.right.agg(lambda right: 100 * np.mean(right == 100))),
        },
        orient="index",
    )[[PRINTED, PAPER, DEFAULT, *PEERS]]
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
            rows += [
                {
                    "method": method,
                    "t": time,
                    "team": team,
                    "on": group,
                    "level": levels[members, column].mean(),
                }
                for column, team in enumerate(_TEAMS)
                for group, members in groups.items()
            ]
    add_legend(figure)
    data = pd.DataFrame(rows)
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
