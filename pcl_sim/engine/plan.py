"""What is fixed before the first run: the engine, the times to record, and each run's random numbers."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np
from numpy import uint64

from pcl_sim.engine.arguments import check_steps
from pcl_sim.engine.kernel.plan import KernelRunner
from pcl_sim.engine.records import Records
from pcl_sim.engine.variants import VariantRunner
from pcl_theory.compiling import compiled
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
        self._key = tuple(np.random.SeedSequence(seed).generate_state(2, np.uint64))
        runner = KernelRunner if model.dynamics is None else VariantRunner
        self.runner = runner(model, self.times, epsilon)

    def run(self, runs: range, report: Callable[[int], None]) -> Records:
        """Return a record for each of these runs and each time; `report` hears the steps made so far."""
        return self.runner.run(_streams(self._key, runs.start, runs.stop), report)


@compiled()
def _streams(key: tuple[np.uint64, ...], first: int, end: int) -> np.ndarray:
    """The first state of each run's generator: a bijection of the run's number, keyed by the seed."""
    states = np.empty(end - first, np.uint64)
    for index in range(len(states)):
        state = uint64(first + index)
        for word in key:  # two rounds of SplitMix64's finaliser
            state += word
            state = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
            state = (state ^ (state >> uint64(27))) * uint64(0x94D049BB133111EB)
            state ^= state >> uint64(31)
        states[index] = state
    return states
