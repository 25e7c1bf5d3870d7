"""Table VI: errors on Letter Recognition, with 1%, 5% and 10% of the rows labelled."""

import numpy as np
import pandas as pd

from pcl_sim.paper import printed
from pcl_sim.paper.datasets import MissingData, random_split
from pcl_sim.paper.findings import TOLERANCE, TOLERANCE_CHOICE, Finding, error_checks
from pcl_sim.paper.methods import DEFAULT, PAPER, PRINTED, graph_error, plain_graph, table_errors
from pcl_sim.paper.panels import draw_errors
from pcl_sim.paper.workbench import Rows, Workbench

_NEIGHBOURS = 5


def run(bench: Workbench) -> Finding:
    """Rerun Table VI."""
    if bench.letter is None:
        raise MissingData(
            "Letter Recognition was not given; name its CSV file (UCI's letter-recognition.data) with "
            "--letter FILE, or let scikit-learn fetch it from OpenML with --download"
        )
    quoted, seeds = pd.DataFrame(printed.TABLE6), bench.seeds(bench.protocol.letter_draws)
    rows = bench.measure(classify, [(*bench.letter, share, seed) for share in quoted.index for seed in seeds])
    table = rows.pivot_table("error", "labelled (%)", "method", sort=False)
    table.insert(0, PRINTED, quoted.pop(printed.PROPOSED))
    listed = {method: ", ".join(f"{wrong:.1f}" for wrong in table[method]) for method in table}
    return Finding(
        claim=f"With 1%, 5% and 10% of the rows labelled, the errors (%) are {listed[PRINTED]}.",
        checks=error_checks(table[PAPER] <= table[PRINTED] + TOLERANCE),
        evidence=f"They are {listed[PAPER]}; our default has {listed[DEFAULT]}.",
        choices=[
            f"The paper gives λ = 0.6, but no k. We use k = {_NEIGHBOURS}, as in its Fig. 8.",
            f"Labels are drawn at random, at least one a class. Draws, with one run each: {len(seeds)}.",
            "Duplicate rows are kept, and the features are not rescaled.",
            TOLERANCE_CHOICE,
        ],
        tables={"Error (%)": table.join(quoted.add_suffix(" (quoted)"))},
        figures={"table6": draw_errors(table.rename("{}% labelled".format))},
        data={"table6": rows},
    )


def classify(X: np.ndarray, classes: np.ndarray, share: int, seed: int) -> Rows:
    """Measure each method with `share` per cent of the rows labelled."""
    labelled = random_split(classes, len(classes) * share // 100, seed)
    errors = {
        PAPER: graph_error(PAPER, plain_graph(X, _NEIGHBOURS), classes, labelled, seed),
        **table_errors(X, classes, labelled, seed),
    }
    case = {"labelled (%)": share, "seed": seed}
    return [{**case, "method": method, "error": wrong} for method, wrong in errors.items()]
