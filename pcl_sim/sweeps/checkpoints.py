"""Finished points on disk, one file each, named by a digest of everything that fixes their figures.

So a longer grid reuses the points of a shorter one, and other settings never meet old figures.
"""

import errno
import hashlib
import os
import warnings
from pathlib import Path

import numpy as np

from pcl_sim.files.atomic import PathLike, check_writable
from pcl_sim.storage.archive import read_archive, release, write_archive
from pcl_sim.sweeps.measures import Figures, Measure
from pcl_theory.problem.model import Model

_CONTENT = "sweep point"


class Checkpoint:
    """A folder of finished points, for the sweeps of one graph."""

    def __init__(self, folder: PathLike, model: Model, measure: Measure) -> None:
        self._folder, self._measure = Path(folder), measure
        if self._folder.exists() and not self._folder.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, "a checkpoint is a folder, not a file", os.fspath(folder))
        self._folder.mkdir(parents=True, exist_ok=True)
        check_writable(self._folder / "point")
        graph, settings = model.adjacency, (measure.t, measure.runs, measure.seed, measure.epsilon)
        self._shared = hashlib.sha256(repr((release(), settings, graph.shape, graph.nnz)).encode())
        for part in (graph.indptr.astype("<i8"), graph.indices.astype("<i8"), graph.data.astype("<f8")):
            self._shared.update(part.data)

    def path(self, model: Model) -> Path:
        """Return the file of the point with this model."""
        vertices, expected = self._measure.subjects(model)
        particles = (model.homes, model.starts, model.teams)
        parameters = (model.lam, model.delta, model.energy_range, model.rules, len(vertices))
        digest = self._shared.copy()
        digest.update(repr((particles, parameters)).encode())
        for part in (list(map(model.index, vertices)), [] if expected is None else expected):
            digest.update(np.array(part, "<i8").data)
        return self._folder / f"{digest.hexdigest()[:32]}.pcl"


def read_point(path: Path) -> Figures | None:
    """Return the figures of a point, if it was finished."""
    if not path.exists():
        return None
    try:
        return read_archive(path)[1]
    except ValueError as error:
        warnings.warn(f"{error}; its point is run again", stacklevel=3)
        return None


def write_point(path: Path, figures: Figures) -> None:
    """Keep the figures of a point."""
    write_archive(path, {"content": _CONTENT}, figures)
