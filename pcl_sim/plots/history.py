"""Runs over time, from `snapshots`: territories (Fig. 6), mean team domination (Fig. 7), and energy."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from pcl_sim.engine.ensembles import snapshots_model
from pcl_sim.engine.sample import Sample
from pcl_sim.plots.graph import Positions, draw_vertices, vertex_places
from pcl_theory import Model, State
from pcl_theory.answers import readout
from pcl_theory.display import drawing, layout
from pcl_theory.display.layout import Panels
from pcl_theory.display.text import counted
from pcl_theory.problem.checks import chosen_vertices
from pcl_theory.problem.errors import InputTypeError, InputValueError

_MOST_PANELS = 12
_USUAL_PANELS = 4
_MOST_LAID_OUT = 2000
_UNOWNED = "#FFFFFF"


def plot_territories(
    history: Mapping[int, Sample] | Iterable[State],
    ax: Panels | None = None,
    *,
    times: Iterable[int] | None = None,
    run: int = 0,
    positions: Positions | None = None,
) -> np.ndarray:
    """Draw which class's particles own each vertex in one run, a panel per time, as in Fig. 6.

    Parameters
    ----------
    history : mapping from int to Sample, or list of State
        What `snapshots` returned; or the states of one run from step 0, whose particles are drawn as rings.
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
    if isinstance(history, Mapping):
        model, shown = snapshots_model(history), _shown_times(history, times)
        states, ringed = [history[time].state(run) for time in shown], 0
    else:
        steps = dict(enumerate(history if isinstance(history, Iterable) else ()))
        if not steps or not all(isinstance(state, State) for state in steps.values()):
            raise InputTypeError("expected what snapshots(model, times) returns, or a list of States")
        model, shown = steps[0].model, _shown_times(steps, times)
        states, ringed = [steps[time] for time in shown], model.n_particles
    if positions is None and model.n_vertices > _MOST_LAID_OUT:
        raise InputValueError(
            f"over {_MOST_LAID_OUT:,} vertices need positions=, a mapping from each to (x, y)"
        )
    places, axes = vertex_places(model, positions), layout.panels_or_new(ax, len(shown), (2.6, 2.6))
    colours = np.array([*drawing.class_colours(model.classes), _UNOWNED])
    arcs = model.adjacency.maximum(model.adjacency.T).tocoo()
    edges = places[np.column_stack([arcs.row, arcs.col])[arcs.row < arcs.col]]
    area = float(np.clip(2500 / model.n_vertices, 4, 90))
    for panel, time, state in zip(axes, shown, states, strict=True):
        panel.add_collection(LineCollection(list(edges), colors=drawing.NEUTRAL, linewidths=0.3, zorder=1))
        size = area * layout.zoom(panel, (1.7, 1.7)) ** 2
        draw_vertices(panel, model, places, colours[_owning_teams(state)], size)
        for k, site in enumerate(state.sites[:ringed]):
            ring = size * (1.9 + 0.6 * state.sites[:k].count(site)) ** 2
            x, y = places[site]
            panel.scatter(x, y, s=ring, c="none", edgecolors=colours[model.teams[k]], clip_on=False)
        layout.add_title(panel, f"t = {time:,}")
    shown_owners = [
        (layout.key("o", color=colour, mec=drawing.ink()), drawing.literal(name))
        for name, colour in zip((*model.classes, "nobody"), colours, strict=True)
    ]
    layout.label_panels(
        axes, shown_owners, "owner; a ring is a particle" if ringed else "owner in one simulated run"
    )
    return np.array(axes)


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
    ax, colours = layout.axes_or_new(ax, (6.4, 3.4)), drawing.class_colours(model.classes)
    marked = len(members) > len(drawing.DASHES) or len(times) == 1
    for team in teams:
        for group, name in enumerate(members):
            ax.plot(
                times,
                levels[:, group, team],
                linestyle=drawing.DASHES[group % len(drawing.DASHES)],
                color=colours[team],
                marker=drawing.MARKERS[group % len(drawing.MARKERS)] if marked else "",
                markevery=max(1, len(times) // 10),
                label=drawing.literal(f"{model.classes[team]} on {name}"),
            )
    runs = history[times[0]].runs
    return _over_time(ax, f"Team domination (simulated, {counted(runs, 'run')})", "mean level", (-0.02, 1.02))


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
    ax, colour = layout.axes_or_new(ax, (6.4, 2.8)), drawing.class_colours(model.classes)[team]
    name = drawing.literal(f"particle {particle} ({model.classes[team]})")
    ax.plot(
        times, energies, color=colour, linewidth=1, marker="o" if len(times) < 40 else "", ms=3, label=name
    )
    if exhausted.any():
        ax.plot(
            times[exhausted], energies[exhausted], "x", color=drawing.ink(), markersize=4, label="exhausted"
        )
    margin = (high - low) / 25
    return _over_time(ax, "Energy in one simulated run", "energy", (low - margin, high + margin))


def _over_time(ax: Axes, title: str, quantity: str, limits: tuple[float, float]) -> Axes:
    layout.add_title(ax, title)
    ax.set(xlabel="t", ylabel=quantity, ylim=limits)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    layout.add_legend(ax)
    return ax


def _shown_times(history: Mapping[int, object], times: Iterable[int] | None) -> list[int]:
    known = sorted(history)
    if times is None:
        spread = np.linspace(0, len(known) - 1, _USUAL_PANELS).round().astype(int)
        return known if len(known) <= _MOST_PANELS else [known[place] for place in spread]
    shown = list(times)
    if not 1 <= len(shown) <= _MOST_PANELS:
        raise InputValueError(f"times needs from 1 to {_MOST_PANELS} times, not {len(shown)}")
    if missing := [time for time in shown if time not in history]:
        remedy = "include it in snapshots(model, times)"
        if isinstance(history[known[0]], State):
            remedy = f"the run ends at t = {known[-1]}"
        raise InputValueError(f"there is no snapshot at t = {missing[0]}; {remedy}")
    return shown


def _owning_teams(state: State) -> np.ndarray:
    """Per vertex, the team that owns it, or -1 if none or several do."""
    model = state.model
    owners = (readout.owners(model, state.counts, index) for index in range(model.n_vertices))
    teams = ({model.column_teams[column] for column in columns} for columns in owners)
    return np.array([each.pop() if len(each) == 1 else -1 for each in teams])


def _group_indices(model: Model, groups: Mapping[Any, Iterable[Hashable]] | None) -> dict[Any, list[int]]:
    if groups is None:
        groups = {"unlabelled vertices" if model.homes else "all vertices": model.unlabelled}
    if not isinstance(groups, Mapping) or not groups:
        raise InputTypeError("groups must map names to vertices, such as {'left': [0, 1, 2]}")
    members = {name: [*map(model.index, chosen_vertices(model, own) or ())] for name, own in groups.items()}
    if empty := [name for name, indices in members.items() if not indices]:
        raise InputValueError(f"the group {empty[0]!r} has no vertices")
    return members
