"""Fig. 5: accuracy against λ and Δ on random clustered networks."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pcl_sim.graphs import random_clustered
from pcl_sim.paper.datasets import balanced_split
from pcl_sim.paper.findings import Finding
from pcl_sim.paper.methods import DEFAULT, PAPER, PEERS, PRINTED, graph_error
from pcl_sim.paper.panels import add_legend, method_style, new_panels
from pcl_sim.paper.printed import FIG5_GOOD_RANGES
from pcl_sim.paper.workbench import Rows, Workbench

_LABELS_PER_CLASS = (2, 25)
_SYMBOLS = {"lam": "λ", "delta": "Δ"}
_MARGIN = 1
_PLACES = ("below", "within", "above")


def run(bench: Workbench) -> Finding:
    """Rerun Fig. 5."""
    protocol, seeds = bench.protocol, bench.seeds(bench.protocol.sensitivity_realizations)
    grids = {"lam": protocol.lams, "delta": protocol.deltas}
    cases = [
        (protocol.sensitivity_size, per_class, parameter, values, seed)
        for per_class in _LABELS_PER_CLASS
        for parameter, values in grids.items()
        for seed in seeds
    ]
    rows = bench.measure(vary, cases)
    table, checks, bests = {}, [], []
    for (per_class, parameter), own in rows.groupby(["labels a class", "parameter"], sort=False):
        symbol, (low, high) = _SYMBOLS[parameter], FIG5_GOOD_RANGES[parameter]
        places = np.select([own.value < low, own.value > high], ["below", "above"], "within")
        means = own.groupby([places, "method"]).accuracy.mean().unstack()
        for place in _PLACES:
            printed = {PRINTED: "good" if place == "within" else "worse"}
            table[per_class, f"{symbol} {place} [{low}, {high}]"] = printed | means.loc[place].to_dict()
        checks.append(means[PAPER]["within"] >= means[PAPER].drop("within").max() + _MARGIN)
        curve = own[own.method == PAPER].groupby("value").accuracy.mean()
        bests.append(f"{curve.max():.0f}% at {symbol} = {curve.idxmax():g}")
    few, many = _LABELS_PER_CLASS
    frame = pd.DataFrame.from_dict(table, orient="index")[[PRINTED, PAPER, DEFAULT, *PEERS]]
    return Finding(
        claim="Accuracy is best for λ from 0.2 to 0.8, and for Δ from 0.05 to 0.4.",
        checks=checks,
        evidence=(
            f"The printed range is clearly the best in {sum(checks)} of {len(checks)} panels. The "
            f"best points are {bests[0]} and {bests[1]} with {few} labels a class, and {bests[2]} and "
            f"{bests[3]} with {many}; chance is 25%."
        ),
        choices=[
            f"The paper does not give the number of labels. We use {few} a class, as in its Fig. 3, and "
            f"{many}.",
            f"As in the paper: V = {protocol.sensitivity_size:,}, 4 classes, mean degree 16, 40% of edges "
            "across. The parameter that is not varied has each method's own value.",
            f"Each point is the mean of {len(seeds)} realizations; bars are standard deviations.",
            f"A panel agrees if the mean accuracy in the printed range leads both sides by {_MARGIN} point.",
        ],
        tables={"Mean accuracy (%)": frame.rename_axis(["labels a class", "range"])},
        figures={"fig5": _draw(rows)},
        data={"fig5": rows},
    )


def vary(size: int, per_class: int, parameter: str, values: tuple[float, ...], seed: int) -> Rows:
    """Measure each method at each value of one parameter, on one network."""
    graph, classes = random_clustered(size, seed=seed)
    problem: tuple[Any, ...] = (graph, classes, balanced_split(classes, per_class, seed), seed)
    peers = {peer: graph_error(peer, *problem) for peer in PEERS}
    case = {"labels a class": per_class, "parameter": parameter, "seed": seed}
    rows = []
    for value in values:
        varied: dict[str, Any] = {parameter: value}
        errors = {method: graph_error(method, *problem, **varied) for method in (PAPER, DEFAULT)}
        rows += [
            {**case, "value": value, "method": method, "accuracy": 100 - wrong}
            for method, wrong in (errors | peers).items()
        ]
    return rows


def _draw(rows: pd.DataFrame) -> Figure:
    figure, axes = new_panels(len(_LABELS_PER_CLASS), len(_SYMBOLS), (4.6, 2.7), sharey=True)
    panels = rows.groupby(["labels a class", "parameter"], sort=False)
    for ax, ((per_class, parameter), own) in zip(axes.flat, panels, strict=True):
        ax.axvspan(*FIG5_GOOD_RANGES[parameter], color="0.93", label="good, as printed")
        for method, measured in own.groupby("method", sort=False):
            values, style = measured.groupby("value").accuracy, method_style(method)
            means = values.mean()
            if method in PEERS:
                ax.plot(means.index, means, "--", lw=1, ms=4, markevery=[0, -1], **style)
            else:
                ax.errorbar(means.index, means, values.std(ddof=0), ms=4, lw=1, elinewidth=0.6, **style)
        ax.set(xlabel=_SYMBOLS[parameter], ylabel="accuracy (%)", ylim=(0, 100))
        ax.set_title(f"{per_class} labels a class", fontsize="medium")
    add_legend(figure)
    return figure
