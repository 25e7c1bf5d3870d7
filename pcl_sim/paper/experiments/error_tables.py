"""Tables II and IV to VI: errors on Chapelle's seven sets and on Letter Recognition."""

import functools
import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import sparse

from pcl_sim.paper import datasets, methods, printed
from pcl_sim.paper.methods import DEFAULT, PAPER, PAPER_NEIGHBOURS, PRINTED
from pcl_sim.paper.panels import add_legend, draw_errors, new_panels
from pcl_sim.paper.report import Finding
from pcl_sim.paper.workbench import Rows, Workbench

_TOLERANCE = 3
_TOLERANCE_CHOICE = (
    f"A printed error is matched if ours is at most {_TOLERANCE} points above it. The table reproduces if "
    "all are matched, and in part if half are."
)
_LABELS = (10, 100)
_BEST = f"{PAPER}, best on test error"
_PANELS_IN_A_ROW = 4


def chapelle(bench: Workbench, n_labels: int) -> Finding:
    """Rerun Table IV, which has 10 labels, or Table V, which has 100."""
    protocol, stem = bench.protocol, {10: "table4", 100: "table5"}[n_labels]
    rows = measured(bench, n_labels, protocol.splits)
    quoted = printed.chapelle_table(n_labels)[0][list(protocol.sets)]
    table = rows.pivot_table("error", "set", "method", sort=False)
    table.insert(0, PRINTED, quoted.loc[printed.PROPOSED])
    checks, matched = _against_print(table, PAPER)
    table.loc["mean"] = means = table.mean()
    others = quoted.drop(printed.PROPOSED).rename(lambda name: f"{name} (quoted)")
    return Finding(
        claim=f"With {n_labels} labels, the errors are those of the row “{printed.PROPOSED}”.",
        checks=checks,
        evidence=(
            f"The mean error is {means[PAPER]:.1f}%, printed {means[PRINTED]:.1f}%; our default has "
            f"{means[DEFAULT]:.1f}%. {matched}"
        ),
        choices=[
            "Under the paper's rules, k and λ are those of its Table II, which it chose on the test error.",
            f"There are {protocol.splits} official splits, with {protocol.runs} runs each under the paper's "
            "rules (it has 100) and one fit of every other method.",
            "Our default was chosen on splits 1–6 of these sets.",
            "The paper's row “LEM + 1-NN” has the benchmark's figures for plain 1-NN; compare it with ours.",
            _TOLERANCE_CHOICE,
        ],
        tables={"Error (%)": table, "The other methods' errors (%), quoted from the paper": others},
        figures={stem: draw_errors(table)},
        data={stem: rows},
    )


def measured(bench: Workbench, n_labels: int, splits: int) -> pd.DataFrame:
    """Return the error of each method on each set and each of the first `splits`."""
    datasets.chapelle_folder()
    cases = [
        (name, n_labels, split, bench.protocol.runs, seed)
        for name in bench.protocol.sets
        for split, seed in enumerate(bench.seeds(splits), 1)
    ]
    return bench.measure(on_chapelle, cases)


def on_chapelle(name: str, n_labels: int, split: int, runs: int, seed: int) -> Rows:
    """Measure each method on one split."""
    (X, classes), (k, lam) = datasets.chapelle(name), printed.TABLE2[name]
    labelled = datasets.chapelle_split(name, n_labels, split)
    model = methods.paper_model(_graph(name, k), classes, labelled, lam=lam)
    case = {"set": name, "labels": n_labels, "split": split}
    return methods.error_rows(case, X, model, classes, seed, runs)


def _against_print(table: pd.DataFrame, method: str) -> tuple[list[bool], str]:
    """The checks of a method's errors, and a sentence that names the rows that match."""
    held = table[method] <= table[PRINTED] + _TOLERANCE
    names = ", ".join(map(str, held.index[held])) or "none"
    return [held.all(), held.mean() >= 1 / 2], f"Within {_TOLERANCE} points or better: {names}."


@functools.cache
def _graph(name: str, k: int) -> sparse.csr_array:
    return methods.plain_graph(datasets.chapelle(name)[0], k)


def letter(bench: Workbench) -> Finding:
    """Rerun Table VI."""
    if bench.letter is None:
        raise datasets.MissingData(
            "Letter Recognition was not given; name its CSV file (UCI's letter-recognition.data) with "
            "--letter FILE, or let scikit-learn fetch it from OpenML with --download"
        )
    quoted, seeds = pd.DataFrame(printed.TABLE6), bench.seeds(bench.protocol.letter_draws)
    cases = [(*bench.letter, share, seed) for share in quoted.index for seed in seeds]
    rows = bench.measure(on_letter, cases)
    table = rows.pivot_table("error", "labelled (%)", "method", sort=False)
    table.insert(0, PRINTED, quoted.pop(printed.PROPOSED))
    listed = {method: ", ".join(f"{wrong:.1f}" for wrong in table[method]) for method in table}
    return Finding(
        claim=f"With 1%, 5% and 10% of the rows labelled, the errors (%) are {listed[PRINTED]}.",
        checks=_against_print(table, PAPER)[0],
        evidence=f"They are {listed[PAPER]}; our default has {listed[DEFAULT]}.",
        choices=[
            f"The paper gives λ = 0.6, but no k. We use k = {PAPER_NEIGHBOURS}, as in its Fig. 8.",
            f"Labels are drawn at random, at least one a class. Draws, with one run each: {len(seeds)}.",
            "Duplicate rows are kept, and the features are not rescaled.",
            _TOLERANCE_CHOICE,
        ],
        tables={"Error (%)": table.join(quoted.add_suffix(" (quoted)"))},
        figures={"table6": draw_errors(table.rename("{}% labelled".format))},
        data={"table6": rows},
    )


def on_letter(X: np.ndarray, classes: np.ndarray, share: int, seed: int) -> Rows:
    """Measure each method with `share` per cent of the rows labelled."""
    labelled = datasets.random_split(classes, len(classes) * share // 100, seed)
    model = methods.paper_model(methods.plain_graph(X), classes, labelled)
    return methods.error_rows({"labelled (%)": share, "seed": seed}, X, model, classes, seed)


def search(bench: Workbench) -> Finding:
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
    settings = pd.DataFrame({PRINTED: printed.TABLE2, _BEST: found}).dropna().rename_axis("set")
    table = others.pivot_table("error", "set", "method", sort=False)
    table.insert(0, PRINTED, sum(printed.chapelle_table(n)[0].loc[printed.PROPOSED] for n in _LABELS) / 2)
    table.insert(2, _BEST, pd.Series({name: grid.min() for name, grid in grids.items()}))
    checks, matched = _against_print(table, _BEST)
    table.loc["mean"] = means = table.mean()
    low, high = printed.FIG5_GOOD_RANGES["lam"]
    inside = sum(low <= lam <= high for _, lam in found.values())
    return Finding(
        claim="A search over k and λ reaches the errors of Tables IV and V.",
        checks=checks,
        evidence=(
            f"The best points have a mean error of {means[_BEST]:.1f}%, printed {means[PRINTED]:.1f}%. "
            f"{matched} The best λ lies from {low} to {high}, as the paper says, on {inside} of "
            f"{len(found)} sets."
        ),
        choices=[
            "**This is a search on the test error**, as the paper's is, so its best errors are too hopeful. "
            "Nothing else uses its result.",
            "The paper gives one k and λ for both numbers of labels. We minimise the mean of the two errors.",
            f"The grid has {len(protocol.search_ks)} values of k and {len(protocol.search_lams)} of λ; "
            f"splits: {splits}; runs for each: {protocol.search_runs}. The paper has 10, 51, 12 and 100.",
            f"The column “{PAPER}” has the printed k and λ. All measured columns use the same splits.",
            _TOLERANCE_CHOICE,
        ],
        tables={
            "The best k and λ": settings.map(lambda best: "k = {}, λ = {:g}".format(*best)),
            "Error (%), as the mean over 10 and 100 labels": table,
        },
        figures={"table2": _draw_grids(grids)},
        data={"table2": rows},
    )


def scan(name: str, k: int, lams: tuple[float, ...], n_labels: int, split: int, runs: int, seed: int) -> Rows:
    """Measure the paper's rules at each λ, on one graph and split."""
    classes, labelled = datasets.chapelle(name)[1], datasets.chapelle_split(name, n_labels, split)
    model = methods.paper_model(_graph(name, k), classes, labelled)
    case = {"set": name, "labels": n_labels, "split": split, "k": k}
    errors = {lam: methods.paper_error(model.replace(lam=lam), classes, runs, seed) for lam in lams}
    return [{**case, "lam": lam, "error": wrong} for lam, wrong in errors.items()]


def _draw_grids(grids: dict[str, pd.Series]) -> Figure:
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
