"""Figs. 3 and 5, on random clustered networks: when the ε rule stops, and accuracy against λ and Δ."""

import time
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pcl_sim.engine import summarize
from pcl_sim.graphs import random_clustered
from pcl_sim.learn import ParticleCompetitionClassifier
from pcl_sim.paper import datasets, methods
from pcl_sim.paper.methods import DEFAULT, PAPER, PEERS, PRINTED
from pcl_sim.paper.panels import add_legend, method_style, new_panels
from pcl_sim.paper.printed import FIG5_GOOD_RANGES
from pcl_sim.paper.report import Finding
from pcl_sim.paper.workbench import Rows, Workbench

_CLASSES, _PARTICLES, _EPSILON = 4, 8, 0.05
_STEP_LIMIT = 10**9
_LINEAR = (0.8, 1.2)
_QUANTITIES = {"steps": "steps", "seconds": "CPU seconds", "accuracy": "accuracy (%)"}
_LABELS_PER_CLASS = (2, 25)
_SYMBOLS = {"lam": "λ", "delta": "Δ"}
_MARGIN = 1


def stopping(bench: Workbench) -> Finding:
    """Rerun Fig. 3."""
    protocol, seeds = bench.protocol, bench.seeds(bench.protocol.stopping_realizations)
    sizes, fixed = protocol.sizes, protocol.sizes[0]
    by_size = bench.measure(stop, [(size, _PARTICLES, seed) for size in sizes for seed in seeds])
    by_team = bench.measure(stop, [(fixed, count, seed) for count in protocol.particles for seed in seeds])
    growth = {
        f"{quantity} grow as {name} to the power": {
            method: _exponent(rows[rows.method == method], name, quantity) for method in (PAPER, DEFAULT)
        }
        for name, rows in (("V", by_size), ("K", by_team))
        for quantity in ("steps", "seconds")
    }
    growth["seconds grow as V to the power"][PRINTED] = 1.0
    accuracy = by_size.groupby("method").accuracy.mean()
    table = pd.DataFrame({**growth, "mean accuracy (%) over all V": accuracy}).T
    steps, seconds = (table.loc[f"{what} grow as V to the power", PAPER] for what in ("steps", "seconds"))
    return Finding(
        claim="The time until the ε rule stops is linear in V.",
        checks=[_LINEAR[0] <= steps <= _LINEAR[1]],
        evidence=(
            f"The steps grow as V^{steps:.2f} and the time as V^{seconds:.2f}. The accuracy when the rule "
            f"stops, which the paper does not give, is {accuracy[PAPER]:.0f}%; chance is {100 // _CLASSES}%."
        ),
        choices=[
            f"As in the paper: {_CLASSES} classes, mean degree 16, 40% of edges across, ε = {_EPSILON}, "
            f"K = {_PARTICLES}. Each pair of vertices is joined independently.",
            f"The paper does not vary K; we do, at V = {fixed:,}.",
            f"Each point is the mean of {len(seeds)} realizations; bars reach the least and the most.",
            f"Linear means that the steps, which do not depend on the machine, have an exponent from "
            f"{_LINEAR[0]} to {_LINEAR[1]}.",
            "Our default has no ε rule: its steps are those of one run, and its time is that of a whole fit.",
        ],
        tables={"Growth and accuracy": table[[PRINTED, PAPER, DEFAULT, *PEERS]].rename_axis("quantity")},
        figures={"fig3": _draw_growth(by_size, by_team, fixed)},
        data={"fig3": pd.concat([by_size, by_team]).drop_duplicates(["V", "K", "seed", "method"])},
    )


def stop(size: int, particles: int, seed: int) -> Rows:
    """Measure each method on one random clustered network."""
    graph, classes = random_clustered(size, n_classes=_CLASSES, seed=seed)
    labelled = datasets.balanced_split(classes, particles // _CLASSES, seed)
    model = methods.paper_model(graph, classes, labelled)
    one_run = partial(summarize, model, _STEP_LIMIT, runs=1, seed=seed, epsilon=_EPSILON, n_jobs=1)
    one_run()  # so that compiling is not timed, for either set of rules
    summarize(methods.with_our_defaults(model), 1, runs=1, n_jobs=1)
    started = time.thread_time()
    summary = one_run()
    stopped = time.thread_time()
    ours = ParticleCompetitionClassifier(affinity="precomputed", n_jobs=1, random_state=seed)
    ours.fit(graph, datasets.partly_labelled(classes, labelled))
    costs = {
        PAPER: {"steps": summary.mean_steps, "seconds": stopped - started},
        DEFAULT: {"steps": ours.n_steps_, "seconds": time.thread_time() - stopped},
    }
    errors = {
        PAPER: methods.run_error(summary, classes),
        DEFAULT: methods.error(ours.transduction_, classes, labelled),
        **{peer: methods.graph_error(peer, graph, classes, labelled, seed) for peer in PEERS},
    }
    rows = _accuracies({"V": size, "K": particles, "seed": seed}, errors)
    return [row | costs.get(row["method"], {}) for row in rows]


def _accuracies(case: dict[str, Any], errors: dict[str, float]) -> Rows:
    return [{**case, "method": method, "accuracy": 100 - wrong} for method, wrong in errors.items()]


def _exponent(rows: pd.DataFrame, name: str, quantity: str) -> float:
    means = rows.groupby(name)[quantity].mean().clip(lower=1e-6)  # a coarse clock can read 0
    return float(np.polyfit(np.log(means.index), np.log(means), 1)[0])


def _draw_growth(by_size: pd.DataFrame, by_team: pd.DataFrame, fixed: int) -> Figure:
    figure, axes = new_panels(2, 3)
    parts = (("V", f"V (K = {_PARTICLES})", by_size), ("K", f"K (V = {fixed:,})", by_team))
    for row, (name, label, rows) in zip(axes, parts, strict=True):
        for ax, (quantity, unit) in zip(row, _QUANTITIES.items(), strict=True):
            for method, own in rows.dropna(subset=quantity).groupby("method", sort=False):
                values = own.groupby(name)[quantity]
                means = values.mean()
                bars = np.abs([means - values.min(), values.max() - means])
                ax.errorbar(means.index, means, bars, ms=4, lw=1, elinewidth=0.6, **method_style(method))
            ax.set(xlabel=label, ylabel=unit, xscale="log", yscale="log")
            ticks = [tick for tick in rows[name].unique() if name == "K" or str(tick)[0] in "125"]
            ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
            ax.set_xticks([], minor=True)
        row[-1].set(yscale="linear", ylim=(0, 100))
        row[-1].axhline(100 / _CLASSES, color="grey", linestyle=":", label="chance")
    add_legend(figure)
    return figure


def sensitivity(bench: Workbench) -> Finding:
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
        for place in ("below", "within", "above"):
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
        figures={"fig5": _draw_sensitivity(rows)},
        data={"fig5": rows},
    )


def vary(size: int, per_class: int, parameter: str, values: tuple[float, ...], seed: int) -> Rows:
    """Measure each method at each value of one parameter, on one network."""
    graph, classes = random_clustered(size, seed=seed)
    problem: tuple[Any, ...] = (graph, classes, datasets.balanced_split(classes, per_class, seed), seed)
    peers = {peer: methods.graph_error(peer, *problem) for peer in PEERS}
    case = {"labels a class": per_class, "parameter": parameter, "seed": seed}
    rows = []
    for value in values:
        varied: dict[str, Any] = {parameter: value}
        errors = {method: methods.graph_error(method, *problem, **varied) for method in (PAPER, DEFAULT)}
        rows += _accuracies({**case, "value": value}, errors | peers)
    return rows


def _draw_sensitivity(rows: pd.DataFrame) -> Figure:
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
