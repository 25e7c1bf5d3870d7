"""Tables IV and V: errors on Chapelle's seven sets, with 10 and 100 labels."""

import functools

import pandas as pd
from scipy import sparse

from pcl_sim.paper import datasets, printed
from pcl_sim.paper.findings import TOLERANCE, TOLERANCE_CHOICE, Finding, error_checks
from pcl_sim.paper.methods import DEFAULT, PAPER, PRINTED, paper_error, paper_model, plain_graph, table_errors
from pcl_sim.paper.panels import draw_errors
from pcl_sim.paper.workbench import Rows, Workbench


def run(bench: Workbench, n_labels: int) -> Finding:
    """Rerun Table IV, which has 10 labels, or Table V, which has 100."""
    protocol, stem = bench.protocol, {10: "table4", 100: "table5"}[n_labels]
    rows = measured(bench, n_labels, protocol.splits)
    quoted = printed.chapelle_table(n_labels)[0][list(protocol.sets)]
    table = rows.pivot_table("error", "set", "method", sort=False)
    table.insert(0, PRINTED, quoted.loc[printed.PROPOSED])
    held = table[PAPER] <= table[PRINTED] + TOLERANCE
    table.loc["mean"] = means = table.mean()
    others = quoted.drop(printed.PROPOSED).rename(lambda name: f"{name} (quoted)")
    return Finding(
        claim=f"With {n_labels} labels, the errors are those of the row “{printed.PROPOSED}”.",
        checks=error_checks(held),
        evidence=(
            f"The mean error is {means[PAPER]:.1f}%, printed {means[PRINTED]:.1f}%; our default has "
            f"{means[DEFAULT]:.1f}%. Within {TOLERANCE} points or better: "
            f"{', '.join(held.index[held]) or 'none'}."
        ),
        choices=[
            "Under the paper's rules, k and λ are those of its Table II, which it chose on the test error.",
            f"There are {protocol.splits} official splits, with {protocol.runs} runs each under the paper's "
            "rules (it has 100) and one fit of every other method.",
            "Our default was chosen on splits 1–6 of these sets.",
            "The paper's row “LEM + 1-NN” has the benchmark's figures for plain 1-NN; compare it with ours.",
            TOLERANCE_CHOICE,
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
    return bench.measure(classify, cases)


def classify(name: str, n_labels: int, split: int, runs: int, seed: int) -> Rows:
    """Measure each method on one split."""
    (X, classes), (k, lam) = datasets.chapelle(name), printed.TABLE2[name]
    labelled = datasets.chapelle_split(name, n_labels, split)
    model = paper_model(chapelle_graph(name, k), classes, labelled, lam=lam)
    errors = {PAPER: paper_error(model, classes, runs, seed), **table_errors(X, classes, labelled, seed)}
    case = {"set": name, "labels": n_labels, "split": split}
    return [{**case, "method": method, "error": wrong} for method, wrong in errors.items()]


@functools.cache
def chapelle_graph(name: str, k: int) -> sparse.csr_array:
    """Return the paper's graph of a set."""
    return plain_graph(datasets.chapelle(name)[0], k)
