"""What an experiment hands to the report."""

from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure

TOLERANCE = 3
TOLERANCE_CHOICE = (
    f"A printed error is matched if ours is at most {TOLERANCE} points above it. The table reproduces if all "
    "are matched, and in part if half are."
)


def error_checks(matched: pd.Series) -> list[bool]:
    """Return the checks of a table of errors, from whether each was within `TOLERANCE`."""
    return [matched.all(), matched.mean() >= 1 / 2]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """The outcome of one experiment.

    Attributes
    ----------
    claim : str
        What the paper says, in a form that can be checked.
    checks : list of bool
        Whether each part of the claim held under the paper's rules.
    evidence : str
        The measured figures behind `checks`, in a sentence or two.
    choices : list of str
        What the paper leaves open, and how we settled it.
    tables : dict from caption to DataFrame
    figures, data : dict from a file's stem to a figure, or to every measurement
    """

    claim: str
    checks: list[bool]
    evidence: str
    choices: list[str]
    tables: dict[str, pd.DataFrame]
    figures: dict[str, Figure] = field(default_factory=dict)
    data: dict[str, pd.DataFrame]

    @property
    def verdict(self) -> str:
        """Whether all, some or none of the `checks` held."""
        if all(self.checks):
            return "reproduces"
        return "reproduces in part" if any(self.checks) else "does not reproduce"
