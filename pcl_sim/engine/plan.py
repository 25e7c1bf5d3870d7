"""What is fixed before the first run: the engine, the times to record, and each run's random numbers."""

import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np
from numpy import uint64

from pcl_sim.engine import stepper
from pcl_sim.engine.arguments import check_steps
from pcl_sim.engine.kernel.plan import KernelRunner
from pcl_sim.engine.records import Records
from pcl_sim.engine.variants import ExploredChain, VariantRunner
from pcl_theory.answers.state import State
from pcl_theory.problem.model import Model


class Plan:
    """Runs of a model, recorded at `times`, which increase: on the kernel, or else on the readable chain.

    With `numbers`, run i of the plan is the seed's run ``numbers[i]``. Without `counts`, the records have
    only steps, positions and energies.
    """

    def __init__(
        self,
        model: Model,
        times: Sequence[int],
        seed: int,
        epsilon: Fraction | None,
        *,
        numbers: np.ndarray | None = None,
        counts: bool = True,
    ) -> None:
        check_steps(model, times[-1])
        self.moves = model.n_particles * (times[-1] + 1)
        self.times = np.array(times, np.int64)
        self.n_vertices, self.n_particles = model.n_vertices, model.n_particles
        most_entries = min(model.n_vertices * model.n_columns, self.moves) * counts
        self.record_entries = len(times) * (most_entries + model.n_particles)
        self._key = np.random.SeedSequence(seed).generate_state(2, np.uint64)
        self._numbers = numbers
        runner = KernelRunner if model.local_rules.are_all else VariantRunner
        self.runner = runner(model, self.times, epsilon, counts)

    def run(self, runs: range, report: Callable[[int], None]) -> Records:
        """Return a record for each of these runs and each time; `report` hears the steps made so far."""
        first, end = runs.start, runs.stop
        numbers = np.arange(first, end) if self._numbers is None else self._numbers[first:end]
        return self.runner.run(_streams(self._key, numbers), report)


def walk(model: Model, generator: random.Random) -> Iterator[State]:
    """Yield the states of one run without end, from the readable twin of the engine that `Plan` takes."""
    if model.local_rules.are_all:
        return stepper.walk(model, generator)
    return ExploredChain(model, None).walk(generator)


def _streams(key: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The first state of each run's generator: a bijection of the run's number, keyed by the seed."""
    states = numbers.astype(uint64)
    for word in key:  # two rounds of SplitMix64's finaliser
        states += word
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            states ^= states >> uint64(shift)
            states *= uint64(factor)
        states ^= states >> uint64(31)
    return states
