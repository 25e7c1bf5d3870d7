"""Figures as files."""

import glob
import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.animation import Animation
from matplotlib.axis import Axis
from matplotlib.backends.backend_pgf import LatexError
from matplotlib.cbook import is_math_text
from matplotlib.collections import Collection, QuadMesh
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FuncFormatter

from pcl_sim.files.atomic import PathLike, atomic_path
from pcl_theory.display import latex
from pcl_theory.display.drawing import paler
from pcl_theory.display.layout import Panels
from pcl_theory.problem.errors import InputValueError

_FORMATS = ("png", "svg", "pdf", "eps", "pgf")


def figure_format(path: PathLike) -> str:
    """Return the format that the name of a figure's file asks for; call it before long work."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InputValueError(
            f"a figure's file must end in .png, .svg or .pdf, or else .eps or .pgf, not {os.fspath(path)!r}"
        )
    if suffix == "pgf":
        _tex_program()
    return suffix


def save_figure(drawn: Figure | Panels | Animation, path: PathLike, *, dpi: int = 200) -> None:
    """Write a figure as PNG, SVG, PDF, EPS or PGF. A failure leaves any old file as it was.

    The figure keeps its size, unless the style's ``savefig.bbox`` is "tight".

    Parameters
    ----------
    drawn : figure, axes or array of axes
        What a plot returned. What `animate` returned is written as a GIF, at its own resolution.
    path : path
        Its suffix picks the format. PGF needs a TeX installation, which measures the text.
    dpi : int, default 200
        Dots per inch, for PNG.
    """
    if isinstance(drawn, Animation):
        drawn.save(path)  # type: ignore[arg-type]
        return
    suffix = figure_format(path)
    figure = np.ravel(np.array(drawn, dtype=object))[0].figure.figure
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    settings: dict[Any, Any] = {"pdf.fonttype": 42, "ps.fonttype": 42}
    with ExitStack() as undo:
        if figure.get_layout_engine() is None and rcParams["savefig.bbox"] != "tight":
            _draw_in(figure, undo)
        if suffix == "eps":
            _make_opaque(figure, undo)
        if suffix == "pgf":
            settings["pgf.texsystem"] = _tex_program()
            _escape_for_tex(figure, undo)
        with rc_context(settings), atomic_path(path) as temporary:
            try:
                figure.savefig(temporary, format=suffix, dpi=dpi)
            except (LatexError, ValueError) as error:
                if suffix != "pgf":
                    raise
                raise InputValueError(
                    f"TeX could not set the figure's text; try PDF. {_cause(error)}"
                ) from error
            if suffix == "pgf":
                _complete_pgf(temporary, Path(path))


def _complete_pgf(temporary: Path, path: Path) -> None:
    """Define the one macro that matplotlib leaves to the document, and keep the pixels that lie beside it."""
    if temporary.is_file():  # not a pipe
        title, rest = temporary.read_bytes().split(b"\n", 1)
        temporary.write_bytes(b"\n".join([title, rb"\providecommand{\mathdefault}[1]{#1}%", rest]))
    for picture in temporary.parent.glob(f"{glob.escape(temporary.stem)}-img*.png"):
        shutil.move(picture, path.with_name(picture.name))


def _tex_program() -> str:
    for program in (rcParams["pgf.texsystem"], "pdflatex", "lualatex", "xelatex"):
        if shutil.which(program):
            return program
    raise InputValueError("a .pgf file needs TeX, such as pdflatex, and none is installed; try .pdf or .eps")


def _cause(error: Exception) -> str:
    lines = str(error).splitlines()
    return next((line for line in lines if line.startswith("!")), lines[0] if lines else "")


def _change(artist: Any, undo: ExitStack, **properties: Any) -> None:
    for name, value in properties.items():
        setter = getattr(artist, f"set_{name}")
        undo.callback(setter, getattr(artist, f"get_{name}")())
        setter(value)


def _draw_in(figure: Figure, undo: ExitStack) -> None:
    """Where a figure without a layout would lose its labels or its legend at the edge, its axes give way."""
    drawn, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.01)
    if not (page.contains(*drawn.min) and page.contains(*drawn.max)):
        undo.callback(figure.subplots_adjust, **vars(figure.subplotpars))
        TightLayoutEngine(pad=0.3).execute(figure)


def _make_opaque(figure: Figure, undo: ExitStack) -> None:
    """EPS has no transparency: a band would come out in the full colour of its line, and hide it."""
    for artist in figure.findobj(Collection):
        if artist.get_alpha() is not None and artist.get_array() is None:
            faces = [paler(shade, shade[3]) for shade in to_rgba_array(artist.get_facecolor())]
            _change(artist, undo, alpha=None, facecolor=faces)


def _escape_for_tex(figure: Figure, undo: ExitStack) -> None:
    """Matplotlib hands text to TeX as it is, where & or λ would fail. A formula in dollars stays one."""
    for text in figure.findobj(Text):
        if not text.get_usetex():
            _change(text, undo, text=_for_tex(text.get_text()))
    for axis in figure.findobj(Axis):
        names = axis.get_major_formatter()
        if isinstance(names, FixedFormatter | FuncFormatter) and not axis.label.get_usetex():
            _change(axis, undo, major_formatter=FuncFormatter(_escaped(names)))
    for mesh in figure.findobj(QuadMesh):
        _change(mesh, undo, rasterized=False)  # or a colour bar becomes a second file


def _escaped(formatter: Callable[[float, int | None], str]) -> Callable[[float, int | None], str]:
    return lambda value, place: _for_tex(formatter(value, place))


def _for_tex(text: str) -> str:
    if is_math_text(text):
        return text
    lines = text.replace("\u200b", "").replace(r"\$", "$").split("\n")
    return "\n".join(map(latex.escape, lines)).replace(r"\$", r"\symbol{36}")  # matplotlib would unescape \$
