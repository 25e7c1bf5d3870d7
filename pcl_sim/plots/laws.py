"""Any number of laws in one figure."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pcl_theory import Distribution
from pcl_theory.answers.distribution import Value
from pcl_theory.display.heights import Bins
from pcl_theory.display.laws import PlotKind, draw_series
from pcl_theory.display.layout import Panels
from pcl_theory.display.marks import Series
from pcl_theory.problem.errors import InputTypeError, InputValueError


def plot_laws(
    laws: Mapping[Any, Distribution] | Iterable[Distribution] | Distribution,
    ax: Panels | None = None,
    *,
    kind: PlotKind | None = None,
    bins: Bins | None = None,
    values: Sequence[Value] | None = None,
    steps: bool | None = None,
    log: bool = False,
    legend: bool = True,
) -> Axes | np.ndarray:
    """Draw laws of any kinds together, with their bounds or two standard errors.

    Each has a colour and a hatching, marker or dash of its own, so that they differ in grey print too.

    Parameters
    ----------
    laws : mapping from name to Distribution, or a list of them
        The names go into the legend, with each law's kind.
    ax : matplotlib axes, optional
        By default, those of a new figure. Heat maps need one for each law.
    kind : {"pmf", "cdf", "heatmap"}, optional
        Probabilities, cumulative probabilities, or a heat map of each law of a pair. By default
        probabilities, or heat maps if the values are pairs.
    bins : int or list of numbers, optional
        Draw probabilities in so many equal bins, or between these edges. By default only over 60 values
        are, in 50; for a heat map over 20 a side, in 20.
    values : sequence, optional
        Draw the probabilities of just these values.
    steps : bool, optional
        Whether to draw bins as steps with a band. By default many bins are, and those of several laws.
    log : bool, default False
        Whether the scale of probabilities is logarithmic.
    legend : bool, default True
        Whether to name the laws.

    Returns
    -------
    matplotlib.axes.Axes
        What was drawn on; for several heat maps, an array of axes.

    See Also
    --------
    plot_comparison : Theory against simulation, with residuals.

    Examples
    --------
    >>> import networkx as nx
    >>> from pcl_theory import Model, solve
    >>> model = Model(nx.path_graph(5), {0: "red", 4: "blue"})
    >>> laws = {f"λ = {lam}": solve(model.replace(lam=lam), 6).domination(1) for lam in (0, 1)}
    >>> plot_laws(laws, kind="cdf").get_ylabel()
    'cumulative probability'
    """
    if isinstance(laws, Distribution) or not isinstance(laws, Iterable):
        laws = [laws]
    named = laws.items() if isinstance(laws, Mapping) else [(None, law) for law in laws]
    if not named:
        raise InputValueError("laws is empty; give at least one, such as {'exact': law}")
    for _, law in named:
        if not isinstance(law, Distribution):
            raise InputTypeError(
                f"expected a Distribution, such as result.domination(vertex), not {type(law).__name__}"
            )
    series = [Series(law, name) for name, law in named]
    return draw_series(series, ax, kind=kind, bins=bins, values=values, steps=steps, log=log, legend=legend)
