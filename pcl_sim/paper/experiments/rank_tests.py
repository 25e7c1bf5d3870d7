"""The rank tests of section IV-C, on the printed tables and with our rows in place of the paper's.

A table of errors is methods × data sets, and may have gaps.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

from pcl_sim.paper import printed
from pcl_sim.paper.datasets import MissingData
from pcl_sim.paper.experiments.error_tables import measured
from pcl_sim.paper.methods import DEFAULT, PAPER, PRINTED
from pcl_sim.paper.panels import add_legend, method_style, new_panels
from pcl_sim.paper.printed import PROPOSED, SIGNIFICANCE
from pcl_sim.paper.report import Finding
from pcl_sim.paper.workbench import Workbench

_TABLES = {10: "IV", 100: "V"}
_RECOMPUTED = "from the printed errors"
_RANK, _BEATEN = "average rank of the proposed method", "methods that it beats by more than CD"
_ROUNDING = 0.011


def run(bench: Workbench) -> Finding:
    """Recompute the average ranks and the tests."""
    figure, axes = new_panels(1, len(_TABLES), (5.6, 4.8))
    tables, data, checks, sentences = {}, [], [], []
    choices = [
        "Ranks are taken over the methods that have a figure for a set, and ties share a rank. The places of "
        "the tables' empty cells were inferred from the printed average ranks.",
        "The paper names the Skillings–Mack test but prints F_F, the Iman–Davenport statistic for tables "
        "without gaps; with gaps it is unsound, and can be negative. We give both; the p-value of "
        "Skillings–Mack is the χ² approximation.",
        f"CD is the two-sided Bonferroni–Dunn critical difference at the paper's level, {SIGNIFICANCE}.",
        "In the measured columns, our row replaces the paper's own. All other rows are quoted.",
    ]
    for ax, (n_labels, numeral) in zip(axes.flat, _TABLES.items(), strict=True):
        errors, printed_ranks = printed.chapelle_table(n_labels)
        versions = {_RECOMPUTED: errors}
        try:
            versions |= _with_our_rows(errors, measured(bench, n_labels, bench.protocol.splits))
        except MissingData as missing:
            choices.append(f"The measured columns are left out: {missing}.")
        as_printed = {
            _RANK: printed_ranks[PROPOSED],
            "F_F": printed.F_STATISTICS[n_labels],
            "CD": printed.CRITICAL_DIFFERENCE,
            _BEATEN: printed.BEATEN.get(n_labels),
        }
        tests = {name: _tests(version) for name, version in versions.items()}
        ours, ranks = tests[_RECOMPUTED], {name: average_ranks(version) for name, version in versions.items()}
        columns = {name: pd.Series(own, dtype=object) for name, own in {PRINTED: as_printed, **tests}.items()}
        table = pd.DataFrame(columns, index=list(ours))
        tables[f"Table {numeral}: {n_labels} labels"] = table.rename_axis("statistic")
        both = pd.DataFrame({PRINTED: printed_ranks, **ranks}).rename_axis("method")
        data.append(both.reset_index().assign(labels=n_labels))
        misprinted = both.loc[(printed_ranks - ranks[_RECOMPUTED]).abs() > _ROUNDING, [PRINTED, _RECOMPUTED]]
        if len(misprinted):
            tables[f"Average ranks of Table {numeral} that do not follow from its errors"] = misprinted
        checks += [abs(as_printed[name] - ours[name]) <= _ROUNDING for name in (_RANK, "F_F", "CD")]
        sentences.append(
            f"Table {numeral}: {len(misprinted)} of {len(errors)} average ranks differ, Skillings–Mack is "
            f"{ours['Skillings–Mack']:.2f} (p = {ours['its p-value']}), and F_F is {ours['F_F']:.2f}, "
            f"printed {as_printed['F_F']}."
        )
        _draw(ax, ranks, ours["CD"], f"Table {numeral}: {n_labels} labels")
    add_legend(figure)
    return Finding(
        claim="The average ranks, F_F and the critical difference follow from the printed errors.",
        checks=checks,
        evidence=f"{' '.join(sentences)} CD is {ours['CD']:.2f}, printed {printed.CRITICAL_DIFFERENCE}.",
        choices=list(dict.fromkeys(choices)),
        tables=tables,
        figures={"ranks": figure},
        data={"ranks": pd.concat(data)},
    )


def _with_our_rows(errors: pd.DataFrame, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    means = rows.pivot_table("error", "method", "set")
    others = errors.drop(PROPOSED)[means.columns]
    return {name: pd.concat([others, means.loc[[name]].set_axis([PROPOSED])]) for name in (PAPER, DEFAULT)}


def _tests(errors: pd.DataFrame) -> dict[str, Any]:
    ranks, (statistic, p_value) = average_ranks(errors), skillings_mack(errors)
    difference = critical_difference(len(errors), errors.shape[1], SIGNIFICANCE)
    return {
        _RANK: ranks[PROPOSED],
        "Skillings–Mack": statistic,
        "its p-value": f"{p_value:.2g}",
        "F_F": iman_davenport(ranks, errors.shape[1]),
        "CD": difference,
        _BEATEN: int((ranks > ranks[PROPOSED] + difference).sum()),
    }


def _draw(ax: Axes, ranks: dict[str, pd.Series], cd: float, title: str) -> None:
    """A critical-difference diagram: methods outside the band differ from the proposed one."""
    ordered = ranks[_RECOMPUTED].sort_values()
    control, row = ordered[PROPOSED], ordered.index.get_loc(PROPOSED)
    ax.axvspan(control - cd, control + cd, color="0.92", label=f"within CD = {cd:.2f}")
    ax.axvline(control + printed.CRITICAL_DIFFERENCE, color="grey", linestyle=":", label="CD as printed")
    ax.hlines(ordered.index, 1, ordered, color="0.75", linewidth=0.6)
    ax.plot(ordered, ordered.index, "x", color="black", label=_RECOMPUTED)
    for name in (PAPER, DEFAULT):
        if name in ranks:
            ax.plot(ranks[name][PROPOSED], row, linestyle="", **method_style(name))
    ax.get_yticklabels()[row].set_fontweight("bold")
    ax.set(xlabel="average rank (1 is best)", xlim=(1, len(ordered)), xticks=range(1, len(ordered) + 1, 2))
    ax.set_title(title, fontsize="medium")
    ax.invert_yaxis()


def average_ranks(errors: pd.DataFrame) -> pd.Series:
    """Return each method's mean rank over the data sets that it has; 1 is best, and ties share a rank."""
    return errors.rank().mean(axis=1)


def skillings_mack(errors: pd.DataFrame) -> tuple[float, float]:
    """Return the Skillings–Mack statistic, which is Friedman's if nothing is missing, with its χ² p-value.

    >>> round(skillings_mack(pd.DataFrame([[1, 1, 1], [2, 2, 2]]))[0], 6)
    3.0
    """
    ranked = errors.count()
    sums = ((errors.rank() - (ranked + 1) / 2) * np.sqrt(12 / (ranked + 1))).sum(axis=1).to_numpy()
    present = errors.notna().to_numpy(dtype=float)
    together = present @ present.T
    covariance = np.diag(together.sum(axis=1)) - together
    statistic = float(sums @ np.linalg.pinv(covariance, rtol=1e-9, hermitian=True) @ sums)
    return statistic, float(stats.chi2.sf(statistic, len(errors) - 1))


def iman_davenport(ranks: pd.Series, n_sets: int) -> float:
    """Return F_F, the statistic that the paper prints, from average ranks. It assumes no gaps."""
    k = len(ranks)
    friedman = 12 * n_sets / (k * (k + 1)) * ((ranks**2).sum() - k * (k + 1) ** 2 / 4)
    return float((n_sets - 1) * friedman / (n_sets * (k - 1) - friedman))


def critical_difference(n_methods: int, n_sets: int, significance: float) -> float:
    """Return the Bonferroni–Dunn distance beyond which an average rank differs from the control's.

    >>> round(critical_difference(17, 7, significance=0.10), 2)
    7.38
    """
    quantile = stats.norm.isf(significance / (2 * (n_methods - 1)))
    return float(quantile * math.sqrt(n_methods * (n_methods + 1) / (6 * n_sets)))
