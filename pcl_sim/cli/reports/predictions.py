"""What ``pcl classify`` reports: a few columns for every row, and a summary."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pcl_sim.cli.options.data import Data
from pcl_sim.cli.reports.output import print_table
from pcl_theory.display.text import counted, listed, printable

if TYPE_CHECKING:
    from pcl_sim.learn import Holdout, ParticleCompetitionClassifier

_STATUSES = ("labelled", "predicted", "unreached", "abstained")
_DECIMALS = 4


def predicted_columns(fitted: "ParticleCompetitionClassifier", *, fuzzy: bool) -> dict[str, list[Any]]:
    """Return each row's results by column; `fuzzy` adds every class's probability and level."""
    import numpy as np

    status = np.select(
        [fitted.labelled_, ~fitted.reached_, fitted.abstained_],
        ["labelled", "unreached", "abstained"],
        "predicted",
    )
    columns = {
        "prediction": np.where(fitted.abstained_, np.array(None), fitted.transduction_),
        "confidence": fitted.confidence_.round(_DECIMALS),
        "agreement": fitted.agreement_.round(_DECIMALS),
        "status": status,
    }
    if fuzzy:  # not rounded, so that they sum to 1
        for name, shares in (
            ("probability", fitted.label_distributions_),
            ("domination", fitted.domination_),
        ):
            columns |= {f"{name}_{label}": shares[:, k] for k, label in enumerate(fitted.classes_)}
    return {name: column.tolist() for name, column in columns.items()}


def with_dropped_rows(columns: dict[str, list[Any]], dropped: Sequence[int]) -> dict[str, list[Any]]:
    """Return the columns with blanks in the dropped rows, so that they line up with the file's."""
    import numpy as np

    places = [row - earlier for earlier, row in enumerate(dropped)]
    return {
        name: np.insert(
            np.array(cells, dtype=object),
            places,
            np.array("incomplete" if name == "status" else None, object),
        ).tolist()
        for name, cells in columns.items()
    }


def summarised(
    data: Data,
    fitted: "ParticleCompetitionClassifier",
    columns: dict[str, list[Any]],
    held: "Holdout | None",
    missing: str,
) -> dict[str, Any]:
    """Return the summary, in the form of its JSON."""
    statuses, labelled = Counter(columns["status"]), Counter(data.y)
    predicted = Counter(fitted.transduction_[~fitted.labelled_])
    return {
        "kind": "simulated",
        "runs": fitted.n_runs,
        "steps": fitted.n_steps_,
        "seed": fitted.random_state,
        "n_rows": statuses.total(),
        "features": data.table and data.table.feature_names,
        "standardized": data.standardized,
        "ignored": data.table and data.table.ignored,
        "missing": {"method": missing, "rows": len(data.table.incomplete)} if data.table else None,
        "statuses": dict.fromkeys(_STATUSES, 0) | statuses,
        "classes": [
            {"class": c, "labelled": labelled[c], "predicted": predicted[c]} for c in fitted.classes_
        ],
        "holdout": held and held._asdict(),
    }


def print_summary(summary: dict[str, Any]) -> None:
    """Print the summary for people."""
    statuses = ", ".join(f"{count:,} {status}" for status, count in summary["statuses"].items() if count)
    noun = ("row",) if summary["features"] else ("vertex", "vertices")
    print(f"{counted(summary['n_rows'], *noun)}: {statuses}")
    if summary["features"]:
        kind = "standardised feature" if summary["standardized"] else "feature"
        print(f"{counted(len(summary['features']), kind)}: {printable(listed(summary['features']))}")
    if summary["ignored"]:
        reasons = [f"{name} ({reason})" for name, reason in summary["ignored"].items()]
        print(f"left out: {printable(listed(reasons))}")
    if (missing := summary["missing"]) and missing["rows"] and missing["method"] != "drop":
        rows = counted(missing["rows"], "row")
        print(f"filled in: the missing cells of {rows}, by each column's {missing['method']}")
    title = f"Classes (simulated, {counted(summary['runs'], 'run')} of {summary['steps']:,.0f} steps)"
    print_table(list(summary["classes"][0]), [list(row.values()) for row in summary["classes"]], title)
    if held := summary["holdout"]:
        misses = ""
        if held["abstained"]:
            misses = f", of which {held['abstained']:,} got no answer and count as misses"
        accuracy = f"{held['accuracy']:.1%} ± {held['standard_error']:.1%}"
        print(f"\nEstimated accuracy: {accuracy} on {held['held_out']:,} held-out labels{misses}")
