"""Where the experiments run: small tasks, on threads or a cluster, each kept on disk once it is done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcl_sim.engine import run_tasks
from pcl_sim.paper.protocol import Protocol
from pcl_theory.runtime.checkpoints import CheckpointStore
from pcl_theory.runtime.progress import Progress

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
        store = CheckpointStore(self.checkpoints, task.__module__, task.__name__)
        paths = list(map(store.path, cases))
        results = list(map(store.read, paths))
        waiting = [index for index, rows in enumerate(results) if rows is None]
        arguments = [cases[index] for index in waiting]
        for place, rows in run_tasks(task, arguments, n_jobs=self.n_jobs, progress=self.progress):
            results[waiting[place]] = rows
            store.write(paths[waiting[place]], rows)
        return pd.DataFrame([row for rows in results for row in rows])
