"""The colours and text rules that all our plots share. A user's matplotlib style comes first."""

import itertools
import math
import re
import textwrap
from collections.abc import Hashable, Sequence
from typing import Any

from matplotlib import rcParams, rcParamsDefault
from matplotlib.colors import CSS4_COLORS, to_hex, to_rgb, to_rgba

from pcl_theory.display import latex
from pcl_theory.display.protocol import Law
from pcl_theory.display.text import printable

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
    word = name.strip().lower() if isinstance(name, str) else ""
    return PALETTE[_SAFE_SHADES[word]] if word in _SAFE_SHADES else CSS4_COLORS.get(word)  # type: ignore[return-value]


def class_colours(classes: Sequence[Hashable]) -> list[str]:
    """Return a colour per class. A class that is called "red" or "blue" gets the colour that it names."""
    named = [named_colour(label) for label in classes]
    taken = [to_rgb(each) for each in named if each]
    free = [each for each in _cycle() if all(math.dist(to_rgb(each), other) > _ALIKE for other in taken)]
    others = itertools.cycle(free or _cycle())
    return [each or next(others) for each in named]


def paler(shade: Any, strength: float) -> tuple[float, float, float]:
    """Return a colour mixed with the background: what `strength` as an opacity would look like."""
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
    lines = [printable(line) for line in str(text).split("\n")]
    if width is not None:
        lines = [part for line in lines for part in textwrap.wrap(line, width) or [""]]
    if preferred("text.usetex", False):
        return "\n".join(map(latex.escape, lines))
    # Legends skip labels that start with an underscore; a zero-width space in front is not seen.
    return re.sub("^_", "\u200b_", "\n".join(lines)).replace("$", r"\$")


def font_points(share: float) -> float:
    """Return a size for marks that follows the font's."""
    return share * rcParams["font.size"]


def origin(law: Law) -> str:
    """Say how a law was obtained."""
    return "exact in floats" if law.kind == "float" else law.description


def caption(law: Law, *, spread: str = "lines") -> str:
    """Say how a law was obtained, and what its error bars mean; `spread` is what they are drawn as."""
    if law.is_pruned:
        return f"{origin(law)} ({spread}: upper bounds)"
    return f"{origin(law)} (±{STANDARD_ERRORS} s.e.)" if law.runs or len(law.repeats) > 1 else origin(law)


def _cycle() -> Sequence[str]:
    cycle = preferred("axes.prop_cycle", None)
    if cycle is None or "color" not in cycle.keys:
        return PALETTE
    return [to_hex(each) for each in cycle.by_key()["color"]]
