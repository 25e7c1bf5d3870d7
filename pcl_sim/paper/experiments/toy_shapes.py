"""Fig. 8: banana-shaped and Lithuanian classes, with one point in fifty labelled."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pcl_sim.learn import ParticleCompetitionClassifier
from pcl_sim.paper import shapes
from pcl_sim.paper.datasets import partly_labelled, random_split
from pcl_sim.paper.findings import Finding
from pcl_sim.paper.methods import (
    DEFAULT,
    PAPER,
    PRINTED,
    error,
    graph_error,
    plain_graph,
    table_errors,
)
from pcl_sim.paper.panels import new_panels
from pcl_sim.paper.workbench import Rows, Workbench
from pcl_sim.plots.classes import plot_classes
from pcl_theory.display import drawing

_SHAPES = {"banana": shapes.bananas, "Lithuanian": shapes.lithuanian}
_POINTS_PER_LABEL, _NEIGHBOURS = 50, 5
_SATISFACTORY = 5


def run(bench: Workbench) -> Finding:
    """Rerun Fig. 8."""
    seeds = bench.seeds(bench.protocol.shape_realizations)
    rows = bench.measure(classify, [(shape, seed) for shape in _SHAPES for seed in seeds])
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
            f"As in the paper, k = {_NEIGHBOURS} and λ = 0.6. Labels are drawn at random, at least one a "
            "class.",
            f"The figure shows the first of {len(seeds)} realizations. Paler points are less certain.",
            f"Satisfactory means an error of at most {_SATISFACTORY}%; the verdict is on the mean.",
        ],
        tables={"Mean error (%)": table},
        figures={"fig8": _draw(seeds[0])},
        data={"fig8": rows},
    )


def classify(shape: str, seed: int) -> Rows:
    """Measure each method on one realization."""
    points, classes, labelled = _realization(shape, seed)
    errors = {
        PAPER: graph_error(PAPER, plain_graph(points, _NEIGHBOURS), classes, labelled, seed),
        **table_errors(points, classes, labelled, seed),
    }
    return [{"shape": shape, "seed": seed, "method": name, "error": wrong} for name, wrong in errors.items()]


def _realization(shape: str, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    points, classes = _SHAPES[shape](seed)
    return points, classes, random_split(classes, len(classes) // _POINTS_PER_LABEL, seed)


def _draw(seed: int) -> Figure:
    figure, axes = new_panels(len(_SHAPES), 3, (3.1, 2.9))
    methods: dict[str, Any] = {
        PAPER: ParticleCompetitionClassifier.paper,
        DEFAULT: ParticleCompetitionClassifier,
    }
    for (start, *panels), shape in zip(axes, _SHAPES, strict=True):
        points, classes, labelled = _realization(shape, seed)
        start.scatter(*points.T, s=8, color=drawing.NEUTRAL, linewidths=0)
        for label in np.unique(classes):
            homes = points[labelled[classes[labelled] == label]]
            start.scatter(
                *homes.T, s=60, c=drawing.colour(label), marker=drawing.MARKERS[label], edgecolors="black"
            )
        start.set_title(f"{shape}: {len(labelled)} labels", fontsize="medium")
        for ax, (method, make) in zip(panels, methods.items(), strict=True):
            fitted = make(n_jobs=1, random_state=seed).fit(points, partly_labelled(classes, labelled))
            plot_classes(fitted, ax, points=points)
            ax.get_legend().remove()
            wrong = error(fitted.transduction_, classes, labelled)
            ax.set_title(f"{method}: {wrong:.1f}% wrong", fontsize="medium")
    for ax in axes.flat:
        ax.set_aspect("equal")
        ax.set_axis_off()
    return figure
