"""What is fixed before the first run: the engine, the times to record, and each run's random numbers."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from pcl_sim.engine.arguments import check_steps
from pcl_sim.engine.kernel.plan import KernelRunner
from pcl_sim.engine.records import Records
from pcl_sim.engine.variants import VariantRunner
from pcl_theory.problem.model import Model


class Plan:
    """Runs of a model, recorded at `times`, which increase: on the kernel, or by a variant's own methods."""

    def __init__(self, model: Model, times: Sequence[int], seed: int, epsilon: Fraction | None) -> None:
        check_steps(model, times[-1])
        self.moves = model.n_particles * (times[-1] + 1)
        self.times = np.array(times, np.int64)
        self.n_vertices, self.n_particles = model.n_vertices, model.n_particles
        most_entries = min(model.n_vertices * model.n_columns, self.moves)
        self.record_entries = len(times) * (most_entries + model.n_particles)
        self._key = np.random.SeedSequence(seed).generate_state(2, np.uint64)
        runner = KernelRunner if model.dynamics is None else VariantRunner
        self.runner = runner(model, self.times, epsilon)

    def run(self, runs: range, report: Callable[[int], None]) -> Records:
        """Return a record for each of these runs and each time; `report` hears the steps made so far."""
        return self.runner.run(self._streams(runs), report)

    def _streams(self, runs: range) -> np.ndarray:
        """The first state of each run's generator: a bijection of the run's number, keyed by the seed."""
        states = np.arange(runs.start, runs.stop, dtype=np.uint64)
        for word in self._key:  # two rounds of SplitMix64's finaliser
            states += word
            states = (states ^ (states >> 30)) * 0xBF58476D1CE4E5B9
            states = (states ^ (states >> 27)) * 0x94D049BB133111EB
            states ^= states >> 31
        return states
