"""What `solve` returns when λ is a symbol: every probability is a `sympy.Poly` in λ."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from pcl_theory.answers.distribution import Distribution, Kind
from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import Budget
from pcl_theory.chain.recursion import Layer
from pcl_theory.solver.expansion import MAX_STATES, Expansion, check_growth
from pcl_theory.solver.solution import Solution


class SymbolicSolution(Solution):
    """The forward recursion over polynomials with rational coefficients; `pcl_theory.symbolic` uses it."""

    kind: Kind = "symbolic"

    def __init__(self, initial: State, t: int, budget: Budget, progress: Progress | None) -> None:
        super().__init__(initial, t, Budget(min(budget.max_states, MAX_STATES), budget.max_memory), progress)
        self._layers: list[Layer] = []

    def states(self) -> Distribution:
        return self._law("states", lambda state: state)

    def state_counts(self) -> list[int]:
        self._layer()
        return [len(layer) for layer in self._layers[: self.t + 1]]

    def joint_visits(self) -> Distribution:
        return self._law("visits", lambda state: state.counts)

    def _row_laws(self, indices: Sequence[int]) -> list[Distribution]:
        return [self._row_law(index) for index in indices]

    def _row_law(self, index: int) -> Distribution:
        return self._law(index, lambda state: state.counts[index])

    def _site_law(self, particle: int) -> Distribution:
        return self._law(("site", particle), lambda state: state.sites[particle])

    def _energy_law(self, particle: int) -> Distribution:
        return self._law(("energy", particle), lambda state: state.energies[particle])

    def _certain(self, value: Hashable) -> Distribution:
        expansion = self._expansion()
        return Distribution({value: expansion.public(expansion.one)}, self.kind)

    def _law(self, name: Hashable, read: Callable[[State], Hashable]) -> Distribution:
        if (self.t, name) not in self._cache:
            sums: dict[Hashable, Any] = {}
            for state, mass in self._layer().items():
                value = read(state)
                sums[value] = sums[value] + mass if value in sums else mass
            public = self._expansion().public
            self._cache[self.t, name] = Distribution({x: public(p) for x, p in sums.items()}, self.kind)
        return self._cache[self.t, name]

    def _layer(self) -> Layer:
        expansion, layers = self._expansion(), self._layers
        if not layers:
            layers.append({self.initial: expansion.one})
        if self.t >= len(layers):
            check_growth(self.initial, self.t, self._budget)
        for step in range(len(layers) - 1, self.t):
            layers.append(expansion.next_layer(layers[-1], step, self.t, held=sum(map(len, layers[:-1]))))
        return layers[self.t]

    def _expansion(self) -> Expansion:
        return Expansion(self.model, self._budget, self._progress)
