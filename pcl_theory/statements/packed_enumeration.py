"""The enumeration of the paper's dynamics, on packed layers."""

import functools
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.state import State
from pcl_theory.solver.job import Job
from pcl_theory.solver.listing import ListedTransitions
from pcl_theory.solver.modular.replay import exact_probabilities
from pcl_theory.solver.modular.transitions import MoveLaws, Transitions
from pcl_theory.solver.packed import steps
from pcl_theory.solver.packed.encoding import Encoding, PackedStates
from pcl_theory.solver.packed.forecast import Forecast
from pcl_theory.solver.packed.forward import ForwardPass
from pcl_theory.solver.table import distinct_rows
from pcl_theory.statements.enumeration import Enumeration, Masks

_BYTES_PER_STEP = 4000
_WORKING_BYTES_PER_TRANSITION = 32  # of the arrays that are made of one step's transitions at a time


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
