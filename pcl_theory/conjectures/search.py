"""One task for each model, through joblib and a checkpoint."""

import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import joblib

from pcl_theory.answers.result import Progress
from pcl_theory.checkpoints import CheckpointStore
from pcl_theory.conjectures.reports import ClaimError
from pcl_theory.problem.checks import check_jobs
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model

Findings = dict[str, Any]
"""What a task found on one model, as plain data for the checkpoint."""

Task = Callable[[Model], Findings]


def search(
    task: Task,
    models: Sequence[Model],
    store: CheckpointStore,
    n_jobs: int | None,
    progress: Progress | None,
) -> Generator[tuple[Model, Findings], None, None]:
    """Yield each model with its findings, in order, however the work was shared out.

    A `ClaimError` too is raised only in its turn, so that a smaller counterexample comes before it.
    """
    check_jobs(n_jobs)
    if not (progress is None or callable(progress)):
        raise InputTypeError(f"progress must be a function of (done, total), not {progress!r}")
    paths = [store.path(model) for model in models]
    found = {at: kept for at, path in enumerate(paths) if (kept := store.read(path)) is not None}
    left = {at: model for at, model in enumerate(models) if at not in found}
    done = len(found)
    if progress:
        progress(done, len(models))
    with closing(_as_finished(task, left, n_jobs)) as results:
        for turn, model in enumerate(models):
            while turn not in found:
                at, result = next(results)
                found[at] = result
                if not isinstance(result, ClaimError):
                    store.write(paths[at], result)
                done += 1
                if progress:
                    progress(done, len(models))
            if isinstance(found[turn], ClaimError):
                raise found[turn]
            yield model, found.pop(turn)


def _as_finished(
    task: Task, models: dict[int, Model], n_jobs: int | None
) -> Generator[tuple[int, Findings | ClaimError], None, None]:
    if joblib.effective_n_jobs(n_jobs) == 1:
        yield from (_attempt(task, at, model) for at, model in models.items())
        return
    if not joblib.parallel.get_active_backend()[0].supports_return_generator:
        raise InputValueError(
            "this joblib backend cannot hand back results as they come; use 'loky', 'threading' or 'dask'"
        )
    # Bound into the function: joblib would put a large argument on one Dask worker, which might die.
    calls = (joblib.delayed(partial(_attempt, task, at, model))() for at, model in models.items())
    results = joblib.Parallel(n_jobs, return_as="generator_unordered", batch_size=1)(calls)
    # Closing early makes joblib warn that tasks were dropped, as they are meant to be.
    try:
        for _ in models:
            yield next(results)
    finally:
        with warnings.catch_warnings(action="ignore"):
            results.close()


def _attempt(task: Task, at: int, model: Model) -> tuple[int, Findings | ClaimError]:
    try:
        return at, task(model)
    except ClaimError as error:
        return at, error
