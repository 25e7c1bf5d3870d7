"""``pcl animate``: one run on its graph, as a GIF."""

from pathlib import Path
from typing import Annotated

import typer

from pcl_sim.cli.options.common import Seed, Steps, output_option
from pcl_sim.cli.options.model import ModelOptions
from pcl_sim.cli.reports.output import note, progress_bar
from pcl_theory.problem.errors import InputValueError


def command(
    options: ModelOptions,
    steps: Steps = 50,
    seed: Seed = 0,
    output: Annotated[Path, output_option("--output", "-o", help="The GIF to write.")] = Path("run.gif"),
    fps: Annotated[float, typer.Option(metavar="RATE", help="Steps per second.")] = 5,
    dpi: Annotated[int, typer.Option(min=20, max=300, metavar="N", help="Pixels per inch.")] = 100,
) -> None:
    """Animate one simulated run on its graph, and save it as a GIF.

    It shows the particles, their energies, their jumps and each vertex's levels. For example:

    \b
    pcl animate karate --steps 100 --output karate.gif
    """
    from matplotlib import pyplot

    from pcl_sim import trajectory
    from pcl_sim.plots.animation import animate, check_steps, checked_fps
    from pcl_sim.plots.graph import check_drawable

    if output.suffix.lower() != ".gif":
        raise InputValueError(f"--output {output} must end in .gif")
    check_steps(steps)
    fps = checked_fps(fps)
    options.check_outputs({"--output": output})
    model = options.build()
    check_drawable(model)
    with progress_bar("Simulating") as progress:
        states = trajectory(model, steps, seed=seed, progress=progress)
    with progress_bar("Drawing") as progress:
        animate(states, fps=fps).save(output, dpi=dpi, progress_callback=progress)
    pyplot.close()
    note(f"wrote {output}")
