"""The picture of one state of a run, which an animation updates from step to step."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Patch
from scipy.spatial import KDTree

from pcl_sim.plots.graph import Positions, draw_edges, draw_names, vertex_places
from pcl_theory import State
from pcl_theory.display import drawing, layout
from pcl_theory.display.data import nearest_float

_MOST_NAMED_PARTICLES = 12
_CORNERS = 25
_STRIP = 0.2  # the share of the width that the energies take


class Scene:
    """The graph with its pies and particles, and beside it the energies."""

    def __init__(self, states: Sequence[State], ax: Axes | None, positions: Positions | None) -> None:
        self.states, self.model = states, states[0].model
        self.radius = float(np.clip(0.36 / self.model.n_vertices**0.5, 0.008, 0.1))
        self.places = _centred(vertex_places(self.model, positions))
        if positions is None:
            self.places = _apart(_centred(_lengthwise(self.places)), 2.8 * self.radius)
        self.colours = drawing.class_colours(self.model.classes)
        if ax is None:
            size = drawing.preferred("figure.figsize", (6.4, 4.4))
            line = drawing.font_points(1.6) / 72 / size[1]  # one for the title, and two for the legend
            ax = pyplot.figure(figsize=size).add_axes((0.01, 2 * line, 0.98, 1 - 3.6 * line))
        self.ax, self.figure, self.zoom = ax, ax.figure.figure, layout.zoom(ax, (6.2, 3.5))
        self._draw_graph()
        self._draw_particles()
        self._draw_energies()
        self._draw_legend()
        self.show(0)

    def show(self, step: int) -> list[Any]:
        """Make the picture that of a step, and return what must be drawn anew, the lowest first."""
        state, before = self.states[step], self.states[max(0, step - 1)]
        self.pies.set_verts(self._slices(state))
        spots = self._spots(state)
        self.particles.set_offsets(spots)
        for number, spot in zip(self.numbers, spots, strict=False):
            number.set_position(spot)
        for particle, arrow in enumerate(self.arrows):
            start, end = before.sites[particle], state.sites[particle]
            jumped = step > 0 and before.exhausted[particle]
            arrow.set_positions(self.places[start], self.places[end])
            arrow.set(
                visible=start != end,
                linestyle="--" if jumped else "-",
                connectionstyle="arc3,rad=0.3" if jumped else "arc3",
            )
        low, high = self.model.energy_range
        for bar, energy in zip(self.bars, state.energies, strict=True):
            bar.set_height(float((energy - low) / (high - low)))
        spent = np.flatnonzero(state.exhausted)
        self.exhausted.set_data(spent, np.zeros(len(spent)))
        self.title.set_text(f"One simulated run, t = {step}")
        on_graph = [self.pies, *self.covers, *self.arrows, self.particles, *self.numbers]
        return [*on_graph, *self.bars, self.exhausted, self.title]

    def _draw_graph(self) -> None:
        ax, model = self.ax, self.model
        left, right = self.places[:, 0].min() - 3 * self.radius, self.places[:, 0].max() + 3 * self.radius
        height = max(np.abs(self.places[:, 1]).max() + 3 * self.radius, 0.6)
        width = max(right - left, 1.5)
        limits = {"xlim": (-width / 2, width / 2 + width * _STRIP / (1 - _STRIP)), "ylim": (-height, height)}
        ax.set(aspect="equal", **limits)
        ax.apply_aspect()
        points_per_unit = 72 / self.figure.dpi * ax.bbox.height / (2 * height)
        self.diameter = 2 * self.radius * points_per_unit
        draw_edges(ax, model, self.places, self.diameter**2)
        ax.set(**limits)
        ax.set_axis_off()
        self.free = [index for index in range(model.n_vertices) if index not in model.home_columns]
        fills = [drawing.paler(colour, 0.7) for colour in self.colours] * len(self.free)
        self.pies = PolyCollection([], facecolors=fills, linewidths=0, zorder=2)
        ax.add_collection(self.pies, autolim=False)
        outline: dict[str, Any] = {"s": self.diameter**2, "edgecolors": drawing.ink(), "zorder": 2.5}
        self.covers: list[Any] = [ax.scatter(*self.places[self.free].T, facecolors="none", lw=0.5, **outline)]
        fills = [drawing.paler(self.colours[team], 0.7) for team in model.teams[: len(model.homes)]]
        ax.scatter(
            *self.places[list(model.homes)].T, marker="s", facecolors=fills, lw=1.5 * self.zoom, **outline
        )
        size = min(drawing.font_points(0.9), 0.55 * self.diameter)
        self.covers += draw_names(ax, model, self.places, size, 12)
        self.title = ax.set_title("", fontsize="medium", y=1)  # or it loses its place while it is hidden

    def _draw_particles(self) -> None:
        colours = [self.colours[team] for team in self.model.teams]
        x, y = self._spots(self.states[0]).T
        self.particles = self.ax.scatter(
            x, y, s=95 * self.zoom**2, lw=self.zoom, c=colours, marker="D", edgecolors=drawing.ink(), zorder=5
        )
        self.numbers = [
            self.ax.text(0, 0, str(k), ha="center", va="center_baseline", size=7 * self.zoom, c="w", zorder=6)
            for k in range(min(len(colours), 100))
        ]
        gap = self.diameter / 2
        style: dict[str, Any] = {"arrowstyle": "-|>", "shrinkA": gap, "shrinkB": gap, "zorder": 4}
        style |= {"mutation_scale": 12 * self.zoom, "lw": 2 * self.zoom}
        self.arrows = [FancyArrowPatch((0, 0), (0, 0), color=colour, **style) for colour in colours]
        for arrow in self.arrows:
            self.ax.add_artist(arrow)

    def _draw_energies(self) -> None:
        count = self.model.n_particles
        ax = self.ax.inset_axes((1.08 - _STRIP, 0.22, _STRIP - 0.1, 0.62))
        self.bars = ax.bar(range(count), 0, 0.7, color=[self.colours[team] for team in self.model.teams])
        [self.exhausted] = ax.plot([], [], "X", color=drawing.ink(), clip_on=False, zorder=3)
        ax.set(xlim=(-0.6, count - 0.4), ylim=(0, 1))
        # Bars are shares of the range, whose ends may be too large or too close for floats.
        ax.set_yticks((0, 1), [f"{nearest_float(end):.4g}" for end in self.model.energy_range])
        ax.set_xticks(range(0, count, -(-count // 5)))
        ax.set_title("energy", fontsize="small")
        ax.set_xlabel("particle", fontsize="small")
        ax.tick_params(labelsize="x-small")

    def _draw_legend(self) -> None:
        names = [label if self.model.homes else f"particle {label}" for label in self.model.classes]
        handles: list[Any] = [
            Patch(color=drawing.paler(colour, 0.7), label=drawing.literal(name, 18))
            for name, colour in zip(names, self.colours, strict=True)
            if len(names) <= _MOST_NAMED_PARTICLES
        ]
        handles += [
            Line2D([], [], color=drawing.ink(), linestyle="--", label="jump"),
            layout.key("X", color=drawing.ink(), label="exhausted"),
        ]
        small = {"fontsize": "x-small"} if len(handles) > 5 else {}
        layout.add_legend(self.ax, [(each, each.get_label()) for each in handles], borderaxespad=0, **small)

    def _slices(self, state: State) -> list[np.ndarray]:
        """A polygon for each unlabelled vertex and class, clockwise from the top."""
        model = self.model
        counts = np.array([state.counts[index] for index in self.free], float).reshape(-1, model.n_columns)
        teams = counts @ np.eye(len(model.classes))[list(model.column_teams)]
        shares = teams / teams.sum(axis=1, keepdims=True)
        ends = np.cumsum(shares, axis=1)
        angles = 2 * np.pi * np.linspace(ends - shares, ends, _CORNERS, axis=-1)
        rims = self.radius * np.stack([np.sin(angles), np.cos(angles)], axis=-1)
        slices = np.pad(rims, ((0, 0), (0, 0), (1, 0), (0, 0))) + self.places[self.free, None, None]
        return list(slices.reshape(-1, _CORNERS + 1, 2))

    def _spots(self, state: State) -> np.ndarray:
        """Each particle has its own side of a vertex, so that none hides another."""
        angles = 2 * np.pi * np.arange(self.model.n_particles) / self.model.n_particles - np.pi / 4
        offsets = (self.radius + 0.035) * np.column_stack([np.sin(angles), np.cos(angles)])
        return self.places[list(state.sites)] + offsets


def _lengthwise(places: np.ndarray) -> np.ndarray:
    """The places, turned so that they spread most from left to right."""
    centred = places - places.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


def _apart(places: np.ndarray, gap: float) -> np.ndarray:
    """The places, with those that are nearer than `gap` pushed apart, so that no pie hides another."""
    places = places + np.random.default_rng(0).normal(0, 1e-6, places.shape)
    for _ in range(50):
        first, second = KDTree(places).query_pairs(gap, output_type="ndarray").T
        between = places[first] - places[second]
        push = 0.3 * between * (gap / np.linalg.norm(between, axis=1, keepdims=True) - 1)
        np.add.at(places, first, push)
        np.add.at(places, second, -push)
    return places


def _centred(places: np.ndarray) -> np.ndarray:
    """The places about the origin, stretched to at most 2.4 by 1.7."""
    low, high = places.min(axis=0), places.max(axis=0)
    return (places - (low + high) / 2) / (((high - low) / (2.4, 1.7)).max() or 1)
