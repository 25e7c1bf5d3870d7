"""Table II: the k and λ with the least test error, searched as the paper does."""

import math

import pandas as pd
from matplotlib.figure import Figure

from pcl_sim.paper import datasets, printed
from pcl_sim.paper.experiments.chapelle import chapelle_graph, measured
from pcl_sim.paper.findings import TOLERANCE, TOLERANCE_CHOICE, Finding, error_checks
from pcl_sim.paper.methods import PAPER, PRINTED, paper_error, paper_model
from pcl_sim.paper.panels import add_legend, new_panels
from pcl_sim.paper.workbench import Rows, Workbench

_LABELS = (10, 100)
_BEST = f"{PAPER}, best on test error"
_PANELS_IN_A_ROW = 4


def run(bench: Workbench) -> Finding:
    """Rerun the search behind Table II."""
    protocol, splits = bench.protocol, bench.protocol.search_splits
    others = pd.concat(measured(bench, n_labels, splits) for n_labels in _LABELS)
    cases = [
        (name, k, protocol.search_lams, n_labels, split, protocol.search_runs, seed)
        for name in protocol.sets
        for k in protocol.search_ks
        for n_labels in _LABELS
        for split, seed in enumerate(bench.seeds(splits), 1)
    ]
    rows = bench.measure(scan, cases)
    grids = {name: own.groupby(["k", "lam"]).error.mean() for name, own in rows.groupby("set", sort=False)}
    found = {name: grid.idxmin() for name, grid in grids.items()}
    settings = pd.DataFrame({PRINTED: printed.TABLE2, _BEST: found}).dropna()
    table = others.pivot_table("error", "set", "method", sort=False)
    table.insert(0, PRINTED, sum(printed.chapelle_table(n)[0].loc[printed.PROPOSED] for n in _LABELS) / 2)
    table.insert(2, _BEST, pd.Series({name: grid.min() for name, grid in grids.items()}))
    held = table[_BEST] <= table[PRINTED] + TOLERANCE
    table.loc["mean"] = means = table.mean()
    low, high = printed.FIG5_GOOD_RANGES["lam"]
    inside = sum(low <= lam <= high for _, lam in found.values())
    return Finding(
        claim="A search over k and λ reaches the errors of Tables IV and V.",
        checks=error_checks(held),
        evidence=(
            f"The best points have a mean error of {means[_BEST]:.1f}%, printed {means[PRINTED]:.1f}%. "
            f"Within {TOLERANCE} points or better: {', '.join(held.index[held]) or 'none'}. "
            f"The best λ lies from {low} to {high}, as the paper says, on {inside} of {len(found)} sets."
        ),
        choices=[
            "**This is a search on the test error**, as the paper's is, so its best errors are too hopeful. "
            "Nothing else uses its result.",
            "The paper gives one k and λ for both numbers of labels. We minimise the mean of the two errors.",
            f"The grid has {len(protocol.search_ks)} values of k and {len(protocol.search_lams)} of λ; "
            f"splits: {splits}; runs for each: {protocol.search_runs}. The paper has 10, 51, 12 and 100.",
            f"The column “{PAPER}” has the printed k and λ. All measured columns use the same splits.",
            TOLERANCE_CHOICE,
        ],
        tables={
            "The best k and λ": settings.map(lambda best: "k = {}, λ = {:g}".format(*best)).rename_axis(
                "set"
            ),
            "Error (%), as the mean over 10 and 100 labels": table,
        },
        figures={"table2": _draw(grids)},
        data={"table2": rows},
    )


def scan(name: str, k: int, lams: tuple[float, ...], n_labels: int, split: int, runs: int, seed: int) -> Rows:
    """Measure the paper's rules at each λ, on one graph and split."""
    classes, labelled = datasets.chapelle(name)[1], datasets.chapelle_split(name, n_labels, split)
    model = paper_model(chapelle_graph(name, k), classes, labelled)
    case = {"set": name, "labels": n_labels, "split": split, "k": k}
    return [
        {**case, "lam": lam, "error": paper_error(model.replace(lam=lam), classes, runs, seed)}
        for lam in lams
    ]


def _draw(grids: dict[str, pd.Series]) -> Figure:
    columns = min(len(grids), _PANELS_IN_A_ROW)
    figure, axes = new_panels(math.ceil(len(grids) / columns), columns, (2.8, 2.5))
    for ax, (name, grid) in zip(axes.flat, grids.items(), strict=False):
        errors = grid.unstack()
        mesh = ax.pcolormesh(errors.columns, errors.index, errors, shading="nearest", cmap="viridis_r")
        figure.colorbar(mesh, ax=ax)
        marks = {"linestyle": "", "markersize": 9, "markeredgecolor": "black"}
        ax.plot(*printed.TABLE2[name][::-1], "X", color="white", label=PRINTED, **marks)
        ax.plot(*grid.idxmin()[::-1], "o", color="white", label=_BEST, **marks)
        ax.set(xlabel="λ", ylabel="k", yticks=errors.index)
        ax.set_title(f"{name}: test error (%)", fontsize="medium")
    for ax in axes.flat[len(grids) :]:
        ax.remove()
    add_legend(figure)
    return figure
