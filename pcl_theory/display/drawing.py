"""The colours, text rules and axes that all our plots share. A user's matplotlib style comes first."""

import itertools
import math
import re
import textwrap
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from pcl_theory.display import latex, tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from pcl_theory.answers.distribution import Distribution

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")
"""Okabe and Ito's colours, which stay apart under the common kinds of colour blindness."""

MARKERS = ("o", "s", "^", "D", "v", "P", "X")
"""One fewer than the colours, so that 56 series differ in one or the other."""

DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)))

NEUTRAL = "#999999"
"""For what belongs to no class."""

MOST_VALUES = 60
"""A law with more values than this is drawn in bins, or by its likeliest values."""

DEFAULT_BINS = 50
STANDARD_ERRORS = 2

_SAFE_SHADES = {"blue": 0, "red": 1, "green": 2, "orange": 3, "purple": 4, "yellow": 6, "black": 7}
_ALIKE = 0.28  # colours that are nearer than this in RGB are taken for one another


def preferred(setting: Any, ours: Any) -> Any:
    """Return one of matplotlib's settings if the user has changed it, and else our own choice."""
    from matplotlib import rcParams, rcParamsDefault

    return ours if rcParams[setting] == rcParamsDefault[setting] else rcParams[setting]


def ink() -> str:
    """Return the colour of text, for marks that must show on any background."""
    return preferred("text.color", "black")


def colour(index: int) -> str:
    """Return the colour of a series, class or particle."""
    colours = _cycle()
    return colours[index % len(colours)]


def named_colour(name: object) -> str | None:
    """Return the colour that a name such as "red" or "Teal" stands for, if any."""
    from matplotlib.colors import CSS4_COLORS

    word = name.strip().lower() if isinstance(name, str) else ""
    return PALETTE[_SAFE_SHADES[word]] if word in _SAFE_SHADES else CSS4_COLORS.get(word)  # type: ignore[return-value]


def class_colours(classes: Sequence[Hashable]) -> list[str]:
    """Return a colour per class. A class that is called "red" or "blue" gets the colour that it names."""
    from matplotlib.colors import to_rgb

    named = [named_colour(label) for label in classes]
    taken = [to_rgb(each) for each in named if each]
    free = [each for each in _cycle() if all(math.dist(to_rgb(each), other) > _ALIKE for other in taken)]
    others = itertools.cycle(free or _cycle())
    return [each or next(others) for each in named]


def paler(shade: Any, strength: float) -> tuple[float, float, float]:
    """Return a colour mixed with the background: what `strength` as an opacity would look like."""
    from matplotlib.colors import to_rgb, to_rgba

    *background, opacity = to_rgba(preferred("axes.facecolor", "white"))
    mixed = zip(to_rgb(shade), background if opacity else (1, 1, 1), strict=True)
    red, green, blue = (strength * own + (1 - strength) * behind for own, behind in mixed)
    return red, green, blue


def literal(text: Any, width: int | None = None) -> str:
    r"""Return users' text so that matplotlib shows it as it is: not as a formula, nor hidden in a legend.

    With a `width`, longer lines are wrapped.

    >>> print(literal("$5 or $6"))
    \$5 or \$6
    """
    lines = [tables.printable(line) for line in str(text).split("\n")]
    if width is not None:
        lines = [part for line in lines for part in textwrap.wrap(line, width) or [""]]
    if preferred("text.usetex", False):
        return "\n".join(map(latex.escape, lines))
    # Legends skip labels that start with an underscore; a zero-width space in front is not seen.
    return re.sub("^_", "\u200b_", "\n".join(lines)).replace("$", r"\$")


def new_figure(size: tuple[float, float]) -> "Figure":
    """Return a figure of `size` inches."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def axes_or_new(ax: "Axes | None", size: tuple[float, float] = (5.0, 3.4)) -> "Axes":
    """Return `ax`, or the axes of a new figure of `size` inches, unless the style has a size of its own."""
    return new_panel(new_figure(preferred("figure.figsize", size))) if ax is None else ax


def new_panel(figure: Any, *place: Any, **options: Any) -> "Axes":
    """Add axes to a figure, open at the top and on the right unless the style has ticks there."""
    ax = figure.add_subplot(*place, **options)
    if not (preferred("xtick.top", False) or preferred("ytick.right", False)):
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def caption(law: "Distribution", *, spread: str = "lines") -> str:
    """Say how a law was obtained, and what its error bars mean; `spread` is what they are drawn as."""
    if law.kind in ("exact", "float"):
        return "exact" if law.kind == "exact" else "exact in floats"
    if law.kind == "bounded":
        return f"{tables.describe(law)} ({spread}: upper bounds)"
    if law.kind == "simulated" or len(law.repeats) > 1:
        return f"{tables.describe(law)} (±{STANDARD_ERRORS} s.e.)"
    return tables.describe(law)


def _cycle() -> Sequence[str]:
    from matplotlib.colors import to_hex

    cycle = preferred("axes.prop_cycle", None)
    if cycle is None or "color" not in cycle.keys:
        return PALETTE
    return [to_hex(each) for each in cycle.by_key()["color"]]
