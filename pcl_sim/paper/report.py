"""What an experiment finds, and findings as files: figures, CSV files and one Markdown report."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from pcl_sim.files.atomic import atomic_path
from pcl_sim.files.writing import write_csv
from pcl_sim.paper.methods import COLUMNS_EXPLAINED
from pcl_sim.paper.printed import CITATION
from pcl_sim.paper.workbench import Workbench
from pcl_sim.plots.saving import save_figure
from pcl_sim.storage.archive import read_archive, release, write_archive

NOT_RUN = "not run"
_DPI = 130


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


class Section(NamedTuple):
    """One experiment's part of the report."""

    name: str
    title: str
    verdict: str
    evidence: str
    text: str = ""


def write_finding(name: str, title: str, finding: Finding, bench: Workbench) -> Section:
    """Write a finding's figures and CSV files, and keep its section for this report and later ones."""
    for stem, figure in finding.figures.items():
        save_figure(figure, bench.folder / f"{stem}.png", dpi=_DPI)
    for stem, table in finding.data.items():
        cells = table.astype(object).where(table.notna(), None)
        write_csv(bench.folder / f"{stem}.csv", list(table.columns), cells.to_numpy().tolist())
    files = ", ".join(f"[{stem}.csv]({stem}.csv)" for stem in finding.data)
    paragraphs = [
        f"**Claim.** {finding.claim}",
        f"**Verdict: {finding.verdict}.** {finding.evidence}",
        *(f"![{title}]({stem}.png)" for stem in finding.figures),
        *(f"{caption}:\n\n{markdown_table(table)}" for caption, table in finding.tables.items()),
        "Our choices:",
        "\n".join(f"- {choice}" for choice in finding.choices),
        f"Release {release()}, {bench.protocol.name} setting, seed {bench.seed}. Measurements: {files}.",
    ]
    section = Section(name, title, finding.verdict, finding.evidence, "\n\n".join(paragraphs))
    write_archive(_section_file(name, bench), {"content": "report section", "section": section}, {})
    return section


def write_report(names: Iterable[str], sections: Iterable[Section], bench: Workbench) -> Path:
    """Write report.md, in the order of `names`. What earlier calls found in this folder stays in it."""
    found = {section.name: section for section in sections}
    for name in (names := list(names)):
        if _section_file(name, bench).exists():
            found[name] = Section(*read_archive(_section_file(name, bench))[0]["section"])
    shown = [found[name] for name in names if name in found]
    verdicts = pd.Series({section.title: section.verdict for section in shown}, name="verdict")
    paragraphs = [
        "# The paper's experiments, rerun",
        f"The paper is {CITATION}. Each verdict is about the paper's own rules.",
        markdown_table(verdicts.rename_axis("experiment").to_frame()),
        COLUMNS_EXPLAINED,
        *(f"## {part.title}\n\n{part.text or f'Not run: {part.evidence}.'}" for part in shown),
    ]
    with atomic_path(bench.folder / "report.md") as temporary:
        temporary.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
    return bench.folder / "report.md"


def markdown_table(table: pd.DataFrame, decimals: int = 2) -> str:
    """Return a table, with its index, in Markdown. A missing number is a dash.

    >>> print(markdown_table(pd.DataFrame({"error": [1 / 3, None]}, pd.Index(["a", "b"], name="set"))))
    | set | error |
    |---|---|
    | a | 0.33 |
    | b | – |
    """

    def text(cell: object) -> str:
        if pd.isna(cell):
            return "–"
        return f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell)

    def line(cells: Iterable[object]) -> str:
        return f"| {' | '.join(map(text, cells))} |"

    flat = table.reset_index()
    rule = "|---" * flat.shape[1] + "|"
    return "\n".join([line(flat.columns), rule, *map(line, flat.itertuples(index=False))])


def _section_file(name: str, bench: Workbench) -> Path:
    return bench.checkpoints / f"{name}.section.pcl"
