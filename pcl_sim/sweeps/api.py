"""`sweep`: which points are left, where they run, and the table."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from pcl_sim.engine.arguments import as_runs
from pcl_sim.engine.ensembles import DEFAULT_RUNS
from pcl_sim.engine.parallel import Monitor, run_tasks
from pcl_sim.sweeps.grid import Grid, GridPoint, grid_points
from pcl_sim.sweeps.measures import Figures, Measure
from pcl_sim.sweeps.solved import SolvedMeasure
from pcl_sim.sweeps.subjects import Subjects
from pcl_theory.answers.readout import Truth
from pcl_theory.answers.result import Progress
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES
from pcl_theory.checkpoints import CheckpointStore
from pcl_theory.problem.checks import as_epsilon, check_progress, require_model
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_count
from pcl_theory.tasks.running import count_workers


class _Task(NamedTuple):
    """The work for one point, and for all others that must have the same figures."""

    point: GridPoint
    t: int
    path: Path | None


def sweep(
    model: Model,
    t: int | None,
    grid: Grid,
    *,
    method: Literal["simulated", "exact", "float"] = "simulated",
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    truth: Truth | None = None,
    vertices: Iterable[Hashable] | None = None,
    epsilon: Number | None = None,
    max_states: int = DEFAULT_MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    checkpoint: str | PathLike[str] | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Simulate or solve the model at every point of a grid of parameters, and return a tidy table.

    Parameters
    ----------
    model : Model
        It gives whatever the grid does not vary.
    t : int or None
        The number of steps, unless the grid varies "t".
    grid : mapping from parameter to its values
        Of "t", "lam", "delta", "labels", "dynamics", and either "rules" or any of "ties", "energy",
        "reanimation" and "teams". Label sets and dynamics come in a list, or in a mapping from their names.
    method : {"simulated", "exact", "float"}, default "simulated"
        The last two use `solve`, once for each regime of Δ, and give `Fraction`s or floats.
    runs : int, default 1000
        How many runs are simulated at each point.
    seed : int, default 0
        Every point uses it, so a point's figures are those of `summarize`, whatever else is in the grid.
    truth : mapping from vertex to class, or a class for each vertex in the graph's order, optional
        Score the predictions on the unlabelled vertices that it names. Undecided counts as wrong;
        a class of None or NaN is unknown, and is left out.
    vertices : iterable, optional
        Measure only these; by default each point's unlabelled vertices.
    epsilon : number, optional
        Stop each simulated run by the paper's rule, as in `simulate`.
    max_states, max_memory : int
        The budget of each solution, as in `solve`.
    checkpoint : path of a folder, optional
        Each point is written there as it finishes, and a later call runs only the points that are missing.
    n_jobs : int, optional
        The number of threads, as in `simulate`.
    progress : callable, optional
        Called with (done, total).

    Returns
    -------
    pandas.DataFrame
        A column for each parameter, then those of `Summary.to_frame`: a row per point, vertex and class.
        With `truth`, a row per point: the mean `accuracy` of a run, its standard error `accuracy_error`,
        and the shares of vertices that are `undecided` and `reached`. `epsilon` adds `mean_steps`.
        Solved figures have standard errors of 0. ``attrs["kind"]`` is the method.

    See Also
    --------
    pcl_sim.plots.plot_sweep : Draws the table.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> sweep(model, 1, {"lam": [0, 1]}, runs=10)[["lam", "vertex", "class", "mean"]]
       lam  vertex class  mean
    0  0.0       1   red   0.5
    1  0.0       1  blue   0.5
    2  1.0       1   red   0.5
    3  1.0       1  blue   0.5
    >>> path = Model([[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]], {0: "red", 3: "blue"})
    >>> sweep(path, None, {"t": [1, 2]}, method="exact", truth={1: "red", 2: "blue"})[["t", "accuracy"]]
       t accuracy
    0  1        1
    1  2    13/20
    """
    require_model(model)
    check_progress(progress)
    points, workers = grid_points(grid), count_workers(n_jobs)
    subjects = Subjects(model, vertices, truth)
    measure: Measure | SolvedMeasure
    if method == "simulated":
        measure = Measure(subjects, as_runs(runs), as_count(seed, "seed"), as_epsilon(epsilon))
    elif method not in ("exact", "float"):
        raise InputValueError(f"method must be 'simulated', 'exact' or 'float', not {method!r}")
    elif epsilon is not None:
        raise InputValueError(f"epsilon stops simulated runs; method={method!r} makes every step")
    else:
        measure = SolvedMeasure(subjects, method, max_states, max_memory)
    t = None if "t" in grid else as_count(t, "t")
    store = CheckpointStore(checkpoint, "sweep", method, measure.settings, _graph_key(model))

    tasks: dict[Hashable, _Task] = {}
    parts = []
    for point in points:  # every point is checked before any runs
        steps = point.changes["t"] if t is None else t
        changed = measure.prepared(point.applied(model), steps)
        key = (steps, *_parameters(changed), id(changed.dynamics))
        if key not in tasks:
            stored_key = (key[:-1], subjects.indices(changed), _variant_key(changed))
            tasks[key] = _Task(point, steps, store.path(stored_key))
        parts.append((point, subjects.names(changed), key))

    figures = {key: kept for key, task in tasks.items() if (kept := store.read(task.path))}
    left = [key for key in tasks if key not in figures]
    work = {key: measure.work(task.t) for key, task in tasks.items()}
    # Whole points go to the workers; if they are too few to keep all busy, each point's runs do.
    by_runs = method == "simulated" and len(left) < 2 * workers
    outer, inner = (1, n_jobs) if by_runs else (n_jobs, 1)
    with Monitor(sum(work.values()), progress) as monitor:
        monitor.finish(-1, sum(work[key] for key in figures))
        arguments = [(model, tasks[key], measure, inner, monitor, at) for at, key in enumerate(left)]
        with closing(run_tasks(_run_task, arguments, n_jobs=outer)) as results:
            for at, result in results:
                figures[left[at]] = result
                store.write(tasks[left[at]].path, result)
                monitor.finish(at, work[left[at]])

    rows = [_rows(point, names, measure.columns(figures[key])) for point, names, key in parts]
    table = pd.concat(rows, ignore_index=True)
    table.attrs.update(kind=method, t=t, **measure.attributes)
    return table


def _run_task(
    model: Model,
    task: _Task,
    measure: Measure | SolvedMeasure,
    n_jobs: int | None,
    monitor: Monitor,
    number: int,
) -> Figures:
    changed = measure.prepared(task.point.applied(model), task.t)
    return measure.figures(changed, task.t, n_jobs, lambda done, _: monitor.report(number, done))


def _rows(point: GridPoint, names: Mapping[str, list[Hashable]], figures: Figures) -> pd.DataFrame:
    size = len(figures["reached"])
    parameters = {name: [value] * size for name, value in point.columns.items()}
    return pd.DataFrame({**parameters, **names, **figures})


def _parameters(model: Model) -> tuple[Hashable, ...]:
    particles = model.homes, model.starts, model.teams, model.classes
    return *particles, model.lam, model.delta, model.energy_range, model.rules


def _graph_key(model: Model) -> object:
    """The weights as given: two that round to one float can have different exact laws."""
    return model.arcs.indptr, model.arcs.heads, model.arcs.weights


def _variant_key(model: Model) -> object:
    """Unlike the paper's equations, a variant may look at the names of the vertices."""
    return None if model.dynamics is None else (model.dynamics, model.vertices)
