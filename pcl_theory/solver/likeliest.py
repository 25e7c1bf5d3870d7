"""The most probable run: the forward recursion with maxima in place of sums (Viterbi's algorithm).

Floats find the few runs that may be the likeliest, and fractions decide between those. docs/solver.md has the
proofs.
"""

import dataclasses
import math
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.functions import joined_reads, retried
from pcl_theory.answers.observers import Given
from pcl_theory.answers.questions import Reads
from pcl_theory.answers.readings import Needs, Pairs
from pcl_theory.answers.state import State
from pcl_theory.chain.transition import advance, successors
from pcl_theory.engines.forward import Step
from pcl_theory.engines.interface import Engine
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import Probability
from pcl_theory.runtime.budget import SMALLER_OR_LARGER
from pcl_theory.runtime.job import Job

_FIRST_WIDTH, _WIDENING = 1000, 8
_TOLERANCE = 1e-9  # relative, and far above the rounding of a sum of 10⁶ logarithms
_TRANSITIONS_AT_ONCE = 2**16
_WORKING_BYTES_PER_TRANSITION = 48


class LikeliestRun(Given):
    """The question of the most probable run, among those that meet the events."""


class _Ways(NamedTuple):
    """The states that a step keeps, and the transitions that may be the likeliest way to each."""

    states: StateArrays
    sources: np.ndarray
    targets: np.ndarray
    numerators: np.ndarray
    denominators: np.ndarray


class _Search(NamedTuple):
    """A pass. A score is the logarithm of the probability of the likeliest run to a state."""

    ways: list[_Ways]
    scores: np.ndarray
    best_dropped: float
    twins: Sequence[list[int]] = ()


def likeliest_run(engine: Engine, t: int, given: Given, job: Job) -> tuple[list[State], Probability]:
    """Return the most probable run of `t` steps that meets what is given, and its probability.

    A narrow search finds a good run. Then no run that falls below that one needs to be followed.
    """
    budget = dataclasses.replace(job.budget, advice=SMALLER_OR_LARGER)
    narrow = Job(budget, progress=lambda done, total: job.report(0))
    whole = Job(budget, job.threads, lambda done, total: job.report(done / total))
    width = _FIRST_WIDTH
    while not len((found := retried(_search, engine, t, given, narrow, width, -math.inf)).scores):
        if found.best_dropped == -math.inf:
            raise InputValueError("no run meets this event: it has probability 0")
        width *= _WIDENING
    if found.best_dropped >= (floor := _just_below(found.scores.max())):
        found = retried(_search, engine, t, given, whole, 0, floor)
    entries, probability = _exactly_best(found)
    run, twins = [engine.start], found.twins
    for ways, entry in zip(found.ways, entries, strict=True):
        run.append(_successor_like(run[-1], ways.states.take(np.array([entry])).states()[0], twins))
    return run, probability if engine.settings.arithmetic == "exact" else float(probability)


def _needs(given: Given) -> Needs:
    """The counts and sites are kept, to tell the run. Twins are exchanged between a state and the next."""
    reads, roles, true_energies, _ = given.needs()
    roles = None if any(look.reading.reads_before for look in given.looks) else roles
    return Needs(joined_reads(reads, Reads(None, sites=True)), roles, true_energies)


def _search(engine: Engine, t: int, given: Given, job: Job, width: int, floor: float) -> _Search:
    """Keep the states whose scores are above `floor`, or only the best `width` of each step."""
    scores, ways, best_dropped = np.zeros(1), list[_Ways](), -math.inf
    if given.observe(0, np.zeros(1, np.int64), Pairs.of(engine.start, engine.start)).any():
        return _Search(ways, scores[:0], best_dropped)
    forward = engine.listing(t, job, _needs(given))
    before = forward.states
    for step in forward.steps():
        listed, targets = forward.transitions, forward.transitions.targets
        forward.allow(_WORKING_BYTES_PER_TRANSITION * len(targets))
        sources = np.repeat(np.arange(len(scores)), np.diff(listed.starts))
        arrivals = scores[sources] + _log_probabilities(listed, job)
        taken = np.flatnonzero(arrivals > floor)
        if given.looks_at(step) and len(taken):
            pairs = Pairs(
                before, forward.states.take(targets[taken]), sources[taken], job.budget.max_memory // 8
            )
            taken = taken[given.update(step, np.zeros(len(taken), np.int64), pairs) == 0]
        scores = np.full(forward.sizes[-1], -math.inf)
        np.maximum.at(scores, targets[taken], arrivals[taken])
        if 0 < width < len(scores):
            dropped = np.argpartition(scores, -width)[:-width]
            best_dropped, scores[dropped] = max(best_dropped, scores[dropped].max()), -math.inf
        kept = scores > -math.inf
        if not kept.any():
            return _Search(ways, scores[:0], best_dropped)
        taken = taken[kept[targets[taken]] & (arrivals[taken] >= _just_below(scores)[targets[taken]])]
        forward.forecasts = kept.mean() > 0.9  # the forecast knows nothing of what is dropped
        forward.keep_only(np.flatnonzero(kept))
        before, scores = forward.states, scores[kept]
        ways.append(_Ways(before, sources[taken], np.cumsum(kept)[targets[taken]] - 1, *listed.ratios(taken)))
        forward.held += forward.nbytes + sum(part.nbytes for part in ways[-1][1:])
    return _Search(ways, scores, best_dropped, forward.twins)


def _just_below(score: Any) -> Any:
    return score * (1 + _TOLERANCE) - _TOLERANCE


def _log_probabilities(listed: Step, job: Job) -> np.ndarray:
    def log(numbers: np.ndarray) -> np.ndarray:
        if numbers.dtype != object:
            return np.log(numbers)
        return np.array([math.log(number) if number else -math.inf for number in numbers.tolist()])

    logs = np.empty(len(listed.targets))
    for first in range(0, len(logs), _TRANSITIONS_AT_ONCE):
        job.check()
        block = np.arange(first, min(first + _TRANSITIONS_AT_ONCE, len(logs)))
        numerators, denominators = listed.ratios(block)
        logs[block] = log(numerators) - log(denominators)
    return logs


def _exactly_best(found: _Search) -> tuple[list[int], Fraction]:
    """Return the entries of the likeliest run from step 1 on, and its probability."""
    candidates, ends = [], np.flatnonzero(found.scores >= _just_below(found.scores.max()))
    for ways in reversed(found.ways):
        leading = np.isin(ways.targets, ends)
        candidates.append([part[leading] for part in ways[1:]])
        ends = ways.sources[leading]
    best, origins = {0: Fraction(1)}, []
    for parts in reversed(candidates):
        earlier, best, origin = best, {}, {}
        for source, target, numerator, denominator in zip(*(part.tolist() for part in parts), strict=True):
            if (probability := earlier[source] * Fraction(numerator, denominator)) > best.get(target, 0):
                best[target], origin[target] = probability, source
        origins.append(origin)
    entries = [max(best, key=best.__getitem__)]
    for origin in reversed(origins):
        entries.append(origin[entries[-1]])
    return entries[-2::-1], best[entries[0]]


def _successor_like(state: State, kept: State, twins: Sequence[Sequence[int]]) -> State:
    """Return the likeliest successor that has the counts and sites of `kept`, once twins are exchanged."""
    if not twins:
        return advance(state, kept.sites)
    classes = {vertex: own[0] for own in twins for vertex in own}

    def orbit(other: State) -> Hashable:
        there = [
            tuple(k for k, site in enumerate(other.sites) if site == i) for i in range(len(other.counts))
        ]
        return tuple(sorted((classes.get(i, i), row, there[i]) for i, row in enumerate(other.counts)))

    wanted = orbit(kept)
    return max((move for move in successors(state) if orbit(move[0]) == wanted), key=lambda move: move[1])[0]
