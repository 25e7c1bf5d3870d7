"""Exact answers against t and against λ."""

import itertools
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pcl_theory import Model, Solution, solve
from pcl_theory.answers.kinds import NEGLIGIBLE
from pcl_theory.display import layout
from pcl_theory.display.drawing import DASHES, NEUTRAL, class_colours, ink, literal, origin
from pcl_theory.display.heights import require_numbers
from pcl_theory.display.text import named, value_text
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.numbers import as_count

_MOST_STEPS_DRAWN = 25
_CURVE_POINTS = 200
_LARGEST_MARKER = 320


def plot_evolution(
    solution: Solution,
    vertex: Hashable,
    ax: Axes | None = None,
    *,
    particle: int = 0,
    steps: Iterable[int] | None = None,
    bins: int | None = None,
) -> Axes:
    """Draw how the law of a level N̄_i^k evolves: a disc per step and value, with its probability as area.

    Parameters
    ----------
    solution : Solution
        What `solve` or `estimate` returns.
    vertex : hashable
        The vertex i.
    ax : matplotlib axes, optional
        By default, those of a new figure.
    particle : int, default 0
        The particle k.
    steps : iterable of int, optional
        By default every step up to ``solution.t``, or 26 evenly spaced ones. Each is solved by itself.
    bins : int, optional
        Gather the levels into so many equal bins. By default only laws with over 60 values are, into 40.

    Returns
    -------
    matplotlib.axes.Axes
        What was drawn on.
    """
    if not isinstance(solution, Solution):
        raise InputTypeError(
            f"solution must be what solve or estimate returns, not {type(solution).__name__}"
        )
    require_numbers(solution)
    if steps is None:
        steps = np.linspace(0, solution.t, min(solution.t, _MOST_STEPS_DRAWN) + 1).round().astype(int)
    times = sorted({as_count(step, "a step") for step in steps})
    if not times:
        raise InputValueError("steps is empty; give at least one step")
    laws = [solution.at(step).domination(vertex, particle) for step in reversed(times)][::-1]
    if bins is None and max(map(len, laws)) > 60:
        bins = 40
    ax, model = layout.axes_or_new(ax, (6.0, 3.6)), solution.model
    area = _LARGEST_MARKER * layout.zoom(ax, (4.6, 2.7)) ** 2
    points = [
        (step, float(level) + (0.5 / bins if bins else 0), area * float(probability))
        for step, law in zip(times, laws, strict=True)
        for level, probability in (law if bins is None else law.bins(bins)).items()
    ]
    hue = class_colours(model.classes)[model.teams[particle]]
    ax.scatter(*zip(*points, strict=True), color=hue, alpha=0.7, linewidths=0, label="area: probability")
    if any(law.missing > NEGLIGIBLE for law in laws):
        bounds = np.array([law.mean_bounds() for law in laws], float).T
        ax.fill_between(times, *bounds, color=ink(), alpha=0.2, linewidth=0, label="bounds on the mean")
    else:
        ax.plot(times, [float(law.mean()) for law in laws], color=ink(), linewidth=1, label="mean")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="step t", ylabel=f"level of particle {particle}", ylim=(-0.04, 1.04))
    layout.add_title(ax, f"Vertex {vertex} ({origin(laws[-1])})")
    layout.add_legend(ax, markerscale=0.6)
    return ax


def plot_class_probability(
    model: Model,
    t: int,
    vertex: Hashable,
    ax: Axes | None = None,
    *,
    label: Hashable | None = None,
    **options: Any,
) -> Axes:
    """Draw the exact probability of each class of a vertex after `t` steps, as a function of λ.

    Parameters
    ----------
    model : Model
        Its own λ is ignored.
    t : int
        The number of steps.
    vertex : hashable
        The vertex to classify.
    ax : matplotlib axes, optional
        By default, those of a new figure.
    label : hashable, optional
        The class whose maximum is marked; by default the one that is likeliest at λ = 1/2.
    **options
        Those of `solve`.

    Returns
    -------
    matplotlib.axes.Axes
        What was drawn on.
    """
    from pcl_theory import symbolic  # it loads sympy

    model = symbolic.with_symbol(model)
    if label is not None:
        model.team(label)
    law = solve(model, t, **options).prediction(vertex)
    if label is None:
        label = max(model.classes, key=symbolic.evaluate(law, "1/2").prob)
    ax = layout.axes_or_new(ax)
    # The coefficients are large and alternate in sign, so floats would cancel.
    grid = [Fraction(point, _CURVE_POINTS) for point in range(_CURVE_POINTS + 1)]
    laws = [symbolic.evaluate(law, lam) for lam in grid]
    colours = {**dict(zip(model.classes, class_colours(model.classes), strict=True)), None: NEUTRAL}
    # The dashes differ, because on a symmetric graph the curves coincide.
    shown = [*model.classes, None] if None in law else model.classes
    for value, dashes in zip(shown, itertools.cycle(DASHES)):
        heights = [float(point.prob(value)) for point in laws]
        name = literal(value_text(named(value, law)))
        ax.plot(list(map(float, grid)), heights, linestyle=dashes, color=colours[value], label=name)
    lam, top, _ = map(float, symbolic.maximise(law.prob(label)))
    name = literal(f"best for {label}: {top:.4g} at λ = {lam:.4g}")
    ax.plot(lam, top, "o", color=colours[label], clip_on=False, label=name)
    ax.set(xlabel=literal("λ"), ylabel="probability", xlim=(0, 1), ylim=(-0.02, 1.02))
    layout.add_title(ax, f"Class of vertex {vertex} at t = {t} (exact)")
    layout.add_legend(ax)
    return ax
