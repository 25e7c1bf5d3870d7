"""Eq. 23 applied to many states of one model, with the work that they share done once."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import Any

from pcl_theory.answers.distribution import Kind
from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import Budget
from pcl_theory.chain.equations import is_exhausted, next_counts, next_energy, owner
from pcl_theory.chain.recursion import MOST_READABLE_STATES, Layer, state_bytes
from pcl_theory.chain.transition import move_law
from pcl_theory.problem.model import Model
from pcl_theory.solver.compiled import CompiledSolution
from pcl_theory.solver.solution import Settings

MAX_STATES = MOST_READABLE_STATES
_STATES_BETWEEN_REPORTS = 1000

Watcher = Callable[[State, State, Any], Any]
"""Called with (before, after, the probability of that step); a true result takes the step's mass away."""


def check_growth(start: State, t: int, budget: Budget) -> None:
    """Raise `BudgetExceeded` now if a step would later: the compiled solver counts states far faster."""
    if start.model.symbolic:  # every λ strictly between 0 and 1 reaches the same states
        start = dataclasses.replace(start, model=start.model.replace(lam="1/2"))
    CompiledSolution(start, t, Settings(budget, "float")).state_counts()


class Expansion:
    """`pcl_theory.chain.successors` with a memory, and the forward recursion on top of it.

    Probabilities are `Fraction`s. If λ is a symbol they are sympy's dense polynomials, which are several
    times as fast as a `Poly`; `public` turns one into that.
    """

    def __init__(self, model: Model, budget: Budget, progress: Progress | None = None) -> None:
        self.model, self._budget, self._progress = model, budget, progress
        self.kind: Kind = "symbolic" if model.symbolic else "exact"
        self._lam: Any = None
        self.one: Any = Fraction(1)
        if model.symbolic:
            from sympy import QQ, Poly

            self._lam = Poly(model.lam, model.lam, domain=QQ)
            self.one = self._lam.one.rep
        self._laws: dict[Hashable, dict[int, Any]] = {}
        self._heads = functools.cache(lambda site: tuple(model.exact_weights(site)))
        self._energy = functools.cache(self._next_energy)

    def public(self, probability: Any) -> Any:
        """Return a probability as users get it: a `Fraction`, or a `sympy.Poly` in λ."""
        return self._lam.per(probability) if self.model.symbolic else probability

    def successors(self, state: State) -> Iterator[tuple[State, Any]]:
        """Yield each possible next state with its probability."""
        model = self.model
        laws = [self._law(state, particle) for particle in range(model.n_particles)]
        outcomes = [self._energy(*energy.as_integer_ratio()) for energy in state.energies]
        for moves in itertools.product(*(law.items() for law in laws)):
            sites, chances = zip(*moves, strict=True)
            counts = next_counts(model, state.counts, sites)
            judged = counts if model.rules.energy == "after" else state.counts
            parts = zip(outcomes, sites, model.columns, strict=True)
            energies, flags = zip(*[to[owner(model, judged, i) == c] for to, i, c in parts], strict=True)
            yield State(model, counts, sites, energies, flags), math.prod(chances[1:], start=chances[0])

    def next_layer(
        self, layer: Layer, step: int, t: int, watch: Watcher | None = None, held: int = 0
    ) -> Layer:
        """Return the layer after that of `step`, on the way to `t`; `held` more states are in memory."""
        following: Layer = {}
        for done, (state, mass) in enumerate(layer.items()):
            if self._progress and done % _STATES_BETWEEN_REPORTS == 0:
                self._progress(step, t)
            size = state_bytes(state) * (1 + self.model.symbolic * (step + 1))
            for after, probability in self.successors(state):
                if watch and watch(state, after, probability):
                    continue
                # One look-up for the usual case: hashing a state costs as much as making it.
                entry = following.setdefault(after, [])
                if entry:
                    entry[0] += mass * probability
                else:
                    entry.append(mass * probability)
                    self._budget.check(len(following), (held + len(layer) + len(following)) * size, step, t)
        if self._progress:
            self._progress(step + 1, t)
        return {state: total for state, (total,) in following.items()}

    def _law(self, state: State, particle: int) -> dict[int, Any]:
        site, counts = state.sites[particle], state.counts
        if state.exhausted[particle]:
            key: Hashable = particle, counts
        else:
            key = particle, site, tuple(counts[head] for head in self._heads(site))
        if key not in self._laws:
            law = move_law(state, particle, lam=self._lam)
            if self.model.symbolic:
                law = {head: (self._lam.one * chance).rep for head, chance in law.items()}
            self._laws[key] = law
        return self._laws[key]

    def _next_energy(self, numerator: int, denominator: int) -> list[tuple[Fraction, bool]]:
        """E and S after a loss, and after a gain."""
        energies = (next_energy(self.model, Fraction(numerator, denominator), owns) for owns in (False, True))
        return [(energy, is_exhausted(self.model, energy)) for energy in energies]
