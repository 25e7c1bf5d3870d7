"""A distribution on matplotlib axes, and the colours and text rules that all our plots share."""

import numbers
import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pcl_theory.answers.distribution import Distribution
from pcl_theory.display import tables
from pcl_theory.problem.errors import InputTypeError, InputValueError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")
"""Okabe and Ito's colours, which stay apart under the common kinds of colour blindness."""

MARKERS = ("o", "s", "^", "D", "v", "P", "X")
"""One fewer than the colours, so that 56 series differ in one or the other."""

NEUTRAL = "#999999"
"""For what belongs to no class."""

MOST_VALUES = 60
"""A law with more values than this is drawn in bins, or by its likeliest values."""

DEFAULT_BINS = 50
_STANDARD_ERRORS = 2
_NAMED_COLOURS = {"blue": 0, "red": 1, "green": 2, "orange": 3, "purple": 4, "yellow": 6, "black": 7}


def colour(index: int) -> str:
    """Return the colour of a series, class or particle."""
    return PALETTE[index % len(PALETTE)]


def class_colours(classes: Sequence[Hashable]) -> list[str]:
    """Return a colour per class. A class that is called "red" or "blue" gets the colour that it names."""
    named = {label: _NAMED_COLOURS[label] for label in classes if label in _NAMED_COLOURS}
    free = (i for i in range(len(classes) + len(PALETTE)) if i not in named.values())
    return [colour(named[label] if label in named else next(free)) for label in classes]


def literal(text: Any) -> str:
    r"""Return users' text so that matplotlib shows it as it is: not as a formula, nor hidden in a legend.

    >>> print(literal("$5 or $6"))
    \$5 or \$6
    """
    # Legends skip labels that start with an underscore; a zero-width space in front is not seen.
    return re.sub("^_", "\u200b_", str(text)).replace("$", r"\$")


def axes_or_new(ax: "Axes | None", size: tuple[float, float] = (5.0, 3.4)) -> "Axes":
    """Return `ax`, or the axes of a new figure of `size` inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    ax = pyplot.subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def caption(law: Distribution) -> str:
    """Say how a law was obtained, and what its error bars mean."""
    if law.kind in ("exact", "float"):
        return "exact" if law.kind == "exact" else "exact in floats"
    if law.kind == "bounded":
        return f"{tables.describe(law)} (lines: upper bounds)"
    has_errors = law.kind == "simulated" or len(law.repeats) > 1
    return tables.describe(law) + f" (±{_STANDARD_ERRORS} s.e.)" * has_errors


def draw_distribution(
    law: Distribution,
    ax: "Axes | None" = None,
    *,
    bins: int | None = None,
    values: Sequence[Any] | None = None,
    points: bool | None = None,
    legend: bool = True,
    **style: Any,
) -> "Axes":
    """Draw a law as bars, or as points if simulated, with its bounds or two standard errors.

    Parameters
    ----------
    bins : int, optional
        Draw numbers in so many equal bins. By default only a law with over 60 values is binned.
    values : sequence, optional
        Draw just these values. Laws that share axes should share their `values` or `bins`.
    points : bool, optional
        Whether to draw points in place of bars.
    legend : bool, default True
        Whether to name the laws on these axes, in room that is left above them.
    **style
        For ``Axes.bar`` or ``Axes.errorbar``, such as `color` and `label`.
    """
    if law.kind == "symbolic":
        raise InputTypeError("a symbolic law has no heights to draw; solve the model with a number for lam")
    if not law and not values:
        raise InputValueError("all of this law's probability is missing; try a larger keep, or estimate()")
    ax = axes_or_new(ax)
    if bins is None and values is None and law.numeric and len(law) > MOST_VALUES:
        bins = DEFAULT_BINS
    if bins is not None:
        law = law.bins(bins)
    shown = likeliest(law) if values is None and not law.numeric else list(values or law)
    places, width = _places(ax, law, shown, bins)
    heights = np.array([float(law.get(value, 0)) for value in shown])
    errors = _error_bars(law, shown, heights)
    style["label"] = literal(style.get("label", caption(law)))
    if law.kind == "simulated" if points is None else points:
        dots = {
            "color": PALETTE[1],
            "fmt": "o",
            "markersize": 3,
            "elinewidth": 1,
            "capsize": 2,
            "zorder": 3,
        }
        ax.errorbar(places, heights, errors, **{**dots, **style})
    else:
        bars = {"color": PALETTE[5], "edgecolor": style.get("color", PALETTE[0]), "linewidth": 0.6}
        lines = {"linewidth": 0.7, "ecolor": NEUTRAL if law.kind == "bounded" else PALETTE[0]}
        ax.bar(places, heights, yerr=errors, **{"width": width, "error_kw": lines, **bars, **style})
    ax.set_ylabel("probability" if bins is None else "probability per bin")
    names = len(ax.get_legend_handles_labels()[1]) if legend else 0
    ax.set_ylim(0, ax.dataLim.y1 * (1.05 + 0.13 * names))
    if legend:
        ax.legend(frameon=False, loc="upper right", fontsize="small", borderaxespad=0.2)
    return ax


def likeliest(*laws: Distribution) -> list[Any]:
    """Return the values of the laws in their order, without the rarest if they are too many to draw."""
    heights = {value: max(law.get(value, 0) for law in laws) for each in laws for value in each}
    kept = set(sorted(heights, key=heights.__getitem__, reverse=True)[:MOST_VALUES])
    return [value for value in heights if value in kept]


def _places(ax: "Axes", law: Distribution, shown: list[Any], bins: int | None) -> tuple[np.ndarray, float]:
    """Where each value goes, and how wide a bar may be. Values that are not numbers get named ticks."""
    from matplotlib.ticker import MaxNLocator

    if not all(_is_quantity(value) for value in shown):
        names = [literal(tables.value_text(value)) for value in shown]
        ax.set_xticks(range(len(shown)), names, rotation=90 if sum(map(len, names)) > 50 else 0)
        if len(shown) < len(law):
            ax.set_xlabel(f"{len(shown)} of {len(law):,} values")
        return np.arange(len(shown)), 0.7
    places = np.array([float(value) for value in shown])
    extent = float(law.span[1] - law.span[0] if law.span else np.ptp(places)) or 1.0
    if bins is None and all(isinstance(value, int) for value in shown):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        return places, 0.7
    if law.span:
        ax.set_xlim(float(law.span[0]) - 0.04 * extent, float(law.span[1]) + 0.04 * extent)
    if bins is not None:
        return places + extent / bins / 2, extent / bins
    gap = np.diff(np.sort(places)).min(initial=extent)
    return places, float(np.clip(0.8 * gap, extent / 120, extent / 25))


def _is_quantity(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _error_bars(law: Distribution, shown: list[Any], heights: np.ndarray) -> np.ndarray | None:
    """How far each bar reaches below and above its height."""
    if law.kind == "bounded":
        return np.array([np.zeros(len(shown)), np.full(len(shown), float(law.missing))])
    if law.kind == "simulated" or len(law.repeats) > 1:
        errors = _STANDARD_ERRORS * np.array([law.prob_error(value) for value in shown])
        return np.array([np.minimum(errors, heights), errors])
    return None
