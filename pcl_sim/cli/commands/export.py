"""``pcl export``: the reachable chain, for other tools."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from pcl_sim.cli.options.common import BudgetOptions, Steps, output_option
from pcl_sim.cli.options.model import ModelOptions
from pcl_sim.cli.reports.output import note, progress_bar
from pcl_sim.files.atomic import atomic_path
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_theory.paths import ReachableChain

Format = Literal["drn", "dot", "npz"]

_NPZ_VERSION = 1


def command(
    options: ModelOptions,
    budget: BudgetOptions,
    steps: Steps = 3,
    output: Annotated[
        Path | None,
        output_option("--output", "-o", help="The file to write; by default the text is printed."),
    ] = None,
    chosen: Annotated[
        Format | None,
        typer.Option("--format", show_default="by the file's suffix; drn if printed", help="The format."),
    ] = None,
) -> None:
    """Write the exact chain of the first T steps, for other tools.

    drn is Storm's format and dot is Graphviz's. npz is a matrix for scipy.sparse.load_npz, in which
    numpy.load also finds the states: counts, sites, energies, first_steps and vertices.
    """
    from pcl_theory import reachable_chain

    name = chosen or (output.suffix.lower().removeprefix(".") if output else "drn")
    if name not in get_args(Format):
        raise InputValueError(f"{output} does not end in .drn, .dot or .npz; rename it or give --format")
    if name == "npz" and output is None:
        raise InputValueError("npz is not text; give --output FILE")
    options.check_outputs({"--output": output})
    model = options.build()
    with progress_bar("Enumerating") as progress:
        chain = reachable_chain(model, steps, progress=progress, **budget.arguments())
    text = chain.to_drn if name == "drn" else chain.to_dot
    if output is None:
        print(text(), end="")
        return
    with atomic_path(output) as path:
        if name == "npz":
            _write_npz(chain, path)
        else:
            path.write_text(text(), encoding="utf-8", newline="\n")
    note(f"wrote {output}: {len(chain.states):,} states and {chain.n_transitions:,} transitions")


def _write_npz(chain: "ReachableChain", path: Path) -> None:
    import zipfile

    import numpy as np
    from scipy import sparse

    blank = (0,) * chain.model.n_columns
    arrays = {
        "version": _NPZ_VERSION,
        "vertices": list(map(str, chain.model.vertices)),
        "first_steps": chain.first_steps,
        "counts": [[row or blank for row in state.counts] for state in chain.states],
        "sites": [state.sites for state in chain.states],
        "energies": [list(map(str, state.energies)) for state in chain.states],
    }
    with path.open("wb") as file:
        sparse.save_npz(file, chain.matrix)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.asarray(values))
