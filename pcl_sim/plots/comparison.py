"""Theory against simulation, one panel per vertex, as in the paper's Fig. 4."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol

import matplotlib
from matplotlib import cbook
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pcl_sim.plots.residuals import axes_below, draw_residuals
from pcl_theory import Distribution
from pcl_theory.answers.result import Result
from pcl_theory.display import drawing, heights, layout
from pcl_theory.display.heights import Bins
from pcl_theory.display.laws import as_steps, draw_series
from pcl_theory.display.layout import Panels
from pcl_theory.display.marks import Series
from pcl_theory.display.text import counted
from pcl_theory.problem.checks import chosen_vertices
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_fraction

MOST_PANELS = 12


class Comparison(Protocol):
    """What is drawn of the report of `compare`, which imports this module to draw itself."""

    @property
    def theory(self) -> Any: ...
    @property
    def sample(self) -> Any: ...
    @property
    def alpha(self) -> Any: ...
    @property
    def p_values(self) -> Any: ...
    @property
    def failed_vertices(self) -> Any: ...


def plot_comparison(
    comparison: Comparison,
    ax: Panels | None = None,
    *,
    vertices: Iterable[Hashable] | None = None,
    particle: int = 0,
    bins: Bins | None = None,
    kind: Literal["pmf", "cdf"] = "pmf",
    residuals: bool = False,
    log: bool = False,
    steps: bool | None = None,
    width: float | None = None,
    font_size: float | None = None,
    labels: Sequence[str] | None = None,
    titles: Sequence[str] | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    styles: Sequence[Mapping[str, Any]] = ({}, {}),
    legend: bool = True,
) -> Figure:
    """Draw the theory and the sample together, with their errors or bounds, a panel per vertex.

    Parameters
    ----------
    comparison : Comparison
        Of two results, the law of a particle's domination level is drawn; of two laws, those laws.
    ax : matplotlib axes, or one for each vertex, optional
        By default, the panels of a new figure.
    vertices : iterable, optional
        By default up to 12, or one for each of `ax`: those that failed, then those whose level varies most.
    particle : int, default 0
        Whose level to draw.
    bins : int or list of numbers, optional
        So many equal bins, or their edges. By default only laws with over 60 values are binned.
    kind : {"pmf", "cdf"}, default "pmf"
        Probabilities as bars and points, or CDFs with bands. At a large t, CDFs are easier to read.
    residuals : bool, default False
        Whether to draw the sample minus the theory under each panel, in the band that chance and pruning
        allow.
    log : bool, default False
        Whether the axis of probabilities is logarithmic.
    steps : bool, optional
        Whether to draw bins as steps with a band, in place of bars and points. By default over 30 bins are.
    width, font_size : float, optional
        A new figure's width in inches and its font's size in points, in place of the style's.
    labels : pair of str, optional
        What the legend calls the two sides, in the order of `compare`.
    titles : list of str, optional
        One for each panel.
    xlabel, ylabel : str, optional
        The labels of the axes. As in `labels` and `titles`, text between dollars is a formula.
    styles : pair of dict, optional
        Matplotlib's options for the marks of the two sides, such as `color` and `linewidth`.
    legend : bool, default True
        Whether to name the sides.

    Returns
    -------
    matplotlib.figure.Figure
        What was drawn on.

    Examples
    --------
    >>> import networkx as nx
    >>> from pcl_sim import compare, simulate
    >>> from pcl_theory import Model, solve
    >>> model = Model(nx.path_graph(4), {0: "red", 3: "blue"})
    >>> comparison = compare(solve(model, 5), simulate(model, 5, seed=0))
    >>> figure = plot_comparison(comparison, kind="cdf", residuals=True)
    >>> figure = plot_comparison(comparison, bins=100, width=3.25, font_size=8)
    """
    given = None if ax is None else layout.as_axes(ax)
    panels, quantity = _panels(comparison, vertices, particle, len(given) if given else MOST_PANELS)
    _check_list("labels", labels, 2, str)
    _check_list("titles", titles, len(panels), str)
    _check_list("styles", styles, 2, Mapping)
    width, font_size = _checked_size("width", width, ax), _checked_size("font_size", font_size, ax)
    # The runs are drawn over the theory, whichever came first.
    order = slice(None, None, -1 if panels[0][1].runs and not panels[0][2].runs else 1)
    pairs = [laws[order] for _, *laws in panels]
    shared = _scales(pairs, kind, bins)
    if steps and kind == "pmf" and not shared[0].edges:
        raise InputValueError("steps are for histograms; give bins")

    with matplotlib.rc_context({"font.size": font_size} if font_size else {}):
        inches = (3.3, 3.8) if residuals else (3.1, 2.2)
        axes = layout.panels_or_new(given and given[: len(panels)], len(panels), inches, width)
        below, users_own = [], layout.entries(axes[0])
        for index, (panel, pair, scale) in enumerate(zip(axes, pairs, shared, strict=True)):
            banded = as_steps(_series(pair), scale, steps)
            own = _styles(_colour(comparison, particle), styles[order], kind, banded=banded)
            series = _series(scale.laws if kind == "pmf" else pair, own)
            draw_series(series, panel, kind=kind, steps=banded, log=log, legend=False)
            layout.add_title(panel, panels[index][0])
            texts = titles and titles[index], quantity if xlabel is None else xlabel, ylabel
            for artist, text in zip((panel.title, panel.xaxis.label, panel.yaxis.label), texts, strict=True):
                if text is not None:
                    artist.set_text(text)
            if residuals:
                below.append(axes_below(panel))
                alpha = comparison.alpha / max(1, len(comparison.p_values))
                draw_residuals(below[-1], pair, scale, alpha, steps=banded)
        shown = sorted(layout.entries(axes[0]), key=users_own.__contains__)
        if labels is not None:
            shown[:2] = [(handle, label) for (handle, _), label in zip(shown, labels[order], strict=False)]
        layout.label_panels([*axes, *below], [*shown, *layout.entries(*below)] if legend else [])
    return axes[0].figure.figure


def _check_list(name: str, parts: Any, count: int, kind: type) -> None:
    is_list = isinstance(parts, Collection) and not isinstance(parts, str | Mapping)
    if parts is not None and not (is_list and [isinstance(part, kind) for part in parts] == [True] * count):
        noun = "string" if kind is str else "dict"
        raise InputValueError(f"{name} must be a list of {counted(count, noun)}, not {parts!r}")


def _checked_size(name: str, size: float | None, ax: Panels | None) -> float | None:
    if size is None:
        return None
    if ax is not None:
        raise InputValueError(f"{name} is for a new figure; your own axes keep the size that they have")
    if not 1 <= (exact := as_fraction(size, name)) <= 100:
        raise InputValueError(f"{name} must lie between 1 and 100, not {size}")
    return float(exact)


def _scales(pairs: list[list[Distribution]], kind: str, bins: Bins | None) -> list[Any]:
    """For each panel the grid of its CDFs, or the scale of its values. If one is binned, all are."""
    if kind not in ("pmf", "cdf"):
        raise InputValueError(f"kind must be 'pmf' or 'cdf', not {kind!r}")
    if kind == "cdf":
        return list(map(heights.cdf_grid, pairs))
    bins = list(bins) if isinstance(bins, Iterable) else bins
    scales = [
        heights.Scale.of(pair, bins if all(law.numeric for law in pair) else None, None) for pair in pairs
    ]
    is_mixed = len({bool(scale.edges) for scale in scales}) > 1
    return _scales(pairs, kind, drawing.DEFAULT_BINS) if is_mixed else scales


def _colour(comparison: Comparison, particle: int) -> str | None:
    if not isinstance(comparison.theory, Result):
        return None  # a law has its own
    model = comparison.theory.model
    return drawing.class_colours(model.classes)[model.teams[particle]]


def _series(pair: list[Distribution], styles: Sequence[dict[str, Any]] = ({}, {})) -> list[Series]:
    names = ("first", "second") if pair[0].kind == pair[1].kind else (None, None)
    return [Series(pair[0], names[0], False, styles[0]), Series(pair[1], names[1], True, styles[1])]


def _styles(
    colour: str | None, given: Sequence[Mapping[str, Any]], kind: str, *, banded: bool
) -> list[dict[str, Any]]:
    """The theory in the colour of the particle's class, and the sample in ink, unless the user says."""
    first = cbook.normalize_kwargs(dict(given[0]), Line2D if kind == "cdf" else Patch)
    if colour := first.pop("color", colour):
        bars = {"color": drawing.paler(colour, 0.7), "edgecolor": colour}
        first = ({"color": colour} if banded else bars) | first
    second = {"color": drawing.ink(), "linewidth": drawing.font_points(0.1)}
    if banded and kind == "pmf":
        second |= {"linestyle": "-", "linewidth": drawing.font_points(0.06)}
    return [first, second | cbook.normalize_kwargs(dict(given[1]), Line2D)]


def _panels(
    comparison: Comparison, vertices: Iterable[Hashable] | None, particle: int, most: int
) -> tuple[list[tuple[str, Distribution, Distribution]], str | None]:
    """The title and the two laws of each panel, and what the laws are of."""
    theory, sample = comparison.theory, comparison.sample
    if isinstance(theory, Distribution) and isinstance(sample, Distribution):
        if vertices is not None:
            raise InputValueError("vertices applies to two results; two laws are drawn as they are")
        return [("", theory, sample)], None
    model, failed = theory.model, comparison.failed_vertices
    label = model.particle_classes[model.check_particle(particle)]
    names = (
        _telling(comparison, theory, particle, most) if vertices is None else chosen_vertices(model, vertices)
    )
    if not names:
        cause = "every vertex is labelled" if vertices is None else "vertices is empty"
        raise InputValueError(f"{cause}, so there is nothing to draw")
    panels = [
        (
            f"vertex {name}, t = {theory.t}{' (differs)' if name in failed else ''}",
            theory.domination(name, particle),
            sample.domination(name, particle),
        )
        for name in names
    ]
    quantity = f"domination by particle {particle}"
    return panels, drawing.literal(f"{quantity} ({label})" if model.homes else quantity, 60)


def _telling(comparison: Comparison, theory: Result, particle: int, most: int) -> list[Hashable]:
    p_values, failed = comparison.p_values, set(comparison.failed_vertices)

    def dullness(vertex: Hashable) -> tuple[float, float]:
        law = theory.domination(vertex, particle)  # if it is pruned, what was kept is enough to choose by
        spread = law.reweighted({level: float(p) for level, p in law.items()}, "float").var()
        return p_values[vertex] if vertex in failed else 1.0, -spread

    chosen = set(sorted(p_values, key=dullness)[:most])
    return [vertex for vertex in p_values if vertex in chosen]
