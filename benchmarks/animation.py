"""How long an animation takes to save: ``python -m benchmarks.animation``."""

import tempfile
import time
from pathlib import Path

import matplotlib

from benchmarks.measuring import in_turns, print_header, print_row
from pcl_sim import graphs, plots, trajectory
from pcl_theory import Model

_STEPS = 100


def main() -> None:
    """Print the time from the model to the file, beside that of matplotlib's own GIF writer."""
    matplotlib.use("Agg")
    karate = Model(*graphs.builtin("karate"))
    with tempfile.TemporaryDirectory() as folder:
        paths = {None: Path(folder, "ours.gif"), "pillow": Path(folder, "pillow.gif")}

        def save(writer: str | None) -> None:
            plots.animate(trajectory(karate, _STEPS, seed=0)).save(paths[writer], writer)  # type: ignore[arg-type]

        seconds = in_turns([lambda: save(None), lambda: save("pillow")], 1, time.process_time)
        print_header(f"karate, {_STEPS} steps", "CPU seconds", "kB")
        for name, path, spent in zip(
            ("`save`", '`save(writer="pillow")`'), paths.values(), seconds, strict=True
        ):
            print_row(name, f"{spent:.1f}", f"{path.stat().st_size / 1000:,.0f}")


if __name__ == "__main__":
    main()
