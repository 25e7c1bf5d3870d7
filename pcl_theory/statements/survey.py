"""One pass over every transition of the first t steps, which gathers what `verify` judges."""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.readout import Row
from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import Budget
from pcl_theory.chain.equations import Counts
from pcl_theory.chain.recursion import Layer
from pcl_theory.solver.expansion import Expansion
from pcl_theory.statements.domains import energy_domain
from pcl_theory.statements.transitions import compliance

Path = tuple[State, ...]


@dataclass
class Step:
    """The states of one step. Each value in `matrices`, `rows` and `energies` is a state that has the key."""

    t: int
    layer: Layer = field(default_factory=dict)
    origins: dict[State, tuple[State, Fraction]] = field(default_factory=dict)
    """For each state, one state that leads to it, and the probability of that transition."""

    @cached_property
    def matrices(self) -> dict[Counts, State]:
        """The count matrices that occur."""
        return {state.counts: state for state in self.layer}

    @cached_property
    def rows(self) -> dict[tuple[int, Row], State]:
        """The (index, counts) of unlabelled vertices that occur."""
        return {
            (i, row): state for counts, state in self.matrices.items() for i, row in enumerate(counts) if row
        }

    @cached_property
    def energies(self) -> dict[Fraction, State]:
        """The energies that occur."""
        return {energy: state for state in self.layer for energy in state.energies}

    @cached_property
    def visits(self) -> Distribution:
        """The law of N."""
        return count_law(self.layer)


class Survey:
    """Every step up to t, and how the transitions fare under eq. 24 as printed and as corrected.

    Attributes
    ----------
    compliant : {as_printed: Layer}
        The last step's probabilities, over the trajectories whose every step is compliant.
    breaches : {as_printed: Path}
        An earliest trajectory whose last step is not compliant, if there is one.
    summed : Layer
        The last step's terms of eq. 31 as printed, over the first steps that can happen.
    """

    def __init__(self, start: State, t: int, budget: Budget, progress: Progress | None) -> None:
        self.model, self.t = start.model, t
        first = {start: Fraction(1)}
        self.steps = [Step(0, first)]
        self.compliant: dict[bool, Layer] = {False: first, True: first}
        self.summed: Layer = first
        self.breaches: dict[bool, Path] = {}
        self._printed_energies = energy_domain(self.model, as_printed=True)
        expansion, held = Expansion(self.model, budget, progress), 0
        for _ in range(t):
            held += 3 * len(self.steps[-1].layer)  # the origins and the other layers take as much again
            self._advance(expansion, held)

    def path(self, t: int, state: State) -> Path:
        """Return a trajectory that is in `state` at step `t`."""
        states = [state]
        for step in self.steps[t:0:-1]:
            states.append(step.origins[states[-1]][0])
        return tuple(reversed(states))

    def _advance(self, expansion: Expansion, held: int) -> None:
        last, step = self.steps[-1], Step(len(self.steps))
        sound: Layer = defaultdict(Fraction)
        unclamped: Layer = defaultdict(Fraction)
        summed: Layer = defaultdict(Fraction)

        def watch(before: State, after: State, probability: Fraction) -> None:
            step.origins.setdefault(after, (before, probability))
            for as_printed, following in ((False, sound), (True, unclamped)):
                complies = bool(compliance(before, after, as_printed=as_printed))
                if not complies and as_printed not in self.breaches:
                    self.breaches[as_printed] = (*self.path(last.t, before), after)
                if complies and (mass := self.compliant[as_printed].get(before)):
                    following[after] += mass * probability
            if step.t == 1:  # the printed product has no factor for the first step
                summed[after] += 1
            elif complies and (term := self.summed.get(before)):
                summed[after] += term * probability

        step.layer = expansion.next_layer(last.layer, last.t, self.t, watch, held)
        self.steps.append(step)
        self.compliant = {False: sound, True: unclamped}
        listed = {energy for energy in step.energies if energy in self._printed_energies}
        self.summed = {state: term for state, term in summed.items() if listed.issuperset(state.energies)}


def count_law(layer: Layer) -> Distribution:
    """Return the sum of a layer for each count matrix."""
    return Distribution(layer).map(lambda state: state.counts)
