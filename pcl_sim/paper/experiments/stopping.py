"""Fig. 3: steps and time until the ε rule stops, against V and K, and the accuracy at that moment."""

import time
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pcl_sim.engine import summarize
from pcl_sim.graphs import random_clustered
from pcl_sim.learn import ParticleCompetitionClassifier
from pcl_sim.paper.datasets import balanced_split, partly_labelled
from pcl_sim.paper.findings import Finding
from pcl_sim.paper.methods import (
    DEFAULT,
    PAPER,
    PEERS,
    PRINTED,
    error,
    graph_error,
    paper_model,
    run_error,
    with_our_defaults,
)
from pcl_sim.paper.panels import add_legend, method_style, new_panels
from pcl_sim.paper.workbench import Rows, Workbench

_CLASSES, _PARTICLES, _EPSILON = 4, 8, 0.05
_STEP_LIMIT = 10**9
_LINEAR = (0.8, 1.2)
_QUANTITIES = {"steps": "steps", "seconds": "CPU seconds", "accuracy": "accuracy (%)"}


def run(bench: Workbench) -> Finding:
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
        figures={"fig3": _draw(by_size, by_team, fixed)},
        data={"fig3": pd.concat([by_size, by_team]).drop_duplicates(["V", "K", "seed", "method"])},
    )


def stop(size: int, particles: int, seed: int) -> Rows:
    """Measure each method on one random clustered network."""
    graph, classes = random_clustered(size, n_classes=_CLASSES, seed=seed)
    labelled = balanced_split(classes, particles // _CLASSES, seed)
    model = paper_model(graph, classes, labelled)
    one_run = partial(summarize, model, _STEP_LIMIT, runs=1, seed=seed, epsilon=_EPSILON, n_jobs=1)
    one_run()  # so that compiling is not timed, for either set of rules
    summarize(with_our_defaults(model), 1, runs=1, n_jobs=1)
    started = time.thread_time()
    summary = one_run()
    stopped = time.thread_time()
    ours = ParticleCompetitionClassifier(affinity="precomputed", n_jobs=1, random_state=seed)
    ours.fit(graph, partly_labelled(classes, labelled))
    costs = {
        PAPER: {"steps": summary.mean_steps, "seconds": stopped - started},
        DEFAULT: {"steps": ours.n_steps_, "seconds": time.thread_time() - stopped},
    }
    errors = {
        PAPER: run_error(summary, classes),
        DEFAULT: error(ours.transduction_, classes, labelled),
        **{peer: graph_error(peer, graph, classes, labelled, seed) for peer in PEERS},
    }
    case = {"V": size, "K": particles, "seed": seed}
    return [
        {**case, "method": method, "accuracy": 100 - wrong, **costs.get(method, {})}
        for method, wrong in errors.items()
    ]


def _exponent(rows: pd.DataFrame, name: str, quantity: str) -> float:
    means = rows.groupby(name)[quantity].mean().clip(lower=1e-6)  # a coarse clock can read 0
    return float(np.polyfit(np.log(means.index), np.log(means), 1)[0])


def _draw(by_size: pd.DataFrame, by_team: pd.DataFrame, fixed: int) -> Figure:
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
