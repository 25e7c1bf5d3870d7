"""The engine for any dynamics: the readable chain in Python, with no reduction."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from pcl_theory.answers.arrays import ListedStates, StateArrays
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.observers import Observer
from pcl_theory.answers.questions import Question
from pcl_theory.answers.readings import WHOLE_STATES, Needs, Pairs
from pcl_theory.answers.state import State
from pcl_theory.chain.recursion import Recursion, state_bytes
from pcl_theory.engines.forward import ForwardPass, Route, Step, Sums
from pcl_theory.engines.interface import Engine, summed
from pcl_theory.engines.settings import Settings
from pcl_theory.problem.numbers import Probability
from pcl_theory.runtime.budget import trend_reach
from pcl_theory.runtime.job import Job

_LEAST_STATES_FOR_A_TREND = 3000
_TREND_MARGIN = 6
_STATES_AT_ONCE, _TRANSITIONS_AT_ONCE = 200, 2000
_BYTES_PER_TRANSITION = 200

_Transition = tuple[int, State, Probability]
"""The entry that it leaves, the state that it leads to, and its probability."""


class ReadableEngine(Engine):
    """It keeps the layer of each step that was asked about, and goes on from the latest."""

    compiled = False

    def __init__(self, start: State, settings: Settings) -> None:
        super().__init__(start, settings)
        # A thinned chain goes on for too long to remember it.
        self._recursion = Recursion(self.model, settings.arithmetic, remembers=not settings.keep)
        self._reached: dict[int, ReadablePass] = {}

    def listing(self, t: int, job: Job, needs: Needs = WHOLE_STATES) -> "ReadablePass":
        recursion = Recursion(self.model, self.settings.arithmetic)
        return ReadablePass(self.start, t, job, self.settings, recursion, lists=True)

    def forward(self, t: int, job: Job, observer: Observer | None = None, mark: int = 0) -> "ReadablePass":
        return ReadablePass(self.start, t, job, self.settings, self._recursion, observer, mark)

    def laws(self, t: int, asked: Sequence[Question], job: Job) -> list[Distribution]:
        forward, laws = self._reach(t, job), []
        for question in asked:
            masses = summed(question.values(forward.states), forward.probabilities)
            public = {value: self._recursion.public(mass) for value, mass in masses.items()}
            laws.append(self.law(public, forward, forward.sizes[-1]))
        return laws

    def sizes(self, t: int, job: Job) -> tuple[int, ...]:
        return tuple(self._reach(t, job).sizes)

    def _reach(self, t: int, job: Job) -> "ReadablePass":
        if known := [step for step in self._reached if step <= t]:
            forward = copy.copy(self._reached[max(known)])
            forward.t, forward.job, forward.sizes = t, job, [*forward.sizes]
        else:
            forward = self.forward(t, job)
        forward.run()
        del forward.job  # it is over, and cannot be pickled
        self._reached[t] = forward
        return forward


class _ListedStep(Step):
    def __init__(self, sources: list[int], targets: list[int], probabilities: list[Probability]) -> None:
        self.starts = np.concatenate([[0], np.cumsum(np.bincount(sources))])
        self.targets, self._probabilities = np.array(targets), probabilities

    def probabilities(self, transitions: np.ndarray) -> list[Probability]:
        return [self._probabilities[transition] for transition in transitions.tolist()]


class ReadablePass(ForwardPass):
    """A layer of `State`s. Its `probabilities` are in the arithmetic of the recursion."""

    most_states = 500_000  # Python objects are slow as well as large: past this many, waiting is no use

    def __init__(
        self,
        start: State,
        t: int,
        job: Job,
        settings: Settings,
        recursion: Recursion,
        observer: Observer | None = None,
        mark: int = 0,
        *,
        lists: bool = False,
    ) -> None:
        super().__init__(t, job, settings, observer)
        self._start, self._recursion, self._lists = start, recursion, lists
        self._entries, self.probabilities = [(start, mark)], [recursion.one]
        self._wanted: list[Probability] = []
        self._remembered: dict[State, int] = {}
        self._in_order: list[State] = []  # listing the dict at every step would be quadratic in t

    @property
    def states(self) -> StateArrays:
        return ListedStates([state for state, _ in self._entries])

    @property
    def masses(self) -> np.ndarray:
        return np.array(self.probabilities, float)

    @property
    def marks(self) -> np.ndarray:
        return np.array([mark for _, mark in self._entries])

    @property
    def nbytes(self) -> int:
        return len(self._entries) * state_bytes(self._start)

    def keep_only(self, survivors: np.ndarray, masses: np.ndarray | None = None) -> None:
        self._entries, self.sizes[-1] = [self._entries[i] for i in survivors.tolist()], len(survivors)
        if masses is not None and self.settings.arithmetic == "float":
            self.probabilities = masses.tolist()
        elif not self._lists:
            self.probabilities = [self.probabilities[i] for i in survivors.tolist()]

    def want(self, entries: np.ndarray) -> None:
        self._wanted += [self._recursion.public(self.probabilities[i]) for i in entries.tolist()]

    def wanted(self) -> list[Probability]:
        return self._wanted

    def remember(self) -> tuple[np.ndarray, StateArrays]:
        known, before = self._remembered, len(self._remembered)
        for state, _ in self._entries:
            if state not in known:
                known[state] = len(known)
                self._in_order.append(state)
        self.held += (len(known) - before) * state_bytes(self._start)
        return np.array([known[state] for state, _ in self._entries]), ListedStates(self._in_order)

    def count_numbers(self, states: StateArrays) -> np.ndarray:
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(state.counts, len(numbers)) for state in states.states()])

    def sums(self, routes: Sequence[Route], job: Job, *, skips_first: bool = False) -> Sums:
        masses = [Fraction(1)]
        for done, (step, targets, size) in enumerate(routes):
            job.report(done / len(routes))
            every, following = np.arange(len(targets)), [Fraction(0)] * (size + 1)
            factors = [1] * len(every) if skips_first and not done else step.probabilities(every)
            for source, target, p in zip(
                step.sources(every).tolist(), targets.tolist(), factors, strict=True
            ):
                following[target] += masses[source] * p
            masses = following
        common = math.lcm(*{mass.denominator for mass in masses})
        return Sums(np.array([p.numerator * (common // p.denominator) for p in masses[:-1]], object), common)

    def _advance(self) -> None:
        numbers: dict[tuple[State, int], int] = {}
        sources, targets, factors, size = [], [], [], state_bytes(self._start)
        for block in self._blocks():
            sources += [source for source, _, _ in block]
            targets += [numbers.setdefault(entry, len(numbers)) for entry in self._arrivals(block)]
            factors += [probability for _, _, probability in block]
            self.n_transitions += len(block)
            listed = _BYTES_PER_TRANSITION * len(targets) if self._lists else 0
            self.allow(self._recursion.nbytes + len(numbers) * size + listed, len(numbers))
        if self._lists:
            self.transitions = _ListedStep(sources, targets, list(map(self._recursion.public, factors)))
            self.held += listed
        else:
            terms = (self.probabilities[source] * p for source, p in zip(sources, factors, strict=True))
            self.probabilities = list(summed(targets, terms).values())
        # Normalising and mixing each move law, their product, and the longest possible sum.
        model = self._start.model
        self.roundings += model.n_particles * (3 * model.n_vertices + 14) + len(targets)
        self._entries, self.step = list(numbers), self.step + 1
        self.sizes.append(len(numbers))

    def _blocks(self) -> Iterator[list[_Transition]]:
        """Yield the transitions of a few entries at a time."""
        block: list[_Transition] = []
        for source, (state, _) in enumerate(self._entries):
            if not block:
                self.job.report((self.step + source / len(self._entries)) / self.t)
            block += [(source, *move) for move in self._recursion.successors(state, self.allow)]
            if len(block) >= _TRANSITIONS_AT_ONCE or (len(self._entries) - 1 - source) % _STATES_AT_ONCE == 0:
                yield block
                block = []

    def _arrivals(self, block: list[_Transition]) -> list[tuple[State, int]]:
        """The entry that each transition leads to."""
        observer, step = self.observer, self.step + 1
        if not (observer and observer.looks_at(step)):
            return [(after, self._entries[source][1]) for source, after, _ in block]
        sources, after, _ = zip(*block, strict=True)
        before, marks = zip(*self._entries[sources[0] : sources[-1] + 1], strict=True)
        parents = np.array(sources) - sources[0]
        pairs = Pairs(ListedStates(before), ListedStates(after), parents, self.budget.max_memory // 8)
        following = observer.observe(step, np.array(marks)[parents], pairs)
        outcomes = zip(after, following.tolist(), observer.is_final(step, following).tolist(), strict=True)
        return [(self._start if final else state, mark) for state, mark, final in outcomes]

    def _forecast(self) -> Callable[[], None]:
        def refuse_if_hopeless() -> None:
            if self.sizes[-1] >= _LEAST_STATES_FOR_A_TREND:
                reach = trend_reach(self.step, self.observer.grows_until if self.observer else math.inf)
                widest = min(self.t, reach)
                self.budget.check_trend(self.sizes, self.nbytes, self.t, widest=widest, margin=_TREND_MARGIN)

        return refuse_if_hopeless
