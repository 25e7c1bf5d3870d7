"""``pcl export``: the reachable chain, for other tools."""

import sys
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
    output: Annotated[Path | None, output_option("--output", "-o", help="Write here, not to stdout.")] = None,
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
    from pcl_theory.paths.formats import dot_text, drn_text

    name = chosen or (output.suffix.lower().removeprefix(".") if output else "drn")
    if name not in get_args(Format):
        raise InputValueError(f"{output} does not end in .drn, .dot or .npz; rename it or give --format")
    if name == "npz" and output is None:
        raise InputValueError("npz is not text; give --output FILE")
    options.check_outputs({"--output": output})
    model = options.build()
    with progress_bar("Enumerating") as progress:
        chain = reachable_chain(model, steps, progress=progress, **budget.arguments())
    text = drn_text if name == "drn" else dot_text
    if output is None:
        with progress_bar("Writing") as progress:
            parts = list(text(chain, progress))  # a text that is refused prints nothing
        sys.stdout.writelines(parts)
        return
    with atomic_path(output) as path:
        if name == "npz":
            _write_npz(chain, path)
        else:
            with path.open("w", encoding="utf-8", newline="\n") as file, progress_bar("Writing") as progress:
                file.writelines(text(chain, progress))
    note(f"wrote {output}: {len(chain.states):,} states and {chain.n_transitions:,} transitions")


def _write_npz(chain: "ReachableChain", path: Path) -> None:
    import zipfile

    import numpy as np
    from scipy import sparse

    from pcl_theory.paths.formats import plain_arrays

    arrays = {
        "version": _NPZ_VERSION,
        "vertices": list(map(str, chain.model.vertices)),
        "first_steps": chain.first_steps,
        **plain_arrays(chain),
    }
    with path.open("wb") as file:
        sparse.save_npz(file, chain.matrix)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.asarray(values))
