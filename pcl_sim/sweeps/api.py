"""`sweep`: which points are left, where they run, and the table."""

from collections.abc import Hashable, Iterable
from contextlib import closing
from os import PathLike
from typing import Literal, NamedTuple

import pandas as pd

from pcl_sim.engine.arguments import as_runs
from pcl_sim.engine.ensembles import DEFAULT_RUNS
from pcl_sim.engine.parallel import run_tasks
from pcl_sim.engine.summary import name_columns
from pcl_sim.sweeps.grid import Grid, GridPoint, grid_points
from pcl_sim.sweeps.measures import Figures, Measure, Selection, SolvedMeasure, select
from pcl_theory.answers.truth import Truth, known_classes
from pcl_theory.problem.checks import as_epsilon, check_progress, chosen_vertices, require_model
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_count
from pcl_theory.runtime.budget import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES
from pcl_theory.runtime.checkpoints import CheckpointStore
from pcl_theory.runtime.progress import Monitor, Progress
from pcl_theory.runtime.tasks import count_workers


class _Task(NamedTuple):
    """The work for one point, and for all others that must have the same figures."""

    model: Model
    point: GridPoint
    t: int
    chosen: Selection
    measure: Measure | SolvedMeasure

    def run(self, n_jobs: int | None, monitor: Monitor, number: int) -> Figures:
        changed = self.measure.prepared(self.point.applied(self.model), self.t)
        return self.measure.figures(
            changed, self.t, self.chosen, n_jobs, lambda done, _: monitor.report(number, done)
        )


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
    wanted, classes = chosen_vertices(model, vertices), None if truth is None else known_classes(model, truth)
    measure: Measure | SolvedMeasure
    if method == "simulated":
        measure = Measure(as_runs(runs), as_count(seed, "seed"), as_epsilon(epsilon))
    elif method not in ("exact", "float"):
        raise InputValueError(f"method must be 'simulated', 'exact' or 'float', not {method!r}")
    elif epsilon is not None:
        raise InputValueError(f"epsilon stops simulated runs; method={method!r} makes every step")
    else:
        measure = SolvedMeasure(method, max_states, max_memory)
    t = None if "t" in grid else as_count(t, "t")
    # The weights as given: two that round to one float can have different exact laws.
    arcs = model.arcs.indptr, model.arcs.heads, model.arcs.weights
    store = CheckpointStore(checkpoint, "sweep", measure if method == "simulated" else method, arcs)

    tasks: dict[Hashable, _Task] = {}
    selections: dict[Hashable, Selection] = {}
    paths, parts = {}, []
    for point in points:  # every point is checked before any runs
        steps = point.changes["t"] if t is None else t
        changed = measure.prepared(point.applied(model), steps)
        particles = changed.homes, changed.starts, changed.teams, changed.classes
        parameters = steps, *particles, changed.lam, changed.delta, changed.energy_range, changed.rules
        key: Hashable = parameters, id(point.changes.get("dynamics"))
        if (labels := (changed.homes, changed.classes)) not in selections:
            selections[labels] = select(changed, wanted, classes)
        chosen = selections[labels]
        if key not in tasks:
            # Unlike the paper's equations, a variant may look at the names of the vertices.
            variant = None if changed.dynamics is None else (changed.dynamics, changed.vertices)
            paths[key] = store.path(
                (parameters, list(map(changed.index, chosen.vertices)), chosen.teams, variant)
            )
            tasks[key] = _Task(model, point, steps, chosen, measure)
        parts.append((point, name_columns(chosen.vertices, changed.classes) if truth is None else {}, key))

    figures = {key: kept for key, path in paths.items() if (kept := store.read(path))}
    left = [key for key in tasks if key not in figures]
    work = {key: measure.work(task.t) for key, task in tasks.items()}
    # Whole points go to the workers; if they are too few to keep all busy, each point's runs do.
    by_runs = method == "simulated" and len(left) < 2 * workers
    outer, inner = (1, n_jobs) if by_runs else (n_jobs, 1)
    with Monitor(sum(work.values()), progress) as monitor:
        monitor.finish(-1, sum(work[key] for key in figures))
        arguments = [(tasks[key], inner, monitor, at) for at, key in enumerate(left)]
        with closing(run_tasks(_Task.run, arguments, n_jobs=outer)) as results:
            for at, result in results:
                figures[left[at]] = result
                store.write(paths[left[at]], result)
                monitor.finish(at, work[left[at]])

    table = pd.concat(
        [_rows(point, {**names, **figures[key]}) for point, names, key in parts], ignore_index=True
    )
    table.attrs.update(
        kind=method, t=t, **({"runs": int(runs), "seed": int(seed)} if method == "simulated" else {})
    )
    return table


def _rows(point: GridPoint, columns: Figures) -> pd.DataFrame:
    size = len(columns["reached"])
    return pd.DataFrame({name: [value] * size for name, value in point.columns.items()} | columns)
