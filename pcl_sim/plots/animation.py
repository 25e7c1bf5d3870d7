"""One run on its graph, as an animation that plays in a notebook and saves as a GIF."""

import itertools
import numbers
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from PIL import Image

from pcl_sim.files.atomic import PathLike, atomic_path
from pcl_sim.plots.graph import Positions, check_drawable
from pcl_sim.plots.scene import Scene
from pcl_theory import State
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.runtime.progress import Progress

MOST_STEPS = 1000
_FASTEST = 50  # browsers slow down a GIF with shorter frames


class RunAnimation(FuncAnimation):
    """A matplotlib animation that needs no outside program to play in a notebook, or to become a GIF."""

    def __init__(self, scene: Scene, fps: float) -> None:
        self._scene, self._fps = scene, fps
        super().__init__(scene.figure, scene.show, len(scene.states), interval=1000 / fps)

    def save(self, filename: PathLike, writer: Any = None, *args: Any, **options: Any) -> None:
        """Write the animation whole or not at all; a .gif needs no `writer`. See matplotlib's `Animation`."""
        with atomic_path(filename) as temporary:
            is_plain = writer is None and not args and set(options) <= {"fps", "dpi", "progress_callback"}
            if is_plain and temporary.suffix.lower() == ".gif":
                self._save_gif(temporary, **options)
            else:
                super().save(temporary, writer, *args, **options)

    def _save_gif(
        self,
        path: Path,
        fps: float | None = None,
        dpi: float | None = None,
        progress_callback: Progress | None = None,
    ) -> None:
        """All frames share one palette, so that the file holds only the pixels that change."""
        self._draw_was_started = True  # or matplotlib warns that nothing was ever rendered
        count = len(self._scene.states)
        samples = list(self._frames([0, count // 2, count - 1], dpi))
        width, height = samples[0].size
        sheet = Image.new("RGB", (width, len(samples) * height))
        for place, sample in enumerate(samples):
            sheet.paste(sample, (0, place * height))
        palette = sheet.quantize(128, Image.Quantize.FASTOCTREE)
        frames = []
        for step, frame in enumerate(self._frames(range(count), dpi)):
            frames.append(frame.quantize(palette=palette, dither=Image.Dither.NONE))
            if progress_callback:
                progress_callback(step, count)
        # A GIF counts in hundredths of a second. Rounding the times, not the delays, keeps the mean rate.
        times = 10 * np.rint(100 * np.arange(count + 1) / (self._fps if fps is None else checked_fps(fps)))
        delays = np.diff(times).astype(int).tolist()
        frames[0].save(path, "GIF", save_all=True, append_images=frames[1:], duration=delays, loop=0)

    def _frames(self, steps: Iterable[int], dpi: float | None) -> Iterator[Image.Image]:
        """What stands still is drawn once, and each step is drawn over a copy of it."""
        figure, moving = self._scene.figure, self._scene.show(0)
        own_dpi = figure.dpi
        figure.set_dpi(own_dpi if dpi in (None, "figure") else dpi)  # type: ignore[arg-type]
        try:
            renderer = RendererAgg(int(figure.bbox.width), int(figure.bbox.height), figure.dpi)
            for artist in moving:
                artist.set_visible(False)
            figure.draw(renderer)
            background = renderer.copy_from_bbox(figure.bbox)
            for artist in moving:
                artist.set_visible(True)
            for step in steps:
                renderer.restore_region(background)
                for artist in self._scene.show(step):
                    artist.draw(renderer)
                yield Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")
        finally:
            figure.set_dpi(own_dpi)

    def _repr_html_(self) -> str:
        html = self.to_jshtml()
        pyplot.close(self._scene.figure)  # or a notebook shows a still copy as well
        return html


def animate(
    states: Iterable[State], ax: Axes | None = None, *, positions: Positions | None = None, fps: float = 5
) -> FuncAnimation:
    """Animate a run on its graph: the particles, their energies, their jumps and each vertex's levels.

    A vertex is a pie of the classes' levels (eq. 3), and a labelled one a square. A particle is a numbered
    diamond. An arrow shows its last move, dashed if it was the jump of an exhausted particle (eq. 5).

    Parameters
    ----------
    states : iterable of State
        What `trajectory` returned, for up to 1,000 steps and 2,000 vertices.
    ax : matplotlib axes, optional
        By default, those of a new figure.
    positions : mapping from vertex to (x, y), optional
        By default the layout of `plot_graph`.
    fps : float, default 5
        Steps per second, up to 50.

    Returns
    -------
    matplotlib.animation.FuncAnimation
        It plays as the last line of a notebook's cell, and ``save("run.gif")`` needs no outside program.

    Examples
    --------
    >>> import networkx as nx
    >>> from pcl_sim import trajectory
    >>> from pcl_theory import Model
    >>> model = Model(nx.path_graph(5), {0: "red", 4: "blue"})
    >>> player = animate(trajectory(model, 3, seed=0)).to_jshtml()
    """
    run = list(itertools.islice(states, MOST_STEPS + 2)) if isinstance(states, Iterable) else [states]
    if not run or not all(isinstance(state, State) for state in run):
        raise InputTypeError("animate takes the states of a run, as trajectory(model, t) returns them")
    check_steps(len(run) - 1)
    if any(state.model is not run[0].model and state.model != run[0].model for state in run):
        raise InputValueError("the states of an animation must belong to one model")
    check_drawable(run[0].model)
    fps = checked_fps(fps)
    return RunAnimation(Scene(run, ax, positions), fps)


def check_steps(steps: int) -> None:
    """Refuse a run that is too long to animate."""
    if steps > MOST_STEPS:
        raise InputValueError(
            f"an animation has up to {MOST_STEPS:,} steps; plot_territories shows longer runs"
        )


def checked_fps(fps: float) -> float:
    """Return `fps` if a GIF can play at that rate."""
    if not isinstance(fps, numbers.Real) or not 0.1 <= float(fps) <= _FASTEST:
        raise InputValueError(f"fps, the steps per second, must lie between 0.1 and {_FASTEST}, not {fps!r}")
    return float(fps)
