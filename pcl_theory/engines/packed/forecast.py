"""Refusing a hopeless request early, by counting the next layers from small samples of them.

A successor shows where the particles arrived, so all its parents have the same counts, unless the step
forgets. The successors of a random share of the count matrices are therefore that share of the next layer.
For steps that forget, and steps further ahead, Chao's estimator counts the successors that a random sample
missed from those that it met once and twice. That is too low, by a factor that the first count shows.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pcl_theory.engines.hash_table import doubling_bytes
from pcl_theory.engines.packed.arrays import StepPlan
from pcl_theory.engines.packed.expansion import Chunk, Expansion
from pcl_theory.engines.packed.pilots import foretell, needs_pilots
from pcl_theory.runtime.budget import BudgetExceeded, trend_reach
from pcl_theory.runtime.job import Job

if TYPE_CHECKING:
    from pcl_theory.engines.packed.forward import PackedPass

_SAMPLED_WORDS = 2**20  # of successors, for each step that is forecast: a few hundredths of a second
_LEAST_WORDS = 2**21  # a layer that grows to fewer is quicker made than forecast
_MOST_STEPS_AHEAD = 4
_LEAST_STATES_FOR_A_TREND = 1_000_000
_TREND_MARGIN = 30  # on a path, where merging energies slows the growth most, it is up to 18 times too high
_LARGEST_CORRECTION = 3
_MARGIN = 1.2


class _Sample(NamedTuple):
    """What the successors of some entries show."""

    seen: int
    unseen: float
    branches: float
    children: np.ndarray
    """One random successor of each entry."""


class Forecast:
    """Watches a pass. Its layers grow up to the step `widest`, and may shrink after `grows_until`."""

    def __init__(self, forward: "PackedPass") -> None:
        self._forward, self._plan_of, self._last = forward, forward.plan, forward.widest
        self._value_bytes, self._grows_until = forward.value_bytes, forward.grows_until
        self._met = self._sampled_at = 0

    def refuse_if_hopeless(self) -> None:
        """Raise `BudgetExceeded` now if a later layer would outgrow the budget."""
        forward, sizes = self._forward, self._forward.sizes
        self._met += sizes[-1]
        if self._met >= _LEAST_STATES_FOR_A_TREND and forward.step > 2:
            t, memory = forward.encoding.t, forward.held + 2 * forward.layer.nbytes
            widest = min(t - 2, trend_reach(forward.step, self._grows_until))
            forward.budget.check_trend(sizes, memory, t, widest=widest, margin=_TREND_MARGIN)
        if forward.pilot and needs_pilots(forward):
            pilot, forward.pilot = forward.pilot, None
            foretell(forward, pilot)
        growth = max(sizes[-1] / sizes[-2], math.sqrt(sizes[-1] / sizes[-3]) if len(sizes) > 2 else 1)
        ahead = min(self._last - forward.step, _MOST_STEPS_AHEAD)
        if ahead < 1 or forward.layer.size * growth < _LEAST_WORDS or sizes[-1] < 2 * self._sampled_at:
            return
        factor = growth**ahead
        if forward.budget.overrun(
            factor * sizes[-1],
            factor * (forward.held + 4 * forward.layer.nbytes + self._value_bytes * sizes[-1]),
        ):
            self._sampled_at = sizes[-1]
            self._look_ahead(ahead)

    def _look_ahead(self, ahead: int) -> None:
        forward, random = self._forward, np.random.default_rng(0)
        size, held, entry_bytes = float(len(forward.layer)), float(forward.held), 8 * forward.layer.shape[1]
        plain = self._plan_of(forward.step + 1)._replace(forgets=False, forgets_exhausted=False)

        def some(count: int) -> np.ndarray:
            return forward.layer[
                random.choice(len(forward.layer), min(count, len(forward.layer)), replace=False)
            ]

        words = min(_SAMPLED_WORDS, forward.budget.max_memory // 1024)
        branches = self._sample(some(16), plain, size, random).branches
        parents = some(1 + int(words / branches / forward.layer.shape[1]))
        correction = self._correction(parents, plain, random)
        for step in range(forward.step + 1, forward.step + ahead + 1):
            sample = self._sample(parents, self._plan_of(step), size, random, step)
            following = sample.seen + correction * sample.unseen
            if step == self._last:
                held += self._value_bytes * following
            if forward.recording:
                held += 4 * size * (sample.branches + forward.encoding.model.n_particles)
            table = (entry_bytes + 6) * following / _MARGIN
            if self._plan_of(step).forgets:
                table = doubling_bytes(forward.encoding.words, following / _MARGIN)
            elif step == forward.step + 1:
                forward.expected = int(following * _MARGIN)
            if limit := forward.budget.overrun(
                following / _MARGIN, (held + entry_bytes * size) / _MARGIN + table
            ):
                cause = f"at this rate of growth, step {step} needs more than {limit}"
                raise BudgetExceeded(forward.step, forward.encoding.t, cause, forward.budget.advice)
            parents, size = sample.children, following
            if not len(parents):
                return

    def _correction(self, parents: np.ndarray, plain: StepPlan, random: np.random.Generator) -> float:
        """By what factor Chao's count of unseen successors is too low at the next step."""
        layer, mask = self._forward.layer, self._forward.encoding.count_mask(None)
        hashes = np.zeros(len(layer), np.uint64)
        for word in np.flatnonzero(mask):
            hashes ^= (layer[:, word] & mask[word]).view(np.uint64)
            for _ in range(2):
                hashes *= np.uint64(0x9E3779B97F4A7C15)
                hashes ^= hashes >> np.uint64(32)
        chosen = layer[hashes <= np.uint64((2**64 - 1) * len(parents) // len(layer))]
        if not len(parents) / 2 < len(chosen) < 2 * len(parents):  # too few count matrices to tell
            return 1
        counted = self._sample(chosen, plain, len(layer), random).seen * len(layer) / len(chosen)
        sample = self._sample(parents, plain, len(layer), random)
        return min(max((counted - sample.seen) / max(sample.unseen, 1), 1), _LARGEST_CORRECTION)

    def _sample(
        self, parents: np.ndarray, plan: StepPlan, size: float, random: np.random.Generator, step: int = 0
    ) -> _Sample:
        """Expand some entries of a layer that has `size` of them, into `step` or the next one."""
        forward, parts = self._forward, []
        relabel = forward.relabel(step or forward.step + 1)

        def count_successors(chunk: Chunk) -> None:
            if relabel:
                relabel(chunk)
            parts.append(np.diff(chunk.ends, prepend=0))

        def allow(memory: int, states: float) -> None:
            forward.allow(memory)

        expansion = Expansion(
            forward.encoding, parents, plan, allow, recording=True, relabel=count_successors
        )
        expansion.run(Job(forward.budget), lambda share: None)
        branches, targets = np.concatenate(parts), np.concatenate([own for _, own in expansion.chunks])
        pairs = np.sort(np.repeat(np.arange(len(parents)) << 32, branches) | targets)
        hits = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] & 0xFFFFFFFF)  # by distinct parents
        children = expansion.table.entries[
            np.unique(targets[np.cumsum(branches) - 1 - random.integers(branches)])
        ]
        missed = unseen(hits, len(parents) / size)
        # A successor whose mark is final has a negative key, and goes no further.
        return _Sample(len(hits), missed, len(targets) / len(parents), children[children[:, 0] >= 0])


def unseen(hits: np.ndarray, share: float) -> float:
    """Chao's lower bound on the kinds missed, from how often each came up in this share of the draws."""
    once, twice = float(np.sum(hits == 1)), float(np.sum(hits == 2))
    if share >= 1:
        return 0
    twice += 4 * math.sqrt(twice) + 8  # allow for bad luck
    return once**2 / (2 * twice + once * share / (1 - share))
