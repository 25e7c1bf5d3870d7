"""Every state and transition of the first t steps, with no reduction, from either engine.

States are numbered within their step, and so are the transitions that lead to a step.
"""

import dataclasses
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.state import State
from pcl_theory.answers.unpacking import ListedStates, whole_states
from pcl_theory.chain.recursion import Recursion, state_bytes
from pcl_theory.problem.model import Model
from pcl_theory.solver.job import Job
from pcl_theory.solver.listing import ListedTransitions
from pcl_theory.solver.modular.replay import exact_probabilities
from pcl_theory.solver.modular.transitions import MoveLaws, Transitions
from pcl_theory.solver.packed import steps
from pcl_theory.solver.packed.encoding import Encoding, PackedStates
from pcl_theory.solver.packed.forecast import Forecast
from pcl_theory.solver.packed.forward import ForwardPass
from pcl_theory.solver.table import distinct_rows
from pcl_theory.statements.transitions import compliance

Trajectory = tuple[State, ...]

Masks = Sequence[np.ndarray]
"""For each step from 1 on, whether each of its transitions is taken."""

_BYTES_PER_STEP = 4000
_BYTES_PER_READABLE_TRANSITION = 200
_WORKING_BYTES_PER_TRANSITION = 32  # of the arrays that are made of one step's transitions at a time
_STATES_BETWEEN_REPORTS = 100


class Enumeration(ABC):
    """The chain from `start`. State i of step s − 1 has the transitions from ``starts[s][i]`` on."""

    def __init__(self, start: State, t: int, job: Job) -> None:
        self.start, self.model, self.t, self.budget = start, start.model, t, job.budget
        self.sizes = [1]
        self.starts = [np.zeros(1, np.int64)]
        self.targets = [np.zeros(0, np.uint32)]
        self.held = 0
        """The bytes that it keeps."""

    @abstractmethod
    def states(self, step: int, indices: np.ndarray | None = None) -> StateArrays:
        """Return some states of a step, or all."""

    @abstractmethod
    def matrix_numbers(self, step: int) -> np.ndarray:
        """Number the count matrices of a step as they first appear, and return each state's."""

    @abstractmethod
    def probabilities(self, step: int, transitions: np.ndarray) -> list[Fraction]:
        """Return the probabilities of some transitions."""

    @abstractmethod
    def unclamped(self, step: int, report: Callable[[float], None]) -> np.ndarray:
        """Return whether each transition meets eq. 19 as printed."""

    @abstractmethod
    def sums(
        self,
        step: int,
        groups: np.ndarray,
        job: Job,
        taken: Masks | None = None,
        *,
        skips_first: bool = False,
    ) -> list[Fraction]:
        """Return the probability of each group of a step's states, by the transitions that are `taken`.

        If it `skips_first`, each transition of step 1 has the factor 1.
        """

    def allow(self, memory: int) -> None:
        """Raise `BudgetExceeded` unless so many more bytes fit."""
        self.budget.check(0, self.held + memory, max(self.t - 1, 0), self.t)

    def sources(self, step: int, transitions: np.ndarray) -> np.ndarray:
        """Return the state that each of some transitions leaves."""
        return np.searchsorted(self.starts[step], transitions, side="right") - 1

    def trajectories(self, step: int, indices: np.ndarray) -> tuple[list[Trajectory], list[Fraction]]:
        """Return a trajectory to each of some states of a step, and its probability."""
        states, probabilities = [], [Fraction(1)] * len(indices)
        for earlier in range(step, 0, -1):
            states.append(whole_states(self.states(earlier, indices)))
            # States are numbered as they first appear, so the running maximum finds the first way to each.
            transitions = np.searchsorted(np.maximum.accumulate(self.targets[earlier]), indices)
            factors = self.probabilities(earlier, transitions)
            probabilities = [p * factor for p, factor in zip(probabilities, factors, strict=True)]
            indices = self.sources(earlier, transitions)
        states.append([self.start] * len(indices))
        return list(zip(*reversed(states), strict=True)), probabilities

    def trajectory(self, step: int, index: int) -> Trajectory:
        """Return a trajectory to one state of a step."""
        return self.trajectories(step, np.array([index]))[0][0]

    def first_left_out(self, taken: Masks) -> Trajectory | None:
        """Return an earliest trajectory whose last transition is not taken, if there is one."""
        for step, mask in enumerate(taken, 1):
            if not mask.all():
                first = np.array([mask.argmin()])
                [after] = whole_states(self.states(step, self.targets[step][first]))
                return (*self.trajectory(step - 1, self.sources(step, first)[0]), after)
        return None


class PackedEnumeration(Enumeration):
    """The paper's dynamics, by the compiled forward recursion."""

    def __init__(self, start: State, t: int, job: Job) -> None:
        super().__init__(start, t, job)
        self._encoding = Encoding(start, t, job.budget, energies=True)
        forward = ForwardPass(self._encoding, job, recording=True)
        plan = steps.last_step(self._encoding)
        forecast = Forecast(forward, lambda step: plan, t)
        self._layers, self._listed = [forward.layer], dict[int, ListedTransitions]()
        for step in range(1, t + 1):
            forward.advance(plan, on_states=lambda states: forward.allow(0, states))
            n_transitions = sum(len(targets) for _, targets in forward.records[-1].chunks)
            forward.allow(forward.layer.nbytes + _WORKING_BYTES_PER_TRANSITION * n_transitions)
            listed = self._listed[step] = ListedTransitions(forward.records.pop())
            forward.layer = forward.layer.copy()  # without the spare room of its table
            self._layers.append(forward.layer)
            self.starts.append(listed.starts)
            self.targets.append(listed.targets)
            # Beside the record: a mask of the transitions, other targets, and each state's count matrix.
            forward.held += _BYTES_PER_STEP + listed.starts.nbytes + 6 * n_transitions
            forward.held += forward.layer.nbytes + 4 * len(forward.layer)
            forecast.refuse_if_hopeless()
        self.sizes, self.held = forward.sizes, forward.held

    def states(self, step: int, indices: np.ndarray | None = None) -> StateArrays:
        layer = self._layers[step]
        return PackedStates(self._encoding, layer if indices is None else layer[indices])

    def matrix_numbers(self, step: int) -> np.ndarray:
        self.allow(4 * self._layers[step].nbytes)
        return distinct_rows(self._layers[step][:, :-1] & self._encoding.count_mask(None))[1]

    def probabilities(self, step: int, transitions: np.ndarray) -> list[Fraction]:
        numerators, denominators = self._listed[step].ratios(transitions)
        return list(map(Fraction, numerators.tolist(), denominators.tolist()))

    def unclamped(self, step: int, report: Callable[[float], None]) -> np.ndarray:
        """Eq. 6 differs from eq. 19 exactly where it changes an energy by less than Δ."""
        result = np.ones(len(self.targets[step]), bool)
        branches = np.diff(self.starts[step])
        for particle in range(self.model.n_particles):
            report(particle / self.model.n_particles)
            before = self.states(step - 1)._energy(particle)[0]
            after = self.states(step)._energy(particle)[0].astype(np.int32)[self.targets[step]]
            lower, higher = (np.repeat(codes[before], branches) for codes in self._codes_a_delta_away)
            result &= (after == lower) | (after == higher)
        return result

    @functools.cached_property
    def _codes_a_delta_away(self) -> np.ndarray:
        """For each energy code, those of E − Δ and of E + Δ, or -1."""
        energies, delta = self._encoding.codes.energies, self.model.delta
        codes = {energy: code for code, energy in enumerate(energies)}
        return np.array(
            [[codes.get(e + change, -1) for e in energies] for change in (-delta, delta)], np.int32
        )

    def sums(
        self,
        step: int,
        groups: np.ndarray,
        job: Job,
        taken: Masks | None = None,
        *,
        skips_first: bool = False,
    ) -> list[Fraction]:
        if step == 0:
            return [Fraction(1)]
        records = []
        for earlier in range(1, step + 1):
            targets, size = self.targets[earlier], self.sizes[earlier]
            if earlier == step:
                targets, size = groups.astype(np.uint32)[targets], int(groups.max()) + 1
            if taken is not None:  # the others lead to one more entry, which goes no further
                targets = np.where(taken[earlier - 1], targets, np.uint32(size))
            if skips_first and earlier == 1:
                records.append(_equally_likely(targets, size + 1))
            else:
                records.append(self._listed[earlier].redirected(targets, size + 1))
        records[-1].outputs = np.arange(size)
        [sums] = exact_probabilities(self.model, records, [], job, self.allow)
        return [total * self.sizes[1] for total in sums] if skips_first else sums


def _equally_likely(targets: np.ndarray, size: int) -> Transitions:
    """Return the record of a first step in which every transition has the same probability."""
    fractions = np.tile([1, 0, len(targets)], (len(targets), 1))
    laws = MoveLaws(np.array([[0, len(targets)]]), fractions, fractions.nbytes)
    return Transitions([(np.zeros((1, 1), np.uint32), targets)], laws, size)


class ReadableEnumeration(Enumeration):
    """Any dynamics, by the readable chain. So many bytes of the budget are `held` already."""

    def __init__(self, start: State, t: int, job: Job, held: int = 0) -> None:
        super().__init__(start, t, job)
        self.held = held
        self._recursion = Recursion(self.model, job.budget, t)
        self._layers, self._probabilities = [[start]], [list[Fraction]()]
        for step in range(t):
            self._advance(step, job)
            self._recursion.refuse_if_hopeless(self.sizes, start)

    def _advance(self, step: int, job: Job) -> None:
        layer, numbers = self._layers[step], dict[State, int]()
        starts, targets, probabilities = [0], [], []
        for done, state in enumerate(layer):
            if done % _STATES_BETWEEN_REPORTS == 0:
                job.report((step + done / len(layer)) / self.t)
            for after, probability in self._recursion.successors(state, step):
                targets.append(numbers.setdefault(after, len(numbers)))
                probabilities.append(probability)
            starts.append(len(targets))
            memory = len(numbers) * state_bytes(state) + len(targets) * _BYTES_PER_READABLE_TRANSITION
            self._recursion.budget.check(len(numbers), self.held + memory, step, self.t)
        self.held += memory
        self._layers.append(list(numbers))
        self._probabilities.append(probabilities)
        self.sizes.append(len(numbers))
        self.starts.append(np.array(starts))
        self.targets.append(np.array(targets))

    def states(self, step: int, indices: np.ndarray | None = None) -> StateArrays:
        layer = self._layers[step]
        return ListedStates(layer if indices is None else [layer[index] for index in indices.tolist()])

    def matrix_numbers(self, step: int) -> np.ndarray:
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(state.counts, len(numbers)) for state in self._layers[step]])

    def probabilities(self, step: int, transitions: np.ndarray) -> list[Fraction]:
        return [self._probabilities[step][transition] for transition in transitions.tolist()]

    def unclamped(self, step: int, report: Callable[[float], None]) -> np.ndarray:
        paper = without_variant(self.model)
        before, after = (rebound(self._layers[at], paper) for at in (step - 1, step))
        return self._compliant(step, before, after, report, as_printed=True)

    def compliant(self, step: int, report: Callable[[float], None]) -> np.ndarray:
        """Return whether each transition meets eq. 24 as corrected, by asking `compliance` of each."""
        return self._compliant(step, self._layers[step - 1], self._layers[step], report, as_printed=False)

    def _compliant(
        self,
        step: int,
        before: Sequence[State],
        after: Sequence[State],
        report: Callable[[float], None],
        *,
        as_printed: bool,
    ) -> np.ndarray:
        result = np.empty(len(self.targets[step]), bool)
        for transition, (source, target) in enumerate(self._pairs(step)):
            if transition % _STATES_BETWEEN_REPORTS == 0:
                report(transition / len(result))
            result[transition] = bool(compliance(before[source], after[target], as_printed=as_printed))
        return result

    def sums(
        self,
        step: int,
        groups: np.ndarray,
        job: Job,
        taken: Masks | None = None,
        *,
        skips_first: bool = False,
    ) -> list[Fraction]:
        masses = [Fraction(1)]
        for earlier in range(1, step + 1):
            job.report((earlier - 1) / step)
            following = [Fraction(0)] * self.sizes[earlier]
            for transition, (source, target) in enumerate(self._pairs(earlier)):
                if taken is None or taken[earlier - 1][transition]:
                    factor = 1 if skips_first and earlier == 1 else self._probabilities[earlier][transition]
                    following[target] += masses[source] * factor
            masses = following
        sums = [Fraction(0)] * (int(groups.max()) + 1)
        for group, mass in zip(groups.tolist(), masses, strict=True):
            sums[group] += mass
        return sums

    def _pairs(self, step: int) -> Iterator[tuple[int, int]]:
        """The source and the target of each transition."""
        sources = self.sources(step, np.arange(len(self.targets[step])))
        return zip(sources.tolist(), self.targets[step].tolist(), strict=True)


def without_variant(model: Model) -> Model:
    """Return the model that the paper's formulas are about, so that a variant can be held against them."""
    return model if model.dynamics is None else model.replace(dynamics=None)


def rebound(states: Iterable[State], model: Model) -> list[State]:
    """Return equal states of another model."""
    return [dataclasses.replace(state, model=model) for state in states]
