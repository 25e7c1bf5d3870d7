"""Blocks of runs through joblib, with progress and a way to stop."""

import numbers
import threading
from collections.abc import Generator
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

import joblib

from pcl_sim.engine.plan import Plan
from pcl_sim.engine.records import Records
from pcl_theory.answers.result import Progress

_BLOCK_ENTRIES = 2**17
_BLOCK_MOVES = 2**23
_LEAST_BLOCK_MOVES = 2**16
_BLOCKS_IN_FLIGHT = 32  # per worker


class Monitor:
    """Adds up the progress of tasks, and stops them when its ``with`` block ends.

    Threads share it. Another process gets a copy that does nothing, and its tasks count once they are back.
    """

    def __init__(self, total: int = 0, progress: Progress | None = None) -> None:
        self._total, self._progress = total, progress
        self._done, self._open = 0, {}  # type: int, dict[int, int]
        self._lock, self._closed = threading.Lock(), False

    def report(self, task: int, done: int) -> None:
        """Note how far a task is, or end it if nobody is waiting any more."""
        with self._lock:
            if self._closed:
                raise CancelledError
            self._done += done - self._open.get(task, 0)
            self._open[task] = done
            if self._progress:
                self._progress(self._done, self._total)

    def finish(self, task: int, done: int) -> None:
        """Note that a task is back."""
        self.report(task, done)
        del self._open[task]

    def __enter__(self) -> "Monitor":
        return self

    def __exit__(self, *error: object) -> None:
        self._closed = True

    def __reduce__(self) -> tuple[Any, ...]:
        return Monitor, ()


def count_workers(n_jobs: int | None) -> int:
    """Return how many tasks the present joblib backend runs at once."""
    whole = isinstance(n_jobs, numbers.Integral) and not isinstance(n_jobs, bool)
    if n_jobs is not None and not whole:
        raise TypeError(f"n_jobs must be a whole number or None, not {n_jobs!r}")
    if n_jobs == 0:
        raise ValueError("n_jobs cannot be 0; give a number of threads, or -1 for one per core")
    with joblib.parallel_config(prefer="threads"):
        return max(1, joblib.effective_n_jobs(n_jobs))


def run_blocks(
    plan: Plan, runs: int, n_jobs: int | None, progress: Progress | None
) -> Generator[Records, None, None]:
    """Yield the records of runs 0 to ``runs - 1``, in order, a block at a time."""
    workers, steps = count_workers(n_jobs), int(plan.times[-1])
    size = _block_size(plan, runs, workers)
    # joblib would run ahead of a slow consumer without limit, so it gets the blocks in waves.
    wave = size * workers * max(2, min(_BLOCKS_IN_FLIGHT, 2**24 // (size * _run_entries(plan))))
    parallel = joblib.Parallel(
        n_jobs if runs > size else 1, prefer="threads", return_as="generator", batch_size=1
    )
    with Monitor(runs * steps, progress) as monitor, parallel:
        for start in range(0, runs, wave):
            blocks = [range(at, min(at + size, runs)) for at in range(start, min(start + wave, runs), size)]
            tasks = (joblib.delayed(_run_block)(plan, block, monitor) for block in blocks)
            for block, records in zip(blocks, parallel(tasks), strict=True):
                monitor.finish(block.start, len(block) * steps)
                yield records


def _run_block(plan: Plan, block: range, monitor: Monitor) -> Records:
    return plan.run(block, partial(monitor.report, block.start))


def _run_entries(plan: Plan) -> int:
    return len(plan.times) * (plan.most_entries + len(plan.law.homes))


def _block_size(plan: Plan, runs: int, workers: int) -> int:
    """Enough runs to pay for setting up a block, and few enough to bound memory and share the work."""
    size = min(max(_BLOCK_ENTRIES, plan.n_vertices) // _run_entries(plan), _BLOCK_MOVES // plan.moves)
    if workers > 1:
        size = min(size, max(runs // (8 * workers), _LEAST_BLOCK_MOVES // plan.moves))
    return max(1, size)
