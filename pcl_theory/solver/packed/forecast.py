"""Refusing a hopeless request at once, by counting the next layers from small samples of them."""

import math
from collections.abc import Callable

import numpy as np

from pcl_theory.chain.budget import BudgetExceeded
from pcl_theory.solver.job import Job
from pcl_theory.solver.packed.arrays import StepPlan
from pcl_theory.solver.packed.expansion import Chunk, Expansion, Relabel
from pcl_theory.solver.packed.forward import ForwardPass

_SAMPLED_WORDS = 2**20  # of successors, for each step that is forecast: a few hundredths of a second
_LEAST_WORDS = 2**23  # a step that writes fewer is quicker done than forecast
_MOST_STEPS_AHEAD = 24
_LEAST_STATES_FOR_A_TREND = 1_000_000
_MARGIN = 1.2


class Forecast:
    """Watches a pass that will hold layers up to step `last`; `plan_of` gives each step's plan."""

    def __init__(
        self,
        forward: ForwardPass,
        plan_of: Callable[[int], StepPlan],
        last: int,
        relabel: Relabel | None = None,
    ) -> None:
        self._forward, self._plan_of, self._last, self._relabel = forward, plan_of, last, relabel
        self._met = self._sampled_at = 0

    def refuse_if_hopeless(self) -> None:
        """Raise `BudgetExceeded` now if a later layer would outgrow the budget."""
        forward, sizes = self._forward, self._forward.sizes
        self._met += sizes[-1]
        if self._met >= _LEAST_STATES_FOR_A_TREND:
            forward.budget.check_trend(sizes, forward.held + 2 * forward.layer.nbytes, forward.encoding.t)
        if forward.step == 0 or forward.step >= self._last or sizes[-1] < 4 * self._sampled_at:
            return
        # Were the layers to go on growing as fast as they ever do, would they fit?
        growth = max(sizes[-1] / sizes[-2], math.sqrt(sizes[-1] / sizes[-3]) if len(sizes) > 2 else 1)
        ahead = min(self._last - forward.step, _MOST_STEPS_AHEAD)
        factor = min(growth, 1e6) ** ahead
        costly = 4 * forward.layer.size * growth >= _LEAST_WORDS
        if costly and forward.budget.overrun(
            factor * sizes[-1], factor * (forward.held + 4 * forward.layer.nbytes)
        ):
            self._sampled_at = sizes[-1]
            self._look_ahead(ahead)

    def _look_ahead(self, ahead: int) -> None:
        forward, random = self._forward, np.random.default_rng(0)
        sample, size, held = forward.layer, float(len(forward.layer)), float(forward.held)
        entry_bytes = 8 * sample.shape[1]
        for step in range(forward.step + 1, forward.step + ahead + 1):
            sample, parents = self._successors(sample, self._plan_of(step), random)
            hits = sample.view(float)[:, -1]
            sample = sample[sample[:, 0] >= 0]  # a first passage marks the states that end it
            if not len(sample):
                return
            following = _least_size(hits, parents / size)
            if forward.recording:
                held += 4 * hits.sum() * size / parents + 4 * size * forward.encoding.model.n_particles
            memory = held + entry_bytes * size + (entry_bytes + 6) * following
            if limit := forward.budget.overrun(following / _MARGIN, memory / _MARGIN):
                cause = f"at this rate of growth, step {step} needs more than {limit}"
                raise BudgetExceeded(forward.step, forward.encoding.t, cause, forward.budget.advice)
            size = following

    def _successors(
        self, layer: np.ndarray, plan: StepPlan, random: np.random.Generator
    ) -> tuple[np.ndarray, int]:
        """The successors of n random entries, with how often each came up as its mass; and n."""
        forward, parents = self._forward, 16
        most_words = min(_SAMPLED_WORDS, forward.budget.max_memory // 256)

        def count(chunk: Chunk) -> None:
            if self._relabel:
                self._relabel(chunk)
            chunk.successors.view(float)[:, -1] = 1.0

        for _ in range(2):  # the first round shows how many successors an entry has
            chosen = layer[random.choice(len(layer), min(parents, len(layer)), replace=False)]
            expansion = Expansion(
                forward.encoding, chosen, plan, lambda memory, _: forward.allow(memory), relabel=count
            )
            expansion.run(Job(forward.budget), lambda share: None)
            parents = 1 + most_words * len(chosen) // (expansion.transitions * layer.shape[1])
        return expansion.table.entries, len(chosen)


def _least_size(hits: np.ndarray, share: float) -> float:
    """Chao's lower bound on the number of kinds, from how often each came up in this share of all draws."""
    once, twice = float(np.sum(hits == 1)), float(np.sum(hits == 2))
    if share >= 1 or not once:
        return len(hits)
    twice += 4 * math.sqrt(twice) + 8  # allow for bad luck
    return len(hits) + once**2 / (2 * twice + once * share / (1 - share))
