"""A solution by the readable chain: slow, and the reference that the compiled solver is held against."""

from collections.abc import Iterator, Sequence

from pcl_theory.answers.distribution import Distribution, Kind
from pcl_theory.chain.recursion import Layer, layers
from pcl_theory.solver.solution import Solution


class ReadableSolution(Solution):
    """Every answer is a sum over the states of the forward recursion."""

    kind: Kind = "exact"

    def states(self) -> Distribution:
        if (self.t, "states") not in self._cache:
            for step, layer in enumerate(self._layers()):
                self._cache[step, "count"] = len(layer)
                if self._progress:
                    self._progress(step, self.t)
            self._cache[self.t, "states"] = Distribution(layer, self.kind)
        return self._cache[self.t, "states"]

    def state_counts(self) -> list[int]:
        self.states()
        return [self._cache[step, "count"] for step in range(self.t + 1)]

    def joint_visits(self) -> Distribution:
        return self.law(lambda state: state.counts)

    def _layers(self) -> Iterator[Layer]:
        return layers(self.initial, self.t, self._budget)

    def _row_laws(self, indices: Sequence[int]) -> list[Distribution]:
        return [self._row_law(index) for index in indices]

    def _row_law(self, index: int) -> Distribution:
        if (self.t, index) not in self._cache:
            self._cache[self.t, index] = self.law(lambda state: state.counts[index])
        return self._cache[self.t, index]

    def _site_law(self, particle: int) -> Distribution:
        return self.law(lambda state: state.sites[particle])

    def _energy_law(self, particle: int) -> Distribution:
        return self.law(lambda state: state.energies[particle])
