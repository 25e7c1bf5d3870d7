"""`sweep`: which points are left, where they run, and the table."""

import itertools
from collections.abc import Hashable, Iterable, Mapping
from contextlib import closing
from os import PathLike
from typing import Any

import pandas as pd

from pcl_sim.engine.arguments import check_model
from pcl_sim.engine.ensembles import DEFAULT_RUNS
from pcl_sim.engine.parallel import Monitor, count_workers, run_tasks
from pcl_sim.sweeps.checkpoints import Checkpoint, read_point, write_point
from pcl_sim.sweeps.grid import GridPoint, grid_points
from pcl_sim.sweeps.measures import Figures, Measure
from pcl_theory.answers.result import Progress
from pcl_theory.problem.checks import as_epsilon, as_vertices
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count


def sweep(
    model: Model,
    t: int,
    grid: Mapping[str, Any],
    *,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    truth: Any = None,
    vertices: Iterable[Hashable] | None = None,
    epsilon: Any = None,
    checkpoint: str | PathLike[str] | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Simulate the model at every point of a grid of parameters, and return a tidy table.

    Parameters
    ----------
    grid : mapping from parameter to its values
        Of "lam", "delta", "labels", and either "rules" or any of "ties", "energy", "reanimation" and "teams".
        Label sets come in a list, and are then numbered from 0, or in a mapping from their names.
    seed : int, default 0
        Every point uses it, so a point's figures are those of `summarize`, whatever else is in the grid.
    truth : mapping from vertex to class, or a class for each vertex in the graph's order, optional
        Score the predictions on the unlabelled vertices that it names. Undecided counts as wrong;
        a class of None or NaN is unknown, and is left out.
    vertices : iterable, optional
        Measure only these; by default each point's unlabelled vertices.
    checkpoint : path of a folder, optional
        Each point is written there as it finishes, and a later call runs only the points that are missing.
    t, runs, epsilon, n_jobs, progress
        As in `simulate`.

    Returns
    -------
    pandas.DataFrame
        A column for each parameter, then those of `Summary.to_frame`: a row per point, vertex and class.
        With `truth`, a row per point: the mean `accuracy` of a run, its standard error `accuracy_error`,
        and the shares of vertices that are `undecided` and `reached`. `epsilon` adds `mean_steps`.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> sweep(model, 1, {"lam": [0, 1]}, runs=10)[["lam", "vertex", "class", "mean"]]
       lam  vertex class  mean
    0  0.0       1   red   0.5
    1  0.0       1  blue   0.5
    2  1.0       1   red   0.5
    3  1.0       1  blue   0.5
    """
    points, workers = grid_points(grid), count_workers(n_jobs)
    check_model(points[0].applied(model) if isinstance(model, Model) else model)
    counts = as_count(t, "t"), as_count(runs, "runs", 1), as_count(seed, "seed")
    measure = Measure(*counts, as_epsilon(epsilon), as_vertices(model, vertices), _as_truth(model, truth))
    store = None if checkpoint is None else Checkpoint(checkpoint, model, measure)
    names, paths = [], []
    for point in points:  # every point is checked before any runs
        changed = point.applied(model)
        names.append(measure.names(changed))
        paths.append(store.path(changed) if store else None)
    figures = {at: kept for at, path in enumerate(paths) if path and (kept := read_point(path))}
    left = [at for at in range(len(points)) if at not in figures]
    # Whole points go to the workers; if they are too few to keep all busy, each point's runs do.
    outer, inner = (n_jobs, 1) if len(left) >= 2 * workers else (1, n_jobs)
    steps = measure.runs * measure.t
    with Monitor(len(points) * steps, progress) as monitor:
        monitor.finish(-1, len(figures) * steps)
        tasks = [(model, points[at], measure, inner, monitor, at) for at in left]
        with closing(run_tasks(_run_point, tasks, n_jobs=outer)) as results:
            for task, result in results:
                figures[left[task]] = result
                if path := paths[left[task]]:
                    write_point(path, result)
                monitor.finish(left[task], steps)
    parts = [_rows(point, names[at], figures[at]) for at, point in enumerate(points)]
    table = pd.concat(parts, ignore_index=True)
    table.attrs.update(kind="simulated", t=measure.t, runs=measure.runs, seed=measure.seed)
    return table


def _run_point(
    model: Model, point: GridPoint, measure: Measure, n_jobs: int | None, monitor: Monitor, number: int
) -> Figures:
    return measure.figures(point.applied(model), n_jobs, lambda done, _: monitor.report(number, done))


def _rows(point: GridPoint, names: dict[str, list[Hashable]], figures: Figures) -> pd.DataFrame:
    size = len(figures["reached"])
    return pd.DataFrame(
        {**{name: [value] * size for name, value in point.columns.items()}, **names, **figures}
    )


def _as_truth(model: Model, truth: Any) -> dict[Hashable, Hashable] | None:
    if truth is None:
        return None
    if isinstance(truth, Mapping | pd.Series):
        vertices = [model.vertices[model.index(vertex)] for vertex, _ in truth.items()]
        classes = [label for _, label in truth.items()]
    elif isinstance(truth, Iterable) and not isinstance(truth, str):
        vertices, classes = list(model.vertices), list(truth)
    else:
        raise InputTypeError(f"truth must map vertices to classes, or list a class for each, not {truth!r}")
    if len(classes) != len(vertices):
        raise InputValueError(f"truth needs a class for each of {len(vertices)} vertices, not {len(classes)}")
    known = pd.Series(classes, dtype=object).notna()
    return dict(itertools.compress(zip(vertices, classes, strict=True), known))
