"""Runs over time, from `snapshots`: territories (Fig. 6), mean team domination (Fig. 7), and energy."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from pcl_sim.engine.ensembles import snapshots_model
from pcl_sim.engine.sample import Sample
from pcl_sim.plots.graph import Positions, vertex_places
from pcl_sim.plots.panels import Panels, listed
from pcl_theory import Model, State
from pcl_theory.answers import readout
from pcl_theory.display import drawing
from pcl_theory.display.tables import counted
from pcl_theory.problem.checks import as_vertices
from pcl_theory.problem.errors import InputTypeError, InputValueError

_MOST_PANELS = 12
_PANELS_IN_A_ROW = 4
_MOST_LAID_OUT = 2000
_UNOWNED = "#FFFFFF"
_DASHES = ("-", "--", ":", "-.")


def plot_territories(
    history: Mapping[int, Sample],
    ax: Panels | None = None,
    *,
    times: Iterable[int] | None = None,
    run: int = 0,
    positions: Positions | None = None,
) -> np.ndarray:
    """Draw which class's particles own each vertex in one run, a panel per time, as in Fig. 6.

    Parameters
    ----------
    history : mapping from int to Sample
        What `snapshots` returned.
    ax : matplotlib axes, one for each time, optional
        By default, the panels of a new figure.
    times : iterable of int, optional
        Up to 12 of the times of `history`. By default all if they are so few, or else four spread over them.
    run : int, default 0
        Which run to draw.
    positions : mapping from vertex to (x, y), optional
        By default the layout of `plot_graph`, for up to 2,000 vertices.

    Returns
    -------
    numpy.ndarray
        The axes of the panels.
    """
    model, shown = snapshots_model(history), _shown_times(history, times)
    states = [history[time].state(run) for time in shown]
    if positions is None and model.n_vertices > _MOST_LAID_OUT:
        raise InputValueError(
            f"over {_MOST_LAID_OUT:,} vertices need positions=, a mapping from each to (x, y)"
        )
    places, axes = vertex_places(model, positions), _panels(None if ax is None else listed(ax), len(shown))
    colours = np.array([*drawing.class_colours(model.classes), _UNOWNED])
    arcs = model.adjacency.maximum(model.adjacency.T).tocoo()
    edges = places[np.column_stack([arcs.row, arcs.col])[arcs.row < arcs.col]]
    labelled = np.isin(np.arange(model.n_vertices), model.homes)
    area = float(np.clip(2500 / model.n_vertices, 4, 90))
    for panel, time, state in zip(axes, shown, states, strict=True):
        panel.add_collection(LineCollection(list(edges), colors=drawing.NEUTRAL, linewidths=0.3, zorder=1))
        fills = colours[_owning_teams(state)]
        for chosen, size, marker, edge in ((~labelled, area, "o", 0.3), (labelled, area + 25, "s", 1.3)):
            panel.scatter(
                *places[chosen].T, size, fills[chosen], marker=marker, edgecolors=drawing.ink(), lw=edge
            )
        panel.set_title(f"t = {time:,}", fontsize="medium")
        panel.margins(0.08)
        panel.set_axis_off()
    handles = [
        Line2D([], [], color=colour, label=drawing.literal(name), marker="o", linestyle="", mec=drawing.ink())
        for name, colour in zip((*model.classes, "nobody"), colours, strict=True)
    ]
    style: dict[str, Any] = {"handles": handles, "title": "owner in one simulated run", "frameon": False}
    if ax is None:
        axes[0].figure.legend(
            loc="outside lower center", ncols=min(len(handles), 2 * len(shown) + 1), **style
        )
    else:
        axes[-1].legend(fontsize="small", title_fontsize="small", **style)
    return axes


def plot_domination_history(
    history: Mapping[int, Sample],
    ax: Axes | None = None,
    *,
    groups: Mapping[str, Iterable[Hashable]] | None = None,
    labels: Iterable[Hashable] | None = None,
) -> Axes:
    """Draw each team's level, averaged over the runs and over a group of vertices, as in Fig. 7.

    Parameters
    ----------
    history : mapping from int to Sample
        What `snapshots` returned.
    ax : matplotlib axes, optional
        By default, those of a new figure.
    groups : mapping from a name to vertices, optional
        Such as the true classes. By default, the unlabelled vertices are one group.
    labels : iterable of classes, optional
        The teams to draw; by default all.

    Returns
    -------
    matplotlib.axes.Axes
        What was drawn on.
    """
    model = snapshots_model(history)
    if isinstance(labels, str):
        raise InputTypeError(f"labels must be a list of classes, such as [{labels!r}]")
    teams = list(map(model.team, model.classes if labels is None else labels))
    members, times = _group_indices(model, groups), sorted(history)
    means = (history[time].summary().mean for time in times)
    levels = np.array([[mean[indices].mean(axis=0) for indices in members.values()] for mean in means])
    ax, colours = drawing.axes_or_new(ax, (6.4, 3.4)), drawing.class_colours(model.classes)
    marked = len(members) > len(_DASHES) or len(times) == 1
    for team in teams:
        for group, name in enumerate(members):
            ax.plot(
                times,
                levels[:, group, team],
                _DASHES[group % len(_DASHES)],
                color=colours[team],
                marker=drawing.MARKERS[group % len(drawing.MARKERS)] if marked else "",
                markevery=max(1, len(times) // 10),
                label=drawing.literal(f"{model.classes[team]} on {name}"),
            )
    runs = history[times[0]].runs
    ax.set_title(f"Team domination (simulated, {counted(runs, 'run')})", fontsize="medium")
    ax.set(xlabel="t", ylabel="mean level", ylim=(-0.02, 1.02))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.legend(frameon=False, fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def plot_energy(
    history: Mapping[int, Sample], particle: int = 0, ax: Axes | None = None, *, run: int = 0
) -> Axes:
    """Draw a particle's energy in one run, and mark the times at which it is exhausted.

    Parameters
    ----------
    history : mapping from int to Sample
        What `snapshots` returned.
    particle : int, default 0
        Which particle to follow.
    ax : matplotlib axes, optional
        By default, those of a new figure.
    run : int, default 0
        Which run to draw.

    Returns
    -------
    matplotlib.axes.Axes
        What was drawn on.
    """
    model, times = snapshots_model(history), np.array(sorted(history))
    particle, run = model.check_particle(particle), history[times[0]].check_run(run)
    energies = np.array([history[time].energies[run, particle] for time in times])
    low, high = map(float, model.energy_range)
    team, exhausted = model.teams[particle], energies == low
    ax, colour = drawing.axes_or_new(ax, (6.4, 2.8)), drawing.class_colours(model.classes)[team]
    name = drawing.literal(f"particle {particle} ({model.classes[team]})")
    ax.plot(
        times, energies, color=colour, linewidth=1, marker="o" if len(times) < 40 else "", ms=3, label=name
    )
    if exhausted.any():
        ax.plot(
            times[exhausted], energies[exhausted], "x", color=drawing.ink(), markersize=4, label="exhausted"
        )
    ax.set_title("Energy in one simulated run", fontsize="medium")
    ax.set(xlabel="t", ylabel="energy", ylim=(low - (high - low) / 25, high + (high - low) / 25))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.legend(frameon=False, fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def _shown_times(history: Mapping[int, Sample], times: Iterable[int] | None) -> list[int]:
    known = sorted(history)
    if times is None:
        spread = np.linspace(0, len(known) - 1, _PANELS_IN_A_ROW).round().astype(int)
        return known if len(known) <= _MOST_PANELS else [known[place] for place in spread]
    shown = list(times)
    if not 1 <= len(shown) <= _MOST_PANELS:
        raise InputValueError(f"times needs from 1 to {_MOST_PANELS} times, not {len(shown)}")
    if missing := [time for time in shown if time not in history]:
        raise InputValueError(
            f"there is no snapshot at t = {missing[0]}; include it in snapshots(model, times)"
        )
    return shown


def _panels(ax: Any, count: int) -> np.ndarray:
    if ax is not None:
        if np.size(ax) != count:
            raise InputValueError(f"ax needs axes for each of {count} times, not {np.size(ax)}")
        return np.ravel(ax)
    columns, rows = min(count, _PANELS_IN_A_ROW), math.ceil(count / _PANELS_IN_A_ROW)
    figure = drawing.new_figure((2.6 * columns, 2.6 * rows + 0.6))
    return np.array([figure.add_subplot(rows, columns, place + 1) for place in range(count)])


def _owning_teams(state: State) -> np.ndarray:
    """Per vertex, the team of the column that owns it, or -1."""
    model = state.model
    owners = (readout.owner(model, state.counts, index) for index in range(model.n_vertices))
    return np.array([-1 if column is None else model.column_teams[column] for column in owners])


def _group_indices(model: Model, groups: Mapping[Any, Iterable[Hashable]] | None) -> dict[Any, list[int]]:
    if groups is None:
        groups = {"unlabelled vertices" if model.homes else "all vertices": model.unlabelled}
    if not isinstance(groups, Mapping) or not groups:
        raise InputTypeError("groups must map names to vertices, such as {'left': [0, 1, 2]}")
    members = {name: list(map(model.index, as_vertices(model, own) or ())) for name, own in groups.items()}
    if empty := [name for name, indices in members.items() if not indices]:
        raise InputValueError(f"the group {empty[0]!r} has no vertices")
    return members
