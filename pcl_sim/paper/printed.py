"""Numbers as printed in Silva and Zhao, IEEE TNNLS 23(3), 2012. Nothing here was measured by us."""

from pathlib import Path

import pandas as pd

CITATION = (
    "T. C. Silva and L. Zhao, “Network-Based Stochastic Semisupervised Learning”, "
    "IEEE Transactions on Neural Networks and Learning Systems 23(3), 451–466, 2012"
)
PROPOSED = "Proposed method"

FIG4_PEAKS = {4: (0.88, 0.34), 11: (0.53, 0.47), 16: (0.14, 0.33)}
"""By vertex, the likeliest bin of the red level and its probability."""

FIG5_GOOD_RANGES = {"lam": (0.2, 0.8), "delta": (0.05, 0.4)}

TABLE2 = {
    "g241c": (2, 0.46),
    "g241d": (2, 0.42),
    "Digit1": (3, 0.66),
    "USPS": (3, 0.60),
    "COIL": (5, 0.62),
    "BCI": (2, 0.54),
    "Text": (3, 0.58),
}
"""By data set, the best k and λ."""

TABLE6 = {
    PROPOSED: {1: 38.24, 5: 15.51, 10: 12.09},
    "LP": {1: 46.94, 5: 18.99, 10: 10.94},
    "LNP": {1: 54.61, 5: 34.08, 10: 24.22},
}
"""Errors (%) on Letter, by the percentage of labels."""

SIGNIFICANCE = 0.10
F_STATISTICS = {10: 1.89, 100: 0.29}
CRITICAL_DIFFERENCE = 4.86
BEATEN = {10: 8}
"""By the number of labels, how many methods the proposed one is said to beat."""


def chapelle_table(n_labels: int) -> tuple[pd.DataFrame, pd.Series]:
    """Return the errors (%), methods × data sets, and average ranks of Table IV (10 labels) or V (100)."""
    name = {10: "table4.csv", 100: "table5.csv"}[n_labels]
    table = pd.read_csv(Path(__file__).with_name(name), comment="#", index_col="method")
    return table.drop(columns="avg_rank"), table["avg_rank"]
