"""Where the experiments run: small tasks, on threads or a cluster, each kept on disk once it is done."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from pcl_sim.engine import run_tasks
from pcl_sim.paper.protocol import Protocol
from pcl_sim.storage.archive import read_archive, release, write_archive
from pcl_theory.answers.result import Progress

Rows = list[dict[str, Any]]
"""What a task returns: rows of a table, in plain numbers and text."""


@dataclass(frozen=True)
class Workbench:
    """What every experiment is given. `letter` holds the features and classes of that set, if it is here."""

    protocol: Protocol
    folder: Path
    seed: int = 0
    n_jobs: int | None = None
    letter: tuple[np.ndarray, np.ndarray] | None = None
    progress: Progress | None = None

    @property
    def checkpoints(self) -> Path:
        """The folder of finished work."""
        return self.folder / "checkpoints"

    def seeds(self, count: int) -> range:
        """Return the seeds of `count` realizations. Those of the quick setting begin the full one's."""
        first = int(np.random.SeedSequence(self.seed).generate_state(1)[0]) // 2
        return range(first, first + count)

    def measure(self, task: Callable[..., Rows], cases: Sequence[tuple[Any, ...]]) -> pd.DataFrame:
        """Return the rows of ``task(*case)`` for all cases, in order; only unfinished ones are run."""
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        # Hashed as text, for a pickle would also tell equal strings that are not the same object.
        texts = (repr([_fingerprint(part) for part in case]) for case in cases)
        name = f"{task.__module__}.{task.__name__}"
        files = [self.checkpoints / f"{joblib.hash(f'{release()} {name} {text}')}.pcl" for text in texts]
        results = [_finished(file) for file in files]
        waiting = [index for index, rows in enumerate(results) if rows is None]
        arguments = [cases[index] for index in waiting]
        for place, rows in run_tasks(task, arguments, n_jobs=self.n_jobs, progress=self.progress):
            results[waiting[place]] = rows
            write_archive(files[waiting[place]], {"content": "reproduction task", "rows": rows}, {})
        return pd.DataFrame([row for rows in results for row in rows or ()])


def _fingerprint(part: Any) -> Any:
    return joblib.hash(part) if isinstance(part, np.ndarray) else part


def _finished(file: Path) -> Rows | None:
    if not file.exists():
        return None
    try:
        return read_archive(file)[0]["rows"]
    except ValueError as error:
        warnings.warn(f"{error}; its task is run again", stacklevel=2)
        return None
