"""Figures as files."""

import os
from pathlib import Path
from typing import Any

from pcl_sim.files.atomic import atomic_path
from pcl_theory.problem.errors import InputValueError

_FORMATS = ("png", "svg", "pdf")


def figure_format(path: str | os.PathLike[str]) -> str:
    """Return the format that the name of a figure's file asks for; call it before long work."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InputValueError(f"a figure's file must end in .png, .svg or .pdf, not {os.fspath(path)!r}")
    return suffix


def save_figure(drawn: Any, path: str | os.PathLike[str], *, dpi: int = 200) -> None:
    """Write a figure as PNG, SVG or PDF, by the file's suffix. A failure leaves any old file as it was.

    `drawn` is what a plot returned: a figure, axes, or an array of axes.
    """
    import matplotlib
    import numpy as np

    suffix = figure_format(path)
    figure = np.ravel(drawn)[0].figure
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with matplotlib.rc_context({"pdf.fonttype": 42}), atomic_path(path) as temporary:
        figure.savefig(temporary, format=suffix, dpi=dpi, bbox_inches="tight")
