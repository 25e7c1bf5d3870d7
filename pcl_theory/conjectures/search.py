"""One task for each model, through joblib and a checkpoint."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from pcl_theory.conjectures.reports import ClaimError, Gap
from pcl_theory.problem.checks import check_progress
from pcl_theory.problem.model import Model
from pcl_theory.runtime.checkpoints import CheckpointStore
from pcl_theory.runtime.progress import Progress
from pcl_theory.runtime.tasks import count_workers, task_results

Findings = dict[str, Any]
"""What a task found on one model, as plain data for the checkpoint. Its "gaps" map reasons to steps."""


def search(
    examine: Callable[[Model], Findings],
    models: Sequence[Model],
    store: CheckpointStore,
    n_jobs: int | None,
    progress: Progress | None,
) -> Generator[tuple[Model, list[Gap], Findings], None, None]:
    """Yield each model with its gaps and findings, in order, however the work was shared out.

    A `ClaimError` too is raised only in its turn, so that a smaller counterexample comes before it.
    """
    workers = count_workers(n_jobs, "processes")
    check_progress(progress)
    paths = [store.path(model) for model in models]
    found = {at: kept for at, path in enumerate(paths) if (kept := store.read(path)) is not None}
    left = [partial(_attempt, examine, at, model) for at, model in enumerate(models) if at not in found]
    done = len(found)
    if progress:
        progress(done, len(models))
    with closing(task_results(left, workers, ordered=False, prefer="processes")) as results:
        for turn, model in enumerate(models):
            while turn not in found:
                at, result = next(results)
                found[at] = result
                if not isinstance(result, ClaimError):
                    store.write(paths[at], result)
                done += 1
                if progress:
                    progress(done, len(models))
            if isinstance(findings := found.pop(turn), ClaimError):
                raise findings
            yield model, [Gap(model, step, reason) for reason, step in findings["gaps"].items()], findings


def _attempt(
    examine: Callable[[Model], Findings], at: int, model: Model
) -> tuple[int, Findings | ClaimError]:
    try:
        return at, examine(model)
    except ClaimError as error:
        return at, error
