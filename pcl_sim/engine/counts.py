"""Final counts that another simulator hands in, runs × V × columns, checked for their form."""

import itertools
import reprlib
from typing import Any

import numpy as np

from pcl_sim.engine.records import Records
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model


def as_records(model: Model, t: int, given: Any) -> Records:
    """Return the counts as the records of a sample, or name what is wrong."""
    counts = _shaped(model, given)
    if counts.dtype.kind not in "iu":
        raise InputTypeError(f"counts must be integers, not {counts.dtype}")
    counted = counts != 1
    counted[:, list(model.homes)] = False
    runs, vertices, columns = np.nonzero(counted)
    values = counts[counted].astype(np.int64)
    if (values < 1).any():
        at = values.argmin()
        raise InputValueError(
            f"run {runs[at]} has a count of {values[at]} on vertex {model.vertices[vertices[at]]!r}; "
            "counts include the initial 1, so they are at least 1"
        )
    return Records(
        steps=np.full(len(counts), t),
        sites=np.empty((len(counts), 0), np.uint32),
        energies=np.empty((len(counts), 0), np.int64),
        ends=np.cumsum(np.bincount(runs, minlength=len(counts))),
        vertices=vertices.astype(np.uint32),
        columns=columns.astype(np.uint32),
        counts=values,
    )


def as_outcomes(model: Model, counts: Any, runs: int | None = None) -> np.ndarray:
    """Return the rows of the unlabelled vertices, or name what is wrong."""
    rows = np.delete(_shaped(model, counts, runs), model.homes, axis=1)
    if rows.dtype == object:  # as when the labelled rows hold None
        rows = np.array(rows.tolist())
    if rows.dtype.kind not in "iuf" or not np.all((np.abs(rows) < 2**53) & (rows == np.round(rows))):
        raise InputValueError(
            "the counts of unlabelled vertices must be whole numbers: the visits N, not the levels"
        )
    return rows.astype(np.int64)


def _shaped(model: Model, counts: Any, runs: int | None = None) -> np.ndarray:
    shape = f"{runs or 'runs'} × {model.n_vertices} × {model.n_columns} (runs × vertices × columns)"
    wanted = f"the counts must be an array of shape {shape}"
    try:
        array = np.asarray(counts)
    except ValueError:
        raise InputValueError(f"{wanted}, but their rows differ in length") from None
    if array.shape[1:] != (model.n_vertices, model.n_columns) or len(array) != (runs or len(array) or 1):
        found = f"of shape {array.shape}" if array.ndim else reprlib.repr(counts)
        raise InputValueError(
            f"{wanted}, not {found}{axes_hint(array, runs, model.n_vertices, model.n_columns)}"
        )
    return array


def axes_hint(counts: Any, runs: int | None, vertices: int, columns: int) -> str:
    """Return words to add to an error if the counts have the right axes in another order, or else ""."""
    try:
        shape = np.shape(counts)
    except ValueError:
        return ""
    sizes = {"runs": runs, "vertices": vertices, "columns": columns}
    for order in itertools.permutations(sizes) if len(shape) == len(sizes) else ():
        if all(sizes[axis] in (None, size) for axis, size in zip(order, shape, strict=True)):
            hint = f"; the axes seem to be in the order {' × '.join(order)}, so transpose them"
            return "" if order == tuple(sizes) else hint
    return ""
